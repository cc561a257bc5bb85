//! Symbolic integers, in which induction variables and trip counts are stated.
//!
//! Sums are kept flat, with like terms collected, so `(n - 1) + 1` is `n`. All arithmetic wraps.

use std::rc::Rc;

use liftlab_ir::{BinaryOp, CastOp, Flags, Int, IntPredicate, Module, Value, meaning};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expr {
    width: u32,
    kind: Rc<ExprKind>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExprKind {
    /// An integer value, or the address in a pointer.
    Value(Value),
    /// A constant plus multiples of terms, none of which is a sum. Without terms, it is just the constant.
    Sum(Int, Vec<(Int, Expr)>),
    /// An operation that cannot have undefined behaviour with these operands.
    Binary(BinaryOp, Expr, Expr),
    Compare(IntPredicate, Expr, Expr),
    Select(Expr, Expr, Expr),
    /// `trunc`, `zext` or `sext`.
    Cast(CastOp, Expr),
}

impl Expr {
    fn new(width: u32, kind: ExprKind) -> Expr {
        Expr { width, kind: Rc::new(kind) }
    }

    pub fn constant(value: Int) -> Expr {
        Expr::new(value.width(), ExprKind::Sum(value, Vec::new()))
    }

    /// `None` unless the value is a scalar integer or pointer.
    pub fn value(module: &Module, value: Value) -> Option<Expr> {
        let ty = module.type_of(value);
        if !module.types.is_int(ty) && !module.types.is_ptr(ty) {
            return None;
        }
        match module.as_int(value) {
            Some(constant) => Some(Expr::constant(constant.clone())),
            None => Some(Expr::new(module.types.bit_size(ty)? as u32, ExprKind::Value(value))),
        }
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    pub fn kind(&self) -> &ExprKind {
        &self.kind
    }

    pub fn as_constant(&self) -> Option<&Int> {
        match self.kind() {
            ExprKind::Sum(constant, terms) if terms.is_empty() => Some(constant),
            _ => None,
        }
    }

    /// Any expression as a constant plus multiples of terms.
    pub(crate) fn as_sum(&self) -> (Int, Vec<(Int, Expr)>) {
        match self.kind() {
            ExprKind::Sum(constant, terms) => (constant.clone(), terms.clone()),
            _ => (Int::zero(self.width), vec![(Int::one(self.width), self.clone())]),
        }
    }

    fn from_sum(constant: Int, mut terms: Vec<(Int, Expr)>) -> Expr {
        terms.retain(|(factor, _)| !factor.is_zero());
        match &terms[..] {
            [(factor, term)] if factor.is_one() && constant.is_zero() => term.clone(),
            _ => Expr::new(constant.width(), ExprKind::Sum(constant, terms)),
        }
    }

    pub fn plus(&self, other: &Expr) -> Expr {
        let (constant, mut terms) = self.as_sum();
        let (other_constant, other_terms) = other.as_sum();
        for (factor, term) in other_terms {
            match terms.iter_mut().find(|known| known.1 == term) {
                Some(known) => known.0 = known.0.add(&factor),
                None => terms.push((factor, term)),
            }
        }
        Expr::from_sum(constant.add(&other_constant), terms)
    }

    pub fn minus(&self, other: &Expr) -> Expr {
        self.plus(&other.times(&Int::all_ones(self.width)))
    }

    pub fn offset(&self, by: i64) -> Expr {
        self.plus(&Expr::constant(Int::signed(self.width, by)))
    }

    pub fn times(&self, by: &Int) -> Expr {
        let (constant, terms) = self.as_sum();
        Expr::from_sum(constant.mul(by), terms.into_iter().map(|(factor, term)| (factor.mul(by), term)).collect())
    }

    pub fn binary(&self, op: BinaryOp, other: &Expr) -> Expr {
        let left = self.as_constant();
        let right = other.as_constant();
        if let Some(Ok(folded)) = left.zip(right).map(|(a, b)| meaning::binary(op, Flags::empty(), a, b)) {
            return Expr::constant(folded);
        }
        let amount = right.and_then(Int::to_u64).filter(|&amount| amount < self.width.into());
        match (op, left, right, amount) {
            (BinaryOp::Add, ..) => self.plus(other),
            (BinaryOp::Sub, ..) => self.minus(other),
            (BinaryOp::Mul, _, Some(factor), _) => self.times(factor),
            (BinaryOp::Mul, Some(factor), ..) => other.times(factor),
            (BinaryOp::Shl, .., Some(amount)) => self.times(&Int::one(self.width).shl(amount as u32)),
            (BinaryOp::LShr, .., Some(0)) => self.clone(),
            (BinaryOp::Xor, _, Some(mask), _) if mask.is_all_ones() => other.minus(self),
            (BinaryOp::And, _, Some(mask), _) if mask.is_all_ones() => self.clone(),
            _ => Expr::new(self.width, ExprKind::Binary(op, self.clone(), other.clone())),
        }
    }

    /// Unsigned division by a constant that is not zero.
    pub fn divided_by(&self, divisor: &Int) -> Expr {
        match divisor.exact_log2() {
            Some(amount) => self.binary(BinaryOp::LShr, &Expr::constant(Int::new(self.width, amount.into()))),
            None => self.binary(BinaryOp::UDiv, &Expr::constant(divisor.clone())),
        }
    }

    /// The unsigned remainder by a constant that is not zero.
    pub fn modulo(&self, divisor: &Int) -> Expr {
        match divisor.exact_log2() {
            Some(bits) => self.binary(BinaryOp::And, &Expr::constant(Int::low_mask(self.width, bits))),
            None => self.binary(BinaryOp::URem, &Expr::constant(divisor.clone())),
        }
    }

    pub fn compare(&self, predicate: IntPredicate, other: &Expr) -> Expr {
        match self.as_constant().zip(other.as_constant()).map(|(a, b)| meaning::icmp(predicate, Flags::empty(), a, b)) {
            Some(Ok(holds)) => Expr::constant(Int::from_bool(holds)),
            _ => Expr::new(1, ExprKind::Compare(predicate, self.clone(), other.clone())),
        }
    }

    pub fn select(&self, yes: &Expr, no: &Expr) -> Expr {
        match self.as_constant() {
            Some(condition) => if condition.is_one() { yes } else { no }.clone(),
            None => Expr::new(yes.width, ExprKind::Select(self.clone(), yes.clone(), no.clone())),
        }
    }

    /// Truncates or extends as needed.
    pub fn resize(&self, width: u32, signed: bool) -> Expr {
        let cast = |op| Expr::new(width, ExprKind::Cast(op, self.clone()));
        match (self.as_constant(), self.kind()) {
            _ if width == self.width => self.clone(),
            (Some(value), _) => Expr::constant(if signed { value.resize_signed(width) } else { value.resize(width) }),
            _ if width > self.width => cast(if signed { CastOp::SExt } else { CastOp::ZExt }),
            (_, ExprKind::Cast(op, inner)) => inner.resize(width, *op == CastOp::SExt),
            (_, ExprKind::Sum(constant, terms)) => {
                let narrowed =
                    terms.iter().map(|(factor, term)| term.resize(width, false).times(&factor.resize(width)));
                narrowed.fold(Expr::constant(constant.resize(width)), |sum, term| sum.plus(&term))
            }
            _ => cast(CastOp::Trunc),
        }
    }

    /// The expression with the values that `replace` knows replaced.
    pub fn substitute(&self, replace: &mut dyn FnMut(Value) -> Option<Expr>) -> Expr {
        match self.kind() {
            ExprKind::Value(value) => replace(*value).unwrap_or_else(|| self.clone()),
            ExprKind::Sum(constant, terms) => {
                let mut sum = Expr::constant(constant.clone());
                for (factor, term) in terms {
                    sum = sum.plus(&term.substitute(replace).times(factor));
                }
                sum
            }
            ExprKind::Binary(op, a, b) => a.substitute(replace).binary(*op, &b.substitute(replace)),
            ExprKind::Compare(predicate, a, b) => a.substitute(replace).compare(*predicate, &b.substitute(replace)),
            ExprKind::Select(condition, yes, no) => {
                condition.substitute(replace).select(&yes.substitute(replace), &no.substitute(replace))
            }
            ExprKind::Cast(op, value) => value.substitute(replace).resize(self.width, *op == CastOp::SExt),
        }
    }

    /// Whether `test` holds of some value in the expression.
    pub fn any_value(&self, test: &impl Fn(Value) -> bool) -> bool {
        self.values().into_iter().any(test)
    }

    /// The values that it mentions.
    pub fn values(&self) -> Vec<Value> {
        let mut found = Vec::new();
        let mut pending = vec![self];
        while let Some(part) = pending.pop() {
            match part.kind() {
                ExprKind::Value(value) => found.push(*value),
                ExprKind::Sum(_, terms) => pending.extend(terms.iter().map(|(_, term)| term)),
                ExprKind::Binary(_, a, b) | ExprKind::Compare(_, a, b) => pending.extend([a, b]),
                ExprKind::Select(condition, yes, no) => pending.extend([condition, yes, no]),
                ExprKind::Cast(_, value) => pending.push(value),
            }
        }
        found
    }

    /// How many of the lowest bits are surely zero.
    pub fn trailing_zeros(&self, module: &Module) -> u32 {
        let zeros = match self.kind() {
            ExprKind::Value(value) => crate::known_bits(module, *value).map_or(0, |known| known.trailing_zeros()),
            ExprKind::Sum(constant, terms) => {
                let of_terms = terms.iter().map(|(factor, term)| factor.trailing_zeros() + term.trailing_zeros(module));
                of_terms.fold(constant.trailing_zeros(), u32::min)
            }
            ExprKind::Binary(BinaryOp::And, a, b) => a.trailing_zeros(module).max(b.trailing_zeros(module)),
            ExprKind::Cast(_, value) => value.trailing_zeros(module),
            _ => 0,
        };
        zeros.min(self.width)
    }

    /// The expression for a message: `%n - 1`.
    pub fn show(&self, module: &Module) -> String {
        let operand = |expr: &Expr| match expr.kind() {
            ExprKind::Value(_) | ExprKind::Cast(..) => expr.show(module),
            _ if expr.as_constant().is_some() => expr.show(module),
            _ => format!("({})", expr.show(module)),
        };
        match self.kind() {
            ExprKind::Value(value) => module.show(*value),
            ExprKind::Sum(constant, terms) if terms.is_empty() => constant.to_string(),
            ExprKind::Sum(constant, terms) => {
                let sign = |number: &Int| if number.is_negative() { '-' } else { '+' };
                let mut text = String::new();
                for (factor, term) in terms {
                    text += &format!(" {} ", sign(factor));
                    if !factor.abs().is_one() {
                        text += &format!("{} × ", factor.abs().to_unsigned_string());
                    }
                    text += &operand(term);
                }
                if !constant.is_zero() {
                    text += &format!(" {} {}", sign(constant), constant.abs().to_unsigned_string());
                }
                text.trim_start_matches([' ', '+']).to_owned()
            }
            ExprKind::Binary(op, a, b) => format!("{} {} {}", operand(a), op.keyword(), operand(b)),
            ExprKind::Compare(predicate, a, b) => format!("{} {} {}", operand(a), predicate.keyword(), operand(b)),
            ExprKind::Select(condition, yes, no) => {
                format!("{} if {}, else {}", yes.show(module), condition.show(module), no.show(module))
            }
            ExprKind::Cast(op, value) => format!("{}({})", op.keyword(), value.show(module)),
        }
    }
}
