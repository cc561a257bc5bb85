//! The examples. Each is an input and a pipeline, so it always shows what today's passes do.

use liftlab::protocol::{Command, Content};

pub struct Example {
    pub title: &'static str,
    pub summary: &'static str,
    file: &'static str,
    bytes: &'static [u8],
    pipeline: &'static str,
}

macro_rules! example {
    ($title:literal, $summary:literal, $file:literal, $pipeline:literal) => {
        Example {
            title: $title,
            summary: $summary,
            file: $file,
            bytes: include_bytes!(concat!("../../../static/examples/", $file)),
            pipeline: $pipeline,
        }
    };
}

/// The first is what a new visitor sees.
#[rustfmt::skip]
pub static EXAMPLES: &[Example] = &[
    example!("Unroll by four", "A sum from clang -O0, with an epilog", "sum.ll", "mem2reg,loop-unroll<count=4>"),
    example!("Unroll fully", "Eight rounds of a CRC, from clang -O0", "crc8.ll", "mem2reg,loop-unroll<full>"),
    example!("Unroll and jam", "Two rows of a matrix at once", "matvec.ll", "loop-unroll-and-jam<count=2>"),
    example!("Force a wrong jam", "A stencil, and the input that breaks it", "stencil.ll", "loop-unroll-and-jam<count=2;force>"),
    example!("Lift x86-64", "An object file from gcc -O1, lifted and unrolled", "sum-x86_64.o", "loop-unroll<count=2>"),
    example!("Lift AArch64", "The same, with a hardware loop", "sum-aarch64.o", "hardware-loops"),
    example!("Lift RISC-V", "The same, unrolled", "sum-riscv64.o", "loop-unroll<count=2>"),
    example!("Lift MIPS", "The same, with a bogus exit", "sum-mips.o", "loop-bogus-cf"),
];

impl Example {
    pub fn commands(&self) -> [Command; 2] {
        [
            Command::Open { name: self.file.to_owned(), content: Content::Bytes(self.bytes.to_vec()) },
            Command::Apply { pipeline: self.pipeline.to_owned() },
        ]
    }
}
