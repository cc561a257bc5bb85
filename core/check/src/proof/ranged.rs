//! Alias scopes that the target has gained, as a vector loop does behind its tests of ranges.
//!
//! Such a scope promises that no access in it meets one that has it in its `!noalias`. That is so if there is one range of
//! addresses which holds all of the first kind and none of the second. A certificate names the range, and in a private copy
//! of the target each access loses the scope and `assume`s that instead. A wrong range makes the copy undefined, and so only
//! makes the proof fail.

use liftlab_certificate::{ScopeRange, name_of};
use liftlab_ir::{BinaryOp, DomTree, Editor, Inst, IntPredicate, Map, Metadata, Module, Node, Op, Type, Value};

use crate::FunctionInModule;
use crate::following::is_in_cycle;

const KINDS: [&str; 2] = ["alias.scope", "noalias"];

pub(super) struct Ranged {
    pub module: Module,
    /// The access that each new `assume` is about.
    pub accesses: Map<Inst, Inst>,
}

/// `None` unless every scope of the target has a range, and only plain loads and stores name one.
pub(super) fn without_scopes(target: FunctionInModule, stated: &[ScopeRange]) -> Option<Ranged> {
    let FunctionInModule { module, function } = target;
    if stated.is_empty() {
        return None;
    }
    let has_scopes = |&inst: &Inst| KINDS.iter().any(|kind| module.attachment(inst, kind).is_some());
    let scoped: Vec<Inst> = module.body(function).filter(has_scopes).collect();
    let ranges = ranges(target, &scoped, stated)?;

    let dominators = DomTree::new(module, function);
    let mut edit = Editor::new(module.clone());
    let mut accesses = Map::default();
    for access in scoped {
        let pointer = module.accessed_pointer(access).filter(|_| module.is_simple_access(access))?;
        let moved = if let Op::Store(_) = module.op(access) { module.operands(access)[0] } else { access.into() };
        if module.types.is_scalable(module.type_of(moved)) || module.type_of(pointer) != Type::PTR {
            return None;
        }
        let size = edit.int(Type::I32, i32::try_from(module.types.store_size(module.type_of(moved))).ok()?.into());
        let past = edit.before(access).gep(Type::I8, pointer, &[size]);
        for kind in KINDS {
            for scope in scopes(module, access, kind)? {
                let range = *ranges.get(&scope)?;
                // In another block that comes first, and so before the access.
                let is_before = |inst: Inst| {
                    let (home, here) = (module.block_of(inst), module.block_of(access));
                    home != here && dominators.dominates(home, here)
                };
                if !range.iter().all(|end| end.as_inst().is_none_or(is_before)) {
                    return None;
                }
                accesses.insert(assume(&mut edit, access, [pointer, past], range, kind == "alias.scope"), access);
            }
        }
        edit.retain_attachments(access, |kind| !KINDS.contains(&kind));
    }
    Some(Ranged { module: edit.into_module(), accesses })
}

/// The start and the end of each scope. They must be the same throughout a call, so neither may be computed in a loop.
fn ranges(
    FunctionInModule { module, function }: FunctionInModule,
    scoped: &[Inst],
    stated: &[ScopeRange],
) -> Option<Map<Node, [Value; 2]>> {
    let values: Map<String, Value> = module
        .locals(function)
        .filter(|&value| module.name(value).is_some())
        .map(|value| (name_of(module, value), value))
        .collect();
    let end = |name: &String| {
        let value = *values.get(name)?;
        let is_fixed = value.as_inst().is_none_or(|inst| !is_in_cycle(module, module.block_of(inst)));
        if is_fixed && module.type_of(value) == Type::PTR { Some(value) } else { None }
    };
    let mut ranges = Map::default();
    for ScopeRange { pointer, start, end: past } in stated {
        let range = [end(start)?, end(past)?];
        for &access in scoped.iter().filter(|&&access| module.accessed_pointer(access) == values.get(pointer).copied())
        {
            ranges.extend(scopes(module, access, "alias.scope")?.into_iter().map(|scope| (scope, range)));
        }
    }
    Some(ranges)
}

/// `None` if the list has anything but scopes.
fn scopes(module: &Module, access: Inst, kind: &str) -> Option<Vec<Node>> {
    let Some(list) = module.attachment(access, kind) else { return Some(Vec::new()) };
    let scope = |item: &Metadata| if let &Metadata::Node(scope) = item { Some(scope) } else { None };
    module.node(list).items.iter().map(scope).collect()
}

/// An access that is defined does not wrap, so its ends can be compared with those of a range.
fn assume(
    edit: &mut Editor,
    access: Inst,
    [first, past]: [Value; 2],
    [start, end]: [Value; 2],
    is_inside: bool,
) -> Inst {
    let signature = edit.function_type(Type::VOID, &[Type::I1]);
    let function = edit.declare("llvm.assume", signature);
    let mut build = edit.before(access);
    let (op, orders) = if is_inside {
        (BinaryOp::And, [[start, first], [past, end]])
    } else {
        (BinaryOp::Or, [[past, start], [end, first]])
    };
    let [low, high] = orders.map(|[lesser, greater]| build.icmp(IntPredicate::Ule, lesser, greater));
    let holds = build.binary(op, low, high);
    build.call(function, &[holds])
}
