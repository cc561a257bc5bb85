//! A pointer that a loop moves on still reaches only the allocation that it started in.
//!
//! `getelementptr`, `phi` and `select` pass provenance on. So what is made by these alone from one argument, global or
//! alloca has that one's in every run, and a cut need not forget it.

use liftlab_ir::{Inst, Module, Op, OrderedSet, Value};
use liftlab_solver::Term;

use crate::symbolic::{Effects, Program, Result, State, World};

/// No more values are searched for the start of one pointer.
const MAX_SEARCHED: usize = 64;

/// `None` unless the instruction is such a pointer.
pub(super) fn provenance(world: &mut World, program: &Program, inst: Inst) -> Result<Option<Term>> {
    Ok(match only_start(program.module, inst) {
        Some(Value::Inst(alloca)) => program.locals.get(&alloca).map(|local| local.pointer.provenance),
        Some(start @ (Value::Arg(_) | Value::Global(_))) => {
            let state = State::new(Effects::initial(world, program));
            program.value_in(world, &state, start)?.first().map(|lane| lane.provenance)
        }
        _ => None,
    })
}

fn only_start(module: &Module, inst: Inst) -> Option<Value> {
    let mut seen = OrderedSet::from_iter([Value::Inst(inst)]);
    let mut starts = Vec::new();
    let mut next = 0;
    while let Some(&value) = seen.get_index(next) {
        next += 1;
        if seen.len() > MAX_SEARCHED || !module.types.is_ptr(module.type_of(value)) {
            return None;
        }
        match module.as_operation(value) {
            Some((Op::Gep(_), _, operands)) => seen.extend(&operands[..1]),
            Some((Op::Select, _, operands)) => seen.extend(&operands[1..]),
            Some((Op::Phi, _, operands)) => seen.extend(operands.iter().step_by(2)),
            _ => starts.push(value),
        }
    }
    if let [only] = starts[..] { Some(only) } else { None }
}
