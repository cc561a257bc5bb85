//! Lifts machine code to IR. Internal to liftlab: nothing here is a stable interface.
//!
//! | Stage | Module | Entry |
//! |---|---|---|
//! | Bytes | [`load`] | [`open`] |
//! | Instructions | [`flow`], [`guest`] | [`Function::discover`], [`Instruction::text`] |
//! | Micro-ops | [`micro`] | [`Instruction::ops`], [`micro::Op::text`] |
//! | State IR | `state` | [`lift`] |
//! | Recovered IR | `recover` | [`Recovery::plan`], [`RECOVERY_STEPS`] |

pub mod flow;
pub mod guest;
mod imports;
pub mod load;
pub mod micro;
pub mod process;
mod recover;
mod remark;
mod state;

pub use flow::{Block, Function, Instruction};
pub use guest::{GUESTS, Guest};
pub use load::{
    Binary, Container, FunctionSymbol, LoadError, Options, SectionKind, decode_text, looks_like_binary, open,
};
pub use recover::{RECOVERY_STEPS, Recovery, RecoveryStep};
pub use remark::Remark;
pub use state::{LiftError, Lifted, discover, lift};
