//! Two listings as rows: which line faces which, and what the step did to each.

use liftlab_ir::{Inst, Map, Set};

use super::Thread;
use super::align::{Leftovers, Pair, align};
use super::listing::{Identity, Language, Line, Listing};
use crate::protocol::{Layout, Mark, Side, Tally};

pub(crate) struct Comparison {
    pub(super) before: Listing,
    pub(super) after: Listing,
    pub(super) rows: Vec<Entry>,
    /// `None` unless both sides are in one language.
    tally: Option<Tally>,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub pair: Pair,
    pub left: Mark,
    pub right: Mark,
    /// The one side that is shown, in a unified layout.
    pub only: Option<Side>,
}

/// How the two sides are related.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kinship {
    /// One was made from the other, so a new instruction is new whatever it looks like.
    Step,
    /// Each may have made its own copy of the same thing.
    Any,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Key<'a> {
    #[default]
    None,
    Identity(Identity),
    /// An address, and how many lines have had it before.
    Address(u64, u32),
    Text(&'a str),
}

impl Comparison {
    /// Aligns by identity within one module, by guest address between two languages, and otherwise by name and text.
    pub(crate) fn new(before: Option<Listing>, after: Listing, layout: Layout, kinship: Kinship) -> Self {
        let same = |pair| Entry { pair, left: Mark::Same, right: Mark::Same, only: None };
        let Some(before) = before.filter(|_| layout != Layout::Result) else {
            let alone = |line| same(Pair { before: None, after: Some(line), matched: false });
            let rows = (0..after.lines.len() as u32).map(alone).collect();
            return Comparison { before: Listing::new(after.language), after, rows, tally: None };
        };
        let is_diff = before.language == after.language;
        // Recovered code has few lines in the order of their addresses, and gaps for all the others would tear it apart.
        let is_recovered =
            matches!((before.language, after.language), (Language::Instructions, Language::Ir | Language::C));
        let leftovers = if is_recovered { Leftovers::SideBySide } else { Leftovers::Apart };
        let rows: Vec<Entry> = match is_diff {
            true => diff(&before, &after, kinship),
            false => align(address_keys(&before), address_keys(&after), leftovers).into_iter().map(same).collect(),
        };
        let count = |mark| rows.iter().filter(|row| row.right == mark).count();
        let removed = rows.iter().filter(|row| row.left == Mark::Removed).count();
        let (added, changed, moved) = (count(Mark::Added), count(Mark::Changed), count(Mark::Moved));
        let tally = is_diff.then_some(Tally { added, removed, changed, moved });
        let mut comparison = Comparison { before, after, rows, tally };
        if layout == Layout::Unified {
            comparison.unify();
        }
        comparison
    }

    /// Gives each line a row of its own, and a line that stayed just one. In a run of changes the old lines come first,
    /// and so they do among the lines of one guest instruction in two languages.
    fn unify(&mut self) {
        let has_stayed = |row: &Entry| {
            let texts = self.line_in(row, Side::Before).zip(self.line_in(row, Side::After));
            texts.is_some_and(|(old, new)| row.pair.matched && old.0.code_of(old.1) == new.0.code_of(new.1))
        };
        let is_by_address = match (self.before.language, self.after.language) {
            (Language::Instructions, Language::Ir | Language::C) => false,
            (old, new) => old != new,
        };
        let runs: Vec<usize> = if is_by_address {
            self.addresses().chunk_by(|a, b| a == b).map(<[_]>::len).collect()
        } else {
            self.rows.chunk_by(|a, b| !a.pair.matched && !b.pair.matched).map(<[_]>::len).collect()
        };
        let mut rows = Vec::with_capacity(self.rows.len());
        let mut start = 0;
        for length in runs {
            let run = &self.rows[start..start + length];
            start += length;
            let is_old = |row: &&Entry| row.pair.before.is_some() && !has_stayed(row);
            rows.extend(run.iter().filter(is_old).map(|&row| Entry { only: Some(Side::Before), ..row }));
            let new = run.iter().filter(|row| row.pair.after.is_some());
            rows.extend(new.map(|&row| Entry { only: Some(Side::After), ..row }));
        }
        self.rows = rows;
    }

    /// The guest address of each row. A label or an empty line among the lines of one guest instruction has its address.
    fn addresses(&self) -> Vec<Option<u64>> {
        let own_address = |row: &Entry| {
            let (_, line) = self.line_in(row, Side::Before).or(self.line_in(row, Side::After))?;
            line.addresses.clone().next()
        };
        let mut addresses: Vec<Option<u64>> = self.rows.iter().map(own_address).collect();
        let mut last = 0;
        for index in 0..addresses.len() {
            let Some(address) = addresses[index] else { continue };
            if addresses[last] == Some(address) {
                addresses[last..index].fill(Some(address));
            }
            last = index;
        }
        addresses
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn tally(&self) -> Option<Tally> {
        self.tally
    }

    /// The rows in which one side has a line that is followed.
    pub(crate) fn rows_of(&self, thread: &Thread, side: Side) -> impl Iterator<Item = usize> {
        let is_held =
            move |&row: &usize| self.line(side, row).is_some_and(|(listing, line)| thread.holds(listing, line));
        (0..self.len()).filter(is_held)
    }

    /// The first row that is followed, or else the first that is worth a look.
    pub(crate) fn focus(&self, thread: Option<&Thread>) -> usize {
        let first_followed = |side| self.rows_of(thread?, side).next();
        let is_notable = |row: &Entry| match self.tally {
            Some(_) => row.left != Mark::Same || row.right != Mark::Same,
            None => row.pair.matched,
        };
        let followed = first_followed(Side::After).or_else(|| first_followed(Side::Before));
        followed.or_else(|| self.rows.iter().position(is_notable)).unwrap_or(0)
    }

    pub(crate) fn line(&self, side: Side, row: usize) -> Option<(&Listing, &Line)> {
        self.line_in(self.rows.get(row).filter(|row| row.only.is_none_or(|only| only == side))?, side)
    }

    fn line_in(&self, row: &Entry, side: Side) -> Option<(&Listing, &Line)> {
        let (listing, index) = match side {
            Side::Before => (&self.before, row.pair.before?),
            Side::After => (&self.after, row.pair.after?),
        };
        Some((listing, &listing.lines[index as usize]))
    }

    /// Each instruction of the result, with the one that it faces.
    pub(crate) fn counterparts(&self) -> impl Iterator<Item = (Inst, Inst)> {
        let inst = |row, side| self.line_in(row, side)?.1.inst();
        self.rows
            .iter()
            .filter(|row| row.pair.matched)
            .filter_map(move |row| inst(row, Side::After).zip(inst(row, Side::Before)))
    }

    pub(crate) fn row_of_block(&self, name: &str) -> Option<usize> {
        let first = self.after.blocks.iter().find(|block| block.name == name)?.first_line as u32;
        self.rows.iter().position(|row| row.pair.after == Some(first) && row.only != Some(Side::Before))
    }

    /// For each block of the result, what the step did to it, and its instructions that are followed.
    pub(crate) fn blocks(&self, thread: Option<&Thread>) -> Map<&str, (Mark, Vec<Option<Inst>>)> {
        let mut blocks: Map<&str, (Mark, Vec<Option<Inst>>)> = Map::default();
        for row in &self.rows {
            let Some((listing, line)) = self.line_in(row, Side::After) else { continue };
            let Some(block) = line.block else { continue };
            let first = if row.right == Mark::Added { Mark::Added } else { Mark::Same };
            let (mark, followed) = blocks.entry(&listing.blocks[block as usize].name).or_insert((first, Vec::new()));
            if *mark == Mark::Same && (row.left, row.right) != (Mark::Same, Mark::Same) {
                *mark = Mark::Changed;
            }
            let is_followed = |part: &&Line| thread.is_some_and(|thread| thread.holds(listing, part));
            followed.extend(line.parts_or_self().iter().filter(is_followed).map(Line::inst));
        }
        blocks
    }
}

fn diff(before: &Listing, after: &Listing, kinship: Kinship) -> Vec<Entry> {
    // Another instruction may come to lead a line of C that reads the same.
    let kinship = if after.language == Language::C { Kinship::Any } else { kinship };
    let is_one_module = before.module.is_some() && before.module == after.module;
    let identities = |listing: &Listing| -> Set<Identity> {
        listing.lines.iter().filter(|_| is_one_module).filter_map(|line| line.identity).collect()
    };
    let (in_before, in_after) = (identities(before), identities(after));
    let sides = [(before, &in_after), (after, &in_before)];
    let [old_keys, new_keys] = sides.map(|(listing, elsewhere)| {
        listing.lines.iter().map(move |line| match line.identity {
            Some(identity) if is_one_module && kinship == Kinship::Step => Key::Identity(identity),
            Some(identity) if elsewhere.contains(&identity) => Key::Identity(identity),
            // What a line defines says more about which line it is than the rest of it does.
            Some(_) => Key::Text(listing.code_of(line).split(" = ").next().unwrap_or_default()),
            None => Key::Text(listing.code_of(line)),
        })
    });
    let unmatched = |(listing, elsewhere): (&Listing, &Set<Identity>), index: Option<u32>, otherwise| match index
        .map(|index| &listing.lines[index as usize])
    {
        Some(line) if line.identity.is_some_and(|identity| elsewhere.contains(&identity)) => Mark::Moved,
        Some(line) if !listing.text_of(line).is_empty() => otherwise,
        _ => Mark::Same,
    };
    let marked = |pair: Pair| {
        let (left, right) = match pair {
            Pair { before: Some(old), after: Some(new), matched: true } => {
                let is_same = before.code_of(&before.lines[old as usize]) == after.code_of(&after.lines[new as usize]);
                if is_same { (Mark::Same, Mark::Same) } else { (Mark::Changed, Mark::Changed) }
            }
            _ => (unmatched(sides[0], pair.before, Mark::Removed), unmatched(sides[1], pair.after, Mark::Added)),
        };
        Entry { pair, left, right, only: None }
    };
    align(old_keys, new_keys, Leftovers::SideBySide).into_iter().map(marked).collect()
}

fn address_keys(listing: &Listing) -> impl Iterator<Item = Key<'_>> {
    let mut seen: Map<u64, u32> = Map::default();
    listing.lines.iter().map(move |line| match line.addresses.clone().next() {
        Some(address) => Key::Address(address, *seen.entry(address).and_modify(|count| *count += 1).or_default()),
        None => Key::Text(listing.text_of(line)),
    })
}
