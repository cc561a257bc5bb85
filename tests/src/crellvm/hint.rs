//! Laying a hint over its two functions: padding the blocks, and spreading the facts over their ranges.

use liftlab_ir::{Block, DomTree, Global, Inst, Map, Module, Op, Set};
use serde_json::Value as Json;

use super::syntax::{Expr, Invariant, SOURCE, TARGET, list, text};

/// A pair of blocks with the same name.
pub struct Row {
    pub blocks: [Block; 2],
    /// The instructions of each side, with `None` for a nop.
    pub slots: [Vec<Option<Inst>>; 2],
    /// Point `i` is just before slot `i`.
    pub points: Vec<Invariant>,
    /// The rules of each slot, and those of the edge from each row.
    pub rules: Map<usize, Vec<Json>>,
    pub edge_rules: Map<usize, Vec<Json>>,
}

pub struct Layout<'a> {
    pub modules: [&'a Module; 2],
    pub functions: [Global; 2],
    pub dominators: DomTree,
    pub rows: Vec<Row>,
    row_of: Map<String, usize>,
}

fn side_of(scope: &Json) -> usize {
    if scope == "Source" { SOURCE } else { TARGET }
}

impl<'a> Layout<'a> {
    pub fn new(modules: [&'a Module; 2], hint: &Json) -> Result<Self, String> {
        let functions =
            modules.map(|module| module.find_global(text(&hint["function_id"])).expect("both sides have the function"));
        let row = |blocks: (Block, Block)| {
            let commands = |module: &Module, block| {
                module.insts(block).filter(|&inst| module.op(inst) != Op::Phi).map(Some).collect()
            };
            let slots = [commands(modules[SOURCE], blocks.0), commands(modules[TARGET], blocks.1)];
            Row { blocks: blocks.into(), slots, points: Vec::new(), rules: Map::default(), edge_rules: Map::default() }
        };
        let rows: Vec<Row> =
            modules[SOURCE].blocks(functions[SOURCE]).zip(modules[TARGET].blocks(functions[TARGET])).map(row).collect();
        let row_of = rows
            .iter()
            .zip(0..)
            .map(|(row, index)| (modules[SOURCE].show(row.blocks[SOURCE])[1..].to_owned(), index))
            .collect();
        let mut layout =
            Self { modules, functions, dominators: DomTree::new(modules[SOURCE], functions[SOURCE]), rows, row_of };
        layout.pad(list(&hint["nop_positions"]))?;
        list(&hint["commands"]).iter().try_for_each(|command| layout.place(&command[0]))?;
        Ok(layout)
    }

    pub fn row(&self, block: Block) -> usize {
        self.row_of[&self.modules[SOURCE].show(block)[1..]]
    }

    fn pad(&mut self, nops: &[Json]) -> Result<(), String> {
        let slot = |nop: &Json| nop["instr_index"][1]["index"].as_u64().map_or(0, |index| index as usize + 1);
        let mut sorted: Vec<&Json> = nops.iter().collect();
        sorted.sort_by_key(|nop| slot(nop));
        for nop in sorted {
            let slots = &mut self.rows[self.row_of[text(&nop["block_name"])]].slots[side_of(&nop["scope"])];
            slots.insert(slot(nop).min(slots.len()), None);
        }
        for row in &mut self.rows {
            if row.slots[SOURCE].len() != row.slots[TARGET].len() {
                return Err("the nops do not even out a block".into());
            }
            row.points = vec![Invariant::default(); row.slots[SOURCE].len()];
        }
        Ok(())
    }

    /// The row of a position, and its padded slot unless it is the phis.
    fn locate(&self, position: &Json) -> (usize, Option<usize>) {
        let row = self.row_of[text(&position["block_name"])];
        let real = self.rows[row].slots[side_of(&position["scope"])].iter().enumerate().filter(|slot| slot.1.is_some());
        let index = position["instr_index"][1]["index"].as_u64();
        (row, index.map(|index| real.map(|slot| slot.0).nth(index as usize).expect("the block has that instruction")))
    }

    fn predecessor(&self, position: &Json) -> usize {
        self.row_of[text(&position["instr_index"][1]["prev_block_name"])]
    }

    fn place(&mut self, command: &Json) -> Result<(), String> {
        let payload = &command[1];
        if command[0] == "Infrule" {
            let rules = match self.locate(&payload[0]) {
                (row, Some(slot)) => self.rows[row].rules.entry(slot),
                (row, None) => {
                    let from = self.predecessor(&payload[0]);
                    self.rows[row].edge_rules.entry(from)
                }
            };
            rules.or_default().push(payload[1].clone());
            return Ok(());
        }
        let range = &payload["propagate_range"];
        let spans = match range[0].as_str() {
            None => self.rows.iter().zip(0..).map(|(row, index)| (index, 0..row.points.len())).collect(),
            Some("Bounds") => self.spans(&range[1][0], &range[1][1])?,
            Some(_) => list(&range[1][1])
                .iter()
                .map(|to| self.spans(&range[1][0], to))
                .collect::<Result<Vec<_>, _>>()?
                .concat(),
        };
        let (kind, fact) = (text(&payload["propagate"][0]), &payload["propagate"][1]);
        let (first, second) = match kind {
            "Lessdef" => (Expr::of_json(&fact["lhs"]), Some(Expr::of_json(&fact["rhs"]))),
            "Unique" => (Expr::Register(super::syntax::Tag::Physical, text(&fact["register_name"]).into()), None),
            "Private" => (Expr::of_json(&fact["p"]), None),
            _ => (Expr::of_json(fact), None),
        };
        for (row, span) in spans {
            for point in &mut self.rows[row].points[span] {
                match (kind, &second) {
                    (_, Some(second)) => point.lessdef[side_of(&fact["scope"])].insert((first.clone(), second.clone())),
                    ("Unique", _) => point.unique.insert(first.clone()),
                    ("Private", _) => point.private.insert(first.clone()),
                    _ => point.maydiff.insert(first.clone()),
                };
            }
        }
        Ok(())
    }

    /// The points from just after one position until just before another.
    fn spans(&self, from: &Json, to: &Json) -> Result<Vec<(usize, std::ops::Range<usize>)>, String> {
        let (module, size) = (self.modules[SOURCE], |row: usize| self.rows[row].points.len());
        let (first, start) = self.locate(from);
        let start = start.map_or(0, |slot| slot + 1);
        let (last, end) = match self.locate(to) {
            (row, Some(slot)) => (row, slot + 1),
            (_, None) => (self.predecessor(to), size(self.predecessor(to))),
        };
        if first == last {
            return if start < end {
                Ok(vec![(first, start..end)])
            } else {
                Err(format!("the range from {from} to {to} is empty"))
            };
        }
        let [top, bottom] = [first, last].map(|row| self.rows[row].blocks[SOURCE]);
        let mut spans = vec![(first, start..size(first))];
        spans.extend(self.dominators.dominates(top, bottom).then_some((last, 0..end)));
        let (mut seen, mut pending) = (Set::from_iter([top]), Vec::from_iter(module.predecessors(bottom)));
        while let Some(block) = pending.pop() {
            if self.dominators.dominates(top, block) && seen.insert(block) {
                spans.push((self.row(block), 0..size(self.row(block))));
                pending.extend(module.predecessors(block));
            }
        }
        Ok(spans)
    }
}
