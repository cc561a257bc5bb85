//! The words in an executable's data that look like addresses.
//!
//! One is settled by the loads that read it, in any function. A function is in doubt if it may come to read one that is
//! not: at a fixed place, or in an object whose address it has, or in one that a pointer there leads to.
//!
//! A load that is used as a pointer does not quite settle a word, since in a union a tag may keep the word from that use.
//! So no load may give it another use, and its object may not go out of sight. Where that only cannot be ruled out, as
//! when an address is left in a register, the word has to point at something that has a name.

use std::collections::BTreeSet;
use std::ops::Range;

use liftlab_load::{Binary, SectionKind};

use super::super::refusal::{Reason, Refusal};
use super::findings::{DataLoad, Findings, Origin, Uses};
use super::{Nature, Survey};

/// In words. An element of a table seldom has a tenth as many.
const LARGEST_ELEMENT: u64 = 64;

pub(super) struct Words<'a> {
    binary: &'a Binary,
    survey: &'a Survey,
    /// The places that hold pointers, and those among them from which a load of one counts.
    pointers: BTreeSet<u64>,
    heads: BTreeSet<u64>,
    pub numbers: BTreeSet<u64>,
    /// The starts and ends of objects from which no open word can be reached.
    clear: BTreeSet<(u64, u64, Readers)>,
    /// A word that nothing settles, and that points at nothing with a name.
    unlikely_pointer: Option<u64>,
}

/// What may read an object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Readers {
    /// Loads that are each checked.
    Seen,
    Unseen,
}

impl<'a> Words<'a> {
    pub fn new(binary: &'a Binary, survey: &'a Survey) -> Words<'a> {
        let mut words = Words {
            binary,
            survey,
            pointers: BTreeSet::new(),
            heads: BTreeSet::new(),
            numbers: BTreeSet::new(),
            clear: BTreeSet::new(),
            unlikely_pointer: None,
        };
        let mut columns = BTreeSet::new();
        for (&function, findings) in &survey.by_function {
            for (&at, &load) in &findings.loads {
                match words.nature(function, at, load) {
                    Nature::Address if load.is_direct => _ = words.pointers.insert(load.start),
                    Nature::Address => _ = columns.insert(load.start),
                    Nature::Number if load.is_direct => words.numbers.extend(words.read_by(load)),
                    _ => {}
                }
            }
        }
        words.heads = &words.pointers | &columns;
        for start in columns {
            words.pointers.extend(words.column(start));
        }
        words.numbers = &words.numbers - &words.pointers;
        let is_open = |place: &u64| !words.pointers.contains(place) && !words.numbers.contains(place);
        let mut open = binary.seeming_pointers.iter().copied().filter(is_open);
        words.unlikely_pointer = open.find(|place| !words.is_named(binary.data_relocations[place].to.target));
        words
    }

    fn nature(&self, function: u64, at: u64, load: DataLoad) -> Nature {
        let origin = Origin::Load { at };
        let word = self.binary.guest.word_bytes();
        match self.survey.nature(function, origin) {
            _ if load.bytes < word => Nature::Number,
            _ if load.bytes > word => Nature::Open,
            Nature::Number if !self.survey.by_function[&function].uses_of(origin).contains(Uses::NUMBER) => {
                Nature::Open
            }
            nature => nature,
        }
    }

    /// The seeming pointers that a load at a fixed place overlaps.
    fn read_by(&self, load: DataLoad) -> impl Iterator<Item = u64> + use<'a> {
        let first = load.start.saturating_sub(self.binary.guest.word_bytes() - 1);
        self.binary.seeming_pointers.range(first..load.start.saturating_add(load.bytes)).copied()
    }

    /// The places that a load at an index reads. Its step is the least at which they all may be pointers.
    fn column(&self, start: u64) -> Vec<u64> {
        let binary = self.binary;
        let word = binary.guest.word_bytes();
        let may_be_pointer = |place: &u64| {
            binary.data_relocations.contains_key(place) || binary.read_number(*place, word as usize) == Some(0)
        };
        let object = self.object_at(start, false);
        if binary.owners_of(start).next().is_none() {
            return object.step_by(word as usize).take_while(may_be_pointer).collect();
        }
        for step in (1..=LARGEST_ELEMENT).map(|words| words * word) {
            let places = (object.start + (start - object.start) % step..object.end).step_by(step as usize);
            if places.clone().all(|place| may_be_pointer(&place)) {
                return places.collect();
            }
        }
        Vec::new()
    }

    /// Without a symbol, an object may reach up to the next one.
    fn object_at(&self, address: u64, may_be_text: bool) -> Range<u64> {
        let binary = self.binary;
        if let Some(symbol) = binary.owners_of(address).next() {
            return symbol.address..symbol.address.saturating_add(symbol.size);
        }
        let Some(section) = binary.section_at(address) else { return address..address };
        if may_be_text
            && section.kind == SectionKind::Constant
            && let Some(text) = self.text_at(address)
        {
            return text;
        }
        let next = binary.symbols_in(address + 1, section.end()).iter().find(|symbol| symbol.size > 0);
        address..next.map_or(section.end(), |symbol| symbol.address)
    }

    /// With its closing zero.
    fn text_at(&self, address: u64) -> Option<Range<u64>> {
        let bytes = self.binary.bytes_from(address);
        let is_text = |byte: &&u8| byte.is_ascii_whitespace() || **byte >= b' ';
        let length = bytes.iter().take_while(is_text).count();
        if bytes.get(length) == Some(&0) { Some(address..address + length as u64 + 1) } else { None }
    }

    pub fn check(&mut self, function: u64, findings: &Findings) -> Result<(), Refusal> {
        if self.binary.seeming_pointers.is_empty() {
            return Ok(());
        }
        for (&at, &load) in &findings.loads {
            self.check_load(function, at, load).map_err(|place| self.doubt(place, at))?;
        }
        for &(origin, target) in &findings.targets {
            let (Origin::Address { at, .. } | Origin::Constant { at, .. }) = origin else { continue };
            let uses = findings.uses_of(origin);
            if uses.intersects(Uses::READ_AS_TEXT | Uses::READ_FREELY)
                && self.survey.nature(function, origin) == Nature::Address
            {
                let object = self.object_at(target, !uses.contains(Uses::READ_FREELY));
                let readers = if uses.contains(Uses::READ_UNSEEN) { Readers::Unseen } else { Readers::Seen };
                self.check_object(object, readers).map_err(|place| self.doubt(place, at))?;
            }
        }
        Ok(())
    }

    /// Whether a symbol or a function begins at an address, or it lies in a string. A linker merges the ends of those.
    fn is_named(&self, address: u64) -> bool {
        let binary = self.binary;
        let is_constant = binary.section_at(address).is_some_and(|section| section.kind == SectionKind::Constant);
        let is_string = is_constant && binary.owners_of(address).next().is_none() && self.text_at(address).is_some();
        is_string || binary.is_code(address) || !binary.symbols_at(address).is_empty()
    }

    fn doubt(&self, place: u64, at: u64) -> Refusal {
        Reason::WordOrPointer(place, self.binary.data_relocations[&place].to.target).at(at)
    }

    /// The error is the place of a word that is open, here and below.
    fn check_load(&mut self, function: u64, at: u64, load: DataLoad) -> Result<(), u64> {
        let nature = self.nature(function, at, load);
        let findings = &self.survey.by_function[&function];
        let uses = findings.uses_of(Origin::Load { at });
        let is_mixed = nature == Nature::Address && uses.contains(Uses::NUMBER);
        // A caller or a reader that shows a pointer is the very use to which the word is handed.
        let is_surely_pointer = findings.followed.contains(&at) || (nature == Nature::Address && !uses.show_address());
        let may_be_number = load.bytes > self.binary.guest.word_bytes() || uses.contains(Uses::OBSERVED);
        let readers = if may_be_number && !is_surely_pointer { Readers::Unseen } else { Readers::Seen };
        if load.is_direct {
            let other_uses =
                uses - Uses::ADDRESS - Uses::READ_AS_TEXT - Uses::READ_FREELY - Uses::READ_UNSEEN - Uses::VARIED;
            for place in self.read_by(load) {
                if (nature == Nature::Number || is_mixed) && self.pointers.contains(&place) {
                    return Err(place);
                }
                if nature == Nature::Address && other_uses.is_empty() && self.pointers.contains(&place) {
                    let target = self.object_at(self.binary.data_relocations[&place].to.target, true);
                    self.check_object(target, Readers::Unseen)?;
                } else {
                    self.check_object(place..place + 1, readers)?;
                }
            }
            return Ok(());
        }
        // The step of another load may have been taken too small, so that this column passed for pointers with it.
        let first = load.start & !(self.binary.guest.word_bytes() - 1);
        let object = self.object_at(load.start, load.bytes == 1);
        let is_disputed = self.pointers.contains(&first) && (nature == Nature::Number || !self.heads.contains(&first));
        // An index that does not count from a variable's first element may have a folded base, and lead anywhere.
        let largest_element = LARGEST_ELEMENT * self.binary.guest.word_bytes();
        let is_deep = self.binary.owners_of(load.start).any(|symbol| load.start - symbol.address > largest_element);
        let is_between = self.binary.owners_of(load.start).next().is_none() && !self.is_named(load.start);
        if let Some(place) = self.unlikely_pointer
            && nature != Nature::Address
            && (is_deep || is_between)
        {
            return Err(place);
        }
        // A load of another member does not read the pointers.
        let reads_pointers =
            self.read_by(load).any(|place| self.pointers.contains(&place)) || self.pointers.contains(&first);
        match self.binary.seeming_pointers.range(object.clone()).next() {
            Some(&place) if is_disputed || is_mixed => Err(place),
            _ => self.check_object(object, if reads_pointers { readers } else { Readers::Seen }),
        }
    }

    fn check_object(&mut self, object: Range<u64>, readers: Readers) -> Result<(), u64> {
        let mut seen = BTreeSet::new();
        let mut pending = vec![(object, readers)];
        while let Some((object, readers)) = pending.pop() {
            let key = (object.start, object.end, readers);
            if self.clear.contains(&key) || !seen.insert(key) {
                continue;
            }
            for (place, word) in self.binary.data_relocations.range(object) {
                if self.numbers.contains(place) {
                    continue;
                }
                let is_settled =
                    || readers == Readers::Seen && self.pointers.contains(place) && self.is_named(word.to.target);
                if self.binary.seeming_pointers.contains(place) && !is_settled() {
                    return Err(*place);
                }
                pending.push((self.object_at(word.to.target, true), Readers::Unseen));
            }
        }
        self.clear.extend(seen);
        Ok(())
    }
}
