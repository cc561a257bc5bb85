//! The one table of passes. It feeds the command line's help, the page's palette, the manual and the tests.

use crate::{Context, OptionSpec, Refusal, loops, scalar};

#[derive(Clone, Copy, Debug)]
pub struct Pass {
    pub name: &'static str,
    /// One line on what it does.
    pub summary: &'static str,
    pub options: &'static [OptionSpec],
    /// The passes that run first, in this order. What they did to a function is undone if this pass leaves it alone.
    pub prerequisites: &'static [&'static str],
    /// Transforms one function. After a refusal its edits are undone.
    pub run: fn(&mut Context) -> Result<(), Refusal>,
}

impl Pass {
    /// A pass without options or prerequisites.
    pub const fn new(name: &'static str, summary: &'static str, run: fn(&mut Context) -> Result<(), Refusal>) -> Self {
        Self { name, summary, options: &[], prerequisites: &[], run }
    }

    pub const fn with_options(self, options: &'static [OptionSpec]) -> Self {
        Self { options, ..self }
    }

    pub const fn after(self, prerequisites: &'static [&'static str]) -> Self {
        Self { prerequisites, ..self }
    }

    /// The built-in pass of this name.
    pub fn named(name: &str) -> Option<Pass> {
        PASSES.iter().copied().find(|pass| pass.name == name)
    }
}

pub static PASSES: &[Pass] = &[
    Pass::new("mem2reg", "Turns local variables in memory into SSA values", scalar::mem2reg::run),
    Pass::new("instcombine", "Rewrites instructions into simpler ones, by a table of rules", scalar::instcombine::run),
    Pass::new("gvn", "Reuses values that were already computed, loaded or stored", scalar::gvn::run),
    Pass::new("licm", "Moves what is the same on every trip out of its loop", scalar::licm::run)
        .with_options(&[loops::LOOP])
        .after(&["mem2reg", "loop-simplify"]),
    Pass::new(
        "simplifycfg",
        "Decides constant branches, merges blocks and turns small ifs into selects",
        scalar::simplifycfg::run,
    ),
    Pass::new("dce", "Deletes instructions whose results nothing needs", scalar::dce::run),
    Pass::new("loop-simplify", "Gives each loop a preheader, one latch and exits of its own", loops::simplify::run)
        .with_options(&[loops::LOOP]),
    Pass::new("lcssa", "Makes every value leave its loop through a phi", loops::lcssa::run)
        .with_options(&[loops::LOOP]),
    Pass::new("loop-rotate", "Moves a loop's test from its top to its bottom, behind a guard", loops::rotate::run)
        .with_options(&[loops::LOOP])
        .after(&["mem2reg", "loop-simplify", "lcssa"]),
    Pass::new("loop-unroll", "Copies a loop's body, to do several trips or all of them at once", loops::unroll::run)
        .with_options(loops::unroll::OPTIONS)
        .after(&["mem2reg", "loop-simplify", "lcssa", "loop-rotate"]),
];
