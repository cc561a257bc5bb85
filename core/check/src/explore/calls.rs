//! The calls of a walk, and their returns.

use std::hash::Hash;
use std::rc::Rc;

use liftlab_ir::{AttributeValue, Call, Global, Inst, Map, Set, Type, Value, limits};

use super::allocations::Role;
use super::walk::{Frame, Halt, Kind, Step, Walk};
use crate::symbolic::{FunctionInModule, Lanes, Program, Started, closed};

/// A result with no more values than this is as good as a branch, as in `return a == b`.
const FEW_RESULTS: u32 = 8;
const TRANSFERS: [&str; 3] = ["memcpy", "memmove", "memset"];

impl Walk<'_, '_> {
    pub fn enter(&mut self, function: Global, arguments: Vec<Lanes>) -> Step {
        let module = self.module;
        let unwind = self.stage.bounds.unwind;
        self.stage.world.spend(self.frames.len() / 64)?;
        let is_open = |frame: &&Frame| frame.program.function == function && frame.has_branched;
        if self.frames.iter().filter(is_open).count() > unwind as usize {
            let name = module.show(function);
            return Err(Halt::Bounded(
                super::Bound::Unwind,
                format!("the recursion of {name} is past the bound on unwinding, which is {unwind}"),
            ));
        }
        if self.frames.len() + 1 >= limits::RUN_FRAMES {
            return Err(Halt::Cut(format!("it is past the limit of {} calls in progress", limits::RUN_FRAMES)));
        }
        if !self.stage.programs.contains_key(&function) {
            let program = Program::alone(&mut self.stage.world, FunctionInModule { module, function })?;
            self.stage.programs.insert(function, Rc::new(program));
        }
        self.frames.push(Frame {
            program: self.stage.programs[&function].clone(),
            values: Map::default(),
            inst: self.record.last,
            allocas: Vec::new(),
            open_laps: Map::default(),
            open_now: Set::default(),
            has_branched: false,
        });
        self.arrive(module.entry(function));
        let arguments = self.execute(&[], |execution| execution.hold_arguments(arguments, true))?;
        for (&arg, mut value) in module.args(function).iter().zip(arguments) {
            if let Some(&AttributeValue::Type(ty)) = module.attribute(module.arg_attributes(arg), "byval") {
                let size = module.types.alloc_size(ty);
                let original = value[0];
                value[0] = self.allocate_on_stack(size, module.types.align(ty).bytes().max(16))?;
                let length = self.stage.world.address(size);
                self.transfer([value[0], original], length, false)?;
            }
            self.frame().values.insert(arg.into(), value);
        }
        Ok(())
    }

    pub fn leave(&mut self, ret: Inst) -> Step {
        let mut value = self.module.operands(ret).first().map_or(Ok(Lanes::new()), |&operand| self.value(operand))?;
        self.execute(&[], |execution| execution.hand_back(&mut value))?;
        if self.frames.len() == 1 {
            self.tell_results_apart(&value);
            return Err(Halt::Returned);
        }
        let allocas = self.frames.pop().map(|frame| frame.allocas).unwrap_or_default();
        for index in allocas {
            self.set_alive(index, false);
        }
        self.record.last = self.frame().inst;
        self.return_to(self.record.last, value)
    }

    fn tell_results_apart(&mut self, value: &Lanes) {
        let is_poison = self.stage.world.any_poison(value);
        let is_poison = self.decide(is_poison, Kind::Test);
        is_poison.hash(&mut self.hasher);
        if let Some(first) = value.first()
            && !is_poison
            && let sides @ 2..=FEW_RESULTS = self.stage.world.count_values(first.bits)
        {
            let mut result = first.bits;
            self.fix([&mut result], Kind::Branch { sides: sides as usize });
            result.hash(&mut self.hasher);
        }
    }

    fn return_to(&mut self, call: Inst, mut value: Lanes) -> Step {
        let operands = self.operands(call)?;
        self.execute(&operands, |execution| execution.finish_call(call, &mut value))?;
        self.finish(call, value)
    }

    pub fn call(&mut self, inst: Inst) -> Step {
        let module = self.module;
        let operands = self.operands(inst)?;
        let call = module.as_call(inst).expect("the instruction is a call");
        if let Some(value) = self.frame_intrinsic(&call)? {
            return self.finish(inst, value);
        }
        if TRANSFERS.iter().any(|name| call.is_intrinsic(name))
            && let &[to, from, length, _] = call.arguments
        {
            let [to, from, length] = [self.value(to)?[0], self.value(from)?[0], self.value(length)?[0]];
            self.undefined_if(length.poison)?;
            let width = self.stage.world.pointer_bits;
            let length = self.stage.world.resize(length.bits, width, false);
            self.transfer([to, from], length, call.is_intrinsic("memcpy"))?;
            return self.finish(inst, Lanes::new());
        }
        let (callee, arguments) = match self.exactly(operands, |execution| execution.start_call(inst))? {
            Started::Done(value) => return self.finish(inst, value),
            Started::Entering(callee, arguments) => (callee, arguments),
        };
        let function = match call.function() {
            Some(function) => function,
            None => match self.find_by_address(callee)?.map(|index| self.allocations[index].role) {
                Some(Role::Function(function)) => function,
                _ => return Err(Halt::Stopped),
            },
        };
        if module.has_body(function) {
            // As in old C, a call may have more arguments and may ignore the result.
            let parameters = module.args(function);
            let result = module.type_of(inst);
            let given = call.arguments.iter().take(parameters.len()).map(|&argument| module.type_of(argument));
            if !given.eq(parameters.iter().map(|&arg| module.type_of(arg)))
                || ![Type::VOID, module.result_type(function)].contains(&result)
            {
                return Err(Halt::Cut(format!("it calls {} with another signature", module.show(function))));
            }
            return self.enter(function, arguments);
        }
        let value = self.call_outside(inst, function, &arguments)?;
        self.return_to(inst, value)
    }

    /// The intrinsics that are about the frame or end the run.
    fn frame_intrinsic(&mut self, call: &Call) -> Step<Option<Lanes>> {
        let is_among = |names: &[&str]| names.iter().any(|name| call.is_intrinsic(name));
        match call.arguments.last() {
            _ if is_among(&["trap", "ubsantrap", "debugtrap"]) => return Err(Halt::Stopped),
            _ if is_among(&["stacksave", "addressofreturnaddress", "sponentry", "eh.dwarf.cfa"]) => {
                let null = self.stage.world.address(0);
                return Ok(Some(Lanes::from_elem(self.stage.world.number(null), 1)));
            }
            Some(&object @ Value::Inst(_)) if call.is_intrinsic("lifetime") => {
                let provenance = self.value(object)?[0].provenance;
                let index = closed::allocation_index(&self.stage.world, provenance);
                if let Some(index) = index.filter(|index| self.frame().allocas.contains(index)) {
                    self.set_alive(index, call.is_intrinsic("lifetime.start"));
                }
            }
            _ if is_among(&["stackrestore", "prefetch"]) => {}
            _ => return Ok(None),
        }
        Ok(Some(Lanes::new()))
    }
}
