//! Names blocks and values after their roles, as a compiler's front end would.

use crate::claims;
use crate::plan::Recovery;
use crate::shapes::{cast_of, constant};
use liftlab_analysis::LoopForest;
use liftlab_certificate::{Pair, Term, name_of};
use liftlab_ir::{BinaryOp, Block, CastOp, DomTree, Editor, Global, Inst, Map, Module, Op, Table, Type, Value};
use liftlab_passes::Context;
use std::borrow::Cow;
use std::ops::Range;

/// A function without debug information seldom has more kinds of names.
const MOST_STEMS: usize = 56;
const COUNTERS: [&str; 3] = ["i", "j", "k"];

pub(super) fn run(cx: &mut Context, recovery: &Recovery) {
    claims::refinement(cx, recovery);
    for function in recovery.functions() {
        cx.edit.label(format!("name the parts of @{}", function.code.symbol.name));
        let Some(mut certificate) = cx.certificate.clone() else {
            rename(cx.edit, function.global);
            continue;
        };
        // The checker pairs blocks and values by their names, so it is told each old one.
        let named = cx.edit.locals(function.global).filter(|&local| cx.edit.name(local).is_some());
        let mut old_names: Map<Value, String> = named.map(|local| (local, name_of(cx.edit, local))).collect();
        rename(cx.edit, function.global);
        for local in cx.edit.locals(function.global) {
            let Some(old) = old_names.remove(&local) else { continue };
            match local {
                Value::Block(_) => certificate.pairs.push(Pair::new(old, name_of(cx.edit, local), Vec::new())),
                _ => certificate.replaced.push((old, Term::target(cx.edit, local))),
            }
        }
        cx.certify_apart(function.global, certificate);
    }
}

fn rename(edit: &mut Editor, function: Global) {
    let dominators = DomTree::new(edit, function);
    let loops = LoopForest::new(edit, &dominators);
    put_in_reading_order(edit, function, &dominators);
    let (text, names) = choose(edit, function, &loops);
    // A name can only be taken once its present owner has let go of it.
    for &(value, _) in &names {
        if !edit.name_text(value).is_empty() {
            edit.set_name(value, "");
        }
    }
    edit.reserve_names(function, names.len());
    for (value, name) in names {
        edit.set_name(value, &text[name]);
    }
}

/// The guest's order, except that a block comes after the one that dominates it: gcc puts a loop's test at its end.
fn put_in_reading_order(edit: &mut Editor, function: Global, dominators: &DomTree) {
    let mut waiting: Map<Block, Vec<Block>> = Map::default();
    let mut placed: Table<Block, bool> = dominators.block_table();
    let mut order = Vec::new();
    let mut ready = Vec::new();
    for block in edit.blocks(function) {
        if let Some(parent) = dominators.idom(block).filter(|&parent| !placed[parent]) {
            waiting.entry(parent).or_default().push(block);
            continue;
        }
        ready.push(block);
        while let Some(block) = ready.pop() {
            placed.insert(block);
            order.push(block);
            ready.extend(waiting.remove(&block).unwrap_or_default().into_iter().rev());
        }
    }
    if !edit.blocks(function).eq(order.iter().copied()) {
        order.into_iter().for_each(|block| edit.move_block(block, function, None));
    }
}

/// The new names of a function. They lie end to end in one text.
struct Names<'a> {
    text: String,
    chosen: Vec<(Value, Range<usize>)>,
    /// How often each stem has been used.
    uses: Map<Cow<'a, str>, u32>,
}

impl<'a> Names<'a> {
    /// Gives a value the stem, with a number from its second use on.
    fn give(&mut self, value: Value, stem: Cow<'a, str>) -> &str {
        let start = self.text.len();
        self.text.push_str(&stem);
        let count = self.uses.entry(stem).or_default();
        *count += 1;
        if *count > 1 {
            self.text.push_str(itoa::Buffer::new().format(*count));
        }
        self.chosen.push((value, start..self.text.len()));
        &self.text[start..]
    }
}

/// Gives a text, and for each value the part of it that is its name.
fn choose(module: &Module, function: Global, loops: &LoopForest) -> (String, Vec<(Value, Range<usize>)>) {
    let count = module.body(function).count();
    let mut names = Names {
        text: String::with_capacity(8 * count),
        chosen: Vec::with_capacity(count),
        uses: Map::with_capacity_and_hasher(count.min(MOST_STEMS), Default::default()),
    };
    names.uses.extend(module.args(function).iter().map(|&arg| (module.name_text(arg).into(), 1)));
    let mut steps: Map<Value, String> = Map::default();
    for block in module.blocks(function) {
        names.give(block.into(), block_role(module, loops, block).into());
        for inst in module.insts(block).filter(|&inst| module.type_of(inst) != Type::VOID) {
            let step = if steps.is_empty() { None } else { steps.remove(&inst.into()) };
            let stem = step.map_or_else(|| value_role(module, loops, inst).into(), Cow::Owned);
            let name = names.give(inst.into(), stem);
            if matches!(module.op(inst), Op::Phi) {
                for next in next_values(module, loops, inst) {
                    steps.entry(next).or_insert_with(|| [name, ".next"].concat());
                }
            }
        }
    }
    (names.text, names.chosen)
}

/// The first role that fits.
fn block_role(module: &Module, loops: &LoopForest, block: Block) -> &'static str {
    let Some(from) = module.predecessors(block).next() else { return "entry" };
    let ending = |block| module.op(module.terminator(block));
    let own_loop = loops.loop_of(block);
    let is_header = |other: Block| loops.with_header(other).is_some();
    let is_own_header = |other: Block| is_header(other) && loops.loop_of(other) == own_loop;
    let enters_loop = || module.successors(block).any(|next| is_header(next) && !is_own_header(next));
    let follows_loop_test = || is_own_header(from) && own_loop.is_some_and(|id| loops[id].is_exiting(module, from));
    match ending(block) {
        _ if is_header(block) => "loop",
        _ if module.is_pad(block) => "landing",
        Op::Unreachable => "trap",
        Op::Ret => "exit",
        _ if module.predecessors(block).all(|from| ending(from) == Op::Switch) => "case",
        Op::Br if enters_loop() => "preheader",
        _ if follows_loop_test() => "body",
        _ if module.successors(block).any(is_own_header) => "latch",
        _ if loops.loop_of(from).is_some_and(|id| !loops[id].contains(block)) => "after",
        _ if module.single_predecessor(block).is_none() => "join",
        _ if module.conditional_branch(from).is_some_and(|(_, yes, _)| yes == block) => "then",
        _ => "else",
    }
}

/// What a phi of a loop's header becomes for the next trip.
fn next_values(module: &Module, loops: &LoopForest, inst: Inst) -> Vec<Value> {
    let carried_by =
        |inst: Inst| if matches!(module.op(inst), Op::Phi) { loops.with_header(module.block_of(inst)) } else { None };
    let Some(id) = carried_by(inst) else { return Vec::new() };
    let mut values = Vec::new();
    for (value, from) in module.incoming(inst) {
        // Another loop's phi has a role of its own.
        if loops[id].contains(from) && value.as_inst().is_some_and(|next| carried_by(next).is_none()) {
            values.push(value);
        }
    }
    values
}

fn value_role<'a>(module: &'a Module, loops: &LoopForest, inst: Inst) -> &'a str {
    if let Some(variable) = module.origin(inst).variable
        && !matches!(module.op(inst), Op::Cast(_) | Op::Alloca { .. })
    {
        return module.text(variable);
    }
    let is_pointer = module.type_of(inst) == Type::PTR;
    match module.op(inst) {
        Op::Phi => phi_role(module, loops, inst),
        Op::Alloca { .. } => module.name_text(inst),
        Op::Load(_) if is_pointer => "pointer",
        Op::Load(_) => "value",
        Op::Gep(_) | Op::Cast(CastOp::IntToPtr) => "address",
        Op::Binary(BinaryOp::Shl | BinaryOp::Mul)
            if module.users(inst).all(|user| matches!(module.op(user), Op::Gep(_))) =>
        {
            "offset"
        }
        Op::ICmp(_) | Op::FCmp(_) => "test",
        Op::Cast(CastOp::ZExt | CastOp::SExt) => "wide",
        Op::Cast(CastOp::Trunc) => "low",
        Op::Cast(CastOp::BitCast) if module.types.lanes(module.type_of(inst)).is_some() => "lanes",
        Op::Cast(CastOp::BitCast | CastOp::PtrToInt) => "bits",
        Op::Cast(_) => "converted",
        Op::Select => "choice",
        Op::ExtractElement => "lane",
        Op::InsertElement => "vector",
        Op::ShuffleVector => "shuffled",
        Op::ExtractValue => "part",
        Op::InsertValue => "results",
        Op::Call(_) => module
            .as_call(inst)
            .and_then(|call| call.intrinsic())
            .and_then(|name| name.split('.').next())
            .unwrap_or("call"),
        op => op.keyword(),
    }
}

fn phi_role(module: &Module, loops: &LoopForest, phi: Inst) -> &'static str {
    let Some(id) = loops.with_header(module.block_of(phi)) else {
        let is_returned =
            |user: Inst| module.op(user) == Op::Ret || module.users(user).any(|last| module.op(last) == Op::Ret);
        return if module.users(phi).any(is_returned) { "result" } else { "merged" };
    };
    let counts = |next: &Value| match module.as_operation(cast_of(module, *next, CastOp::Trunc).unwrap_or(*next)) {
        Some((Op::Binary(BinaryOp::Add), _, &[from, step])) => from == phi.into() && constant(module, step).is_some(),
        _ => false,
    };
    match module.type_of(phi) {
        Type::PTR => "cursor",
        _ if next_values(module, loops, phi).iter().any(counts) => {
            COUNTERS[(loops[id].depth as usize - 1).min(COUNTERS.len() - 1)]
        }
        _ => "acc",
    }
}
