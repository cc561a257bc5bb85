//! Cutting one trip of the outer loop into sections, each with one way in and one block that leaves it.
//!
//! ```text
//! before ─┬─→ entering ─→ inner loop ─→ leaving ─┬─→ after
//!         └─→ skipping ──────────────────────────┘
//! ```
//!
//! Without a guard around the inner loop there are only `before`, the inner loop and `after`. With several inner
//! loops, what comes after one is before the next.

use liftlab_analysis::{Loop, LoopId};
use liftlab_ir::{Block, Module, Op, OrderedSet};

use crate::Refusal;
use crate::loops::{LoopInFunction, form};

pub(super) struct Section {
    pub entry: Block,
    pub last: Block,
    pub blocks: OrderedSet<Block>,
}

pub(super) struct Sections {
    /// In the order in which they run.
    pub all: Vec<Section>,
    /// Each inner loop, and where it is in `all`.
    pub inner: Vec<(LoopId, usize)>,
    /// The blocks that end in a test which may skip an inner loop.
    pub forks: Vec<Block>,
}

impl Sections {
    pub fn find(module: &Module, site: &LoopInFunction) -> Result<Sections, Refusal> {
        let outer = site.the_loop;
        if outer.children.is_empty() {
            return Err(Refusal::new("there is no loop inside it"));
        }
        let (_, latch) = form::preheader_and_latch(module, outer)?;
        let upwards = |from: Block| std::iter::successors(Some(from), |&block| site.dominators.idom(block));
        let join_of =
            |fork: Block| upwards(latch).find(|&block| site.dominators.idom(block) == Some(fork)).unwrap_or(latch);
        let mut entries = OrderedSet::from_iter([outer.header]);
        let (mut forks, mut latches) = (Vec::new(), vec![latch]);
        for inner in outer.children.iter().map(|&id| &site.forest[id]) {
            let (preheader, inner_latch) = form::preheader_and_latch(module, inner)?;
            require_test_at_bottom(module, inner, inner_latch, "the inner loop")?;
            require_test_at_bottom(module, outer, latch, "it")?;
            form::require_closed(module, inner)?;
            let fork =
                upwards(preheader).find(|&block| site.dominators.dominates(block, latch)).unwrap_or(outer.header);
            // Several loops under one guard share its join, which comes after them all.
            if forks.last() != Some(&fork) {
                entries.extend(forks.last().map(|&earlier| join_of(earlier)));
                if fork != preheader {
                    entries.extend(module.successors(fork).filter(|&block| block != join_of(fork)));
                    forks.push(fork);
                }
            }
            entries.extend([inner.header, inner.exits(module)[0]]);
            latches.push(inner_latch);
        }
        entries.extend(forks.last().map(|&fork| join_of(fork)));
        let all: Option<Vec<Section>> =
            entries.iter().map(|&entry| Section::new(module, site, entry, &entries)).collect();
        let covers =
            |all: &Vec<Section>| all.iter().map(|section| section.blocks.len()).sum::<usize>() == outer.blocks.len();
        let branches_as_expected = |all: &Vec<Section>| {
            let may_branch = |block: Block| forks.contains(&block) || latches.contains(&block);
            forks.iter().all(|&fork| all.iter().any(|section| section.last == fork))
                && all.iter().all(|section| may_branch(section.last) || module.successors(section.last).count() == 1)
        };
        let all = all.filter(covers).filter(branches_as_expected).ok_or_else(|| {
            let fork = forks.first().copied().unwrap_or(outer.header);
            Refusal::new("more than one test decides whether the inner loop runs")
                .blaming(module, module.terminator(fork))
        })?;
        let position = |id: LoopId| entries.get_index_of(&site.forest[id].header).expect("an inner loop is a section");
        Ok(Sections { all, inner: outer.children.iter().map(|&id| (id, position(id))).collect(), forks })
    }

    pub fn before(&self) -> &Section {
        &self.all[0]
    }

    pub fn inner_loops(&self) -> impl Iterator<Item = &Section> {
        self.inner.iter().map(|&(_, position)| &self.all[position])
    }

    pub fn after(&self) -> &Section {
        &self.all[self.all.len() - 1]
    }
}

fn require_test_at_bottom(module: &Module, the_loop: &Loop, latch: Block, name: &str) -> Result<(), Refusal> {
    match the_loop.blocks.iter().find(|&&block| (block == latch) != the_loop.is_exiting(module, block)) {
        Some(&early) => {
            let reason = format!("{name} must be left by the test at its bottom, and in no other way");
            Err(Refusal::new(reason).blaming(module, module.terminator(early)))
        }
        None => Ok(()),
    }
}

impl Section {
    /// What an entry leads to before any other, if that is left from one block, and by a plain branch.
    fn new(module: &Module, site: &LoopInFunction, entry: Block, entries: &OrderedSet<Block>) -> Option<Section> {
        let is_beyond = |block: &Block| entries.contains(block) || !site.the_loop.contains(*block);
        let (mut blocks, mut next) = (OrderedSet::from_iter([entry]), 0);
        while let Some(&block) = blocks.get_index(next) {
            next += 1;
            blocks.extend(module.successors(block).filter(|target| !is_beyond(target)));
        }
        let mut leaving = blocks.iter().copied().filter(|&block| module.successors(block).any(|to| is_beyond(&to)));
        let last = leaving.next().filter(|_| leaving.next().is_none())?;
        let is_branch = module.conditional_branch(last).is_some() || module.op(module.terminator(last)) == Op::Br;
        (is_branch && module.successors(last).all(|to| is_beyond(&to))).then_some(Section { entry, last, blocks })
    }
}
