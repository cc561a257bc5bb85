//! What Linux does differently on each guest: the numbers of system calls, and where a thread's variables lie.

use super::Process;
use crate::guest::Register;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SystemCall {
    Read,
    Write,
    WriteVector,
    Exit,
    Break,
    Map,
    Unmap,
    /// `arch_prctl` on x86-64, whose second argument is the pointer.
    ControlProcessor,
    SetThreadPointer,
    /// `tgkill`, by which `abort` ends the program.
    Signal,
    /// One that may as well succeed without doing anything, in a world of one thread and no signals.
    Harmless,
    /// One that the C library tries, and can do without.
    Optional,
}

/// For each call, its numbers on x86-64, on MIPS (less 4000), and on all newer machines.
#[rustfmt::skip]
const NUMBERS: &[(SystemCall, [&[u64]; 3])] = &[
    (SystemCall::Read, [&[0], &[3], &[63]]),
    (SystemCall::Write, [&[1], &[4], &[64]]),
    (SystemCall::WriteVector, [&[20], &[146], &[66]]),
    (SystemCall::Exit, [&[60, 231], &[1, 246], &[93, 94]]),
    (SystemCall::Break, [&[12], &[45], &[214]]),
    (SystemCall::Map, [&[9], &[90, 210], &[222]]),
    (SystemCall::Unmap, [&[11], &[91], &[215]]),
    (SystemCall::ControlProcessor, [&[158], &[], &[]]),
    (SystemCall::SetThreadPointer, [&[], &[283], &[]]),
    (SystemCall::Signal, [&[234], &[266], &[131]]),
    // mprotect, madvise, rt_sigaction, rt_sigprocmask, set_tid_address, set_robust_list, getpid, gettid
    (SystemCall::Harmless, [
        &[10, 28, 13, 14, 218, 273, 39, 186],
        &[125, 218, 194, 195, 252, 309, 20, 222],
        &[226, 233, 134, 135, 96, 99, 172, 178],
    ]),
    // rseq, prlimit64, getrlimit, readlink(at), getrandom, the fstat family, ioctl, lseek, mremap, uname, sysinfo,
    // clock_gettime
    (SystemCall::Optional, [
        &[334, 302, 97, 89, 267, 318, 5, 262, 332, 16, 8, 25, 63, 99, 228],
        &[367, 338, 76, 85, 298, 353, 215, 293, 366, 54, 19, 140, 167, 122, 116, 263, 403],
        &[293, 261, 163, 78, 278, 79, 80, 291, 29, 62, 216, 160, 179, 113],
    ]),
];

impl Process<'_> {
    pub fn system_call(&self, number: u64) -> Option<SystemCall> {
        let (column, number) = match self.binary.guest.name {
            "x86-64" => (0, number),
            "mips" => (1, number.checked_sub(4000)?),
            _ => (2, number),
        };
        NUMBERS.iter().find(|entry| entry.1[column].contains(&number)).map(|entry| entry.0)
    }

    /// The registers that tell a program how a system call went: with a result, or with an error's number.
    pub fn system_call_outcome(&self, outcome: Result<u64, u64>) -> Vec<(Register, u64)> {
        let calls = &self.binary.guest.abi.system_calls;
        match calls.other_results.first() {
            Some(&failed) => {
                vec![(calls.result, outcome.unwrap_or_else(|error| error)), (failed, outcome.is_err().into())]
            }
            None => vec![(calls.result, outcome.unwrap_or_else(u64::wrapping_neg))],
        }
    }

    /// Where the executable's thread-local variables begin, from the thread pointer.
    pub(super) fn thread_locals_offset(&self, size: u64, alignment: u64) -> i64 {
        match self.binary.guest.name {
            "x86-64" => -(size.next_multiple_of(alignment) as i64),
            "aarch64" => 16u64.next_multiple_of(alignment) as i64,
            "mips" => -0x7000,
            _ => 0,
        }
    }

    /// What the instruction at an address does, if it asks about the processor. The answer is the plainest one.
    pub fn identify_processor(&self, address: u64, read: impl FnOnce(Register) -> u64) -> Option<Vec<(Register, u64)>> {
        const FPU_CX8_CMOV_MMX_FXSR_SSE_SSE2: u64 = 0x0780_8101;
        const CANNOT_ZERO_BLOCKS: u64 = 0x14;
        let (guest, state) = (self.binary.guest, &self.binary.guest.state);
        let named = |name: &str| state.registers().find(|&register| state.name(register) == name);
        match (guest.name, self.binary.bytes_from(address)) {
            // `cpuid`
            ("x86-64", [0x0f, 0xa2, ..]) => {
                let registers = [named("rax")?, named("rbx")?, named("rcx")?, named("rdx")?];
                let values = match read(registers[0]) as u32 {
                    // The highest leaf, and the maker: "AuthenticAMD".
                    0 => [1, 0x6874_7541, 0x444d_4163, 0x6974_6e65],
                    1 => [0xf00, 0, 0, FPU_CX8_CMOV_MMX_FXSR_SSE_SSE2],
                    _ => [0; 4],
                };
                Some(registers.into_iter().zip(values).collect())
            }
            // `mrs xN, dczid_el0`
            ("aarch64", [low @ 0xe0..=0xfe, 0x00, 0x3b, 0xd5, ..]) => {
                Some(vec![(named(&format!("x{}", low & 31))?, CANNOT_ZERO_BLOCKS)])
            }
            _ => None,
        }
    }
}
