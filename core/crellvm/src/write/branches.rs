//! What a branch has shown: below it, its condition is a constant, and so is a value that it found equal to one.

use liftlab_ir::{Block, Inst, IntPredicate, Op, Value};

use super::align::Alignment;
use super::argument::Argument;
use crate::syntax::Scope::Source;
use crate::syntax::{Atom, Fact, Field, Operation, Position, Rule};
use crate::walk::condition_of_edge;

/// How many of a value's users are looked at. One that all blocks compare would otherwise cost their square.
const USERS: usize = 64;

/// That a source value is a constant in a block, to which one edge leads, and in all that this dominates.
#[derive(Clone, PartialEq)]
pub(super) struct Shown {
    value: Value,
    pub constant: Atom,
    from: Block,
    block: Block,
    /// The comparison that the branch is on, with its outcome, unless the branch is on the value itself.
    comparison: Option<(Inst, Atom)>,
}

impl Argument<'_> {
    pub fn shown_by_branch(&self, value: Value, within: Block) -> Option<Shown> {
        if let Some((from, block, constant)) = self.edge_that_decides(value, within) {
            return Some(Shown { value, constant, from, block, comparison: None });
        }
        let source = &self.alignment.source;
        for user in source.module.users(value).take(USERS) {
            let (Op::ICmp(predicate), &[a, b]) = (source.module.op(user), source.module.operands(user)) else {
                continue;
            };
            if predicate.is_equality()
                && a == value
                && source.module.as_int(b).is_some()
                && let Some((from, block, outcome)) = self.edge_that_decides(user.into(), within)
                && outcome.as_int().is_some_and(|outcome| outcome.is_one() == (predicate == IntPredicate::Eq))
            {
                return Some(Shown { value, constant: source.atom(b), from, block, comparison: Some((user, outcome)) });
            }
        }
        None
    }

    /// The edge of a branch on `condition` that every way into a block takes, and what the condition is on it.
    fn edge_that_decides(&self, condition: Value, within: Block) -> Option<(Block, Block, Atom)> {
        let Alignment { source, dominators, .. } = self.alignment;
        let module = source.module;
        for branch in module.users(condition).take(USERS).filter(|&user| module.op(user) == Op::CondBr) {
            let from = module.block_of(branch);
            for block in module.successors(from) {
                if module.single_predecessor(block) == Some(from)
                    && dominators.dominates(block, within)
                    && let Some((_, outcome)) = condition_of_edge(module, from, block)
                {
                    return Some((from, block, outcome));
                }
            }
        }
        None
    }

    /// Makes `value ≥ constant` known at a position.
    pub fn rely_on_branch(&mut self, shown: &Shown, at: &Position) {
        let source = &self.alignment.source;
        let fact = Fact::Lessdef(Source, source.atom(shown.value).expr(), shown.constant.expr());
        self.script.carry(fact, source.edge(None, shown.block), at);
        let Some((comparison, outcome)) = &shown.comparison else { return };
        if !self.shown_on_edge.insert((shown.block, shown.value)) {
            return;
        }
        let edge = source.edge(Some(shown.from), shown.block);
        let condition = source.atom(*comparison).expr();
        let operation = Operation::of(source.module, *comparison).expect("a comparison is an operation");
        self.script.carry(
            Fact::Lessdef(Source, condition.clone(), operation.expr()),
            source.position(*comparison),
            &edge,
        );
        self.script.chain(&edge, Source, vec![outcome.expr(), condition, operation.expr()]);
        let name =
            if source.module.op(*comparison) == Op::ICmp(IntPredicate::Eq) { "IcmpEqSame" } else { "IcmpNeqSame" };
        let ty = ("ty", Field::Type(operation.operands[0].0.clone()));
        let x = ("x", Field::Value(operation.operand(0).clone()));
        self.script.rule(&edge, Rule::new(name, [ty, x, ("y", Field::Value(shown.constant.clone()))]));
    }
}
