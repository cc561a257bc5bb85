//! Taking back the room of erased instructions, where no journal could revive them.
//!
//! A lifter makes six instructions for each that is left in the end. If it builds and reduces one function at a time,
//! all of those lie at the end of the module's tables. The survivors are then moved down, in the order of their text,
//! and the next function uses the rest of the room again, while that is still in the processor's cache.

use crate::survivors::Survivors;
use crate::{Editor, Global, Value};

/// How long the module's tables were at some moment.
#[derive(Clone, Copy)]
pub struct Mark {
    insts: usize,
    operands: usize,
    origins: usize,
}

impl Editor {
    pub fn mark(&self) -> Mark {
        Mark { insts: self.insts.len(), operands: self.operands.slot_count(), origins: self.origins.distinct_count() }
    }

    /// Forgets the erased instructions of a function, and gives the others new handles. Their origins lose their parents.
    ///
    /// Its whole body must have been made since the mark, and no other body may have changed. Nobody may still hold one
    /// of its instructions, so there must be no checkpoint and no patch.
    pub fn compact(&mut self, function: Global, mark: Mark) {
        assert!(!self.is_journalling(), "a journal needs its handles");
        let module = &mut self.module;
        let mut body = Vec::with_capacity((module.insts.len() - mark.insts) / 2);
        module.body(function).for_each(|inst| body.push(inst));
        let survivors = Survivors::new(mark.insts..module.insts.len(), body);
        survivors.move_down(&mut module.insts, Clone::clone);
        module.inst_order.compact(&survivors);
        module.operands.compact(&survivors, mark.operands);
        module.origins.compact(&survivors, mark.origins);

        let owners = &mut module.local_scopes[function].owners;
        owners.retain(|_, owner| {
            let Value::Inst(old) = *owner else { return true };
            let Some(new) = survivors.find(old) else { return false };
            *owner = new.into();
            true
        });
    }
}
