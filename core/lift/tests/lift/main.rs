//! The lifter against LLVM's disassembler and against QEMU.

mod decoder;
mod formats;
mod instructions;
mod loading;
mod manual;
mod programs;
mod recovery;
mod targets;
mod workshop;
