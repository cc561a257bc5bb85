//! Whether two accesses can touch the same memory.
//!
//! It reasons from where pointers come from, from `noalias` arguments and from constant offsets. It does not use
//! `!tbaa`.

use std::cell::RefCell;

use liftlab_ir::{Align, Call, CastOp, Flags, GlobalKind, Inst, Map, ModRef, Module, Op, OrderedSet, Set, Type, Value};

/// How many `getelementptr`s are followed back from a pointer.
const CHAIN: usize = 12;

/// Some bytes of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub pointer: Value,
    /// `None` for anywhere in the pointer's allocation.
    pub size: Option<u64>,
}

impl Location {
    /// What a load, store or atomic operation accesses.
    pub fn of(module: &Module, inst: Inst) -> Option<Location> {
        let pointer = module.accessed_pointer(inst)?;
        let ty = match module.op(inst) {
            Op::Load(_) => module.type_of(inst),
            Op::Store(_) => module.type_of(module.operands(inst)[0]),
            _ => module.type_of(module.operands(inst)[1]),
        };
        let size = if module.types.is_scalable(ty) { None } else { Some(module.types.store_size(ty)) };
        Some(Location { pointer, size })
    }

    /// The pointer that its own is an offset from.
    pub fn base(&self, module: &Module) -> Value {
        decompose(module, self.pointer).base
    }

    /// Whether it surely has all bytes of another.
    pub fn covers(&self, module: &Module, other: Location) -> bool {
        let (outer, inner) = (decompose(module, self.pointer), decompose(module, other.pointer));
        let (Some(outer_size), Some(inner_size)) = (self.size, other.size) else { return false };
        let Ok(gap) = u64::try_from(inner.constant.wrapping_sub(outer.constant)) else { return false };
        outer.base == inner.base && outer.scaled == inner.scaled && gap.saturating_add(inner_size) <= outer_size
    }

    /// The values that the address is made from: a base and indices.
    pub fn inputs(&self, module: &Module) -> Vec<Value> {
        let address = decompose(module, self.pointer);
        address.scaled.into_iter().map(|(index, _)| index).chain([address.base]).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aliasing {
    No,
    May,
    /// Both begin at the same address.
    Must,
}

/// A pointer as a base, plus constant bytes, plus multiples of indices.
pub(crate) struct Address {
    pub base: Value,
    pub constant: i64,
    pub scaled: Vec<(Value, u64)>,
}

/// Answers questions about one function. Its answers stay right while no pointer is made to escape.
///
/// A value that both pointers are made from is taken to be the same for both, so ask only about accesses between which
/// it is not computed again.
#[derive(Default)]
pub struct AliasAnalysis {
    escapes: RefCell<Map<Value, bool>>,
}

impl AliasAnalysis {
    pub fn alias(&self, module: &Module, a: Location, b: Location) -> Aliasing {
        let first = decompose(module, a.pointer);
        let second = decompose(module, b.pointer);
        if first.base != second.base {
            return if self.may_share(module, first.base, second.base) { Aliasing::May } else { Aliasing::No };
        }
        let space = module.types.address_space(module.type_of(a.pointer)).unwrap_or(0);
        // Addresses wrap at their own width, so the difference is a signed number of that width.
        let unused_bits = 64u32.saturating_sub(module.layout().index_bits(space));
        let gap = second.constant.wrapping_sub(first.constant) << unused_bits >> unused_bits;
        match (a.size, b.size) {
            _ if first.scaled != second.scaled => Aliasing::May,
            (None, _) | (_, None) => Aliasing::May,
            _ if gap == 0 => Aliasing::Must,
            (Some(size), _) if gap > 0 && gap.unsigned_abs() >= size => Aliasing::No,
            (_, Some(size)) if gap < 0 && gap.unsigned_abs() >= size => Aliasing::No,
            _ => Aliasing::May,
        }
    }

    /// What two pointers are made from, if they may point into one allocation at any times at all.
    pub fn shared_allocation(&self, module: &Module, a: Value, b: Value) -> Option<(Value, Value)> {
        let firsts = bases(module, a);
        let seconds = bases(module, b);
        let mut pairs = firsts.iter().flat_map(|&first| seconds.iter().map(move |&second| (first, second)));
        pairs.find(|&(a, b)| self.may_share(module, a, b))
    }

    /// Whether two pointers that are offsets from no other may point into one allocation.
    pub(crate) fn may_share(&self, module: &Module, a: Value, b: Value) -> bool {
        a == b || !(self.is_apart(module, a, b) || self.is_apart(module, b, a))
    }

    /// Whether an instruction may change a location.
    #[inline]
    pub fn may_write(&self, module: &Module, inst: Inst, location: Location) -> bool {
        module.memory_access(inst).contains(ModRef::WRITE) && self.may_reach(module, inst, location, ModRef::WRITE)
    }

    /// Whether an instruction may look at a location.
    pub fn may_read(&self, module: &Module, inst: Inst, location: Location) -> bool {
        // The caller makes the copy for `byval`, whatever the callee promises.
        let makes_copy =
            |call: Call| (0..call.arguments.len()).any(|index| call.argument_attribute(index, "byval").is_some());
        module.as_call(inst).is_some_and(makes_copy)
            || module.memory_access(inst).contains(ModRef::READ) && self.may_reach(module, inst, location, ModRef::READ)
    }

    fn may_reach(&self, module: &Module, inst: Inst, location: Location, access: ModRef) -> bool {
        let base = decompose(module, location.pointer).base;
        let is_constant = base.as_global().is_some_and(|global| module.global(global).constant_contents().is_some());
        if is_constant && access == ModRef::WRITE {
            return false;
        }
        let denial = if access == ModRef::WRITE { "readonly" } else { "writeonly" };
        let Some(call) = module.as_call(inst) else {
            return match Location::of(module, inst) {
                Some(written) if module.is_simple_access(inst) => self.alias(module, written, location) != Aliasing::No,
                _ => true,
            };
        };
        let effects = call.memory_effects();
        let through_argument = |(index, &pointer): (usize, &Value)| {
            module.types.is_ptr(module.types.scalar(module.type_of(pointer)))
                && call.argument_attribute(index, denial).is_none()
                && self.alias(module, Location { pointer, size: None }, location) != Aliasing::No
        };
        let reaches_other = !self.is_private(module, base) || call.has_attribute("returns_twice");
        (effects.other.contains(access) && reaches_other)
            || (effects.arguments.contains(access) && call.arguments.iter().enumerate().any(through_argument))
    }

    /// Whether `object` is an allocation that `other` cannot point into.
    fn is_apart(&self, module: &Module, object: Value, other: Value) -> bool {
        let is_made_here = is_alloca(module, object);
        let is_exclusive =
            object.as_arg().is_some_and(|arg| module.has_attribute(module.arg_attributes(arg), "noalias"));
        match other {
            _ if (is_exclusive || is_allocation(module, object)) && is_allocation(module, other) => true,
            Value::Arg(_) => is_made_here || is_exclusive,
            // A pointer that merges others, or whose chain was cut short, may come from anything.
            Value::Inst(inst) => {
                let is_source =
                    matches!(module.op(inst), Op::Load(_) | Op::Call(_) | Op::Invoke(_) | Op::Cast(CastOp::IntToPtr));
                is_source && self.is_private(module, object)
            }
            _ => false,
        }
    }

    /// Whether this is an alloca whose address goes nowhere but into accesses.
    pub(crate) fn is_private(&self, module: &Module, object: Value) -> bool {
        is_alloca(module, object)
            && !*self.escapes.borrow_mut().entry(object).or_insert_with(|| escapes(module, object))
    }

    /// Whether a load of a location is defined, wherever in its function it is put.
    pub fn can_load_anywhere(module: &Module, load: Inst, location: Location, align: Align) -> bool {
        let address = decompose(module, location.pointer);
        // A `noalias` argument may point to a variable, which the function must then not reach by its name.
        let args = module.args(module.function_of(load).expect("the load is in a function"));
        let is_variable = address.base.as_global().is_some_and(|it| module.global(it).constant_contents().is_none());
        if is_variable && args.iter().any(|&arg| module.has_attribute(module.arg_attributes(arg), "noalias")) {
            return false;
        }
        let Some((ty, known_align)) = lasting_allocation(module, address.base) else { return false };
        let (Ok(start), Some(size)) = (u64::try_from(address.constant), location.size) else { return false };
        address.scaled.is_empty()
            && !address.may_be_poison(module, location.pointer)
            && start.saturating_add(size) <= module.types.store_size(ty)
            && known_align.at_offset(start) >= align
    }
}

/// The type and the alignment of an allocation that is there for the whole of a call.
fn lasting_allocation(module: &Module, base: Value) -> Option<(Type, Align)> {
    if let Value::Global(global) = base {
        let data = module.global(global);
        let is_this_definition = data.initializer().is_some() && !data.linkage.is_interposable();
        return if is_this_definition { Some((data.ty, data.align?)) } else { None };
    }
    let inst = base.as_inst()?;
    match (module.op(inst), module.operands(inst)) {
        (Op::Alloca { allocated, align }, []) if !has_lifetime(module, base) => Some((allocated, align)),
        _ => None,
    }
}

impl Address {
    /// With more than one step, a promise such as `inbounds` could be broken on the way.
    fn may_be_poison(&self, module: &Module, pointer: Value) -> bool {
        if pointer == self.base {
            return false;
        }
        let Some((_, flags, operands)) = module.as_operation(pointer) else { return false };
        let goes_back = operands[1..].iter().any(|&index| module.as_int(index).is_none_or(|index| index.is_negative()));
        operands[0] != self.base || (goes_back && flags.intersects(Flags::POISONING))
    }
}

pub(crate) fn decompose(module: &Module, pointer: Value) -> Address {
    let mut address = Address { base: pointer, constant: 0, scaled: Vec::new() };
    for _ in 0..CHAIN {
        let (inner, (constant, scaled)) = match module.as_operation(address.base) {
            Some((Op::Gep(source), _, [inner, indices @ ..])) => match module.gep_offset(source, indices) {
                Some(offset) => (*inner, offset),
                None => break,
            },
            Some((Op::Cast(CastOp::BitCast), _, &[inner])) => (inner, (0, Vec::new())),
            _ => break,
        };
        address.base = inner;
        address.constant = address.constant.wrapping_add(constant);
        address.scaled.extend(scaled);
    }
    address
}

/// The pointers that one is an offset from, through any phis and selects. If there are many, it is its own base.
fn bases(module: &Module, pointer: Value) -> Vec<Value> {
    let mut seen = OrderedSet::from_iter([pointer]);
    let mut found = Vec::new();
    let mut next = 0;
    while let Some(&value) = seen.get_index(next) {
        next += 1;
        match module.as_operation(value) {
            _ if seen.len() > 4 * CHAIN => return vec![pointer],
            Some((Op::Gep(_) | Op::Cast(CastOp::BitCast), _, operands)) => seen.extend(&operands[..1]),
            Some((Op::Select, _, operands)) => seen.extend(&operands[1..]),
            Some((Op::Phi, _, operands)) => seen.extend(operands.iter().step_by(2)),
            _ => found.push(value),
        }
    }
    found
}

fn is_alloca(module: &Module, value: Value) -> bool {
    value.as_inst().is_some_and(|inst| matches!(module.op(inst), Op::Alloca { .. }))
}

fn is_allocation(module: &Module, value: Value) -> bool {
    let is_variable = |global| matches!(module.global(global).kind, GlobalKind::Variable { .. });
    is_alloca(module, value) || value.as_global().is_some_and(is_variable)
}

fn has_lifetime(module: &Module, alloca: Value) -> bool {
    let marks = |user: Inst| module.as_call(user).is_some_and(|call| call.is_intrinsic("lifetime"));
    module.users(alloca).any(|user| marks(user) || module.op(user) == Op::Cast(CastOp::BitCast))
}

fn escapes(module: &Module, alloca: Value) -> bool {
    let mut pending = vec![alloca];
    let mut seen = Set::default();
    while let Some(pointer) = pending.pop() {
        for at in module.uses(pointer) {
            match module.op(at.user) {
                Op::Load(_) | Op::ICmp(_) => {}
                Op::Store(_) if at.index == 1 => {}
                Op::Gep(_) | Op::Cast(CastOp::BitCast) | Op::Phi | Op::Select => {
                    if seen.insert(at.user) {
                        pending.push(at.user.into());
                    }
                }
                _ if keeps_no_pointer(module, at.user) => {}
                _ => return true,
            }
        }
    }
    false
}

fn keeps_no_pointer(module: &Module, inst: Inst) -> bool {
    let Some(call) = module.as_call(inst) else { return false };
    ["lifetime", "memcpy", "memmove", "memset"].iter().any(|name| call.is_intrinsic(name))
}
