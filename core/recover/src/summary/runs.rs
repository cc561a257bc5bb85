//! Puts the micro-ops of a block together into [`Run`]s.

use liftlab_lift::flow::{Block, Function, Instruction};
use liftlab_machine::micro::{Binary, Op, Temp, TempKind};
use liftlab_machine::{Guest, Register, Registers};

use super::effects::{self, Effects, Output, Run, Save, VectorWrite};

/// What one instruction is and does, apart from where its values flow.
#[derive(Default)]
struct Step {
    reads: Registers,
    /// Those of them that it reads before it writes them.
    inputs: Registers,
    writes: Registers,
    calls: bool,
    jumps: bool,
    returns: bool,
    /// It reads every register that a system call may take, whether or not this one does.
    calls_system: bool,
    adds_constant: bool,
}

pub(super) struct Composer<'a> {
    guest: &'a Guest,
    saved: Registers,
    integer_results: Registers,
    /// The one that is being made, and whether it has an instruction yet.
    run: Run,
    has_begun: bool,
    /// For each register and each temporary, the inputs of the run that it is made from by now.
    of_register: Vec<Registers>,
    of_local: Vec<Registers>,
}

fn only(register: Register) -> Registers {
    Some(register).into()
}

fn exits_early(instruction: &Instruction) -> bool {
    let Some((_, before_last)) = instruction.ops.split_last() else { return false };
    before_last.iter().any(|op| matches!(op, Op::JumpIf { .. }))
}

impl<'a> Composer<'a> {
    pub fn new(guest: &'a Guest) -> Composer<'a> {
        Composer {
            guest,
            saved: guest.abi.saved(),
            integer_results: Registers::of(guest.abi.integer_results),
            run: Run::default(),
            has_begun: false,
            of_register: guest.isa.state.registers().map(only).collect(),
            of_local: Vec::new(),
        }
    }

    pub fn add_block(&mut self, effects: &mut Effects, function: &Function, block: &Block) {
        for (position, instruction) in block.instructions.iter().enumerate() {
            // Only the last one may jump.
            let is_last = position + 1 == block.instructions.len();
            if is_last && exits_early(instruction) {
                if self.has_begun {
                    self.finish_run(effects);
                }
                self.run.exits_early = true;
            }
            let step = self.follow(effects, instruction);
            self.add(effects, instruction, &step);
            if step.calls || (step.jumps && effects::leaves(function, instruction)) {
                self.run.site = Some(effects.sites.len() as u32);
                effects.sites.push(instruction.address);
            }
            self.run.returns = step.returns;
            if is_last || step.calls || step.jumps || step.returns {
                self.finish_run(effects);
            }
        }
    }

    /// Follows the values through an instruction's micro-ops.
    fn follow(&mut self, effects: &mut Effects, instruction: &Instruction) -> Step {
        let mut step = Step::default();
        for op in &instruction.ops {
            match *op {
                Op::Start { .. } => {}
                Op::Unary { to, a, .. } => {
                    let sources = self.read(&mut step, a);
                    self.write(&mut step, to, sources);
                }
                Op::Binary { to, a, b, .. } | Op::Compare { to, a, b, .. } => {
                    let sources = self.read(&mut step, a) | self.read(&mut step, b);
                    self.write(&mut step, to, sources);
                    step.adds_constant |= matches!(op, Op::Binary { op: Binary::Add, .. }) && b.as_constant().is_some();
                }
                _ => self.follow_other(effects, &mut step, instruction.address, op),
            }
        }
        step
    }

    fn follow_other(&mut self, effects: &mut Effects, step: &mut Step, address: u64, op: &Op) {
        let mut read = effects::reads(self.guest, op);
        step.reads |= read;
        step.inputs |= read - step.writes;
        if let Op::Store { from, .. } = op
            && let Some(register) = from.as_register()
            && (self.saved - step.writes).contains(register)
        {
            effects.saves.push(Save { address, register, sources: self.of_register[usize::from(register.0)] });
            read.remove(register);
        }
        let mut sources = Registers::NONE;
        for register in read.iter() {
            sources |= self.of_register[usize::from(register.0)];
        }
        op.for_each_operand(|operand| {
            if let TempKind::Local(number) = operand.kind {
                sources |= self.of_local[usize::from(number)];
            }
        });
        if let Some(to) = op.result() {
            self.write(step, to, sources);
        } else {
            for register in effects::writes(self.guest, op).iter() {
                self.write_register(step, register, sources);
            }
        }
        if op.has_effect() && !matches!(op, Op::Return { .. } | Op::StoreState { .. }) {
            self.run.needs |= sources;
        }
        match op {
            Op::Call { .. } => step.calls = true,
            Op::Jump { .. } => step.jumps = true,
            Op::Return { .. } => step.returns = true,
            Op::SystemCall => step.calls_system = true,
            _ => {}
        }
    }

    #[inline(always)]
    fn read(&self, step: &mut Step, temp: Temp) -> Registers {
        match temp.kind {
            TempKind::Global(register) => {
                step.reads.insert(register);
                step.inputs |= only(register) - step.writes;
                self.of_register[usize::from(register.0)]
            }
            TempKind::Local(number) => self.of_local[usize::from(number)],
            _ => Registers::NONE,
        }
    }

    #[inline(always)]
    fn write(&mut self, step: &mut Step, temp: Temp, sources: Registers) {
        match temp.kind {
            TempKind::Global(register) => self.write_register(step, register, sources),
            TempKind::Local(number) => {
                if self.of_local.len() <= usize::from(number) {
                    self.of_local.resize(usize::from(number) + 1, Registers::NONE);
                }
                self.of_local[usize::from(number)] = sources;
            }
            _ => self.run.needs |= sources,
        }
    }

    #[inline(always)]
    fn write_register(&mut self, step: &mut Step, register: Register, sources: Registers) {
        step.writes.insert(register);
        self.of_register[usize::from(register.0)] = sources;
    }

    /// Puts an instruction at the end of the run.
    fn add(&mut self, effects: &mut Effects, instruction: &Instruction, step: &Step) {
        let abi = &self.guest.abi;
        let Step { reads, inputs, writes, .. } = *step;
        // Instructions change some state behind the micro-ops' back, so a write does not settle it.
        for register in (writes & abi.unmodelled).iter() {
            self.of_register[usize::from(register.0)] = only(register);
        }
        if writes.intersects(abi.upper_halves) {
            effects.vector_writes.push(self.vector_write(instruction, step));
        }
        let run = &mut self.run;
        run.inputs |= inputs - run.writes;
        if !step.calls_system {
            run.own_inputs |= inputs - run.writes;
        }
        let pops = abi.link_register.is_none() && writes.contains(abi.stack_pointer);
        let popped = if pops { writes } else { Registers::NONE };
        let stepped = if step.adds_constant { reads & writes } else { Registers::NONE };
        run.popped = (run.popped - writes) | popped;
        run.unread = ((run.unread - inputs) | writes) - popped;
        run.pointless = ((run.pointless - reads) | writes) - stepped - popped;
        run.overtaken = run.overtaken - writes;
        if writes.intersects(self.integer_results) {
            run.overtaken |= abi.float_registers - run.writes;
        }
        run.writes |= writes;
        effects.read |= reads;
        self.has_begun = true;
    }

    fn vector_write(&self, instruction: &Instruction, step: &Step) -> VectorWrite {
        let clears = |op: &Op| {
            matches!(op, Op::Unary { a, .. } if a.as_constant() == Some(0))
                && effects::writes(self.guest, op).intersects(self.guest.abi.upper_halves)
        };
        VectorWrite {
            reads: step.reads,
            writes: step.writes,
            written_before: self.run.writes,
            has_lanes: instruction.ops.iter().any(|op| matches!(op, Op::Packed { .. })),
            clears_upper_half: instruction.ops.iter().any(clears),
            loads: instruction.ops.iter().filter(|op| matches!(op, Op::Load { .. })).count() as u8,
        }
    }

    fn finish_run(&mut self, effects: &mut Effects) {
        let mut run = std::mem::take(&mut self.run);
        self.has_begun = false;
        let first = effects.outputs.len();
        for register in run.writes.iter() {
            let sources = std::mem::replace(&mut self.of_register[usize::from(register.0)], only(register));
            // Flags are neighbours, and mostly have the same sources.
            match effects.outputs[first..].last_mut() {
                _ if sources.is_empty() => {}
                Some(last) if last.sources == sources => last.written.insert(register),
                _ => effects.outputs.push(Output { written: only(register), sources }),
            }
        }
        let before = effects.runs.last();
        run.outputs = first as u32..effects.outputs.len() as u32;
        run.saves = before.map_or(0, |it| it.saves.end)..effects.saves.len() as u32;
        run.vector_writes = before.map_or(0, |it| it.vector_writes.end)..effects.vector_writes.len() as u32;
        effects.written |= run.writes;
        effects.runs.push(run);
    }
}
