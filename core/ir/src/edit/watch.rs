//! Learning what some edits have touched, without the cost of a journal.

use super::change::Change;
use crate::{Editor, Inst};

/// Both lists are in the order of the edits, and may have repeats and erased instructions.
#[derive(Default)]
pub struct Affected {
    /// The instructions that were made, changed, moved or erased.
    pub changed: Vec<Inst>,
    /// Those that lost a use.
    pub abandoned: Vec<Inst>,
}

impl Affected {
    /// Takes note of a change that has just been applied, and so holds what it replaced.
    #[inline(always)]
    pub(super) fn note(&mut self, change: &Change) {
        match *change {
            Change::Operand(at, (old, _)) => {
                self.changed.push(at.user);
                self.abandoned.extend(old.as_inst());
            }
            Change::LastOperand(inst, old) => {
                self.changed.push(inst);
                self.abandoned.extend(old.and_then(|(old, _)| old.as_inst()));
            }
            Change::Definition(inst, _) | Change::InstSlot(inst, _) => self.changed.push(inst),
            _ => {}
        }
    }
}

impl Editor {
    /// Makes some edits, and says which instructions they affected.
    pub fn watch(&mut self, work: impl FnOnce(&mut Editor)) -> Affected {
        let outer = self.affected.replace(Affected::default());
        work(self);
        let affected = std::mem::replace(&mut self.affected, outer).expect("only `watch` ends a watch");
        if let Some(outer) = &mut self.affected {
            outer.changed.extend(&affected.changed);
            outer.abandoned.extend(&affected.abandoned);
        }
        affected
    }

    /// Grows with every edit, so two readings tell whether anything was edited between them.
    pub fn edit_count(&self) -> u64 {
        self.edit_count
    }

    /// For an instruction that was made, changed or erased without a [`Change`].
    #[inline(always)]
    pub(super) fn note_changed(&mut self, inst: Inst) {
        self.edit_count += 1;
        if let Some(affected) = &mut self.affected {
            affected.changed.push(inst);
        }
    }
}
