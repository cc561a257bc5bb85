//! The rows of a comparison as a front end gets them: a window at a time, cut into spans.

use liftlab_ir::Token;

use super::align::{Leftovers, align};
use super::dimming::dimmed;
use super::listing::{Listing, Piece};
use super::{Comparison, Language, Thread};
use crate::protocol::{Line, Mark, Mentions, Row, Rows, Side, Span, Style};

/// No screen shows more rows than this.
const MAX_WINDOW: usize = 10_000;
/// A longer line, which is an initializer as a rule, is cut in the view. Downloads have all of it.
const MAX_LINE_BYTES: usize = 2_000;
/// How many uses of a value are listed by their lines.
const LISTED_USES: usize = 8;

impl Comparison {
    pub(crate) fn window(&self, first: usize, count: usize, thread: Option<&Thread>) -> Rows {
        let rows = self.rows.iter().skip(first).take(count.min(MAX_WINDOW)).map(|row| {
            let mut before = row.pair.before.map(|index| present(&self.before, index, row.left, thread));
            let mut after = row.pair.after.map(|index| present(&self.after, index, row.right, thread));
            if let (Some(before), Some(after), Mark::Changed) = (&mut before, &mut after, row.right) {
                mark_differences(&mut before.spans, &mut after.spans);
            }
            let is_shown = |side| row.only.is_none_or(|only| only == side);
            Row { before: before.filter(|_| is_shown(Side::Before)), after: after.filter(|_| is_shown(Side::After)) }
        });
        Rows { first, rows: rows.collect() }
    }

    pub(crate) fn mentions(&self, side: Side, row: usize, span: usize) -> Option<Mentions> {
        let (listing, line) = self.line(side, row)?;
        let Piece { text, value, .. } = *listing.pieces(line).get(span)?;
        let value = value.filter(|value| !value.is_constant())?;
        let with = |token: Token| {
            let lines = self.rows.iter().enumerate().filter_map(move |(row, entry)| {
                let index = if side == Side::Before { entry.pair.before } else { entry.pair.after };
                Some((row, index? as usize))
            });
            lines.filter(move |&(_, index)| listing.has_token(&listing.lines[index], token))
        };
        let mut definitions: Vec<_> = with(Token::Definition(value)).collect();
        let mut uses: Vec<_> = with(Token::Use(value)).collect();
        // A variable of C is defined where it is declared, and its other assignments are listed with its uses.
        if listing.language == Language::C && !definitions.is_empty() {
            uses.extend(definitions.split_off(1));
            uses.sort_unstable();
            uses.dedup();
        }
        let definition = definitions.pop();
        let mut numbers: Vec<String> = uses.iter().map(|(_, index)| (index + 1).to_string()).collect();
        numbers.dedup();
        let used = match numbers.len() {
            0 => "never used".to_owned(),
            1 => format!("used on line {}", numbers[0]),
            2..=LISTED_USES => format!("used on lines {}", numbers.join(", ")),
            count => format!("used on {count} lines"),
        };
        let defined = match definition.map(|(_, index)| (index + 1, &listing.lines[index])) {
            Some((number, line)) if line.inst().is_some() => {
                let text = listing.text_of(line).trim();
                format!("`{}` on line {number}", &text[..text.floor_char_boundary(MAX_LINE_BYTES)])
            }
            Some((number, _)) => format!("`{text}` is defined on line {number}"),
            None => format!("`{text}`"),
        };
        Some(Mentions {
            name: text.trim_start_matches('%').to_owned(),
            definition_row: definition.map(|(row, _)| row),
            use_rows: uses.iter().take(MAX_WINDOW).map(|&(row, _)| row).collect(),
            summary: format!("{defined}, {used}"),
        })
    }
}

fn present(listing: &Listing, index: u32, mark: Mark, thread: Option<&Thread>) -> Line {
    let line = &listing.lines[index as usize];
    let mut spans = Vec::new();
    let mut room = MAX_LINE_BYTES;
    let pieces = listing.pieces(line);
    for (&Piece { style, text, .. }, is_dimmed) in pieces.iter().zip(dimmed(&pieces)) {
        let shown = &text[..text.floor_char_boundary(room)];
        spans.push(Span { text: shown.to_owned(), style, differs: false, is_dimmed });
        room -= shown.len();
        if shown.len() < text.len() {
            spans.push(Span { text: " … (cut here)".to_owned(), style: Style::Aside, differs: false, is_dimmed });
            break;
        }
    }
    if listing.language == Language::Bytes {
        for (span, address) in spans.iter_mut().zip(listing.byte_addresses(line)) {
            let Some(address) = address else { continue };
            span.style = Style::Literal;
            span.differs = matches!(thread, Some(Thread::Guest(range)) if range.contains(&address));
        }
    }
    let block = line.block.map(|block| &listing.blocks[block as usize]);
    let begun = block.filter(|block| block.first_line == index as usize);
    Line {
        number: index as usize + 1,
        spans,
        mark,
        followed: thread.is_some_and(|thread| thread.holds(listing, line)),
        copy: (mark == Mark::Added && line.copy > 0).then(|| format!("copy {}", line.copy)),
        block: block.map(|block| block.name.clone()),
        instructions: line.insts().filter_map(|inst| listing.positions.get(&inst).copied()).collect(),
        is_label: begun.is_some() && listing.language == Language::Ir,
        loop_of: begun.and_then(|block| block.loop_of.clone()),
    }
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
