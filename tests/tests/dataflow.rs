//! The analyses that go in rounds, against their definitions and against the passes, on random programs.

use fastrand::Rng;
use liftlab_analysis::{Frontiers, Liveness};
use liftlab_ir::{Block, DomTree, Editor, Global, Module, Set, Value};
use liftlab_passes::rewrite::{Constancy, ConstantRounds};
use liftlab_tests::{apply, editor, generator};

const PROGRAMS: u64 = 30;

fn programs() -> impl Iterator<Item = (Editor, Vec<Global>)> {
    (0..PROGRAMS).map(|seed| {
        let mut edit = editor(&generator::program(&mut Rng::with_seed(seed)));
        apply(&mut edit, "mem2reg");
        let functions = edit.functions().collect();
        (edit, functions)
    })
}

/// The blocks from whose start a use is reached without passing the definition.
fn live_at_start(module: &Module, dominators: &DomTree, value: Value) -> Set<Block> {
    let home = value.as_inst().map(|inst| module.block_of(inst));
    let mut pending: Vec<Block> = module.uses(value).map(|at| module.block_of_use(at)).collect();
    let mut live = Set::default();
    while let Some(block) = pending.pop() {
        if Some(block) != home && dominators.is_reachable(block) && live.insert(block) {
            pending.extend(module.predecessors(block));
        }
    }
    live
}

#[test]
fn a_value_is_live_where_a_use_can_be_reached() {
    let mut count = 0;
    for (edit, functions) in programs() {
        for function in functions {
            let dominators = DomTree::new(&edit, function);
            let mut liveness = Liveness::new(&edit, function, &dominators);
            while !liveness.is_settled() {
                liveness.next_round();
            }
            let found: Vec<(Block, Vec<Value>)> = edit.blocks(function).map(|it| (it, liveness.live_in(it))).collect();
            for value in edit.locals(function).filter(|value| value.as_block().is_none()) {
                let expected = live_at_start(&edit, &dominators, value);
                for (block, live) in &found {
                    assert_eq!(live.contains(&value), expected.contains(block), "{}", edit.show(value));
                }
                count += expected.len();
            }
        }
    }
    assert!(count > 1000, "{count}");
}

#[test]
fn a_frontier_is_where_dominance_ends() {
    let mut count = 0;
    for (edit, functions) in programs() {
        for function in functions {
            let dominators = DomTree::new(&edit, function);
            let mut frontiers = Frontiers::new(&edit, &dominators);
            while !frontiers.is_settled() {
                frontiers.next_round();
            }
            for &block in dominators.reverse_postorder() {
                let is_in_frontier = |&join: &Block| {
                    let mut sources = edit.predecessors(join).filter(|&from| dominators.is_reachable(from));
                    let is_strictly_dominated = join != block && dominators.dominates(block, join);
                    sources.any(|from| dominators.dominates(block, from)) && !is_strictly_dominated
                };
                let expected: Vec<Block> =
                    dominators.reverse_postorder().iter().copied().filter(is_in_frontier).collect();
                assert_eq!(frontiers.of(block), expected);
                count += expected.len();
            }
        }
    }
    assert!(count > 100, "{count}");
}

#[test]
fn the_rounds_end_with_what_sccp_acts_on() {
    let mut count = 0;
    for (mut edit, functions) in programs() {
        let (mut blocks, mut numbers) = (Vec::new(), Vec::new());
        for function in functions {
            let mut rounds = ConstantRounds::new(&edit, function);
            while !rounds.is_settled() {
                rounds.next_round(&mut edit);
            }
            blocks.extend(edit.blocks(function).map(|block| (block, rounds.is_reached(block))));
            let is_number = |value| matches!(rounds.of(value), Constancy::Constant(it) if edit.as_int(it).is_some());
            numbers.extend(edit.body(function).filter(|&inst| is_number(inst.into())));
        }
        apply(&mut edit, "sccp");
        assert!(blocks.iter().all(|&(block, is_reached)| edit.is_live(block) == is_reached));
        assert!(numbers.iter().all(|&inst| !edit.is_live(inst) || !edit.is_used(inst)));
        count += numbers.len();
    }
    assert!(count > 30, "{count}");
}
