//! What a function's header says of its code. After inlining, the caller's header speaks for the callee's code too.

use liftlab_ir::{Arg, Attribute, AttributeValue, Editor, Global, Module, Op, Type};

use crate::calls::legality::{about, inside};
use crate::rewrite::{Pruned, update_attributes};
use crate::{Context, Refusal};

/// The attributes that change what instructions mean.
const MEANINGS: &[&str] = &[
    "strictfp",
    "null_pointer_is_valid",
    "denormal-fp-math",
    "denormal-fp-math-f32",
    "no-nans-fp-math",
    "no-infs-fp-math",
    "no-signed-zeros-fp-math",
    "unsafe-fp-math",
];
/// Vectors up to this many bits are passed in one register.
const VECTOR_WIDTH: &str = "min-legal-vector-width";

/// A function's attribute, quoted or not, with its text.
fn find<'a>(module: &'a Module, function: Global, name: &str) -> Option<(&'a Attribute, &'a str)> {
    module.attributes(module.function(function).attributes.function).iter().find_map(|attribute| {
        match attribute.value {
            AttributeValue::Quoted { key, value } if module.text(key) == name => {
                Some((attribute, value.map_or("", |value| module.text(value))))
            }
            _ => (attribute.name == name).then_some((attribute, "")),
        }
    })
}

fn text<'a>(module: &'a Module, function: Global, name: &str) -> Option<&'a str> {
    find(module, function, name).map(|found| found.1).filter(|&text| text != "false")
}

fn handles_exceptions(module: &Module, pruned: &Pruned) -> bool {
    pruned.insts.iter().any(|&inst| matches!(module.op(inst), Op::LandingPad | Op::Resume))
}

pub(super) fn check(cx: &mut Context, callee: Global, pruned: &Pruned) -> Result<(), Refusal> {
    can_move(cx.edit, cx.function, callee, pruned)?;
    let legality = may_move(cx.edit, cx.function, callee, pruned);
    cx.unless_forced(None, legality)
}

fn can_move(module: &Module, caller: Global, callee: Global, pruned: &Pruned) -> Result<(), Refusal> {
    let [outer, inner] = [caller, callee].map(|function| module.function(function).personality);
    let collector = |function| module.global(function).properties.iter().find(|property| property.0 == "gc");
    let is_far_copy =
        |&arg: &Arg| module.type_of(arg) != Type::PTR && module.has_attribute(module.arg_attributes(arg), "byval");
    let refuse = |words| Err(about(module, callee, words));
    match () {
        _ if outer.is_some() && outer != inner && handles_exceptions(module, pruned) => {
            refuse("handles exceptions with another personality than its caller")
        }
        _ if collector(callee).is_some() && collector(callee) != collector(caller) => {
            refuse("has another garbage collector")
        }
        _ if module.args(callee).iter().any(is_far_copy) => refuse("takes a `byval` argument in another address space"),
        _ => Ok(()),
    }
}

fn may_move(module: &Module, caller: Global, callee: Global, pruned: &Pruned) -> Result<(), Refusal> {
    if let Some(name) = MEANINGS.iter().find(|name| text(module, caller, name) != text(module, callee, name)) {
        return Err(about(module, callee, &format!("and its caller differ in `{name}`")));
    }
    let features = |function| text(module, function, "target-features").unwrap_or_default().split(',');
    if let Some(feature) =
        features(callee).find(|&own| own.starts_with('+') && features(caller).all(|other| other != own))
    {
        return Err(about(module, callee, &format!("is compiled with `{feature}`, and its caller is not")));
    }
    let returns_twice = |inst| {
        let reason = "a call that may return twice, as `setjmp` does, which its caller does not expect";
        module.as_call(inst)?.has_attribute("returns_twice").then_some(reason)
    };
    Refusal::if_any(module, pruned.insts.iter().copied(), returns_twice)
        .map_err(|refusal| inside(module, callee, refusal))
}

/// Makes the caller's header true of the callee's code.
pub(super) fn adopt(edit: &mut Editor, caller: Global, callee: Global, pruned: &Pruned) {
    if handles_exceptions(edit, pruned) {
        let personality = edit.function(callee).personality;
        edit.update_global(caller, |data| data.as_function_mut().expect("it has a body").personality = personality);
    }
    let width = |function| text(edit, function, VECTOR_WIDTH).and_then(|text| text.parse::<u32>().ok());
    let is_too_narrow = width(caller).zip(width(callee)).is_some_and(|(outer, inner)| outer < inner);
    let may_spin = find(edit, callee, "mustprogress").is_none();
    let names = [is_too_narrow.then_some(VECTOR_WIDTH), may_spin.then_some("mustprogress")];
    let found = names.into_iter().flatten().filter_map(|name| find(edit, caller, name));
    let lapsed: Vec<Attribute> = found.map(|(attribute, _)| attribute.clone()).collect();
    if !lapsed.is_empty() {
        update_attributes(edit, caller, |edit, attributes| {
            let mut kept = edit.attributes(attributes.function).to_vec();
            kept.retain(|attribute| !lapsed.contains(attribute));
            attributes.function = edit.make_attributes(&kept);
        });
    }
}
