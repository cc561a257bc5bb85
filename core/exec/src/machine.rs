//! The machine as its users see it.

use std::rc::Rc;

use liftlab_ir::{Block, DomTree, Global, Inst, Int, Module, Type, Value, limits};

use crate::constant::Evaluator;
use crate::engine::{Engine, Next, State};
use crate::host::Oracle;
use crate::library::Task;
use crate::memory::function_at;
use crate::program::{Program, Tables};
use crate::word::{self, Word};
use crate::{Datum, ExternalCall, Host, Memory, Pointer, Result, Stop, StopKind, Stream, Tally};

/// A module with its memory, and at most one run in progress. Memory, output and counts carry over from run to run.
#[derive(Clone)]
pub struct Machine<'m> {
    program: Rc<Program<'m>>,
    state: State,
    last_step: u64,
}

/// A machine that has let go of its module, so that the module can be added to.
pub struct Parked {
    tables: Tables,
    state: State,
    last_step: u64,
}

impl Parked {
    /// The module may have gained globals at its end, and bodies for functions that it declared. Nothing else may
    /// differ.
    pub fn resume(mut self, module: &Module) -> Result<Machine<'_>> {
        let program = Rc::new(Program::extend(self.tables, module, &mut self.state.memory)?);
        Ok(Machine { program, state: self.state, last_step: self.last_step })
    }
}

impl<'m> Machine<'m> {
    /// Loads a module that has been verified. Its globals have their initializers; no constructor has run.
    pub fn new(module: &'m Module) -> Result<Self> {
        let mut memory = Memory::new(module.layout());
        let program = Rc::new(Program::load(module, &mut memory)?);
        Ok(Machine { program, state: State::new(memory), last_step: limits::RUN_FUEL })
    }

    /// Lets go of the module, keeping the run. The machine must have no clone.
    pub fn park(self) -> Parked {
        let program = Rc::into_inner(self.program).expect("a machine that is parked has no clone");
        Parked { tables: program.into_tables(), state: self.state, last_step: self.last_step }
    }

    /// Prepares for code that knows only addresses: every allocation is exposed, and the C library calls the program
    /// through `gateway`, whose first argument is the address to call.
    pub fn serve_machine_code(&mut self, gateway: Global) {
        (self.state.gateway, self.state.memory.exposes_all) = (Some(self.address_of(gateway)), true);
    }

    pub fn module(&self) -> &'m Module {
        self.program.image.module
    }

    pub fn memory(&self) -> &Memory {
        &self.state.memory
    }

    pub fn memory_mut(&mut self) -> &mut Memory {
        &mut self.state.memory
    }

    /// Where a variable or a function is. An undefined weak one is null.
    pub fn address_of(&self, global: Global) -> Pointer {
        self.constant(global.into()).and_then(|address| address.as_pointer()).unwrap_or_default()
    }

    /// Allows this many more steps. A step is one instruction; phis are part of the branch that leads to them.
    pub fn set_fuel(&mut self, steps: u64) {
        self.last_step = self.state.steps.saturating_add(steps);
    }

    /// Lets promises of alignment be broken, as most processors do. Real programs break them with pointers into packed
    /// structs, and work.
    pub fn tolerate_misalignment(&mut self) {
        self.state.memory.tolerates_misalignment = true;
    }

    /// Keeps a [`Tally`], and calls [`Host::touch`]. It must come before the first run.
    pub fn watch(&mut self) {
        self.program.image.is_watched.set(true);
    }

    pub fn tally(&self) -> Tally {
        self.state.tally
    }

    /// The first misaligned access that was tolerated, as the stop that it would have been.
    pub fn misaligned_access(&self) -> Option<&Stop> {
        self.state.misaligned.as_ref()
    }

    /// Calls a function, and runs until it returns.
    pub fn call(&mut self, function: Global, arguments: &[Datum], host: &mut dyn Host) -> Result<Datum> {
        self.start(function, arguments)?;
        self.finish(host)
    }

    /// Runs the program as a process, and gives its exit status. The first of the arguments is the program's name.
    pub fn run_main(&mut self, arguments: &[&str], host: &mut dyn Host) -> Result<i32> {
        self.start_main(arguments)?;
        match self.finish(host) {
            Err(Stop { kind: StopKind::Exit(status), .. }) => Ok(status),
            other => other.map(|_| 0),
        }
    }

    /// Runs the global constructors, for a caller that will not run `main`.
    pub fn run_constructors(&mut self, host: &mut dyn Host) -> Result<()> {
        self.begin(Next::Return, Type::VOID);
        self.state.tasks.push((0, Task::start_up(&self.program.image, &self.state.memory, None)));
        self.finish(host).map(|_| ())
    }

    /// Sets up a call of a function for [`Machine::advance`], in place of any run in progress.
    pub fn start(&mut self, function: Global, arguments: &[Datum]) -> Result<()> {
        let (module, name) = (self.module(), || self.module().show(function));
        let signature = module.types.signature(module.global(function).ty);
        let (result, params, _) = signature.ok_or_else(|| Stop::misuse(format!("{} is not a function", name())))?;
        if params.len() != arguments.len() {
            return Err(Stop::misuse(format!("{} takes {} arguments, not {}", name(), params.len(), arguments.len())));
        }
        let mut words = Vec::new();
        for (&ty, argument) in params.iter().zip(arguments) {
            if !argument.fits(&module.types, ty) {
                return Err(Stop::misuse(format!(
                    "{} takes a `{}`, which {argument} is not",
                    name(),
                    module.show_type(ty)
                )));
            }
            self.program.image.words(ty)?;
            word::pack(&module.types, ty, argument, Word::poison(None), &mut words);
        }
        self.begin(Next::Callback(function_at(&self.state.memory, self.address_of(function))?), result);
        self.state.passed = words;
        Ok(())
    }

    /// Sets up constructors, `main` and `exit` for [`Machine::advance`]. Such a run ends in [`StopKind::Exit`].
    pub(crate) fn start_main(&mut self, arguments: &[&str]) -> Result<()> {
        let main = self.module().find_global("main").filter(|&main| self.module().has_body(main));
        let main = self.address_of(main.ok_or_else(|| Stop::misuse("the module does not define @main"))?);
        self.begin(Next::Return, Type::VOID);
        let arguments = crate::library::main_arguments(&mut self.state.memory, arguments)?;
        self.state.tasks.push((0, Task::start_up(&self.program.image, &self.state.memory, Some((main, arguments)))));
        self.state.library.is_whole_program = true;
        Ok(())
    }

    fn begin(&mut self, next: Next, result: Type) {
        let state = &mut self.state;
        if let Some(outermost) = state.frames.first() {
            state.memory.release(outermost.stack);
        }
        state.frames.clear();
        state.tasks.clear();
        (state.next, state.result, state.library.is_whole_program) = (next, result, false);
    }

    /// Runs at most this many steps. Gives the result if the function has returned, and `None` if there is more to do.
    pub fn advance(&mut self, steps: u64, host: &mut dyn Host) -> Result<Option<Datum>> {
        if let Next::Finished = self.state.next {
            return Err(Stop::misuse("no run is in progress"));
        }
        let fuel = self.last_step - self.state.steps;
        let result = Engine::new(&self.program, &mut self.state, Oracle { host, choices: 0 }).run(steps.min(fuel))?;
        if result.is_none() && steps > fuel {
            let stop = Stop::new(StopKind::Fuel, format!("the program has not ended after {} steps", self.state.steps));
            return Err(Stop { backtrace: self.backtrace(), ..stop });
        }
        Ok(result)
    }

    /// Runs to the end. After [`StopKind::Fuel`], more fuel lets the run go on.
    pub fn finish(&mut self, host: &mut dyn Host) -> Result<Datum> {
        loop {
            if let Some(result) = self.advance(u64::MAX, host)? {
                return Ok(result);
            }
        }
    }

    /// How many instructions have been run.
    pub fn steps(&self) -> u64 {
        self.state.steps
    }

    /// How often a block has been entered.
    pub fn block_count(&self, block: Block) -> u64 {
        self.state.counts[block]
    }

    /// Sets the count of each block back to zero.
    pub fn forget_counts(&mut self) {
        self.state.counts.clear();
    }

    /// How many choices have been made. While this is 0, no other behaviour was possible. It includes the times that
    /// the C library took uninitialized bytes for zero, which the host is not asked about.
    pub fn choices(&self) -> u64 {
        self.state.choices + self.state.memory.guesses
    }

    /// The calls that went to [`Host::call`], in order.
    pub fn calls(&self) -> &[ExternalCall] {
        &self.state.calls
    }

    /// What the program has written to a stream, less what [`Host::write`] took.
    pub fn output(&self, stream: Stream) -> &[u8] {
        &self.state.library.output[stream as usize]
    }

    /// The instruction that runs next or that stopped the run, then the calls that led to it.
    pub fn backtrace(&self) -> Vec<Inst> {
        self.state.backtrace(&self.program).collect()
    }

    /// How many calls are under way.
    pub fn depth(&self) -> usize {
        self.state.frames.len()
    }

    /// The instruction that the innermost frame runs next, unless a call or a return is under way.
    pub fn next_instruction(&self) -> Option<Inst> {
        self.state.backtrace(&self.program).next().filter(|_| matches!(self.state.next, Next::Instruction))
    }

    /// A constant, or what an argument or an instruction of the innermost frame was last given.
    pub fn value(&self, value: Value) -> Option<Datum> {
        if value.is_constant() {
            return self.constant(value);
        }
        let (module, frame) = (self.module(), self.state.frames.last()?);
        let slot = *self.program.running(frame.function).1.slots.get(&value)?;
        Some(word::unpack(&module.types, module.type_of(value), &mut &self.state.slots[frame.base + slot as usize..]))
    }

    /// The value of a constant, with zeros for `undef`.
    pub fn constant(&self, value: Value) -> Option<Datum> {
        let evaluate = || {
            Evaluator::new(&self.program.image, &self.state.memory, &mut |width| Some(Int::zero(width)))
                .evaluate(value)
                .ok()
        };
        value.is_constant().then(evaluate).flatten()
    }

    /// The arguments of a frame and the instructions that dominate its current one, with their values, in the order of
    /// the text. The innermost frame has depth 0.
    pub fn locals(&self, depth: usize) -> Vec<(Value, Datum)> {
        let Some(frame) = self.state.frames.iter().rev().nth(depth) else { return Vec::new() };
        let (module, code) = (self.module(), self.program.running(frame.function).1);
        let current = code.insts[frame.pc as usize];
        let (block, function) =
            (module.block_of(current), module.function_of(current).expect("the instruction is live"));
        let dominators = DomTree::new(module, function);
        let insts = module.blocks(function).filter(|&other| dominators.dominates(other, block));
        let insts = insts.flat_map(|other| module.insts(other).take_while(|&inst| inst != current)).map(Value::from);
        let values = module.args(function).iter().map(|&arg| arg.into()).chain(insts);
        let read = |value: Value| {
            let mut words = &self.state.slots[frame.base + code.slots[&value] as usize..];
            (value, word::unpack(&module.types, module.type_of(value), &mut words))
        };
        values.filter(|&value| module.type_of(value) != Type::VOID).map(read).collect()
    }
}
