//! Specialization: gives each set of constant arguments a copy of the callee in which they are folded.
//!
//! ```text
//! apply(mode, x) { return mode ? x * x : -x; }      →      apply.specialized(x) { return x * x; }
//! … apply(1, y) …                                          … apply.specialized(y) …
//! ```
//!
//! The calls in a copy are specialized in their turn, but for recursive ones, which could go on for ever.
//!
//! It is legal if the body is surely the one that is called, and may be copied ([`super::legality`]).

use liftlab_ir::{
    Attachments, Attributes, Editor, Flags, Global, GlobalData, GlobalKind, Inst, Linkage, Op, Type, Value,
};

use super::legality::{about, callee_of, check_copy};
use super::{Agenda, calls_among, chosen_calls, require_room};
use crate::rewrite::{Pruned, merge_chains};
use crate::{Context, Refusal};

/// What these say of a function rests on its arguments: `memory(argmem: read)` is false once one is a global. The copy
/// makes no such promise.
const OF_THE_FUNCTION: &[&str] = &[
    "memory",
    "speculatable",
    "allocsize",
    "allockind",
    "builtin",
    "willreturn",
    "mustprogress",
    "nofree",
    "nosync",
    "norecurse",
    "nocallback",
];
const OF_A_PARAMETER: &[&str] = &[
    "captures",
    "readonly",
    "readnone",
    "writeonly",
    "writable",
    "initializes",
    "returned",
    "nofree",
    "allocalign",
    "allocptr",
    "dead_on_unwind",
    "dead_on_return",
];

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let calls = chosen_calls(cx).map_err(|refusal| refusal.after("not specialized: "))?;
    let mut agenda = Agenda::new(cx.edit, cx.function);
    agenda.enter(cx.function, &calls);
    while let Some(call) = agenda.next_call() {
        let constants = agenda.constant_arguments(cx.edit, call);
        let outcome = match constants.iter().any(Option::is_some) {
            true => specialize(cx, &mut agenda, call, constants),
            false if calls.len() == 1 && cx.options.name("call").is_some() => {
                Err(Refusal::new("no argument is constant"))
            }
            false => Ok(()),
        };
        if let Err(refusal) = outcome {
            agenda.refuse(cx.edit, call, refusal);
        }
    }
    agenda.report(cx, "specialized");
    Ok(())
}

fn specialize(cx: &mut Context, agenda: &mut Agenda, call: Inst, constants: Vec<Option<Value>>) -> Result<(), Refusal> {
    let (callee, caller) = (callee_of(cx.edit, call)?, *agenda.within.last().expect("the call is in a function"));
    if agenda.within.contains(&callee) || cx.survey.call_graph(cx.edit).share_a_cycle(caller, callee) {
        return Err(about(cx.edit, callee, "is called recursively, and each copy could ask for another"));
    }
    let key = (callee, constants);
    let copy = match cx.survey.specializations.get(&key).cloned() {
        Some(Ok(known)) => {
            agenda.count(callee, None);
            Ok(known)
        }
        Some(refused) => refused,
        None => make_copy(cx, agenda, call, callee, &key.1),
    };
    cx.survey.specializations.insert(key.clone(), copy.clone());
    redirect(cx.edit, call, copy?, &key.1);
    Ok(())
}

fn make_copy(
    cx: &mut Context,
    agenda: &mut Agenda,
    call: Inst,
    callee: Global,
    constants: &[Option<Value>],
) -> Result<Global, Refusal> {
    let pruned = Pruned::new(cx.edit, callee, constants);
    check_copy(cx, call, callee, &pruned)?;
    require_room(cx.edit, callee, pruned.insts.len() as u64)?;

    let edit = &mut *cx.edit;
    let shown: Vec<String> = constants.iter().map(|constant| constant.map_or("_".into(), |c| edit.show(c))).collect();
    edit.label(format!("copy what is left of {}({})", edit.show(callee), shown.join(", ")));
    let copy = add_function(edit, callee, constants);
    let mut parameters = edit.args(copy).iter().map(|&arg| Value::Arg(arg));
    let arguments: Vec<Value> =
        constants.iter().filter_map(|constant| constant.or_else(|| parameters.next())).collect();
    let body = pruned.copy(edit, (copy, None), &arguments, agenda.count(callee, Some(&pruned)));
    merge_chains(edit, copy, |_| true);
    if cx.options.name("call").is_none() {
        agenda.enter(callee, &calls_among(edit, body.insts.into_iter().filter(|&inst| edit.is_live(inst))));
    }
    Ok(copy)
}

/// The items at the places of the arguments that are not constant.
fn varying<T: Copy>(items: &[T], constants: &[Option<Value>]) -> Vec<T> {
    items.iter().zip(constants).filter(|(_, constant)| constant.is_none()).map(|(&item, _)| item).collect()
}

fn add_function(edit: &mut Editor, callee: Global, constants: &[Option<Value>]) -> Global {
    let (original, parameters) = (edit.global(callee).clone(), varying(edit.args(callee), constants));
    let types: Vec<Type> = parameters.iter().map(|&arg| edit.type_of(arg)).collect();
    let names: Vec<String> = parameters.iter().map(|&arg| edit.name_text(arg).to_owned()).collect();
    let signature = edit.function_type(edit.result_type(callee), &types);
    let name = edit.derived_name(callee, "specialized");
    let copy = edit.add_function(&name, signature, &Vec::from_iter(names.iter().map(String::as_str)));

    let mut function = edit.function(callee).clone();
    function.attributes = remaining_attributes(edit, &function.attributes, constants);
    (function.args, function.prefix) = (edit.args(copy).to_vec(), None);
    let header = GlobalData {
        kind: GlobalKind::Function(function),
        ty: signature,
        linkage: Linkage::Internal,
        qualifiers: Vec::new(),
        comdat: None,
        attachments: Attachments::NONE,
        ..original
    };
    edit.update_global(copy, |data| *data = header);
    copy
}

fn remaining_attributes(edit: &mut Editor, old: &Attributes, constants: &[Option<Value>]) -> Attributes {
    let of_parameter = |set| {
        let set = edit.without_attributes(set, OF_A_PARAMETER);
        // The `restrict` that a programmer wrote stays.
        if edit.has_attribute(set, "sret") { edit.without_attributes(set, &["noalias"]) } else { set }
    };
    Attributes {
        params: varying(&old.params, constants).into_iter().map(of_parameter).collect(),
        function: edit.without_attributes(old.function, OF_THE_FUNCTION),
        result: edit.without_attributes(old.result, &["noalias"]),
    }
}

fn redirect(edit: &mut Editor, call: Inst, copy: Global, constants: &[Option<Value>]) {
    edit.label(format!("call {}", edit.show(copy)));
    let (mut site, old) = (edit.as_call(call).expect("it is a call").site.clone(), edit.operands(call).to_vec());
    (site.signature, site.attributes) = (edit.global(copy).ty, remaining_attributes(edit, &site.attributes, constants));
    let site = edit.make_call_site(site);
    let (arguments, successors) = old[1..].split_at(constants.len());
    edit.set_operands(call, &[&[copy.into()][..], &varying(arguments, constants), successors].concat());
    edit.set_flags(call, edit.flags(call) - Flags::TAIL);
    edit.set_op(call, if successors.is_empty() { Op::Call(site) } else { Op::Invoke(site) });
}
