//! Operations on one integer, as `liftlab_ir::meaning` defines them.

use liftlab_ir::meaning::{Intrinsic, Overflowing};
use liftlab_ir::{BinaryOp, CastOp, Flags, IntPredicate};
use liftlab_solver::{BitVec, Term};

use super::{Scalar, World};

/// The number with these bits, which is poison if an operand is or if a promise is broken.
pub(super) fn outcome(world: &mut World, bits: Term, operands: &[Scalar], broken: &[Term]) -> Scalar {
    let (inherited, broken) = (world.any_poison(operands), world.any(broken));
    Scalar { bits, poison: world.or(inherited, broken), provenance: world.exposed }
}

pub(crate) fn binary(world: &mut World, op: BinaryOp, flags: Flags, left: Scalar, right: Scalar) -> Scalar {
    let (a, b) = (left.bits, right.bits);
    let bits = match op {
        BinaryOp::Add => world.add(a, b),
        BinaryOp::Sub => world.sub(a, b),
        BinaryOp::Mul => world.mul(a, b),
        BinaryOp::UDiv => world.udiv(a, b),
        BinaryOp::SDiv => world.sdiv(a, b),
        BinaryOp::URem => world.urem(a, b),
        BinaryOp::SRem => world.srem(a, b),
        BinaryOp::Shl => world.shl(a, b),
        BinaryOp::LShr => world.lshr(a, b),
        BinaryOp::AShr => world.ashr(a, b),
        BinaryOp::And => world.and(a, b),
        // An unrolled loop writes `i + 1` so. The two differ only where this is poison.
        BinaryOp::Or if flags.contains(Flags::DISJOINT) && world.features.has_lanes => world.add(a, b),
        BinaryOp::Or => world.or(a, b),
        BinaryOp::Xor => world.xor(a, b),
    };
    let mut broken: Vec<Term> = flags.iter().map(|flag| breaks(world, op, flag, [a, b, bits])).collect();
    if op.is_shift() {
        let last = world.terms.int(world.terms.width(a), (world.terms.width(a) - 1).into());
        broken.push(world.ult(last, b));
    }
    outcome(world, bits, &[left, right], &broken)
}

/// Whether the promise of one flag is broken.
fn breaks(world: &mut World, op: BinaryOp, flag: Flags, [a, b, result]: [Term; 3]) -> Term {
    let zero = world.terms.int(world.terms.width(a), 0);
    let (found, promised) = match (op, flag) {
        (BinaryOp::Add, Flags::NUW) => return world.uadd_overflows(a, b),
        (BinaryOp::Add, Flags::NSW) => return world.sadd_overflows(a, b),
        (BinaryOp::Sub, Flags::NUW) => return world.usub_overflows(a, b),
        (BinaryOp::Sub, Flags::NSW) => return world.ssub_overflows(a, b),
        (BinaryOp::Mul, Flags::NUW) => return world.umul_overflows(a, b),
        (BinaryOp::Mul, Flags::NSW) => return world.smul_overflows(a, b),
        (BinaryOp::Shl, Flags::NUW) => (world.lshr(result, b), a),
        (BinaryOp::Shl, Flags::NSW) => (world.ashr(result, b), a),
        (BinaryOp::LShr | BinaryOp::AShr, Flags::EXACT) => (world.shl(result, b), a),
        (BinaryOp::UDiv, Flags::EXACT) => (world.urem(a, b), zero),
        (BinaryOp::SDiv, Flags::EXACT) => (world.srem(a, b), zero),
        (BinaryOp::Or, Flags::DISJOINT) => (world.and(a, b), zero),
        _ => return world.no,
    };
    world.ne(found, promised)
}

/// Whether a division is undefined. Poison could be the very operand that makes it so.
pub(super) fn division_fails(world: &mut World, op: BinaryOp, dividend: Scalar, divisor: Scalar) -> Term {
    let mut faults = vec![divisor.poison, world.equals(divisor.bits, 0)];
    if matches!(op, BinaryOp::SDiv | BinaryOp::SRem) {
        let is_least = is_signed_min(world, dividend.bits);
        let both = [world.or(is_least, dividend.poison), world.equals(divisor.bits, -1)];
        faults.push(world.all(&both));
    }
    world.any(&faults)
}

pub(super) fn sign_bit(world: &mut World, width: u32) -> Term {
    world.constant(BitVec::power_of_two(width, width - 1))
}

fn is_signed_min(world: &mut World, a: Term) -> Term {
    let least = sign_bit(world, world.width(a));
    world.eq(a, least)
}

pub(crate) fn compare(world: &mut World, predicate: IntPredicate, flags: Flags, left: Scalar, right: Scalar) -> Scalar {
    let (a, b) = (left.bits, right.bits);
    let bits = match predicate {
        IntPredicate::Eq => world.eq(a, b),
        IntPredicate::Ne => world.ne(a, b),
        IntPredicate::Ugt => world.ult(b, a),
        IntPredicate::Uge => world.ule(b, a),
        IntPredicate::Ult => world.ult(a, b),
        IntPredicate::Ule => world.ule(a, b),
        IntPredicate::Sgt => world.slt(b, a),
        IntPredicate::Sge => world.sle(b, a),
        IntPredicate::Slt => world.slt(a, b),
        IntPredicate::Sle => world.sle(a, b),
    };
    let broken = flags.contains(Flags::SAMESIGN).then(|| {
        let (a, b) = (world.is_negative(a), world.is_negative(b));
        world.xor(a, b)
    });
    outcome(world, bits, &[left, right], broken.as_slice())
}

/// A cast between integers and addresses.
pub(super) fn cast(world: &mut World, op: CastOp, flags: Flags, value: Scalar, width: u32) -> Scalar {
    let (bits, from) = (world.resize(value.bits, width, op == CastOp::SExt), world.width(value.bits));
    let breaks = |flag| {
        if flag == Flags::NNEG {
            return world.is_negative(value.bits);
        }
        let back = world.resize(bits, from, flag == Flags::NSW);
        world.ne(back, value.bits)
    };
    let broken: Vec<Term> = flags.iter().map(breaks).collect();
    outcome(world, bits, &[value], &broken)
}

/// The wrapped result, and whether it wrapped.
pub(super) fn overflowing(world: &mut World, op: Overflowing, a: Scalar, b: Scalar) -> [Scalar; 2] {
    let (op, flag) = match op {
        Overflowing::SAdd => (BinaryOp::Add, Flags::NSW),
        Overflowing::UAdd => (BinaryOp::Add, Flags::NUW),
        Overflowing::SSub => (BinaryOp::Sub, Flags::NSW),
        Overflowing::USub => (BinaryOp::Sub, Flags::NUW),
        Overflowing::SMul => (BinaryOp::Mul, Flags::NSW),
        Overflowing::UMul => (BinaryOp::Mul, Flags::NUW),
    };
    let result = binary(world, op, Flags::empty(), a, b);
    [result, Scalar { bits: breaks(world, op, flag, [a.bits, b.bits, result.bits]), ..result }]
}

/// An addition, a subtraction or a left shift that gives the nearest bound where it would wrap.
fn saturating(world: &mut World, op: BinaryOp, signed: bool, a: Scalar, b: Scalar) -> Scalar {
    let (result, width) = (binary(world, op, Flags::empty(), a, b), world.width(a.bits));
    let wraps = breaks(world, op, if signed { Flags::NSW } else { Flags::NUW }, [a.bits, b.bits, result.bits]);
    let bound = if signed {
        let (is_negative, least) = (world.is_negative(a.bits), sign_bit(world, width));
        let greatest = world.not(least);
        world.ite(is_negative, least, greatest)
    } else {
        world.int(width, if op == BinaryOp::Sub { 0 } else { -1 })
    };
    Scalar { bits: world.ite(wraps, bound, result.bits), ..result }
}

/// `None` if this is no intrinsic on integers. The operands have the types that it asks for.
pub(super) fn intrinsic(world: &mut World, which: Intrinsic, operands: &[Scalar], width: u32) -> Option<Scalar> {
    use Intrinsic::*;
    let (first, last) = (operands[0], operands[operands.len() - 1]);
    let (a, b) = (first.bits, last.bits);
    let less =
        |world: &mut World, a, b| if matches!(which, SMax | SMin | SCmp) { world.slt(a, b) } else { world.ult(a, b) };
    let bits = match which {
        SMax | UMax | SMin | UMin => {
            let (a, b) = (a.min(b), a.max(b));
            let is_less = less(world, a, b);
            let extreme =
                if matches!(which, SMax | UMax) { world.ite(is_less, b, a) } else { world.ite(is_less, a, b) };
            world.extremes.insert((extreme, which.keyword()), [a, b]);
            extreme
        }
        SCmp | UCmp => {
            let (is_less, is_greater) = (less(world, a, b), less(world, b, a));
            let (down, up) = (world.zext(is_less, width), world.zext(is_greater, width));
            world.sub(up, down)
        }
        Abs => world.abs(a),
        Ctlz => world.ctlz(a),
        Cttz => world.cttz(a),
        CtPop => world.ctpop(a),
        BSwap if width.is_multiple_of(8) => reverse(world, a, 8),
        BitReverse => reverse(world, a, 1),
        Fshl | Fshr => funnel(world, which == Fshl, [a, operands[1].bits, b]),
        SAddSat | UAddSat => return Some(saturating(world, BinaryOp::Add, which == SAddSat, first, last)),
        SSubSat | USubSat => return Some(saturating(world, BinaryOp::Sub, which == SSubSat, first, last)),
        SShlSat | UShlSat => return Some(saturating(world, BinaryOp::Shl, which == SShlSat, first, last)),
        _ => return None,
    };
    let is_special = match which {
        Abs => Some(is_signed_min(world, a)),
        Ctlz | Cttz => Some(world.equals(a, 0)),
        _ => None,
    };
    let broken = is_special.map(|is_special| world.and(is_special, b));
    Some(outcome(world, bits, operands, broken.as_slice()))
}

/// The lanes of a vector of integers, combined by the operation of this name. `None` if there is no such reduction.
pub(crate) fn reduce(world: &mut World, name: &str, vector: &[Scalar]) -> Option<Scalar> {
    let width = world.width(vector.first()?.bits);
    if vector.iter().any(|lane| world.width(lane.bits) != width) {
        return None;
    }
    if let Some(op) = BinaryOp::from_keyword(name).filter(|op| op.is_commutative()) {
        return vector.iter().copied().reduce(|total, lane| binary(world, op, Flags::empty(), total, lane));
    }
    let which = Intrinsic::from_keyword(name).filter(|_| matches!(name, "smax" | "smin" | "umax" | "umin"))?;
    // The solver does not know that extremes may be regrouped. So a lane that is itself one is taken apart, and all the
    // older halves go first, which is the order in which a scalar loop meets them.
    let (mut older, mut newer) = (Vec::new(), Vec::new());
    for &lane in vector {
        let parts = world.extremes.get(&(lane.bits, which.keyword()));
        older.push(Scalar { bits: parts.map_or(lane.bits, |parts| parts[0]), ..lane });
        newer.extend(parts.map(|parts| Scalar { bits: parts[1], ..lane }));
    }
    older[1..].iter().chain(&newer).try_fold(older[0], |total, &part| intrinsic(world, which, &[total, part], width))
}

/// Reverses the order of the pieces of this many bits.
fn reverse(world: &mut World, a: Term, piece: u32) -> Term {
    let lowest = world.extract(a, 0, piece);
    (piece..world.width(a)).step_by(piece as usize).fold(lowest, |high, low| {
        let next = world.extract(a, low, piece);
        world.concat(high, next)
    })
}

fn funnel(world: &mut World, leftwards: bool, [high, low, amount]: [Term; 3]) -> Term {
    let width = world.terms.int(world.terms.width(high), world.terms.width(high).into());
    let amount = world.urem(amount, width);
    let rest = world.sub(width, amount);
    let (up, down) = if leftwards { (amount, rest) } else { (rest, amount) };
    let (high, low) = (world.shl(high, up), world.lshr(low, down));
    world.or(high, low)
}
