//! Records a promise of the user's as an attribute. A binary has no `restrict`, so this is how a lifted loop gets one.
//!
//! ```text
//! define void @f(ptr %a)      →      define void @f(ptr noalias %a)
//! ```
//!
//! The function is then defined for fewer inputs, so the step claims no refinement.

use liftlab_ir::{Arg, Attribute, Module};

use crate::{Context, OptionKind, OptionSpec, Refusal};

pub const OPTIONS: &[OptionSpec] = &[OptionSpec {
    name: "noalias",
    kind: OptionKind::Arguments,
    help: "What is written through this pointer argument, or through each, is reached in no other way",
}];

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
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
    cx.certify(|_, certificate| {
        certificate.waiver = Some(format!("it takes the user's word that {names} can be `noalias`"))
    });
    Ok(())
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
