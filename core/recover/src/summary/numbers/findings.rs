//! What one function shows of the values that may be numbers or addresses.

use std::collections::{BTreeMap, BTreeSet};

use liftlab_machine::Register;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Register(Register),
    /// By its offset from the stack pointer on entry.
    Slot(i64),
    Temporary(u16),
}

/// Where such a value comes from. `at` is the address of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    /// The stack pointer.
    Stack,
    /// An address beyond doubt, such as one that counts from the instruction.
    Address {
        at: u64,
        value: u64,
    },
    /// A constant that may be either, or the upper part of one.
    Constant {
        at: u64,
        value: u64,
    },
    Parameter(Place),
    Result {
        callee: u64,
    },
    /// A word of the file's data.
    Load {
        at: u64,
    },
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Uses: u16 {
        const ADDRESS = 1;
        const NUMBER = 1 << 1;
        /// A use that says nothing, or that may not be meant: what is left in a register is passed and returned too.
        const EITHER = 1 << 2;
        /// It goes out of sight just as it came, so that a use as a number elsewhere does not settle it.
        const UNSEEN = 1 << 3;
        /// As the first result.
        const RETURNED = 1 << 4;
        /// If it is an address, more of its object may be read than one fixed place: as text, or as anything.
        const READ_AS_TEXT = 1 << 5;
        const READ_FREELY = 1 << 6;
        /// Its sum with something else is an address, so one of the two is.
        const IN_ADDRESS = 1 << 7;
        /// It is used as an address where other values may arrive too. A tag may keep it from that use, as in a union.
        const SHARED_ADDRESS = 1 << 8;
        /// It is unchanged in a register at a call, but has had another use since it was put there.
        const LEFT_OVER = 1 << 9;
        /// It is used after it has been indexed or merged. This is only noted where an address may be an end or a start.
        const VARIED = 1 << 10;
        /// Its bits may decide a result: it is handed out, computed with, or compared with more than a null pointer.
        const OBSERVED = 1 << 11;
        /// If it is an address, its object may be read by loads that are not known as loads of that object.
        const READ_UNSEEN = 1 << 12;
    }
}

impl Uses {
    /// A use that it shares decides only if nothing else could tell the two readings apart.
    pub fn show_address(self) -> bool {
        self.contains(Uses::ADDRESS)
            || (self.contains(Uses::SHARED_ADDRESS) && !self.intersects(Uses::NUMBER | Uses::UNSEEN))
    }

    pub fn shared(self) -> Uses {
        if self.contains(Uses::ADDRESS) { (self - Uses::ADDRESS) | Uses::SHARED_ADDRESS } else { self }
    }
}

/// An origin that a value may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Trace {
    pub origin: Origin,
    /// Something has been added that may be the address, of which this would then be the index.
    pub is_summand: bool,
}

/// A large constant that is no address in the file's data, and the instruction that adds an index to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stray {
    pub at: u64,
    pub base: u64,
    /// The file keeps its relocations, and they show that it is a number.
    pub is_unrelocated: bool,
}

/// What a register, a temporary or a slot of the frame holds. Each part only grows where paths join.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Holding {
    pub traces: BTreeSet<Trace>,
    /// On some path it is plainly a number, and not the zero that is also a null pointer.
    pub may_be_number: bool,
    /// On some path it is a word of which nothing is known.
    pub may_be_unknown: bool,
    /// On some path it has changed since its origin.
    pub is_stepped: bool,
    /// The address that it counts from, on the first path that gives one.
    pub start: Option<u64>,
    /// It is not just that address on all paths.
    pub varies: bool,
    /// What it counts from instead, on the first path that gives one.
    pub stray: Option<Stray>,
}

impl Holding {
    pub fn unknown() -> Holding {
        Holding { may_be_unknown: true, ..Holding::default() }
    }

    pub fn number() -> Holding {
        Holding { may_be_number: true, ..Holding::default() }
    }

    pub fn of(origin: Origin) -> Holding {
        Holding { traces: BTreeSet::from([Trace { origin, is_summand: false }]), ..Holding::default() }
    }

    pub fn is_no_address(&self) -> bool {
        self.traces.is_empty() && !self.may_be_unknown
    }

    /// Whether anything changed.
    pub fn join(&mut self, other: &Holding) -> bool {
        let state =
            |it: &Holding| (it.traces.len(), it.may_be_number, it.may_be_unknown, it.is_stepped, it.start, it.varies);
        let before = state(self);
        self.varies |= other.varies || self.start != other.start;
        self.traces.extend(&other.traces);
        self.may_be_number |= other.may_be_number;
        self.may_be_unknown |= other.may_be_unknown;
        self.is_stepped |= other.is_stepped;
        self.start = self.start.or(other.start);
        let gains_stray = self.stray.is_none() && other.stray.is_some();
        self.stray = self.stray.or(other.stray);
        gains_stray || state(self) != before
    }

    /// What it shows if the value goes where nothing is known of its use. One variable has one nature on all paths.
    pub fn out_of_sight(&self) -> Uses {
        if self.may_be_number {
            Uses::NUMBER
        } else if self.is_stepped {
            Uses::EITHER | Uses::READ_FREELY
        } else {
            Uses::UNSEEN | Uses::READ_FREELY
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct DataLoad {
    pub start: u64,
    pub bytes: u64,
    /// It reads just there, and not at an index from there.
    pub is_direct: bool,
}

#[derive(Default)]
pub(super) struct Findings {
    pub uses: BTreeMap<Origin, Uses>,
    /// By the address of the instruction.
    pub loads: BTreeMap<u64, DataLoad>,
    /// Those of them whose word is read or written through before any branch, so that it surely is a pointer.
    pub followed: BTreeSet<u64>,
    /// Each origin with the whole addresses that are made of it.
    pub targets: BTreeSet<(Origin, u64)>,
    /// Each origin with the fixed places at which it is stored.
    pub variables: BTreeSet<(Origin, u64)>,
    /// The zeros with which unoptimized code may only scale an index.
    pub scalings: BTreeSet<Origin>,
    /// The first that may have been folded out of an address.
    pub stray_base: Option<Stray>,
    /// Values that may be used as addresses, and count from a stray base unless the other part of their sum is a pointer.
    stray_sums: Vec<Holding>,
    /// Values that are compared, so that both are addresses if one is.
    pub alike: Vec<(Holding, Holding)>,
    /// Values that are added, so that at most one is an address.
    pub unlike: Vec<(Holding, Holding)>,
}

impl Findings {
    pub fn uses_of(&self, origin: Origin) -> Uses {
        self.uses.get(&origin).copied().unwrap_or_default()
    }

    pub fn targets_of(&self, origin: Origin) -> impl Iterator<Item = u64> {
        self.targets.range((origin, 0)..=(origin, u64::MAX)).map(|&(_, target)| target)
    }

    pub fn variables_of(&self, origin: Origin) -> impl Iterator<Item = u64> {
        self.variables.range((origin, 0)..=(origin, u64::MAX)).map(|&(_, place)| place)
    }

    pub fn note(&mut self, holding: &Holding, mut uses: Uses) {
        let is_shared = holding.traces.len() > 1 || holding.may_be_number || holding.may_be_unknown;
        let as_address = Uses::ADDRESS | Uses::SHARED_ADDRESS;
        if holding.stray.is_some() && uses.intersects(as_address) {
            self.stray_sums.push(holding.clone());
            uses -= as_address;
        }
        for trace in &holding.traces {
            let mut own = if is_shared { uses.shared() } else { uses };
            if trace.is_summand && uses.intersects(as_address | Uses::RETURNED) {
                own = (uses - as_address - Uses::RETURNED) | Uses::EITHER;
                own.set(Uses::IN_ADDRESS, uses.intersects(as_address));
            }
            *self.uses.entry(trace.origin).or_default() |= own;
        }
    }

    /// The value is meant to go where nothing is known of its use, and is not just left in a register.
    pub fn hand_out(&mut self, holding: &Holding) {
        self.note(holding, Uses::OBSERVED | Uses::READ_UNSEEN);
        self.doubt_stray(holding);
    }

    /// The value may be used as an address elsewhere.
    pub fn doubt_stray(&mut self, holding: &Holding) {
        if holding.stray.is_some_and(|stray| !stray.is_unrelocated) {
            self.stray_sums.push(holding.clone());
        }
    }

    /// Draws the conclusions from comparisons and sums. The first are taken in the order of the code, and back again.
    pub fn conclude(&mut self) {
        let alike = std::mem::take(&mut self.alike);
        for (a, b) in alike.iter().chain(alike.iter().rev()) {
            if self.is_address(a) {
                self.note(b, Uses::ADDRESS);
            }
            if self.is_address(b) {
                self.note(a, Uses::ADDRESS);
            }
        }
        for (a, b) in &alike {
            for (counter, other) in [(a, b), (b, a)] {
                // Any other word may be a pointer that is only hashed here.
                let is_constant = |trace: &Trace| matches!(trace.origin, Origin::Constant { .. });
                let is_counter = !counter.traces.is_empty() && counter.traces.iter().all(is_constant);
                if is_counter && self.is_number(counter) && !self.is_address(counter) {
                    self.note(other, Uses::NUMBER);
                }
            }
        }
        for (a, b) in std::mem::take(&mut self.unlike) {
            if self.is_address(&a) {
                self.note(&b, Uses::NUMBER);
            } else if self.is_number(&a) && b.traces.iter().all(|it| self.uses_of(it.origin).contains(Uses::IN_ADDRESS))
            {
                self.note(&b, Uses::ADDRESS);
            }
        }
        for sum in std::mem::take(&mut self.stray_sums) {
            if !self.is_address(&sum) {
                self.stray_base = self.stray_base.or(sum.stray);
            }
        }
    }

    fn is_number(&self, holding: &Holding) -> bool {
        let shows_it = |uses: Uses| uses.contains(Uses::NUMBER) && !uses.contains(Uses::SHARED_ADDRESS);
        !holding.may_be_unknown && holding.traces.iter().all(|trace| shows_it(self.uses_of(trace.origin)))
    }

    fn is_address(&self, holding: &Holding) -> bool {
        let shows_it = |trace: &Trace| self.uses_of(trace.origin).show_address();
        !holding.may_be_number && holding.traces.iter().any(shows_it)
    }
}
