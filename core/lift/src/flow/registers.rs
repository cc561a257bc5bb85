//! The value of each register at one point of a function.

use super::values::Value;
use crate::guest::{Register, Registers};
use smallvec::SmallVec;

/// Little is known of most registers, so they are kept in sets, and only the rest in a list. A register that is in
/// neither is `Opaque`.
#[derive(Debug)]
pub(super) struct RegisterValues {
    /// Those that hold what they held on entry.
    unchanged: Registers,
    computed: Registers,
    listed: Registers,
    /// In the order of the registers.
    list: SmallVec<[Value; 4]>,
}

impl Clone for RegisterValues {
    /// Copies the list as a whole, which `SmallVec::clone` does not.
    fn clone(&self) -> RegisterValues {
        RegisterValues { list: SmallVec::from_slice(&self.list), ..*self }
    }
}

impl RegisterValues {
    pub fn unchanged(all: Registers) -> RegisterValues {
        RegisterValues { unchanged: all, computed: Registers::NONE, listed: Registers::NONE, list: SmallVec::new() }
    }

    #[inline]
    pub fn get(&self, register: Register) -> Value {
        if self.listed.contains(register) {
            self.list[self.listed.count_below(register)]
        } else if self.unchanged.contains(register) {
            Value::Entry(register)
        } else if self.computed.contains(register) {
            Value::Computed
        } else {
            Value::Opaque
        }
    }

    #[inline(always)]
    pub fn set(&mut self, register: Register, value: Value) {
        self.unchanged.remove(register);
        self.computed.remove(register);
        match value {
            Value::Opaque => {}
            Value::Computed => self.computed.insert(register),
            Value::Entry(own) if own == register => self.unchanged.insert(register),
            _ => return self.list(register, value),
        }
        if self.listed.contains(register) {
            self.unlist(register);
        }
    }

    fn list(&mut self, register: Register, value: Value) {
        let index = self.listed.count_below(register);
        if self.listed.contains(register) {
            self.list[index] = value;
        } else {
            self.listed.insert(register);
            self.list.insert(index, value);
        }
    }

    fn unlist(&mut self, register: Register) {
        self.list.remove(self.listed.count_below(register));
        self.listed.remove(register);
    }

    pub fn forget(&mut self, registers: Registers) {
        self.unchanged = self.unchanged - registers;
        self.computed = self.computed - registers;
        (self.listed & registers).iter().for_each(|register| self.unlist(register));
    }

    /// Whether anything changed.
    pub fn join(&mut self, other: &RegisterValues) -> bool {
        let (listed, mut changed) = (self.listed | other.listed, false);
        let are_alike = self.listed == other.listed && self.list == other.list;
        for register in if are_alike { Registers::NONE } else { listed }.iter() {
            let mine = self.get(register);
            let joined = mine.join(other.get(register));
            if joined != mine {
                self.set(register, joined);
                changed = true;
            }
        }
        let before = (self.unchanged, self.computed);
        self.unchanged = self.unchanged & (other.unchanged | listed);
        self.computed |= other.computed - listed;
        changed || before != (self.unchanged, self.computed)
    }
}
