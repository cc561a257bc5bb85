//! Conditional constant propagation, after Wegman and Zadeck. It edits nothing.
//!
//! Blocks are supposed dead and phis constant until something shows otherwise. A value can only go from unseen to
//! constant to varying, so each is passed on twice at most.

use liftlab_ir::{Block, ConstData, Editor, Global, Inst, Map, Module, Op, Set, Use, Value};

use super::constants::{Trust, evaluate};

/// Whether a branch on a constant is taken to go one way only.
#[derive(Clone, Copy, PartialEq)]
pub enum Branches {
    Decided,
    Open,
}

/// What is the same in every run of a function.
pub struct Known {
    /// `None` for a value that varies.
    values: Map<Value, Option<Value>>,
    live: Set<Block>,
    /// For each block that has been left, its only live edge, or `None` if all are live.
    ways: Map<Block, Option<Block>>,
}

impl Known {
    pub fn constant(&self, value: Value) -> Option<Value> {
        if value.is_constant() { Some(value) } else { self.values.get(&value).copied().flatten() }
    }

    /// The constant that is worth putting in a value's place: a number, or what a load finds. Addresses that are
    /// computed stay as they are written.
    pub fn replacement(&self, module: &Module, value: Value) -> Option<Value> {
        let is_computed = value.as_inst().is_some_and(|inst| !matches!(module.op(inst), Op::Load(_)));
        let is_number = |constant| module.as_constant(constant).is_some_and(|data| !matches!(data, ConstData::Expr(_)));
        self.constant(value).filter(|&constant| !is_computed || is_number(constant))
    }

    pub fn is_live(&self, block: Block) -> bool {
        self.live.contains(&block)
    }

    /// Where a block's branch always goes.
    pub fn only_way(&self, block: Block) -> Option<Block> {
        self.ways.get(&block).copied().flatten()
    }

    pub fn is_taken(&self, from: Block, to: Block) -> bool {
        self.ways.get(&from).is_some_and(|way| way.is_none_or(|only| only == to))
    }
}

/// `arguments` has the constants among a function's first arguments.
pub fn propagate(
    edit: &mut Editor,
    function: Global,
    arguments: &[Option<Value>],
    branches: Branches,
    trust: Trust,
) -> Known {
    let values = edit.args(function).iter().zip(arguments).map(|(&arg, &constant)| (arg.into(), constant)).collect();
    let (known, blocks) = (Known { values, live: Set::default(), ways: Map::default() }, vec![edit.entry(function)]);
    let mut work = Propagation { edit, known, branches, trust, blocks, stale: Vec::new() };
    loop {
        if let Some(at) = work.stale.pop() {
            work.revisit(at);
        } else if let Some(block) = work.blocks.pop() {
            work.enter(block);
        } else {
            return work.known;
        }
    }
}

struct Propagation<'a> {
    edit: &'a mut Editor,
    known: Known,
    branches: Branches,
    trust: Trust,
    blocks: Vec<Block>,
    /// The uses of values that have turned out to vary.
    stale: Vec<Use>,
}

impl Propagation<'_> {
    fn enter(&mut self, block: Block) {
        let mut next = self.known.live.insert(block).then(|| self.edit.first_non_phi(block)).flatten();
        while let Some(inst) = next {
            self.visit(inst);
            next = self.edit.next_inst(inst);
        }
    }

    fn revisit(&mut self, at: Use) {
        let (block, from) = (self.edit.block_of(at.user), self.edit.block_of_use(at));
        match self.edit.op(at.user) {
            Op::Phi if self.known.is_taken(from, block) => self.meet(at.user, None),
            Op::Phi => {}
            op if op.is_terminator() && self.known.only_way(block).is_some() => self.visit(at.user),
            _ if self.known.constant(at.user.into()).is_some() => self.visit(at.user),
            _ => {}
        }
    }

    fn visit(&mut self, inst: Inst) {
        if self.edit.op(inst).is_terminator() {
            self.meet(inst, None);
            return self.leave(inst);
        }
        let operands = self.edit.operands(inst).iter().map(|&operand| self.known.constant(operand).unwrap_or(operand));
        let operands: smallvec::SmallVec<[Value; 4]> = operands.collect();
        let constant = evaluate(self.edit, inst, &operands, self.trust);
        self.meet(inst, constant);
    }

    /// Notes that an instruction can have this value too.
    fn meet(&mut self, inst: Inst, constant: Option<Value>) {
        let known = self.known.values.entry(inst.into()).or_insert(constant);
        if known.is_some() && *known != constant {
            *known = None;
            self.stale.extend(self.edit.uses(inst));
        }
    }

    fn leave(&mut self, terminator: Inst) {
        let (module, block) = (self.edit.module(), self.edit.block_of(terminator));
        let condition = module.operands(terminator).first().and_then(|&condition| self.known.constant(condition));
        let decided = condition.filter(|_| self.branches == Branches::Decided);
        let way = decided.and_then(|condition| super::target_for(module, terminator, condition));
        self.known.ways.insert(block, way);
        self.blocks.extend(module.successors(block).rev().filter(|&target| self.known.is_taken(block, target)));
        let is_entry = |at: &Use| module.op(at.user) == Op::Phi && self.known.is_taken(block, module.block_of(at.user));
        for at in module.uses(block).filter(is_entry).collect::<Vec<_>>() {
            self.meet(at.user, self.known.constant(self.edit.operands(at.user)[at.index as usize - 1]));
        }
    }
}
