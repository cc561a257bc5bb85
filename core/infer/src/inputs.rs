//! Inputs on which loops go round many times, and seldom meet undefined behaviour.
//!
//! Nobody knows what a buffer should hold until it is read. So each starts as a pattern that stands for "not yet
//! decided", and just before a load from such bytes they are given a value of the type that is loaded.

use fastrand::Rng;
use liftlab_exec::{Answer, Datum, ExternalCall, Host, Machine, Memory, Owner, Pointer};
use liftlab_ir::meaning::{self, Scalar};
use liftlab_ir::{CastOp, Flags, Global, Int, Module, Type};

const UNDECIDED: u8 = 0xa7;
/// Room for some dozen rows of 256 doubles.
const BUFFER_BYTES: u64 = 1 << 17;
/// A pointer argument starts at most this far into its buffer, and at least half as far: loops may walk backwards.
const MAX_LEAD: u64 = 1 << 13;
/// The greatest alignment that vector code usually asks for.
const ALIGNMENT: u64 = 64;
/// One element in so many is zero or null, which ends strings and lists.
const ELEMENTS_PER_ZERO: u32 = 24;

#[derive(Clone, Copy)]
pub(crate) struct Input {
    pub seed: u64,
    /// About how many trips a loop is to make.
    pub size: i64,
    /// Whether some arguments are zero or negative, and buffers overlap. That leads to the other versions of a loop.
    pub is_odd: bool,
}

/// What was put into undecided bytes.
pub(crate) struct Fill {
    address: u64,
    bytes: Vec<u8>,
}

/// All that a run of one function finds around it.
pub(crate) struct Surroundings<'m> {
    module: &'m Module,
    input: Input,
    /// Where the pointers that are loaded or returned point.
    heap: Pointer,
    calls: u64,
    pub fills: Vec<Fill>,
}

impl<'m> Surroundings<'m> {
    /// Sets up a call of the function, with what an earlier run on this input has decided.
    pub fn start(machine: &mut Machine<'m>, function: Global, input: Input, fills: &[Fill]) -> Option<Self> {
        let module = machine.module();
        let heap = new_buffer(machine.memory_mut())?;
        let surroundings = Surroundings { module, input, heap, calls: 0, fills: Vec::new() };
        let arguments = surroundings.arguments(machine.memory_mut(), function)?;
        for fill in fills {
            machine.memory_mut().write_data(Pointer::from_address(fill.address), &fill.bytes).ok()?;
        }
        machine.tolerate_misalignment();
        machine.start(function, &arguments).ok()?;
        Some(surroundings)
    }

    fn arguments(&self, memory: &mut Memory, function: Global) -> Option<Vec<Datum>> {
        let module = self.module;
        let mut random = Rng::with_seed(self.input.seed);
        let mut arguments = Vec::new();
        let mut first_pointer: Option<Pointer> = None;
        for &arg in module.args(function) {
            let ty = module.type_of(arg);
            if !module.types.is_ptr(ty) {
                let count = self.count(&mut random);
                arguments.push(Datum::build(&module.types, ty, &mut |scalar| number(scalar, count)));
                continue;
            }
            let mut pointer = new_buffer(memory)?.plus(random.u64(MAX_LEAD / 2..MAX_LEAD) / ALIGNMENT * ALIGNMENT);
            if !module.has_attribute(module.arg_attributes(arg), "noalias") {
                match first_pointer {
                    Some(first) if self.input.is_odd && random.bool() => pointer = first.plus(8),
                    Some(_) => {}
                    None => first_pointer = Some(pointer),
                }
            }
            arguments.push(pointer.into());
        }
        Some(arguments)
    }

    fn count(&self, random: &mut Rng) -> i64 {
        let size = self.input.size;
        let usual = random.i64(size / 2 + 1..=size);
        match random.u32(0..6) {
            0 | 1 if self.input.is_odd => random.i64(-1..=1),
            // This tells a count from its lower half.
            2 if self.input.is_odd => usual + (1 << 32),
            _ => usual,
        }
    }

    /// Gives a value to the bytes that a load is about to read, if they have none yet.
    pub fn decide(&mut self, memory: &mut Memory, pointer: Pointer, ty: Type) -> Option<()> {
        let types = &self.module.types;
        let size = types.store_size(ty);
        if memory.extent(pointer)?.owner != Owner::Host {
            return None;
        }
        if memory.read_data(pointer, size).ok()?.iter().any(|&byte| byte != UNDECIDED) {
            return None;
        }
        memory.store(types, pointer, ty, &self.element(pointer.address, ty)).ok()?;
        let bytes = memory.read_data(pointer, size).ok()?.to_vec();
        self.fills.push(Fill { address: pointer.address, bytes });
        Some(())
    }

    /// The same for the same key. Every other input has numbers that will do as counts and indices. Large ones keep
    /// a loop going that takes a number apart.
    fn element(&self, key: u64, ty: Type) -> Datum {
        let types = &self.module.types;
        let mut random = Rng::with_seed(self.input.seed.rotate_left(32) ^ key);
        let numbers = match self.input.seed % 4 {
            1 => -1_000_000..=1_000_000,
            3 => -100..=100,
            _ => 1..=self.input.size,
        };
        Datum::build(types, ty, &mut |scalar| {
            if random.u32(0..ELEMENTS_PER_ZERO) == 0 {
                Some(Int::zero(scalar.width()))
            } else if types.is_ptr(ty) {
                let offset = random.u64(0..BUFFER_BYTES / 2) / ALIGNMENT * ALIGNMENT;
                Some(Int::new(scalar.width(), self.heap.address + offset))
            } else {
                number(scalar, random.i64(numbers.clone()))
            }
        })
    }
}

impl Host for Surroundings<'_> {
    fn call(&mut self, call: &ExternalCall, _: &mut Memory) -> Answer {
        self.calls += 1;
        Answer::Return(self.element(self.calls, self.module.result_type(call.function)))
    }
}

fn new_buffer(memory: &mut Memory) -> Option<Pointer> {
    memory.map(None, BUFFER_BYTES, &vec![UNDECIDED; BUFFER_BYTES as usize], true).ok()
}

fn number(scalar: Scalar, value: i64) -> Option<Int> {
    match scalar {
        Scalar::Float(_) => {
            meaning::cast(CastOp::SiToFp, Flags::empty(), Scalar::Int(64), scalar, &Int::signed(64, value)).ok()
        }
        _ => Some(Int::signed(scalar.width(), value)),
    }
}
