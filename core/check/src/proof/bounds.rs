//! Questions about counters, with an unknown in the place of each bound that is hard to reason about.

use liftlab_ir::{BinaryOp, Block, Op};
use liftlab_solver::Term;

use crate::prover::{Effort, Prover};
use crate::symbolic::{Program, State, World};

/// A new variable for each choice, product and quotient that is computed before a block. A claim about counters usually
/// holds whatever their bound is, and the solver would go through all the ways in which that came about.
pub(super) fn unknowns_for_bounds(world: &mut World, program: &Program, state: &State, at: Block) -> Vec<(Term, Term)> {
    let module = program.module;
    let mut unknowns = Vec::new();
    for inst in program.flow.dominators_of(at).into_iter().flat_map(|block| module.insts(block)) {
        let is_hard = match module.op(inst) {
            Op::Select => true,
            Op::Binary(op) if op == BinaryOp::Mul || op.is_division() => {
                !module.operands(inst).iter().any(|operand| operand.is_constant())
            }
            _ => false,
        };
        if is_hard
            && let Some(width) = module.width_of(inst).filter(|&width| width > 1)
            && let Ok(&[value]) = program.value_in(world, state, inst.into()).as_deref()
            && !world.operands(value.bits).is_empty()
        {
            unknowns.push((value.bits, world.terms.var("bound", width)));
        }
    }
    unknowns
}

/// A slight attempt, with those variables in the place of the bounds.
pub(super) fn proves_for_any_bounds(
    world: &mut World,
    prover: &mut Prover,
    unknowns: &[(Term, Term)],
    premises: &[Term],
    goal: Term,
) -> bool {
    if unknowns.is_empty() {
        return false;
    }
    let all = world.substitute(&[&[goal], premises].concat(), unknowns);
    all[0] != goal && prover.proves(world, &all[1..], all[0], Effort::Slight)
}
