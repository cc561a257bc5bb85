//! Promises that a target has gained, and that its text shows to be true.
//!
//! A promise such as `nofree` or `readonly` makes it undefined to do some thing. If no instruction could do that thing,
//! the function means the same without the promise. So such promises are taken off a private copy of the target, and the
//! proof is about that. One that is not shown stays, and then has to be the source's too.
//!
//! | Module | Job |
//! |---|---|
//! | `conduct` | `nounwind`, `nofree`, `nosync`, `willreturn`, `norecurse` and their like |
//! | `memory` | `memory(…)`, and what is done through one argument |
//! | `captures` | What is learnt of a pointer, or kept of it |
//! | `convention` | `fastcc`, where nobody could tell |

pub(crate) mod captures;
pub(crate) mod conduct;
mod convention;
pub(crate) mod memory;

use liftlab_ir::annotations::Meaning;
use liftlab_ir::{
    Arg, Attribute, AttributeSet, AttributeValue, Editor, Global, GlobalKind, Linkage, ModRef, Module, Op,
    referenced_globals,
};

use crate::FunctionInModule;
use crate::symbolic::header_obstacle;

/// What a set of attributes is written on.
#[derive(Clone, Copy)]
enum Holder {
    Function,
    Result,
    Parameter(usize),
}

/// The target's module without them, in the function and in all that it can reach. `None` if it has none.
pub(crate) fn without_shown_promises([source, target]: [FunctionInModule; 2]) -> Option<Module> {
    let (old, new) = (source.module, target.module);
    let mut pairs = vec![(source.function, target.function)];
    if !std::ptr::eq(old, new) {
        for after in referenced_globals(new, &[target.function]).into_iter().filter(|&it| it != target.function) {
            pairs.extend(old.find_global(&new.show(after)).map(|before| (before, after)));
        }
    }

    let mut edit: Option<Editor> = None;
    for (before, after) in pairs {
        let address = old.global(before).unnamed_addr;
        if address != new.global(after).unnamed_addr && address_means_nothing(new, after) {
            edit.get_or_insert_with(|| Editor::new(new.clone()))
                .update_global(after, |data| data.unnamed_addr = address);
        }
        let (Some(was), Some(is)) = (old.global(before).as_function(), new.global(after).as_function()) else {
            continue;
        };
        if was.convention.is_none()
            && says_it_all(new, after)
            && let Some(calls) = convention::calls_made_fast(new, after)
        {
            convention::make_plain(edit.get_or_insert_with(|| Editor::new(new.clone())), after, &calls);
        }
        let mut sets = vec![
            (Holder::Function, was.attributes.function, is.attributes.function),
            (Holder::Result, was.attributes.result, is.attributes.result),
        ];
        for (index, &set) in is.attributes.params.iter().enumerate() {
            sets.push((
                Holder::Parameter(index),
                was.attributes.params.get(index).copied().unwrap_or(AttributeSet::EMPTY),
                set,
            ));
        }
        for (holder, old_set, new_set) in sets {
            let is_gained = |promise: &&Attribute| {
                promise.treatment(new).meaning == Meaning::Promise
                    && old.attribute(old_set, promise.name) != Some(&promise.value)
            };
            let gained = new.attributes(new_set).iter().filter(is_gained);
            let shown: Vec<&str> = gained.filter(|it| is_shown(new, after, holder, it)).map(|it| it.name).collect();
            if !shown.is_empty() {
                take_off(edit.get_or_insert_with(|| Editor::new(new.clone())), after, holder, new_set, &shown);
            }
        }
    }
    edit.map(Editor::into_module)
}

fn take_off(edit: &mut Editor, function: Global, holder: Holder, set: AttributeSet, names: &[&str]) {
    let rest = edit.without_attributes(set, names);
    edit.update_global(function, |data| {
        let GlobalKind::Function(header) = &mut data.kind else { return };
        match holder {
            Holder::Function => header.attributes.function = rest,
            Holder::Result => header.attributes.result = rest,
            Holder::Parameter(index) => header.attributes.params[index] = rest,
        }
    });
}

fn is_shown(module: &Module, function: Global, holder: Holder, promise: &Attribute) -> bool {
    let own = module.function(function).attributes.function;
    if let Holder::Function = holder
        && promise.name == "mustprogress"
        && module.has_attribute(own, "willreturn")
    {
        // Whatever breaks the one breaks the other, which stays unless it is shown too.
        return true;
    }
    if !says_it_all(module, function) {
        return false;
    }
    let subject = FunctionInModule { module, function };
    match (holder, &promise.value) {
        (Holder::Function, AttributeValue::Text(text)) if promise.name == "memory" => memory::keeps_to(subject, text),
        // It lets callers run the function on arguments that they would not have given it.
        (Holder::Function, _) if promise.name == "speculatable" => false,
        (Holder::Function, _) => conduct::keeps(subject, promise.name),
        (Holder::Result, _) => promise.name == "noalias" && memory::returns_fresh(subject),
        (Holder::Parameter(index), _) => is_shown_of_argument(subject, module.args(function)[index], promise),
    }
}

/// Whether a function does what its instructions say, and no more. The linker may put another definition in the place of
/// a weak one, and a `naked` function, a coroutine or a prologue has code that the body does not show.
fn says_it_all(module: &Module, function: Global) -> bool {
    let linkage = module.global(function).linkage;
    module.has_body(function)
        && (linkage == Linkage::External || linkage.is_local())
        && module.function(function).prologue.is_none()
        && header_obstacle(FunctionInModule { module, function }).is_ok()
}

fn is_shown_of_argument(subject: FunctionInModule, arg: Arg, promise: &Attribute) -> bool {
    let FunctionInModule { module, function } = subject;
    match promise.name {
        "readnone" => memory::access_through(module, arg).is_empty(),
        "readonly" => !memory::access_through(module, arg).contains(ModRef::WRITE),
        "writeonly" => !memory::access_through(module, arg).contains(ModRef::READ),
        "initializes" => memory::initializes_first(subject, arg),
        "captures" => captures::is_plainly_kept(module, arg),
        "nofree" => conduct::keeps(subject, "nofree"),
        "returned" => {
            let mut returns = module.body(function).filter(|&inst| module.op(inst) == Op::Ret);
            returns.all(|inst| module.operands(inst) == [arg.into()])
        }
        _ => false,
    }
}

/// Whether a global may be `unnamed_addr` as the target has it. Only `local_unnamed_addr` leaves other modules out.
fn address_means_nothing(module: &Module, global: Global) -> bool {
    let data = module.global(global);
    let is_of_this_module = data.linkage.is_local() || data.unnamed_addr == Some("local_unnamed_addr");
    data.unnamed_addr.is_some() && is_of_this_module && captures::is_only_accessed(module, global)
}
