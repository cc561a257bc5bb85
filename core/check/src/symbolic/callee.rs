//! What a callee's body shows that its attributes do not.

use liftlab_ir::meaning::Scalar as Kind;
use liftlab_ir::{Global, Inst, Module, Op, OrderedSet};

use super::{Execution, Leaf, RELAXING, Result, has_undef};

/// What a function may do, itself or in those that it calls. One without a body is taken to do neither.
#[derive(Clone, Copy, Default)]
pub(super) struct Habits {
    /// Two calls with the same operands may have different results.
    pub chooses: bool,
    /// It may call the function that is being run.
    pub calls_back: bool,
}

impl Habits {
    /// Of what is called through a pointer.
    pub const ANY: Habits = Habits { chooses: true, calls_back: true };
}

impl Execution<'_> {
    pub(super) fn habits_of(&mut self, callee: Global) -> Result<Habits> {
        let (module, key) = (self.module, (self.program.is_target, callee));
        if let Some(&known) = self.world.habits.get(&key) {
            return Ok(known);
        }
        let (mut habits, mut reached, mut next) = (Habits::default(), OrderedSet::from_iter([callee]), 0);
        while let Some(&function) = reached.get_index(next) {
            next += 1;
            for inst in module.body(function) {
                self.world.spend(1)?;
                habits.chooses |= may_choose(module, inst);
                match module.as_call(inst).map(|call| call.function()) {
                    Some(Some(inner)) => drop(reached.insert(inner)),
                    Some(None) => habits = Habits::ANY,
                    None => {}
                }
            }
        }
        habits.calls_back |= reached.contains(&self.program.function);
        self.world.habits.insert(key, habits);
        Ok(habits)
    }
}

/// An alloca has any address and starts with any contents, and a float may be any NaN.
fn may_choose(module: &Module, inst: Inst) -> bool {
    matches!(module.op(inst), Op::Freeze | Op::Alloca { .. })
        || module.flags(inst).intersects(RELAXING)
        || matches!(Leaf::of(module, module.type_of(inst)), Ok(Leaf { kind: Kind::Float(_), .. }))
        || module.operands(inst).iter().any(|&operand| has_undef(module, operand))
}
