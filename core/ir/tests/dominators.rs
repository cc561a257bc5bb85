//! Dominator trees against the definition, on random graphs.

use fastrand::Rng;
use liftlab_ir::*;

fn random_graph(rng: &mut Rng) -> Module {
    let count = rng.usize(2..14);
    let mut text = String::from("define void @f(i1 %c) {\n");
    for block in 0..count {
        let (a, b) = (rng.usize(1..count), rng.usize(1..count));
        text += &match rng.u32(0..8) {
            0 => format!("b{block}: ret void\n"),
            1 | 2 => format!("b{block}: br label %b{a}\n"),
            _ => format!("b{block}: br i1 %c, label %b{a}, label %b{b}\n"),
        };
    }
    read(&(text + "}")).unwrap().module
}

/// Whether a path leads from `from` to a block that `goal` picks, without passing `avoided`.
fn has_path(module: &Module, from: Block, avoided: Option<Block>, goal: impl Fn(Block) -> bool) -> bool {
    let (mut seen, mut pending) = (Set::from_iter(avoided), vec![from]);
    while let Some(block) = pending.pop() {
        if seen.insert(block) {
            if goal(block) {
                return true;
            }
            pending.extend(module.successors(block));
        }
    }
    false
}

#[test]
fn a_block_dominates_those_that_cannot_be_reached_without_it() {
    for seed in 0..400 {
        let module = random_graph(&mut Rng::with_seed(seed));
        let function = module.find_global("f").unwrap();
        let forward = DomTree::new(&module, function);
        let backward = DomTree::in_direction(&module, function, Direction::Backward);
        for (a, b) in module.blocks(function).flat_map(|a| module.blocks(function).map(move |b| (a, b))) {
            let bypasses = has_path(&module, module.entry(function), Some(a), |block| block == b);
            assert_eq!(forward.dominates(a, b), !bypasses, "seed {seed}");
            let escapes = has_path(&module, b, Some(a), |block| module.successors(block).next().is_none());
            assert_eq!(backward.dominates(a, b), !escapes, "seed {seed}");
        }
    }
}
