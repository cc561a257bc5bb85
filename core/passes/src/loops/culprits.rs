//! Naming an instruction in a sentence.

use liftlab_ir::{Inst, Module, Op, Place};

/// "the store to `%p` (line 14)", "the load `%v`".
pub(super) fn mention(module: &Module, inst: Inst) -> String {
    let what = match (module.op(inst), module.as_call(inst)) {
        (Op::Store(_), _) => format!("the store to `{}`", module.show(module.operands(inst)[1])),
        (Op::Load(_), _) => format!("the load `{}`", module.show(inst)),
        (_, Some(call)) => format!("the call of `{}`", module.show(call.callee)),
        (op, _) if module.name(inst).is_none() => format!("the `{}`", op.keyword()),
        _ => format!("`{}`", module.show(inst)),
    };
    match module.origin(inst).place {
        Place::Source { line, .. } => format!("{what} (line {line})"),
        Place::Guest(address) => format!("{what} (at {address:#x})"),
        Place::Unknown => what,
    }
}
