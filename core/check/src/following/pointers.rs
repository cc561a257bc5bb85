//! The callee of a call through a pointer that is read from constant globals, or from a variable that is set once.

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
            number(module, loaded(module, load, steps)?, steps)
        }
        Value::Inst(inst) => {
            let operands = module.operands(inst).iter().map(|&operand| number(module, operand, steps));
            module.evaluate(inst, &operands.collect::<Option<Vec<_>>>()?)?.ok()
        }
        _ => module.as_int(value).cloned(),
    }
}

fn loaded(module: &Module, load: Inst, steps: &mut u32) -> Option<Value> {
    // Before its store, a variable is uninitialized, and the source may read any constant there.
    if let Some(value) = only_stored(module, module.operands(load)[0]) {
        return Some(value);
    }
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

/// The value of the one store to an alloca, if all else that is done with it is to load that value back.
pub(crate) fn only_stored(module: &Module, variable: Value) -> Option<Value> {
    let Op::Alloca { allocated, .. } = module.op(variable.as_inst()?) else { return None };
    let mut stored = None;
    for at in module.uses(variable) {
        let is_simple = module.is_simple_access(at.user);
        match module.op(at.user) {
            Op::Load(_) if is_simple && module.type_of(at.user) == allocated => {}
            Op::Store(_) if is_simple && at.index == 1 && stored.is_none() => {
                stored = Some(module.operands(at.user)[0])
            }
            _ if module.as_call(at.user).is_some_and(|call| call.is_intrinsic("lifetime")) => {}
            _ => return None,
        }
    }
    stored.filter(|&value| module.type_of(value) == allocated)
}
