//! Declarations of globals, and the initializers of variables.

use liftlab_ir::{CastOp, ConstData, Global, GlobalKind, Linkage, Op, Token, Value};

use super::{Printer, literals};
use crate::refusal::{Reason, Result};
use crate::syntax::{CType, Expr, Form, numbers};

impl Printer<'_, '_> {
    /// What comes before a global's type.
    pub(super) fn specifiers(&mut self, global: Global, is_defined: bool) {
        let module = self.module;
        let data = module.global(global);
        let is_weak =
            !matches!(data.linkage, Linkage::External | Linkage::AvailableExternally) && !data.linkage.is_local();
        if is_weak && (is_defined || data.linkage == Linkage::ExternWeak) {
            self.attribute("weak");
        }
        if let Some(&(_, Some(section))) =
            data.properties.iter().find(|property| property.0 == "section").filter(|_| is_defined)
        {
            self.attribute(&format!("section({})", literals::quoted(module.bytes(section))));
        }
        for (list, attribute) in [("llvm.global_ctors", "constructor"), ("llvm.global_dtors", "destructor")] {
            match self.priority_in(list, global).filter(|_| is_defined) {
                Some(65535) => self.attribute(attribute),
                Some(priority) => self.attribute(&format!("{attribute}({priority})")),
                None => {}
            }
        }
        if is_defined && data.linkage.is_local() {
            self.keyword("static");
        } else if !is_defined && data.as_function().is_none() {
            self.keyword("extern");
        }
        if data.qualifiers.iter().any(|&qualifier| module.text(qualifier).starts_with("thread_local")) {
            self.keyword("_Thread_local");
        }
        if data.as_function().is_some_and(|function| module.has_attribute(function.attributes.function, "noreturn")) {
            self.keyword("_Noreturn");
        }
    }

    pub(super) fn attribute(&mut self, text: &str) {
        self.keyword(&format!("__attribute__(({text}))"));
    }

    fn priority_in(&self, list: &str, function: Global) -> Option<u64> {
        let module = self.module;
        let entries = module.as_constant(module.global(module.find_global(list)?).initializer()?)?.parts();
        entries.iter().find_map(|&entry| match module.as_constant(entry)?.parts() {
            &[priority, listed, ..] if listed == function.into() => module.as_int(priority)?.to_u64(),
            _ => None,
        })
    }

    /// Whether the linker must be told a global's name, since C cannot spell it.
    pub(super) fn needs_symbol(&mut self, global: Global) -> bool {
        !self.module.global(global).linkage.is_local() && self.global_name(global) != self.module.name_text(global)
    }

    fn symbol(&self, global: Global) -> String {
        let Some(liftlab_ir::Name::Text(name)) = self.module.name(global) else { return "\"\"".to_owned() };
        let bytes = self.module.bytes(name);
        // A first byte of 1 asks that the name be left as it is.
        literals::quoted(bytes.strip_prefix(&[1]).unwrap_or(bytes))
    }

    /// All of a declaration but an initializer and the semicolon.
    fn declarator(&mut self, global: Global, token: Token) {
        let data = self.module.global(global);
        let ty = self.unit.global_type(global);
        let is_constant = matches!(data.kind, GlobalKind::Variable { constant: true, .. });
        let holds_pointers = ty.innermost().pointee().is_some();
        if data.as_function().is_none() {
            self.alignment(&ty, data.align.map_or(1, |align| align.bytes()));
        }
        if is_constant && !holds_pointers {
            self.keyword("const");
        }
        self.declaration(&ty, &mut |printer| {
            if is_constant && holds_pointers {
                printer.keyword("const");
            }
            printer.global(global, token);
        });
        if self.needs_symbol(global) {
            self.text(&format!(" __asm__({})", self.symbol(global)));
        }
    }

    /// A declaration that defines nothing. `is_defined` says whether the file does so elsewhere.
    pub(super) fn announce(&mut self, global: Global, is_defined: bool) {
        let data = self.module.global(global);
        self.specifiers(global, is_defined && (data.linkage.is_local() || data.as_function().is_some()));
        self.declarator(global, Token::Use(global.into()));
        self.text(";");
        self.end_line();
    }

    pub(super) fn alias(&mut self, global: Global, target: Value) -> Result<()> {
        let target = target.as_global().ok_or(Reason::Feature("an alias for a part of something"))?;
        self.needs.globals.insert(target);
        let symbol = if self.needs_symbol(target) {
            self.symbol(target)
        } else {
            literals::quoted(self.global_name(target).as_bytes())
        };
        self.attribute(&format!("alias({symbol})"));
        if !self.module.global(global).linkage.is_local() {
            self.keyword("extern");
        }
        self.specifiers(global, true);
        self.declarator(global, Token::Definition(global.into()));
        self.text(";");
        self.end_line();
        Ok(())
    }

    pub(super) fn global_variable(&mut self, global: Global, initializer: Value) -> Result<()> {
        let data = self.module.global(global);
        self.unit.dialect.sort(data.pointer)?;
        let contents = match self.is_zero(initializer) {
            true => None,
            false if self.unit.dialect.object_type(data.ty, true).is_none() => {
                return Err(self.unit.dialect.no_type(data.ty));
            }
            false => Some(self.initializer(initializer, &self.unit.global_type(global))?),
        };
        self.specifiers(global, true);
        self.declarator(global, Token::Definition(global.into()));
        if let Some(contents) = contents {
            self.text(" = ");
            self.expression(&contents);
        }
        self.text(";");
        self.end_line();
        Ok(())
    }

    fn is_zero(&self, value: Value) -> bool {
        match self.module.as_constant(value) {
            Some(ConstData::Zero | ConstData::Undef | ConstData::Poison) => true,
            Some(ConstData::Int(bits) | ConstData::Float(bits)) => bits.is_zero(),
            Some(ConstData::Bytes(bytes)) => bytes.iter().all(|&byte| byte == 0),
            _ => false,
        }
    }

    fn initializer(&self, value: Value, ty: &CType) -> Result<Expr> {
        let module = self.module;
        let refusal = || Reason::Constant(module.show(value));
        let list = |members| Expr::new(Form::List, members, ty.clone());
        let member_type = |index: usize| match ty {
            CType::Struct(ty) => self.unit.field_type(*ty, index as u32),
            CType::Array(element, _) => (**element).clone(),
            _ => CType::Void,
        };
        Ok(match (module.as_constant(value), ty) {
            (_, CType::Struct(_) | CType::Array(..)) if self.is_zero(value) => list(Vec::new()),
            _ if self.is_zero(value) => numbers::literal(0),
            (Some(ConstData::Int(bits)), CType::Int(integer)) => numbers::constant(bits.low_u128(), *integer),
            (Some(ConstData::Float(bits)), CType::Float(kind)) if literals::float(bits.low_u128(), *kind).is_some() => {
                Expr::new(Form::Float(bits.low_u128()), Vec::new(), ty.clone())
            }
            (Some(ConstData::Bytes(bytes)), CType::Array(element, _)) => self.bytes(bytes, element, ty),
            (Some(ConstData::Aggregate(members)), _) => {
                let members =
                    members.iter().enumerate().map(|(index, &member)| self.initializer(member, &member_type(index)));
                list(members.collect::<Result<_>>()?)
            }
            (Some(ConstData::Splat(lane)), CType::Array(element, length)) => {
                list(vec![self.initializer(*lane, element)?; *length as usize])
            }
            (Some(ConstData::Expr(cast)), CType::Int(integer))
                if cast.op == Op::Cast(CastOp::PtrToInt) && *integer == self.unit.dialect.word(integer.is_signed) =>
            {
                self.constant_address(cast.operands[0]).ok_or_else(refusal)?.cast(ty.clone())
            }
            (_, CType::Pointer(_)) => self.constant_address(value).ok_or_else(refusal)?.assigned_to(ty),
            _ => return Err(refusal()),
        })
    }

    /// Text is a string, and other bytes are numbers. Zeros at the end go without saying.
    fn bytes(&self, bytes: &[u8], element: &CType, ty: &CType) -> Expr {
        let length = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        let bytes = &bytes[..length];
        let readable = bytes.iter().filter(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace()).count();
        if length > 1 && readable * 4 >= length * 3 {
            return Expr::new(Form::String(bytes.to_vec()), Vec::new(), ty.clone());
        }
        let reading = element.integer().expect("a byte is an integer");
        Expr::new(Form::List, bytes.iter().map(|&byte| numbers::constant(byte.into(), reading)).collect(), ty.clone())
    }

    fn constant_address(&self, value: Value) -> Option<Expr> {
        let module = self.module;
        if let Value::Global(global) = value {
            return self.unit.as_string(global).or_else(|| Some(self.unit.address_of(global)));
        }
        let ConstData::Expr(expr) = module.as_constant(value)? else { return None };
        match expr.op {
            Op::Gep(ty) => {
                let (bytes, _) = module.gep_offset(ty, &expr.operands[1..]).filter(|offset| offset.1.is_empty())?;
                Some(
                    self.constant_address(expr.operands[0])?
                        .pointing_to(&CType::CHAR)
                        .advanced(numbers::literal(bytes.into())),
                )
            }
            Op::Cast(CastOp::IntToPtr) => {
                let address = module.as_int(expr.operands[0])?.low_u128();
                Some(numbers::constant(address, self.unit.dialect.word(false)).cast(CType::Void.pointer()))
            }
            _ => None,
        }
    }
}
