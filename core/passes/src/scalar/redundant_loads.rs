//! Finding what a load will read, for `gvn`.
//!
//! It searches backwards from the load along every path. If each ends at a store or load of the same address before
//! anything that may overwrite it, the value is known, perhaps as a phi of several.

use liftlab_analysis::{AliasAnalysis, Aliasing, Location};
use liftlab_ir::{Block, Editor, Inst, Map, Module, Op, OrderedMap, Set, Type, Value};
use smallvec::{SmallVec, smallvec};

use crate::rewrite::value_on_entry;

/// How many instructions are searched for one load.
const BUDGET: usize = 600;

enum Found {
    /// A store or load with the value.
    Source(Inst),
    Nothing,
    Obstacle,
}

struct Search<'a> {
    module: &'a Module,
    aliases: &'a AliasAnalysis,
    location: Location,
    ty: Type,
    /// What the address is made from, the base last. Above their definitions it means another address, or none.
    inputs: Vec<Value>,
    budget: usize,
}

pub(super) fn known_value(edit: &mut Editor, aliases: &AliasAnalysis, load: Inst) -> Option<Value> {
    let mut search = Search::new(edit, aliases, load)?;
    let sources = match search.upwards(edit.previous_inst(load)) {
        Found::Source(source) => return Some(take_value(edit, source, load)),
        Found::Obstacle => return None,
        Found::Nothing => search.across_blocks(edit.block_of(load))?,
    };
    // The load may reach itself round a loop, and then adds nothing new.
    let others = sources.into_iter().filter(|&(_, source)| source != load);
    let definitions: Map<Block, Value> =
        others.map(|(block, source)| (block, take_value(edit, source, load))).collect();
    let (block, name) = (edit.block_of(load), edit.derived_name(load, "known"));
    Some(value_on_entry(edit, load, &definitions, block, &name))
}

/// The same, if the value is in the load's own block.
pub(super) fn known_in_block(edit: &mut Editor, aliases: &AliasAnalysis, load: Inst) -> Option<Value> {
    match Search::new(edit, aliases, load)?.upwards(edit.previous_inst(load)) {
        Found::Source(source) => Some(take_value(edit, source, load)),
        Found::Nothing | Found::Obstacle => None,
    }
}

fn take_value(edit: &mut Editor, source: Inst, load: Inst) -> Value {
    if let Op::Store(_) = edit.op(source) {
        return edit.operands(source)[0];
    }
    super::gvn::weaken_to(edit, source, load);
    source.into()
}

impl<'a> Search<'a> {
    fn new(module: &'a Module, aliases: &'a AliasAnalysis, load: Inst) -> Option<Self> {
        let location = Location::of(module, load).filter(|_| module.is_simple_access(load))?;
        Some(Search {
            module,
            aliases,
            location,
            ty: module.type_of(load),
            inputs: location.inputs(module),
            budget: BUDGET,
        })
    }

    fn upwards(&mut self, mut next: Option<Inst>) -> Found {
        let module = self.module;
        while let Some(inst) = next {
            next = module.previous_inst(inst);
            if self.budget == 0 || self.inputs.iter().any(|input| input.as_inst() == Some(inst)) {
                return Found::Obstacle;
            }
            self.budget -= 1;
            match module.op(inst) {
                Op::Load(_) if self.reads_the_same(inst) => return Found::Source(inst),
                Op::Store(_) if module.is_simple_access(inst) => {
                    let written = Location::of(module, inst).expect("a store has a location");
                    let has_same_type = module.type_of(module.operands(inst)[0]) == self.ty;
                    match self.aliases.alias(module, written, self.location) {
                        Aliasing::Must if has_same_type => return Found::Source(inst),
                        Aliasing::No => {}
                        _ if self.is_constant() => {}
                        _ => return Found::Obstacle,
                    }
                }
                _ if self.aliases.may_write(module, inst, self.location) => return Found::Obstacle,
                _ => {}
            }
        }
        Found::Nothing
    }

    fn base(&self) -> Value {
        self.inputs[self.inputs.len() - 1]
    }

    fn is_constant(&self) -> bool {
        self.base().as_global().is_some_and(|global| self.module.global(global).constant_contents().is_some())
    }

    fn reads_the_same(&self, load: Inst) -> bool {
        if self.module.type_of(load) != self.ty || !self.module.is_simple_access(load) {
            return false;
        }
        let other = Location::of(self.module, load).expect("a load has a location");
        other.base(self.module) == self.base()
            && self.aliases.alias(self.module, other, self.location) == Aliasing::Must
    }

    /// The last source in each block at which a path to `start` ends; `None` unless every path does.
    fn across_blocks(&mut self, start: Block) -> Option<OrderedMap<Block, Inst>> {
        let module = self.module;
        let mut sources = OrderedMap::default();
        let mut seen = Set::with_capacity_and_hasher(14, Default::default());
        let mut pending: SmallVec<[Block; 8]> = smallvec![start];
        while let Some(block) = pending.pop() {
            module.predecessors(block).next().filter(|_| !module.is_pad(block))?;
            for predecessor in module.predecessors(block).filter(|&predecessor| seen.insert(predecessor)) {
                match self.upwards(module.last_inst(predecessor)) {
                    Found::Source(source) => drop(sources.insert(predecessor, source)),
                    Found::Nothing => pending.push(predecessor),
                    Found::Obstacle => return None,
                }
            }
        }
        Some(sources)
    }
}
