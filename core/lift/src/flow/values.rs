//! What registers and stack slots hold, as far as finding targets and frames needs: a forward dataflow analysis.

use super::registers::RegisterValues;
use super::{Function, Instruction};
use liftlab_analysis::dataflow::{Flow, Problem, Solver};
use liftlab_load::{Binary, SectionKind};
use liftlab_machine::micro::{Binary as BinaryOp, Constant, Op, Temp, TempKind, Unary, sign_extend, truncate};
use liftlab_machine::{Register, Registers};
use smallvec::SmallVec;
use std::rc::Rc;

const LARGEST_ALIGNMENT: i64 = 4096;
/// Offsets above the frame. A cursor that stays among them is followed, since it reads a struct that was passed there.
const ARGUMENTS: std::ops::Range<i64> = 1..4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// Loaded, passed in or returned, so possibly a function pointer.
    Opaque,
    /// The result of arithmetic.
    Computed,
    Const(u64),
    /// A constant that went through the frame, where a store through a pointer could have changed it.
    Spilled(u64),
    /// What the register held on entry.
    Entry(Register),
    /// What the call pushed.
    ReturnAddress,
    /// The stack pointer on entry, plus this.
    Stack(i64),
    /// The same, plus something unknown.
    InStack(i64),
    /// On some path, an address that is made from one in the frame, such as a cursor in a local array.
    InFrame,
    /// On some path, an address above the frame of which not even a lower bound is known.
    Argument,
    /// Where the stack pointer was last put by an amount that is not constant, plus this.
    Allocated(i64),
    /// This constant plus something unknown.
    Indexed(u64),
    TableEntry(TableEntry),
}

/// `addend + (table[i] << shift)`, for an unknown `i`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TableEntry {
    /// The instruction that loaded it.
    pub load: u64,
    pub table: u64,
    pub bits: u16,
    pub signed: bool,
    pub shift: u16,
    pub addend: u64,
}

impl Value {
    pub fn is_above_frame(self) -> bool {
        match self {
            Value::Stack(offset) | Value::InStack(offset) => ARGUMENTS.contains(&offset),
            _ => self == Value::Argument,
        }
    }

    /// Whether it may be made from the stack pointer.
    pub fn is_of_stack(self) -> bool {
        matches!(self, Value::Stack(_) | Value::InStack(_) | Value::InFrame)
    }

    #[inline]
    pub(super) fn join(self, other: Value) -> Value {
        let is_arithmetic = |value| matches!(value, Value::Computed | Value::Indexed(_));
        let is_relative = |value| matches!(value, Value::TableEntry(entry) if entry.addend != 0);
        match (self, other) {
            _ if self == other => self,
            (Value::Const(a) | Value::Spilled(a), Value::Const(b) | Value::Spilled(b)) if a == b => Value::Spilled(a),
            (Value::Stack(a) | Value::InStack(a), Value::Stack(b) | Value::InStack(b))
                if ARGUMENTS.contains(&b) && (0..=b).contains(&a) =>
            {
                Value::InStack(a)
            }
            (Value::InStack(0), Value::Stack(0)) | (Value::Stack(0), Value::InStack(0)) => Value::InStack(0),
            _ if self.is_above_frame() || other.is_above_frame() => Value::Argument,
            _ if self.is_of_stack() || other.is_of_stack() => Value::InFrame,
            _ if [self, other].into_iter().any(|value| is_arithmetic(value) || is_relative(value)) => Value::Computed,
            _ => Value::Opaque,
        }
    }
}

/// The values at one point of a function.
#[derive(Debug)]
pub struct Values {
    registers: RegisterValues,
    /// In order of their offsets from the stack pointer on entry: the width and value of what was stored there.
    /// Most blocks store nothing there, and share the list.
    slots: Rc<Vec<(i64, u16, Value)>>,
    /// The temporaries of the running instruction that are anything but `Computed`.
    locals: SmallVec<[(u16, Value); 3]>,
    /// The address of the machine instruction that is running, which may be a delay slot.
    pub at: u64,
}

impl Clone for Values {
    fn clone(&self) -> Values {
        let locals = SmallVec::from_slice(&self.locals);
        Values { registers: self.registers.clone(), slots: self.slots.clone(), locals, at: self.at }
    }
}

/// What a call does to its caller's registers.
#[derive(Clone, Copy, Default)]
pub struct CallEffect {
    pub clobbered: Registers,
    /// The bytes of arguments that the callee takes off the stack.
    pub popped: i64,
}

/// The effect of the call at each address.
pub type Calls<'a> = &'a dyn Fn(u64) -> CallEffect;

impl CallEffect {
    pub fn by_abi(binary: &Binary) -> CallEffect {
        CallEffect { clobbered: binary.guest.abi.clobbered(), popped: 0 }
    }
}

impl Values {
    pub fn on_entry(binary: &Binary) -> Values {
        let guest = binary.guest;
        let mut registers = RegisterValues::unchanged(guest.isa.state.all());
        registers.set(guest.abi.stack_pointer, Value::Stack(0));
        let pushed = guest.abi.link_register.is_none().then_some((0, guest.isa.bits, Value::ReturnAddress));
        Values { registers, slots: Rc::new(pushed.into_iter().collect()), locals: SmallVec::new(), at: 0 }
    }

    /// For a block by itself: `Entry` then stands for what a register holds where the block begins.
    pub fn of_any_block(binary: &Binary) -> Values {
        let registers = RegisterValues::unchanged(binary.guest.isa.state.all());
        Values { registers, slots: Rc::default(), locals: SmallVec::new(), at: 0 }
    }

    fn slot(&self, offset: i64) -> Option<(u16, Value)> {
        let (_, bits, value) = self.slots[self.slots.binary_search_by_key(&offset, |slot| slot.0).ok()?];
        Some((bits, value))
    }

    /// What the stack pointer pointed at on entry.
    pub fn top_of_stack(&self) -> Value {
        self.slot(0).map_or(Value::Opaque, |slot| slot.1)
    }

    #[inline]
    pub fn register(&self, register: Register) -> Value {
        self.registers.get(register)
    }

    #[inline]
    pub fn get(&self, temp: Temp) -> Value {
        match temp.kind {
            TempKind::Const(Constant(value)) => Value::Const(value),
            TempKind::Global(register) => self.register(register),
            TempKind::Local(number) => self.locals.iter().find(|it| it.0 == number).map_or(Value::Computed, |it| it.1),
            TempKind::Block(_) | TempKind::Env => Value::Computed,
        }
    }

    #[inline(always)]
    fn set(&mut self, temp: Temp, value: Value) {
        match temp.kind {
            TempKind::Global(register) => self.registers.set(register, value),
            TempKind::Local(number) => match self.locals.iter_mut().find(|local| local.0 == number) {
                Some(local) => local.1 = value,
                None if matches!(value, Value::Computed) => {}
                None => self.locals.push((number, value)),
            },
            _ => {}
        }
    }

    /// Runs an instruction, showing each micro-op to `visit` with the values just before it.
    pub fn run(
        &mut self,
        binary: &Binary,
        instruction: &Instruction,
        calls: Calls,
        mut visit: impl FnMut(&Op, &Values),
    ) {
        self.locals.clear();
        let stack_pointer = binary.guest.abi.stack_pointer;
        if !matches!(self.register(stack_pointer), Value::Stack(_) | Value::Allocated(_) | Value::Entry(_)) {
            self.registers.set(stack_pointer, Value::Allocated(0));
        }
        for op in &instruction.ops {
            visit(op, self);
            match *op {
                Op::Start { address } => self.at = address,
                Op::Unary { to, .. } | Op::Binary { to, .. } | Op::Compare { to, .. } if to.bits == 1 => {
                    if let Some(flag) = to.as_register() {
                        self.registers.set_computed(flag);
                    }
                }
                Op::Unary { op, to, a } if to.bits <= 64 => self.set(to, unary(op, self.get(a), a.bits, to.bits)),
                // Nothing reads the return address that a call pushes.
                Op::Store { from, address } if from.as_constant() == Some(instruction.end()) && instruction.calls() => {
                    self.store(address, from.bits, Value::Opaque);
                }
                Op::Store { from, address } => self.store(address, from.bits, self.storable(binary, self.get(from))),
                Op::Atomic { to, address, .. } | Op::CompareExchange { to, address, .. } => {
                    self.set(to, Value::Opaque);
                    self.store(address, to.bits, Value::Opaque);
                }
                Op::StoreState { from, offset } => {
                    self.registers.forget(
                        binary.guest.isa.state.overlapping(offset, from.bits).map(|(field, _)| field).collect(),
                    );
                }
                Op::Call { .. } => {
                    let call = calls(instruction.address);
                    self.registers.forget(call.clobbered - reloaded(binary));
                    let popped = Value::Const((binary.guest.pushed_by_call() + call.popped) as u64);
                    if let before @ (Value::Stack(_) | Value::Allocated(_)) = self.register(stack_pointer) {
                        self.registers.set(stack_pointer, binary_op(BinaryOp::Add, before, popped, u64::BITS as u16));
                    }
                }
                Op::SystemCall => self.registers.forget(binary.guest.system.calls.results().collect()),
                // No value that is followed comes out of these.
                Op::Binary { op, to, .. }
                    if !matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Shl | BinaryOp::And) =>
                {
                    self.set(to, Value::Computed);
                }
                Op::Binary { op: op @ (BinaryOp::Add | BinaryOp::Sub), to, a, b } if to.bits <= 64 => {
                    self.set(to, binary_op(op, self.get(a), self.get(b), to.bits));
                }
                Op::Load { to, address } if (2..=64).contains(&to.bits) => {
                    self.set(to, self.load(binary, self.get(address), to.bits));
                }
                Op::JumpIf { .. } | Op::Jump { .. } | Op::Return { .. } => {}
                _ => match op.result() {
                    Some(to) if to.bits == 1 => self.set(to, Value::Computed),
                    Some(to) => self.set(to, self.evaluate(binary, instruction, op)),
                    None => {}
                },
            }
        }
    }

    /// A slot may be changed through a pointer, unless it is where a register is saved. That includes a copy of the
    /// stack pointer, through which unoptimized code stores arguments.
    fn storable(&self, binary: &Binary, value: Value) -> Value {
        match value {
            Value::Entry(register) if !binary.guest.abi.saved().contains(register) => Value::Opaque,
            Value::Stack(_) if value != self.register(binary.guest.abi.stack_pointer) => Value::Opaque,
            _ => value,
        }
    }

    fn store(&mut self, address: Temp, bits: u16, value: Value) {
        let Value::Stack(offset) = self.get(address) else { return };
        let end = |start: i64, bits: u16| start.saturating_add(i64::from(bits / 8));
        let first = self.slots.partition_point(|slot| end(slot.0, slot.1) <= offset);
        let overlapped = self.slots[first..].iter().take_while(|slot| slot.0 < end(offset, bits)).count();
        let kept = match value {
            Value::Const(constant) => Some(Value::Spilled(constant)),
            Value::Spilled(_) | Value::Entry(_) | Value::Stack(_) => Some(value),
            _ => None,
        };
        if overlapped > 0 || kept.is_some() {
            let slots = Rc::make_mut(&mut self.slots);
            slots.drain(first..first + overlapped);
            if let Some(value) = kept {
                slots.insert(first, (offset, bits, value));
            }
        }
    }

    /// The offset that a micro-op rounds down, and to what multiple. Recovery places the frame so that the stack
    /// pointer before the call is such a multiple, which makes the result a constant offset too.
    #[inline]
    pub fn realignment(&self, op: &Op) -> Option<(i64, i64)> {
        let Op::Binary { op: BinaryOp::And, a, b, .. } = *op else { return None };
        let (Value::Stack(offset), Value::Const(mask)) = (self.get(a), self.get(b)) else { return None };
        let alignment = sign_extend(mask, b.bits).wrapping_neg();
        ((2..=LARGEST_ALIGNMENT).contains(&alignment) && alignment.count_ones() == 1).then_some((offset, alignment))
    }

    /// What a micro-op would give.
    pub fn evaluate(&self, binary: &Binary, instruction: &Instruction, op: &Op) -> Value {
        match *op {
            Op::Address { value, .. } => Value::Const(value),
            Op::Unary { op, to, a } if to.bits <= 64 => unary(op, self.get(a), a.bits, to.bits),
            // Some guests clear the lowest bit of a target, which no compiler sets.
            Op::Binary { op: BinaryOp::And, to, a, b } if jumps_to(instruction, to) && b == b.like(!1) => self.get(a),
            Op::Binary { .. } if let Some((offset, alignment)) = self.realignment(op) => {
                let pushed = binary.guest.pushed_by_call();
                Value::Stack((offset.wrapping_sub(pushed) & -alignment).wrapping_add(pushed))
            }
            Op::Binary { op: op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Shl), to, a, b } if to.bits <= 64 => {
                binary_op(op, self.get(a), self.get(b), to.bits)
            }
            Op::Select { a, b, .. } => self.get(a).join(self.get(b)),
            Op::Load { to, address } if to.bits <= 64 => self.load(binary, self.get(address), to.bits),
            Op::Atomic { .. } | Op::CompareExchange { .. } => Value::Opaque,
            _ => Value::Computed,
        }
    }

    #[inline]
    fn load(&self, binary: &Binary, address: Value, bits: u16) -> Value {
        let kind = |address| binary.section_at(address).map(|section| section.kind);
        match address {
            Value::Stack(offset) => self.slot(offset).filter(|slot| slot.0 == bits).map_or(Value::Opaque, |it| it.1),
            Value::Const(slot) | Value::Spilled(slot) => binary.got_entry(slot).map_or(Value::Opaque, Value::Const),
            // An index may itself have come from a table, or from what only looks like one.
            Value::Indexed(table) | Value::TableEntry(TableEntry { addend: table @ 1.., .. })
                if matches!(kind(table), Some(SectionKind::Constant | SectionKind::Code)) =>
            {
                Value::TableEntry(TableEntry { load: self.at, table, bits, signed: false, shift: 0, addend: 0 })
            }
            _ => Value::Opaque,
        }
    }

    /// What a landing pad finds, if these are the values after its call.
    pub(super) fn after_unwinding(&self, binary: &Binary, landing: super::Landing) -> Values {
        let abi = &binary.guest.abi;
        let mut values = self.clone();
        values.registers.forget(Registers::of(&super::exception_registers(abi)));
        if let Value::Stack(offset) = self.register(abi.stack_pointer) {
            values.registers.set(abi.stack_pointer, Value::Stack(offset.wrapping_add_unsigned(landing.popped)));
        }
        values
    }

    /// Whether anything changed.
    pub(super) fn join(&mut self, other: &Values) -> bool {
        let changed = self.registers.join(&other.registers);
        if Rc::ptr_eq(&self.slots, &other.slots) {
            return changed;
        }
        let mut others = other.slots.iter();
        let is_kept = self.slots.iter().all(|slot| others.find(|other| other.0 >= slot.0) == Some(slot));
        if !is_kept {
            let mut others = other.slots.iter().peekable();
            Rc::make_mut(&mut self.slots).retain(|slot| {
                while others.next_if(|other| other.0 < slot.0).is_some() {}
                others.peek() == Some(&slot)
            });
        }
        changed || !is_kept
    }
}

/// A global pointer that each function makes for itself is loaded again after a call, before anything uses it. Taking
/// it as unchanged keeps it known in a block that happens to follow a call that never returns.
fn reloaded(binary: &Binary) -> Registers {
    let abi = &binary.guest.abi;
    abi.entry_address.and(abi.global_pointer).map(|(register, _)| register).into_iter().collect()
}

fn jumps_to(instruction: &Instruction, temp: Temp) -> bool {
    let exit = instruction.ops.last();
    matches!(exit, Some(Op::Jump { target } | Op::Call { target } | Op::Return { target }) if *target == temp)
}

fn unary(op: Unary, value: Value, from: u16, to: u16) -> Value {
    match (op, value) {
        (Unary::Mov, _) => value,
        (Unary::Trunc | Unary::ZExt, Value::Const(constant)) => Value::Const(truncate(constant, to)),
        (Unary::SExt, Value::Const(constant)) => Value::Const(truncate(sign_extend(constant, from) as u64, to)),
        (Unary::Trunc | Unary::ZExt | Unary::SExt, Value::TableEntry(entry))
            if entry.addend == 0 && entry.shift == 0 && entry.bits <= to =>
        {
            let signed = if from == entry.bits { op == Unary::SExt } else { entry.signed };
            Value::TableEntry(TableEntry { signed, ..entry })
        }
        _ => Value::Computed,
    }
}

/// Scaling is not folded, so an index never looks constant just because its loop is still unseen.
fn binary_op(op: BinaryOp, a: Value, b: Value, bits: u16) -> Value {
    use Value::*;
    let sum = |a: u64, b: u64| truncate(a.wrapping_add(b), bits);
    match (op, a, b) {
        (BinaryOp::Sub, _, Const(b)) => binary_op(BinaryOp::Add, a, Const(b.wrapping_neg()), bits),
        (BinaryOp::Add, Argument, _) | (BinaryOp::Add, _, Argument) => Argument,
        (BinaryOp::Sub, _, Opaque | Computed | Entry(_) | Indexed(_) | InFrame) if a.is_above_frame() => Argument,
        (BinaryOp::Sub, Stack(0), Opaque | Computed | Entry(_) | Indexed(_) | InFrame) => InStack(0),
        (BinaryOp::Sub, _, _) if a.is_of_stack() && !b.is_of_stack() => InFrame,
        (BinaryOp::Add, Const(a), Const(b)) => Const(sum(a, b)),
        (BinaryOp::Add, Spilled(a), Const(b)) | (BinaryOp::Add, Const(b), Spilled(a)) => Spilled(sum(a, b)),
        (BinaryOp::Add, Spilled(_), Spilled(_)) => Computed,
        (BinaryOp::Add, Const(_) | Spilled(_), _) => binary_op(op, b, a, bits),
        (BinaryOp::Add, Stack(offset), Const(b)) => Stack(offset.wrapping_add(sign_extend(b, bits))),
        (BinaryOp::Add, Allocated(offset), Const(b)) => Allocated(offset.wrapping_add(sign_extend(b, bits))),
        (BinaryOp::Add, InStack(offset), Const(b)) => InStack(offset.wrapping_add(sign_extend(b, bits))),
        (BinaryOp::Add, InFrame, Const(_) | Spilled(_)) => InFrame,
        (BinaryOp::Add, Indexed(base), Const(b)) => Indexed(sum(base, b)),
        (BinaryOp::Add, TableEntry(entry), Const(b) | Spilled(b)) => {
            TableEntry(self::TableEntry { addend: sum(entry.addend, b), ..entry })
        }
        (BinaryOp::Add, _, Const(base) | Spilled(base)) => Indexed(base),
        (BinaryOp::Add, Stack(offset), Indexed(bias)) | (BinaryOp::Add, Indexed(bias), Stack(offset)) => {
            InStack(offset.wrapping_add(sign_extend(bias, bits)))
        }
        (BinaryOp::Add, Stack(offset), _) | (BinaryOp::Add, _, Stack(offset)) => InStack(offset),
        (BinaryOp::Add, InStack(offset), _) | (BinaryOp::Add, _, InStack(offset)) if ARGUMENTS.contains(&offset) => {
            InStack(offset)
        }
        (BinaryOp::Add, _, _) if a.is_of_stack() || b.is_of_stack() => InFrame,
        (BinaryOp::Shl, Const(a), Const(count @ 4..64)) => Const(truncate(a << count, bits)),
        (BinaryOp::Shl, TableEntry(entry), Const(shift @ 1..=2)) if entry.addend == 0 && entry.shift == 0 => {
            TableEntry(self::TableEntry { shift: shift as u16, ..entry })
        }
        _ => Computed,
    }
}

/// The values at the start of each block.
pub fn analyse(binary: &Binary, function: &Function, calls: Calls) -> Vec<Values> {
    let mut on_entry = Values::on_entry(binary);
    if let Some(register) = binary.guest.abi.entry_address {
        on_entry.registers.set(register, Value::Const(function.symbol.address));
    }
    let mut solver = Solver::new(function.blocks.len());
    solver.send(0, &on_entry);
    let at_starts = solver.solve(&mut Holdings { binary, function, calls });
    at_starts.into_iter().map(|values| values.expect("discovery keeps only blocks that it reaches")).collect()
}

struct Holdings<'a> {
    binary: &'a Binary,
    function: &'a Function,
    calls: Calls<'a>,
}

impl Problem for Holdings<'_> {
    type Fact = Values;
    const FLOW: Flow = Flow::Forward;

    fn join(known: &mut Values, arriving: &Values) -> bool {
        known.join(arriving)
    }

    fn transfer(&mut self, index: usize, mut values: Values, solver: &mut Solver<Self>) {
        let block = &self.function.blocks[index];
        // An instruction may leave before its end: a likely branch skips its slot, and a repeat its last trip.
        let mut early_exit = None;
        let at_start = values.register(self.binary.guest.abi.stack_pointer);
        for instruction in &block.instructions {
            values.run(self.binary, instruction, self.calls, |op, values| {
                if let Op::JumpIf { target, .. } = *op
                    && !instruction.ops.last().is_some_and(|last| std::ptr::eq(last, op))
                {
                    early_exit = Some((target, Box::new(values.clone())));
                }
            });
        }
        let probed = super::probes::end_of_probing(self.binary, block, at_start, &values);
        if let Some(end) = probed {
            values.registers.set(self.binary.guest.abi.stack_pointer, end);
        }
        for (&address, successor) in block.successors.iter().zip(block.successor_indices()) {
            if probed.is_some() && successor == index {
                continue;
            }
            if let Some(landing) = block.landing.filter(|landing| landing.pad == address) {
                solver.send(successor, &values.after_unwinding(self.binary, landing));
                if !block.ends_at(address) {
                    continue;
                }
            }
            let early = early_exit.as_ref().filter(|(target, _)| *target == address);
            if early.is_none() || block.ends_at(address) {
                solver.send(successor, &values);
            }
            if let Some((_, values)) = early {
                solver.send(successor, values);
            }
        }
    }
}
