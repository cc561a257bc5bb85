//! What a module leaves open, and who decides it.

use liftlab_ir::{Global, Inst, Int};

use crate::{Datum, Memory, Touch};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChoiceKind {
    /// `freeze` of poison.
    Freeze,
    /// A use of the constant `undef`.
    Undef,
    /// A load of uninitialized bytes. Only the bits that stand for those bytes are taken from the choice.
    Uninitialized,
    /// One bit: whether a NaN that arithmetic made has the other sign than usual.
    NaN,
}

/// A scalar that may be anything. A vector or an aggregate asks for each of its scalars in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Choice {
    pub kind: ChoiceKind,
    /// The instruction that asks. For `undef` in a phi, it is the phi.
    pub inst: Inst,
    pub width: u32,
}

/// A call of a function that the module only declares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExternalCall {
    pub function: Global,
    /// `None` if no instruction made the call, as when `qsort` did.
    pub inst: Option<Inst>,
    pub arguments: Vec<Datum>,
}

/// What an [`ExternalCall`] does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// For a function without a result, the datum is ignored.
    Return(Datum),
    /// It throws an exception that only cleanups and catch-all handlers see.
    Unwind,
    /// It never returns.
    Diverge,
    /// This function, which has no parameters and no result, is called instead.
    Call(Global),
    /// It is entered in place of the caller, or of all but this many outermost frames.
    Become { function: Global, frames: Option<usize> },
    /// The run pauses before the call, so that the module can be added to.
    Suspend,
    /// The host does not know, which stops the run.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Output,
    Error,
}

/// The world around a program. Each method has a default, so a host implements only what it cares about.
pub trait Host {
    /// Makes a choice. The bits are truncated or zero-extended to its width. `None` leaves it open: the scalar is then
    /// poison, so that the run does all that any choice would let it do.
    fn choose(&mut self, choice: Choice) -> Option<Int> {
        Some(Int::zero(choice.width))
    }

    /// Answers a call of a declaration that is not an intrinsic and not in the C library. It may change memory.
    fn call(&mut self, _call: &ExternalCall, _memory: &mut Memory) -> Answer {
        Answer::Unknown
    }

    /// Whether calls of this function of the C library come to [`Host::call`] instead.
    fn intercepts(&self, _name: &str) -> bool {
        false
    }

    /// Takes output as it is written. If this returns `false`, the machine keeps it.
    fn write(&mut self, _stream: Stream, _bytes: &[u8]) -> bool {
        false
    }

    /// Is told of each access that an instruction of a [watched](crate::Machine::watch) machine makes.
    fn touch(&mut self, _touch: &Touch) {}

    /// More of the standard input, or nothing at its end.
    fn read(&mut self) -> Vec<u8> {
        Vec::new()
    }
}

/// The host that chooses zero, knows no function and has no input.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoHost;

impl Host for NoHost {}

/// A host, and a count of the choices that it has made.
pub(crate) struct Oracle<'a> {
    pub host: &'a mut dyn Host,
    pub choices: u64,
}

impl Oracle<'_> {
    pub fn choose(&mut self, kind: ChoiceKind, inst: Inst, width: u32) -> Option<Int> {
        self.choices += 1;
        Some(self.host.choose(Choice { kind, inst, width })?.resize(width))
    }
}
