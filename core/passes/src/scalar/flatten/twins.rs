//! Two blocks that do the same, of which one can stand for both.

use liftlab_ir::{Block, Editor, Flags, Inst, Map, Module, Op, Type, Value};

use super::work_of;
use crate::rewrite::{detach_from_successors, values_from};
use crate::scalar::gvn::weaken_to;

pub(super) struct Twins {
    first: Block,
    second: Block,
    /// For each instruction of the first, the same one in the second.
    matches: Map<Value, Value>,
}

impl Twins {
    /// Two blocks with one way in each, which are alike up to their terminators.
    pub fn new(module: &Module, first: Block, second: Block) -> Option<Twins> {
        let is_arm = |block| {
            module.single_predecessor(block).is_some()
                && module.phis(block).next().is_none()
                && !module.is_address_taken(block)
        };
        let mut twins = (is_arm(first) && is_arm(second)).then(|| Twins { first, second, matches: Map::default() })?;
        let mut others = work_of(module, second);
        for inst in work_of(module, first) {
            let other = others.next().filter(|&other| twins.are_alike(module, inst, other))?;
            twins.matches.insert(inst.into(), other.into());
        }
        others.next().is_none().then_some(twins)
    }

    /// Twins that also go on to the same places, with the same values.
    pub fn with_same_end(module: &Module, first: Block, second: Block) -> Option<Twins> {
        let twins = Twins::new(module, first, second)?;
        let agree = |target| {
            let early: Vec<(Inst, Value)> = values_from(module, first, target);
            let late: Map<Inst, Value> = values_from(module, second, target);
            early.iter().all(|(phi, value)| late.get(phi) == Some(&twins.counterpart(*value)))
        };
        let ends = [first, second].map(|block| module.terminator(block));
        (module.type_of(ends[0]) == Type::VOID
            && twins.are_alike(module, ends[0], ends[1])
            && module.successors(first).all(agree))
        .then_some(twins)
    }

    /// What a value of the first block is in the second.
    pub fn counterpart(&self, value: Value) -> Value {
        self.matches.get(&value).copied().unwrap_or(value)
    }

    fn are_alike(&self, module: &Module, a: Inst, b: Inst) -> bool {
        let is_tied = |name| module.as_call(a).is_some_and(|call| call.has_attribute(name));
        let lasting = |inst| module.flags(inst) - Flags::POISONING;
        (module.op(a), module.type_of(a), lasting(a)) == (module.op(b), module.type_of(b), lasting(b))
            && module
                .operands(a)
                .iter()
                .map(|&operand| self.counterpart(operand))
                .eq(module.operands(b).iter().copied())
            && !matches!(module.op(a), Op::Alloca { .. })
            && !["convergent", "nomerge", "returns_twice"].into_iter().any(is_tied)
    }

    /// Leaves the second block with only the promises that both made. The edge to the first is the caller's to mend.
    pub fn erase_first(&self, edit: &mut Editor) {
        let pairs: Vec<(Inst, Inst)> = edit.insts(self.first).zip(edit.insts(self.second)).collect();
        for (gone, kept) in pairs {
            weaken_to(edit, kept, gone);
        }
        detach_from_successors(edit, self.first);
        edit.erase_block(self.first);
    }
}
