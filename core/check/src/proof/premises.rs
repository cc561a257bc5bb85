//! What the symbolic meaning leaves out, and so must be ruled out before a proof can count.

use liftlab_ir::annotations::{LICENCES, Meaning};
use liftlab_ir::{CastOp, Inst, Map, Module, Op};

use super::Sides;
use crate::symbolic::{Annotations, FunctionInModule, Home, Program, Result, World, leaves, refuse};

pub(crate) fn of_subjects(subjects: [FunctionInModule; 2]) -> Result<()> {
    // A function without a personality has no `invoke` that one of the other's could match.
    let both_handle_exceptions = subjects.iter().all(|side| side.module.function(side.function).personality.is_some());
    let [source, target] = subjects.map(|subject| Header::of(subject, both_handle_exceptions));
    let differences = source.fixed.iter().filter(|fixed| !target.fixed.contains(fixed));
    if let Some(fixed) = differences.chain(target.fixed.iter().filter(|fixed| !source.fixed.contains(fixed))).next() {
        return refuse(format!("only one of the two functions has {fixed}"));
    }
    if let Some(promise) = target.promises.iter().find(|promise| !source.promises.contains(promise)) {
        return refuse(format!("only the target promises {promise}, which is not modelled"));
    }
    let granted = subjects[0].module.float_licences(subjects[0].function);
    let target_has = |name| subjects[1].module.quoted_attribute(subjects[1].function, name) == Some("true");
    if let Some((name, _)) = LICENCES.iter().find(|(name, flags)| target_has(name) && !granted.contains(*flags)) {
        return refuse(format!("only the target has `\"{name}\"`"));
    }
    of_loops(subjects)?;
    of_weaker_forms(subjects)?;
    of_tags(subjects)
}

/// What a function's header says that has no symbolic meaning, in words.
struct Header {
    fixed: Vec<String>,
    promises: Vec<String>,
}

impl Header {
    fn of(FunctionInModule { module, function }: FunctionInModule, with_personality: bool) -> Header {
        let global = module.global(function);
        let data = module.function(function);
        let mut annotations = Annotations::of_attributes(module, &data.attributes);
        annotations.add_attachments(module, module.attachment_list(global.attachments));
        let mut fixed = annotations.fixed();
        fixed.extend(data.convention.map(|convention| format!("the convention `{}`", module.text(convention))));
        let personality = data.personality.filter(|_| with_personality);
        for (name, constant) in [("prefix", data.prefix), ("prologue", data.prologue), ("personality", personality)] {
            fixed.extend(constant.map(|constant| format!("`{name} {}`", module.show(constant))));
        }
        for &(name, text) in &global.properties {
            fixed.push(format!("`{name} {:?}`", text.map_or("", |text| module.text(text))));
        }
        Header { fixed, promises: annotations.promises() }
    }
}

/// The simulation matches the promises loop by loop. Unrolling, which ends each loop, needs only this much.
fn of_loops(subjects: [FunctionInModule; 2]) -> Result<()> {
    let [source, target] = subjects.map(|FunctionInModule { module, function }| {
        let branches = module.blocks(function).map(|block| module.terminator(block));
        Vec::from_iter(branches.flat_map(|branch| Annotations::of_metadata(module, branch).promises()))
    });
    let is_new = |promise: &&String| !promise.starts_with("!llvm.loop.mustprogress") && !source.contains(promise);
    match target.iter().find(is_new) {
        Some(promise) => refuse(format!("only the target has `{promise}`, which is not modelled")),
        None => Ok(()),
    }
}

/// Some operations have a weaker form with the same symbolic meaning, which may not take their place.
fn of_weaker_forms(subjects: [FunctionInModule; 2]) -> Result<()> {
    let count = |is_it: &dyn Fn(&Module, Inst) -> bool| {
        subjects.map(|FunctionInModule { module, function }| {
            module.body(function).filter(|&inst| is_it(module, inst)).count()
        })
    };
    let is_replaced =
        |[strong, _]: [usize; 2], [weak_before, weak_after]: [usize; 2]| strong > 0 && weak_after > weak_before;
    let is_cast = |op| move |module: &Module, inst| module.op(inst) == Op::Cast(op);
    if is_replaced(count(&is_cast(CastOp::PtrToInt)), count(&is_cast(CastOp::PtrToAddr))) {
        return refuse("the target may have a `ptrtoaddr`, which exposes no provenance, in the place of a `ptrtoint`");
    }
    let is_transfer = |inline: bool| {
        move |module: &Module, inst| match module.as_call(inst) {
            Some(call) if ["memcpy", "memmove", "memset"].iter().any(|name| call.is_intrinsic(name)) => {
                inline == (call.is_intrinsic("memcpy.inline") || call.is_intrinsic("memset.inline"))
            }
            _ => false,
        }
    };
    if is_replaced(count(&is_transfer(true)), count(&is_transfer(false))) {
        return refuse("the target may call the C library where the source has an intrinsic that must stay inline");
    }
    Ok(())
}

/// An access may not gain a promise such as `!tbaa`, even where another one to the same place has it. The simulation
/// tells two accesses apart only by what they move, so this catches the rest: more with the promise, and fewer without.
fn of_tags(subjects: [FunctionInModule; 2]) -> Result<()> {
    let [source, target] = subjects.map(|FunctionInModule { module, function }| {
        let is_alloca = |inst: Inst| matches!(module.op(inst), Op::Alloca { .. });
        let mut totals = Map::<&str, usize>::default();
        let mut tagged = liftlab_ir::OrderedMap::<(&str, String), usize>::default();
        for inst in module.body(function) {
            if module.accessed_pointer(inst).is_some_and(|pointer| !pointer.as_inst().is_some_and(is_alloca)) {
                let keyword = module.op(inst).keyword();
                *totals.entry(keyword).or_default() += 1;
                for promise in Annotations::of_metadata(module, inst).with_meaning(Meaning::Promise) {
                    *tagged.entry((keyword, promise.key.clone())).or_default() += 1;
                }
            }
        }
        (totals, tagged)
    });
    for (tag @ (keyword, key), &with_tag) in &target.1 {
        let had_tag = source.1.get(tag).copied().unwrap_or(0);
        let had_none = source.0.get(keyword).copied().unwrap_or(0) - had_tag;
        if with_tag > had_tag && target.0[keyword] - with_tag < had_none {
            return refuse(format!("a `{keyword}` has gained `{key}`, which is not modelled"));
        }
    }
    Ok(())
}

/// Whether two functions can be given the same arguments at all. If not, the reason.
pub(crate) fn of_signatures(subjects: [FunctionInModule; 2]) -> Result<()> {
    if subjects[0].module.layout().text() != subjects[1].module.layout().text() {
        return refuse("the two modules have different data layouts");
    }
    if let [Some(old), Some(new)] = subjects.map(|subject| subject.module.triple())
        && old != new
    {
        return refuse("the two modules have different target triples");
    }
    let [source, target] = subjects.map(|FunctionInModule { module, function }| {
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
    if world.features.has_inttoptr[1] && loses_one {
        refuse("the target makes pointers from integers, and may expose fewer allocas than the source")
    } else {
        Ok(())
    }
}
