//! A variable that runs through a nest, and that is read only to be updated: `sum += a[i][j]`.

use liftlab_analysis::nest::Nest;
use liftlab_ir::{BinaryOp, Block, Flags, FloatOp, Inst, Map, Module, Op, OrderedSet, Value};

pub(super) struct Accumulator {
    /// Its phis and its updates, in the nest.
    pub members: OrderedSet<Inst>,
    pub start: Value,
    /// Its phi in the innermost of the loops that are rebuilt.
    pub innermost: Inst,
}

impl Accumulator {
    /// Follows a phi of the outermost header. `None` if anything but an update, in the loop `innermost`, looks at it.
    pub fn of(module: &Module, nest: &Nest, phi: Inst, innermost: usize) -> Option<Accumulator> {
        let (mut members, mut next) = (OrderedSet::from_iter([phi]), 0);
        while let Some(&member) = members.get_index(next) {
            next += 1;
            members.extend(module.users(member).filter(|&user| module.block_of(user) != nest.exit));
        }
        let start = module.incoming_from(phi, nest.loops[0].entering)?;
        let is_member = |value: Value| value.as_inst().is_some_and(|inst| members.contains(&inst));

        // One member must hold the variable at each point, or an update could be lost.
        let mut at_top: Map<Block, Value> = Map::default();
        let mut at_bottom = Map::from_iter([(nest.entry, start)]);
        for &block in &nest.blocks {
            let mut current = module.predecessors(block).find_map(|from| at_bottom.get(&from).copied())?;
            at_top.insert(block, current);
            for inst in module.insts(block).filter(|inst| members.contains(inst)) {
                let read: Vec<Value> =
                    module.operands(inst).iter().copied().filter(|&operand| is_member(operand)).collect();
                let computes =
                    module.op(inst).is_pure() || (module.is_speculatable(inst) && module.op(inst) != Op::Freeze);
                let is_update = computes && read == [current] && nest.is_in_loop(block, innermost);
                if module.op(inst) != Op::Phi && !is_update {
                    return None;
                }
                current = inst.into();
            }
            at_bottom.insert(block, current);
        }
        for &block in nest.blocks.iter().chain([&nest.exit]) {
            let holds_it = |phi: &Inst| module.incoming(*phi).any(|(value, _)| is_member(value));
            let phis: Vec<Inst> = module.phis(block).filter(holds_it).collect();
            for from in module.predecessors(block) {
                let expected = phis.first().map_or(at_top.get(&block).copied(), |&phi| module.incoming_from(phi, from));
                if phis.len() > 1 || expected.is_some_and(|value| value != at_bottom[&from]) {
                    return None;
                }
            }
        }
        let innermost = module.phis(nest.loops[innermost].header).find(|phi| members.contains(phi))?;
        Some(Accumulator { members, start, innermost })
    }

    pub fn updates<'a>(&'a self, module: &'a Module) -> impl Iterator<Item = Inst> + 'a {
        self.members.iter().copied().filter(|&inst| module.op(inst) != Op::Phi)
    }

    /// An update that gives another result if the updates come in another order, if there is one.
    pub fn ordered_update(&self, module: &Module) -> Option<Inst> {
        let kind = |update: Inst| {
            let is_first = module.operands(update)[0].as_inst().is_some_and(|inst| self.members.contains(&inst));
            let may_regroup = module.flags(update).contains(Flags::REASSOC);
            match module.op(update) {
                Op::Binary(BinaryOp::Sub) if is_first => Some(Op::Binary(BinaryOp::Add)),
                op @ Op::Binary(kind) if kind.is_commutative() => Some(op),
                Op::Float(FloatOp::Sub) if is_first && may_regroup => Some(Op::Float(FloatOp::Add)),
                op @ Op::Float(FloatOp::Add | FloatOp::Mul) if may_regroup => Some(op),
                _ => None,
            }
        };
        let first = self.updates(module).next().and_then(kind);
        self.updates(module).find(|&update| first.is_none() || kind(update) != first)
    }
}
