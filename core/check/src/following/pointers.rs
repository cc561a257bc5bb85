//! The callee of a call through a pointer that is read from constant globals.

use liftlab_ir::{ConstData, Global, Inst, Int, Module, Op, Value};

/// No more values than this are looked at.
const STEPS: u32 = 64;

/// The function that a call reaches whenever its pointer is not poison.
pub(super) fn constant_callee(module: &Module, inst: Inst) -> Option<Global> {
    let call = module.as_call(inst)?;
    let (callee, offset) = place(module, call.callee, &mut { STEPS })?;
    (offset == 0 && module.global(callee).ty == call.site.signature).then_some(callee)
}

fn place(module: &Module, pointer: Value, steps: &mut u32) -> Option<(Global, u64)> {
    *steps = steps.checked_sub(1)?;
    match module.as_operation(pointer) {
        Some((Op::Gep(source), _, [base, indices @ ..])) => {
            let ((global, offset), (bytes, scaled)) =
                (place(module, *base, steps)?, module.gep_offset(source, indices)?);
            let add = |sum: i64, (index, stride): (Value, u64)| {
                sum.checked_add(number(module, index, steps)?.to_i64()?.checked_mul(stride.try_into().ok()?)?)
            };
            Some((global, offset.checked_add_signed(scaled.into_iter().try_fold(bytes, add)?)?))
        }
        Some((Op::Load(_), ..)) => place(module, loaded(module, pointer.as_inst()?, steps)?, steps),
        _ => Some((pointer.as_global()?, 0)),
    }
}

fn number(module: &Module, value: Value, steps: &mut u32) -> Option<Int> {
    *steps = steps.checked_sub(1)?;
    match value {
        Value::Inst(load) if matches!(module.op(load), Op::Load(_)) => {
            module.as_int(loaded(module, load, steps)?).cloned()
        }
        Value::Inst(inst) => {
            let operands = module.operands(inst).iter().map(|&operand| number(module, operand, steps));
            module.evaluate(inst, &operands.collect::<Option<Vec<_>>>()?)?.ok()
        }
        _ => module.as_int(value).cloned(),
    }
}

fn loaded(module: &Module, load: Inst, steps: &mut u32) -> Option<Value> {
    let (global, offset) = place(module, module.operands(load)[0], steps)?;
    let found = scalar_at(module, module.global(global).constant_contents()?, offset)?;
    (module.is_simple_access(load) && module.type_of(found) == module.type_of(load)).then_some(found)
}

/// The innermost member of a constant that begins just at an offset.
fn scalar_at(module: &Module, constant: Value, offset: u64) -> Option<Value> {
    let Some(ConstData::Aggregate(members)) = module.as_constant(constant) else {
        return (offset == 0).then_some(constant);
    };
    let start = |index: usize| module.types.member_offset(module.type_of(constant), index as u64);
    let index = (0..members.len()).take_while(|&index| start(index).is_some_and(|start| start <= offset)).last()?;
    scalar_at(module, members[index], offset - start(index)?)
}
