//! Every operation twice: as a constructor of terms, and as plain arithmetic on unbounded integers that shares no code
//! with the rest of the crate.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};

use crate::{BitVec, Term, Terms};

#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    pub width: u32,
    pub u: BigInt,
}

pub fn power(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}

impl Value {
    pub fn new(width: u32, value: BigInt) -> Self {
        Self { width, u: value.mod_floor(&power(width)) }
    }

    pub fn from_bitvec(value: &BitVec) -> Self {
        Self { width: value.width(), u: BigInt::from_bytes_le(num_bigint::Sign::Plus, &value.to_le_bytes()) }
    }

    pub fn to_bitvec(&self) -> BitVec {
        BitVec::from_le_bytes(self.width, &self.u.to_bytes_le().1)
    }

    /// The signed value.
    pub fn s(&self) -> BigInt {
        if self.u < power(self.width - 1) { self.u.clone() } else { &self.u - power(self.width) }
    }

    fn distance(&self) -> u32 {
        self.u.to_u32().map_or(self.width, |distance| distance.min(self.width))
    }

    fn exceeded_by_unsigned(&self, exact: BigInt) -> BigInt {
        (Self::new(self.width, exact.clone()).u != exact).into()
    }

    fn exceeded_by_signed(&self, exact: BigInt) -> BigInt {
        (Self::new(self.width, exact.clone()).s() != exact).into()
    }
}

pub type Unary = (&'static str, fn(&mut Terms, Term) -> Term, fn(&Value) -> BigInt);
pub type Binary = (&'static str, fn(&mut Terms, Term, Term) -> Term, fn(&Value, &Value) -> BigInt);

pub static UNARY: [Unary; 6] = [
    ("neg", Terms::neg, |a| -&a.u),
    ("not", Terms::not, |a| !&a.u),
    ("abs", Terms::abs, |a| a.s().abs()),
    ("ctpop", Terms::ctpop, |a| a.u.magnitude().count_ones().into()),
    ("ctlz", Terms::ctlz, |a| (u64::from(a.width) - a.u.bits()).into()),
    ("cttz", Terms::cttz, |a| a.u.trailing_zeros().unwrap_or(a.width.into()).into()),
];

pub static BINARY: [Binary; 13] = [
    ("add", Terms::add, |a, b| &a.u + &b.u),
    ("sub", Terms::sub, |a, b| &a.u - &b.u),
    ("mul", Terms::mul, |a, b| &a.u * &b.u),
    ("and", Terms::and, |a, b| &a.u & &b.u),
    ("or", Terms::or, |a, b| &a.u | &b.u),
    ("xor", Terms::xor, |a, b| &a.u ^ &b.u),
    ("udiv", Terms::udiv, |a, b| a.u.checked_div(&b.u).unwrap_or((-1).into())),
    ("urem", Terms::urem, |a, b| if b.u.is_zero() { a.u.clone() } else { &a.u % &b.u }),
    ("sdiv", Terms::sdiv, |a, b| a.s().checked_div(&b.s()).unwrap_or(if a.s().is_negative() { 1 } else { -1 }.into())),
    ("srem", Terms::srem, |a, b| if b.u.is_zero() { a.s() } else { a.s() % b.s() }),
    ("shl", Terms::shl, |a, b| &a.u << b.distance()),
    ("lshr", Terms::lshr, |a, b| &a.u >> b.distance()),
    ("ashr", Terms::ashr, |a, b| a.s() >> b.distance()),
];

pub static PREDICATES: [Binary; 12] = [
    ("eq", Terms::eq, |a, b| (a.u == b.u).into()),
    ("ne", Terms::ne, |a, b| (a.u != b.u).into()),
    ("ult", Terms::ult, |a, b| (a.u < b.u).into()),
    ("ule", Terms::ule, |a, b| (a.u <= b.u).into()),
    ("slt", Terms::slt, |a, b| (a.s() < b.s()).into()),
    ("sle", Terms::sle, |a, b| (a.s() <= b.s()).into()),
    ("uaddo", Terms::uadd_overflows, |a, b| a.exceeded_by_unsigned(&a.u + &b.u)),
    ("usubo", Terms::usub_overflows, |a, b| a.exceeded_by_unsigned(&a.u - &b.u)),
    ("umulo", Terms::umul_overflows, |a, b| a.exceeded_by_unsigned(&a.u * &b.u)),
    ("saddo", Terms::sadd_overflows, |a, b| a.exceeded_by_signed(a.s() + b.s())),
    ("ssubo", Terms::ssub_overflows, |a, b| a.exceeded_by_signed(a.s() - b.s())),
    ("smulo", Terms::smul_overflows, |a, b| a.exceeded_by_signed(a.s() * b.s())),
];
