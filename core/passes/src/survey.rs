//! What a step learns of the whole module, once, and carries from one function to the next.

use std::cell::OnceCell;

use liftlab_analysis::CallGraph;
use liftlab_ir::{Global, Module, Set, Value, referenced_globals};

#[derive(Default)]
pub(crate) struct Survey {
    /// The functions that the step works on.
    chosen: Vec<Global>,
    call_graph: OnceCell<CallGraph>,
    within_reach: OnceCell<Set<Global>>,
}

impl Survey {
    pub fn of(chosen: Vec<Global>) -> Self {
        Self { chosen, ..Self::default() }
    }

    pub fn call_graph(&self, module: &Module) -> &CallGraph {
        self.call_graph.get_or_init(|| CallGraph::new(module))
    }

    /// Whether a function that the step works on may call this one, by any route.
    pub fn is_within_reach(&self, module: &Module, function: Global) -> bool {
        let find = || {
            let insts = self.chosen.iter().flat_map(|&function| module.body(function));
            let mut pending: Vec<Value> = insts.flat_map(|inst| module.operands(inst)).copied().collect();
            let mut named = Vec::new();
            while let Some(value) = pending.pop() {
                named.extend(value.as_global());
                pending.extend(module.as_constant(value).into_iter().flat_map(|constant| constant.parts()));
            }
            referenced_globals(module, &named).into_iter().collect()
        };
        self.within_reach.get_or_init(find).contains(&function)
    }
}
