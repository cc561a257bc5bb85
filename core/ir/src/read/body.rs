//! Reading a function's blocks, and resolving its local names.

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use super::lexer::{Kind, Lexeme};
use super::metadata::AttachmentList;
use super::parser::{Parse, Parser, fail, fail_with_help};
use crate::module::{Definition, InstData};
use crate::{
    Arg, Block, ConstData, Flags, Global, Inst, Map, Name, Op, OrderedMap, Origin, Symbol, Type, Value, closest_name,
};

/// The names of the function being read.
#[derive(Default)]
pub(super) struct Locals {
    function: Option<Global>,
    /// For each symbol, the last value that had it as its name, and that value's function.
    by_symbol: SecondaryMap<Symbol, Option<(Global, Value)>>,
    named: Vec<(Symbol, Value)>,
    numbered: Map<u32, Value>,
    /// Values that have been used here and not yet defined.
    awaited: OrderedMap<Name, (Value, Range<usize>)>,
    /// One more than the highest number so far.
    next_number: u32,
}

impl<'a> Parser<'a> {
    pub fn enter_function(&mut self, function: Global) {
        self.locals.function = Some(function);
        for (name, block, span) in self.awaited_blocks.swap_remove(&function).unwrap_or_default() {
            self.locals.awaited.insert(name, (block.into(), span));
        }
    }

    pub fn leave_function(&mut self) -> Parse<()> {
        let locals = &mut self.locals;
        let function = locals.function.take().expect("a function was entered");
        let scope = &mut self.module.local_scopes[function];
        scope.owners.extend(locals.named.drain(..));
        scope.next_number = std::mem::take(&mut locals.next_number);
        locals.numbered = Map::with_capacity_and_hasher(locals.numbered.len(), Default::default());
        let Some((value, span)) = locals.awaited.values().cloned().min_by_key(|(_, span)| span.start) else {
            return Ok(());
        };
        let module = &self.module;
        let alike = module.locals(function).filter(|&other| module.type_of(other) == module.type_of(value));
        let near = closest_name(module.name_text(value), alike.map(|other| module.name_text(other)));
        let help = near.filter(|name| name.len() > 1).map(|name| format!("did you mean `%{name}`?"));
        fail_with_help(span, format!("`{}` is not defined in `{}`", module.show(value), module.show(function)), help)
    }

    #[inline]
    pub fn defined_local(&self, name: Name) -> Option<Value> {
        match name {
            Name::Number(number) => self.locals.numbered.get(&number).copied(),
            Name::Text(symbol) => {
                self.locals.by_symbol[symbol].filter(|entry| Some(entry.0) == self.locals.function).map(|entry| entry.1)
            }
        }
    }

    /// A use of an argument, instruction or block.
    pub fn local(&mut self, ty: Type) -> Parse<Value> {
        let token = self.advance();
        let name = self.name_in(token)?;
        let value = self.defined_local(name).unwrap_or_else(|| self.awaited_local(name, ty, token.span()));
        if self.module.type_of(value) != ty {
            let (actual, wanted) = (self.module.show_type(self.module.type_of(value)), self.module.show_type(ty));
            return fail(token.span(), format!("`{}` has the type `{actual}`, but is used as `{wanted}`", token.text));
        }
        Ok(value)
    }

    fn awaited_local(&mut self, name: Name, ty: Type, span: Range<usize>) -> Value {
        let module = &mut self.module;
        let unknown = InstData { definition: Definition::new(Op::Unreachable, ty, Flags::empty()), name: Some(name) };
        let make = || match ty {
            Type::LABEL => (module.new_block(name).into(), span),
            _ => (module.new_inst(unknown, Origin::default()).into(), span),
        };
        self.locals.awaited.entry(name).or_insert_with(make).0
    }

    /// The name that a definition gives, or else the next number, and the value that earlier uses were given.
    fn new_name(&mut self, token: Option<Lexeme<'a>>, ty: Type) -> Parse<(Name, Option<Value>)> {
        let span = token.unwrap_or(self.token).span();
        let name = token.map_or(Ok(Name::Number(self.locals.next_number)), |token| self.name_in(token))?;
        if let Some(earlier) = self.defined_local(name) {
            return fail(span, format!("`{}` is defined twice", self.module.show(earlier)));
        }
        match self.locals.awaited.swap_remove(&name) {
            Some((value, used_at)) if self.module.type_of(value) != ty => {
                let (actual, wanted) = (self.module.show_type(ty), self.module.show_type(self.module.type_of(value)));
                let shown = self.module.show(value);
                fail(used_at, format!("`{shown}` has the type `{actual}`, but is used as `{wanted}`"))
            }
            awaited => Ok((name, awaited.map(|entry| entry.0))),
        }
    }

    fn bind(&mut self, name: Name, value: Value) {
        match name {
            Name::Number(number) => {
                self.locals.next_number = self.locals.next_number.max(number + 1);
                self.locals.numbered.insert(number, value);
            }
            Name::Text(symbol) => {
                self.locals.by_symbol[symbol] = self.locals.function.map(|function| (function, value));
                self.locals.named.push((symbol, value));
            }
        }
    }

    pub fn define_argument(&mut self, arg: Arg, token: Option<Lexeme<'a>>) -> Parse<Name> {
        let (name, awaited) = self.new_name(token, self.module.type_of(arg))?;
        if awaited.is_some() {
            return fail(token.unwrap_or(self.token).span(), "a `blockaddress` takes this argument for a block");
        }
        self.bind(name, arg.into());
        Ok(name)
    }

    /// The rest of `blockaddress(@f, %block)`.
    pub fn block_address(&mut self, pointer: Type) -> Parse<ConstData> {
        self.expect("(")?;
        let function = self.global_handle(pointer)?;
        self.expect(",")?;
        let token = self.token;
        let block = if self.locals.function == Some(function) && token.kind == Kind::Local {
            self.local(Type::LABEL)?.as_block()
        } else if self.module.has_body(function) {
            self.expect_kind(Kind::Local, "a block")?;
            self.module.find_local(function, token.text).and_then(Value::as_block)
        } else {
            self.expect_kind(Kind::Local, "a block")?;
            let name = self.name_in(token)?;
            let awaited = self.awaited_blocks.entry(function).or_default();
            let block = awaited.iter().find(|entry| entry.0 == name).map(|entry| entry.1);
            let block = block.unwrap_or_else(|| self.module.new_block(name));
            awaited.push((name, block, token.span()));
            Some(block)
        };
        let Some(block) = block else { return fail(token.span(), "that function has no such block") };
        self.module.addressed_blocks.insert(block);
        self.expect(")").map(|()| ConstData::BlockAddress(function, block))
    }

    pub fn body(&mut self) -> Parse<()> {
        self.expect("{")?;
        loop {
            self.block()?;
            while self.at("uselistorder") {
                self.use_list_order()?;
            }
            if self.eat("}") {
                return Ok(());
            }
            if self.token.kind == Kind::End {
                return self.expected("`}`");
            }
        }
    }

    fn block(&mut self) -> Parse<()> {
        let start = self.token.start;
        let label = (self.token.kind == Kind::Label).then(|| self.advance());
        let (name, awaited) = self.new_name(label, Type::LABEL)?;
        let block = awaited.and_then(Value::as_block).unwrap_or_else(|| self.module.new_block(name));
        self.bind(name, block.into());
        self.module.block_order.place(block, self.locals.function.map(|function| (function, None)));
        self.offsets.blocks[block] = start as u32;
        loop {
            if self.token.kind == Kind::DebugRecord {
                self.advance();
                self.debug_arguments()?;
            } else if self.token.kind == Kind::Label || self.at("}") {
                let help = "end it with `br`, `ret` or another terminator; control never falls through".to_owned();
                let message = format!("the block `{}` before this has no terminator", self.module.show(block));
                return fail_with_help(self.token.span(), message, help);
            } else if self.statement(block)?.is_some_and(|inst| self.module.op(inst).is_terminator()) {
                return Ok(());
            }
        }
    }

    /// An instruction with its name and attachments. A call that is only debug information gives none.
    fn statement(&mut self, block: Block) -> Parse<Option<Inst>> {
        let start = self.token.start;
        let label = (self.token.kind == Kind::Local).then_some(self.token);
        match label {
            Some(name) if self.rest()[name.text.len()..].starts_with(b" =") => self.skip(name.text.len() + 2),
            Some(_) => {
                self.advance();
                self.expect("=")?;
            }
            None => {}
        }
        self.operands.clear();
        let inst = match self.instruction()? {
            Some(definition) => Some(self.define_instruction(label, definition)?),
            None => None,
        };
        let mut attachments = AttachmentList::new();
        while self.token.kind == Kind::MetadataName || self.eat(",") {
            self.attachment(inst, &mut attachments)?;
        }
        let Some(inst) = inst else { return Ok(None) };
        if !attachments.is_empty() {
            self.module.insts[inst].definition.attachments = self.module.attachment_lists.intern_list(&attachments);
        }
        self.offsets.insts.push((inst, start as u32));
        self.module.inst_order.insert(inst, (block, None));
        self.module.operands.fill(inst, &self.operands);
        Ok(Some(inst))
    }

    fn define_instruction(&mut self, label: Option<Lexeme<'a>>, definition: Definition) -> Parse<Inst> {
        match (definition.ty, label) {
            (Type::VOID, Some(label)) => return fail(label.span(), "this instruction has no result to name"),
            (Type::VOID, None) => {
                return Ok(self.module.new_inst(InstData { definition, name: None }, Origin::default()));
            }
            (Type::LABEL, _) => return fail(label.unwrap_or(self.token).span(), "no instruction gives a label"),
            _ => {}
        }
        let (name, awaited) = self.new_name(label, definition.ty)?;
        let data = InstData { definition, name: Some(name) };
        let inst =
            awaited.and_then(Value::as_inst).unwrap_or_else(|| self.module.new_inst(data.clone(), Origin::default()));
        self.module.insts[inst] = data;
        self.bind(name, inst.into());
        Ok(inst)
    }
}
