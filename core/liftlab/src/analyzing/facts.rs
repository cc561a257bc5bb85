//! Liveness, dominance frontiers, constants and recurrences, as facts of blocks and of instructions.

use liftlab_analysis::{Frontiers, Liveness, LoopForest, LoopId, LoopNest, TripCount};
use liftlab_ir::{Block, DomTree, Global, Inst, Module, Op, Type, Value};
use liftlab_passes::rewrite::{Constancy, ConstantRounds};

use super::scratch::Scratch;
use crate::protocol::{Analysis, Fact, Findings};
use crate::{Error, Program, limits};

impl Program {
    /// What an analysis knows of a function after `mem2reg`: after so many rounds, or else at its fixed point.
    pub fn analyze(&self, function: &str, analysis: Analysis, round: Option<usize>) -> Result<Findings, Error> {
        let mut scratch = Scratch::of_whole(self.module(), function)?;
        scratch.apply("mem2reg");
        scratch.renumber();
        analyze(scratch, analysis, round)
    }
}

/// The same for the function just as it is.
pub(crate) fn findings(
    module: &Module,
    function: &str,
    analysis: Analysis,
    round: Option<usize>,
) -> Result<Findings, Error> {
    analyze(Scratch::of(module, function)?, analysis, round)
}

fn analyze(mut scratch: Scratch, analysis: Analysis, round: Option<usize>) -> Result<Findings, Error> {
    let function = scratch.function;
    if scratch.editor.body(function).count() > limits::ANALYZED_INSTRUCTIONS {
        let limit = limits::ANALYZED_INSTRUCTIONS;
        return Err(Error::limit(format!("the function is past the limit of {limit} instructions for this analysis")));
    }
    let dominators = DomTree::new(&scratch.editor, function);
    let mut findings = match analysis {
        Analysis::Liveness => {
            let sets = Liveness::new(&scratch.editor, function, &dominators);
            in_rounds(&mut LiveRounds { module: &scratch.editor, function, sets }, round)
        }
        Analysis::Frontiers => {
            let sets = Frontiers::new(&scratch.editor, &dominators);
            in_rounds(&mut FrontierRounds { module: &scratch.editor, function, sets }, round)
        }
        Analysis::Constants => {
            let known = ConstantRounds::new(&scratch.editor, function);
            in_rounds(&mut ValueRounds { scratch: &mut scratch, known }, round)
        }
        Analysis::Recurrences => recurrences(&mut scratch),
    };
    // Frontiers are of the graph alone, and are what `mem2reg` goes by.
    findings.needs_mem2reg = analysis != Analysis::Frontiers && has_variables_in_memory(scratch);
    Ok(findings)
}

fn has_variables_in_memory(mut scratch: Scratch) -> bool {
    let function = scratch.function;
    let allocas =
        |module: &Module| module.body(function).filter(|&inst| matches!(module.op(inst), Op::Alloca { .. })).count();
    let before = allocas(&scratch.editor);
    scratch.apply("mem2reg");
    allocas(&scratch.editor) < before
}

/// An analysis that is on its way to a fixed point.
trait Rounds {
    fn rule(&self) -> &'static str;
    fn is_settled(&self) -> bool;
    fn next_round(&mut self);
    /// As many in every round, and of the same things.
    fn facts(&self) -> Vec<Fact>;
}

fn in_rounds(analysis: &mut dyn Rounds, wanted: Option<usize>) -> Findings {
    let (mut last_round, mut earlier, mut facts) = (0, None, None);
    loop {
        if wanted == Some(last_round + 1) {
            earlier = Some(analysis.facts());
        } else if wanted == Some(last_round) {
            facts = Some(analysis.facts());
        }
        if analysis.is_settled() {
            break;
        }
        analysis.next_round();
        last_round += 1;
    }
    let mut facts = facts.unwrap_or_else(|| analysis.facts());
    for (fact, old) in facts.iter_mut().zip(earlier.unwrap_or_default()) {
        fact.is_marked = fact.text != old.text;
    }
    let round = wanted.unwrap_or(last_round).min(last_round);
    Findings { rule: analysis.rule().to_owned(), round, last_round, facts, needs_mem2reg: false }
}

fn of_block(module: &Module, block: Block, text: String) -> Fact {
    Fact { block: module.show(block), instruction: None, subject: module.show(block), text, is_marked: false }
}

fn of_inst(module: &Module, inst: Inst, position: usize, text: String) -> Fact {
    Fact { instruction: Some(position), subject: module.show(inst), ..of_block(module, module.block_of(inst), text) }
}

fn set<T: Into<Value>>(module: &Module, members: Vec<T>) -> String {
    let names: Vec<String> = members.into_iter().map(|member| module.show(member)).collect();
    format!("{{{}}}", names.join(", "))
}

struct LiveRounds<'a> {
    module: &'a Module,
    function: Global,
    sets: Liveness<'a>,
}

impl Rounds for LiveRounds<'_> {
    fn rule(&self) -> &'static str {
        "A value is live where it may still be read. `out` is what the successors need, and `in` is that with what the \
         block reads, less what it defines. Each round goes from the last block to the first."
    }

    fn is_settled(&self) -> bool {
        self.sets.is_settled()
    }

    fn next_round(&mut self) {
        self.sets.next_round();
    }

    fn facts(&self) -> Vec<Fact> {
        let fact = |block| {
            let [live_in, live_out] =
                [self.sets.live_in(block), self.sets.live_out(block)].map(|it| set(self.module, it));
            of_block(self.module, block, format!("in {live_in}, out {live_out}"))
        };
        self.module.blocks(self.function).map(fact).collect()
    }
}

struct FrontierRounds<'a> {
    module: &'a Module,
    function: Global,
    sets: Frontiers<'a>,
}

impl Rounds for FrontierRounds<'_> {
    fn rule(&self) -> &'static str {
        "A block's frontier is where its dominance ends, so a store in it needs a phi there. It has the block's \
         successors and the frontiers of its children in the dominator tree, less what the block strictly dominates. \
         Each round goes one level up that tree."
    }

    fn is_settled(&self) -> bool {
        self.sets.is_settled()
    }

    fn next_round(&mut self) {
        self.sets.next_round();
    }

    fn facts(&self) -> Vec<Fact> {
        let fact = |block| of_block(self.module, block, format!("frontier {}", set(self.module, self.sets.of(block))));
        self.module.blocks(self.function).map(fact).collect()
    }
}

struct ValueRounds<'a> {
    scratch: &'a mut Scratch,
    known: ConstantRounds,
}

impl Rounds for ValueRounds<'_> {
    fn rule(&self) -> &'static str {
        "Each value begins unseen, and each block but the first unreached. A round goes through the blocks that are \
         reached, and takes a branch on a constant one way only. A phi that meets two constants varies. `sccp` acts on \
         what is left."
    }

    fn is_settled(&self) -> bool {
        self.known.is_settled()
    }

    fn next_round(&mut self) {
        self.known.next_round(&mut self.scratch.editor);
    }

    fn facts(&self) -> Vec<Fact> {
        let (module, mut facts) = (self.scratch.editor.module(), Vec::new());
        for block in module.blocks(self.scratch.function) {
            let state = if self.known.is_reached(block) { "reached" } else { "not reached" };
            facts.push(of_block(module, block, state.to_owned()));
            for inst in module.insts(block).filter(|&inst| module.type_of(inst) != Type::VOID) {
                let text = match self.known.of(inst.into()) {
                    Constancy::Unseen => "unseen".to_owned(),
                    Constancy::Constant(constant) => format!("= {}", module.show(constant)),
                    Constancy::Varying => "varies".to_owned(),
                };
                facts.extend(self.scratch.position(inst).map(|position| of_inst(module, inst, position, text)));
            }
        }
        facts
    }
}

fn recurrences(scratch: &mut Scratch) -> Findings {
    scratch.apply("loop-simplify");
    let (module, function) = (scratch.editor.module(), scratch.function);
    let dominators = DomTree::new(module, function);
    let forest = LoopForest::new(module, &dominators);
    let outermost = forest.ids().filter(|&id| forest[id].parent.is_none());
    let nests: Vec<(LoopId, LoopNest)> =
        outermost.map(|id| (id, LoopNest::new(module, &forest, &dominators, id))).collect();
    let mut facts = Vec::new();
    for block in module.blocks(function) {
        let Some((_, nest)) = nests.iter().find(|(id, _)| forest[*id].contains(block)) else { continue };
        if let Some(id) = forest.with_header(block) {
            facts.push(of_block(module, block, rounds_of(module, &forest[id], &dominators)));
        }
        for inst in module.insts(block) {
            if let Some((position, text)) = scratch.position(inst).zip(nest.show_recurrence(inst.into())) {
                facts.push(of_inst(module, inst, position, text));
            }
        }
    }
    let rule = "`{start,+,step}<%header>` is a value that begins at `start`, and to which each trip of that loop adds \
                `step`. The step of an address is in bytes. A loop goes round each time that it takes its back edge.";
    Findings { rule: rule.to_owned(), round: 0, last_round: 0, facts, needs_mem2reg: false }
}

fn rounds_of(module: &Module, the_loop: &liftlab_analysis::Loop, dominators: &DomTree) -> String {
    let exiting: Vec<Block> =
        the_loop.blocks.iter().copied().filter(|&block| the_loop.is_exiting(module, block)).collect();
    let is_always_passed =
        |&&block: &&Block| the_loop.latch(module).is_some_and(|latch| dominators.dominates(block, latch));
    let count =
        exiting.iter().filter(is_always_passed).find_map(|&block| TripCount::of_exit(module, the_loop, block).ok());
    let Some(count) = count else { return "its trips cannot be counted".to_owned() };
    let bound = if count.is_exact { "" } else { "at least " };
    let proviso = if exiting.len() > 1 { ", unless it leaves by another exit" } else { "" };
    format!("times round: {bound}{}{proviso}", count.back_edges.show(module))
}
