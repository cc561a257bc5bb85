//! Global value numbering: replaces a computation with an equal one that dominates it.
//!
//! ```text
//! a = x + y;                      →      a = x + y;
//! if (n == 4) use(y + x, n);             if (n == 4) use(a, 4);
//! ```
//!
//! It walks down the dominator tree with a table of what has been computed on the way. Below a branch it also knows
//! the condition, and a load takes its value from the stores and loads that reach it ([`super::redundant_loads`]). The
//! control-flow graph stays as it is.

use liftlab_analysis::AliasAnalysis;
use liftlab_ir::meaning::Intrinsic;
use liftlab_ir::{Block, DomTree, Editor, Inst, IntPredicate, Module, Op, OrderedMap, Type, Value};
use smallvec::SmallVec;

use super::redundant_loads;
use crate::context::counted;
use crate::rewrite::only_value_of_phi;
use crate::{Context, Refusal};

/// What makes two instructions equal. Flags are not part of it; phis are equal only within a block.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Expression {
    op: Op,
    ty: Type,
    operands: SmallVec<[Value; 3]>,
    block: Option<Block>,
}

impl Expression {
    fn of(module: &Module, inst: Inst) -> Option<Self> {
        let op = module.op(inst);
        let is_pure_call =
            matches!(op, Op::Call(_)) && module.as_call(inst).is_some_and(|call| Intrinsic::of(&call).is_some());
        let block = matches!(op, Op::Phi).then(|| module.block_of(inst));
        (op.is_pure() || is_pure_call || block.is_some()).then(|| Self {
            op,
            ty: module.type_of(inst),
            operands: SmallVec::from_slice(module.operands(inst)),
            block,
        })
    }

    /// The same, with the operands in the other order.
    fn swapped(&self) -> Option<Self> {
        let op = match self.op {
            Op::Binary(op) if op.is_commutative() => self.op,
            Op::ICmp(predicate) => Op::ICmp(predicate.swapped()),
            Op::FCmp(predicate) => Op::FCmp(predicate.swapped()),
            _ => return None,
        };
        Some(Self { op, operands: self.operands.iter().rev().copied().collect(), ..*self })
    }
}

/// What is known at the current point of the walk. Leaving a block cuts both tables back to their old lengths.
#[derive(Default)]
struct Scope {
    computed: OrderedMap<Expression, Inst>,
    /// Values that a dominating branch has shown to be constants.
    constants: OrderedMap<Value, Value>,
}

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let dominators = DomTree::new(cx.edit, cx.function);
    let (mut scope, aliases) = (Scope::default(), AliasAnalysis::default());
    let (mut computations, mut loads) = (0, 0);
    let mut pending = vec![(cx.edit.entry(cx.function), 0, 0)];
    let mut insts = Vec::new();
    while let Some((block, computed, constants)) = pending.pop() {
        scope.computed.truncate(computed);
        scope.constants.truncate(constants);
        scope.learn_from_branch(cx.edit, block);
        insts.clear();
        insts.extend(cx.edit.insts(block));
        for &inst in &insts {
            scope.substitute_constants(cx.edit, inst);
            let is_load = matches!(cx.edit.op(inst), Op::Load(_));
            cx.edit.label(if is_load { "reuse what memory is known to hold" } else { "reuse equal computations" });
            let equal = if is_load {
                redundant_loads::known_value(cx.edit, &aliases, inst)
            } else {
                scope.number(cx.edit, inst)
            };
            if let Some(value) = equal {
                cx.edit.replace(inst, value);
                if is_load {
                    loads += 1;
                } else {
                    computations += 1;
                }
            }
        }
        let sizes = (scope.computed.len(), scope.constants.len());
        pending.extend(dominators.children(block).iter().rev().map(|&child| (child, sizes.0, sizes.1)));
    }

    cx.applied(None, format!("removed {} and {}", counted(computations, "computation"), counted(loads, "load")));
    Ok(())
}

/// Reuses what one block has computed or loaded already.
pub(crate) fn reuse_within(edit: &mut Editor, block: Block) {
    let (mut scope, aliases) = (Scope::default(), AliasAnalysis::default());
    edit.label("reuse what the copies share");
    for inst in edit.insts(block).filter(|&inst| edit.op(inst) != Op::Phi).collect::<Vec<_>>() {
        let equal = match edit.op(inst) {
            Op::Load(_) => redundant_loads::known_in_block(edit, &aliases, inst),
            _ => scope.number(edit, inst),
        };
        if let Some(value) = equal {
            edit.replace(inst, value);
        }
    }
}

impl Scope {
    /// If one edge of a branch is the only way here, the condition is known, and so is a value found equal to a
    /// constant.
    fn learn_from_branch(&mut self, edit: &mut Editor, block: Block) {
        let Some((condition, yes, _)) = edit.single_predecessor(block).and_then(|from| edit.conditional_branch(from))
        else {
            return;
        };
        let holds = edit.bool(yes == block);
        self.constants.entry(condition).or_insert(holds);
        let equality = if yes == block { IntPredicate::Eq } else { IntPredicate::Ne };
        if let Some((Op::ICmp(predicate), _, &[value, constant])) = edit.as_operation(condition)
            && predicate == equality
            && edit.as_int(constant).is_some()
        {
            self.constants.entry(value).or_insert(constant);
        }
    }

    fn substitute_constants(&self, edit: &mut Editor, inst: Inst) {
        if self.constants.is_empty() || matches!(edit.op(inst), Op::Phi) {
            return;
        }
        for index in 0..edit.operands(inst).len() {
            let operand = edit.operands(inst)[index];
            if matches!(operand, Value::Inst(_) | Value::Arg(_))
                && let Some(&constant) = self.constants.get(&operand)
            {
                edit.label("use what a branch has shown");
                edit.set_operand(inst, index, constant);
            }
        }
    }

    /// What can replace an instruction. If nothing can, it is entered in the table.
    fn number(&mut self, edit: &mut Editor, inst: Inst) -> Option<Value> {
        let expression = Expression::of(edit, inst)?;
        if let Some(value) = edit.fold_inst(inst).or_else(|| only_value_of_phi(edit, inst)) {
            return Some(value);
        }
        let Some(&leader) = self.computed.get(&expression).or_else(|| self.computed.get(&expression.swapped()?)) else {
            self.computed.insert(expression, inst);
            return None;
        };
        weaken_to(edit, leader, inst);
        Some(leader.into())
    }
}

/// Before `leader` stands for `other`, it must give up the promises that only it makes.
pub(super) fn weaken_to(edit: &mut Editor, leader: Inst, other: Inst) {
    edit.set_flags(leader, edit.flags(leader) & edit.flags(other));
    let shared: Vec<_> =
        edit.attachments(leader).iter().copied().filter(|entry| edit.attachments(other).contains(entry)).collect();
    edit.set_attachments(leader, &shared);
}
