//! What the inspector has found, as it shows in the code and in the graph.

use std::collections::BTreeMap;

use liftlab::protocol::{Fact, Invariant, Line, Moment, Side};

/// Each array has the side before and the side after.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Overlay {
    pub invariants: Vec<Invariant>,
    /// Those of an analysis, or the misses of a run.
    pub facts: [Vec<Fact>; 2],
    /// How often a run has entered each block.
    pub counts: [BTreeMap<String, u64>; 2],
    /// Where a run is paused, or was stopped.
    pub moments: [Option<Moment>; 2],
    /// The blocks of the path that is chosen, in order.
    pub path: Vec<String>,
}

/// The part of an overlay that concerns one line.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Notes {
    pub invariant: Option<String>,
    pub count: Option<u64>,
    /// Each with whether it stands out.
    pub facts: Vec<(String, bool)>,
    pub runs_next: bool,
    pub is_on_path: bool,
}

impl Overlay {
    pub fn count(&self, side: Side, block: &str) -> Option<u64> {
        self.counts[side as usize].get(block).copied()
    }

    pub fn moment_in(&self, side: Side, block: &str) -> Option<&Moment> {
        self.moments[side as usize].as_ref().filter(|moment| moment.block == block)
    }

    /// A line of C has many instructions, so it names what each fact is of, and leaves out those that say nothing.
    fn facts_of(&self, side: Side, line: &Line) -> Vec<(String, bool)> {
        let begins_block = line.is_label || line.loop_of.is_some();
        let mut shown = Vec::new();
        for fact in &self.facts[side as usize] {
            let text = match fact.instruction {
                None if begins_block && line.block.as_ref() == Some(&fact.block) => fact.text.clone(),
                Some(own) if line.instructions == [own] => fact.text.clone(),
                Some(own) if line.instructions.contains(&own) && fact.text != "varies" => {
                    format!("{} {}", fact.subject, fact.text)
                }
                _ => continue,
            };
            shown.push((text, fact.is_marked));
        }
        shown
    }

    pub fn notes(&self, side: Side, line: &Line) -> Notes {
        let Some(block) = &line.block else { return Notes::default() };
        let text = || line.spans.iter().map(|span| &*span.text).collect::<String>();
        let invariant =
            self.invariants.iter().find(|invariant| invariant.after == *block && !invariant.facts.is_empty());
        Notes {
            invariant: invariant.filter(|_| line.is_label && side == Side::After).map(|found| found.facts.join(",  ")),
            count: self.count(side, block).filter(|_| line.is_label),
            facts: self.facts_of(side, line),
            runs_next: self.moment_in(side, block).is_some_and(|moment| {
                // An instruction may take several lines.
                !line.is_label
                    && (text().trim() == moment.instruction
                        || moment.instruction.starts_with(&format!("{} ", text().trim())))
            }),
            is_on_path: side == Side::After && self.path.contains(block),
        }
    }
}
