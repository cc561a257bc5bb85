//! The bound of a loop whose counter has 32 bits. If the bound had more, the two would never meet.

use liftlab_certificate::Assumption;
use liftlab_ir::{Editor, Inst, IntPredicate, Op, Type, Value};

use super::side::Side;
use super::{Condition, Terms, misfit};
use crate::symbolic::Result;

pub(super) fn assume(source: &mut Side, terms: &mut Terms) -> Result<()> {
    let interface = terms.interface;
    for bound in &interface.bounds {
        if bound.function != terms.function {
            continue;
        }
        let edit = &mut source.edit;
        let [comparison, value] = [&bound.comparison, &bound.value].map(|name| edit.find_local(source.function, name));
        let (Some(Value::Inst(comparison)), Some(value)) = (comparison, value) else { return misfit(&bound.value) };
        let compares = matches!(edit.op(comparison), Op::ICmp(_)) && edit.operands(comparison).contains(&value);
        if !compares || edit.type_of(value) != Type::I64 {
            return misfit(&bound.value);
        }
        let condition = Condition::Fits { comparison: edit.show(comparison), value: edit.show(value) };
        terms.assume(&[Assumption::CountedLoopsEnd], condition)?;
        let build = &mut edit.before(comparison);
        let low = build.resize(value, Type::I32, true);
        let extended = build.resize(low, Type::I64, true);
        let fits = build.icmp(IntPredicate::Eq, extended, value);
        undefined_unless(edit, comparison, fits);
    }
    Ok(())
}

/// A proof says nothing of a run on which the source is undefined.
pub(super) fn undefined_unless(edit: &mut Editor, before: Inst, holds: Value) {
    let signature = edit.function_type(Type::VOID, &[Type::I1]);
    let assume = edit.declare("llvm.assume", signature);
    edit.before(before).call_pointer(signature, assume.into(), &[holds]);
}
