//! What the symbolic meaning leaves out, and so must be ruled out before a proof can count.

use liftlab_ir::{CastOp, Module, Op, Set, Use};

use super::Sides;
use crate::symbolic::{
    Home, Program, Result, Subject, Unchecked, World, float_licences, leaves, open_values, refuse, stem,
};

pub(super) fn of_subjects(subjects: [Subject; 2]) -> Result<()> {
    // A function without a personality has no `invoke` that one of the other's could match.
    let both_handle_exceptions = subjects.iter().all(|side| side.module.function(side.function).personality.is_some());
    let [source, target] = subjects.map(|Subject { module, function }| {
        let (data, mut unchecked) = (module.function(function), Unchecked::default());
        unchecked.add(module, &data.attributes);
        unchecked.conventions.extend(data.convention.map(|convention| module.text(convention).to_owned()));
        let constants = [data.prefix, data.prologue, data.personality.filter(|_| both_handle_exceptions)];
        unchecked.conventions.extend(constants.into_iter().flatten().map(|constant| module.show(constant)));
        unchecked
    });
    if source.conventions != target.conventions {
        return refuse("the two functions are called in different ways");
    }
    if let Some(promise) = target.promises.iter().find(|promise| !source.promises.contains(promise)) {
        return refuse(format!("only the target promises {promise}, which is not modelled"));
    }
    let [granted, taken] = subjects.map(|Subject { module, function }| float_licences(module, function));
    if let Some(licence) = taken.iter().find(|licence| !granted.contains(licence)) {
        return refuse(format!("only the target has `{licence}`, which is not modelled"));
    }
    of_undef(subjects)
}

/// Whether two functions can be given the same arguments at all. If not, the reason.
pub(crate) fn of_signatures(subjects: [Subject; 2]) -> Result<()> {
    if subjects[0].module.layout().text() != subjects[1].module.layout().text() {
        return refuse("the two modules have different data layouts");
    }
    let [source, target] = subjects.map(|Subject { module, function }| {
        let types = module.args(function).iter().map(|&arg| module.type_of(arg)).chain([module.result_type(function)]);
        Ok((
            module.show_type(module.global(function).ty),
            types.map(|ty| leaves(module, ty)).collect::<Result<Vec<_>>>()?,
        ))
    });
    if source? == target? { Ok(()) } else { refuse("the two functions have different signatures") }
}

/// A pointer that is made from an integer is taken to reach the same allocations on both sides.
pub(super) fn of_programs(world: &World, sides: &Sides) -> Result<()> {
    let exposed = |Program { module, function, .. }: &Program| {
        let casts = module.body(*function).filter(|&inst| module.op(inst) == Op::Cast(CastOp::PtrToInt));
        casts.count()
    };
    let has_shared = |paired: bool| {
        // No access can reach an alloca of no bytes.
        let has_bytes = |provenance| world.known_size(provenance) != Some(0);
        let mut locals = sides.source.locals.values().filter(|local| has_bytes(local.pointer.provenance));
        locals.any(|local| local.home == Home::Shared && local.is_paired == paired)
    };
    let loses_one = has_shared(false)
        || (has_shared(true)
            && exposed(&sides.target) == 0
            && (exposed(&sides.source) > 0 || !world.features.has_inttoptr[0]));
    match world.features.has_inttoptr[1] && loses_one {
        true => refuse("the target makes pointers from integers, and may expose fewer allocas than the source"),
        false => Ok(()),
    }
}

/// Here `undef` is chosen once, while LLVM chooses anew at each use of whatever depends on it. So where the target uses
/// such a value twice, the source must do the same with one that is as open.
fn of_undef([source, target]: [Subject; 2]) -> Result<()> {
    let open_in_target = open_values(target, |_| false);
    if open_in_target.is_empty() {
        return Ok(());
    }
    let reads_alloca = |inst| {
        matches!(source.module.op(inst), Op::Load(_))
            && source.module.operands(inst)[0]
                .as_inst()
                .is_some_and(|pointer| matches!(source.module.op(pointer), Op::Alloca { .. }))
    };
    let open_in_source = open_values(source, reads_alloca);
    let describe =
        |module: &Module, at: Use| (stem(module, at.user).to_owned(), module.op(at.user).keyword(), at.index);
    let source_uses: Set<_> = open_in_source
        .iter()
        .flat_map(|&value| source.module.uses(value))
        .map(|at| describe(source.module, at))
        .collect();
    let module = target.module;
    for &value in open_in_target.iter().filter(|&&value| module.uses(value).nth(1).is_some()) {
        for at in module.uses(value).filter(|at| !matches!(module.op(at.user), Op::Phi | Op::Freeze)) {
            if !source_uses.contains(&describe(module, at)) {
                return refuse(format!(
                    "`{}` may be `undef` and is used twice, which is not modelled",
                    module.show(value)
                ));
            }
        }
    }
    Ok(())
}
