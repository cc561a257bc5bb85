//! Laying a hint over its two functions: padding the blocks, and spreading the facts over their ranges.

use liftlab_ir::{Block, DomTree, Flags, Global, Inst, Map, Module, Op, OrderedMap, OrderedSet, Set};

use super::likeness::comparable_functions;
use super::{Budget, Rejection};
use crate::syntax::{
    Expr, Fact, Field, Name, Operation, Outline, Place, Position, Range, Register, Rule, Scope, Tag, UNSTATED,
};

/// To keep a fact at a point costs memory, so it counts as much as looking at this many.
const WORK_OF_KEEPING: usize = 20;

/// A pair of blocks with the same name.
pub(super) struct Row {
    pub blocks: [Block; 2],
    pub is_reachable: bool,
    pub successors: OrderedSet<usize>,
    /// The instructions that face each other, with `None` for a nop.
    pub slots: Vec<[Option<Inst>; 2]>,
    /// For each side, the slot of each of its instructions.
    slot_of: [Vec<usize>; 2],
    /// The assertion just before each slot, as rising indices into the facts.
    pub points: Vec<Vec<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Step {
    Slot {
        row: usize,
        slot: usize,
    },
    /// No edge leads to the first row, so one from it to itself stands for the entry.
    Edge {
        from: usize,
        to: usize,
    },
}

pub(super) struct Layout<'a> {
    pub modules: [&'a Module; 2],
    functions: [Global; 2],
    dominators: DomTree,
    pub rows: Vec<Row>,
    row_of_name: Map<Name, usize>,
    row_of_block: Map<Block, usize>,
    pub facts: OrderedSet<Fact>,
    /// The registers that are in maydiff at every point. No point lists them.
    pub always_differ: OrderedSet<Register>,
    /// Those of them that are physical, and whose previous register is not among them.
    pub lack_previous: Vec<Register>,
    pub rules: Map<Step, Vec<Rule>>,
}

fn gap<T>(why: String) -> Result<T, Rejection> {
    Err(Rejection::Gap(why))
}

impl<'a> Layout<'a> {
    pub fn new(
        modules: [&'a Module; 2],
        function: &str,
        outline: &Outline,
        budget: &Budget,
    ) -> Result<Self, Rejection> {
        let functions = comparable_functions(modules, function).map_err(Rejection::Beyond)?;
        let source = modules[0];
        let mut layout = Layout {
            modules,
            functions,
            dominators: DomTree::new(source, functions[0]),
            rows: Vec::new(),
            row_of_name: source.blocks(functions[0]).map(|block| source.show(block)[1..].into()).zip(0..).collect(),
            row_of_block: source.blocks(functions[0]).zip(0..).collect(),
            facts: OrderedSet::default(),
            always_differ: OrderedSet::default(),
            lack_previous: Vec::new(),
            rules: Map::default(),
        };
        layout.pad(&outline.nops)?;
        for (fact, range) in &outline.facts {
            layout.spread(fact, range, budget)?;
        }
        for point in layout.rows.iter_mut().flat_map(|row| &mut row.points) {
            point.sort_unstable();
            point.dedup();
        }
        let lacks_previous =
            |own: &&Register| own.tag == Tag::Physical && !layout.always_differ.contains(&own.previous());
        layout.lack_previous = layout.always_differ.iter().filter(lacks_previous).cloned().collect();
        for (position, rule) in &outline.rules {
            layout.place(position, rule)?;
        }
        Ok(layout)
    }

    pub fn name_of_row(&self, row: usize) -> String {
        self.modules[0].show(self.rows[row].blocks[0])
    }

    /// Words for where a step is.
    pub fn describe(&self, step: Step) -> String {
        match step {
            Step::Edge { to: 0, .. } => "at the entry".to_owned(),
            Step::Edge { from, to } => {
                format!("on the edge from `{}` to `{}`", self.name_of_row(from), self.name_of_row(to))
            }
            Step::Slot { row, slot } => match self.rows[row].slots[slot] {
                [Some(old), _] => format!("at `{}`", self.modules[0].show_inst(old)),
                [None, Some(new)] => format!("at the target's `{}`", self.modules[1].show_inst(new)),
                [None, None] => format!("at two nops in `{}`", self.name_of_row(row)),
            },
        }
    }

    fn row_named(&self, name: &str) -> Result<usize, Rejection> {
        match self.row_of_name.get(name) {
            Some(&row) => Ok(row),
            None => gap(format!("the hint names a block `%{name}` that the function lacks")),
        }
    }

    fn pad(&mut self, nops: &[Position]) -> Result<(), Rejection> {
        let mut nop_slots: Map<(usize, Scope), Vec<usize>> = Map::default();
        for nop in nops {
            let slot = match nop.place {
                Place::Phis { .. } => 0,
                Place::Command { index, .. } => index.saturating_add(1),
            };
            nop_slots.entry((self.row_named(&nop.block)?, nop.scope)).or_default().push(slot);
        }
        let [source, target] = self.modules;
        for (row, blocks) in source.blocks(self.functions[0]).zip(target.blocks(self.functions[1])).enumerate() {
            let old = padded(source, blocks.0, nop_slots.remove(&(row, Scope::Source)).unwrap_or_default());
            let new = padded(target, blocks.1, nop_slots.remove(&(row, Scope::Target)).unwrap_or_default());
            if old.len() != new.len() || old.last() == Some(&None) || new.last() == Some(&None) {
                return gap(format!("the hint's nops do not line up the two sides of `{}`", source.show(blocks.0)));
            }
            let filled = |side: &[Option<Inst>]| (0..side.len()).filter(|&slot| side[slot].is_some()).collect();
            self.rows.push(Row {
                blocks: blocks.into(),
                is_reachable: self.dominators.is_reachable(blocks.0),
                successors: source.successors(blocks.0).map(|block| self.row_of_block[&block]).collect(),
                slot_of: [filled(&old), filled(&new)],
                points: vec![Vec::new(); old.len()],
                slots: old.into_iter().zip(new).map(Into::into).collect(),
            });
        }
        Ok(())
    }

    /// The row of a position, and its slot unless it is the phis.
    fn locate(&self, position: &Position) -> Result<(usize, Option<usize>), Rejection> {
        let row = self.row_named(&position.block)?;
        let Place::Command { index, .. } = position.place else { return Ok((row, None)) };
        match self.rows[row].slot_of[position.scope as usize].get(index) {
            Some(&slot) => Ok((row, Some(slot))),
            None => gap(format!("the hint names an instruction {index} that `%{}` lacks", position.block)),
        }
    }

    fn step_at(&self, position: &Position) -> Result<Step, Rejection> {
        match (self.locate(position)?, &position.place) {
            ((to, _), Place::Phis { from }) => Ok(Step::Edge { from: self.row_named(from)?, to }),
            ((row, slot), _) => Ok(Step::Slot { row, slot: slot.unwrap_or_default() }),
        }
    }

    fn place(&mut self, position: &Position, rule: &Rule) -> Result<(), Rejection> {
        let step = self.step_at(position)?;
        let model = match step {
            Step::Slot { row, slot } => {
                self.rows[row].slots[slot][0].and_then(|old| Operation::of(self.modules[0], old))
            }
            Step::Edge { .. } => None,
        };
        let mut rule = rule.clone();
        for (_, field) in &mut rule.fields {
            if let Field::Expr(expr) = field {
                *expr = self.complete(expr, model.as_ref())?;
            }
        }
        self.rules.entry(step).or_default().push(rule);
        Ok(())
    }

    fn definition(&self, scope: Scope, name: &str) -> Option<Operation> {
        let module = self.modules[scope as usize];
        Operation::of(module, module.find_local(self.functions[scope as usize], name)?.as_inst()?)
    }

    /// Spells out an abbreviation. An operation that states no flags gets those of the instruction that it is likely
    /// to speak of. That is only a guess at what the hint means: whatever comes of it is checked.
    fn complete(&self, expr: &Expr, model: Option<&Operation>) -> Result<Expr, Rejection> {
        match expr {
            Expr::Definition(name, scope) => match self.definition(*scope, name) {
                Some(operation) => Ok(operation.expr()),
                None => gap(format!("the hint names the definition of `{name}`, which is no expression")),
            },
            Expr::Operation(operation) if operation.flags == UNSTATED => {
                let is_alike =
                    |model: &&Operation| std::mem::discriminant(&model.code) == std::mem::discriminant(&operation.code);
                let flags = model.filter(is_alike).map_or(Flags::empty(), |model| model.flags);
                Ok(Operation { flags, ..Operation::clone(operation) }.expr())
            }
            _ => Ok(expr.clone()),
        }
    }

    fn complete_fact(&self, fact: &Fact) -> Result<Fact, Rejection> {
        let Fact::Lessdef(scope, a, b) = fact else { return Ok(fact.clone()) };
        let model =
            |other: &Expr| self.definition(*scope, &other.as_register().filter(|own| own.tag == Tag::Physical)?.name);
        let (a, b) = (self.complete(a, model(b).as_ref())?, self.complete(b, model(a).as_ref())?);
        // A choice is made within one step. All that lasts is that the target's result was a possible one.
        let is_result = *scope == Scope::Target && b.as_register().is_some();
        if b.makes_a_choice() || (a.makes_a_choice() && !is_result) {
            return gap(format!(
                "the hint keeps `{a} ≥ {b}`, though such an operation may give another result each time"
            ));
        }
        Ok(Fact::Lessdef(*scope, a, b))
    }

    fn spread(&mut self, fact: &Fact, range: &Range, budget: &Budget) -> Result<(), Rejection> {
        let spans = match (fact, range) {
            (Fact::Maydiff(register), Range::Global) => {
                self.always_differ.insert(register.clone());
                return Ok(());
            }
            (_, Range::Global) => self.rows.iter().map(|row| 0..row.points.len()).enumerate().collect(),
            (_, Range::Bounds(from, ends)) => self.spans(from, ends)?,
        };
        let (index, _) = self.facts.insert_full(self.complete_fact(fact)?);
        for (row, span) in spans {
            budget.spend(WORK_OF_KEEPING * span.len());
            budget.check()?;
            self.rows[row].points[span].iter_mut().for_each(|point| point.push(index));
        }
        Ok(())
    }

    /// For each row, its points from just after one position until just before any of some others.
    fn spans(
        &self,
        from: &Position,
        ends: &[Position],
    ) -> Result<OrderedMap<usize, std::ops::Range<usize>>, Rejection> {
        let source = self.modules[0];
        let size = |row: usize| self.rows[row].points.len();
        let (first, start) = self.locate(from)?;
        let start = start.map_or(0, |slot| slot + 1);
        let top = self.rows[first].blocks[0];
        let mut spans = OrderedMap::default();
        let mut cover = |row: usize, end: usize| {
            let span = spans.entry(row).or_insert(if row == first { start..start } else { 0..0 });
            span.end = span.end.max(end);
        };
        let mut pending = Vec::new();
        for end in ends {
            let (last, end) = match self.step_at(end)? {
                Step::Slot { row, slot } => (row, slot + 1),
                Step::Edge { from, .. } => (from, size(from)),
            };
            if last == first && end <= start {
                return gap(format!("a range of the hint in `%{}` ends before it starts", from.block));
            }
            let bottom = self.rows[last].blocks[0];
            if self.dominators.dominates(top, bottom) {
                cover(last, end);
            }
            if last != first {
                cover(first, size(first));
                pending.extend(source.predecessors(bottom));
            }
        }
        let mut seen = Set::from_iter([top]);
        while let Some(block) = pending.pop() {
            if self.dominators.dominates(top, block) && seen.insert(block) {
                cover(self.row_of_block[&block], size(self.row_of_block[&block]));
                pending.extend(source.predecessors(block));
            }
        }
        Ok(spans)
    }
}

/// A block's instructions but its phis, with a nop at each of some slots.
fn padded(module: &Module, block: Block, mut nop_slots: Vec<usize>) -> Vec<Option<Inst>> {
    let mut insts = module.insts(block).filter(|&inst| module.op(inst) != Op::Phi).map(Some);
    let mut slots = Vec::new();
    nop_slots.sort_unstable();
    for slot in nop_slots {
        slots.extend(insts.by_ref().take(slot.saturating_sub(slots.len())));
        slots.push(None);
    }
    slots.extend(insts);
    slots
}
