//! Judging a step by its hint's rules alone, and showing those rules at work.

use liftlab_crellvm::{Hint, Rejection, Sheet, SheetLine};
use liftlab_ir::{Module, Set};

use crate::passes;
use crate::protocol::{HintRow, HintRowKind, HintSheet, Judgement, Verdict};

/// How many of the facts that an assertion shares with the one above are listed for a side. The hint has all.
const LISTED_FACTS: usize = 60;

/// How many lines of a function an explanation has.
const EXPLAINED_LINES: usize = 300;

/// The rules can only prove: where they fall short, the target may be right or wrong.
pub(crate) fn judge(source: &Module, target: &Module, hint: &Hint, budget: u32) -> Judgement {
    let name = match passes::find_function(source, &hint.function) {
        Some(function) => passes::function_name(source, function),
        None => hint.function.trim_start_matches('@').to_owned(),
    };
    if let Some(why) = &hint.certificate.waiver {
        return Judgement::new(
            &name,
            Verdict::NotApplicable,
            &format!("The hint claims no refinement, because {why}."),
        );
    }
    let judgement = match hint.walk(source, target, budget) {
        Ok(()) => Judgement::new(&name, Verdict::Proved, "The target refines the source, by the hint's rules."),
        Err(rejection) => Judgement {
            hint_falls_short: matches!(rejection, Rejection::Gap(_) | Rejection::Admitted(_)),
            ..unproved(&name, &rejection.to_string())
        },
    };
    Judgement { explanation: lines(&sheet(source, target, hint, EXPLAINED_LINES, &str::to_owned)), ..judgement }
}

pub(crate) fn without_a_hint(name: &str) -> Judgement {
    unproved(name.trim_start_matches('@'), "the step has no hint")
}

fn unproved(name: &str, why: &str) -> Judgement {
    let unknown =
        Judgement::new(name, Verdict::Unknown, "The hint's rules do not prove it, and nothing else was tried.");
    Judgement { obstacle: Some(format!("There is no proof, because {why}.")), ..unknown }
}

/// The first so many lines of a hint over its two functions. `reword` gives a text the names that the reader knows.
pub(crate) fn sheet(
    source: &Module,
    target: &Module,
    hint: &Hint,
    most_lines: usize,
    reword: &dyn Fn(&str) -> String,
) -> HintSheet {
    let mut shown = HintSheet {
        return_code: hint.return_code.clone(),
        description: reword(&hint.description),
        ..HintSheet::default()
    };
    let mut rows = Rows { all: Vec::new(), above: Default::default() };
    let Sheet { may_differ, blocks, lines_left_out } = match hint.sheet(source, target, most_lines) {
        Ok(drawn) => drawn,
        Err(Rejection::Admitted(_)) => return shown,
        Err(why) => {
            rows.add(
                HintRowKind::Fault,
                &reword(&format!("The walk cannot start, because {why}.")),
                Default::default(),
            );
            return HintSheet { rows: rows.all, ..shown };
        }
    };
    for block in blocks {
        let label = format!("{}:", &reword(&block.name)[1..]);
        rows.add(HintRowKind::Block, "", [vec![label.clone()], vec![label]]);
        rows.above = Default::default();
        block.lines.into_iter().for_each(|line| rows.add_line(line));
    }
    for row in &mut rows.all {
        for text in row.sides.iter_mut().chain(&mut row.carried).flatten().chain([&mut row.note]) {
            *text = reword(text);
        }
    }
    shown.rows = rows.all;
    shown.may_differ = may_differ.iter().take(LISTED_FACTS).map(|register| reword(register)).collect();
    shown.may_differ.extend((may_differ.len() > LISTED_FACTS).then(|| "…".to_owned()));
    shown.lines_left_out = lines_left_out;
    shown
}

struct Rows {
    all: Vec<HintRow>,
    /// The facts of the last assertion in this block.
    above: [Vec<String>; 2],
}

impl Rows {
    fn add(&mut self, kind: HintRowKind, note: &str, sides: [Vec<String>; 2]) -> &mut HintRow {
        self.all.push_mut(HintRow { kind, note: note.to_owned(), sides, carried: Default::default() })
    }

    fn add_line(&mut self, line: SheetLine) {
        if line.code.iter().any(|side| !side.is_empty()) {
            self.add(HintRowKind::Code, "", line.code);
        }
        for applied in line.rules {
            let edge = applied.from.map(|from| format!(", from {from}")).unwrap_or_default();
            self.add(HintRowKind::Rule, &format!("{}{edge}", applied.rule), applied.concluded);
        }
        if let Some(why) = line.fault {
            self.add(HintRowKind::Fault, &format!("The walk stops {why}."), Default::default());
        }
        let Some(assertion) = line.after else { return };
        let above = std::mem::replace(&mut self.above, assertion.facts.clone());
        let differing = assertion.may_differ.join(", ");
        let note = if differing.is_empty() { differing } else { format!("may differ: {differing}") };
        let row = self.add(HintRowKind::Assertion, &note, Default::default());
        for (side, facts) in assertion.facts.into_iter().enumerate() {
            let above: Set<&String> = above[side].iter().collect();
            (row.carried[side], row.sides[side]) = facts.into_iter().partition(|fact| above.contains(fact));
            if row.carried[side].len() > LISTED_FACTS {
                row.carried[side].truncate(LISTED_FACTS);
                row.carried[side].push("…".to_owned());
            }
        }
    }
}

/// The same as lines of text. Of each assertion, they have what is new.
fn lines(sheet: &HintSheet) -> Vec<String> {
    let mut lines = Vec::new();
    if !sheet.may_differ.is_empty() {
        lines.push(format!("may differ: {}", sheet.may_differ.join(", ")));
    }
    for row in &sheet.rows {
        let [source, target] = &row.sides;
        let mut each = |start: &str, end: &str| {
            lines.extend(source.iter().map(|text| format!("  source  {start}{text}{end}")));
            lines.extend(target.iter().map(|text| format!("  target  {start}{text}{end}")));
        };
        match row.kind {
            HintRowKind::Block => lines.push(source[0].clone()),
            HintRowKind::Code if source == target => {
                lines.extend(source.iter().map(|text| format!("  both    {text}")))
            }
            HintRowKind::Code => each("", ""),
            HintRowKind::Rule if source.is_empty() && target.is_empty() => {
                lines.push(format!("            by {}: nothing", row.note))
            }
            HintRowKind::Rule => each(&format!("  by {}: ", row.note), ""),
            HintRowKind::Assertion => each("  { ", " }"),
            HintRowKind::Fault => lines.push(row.note.clone()),
        }
    }
    lines.extend((sheet.lines_left_out > 0).then(|| format!("… and {} more lines", sheet.lines_left_out)));
    lines
}
