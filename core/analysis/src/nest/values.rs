//! Reading a nest's arithmetic: a polynomial for each value, a domain for each block, and an offset for each access.

use liftlab_ir::{BinaryOp, Block, CastOp, DomTree, Flags, Inst, IntPredicate, Map, Module, Op, Value};

use super::{Access, Comparison, Form, Need, Nest, Obstacle, Polynomial, Relation, Symbol, Variable};
use crate::{Interval, LoopForest, UNBOUNDED, array_levels, is_never_poison};

/// So many instructions deep are looked through at once. This bounds the recursion.
const LOOK_THROUGH: u32 = 96;
/// So many of the blocks before the nest are asked what their branches say.
const DOMINATORS: usize = 32;

pub(super) struct Reader<'a> {
    pub module: &'a Module,
    pub forest: &'a LoopForest,
    pub dominators: &'a DomTree,
    pub nest: Nest,
    pub forms: Map<Value, Form>,
    variables: Map<Value, Variable>,
    /// For a local that is the lesser of two polynomials, 1 and those; for the greater, -1.
    extremes: Map<usize, (i128, [Polynomial; 2])>,
    depth: u32,
}

/// The numbers that so many bits can spell.
pub(super) fn numbers_of(width: u32, is_signed: bool) -> Interval {
    let count = 1 << width;
    if is_signed { Interval::new(-count / 2, count / 2 - 1) } else { Interval::new(0, count - 1) }
}

impl<'a> Reader<'a> {
    pub fn new(module: &'a Module, forest: &'a LoopForest, dominators: &'a DomTree, nest: Nest) -> Self {
        let (forms, variables, extremes) = (Map::default(), Map::default(), Map::default());
        Reader { module, forest, dominators, nest, forms, variables, extremes, depth: 0 }
    }

    pub fn read(mut self) -> Result<Nest, Obstacle> {
        let (module, blocks) = (self.module, self.nest.blocks.clone());
        for inst in blocks.iter().flat_map(|&block| module.insts(block)) {
            let can_move = module.is_speculatable(inst) && module.op(inst) != Op::Freeze;
            if can_move && module.operands(inst).iter().all(|&operand| self.is_invariant(operand)) {
                self.nest.invariant.insert(inst);
            }
        }
        self.read_facts();
        self.read_branch(self.nest.entry);
        for &block in &blocks {
            self.enter(block)?;
            for inst in module.insts(block) {
                if module.is_simple_access(inst) {
                    self.read_access(inst);
                } else if self.width(inst.into()).is_some() {
                    // Values are read in order, so that none has to look far.
                    self.form(inst.into(), block);
                }
            }
            self.read_branch(block);
        }
        Ok(self.nest)
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        !self.nest.defines(self.module, value)
            || value.as_inst().is_some_and(|inst| self.nest.invariant.contains(&inst))
    }

    /// `None` unless the value is an integer or a pointer of at most 64 bits.
    pub fn width(&self, value: Value) -> Option<u32> {
        let (types, ty) = (&self.module.types, self.module.type_of(value));
        let width = if types.is_ptr(ty) { Some(self.module.layout().pointer_bits(0)) } else { types.int_width(ty) };
        width.filter(|&width| width <= 64)
    }

    fn is_pointer(&self, value: Value) -> bool {
        self.module.types.is_ptr(self.module.type_of(value))
    }

    /// The tests that every way to the nest has passed. Those of an earlier loop are left out, since it may be rewritten.
    fn read_facts(&mut self) {
        let (module, entry) = (self.module, self.nest.entry);
        let mut conditions = Vec::new();
        for block in
            std::iter::successors(self.dominators.idom(entry), |&block| self.dominators.idom(block)).take(DOMINATORS)
        {
            let is_in_earlier_loop = self.forest.loop_of(block).is_some_and(|id| !self.forest[id].contains(entry));
            let Some((condition, yes, no)) = module.conditional_branch(block).filter(|_| !is_in_earlier_loop) else {
                continue;
            };
            for (to, holds) in [(yes, true), (no, false)] {
                if yes != no && self.dominators.edge_dominates(module, (block, to), entry) {
                    conditions.push((condition, holds));
                }
            }
        }
        let mut pending: Vec<Value> = conditions.iter().map(|&(condition, _)| condition).collect();
        while let Some(value) = pending.pop() {
            if self.nest.branched_on.insert(value)
                && let Some((Op::Binary(_) | Op::ICmp(_) | Op::Cast(_) | Op::Gep(_), _, operands)) =
                    module.as_operation(value)
            {
                pending.extend(operands);
            }
        }
        for _ in 0..4 * DOMINATORS {
            let Some((condition, holds)) = conditions.pop() else { break };
            if let (Some((Op::Binary(BinaryOp::And), _, &[a, b])), true) = (module.as_operation(condition), holds) {
                conditions.extend([(a, true), (b, true)]);
            } else if let Some(comparison) = self.comparison(condition, entry) {
                let facts = self.constraints(&if holds { comparison } else { comparison.negated() });
                self.nest.facts.extend(facts);
            }
        }
    }

    pub fn read_branch(&mut self, block: Block) {
        let condition = self.module.conditional_branch(block).map(|(condition, ..)| condition);
        if let Some(comparison) = condition.and_then(|condition| self.comparison(condition, block)) {
            self.nest.comparisons.insert(block, comparison);
        }
    }

    /// What a comparison surely says.
    pub fn constraints(&self, Comparison { polynomial, relation, needs }: &Comparison) -> Vec<Polynomial> {
        match relation {
            _ if !needs.is_empty() || !polynomial.is_linear() => Vec::new(),
            Relation::AtLeastZero => self.without_extremes(polynomial),
            Relation::Zero => vec![polynomial.clone(), polynomial.times(-1)],
            Relation::NotZero => Vec::new(),
        }
    }

    /// The same constraint as several, where it says that something is below a minimum or above a maximum.
    pub fn without_extremes(&self, constraint: &Polynomial) -> Vec<Polynomial> {
        // Each choice doubles the constraints. A tiled nest has two in a bound at most.
        const MAX_CHOICES: usize = 4;
        let mut found = vec![constraint.clone()];
        for _ in 0..MAX_CHOICES {
            let split = |constraint: &Polynomial| {
                for variable in constraint.variables() {
                    if let Variable::Local(number) = variable
                        && let Some((sign, both)) = self.extremes.get(&number)
                        && constraint.slope(variable).signum() == *sign
                    {
                        return both.iter().map(|one| constraint.with(variable, one)).collect();
                    }
                }
                vec![constraint.clone()]
            };
            found = found.iter().flat_map(split).collect();
        }
        found
    }

    /// `block` is where it is decided.
    pub fn comparison(&mut self, condition: Value, block: Block) -> Option<Comparison> {
        let (Op::ICmp(predicate), _, &[a, b]) = self.module.as_operation(condition)? else { return None };
        self.width(a)?;
        let is_signed = predicate.is_signed() || (predicate.is_equality() && !self.is_pointer(a));
        let (left, right) = (self.very_value(a, is_signed, block), self.very_value(b, is_signed, block));
        let excess = left.polynomial.minus(&right.polynomial);
        let (polynomial, relation) = match predicate.with_sign(true) {
            IntPredicate::Eq => (excess, Relation::Zero),
            IntPredicate::Ne => (excess, Relation::NotZero),
            IntPredicate::Sge => (excess, Relation::AtLeastZero),
            IntPredicate::Sgt => (excess.offset(-1), Relation::AtLeastZero),
            IntPredicate::Sle => (excess.times(-1), Relation::AtLeastZero),
            _ => (excess.times(-1).offset(-1), Relation::AtLeastZero),
        };
        Some(Comparison { polynomial, relation, needs: [left.needs, right.needs].concat() })
    }

    fn read_access(&mut self, inst: Inst) {
        let (module, block) = (self.module, self.module.block_of(inst));
        let pointer = module.accessed_pointer(inst).expect("it is a load or a store");
        let mut offset = self.form(pointer, block);
        let is_base = |variable: &Variable| match *variable {
            Variable::Symbol(number) => self.nest.symbols[number].is_pointer,
            Variable::Local(number) => self.is_pointer(self.nest.locals[number]),
            _ => false,
        };
        let base = offset.polynomial.variables().into_iter().find(is_base).expect("a pointer is made from one other");
        offset.polynomial = offset.polynomial.minus(&Polynomial::of(base));
        let (is_store, moved) =
            if let [stored, _] = *module.operands(inst) { (true, stored) } else { (false, inst.into()) };
        let size = module.types.store_size(module.type_of(moved)).into();
        self.nest.accesses.push(Access { inst, block, is_store, size, base, offset });
    }

    /// A value as it is seen from a block. One that has left its loop is no longer a function of that loop's index.
    pub fn form(&mut self, value: Value, seen_from: Block) -> Form {
        let home = value.as_inst().and_then(|inst| self.forest.loop_of(self.module.block_of(inst)));
        if !self.is_invariant(value) && home.is_some_and(|id| !self.forest[id].contains(seen_from)) {
            return self.opaque(value);
        }
        if let Some(known) = self.forms.get(&value) {
            return known.clone();
        }
        self.depth += 1;
        let can_look = self.depth < LOOK_THROUGH && self.width(value).is_some();
        let defined = if can_look { self.definition(value).filter(|form| !form.polynomial.is_lost()) } else { None };
        if let (Some(_), Value::Inst(inst), false) = (&defined, value, self.nest.defines(self.module, value)) {
            self.nest.looked_through.insert(inst);
        }
        let form = defined.unwrap_or_else(|| self.opaque(value));
        self.depth -= 1;
        self.forms.insert(value, form.clone());
        form
    }

    fn definition(&mut self, value: Value) -> Option<Form> {
        let module = self.module;
        if let Some(constant) = module.as_int(value) {
            return Some(Form {
                polynomial: Polynomial::constant(constant.to_i64()?.into()),
                is_exact: true,
                needs: Vec::new(),
            });
        }
        let (op, flags, operands) = module.as_operation(value)?;
        let is_inside = self.nest.defines(module, value);
        let block = if is_inside { module.block_of(value.as_inst()?) } else { self.nest.entry };
        match (op, operands) {
            (Op::Phi, &[only, _]) if is_inside => Some(self.form(only, block)),
            (Op::Gep(source), [base, indices @ ..]) => {
                let (constant, scaled) = module.gep_offset(source, indices)?;
                self.nest
                    .declared_rows
                    .extend(array_levels(module, source).map(|row| i128::from(module.types.alloc_size(row))));
                let mut address = self.form(*base, block);
                address.is_exact &= flags.intersects(Flags::INBOUNDS | Flags::NUSW);
                address.polynomial = address.polynomial.offset(constant.into());
                for (index, stride) in scaled {
                    let is_extended = self.width(index)? < self.width(value)?;
                    let count = if is_extended || address.is_exact {
                        self.very_value(index, true, block)
                    } else {
                        self.form(index, block)
                    };
                    address.polynomial = address.polynomial.plus(&count.polynomial.times(stride.into()));
                    add_needs(&mut address.needs, count.needs);
                }
                Some(address)
            }
            (Op::Cast(op @ (CastOp::SExt | CastOp::ZExt)), &[narrow]) => {
                let is_signed = op == CastOp::SExt || flags.contains(Flags::NNEG);
                (is_signed || is_inside).then(|| self.very_value(narrow, is_signed, block))
            }
            (Op::Cast(CastOp::Trunc), &[wide]) => {
                self.width(wide)?;
                let form = self.form(wide, block);
                Some(Form { is_exact: form.is_exact && flags.contains(Flags::NSW), ..form })
            }
            (Op::Binary(op), &[a, b]) => {
                let combine: fn(&Polynomial, &Polynomial) -> Polynomial = match op {
                    BinaryOp::Add => Polynomial::plus,
                    // No bit is set in both, so nothing carries.
                    BinaryOp::Or if flags.contains(Flags::DISJOINT) => Polynomial::plus,
                    BinaryOp::Sub => Polynomial::minus,
                    BinaryOp::Mul => Polynomial::product,
                    BinaryOp::Shl if module.as_int(b)?.to_u64()? < 31.min(self.width(a)? - 1).into() => {
                        |shifted, amount| shifted.times(1 << amount.constant_term())
                    }
                    _ => return None,
                };
                let (mut left, right) = (self.form(a, block), self.form(b, block));
                left.polynomial = combine(&left.polynomial, &right.polynomial);
                left.is_exact &= right.is_exact && flags.intersects(Flags::NSW | Flags::DISJOINT);
                add_needs(&mut left.needs, right.needs);
                Some(left)
            }
            _ => None,
        }
    }

    /// The number that a value spells, with a sign or without. A pointer has none.
    pub fn very_value(&mut self, value: Value, is_signed: bool, block: Block) -> Form {
        let (mut form, is_pointer) = (self.form(value, block), self.is_pointer(value));
        if !form.is_exact && !is_pointer && self.is_invariant(value) {
            form = self.opaque(value);
        }
        let range = match self.width(value) {
            Some(width) if !form.is_exact || (is_signed && is_pointer) => numbers_of(width, is_signed),
            _ if is_signed || is_pointer => return form,
            _ => Interval::new(0, UNBOUNDED),
        };
        if form.polynomial.as_constant().is_none_or(|constant| constant < range.low || constant > range.high) {
            add_needs(&mut form.needs, vec![Need { polynomial: form.polynomial.clone(), range, block }]);
        }
        Form { is_exact: true, ..form }
    }

    /// A variable of its own for a value.
    pub fn opaque(&mut self, value: Value) -> Form {
        let variable = match self.variables.get(&value) {
            Some(&known) => known,
            None => self.add_variable(value),
        };
        Form { polynomial: Polynomial::of(variable), is_exact: true, needs: Vec::new() }
    }

    fn add_variable(&mut self, value: Value) -> Variable {
        let (module, is_pointer) = (self.module, self.is_pointer(value));
        let variable = if self.is_invariant(value) {
            let range = match (module.as_operation(value), self.width(value)) {
                (Some((Op::Cast(CastOp::ZExt), _, &[narrow])), Some(_)) if let Some(width) = self.width(narrow) => {
                    numbers_of(width, false)
                }
                (_, Some(width)) => numbers_of(width, !is_pointer),
                (_, None) => Interval::new(-UNBOUNDED, UNBOUNDED),
            };
            self.nest.symbols.push(Symbol { value, range, is_pointer });
            Variable::Symbol(self.nest.symbols.len() - 1)
        } else {
            self.nest.locals.push(value);
            Variable::Local(self.nest.locals.len() - 1)
        };
        self.variables.insert(value, variable);
        let is_defined = is_never_poison(module, value) || self.nest.branched_on.contains(&value);
        match (variable, self.as_extreme(value)) {
            (Variable::Local(number), Some(extreme)) => _ = self.extremes.insert(number, extreme),
            // One that may be poison is frozen before it is tested, and may then be anything.
            (_, Some((sign, both))) if is_defined => {
                self.nest.facts.extend(both.map(|one| one.minus(&Polynomial::of(variable)).times(sign)));
            }
            _ => {}
        }
        variable
    }

    /// 1 and two polynomials if a value is the lesser of them, and -1 if it is the greater.
    fn as_extreme(&mut self, value: Value) -> Option<(i128, [Polynomial; 2])> {
        let (module, inst) = (self.module, value.as_inst()?);
        let block = if self.nest.defines(module, value) { module.block_of(inst) } else { self.nest.entry };
        let (condition, sign, both) = match (module.op(inst), module.operands(inst), module.as_call(inst)) {
            _ if self.depth >= LOOK_THROUGH || self.is_pointer(value) => return None,
            (Op::Select, &[condition, yes, no], _) => (Some(condition), 0, [yes, no]),
            (_, &[_, a, b], Some(call)) if call.is_intrinsic("smin") => (None, 1, [a, b]),
            (_, &[_, a, b], Some(call)) if call.is_intrinsic("smax") => (None, -1, [a, b]),
            _ => return None,
        };
        self.width(value)?;
        let [yes, no] = both.map(|one| self.very_value(one, true, block));
        if [&yes, &no].iter().any(|form| !form.needs.is_empty() || !form.polynomial.is_linear()) {
            return None;
        }
        let both = [yes.polynomial, no.polynomial];
        let Some(condition) = condition else { return Some((sign, both)) };
        let chooses_first = self
            .comparison(condition, block)
            .filter(|it| it.relation == Relation::AtLeastZero && it.needs.is_empty())?;
        // Where the two are equal, it does not matter which is chosen.
        let is_chosen_by = |sign: &i128| {
            matches!(both[1].minus(&both[0]).times(*sign).minus(&chooses_first.polynomial).as_constant(), Some(0 | 1))
        };
        Some(([1, -1].into_iter().find(is_chosen_by)?, both))
    }
}

pub(super) fn add_needs(needs: &mut Vec<Need>, more: Vec<Need>) {
    for need in more {
        if !needs.contains(&need) {
            needs.push(need);
        }
    }
}
