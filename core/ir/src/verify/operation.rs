//! Whether one operation has the operands and the result type that it needs.

use super::{Check, Fault, attributes, callees, require};
use crate::{
    Access, AtomicOp, CallSite, CastOp, ConstData, Flags, Module, Op, Ordering, Set, Type, TypeData, Types, Value,
};

pub(super) fn check_type(module: &Module, value: Value, wanted: Type) -> Check {
    if module.type_of(value) == wanted { Ok(()) } else { Err(Fault::WrongType(value, wanted)) }
}

pub(super) fn check_sized(module: &Module, ty: Type) -> Check {
    if module.types.is_sized(ty) { Ok(()) } else { Err(Fault::Unsized(ty)) }
}

/// The type that the constant indices of `extractvalue` or `insertvalue` lead to.
pub(crate) fn indexed_member(module: &Module, aggregate: Type, indices: &[Value]) -> Option<Type> {
    indices.first()?;
    indices.iter().try_fold(aggregate, |ty, &index| {
        let index = module.as_int(index)?.to_u64()?;
        let in_range = index < module.types.member_count(ty)? && module.types.lanes(ty).is_none();
        module.types.member(ty, index).filter(|_| in_range)
    })
}

/// Checks an instruction or constant expression by itself.
pub(crate) fn check_operation(module: &Module, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Check {
    require(op.allowed_flags().contains(flags), "this operation cannot have that flag")?;
    if flags.intersects(Flags::FAST) && !matches!(op, Op::FCmp(_)) {
        require(is_made_of_floats(&module.types, ty), "fast-math flags need a floating-point result")?;
    }
    Operation { module, types: &module.types, ty }.check(op, operands)
}

fn is_made_of_floats(types: &Types, ty: Type) -> bool {
    types.is_float(ty) || types.member(ty, 0).is_some_and(|member| is_made_of_floats(types, member))
}

struct Operation<'a> {
    module: &'a Module,
    types: &'a Types,
    /// The type of the result.
    ty: Type,
}

impl Operation<'_> {
    fn check(&self, op: Op, operands: &[Value]) -> Check {
        match (op, operands) {
            (Op::Binary(_), &[a, b]) => self.lanewise(a, Types::is_int, "an integer").and(self.all(&[a, b], self.ty)),
            (Op::Float(_), &[a, b]) => self.lanewise(a, Types::is_float, "a float").and(self.all(&[a, b], self.ty)),
            (Op::FNeg, &[a]) => self.lanewise(a, Types::is_float, "a float").and(self.all(&[a], self.ty)),
            (Op::ICmp(_), &[a, b]) => {
                self.lanewise(a, |types, ty| types.is_int(ty) || types.is_ptr(ty), "an integer or a pointer")?;
                self.comparison(a, b)
            }
            (Op::FCmp(_), &[a, b]) => self.lanewise(a, Types::is_float, "a float").and(self.comparison(a, b)),
            (Op::Cast(op), &[a]) => self.cast(op, self.module.type_of(a)),
            (Op::Select, &[condition, yes, no]) => self.select(condition).and(self.all(&[yes, no], self.ty)),
            (Op::Freeze, &[_]) => self.all(operands, self.ty),
            (Op::Phi, _) if operands.len().is_multiple_of(2) => {
                require(self.ty != Type::TOKEN, "a phi cannot merge tokens")?;
                operands.chunks(2).try_for_each(|entry| self.all(&entry[..1], self.ty).and(self.blocks(&entry[1..])))
            }
            (Op::Gep(source), [base, indices @ ..]) => self.gep(source, *base, indices),
            (Op::ExtractElement | Op::InsertElement | Op::ShuffleVector, _) => self.vector_operation(op, operands),
            (Op::ExtractValue, [aggregate, indices @ ..]) => require(
                indexed_member(self.module, self.module.type_of(*aggregate), indices) == Some(self.ty),
                NO_MEMBER,
            ),
            (Op::InsertValue, [aggregate, member, indices @ ..]) => {
                let wanted = indexed_member(self.module, self.ty, indices).ok_or(Fault::Rule(NO_MEMBER))?;
                self.all(&[*aggregate], self.ty).and(self.all(&[*member], wanted))
            }
            (Op::Call(site) | Op::Invoke(site) | Op::CallBr(site), [callee, rest @ ..]) => {
                self.call(op, site, *callee, rest)
            }
            _ if op.is_terminator() || op.is_pad() => self.control(op, operands),
            _ => self.memory(op, operands),
        }
    }

    fn all(&self, values: &[Value], wanted: Type) -> Check {
        values.iter().try_for_each(|&value| check_type(self.module, value, wanted))
    }

    fn blocks(&self, values: &[Value]) -> Check {
        let stray = values.iter().find(|value| value.as_block().is_none());
        stray.map_or(Ok(()), |&value| Err(Fault::WrongKind(value, "a block")))
    }

    fn scalar(&self, value: Value, is_kind: fn(&Types, Type) -> bool, kind: &'static str) -> Check {
        if is_kind(self.types, self.module.type_of(value)) { Ok(()) } else { Err(Fault::WrongKind(value, kind)) }
    }

    /// The value is of a kind, or is a vector of that kind.
    fn lanewise(&self, value: Value, is_kind: fn(&Types, Type) -> bool, kind: &'static str) -> Check {
        let scalar = self.types.scalar(self.module.type_of(value));
        if is_kind(self.types, scalar) { Ok(()) } else { Err(Fault::WrongKind(value, kind)) }
    }

    fn pointer(&self, value: Value) -> Check {
        self.scalar(value, Types::is_ptr, "a pointer")
    }

    fn comparison(&self, a: Value, b: Value) -> Check {
        let compared = self.module.type_of(a);
        let shaped = self.types.scalar(self.ty) == Type::I1 && self.types.lanes(self.ty) == self.types.lanes(compared);
        self.all(&[b], compared).and(require(shaped, "a comparison gives an `i1` for each lane"))
    }

    fn select(&self, condition: Value) -> Check {
        let ty = self.module.type_of(condition);
        let per_lane = self.types.scalar(ty) == Type::I1 && self.types.lanes(ty) == self.types.lanes(self.ty);
        require(self.ty != Type::TOKEN, "a select cannot choose between tokens")?;
        if per_lane { Ok(()) } else { self.all(&[condition], Type::I1) }
    }

    fn cast(&self, op: CastOp, from: Type) -> Check {
        use TypeData::{Float, Int, Ptr};
        let (types, to) = (self.types, self.ty);
        let same_shape = types.lanes(from) == types.lanes(to);
        let valid = match (op, &types[types.scalar(from)], &types[types.scalar(to)]) {
            (CastOp::BitCast, Ptr(a), Ptr(b)) => a == b && types.bit_size(from) == types.bit_size(to),
            (CastOp::BitCast, Int(_) | Float(_), Int(_) | Float(_)) => {
                types.bit_size(from) == types.bit_size(to) && types.is_scalable(from) == types.is_scalable(to)
            }
            (CastOp::BitCast, TypeData::Target(_), _) | (CastOp::BitCast, _, TypeData::Target(_)) => true,
            _ if !same_shape => false,
            (CastOp::Trunc, Int(a), Int(b)) => a > b,
            (CastOp::ZExt | CastOp::SExt, Int(a), Int(b)) => a < b,
            (CastOp::FpTrunc, Float(a), Float(b)) => a.bits() > b.bits(),
            (CastOp::FpExt, Float(a), Float(b)) => a.bits() < b.bits(),
            (CastOp::FpToUi | CastOp::FpToSi, Float(_), Int(_))
            | (CastOp::UiToFp | CastOp::SiToFp, Int(_), Float(_)) => true,
            (CastOp::PtrToInt, Ptr(_), Int(_)) | (CastOp::IntToPtr, Int(_), Ptr(_)) => true,
            (CastOp::PtrToAddr, Ptr(space), Int(width)) => types.layout().index_bits(*space) == *width,
            (CastOp::AddrSpaceCast, Ptr(a), Ptr(b)) => a != b,
            _ => false,
        };
        if valid { Ok(()) } else { Err(Fault::InvalidCast(from, to)) }
    }

    fn gep(&self, source: Type, base: Value, indices: &[Value]) -> Check {
        self.lanewise(base, Types::is_ptr, "a pointer")?;
        let scalar = self.types.scalar(self.module.type_of(base));
        require(self.types.scalar(self.ty) == scalar, "`getelementptr` gives the type of pointer that it takes")?;
        for &operand in [base].iter().chain(indices) {
            let lanes = self.types.lanes(self.module.type_of(operand));
            require(lanes.is_none() || lanes == self.types.lanes(self.ty), "these vectors differ in length")?;
        }
        indices.iter().try_for_each(|&index| self.lanewise(index, Types::is_int, "an integer"))?;
        if self.structs_are_known(source) {
            check_sized(self.module, source)?;
        }
        let mut ty = source;
        for &index in indices.iter().skip(1) {
            let position = match self.types.fields(ty) {
                Some(_) => {
                    self.field_index(index).ok_or(Fault::WrongKind(index, "a constant `i32`, to index a struct,"))?
                }
                None if !self.structs_are_known(ty) => return Ok(()),
                None => 0,
            };
            ty = self.types.member(ty, position).ok_or(Fault::Rule(NO_MEMBER))?;
        }
        Ok(())
    }

    /// False only while a module is being read, for a struct whose definition is still to come.
    fn structs_are_known(&self, ty: Type) -> bool {
        !matches!(self.types[ty], TypeData::Named(_)) || self.types.bodies.contains_key(&ty)
    }

    fn field_index(&self, index: Value) -> Option<u64> {
        match self.module.as_constant(index).filter(|_| self.types.scalar(self.module.type_of(index)) == Type::I32)? {
            ConstData::Int(int) => int.to_u64(),
            ConstData::Zero => Some(0),
            ConstData::Splat(lane) => self.field_index(*lane),
            ConstData::Aggregate(lanes) if lanes.iter().all(|lane| *lane == lanes[0]) => self.field_index(lanes[0]),
            _ => None,
        }
    }

    fn vector_operation(&self, op: Op, operands: &[Value]) -> Check {
        let [vector, .., last] = *operands else { return Err(Fault::Rule(WRONG_COUNT)) };
        let whole = self.module.type_of(vector);
        let (length, _) = self.types.lanes(whole).ok_or(Fault::WrongKind(vector, "a vector"))?;
        require(self.types.scalar(self.ty) == self.types.scalar(whole), "the result has the vector's elements")?;
        match (op, operands) {
            (Op::ExtractElement, [_, _]) => self.scalar(last, Types::is_int, "an integer"),
            (Op::InsertElement, &[_, element, _]) => {
                self.all(&[element], self.types.scalar(whole)).and(self.scalar(last, Types::is_int, "an integer"))
            }
            (Op::ShuffleVector, &[_, second, mask]) => {
                let mask_type = self.module.type_of(mask);
                let in_range = |lane: &Value| match self.module.as_int(*lane) {
                    Some(index) => index.low_u64() < 2 * u64::from(length),
                    None => self.module.is_undef_or_poison(*lane),
                };
                let valid = self.module.as_constant(mask).is_some_and(|mask| mask.parts().iter().all(in_range))
                    && self.types.lanes(mask_type).is_some()
                    && self.types.scalar(mask_type) == Type::I32;
                self.all(&[second], whole).and(require(valid, "a mask is a constant vector of `i32` lane numbers"))
            }
            _ => Err(Fault::Rule(WRONG_COUNT)),
        }
    }

    fn memory(&self, op: Op, operands: &[Value]) -> Check {
        use Ordering::*;
        match (op, operands) {
            (Op::Alloca { allocated, .. }, [] | [_]) => {
                operands.iter().try_for_each(|&count| self.scalar(count, Types::is_int, "an integer"))?;
                check_sized(self.module, allocated)
            }
            (Op::Load(access), &[pointer]) => self.access(access, pointer, self.ty, &[Release, AcqRel]),
            (Op::Store(access), &[value, pointer]) => {
                self.access(access, pointer, self.module.type_of(value), &[Acquire, AcqRel])
            }
            (Op::AtomicRmw(operation, access), &[pointer, value]) => {
                match operation {
                    AtomicOp::Xchg => {}
                    _ if operation.is_float() => self.lanewise(value, Types::is_float, "a float")?,
                    _ => self.scalar(value, Types::is_int, "an integer")?,
                }
                self.access(access, pointer, self.ty, &[Unordered]).and(self.all(&[value], self.ty))
            }
            (Op::CmpXchg(access, failure), &[pointer, expected, new]) => {
                let ty = self.module.type_of(expected);
                self.scalar(expected, |types, ty| types.is_int(ty) || types.is_ptr(ty), "an integer or a pointer")?;
                require(![Unordered, Release, AcqRel].contains(&failure), WRONG_ORDERING)?;
                self.access(access, pointer, ty, &[Unordered]).and(self.all(&[new], ty))
            }
            (Op::Fence(access), []) => require(access.ordering > Some(Monotonic), WRONG_ORDERING),
            (Op::VaArg, &[list]) => self.pointer(list),
            _ => Err(Fault::Rule(WRONG_COUNT)),
        }
    }

    fn access(&self, access: Access, pointer: Value, ty: Type, forbidden: &[Ordering]) -> Check {
        self.pointer(pointer).and(check_sized(self.module, ty))?;
        let Some(ordering) = access.ordering else { return Ok(()) };
        let whole_bytes = self.types.bit_size(ty).is_some_and(|bits| bits >= 8 && bits.is_power_of_two());
        require(whole_bytes, "an atomic access takes a number or pointer whose size in bytes is a power of two")?;
        require(!forbidden.contains(&ordering), WRONG_ORDERING)
    }

    fn call(&self, op: Op, site: CallSite, callee: Value, rest: &[Value]) -> Check {
        let site = self.module.call_site(site);
        let (result, params, variadic) =
            self.types.signature(site.signature).ok_or(Fault::Rule("a call needs a signature"))?;
        let (count, bundled) = (site.attributes.params.len(), site.bundles.iter().map(|b| b.1 as usize).sum::<usize>());
        let (arguments, blocks) = rest.split_at_checked(count + bundled).ok_or(Fault::Rule(WRONG_COUNT))?;
        self.pointer(callee)?;
        require(
            count == params.len() || (variadic && count > params.len()),
            "this call has the wrong number of arguments",
        )?;
        arguments.iter().zip(params).try_for_each(|(&argument, &ty)| check_type(self.module, argument, ty))?;
        require(arguments.iter().all(|argument| argument.as_block().is_none()), "a block cannot be an argument")?;
        require(
            result == self.ty && !matches!(result, Type::METADATA | Type::LABEL),
            "a call gives its signature's result",
        )?;
        attributes::check(self.module, &site.attributes, result, arguments.iter().map(|&a| self.module.type_of(a)))?;
        if let Some(global) = callee.as_global().filter(|&global| self.module.name_text(global).starts_with("llvm.")) {
            require(
                self.module.global(global).ty == site.signature,
                "this call does not match the intrinsic's declaration",
            )?;
            let name = &self.module.name_text(global)["llvm.".len()..];
            callees::check_intrinsic(self.types, name, result, params, arguments)?;
            let params =
                self.module.global(global).as_function().map_or(&[][..], |function| &function.attributes.params);
            let mut immediate =
                params.iter().zip(arguments).filter(|(set, _)| self.module.has_attribute(**set, "immarg"));
            require(immediate.all(|(_, argument)| argument.is_constant()), "an `immarg` argument must be a constant")?;
        }
        if let Some(&ConstData::Asm { constraints, .. }) = self.module.as_constant(callee) {
            let labels = if matches!(op, Op::CallBr(_)) { blocks.len().saturating_sub(1) } else { 0 };
            callees::check_assembly(self.module, self.module.text(constraints), result, count, labels)?;
        }
        let expected_blocks = match op {
            Op::Call(_) => 0..=0,
            Op::Invoke(_) => 2..=2,
            _ => 1..=usize::MAX,
        };
        require(expected_blocks.contains(&blocks.len()), WRONG_COUNT).and(self.blocks(blocks))
    }

    fn control(&self, op: Op, operands: &[Value]) -> Check {
        let is_a =
            |value: Value, wanted: fn(Op) -> bool| value.as_inst().is_some_and(|inst| wanted(self.module.op(inst)));
        let is_parent =
            |value: Value| value.is_constant() || is_a(value, |op| matches!(op, Op::CatchPad | Op::CleanupPad));
        match (op, operands) {
            (Op::Br, [_]) => self.blocks(operands),
            (Op::CondBr, [condition, blocks @ ..]) if blocks.len() == 2 => {
                self.all(&[*condition], Type::I1).and(self.blocks(blocks))
            }
            (Op::Switch, [value, default, cases @ ..]) if cases.len().is_multiple_of(2) => {
                self.scalar(*value, Types::is_int, "an integer").and(self.blocks(&[*default]))?;
                let mut seen = Set::default();
                cases.chunks(2).try_for_each(|case| {
                    self.all(&case[..1], self.module.type_of(*value)).and(self.blocks(&case[1..]))?;
                    require(self.module.as_int(case[0]).is_some(), "the cases of a switch are constants")?;
                    if seen.insert(case[0]) { Ok(()) } else { Err(Fault::DuplicateCase(case[0])) }
                })
            }
            (Op::IndirectBr, [address, blocks @ ..]) => self.pointer(*address).and(self.blocks(blocks)),
            (Op::Ret, [] | [_]) | (Op::Resume, [_]) | (Op::Unreachable, []) => Ok(()),
            (Op::LandingPad, clauses) => require(clauses.iter().all(|c| c.is_constant()), "a clause is a constant"),
            (Op::CatchSwitch { unwinds_to_caller }, [parent, blocks @ ..]) => {
                require(blocks.len() > usize::from(!unwinds_to_caller), "a catchswitch needs a handler")?;
                require(is_parent(*parent), WRONG_PAD).and(self.blocks(blocks))
            }
            (Op::CatchPad, [parent, ..]) => {
                require(is_a(*parent, |op| matches!(op, Op::CatchSwitch { .. })), WRONG_PAD)
            }
            (Op::CleanupPad, [parent, ..]) => require(is_parent(*parent), WRONG_PAD),
            (Op::CatchRet, &[pad, block]) => {
                require(is_a(pad, |op| op == Op::CatchPad), WRONG_PAD).and(self.blocks(&[block]))
            }
            (Op::CleanupRet, [pad, blocks @ ..]) if blocks.len() <= 1 => {
                require(is_a(*pad, |op| op == Op::CleanupPad), WRONG_PAD).and(self.blocks(blocks))
            }
            _ => Err(Fault::Rule(WRONG_COUNT)),
        }
    }
}

const NO_MEMBER: &str = "the type has no member at these indices";
const WRONG_COUNT: &str = "this operation has the wrong number of operands";
const WRONG_ORDERING: &str = "this operation cannot have that ordering";
const WRONG_PAD: &str = "this refers to the wrong kind of pad";
