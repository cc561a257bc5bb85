//! The difference between two texts, by lines.

use imara_diff::{Algorithm, Diff, InternedInput};
use serde::{Deserialize, Serialize};

/// Edits that walk the old text from its first line. The lines left over after the last edit are kept.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct TextPatch(Vec<Edit>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
enum Edit {
    /// Keeps this many lines, or if negative drops them.
    Lines(i64),
    Insert(String),
}

/// A patch reached past the end of its text.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Misfit;

impl TextPatch {
    pub(crate) fn between(old: &str, new: &str) -> Self {
        let input = InternedInput::new(old, new);
        let mut edits = Vec::new();
        let mut consumed = 0;
        for hunk in Diff::compute(Algorithm::Myers, &input).hunks() {
            let kept = i64::from(hunk.before.start - consumed);
            let dropped = i64::from(hunk.before.end - hunk.before.start);
            edits.extend([kept, -dropped].into_iter().filter(|&count| count != 0).map(Edit::Lines));
            if !hunk.after.is_empty() {
                edits.push(Edit::Insert(hunk.after.map(|line| input.interner[input.after[line as usize]]).collect()));
            }
            consumed = hunk.before.end;
        }
        TextPatch(edits)
    }

    pub(crate) fn apply(&self, old: &str) -> Result<String, Misfit> {
        let mut new = String::with_capacity(old.len());
        let mut lines = old.split_inclusive('\n');
        for edit in &self.0 {
            match *edit {
                Edit::Insert(ref text) => new.push_str(text),
                Edit::Lines(count) => {
                    for _ in 0..count.unsigned_abs() {
                        let line = lines.next().ok_or(Misfit)?;
                        if count > 0 {
                            new.push_str(line);
                        }
                    }
                }
            }
        }
        new.extend(lines);
        Ok(new)
    }

    /// How many lines it makes of a text with `old` lines, which can be told without the text.
    pub(crate) fn lines_after(&self, old: u64) -> Result<u64, Misfit> {
        let (mut left, mut written) = (old, 0);
        for edit in &self.0 {
            match *edit {
                Edit::Insert(ref text) => written += text.lines().count() as u64,
                Edit::Lines(count) => {
                    left = left.checked_sub(count.unsigned_abs()).ok_or(Misfit)?;
                    written += count.max(0).unsigned_abs();
                }
            }
        }
        Ok(written + left)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn has_the_documented_form() {
        let patch = TextPatch::between("a\nb\nc\nd\n", "a\nx\ny\nd\n");
        assert_eq!(serde_json::to_string(&patch).unwrap(), r#"[1,-2,"x\ny\n"]"#);
    }

    #[test]
    fn refuses_to_reach_past_the_end() {
        for json in ["[3]", "[1,-2]", "[-9223372036854775808]"] {
            let patch: TextPatch = serde_json::from_str(json).unwrap();
            assert_eq!(patch.apply("a\nb\n"), Err(Misfit), "{json}");
            assert_eq!(patch.lines_after(2), Err(Misfit), "{json}");
        }
    }

    #[test]
    fn turns_any_text_into_any_other() {
        let mut random = fastrand::Rng::with_seed(1);
        let pieces = ["a\n", "b\n", "c\r\n", "\n", "é", "\r"];
        let mut text = || (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
        for _ in 0..2000 {
            let (old, new) = (text(), text());
            let patch = TextPatch::between(&old, &new);
            assert_eq!(patch.apply(&old).as_ref(), Ok(&new), "from {old:?}");
            assert_eq!(patch.lines_after(old.lines().count() as u64), Ok(new.lines().count() as u64));
            assert_eq!(patch.0.is_empty(), old == new);
        }
    }
}
