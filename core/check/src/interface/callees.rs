//! Takes the other functions that a step has changed for unknown ones, which are the same on both sides.
//!
//! The calls that are left must match one for one. So if each function is proved in this way, a first difference would
//! have to show in one of their bodies, and there is none.

use liftlab_certificate::Assumption;
use liftlab_ir::{
    Attribute, AttributeValue, Editor, Flags, Global, Inst, Linkage, Module, Op, Type, referenced_globals,
};

use super::boundary::convention_of;
use super::side::Side;
use super::{Condition, Terms};
use crate::context::changed_callees;

pub(super) fn set_apart(sides: &mut [Side; 2], terms: &mut Terms) {
    for side in sides.iter_mut() {
        spell_out_jumps(side, terms);
    }
    if terms.allows(&Assumption::MarksAreHarmless) {
        drop_new_marks(sides, terms);
    }
    let subjects = [sides[0].subject(), sides[1].subject()];
    let is_unchanged = changed_callees(subjects, subjects[1]).is_ok_and(|changed| changed.is_empty());
    if is_unchanged || !terms.allows(&Assumption::CalleesAreRight) {
        return;
    }
    for side in sides.iter_mut() {
        let others: Vec<Global> = side.edit.functions().filter(|&other| other != side.function).collect();
        for &other in &others {
            erase_body(&mut side.edit, other);
            // Its calls are gone, so only its address is left to matter.
            if convention_of(terms.interface, &side.edit.show(other)).is_some() {
                let signature = side.edit.function_type(Type::VOID, &[]);
                side.edit.set_signature(other, signature, &[]);
            }
        }
        let in_reach = referenced_globals(&side.edit, &[side.function]).into_iter();
        terms.callees.extend(in_reach.filter(|global| others.contains(global)).map(|global| side.edit.show(global)));
    }
}

/// Takes `"thunk"` and `nobuiltin` from each function of the target that has gained them.
fn drop_new_marks([source, target]: &mut [Side; 2], terms: &mut Terms) {
    let is_mark = |module: &Module, attribute: &Attribute| match attribute.value {
        AttributeValue::Quoted { key, value } => module.text(key) == "thunk" && value.is_none(),
        _ => attribute.name == "nobuiltin",
    };
    for function in referenced_globals(&target.edit, &[target.function]) {
        let (old, new) = (source.edit.module(), &mut target.edit);
        let namesake = old.find_global(&new.show(function)).and_then(|namesake| old.global(namesake).as_function());
        let (Some(before), Some(after)) = (namesake, new.global(function).as_function()) else { continue };
        let had = |attribute: &Attribute| {
            old.attributes(before.attributes.function).iter().any(|it| is_mark(old, it) && it.name == attribute.name)
        };
        let mut kept = new.attributes(after.attributes.function).to_vec();
        let count = kept.len();
        kept.retain(|attribute| !is_mark(new, attribute) || had(attribute));
        if kept.len() < count {
            let set = new.make_attributes(&kept);
            new.update_global(function, |data| data.as_function_mut().expect("it is one").attributes.function = set);
            terms.rely_on(Condition::Marks);
        }
    }
}

fn erase_body(edit: &mut Editor, function: Global) {
    for block in edit.blocks(function).collect::<Vec<_>>() {
        edit.erase_block(block);
    }
    edit.update_global(function, |data| {
        (data.linkage, data.comdat) = (Linkage::External, None);
        let data = data.as_function_mut().expect("it had a body");
        (data.prologue, data.personality) = (None, None);
    });
}

/// `musttail` has no symbolic meaning. A call of an unknown function takes its place, which both sides must then make.
fn spell_out_jumps(side: &mut Side, terms: &mut Terms) {
    for inst in side.body() {
        if matches!(side.edit.op(inst), Op::Call(_)) && side.edit.flags(inst).contains(Flags::MUSTTAIL) {
            side.edit.set_flags(inst, side.edit.flags(inst) - Flags::MUSTTAIL);
            announce_jump(&mut side.edit, inst);
            terms.rely_on(Condition::Jumps);
        }
    }
}

pub(super) fn announce_jump(edit: &mut Editor, call: Inst) {
    let signature = edit.function_type(Type::VOID, &[]);
    let announcement = edit.declare("the next call is a jump", signature);
    edit.before(call).call_pointer(signature, announcement.into(), &[]);
}
