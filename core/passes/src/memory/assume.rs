//! Records a promise of the user's as an attribute or a flag. A binary has no `restrict` and no `-ffast-math`, so this is
//! how a lifted loop gets them.
//!
//! ```text
//! define void @f(ptr %a)      →      define void @f(ptr noalias %a)
//! %sum = fadd float %x, %y    →      %sum = fadd reassoc float %x, %y
//! ```
//!
//! The function is then defined for fewer inputs, or has more results, so the step claims no refinement.

use liftlab_ir::{Arg, Attribute, Flags, FloatOp, Inst, Module, Op};

use crate::context::counted;
use crate::{Context, OptionKind, OptionSpec, Refusal};

const NOALIAS: OptionSpec = OptionSpec {
    name: "noalias",
    kind: OptionKind::Arguments,
    help: "What is written through this pointer argument, or through each, is reached in no other way",
};
const REASSOC: OptionSpec = OptionSpec {
    name: "reassoc",
    kind: OptionKind::Flag,
    help: "Sums and products of floats may be regrouped, though that rounds them in another way",
};
pub const OPTIONS: &[OptionSpec] = &[NOALIAS, REASSOC];

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let wants_reassoc = cx.options.flag("reassoc");
    let mut outcomes = Vec::new();
    if cx.options.flag("noalias") || cx.options.name("noalias").is_some() || !wants_reassoc {
        outcomes.push(assume_noalias(cx));
    }
    if wants_reassoc {
        outcomes.push(assume_reassoc(cx));
    }
    let mut promises = Vec::new();
    for outcome in outcomes {
        match outcome {
            Ok(promise) => promises.push(promise),
            Err(refusal) => cx.declined(None, refusal),
        }
    }
    let waiver = format!("it takes the user's word that {}", promises.join(", and that "));
    cx.certify(|_, certificate| certificate.waiver = Some(waiver));
    Ok(())
}

fn assume_reassoc(cx: &mut Context) -> Result<String, Refusal> {
    let can_be_regrouped = |&inst: &Inst| match cx.edit.as_call(inst) {
        Some(call) => call.is_intrinsic("fmuladd") || call.is_intrinsic("fma"),
        None => matches!(cx.edit.op(inst), Op::Float(FloatOp::Add | FloatOp::Sub | FloatOp::Mul)),
    };
    let operations: Vec<Inst> = cx.edit.body(cx.function).filter(can_be_regrouped).collect();
    if operations.is_empty() {
        return Err(Refusal::new("nothing is assumed: there is no sum or product of floats"));
    }
    for &inst in &operations {
        cx.edit.set_flags(inst, cx.edit.flags(inst) | Flags::REASSOC);
    }
    cx.applied(None, format!("assumed `reassoc` of {}", counted(operations.len(), "operation")));
    Ok("floats may be regrouped".to_owned())
}

fn assume_noalias(cx: &mut Context) -> Result<String, Refusal> {
    let arguments = pointer_arguments(cx.edit, cx)?;
    for &arg in &arguments {
        let (index, old) = (cx.edit.arg_index(arg), cx.edit.arg_attributes(arg));
        let new = cx.edit.with_attribute(old, Attribute::flag("noalias"));
        cx.edit.update_global(cx.function, |data| {
            data.as_function_mut().expect("it has a body").attributes.params[index] = new
        });
    }
    let names = arguments.iter().map(|&arg| format!("`{}`", cx.edit.show(arg))).collect::<Vec<_>>().join(", ");
    cx.applied(None, format!("assumed `noalias` of {names}"));
    Ok(format!("{names} can be `noalias`"))
}

fn pointer_arguments(module: &Module, cx: &Context) -> Result<Vec<Arg>, Refusal> {
    let pointers = module.args(cx.function).iter().copied().filter(|&arg| module.types.is_ptr(module.type_of(arg)));
    let wanted = cx.options.name("noalias");
    let chosen: Vec<Arg> = pointers.clone().filter(|&arg| wanted.is_none_or(|name| module.show(arg) == name)).collect();
    match wanted {
        _ if !chosen.is_empty() => Ok(chosen),
        Some(name) if pointers.clone().next().is_some() => {
            let known = pointers.map(|arg| module.show(arg)).collect::<Vec<_>>().join("`, `");
            Err(Refusal::new(format!("nothing is assumed: `{name}` is no pointer argument; those are `{known}`")))
        }
        _ => Err(Refusal::new("nothing is assumed: there is no pointer argument")),
    }
}
