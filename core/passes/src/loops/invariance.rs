//! Values that a loop computes anew on each trip, although they are always the same.

use liftlab_analysis::Loop;
use liftlab_ir::{Inst, Module, OrderedSet, Value};

/// No longer computation is looked at, which keeps the search for each value short.
const LONGEST: usize = 64;

/// The instructions of the loop that an invariant value is computed by, each after its operands. They cannot fail, so they
/// may run before the loop. `None` if the value may vary.
pub(crate) fn invariant_computation(module: &Module, the_loop: &Loop, value: Value) -> Option<OrderedSet<Inst>> {
    let mut ordered = OrderedSet::default();
    let in_loop = |value: &Value| value.as_inst().filter(|_| the_loop.defines(module, *value));
    let mut pending = Vec::from_iter(in_loop(&value));
    while let Some(&inst) = pending.last() {
        if !module.is_speculatable(inst) || ordered.len() + pending.len() > LONGEST {
            return None;
        }
        match module.operands(inst).iter().filter_map(in_loop).find(|operand| !ordered.contains(operand)) {
            Some(operand) => pending.push(operand),
            None => ordered.extend(pending.pop()),
        }
    }
    Some(ordered)
}
