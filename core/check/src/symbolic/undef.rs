//! What LLVM's `undef` does beyond being chosen once.
//!
//! An execution chooses each `undef` once. LLVM chooses anew at every use of whatever depends on it, and lets nothing
//! branch on the outcome. That is more than the target is charged with, so if the target has an `undef`, a proof must
//! also hold in a second reading, in which such values are *open*: poison, but only on that reading.
//!
//! Poison excuses the source, and `or i1 undef, true` must not. So a copy of an open value is open, but whether what is
//! computed from one is open is an unknown function of the operation and its operands. The source is then excused only
//! where the target does the same. Since that says nothing about two uses of one value, the target may not combine two
//! open values at all.

use liftlab_ir::{BinaryOp, CastOp, ConstData, Inst, IntPredicate, Module, Op, OrderedSet, Value};
use liftlab_solver::{Substitution, Term};

use super::{Execution, Scalar, Subject, World};

/// Whether any part of a constant is `undef`.
pub(crate) fn has_undef(module: &Module, value: Value) -> bool {
    module.as_constant(value).is_some_and(|data| {
        *data == ConstData::Undef || data.parts().iter().any(|&part| part.is_constant() && has_undef(module, part))
    })
}

/// The instructions that depend on `undef`, or on one that `is_open`, other than through `freeze`.
pub(crate) fn open_values(Subject { module, function }: Subject, is_open: impl Fn(Inst) -> bool) -> OrderedSet<Inst> {
    let passes_on = |inst: &Inst| module.op(*inst) != Op::Freeze && module.name(*inst).is_some();
    let is_seed =
        |&inst: &Inst| is_open(inst) || module.operands(inst).iter().any(|&operand| has_undef(module, operand));
    let mut open: OrderedSet<Inst> = module.body(function).filter(is_seed).filter(passes_on).collect();
    let mut next = 0;
    while let Some(&inst) = open.get_index(next) {
        next += 1;
        open.extend(module.users(inst).filter(passes_on));
    }
    open
}

/// Whether a function may write to memory what depends on `undef`.
pub(super) fn stores_undef(subject: Subject) -> bool {
    let (module, open) = (subject.module, open_values(subject, |_| false));
    let is_open = |&value: &Value| has_undef(module, value) || value.as_inst().is_some_and(|inst| open.contains(&inst));
    module.body(subject.function).any(|inst| match module.as_call(inst) {
        Some(call) => call.is_intrinsic("memset") && call.arguments.iter().any(is_open),
        None => matches!(module.op(inst), Op::Store(_)) && is_open(&module.operands(inst)[0]),
    })
}

/// Whether an operation's result can be any value at all, because an operand is written as `undef`.
pub(super) fn is_wholly_undef(module: &Module, op: Op, operands: &[Value]) -> bool {
    let is_onto = matches!(
        op,
        Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor)
            | Op::Cast(CastOp::Trunc | CastOp::BitCast)
            | Op::ICmp(IntPredicate::Eq | IntPredicate::Ne)
    );
    is_onto && operands.iter().any(|&operand| module.as_constant(operand) == Some(&ConstData::Undef))
}

impl World {
    /// Selects the second reading. LLVM is moving from `undef` to poison for uninitialized bytes, so there they are open
    /// too, whether or not the target has an `undef`.
    pub fn is_second_reading(&mut self) -> Term {
        self.presumed("undef is poison", &[self.no], false)
    }

    /// The part of a condition for poison that holds on either reading.
    fn firm(&mut self, poison: Term) -> Term {
        if !self.features.doubts_undef {
            return poison;
        }
        let pair = [(self.is_second_reading(), self.no)];
        self.first_reading.get_or_insert_with(|| Substitution::new(&pair)).apply(&mut self.terms, poison)
    }

    /// A condition for poison, of a value that may just as well be open.
    pub fn or_open(&mut self, poison: Term, is_open: Term) -> Term {
        let is_second = self.is_second_reading();
        let is_open = self.and(is_second, is_open);
        self.or(poison, is_open)
    }

    /// The same condition in a form that bits may depend on, since they must not differ with [`World::firm`].
    pub(super) fn sealed(&mut self, poison: Term) -> Term {
        if self.firm(poison) == poison { poison } else { self.summarize(poison) }
    }

    /// What is left of `poison` in the result of an operation, which may have a single value though its inputs are open.
    pub(super) fn computed(&mut self, operation: &dyn Fn() -> String, inputs: &[Term], poison: Term) -> Term {
        let firm = self.firm(poison);
        if firm == poison {
            return poison;
        }
        let stays_open = self.uninterpreted(&format!("open after {}", operation()), inputs, 1);
        let is_open = self.and(poison, stays_open);
        self.or(firm, is_open)
    }
}

impl Execution<'_> {
    /// As [`World::computed`], for the current instruction.
    pub(super) fn computed(&mut self, operation: &dyn Fn() -> String, inputs: &[Scalar], poison: Term) -> Term {
        if !self.world.features.doubts_undef {
            return poison;
        }
        let is_open = |operand: &Value| operand.as_inst().is_some_and(|inst| self.program.open.contains(&inst));
        if self.inst.is_some_and(|inst| self.module.operands(inst).iter().any(is_open)) {
            let (world, mut once, mut twice) = (&mut *self.world, Vec::new(), Vec::new());
            for input in inputs {
                let (firm, earlier) = (world.firm(input.poison), world.any(&once));
                let is_open = world.unless(input.poison, firm);
                twice.push(world.and(earlier, is_open));
                once = vec![earlier, is_open];
            }
            let combines = world.any(&twice);
            self.undefined_if(combines);
        }
        let bits: Vec<Term> = inputs.iter().map(|input| input.bits).collect();
        self.world.computed(operation, &bits, poison)
    }

    /// Likewise for each lane of a result.
    pub(super) fn compute_lanes(&mut self, operation: &str, inputs: &[Scalar], lanes: &mut [Scalar]) {
        for (index, lane) in lanes.iter_mut().enumerate() {
            lane.poison = self.computed(&|| format!("{operation} {index}"), inputs, lane.poison);
        }
    }
}
