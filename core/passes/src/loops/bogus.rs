//! Bogus control flow, an obfuscation: each loop gets an exit that is never taken, though it looks as if it could be.
//!
//! ```text
//! while (i < n) body(i);      →      while (i < n) { if (i * (i + 1) & 1) break; body(i); }
//! ```
//!
//! The test is an opaque predicate: one that holds for all numbers, wrapping included. Its operands are frozen, so it
//! holds for poison too. It needs closed SSA form, so that only the exit's phis have to learn of the new edge.

use fastrand::Rng;
use liftlab_analysis::Loop;
use liftlab_ir::BinaryOp::{Add, And, Mul, Or, Shl, Sub};
use liftlab_ir::IntPredicate::{Eq, Ne};
use liftlab_ir::{Block, Builder, CastOp, Editor, Global, Inst, Module, OrderedSet, Type, Value};

use super::{LOOP, form, outside_in, transform_each};
use crate::options::FORCE;
use crate::rewrite::{can_split_edges, erase_if_dead, split_predecessors};
use crate::{Context, OptionKind, OptionSpec, Refusal};

const SEED: OptionSpec = OptionSpec {
    name: "seed",
    kind: OptionKind::Number { least: 0, default: 1 },
    help: "Picks the predicates and their operands",
};
pub const OPTIONS: &[OptionSpec] = &[SEED, LOOP, FORCE];

/// A truth about two integers of at least eight bits, and how to compute it.
struct Predicate(&'static str, fn(&mut Builder, Value, Value) -> Value);

const PREDICATES: &[Predicate] = &[
    Predicate("`x * (x + 1)` is even", |build, x, _| {
        let next = build.binary_with(Add, x, 1);
        let product = build.mul(x, next);
        let parity = build.binary_with(And, product, 1);
        build.named("opaque").icmp_with(Eq, parity, 0)
    }),
    Predicate("a square is 0 or 1 modulo 4", |build, x, _| {
        let square = build.mul(x, x);
        let second_bit = build.binary_with(And, square, 2);
        build.named("opaque").icmp_with(Eq, second_bit, 0)
    }),
    Predicate("an odd square is 1 modulo 8", |build, x, _| {
        let odd = build.binary_with(Or, x, 1);
        let square = build.mul(odd, odd);
        let rest = build.binary_with(And, square, 7);
        build.named("opaque").icmp_with(Eq, rest, 1)
    }),
    Predicate("`7 * y * y - 1` is no square", |build, x, y| {
        let (square, other) = (build.mul(x, x), build.mul(y, y));
        let sevenfold = build.binary_with(Mul, other, 7);
        let never_square = build.binary_with(Sub, sevenfold, 1);
        build.named("opaque").icmp(Ne, never_square, square)
    }),
    Predicate("`(x ^ y) + 2 * (x & y)` is `x + y`", |build, x, y| {
        let (without_carries, carries) = (build.xor(x, y), build.and(x, y));
        let carried = build.binary_with(Shl, carries, 1);
        let (long_way, short_way) = (build.add(without_carries, carried), build.add(x, y));
        build.named("opaque").icmp(Eq, long_way, short_way)
    }),
];

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let mut random = Rng::with_seed(cx.options.number("seed"));
    // Outer loops go first, since a new block is part of the loops around it.
    transform_each(cx, "not obscured", outside_in, |cx, site| {
        let body = block_after_header(cx.edit, site.the_loop)?;
        form::require_closed(cx.edit, site.the_loop)?;
        cx.unless_forced(site.header(), may_add_a_condition(cx.edit, site.the_loop))?;
        Ok(obscure(cx.edit, cx.function, site.the_loop, body, &mut random))
    });
    Ok(())
}

fn may_add_a_condition(module: &Module, the_loop: &Loop) -> Result<(), Refusal> {
    Refusal::if_any(module, the_loop.insts(module), |inst| {
        let reason = "a `convergent` call, which must keep its conditions";
        module.as_call(inst)?.has_attribute("convergent").then_some(reason)
    })
}

fn block_after_header(module: &Module, the_loop: &Loop) -> Result<Block, Refusal> {
    let is_token = |inst| module.type_of(inst) == Type::TOKEN;
    Refusal::if_any(module, the_loop.insts(module), |inst| {
        is_token(inst).then_some("a token, which no phi can take out")
    })?;
    let from = OrderedSet::from_iter([the_loop.header]);
    let mut inside = module.successors(the_loop.header).filter(|&block| the_loop.contains(block));
    inside.find(|&block| can_split_edges(module, block, &from)).ok_or_else(|| {
        Refusal::new("no block can be put after its header").blaming(module, module.terminator(the_loop.header))
    })
}

fn obscure(edit: &mut Editor, function: Global, the_loop: &Loop, body: Block, random: &mut Rng) -> String {
    let header = the_loop.header;
    edit.label(format!("test an opaque predicate after {}", edit.show(header)));
    let (exit, live) = (way_out(edit, the_loop), live_values(edit, function, header));
    let test = edit.add_block_after(header, &edit.derived_name(header, "bogus"));
    split_predecessors(edit, body, &OrderedSet::from_iter([header]), test, |_, _| false);
    let jump = edit.terminator(test);
    let mut pick = |count: usize| random.u32(..count as u32) as usize;
    let Predicate(truth, compute) = PREDICATES[pick(PREDICATES.len())];
    let operands = [(); 2].map(|()| live[pick(live.len())]);
    let mut build = edit.before(jump);
    let [x, y] = [("x", operands[0]), ("y", operands[1])].map(|(name, value)| frozen_word(&mut build, value, name));
    let holds = compute(&mut build, x, y);
    erase_if_dead(edit, y, |module, inst| module.block_of(inst) == test);

    edit.label("leave the loop if it is false, which it never is");
    let exit = exit.unwrap_or_else(|| {
        let nowhere = edit.add_block_after(test, &edit.derived_name(header, "never"));
        edit.at_end(nowhere).unreachable();
        nowhere
    });
    for phi in edit.phis(exit).collect::<Vec<_>>() {
        let decoy = decoy(edit, header, phi);
        edit.add_incoming(phi, decoy, test);
    }
    edit.before(jump).cond_br(holds, body, exit);
    edit.erase(jump);
    format!("`{}` leaves for `{}` unless {truth}", edit.show(test), edit.show(exit))
}

fn way_out(module: &Module, the_loop: &Loop) -> Option<Block> {
    the_loop.exits(module).into_iter().find(|&exit| !module.is_pad(exit))
}

/// The numbers that change from trip to trip, or else the arguments, or else the function's address. Frozen poison would
/// do in theory, but LLVM's code generator can give each of its uses another value.
fn live_values(module: &Module, function: Global, header: Block) -> Vec<Value> {
    let is_number = |value: &Value| {
        let ty = module.type_of(*value);
        (module.types.is_int(ty) && ty != Type::I1) || module.types.is_float(ty)
    };
    let defined = module.insts(header).filter(|&inst| !module.op(inst).is_terminator());
    let in_header: Vec<Value> = defined.map(Value::Inst).filter(is_number).collect();
    let arguments: Vec<Value> = module.args(function).iter().map(|&arg| Value::Arg(arg)).filter(is_number).collect();
    [in_header, arguments].into_iter().find(|values| !values.is_empty()).unwrap_or(vec![function.into()])
}

fn frozen_word(build: &mut Builder, mut value: Value, name: &str) -> Value {
    if let Some(kind) = build.edit.types.float_kind(build.edit.type_of(value)) {
        let bits = build.edit.int_type(kind.bits());
        value = build.cast(CastOp::BitCast, value, bits);
    }
    if build.edit.types.is_ptr(build.edit.type_of(value)) {
        value = build.cast(CastOp::PtrToInt, value, Type::I32);
    }
    let word = build.resize(value, Type::I32, false);
    build.named(name).freeze(word)
}

/// A value that would be believable on the new edge.
fn decoy(edit: &mut Editor, header: Block, phi: Inst) -> Value {
    let ty = edit.type_of(phi);
    let own = edit.incoming_from(phi, header).filter(|&value| value != edit.terminator(header).into());
    let alike = edit.phis(header).map(Value::Inst).find(|&other| edit.type_of(other) == ty);
    own.or(alike).unwrap_or_else(|| edit.zero(ty))
}
