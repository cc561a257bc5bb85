//! Rewrites calls, so that they pass what the callee reads and write back what it returns.

use super::declaring::{declare, function_type, placement};
use super::rewriter::Rewriter;
use super::{Boundary, unusual};
use crate::plan::{Recoverable, remark_at};
use crate::shapes::{cast_of, guest_address, with_constant};
use crate::summary::Signature;
use liftlab_ir::{Attribute, BinaryOp, CastOp, ConstData, Flags, Global, Inst, Linkage, Map, Op, Type, Value};
use liftlab_lift::state::{Hook, trap};
use liftlab_lift::{Function, imports};
use liftlab_machine::Register;
use liftlab_machine::arguments::{Kind, Location, Slot};
use liftlab_passes::{Outcome, Remark};

/// For each function whose signature is settled, what recovered code calls in its place: mostly the function itself.
pub(super) type Declared = Map<Global, Global>;

impl Rewriter<'_> {
    pub(super) fn rewrite_call(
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
