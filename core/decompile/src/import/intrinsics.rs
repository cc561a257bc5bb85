//! Intrinsics, as C's operators or as the functions that gcc and clang have built in.

use liftlab_ir::meaning::Intrinsic;
use liftlab_ir::{BinaryOp, Call, CastOp, Flags, FloatKind, FloatOp, FloatPredicate, Inst, IntPredicate, Type};

use super::Importer;
use crate::graph::{Kind, NodeId, Sort, mask};
use crate::refusal::{Reason, Result};

/// These only tell the optimizer something.
const ADVICE: &[&str] =
    &["lifetime", "assume", "experimental.noalias.scope.decl", "prefetch", "donothing", "sideeffect", "invariant.end"];
/// These give their first argument.
const TRANSPARENT: &[&str] = &["expect", "threadlocal.address", "ssa.copy", "launder.invariant.group"];
/// Functions of floats, by their names in the IR and in C.
#[rustfmt::skip]
const MATHEMATICS: &[(&str, &str)] = &[
    ("fabs", "fabs"), ("copysign", "copysign"), ("fma", "fma"), ("floor", "floor"), ("ceil", "ceil"), ("trunc", "trunc"),
    ("round", "round"), ("roundeven", "rint"), ("rint", "rint"), ("nearbyint", "nearbyint"), ("sqrt", "sqrt"),
    ("minnum", "fmin"), ("maxnum", "fmax"), ("sin", "sin"), ("cos", "cos"), ("tan", "tan"), ("exp", "exp"),
    ("exp2", "exp2"), ("log", "log"), ("log2", "log2"), ("log10", "log10"), ("pow", "pow"),
];
/// The intrinsic, its function in C, and how many of its arguments that takes.
#[rustfmt::skip]
const LIBRARY: &[(&str, &str, usize)] = &[
    ("trap", "__builtin_trap", 0), ("ubsantrap", "__builtin_trap", 0), ("va_start", "__builtin_va_start", 1),
    ("va_end", "__builtin_va_end", 1), ("va_copy", "__builtin_va_copy", 2),
];

fn extreme(name: &str) -> Option<IntPredicate> {
    match name {
        "smin" => Some(IntPredicate::Slt),
        "smax" => Some(IntPredicate::Sgt),
        "umin" => Some(IntPredicate::Ult),
        "umax" => Some(IntPredicate::Ugt),
        _ => None,
    }
}

impl Importer<'_, '_> {
    pub(super) fn intrinsic(&mut self, inst: Inst, call: &Call, name: &str) -> Result<Vec<NodeId>> {
        let module = self.module;
        let ty = module.type_of(inst);
        let words: Vec<&str> = name.split('.').collect();
        let unknown = || Reason::Intrinsic(name.to_owned());
        if self.first_wide(ty, call.arguments).is_some() {
            return Err(unknown());
        }
        if ADVICE.iter().any(|advice| call.is_intrinsic(advice)) {
            return Ok(Vec::new());
        }
        if TRANSPARENT.iter().any(|transparent| call.is_intrinsic(transparent)) {
            return self.parts_of(*call.arguments.first().ok_or_else(unknown)?);
        }
        if let Some(&(_, in_c)) = MATHEMATICS.iter().find(|entry| entry.0 == words[0] && !call.arguments.is_empty()) {
            return self.alike(Kind::Builtin(in_c), ty, call.arguments);
        }
        if let Some(&(_, in_c, count)) = LIBRARY.iter().find(|entry| entry.0 == words[0]) {
            if words[0] == "va_start" && self.graph.parameters.is_empty() {
                return Err(unknown());
            }
            let arguments = call.arguments.iter().take(count).map(|&argument| self.scalar(argument));
            let arguments = arguments.collect::<Result<Vec<_>>>()?;
            return Ok(vec![self.emit(Kind::Library(in_c), Sort::Void, &arguments)]);
        }
        let from = call.arguments.last().map_or(ty, |&last| module.types.scalar(module.type_of(last)));
        match (&words[..], call.arguments) {
            (["stacksave", ..], _) => Ok(vec![self.graph.zero(Sort::Pointer)]),
            (["stackrestore", ..], _) => {
                self.frees_stack = true;
                Ok(Vec::new())
            }
            (["memcpy" | "memmove" | "memset", second, ..], [_, _, _, _]) if *second != "element" => {
                self.move_bytes(words[0], call)?.ok_or_else(unknown)
            }
            (["vector", "reduce", op, ..], _) => Ok(vec![self.reduce(op, from, call)?.ok_or_else(unknown)?]),
            ([op, "with", "overflow", ..], &[a, b]) if module.types.is_int(module.type_of(a)) => {
                let (a, b) = (self.scalar(a)?, self.scalar(b)?);
                Ok(self.checked(op, self.width(from), a, b).ok_or_else(unknown)?.to_vec())
            }
            _ => {
                let intrinsic = Intrinsic::of(call).ok_or_else(unknown)?;
                let from = module.types.scalar(module.type_of(call.arguments[0]));
                let to = self.width(module.types.scalar(ty));
                self.each_lane(ty, call.arguments, &mut |this, lane| {
                    this.pure(intrinsic, from, to, lane).ok_or_else(unknown)
                })
            }
        }
    }

    fn move_bytes(&mut self, name: &str, call: &Call) -> Result<Option<Vec<NodeId>>> {
        let is_volatile = !self.module.as_int(call.arguments[3]).is_some_and(|flag| flag.is_zero());
        let in_c = match (name, is_volatile) {
            ("memcpy", false) => "__builtin_memcpy",
            ("memmove", false) => "__builtin_memmove",
            ("memset", false) => "__builtin_memset",
            ("memcpy", true) => "copy_volatile",
            ("memset", true) => "fill_volatile",
            _ => return Ok(None),
        };
        let (to, from) = (self.scalar(call.arguments[0])?, self.scalar(call.arguments[1])?);
        let count = self.scalar(call.arguments[2])?;
        let width = self.width(self.module.type_of(call.arguments[2]));
        let count = self.resize(count, width, self.dialect.pointer_bits, false);
        Ok(Some(vec![self.emit(Kind::Library(in_c), Sort::Void, &[to, from, count])]))
    }

    /// From the first lane to the last, which is the order that floats need.
    fn reduce(&mut self, name: &str, lane_type: Type, call: &Call) -> Result<Option<NodeId>> {
        let mut lanes = Vec::new();
        for &argument in call.arguments {
            lanes.extend(self.parts_of(argument)?);
        }
        let width = self.width(lane_type);
        let Some(mut result) = lanes.first().copied() else { return Ok(None) };
        for &lane in &lanes[1..] {
            result = match (BinaryOp::from_keyword(name), FloatOp::from_keyword(name), extreme(name)) {
                (Some(op), ..) => self.binary(op, width, result, lane),
                (_, Some(op), _) => self.emit(Kind::FloatBinary(op), self.graph[lane].sort, &[result, lane]),
                (.., Some(predicate)) => self.winner(predicate, width, result, lane),
                _ => return Ok(None),
            };
        }
        Ok(Some(result))
    }

    fn winner(&mut self, predicate: IntPredicate, width: u32, a: NodeId, b: NodeId) -> NodeId {
        let wins = self.compare(predicate, width, a, b);
        self.select(wins, a, b)
    }

    /// The result of an operation such as `sadd`, and whether it overflowed.
    fn checked(&mut self, name: &str, width: u32, a: NodeId, b: NodeId) -> Option<[NodeId; 2]> {
        use BinaryOp::*;
        let is_signed = name.starts_with('s');
        let op = BinaryOp::from_keyword(name.get(1..)?)?;
        let result = self.binary(op, width, a, b);
        let has_overflowed = match (op, is_signed) {
            (Add, false) => self.compare(IntPredicate::Ult, width, result, a),
            (Sub, false) => self.compare(IntPredicate::Ult, width, a, b),
            // A sum overflows if its sign is that of neither operand. So does `a`, as the sum of the result and `b`.
            (Add | Sub, true) => {
                let (sum, term) = if op == Add { (result, a) } else { (a, result) };
                let from_first = self.binary(Xor, width, sum, term);
                let from_second = self.binary(Xor, width, sum, b);
                let from_both = self.binary(And, width, from_first, from_second);
                self.compare_with(IntPredicate::Slt, width, from_both, 0)
            }
            (Mul, _) if width <= self.dialect.pointer_bits.min(64) => {
                let [a, b, narrow] = [a, b, result].map(|x| self.resize(x, width, 2 * width, is_signed));
                let whole = self.binary(Mul, 2 * width, a, b);
                self.compare(IntPredicate::Ne, 2 * width, whole, narrow)
            }
            _ => return None,
        };
        Some([result, has_overflowed])
    }

    fn pure(&mut self, intrinsic: Intrinsic, from: Type, to: u32, arguments: &[NodeId]) -> Option<NodeId> {
        use Intrinsic::*;
        let width = self.width(from);
        let a = arguments[0];
        let b = arguments.get(1).copied().unwrap_or(a);
        Some(match intrinsic {
            SMax | SMin | UMax | UMin => self.winner(extreme(intrinsic.keyword())?, width, a, b),
            Abs => {
                let is_negative = self.compare_with(IntPredicate::Slt, width, a, 0);
                let zero = self.number(width, 0);
                let flags = if self.graph.as_integer(b) == Some(0) { Flags::empty() } else { Flags::NSW };
                let negated = self.flagged(BinaryOp::Sub, width, zero, a, flags);
                self.select(is_negative, negated, a)
            }
            SCmp | UCmp => {
                let [above, below] = [IntPredicate::Sgt, IntPredicate::Slt].map(|predicate| {
                    let holds = self.compare(predicate.with_sign(intrinsic == SCmp), width, a, b);
                    self.resize(holds, 1, to, false)
                });
                self.binary(BinaryOp::Sub, to, above, below)
            }
            CtPop | Ctlz | Cttz if width <= 64 => self.count_bits(intrinsic, width, a),
            BSwap if matches!(width, 16 | 32 | 64) => {
                let name = ["bswap16", "bswap32", "bswap64"][width.ilog2() as usize - 4];
                self.emit(Kind::Builtin(name), Sort::Int(width), &[a])
            }
            BitReverse => {
                let whole = width.next_power_of_two();
                let wide = self.resize(a, width, whole, false);
                let reversed = self.reverse_bits(whole, wide);
                let lowered = self.shifted(BinaryOp::LShr, whole, reversed, whole - width);
                self.resize(lowered, whole, width, false)
            }
            Fshl | Fshr if width > 1 => self.funnel(intrinsic == Fshl, width, a, b, arguments[2]),
            SAddSat | SSubSat | UAddSat | USubSat => self.saturating(intrinsic, width, a, b)?,
            FMulAdd => {
                let sort = self.graph[a].sort;
                let product = self.emit(Kind::FloatBinary(FloatOp::Mul), sort, &[a, b]);
                self.emit(Kind::FloatBinary(FloatOp::Add), sort, &[product, arguments[2]])
            }
            FpToSiSat | FpToUiSat if to <= 64 && width <= 64 => self.clamped(intrinsic == FpToSiSat, to, a),
            _ => return None,
        })
    }

    /// Takes a node out of its block, so that it is evaluated only if a select chooses it.
    fn only_if_chosen(&mut self, node: NodeId) -> NodeId {
        let last = self.graph[self.block].body.pop();
        debug_assert!(last == Some(node));
        self.graph[node].is_inlined = true;
        node
    }

    fn count_bits(&mut self, intrinsic: Intrinsic, width: u32, x: NodeId) -> NodeId {
        let whole = if width <= 32 { 32 } else { 64 };
        let names = match intrinsic {
            Intrinsic::CtPop => ["popcount", "popcountll"],
            Intrinsic::Ctlz => ["clz", "clzll"],
            _ => ["ctz", "ctzll"],
        };
        let mut wide = self.resize(x, width, whole, false);
        if intrinsic == Intrinsic::Ctlz {
            wide = self.shifted(BinaryOp::Shl, whole, wide, whole - width);
        }
        let mut count = self.emit(Kind::Builtin(names[usize::from(whole == 64)]), Sort::Int(32), &[wide]);
        // In C, the zeros of zero cannot be counted.
        if intrinsic != Intrinsic::CtPop {
            self.only_if_chosen(count);
            let is_zero = self.compare_with(IntPredicate::Eq, whole, wide, 0);
            let all = self.number(32, width.into());
            count = self.select(is_zero, all, count);
        }
        self.resize(count, 32, width, false)
    }

    /// Swaps neighbouring bits, then pairs of them, and so on.
    fn reverse_bits(&mut self, width: u32, mut x: NodeId) -> NodeId {
        for run in (0..width.ilog2()).map(|round| 1 << round) {
            let lower_runs = (mask(width) / (mask(run) + 2)) as i128;
            let lowered = self.shifted(BinaryOp::LShr, width, x, run);
            let lowered = self.with_constant(BinaryOp::And, width, lowered, lower_runs);
            let raised = self.with_constant(BinaryOp::And, width, x, lower_runs);
            let raised = self.shifted(BinaryOp::Shl, width, raised, run);
            x = self.binary(BinaryOp::Or, width, raised, lowered);
        }
        x
    }

    fn funnel(&mut self, is_left: bool, width: u32, high: NodeId, low: NodeId, amount: NodeId) -> NodeId {
        use BinaryOp::*;
        let (kept, other) = if is_left { (high, low) } else { (low, high) };
        let (forth, back) = if is_left { (Shl, LShr) } else { (LShr, Shl) };
        if let Kind::Constant(bits) = self.graph[amount].kind {
            let amount = (bits % u128::from(width)) as u32;
            if amount == 0 {
                return kept;
            }
            let moved = self.shifted(forth, width, kept, amount);
            let entering = self.shifted(back, width, other, width - amount);
            return self.binary(Or, width, moved, entering);
        }
        let amount = self.with_constant(URem, width, amount, width.into());
        let moved = self.binary(forth, width, kept, amount);
        // In two shifts, since the two together may be by the whole width.
        let last = self.number(width, i128::from(width) - 1);
        let rest = self.binary(Sub, width, last, amount);
        let by_one = self.shifted(back, width, other, 1);
        let entering = self.binary(back, width, by_one, rest);
        self.binary(Or, width, moved, entering)
    }

    fn saturating(&mut self, intrinsic: Intrinsic, width: u32, a: NodeId, b: NodeId) -> Option<NodeId> {
        let name = intrinsic.keyword().strip_suffix(".sat")?;
        let [result, has_overflowed] = self.checked(name, width, a, b)?;
        let bound = match intrinsic {
            Intrinsic::UAddSat => self.number(width, -1),
            Intrinsic::USubSat => self.number(width, 0),
            _ => {
                let is_negative = self.compare_with(IntPredicate::Slt, width, a, 0);
                let least = self.number(width, -1 << (width - 1));
                let greatest = self.number(width, !(-1 << (width - 1)));
                self.select(is_negative, least, greatest)
            }
        };
        Some(self.select(has_overflowed, bound, result))
    }

    /// A float as the nearest integer of a width towards zero, and a NaN as zero.
    fn clamped(&mut self, is_signed: bool, width: u32, x: NodeId) -> NodeId {
        let least: i128 = if is_signed { -1 << (width - 1) } else { 0 };
        let past_greatest: i128 = if is_signed { 1 << (width - 1) } else { 1 << width };
        let sort = self.graph[x].sort;
        let [lower, upper] = [least, past_greatest].map(|bound| {
            let bits = match sort {
                Sort::Float(FloatKind::Float) => (bound as f32).to_bits().into(),
                _ => (bound as f64).to_bits().into(),
            };
            self.graph.leaf(Kind::Constant(bits), sort)
        });
        let mut result = self.float_to_integer(if is_signed { CastOp::FpToSi } else { CastOp::FpToUi }, x, width);
        let tests = [
            (FloatPredicate::Oge, upper, past_greatest - 1),
            (FloatPredicate::Ole, lower, least),
            (FloatPredicate::Une, x, 0),
        ];
        for (predicate, bound, value) in tests {
            let holds = self.compare_floats(predicate, x, bound);
            let value = self.number(width, value);
            result = self.select(holds, value, result);
        }
        result
    }
}
