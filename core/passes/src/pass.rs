//! What a pass is: a name, its options, what runs before it, and a function.

use liftlab_analysis::Loop;
use liftlab_ir::Module;

use crate::{Context, OptionSpec, Refusal};

pub(crate) type Transform = fn(&mut Context) -> Result<(), Refusal>;

/// Picks some loops of a function.
pub(crate) type LoopFilter = fn(&Module, &Loop) -> bool;

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Pass<Run = Transform> {
    pub name: &'static str,
    /// One line on what it does.
    pub summary: &'static str,
    pub options: &'static [OptionSpec],
    /// The passes that run first, in this order. What they did to a function is undone if this pass leaves it alone.
    pub prerequisites: &'static [&'static str],
    /// Transforms one function. After a refusal its edits are undone.
    pub run: Run,
    pub(crate) scope: Scope,
    /// The loops that `lcssa` and `loop-rotate` take as its prerequisites, if not all.
    pub(crate) rotates_only: Option<LoopFilter>,
}

/// How far a pass looks beyond the function that it is given.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Scope {
    Function,
    /// It reads the bodies of callees, so they get the prerequisites too, and are transformed before their callers.
    Callees,
    /// It runs just once, and changes every function that it has to.
    Module,
}

impl<Run> Pass<Run> {
    /// A pass over the whole module, for [`crate::run_informed`].
    #[doc(hidden)]
    pub const fn informed(name: &'static str, summary: &'static str, run: Run) -> Self {
        Self { name, summary, options: &[], prerequisites: &[], run, scope: Scope::Module, rotates_only: None }
    }
}

impl Pass {
    /// A pass without options or prerequisites.
    pub const fn new(name: &'static str, summary: &'static str, run: fn(&mut Context) -> Result<(), Refusal>) -> Self {
        Self { name, summary, options: &[], prerequisites: &[], run, scope: Scope::Function, rotates_only: None }
    }

    pub const fn with_options(self, options: &'static [OptionSpec]) -> Self {
        Self { options, ..self }
    }

    pub const fn after(self, prerequisites: &'static [&'static str]) -> Self {
        Self { prerequisites, ..self }
    }

    pub(crate) const fn rotating_only(self, filter: LoopFilter) -> Self {
        Self { rotates_only: Some(filter), ..self }
    }

    pub(crate) const fn over(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }
}
