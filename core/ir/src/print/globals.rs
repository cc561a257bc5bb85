//! Printing functions, variables, and the lines of a module around them.

use super::{LineContent, Printer, Token};
use crate::{FunctionData, Global, GlobalData, GlobalKind, Linkage, Metadata, Name, OrderedSet, Symbol, Value};

impl Printer<'_> {
    /// `flush` may take away the start of the text after each global.
    pub(super) fn write_module(&mut self, globals: &[Global], mut flush: impl FnMut(&mut String)) {
        let module = self.module;
        let mut ordered = globals.to_vec();
        ordered.sort_by_key(|&global| match module.global(global).kind {
            GlobalKind::Variable { .. } => 0,
            GlobalKind::Alias(_) => 1,
            GlobalKind::IFunc(_) => 2,
            GlobalKind::Function(_) => 3,
        });
        self.renumber(ordered.iter().map(|&global| global.into()));
        self.write_target();
        self.write_struct_types();
        self.write_comdats(&ordered);
        for global in ordered {
            if module.global(global).as_function().is_some() {
                self.blank_line();
            }
            self.write_global(global);
            flush(&mut self.out.text);
        }
        self.write_groups();
        self.write_named_metadata();
        self.write_nodes();
        if self.out.text.ends_with("\n\n") {
            self.out.text.pop();
            self.out.lines.pop();
        }
    }

    fn write_setting(&mut self, keyword: &str, separator: &str, value: &[u8]) {
        self.word(Token::Keyword, keyword);
        self.text(separator);
        self.token(Token::String, |printer| printer.write_escaped(value));
        self.end_line(LineContent::Other);
    }

    fn write_target(&mut self) {
        let module = self.module;
        if let Some(name) = module.preamble.source_filename {
            self.write_setting("source_filename", " = ", module.bytes(name));
        }
        if !module.layout().text().is_empty() {
            self.write_setting("target datalayout", " = ", module.layout().text().as_bytes());
        }
        if let Some(triple) = module.preamble.triple {
            self.write_setting("target triple", " = ", module.bytes(triple));
        }
        self.blank_line();
        for &line in &module.preamble.assembly {
            self.write_setting("module asm", " ", module.bytes(line));
        }
        self.blank_line();
    }

    fn write_struct_types(&mut self) {
        for (&ty, &body) in &self.module.types.bodies {
            self.write_type(ty);
            self.text(" =");
            self.keyword("type");
            self.text(" ");
            match body {
                Some(body) => self.write_type(body),
                None => self.word(Token::Keyword, "opaque"),
            }
            self.end_line(LineContent::Other);
        }
        self.blank_line();
    }

    fn write_comdats(&mut self, globals: &[Global]) {
        let module = self.module;
        for comdat in globals.iter().filter_map(|&global| module.global(global).comdat).collect::<OrderedSet<_>>() {
            self.text("$");
            self.write_identifier(comdat);
            self.text(" =");
            self.keyword("comdat");
            self.keyword(module.preamble.comdats.get(&comdat).unwrap_or(&"any"));
            self.end_line(LineContent::Other);
        }
        self.blank_line();
    }

    pub(super) fn write_global(&mut self, global: Global) {
        let data = self.module.global(global);
        if let GlobalKind::Function(function) = &data.kind {
            return self.write_function(global, data, function);
        }
        self.write_name(global.into(), Token::Definition(global.into()));
        self.text(" =");
        self.write_linkage(data, data.constants().next().is_none());
        self.write_address_properties(data);
        match data.kind {
            GlobalKind::Variable { constant, externally_initialized, .. } => {
                if externally_initialized {
                    self.keyword("externally_initialized");
                }
                self.keyword(if constant { "constant" } else { "global" });
            }
            GlobalKind::Alias(_) => self.keyword("alias"),
            _ => self.keyword("ifunc"),
        }
        self.text(" ");
        self.write_type(data.ty);
        self.write_contents(data);
        self.write_placement(global, data, ",");
        self.write_attachments(self.module.attachment_list(data.attachments), ", ");
        if let GlobalKind::Variable { attributes, .. } = data.kind {
            self.write_group(attributes);
        }
        self.end_line(LineContent::Global(global));
    }

    fn write_contents(&mut self, data: &GlobalData) {
        let Some(contents) = data.constants().next() else { return };
        let is_variable = data.initializer().is_some();
        self.text(if is_variable { " " } else { ", " });
        // LLVM works out the type of an aliased expression, and does not accept one.
        match is_variable || self.module.as_operation(contents).is_some() {
            true => self.write_value(contents),
            false => self.write_typed(contents),
        }
    }

    fn write_linkage(&mut self, data: &GlobalData, spell_external: bool) {
        if data.linkage != Linkage::External || spell_external {
            self.keyword(data.linkage.keyword());
        }
        data.qualifiers.iter().for_each(|&word| self.keyword(self.module.text(word)));
    }

    fn write_address_properties(&mut self, data: &GlobalData) {
        if let Some(word) = data.unnamed_addr {
            self.keyword(word);
        }
        if matches!(data.kind, GlobalKind::Variable { .. } | GlobalKind::Function(_)) {
            self.write_address_space(data.pointer, "");
        }
    }

    fn write_placement(&mut self, global: Global, data: &GlobalData, separator: &str) {
        let (late, early): (Vec<_>, Vec<_>) = data.properties.iter().partition(|property| property.0 == "gc");
        self.write_properties(&early, separator);
        if let Some(comdat) = data.comdat {
            self.text(separator);
            self.keyword("comdat");
            if self.module.name(global) != Some(Name::Text(comdat)) {
                self.text("($");
                self.write_identifier(comdat);
                self.text(")");
            }
        }
        if let Some(align) = data.align {
            self.write_align(align, separator);
        }
        self.write_properties(&late, separator);
    }

    fn write_properties(&mut self, properties: &[(&'static str, Option<Symbol>)], separator: &str) {
        for &(keyword, value) in properties {
            self.text(separator);
            self.keyword(keyword);
            if let Some(value) = value {
                self.text(" ");
                self.write_string(value);
            }
        }
    }

    fn write_function(&mut self, global: Global, data: &GlobalData, function: &FunctionData) {
        let module = self.module;
        if module.has_body(global) && self.declared.contains(&global) {
            return self.write_as_declared(global, data, function);
        }
        let (defined, attachments) = (module.has_body(global), module.attachment_list(data.attachments));
        self.renumber(module.locals(global));
        self.word(Token::Keyword, if defined { "define" } else { "declare" });
        if !defined {
            self.write_attachments(attachments, " ");
        }
        self.write_linkage(data, false);
        self.write_prototype(global, function, defined);
        self.write_address_properties(data);
        self.write_group(function.attributes.function);
        self.write_placement(global, data, "");
        let constants = [function.prefix, function.prologue, function.personality];
        for (keyword, constant) in ["prefix", "prologue", "personality"].into_iter().zip(constants) {
            if let Some(constant) = constant {
                self.keyword(keyword);
                self.write_enclosed(" ", &[constant], "");
            }
        }
        if defined {
            self.write_attachments(attachments, " ");
            self.text(" {");
        }
        self.end_line(LineContent::Global(global));
        if defined {
            self.write_body(global);
        }
    }

    /// What a caller knows of a function that is defined elsewhere.
    fn write_as_declared(&mut self, global: Global, data: &GlobalData, function: &FunctionData) {
        self.word(Token::Keyword, "declare");
        self.write_prototype(global, function, false);
        self.write_address_properties(data);
        self.write_group(function.attributes.function);
        self.end_line(LineContent::Global(global));
    }

    fn write_prototype(&mut self, global: Global, function: &FunctionData, with_names: bool) {
        let module = self.module;
        let (result, _, variadic) = module.types.signature(module.global(global).ty).expect("it is a function");
        if let Some(convention) = function.convention {
            self.keyword(module.text(convention));
        }
        self.write_attributes(function.attributes.result, false);
        self.text(" ");
        self.write_type(result);
        self.text(" ");
        self.write_name(global.into(), Token::Definition(global.into()));
        self.text("(");
        self.separated(function.args.iter().zip(&function.attributes.params), |printer, (&arg, &attributes)| {
            printer.write_type(module.type_of(arg));
            printer.write_attributes(attributes, false);
            if with_names {
                printer.text(" ");
                printer.write_name(arg.into(), Token::Definition(arg.into()));
            }
        });
        self.close_parameters(function.args.len(), variadic);
    }

    fn write_body(&mut self, function: Global) {
        let module = self.module;
        for (index, block) in module.blocks(function).enumerate() {
            if index > 0 {
                self.end_line(LineContent::Other);
            }
            self.token(Token::Definition(block.into()), |printer| printer.write_bare_name(Value::Block(block)));
            self.text(":");
            self.end_line(LineContent::Block(block));
            for inst in module.insts(block) {
                self.text("  ");
                self.write_inst(inst);
                self.write_attachments(module.attachments(inst), ", ");
                self.end_line(LineContent::Inst(inst));
            }
        }
        self.text("}");
        self.end_line(LineContent::End(function));
    }

    fn write_groups(&mut self) {
        self.blank_line();
        for (number, set) in std::mem::take(&mut self.groups).into_iter().enumerate() {
            self.word(Token::Keyword, "attributes");
            self.text(" ");
            self.write_numbered("#", number);
            self.text(" = {");
            self.write_attributes(set, true);
            self.text(" }");
            self.end_line(LineContent::Other);
        }
    }

    fn write_named_metadata(&mut self) {
        self.blank_line();
        for (&name, nodes) in &self.module.preamble.named_metadata {
            self.write_metadata_name(name);
            self.text(" = !{");
            self.separated(nodes.iter().copied().map(Metadata::Node), Self::write_metadata);
            self.text("}");
            self.end_line(LineContent::Other);
        }
    }

    /// Defines the tuples that have been mentioned, and those that they mention.
    fn write_nodes(&mut self) {
        let module = self.module;
        let mut next = 0;
        while let Some(&node) = self.nodes.get_index(next) {
            next += 1;
            self.nodes.extend(module.node(node).items.iter().filter_map(|item| match item {
                Metadata::Node(inner) => Some(*inner),
                _ => None,
            }));
        }
        let mut numbered: Vec<_> =
            self.nodes.iter().filter_map(|&node| Some((module.node(node).number?, node))).collect();
        numbered.sort_by_key(|entry| entry.0);
        self.blank_line();
        for (number, node) in numbered {
            self.write_numbered("!", number);
            self.text(" =");
            if module.node(node).distinct {
                self.keyword("distinct");
            }
            self.text(" ");
            self.write_tuple(node);
            self.end_line(LineContent::Other);
        }
    }
}
