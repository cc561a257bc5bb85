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

use std::collections::hash_map::Entry;
use std::hash::{Hash, Hasher};

use liftlab_analysis::AliasAnalysis;
use liftlab_ir::meaning::Intrinsic;
use liftlab_ir::{Block, DomTree, Editor, Inst, IntPredicate, Map, Module, Op, Type, Value};
use smallvec::SmallVec;

use super::redundant_loads;
use crate::context::counted;
use crate::rewrite::only_value_of_phi;
use crate::{Context, Refusal};

/// What makes two instructions equal. Flags are not part of it; phis are equal only within a block.
#[derive(PartialEq, Eq)]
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
        if !op.is_pure() && !is_pure_call && block.is_none() {
            return None;
        }
        let operands = SmallVec::from_slice(module.operands(inst));
        let mut expression = Self { op, ty: module.type_of(inst), operands, block };
        expression.order_operands();
        Some(expression)
    }

    /// Where either order means the same, takes one of them. Which that is shows nowhere.
    fn order_operands(&mut self) {
        let (swapped, has_lesser_predicate) = match self.op {
            Op::Binary(op) if op.is_commutative() => (self.op, false),
            Op::ICmp(own) => (Op::ICmp(own.swapped()), (own.swapped() as u8) < own as u8),
            Op::FCmp(own) => (Op::FCmp(own.swapped()), (own.swapped() as u8) < own as u8),
            _ => return,
        };
        let first = rank(self.operands[0]);
        let second = rank(self.operands[1]);
        if second < first || (second == first && has_lesser_predicate) {
            self.op = swapped;
            self.operands.swap(0, 1);
        }
    }
}

/// A different number for each value.
fn rank(value: Value) -> u64 {
    let (kind, index) = match value {
        Value::Inst(inst) => (0, inst.as_u32()),
        Value::Arg(arg) => (1, arg.as_u32()),
        Value::Block(block) => (2, block.as_u32()),
        Value::Global(global) => (3, global.as_u32()),
        Value::Const(constant) => (4, constant.as_u32()),
    };
    kind << 32 | u64::from(index)
}

impl Hash for Expression {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.op.hash(state);
        self.operands.iter().for_each(|&operand| state.write_u64(rank(operand)));
    }
}

/// Something that holds in a block and in all that it dominates.
#[derive(Clone, Copy)]
struct Known<T> {
    what: T,
    block: Block,
    depth: u32,
}

/// What has been found on the walk. An entry counts while its block is on the `path`, to which a block never comes back.
#[derive(Default)]
struct Scope {
    /// The current block with those that dominate it, the entry first.
    path: Vec<Block>,
    computed: Map<Expression, Known<Inst>>,
    /// Values that a dominating branch has shown to be constants.
    constants: Map<Value, Known<Value>>,
}

impl<T: Copy> Known<T> {
    fn at_end_of(path: &[Block], what: T) -> Known<T> {
        Known { what, block: path[path.len() - 1], depth: path.len() as u32 - 1 }
    }

    fn on(&self, path: &[Block]) -> Option<T> {
        if path.get(self.depth as usize) == Some(&self.block) { Some(self.what) } else { None }
    }
}

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let dominators = DomTree::new(cx.edit, cx.function);
    let (mut scope, aliases) = (Scope::default(), AliasAnalysis::default());
    let (mut computations, mut loads) = (0, 0);
    // A block has a few computations, and its branch shows one or two things.
    scope.computed.reserve(4 * dominators.reverse_postorder().len());
    scope.constants.reserve(dominators.reverse_postorder().len());
    let mut pending = vec![(cx.edit.entry(cx.function), 0)];
    let mut insts = Vec::new();
    while let Some((block, depth)) = pending.pop() {
        scope.path.truncate(depth);
        scope.path.push(block);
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
        pending.extend(dominators.children(block).iter().rev().map(|&child| (child, depth + 1)));
    }

    cx.applied(None, format!("removed {} and {}", counted(computations, "computation"), counted(loads, "load")));
    Ok(())
}

/// Reuses what one block has computed or loaded already.
pub(crate) fn reuse_within(edit: &mut Editor, block: Block) {
    let (mut scope, aliases) = (Scope::default(), AliasAnalysis::default());
    scope.path.push(block);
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
        self.learn(condition, holds);
        let equality = if yes == block { IntPredicate::Eq } else { IntPredicate::Ne };
        if let Some((Op::ICmp(predicate), _, &[value, constant])) = edit.as_operation(condition)
            && predicate == equality
            && edit.as_int(constant).is_some()
        {
            self.learn(value, constant);
        }
    }

    fn learn(&mut self, value: Value, constant: Value) {
        let new = Known::at_end_of(&self.path, constant);
        let known = self.constants.entry(value).or_insert(new);
        if known.on(&self.path).is_none() {
            *known = new;
        }
    }

    fn substitute_constants(&self, edit: &mut Editor, inst: Inst) {
        if self.constants.is_empty() || matches!(edit.op(inst), Op::Phi) {
            return;
        }
        for index in 0..edit.operands(inst).len() {
            let operand = edit.operands(inst)[index];
            if matches!(operand, Value::Inst(_) | Value::Arg(_))
                && let Some(constant) = self.constants.get(&operand).and_then(|known| known.on(&self.path))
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
        let new = Known::at_end_of(&self.path, inst);
        let leader = match self.computed.entry(expression) {
            Entry::Occupied(entry) if let Some(leader) = entry.get().on(&self.path) => leader,
            entry => {
                entry.insert_entry(new);
                return None;
            }
        };
        weaken_to(edit, leader, inst);
        Some(leader.into())
    }
}

/// Before `leader` stands for `other`, it must give up the promises that only it makes.
pub(super) fn weaken_to(edit: &mut Editor, leader: Inst, other: Inst) {
    edit.set_flags(leader, edit.flags(leader) & edit.flags(other));
    if edit.attachments(leader).is_empty() {
        return;
    }
    let shared: Vec<_> =
        edit.attachments(leader).iter().copied().filter(|entry| edit.attachments(other).contains(entry)).collect();
    edit.set_attachments(leader, &shared);
}
