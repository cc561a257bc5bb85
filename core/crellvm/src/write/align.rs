//! Lining up the instructions of the source with those of the target.

use liftlab_ir::{Block, DomTree, Global, Inst, Map, Module, Op, OrderedSet, Set, Value};

use super::Obstacle;
use super::variables::is_variable;
use crate::syntax::{Atom, Fact, Name, Outline, Place, Position, Range, Register, Scope};
use crate::walk::comparable_functions;

/// One of the two functions.
pub(super) struct Side<'a> {
    pub scope: Scope,
    pub module: &'a Module,
    pub function: Global,
    /// The place of each instruction in its block, not counting phis.
    indices: Map<Inst, usize>,
}

impl<'a> Side<'a> {
    fn new(scope: Scope, module: &'a Module, function: Global) -> Self {
        let indices = module.blocks(function).flat_map(|block| commands(module, block).zip(0..)).collect();
        Self { scope, module, function, indices }
    }

    pub fn atom(&self, value: impl Into<Value>) -> Atom {
        Atom::of(self.module, value)
    }

    pub fn find(&self, name: &str) -> Option<Value> {
        self.module.find_local(self.function, name)
    }

    fn label(&self, block: Block) -> Name {
        self.module.show(block)[1..].into()
    }

    /// The step that takes the edge from a predecessor into a block, or any edge.
    pub fn edge(&self, from: Option<Block>, block: Block) -> Position {
        let from = from.map(|from| self.label(from)).unwrap_or_default();
        Position { scope: self.scope, block: self.label(block), place: Place::Phis { from } }
    }

    /// The step that runs an instruction.
    pub fn position(&self, inst: Inst) -> Position {
        let block = self.module.block_of(inst);
        let Some(&index) = self.indices.get(&inst) else { return self.edge(None, block) };
        let result = self.module.name(inst).map(|_| self.module.show(inst)).unwrap_or_default().into();
        Position { scope: self.scope, block: self.label(block), place: Place::Command { index, result } }
    }
}

fn commands(module: &Module, block: Block) -> impl Iterator<Item = Inst> {
    module.insts(block).filter(|&inst| module.op(inst) != Op::Phi)
}

pub(super) struct Alignment<'a> {
    pub source: Side<'a>,
    pub target: Side<'a>,
    /// Of the source.
    pub dominators: DomTree,
    /// Each block's steps. `None` is a nop.
    pub slots: Vec<(Block, Vec<[Option<Inst>; 2]>)>,
    /// For each argument, block and instruction of the source that the target has in the same place: the target's.
    pub kept: Map<Value, Value>,
    /// The same, from the target to the source.
    pub kept_from: Map<Value, Value>,
    /// The source's allocas that are only loaded and stored. Asking at each access would cost all the others.
    pub variables: Set<Value>,
}

impl<'a> Alignment<'a> {
    pub fn new(source: &'a Module, target: &'a Module, function: &str) -> Result<Self, Obstacle> {
        let functions = comparable_functions([source, target], function)?;
        let old = Side::new(Scope::Source, source, functions[0]);
        let new = Side::new(Scope::Target, target, functions[1]);
        let args = source.args(old.function).iter().zip(target.args(new.function)).map(|(&a, &b)| (a.into(), b.into()));
        let (dominators, kept) = (DomTree::new(source, old.function), args.collect());
        let blocks: Vec<(Block, Block)> = source.blocks(old.function).zip(target.blocks(new.function)).collect();
        let variables = source.body(old.function).map(Value::from).filter(|&inst| is_variable(source, inst)).collect();
        let (slots, kept_from) = Default::default();
        let mut alignment = Self { source: old, target: new, dominators, slots, kept, kept_from, variables };
        blocks.into_iter().for_each(|(before, after)| alignment.align_block(before, after));
        let locals = source.locals(alignment.source.function);
        alignment.kept_from = locals.filter_map(|value| Some((*alignment.kept.get(&value)?, value))).collect();
        Ok(alignment)
    }

    /// A new instruction goes just before the next one that is kept, or before the one that it replaces.
    fn align_block(&mut self, before: Block, after: Block) {
        let (source, target) = (self.source.module, self.target.module);
        let namesake = |inst: Inst| {
            let found =
                target.find_local(self.target.function, &source.show(source.name(inst).map(|_| inst)?))?.as_inst()?;
            (target.block_of(found) == after && target.type_of(found) != liftlab_ir::Type::VOID).then_some(found)
        };
        self.kept.insert(before.into(), after.into());
        for phi in source.phis(before) {
            if let Some(other) = namesake(phi).filter(|&other| target.op(other) == Op::Phi) {
                self.kept.insert(phi.into(), other.into());
            }
        }
        let new: Vec<Inst> = commands(target, after).collect();
        let (mut slots, mut next) = (Vec::new(), 0);
        for old in commands(source, before) {
            let partner = match source.name(old) {
                Some(_) => namesake(old)
                    .and_then(|inst| self.target.indices.get(&inst).copied())
                    .filter(|&index| index >= next),
                None if self.stores_to_lost_variable(old) => None,
                None => (next..new.len())
                    .find(|&index| target.name(new[index]).is_none())
                    .filter(|&index| source.op(old).keyword() == target.op(new[index]).keyword()),
            };
            let Some(index) = partner else {
                slots.push([Some(old), None]);
                continue;
            };
            let deleted = slots.iter().rev().take_while(|slot: &&[Option<Inst>; 2]| slot[1].is_none()).count();
            slots.splice(
                slots.len() - deleted..slots.len() - deleted,
                new[next..index].iter().map(|&inst| [None, Some(inst)]),
            );
            slots.push([Some(old), Some(new[index])]);
            self.kept.insert(old.into(), new[index].into());
            next = index + 1;
        }
        slots.extend(new[next..].iter().map(|&inst| [None, Some(inst)]));
        self.slots.push((before, slots));
    }

    /// Whether this stores to an alloca that the target does not have.
    pub fn stores_to_lost_variable(&self, inst: Inst) -> bool {
        let source = self.source.module;
        let is_lost = |pointer| self.target.find(&source.show(pointer)).is_none();
        source.accessed_pointer(inst).is_some_and(|pointer| self.variables.contains(&pointer) && is_lost(pointer))
    }

    /// The target's block that faces one of the source's.
    pub fn target_block(&self, block: Block) -> Block {
        self.kept[&block.into()].as_block().expect("a block faces a block")
    }

    /// The source's block that faces one of the target's.
    pub fn source_block(&self, block: Block) -> Block {
        self.kept_from[&block.into()].as_block().expect("a block faces a block")
    }

    /// The nops, and that the registers which are not shared may differ.
    pub fn outline(&self) -> Outline {
        let mut outline = Outline::default();
        for (block, slots) in &self.slots {
            for (slot, pair) in slots.iter().enumerate().filter(|(_, pair)| pair.contains(&None)) {
                let place = match slot.checked_sub(1) {
                    None => Place::Phis { from: Name::default() },
                    Some(index) => Place::Command { index, result: Name::default() },
                };
                let scope = if pair[0].is_none() { Scope::Source } else { Scope::Target };
                outline.nops.push(Position { scope, block: self.source.label(*block), place });
            }
        }
        let mut differing = OrderedSet::default();
        for (side, kept) in [(&self.source, &self.kept), (&self.target, &self.kept_from)] {
            for inst in side.module.body(side.function) {
                if side.module.name(inst).is_some() && !kept.contains_key(&inst.into()) {
                    let register = Register::of(side.module, inst);
                    differing.extend([register.clone(), register.previous()]);
                }
            }
        }
        outline.facts.extend(differing.into_iter().map(|register| (Fact::Maydiff(register), Range::Global)));
        outline
    }
}
