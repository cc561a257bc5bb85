//! Two listings side by side, served in windows of rows.

use std::ops::Range;

use liftlab_ir::{Inst, Map, Set};

use super::align::{Leftovers, Pair, align};
use super::listing::{Identity, Line, Listing};
use crate::protocol::{self, Mark, Row, Rows, Side, Span, Style, Tally};

/// No screen shows more rows than this.
const MAX_WINDOW: usize = 10_000;
/// A longer line, which is an initializer as a rule, is cut in the view. Downloads have all of it.
const MAX_LINE_BYTES: usize = 2_000;

pub(crate) struct Comparison {
    before: Listing,
    after: Listing,
    rows: Vec<(Pair, Mark, Mark)>,
    is_diff: bool,
}

/// What is followed from step to step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Thread {
    /// Everything that serves these guest addresses.
    Guest(Range<u64>),
    /// An instruction of one module, and all that was derived from it.
    Lineage { module: usize, root: Inst },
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
    pub(crate) fn alone(after: Listing) -> Self {
        let row = |line| (Pair { before: None, after: Some(line), matched: false }, Mark::Same, Mark::Same);
        let rows = (0..after.lines.len() as u32).map(row).collect();
        Comparison { before: Listing::new(after.language), after, rows, is_diff: false }
    }

    /// Aligns by identity within one module, by guest address between two languages, and otherwise by text.
    pub(crate) fn new(before: Listing, after: Listing) -> Self {
        let is_diff = before.language == after.language;
        let rows = if is_diff {
            let by_identity = before.module.is_some() && before.module == after.module;
            diff(&before, &after, by_identity)
        } else {
            let pairs = align(address_keys(&before), address_keys(&after), Leftovers::Apart);
            pairs.into_iter().map(|pair| (pair, Mark::Same, Mark::Same)).collect()
        };
        Comparison { before, after, rows, is_diff }
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn tally(&self) -> Option<Tally> {
        let count = |mark| self.rows.iter().filter(|row| row.2 == mark).count();
        let removed = self.rows.iter().filter(|row| row.1 == Mark::Removed).count();
        let (added, changed, moved) = (count(Mark::Added), count(Mark::Changed), count(Mark::Moved));
        self.is_diff.then_some(Tally { added, removed, changed, moved })
    }

    /// The first row that is followed, or else the first that is worth a look.
    pub(crate) fn focus(&self, thread: Option<&Thread>) -> usize {
        let followed = |side, row| self.line(side, row).is_some_and(|(listing, line)| follows(thread, listing, line));
        let first_followed = |side| (0..self.len()).find(|&row| followed(side, row));
        let is_notable = |&(pair, before, after): &(Pair, Mark, Mark)| match self.is_diff {
            true => before != Mark::Same || after != Mark::Same,
            false => pair.matched,
        };
        let followed = first_followed(Side::After).or_else(|| first_followed(Side::Before));
        followed.or_else(|| self.rows.iter().position(is_notable)).unwrap_or(0)
    }

    pub(crate) fn line(&self, side: Side, row: usize) -> Option<(&Listing, &Line)> {
        let (pair, ..) = self.rows.get(row)?;
        let (listing, index) = match side {
            Side::Before => (&self.before, pair.before?),
            Side::After => (&self.after, pair.after?),
        };
        Some((listing, &listing.lines[index as usize]))
    }

    pub(crate) fn window(&self, first: usize, count: usize, thread: Option<&Thread>) -> Rows {
        let rows = self.rows.iter().skip(first).take(count.min(MAX_WINDOW)).map(|&(pair, left, right)| {
            let mut before = pair.before.map(|index| present(&self.before, index, left, thread));
            let mut after = pair.after.map(|index| present(&self.after, index, right, thread));
            if let (Some(before), Some(after), Mark::Changed) = (&mut before, &mut after, right) {
                mark_differences(&mut before.spans, &mut after.spans);
            }
            Row { before, after }
        });
        Rows { first, rows: rows.collect() }
    }
}

impl Thread {
    pub(crate) fn of(listing: &Listing, line: &Line) -> Option<Self> {
        if !line.addresses.is_empty() {
            return Some(Thread::Guest(line.addresses.clone()));
        }
        Some(Thread::Lineage { module: listing.module?, root: line.root? })
    }

    pub(crate) fn holds(&self, listing: &Listing, line: &Line) -> bool {
        match *self {
            Thread::Guest(ref range) => range.start.max(line.addresses.start) < range.end.min(line.addresses.end),
            Thread::Lineage { module, root } => listing.module == Some(module) && line.root == Some(root),
        }
    }
}

fn follows(thread: Option<&Thread>, listing: &Listing, line: &Line) -> bool {
    thread.is_some_and(|thread| thread.holds(listing, line))
}

fn diff(before: &Listing, after: &Listing, by_identity: bool) -> Vec<(Pair, Mark, Mark)> {
    fn keys(listing: &Listing, by_identity: bool) -> impl Iterator<Item = Key<'_>> {
        let identity = move |line: &Line| line.identity.filter(|_| by_identity).map(Key::Identity);
        listing.lines.iter().map(move |line| identity(line).unwrap_or(Key::Text(listing.text_of(line))))
    }
    let identities = |listing: &Listing| -> Set<Identity> {
        listing.lines.iter().filter_map(|line| line.identity.filter(|_| by_identity)).collect()
    };
    let (in_before, in_after) = (identities(before), identities(after));
    let unmatched = |listing: &Listing, index: Option<u32>, elsewhere: &Set<Identity>, otherwise| match index
        .map(|index| &listing.lines[index as usize])
    {
        Some(line) if line.identity.is_some_and(|identity| elsewhere.contains(&identity)) => Mark::Moved,
        Some(line) if !listing.text_of(line).is_empty() => otherwise,
        _ => Mark::Same,
    };
    let text = |listing: &'_ Listing, index: Option<u32>| index.map(|index| listing.lines[index as usize].text.clone());
    let marked = |pair: Pair| {
        if !pair.matched {
            let removed = unmatched(before, pair.before, &in_after, Mark::Removed);
            return (pair, removed, unmatched(after, pair.after, &in_before, Mark::Added));
        }
        let is_same = text(before, pair.before).map(|range| &before.text[range])
            == text(after, pair.after).map(|range| &after.text[range]);
        let mark = if is_same { Mark::Same } else { Mark::Changed };
        (pair, mark, mark)
    };
    align(keys(before, by_identity), keys(after, by_identity), Leftovers::SideBySide).into_iter().map(marked).collect()
}

fn address_keys(listing: &Listing) -> impl Iterator<Item = Key<'_>> {
    let mut seen: Map<u64, u32> = Map::default();
    listing.lines.iter().map(move |line| match line.addresses.clone().next() {
        Some(address) => Key::Address(address, *seen.entry(address).and_modify(|count| *count += 1).or_default()),
        None => Key::Text(listing.text_of(line)),
    })
}

fn present(listing: &Listing, index: u32, mark: Mark, thread: Option<&Thread>) -> protocol::Line {
    let line = &listing.lines[index as usize];
    let mut spans = Vec::new();
    let mut room = MAX_LINE_BYTES;
    for (style, text) in listing.spans_of(line) {
        let shown = &text[..text.floor_char_boundary(room)];
        spans.push(Span { text: shown.to_owned(), style, differs: false });
        room -= shown.len();
        if shown.len() < text.len() {
            spans.push(Span { text: " … (cut here)".to_owned(), style: Style::Aside, differs: false });
            break;
        }
    }
    let copy = (mark == Mark::Added && line.copy > 0).then(|| format!("copy {}", line.copy));
    protocol::Line { number: index as usize + 1, spans, mark, followed: follows(thread, listing, line), copy }
}

fn mark_differences(before: &mut [Span], after: &mut [Span]) {
    let pairs = align(before.iter().map(|span| &*span.text), after.iter().map(|span| &*span.text), Leftovers::Apart);
    for pair in pairs.into_iter().filter(|pair| !pair.matched) {
        let span = match (pair.before, pair.after) {
            (Some(index), _) => &mut before[index as usize],
            (_, index) => &mut after[index.expect("a row has a line") as usize],
        };
        span.differs = span.style != Style::Plain;
    }
}
