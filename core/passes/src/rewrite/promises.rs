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
        let attributes = weakened(edit, edit.function(function).attributes.clone());
        edit.update_global(function, |data| data.as_function_mut().expect("it has a body").attributes = attributes);
        for &call in calls.get(&function).into_iter().flatten() {
            let mut site = edit.as_call(call).expect("it is a call").site.clone();
            site.attributes = weakened(edit, site.attributes);
            let site = edit.make_call_site(site);
            let op = if matches!(edit.op(call), Op::Invoke(_)) { Op::Invoke(site) } else { Op::Call(site) };
            edit.set_op(call, op);
            // What the call was known not to touch, it may now reach through a global.
            edit.retain_attachments(call, |kind| !matches!(kind, "noalias" | "alias.scope" | "tbaa"));
            affected.extend(edit.function_of(call));
        }
    }
}

fn weakened(edit: &mut Editor, mut attributes: Attributes) -> Attributes {
    attributes.function = edit.without_attributes(attributes.function, &["memory", "speculatable"]);
    for set in &mut attributes.params {
        *set = edit.without_attributes(*set, &["captures"]);
    }
    attributes
}
