//! Rewrites one function's entry, returns and calls, so that registers cross them as arguments and results.

use super::declaring::{declare, function_type, location_type, placement, slot_name, slot_type};
use super::growth::Start;
use super::varargs::start_varargs;
use super::whole_vectors::WholeVectors;
use super::{Boundary, STACK, unusual};
use crate::convert::{from_bits, join_halves, split_halves, to_bits};
use crate::plan::{Recoverable, Recovery, remark, remark_at};
use crate::shapes::{cast_of, guest_address, is_shown, with_constant};
use crate::summary::Signature;
use liftlab_cpu_state::{Field, StateMap};
use liftlab_ir::{
    Align, Attribute, BinaryOp, Block, CastOp, ConstData, Editor, Flags, Global, Inst, Linkage, Map, Op, Position,
};
use liftlab_ir::{Type, TypeData, Value};
use liftlab_lift::state::{Hook, intrinsic, trap};
use liftlab_lift::{Function, imports};
use liftlab_machine::arguments::{Kind, Location, Slot};
use liftlab_machine::{Register, Registers};
use liftlab_passes::{Outcome, Remark};

/// For each function whose signature is settled, what recovered code calls in its place: mostly the function itself.
pub(super) type Declared = Map<Global, Global>;

/// Where a function keeps its registers.
pub(super) enum Storage<'a> {
    Local { entry: Block, allocas: Vec<Option<Value>>, vectors: WholeVectors },
    Global(&'a mut StateMap),
}

pub(super) struct Rewriter<'a> {
    pub recovery: &'a Recovery<'a>,
    pub edit: &'a mut Editor,
    pub registers: Storage<'a>,
}

impl Rewriter<'_> {
    pub fn recover(
        &mut self,
        function: Recoverable,
        body: Vec<Inst>,
        boundary: &Boundary,
        declared: &mut Declared,
    ) -> Vec<Remark> {
        let mut remarks = Vec::new();
        let signature = &boundary.own;
        let start = self.enter(function, signature);
        for inst in body {
            if !self.edit.is_live(inst) {
                continue;
            }
            match self.edit.op(inst) {
                Op::Load(_) => _ = self.localize(inst),
                Op::Store(_) => {
                    if let (Some(register), Some(start)) = (self.localize(inst), start) {
                        self.follow_growth(function, start, inst, register);
                    }
                }
                Op::Ret => self.leave(inst, signature),
                Op::Call(_) => self.rewrite_call(inst, function, boundary, declared, &mut remarks),
                _ => {}
            }
        }
        let list =
            |slots: &[Slot]| slots.iter().map(|slot| slot_name(self.recovery, slot)).collect::<Vec<_>>().join(", ");
        let message = format!("takes ({}) and returns ({})", list(&signature.parameters), list(&signature.results));
        remarks.push(remark(Outcome::Applied, function.code, &message));
        remarks
    }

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
    fn read(&mut self, before: Inst, slot: &Slot, idle: Registers) -> Value {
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
    fn write_slot(&mut self, before: Inst, slot: &Slot, value: Value, untouched: Registers) {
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

    fn enter(&mut self, function: Recoverable, signature: &Signature) -> Option<Start> {
        let binary = self.recovery.binary;
        let frame = &function.summary.frame;
        let abi = &binary.guest.abi;
        let start = self.edit.terminator(self.edit.entry(function.global));
        let word = self.edit.int_type(binary.guest.isa.bits.into());
        // A return address that was pushed lies just above the frame, and returning reads it.
        let above = frame.incoming.max(if abi.link_register.is_none() { binary.guest.word_bytes() } else { 0 });
        let array = self.edit.make_type(TypeData::Array { element: Type::I8, length: frame.size + above });
        let mut build = self.edit.before(start);
        let stack = build.named(STACK).alloca(array, Align::new(frame.alignment).expect("it is a power of two"));
        let bottom = build.cast(CastOp::PtrToInt, stack.into(), word);
        let top = build.named("sp").binary_with(BinaryOp::Add, bottom, frame.size as i64);
        if let Some(variadic) = frame.variadic {
            let first = start_varargs(&mut build, abi);
            // The code may use an unnamed argument straight from its register.
            for (&register, index) in abi.integer_arguments.iter().skip(variadic.named).zip(0..) {
                let offset = self.edit.int(word, index * binary.guest.word_bytes() as i64);
                let mut build = self.edit.before(start);
                let place = build.gep(Type::I8, first, &[offset]);
                let value = build.load(word, place, Align::ONE);
                self.write(start, Location::Register(register), value);
            }
        }
        self.write(start, Location::Register(abi.stack_pointer), top);
        // A variadic function saves its float registers only if it is told that they are in use.
        if let Some(register) = abi.quirks.float_count
            && frame.homed.intersects(abi.float_registers)
        {
            let all = self.edit.int(word, abi.float_arguments.len() as i64);
            self.write(start, Location::Register(register), all);
        }

        for (slot, arg) in signature.parameters.iter().zip(self.edit.args(function.global).to_vec()) {
            match (&mut self.registers, slot.register()) {
                (Storage::Local { vectors, .. }, Some(register)) if vectors.unchanging.contains(register) => {
                    vectors.parameters.push((register, arg.into()));
                }
                _ => self.write_slot(start, slot, arg.into(), Registers::NONE),
            }
            // Where positions have a register of either kind, the caller of a variadic function puts a float in both.
            let position = abi.integer_arguments.iter().position(|&integer| Some(integer) == slot.register());
            if let Some(position) = position.filter(|_| abi.quirks.positional && frame.variadic.is_some()) {
                self.write(start, Location::Register(abi.float_arguments[position]), arg.into());
            }
        }
        if function.summary.reads.contains(abi.thread_pointer) {
            let pointer = intrinsic(&mut self.edit.before(start), "thread.pointer", &[Type::PTR], Type::PTR, &[]);
            self.write(start, Location::Register(abi.thread_pointer), pointer);
        }
        let global_pointer = abi.global_pointer.map(|(register, _)| register).zip(binary.global_pointer);
        let entry_address = abi.entry_address.map(|register| (register, function.code.symbol.address));
        for (register, value) in global_pointer.into_iter().chain(entry_address) {
            let value = self.edit.int(word, value as i64);
            let hook = self.recovery.lifted.hooks[&Hook::Address];
            let address = self.edit.before(start).call(hook, &[value]);
            self.write(start, Location::Register(register), address.into());
        }
        if frame.growth.allocations.is_empty() {
            return None;
        }
        let mut build = self.edit.before(start);
        let saved = intrinsic(build.named("saved.stack"), "stacksave", &[Type::PTR], Type::PTR, &[]);
        Some(Start { pointer: top, saved })
    }

    /// Turns an access to a register's global into one to its alloca. A value that is stored takes its name.
    fn localize(&mut self, access: Inst) -> Option<Register> {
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

    fn leave(&mut self, ret: Inst, signature: &Signature) {
        let follows_jump = self.edit.previous_inst(ret).is_some_and(|it| self.edit.flags(it).contains(Flags::MUSTTAIL));
        if follows_jump {
            return;
        }
        let values: Vec<Value> = signature.results.iter().map(|slot| self.read(ret, slot, Registers::NONE)).collect();
        if !signature.beside.is_empty() {
            let abi = &self.recovery.binary.guest.abi;
            let read = |register| (register, self.read(ret, &Slot::of(abi, register), Registers::NONE));
            let beside: Vec<(Register, Value)> = signature.beside.iter().map(read).collect();
            unusual::leave_beside(&mut self.edit.before(ret), abi, &beside);
        }
        let result = match values[..] {
            [] => return,
            [one] => one,
            _ => {
                let ty = self.edit.result_type(self.edit.function_of(ret).expect("it is in a function"));
                let empty = self.edit.zero(ty);
                let mut build = self.edit.before(ret);
                values.iter().zip(0..).fold(empty, |whole, (&value, index)| build.insert_value(whole, value, index))
            }
        };
        self.edit.set_operands(ret, &[result]);
    }

    fn rewrite_call(
        &mut self,
        call: Inst,
        function: Recoverable,
        boundary: &Boundary,
        declared: &mut Declared,
        remarks: &mut Vec<Remark>,
    ) {
        let callee = self.edit.operands(call)[0];
        let hook = self.recovery.lifted.hooks.iter().find(|(_, hook)| callee == (**hook).into()).map(|(hook, _)| *hook);
        match hook {
            Some(Hook::NewPc) => self.edit.erase(call),
            Some(Hook::SystemCall) => self.system_call(call),
            Some(Hook::Jump) => {
                let block = self.edit.block_of(call);
                trap(&mut self.edit.before(call));
                self.edit.erase(self.edit.terminator(block));
                self.edit.erase(call);
            }
            Some(Hook::Address | Hook::Unsupported) => {}
            Some(Hook::Unwinds | Hook::Catches | Hook::Exception | Hook::Selector) => {}
            None if self.edit.as_call(call).is_some_and(|call| call.intrinsic().is_some()) => {}
            None => self.call_guest(call, callee.as_global(), function, boundary, declared, remarks),
            Some(Hook::Call) => self.call_guest(call, None, function, boundary, declared, remarks),
        }
    }

    /// A call of the guest's code: of `callee`, or without one through a pointer.
    fn call_guest(
        &mut self,
        call: Inst,
        callee: Option<Global>,
        caller: Recoverable,
        boundary: &Boundary,
        declared: &mut Declared,
        remarks: &mut Vec<Remark>,
    ) {
        let address = guest_address(self.edit, call).expect("lifted code has its addresses");
        let site = &caller.summary.sites[&address];
        let signature = &boundary.calls[&address];
        let is_state_ir = self.recovery.stays_at_state_ir(site.callee);
        let target = match callee {
            Some(callee) => Value::from(*declared.entry(callee).or_insert_with(|| {
                let called = if is_state_ir { self.machine_code_of(callee) } else { callee };
                declare(self.recovery, self.edit, called, signature);
                called
            })),
            None => self.called_pointer(call),
        };
        let what = || if callee.is_some() { self.edit.show(target) } else { "a function pointer".to_owned() };
        if is_state_ir {
            let message = format!("{} is its callee's machine code, which is taken to keep to the ABI", what());
            remarks.push(remark_at(Outcome::Assumed, caller.code, address, &message));
        } else if signature.is_guess {
            let message =
                format!("the prototype of {} is unknown, so it gets every register that may be meant", what());
            remarks.push(remark_at(Outcome::Applied, caller.code, address, &message));
        }
        if signature.is_jump {
            return self.jump(call, target, signature);
        }
        self.call_function(call, target, signature);
    }

    /// A tail call that leaves the stack as the guest's jump does. Only its return may follow it.
    fn jump(&mut self, old: Inst, callee: Value, signature: &Signature) {
        let new = self.make_call(old, callee, signature);
        self.edit.set_flags(new, Flags::MUSTTAIL);
        // The function promises how its result is extended, which after a jump only the callee can keep.
        let function = self.edit.function_of(old).expect("it is in a function");
        let mut site = self.edit.as_call(new).expect("it was just made").site.clone();
        site.attributes.result = self.edit.function(function).attributes.result;
        let site = self.edit.make_call_site(site);
        self.edit.set_op(new, Op::Call(site));
        let ret = self.edit.terminator(self.edit.block_of(old));
        assert!(self.edit.next_inst(old) == Some(ret) && self.edit.op(ret) == Op::Ret, "a jump ends its block");
        self.edit.erase(old);
        if !signature.results.is_empty() {
            self.edit.set_operands(ret, &[new.into()]);
        }
    }

    /// State IR wants its arguments in globals and its data at guest addresses, so recovered code cannot call it. It
    /// calls the guest's own code instead, which is outside the module as an import is.
    fn machine_code_of(&mut self, function: Global) -> Global {
        let name = format!("{}.guest", self.edit.name_text(function));
        let ty = self.edit.global(function).ty;
        self.edit.add_function(&name, ty, &[])
    }

    /// The pointer of an indirect call, without the clearing of its lowest bit: a function's address is even.
    fn called_pointer(&mut self, call: Inst) -> Value {
        let wide = self.edit.operands(call)[1];
        let mut target = cast_of(self.edit, wide, CastOp::ZExt).unwrap_or(wide);
        if let Some((whole, mask)) = with_constant(self.edit, target, BinaryOp::And)
            && mask == !1
        {
            target = whole;
        }
        self.edit.before(call).cast(CastOp::IntToPtr, target, Type::PTR)
    }

    /// A recovered callee pops nothing. So the caller stores no return address, and itself pops what the guest's did.
    fn call_function(&mut self, old: Inst, callee: Value, signature: &Signature) {
        let guest = self.recovery.binary.guest;
        let edit = &*self.edit;
        let next = edit.next_inst(old).expect("a call is no terminator");
        let earlier = std::iter::successors(edit.previous_inst(old), |&inst| edit.previous_inst(inst));
        let mut same_instruction = earlier.take_while(|&inst| guest_address(edit, inst) == guest_address(edit, old));
        let push = same_instruction
            .find(|&inst| matches!(edit.op(inst), Op::Store(_)) && edit.operands(inst)[0].is_constant());
        self.call(old, callee, signature);
        if let Some(push) = push
            && guest.pushed_by_call() != 0
        {
            self.edit.erase(push);
        }
        let popped = guest.pushed_by_call() + signature.popped;
        if popped != 0 {
            let stack_pointer = Location::Register(guest.abi.stack_pointer);
            let before = self.read_bits(next, stack_pointer);
            let after = self.edit.before(next).binary_with(BinaryOp::Add, before, popped);
            self.write(next, stack_pointer, after);
        }
    }

    fn make_call(&mut self, old: Inst, mut callee: Value, signature: &Signature) -> Inst {
        let arguments: Vec<Value> = signature.parameters.iter().map(|it| self.read(old, it, signature.idle)).collect();
        let ty = function_type(self.recovery, self.edit, signature);
        // LLVM refuses to jump to a function that may be missing, unless it does not know.
        let is_weak = |function: Global| self.edit.global(function).linkage == Linkage::ExternWeak;
        let jumps_to_weak = signature.is_jump && callee.as_global().is_some_and(is_weak);
        let matching = callee.as_global().filter(|&function| self.edit.global(function).ty == ty && !jumps_to_weak);
        let may_be_defined = callee.as_global().map_or(!callee.is_constant(), |it| self.edit.has_body(it));
        let mut build = self.edit.before(old);
        if matching.is_none() && (jumps_to_weak || (may_be_defined && self.recovery.summaries.may_mix_conventions())) {
            callee = unusual::hide(&mut build, callee);
        }
        let new = match matching {
            Some(function) => build.derived_from(old).call(function, &arguments),
            None => build.derived_from(old).call_pointer(ty, callee, &arguments),
        };
        let mut site = self.edit.as_call(new).expect("it was just made").site.clone();
        site.convention = signature.convention.map(|name| self.edit.make_symbol(name));
        // A call of another type than its callee's inherits nothing from it.
        if callee.as_global().is_some_and(|function| imports::returns_twice(self.edit.name_text(function))) {
            site.attributes.function = self.edit.make_attributes(&[Attribute::flag("returns_twice")]);
        }
        for (set, slot) in site.attributes.params.iter_mut().zip(&signature.parameters) {
            let is_address = matches!(slot.kind, Kind::ResultAddress | Kind::PossibleResultAddress);
            if is_address && let Some(placement) = placement(self.edit, slot.kind) {
                *set = placement;
            }
        }
        let site = self.edit.make_call_site(site);
        self.edit.set_op(new, Op::Call(site));
        new
    }

    fn call(&mut self, old: Inst, callee: Value, signature: &Signature) {
        let new = self.make_call(old, callee, signature);
        if !signature.beside.is_empty() {
            let registers: Vec<Register> = signature.beside.iter().collect();
            let abi = &self.recovery.binary.guest.abi;
            let values = unusual::take_beside(&mut self.edit.before(old), abi, &registers);
            for (register, value) in registers.into_iter().zip(values) {
                self.write(old, Location::Register(register), value);
            }
        }
        for (slot, index) in signature.results.iter().zip(0..) {
            let is_only = signature.results.len() == 1;
            let value = if is_only { new.into() } else { self.edit.before(old).extract_value(new.into(), index) };
            self.write_slot(old, slot, value, signature.untouched);
        }
        self.edit.erase(old);
    }

    fn system_call(&mut self, call: Inst) {
        let calls = &self.recovery.binary.guest.system.calls;
        let code = self.edit.make_symbol(calls.assembly);
        let constraints = self.edit.make_symbol(calls.constraints);
        let assembly = ConstData::Asm { options: ["sideeffect"].into(), code, constraints };
        let assembly = self.edit.make_constant(Type::PTR, assembly);
        let slot = |register| Slot { location: Location::Register(register), kind: Kind::Word };
        let parameters = calls.inputs.iter().copied().map(slot).collect();
        let results = calls.results().map(slot).collect();
        self.call(call, assembly, &Signature { parameters, results, ..Signature::default() });
    }

    /// In a function that stays at state IR, passes the globals to the callees that were recovered.
    pub fn call_recovered_functions(&mut self, code: &Function) {
        let lifted = self.recovery.lifted;
        let recovered = code.callees().filter(|&callee| self.recovery.summaries.get(callee).is_some());
        let callees: Map<Value, u64> = recovered.map(|callee| (lifted.globals[&callee].into(), callee)).collect();
        for call in self.edit.body(lifted.globals[&code.symbol.address]).collect::<Vec<_>>() {
            let callee = self.edit.as_call(call).map(|call| call.callee);
            if let Some((&callee, &address)) = callee.and_then(|callee| callees.get_key_value(&callee)) {
                self.call_function(call, callee, &self.recovery.summaries.signature_with_all_registers(address));
            }
        }
    }
}
