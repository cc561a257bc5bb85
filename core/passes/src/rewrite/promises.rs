//! Taking back what attributes promise of functions that now do more.

use liftlab_ir::{Attributes, Editor, Global, Inst, Map, Op, OrderedSet};

/// Says that some functions may now use any memory and keep any pointer, and so may all that call them.
pub fn forget_memory_promises(edit: &mut Editor, functions: &[Global]) {
    let mut calls: Map<Global, Vec<Inst>> = Map::default();
    for inst in edit.functions().flat_map(|function| edit.body(function)) {
        let callee = edit.as_call(inst).and_then(|call| call.callee.as_global());
        callee.into_iter().for_each(|callee| calls.entry(callee).or_default().push(inst));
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
pub fn update_call_attributes(edit: &mut Editor, call: Inst, update: impl FnOnce(&mut Editor, &mut Attributes)) {
    let mut site = edit.as_call(call).expect("it is a call").site.clone();
    update(edit, &mut site.attributes);
    let site = edit.make_call_site(site);
    let op = if matches!(edit.op(call), Op::Invoke(_)) { Op::Invoke(site) } else { Op::Call(site) };
    edit.set_op(call, op);
}
