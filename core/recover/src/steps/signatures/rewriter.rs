//! Rewrites one function's entry and returns, so that registers cross them as parameters and results.

use super::calls::Declared;
use super::declaring::slot_name;
use super::growth::Start;
use super::storage::Storage;
use super::varargs::start_varargs;
use super::{Boundary, STACK, stack_bytes, unusual};
use crate::plan::{Recoverable, Recovery, remark};
use crate::summary::Signature;
use liftlab_ir::{Align, BinaryOp, CastOp, Editor, Flags, Inst, Op, Type, TypeData, Value};
use liftlab_lift::state::{Hook, intrinsic};
use liftlab_machine::arguments::{Location, Slot};
use liftlab_machine::{Register, Registers};
use liftlab_passes::{Outcome, Remark};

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

    fn enter(&mut self, function: Recoverable, signature: &Signature) -> Option<Start> {
        let binary = self.recovery.binary;
        let frame = &function.summary.frame;
        let abi = &binary.guest.abi;
        let start = self.edit.terminator(self.edit.entry(function.global));
        let word = self.edit.int_type(binary.guest.isa.bits.into());
        let array =
            self.edit.make_type(TypeData::Array { element: Type::I8, length: stack_bytes(self.recovery, function) });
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
}
