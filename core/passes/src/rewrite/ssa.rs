//! Repairing SSA form after a value has got several definitions.
//!
//! Every block between the definitions and the uses is first supposed to need a phi. Those whose phi would merge only
//! one value are then struck out until none is left, and only the rest are made. The work is that of the live range.

use liftlab_ir::{Block, Editor, Inst, Map, Module, Op, OrderedMap, Position, Use, Value};

/// What the value is on entry to a block.
#[derive(Clone, Copy, PartialEq)]
enum Reaching {
    Definition(Value),
    /// Whatever it is on entry to that block. A block that names itself needs a phi.
    EntryOf(Block),
}

/// Points each of the `uses` of `original` at the definition that reaches it, through new phis where several do.
///
/// `definitions` gives the value at the end of some blocks. A use in one of those blocks, other than by a phi, is
/// taken to come before the definition. Returns the new phis, which are called `name`.
pub fn repair_ssa(
    edit: &mut Editor,
    original: Inst,
    definitions: &Map<Block, Value>,
    uses: &[Use],
    name: &str,
) -> Vec<Inst> {
    let at_use = |at: &Use| match edit.op(at.user) {
        Op::Phi => Reaching::at_end(definitions, edit.block_of_use(*at)),
        _ => Reaching::EntryOf(edit.block_of(at.user)),
    };
    let wanted: Vec<Reaching> = uses.iter().map(at_use).collect();
    let (values, phis) = construct(edit, original, definitions, &wanted, name);
    uses.iter().zip(values).for_each(|(&at, value)| edit.set_use(at, value));
    phis
}

/// Which of the `definitions` of `original` reaches the top of a block, as a new phi if several do.
pub fn value_on_entry(
    edit: &mut Editor,
    original: Inst,
    definitions: &Map<Block, Value>,
    block: Block,
    name: &str,
) -> Value {
    values_on_entry(edit, original, definitions, &[block], name)[0]
}

/// The same for several blocks, which share their phis.
pub fn values_on_entry(
    edit: &mut Editor,
    original: Inst,
    definitions: &Map<Block, Value>,
    blocks: &[Block],
    name: &str,
) -> Vec<Value> {
    let wanted: Vec<Reaching> = blocks.iter().map(|&block| Reaching::EntryOf(block)).collect();
    construct(edit, original, definitions, &wanted, name).0
}

/// The one value that a phi merges, not counting itself.
pub fn only_value_of_phi(module: &Module, inst: Inst) -> Option<Value> {
    let entries = matches!(module.op(inst), Op::Phi).then(|| module.incoming(inst))?;
    let mut others = entries.map(|entry| entry.0).filter(|&value| value != inst.into());
    others.next().filter(|&first| others.all(|other| other == first))
}

impl Reaching {
    fn at_end(definitions: &Map<Block, Value>, block: Block) -> Reaching {
        definitions.get(&block).map_or(Reaching::EntryOf(block), |&value| Reaching::Definition(value))
    }
}

/// The value for each of the `wanted` places, and the phis that were made for them.
fn construct(
    edit: &mut Editor,
    original: Inst,
    definitions: &Map<Block, Value>,
    wanted: &[Reaching],
    name: &str,
) -> (Vec<Value>, Vec<Inst>) {
    let (ty, at_end) = (edit.type_of(original), |block| Reaching::at_end(definitions, block));
    let (mut live, mut pending) = (Live::default(), wanted.to_vec());
    while let Some(reaching) = pending.pop() {
        if let Reaching::EntryOf(block) = reaching
            && live.0.insert(block, reaching).is_none()
        {
            pending.extend(edit.predecessors(block).map(at_end));
        }
    }
    let poison = Reaching::Definition(edit.poison(ty));
    while live.strike_out(|block| edit.predecessors(block).map(at_end).collect(), poison) {}

    let joins: Vec<Block> =
        live.0.iter().filter(|(block, at)| **at == Reaching::EntryOf(**block)).map(|entry| *entry.0).collect();
    let mut phis = Map::default();
    for &block in &joins {
        let position = Position::after_phis(edit, block);
        phis.insert(block, edit.at(position).derived_from(original).named(name).phi(ty, &[]));
    }
    let mut value_of = |reaching| match live.resolve(reaching) {
        Reaching::Definition(value) => value,
        Reaching::EntryOf(block) => phis[&block].into(),
    };
    for &block in &joins {
        for predecessor in edit.predecessors(block).collect::<Vec<_>>() {
            edit.add_incoming(phis[&block], value_of(at_end(predecessor)), predecessor);
        }
    }
    (wanted.iter().copied().map(value_of).collect(), joins.iter().map(|block| phis[block]).collect())
}

/// The blocks on whose entry the value is live.
#[derive(Default)]
struct Live(OrderedMap<Block, Reaching>);

impl Live {
    fn resolve(&mut self, start: Reaching) -> Reaching {
        let (mut current, mut path) = (start, Vec::new());
        while let Reaching::EntryOf(block) = current
            && self.0[&block] != current
        {
            path.push(block);
            current = self.0[&block];
        }
        for block in path {
            self.0[&block] = current;
        }
        current
    }

    /// Strikes out the phis that merge one value, or none, and says whether there were any.
    fn strike_out(&mut self, incoming: impl Fn(Block) -> Vec<Reaching>, nothing: Reaching) -> bool {
        let mut progress = false;
        for index in (0..self.0.len()).rev() {
            let (&block, &current) = self.0.get_index(index).expect("the index is in range");
            if current == Reaching::EntryOf(block) {
                let mut others =
                    incoming(block).into_iter().map(|from| self.resolve(from)).filter(|&from| from != current);
                let first = others.next().unwrap_or(nothing);
                if others.all(|other| other == first) {
                    self.0[index] = first;
                    progress = true;
                }
            }
        }
        progress
    }
}
