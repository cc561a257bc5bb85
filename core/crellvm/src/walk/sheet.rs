//! A hint as people read it: the two functions side by side, with an assertion between each two lines.

use std::cell::Cell;

use liftlab_ir::{Map, Module, Op};

use super::layout::{Layout, Step};
use super::{Budget, Rejection, WORK, Walk};
use crate::syntax::{Fact, Outline, Scope, Tag};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sheet {
    /// The registers that may differ at every point. No assertion lists them again.
    pub may_differ: Vec<String>,
    pub blocks: Vec<SheetBlock>,
    pub lines_left_out: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SheetBlock {
    pub name: String,
    pub lines: Vec<SheetLine>,
}

/// One step. That of a block's phis comes first, if there is anything to say of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SheetLine {
    /// For each side: one instruction, none for a nop, or all phis.
    pub code: [Vec<String>; 2],
    pub rules: Vec<Application>,
    /// What holds after it. A terminator has none.
    pub after: Option<Assertion>,
    /// Where and why the walk stops, if it is here.
    pub fault: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Application {
    pub rule: String,
    /// The block that its edge comes from, if it is on one.
    pub from: Option<String>,
    /// What it has concluded on each side.
    pub concluded: [Vec<String>; 2],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assertion {
    /// Of each side.
    pub facts: [Vec<String>; 2],
    pub may_differ: Vec<String>,
}

fn by_side<'a>(facts: impl Iterator<Item = &'a Fact> + Clone) -> [Vec<String>; 2] {
    Scope::BOTH.map(|scope| facts.clone().filter(|fact| fact.scope() == Some(scope)).map(Fact::to_string).collect())
}

pub(super) fn draw(
    modules: [&Module; 2],
    function: &str,
    outline: &Outline,
    most_lines: usize,
) -> Result<Sheet, Rejection> {
    // Somebody is waiting for the picture, which does not need the walk to end.
    let budget = Budget(Cell::new(WORK / 4));
    let layout = Layout::new(modules, function, outline, &budget)?;
    let mut walk = Walk { layout: &layout, budget: &budget, log: Some(Map::default()) };
    let failed = match walk.run() {
        Err((step, Rejection::Gap(why))) => Some((step, why)),
        _ => None,
    };
    let drawing = Drawing { layout: &layout, log: walk.log.unwrap_or_default(), failed };
    let mut sheet = Sheet { may_differ: Vec::new(), blocks: Vec::new(), lines_left_out: 0 };
    for register in layout.always_differ.iter().filter(|register| register.tag != Tag::Previous) {
        sheet.may_differ.push(register.to_string());
    }
    let mut room = most_lines;
    for (row, data) in layout.rows.iter().enumerate() {
        let shown = data.slots.len().min(room);
        room -= shown;
        sheet.lines_left_out += data.slots.len() - shown;
        if shown > 0 {
            let lines = drawing.phis(row).into_iter().chain((0..shown).map(|slot| drawing.slot(row, slot)));
            sheet.blocks.push(SheetBlock { name: layout.name_of_row(row), lines: lines.collect() });
        }
    }
    Ok(sheet)
}

struct Drawing<'a> {
    layout: &'a Layout<'a>,
    log: Map<Step, Vec<Vec<Fact>>>,
    failed: Option<(Step, String)>,
}

impl Drawing<'_> {
    fn phis(&self, row: usize) -> Option<SheetLine> {
        let Layout { modules, rows, .. } = self.layout;
        let code = [0, 1].map(|side| {
            let insts = modules[side].insts(rows[row].blocks[side]).filter(|&inst| modules[side].op(inst) == Op::Phi);
            Vec::from_iter(insts.map(|phi| modules[side].show_inst(phi)))
        });
        let mut rules = Vec::new();
        for from in (0..rows.len()).filter(|&from| rows[from].successors.contains(&row)) {
            rules.extend(self.rules(Step::Edge { from, to: row }));
        }
        let fault = self.fault(|step| matches!(step, Step::Edge { to, .. } if to == row));
        if code.iter().all(Vec::is_empty) && rules.is_empty() && rows[row].points[0].is_empty() && fault.is_none() {
            return None;
        }
        Some(SheetLine { code, rules, after: Some(self.assertion(&rows[row].points[0])), fault })
    }

    fn slot(&self, row: usize, slot: usize) -> SheetLine {
        let (step, data) = (Step::Slot { row, slot }, &self.layout.rows[row]);
        let code = [0, 1]
            .map(|side| Vec::from_iter(data.slots[slot][side].map(|inst| self.layout.modules[side].show_inst(inst))));
        let after = data.points.get(slot + 1).map(|point| self.assertion(point));
        SheetLine { code, rules: self.rules(step), after, fault: self.fault(|failed| failed == step) }
    }

    fn fault(&self, is_here: impl Fn(Step) -> bool) -> Option<String> {
        self.failed.as_ref().filter(|(step, _)| is_here(*step)).map(|(_, why)| why.clone())
    }

    fn rules(&self, step: Step) -> Vec<Application> {
        let from = if let Step::Edge { from, .. } = step { Some(self.layout.name_of_row(from)) } else { None };
        let mut applications = Vec::new();
        for (index, rule) in self.layout.rules.get(&step).into_iter().flatten().enumerate() {
            let concluded = self.log.get(&step).and_then(|log| log.get(index)).map_or(&[][..], Vec::as_slice);
            applications.push(Application {
                rule: rule.name.to_string(),
                from: from.clone(),
                concluded: by_side(concluded.iter()),
            });
        }
        applications
    }

    fn assertion(&self, point: &[usize]) -> Assertion {
        let facts = point.iter().map(|&index| &self.layout.facts[index]);
        let may_differ = facts.clone().filter_map(|fact| match fact {
            Fact::Maydiff(register) => Some(register.to_string()),
            _ => None,
        });
        Assertion { may_differ: may_differ.collect(), facts: by_side(facts) }
    }
}
