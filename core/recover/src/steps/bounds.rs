//! Bounds the offset of an address at a use, to show which object is meant.
//!
//! An offset may be bounded by a mask, a comparison or the like. It is enough if that holds on the first trip of a loop which moves it
//! by a constant step and uses it on every trip: one use in the source stays with its object.

use std::cell::OnceCell;

use liftlab_analysis::{LoopForest, known_bits};
use liftlab_ir::{BinaryOp, Block, CastOp, DomTree, Global, Inst, IntPredicate, Module, Op, Type, Use, Value};

use crate::shapes::constant;

/// An index seldom takes half as many operations. Each has two operands at most, so this also bounds the work.
const DEEPEST: u32 = 8;

/// The least and the most that a value is, taken as signed. The address that it starts from counts as zero.
pub(super) type Range = (i64, i64);

pub(super) struct Bounds {
    function: Global,
    /// Only a phi or a comparison needs them.
    loops: OnceCell<(DomTree, LoopForest)>,
}

/// A use of an address that is made from `start`.
#[derive(Clone, Copy)]
struct Question {
    start: Inst,
    used_in: Block,
}

impl Bounds {
    pub fn new(function: Global) -> Bounds {
        Bounds { function, loops: OnceCell::new() }
    }

    fn loops(&self, module: &Module) -> &(DomTree, LoopForest) {
        self.loops.get_or_init(|| {
            let dominators = DomTree::new(module, self.function);
            let loops = LoopForest::new(module, &dominators);
            (dominators, loops)
        })
    }

    /// How far the address that is used lies from `start`.
    pub fn offsets(&self, module: &Module, start: Inst, usage: Use) -> Option<Range> {
        let address = module.operands(usage.user)[usage.index as usize];
        self.range(module, address, Question { start, used_in: module.block_of(usage.user) }, 0)
    }

    fn range(&self, module: &Module, value: Value, question: Question, depth: u32) -> Option<Range> {
        if value == question.start.into() {
            return Some((0, 0));
        }
        if let Some(number) = constant(module, value) {
            return Some((number, number));
        }
        let width = module.width_of(value).unwrap_or(module.layout().pointer_bits(0));
        if depth == DEEPEST || width > 64 {
            return None;
        }
        // A range that fits the type shows that the operation has not wrapped.
        let largest = i64::MAX >> (64 - width);
        if let Some((least, most)) = self.range_of_operation(module, value, question, depth)
            && least >= !largest
            && most <= largest
        {
            return Some((least, most));
        }
        module.width_of(value)?;
        if let Some(most) = self.tested_bound(module, value, question.used_in).filter(|&most| most <= largest) {
            return Some((0, most));
        }
        let most = known_bits(module, value)?.zeros.not();
        if most.is_negative() { None } else { Some((0, most.to_i64()?)) }
    }

    fn range_of_operation(&self, module: &Module, value: Value, question: Question, depth: u32) -> Option<Range> {
        let inst = value.as_inst()?;
        let range = |operand: Value| self.range(module, operand, question, depth + 1);
        let times = |(least, most): Range, factor: i64| {
            let (first, second) = (least.checked_mul(factor)?, most.checked_mul(factor)?);
            Some((first.min(second), first.max(second)))
        };
        let plus = |a: Range, b: Range| Some((a.0.checked_add(b.0)?, a.1.checked_add(b.1)?));
        match (module.op(inst), module.operands(inst)) {
            (Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr | CastOp::SExt | CastOp::Trunc), &[source]) => range(source),
            (Op::Cast(CastOp::ZExt), &[source]) => range(source).filter(|&(least, _)| least >= 0),
            (Op::Gep(Type::I8) | Op::Binary(BinaryOp::Add), &[a, b]) => plus(range(a)?, range(b)?),
            (Op::Binary(BinaryOp::Sub), &[a, b]) => plus(range(a)?, times(range(b)?, -1)?),
            (Op::Binary(BinaryOp::Mul), &[a, b]) => times(range(a)?, constant(module, b)?),
            (Op::Binary(BinaryOp::Shl), &[a, b]) => {
                times(range(a)?, 2i64.checked_pow(constant(module, b)?.try_into().ok()?)?)
            }
            (Op::Binary(BinaryOp::URem), &[_, b]) if let Some(divisor @ 1..) = constant(module, b) => {
                Some((0, divisor - 1))
            }
            (Op::Binary(BinaryOp::SRem), &[_, b]) if let Some(divisor @ 1..) = constant(module, b) => {
                Some((1 - divisor, divisor - 1))
            }
            (Op::Phi, _) => range(self.on_first_trip(module, inst, question.used_in)?),
            _ => None,
        }
    }

    /// The most that a value is as unsigned, if each way to a block has compared it with a constant.
    fn tested_bound(&self, module: &Module, value: Value, block: Block) -> Option<i64> {
        if value.is_constant() {
            return None;
        }
        for test in module.users(value) {
            let (Op::ICmp(predicate), &[_, limit]) = (module.op(test), module.operands(test)) else { continue };
            let Some(limit @ 1..) = constant(module, limit) else { continue };
            for branch in module.users(test).filter(|&user| module.op(user) == Op::CondBr) {
                let Some((_, yes, no)) = module.conditional_branch(module.block_of(branch)) else { continue };
                let (within, most) = match predicate {
                    IntPredicate::Ult => (yes, limit - 1),
                    IntPredicate::Ule => (yes, limit),
                    IntPredicate::Uge => (no, limit - 1),
                    IntPredicate::Ugt => (no, limit),
                    _ => continue,
                };
                let has_one_way_in = yes != no && module.single_predecessor(within).is_some();
                if has_one_way_in && self.loops(module).0.dominates(within, block) {
                    return Some(most);
                }
            }
        }
        None
    }

    /// What a counter starts as, if no trip of its loop goes round without passing a block.
    fn on_first_trip(&self, module: &Module, phi: Inst, block: Block) -> Option<Value> {
        let (dominators, loops) = self.loops(module);
        let the_loop = &loops[loops.with_header(module.block_of(phi))?];
        if !the_loop.contains(block) {
            return None;
        }
        let mut start = None;
        for (input, from) in module.incoming(phi) {
            if the_loop.contains(from) {
                if !is_step(module, input, phi) || !dominators.dominates(block, from) {
                    return None;
                }
            } else if *start.get_or_insert(input) != input {
                return None;
            }
        }
        start
    }
}

/// Whether a phi may be moved by a constant step on each trip of a loop.
pub(super) fn is_counter(module: &Module, phi: Inst) -> bool {
    module.incoming(phi).any(|(input, _)| is_step(module, input, phi))
}

fn is_step(module: &Module, next: Value, phi: Inst) -> bool {
    match module.as_operation(next) {
        Some((Op::Gep(_) | Op::Binary(BinaryOp::Add), _, &[base, step])) => base == phi.into() && step.is_constant(),
        _ => false,
    }
}
