//! The lifter against LLVM's disassembler and against QEMU.

mod decoder;
mod instructions;
mod loading;
mod programs;
mod recovery;
mod targets;
mod workshop;
