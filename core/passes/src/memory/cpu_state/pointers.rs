//! Following the pointers into the struct, to every access that they make.

use liftlab_analysis::known_bits;
use liftlab_cpu_state::offset_from;
use liftlab_ir::{BinaryOp, CastOp, Editor, Flags, Global, Inst, Map, Module, Op, OrderedMap, Value};
use num_integer::Integer;

use crate::Refusal;
use crate::rewrite::erase_if_dead;

/// Stands for an end that is not known.
const FAR: i128 = 1 << 80;

/// The offsets that a pointer can have: those from `low` to `high` that are `some` plus a multiple of `stride`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Offsets {
    low: i128,
    high: i128,
    some: i128,
    stride: i128,
}

impl Offsets {
    fn only(offset: impl Into<i128>) -> Offsets {
        let offset = offset.into();
        Offsets { low: offset, high: offset, some: offset, stride: 0 }
    }

    pub fn constant(self) -> Option<i64> {
        i64::try_from(self.some).ok().filter(|_| self.stride == 0)
    }

    /// Those at which `size` bytes lie inside a struct of `whole` bytes. Any other is undefined behaviour.
    pub fn inside(self, size: u64, whole: u64) -> std::iter::StepBy<std::ops::Range<u64>> {
        let (low, stride) = (self.low.max(0), self.stride.max(1));
        let (first, end) =
            (low + (self.some - low).rem_euclid(stride), self.high.min(i128::from(whole) - i128::from(size)) + 1);
        let narrow = |offset: i128| offset.clamp(0, whole.into()) as u64;
        (narrow(first)..narrow(end)).step_by(usize::try_from(stride).unwrap_or(usize::MAX))
    }

    /// The least and the greatest of those.
    pub fn first_and_last(self, size: u64, whole: u64) -> Option<(u64, u64)> {
        let mut inside = self.inside(size, whole);
        let first = inside.clone().next()?;
        Some((first, inside.nth(inside.size_hint().0 - 1)?))
    }

    fn plus(self, other: Offsets) -> Offsets {
        let [low, high] = [self.low + other.low, self.high + other.high].map(|end| end.clamp(-2 * FAR, 2 * FAR));
        Offsets { low, high, some: self.some + other.some, stride: self.stride.gcd(&other.stride) }
    }

    fn or(self, other: Offsets) -> Offsets {
        let stride = self.stride.gcd(&other.stride).gcd(&(self.some - other.some));
        Offsets { low: self.low.min(other.low), high: self.high.max(other.high), stride, ..self }
    }

    fn unbounded(self) -> Offsets {
        Offsets { low: -2 * FAR, high: 2 * FAR, ..self }
    }

    /// After arithmetic that may wrap round, only the stride's powers of two still hold.
    fn wrapped(self) -> Offsets {
        let is_near = -(1 << 31) < self.low && self.high < 1 << 31;
        if is_near { self } else { Offsets { stride: (self.stride & -self.stride).max(1), ..self.unbounded() } }
    }
}

/// A load, a store, or a call of `memcpy`, `memmove` or `memset`.
pub(super) struct Access {
    pub inst: Inst,
    /// `None` unless it is a constant, and the access is neither volatile nor atomic.
    pub size: Option<u64>,
    pub written: Option<Offsets>,
    pub read: Option<Offsets>,
}

pub(super) struct Accesses {
    pub all: Vec<Access>,
    /// The instructions that compute an address in the struct.
    pointers: Vec<Inst>,
}

struct Search<'a> {
    module: &'a Module,
    state: Global,
    /// Constant globals such as `@env`, with the offsets that they point at.
    anchors: Map<Global, i64>,
    known: OrderedMap<Inst, Offsets>,
}

impl Accesses {
    pub fn find(module: &Module, state: Global) -> Result<Accesses, Refusal> {
        let mut search = Search { module, state, anchors: Map::default(), known: OrderedMap::default() };
        search.find_anchors()?;
        let insts = || module.functions().flat_map(|function| module.body(function));
        let mut pending: Vec<Inst> = insts().collect();
        pending.reverse();
        while let Some(inst) = pending.pop() {
            let Some(new) = search.derive(inst) else { continue };
            let merged = match search.known.get(&inst) {
                Some(&old) if old.or(new) == old => continue,
                // What has grown once may be a pointer that a loop advances.
                Some(&old) => old.or(new).unbounded(),
                None => new,
            };
            search.known.insert(inst, merged);
            pending.extend(module.users(inst));
        }
        let all = insts().filter_map(|inst| search.classify(inst).transpose()).collect::<Result<_, _>>()?;
        Ok(Accesses { all, pointers: search.known.into_keys().collect() })
    }

    pub fn erase_unused_pointers(&self, edit: &mut Editor) {
        self.pointers.iter().for_each(|&pointer| erase_if_dead(edit, pointer.into(), |_, _| true));
    }
}

impl Search<'_> {
    fn find_anchors(&mut self) -> Result<(), Refusal> {
        let module = self.module;
        for &global in module.globals().iter().filter(|&&global| global != self.state) {
            let contents = module.global(global).constant_contents();
            self.anchors.extend(contents.and_then(|value| Some((global, offset_from(module, self.state, value)?))));
        }
        let mut others = module.globals().iter().filter(|global| !self.anchors.contains_key(global));
        match others.find(|&&global| module.global(global).constants().any(|value| self.mentions(value))) {
            Some(&holder) => Err(self.escapes(&format!("`{}` holds", module.show(holder)))),
            None => Ok(()),
        }
    }

    fn escapes(&self, holder: &str) -> Refusal {
        let state = self.module.show(self.state);
        Refusal::new(format!("{holder} a pointer into `{state}`, through which any field could be reached unseen"))
    }

    fn mentions(&self, value: Value) -> bool {
        match value {
            Value::Global(global) => global == self.state || self.anchors.contains_key(&global),
            _ => {
                self.module.as_constant(value).is_some_and(|data| data.parts().iter().any(|&part| self.mentions(part)))
            }
        }
    }

    fn offsets(&self, value: Value) -> Option<Offsets> {
        match value {
            Value::Inst(inst) => self.known.get(&inst).copied(),
            _ => offset_from(self.module, self.state, value).map(Offsets::only),
        }
    }

    /// Where an instruction's result points, as far as that is known yet.
    fn derive(&self, inst: Inst) -> Option<Offsets> {
        let module = self.module;
        let constant = |value| module.as_int(value)?.to_i64().map(Offsets::only);
        let is_whole = module.types.bit_size(module.type_of(inst)) == Some(module.layout().pointer_bits(0).into());
        let offsets = match (module.op(inst), module.operands(inst)) {
            _ if !is_whole || module.types.lanes(module.type_of(inst)).is_some() => return None,
            (Op::Load(_), &[Value::Global(anchor)]) => Offsets::only(*self.anchors.get(&anchor)?),
            (Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr), &[source]) => self.offsets(source)?,
            (Op::Binary(BinaryOp::Add), &[a, b]) => self.offsets(a)?.plus(constant(b)?),
            (Op::Binary(BinaryOp::Sub), &[a, b]) => self.offsets(a)?.plus(Offsets::only(-constant(b)?.some)),
            (Op::Gep(source), [base, indices @ ..]) => {
                let (base, (bytes, scaled)) = (self.offsets(*base)?, module.gep_offset(source, indices)?);
                scaled.into_iter().fold(base.plus(Offsets::only(bytes)), |sum, (index, stride)| {
                    sum.plus(multiples(module, index, stride))
                })
            }
            (Op::Select | Op::Phi, operands) => {
                operands.iter().filter_map(|&value| self.offsets(value)).reduce(Offsets::or)?
            }
            _ => return None,
        };
        let may_wrap =
            !matches!(module.op(inst), Op::Select | Op::Phi) && !module.flags(inst).contains(Flags::INBOUNDS);
        Some(if may_wrap { offsets.wrapped() } else { offsets })
    }

    /// The access that an instruction makes, if any, or why the struct cannot be followed through it.
    fn classify(&self, inst: Inst) -> Result<Option<Access>, Refusal> {
        let module = self.module;
        let operands = module.operands(inst);
        let is_ours = |value: Value| self.offsets(value).is_some() || self.mentions(value);
        let call = module
            .as_call(inst)
            .filter(|call| ["memcpy", "memmove", "memset"].iter().any(|name| call.is_intrinsic(name)));
        let (written, read, size) = match (module.op(inst), call) {
            _ if !operands.iter().any(|&operand| is_ours(operand)) => return Ok(None),
            (Op::ICmp(_), _) => return Ok(None),
            (Op::Phi | Op::Select, _) => {
                let merged = operands.iter().filter(|&&operand| module.type_of(operand) == module.type_of(inst));
                let is_foreign =
                    |&operand: &Value| self.offsets(operand).is_none() && !module.is_undef_or_poison(operand);
                let escapes = !self.known.contains_key(&inst) || merged.into_iter().any(is_foreign);
                return if escapes { Err(self.escapes("this may give").blaming(module, inst)) } else { Ok(None) };
            }
            _ if self.known.contains_key(&inst) && !operands[1..].iter().any(|&operand| is_ours(operand)) => {
                return Ok(None);
            }
            (_, Some(call)) => {
                let is_plain = module.as_int(call.arguments[3]).is_some_and(|volatile| volatile.is_zero());
                let size = module.as_int(call.arguments[2]).and_then(|size| size.to_u64()).filter(|_| is_plain);
                (Some(1), (!call.is_intrinsic("memset")).then_some(2), size)
            }
            (Op::Load(_), _) => (None, Some(0), simple_size(module, inst)),
            (Op::Store(_), _) => (Some(1), None, simple_size(module, inst)),
            (Op::AtomicRmw(..) | Op::CmpXchg(..), _) => (Some(0), None, None),
            _ => (None, None, None),
        };
        let is_address =
            |index: usize| [written, read].contains(&Some(index)) && self.offsets(operands[index]).is_some();
        if (0..operands.len()).any(|index| is_ours(operands[index]) && !is_address(index)) {
            return Err(self.escapes("this lets out").blaming(module, inst));
        }
        let [written, read] = [written, read].map(|index| self.offsets(operands[index?]));
        Ok(Some(Access { inst, size, written, read }))
    }
}

/// The size of a plain access of numbers. A pointer would lose its provenance in an integer.
fn simple_size(module: &Module, inst: Inst) -> Option<u64> {
    let (types, ty) = (&module.types, super::accessed_type(module, inst));
    let is_whole_bytes = types.bit_size(ty) == Some(8 * types.store_size(ty)) && !types.is_scalable(ty);
    let is_numbers =
        types.is_int(ty) || (is_whole_bytes && (types.is_int(types.scalar(ty)) || types.is_float(types.scalar(ty))));
    (is_numbers && module.is_simple_access(inst)).then(|| types.store_size(ty))
}

/// What an index adds to an address.
fn multiples(module: &Module, index: Value, stride: u64) -> Offsets {
    let known = known_bits(module, index);
    let greatest = known.as_ref().and_then(|known| known.zeros.not().to_i64()).filter(|&greatest| greatest >= 0);
    let (stride, zeros) = (i128::from(stride), known.map_or(0, |known| known.trailing_zeros().min(16)));
    let any = Offsets { stride: stride << zeros, ..Offsets::only(0) };
    greatest
        .map_or(any.unbounded(), |greatest| Offsets { high: stride.saturating_mul(greatest.into()).min(FAR), ..any })
}
