//! The value of each register at one point of a function.

use super::values::Value;
use crate::guest::{Register, Registers};
use smallvec::SmallVec;

/// Little is known of most registers, so they are kept in sets, and only the rest in a list. A register that is in
/// neither is `Opaque`.
#[derive(Clone, Debug)]
pub(super) struct RegisterValues {
    /// Those that hold what they held on entry.
    unchanged: Registers,
    computed: Registers,
    listed: Registers,
    list: SmallVec<[(Register, Value); 6]>,
}

impl RegisterValues {
    pub fn unchanged(all: Registers) -> RegisterValues {
        RegisterValues { unchanged: all, computed: Registers::NONE, listed: Registers::NONE, list: SmallVec::new() }
    }

    #[inline]
    pub fn get(&self, register: Register) -> Value {
        if self.listed.contains(register) {
            self.list.iter().find(|entry| entry.0 == register).expect("the register is listed").1
        } else if self.unchanged.contains(register) {
            Value::Entry(register)
        } else if self.computed.contains(register) {
            Value::Computed
        } else {
            Value::Opaque
        }
    }

    #[inline]
    pub fn set(&mut self, register: Register, value: Value) {
        self.forget(Registers::of(&[register]));
        match value {
            Value::Opaque => {}
            Value::Computed => self.computed.insert(register),
            Value::Entry(own) if own == register => self.unchanged.insert(register),
            _ => {
                self.listed.insert(register);
                self.list.push((register, value));
            }
        }
    }

    #[inline]
    pub fn forget(&mut self, registers: Registers) {
        self.unchanged = self.unchanged - registers;
        self.computed = self.computed - registers;
        if !(self.listed & registers).is_empty() {
            self.listed = self.listed - registers;
            self.list.retain(|entry| !registers.contains(entry.0));
        }
    }

    /// Whether anything changed.
    pub fn join(&mut self, other: &RegisterValues) -> bool {
        let (listed, mut changed) = (self.listed | other.listed, false);
        for register in listed.iter() {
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
