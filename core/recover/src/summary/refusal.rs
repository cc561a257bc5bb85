//! Why a function stays at state IR, and the reasons that its code gives whatever its registers hold.

use std::fmt;

use liftlab_lift::flow::{Function, Instruction, Target, Unwinding, fragments};
use liftlab_lift::imports;
use liftlab_load::{Binary, Container};
use liftlab_machine::micro::Op;

#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    pub address: u64,
    pub reason: Reason,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    /// With the decoder's account of the instruction.
    Meaningless(String),
    UnknownTargets,
    ReturnsTwice,
    /// With the reason why its handler is not known.
    MayUnwind(&'static str),
    Unrelocated,
    ZeroOrAddress,
    /// With the number, which is in its code.
    NumberOrAddress(u64),
    /// With the place of a word in the data that it may read, and the number there.
    WordOrPointer(u64, u64),
    StrayBase(u64),
    /// With the name of the library's variable.
    EndOrVariable(String),
    UnknownByteOrder,
    RunsIntoFunction,
    Outlined,
    /// It allocates on the stack in a way that is not understood, and has a frame pointer to find its way back.
    VariableFrame,
    LostStackPointer,
    FrameTooLarge(i64),
    UsesReturnAddress,
    ReturnsElsewhere,
    Breaks(Breach),
    ForeignSystemCall,
    ForeignThreadLocal,
    SystemCallOnStack,
    TakesCallersAddress,
    MayIndexArguments,
    UsesUnknowable(&'static str),
    OwnConventionByPointer,
    PassesLargeStruct,
    CannotForward,
    CallsRefused(String),
}

/// A visible breach of the ABI.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Breach {
    MovedStack,
    NotRestored(&'static str),
}

impl Reason {
    pub fn at(self, address: u64) -> Refusal {
        Refusal { address, reason: self }
    }
}

const FOR_FIXED_ADDRESSES: &str =
    "(link with --emit-relocs or as position-independent, or guess that it is an address)";

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Reason::Meaningless(problem) => problem,
            Reason::UnknownTargets => "the targets of the jump are not known",
            Reason::ReturnsTwice => "it jumps to a function that returns twice",
            Reason::MayUnwind(why) => {
                return write!(f, "the call may unwind to exception handlers that are not lifted: {why}");
            }
            Reason::Unrelocated => {
                "its target looks like a relocation that was never applied (open the object file itself)"
            }
            Reason::ZeroOrAddress => {
                "its zero may be an address that a linker fills in (open the object file itself, give a prototype, or guess that it is zero)"
            }
            Reason::NumberOrAddress(number) => {
                return write!(f, "nothing shows whether {number:#x} is a number or an address {FOR_FIXED_ADDRESSES}");
            }
            Reason::StrayBase(base) => {
                return write!(f, "it indexes from {base:#x}, which may stand for an array that it does not lie in");
            }
            Reason::EndOrVariable(name) => {
                let name = name.escape_debug();
                return write!(f, "nothing shows whether it means the address of {name} or the end of the array before it");
            }
            Reason::WordOrPointer(place, number) => {
                let word = format!("the {number:#x} that it may read at {place:#x}");
                return write!(f, "nothing shows whether {word} is a number or an address {FOR_FIXED_ADDRESSES}");
            }
            Reason::UnknownByteOrder => {
                "it depends on the byte order, which the listing does not show (if that is big-endian, name the guest)"
            }
            Reason::Outlined => "it is or calls outlined code that could not be made a part of its caller",
            Reason::RunsIntoFunction => "it branches or runs into another function",
            Reason::VariableFrame => "the stack pointer has moved by an amount that is not constant",
            Reason::LostStackPointer => "the stack pointer is not constant",
            Reason::FrameTooLarge(offset) => {
                return write!(f, "it reaches {offset} bytes from its stack pointer, which is past the limit");
            }
            Reason::UsesReturnAddress => "it uses its return address",
            Reason::ReturnsElsewhere => "it does not return to where it was called from",
            Reason::Breaks(Breach::MovedStack) => "it leaves with the stack pointer moved",
            Reason::Breaks(Breach::NotRestored(register)) => return write!(f, "it does not restore {register}"),
            Reason::ForeignSystemCall => "it makes a system call, and only those of Linux are known",
            Reason::ForeignThreadLocal => "it seems to use a thread-local variable, and only those of ELF files are known",
            Reason::SystemCallOnStack => "it passes arguments to the system on the stack",
            Reason::TakesCallersAddress => "it takes an address in its caller's frame",
            Reason::MayIndexArguments => {
                "its index may lead into a local array or into an argument on the stack (give a prototype, or guess the first)"
            }
            Reason::UsesUnknowable(register) => return write!(f, "it uses the value of {register}"),
            Reason::OwnConventionByPointer => "it calls a function with a convention of its own through a pointer",
            Reason::PassesLargeStruct => "it seems to pass a large struct on the stack",
            Reason::CannotForward => {
                "it jumps to a function that may read its stack arguments, and nothing says how many it has"
            }
            Reason::CallsRefused(callee) => {
                return write!(f, "it calls @{}, which could not be recovered", callee.escape_debug());
            }
        })
    }
}

pub(super) fn check_code(binary: &Binary, function: &Function) -> Result<(), Refusal> {
    let rules = binary.guest.objects.pasted;
    let is_pasted = matches!(binary.container, Container::Raw | Container::Listing);
    let is_outlined = fragments::is_outlined(binary, function.symbol.address);
    for instruction in function.instructions() {
        let may_have_target = instruction.ops.last().is_some_and(Op::is_exit);
        let target = if may_have_target { function.targets.get(&instruction.address) } else { None };
        let reason = if let Some(problem) = &instruction.problem {
            Reason::Meaningless(problem.clone())
        } else if target == Some(&Target::Unknown) {
            Reason::UnknownTargets
        } else if returns_twice(binary, target) && !instruction.calls() {
            Reason::ReturnsTwice
        } else if let Some(&Unwinding::Unknown(why)) = function.unwinding.get(&instruction.address) {
            Reason::MayUnwind(why)
        } else if is_outlined || matches!(target, Some(&Target::Function(to)) if fragments::is_outlined(binary, to)) {
            Reason::Outlined
        } else if is_pasted && looks_unrelocated(binary, instruction, target) {
            Reason::Unrelocated
        } else if binary.is_byte_order_open
            && let Some(depends) = rules.depends_on_byte_order
            && instruction.starts().any(|start| depends(binary.code_from(start)))
        {
            Reason::UnknownByteOrder
        } else {
            continue;
        };
        return Err(reason.at(instruction.address));
    }
    match function.blocks.iter().find(|block| function.side_exits(block).next().is_some()) {
        Some(block) => Err(Reason::RunsIntoFunction.at(block.last().address)),
        None => Ok(()),
    }
}

pub(super) fn returns_twice(binary: &Binary, target: Option<&Target>) -> bool {
    let Some(&Target::Function(callee)) = target else { return false };
    binary.import_at(callee).is_some_and(|import| imports::returns_twice(&import.name))
}

/// A target that a linker was to fill in is zero, counted from wherever the guest counts targets from.
fn looks_unrelocated(binary: &Binary, instruction: &Instruction, target: Option<&Target>) -> bool {
    let address = instruction.address;
    if instruction.branch_targets().any(|to| to == address) {
        return true;
    }
    match target {
        // An instruction that repeats itself has a way out to the next one.
        Some(&Target::Block(to)) => to == address && !instruction.branch_targets().any(|to| to == instruction.end()),
        Some(&Target::Function(to)) => {
            // A call in two instructions counts from the first, which lies four bytes earlier.
            let calls_itself = (address.saturating_sub(4)..=address).contains(&to);
            let calls_next = binary.guest.isa.holds_whole_addresses && to == instruction.end();
            let calls_zero = binary.guest.abi.entry_address.is_some() && to == 0;
            calls_itself || calls_next || calls_zero
        }
        _ => false,
    }
}
