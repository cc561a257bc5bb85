//! Slicing, after Weiser: keeps of a function only what one value depends on.
//!
//! ```text
//! for (…) { lines += c < 32; letters += c / 3; }      →      for (…) lines += c < 32;
//! *out = letters; return lines;                              return lines;
//! ```
//!
//! The slice gives the same value whenever the whole function returns. Its other effects are gone, so the step claims
//! no refinement. A forward slice is what the value can affect. That is no program, so it is only reported.

use liftlab_analysis::{Criterion, slice, ways_out};
use liftlab_ir::{Attribute, Block, Direction, Editor, Flags, Global, Inst, Map, Module, Op, Set, Type, Value};

use crate::context::counted;
use crate::culprits::{find_value, mention};
use crate::rewrite::{
    drop_alias_scopes, erase_unreachable_blocks, intrinsic, replace_with_jump, update_attributes, value_on_entry,
};
use crate::scalar::simplifycfg::straighten;
use crate::{Context, OptionKind, OptionSpec, Refusal};

pub const OPTIONS: &[OptionSpec] = &[
    OptionSpec {
        name: "on",
        kind: OptionKind::Value,
        help: "A value such as %sum, or ret, the default, for the result",
    },
    OptionSpec {
        name: "forward",
        kind: OptionKind::Flag,
        help: "Report what the value can affect, and change nothing",
    },
];

/// How many of the effects in a forward slice its remark names.
const NAMED: usize = 8;

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let name = cx.options.name("on").filter(|&name| name != "ret");
    let value = name.map(|name| find_value(cx.edit, cx.function, name)).transpose();
    let outcome = value.and_then(|value| match cx.options.flag("forward") {
        true => report_forward(cx, value),
        false => cut_backward(cx, value),
    });
    outcome.map_err(|refusal| refusal.after("not sliced: "))
}

fn report_forward(cx: &mut Context, value: Option<Value>) -> Result<(), Refusal> {
    let value = value.ok_or_else(|| Refusal::new("nothing comes after the result; name a value with `on=%v`"))?;
    let module = cx.edit.module();
    let mut affected = slice(module, cx.function, Criterion::Value(value), Direction::Forward);
    affected.retain(|&inst| value != inst.into() && module.op(inst) != Op::Br);
    if affected.is_empty() {
        return Err(Refusal::new(format!("`{}` affects nothing", module.show(value))));
    }
    let is_effect = |&inst: &Inst| module.has_side_effects(inst) && !module.op(inst).is_terminator();
    let effects: Vec<Inst> = affected.iter().copied().filter(is_effect).collect();
    let mut named: Vec<String> = effects.iter().take(NAMED).map(|&inst| mention(module, inst)).collect();
    named.extend((effects.len() > NAMED).then(|| counted(effects.len() - NAMED, "more effect")));
    let among = if named.is_empty() { String::new() } else { format!(", among them {}", named.join(", ")) };
    let returns = affected.iter().any(|&inst| module.op(inst) == Op::Ret && !module.operands(inst).is_empty());
    let result = if returns { "the result is one of them" } else { "no result depends on it" };
    let (name, total) = (module.show(value), counted(module.body(cx.function).count(), "instruction"));
    let report = Refusal::new(format!("`{name}` can affect {} of {total}{among}; {result}", affected.len()));
    let report = affected.iter().fold(report, |report, &inst| report.blaming(module, inst));
    cx.found(report);
    Ok(())
}

fn cut_backward(cx: &mut Context, value: Option<Value>) -> Result<(), Refusal> {
    let (function, before) = (cx.function, cx.edit.body(cx.function).count());
    let criterion = choose_criterion(cx, value)?;
    can_slice(cx.edit, function)?;
    let kept: Set<Inst> = slice(cx.edit, function, criterion, Direction::Backward).into_iter().collect();
    let is_needed = |inst| kept.contains(&inst) || matches!(cx.edit.op(inst), Op::Br | Op::Unreachable);
    let subject = value.map_or("the result".to_owned(), |value| format!("`{}`", cx.edit.show(value)));
    if cx.edit.body(function).all(is_needed) {
        return Err(Refusal::new(format!("{subject} depends on every instruction")));
    }

    drop_alias_scopes(cx.edit, &cx.edit.blocks(function).collect());
    bypass_branches(cx.edit, function, &kept);
    delete_the_rest(cx.edit, function, &kept);
    let note = match value {
        Some(value) => return_instead(cx.edit, function, value),
        None if criterion == Criterion::Result => "",
        None => "; it keeps its effects on memory, which a sliced caller may need",
    };
    forget_promises(cx.edit, function, value.is_some());
    straighten(cx.edit, function);

    let after = cx.edit.body(function).count();
    cx.applied(None, format!("sliced on {subject}: {} became {after}{note}", counted(before, "instruction")));
    cx.certify(|_, certificate| certificate.waiver = Some(format!("a slice keeps only what {subject} depends on")));
    Ok(())
}

/// A function that a slice calls, perhaps its own, must go on doing for it all that it did.
fn choose_criterion(cx: &Context, value: Option<Value>) -> Result<Criterion, Refusal> {
    let (module, is_called) = (cx.edit.module(), cx.survey.is_within_reach(cx.edit, cx.function));
    let has_result = module.result_type(cx.function) != Type::VOID
        || module.args(cx.function).iter().any(|&arg| module.has_attribute(module.arg_attributes(arg), "sret"));
    match value {
        None if !has_result => Err(Refusal::new("it returns nothing; name a value with `on=%v`")),
        None => Ok(if is_called { Criterion::ResultAndEffects } else { Criterion::Result }),
        Some(_) if is_called && cx.survey.call_graph(module).is_recursive(cx.function) => {
            Err(Refusal::new("it is recursive, so its slice would get other results from its own calls"))
        }
        Some(_) if is_called => Err(Refusal::new("a function that is being sliced may call it, and needs all of it")),
        Some(value) => Ok(Criterion::Value(value)),
    }
}

fn can_slice(module: &Module, function: Global) -> Result<(), Refusal> {
    Refusal::if_any(module, module.body(function), |inst| match module.as_call(inst) {
        _ if module.type_of(inst) == Type::TOKEN => Some("a token, which ties instructions together unseen"),
        _ if module.flags(inst).contains(Flags::MUSTTAIL) => Some("a `musttail` call"),
        Some(call) if call.has_attribute("returns_twice") => {
            Some("a call that may return twice, as `setjmp` does, by a jump that the graph does not show")
        }
        _ => None,
    })
}

/// Nothing in the slice depends on which way the other branches go, so each takes the shortest way to the end.
fn bypass_branches(edit: &mut Editor, function: Global, kept: &Set<Inst>) {
    edit.label("jump past the branches that decide nothing in the slice");
    let ways = ways_out(edit, function);
    for block in edit.blocks(function).collect::<Vec<_>>() {
        let (branch, way) = (edit.terminator(block), ways.get(&block).copied().or(edit.successors(block).next()));
        if let Some(way) = way.filter(|_| edit.op(branch) != Op::Br && !kept.contains(&branch)) {
            replace_with_jump(edit, branch, way);
        }
    }
}

fn delete_the_rest(edit: &mut Editor, function: Global, kept: &Set<Inst>) {
    edit.label("delete what is not in the slice");
    erase_unreachable_blocks(edit, function);
    for inst in edit.body(function).filter(|inst| !kept.contains(inst)).collect::<Vec<_>>() {
        let is_last = edit.next_inst(inst).is_some_and(|next| edit.op(next) == Op::Unreachable);
        if is_last && edit.as_call(inst).is_some() {
            // Where the whole function would have aborted, the slice must not run on.
            let trap = intrinsic(edit, "llvm.trap", Type::VOID, &[], &["noreturn", "nounwind"].map(Attribute::flag));
            edit.before(inst).derived_from(inst).call(trap, &[]);
        }
        match (edit.op(inst), edit.operands(inst)) {
            (Op::Ret | Op::Resume, &[result]) => {
                let zero = edit.zero(edit.type_of(result));
                edit.set_operand(inst, 0, zero);
            }
            (op, _) if op.is_terminator() => {}
            _ => edit.erase(inst),
        }
    }
}

/// Returns the last value that `value` had, if it is of the right type. Gives words for the remark.
fn return_instead(edit: &mut Editor, function: Global, value: Value) -> &'static str {
    let (ty, inst) = (edit.result_type(function), value.as_inst());
    let is_on_an_edge = |inst| edit.op(inst).is_terminator();
    if ty != edit.type_of(value) || !edit.is_live(value) || inst.is_some_and(is_on_an_edge) {
        return if ty == Type::VOID { "" } else { "; it returns zero" };
    }
    edit.label(format!("return {}", edit.show(value)));
    let home = inst.map_or(edit.entry(function), |inst| edit.block_of(inst));
    let definitions: Map<Block, Value> = Map::from_iter([(edit.entry(function), edit.zero(ty)), (home, value)]);
    let name = edit.derived_name(value, "last");
    for ret in edit.body(function).filter(|&inst| edit.op(inst) == Op::Ret).collect::<Vec<_>>() {
        let block = edit.block_of(ret);
        let last = match (definitions.get(&block), inst) {
            (None, Some(inst)) => value_on_entry(edit, inst, &definitions, block, &name),
            (here, _) => here.copied().unwrap_or(value),
        };
        edit.set_operand(ret, 0, last);
    }
    "; it returns the last value of that"
}

fn forget_promises(edit: &mut Editor, function: Global, has_another_result: bool) {
    edit.label("take back what attributes promised of the whole function");
    update_attributes(edit, function, |edit, attributes| {
        let of_arguments = if has_another_result { &["initializes", "returned"][..] } else { &["initializes"] };
        attributes.params.iter_mut().for_each(|set| *set = edit.without_attributes(*set, of_arguments));
        attributes.function = edit.without_attributes(attributes.function, &["noreturn"]);
        if has_another_result {
            let of_result = ["noundef", "nonnull", "noalias", "align", "range", "nofpclass", "dereferenceable"];
            attributes.result = edit.without_attributes(attributes.result, &of_result);
            attributes.result = edit.without_attributes(attributes.result, &["dereferenceable_or_null"]);
        }
    });
}
