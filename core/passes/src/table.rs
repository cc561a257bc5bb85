//! The one table of passes. It feeds the command line's help, the page's palette, the manual and the tests.

use crate::loops::{LOOP, ROTATED};
use crate::options::FORCE;
use crate::pass::{Pass, Scope};
use crate::{calls, loops, memory, scalar, slice};

impl Pass {
    /// The built-in pass of this name.
    pub fn named(name: &str) -> Option<Pass> {
        PASSES.iter().copied().find(|pass| pass.name == name)
    }
}

const SIMPLIFIED: &[&str] = &["fix-irreducible", "mem2reg", "loop-simplify"];
const CLOSED: &[&str] = &["fix-irreducible", "mem2reg", "loop-simplify", "lcssa"];

pub static PASSES: &[Pass] = &[
    Pass::new("mem2reg", "Turns local variables in memory into SSA values", scalar::mem2reg::run),
    Pass::new("sroa", "Splits local structs and arrays into SSA values, one for each part", scalar::sroa::run)
        .after(&["mem2reg"]),
    Pass::new("sccp", "Finds the values that are constant and the branches that are never taken", scalar::sccp::run)
        .after(&["mem2reg"]),
    Pass::new("instcombine", "Rewrites instructions into simpler ones, by a table of rules", scalar::instcombine::run),
    Pass::new("gvn", "Reuses values that were already computed, loaded or stored", scalar::gvn::run),
    Pass::new("licm", "Moves what is the same on every trip out of its loop", loops::licm::run)
        .with_options(&[LOOP, FORCE])
        .after(ROTATED)
        .rotating_only(loops::licm::needs_rotation),
    Pass::new(
        "simplifycfg",
        "Decides constant branches, merges blocks and turns small ifs into selects",
        scalar::simplifycfg::run,
    ),
    Pass::new("dce", "Deletes instructions whose results nothing needs", scalar::dce::run),
    Pass::new("dse", "Deletes stores whose values nothing reads", scalar::dse::run).after(&["mem2reg"]),
    Pass::new("fix-irreducible", "Gives each cycle one entry, by copying blocks", loops::irreducible::run),
    Pass::new("loop-simplify", "Gives each loop a preheader, one latch and exits of its own", loops::simplify::run)
        .with_options(&[LOOP]),
    Pass::new("lcssa", "Makes every value leave its loop through a phi", loops::lcssa::run).with_options(&[LOOP]),
    Pass::new("loop-rotate", "Moves a loop's test from its top to its bottom, behind a guard", loops::rotate::run)
        .with_options(&[LOOP])
        .after(CLOSED),
    Pass::new("loop-unroll", "Copies a loop's body, to do several trips or all of them at once", loops::unroll::run)
        .with_options(loops::unroll::OPTIONS)
        .after(ROTATED),
    Pass::new(
        "loop-unroll-and-jam",
        "Unrolls an outer loop, and fuses the copies of the loop inside it",
        loops::unroll::jam::run,
    )
    .with_options(loops::unroll::jam::OPTIONS)
    .after(ROTATED),
    Pass::new("loop-interchange", "Swaps a loop and the one inside it", loops::nests::interchange::run)
        .with_options(&[LOOP, FORCE])
        .after(CLOSED),
    Pass::new(
        "loop-tile",
        "Cuts a nest's trips into tiles, and finishes each before the next",
        loops::nests::tile::run,
    )
    .with_options(loops::nests::tile::OPTIONS)
    .after(CLOSED),
    Pass::new(
        "loop-skew",
        "Shifts an inner loop by the outer counter, so that it can be tiled",
        loops::nests::skew::run,
    )
    .with_options(loops::nests::skew::OPTIONS)
    .after(CLOSED),
    Pass::new("loop-reverse", "Runs a loop backwards", loops::nests::reverse::run)
        .with_options(&[LOOP, FORCE])
        .after(CLOSED),
    Pass::new("loop-fusion", "Joins neighbouring loops that make as many trips", loops::nests::fusion::run)
        .with_options(&[LOOP, FORCE])
        .after(CLOSED),
    Pass::new("loop-distribute", "Gives the parts of a loop's body loops of their own", loops::nests::distribute::run)
        .with_options(&[LOOP, FORCE])
        .after(CLOSED),
    Pass::new("loop-peel", "Writes out a loop's first trips before it", loops::peel::run)
        .with_options(loops::peel::OPTIONS)
        .after(CLOSED),
    Pass::new("loop-unswitch", "Moves a test that no trip changes before copies of its loop", loops::unswitch::run)
        .with_options(&[LOOP, FORCE])
        .after(CLOSED),
    Pass::new("loop-vectorize", "Does several trips at once, in the lanes of vectors", loops::vectorize::run)
        .with_options(loops::vectorize::OPTIONS)
        .after(ROTATED),
    Pass::new("loop-reduce", "Turns products of a loop's counter into running sums", loops::reduce::run)
        .with_options(&[LOOP])
        .after(CLOSED),
    Pass::new("indvars", "Widens counters, and computes what they are after their loop", loops::indvars::run)
        .with_options(&[LOOP])
        .after(CLOSED),
    Pass::new("float-iv", "Turns a floating-point counter into an integer one", loops::float_iv::run)
        .with_options(&[LOOP, FORCE])
        .after(SIMPLIFIED),
    Pass::new("hardware-loops", "Counts a loop's trips in a count register, as PowerPC does", loops::hardware::run)
        .with_options(&[LOOP, FORCE])
        .after(ROTATED),
    Pass::new("loop-bogus-cf", "Obfuscates a loop with an exit that is never taken", loops::bogus::run)
        .with_options(loops::bogus::OPTIONS)
        .after(CLOSED),
    Pass::new("loop-extract", "Moves a loop into a function of its own", loops::extract::run)
        .with_options(&[LOOP, FORCE])
        .after(CLOSED),
    Pass::new("loop-pipeline", "Splits a loop into stages that feed one another through queues", loops::pipeline::run)
        .with_options(loops::pipeline::OPTIONS)
        .after(CLOSED),
    Pass::new(
        "flatten-cfg",
        "Merges branches into one, on the `and` or `or` of their conditions",
        scalar::flatten::run,
    )
    .with_options(&[FORCE])
    .after(&["mem2reg"]),
    Pass::new("inline", "Puts each callee's body in the place of its call", calls::inline::run)
        .with_options(calls::OPTIONS)
        .after(&["mem2reg"])
        .over(Scope::Callees),
    Pass::new(
        "specialize",
        "Copies a callee for each set of constant arguments, and folds them",
        calls::specialize::run,
    )
    .with_options(calls::OPTIONS)
    .after(&["mem2reg"])
    .over(Scope::Callees),
    Pass::new(
        "fold-const-loads",
        "Folds loads from constant globals, and removes calls that do nothing",
        memory::const_loads::run,
    )
    .with_options(&[FORCE])
    .after(&["mem2reg"])
    .over(Scope::Callees),
    Pass::new("lower-gep", "Spells out `getelementptr` as arithmetic on integers", memory::lower_gep::run)
        .after(&["mem2reg"]),
    Pass::new("slice", "Keeps only what a value depends on, or reports what it can affect", slice::run)
        .with_options(slice::OPTIONS),
    Pass::new(
        "assume",
        "Records your promise that pointers do not overlap, or that floats may be regrouped",
        memory::assume::run,
    )
    .with_options(memory::assume::OPTIONS),
    Pass::new(
        "map-cpu-state",
        "Gives each field of an emulator's CPU struct a variable of its own",
        memory::cpu_state::run,
    )
    .with_options(memory::cpu_state::OPTIONS)
    .after(&["mem2reg"])
    .over(Scope::Module),
];
