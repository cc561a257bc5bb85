//! The callee of a call through a pointer that is read from constant globals.

use liftlab_ir::{ConstData, Global, Inst, Module, Op, Value};

/// No more loads and offsets than this are followed.
const CHAIN: u32 = 64;

/// The function that a call reaches whenever its pointer is not poison.
pub(super) fn constant_callee(module: &Module, inst: Inst) -> Option<Global> {
    let call = module.as_call(inst)?;
    let (callee, offset) = place(module, call.callee, CHAIN)?;
    (offset == 0 && module.global(callee).ty == call.site.signature).then_some(callee)
}

fn place(module: &Module, pointer: Value, depth: u32) -> Option<(Global, u64)> {
    let depth = depth.checked_sub(1)?;
    match module.as_operation(pointer) {
        Some((Op::Gep(source), _, [base, indices @ ..])) => {
            let ((global, offset), (bytes, scaled)) =
                (place(module, *base, depth)?, module.gep_offset(source, indices)?);
            scaled.is_empty().then_some((global, offset.checked_add_signed(bytes)?))
        }
        Some((Op::Load(_), _, &[from])) if module.is_simple_access(pointer.as_inst()?) => {
            let (global, offset) = place(module, from, depth)?;
            let found = scalar_at(module, module.global(global).constant_contents()?, offset)?;
            place(module, found, depth).filter(|_| module.type_of(found) == module.type_of(pointer))
        }
        _ => Some((pointer.as_global()?, 0)),
    }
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
