//! One function: its blocks, its names, and how it begins and ends.

use liftlab_ir::{self as ir, Align, Block, Builder, Global, InputLocation, Inst, Map, Position, Set, Value};

use super::Unit;
use super::convention::Passing;
use super::places::Place;
use crate::sources::Span;
use crate::tree::{Body, Entity, Expr, ExprId, Guards, LabelId, Stmt, Tree};
use crate::types::{EntityId, Type, Types};

pub(super) struct Writer<'a, 'u> {
    pub unit: &'u mut Unit<'a>,
    pub types: &'a Types<'a>,
    pub tree: &'a Tree<'a>,
    pub entity: &'a Entity<'a>,
    pub function: Global,
    /// Where instructions go. After a jump there is none.
    block: Option<Block>,
    last_alloca: Option<Inst>,
    /// The names that have been given out, and the number that the next repeated one gets.
    names: Set<&'a str>,
    next_suffix: u32,
    /// The address of each automatic variable.
    pub variables: Map<EntityId, Value>,
    /// What [`ExprKind::Held`](crate::tree::ExprKind::Held) gives.
    pub held: Map<ExprId, Value>,
    /// The name for the sum in a `++` or a `--`.
    pub step_name: Option<&'static str>,
    /// The phi of the one block that makes all computed jumps.
    pub computed_target: Option<Inst>,
    result_type: Type,
    result_passing: Passing,
    /// Where a `return` leaves its value, and the block that it jumps to. A function that only returns at its end has neither.
    result: Option<Place>,
    exit: Option<Block>,
}

impl<'a, 'u> Writer<'a, 'u> {
    pub fn write(unit: &'u mut Unit<'a>, id: EntityId, body: &'a Body) {
        let (types, tree) = (unit.types, unit.tree);
        let entity = &tree.entities[id];
        let convention = unit.convention_of(entity);
        let function = unit.global(id);
        let mut writer = Writer {
            block: Some(unit.edit.add_block(function, None, "entry")),
            unit,
            types,
            tree,
            entity,
            function,
            last_alloca: None,
            names: body.parameters.iter().map(|&(parameter, _)| tree.entities[parameter].name).collect(),
            next_suffix: 1,
            variables: Map::default(),
            held: Map::default(),
            step_name: None,
            computed_target: None,
            result_type: types.signature(entity.ty).expect("it has a body").result,
            result_passing: convention.result,
            result: None,
            exit: None,
        };
        for &label in &body.addressed_labels {
            let block = writer.label(label);
            writer.unit.edit.block_address(block);
        }
        let arguments: Vec<Value> = writer.unit.edit.args(function).iter().map(|&arg| arg.into()).collect();
        let mut arguments = &arguments[..];
        writer.prepare_result(body, &mut arguments);
        for (&(parameter, passed), passing) in body.parameters.iter().zip(&convention.arguments) {
            writer.receive(parameter, passed, passing, &mut arguments);
        }
        writer.statements(&body.statements);
        writer.finish(body);
    }

    fn prepare_result(&mut self, body: &Body, arguments: &mut &[Value]) {
        let ty = self.result_type;
        let final_returns = usize::from(matches!(body.statements.last(), Some(Stmt::Return { .. })));
        if body.return_count > final_returns {
            self.exit = Some(self.new_block());
        }
        if let Passing::Memory = self.result_passing {
            let address = *arguments.split_off_first().expect("the result has a parameter");
            self.result = Some(self.whole(address, ty));
        } else if self.exit.is_some() && !ty.is_void() {
            let result = self.temporary(ty, "retval", self.entity.span);
            if let Some(zero) = self.implicit_result() {
                self.store(result, zero, self.entity.span);
            }
            self.result = Some(result);
        }
    }

    /// `main` returns 0 at its closing brace.
    fn implicit_result(&mut self) -> Option<Value> {
        (self.entity.name == "main" && self.result_type == Type::INT).then(|| self.unit.edit.zero(ir::Type::I32))
    }

    pub fn return_statement(&mut self, value: Option<ExprId>, from: Guards, span: Span) {
        let mut given = None;
        match (value, self.result) {
            (Some(value), Some(result)) => drop(self.assign(|_| result, value, span)),
            (Some(value), None) => given = self.outgoing(value, span),
            (None, _) => {}
        }
        self.leave(from, None);
        match self.exit {
            Some(exit) => self.jump(exit, span),
            None => self.end_block(span, |build| build.ret(given)),
        }
    }

    /// What `ret` is given for an expression.
    fn outgoing(&mut self, value: ExprId, span: Span) -> Option<Value> {
        if let Passing::Pieces(_) = self.result_passing {
            let record = self.record(value);
            return self.load_result(record, span);
        }
        Some(self.value(value)).filter(|_| !self.result_type.is_void())
    }

    fn load_result(&mut self, place: Place, span: Span) -> Option<Value> {
        let pieces = match self.result_passing.clone() {
            Passing::Direct => return Some(self.load(place, span)),
            Passing::Memory => return None,
            Passing::Pieces(pieces) => self.load_pieces(place, &pieces, span),
        };
        let &[first, second] = &pieces[..] else { return pieces.first().copied() };
        let ty = self.unit.edit.result_type(self.function);
        let empty = self.unit.edit.poison(ty);
        let half = self.build(span, "").insert_value(empty, first, 0);
        Some(self.build(span, "").insert_value(half, second, 1))
    }

    fn finish(&mut self, body: &Body) {
        let span = body.closing_brace;
        if let Some(exit) = self.exit {
            self.begin(exit, "return", span);
        }
        if self.block.is_some() {
            let ty = self.unit.edit.result_type(self.function);
            let given = match self.result {
                Some(result) => self.load_result(result, span),
                None if ty == ir::Type::VOID => None,
                // C only forbids using this value.
                None => Some(self.implicit_result().unwrap_or_else(|| self.unit.edit.undef(ty))),
            };
            self.end_block(span, |build| build.ret(given));
        }
        self.finish_computed_jumps(body);
        self.drop_unreachable_blocks();
    }

    fn drop_unreachable_blocks(&mut self) {
        let edit = &mut self.unit.edit;
        let blocks: Vec<Block> = edit.blocks(self.function).collect();
        let mut pending: Vec<Block> = blocks.iter().copied().filter(|&block| edit.is_address_taken(block)).collect();
        pending.push(edit.entry(self.function));
        // A label has no code if it stands in an operand that is never evaluated.
        for &block in &pending {
            if edit.last_inst(block).is_none() {
                edit.at_end(block).unreachable();
            }
        }
        let mut reached = Set::default();
        while let Some(block) = pending.pop() {
            if reached.insert(block) {
                pending.extend(edit.successors(block));
            }
        }
        for &block in blocks.iter().filter(|block| !reached.contains(*block)) {
            let successors: Vec<Block> =
                if edit.last_inst(block).is_some() { edit.successors(block).collect() } else { Vec::new() };
            for successor in successors.into_iter().filter(|successor| reached.contains(successor)) {
                edit.remove_phi_edge(successor, block);
            }
            edit.erase_block(block);
        }
    }

    pub fn expr(&self, id: ExprId) -> &'a Expr {
        &self.tree.exprs[id]
    }

    /// As in clang, one counter serves all names that are taken: `add`, `add1`, `cmp2`.
    fn unique(&mut self, stem: &'a str) -> String {
        if stem.is_empty() || self.names.insert(stem) {
            return stem.to_owned();
        }
        let name = [stem, itoa::Buffer::new().format(self.next_suffix)].concat();
        self.next_suffix += 1;
        name
    }

    fn location(&self, span: Span) -> InputLocation {
        let sources = self.unit.sources;
        if !sources.is_in_main(span) {
            return InputLocation::Unknown;
        }
        let range = sources.main().range(span);
        InputLocation::Compiled {
            line: sources.main().line(span.start),
            start: range.start as u32,
            end: range.end as u32,
        }
    }

    /// The block that instructions go to. Code that follows a jump gets one that nothing leads to.
    pub fn current(&mut self) -> Block {
        let block = self.block.unwrap_or_else(|| self.new_block());
        self.block = Some(block);
        block
    }

    /// A builder for the next instruction.
    pub fn build(&mut self, span: Span, name: &'a str) -> Builder<'_> {
        let (block, name, location) = (self.current(), self.unique(name), self.location(span));
        let mut builder = self.unit.edit.at_end(block);
        builder.named(name).for_place(location);
        builder
    }

    /// Room in the frame, which is made at the start of the function.
    pub fn alloca(&mut self, ty: ir::Type, align: Align, name: String, span: Span) -> Value {
        let location = self.location(span);
        let edit = &mut self.unit.edit;
        let position = match self.last_alloca {
            Some(last) => Position::after(edit, last),
            None => Position::start(edit, edit.entry(self.function)),
        };
        let alloca = edit.at(position).named(name).for_place(location).alloca(ty, align);
        self.last_alloca = Some(alloca);
        alloca.into()
    }

    pub fn named_alloca(&mut self, ty: Type, align: Align, name: &'a str, span: Span) -> Place {
        let (allocated, name) = (self.unit.memory_type(ty), self.unique(name));
        Place { address: self.alloca(allocated, align, name, span), ty, align, bits: None }
    }

    pub fn temporary(&mut self, ty: Type, name: &'a str, span: Span) -> Place {
        self.named_alloca(ty.unqualified(), self.types.align(ty.unqualified()), name, span)
    }

    /// A block that can be jumped to. It gets its name and its place when it is begun.
    pub fn new_block(&mut self) -> Block {
        self.unit.edit.add_block(self.function, None, "not.begun")
    }

    pub fn label(&mut self, label: LabelId) -> Block {
        let block = self.unit.labels.get(&label).copied().unwrap_or_else(|| self.new_block());
        self.unit.labels.insert(label, block);
        block
    }

    /// Goes on in a block. The code before falls into it.
    pub fn begin(&mut self, block: Block, name: &'a str, span: Span) {
        self.jump(block, span);
        let name = self.unique(name);
        self.unit.edit.set_name(block, &name);
        self.unit.edit.move_block(block, self.function, None);
        self.block = Some(block);
    }

    pub fn jump(&mut self, target: Block, span: Span) {
        if self.block.is_some() {
            self.end_block(span, |build| build.br(target));
        }
    }

    pub fn end_block(&mut self, span: Span, terminator: impl FnOnce(&mut Builder) -> Inst) {
        terminator(&mut self.build(span, ""));
        self.block = None;
    }

    /// Stands for the value of an expression of type `void`. Nothing uses it.
    pub fn no_value(&mut self) -> Value {
        self.unit.edit.poison(ir::Type::I1)
    }
}
