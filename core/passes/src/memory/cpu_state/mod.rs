//! Gives each integer field of an emulator's CPU struct a global of its own, as the lifter does for its guests.
//!
//! ```text
//! cpu.regs[1].low = x;      →      _state_0x10 = _state_0x10 & ~0xff | x;
//! ```
//!
//! It is legal if every access to the struct can be found, so no pointer into it may escape. An access at a variable
//! offset becomes a switch over the offsets that it can have. What cannot be a variable stays in the struct.

mod layout;
mod pointers;
mod rewrite;

use std::sync::Arc;

use liftlab_certificate::{Assumption, Interface, Location};
use liftlab_cpu_state::StateMap;
use liftlab_ir::{Global, GlobalKind, Inst, Module, Op, Type, referenced_globals};

use self::pointers::Accesses;
use self::rewrite::Rewriter;
use crate::context::counted;
use crate::{Context, OptionKind, OptionSpec, Refusal};

pub const OPTIONS: &[OptionSpec] =
    &[OptionSpec { name: "state", kind: OptionKind::Global, help: "The struct that holds the CPU's state" }];

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    cx.certifies_replacements = false;
    let state = chosen_state(cx.edit, cx.options.name("state")).map_err(|refusal| refusal.after("not mapped: "))?;
    let (name, ty) = (cx.edit.show(state), cx.edit.global(state).ty);
    let accesses = Accesses::find(cx.edit, state).map_err(|refusal| refusal.after("not mapped: "))?;
    let (image, mut in_memory) = layout::survey(cx.edit, state).map_err(|refusal| refusal.after("not mapped: "))?;
    let reasons = in_memory.settle(cx.edit, &accesses.all);

    cx.edit.label(format!("turn the accesses of {name} into those of variables"));
    let mut rewriter = Rewriter::new(StateMap::new(ty).with_image(image), state, &in_memory);
    accesses.all.iter().for_each(|access| rewriter.rewrite(cx.edit, access));
    let map = rewriter.map;
    if map.variables().next().is_none() {
        let none = || Refusal::new(format!("nothing uses an integer field of `{name}`"));
        return Err(reasons.into_iter().next().unwrap_or_else(none).after("not mapped: "));
    }
    accesses.erase_unused_pointers(cx.edit);
    if cx.edit.find_global("set_register").is_none() {
        cx.edit.label("define @set_register");
        map.define_set_register(cx.edit);
    }
    let others = Vec::from_iter(cx.edit.globals().iter().copied().filter(|&global| global != state));
    if !referenced_globals(cx.edit, &others).contains(&state) {
        cx.edit.erase_global(state);
    }
    report(cx, &name, &map, reasons);
    Ok(())
}

fn chosen_state(module: &Module, name: Option<&str>) -> Result<Global, Refusal> {
    let is_struct = |&global: &Global| {
        let data = module.global(global);
        let is_own = matches!(data.kind, GlobalKind::Variable { constant: false, externally_initialized: false, .. });
        let is_shared = data.qualifiers.iter().all(|&word| !module.text(word).starts_with("thread_local"));
        is_own && is_shared && data.initializer().is_some() && module.types.member_count(data.ty).is_some()
    };
    let structs = Vec::from_iter(module.globals().iter().copied().filter(is_struct));
    let names =
        structs.iter().take(8).map(|&global| format!("`{}`", module.show(global))).collect::<Vec<_>>().join(", ");
    match (name, &structs[..]) {
        (Some(name), _) => module.find_global(&name[1..]).filter(is_struct).ok_or_else(|| {
            Refusal::new(format!("`{name}` is no struct that this module defines, can change and has for all threads"))
        }),
        (None, &[only]) => Ok(only),
        (None, []) => Err(Refusal::new("the module defines no struct variable")),
        (None, _) => Err(Refusal::new(format!("say with `state=` which struct is the CPU's: {names}"))),
    }
}

fn report(cx: &mut Context, name: &str, map: &StateMap, reasons: Vec<Refusal>) {
    let assumptions = [Assumption::UnusedElsewhere(name.to_owned()), Assumption::PaddingIsUnread(name.to_owned())];
    cx.applied(None, format!("made {} of `{name}` into variables", counted(map.variables().count(), "field")));
    assumptions.iter().for_each(|assumption| cx.assumed(format!("assumed that {assumption}")));
    for reason in reasons {
        cx.declined(None, reason);
    }
    cx.certify(|module, certificate| {
        let stands_for = |(offset, variable)| (module.show(variable), Location::Global(name.to_owned(), offset));
        let variables = map.variables().map(stands_for).collect();
        certificate.interface = Some(Arc::new(Interface { variables, ..Interface::default() }));
        certificate.assumptions.extend(assumptions);
        certificate.assumptions.push(Assumption::CalleesAreRight);
    });
}

/// The type that a load or a store moves.
fn accessed_type(module: &Module, inst: Inst) -> Type {
    module.type_of(if matches!(module.op(inst), Op::Store(_)) { module.operands(inst)[0] } else { inst.into() })
}
