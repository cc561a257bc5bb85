//! The intrinsics. Those that are pure functions of scalars are defined in [`meaning`].

use liftlab_ir::meaning::{self, FloatClass, Intrinsic, Overflowing, Scalar};
use liftlab_ir::{Call, Inst, Int, Type};
use smallvec::SmallVec;

use super::Engine;
use super::general::{pointer_of, size_of};
use super::unwind::type_id;
use crate::builtin::Builtin;
use crate::interface::Interface;
use crate::memory::StackMark;
use crate::pure::{each_lane, keep_promises, settle};
use crate::word::{self, Word};
use crate::{Byte, Datum, Pointer, Result, Stop};

pub(super) fn wrong_types() -> Stop {
    Stop::unsupported("this intrinsic is not known for these types")
}

impl Engine<'_> {
    pub(super) fn call_intrinsic(&mut self, builtin: Builtin, site: &Interface, inst: Option<Inst>) -> Result<()> {
        let inst = inst.ok_or_else(|| Stop::misuse("only an instruction can call an intrinsic"))?;
        let (types, mut words) = (&self.module.types, &self.state.passed[..]);
        let poison = words.iter().copied().find(|word| word.is_poison());
        let arguments: SmallVec<[_; 4]> =
            site.params.iter().map(|param| word::unpack(types, param.ty, &mut words)).collect();
        let result = self
            .intrinsic(builtin, inst, &arguments)
            .map_err(|stop| stop.blaming(poison.and_then(Word::poison_source)))?;
        self.state.passed.clear();
        word::pack(types, site.result.ty, &result, poison.unwrap_or(Word::poison(Some(inst))), &mut self.state.passed);
        Ok(())
    }

    /// An intrinsic that the fast path has given up on. Its attributes restrict no values, so only `noundef` matters.
    pub(super) fn redo_intrinsic(&mut self, inst: Inst, call: &Call, arguments: &[Datum]) -> Result<Datum> {
        let builtin =
            call.intrinsic().and_then(|name| Builtin::named(name, arguments.len())).ok_or_else(wrong_types)?;
        let arguments = &arguments[..call.arguments.len()];
        let result = self.intrinsic(builtin, inst, arguments)?;
        let is_broken = |(index, argument): (usize, &Datum)| {
            argument.has_poison() && call.argument_attribute(index, "noundef").is_some()
        };
        if arguments.iter().enumerate().any(is_broken)
            || result.has_poison() && call.result_attribute("noundef").is_some()
        {
            return Err(Stop::undefined("an argument or the result is poison, but is `noundef`"));
        }
        Ok(result)
    }

    fn intrinsic(&mut self, builtin: Builtin, inst: Inst, arguments: &[Datum]) -> Result<Datum> {
        let (types, ty) = (&self.module.types, self.module.type_of(inst));
        let result = match (builtin, arguments) {
            (Builtin::Nothing, _) => Datum::VOID,
            (Builtin::Identity, [first, ..]) => first.clone(),
            (Builtin::Constant(value), _) => self.uniform(ty, value),
            // The size is not known: at most everything, and at least nothing.
            (Builtin::ObjectSize, [_, Datum::Bits(at_least), ..]) => {
                self.uniform(ty, at_least.low_u64().wrapping_sub(1))
            }
            (Builtin::Assume, [condition]) => self.assume(inst, condition).map(|()| Datum::VOID)?,
            (Builtin::Trap, _) => return Err(Stop::trap("the program executed a trap instruction")),
            (Builtin::TypeId, &[Datum::Pointer(type_info)]) => self.uniform(ty, type_id(type_info) as u64),
            (Builtin::Vector(op), _) => self.vector_intrinsic(op, inst, arguments)?,
            (Builtin::Overflowing(op), [a, b]) => with_overflow(types, ty, op, a, b)?,
            (Builtin::Math(function), _) => {
                let result = function.evaluate(types, self.first_type(inst), ty, arguments).ok_or_else(wrong_types)?;
                self.choose_nans(inst, keep_promises(types, ty, self.module.flags(inst), result))
            }
            (Builtin::Pure(_) | Builtin::IsFloatClass | Builtin::PointerMask, [_, ..]) => {
                let result = each_lane(types, ty, |lane| self.pure_lane(builtin, inst, arguments, lane))?;
                let keeps_bits = matches!(builtin, Builtin::Pure(Intrinsic::FAbs | Intrinsic::CopySign));
                if keeps_bits { result } else { self.choose_nans(inst, result) }
            }
            (
                Builtin::SetLoopCount
                | Builtin::DecrementLoopCount
                | Builtin::TestLoopCount
                | Builtin::DecrementLoopValue,
                _,
            ) => self.hardware_loop(builtin, arguments)?,
            _ => self.memory_intrinsic(builtin, inst, arguments)?,
        };
        if ty == Type::VOID || result.fits(types, ty) { Ok(result) } else { Err(wrong_types()) }
    }

    /// The type of a call's first argument.
    pub(super) fn first_type(&self, call: Inst) -> Type {
        self.module.operands(call).get(1).map_or(Type::VOID, |&first| self.module.type_of(first))
    }

    fn uniform(&self, ty: Type, value: u64) -> Datum {
        Datum::build(&self.module.types, ty, &mut |scalar| Some(Int::signed(scalar.width(), value as i64)))
    }

    fn pure_lane(&self, builtin: Builtin, inst: Inst, arguments: &[Datum], lane: usize) -> Result<Datum> {
        let (types, flags) = (&self.module.types, self.module.flags(inst));
        let scalar = |ty| Scalar::of(types, types.scalar(ty)).ok_or_else(wrong_types);
        let (from, to) = (scalar(self.first_type(inst))?, scalar(self.module.type_of(inst))?);
        let bits: Option<SmallVec<[_; 3]>> =
            arguments.iter().map(|argument| argument.lane(lane).to_bits(from.width())).collect();
        let Some(bits) = bits else { return Ok(Datum::Poison) };
        let outcome = match (builtin, from, &bits[..], arguments[0].lane(lane)) {
            (Builtin::Pure(intrinsic), ..) => intrinsic.evaluate_with(flags, from, to, &bits),
            (Builtin::IsFloatClass, Scalar::Float(kind), [value, classes], _) => {
                let classes = FloatClass::from_bits_truncate(classes.low_u64() as u16);
                Some(Ok(Int::from_bool(classes.intersects(meaning::classify(kind, value)))))
            }
            (Builtin::PointerMask, _, [address, mask], &Datum::Pointer(pointer)) => {
                let cleared = mask.not().low_u64();
                return Ok(Pointer { address: address.low_u64() & !cleared, ..pointer }.into());
            }
            _ => None,
        };
        Ok(settle(outcome.ok_or_else(wrong_types)?)?.map_or(Datum::Poison, Datum::Bits))
    }

    fn assume(&mut self, inst: Inst, condition: &Datum) -> Result<()> {
        if size_of(condition, "the condition of `llvm.assume`")? == 0 {
            return Err(Stop::undefined("the condition of `llvm.assume` is false"));
        }
        let call = self.module.as_call(inst).expect("the instruction is a call");
        let mut rest = &self.module.operands(inst)[1 + call.arguments.len()..];
        for &(tag, count) in &call.site.bundles {
            let operands = rest.split_off(..count as usize).unwrap_or_default();
            let values: Vec<_> = operands.iter().map(|&operand| self.read(operand, inst)).collect::<Result<_>>()?;
            let number = |index: usize| values.get(index).map_or(Some(0), |value| value.as_bits().map(Int::low_u64));
            let pointer = values.first().and_then(Datum::as_pointer);
            let holds = match self.module.text(tag) {
                "nonnull" => pointer.map(|pointer| !pointer.is_null()),
                "noundef" => Some(!values.iter().any(Datum::has_poison)),
                "align" => pointer.zip(number(1)).zip(number(2)).map(|((pointer, align), offset)| {
                    let address = pointer.address.wrapping_sub(offset);
                    if align.is_power_of_two() { address.is_multiple_of(align) } else { address == 0 }
                }),
                "dereferenceable" => pointer
                    .zip(number(1))
                    .map(|(pointer, size)| size == 0 || self.state.memory.is_dereferenceable(pointer, size)),
                _ => Some(true),
            };
            if holds != Some(true) {
                return Err(Stop::undefined(format!("the assumption `{}` is false", self.module.text(tag))));
            }
        }
        Ok(())
    }

    fn hardware_loop(&mut self, builtin: Builtin, arguments: &[Datum]) -> Result<Datum> {
        let is_nonzero = |count: Option<u64>| count.map_or(Datum::Poison, |count| Datum::int(1, (count != 0).into()));
        let register = &mut self.state.count_register;
        let first = arguments.first().ok_or_else(wrong_types)?.as_bits();
        Ok(match builtin {
            Builtin::SetLoopCount => {
                *register = first.map(Int::low_u64);
                is_nonzero(*register)
            }
            Builtin::DecrementLoopCount => {
                *register = register.zip(first).map(|(count, step)| Int::new(step.width(), count).sub(step).low_u64());
                is_nonzero(*register)
            }
            Builtin::TestLoopCount => Datum::Aggregate(vec![arguments[0].clone(), is_nonzero(first.map(Int::low_u64))]),
            _ => match first.zip(arguments.get(1).and_then(Datum::as_bits)) {
                Some((count, step)) => count.sub(&step.resize(count.width())).into(),
                None => Datum::Poison,
            },
        })
    }

    fn memory_intrinsic(&mut self, builtin: Builtin, inst: Inst, arguments: &[Datum]) -> Result<Datum> {
        let (frame_stack, area) = (self.frame().stack, self.frame().area);
        let (memory, convention) = (&mut self.state.memory, self.program.image.convention);
        match (builtin, arguments) {
            (Builtin::Copy { .. } | Builtin::Fill, [_, _, size, ..]) if size_of(size, "the length")? == 0 => {}
            (Builtin::Copy { may_overlap }, [to, from, size, ..]) => {
                let (to, from, size) = (pointer_of(to)?, pointer_of(from)?, size_of(size, "the length")?);
                memory.copy(to, from, size)?;
                if !may_overlap && (1..size).contains(&to.address.abs_diff(from.address)) {
                    return Err(Stop::undefined("`memcpy` of ranges that overlap"));
                }
                self.touch(inst, from, size, false);
                self.touch(inst, to, size, true);
            }
            (Builtin::Fill, [to, byte, size, ..]) => {
                let byte = byte.as_bits().map_or(Byte::Poison, |byte| Byte::Value(byte.low_u64() as u8));
                let (to, size) = (pointer_of(to)?, size_of(size, "the length")?);
                memory.fill(to, size, byte)?;
                self.touch(inst, to, size, true);
            }
            (Builtin::Lifetime { starts }, [.., object]) => {
                if let Some(object) = object.as_pointer() {
                    memory.mark_lifetime(object, starts);
                }
            }
            (Builtin::LoadRelative, [table, Datum::Bits(offset)]) => {
                let table = pointer_of(table)?;
                let distance = memory.load_int(table.plus(offset.resize_signed(64).low_u64()), 4)? as i32;
                let address =
                    Int::new(8 * memory.pointer_bytes() as u32, table.address.wrapping_add_signed(distance.into()));
                return Ok(Pointer::from_address(address.low_u64()).into());
            }
            (Builtin::StackSave, []) => return Ok(Pointer::from_address(memory.stack_mark().0 as u64 + 1).into()),
            (Builtin::EntryPointer, _) => return Ok(Pointer::from_address(1).into()),
            (Builtin::StackRestore, [saved]) => {
                let height = (pointer_of(saved)?.address as usize).wrapping_sub(1);
                memory.release(StackMark(height.max(frame_stack.0)));
            }
            (Builtin::VaStart, [list]) => convention.start(memory, pointer_of(list)?, area)?,
            (Builtin::VaCopy, [to, from]) => {
                memory.copy(pointer_of(to)?, pointer_of(from)?, convention.list_size(memory)?)?
            }
            _ => return Err(wrong_types()),
        }
        Ok(Datum::VOID)
    }
}

fn with_overflow(types: &liftlab_ir::Types, ty: Type, op: Overflowing, a: &Datum, b: &Datum) -> Result<Datum> {
    let shape = types.member(ty, 0).ok_or_else(wrong_types)?;
    let outcome = |lane| {
        let (a, b) = a.lane(lane).as_bits().zip(b.lane(lane).as_bits()).filter(|(a, b)| a.width() == b.width())?;
        Some(op.evaluate(a, b))
    };
    let values = each_lane(types, shape, |lane| Ok(outcome(lane).map_or(Datum::Poison, |(value, _)| value.into())))?;
    let flags =
        each_lane(
            types,
            shape,
            |lane| Ok(outcome(lane).map_or(Datum::Poison, |(_, flag)| Datum::int(1, flag.into()))),
        )?;
    Ok(Datum::Aggregate(vec![values, flags]))
}
