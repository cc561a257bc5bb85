//! Counting what a run does, and telling its host of each access to memory.
//!
//! In a machine that is [watched](crate::Machine::watch), the decoder puts one more operation before each instruction that
//! is counted. The fast path stops at that, so a machine that is not watched pays nothing.

use liftlab_ir::{Inst, Op, Type, Value};

use super::{Engine, Next};
use crate::{Extent, Memory, Pointer, Touch};

impl Engine<'_> {
    pub(super) fn watch(&mut self, inst: Inst) -> Next {
        let (module, op) = (self.module, self.module.op(inst));
        if let Some(count) = self.state.tally.of(op) {
            *count += 1;
        }
        match (op, module.operands(inst)) {
            (Op::Load(_), &[from]) => self.watch_access(inst, from, module.type_of(inst), false),
            (Op::Store(_), &[value, to]) | (Op::AtomicRmw(..) | Op::CmpXchg(..), &[to, value, ..]) => {
                self.watch_access(inst, to, module.type_of(value), true);
            }
            _ => {}
        }
        self.frame_mut().pc += 1;
        Next::Instruction
    }

    fn watch_access(&mut self, inst: Inst, pointer: Value, ty: Type, is_write: bool) {
        let pointer = match self.position(pointer) {
            Some(position) => self.state.slots[position].unless_poison().map(|word| word.pointer()),
            None => self.program.image.definite_constant(&self.state.memory, pointer).and_then(|it| it.as_pointer()),
        };
        if let Some(pointer) = pointer {
            self.touch(inst, pointer, self.module.types.store_size(ty), is_write);
        }
    }

    /// An access that is out of bounds is left out, since it ends the run in place of happening.
    pub(super) fn touch(&mut self, inst: Inst, pointer: Pointer, bytes: u64, is_write: bool) {
        if !self.program.image.is_watched.get() {
            return;
        }
        let Some(allocation) = holder(&self.state.memory, pointer, bytes) else { return };
        let (code, slots) = (self.code(), &self.state.slots[self.frame().base..]);
        let bits_of = |value: Value| Some(slots.get(*code.slots.get(&value)? as usize)?.unless_poison()?.bits);
        let address = pointer.address;
        self.oracle.host.touch(&Touch { inst, address, bytes, is_write, allocation, bits_of: &bits_of });
    }
}

fn holder(memory: &Memory, pointer: Pointer, bytes: u64) -> Option<Extent> {
    let extent = memory.extent(pointer)?;
    let end = pointer.address.checked_sub(extent.start.address)?.checked_add(bytes)?;
    if end <= extent.size { Some(extent) } else { None }
}
