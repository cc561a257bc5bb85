//! Where a calling convention puts each argument.

use crate::{Abi, BothKinds, Guest, Register, Registers, Varargs};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Register(Register),
    /// An offset from the stack pointer at the call.
    Stack(i64),
    /// That of a filler.
    Nowhere,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An integer as wide as its location.
    Word,
    Int,
    Pointer,
    /// A pointer to where the result goes, in a register that is kept for that.
    ResultAddress,
    /// That register in a function which may return in registers instead.
    PossibleResultAddress,
    Single,
    Double,
    /// A float register together with its upper half.
    Vector,
    /// So many words or doubles that mean nothing, and only move the next argument to its place.
    IntegerFiller(u16),
    FloatFiller(u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub location: Location,
    pub kind: Kind,
}

impl Slot {
    pub fn of(abi: &Abi, register: Register) -> Slot {
        let kind = if abi.float_registers.contains(register) { Kind::Double } else { Kind::Word };
        Slot { location: Location::Register(register), kind }
    }

    pub fn registers(&self) -> impl Iterator<Item = Register> + use<> {
        let upper = self.register().filter(|_| self.kind == Kind::Vector).map(|lower| Register(lower.0 + 1));
        self.register().into_iter().chain(upper)
    }

    pub fn register(&self) -> Option<Register> {
        if let Location::Register(register) = self.location { Some(register) } else { None }
    }
}

/// Hands out the places of a call's arguments, from the first to the last.
pub struct Assignment {
    guest: &'static Guest,
    pub slots: Vec<Slot>,
    /// How many places of integers have been used or skipped, on the stack too.
    pub integers: usize,
    pub floats: usize,
}

/// The place of the integer argument with this index.
pub fn integer_slot(guest: &Guest, index: usize, kind: Kind) -> Slot {
    let (registers, word) = (guest.abi.integer_arguments, guest.word_bytes() as i64);
    let on_stack = || Location::Stack(guest.abi.stack_arguments + (index - registers.len()) as i64 * word);
    Slot { location: registers.get(index).map_or_else(on_stack, |&register| Location::Register(register)), kind }
}

impl Assignment {
    pub fn new(guest: &'static Guest) -> Assignment {
        Assignment { guest, slots: Vec::new(), integers: 0, floats: 0 }
    }

    pub fn named(&mut self, kind: Kind) {
        let abi = &self.guest.abi;
        if abi.quirks.positional {
            self.floats = self.integers;
        }
        let may_use_float_register = !abi.floats_take_integer_places || self.slots.len() == self.floats;
        match abi.float_arguments.get(self.floats) {
            Some(&register) if matches!(kind, Kind::Single | Kind::Double) && may_use_float_register => {
                self.slots.push(Slot { location: Location::Register(register), kind });
                self.floats += 1;
                self.integers += usize::from(abi.quirks.positional);
                if abi.floats_take_integer_places {
                    self.integers =
                        if kind == Kind::Double { self.integers.next_multiple_of(2) + 2 } else { self.integers + 1 };
                }
            }
            _ => self.as_integer(kind),
        }
    }

    /// An integer of two words.
    pub fn pair(&mut self) {
        if self.guest.abi.has_home_area() || self.integers >= self.guest.abi.integer_arguments.len() {
            // It is aligned wherever its place is one on the stack.
            self.as_integer(Kind::Double);
        } else {
            self.as_integer(Kind::Word);
            self.as_integer(Kind::Word);
        }
    }

    /// An argument in the place of `...`.
    pub fn unnamed(&mut self, kind: Kind) {
        self.begin_unnamed();
        if self.unnamed_use_float_registers() { self.named(kind) } else { self.as_integer(kind) }
    }

    pub fn begin_unnamed(&mut self) {
        if self.guest.abi.quirks.unnamed_on_stack {
            self.integers = self.integers.max(self.guest.abi.integer_arguments.len());
        }
    }

    pub fn unnamed_use_float_registers(&self) -> bool {
        self.guest.abi.varargs != Varargs::Contiguous && !self.guest.abi.quirks.unnamed_on_stack
    }

    /// On a guest of 32 bits, a double takes an aligned pair of places.
    fn as_integer(&mut self, kind: Kind) {
        if kind == Kind::Double && self.guest.isa.bits == 32 {
            let words = 2 + self.integers % 2;
            return (0..words).for_each(|_| self.as_integer(Kind::Word));
        }
        self.slots.push(integer_slot(self.guest, self.integers, kind));
        self.integers += 1;
    }

    /// One register for each position, where each has its own.
    pub fn by_position(
        guest: &'static Guest,
        count: usize,
        is_float: impl Fn(Register, Register) -> bool,
    ) -> Assignment {
        let mut places = Assignment::new(guest);
        for (&integer, &float) in guest.abi.integer_arguments.iter().zip(guest.abi.float_arguments).take(count) {
            places.named(if is_float(integer, float) { Kind::Double } else { Kind::Word });
        }
        places
    }

    /// The float arguments that come first where they take the places of integers. A float's size shows only in where
    /// the next argument lies, so the `integers` that are known to be arguments decide it.
    pub fn leading_floats(guest: &'static Guest, has_second: bool, integers: Registers) -> Assignment {
        let is_used = |index: usize| integers.contains(guest.abi.integer_arguments[index]);
        let kinds: &[Kind] = match has_second {
            false if is_used(1) => &[Kind::Single],
            false => &[Kind::Double],
            true if is_used(2) => &[Kind::Single, Kind::Single],
            true if is_used(3) => &[Kind::Double, Kind::Single],
            true => &[Kind::Double, Kind::Double],
        };
        let mut places = Assignment::new(guest);
        kinds.iter().for_each(|&kind| places.named(kind));
        places
    }
}

/// The convention assigns registers in order, so one that is used takes those before it along.
pub fn up_to_last(order: &[Register], used: Registers) -> &[Register] {
    &order[..order.iter().rposition(|&register| used.contains(register)).map_or(0, |last| last + 1)]
}

pub fn in_order(abi: &Abi, integers: &[Register], floats: &[Register], used: Registers) -> Vec<Slot> {
    // Most callers add a few more.
    let mut slots = Vec::with_capacity(integers.len() + floats.len());
    for list in [integers, floats] {
        slots.extend(up_to_last(list, used).iter().map(|&register| Slot::of(abi, register)));
    }
    slots
}

/// Makes a vector of each double whose register's upper half is among these.
pub fn widen(abi: &Abi, slots: &mut [Slot], upper_halves: Registers) {
    for slot in slots {
        let upper = slot.register().and_then(|register| abi.upper_half_of(register));
        if slot.kind == Kind::Double && upper.is_some_and(|upper| upper_halves.contains(upper)) {
            slot.kind = Kind::Vector;
        }
    }
}

pub fn registers(slots: &[Slot]) -> Registers {
    let mut all = Registers::NONE;
    for slot in slots {
        let own = Registers::from(slot.register());
        all |= if slot.kind == Kind::Vector { own | own.above() } else { own };
    }
    all
}

/// Every argument register of both kinds, and then the integers on the stack that are among `integers`.
pub fn of_both_kinds(abi: &Abi, convention: BothKinds, integers: &[Slot]) -> Vec<Slot> {
    let filler = |kind| Slot { location: Location::Nowhere, kind };
    let mut slots: Vec<Slot> = abi.integer_arguments.iter().map(|&register| Slot::of(abi, register)).collect();
    if convention.floats_before > 0 {
        slots.push(filler(Kind::FloatFiller(convention.floats_before)));
    }
    slots.extend(abi.float_arguments.iter().map(|&register| Slot::of(abi, register)));
    let on_stack: Vec<Slot> = integers.iter().copied().filter(|slot| slot.register().is_none()).collect();
    // Even without arguments on the stack a callee needs its home area, which on MIPS only the filler makes.
    if abi.floats_take_integer_places || !on_stack.is_empty() {
        slots.push(filler(Kind::IntegerFiller(convention.integers_between)));
    }
    slots.extend(on_stack);
    slots
}
