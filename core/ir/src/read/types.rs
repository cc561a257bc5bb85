//! Reading types. A typed pointer such as `i8*` becomes `ptr`.

use super::lexer::Kind;
use super::parser::{Parse, Parser, fail};
use crate::{FloatKind, Type, TypeData, limits};

impl Parser<'_> {
    /// Any type, even `void` or a function's.
    #[inline]
    pub fn any_type(&mut self) -> Parse<Type> {
        let ty = self.base_type()?;
        // Nearly always a name, a number or a comma comes next.
        if matches!(self.token.text.as_bytes(), [b'*' | b'(' | b'a', ..]) { self.type_suffixes(ty) } else { Ok(ty) }
    }

    /// What makes a type into a pointer to it, or a function that returns it.
    #[inline(never)]
    fn type_suffixes(&mut self, mut ty: Type) -> Parse<Type> {
        loop {
            if self.eat("*") {
                ty = Type::PTR;
            } else if self.at("(") {
                ty = self.nested(|parser| parser.function_type(ty))?;
            } else if self.at("addrspace") {
                ty = self.pointer_type()?;
                self.expect("*")?;
            } else {
                return Ok(ty);
            }
        }
    }

    /// A type that a value can have.
    #[inline]
    pub fn value_type(&mut self) -> Parse<Type> {
        let start = self.token.start;
        let ty = self.any_type()?;
        if ty == Type::VOID || (ty != Type::PTR && self.module.types.signature(ty).is_some()) {
            return fail(self.since(start), format!("no value has the type `{}`", self.module.show_type(ty)));
        }
        Ok(ty)
    }

    /// The pointer type that an optional `addrspace(N)` stands for.
    pub fn pointer_type(&mut self) -> Parse<Type> {
        if !self.eat("addrspace") {
            return Ok(Type::PTR);
        }
        self.expect("(")?;
        let space = self.number()?;
        self.expect(")")?;
        Ok(self.module.types.intern(TypeData::Ptr(space)))
    }

    #[inline(always)]
    fn base_type(&mut self) -> Parse<Type> {
        let simple = match self.token.text {
            "ptr" => {
                self.advance();
                return if self.at("addrspace") { self.pointer_type() } else { Ok(Type::PTR) };
            }
            "i32" => Type::I32,
            "i64" => Type::I64,
            "i8" => Type::I8,
            "i16" => Type::I16,
            "i1" => Type::I1,
            "label" => Type::LABEL,
            "void" => Type::VOID,
            "metadata" => Type::METADATA,
            "token" => Type::TOKEN,
            "[" => return self.array_type(),
            "<" | "{" => return self.nested(Self::compound_type),
            _ => return self.rare_type(),
        };
        self.advance();
        Ok(simple)
    }

    /// The same few array types are spelt out again and again, so each spelling is read once.
    #[inline(never)]
    fn array_type(&mut self) -> Parse<Type> {
        let mut open = 0;
        let closes = |byte: &u8| {
            open += i32::from(*byte == b'[') - i32::from(*byte == b']');
            open == 0
        };
        let length = self.rest().iter().take(128).position(closes).map(|last| last + 1);
        let spelling =
            length.filter(|&length| self.can_nest(length)).map(|length| &self.text[self.token.start..][..length]);
        if let Some((spelling, &known)) = spelling.and_then(|spelling| self.array_types.get_key_value(spelling)) {
            self.skip(spelling.len());
            return Ok(known);
        }
        let start = self.token.start;
        let ty = self.nested(Self::compound_type)?;
        // A bracket in a comment or a quoted name makes the guess at its end wrong.
        self.array_types.extend(
            spelling.filter(|spelling| spelling.len() == self.since(start).len()).map(|spelling| (spelling, ty)),
        );
        Ok(ty)
    }

    #[inline(never)]
    fn rare_type(&mut self) -> Parse<Type> {
        let token = self.token;
        let width =
            token.text.strip_prefix('i').filter(|rest| !rest.is_empty() && rest.bytes().all(|b| b.is_ascii_digit()));
        let data = if token.kind == Kind::Local {
            TypeData::Named(self.name_in(token)?)
        } else if let Some(kind) = FloatKind::from_keyword(token.text) {
            TypeData::Float(kind)
        } else if let Some(width) = width {
            match width.parse() {
                Ok(width @ 1..=limits::INTEGER_BITS) => TypeData::Int(width),
                _ => {
                    return fail(
                        token.span(),
                        format!("the limits of a width are 1 and {} bits", limits::INTEGER_BITS),
                    );
                }
            }
        } else if token.text == "x86_mmx" {
            TypeData::Vector { element: Type::I64, length: 1, scalable: false }
        } else if token.text == "x86_amx" || token.text == "target" {
            return self.target_type();
        } else {
            return self.expected("a type");
        };
        self.advance();
        let ty = self.module.types.intern(data);
        if token.kind == Kind::Local {
            self.offsets.types.entry(ty).or_insert(token.span());
        }
        Ok(ty)
    }

    fn target_type(&mut self) -> Parse<Type> {
        let first = self.advance();
        if first.text == "target" {
            self.parenthesized_text()?;
        }
        let spelling = self.module.symbols.intern(self.text[self.since(first.start)].as_bytes());
        Ok(self.module.types.intern(TypeData::Target(spelling)))
    }

    #[inline(never)]
    fn compound_type(&mut self) -> Parse<Type> {
        let open = self.advance();
        let data = match open.text {
            "{" => TypeData::Struct { fields: self.field_types()?, packed: false },
            "[" => {
                let length = self.number()?;
                self.expect("x")?;
                TypeData::Array { length, element: self.member_type()? }
            }
            _ if self.eat("{") => TypeData::Struct { fields: self.field_types()?, packed: true },
            _ => self.vector_type(open.start)?,
        };
        match open.text {
            "[" => self.expect("]")?,
            "<" => self.expect(">")?,
            _ => {}
        }
        Ok(self.module.types.intern(data))
    }

    fn vector_type(&mut self, start: usize) -> Parse<TypeData> {
        let scalable = self.eat("vscale");
        if scalable {
            self.expect("x")?;
        }
        let length = self.number()?;
        self.expect("x")?;
        let element = self.any_type()?;
        let is_scalar = matches!(self.module.types[element], TypeData::Int(_) | TypeData::Float(_) | TypeData::Ptr(_));
        if length == 0 || !is_scalar {
            return fail(self.since(start), "a vector has one or more integers, floats or pointers");
        }
        Ok(TypeData::Vector { element, length, scalable })
    }

    fn field_types(&mut self) -> Parse<Box<[Type]>> {
        let mut fields = Vec::new();
        self.list("}", |parser| parser.member_type().map(|field| fields.push(field)))?;
        Ok(fields.into())
    }

    fn member_type(&mut self) -> Parse<Type> {
        let start = self.token.start;
        match self.value_type()? {
            Type::LABEL | Type::METADATA | Type::TOKEN => fail(self.since(start), "no struct or array can hold this"),
            ty => Ok(ty),
        }
    }

    fn function_type(&mut self, result: Type) -> Parse<Type> {
        if matches!(self.module.types[result], TypeData::Label | TypeData::Metadata | TypeData::Function { .. }) {
            return fail(self.token.span(), "no function can return the type before this");
        }
        self.expect("(")?;
        let (mut params, mut variadic) = (Vec::new(), false);
        self.list(")", |parser| {
            if !parser.ellipsis(&mut variadic)? {
                params.push(parser.value_type()?);
            }
            Ok(())
        })?;
        Ok(self.module.types.intern(TypeData::Function { result, params: params.into(), variadic }))
    }

    /// Reads the `...` that may end a list of parameters.
    pub fn ellipsis(&mut self, variadic: &mut bool) -> Parse<bool> {
        *variadic = self.eat("...");
        if *variadic && !self.at(")") { self.expected("`)`") } else { Ok(*variadic) }
    }

    /// `%name = type …`
    pub fn type_definition(&mut self) -> Parse<()> {
        let name = self.token;
        let ty = self.rare_type()?;
        self.expect("=")?;
        if !self.eat("type") {
            return fail(name.span(), "expected `type` after this; instructions belong inside a function");
        }
        let start = self.token.start;
        let body = if self.eat("opaque") { None } else { Some(self.any_type()?) };
        if body.is_some_and(|body| !matches!(self.module.types[body], TypeData::Struct { .. })) {
            return fail(self.since(start), "only a struct can be given a name");
        }
        self.offsets.types.insert(ty, name.span());
        match self.module.types.bodies.insert(ty, body) {
            Some(_) => fail(name.span(), format!("the type `{}` is defined twice", name.text)),
            None => Ok(()),
        }
    }
}
