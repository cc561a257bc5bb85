//! Taking back what attributes and metadata promise, where a pass has made it untrue.

use liftlab_ir::{Attributes, Editor, Global, Inst, Map, Op, OrderedSet};

/// Before an instruction runs where it did not, drops the promises whose breach is undefined behaviour, since they may
/// hold only under the old conditions. Those whose breach is poison can stay: the result is used only where it was.
pub fn prepare_to_speculate(edit: &mut Editor, inst: Inst) {
    edit.retain_attachments(inst, |kind| matches!(kind, "range" | "nonnull" | "align" | "fpmath"));
    if let Op::Call(_) = edit.op(inst) {
        update_call_attributes(edit, inst, |edit, attributes| {
            for set in attributes.params.iter_mut().chain([&mut attributes.result]) {
                *set = edit.without_attributes(*set, &["noundef", "dereferenceable", "dereferenceable_or_null"]);
            }
        });
    }
}

/// Drops what an instruction promises of scopes, which may hold for one call or one trip only.
pub fn leave_alias_scopes(edit: &mut Editor, inst: Inst) {
    edit.retain_attachments(inst, |kind| kind != "noalias" && kind != "alias.scope");
}

/// Says that some functions may now use any memory and keep any pointer, and so may all that call them.
pub fn forget_memory_promises(edit: &mut Editor, functions: &[Global]) {
    let mut calls: Map<Global, Vec<Inst>> = Map::default();
    for inst in edit.functions().flat_map(|function| edit.body(function)) {
        if let Some(callee) = edit.as_call(inst).and_then(|call| call.callee.as_global()) {
            calls.entry(callee).or_default().push(inst);
        }
    }
    let (mut affected, mut next) = (OrderedSet::from_iter(functions.iter().copied()), 0);
    while let Some(&function) = affected.get_index(next) {
        next += 1;
        update_attributes(edit, function, weaken);
        for &call in calls.get(&function).into_iter().flatten() {
            update_call_attributes(edit, call, weaken);
            // What the call was known not to touch, it may now reach through a global.
            edit.retain_attachments(call, |kind| !matches!(kind, "noalias" | "alias.scope" | "tbaa"));
            affected.extend(edit.function_of(call));
        }
    }
}

fn weaken(edit: &mut Editor, attributes: &mut Attributes) {
    attributes.function = edit.without_attributes(attributes.function, &["memory", "speculatable"]);
    drop_captures(edit, attributes);
}

/// Says that a function may now keep any pointer that it is given.
pub fn forget_captures(edit: &mut Editor, function: Global) {
    update_attributes(edit, function, drop_captures);
}

fn drop_captures(edit: &mut Editor, attributes: &mut Attributes) {
    for set in &mut attributes.params {
        *set = edit.without_attributes(*set, &["captures"]);
    }
}

pub fn update_attributes(edit: &mut Editor, function: Global, update: impl FnOnce(&mut Editor, &mut Attributes)) {
    let mut attributes = edit.function(function).attributes.clone();
    update(edit, &mut attributes);
    edit.update_global(function, |data| data.as_function_mut().expect("it is a function").attributes = attributes);
}

/// For a `call` or an `invoke`.
fn update_call_attributes(edit: &mut Editor, call: Inst, update: impl FnOnce(&mut Editor, &mut Attributes)) {
    let mut site = edit.as_call(call).expect("it is a call").site.clone();
    update(edit, &mut site.attributes);
    let site = edit.make_call_site(site);
    let op = if matches!(edit.op(call), Op::Invoke(_)) { Op::Invoke(site) } else { Op::Call(site) };
    edit.set_op(call, op);
}
