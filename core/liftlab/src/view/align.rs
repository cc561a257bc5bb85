//! Decides which line faces which.

use std::hash::Hash;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

/// The lines of one row, as indices into their listings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pair {
    pub before: Option<u32>,
    pub after: Option<u32>,
    /// Whether the two have the same key. Others only share a row to save room.
    pub matched: bool,
}

/// What to do with lines whose keys have no match at that point.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Leftovers {
    SideBySide,
    Apart,
}

/// Pairs as many equal keys as keep their order. Every line gets exactly one row.
pub(super) fn align<K: Hash + Eq + Default>(
    before: impl Iterator<Item = K>,
    after: impl Iterator<Item = K>,
    leftovers: Leftovers,
) -> Vec<Pair> {
    let mut input = InternedInput::default();
    input.update_before(before);
    input.update_after(after);
    let matched = |before: Range<u32>, after: u32| {
        before.zip(after..).map(|(before, after)| Pair { before: Some(before), after: Some(after), matched: true })
    };

    let mut pairs = Vec::with_capacity(input.after.len());
    let mut next = (0, 0);
    for mut hunk in Diff::compute(Algorithm::Myers, &input).hunks() {
        pairs.extend(matched(next.0..hunk.before.start, next.1));
        next = (hunk.before.end, hunk.after.end);
        while !(hunk.before.is_empty() && hunk.after.is_empty()) {
            let after = hunk.after.next();
            let before = if after.is_none() || leftovers == Leftovers::SideBySide { hunk.before.next() } else { None };
            pairs.push(Pair { before, after, matched: false });
        }
    }
    pairs.extend(matched(next.0..input.before.len() as u32, next.1));
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(before: &str, after: &str, leftovers: Leftovers) -> String {
        let letter =
            |text: &str, index: Option<u32>| index.map_or('.', |index| text.as_bytes()[index as usize] as char);
        let pairs = align(before.chars(), after.chars(), leftovers);
        let rows = pairs.iter().map(|pair| format!("{}{}", letter(before, pair.before), letter(after, pair.after)));
        rows.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn leftovers_share_rows_only_when_asked() {
        assert_eq!(rows("abz", "axyz", Leftovers::SideBySide), "aa bx .y zz");
        assert_eq!(rows("abz", "axyz", Leftovers::Apart), "aa .x .y b. zz");
    }

    #[test]
    fn every_line_gets_one_row_in_order() {
        let mut random = fastrand::Rng::with_seed(2);
        for round in 0..1000 {
            let mut keys = || (0..random.usize(..15)).map(|_| random.u8(..6)).collect::<Vec<_>>();
            let (before, after) = (keys(), keys());
            let leftovers = [Leftovers::SideBySide, Leftovers::Apart][round % 2];
            let pairs = align(before.iter().copied(), after.iter().copied(), leftovers);
            assert!(pairs.iter().filter_map(|pair| pair.before).eq(0..before.len() as u32));
            assert!(pairs.iter().filter_map(|pair| pair.after).eq(0..after.len() as u32));
            for pair in pairs.iter().filter(|pair| pair.matched) {
                assert_eq!(before[pair.before.unwrap() as usize], after[pair.after.unwrap() as usize]);
            }
        }
    }
}
