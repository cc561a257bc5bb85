//! The value of each register at one point of a function.

use super::values::Value;
use liftlab_machine::{Register, Registers};
use smallvec::SmallVec;

/// Little is known of most registers, so they are kept in sets, and only the rest in a list. A register that is in
/// neither is `Opaque`.
#[derive(Debug)]
pub(super) struct RegisterValues {
    /// Those that hold what they held on entry.
    unchanged: Registers,
    computed: Registers,
    listed: Registers,
    list: SmallVec<[(Register, Value); 4]>,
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
        if self.listed.contains(register)
            && let Some(&(_, value)) = self.list.iter().find(|entry| entry.0 == register)
        {
            value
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

    #[inline(always)]
    pub fn set_computed(&mut self, register: Register) {
        if !self.computed.contains(register) {
            self.set(register, Value::Computed);
        }
    }

    fn list(&mut self, register: Register, value: Value) {
        self.listed.insert(register);
        match self.list.iter_mut().find(|entry| entry.0 == register) {
            Some(entry) => entry.1 = value,
            None => self.list.push((register, value)),
        }
    }

    fn unlist(&mut self, register: Register) {
        let index = self.list.iter().position(|entry| entry.0 == register).expect("the register is listed");
        self.list.swap_remove(index);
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
        let mut differing = listed - (self.listed & other.listed);
        for (register, value) in &self.list {
            if other.list.iter().find(|entry| entry.0 == *register).is_some_and(|entry| entry.1 != *value) {
                differing.insert(*register);
            }
        }
        for register in differing.iter() {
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
