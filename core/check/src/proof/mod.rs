//! Proofs that a target refines its source.
//!
//! | Module | Job |
//! |---|---|
//! | `premises` | What must be so of the two headers and bodies before anything is run |
//! | `scopes` | That no scope of `!noalias` lasts longer in the target |
//! | `pinning` | That what must stay where and as it was does so |
//! | `progress` | That the target promises nothing of a loop, such as that it ends, unless the source does |
//! | `pairing` | Which block of the source each loop of the target is held against |
//! | `cut` | Such a pair of points, and the candidates for what holds there |
//! | `candidates` | Where those come from: the certificate, names, and the first arrival |
//! | `binding` | The commonest candidate: that a value of the target refines a part of the source's state |
//! | `cursors` | The provenance that a pointer keeps while a loop moves it |
//! | `deferred` | Bytes at which the target's memory may be behind the source's at a cut |
//! | `foresight` | Conditions without which the source is bound to be undefined later on |
//! | `ranged` | New alias scopes, as ranges of addresses that accesses keep to |
//! | `names`, `claim` | A certificate's names and terms, resolved in the two functions, and what they mean |
//! | `loops_in_use` | A guess at which loops correspond, where names do not say |
//! | `liveness` | Which of the source's values and variables need candidates |
//! | `simulation` | Drops candidates until the rest are inductive, and sees whether they suffice |
//! | `bounded` | Both sides unrolled from their entries |
//! | `reordering` | The other rule: both sides run the same instructions, in another order |
//! | `segment` | One run of each side, and what must be true of the two |
//! | `footprint` | That the target writes only what the source does, and keeps its allocas apart |
//! | `guides` | How the source follows the target's choices and values |
//! | `lanes` | Which lane of the target it is to follow on which trip |
//! | `refinement` | What it is for a value, a memory or a call to refine another |
//! | `commuting` | Memories that have had the same stores in another order |
//! | `bounds` | Questions about counters, whatever their bounds are |
//! | `separations` | Lemmas that two places do not meet, each proved once |
//! | `failure` | Why there is no proof |
//! | `report` | The cuts in a certificate's terms, to explain a proof |

mod binding;
mod bounded;
mod bounds;
mod candidates;
mod claim;
mod commuting;
mod cursors;
mod cut;
mod deferred;
mod failure;
mod footprint;
mod foresight;
mod guides;
mod lanes;
mod liveness;
mod loops_in_use;
mod names;
mod pairing;
mod pinning;
mod premises;
mod progress;
mod ranged;
mod refinement;
pub(crate) mod reordering;
mod report;
mod scopes;
mod segment;
mod separations;
mod simulation;

use std::collections::BTreeSet;

use liftlab_certificate::Certificate;
use liftlab_ir::meaning::Scalar as Kind;
use liftlab_ir::{CastOp, Inst, Module, Op, Value};

pub(crate) use self::bounded::{Bounded, unroll};
pub(crate) use self::failure::Failure;
use self::failure::{Gap, Risk};
use self::names::Names;
pub(crate) use self::premises::{of_signatures, of_subjects};
use self::simulation::Simulation;
use crate::Explanation;
use crate::budget::Allowance;
use crate::following::Followed;
use crate::prover::Prover;
use crate::shown::captures::{self, Keeping};
use crate::symbolic::{FunctionInModule, Leaf, Program, Result, Unmodelled, World};

/// What a proof takes float arithmetic for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Floats {
    Unknown,
    Circuits,
}

/// The two functions, ready to be run.
pub(crate) struct Sides<'m> {
    pub source: Program<'m>,
    pub target: Program<'m>,
}

/// For a proof that cannot be made exact.
fn prepare<'m>(subjects: [FunctionInModule<'m>; 2], steps: usize) -> Result<(World, Sides<'m>)> {
    let (world, sides) = prepare_for_simulation(subjects, steps)?;
    if world.features.is_exact { Err(Unmodelled(STEERS.to_owned())) } else { Ok((world, sides)) }
}

const STEERS: &str = "the target branches on the address of an argument, against its `captures`";

fn prepare_for_simulation<'m>(subjects: [FunctionInModule<'m>; 2], steps: usize) -> Result<(World, Sides<'m>)> {
    premises::of_subjects(subjects)?;
    let mut world = World::new(&subjects, steps)?;
    let [source, target] = Program::pair(&mut world, subjects)?;
    let sides = Sides { source, target };
    premises::of_programs(&world, &sides)?;
    scopes::are_kept(&sides)?;
    pinning::is_kept(&sides)?;
    world.features.is_exact = captures::are_kept(subjects)? == Keeping::IfExact;
    if world.features.is_exact && !sides.source.open.is_empty() {
        return Err(Unmodelled(STEERS.to_owned()));
    }
    Ok((world, sides))
}

/// Proves refinement for any number of trips. It takes what it spends from the allowance, and says how it went.
pub(crate) fn simulate(
    followed: &Followed,
    certificate: &Certificate,
    floats: Floats,
    allowance: &mut Allowance,
    explanation: &mut Explanation,
) -> std::result::Result<(), Failure> {
    of_signatures(followed.subjects())?;
    followed.keeps_safeguards()?;
    let [source, mut target] = followed.subjects();
    let ranged = ranged::without_scopes(target, &certificate.scopes);
    if let Some(ranged) = &ranged {
        target.module = &ranged.module;
    }
    let (mut world, sides) = prepare_for_simulation([source, target], allowance.steps)?;
    world.features.has_float_circuits = floats == Floats::Circuits;
    let mut prover = Prover::new(allowance.conflicts);
    let names = Names::new(&sides, certificate);

    let mut outcome = Simulation::new(&mut world, &mut prover, &names, followed.exempt(), certificate)
        .and_then(|simulation| simulation.prove(explanation));
    allowance.conflicts = prover.conflicts_left();
    allowance.steps = allowance.steps.saturating_sub(world.spent());
    if let (Some(ranged), Err(Failure::Gap(Gap { risk: Risk::Undefined(Some(inst)), .. }))) = (&ranged, &mut outcome) {
        *inst = ranged.accesses.get(inst).copied().unwrap_or(*inst);
    }
    outcome
}

/// Whether one side has a kind of float operation that the other lacks. If not, circuits would hardly help.
pub(crate) fn differ_in_floats([source, target]: [FunctionInModule; 2]) -> bool {
    float_operations(source) != float_operations(target)
}

/// Each as its keyword and its constant operands.
fn float_operations(FunctionInModule { module, function }: FunctionInModule) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for inst in module.body(function).filter(|&inst| computes_with_floats(module, inst)) {
        let mut text = module.op(inst).keyword().to_owned();
        for &constant in module.operands(inst).iter().filter(|operand| operand.is_constant()) {
            text += &module.show(constant);
        }
        found.insert(text);
    }
    found
}

fn computes_with_floats(module: &Module, inst: Inst) -> bool {
    let is_float =
        |value: Value| matches!(Leaf::of(module, module.type_of(value)), Ok(Leaf { kind: Kind::Float(_), .. }));
    match module.op(inst) {
        Op::Cast(op) => op != CastOp::BitCast && (is_float(inst.into()) || is_float(module.operands(inst)[0])),
        op => matches!(op, Op::Float(_)),
    }
}
