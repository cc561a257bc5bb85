//! What a step learns of the whole module, once, and carries from one function to the next.

use std::cell::OnceCell;

use liftlab_analysis::CallGraph;
use liftlab_ir::{Global, Map, Module, Set, Value, referenced_globals};

use crate::Refusal;

/// A function, with the constants among its arguments.
pub(crate) type Instance = (Global, Vec<Option<Value>>);

#[derive(Default)]
pub(crate) struct Survey {
    /// The functions that the step works on.
    chosen: Vec<Global>,
    call_graph: OnceCell<CallGraph>,
    within_reach: OnceCell<Set<Global>>,
    sizes: OnceCell<Map<Global, u64>>,
    /// The callees whose bodies went into a change. What the prerequisites did to them stays.
    pub relied_on: Set<Global>,
    pub specializations: Map<Instance, Result<Global, Refusal>>,
    /// The functions that do nothing.
    pub idle: Option<Set<Global>>,
}

impl Survey {
    pub fn of(chosen: Vec<Global>) -> Self {
        Self { chosen, ..Self::default() }
    }

    pub fn call_graph(&self, module: &Module) -> &CallGraph {
        self.call_graph.get_or_init(|| CallGraph::new(module))
    }

    pub fn has_one_function(&self) -> bool {
        self.chosen.len() == 1
    }

    /// How many instructions a function has once all its calls but the recursive ones are written out.
    pub fn size_with_callees(&self, module: &Module, function: Global) -> u64 {
        let measure = || {
            let (graph, mut sizes) = (self.call_graph(module), Map::<Global, u64>::default());
            for &function in graph.bottom_up() {
                let callee = |inst| CallGraph::callee(module, inst).filter(|&callee| !graph.is_recursive(callee));
                let size = |inst| callee(inst).and_then(|callee| sizes.get(&callee).copied()).unwrap_or(1);
                sizes.insert(function, module.body(function).map(size).fold(0, u64::saturating_add));
            }
            sizes
        };
        self.sizes.get_or_init(measure).get(&function).copied().unwrap_or(0)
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
