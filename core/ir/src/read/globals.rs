//! Reading the top level of a module: its target, variables, aliases and the headers of functions.

use super::lexer::{Kind, Lexeme};
use super::metadata::AttachmentList;
use super::parser::{Parse, Parser, fail, fail_with_help};
use crate::module::{ArgData, GlobalEntry};
use crate::{
    AttributeSet, DataLayout, FunctionData, Global, GlobalData, GlobalKind, Linkage, Name, Type, TypeData, Value,
};

/// A parameter as the header of a function spells it.
struct Parameter<'a> {
    ty: Type,
    attributes: AttributeSet,
    name: Option<Lexeme<'a>>,
}

impl<'a> Parser<'a> {
    pub fn module_body(&mut self) -> Parse<()> {
        loop {
            match (self.token.kind, self.token.text) {
                (Kind::End, _) => return Ok(()),
                (Kind::Global, _) => self.variable()?,
                (Kind::Local, _) => self.type_definition()?,
                (Kind::Comdat, _) => self.comdat_definition()?,
                (Kind::MetadataNumber, _) => self.node_definition()?,
                (Kind::MetadataName, _) => self.named_metadata()?,
                (Kind::Summary, _) => self.summary_entry()?,
                (_, "define" | "declare") => self.function()?,
                (_, "attributes") => self.attribute_group()?,
                (_, "target" | "source_filename" | "module") => self.setting()?,
                (_, "uselistorder" | "uselistorder_bb") => self.use_list_order()?,
                _ => return self.expected("a function, a global, a type or metadata"),
            }
        }
    }

    fn setting(&mut self) -> Parse<()> {
        let keyword = match self.advance().text {
            "target" => {
                self.eat_any(&["triple", "datalayout"]).map_or_else(|| self.expected("`triple` or `datalayout`"), Ok)?
            }
            other => other,
        };
        self.expect(if keyword == "module" { "asm" } else { "=" })?;
        let (span, value) = (self.token.span(), self.string()?);
        match keyword {
            "module" => self.module.preamble.assembly.push(value),
            "triple" => self.module.preamble.triple = Some(value),
            "source_filename" => self.module.preamble.source_filename = Some(value),
            _ => match DataLayout::parse(self.module.text(value)) {
                Ok(layout) => self.module.types.set_layout(layout),
                Err(entry) => return fail(span, format!("`{entry}` makes no sense in a data layout")),
            },
        }
        Ok(())
    }

    fn comdat_definition(&mut self) -> Parse<()> {
        let token = self.advance();
        let name = self.symbol(&token.text[1..]);
        self.expect("=")?;
        self.expect("comdat")?;
        let Some(kind) = self.eat_any(&["any", "exactmatch", "largest", "nodeduplicate", "samesize"]) else {
            return self.expected("a selection kind such as `any`");
        };
        self.module.preamble.comdats.insert(name, kind);
        Ok(())
    }

    /// A ThinLTO summary is derived from the module, so it is skipped.
    fn summary_entry(&mut self) -> Parse<()> {
        self.advance();
        self.expect("=")?;
        self.expect_kind(Kind::Label, "a kind of summary")?;
        if self.at("(") { self.parenthesized_text().map(drop) } else { self.number::<u64>().map(drop) }
    }

    /// The order of LLVM's use lists has no meaning, so it is skipped.
    pub fn use_list_order(&mut self) -> Parse<()> {
        while !self.eat("}") {
            if self.advance().kind == Kind::End {
                return self.expected("`}`");
            }
        }
        Ok(())
    }

    /// The global that the next token names, which is made now if this is its first mention.
    pub fn global_handle(&mut self, pointer: Type) -> Parse<Global> {
        let token = self.expect_kind(Kind::Global, "a name such as `@f`")?;
        let name = self.name_in(token)?;
        Ok(*self.global_names.entry(name).or_insert_with(|| {
            let data = GlobalData { pointer, ..GlobalData::variable(Type::I8, None, false) };
            let global = self.module.globals.push(GlobalEntry { data, name });
            self.undefined_globals.insert(global, token.span());
            global
        }))
    }

    pub fn global_reference(&mut self, ty: Type) -> Parse<Value> {
        let token = self.token;
        let global = self.global_handle(ty)?;
        if self.module.type_of(global) != ty || !self.module.types.is_ptr(ty) {
            let wanted = self.module.show_type(ty);
            return fail(token.span(), format!("`{}` is an address, and cannot have the type `{wanted}`", token.text));
        }
        Ok(global.into())
    }

    /// Gives a global its place in the module. Its header is filled in later.
    pub fn place_global(&mut self, global: Global, offset: usize) {
        self.offsets.globals[global] = offset as u32;
        self.module.global_order.push(global);
        let scope = &mut self.module.global_scope;
        match self.module.globals[global].name {
            Name::Text(symbol) => drop(scope.owners.insert(symbol, global.into())),
            Name::Number(number) => scope.reserve_number(number),
        }
    }

    /// Reads the name of a global that is being defined, and says whether it was mentioned before.
    fn global_definition(&mut self) -> Parse<(Global, bool)> {
        let (token, known) = (self.token, self.module.globals.len());
        let global = self.global_handle(Type::PTR)?;
        if self.undefined_globals.swap_remove(&global).is_none() {
            let help = "if this is a series of dumps, paste one of them".to_owned();
            return fail_with_help(token.span(), format!("`{}` is defined twice", token.text), help);
        }
        self.place_global(global, token.start);
        Ok((global, self.module.globals.len() == known))
    }

    fn set_header(&mut self, (global, mentioned): (Global, bool), data: GlobalData) -> Parse<()> {
        if mentioned && data.pointer != self.module.type_of(global) {
            let at = self.offsets.globals[global] as usize;
            return fail(at..at + 1, "this global was used as a pointer into another address space");
        }
        self.module.globals[global].data = data;
        Ok(())
    }

    /// A header with the linkage and the words after it, and whether the linkage was spelt out.
    fn linkage(&mut self) -> Parse<(GlobalData, bool)> {
        let linkage = self.eat_keyword(Linkage::from_keyword);
        let mut data = GlobalData::variable(Type::I8, None, false);
        data.linkage = linkage.unwrap_or(Linkage::External);
        let words = [
            "dso_local",
            "dso_preemptable",
            "default",
            "hidden",
            "protected",
            "dllimport",
            "dllexport",
            "thread_local",
        ];
        for word in words {
            if self.eat(word) {
                let model =
                    if word == "thread_local" && self.at("(") { Some(self.parenthesized_text()?) } else { None };
                data.qualifiers.push(self.symbol(&model.map_or(word.to_owned(), |model| format!("{word}({model})"))));
            }
        }
        Ok((data, linkage.is_some()))
    }

    fn address_properties(&mut self, data: &mut GlobalData) -> Parse<()> {
        data.unnamed_addr = self.eat_any(&["unnamed_addr", "local_unnamed_addr"]);
        self.pointer_type().map(|pointer| data.pointer = pointer)
    }

    /// A variable, alias or ifunc.
    fn variable(&mut self) -> Parse<()> {
        let definition = self.global_definition()?;
        self.expect("=")?;
        let (mut data, has_linkage) = self.linkage()?;
        self.address_properties(&mut data)?;
        let externally_initialized = self.eat("externally_initialized");
        let Some(keyword) = self.eat_any(&["global", "constant", "alias", "ifunc"]) else {
            return self.expected("`global` or `constant`");
        };
        if let "alias" | "ifunc" = keyword {
            self.alias_target(keyword, &mut data)?;
        } else {
            data.ty = self.value_type()?;
            // The initializer may mention the variable, which must have its type by then.
            self.set_header(definition, data.clone())?;
            let declared = has_linkage && matches!(data.linkage, Linkage::External | Linkage::ExternWeak);
            let initializer = if declared { None } else { Some(self.constant(data.ty)?) };
            let (constant, attributes) = (keyword == "constant", AttributeSet::EMPTY);
            data.kind = GlobalKind::Variable { constant, externally_initialized, initializer, attributes };
        }
        let mut attachments = AttachmentList::new();
        while self.eat(",") {
            if !self.placement(definition.0, &mut data)? {
                self.attachment(None, &mut attachments)?;
            }
        }
        data.attachments = self.module.attachment_lists.intern_list(&attachments);
        if let GlobalKind::Variable { attributes, .. } = &mut data.kind {
            *attributes = self.function_attributes()?;
        }
        self.set_header(definition, data)
    }

    fn alias_target(&mut self, keyword: &str, data: &mut GlobalData) -> Parse<()> {
        data.ty = self.any_type()?;
        self.expect(",")?;
        let untyped = matches!(self.token.text, "bitcast" | "getelementptr" | "addrspacecast" | "inttoptr");
        let target = if untyped { self.expression(None)? } else { self.typed_constant()? };
        data.pointer = self.module.type_of(target);
        data.kind = if keyword == "alias" { GlobalKind::Alias(target) } else { GlobalKind::IFunc(target) };
        Ok(())
    }

    /// Reads a section, comdat, alignment or the like, if one is next.
    fn placement(&mut self, global: Global, data: &mut GlobalData) -> Parse<bool> {
        let sanitizers =
            ["no_sanitize_address", "no_sanitize_hwaddress", "sanitize_memtag", "sanitize_address_dyninit"];
        if self.eat("align") {
            data.align = Some(self.alignment()?);
        } else if self.eat("comdat") {
            data.comdat = match self.module.globals[global].name {
                Name::Text(own) if !self.at("(") => Some(own),
                _ => {
                    self.expect("(")?;
                    let token = self.expect_kind(Kind::Comdat, "a comdat such as `$f`")?;
                    self.expect(")").map(|()| Some(self.symbol(&token.text[1..])))?
                }
            };
        } else if let Some(keyword) = self.eat_any(&["section", "partition", "code_model", "gc"]) {
            data.properties.push((keyword, Some(self.string()?)));
        } else if let Some(keyword) = self.eat_any(&sanitizers) {
            data.properties.push((keyword, None));
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn function(&mut self) -> Parse<()> {
        let defined = self.advance().text == "define";
        let leading_attachments = self.function_attachments()?;
        let (mut data, _) = self.linkage()?;
        let mut function = FunctionData { convention: self.convention()?, ..FunctionData::default() };
        function.attributes.result = self.value_attributes()?;
        let result = self.any_type()?;
        let definition = self.global_definition()?;
        let (parameters, variadic) = self.parameters()?;
        let params = parameters.iter().map(|parameter| parameter.ty).collect();
        data.ty = self.module.types.intern(TypeData::Function { result, params, variadic });
        self.address_properties(&mut data)?;
        function.attributes.function = self.function_attributes()?;
        while self.placement(definition.0, &mut data)? {}
        let constants = [&mut function.prefix, &mut function.prologue, &mut function.personality];
        for (keyword, constant) in ["prefix", "prologue", "personality"].into_iter().zip(constants) {
            if self.eat(keyword) {
                *constant = Some(self.typed_constant()?);
            }
        }
        data.attachments = if defined { self.function_attachments()? } else { leading_attachments };

        self.enter_function(definition.0);
        for Parameter { ty, attributes, name } in parameters {
            let arg = self.module.args.push(ArgData { function: definition.0, ty, name: Name::Number(0) });
            self.module.args[arg].name = self.define_argument(arg, name)?;
            function.args.push(arg);
            function.attributes.params.push(attributes);
        }
        self.set_header(definition, GlobalData { kind: GlobalKind::Function(function), ..data })?;
        if defined {
            self.body()?;
        } else if self.module.name_text(definition.0).starts_with("llvm.dbg.") {
            self.module.global_order.pop();
        }
        self.leave_function()
    }

    fn parameters(&mut self) -> Parse<(Vec<Parameter<'a>>, bool)> {
        self.expect("(")?;
        let (mut parameters, mut variadic) = (Vec::new(), false);
        self.list(")", |parser| {
            if !parser.ellipsis(&mut variadic)? {
                let (ty, attributes) = (parser.value_type()?, parser.value_attributes()?);
                let name = (parser.token.kind == Kind::Local).then(|| parser.advance());
                parameters.push(Parameter { ty, attributes, name });
            }
            Ok(())
        })?;
        Ok((parameters, variadic))
    }
}
