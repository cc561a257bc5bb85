//! Turning a symbolic integer, such as a trip count, into instructions or into a term of a certificate.

use liftlab_analysis::{Expr, ExprKind};
use liftlab_certificate::Term;
use liftlab_ir::{BinaryOp, Builder, CastOp, Editor, Int, Module, Position, Value};

/// Computes expressions at one position, each of them once.
pub struct Expander {
    pub position: Position,
    /// Whether it has turned a pointer into a number, which a `captures` attribute may promise that nothing does.
    pub has_taken_address: bool,
    known: Vec<(Expr, Value)>,
}

impl Expander {
    pub fn new(position: Position) -> Self {
        Self { position, has_taken_address: false, known: Vec::new() }
    }

    /// The value of an expression. A new instruction for it gets `name`, and those for its parts names after it.
    pub fn expand(&mut self, edit: &mut Editor, expr: &Expr, name: &str) -> Value {
        self.part(edit, expr, name, &format!("{name}.part"))
    }

    fn part(&mut self, edit: &mut Editor, expr: &Expr, name: &str, inner_name: &str) -> Value {
        if let Some(known) = self.known.iter().find(|known| known.0 == *expr) {
            return known.1;
        }
        let (ty, position) = (edit.int_type(expr.width()), self.position);
        let operands: Vec<&Expr> = match expr.kind() {
            ExprKind::Value(_) => Vec::new(),
            ExprKind::Sum(_, terms) => terms.iter().map(|term| &term.1).collect(),
            ExprKind::Binary(_, a, b) | ExprKind::Compare(_, a, b) => vec![a, b],
            ExprKind::Select(condition, yes, no) => vec![condition, yes, no],
            ExprKind::Cast(_, a) => vec![a],
        };
        let operands: Vec<Value> =
            operands.into_iter().map(|inner| self.part(edit, inner, inner_name, inner_name)).collect();
        self.has_taken_address |= matches!(*expr.kind(), ExprKind::Value(value) if edit.width_of(value).is_none());
        let mut build = edit.at(position);
        let value = match *expr.kind() {
            ExprKind::Value(value) => build.named(inner_name).cast(CastOp::PtrToInt, value, ty),
            ExprKind::Sum(ref constant, ref terms) => {
                let terms = terms.iter().map(|term| term.0.clone()).zip(operands).collect();
                sum(&mut build, constant, terms, name, inner_name)
            }
            ExprKind::Binary(op, ..) => build.named(name).binary(op, operands[0], operands[1]),
            ExprKind::Compare(predicate, ..) => build.named(name).icmp(predicate, operands[0], operands[1]),
            ExprKind::Select(..) => build.named(name).select(operands[0], operands[1], operands[2]),
            ExprKind::Cast(op, _) => build.named(name).cast(op, operands[0], ty),
        };
        self.known.push((expr.clone(), value));
        value
    }
}

/// Adds up terms, the positive ones first so that the others can be subtracted.
fn sum(build: &mut Builder, constant: &Int, mut terms: Vec<(Int, Value)>, name: &str, inner_name: &str) -> Value {
    let (one, offset) = (Int::one(constant.width()), build.edit.make_int(constant.clone()));
    if !constant.is_zero() || terms.iter().all(|term| term.0.is_negative()) {
        terms.push((one, offset));
    }
    terms.sort_by_key(|term| term.0.is_negative() && !term.0.is_one());
    let (count, mut total) = (terms.len(), None);
    for (index, (factor, term)) in terms.into_iter().enumerate() {
        let (size, last_name) = (factor.abs(), if index + 1 == count { name } else { inner_name });
        let scale = build.edit.make_int(size.clone());
        let scaled =
            if size.is_one() { term } else { build.named(if count == 1 { name } else { inner_name }).mul(term, scale) };
        let op = if factor.is_negative() { BinaryOp::Sub } else { BinaryOp::Add };
        total = Some(total.map_or(scaled, |total| build.named(last_name).binary(op, total, scaled)));
    }
    total.expect("a sum has a term or a constant")
}

/// An expression as a term over the source's values.
pub fn as_term(module: &Module, expr: &Expr) -> Term {
    term_over(module, expr, &|value| Term::source(module, value))
}

/// The same for an expression that may also have values which this step has made. Those are the target's.
pub fn as_mixed_term(edit: &Editor, expr: &Expr) -> Term {
    term_over(edit, expr, &|value| match value {
        Value::Inst(inst) if edit.origin(inst).step == edit.current_step() => Term::target(edit, value),
        _ => Term::source(edit, value),
    })
}

fn term_over(module: &Module, expr: &Expr, name: &dyn Fn(Value) -> Term) -> Term {
    let of = |inner: &Expr| term_over(module, inner, name);
    match expr.kind() {
        &ExprKind::Value(value) if module.width_of(value).is_some() => name(value),
        &ExprKind::Value(pointer) => name(pointer).cast(CastOp::PtrToInt, expr.width()),
        ExprKind::Sum(constant, terms) => terms.iter().fold(Term::int(constant), |sum, (factor, term)| match factor {
            _ if factor.is_one() => sum.binary(BinaryOp::Add, of(term)),
            _ if factor.is_all_ones() => sum.binary(BinaryOp::Sub, of(term)),
            _ => sum.binary(BinaryOp::Add, of(term).binary(BinaryOp::Mul, Term::int(factor))),
        }),
        ExprKind::Binary(op, a, b) => of(a).binary(*op, of(b)),
        ExprKind::Compare(predicate, a, b) => of(a).compare(*predicate, of(b)),
        ExprKind::Select(condition, yes, no) => Term::Select(of(condition).into(), of(yes).into(), of(no).into()),
        ExprKind::Cast(op, a) => of(a).cast(*op, expr.width()),
    }
}
