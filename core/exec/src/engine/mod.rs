//! Runs a program. Its frames are kept in a list, so the depth of its calls costs nothing of our own stack.

mod assembly;
mod atomic;
mod calls;
mod fast;
mod general;
mod intrinsics;
mod unwind;
mod vector;
mod watch;

use cranelift_entity::SecondaryMap;
use liftlab_ir::{Block, Inst, Module, Op, Type, Value};

pub(crate) use self::calls::Next;
use self::fast::FastPath;
use crate::code::{Code, Kind};
use crate::constant::Evaluator;
use crate::host::Oracle;
use crate::library::{Library, Task};
use crate::memory::{FunctionId, StackMark};
use crate::program::Program;
use crate::word::{self, Word};
use crate::{ChoiceKind, Datum, ExternalCall, Memory, Pointer, Result, Stop, StopKind, Tally};

#[derive(Clone)]
pub(crate) struct Frame {
    pub function: FunctionId,
    /// The operation that is running, or runs next. In a caller, that is the call.
    pub pc: u32,
    /// Where its slots begin in [`State::slots`], and where they end.
    pub base: usize,
    pub end: usize,
    pub stack: StackMark,
    /// Its variadic arguments.
    pub area: Pointer,
    /// The step at which it was entered, which tells it from others at the same depth.
    pub entered: u64,
}

/// Everything that a run changes.
#[derive(Clone)]
pub(crate) struct State {
    pub memory: Memory,
    pub frames: Vec<Frame>,
    /// The slots of all frames. Those that have not been written hold leftovers.
    pub slots: Vec<Word>,
    /// The library functions that wait for a call of theirs, each with the number of frames below it.
    pub tasks: Vec<(usize, Task)>,
    /// The arguments or the result that are on their way.
    pub passed: Vec<Word>,
    /// What must happen before the next instruction.
    pub next: Next,
    /// The result type of the outermost call.
    pub result: Type,
    pub library: Library,
    /// The count of a hardware loop, unless it has been clobbered.
    pub count_register: Option<u64>,
    /// What the next `landingpad` gives: the exception, and the selector of the clause that matched.
    pub landing: (Pointer, i32),
    pub steps: u64,
    pub choices: u64,
    pub counts: SecondaryMap<Block, u64>,
    /// All zero, unless the machine is watched.
    pub tally: Tally,
    pub calls: Vec<ExternalCall>,
    /// The first misaligned access that was tolerated.
    pub misaligned: Option<Stop>,
    /// What the library calls, with the address first, to call what is no function of the module.
    pub gateway: Option<Pointer>,
}

impl State {
    pub fn new(memory: Memory) -> State {
        State {
            memory,
            frames: Vec::new(),
            slots: Vec::new(),
            tasks: Vec::new(),
            passed: Vec::new(),
            next: Next::Finished,
            result: Type::VOID,
            library: Library::default(),
            count_register: None,
            landing: (Pointer::NULL, 0),
            steps: 0,
            choices: 0,
            counts: SecondaryMap::new(),
            tally: Tally::default(),
            calls: Vec::new(),
            misaligned: None,
            gateway: None,
        }
    }

    /// The instruction of each frame, innermost first.
    pub fn backtrace(&self, program: &Program) -> impl Iterator<Item = Inst> {
        self.frames.iter().rev().map(|frame| program.running(frame.function).1.insts[frame.pc as usize])
    }
}

pub(crate) struct Engine<'a> {
    program: &'a Program<'a>,
    module: &'a Module,
    state: &'a mut State,
    oracle: Oracle<'a>,
}

impl<'a> Engine<'a> {
    pub fn new(program: &'a Program<'a>, state: &'a mut State, oracle: Oracle<'a>) -> Self {
        Engine { program, module: program.image.module, state, oracle }
    }

    /// Runs at most this many instructions, and gives the result if the outermost call returns.
    pub fn run(mut self, steps: u64) -> Result<Option<Datum>> {
        let outcome = self.run_until(self.state.steps.saturating_add(steps));
        self.state.choices += self.oracle.choices;
        outcome.map_err(|mut stop| {
            stop.backtrace = self.state.backtrace(self.program).collect();
            self.state.next = if stop.kind == StopKind::Suspended { Next::Instruction } else { Next::Finished };
            stop
        })
    }

    fn run_until(&mut self, last_step: u64) -> Result<Option<Datum>> {
        let mut next = self.state.next;
        loop {
            next = match next {
                Next::Instruction => match self.run_frame(last_step)? {
                    Some(next) => next,
                    None => break,
                },
                Next::Callback(function) => self.call_back(function)?,
                Next::Return => self.deliver()?,
                Next::Unwind(exception) => self.unwind(exception)?,
                Next::Finished => break,
            };
        }
        self.state.next = next;
        let result = || word::unpack(&self.module.types, self.state.result, &mut &self.state.passed[..]);
        Ok(matches!(next, Next::Finished).then(result))
    }

    /// Runs the innermost frame up to and including an instruction that the fast path does not do. `None` if the last
    /// step comes first.
    #[inline(always)]
    fn run_frame(&mut self, last_step: u64) -> Result<Option<Next>> {
        let State { frames, slots, memory, counts, steps, .. } = &mut *self.state;
        let frame = frames.last_mut().expect("an instruction runs in a frame");
        let (function, code) = self.program.running(frame.function);
        let mut left = last_step - *steps;
        let is_stuck =
            FastPath { code, slots: &mut slots[frame.base..frame.end], memory, counts }.run(&mut frame.pc, &mut left);
        *steps = last_step - left;
        if !is_stuck {
            return Ok(None);
        }
        let (op, inst) = (code.ops[frame.pc as usize], code.insts[frame.pc as usize]);
        Ok(Some(match op.kind {
            Kind::Call(site) => self.call(&code.calls[site as usize], inst)?,
            Kind::Return => {
                self.state.passed.clear();
                self.pass(op.a, function.interface.result.words);
                self.leave(function, inst)?
            }
            Kind::Watch => self.watch(inst),
            _ => self.execute(inst)?,
        }))
    }

    #[inline]
    fn frame(&self) -> &Frame {
        self.state.frames.last().expect("an instruction runs in a frame")
    }

    #[inline]
    fn frame_mut(&mut self) -> &mut Frame {
        self.state.frames.last_mut().expect("an instruction runs in a frame")
    }

    #[inline]
    fn code(&self) -> &'a Code {
        self.program.running(self.frame().function).1
    }

    /// Where the words of an argument or an instruction of the innermost frame begin.
    fn position(&self, value: Value) -> Option<usize> {
        let slot = if value.is_constant() { None } else { self.code().slots.get(&value) };
        slot.map(|&slot| self.frame().base + slot as usize)
    }

    /// The value of an operand of `user`.
    fn read(&mut self, value: Value, user: Inst) -> Result<Datum> {
        if let Some(position) = self.position(value) {
            return Ok(word::unpack(
                &self.module.types,
                self.module.type_of(value),
                &mut &self.state.slots[position..],
            ));
        }
        // An `undef` lane of a shuffle's mask is an old spelling of poison, which any lane refines.
        let is_mask = self.module.op(user) == Op::ShuffleVector && self.module.operands(user)[2] == value;
        let mut choose = |width| {
            if is_mask {
                Some(liftlab_ir::Int::all_ones(width))
            } else {
                self.oracle.choose(ChoiceKind::Undef, user, width)
            }
        };
        Evaluator::new(&self.program.image, &self.state.memory, &mut choose).evaluate(value)
    }

    /// Gives an instruction its value, and returns the words of that. Poison in it is blamed on `source`.
    fn write(&mut self, inst: Inst, value: &Datum, source: Option<Inst>) -> &mut [Word] {
        let position = self.position(inst.into()).expect("the instruction is in the innermost frame");
        let State { passed, slots, .. } = &mut *self.state;
        passed.clear();
        word::pack(&self.module.types, self.module.type_of(inst), value, Word::poison(source), passed);
        let words = &mut slots[position..position + passed.len()];
        words.copy_from_slice(passed);
        words
    }

    /// The first word of poison among some operands.
    fn poison_among(&self, operands: &[Value]) -> Option<Word> {
        operands.iter().find_map(|&value| {
            let words = self.program.image.words(self.module.type_of(value)).ok()? as usize;
            self.state.slots[self.position(value)?..][..words].iter().copied().find(|word| word.is_poison())
        })
    }
}
