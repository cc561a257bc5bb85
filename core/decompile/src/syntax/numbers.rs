//! The IR's integer operations in C, with as few casts as are safe.
//!
//! An expression stands for an integer of the IR if the two are equal modulo 2 to the integer's width. So an `int` may
//! stand for its own extension to 64 bits, and a sum of two bytes for the lowest byte of that. Each expression knows an
//! interval in which its value lies. If that is within the signed or the unsigned range of the width, the expression is
//! *exact*: its value is the IR's, read with that sign. Sums and products need no exact operands, but must not overflow a
//! signed type. Comparisons, divisions, extensions and shifts to the right need exact ones.

use super::{CType, Expr, Form, Integer, Interval, Operator};
use crate::graph::{mask, signed};

/// A number that fits 64 bits, in the type that C gives to its digits.
pub(crate) fn literal(value: i128) -> Expr {
    let range = Interval::point(value);
    let types = [Integer::INT, Integer::new(64, true)];
    typed_literal(value, types.into_iter().find(|ty| ty.holds(range)).unwrap_or(Integer::new(64, false)))
}

fn typed_literal(value: i128, ty: Integer) -> Expr {
    Expr::new(Form::Integer(value), Vec::new(), CType::Int(ty)).ranging(Interval::point(value))
}

/// The lowest bits of a constant, read with a sign.
pub(crate) fn constant(bits: u128, reading: Integer) -> Expr {
    let bits = bits & mask(reading.bits);
    let value = if reading.is_signed { signed(bits, reading.bits) } else { bits as i128 };
    let lowest = if reading.is_signed { i64::MIN.into() } else { 0 };
    if reading == Integer::new(32, false) && value > i32::MAX.into() {
        return typed_literal(value, reading);
    }
    if (lowest..=u64::MAX.into()).contains(&value) {
        return literal(value);
    }
    // C has no digits for a number of 128 bits.
    let wide = Integer::new(128, false);
    let half = |bits: u128| literal((bits as u64).into());
    let high = operation(Operator::ShiftLeft, half(bits >> 64).cast(CType::Int(wide)), literal(64), wide, wide.range());
    cast(operation(Operator::BitOr, high, half(bits), wide, wide.range()), reading)
}

fn operation(operator: Operator, a: Expr, b: Expr, ty: Integer, range: Interval) -> Expr {
    Expr::new(Form::Binary(operator), vec![a, b], CType::Int(ty)).ranging(range)
}

/// Whether an expression is a cast that changes none of the lowest `bits`.
fn is_harmless_cast(x: &Expr, bits: u32) -> bool {
    x.form == Form::Cast && x.parts[0].ty.integer().is_some() && x.integer().bits >= bits
}

/// An expression that C computes with in this type.
pub(crate) fn cast(x: Expr, ty: Integer) -> Expr {
    if x.integer() == ty {
        return x;
    }
    if let Some(value) = x.as_literal() {
        let read = constant(value as u128, ty);
        return match read.as_literal() {
            Some(value) if ty.bits <= 64 => typed_literal(value, ty.promoted()),
            _ => {
                let range = ty.converted(read.range);
                read.cast(CType::Int(ty)).ranging(range)
            }
        };
    }
    let range = ty.converted(x.range);
    let inner = if is_harmless_cast(&x, ty.bits) { x.into_first() } else { x };
    if inner.integer() == ty { inner.ranging(range) } else { inner.cast(CType::Int(ty)).ranging(range) }
}

/// An expression whose value is the IR's, read with a sign.
pub(crate) fn exact(x: Expr, reading: Integer) -> Expr {
    match x.as_literal() {
        _ if reading.holds(x.range) => x,
        Some(value) => constant(value as u128, reading),
        None => cast(x, reading),
    }
}

/// An assignment cuts a value down by itself.
pub(crate) fn assigned(x: Expr, ty: Integer) -> Expr {
    match x.as_literal() {
        // -1 says more than twenty digits do.
        Some(-1) if ty.bits >= 32 => literal(-1),
        Some(value) => constant(value as u128, ty),
        None if is_harmless_cast(&x, ty.bits) => x.into_first(),
        None => x,
    }
}

fn common(a: &Expr, b: &Expr) -> Integer {
    a.integer().common(b.integer())
}

/// Two operands that C computes with in a type at least as wide as `int`. A suffix is the least of casts.
fn in_type(a: Expr, b: Expr, ty: Integer) -> (Expr, Expr) {
    let tame = |x: Expr| if x.integer().common(ty) == ty { x } else { cast(x, ty) };
    let (a, b) = (tame(a), tame(b));
    if common(&a, &b) == ty {
        (a, b)
    } else if b.as_literal().is_some() {
        (a, cast(b, ty))
    } else {
        (cast(a, ty), b)
    }
}

fn at_least_int(width: u32, is_signed: bool) -> Integer {
    Integer::new(width.max(32), is_signed)
}

/// A constant is read with the sign of what it stands beside. A small negative one reads best as it is.
fn beside(x: Expr, other: &Expr, width: u32, keeps_small: bool) -> Expr {
    let is_unsigned = !other.integer().is_signed && !Integer::new(width, true).holds(other.range);
    match x.as_literal() {
        Some(-256..0) if keeps_small && width >= 32 => x,
        Some(value) if is_unsigned => constant(value as u128, Integer::new(width, false)),
        _ => x,
    }
}

fn side_by_side(a: Expr, b: Expr, width: u32, keeps_small: bool) -> (Expr, Expr) {
    let b = beside(b, &a, width, keeps_small);
    (beside(a, &b, width, keeps_small), b)
}

fn results(operator: Operator, a: &Expr, b: &Expr) -> Option<Interval> {
    let operation = match operator {
        Operator::Add => i128::checked_add,
        Operator::Subtract => i128::checked_sub,
        _ => i128::checked_mul,
    };
    a.range.combine(b.range, operation)
}

/// `+`, `-` or `*`. With `cannot_overflow`, the result is known to fit the width as a signed number.
pub(crate) fn arithmetic(operator: Operator, width: u32, a: Expr, b: Expr, cannot_overflow: bool) -> Expr {
    // The negation of the least number is not within the width.
    let least = Integer::new(width.min(64), true).range().low;
    if let (Operator::Add, Some(value @ -0xffff_ffff..0)) = (operator, b.as_literal())
        && value > least
    {
        return arithmetic(Operator::Subtract, width, a, literal(-value), cannot_overflow);
    }
    let (a, b) = side_by_side(a, b, width, true);
    let ty = common(&a, &b);
    if let Some(range) = results(operator, &a, &b).filter(|&range| ty.holds(range)) {
        return finish(operator, a, b, range);
    }
    if !ty.is_signed && ty.bits >= width {
        return finish(operator, a, b, ty.range());
    }
    let (mut a, mut b) = (a, b);
    let reading = Integer::new(width, true);
    if cannot_overflow {
        (a, b) = (exact(a, reading), exact(b, reading));
    } else if ty.bits >= width || !results(operator, &a, &b).is_some_and(|range| reading.holds(range)) {
        let wrapping = at_least_int(width, false);
        let (a, b) = if is_negation(operator, &a) { (a, cast(b, wrapping)) } else { in_type(a, b, wrapping) };
        return finish(operator, a, b, wrapping.range());
    }
    let range = results(operator, &a, &b).unwrap_or(reading.range()).within(reading.range());
    let ty = common(&a, &b);
    if !ty.is_signed || ty.bits < width {
        (a, b) = in_type(a, b, at_least_int(width, true));
    }
    finish(operator, a, b, range)
}

fn is_negation(operator: Operator, left: &Expr) -> bool {
    operator == Operator::Subtract && left.as_literal() == Some(0)
}

fn finish(operator: Operator, a: Expr, b: Expr, range: Interval) -> Expr {
    let ty = common(&a, &b);
    if is_negation(operator, &a) && b.integer().promoted() == ty {
        return Expr::new(Form::Prefix("-"), vec![b], CType::Int(ty)).ranging(range);
    }
    operation(operator, a, b, ty, range)
}

/// `&`, `|` or `^`.
pub(crate) fn bitwise(operator: Operator, width: u32, a: Expr, b: Expr) -> Expr {
    let is_complement = operator == Operator::BitXor && b.as_literal() == Some(-1);
    let (mut a, mut b) = if is_complement { (a, b) } else { side_by_side(a, b, width, true) };
    let ty = common(&a, &b);
    // A negative number would lose its upper bits in a narrower unsigned type.
    if !ty.is_signed && ty.bits < width && (a.range.low < 0 || b.range.low < 0) {
        (a, b) = in_type(a, b, Integer::new(width, true));
    }
    let ty = common(&a, &b);
    let (left, right) = (ty.converted(a.range), ty.converted(b.range));
    // No bit above the highest of either operand is set, or else all are.
    let greatest = left.magnitude().max(right.magnitude());
    let filled = if greatest == 0 { 0 } else { mask(128 - greatest.leading_zeros()) as i128 };
    let range = match (operator, left.low >= 0, right.low >= 0) {
        (Operator::BitAnd, true, true) => Interval::new(0, left.high.min(right.high)),
        (Operator::BitAnd, true, false) => Interval::new(0, left.high),
        (Operator::BitAnd, false, true) => Interval::new(0, right.high),
        (_, true, true) => Interval::new(0, filled),
        _ => Interval::new(-filled - 1, filled),
    };
    let range = range.within(ty.range());
    if is_complement && a.integer().promoted() == ty {
        return Expr::new(Form::Prefix("~"), vec![a], CType::Int(ty)).ranging(range);
    }
    operation(operator, a, b, ty, range)
}

/// Two operands that C will read as the IR does.
pub(crate) fn exact_pair(a: Expr, b: Expr, reading: Integer) -> (Expr, Expr) {
    let respelt = |x: Expr| if x.as_literal().is_some() { exact(x, reading) } else { x };
    let (a, b) = (respelt(a), respelt(b));
    if !reading.is_signed && common(&a, &b) == reading {
        return (a, b);
    }
    let a = exact(a, reading);
    let b = if !reading.is_signed && common(&a, &b) == reading { return (a, b) } else { exact(b, reading) };
    let ty = common(&a, &b);
    if ty.holds(a.range) && ty.holds(b.range) { (a, b) } else { in_type(a, b, reading.promoted()) }
}

/// `==` or `!=`.
pub(crate) fn equality(operator: Operator, width: u32, a: Expr, b: Expr) -> Expr {
    let (mut a, mut b) = side_by_side(a, b, width, true);
    if common(&a, &b).bits != width {
        let as_signed = Integer::new(width, true);
        let is_signed = as_signed.holds(a.range) && as_signed.holds(b.range);
        (a, b) = exact_pair(a, b, Integer::new(width, is_signed));
    }
    Expr::test(operator, a, b)
}

/// `<`, `<=`, `>` or `>=`. A comparison with 1 or -1 is made with 0 if it can be.
pub(crate) fn ordering(operator: Operator, reading: Integer, a: Expr, b: Expr) -> Expr {
    let (a, b) = exact_pair(a, b, reading);
    let is_plain = b.integer() == Integer::INT && reading.is_signed;
    match (operator, b.as_literal()) {
        (Operator::Less, Some(1)) if is_plain => Expr::test(Operator::AtMost, a, literal(0)),
        (Operator::Greater, Some(-1)) if is_plain => Expr::test(Operator::AtLeast, a, literal(0)),
        _ => Expr::test(operator, a, b),
    }
}

/// `MIN` or `MAX`.
pub(crate) fn extreme(is_minimum: bool, reading: Integer, a: Expr, b: Expr) -> Expr {
    let (a, b) = exact_pair(a, b, reading);
    let ty = common(&a, &b);
    let (left, right) = (ty.converted(a.range), ty.converted(b.range));
    let pick = if is_minimum { i128::min } else { i128::max };
    let range = Interval::new(pick(left.low, right.low), pick(left.high, right.high));
    Expr::helper(if is_minimum { "MIN" } else { "MAX" }, vec![a, b], CType::Int(ty)).ranging(range)
}

/// `/` or `%`.
pub(crate) fn division(operator: Operator, reading: Integer, a: Expr, b: Expr) -> Expr {
    let (mut a, mut b) = exact_pair(a, b, reading);
    let ty = common(&a, &b);
    // The least `int`, divided by -1, has a result only in a wider type.
    if ty.is_signed && ty.bits < reading.bits && a.range.has(ty.range().low) && b.range.has(-1) {
        (a, b) = in_type(a, b, reading);
    }
    let ty = common(&a, &b);
    let (left, right) = (ty.converted(a.range), ty.converted(b.range));
    let mut greatest = left.magnitude();
    if operator == Operator::Remainder && right.magnitude() < i128::MAX {
        greatest = greatest.min((right.magnitude() - 1).max(0));
    } else if operator == Operator::Divide && right.low > 0 && greatest < i128::MAX {
        greatest /= right.low;
    }
    let least = if left.low >= 0 && right.low >= 0 { 0 } else { -greatest - 1 };
    operation(operator, a, b, ty, Interval::new(least, greatest).within(reading.range()).within(ty.range()))
}

/// A shift by the width or more is poison in the IR, and undefined in C. Unless the result is surely used, it is cut.
pub(crate) fn shift_amount(width: u32, amount: Expr, is_trusted: bool) -> Expr {
    let allowed = Interval::new(0, i128::from(width) - 1);
    if allowed.covers(amount.range) {
        return amount;
    }
    if !is_trusted {
        return bitwise(Operator::BitAnd, width, amount, literal(allowed.high));
    }
    let amount =
        if Integer::new(width, true).holds(amount.range) { amount } else { exact(amount, Integer::new(width, false)) };
    let range = amount.range.within(allowed);
    amount.ranging(range)
}

pub(crate) fn shift_left(width: u32, a: Expr, amount: Expr) -> Expr {
    let ty = a.integer().promoted();
    // A signed number must not be negative, and must keep all its bits.
    if a.range.low >= 0 && amount.range.high < ty.bits.min(127).into() {
        let factors = Interval::new(1 << amount.range.low, 1 << amount.range.high);
        if let Some(range) = a.range.combine(factors, i128::checked_mul).filter(|&range| ty.holds(range)) {
            return operation(Operator::ShiftLeft, a, amount, ty, range);
        }
    }
    let ty = if !ty.is_signed && ty.bits >= width { ty } else { at_least_int(width, false) };
    operation(Operator::ShiftLeft, cast(a, ty), amount, ty, ty.range())
}

pub(crate) fn shift_right(reading: Integer, a: Expr, amount: Expr) -> Expr {
    let mut a = exact(a, reading);
    if amount.range.high >= a.integer().promoted().bits.into() {
        a = cast(a, reading);
    }
    let Interval { low, high } = a.range;
    let is_unbounded = high >= i128::MAX - 1;
    let high = if is_unbounded { high } else { high.max(0) >> amount.range.low };
    let range = Interval::new(low.min(0) >> amount.range.low, high);
    let ty = a.integer().promoted();
    operation(Operator::ShiftRight, a, amount, ty, range)
}

pub(crate) fn conditional(width: u32, condition: Expr, a: Expr, b: Expr) -> Expr {
    let (mut a, mut b) = side_by_side(a, b, width, true);
    // A negative constant of a narrow type is more likely a large one, if the other value is never negative.
    if width < 32 && (a.range.low >= 0 || b.range.low >= 0) {
        let respelt = |x: Expr| if x.as_literal().is_some() { exact(x, Integer::new(width, false)) } else { x };
        (a, b) = (respelt(a), respelt(b));
    }
    let ty = common(&a, &b);
    if ty.bits < width && !(ty.holds(a.range) && ty.holds(b.range)) {
        (a, b) = in_type(a, b, Integer::new(width, true));
    }
    let ty = common(&a, &b);
    let range = ty.converted(a.range).union(ty.converted(b.range));
    Expr::new(Form::Conditional, vec![condition, a, b], CType::Int(ty)).ranging(range)
}
