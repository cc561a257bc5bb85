//! A guest's CPU state: a struct of arrays of registers.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// A field of the CPU state, numbered through all banks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Register(pub u16);

/// An array of registers of one width, which is a power of two and at least 8.
#[derive(Debug)]
pub struct Bank {
    pub bits: u16,
    pub names: &'static [&'static str],
}

/// The banks in order, each at its natural alignment. `env` points at the first.
#[derive(Clone, Copy, Debug)]
pub struct State {
    pub banks: &'static [Bank],
}

impl State {
    pub fn count(&self) -> usize {
        self.banks.iter().map(|bank| bank.names.len()).sum()
    }

    pub fn all(&self) -> Registers {
        Registers::ranges(&[(0, self.count() as u16 - 1)])
    }

    pub fn registers(&self) -> impl Iterator<Item = Register> + use<> {
        (0..self.count() as u16).map(Register)
    }

    pub fn name(&self, register: Register) -> &'static str {
        let (bank, index, _) = self.locate(register);
        bank.names[index]
    }

    pub fn bits(&self, register: Register) -> u16 {
        self.locate(register).0.bits
    }

    pub fn offset(&self, register: Register) -> u64 {
        self.locate(register).2
    }

    /// The registers that an access to the state touches, each with whether the access covers all of it.
    pub fn overlapping(&self, offset: i32, bits: u16) -> impl Iterator<Item = (Register, bool)> {
        let (start, end) = (i64::from(offset), i64::from(offset) + i64::from(bits / 8));
        let (mut number, mut offset) = (0, 0u64);
        self.banks.iter().flat_map(move |bank| {
            let (size, count) = (i64::from(bank.bits / 8), bank.names.len() as i64);
            let (first, base) = (number, offset.next_multiple_of(size as u64) as i64);
            (number, offset) = (first + count, (base + size * count) as u64);
            let touched = (start - base).div_euclid(size).max(0)..(end - base + size - 1).div_euclid(size).min(count);
            touched.map(move |index| {
                let at = base + size * index;
                (Register((first + index) as u16), start <= at && at + size <= end)
            })
        })
    }

    fn locate(&self, register: Register) -> (&Bank, usize, u64) {
        let (mut index, mut offset) = (usize::from(register.0), 0u64);
        for bank in self.banks {
            let size = u64::from(bank.bits / 8);
            offset = offset.next_multiple_of(size);
            if index < bank.names.len() {
                return (bank, index, offset + size * index as u64);
            }
            index -= bank.names.len();
            offset += size * bank.names.len() as u64;
        }
        unreachable!("a guest names only its own registers")
    }
}

/// A set of registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Registers(u128);

/// The set of each register alone. Looking one up is several times faster than shifting 128 bits.
static BITS: [u128; 128] = {
    let (mut bits, mut index) = ([0; 128], 0);
    while index < bits.len() {
        bits[index] = 1 << index;
        index += 1;
    }
    bits
};

#[inline(always)]
fn bit(register: Register) -> u128 {
    BITS[usize::from(register.0) % BITS.len()]
}

impl Registers {
    pub const NONE: Registers = Registers(0);
    pub const ALL: Registers = Registers(u128::MAX);

    /// The registers of these inclusive ranges of numbers.
    pub const fn ranges(ranges: &[(u16, u16)]) -> Registers {
        let (mut set, mut index) = (0, 0);
        while index < ranges.len() {
            let (first, last) = ranges[index];
            set |= (u128::MAX << first) & (u128::MAX >> (127 - last));
            index += 1;
        }
        Registers(set)
    }

    /// This many registers, from the first on, skipping one each time.
    pub const fn every_other(first: Register, count: u16) -> Registers {
        Registers(((u128::MAX / 3) >> (128 - 2 * count as u32)) << first.0)
    }

    pub const fn union(self, other: Registers) -> Registers {
        Registers(self.0 | other.0)
    }

    #[inline]
    pub fn of(registers: &[Register]) -> Registers {
        registers.iter().copied().collect()
    }

    #[inline]
    pub fn contains(self, register: Register) -> bool {
        self.0 & bit(register) != 0
    }

    /// Each register's successor in the numbering, and its predecessor.
    #[inline]
    pub(crate) fn above(self) -> Registers {
        Registers(self.0 << 1)
    }

    #[inline]
    pub(crate) fn below(self) -> Registers {
        Registers(self.0 >> 1)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn intersects(self, other: Registers) -> bool {
        self.0 & other.0 != 0
    }

    pub fn count(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Adds some, and says whether any was new.
    pub fn grow(&mut self, more: Registers) -> bool {
        let before = *self;
        *self |= more;
        *self != before
    }

    #[inline]
    pub fn insert(&mut self, register: Register) {
        self.0 |= bit(register);
    }

    #[inline]
    pub fn remove(&mut self, register: Register) {
        self.0 &= !bit(register);
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Register> {
        let mut left = self.0;
        std::iter::from_fn(move || {
            let lowest = (left != 0).then(|| Register(left.trailing_zeros() as u16))?;
            left &= left - 1;
            Some(lowest)
        })
    }
}

impl From<Option<Register>> for Registers {
    #[inline]
    fn from(register: Option<Register>) -> Registers {
        register.into_iter().collect()
    }
}

impl FromIterator<Register> for Registers {
    fn from_iter<I: IntoIterator<Item = Register>>(registers: I) -> Registers {
        Registers(registers.into_iter().fold(0, |set, register| set | bit(register)))
    }
}

impl BitOr for Registers {
    type Output = Registers;
    fn bitor(self, other: Registers) -> Registers {
        Registers(self.0 | other.0)
    }
}

impl BitOrAssign for Registers {
    fn bitor_assign(&mut self, other: Registers) {
        self.0 |= other.0;
    }
}

impl BitAnd for Registers {
    type Output = Registers;
    fn bitand(self, other: Registers) -> Registers {
        Registers(self.0 & other.0)
    }
}

impl Sub for Registers {
    type Output = Registers;
    fn sub(self, other: Registers) -> Registers {
        Registers(self.0 & !other.0)
    }
}
