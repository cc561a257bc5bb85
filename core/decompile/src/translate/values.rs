//! Expressions for integers, conditions and floats.

use liftlab_ir::{BinaryOp, CastOp, Flags, FloatKind, FloatOp, FloatPredicate, IntPredicate};

use super::Translator;
use crate::graph::{BOOL, Kind, NodeId, Sort};
use crate::syntax::{CType, Expr, Form, Integer, Interval, Operator, numbers};

fn comparison(predicate: IntPredicate) -> Operator {
    use IntPredicate::*;
    match predicate {
        Eq => Operator::Equal,
        Ne => Operator::Unequal,
        Slt | Ult => Operator::Less,
        Sle | Ule => Operator::AtMost,
        Sgt | Ugt => Operator::Greater,
        Sge | Uge => Operator::AtLeast,
    }
}

fn constant(bits: u128, sort: Sort) -> Expr {
    match sort {
        BOOL => Expr::truth(bits != 0),
        Sort::Int(width) => numbers::constant(bits, Integer::new(width, true)),
        Sort::Float(kind) => Expr::new(Form::Float(bits), Vec::new(), CType::Float(kind)),
        _ => Expr::null(),
    }
}

impl Translator<'_, '_> {
    /// A node as an operand.
    pub(super) fn value(&mut self, node: NodeId, is_trusted: bool) -> Expr {
        if self.graph[node].is_inlined {
            return self.compute(node, is_trusted);
        }
        let read = self.target(node);
        match self.range_here(node) {
            Some(range) => read.ranging(range),
            None => read,
        }
    }

    /// A node's own expression.
    pub(super) fn compute(&mut self, node: NodeId, is_trusted: bool) -> Expr {
        let graph = self.graph;
        let is_trusted = is_trusted && self.may_trust;
        let sort = graph[node].sort;
        let operands = &graph[node].operands[..];
        match graph[node].kind {
            Kind::Constant(bits) => constant(bits, sort),
            Kind::Global(_) | Kind::Local { .. } => self.object_address(node),
            Kind::Offset(_) | Kind::Element(_) | Kind::Field(..) => self.computed_address(node, is_trusted),
            Kind::Load { .. } => self.accessed(node),
            Kind::Call => self.call(node),
            Kind::Library(name) => self.library(name, node),
            Kind::Builtin(name) => self.builtin(name, node, is_trusted),
            Kind::Binary(op) => self.binary(op, node, is_trusted),
            Kind::Compare(predicate) => self.compare(predicate, operands[0], operands[1], is_trusted),
            Kind::Not => self.value(operands[0], is_trusted).negated(),
            Kind::Select => self.select(node, is_trusted),
            Kind::Extreme(predicate) => {
                let (a, b) = self.pair(node, is_trusted);
                let reading = Integer::new(graph[node].width(), predicate.is_signed());
                numbers::extreme(predicate.accepts(std::cmp::Ordering::Less), reading, a, b)
            }
            Kind::Cast(op) => self.cast(op, node, is_trusted),
            // Without trust nothing is undefined, so the operand is some value, and the same each time.
            Kind::Freeze => self.value(operands[0], false),
            Kind::FloatBinary(_) | Kind::FloatCompare(_) => self.on_floats(node, is_trusted),
            Kind::FloatNegate => {
                Expr::new(Form::Prefix("-"), vec![self.value(operands[0], is_trusted)], CType::of(sort, true))
            }
            Kind::Member(index) => {
                let Sort::Record(ty) = graph[operands[0]].sort else { unreachable!("only a record has members") };
                Expr::new(Form::Member(ty, index), vec![self.value(operands[0], true)], self.unit.field_type(ty, index))
            }
            kind => unreachable!("{kind:?} is no expression"),
        }
    }

    fn pair(&mut self, node: NodeId, is_trusted: bool) -> (Expr, Expr) {
        let operands = &self.graph[node].operands;
        (self.value(operands[0], is_trusted), self.value(operands[1], is_trusted))
    }

    fn binary(&mut self, op: BinaryOp, node: NodeId, is_trusted: bool) -> Expr {
        use BinaryOp::*;
        let width = self.graph[node].width();
        let (a, b) = self.pair(node, is_trusted);
        let cannot_overflow = is_trusted && self.graph[node].flags.contains(Flags::NSW);
        let reading = Integer::new(width, matches!(op, SDiv | SRem | AShr));
        match op {
            Add => numbers::arithmetic(Operator::Add, width, a, b, cannot_overflow),
            Sub => numbers::arithmetic(Operator::Subtract, width, a, b, cannot_overflow),
            Mul => numbers::arithmetic(Operator::Multiply, width, a, b, cannot_overflow),
            UDiv | SDiv => numbers::division(Operator::Divide, reading, a, b),
            URem | SRem => numbers::division(Operator::Remainder, reading, a, b),
            Shl => numbers::shift_left(width, a, numbers::shift_amount(width, b, is_trusted)),
            LShr | AShr => numbers::shift_right(reading, a, numbers::shift_amount(width, b, is_trusted)),
            And => numbers::bitwise(Operator::BitAnd, width, a, b),
            Or => numbers::bitwise(Operator::BitOr, width, a, b),
            Xor => numbers::bitwise(Operator::BitXor, width, a, b),
        }
    }

    fn compare(&mut self, predicate: IntPredicate, left: NodeId, right: NodeId, is_trusted: bool) -> Expr {
        let graph = self.graph;
        // A counter or a variable comes first, and a constant last.
        let is_constant = |node: NodeId| matches!(graph[node].kind, Kind::Constant(_));
        let is_own_counter =
            |node: NodeId| self.counters.get(&node).is_some_and(|counter| counter.header == self.block);
        let is_backwards =
            (is_constant(left) && !is_constant(right)) || (is_own_counter(right) && !is_own_counter(left));
        if is_backwards {
            return self.compare(predicate.swapped(), right, left, is_trusted);
        }
        let (a, b) = (self.value(left, is_trusted), self.value(right, is_trusted));
        let operator = comparison(predicate);
        let width = graph[left].width().max(8);
        match graph[left].sort {
            Sort::Pointer => {
                let (a, b) = super::pointers::alike(a, b, predicate.is_equality());
                Expr::test(operator, a, b)
            }
            _ if predicate.is_equality() => numbers::equality(operator, width, a, b),
            _ => numbers::ordering(operator, Integer::new(width, predicate.is_signed()), a, b),
        }
    }

    fn select(&mut self, node: NodeId, is_trusted: bool) -> Expr {
        let graph = self.graph;
        let [condition, a, b] = [0, 1, 2].map(|index| self.value(graph[node].operands[index], is_trusted));
        match (graph[node].sort, a.as_literal(), b.as_literal()) {
            (BOOL, _, Some(0)) => Expr::test(Operator::And, condition, a),
            (BOOL, Some(1), _) => Expr::test(Operator::Or, condition, b),
            (BOOL, _, Some(_)) => Expr::test(Operator::Or, condition.negated(), a),
            (BOOL, Some(_), _) => Expr::test(Operator::And, condition.negated(), b),
            (Sort::Int(width @ 8..), ..) => numbers::conditional(width, condition, a, b),
            (Sort::Pointer, ..) => {
                let (a, b) = super::pointers::alike(a, b, false);
                let ty = a.ty.bare().clone();
                Expr::new(Form::Conditional, vec![condition, a, b], ty)
            }
            (sort, ..) => Expr::new(Form::Conditional, vec![condition, a, b], CType::of(sort, true)),
        }
    }

    fn cast(&mut self, op: CastOp, node: NodeId, is_trusted: bool) -> Expr {
        let graph = self.graph;
        let operand = graph[node].operands[0];
        let x = self.value(operand, is_trusted);
        let (from, to) = (graph[operand].width().max(8), graph[node].width());
        let promises = |flag: Flags| is_trusted && graph[node].flags.contains(flag);
        let ty = CType::of(graph[node].sort, false);
        let read = |x: Expr, is_signed: bool| {
            if !promises(Flags::NNEG) || !Integer::new(from, true).holds(x.range) {
                return numbers::exact(x, Integer::new(from, is_signed));
            }
            let range = x.range.within(Integer::new(from, false).range());
            x.ranging(range)
        };
        match op {
            CastOp::SExt | CastOp::ZExt => read(x, op == CastOp::SExt),
            CastOp::Trunc => truncated(x, from, to, promises(Flags::NSW)),
            CastOp::SiToFp | CastOp::UiToFp => read(x, op == CastOp::SiToFp).cast(ty),
            CastOp::FpToSi | CastOp::FpToUi => float_to_integer(x, Integer::new(to, op == CastOp::FpToSi), is_trusted),
            CastOp::IntToPtr => numbers::cast(x, self.unit.dialect.word(false)).cast(ty),
            CastOp::BitCast if to == 0 => {
                Expr::new(Form::Reinterpret, vec![numbers::cast(x, Integer::new(from, false))], ty)
            }
            CastOp::BitCast => Expr::new(Form::Reinterpret, vec![x], ty),
            _ => x.cast(ty),
        }
    }

    fn on_floats(&mut self, node: NodeId, is_trusted: bool) -> Expr {
        let operator = match self.graph[node].kind {
            Kind::FloatBinary(FloatOp::Add) => Operator::Add,
            Kind::FloatBinary(FloatOp::Sub) => Operator::Subtract,
            Kind::FloatBinary(FloatOp::Mul) => Operator::Multiply,
            Kind::FloatBinary(FloatOp::Div) => Operator::Divide,
            Kind::FloatCompare(FloatPredicate::Oeq) => Operator::Equal,
            Kind::FloatCompare(FloatPredicate::Une) => Operator::Unequal,
            Kind::FloatCompare(FloatPredicate::Olt) => Operator::Less,
            Kind::FloatCompare(FloatPredicate::Ole) => Operator::AtMost,
            Kind::FloatCompare(FloatPredicate::Ogt) => Operator::Greater,
            Kind::FloatCompare(FloatPredicate::Oge) => Operator::AtLeast,
            kind => unreachable!("{kind:?} was imported as something else"),
        };
        let (a, b) = self.pair(node, is_trusted);
        Expr::new(Form::Binary(operator), vec![a, b], CType::of(self.graph[node].sort, true))
    }

    fn builtin(&mut self, name: &str, node: NodeId, is_trusted: bool) -> Expr {
        let graph = self.graph;
        let arguments = graph[node].operands.iter().map(|&operand| self.value(operand, is_trusted)).collect();
        let suffix = match graph[node].sort {
            Sort::Float(FloatKind::Float) => "f",
            Sort::Float(FloatKind::X86Fp80) => "l",
            _ => "",
        };
        let is_count = graph[node].width() > 0 && !name.starts_with("bswap");
        let call = Expr::helper(&format!("__builtin_{name}{suffix}"), arguments, CType::of(graph[node].sort, is_count));
        if is_count { call.ranging(Interval::new(0, 64)) } else { call }
    }
}

/// A value that fits needs no cast.
fn truncated(x: Expr, from: u32, to: u32, is_promised_to_fit: bool) -> Expr {
    let narrow = Integer::new(to, true);
    if is_promised_to_fit && Integer::new(from, true).holds(x.range) {
        let range = x.range.within(narrow.range());
        return x.ranging(range);
    }
    if narrow.holds(x.range) || Integer::new(to, false).holds(x.range) {
        return x;
    }
    let is_signed = x.integer().is_signed && to >= 32;
    numbers::cast(x, Integer::new(to, is_signed))
}

/// A float that is out of range gives poison in the IR, and is undefined in C. Without trust it is tested first.
fn float_to_integer(x: Expr, ty: Integer, is_trusted: bool) -> Expr {
    let converted = x.clone().cast(CType::Int(ty));
    if is_trusted {
        return converted;
    }
    let past_greatest = (1u128 << (ty.bits - 1)) as f64 * if ty.is_signed { 1.0 } else { 2.0 };
    // What is less than one below the least value becomes that value, which so is the right one for all that fail.
    let (operator, bound) = if ty.is_signed { (Operator::AtLeast, -past_greatest) } else { (Operator::Greater, -1.0) };
    let above = Expr::test(operator, x.clone(), Expr::double(bound));
    let below = Expr::test(Operator::Less, x, Expr::double(past_greatest));
    let least = numbers::constant(ty.range().low as u128, ty);
    numbers::conditional(ty.bits, Expr::test(Operator::And, above, below), converted, least)
}
