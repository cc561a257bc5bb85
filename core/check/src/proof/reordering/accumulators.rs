//! Variables that a region reads only to update them, as in `sum += a[i][j]`.
//!
//! Such a variable ends as its first value with all updates applied in turn. If both sides make the same updates, it ends
//! the same, provided that they come in the same order or commute.

use liftlab_certificate::Reordering;
use liftlab_ir::{BinaryOp, Block, Flags, FloatOp, Inst, Map, Op, OrderedSet, Value};

use super::region::Region;
use super::{Result, gap};
use crate::proof::claim::Side::{self, Source, Target};
use crate::symbolic::{Lanes, Program, World, is_repeatable, leaves};

#[derive(Default)]
pub(super) struct Accumulators {
    all: Vec<Accumulator>,
    /// For each side, the accumulator that a phi or an update holds.
    members: [Map<Inst, usize>; 2],
    updates: [Map<Inst, Update>; 2],
}

struct Accumulator {
    starts: [Value; 2],
    /// Its value at the exit. No other can be used but by an update.
    total: Lanes,
    commutes: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Update {
    pub accumulator: usize,
    /// Which operand is its value so far.
    pub operand: usize,
}

impl Accumulators {
    pub fn new(world: &mut World, regions: &[Region; 2], claim: &Reordering) -> Result<Self> {
        let mut found = Accumulators::default();
        for (number, stated) in claim.accumulators.iter().enumerate() {
            world.spend(regions.iter().map(|region| region.all_insts().count()).sum())?;
            let (start, _) = found.follow(&regions[Source as usize], Source, &stated.source, number)?;
            let (new_start, updates) = found.follow(&regions[Target as usize], Target, &stated.target, number)?;
            let Region { program, module, .. } = regions[Target as usize];
            let kind = |&inst: &Inst| commuting_kind(program, inst, found.updates[Target as usize][&inst].operand);
            let commutes = updates.iter().all(|update| kind(update).is_some() && kind(update) == kind(&updates[0]));
            let total = world.arbitrary("total", &leaves(module, module.type_of(new_start))?);
            found.all.push(Accumulator { starts: [start, new_start], total, commutes });
        }
        Ok(found)
    }

    /// Sees to it that one of the members holds the variable at each point. Gives its first value, and its updates.
    fn follow(&mut self, region: &Region, side: Side, names: &[String], number: usize) -> Result<(Value, Vec<Inst>)> {
        let module = region.module;
        let broken = || gap(format!("`{}` is not only read to be updated", names.first().map_or("", String::as_str)));
        let mut members = OrderedSet::default();
        for name in names {
            match region.find(name)? {
                Value::Inst(inst)
                    if region.holds(inst) && self.members[side as usize].insert(inst, number).is_none() =>
                {
                    members.insert(inst)
                }
                _ => return broken(),
            };
        }
        let is_member = |value: Value| value.as_inst().is_some_and(|inst| members.contains(&inst));
        let mut entries =
            members.iter().filter(|&&inst| module.op(inst) == Op::Phi).flat_map(|&phi| module.incoming(phi));
        let is_outside = |value: Value| value.as_inst().is_none_or(|inst| !region.holds(inst));
        let Some((start, _)) = entries.find(|&(value, _)| is_outside(value)) else { return broken() };

        // What holds the variable at the top of each block, and at its bottom.
        let (mut at_top, mut at_bottom) = (Map::<Block, Value>::default(), Map::<Block, Value>::default());
        let mut updates = Vec::new();
        for &block in &region.blocks {
            let mut current =
                module.predecessors(block).find_map(|from| at_bottom.get(&from).copied()).unwrap_or(start);
            at_top.insert(block, current);
            for inst in region.insts(block).filter(|inst| members.contains(inst)) {
                if module.op(inst) != Op::Phi {
                    let operands = module.operands(inst);
                    let Some(operand) = operands.iter().position(|&operand| operand == current) else {
                        return broken();
                    };
                    let reads_it_twice =
                        operands.iter().enumerate().any(|(index, &other)| index != operand && is_member(other));
                    if reads_it_twice || !is_repeatable(module, inst) {
                        return broken();
                    }
                    self.updates[side as usize].insert(inst, Update { accumulator: number, operand });
                    updates.push(inst);
                }
                current = inst.into();
            }
            at_bottom.insert(block, current);
        }
        for &block in &region.blocks[1..] {
            let phis: Vec<Inst> = module.phis(block).filter(|phi| members.contains(phi)).collect();
            for from in module.predecessors(block) {
                let expected = phis.first().map_or(Some(at_top[&block]), |&phi| module.incoming_from(phi, from));
                if phis.len() > 1 || expected != Some(at_bottom[&from]) {
                    return broken();
                }
            }
        }
        for &member in &members {
            let is_last = at_bottom[&region.exit] == member.into();
            let may_read = |user: Inst| if region.holds(user) { members.contains(&user) } else { is_last };
            let is_counter = region.loops.values().any(|the_loop| the_loop.counters.contains_key(&member));
            if is_counter || !module.users(member).all(may_read) {
                return broken();
            }
        }
        Ok((start, updates))
    }

    pub fn total(&self, side: Side, inst: Inst) -> Option<Lanes> {
        self.members[side as usize].get(&inst).map(|&number| self.all[number].total.clone())
    }

    pub fn updated_by(&self, side: Side, inst: Inst) -> Option<Update> {
        self.updates[side as usize].get(&inst).copied()
    }

    /// Two instructions that are matched both update one accumulator in the same way, or neither has to do with any.
    pub fn agree(&self, [old, new]: [Inst; 2]) -> bool {
        match (self.updated_by(Source, old), self.updated_by(Target, new)) {
            (Some(before), Some(after)) => before == after,
            _ => self.total(Source, old).is_none() && self.total(Target, new).is_none(),
        }
    }

    pub fn starts(&self) -> Vec<[Value; 2]> {
        self.all.iter().map(|accumulator| accumulator.starts).collect()
    }

    pub fn commutes(&self, update: Update) -> bool {
        self.all[update.accumulator].commutes
    }
}

/// Updates of one kind can come in any order. A flag such as `nsw` would make poison in some orders only.
fn commuting_kind(program: &Program, update: Inst, operand: usize) -> Option<Op> {
    let (module, flags) = (program.module, program.module.flags(update));
    let may_be_poison = (flags | program.licences).intersects(Flags::NNAN | Flags::NINF);
    let may_reassociate = flags.contains(Flags::REASSOC) && !may_be_poison;
    match module.op(update) {
        Op::Binary(BinaryOp::Sub) if operand == 0 && flags.is_empty() => Some(Op::Binary(BinaryOp::Add)),
        op @ Op::Binary(kind) if kind.is_commutative() && flags.is_empty() => Some(op),
        Op::Float(FloatOp::Sub) if operand == 0 && may_reassociate => Some(Op::Float(FloatOp::Add)),
        op @ Op::Float(FloatOp::Add | FloatOp::Mul) if may_reassociate => Some(op),
        _ => None,
    }
}
