//! The intrinsics that are pure functions of scalars, or of vectors lane by lane.

use rustc_apfloat::{Float, Round, ieee, ppc};

use super::float::{self, decode, encode, in_format};
use super::{Abnormal, Scalar, poison_if};
use crate::{Call, Flags, FloatKind, Int};

keywords! {
    /// A pure intrinsic, by its name between `llvm.` and the type suffixes.
    Intrinsic {
        SMax = "smax", SMin = "smin", UMax = "umax", UMin = "umin", Abs = "abs", SCmp = "scmp", UCmp = "ucmp",
        CtPop = "ctpop", Ctlz = "ctlz", Cttz = "cttz", BSwap = "bswap", BitReverse = "bitreverse",
        Fshl = "fshl", Fshr = "fshr",
        SAddSat = "sadd.sat", UAddSat = "uadd.sat", SSubSat = "ssub.sat", USubSat = "usub.sat",
        FAbs = "fabs", CopySign = "copysign", Fma = "fma", FMulAdd = "fmuladd",
        Floor = "floor", Ceil = "ceil", Trunc = "trunc", Round = "round", RoundEven = "roundeven", Rint = "rint",
        NearbyInt = "nearbyint", MinNum = "minnum", MaxNum = "maxnum", Minimum = "minimum", Maximum = "maximum",
        FpToSiSat = "fptosi.sat", FpToUiSat = "fptoui.sat",
        SShlSat = "sshl.sat", UShlSat = "ushl.sat", Sqrt = "sqrt", MinimumNum = "minimumnum", MaximumNum = "maximumnum",
    }
}

impl Intrinsic {
    /// The pure intrinsic that a call calls, if any.
    pub fn of(call: &Call) -> Option<Intrinsic> {
        Intrinsic::named(call.intrinsic()?).filter(|found| found.arity() == call.arguments.len())
    }

    /// The one with a name such as `smax.i32`.
    pub fn named(name: &str) -> Option<Intrinsic> {
        name.match_indices('.').take(2).find_map(|(end, _)| Intrinsic::from_keyword(&name[..end]))
    }

    pub fn arity(self) -> usize {
        use Intrinsic::*;
        match self {
            CtPop | BSwap | BitReverse | FAbs | Floor | Ceil | Trunc | Round | RoundEven | Rint | NearbyInt => 1,
            FpToSiSat | FpToUiSat | Sqrt => 1,
            Fshl | Fshr | Fma | FMulAdd => 3,
            _ => 2,
        }
    }

    /// The result for arguments of which the first is a `from`. `None` if the types are not this intrinsic's.
    pub fn evaluate(self, from: Scalar, to: Scalar, arguments: &[Int]) -> Option<Result<Int, Abnormal>> {
        use Intrinsic::*;
        let takes_flag = matches!(self, Abs | Ctlz | Cttz);
        let alike = takes_flag || arguments.iter().all(|argument| argument.width() == from.width());
        let converts = matches!(self, SCmp | UCmp | FpToSiSat | FpToUiSat);
        if !alike || (from != to && !converts) {
            return None;
        }
        match from {
            Scalar::Int(_) => self.on_integers(to.width(), arguments),
            Scalar::Float(kind) if converts => Some(Ok(saturate(kind, &arguments[0], to.width(), self == FpToSiSat))),
            Scalar::Float(kind) if self == Sqrt => Some(Ok(float::sqrt(kind, &arguments[0]))),
            Scalar::Float(kind) if self == FMulAdd => {
                Some(float::multiply_add(Flags::empty(), kind, [&arguments[0], &arguments[1], &arguments[2]]))
            }
            Scalar::Float(kind) => in_format!(kind, F => self.on_floats::<F>(arguments)).map(Ok),
        }
    }

    /// As [`Intrinsic::evaluate`], for a call whose flags may rule out NaNs and infinities.
    #[inline]
    pub fn evaluate_with(
        self,
        flags: Flags,
        from: Scalar,
        to: Scalar,
        arguments: &[Int],
    ) -> Option<Result<Int, Abnormal>> {
        let outcome = self.evaluate(from, to, arguments)?;
        let (Scalar::Float(kind), Ok(result)) = (to, &outcome) else { return Some(outcome) };
        let kept = arguments.iter().chain([result]).try_for_each(|bits| float::check_promises(flags, kind, bits));
        Some(kept.and(outcome))
    }

    fn on_integers(self, width: u32, arguments: &[Int]) -> Option<Result<Int, Abnormal>> {
        use Intrinsic::*;
        let pick = |first: bool, a: &Int, b: &Int| if first { a.clone() } else { b.clone() };
        let count = |count: u32| Int::new(width, count.into());
        let signed_bound = |a: &Int| if a.is_negative() { Int::signed_min(width) } else { Int::signed_max(width) };
        Some(Ok(match (self, arguments) {
            (SMax, [a, b]) => pick(a.cmp_signed(b).is_gt(), a, b),
            (SMin, [a, b]) => pick(a.cmp_signed(b).is_lt(), a, b),
            (UMax, [a, b]) => pick(a.cmp_unsigned(b).is_gt(), a, b),
            (UMin, [a, b]) => pick(a.cmp_unsigned(b).is_lt(), a, b),
            (SCmp, [a, b]) => Int::signed(width, a.cmp_signed(b) as i64),
            (UCmp, [a, b]) => Int::signed(width, a.cmp_unsigned(b) as i64),
            (Abs, [a, flag]) => return Some(poison_if(flag.is_one() && a.is_signed_min()).map(|()| a.abs())),
            (Ctlz | Cttz, [a, flag]) if flag.is_one() && a.is_zero() => return Some(Err(Abnormal::Poison)),
            (Ctlz, [a, _]) => count(a.leading_zeros()),
            (Cttz, [a, _]) => count(a.trailing_zeros()),
            (CtPop, [a]) => count(a.count_ones()),
            (BSwap, [a]) if width <= 64 => Int::new(width, a.low_u64().swap_bytes() >> (64 - width)),
            (BSwap, [a]) => reverse(a, |byte| byte),
            (BitReverse, [a]) => reverse(a, u8::reverse_bits),
            (Fshl | Fshr, [high, low, amount]) => {
                let amount = amount.urem(&count(width)).low_u64() as u32;
                let left = if self == Fshl { amount } else { width - amount };
                high.shl(left).or(&low.lshr(width - left))
            }
            (SAddSat, [a, b]) => pick(a.add_overflows(b, true), &signed_bound(a), &a.add(b)),
            (SSubSat, [a, b]) => pick(a.sub_overflows(b, true), &signed_bound(a), &a.sub(b)),
            (UAddSat, [a, b]) => pick(a.add_overflows(b, false), &Int::all_ones(width), &a.add(b)),
            (USubSat, [a, b]) => pick(a.sub_overflows(b, false), &Int::zero(width), &a.sub(b)),
            (SShlSat | UShlSat, [a, b]) => {
                let Some(amount) = b.to_u64().filter(|&amount| amount < width.into()) else {
                    return Some(Err(Abnormal::Poison));
                };
                let shifted = a.shl(amount as u32);
                match self {
                    SShlSat => pick(shifted.ashr(amount as u32) != *a, &signed_bound(a), &shifted),
                    _ => pick(shifted.lshr(amount as u32) != *a, &Int::all_ones(width), &shifted),
                }
            }
            _ => return None,
        }))
    }

    fn on_floats<F: Float>(self, arguments: &[Int]) -> Option<Int> {
        let at = |index: usize| decode::<F>(&arguments[index]);
        let unchanged = |value: F| Int::from_u128(F::BITS as u32, value.to_bits());
        let integral = |round| encode(at(0).round_to_integral(round).value);
        Some(match self {
            Self::FAbs => unchanged(at(0).abs()),
            Self::CopySign => unchanged(at(0).copy_sign(at(1))),
            Self::Fma => encode(at(0).mul_add(at(1), at(2)).value),
            Self::Floor => integral(Round::TowardNegative),
            Self::Ceil => integral(Round::TowardPositive),
            Self::Trunc => integral(Round::TowardZero),
            Self::Round => integral(Round::NearestTiesToAway),
            Self::RoundEven | Self::Rint | Self::NearbyInt => integral(Round::NearestTiesToEven),
            Self::MinNum | Self::MaxNum | Self::MinimumNum | Self::MaximumNum if at(0).is_nan() => encode(at(1)),
            Self::MinNum | Self::MaxNum | Self::MinimumNum | Self::MaximumNum if at(1).is_nan() => encode(at(0)),
            Self::MinNum | Self::MinimumNum | Self::Minimum => encode(at(0).minimum(at(1))),
            Self::MaxNum | Self::MaximumNum | Self::Maximum => encode(at(0).maximum(at(1))),
            _ => return None,
        })
    }
}

/// Reverses the bytes, after passing each through `each`.
fn reverse(value: &Int, each: fn(u8) -> u8) -> Int {
    let bytes: Vec<u8> = value.to_le_bytes().into_iter().rev().map(each).collect();
    let whole = 8 * bytes.len() as u32;
    Int::from_le_bytes(whole, &bytes).lshr(whole - value.width()).resize(value.width())
}

fn saturate(kind: FloatKind, bits: &Int, width: u32, signed: bool) -> Int {
    float::to_integer(kind, bits, width, signed).unwrap_or_else(|| {
        match (float::is_nan(kind, bits), in_format!(kind, F => decode::<F>(bits).is_negative()), signed) {
            (true, ..) | (_, true, false) => Int::zero(width),
            (_, true, true) => Int::signed_min(width),
            (_, false, true) => Int::signed_max(width),
            (_, false, false) => Int::all_ones(width),
        }
    })
}
