//! Where a function keeps its registers, and how a parameter, an argument or a result is read and written there.

use super::declaring::{location_type, slot_type};
use super::rewriter::Rewriter;
use super::whole_vectors::WholeVectors;
use crate::convert::{from_bits, join_halves, split_halves, to_bits};
use crate::shapes::is_shown;
use liftlab_cpu_state::{Field, StateMap};
use liftlab_ir::{Align, BinaryOp, Block, CastOp, Inst, Position, Type, Value};
use liftlab_machine::arguments::{Kind, Location, Slot};
use liftlab_machine::{Register, Registers};

pub(super) enum Storage<'a> {
    Local { entry: Block, allocas: Vec<Option<Value>>, vectors: WholeVectors },
    Global(&'a mut StateMap),
}

impl Rewriter<'_> {
    /// A register that is no parameter starts at zero, since the convention leaves it undefined.
    #[inline]
    fn register(&mut self, register: Register) -> Value {
        if let Storage::Local { allocas, .. } = &self.registers
            && let Some(alloca) = allocas[usize::from(register.0)]
        {
            return alloca;
        }
        self.new_register(register)
    }

    fn new_register(&mut self, register: Register) -> Value {
        let state = &self.recovery.binary.guest.isa.state;
        let bits = self.bits_of(register);
        match &mut self.registers {
            Storage::Global(map) => {
                let field = Field { offset: state.offset(register), size: u64::from(state.bits(register) / 8) };
                map.variable(self.edit, field).into()
            }
            Storage::Local { entry, allocas, .. } => {
                let ty = self.edit.int_type(bits);
                let start = Position::start(self.edit, *entry);
                let zero = self.edit.zero(ty);
                let align = self.edit.types.align(ty);
                // Variables are found by these names.
                let is_named = is_shown(self.edit) || !self.recovery.binary.debug.is_empty();
                let name = if is_named { format!("{}.reg", state.name(register)) } else { String::new() };
                let mut build = self.edit.at(start);
                let alloca = build.named(name).alloca(ty, align).into();
                build.store(zero, alloca, align);
                allocas[usize::from(register.0)] = Some(alloca);
                alloca
            }
        }
    }

    fn is_whole_vector(&self, location: Location) -> bool {
        match (&self.registers, location) {
            (Storage::Local { vectors, .. }, Location::Register(register)) => vectors.changing.contains(register),
            _ => false,
        }
    }

    fn bits_of(&self, register: Register) -> u32 {
        let bits = self.recovery.binary.guest.isa.state.bits(register).into();
        if self.is_whole_vector(Location::Register(register)) { 2 * bits } else { bits }
    }

    fn type_at(&mut self, location: Location) -> Type {
        match location {
            Location::Register(register) => self.edit.int_type(self.bits_of(register)),
            _ => location_type(self.recovery, self.edit, location),
        }
    }

    fn pointer_to(&mut self, before: Inst, location: Location) -> Value {
        match location {
            Location::Register(register) => self.register(register),
            Location::Nowhere => unreachable!("a filler is neither read nor written"),
            Location::Stack(offset) => {
                let stack_pointer =
                    self.read_bits(before, Location::Register(self.recovery.binary.guest.abi.stack_pointer));
                let mut build = self.edit.before(before);
                let address = build.binary_with(BinaryOp::Add, stack_pointer, offset);
                build.cast(CastOp::IntToPtr, address, Type::PTR)
            }
        }
    }

    pub(super) fn read_bits(&mut self, before: Inst, location: Location) -> Value {
        let ty = self.type_at(location);
        let pointer = self.pointer_to(before, location);
        self.edit.before(before).load(ty, pointer, Align::ONE)
    }

    /// The `idle` registers are read as zero, so that what they happen to hold need not be computed.
    pub(super) fn read(&mut self, before: Inst, slot: &Slot, idle: Registers) -> Value {
        let ty = slot_type(self.recovery, self.edit, slot);
        let is_idle = slot.register().is_some() && slot.registers().all(|register| idle.contains(register));
        if is_idle || slot.location == Location::Nowhere {
            return self.edit.zero(ty);
        }
        if let Storage::Local { vectors, .. } = &self.registers
            && vectors.unchanging.intersects(slot.register().into())
        {
            let parameter = vectors.parameters.iter().find(|(register, _)| Some(*register) == slot.register());
            return parameter.map_or_else(|| self.edit.zero(ty), |&(_, value)| value);
        }
        let mut bits = self.read_bits(before, slot.location);
        if let Some(upper) = slot.registers().nth(1)
            && !self.is_whole_vector(slot.location)
        {
            let high = if idle.contains(upper) {
                self.edit.zero(Type::I64)
            } else {
                self.read_bits(before, Location::Register(upper))
            };
            bits = join_halves(&mut self.edit.before(before), [bits, high]);
        }
        from_bits(&mut self.edit.before(before), bits, ty)
    }

    /// The `untouched` registers keep what they have.
    pub(super) fn write_slot(&mut self, before: Inst, slot: &Slot, value: Value, untouched: Registers) {
        if slot.kind != Kind::Vector || self.is_whole_vector(slot.location) {
            if slot.location != Location::Nowhere && !untouched.intersects(slot.register().into()) {
                self.write(before, slot.location, value);
            }
            return;
        }
        if slot.registers().all(|register| untouched.contains(register)) {
            return;
        }
        let wide = self.edit.int_type(128);
        let mut build = self.edit.before(before);
        let bits = build.cast(CastOp::BitCast, value, wide);
        for (register, half) in slot.registers().zip(split_halves(&mut build, bits)) {
            if !untouched.contains(register) {
                self.write(before, Location::Register(register), half);
            }
        }
    }

    pub(super) fn write(&mut self, before: Inst, location: Location, value: Value) {
        let ty = self.type_at(location);
        let pointer = self.pointer_to(before, location);
        let mut build = self.edit.before(before);
        let bits = to_bits(&mut build, &self.recovery.binary.guest.abi, value, ty);
        build.store(bits, pointer, Align::ONE);
    }

    /// Turns an access to a register's global into one to its alloca. A value that is stored takes its name.
    pub(super) fn localize(&mut self, access: Inst) -> Option<Register> {
        let index = self.edit.operands(access).len() - 1;
        let variable = self.edit.operands(access)[index].as_global();
        let register = *self.recovery.lifted.registers.get(&variable?)?;
        let alloca = self.register(register);
        self.edit.set_operand(access, index, alloca);
        if is_shown(self.edit)
            && let [Value::Inst(value), _] = *self.edit.operands(access)
            && self.edit.name_text(value).is_empty()
        {
            self.edit.set_name(value, self.recovery.binary.guest.isa.state.name(register));
        }
        Some(register)
    }
}
