//! The examples. Each is an input and a pipeline, so it always shows what today's passes do.

use liftlab::protocol::{Command, Content};

use crate::services;
use crate::state::Tab;

pub struct Example {
    pub title: &'static str,
    pub summary: &'static str,
    /// The pane that shows it best.
    pub tab: Tab,
    /// The input, in `static/examples`, and what that was compiled from elsewhere, or nothing.
    pub file: &'static str,
    pub source: &'static str,
    /// Empty for the first.
    pub function: &'static str,
    pub pipeline: &'static str,
    /// A lab in `static/labs`, or nothing.
    pub lab: &'static str,
}

macro_rules! example {
    ($title:literal, $summary:literal; $file:literal $(from $source:literal)? $(@ $function:literal)?, $pipeline:literal, $tab:ident) => {
        Example {
            title: $title,
            summary: $summary,
            tab: Tab::$tab,
            file: $file,
            source: concat!($($source)?),
            function: concat!($($function)?),
            pipeline: $pipeline,
            lab: "",
        }
    };
}
pub(crate) use example;

#[rustfmt::skip]
pub static GROUPS: &[(&str, &[Example])] = &[
    ("Loops", &[
        example!("Unroll by four", "A sum, with an epilog";
            "sum.c", "mem2reg,loop-unroll<count=4>", Graph),
        example!("Unroll fully", "Eight rounds of a CRC";
            "crc8.c", "mem2reg,loop-unroll<full>", Graph),
        example!("Vectorize", "Four lanes, behind a test for overlap";
            "vectors.c" @ "add", "loop-vectorize<width=4>", Graph),
        example!("Peel a trip", "The first one is a special case";
            "differences.c", "loop-peel<count=1>,simplifycfg", Graph),
        example!("Unswitch", "A test that no trip changes moves out";
            "differences.c", "loop-unswitch", Graph),
        example!("Reduce strength", "A wide counter, then a sum for a product";
            "column.c", "indvars,loop-reduce", Graph),
        example!("Keep a total in a register", "One load before the loop, one store after";
            "tally.c", "licm", Graph),
        example!("Give a cycle one entry", "A goto into a loop";
            "pairs.c", "mem2reg,fix-irreducible", Graph),
        example!("Count in integers", "A float counter whose values are exact";
            "integrate.c", "float-iv", Proof),
        example!("Hardware loop", "A count register in place of the counter";
            "sum.c", "hardware-loops", Proof),
        example!("Bogus control flow", "An exit that is never taken";
            "sum.c", "loop-bogus-cf", Graph),
        example!("Extract a loop", "Into a function of its own";
            "crc8.c", "loop-extract", Graph),
        example!("Pipeline a loop", "One stage walks a list, one works";
            "list.c", "loop-pipeline", Graph),
        example!("Canonical forms", "Simplify, close and rotate a nest";
            "matvec.c", "mem2reg,simplifycfg,loop-simplify,lcssa,loop-rotate", Graph),
    ]),
    ("The order of trips", &[
        example!("Interchange", "Walk along rows, and not down columns";
            "columns.c", "loop-interchange", Run),
        example!("Tile", "A transposition, in boxes of eight by eight";
            "transpose.c", "loop-tile<size=8>", Run),
        example!("Skew, then tile", "A stencil that could not be tiled as it was";
            "smooth.c", "loop-skew,loop-tile<size=8>", Trips),
        example!("Reverse", "Trips that do not need each other";
            "moments.c" @ "center", "loop-reverse", Proof),
        example!("Fuse", "Two walks over an array become one";
            "moments.c" @ "variance", "loop-fusion", Trips),
        example!("Distribute, then vectorize", "Free the part that can have lanes";
            "prefix.c", "loop-distribute,loop-vectorize", Trips),
        example!("Unroll and jam", "Two rows of a matrix at once";
            "matvec.c", "loop-unroll-and-jam<count=2>", Trips),
        example!("Force a wrong jam", "A stencil, and the input that breaks it";
            "stencil.c", "loop-unroll-and-jam<count=2;force>", Trips),
    ]),
    ("Other transforms", &[
        example!("Scalar passes", "Six passes tidy what a compiler first writes";
            "tidy.c", "mem2reg,dce,instcombine,gvn,licm,simplifycfg", Graph),
        example!("Split a struct", "Then drop a dead branch and a dead store";
            "span.c", "sroa,sccp,dse", Graph),
        example!("Inline", "Through an invoke, in C++";
            "guard.ll" from "guard.cpp" @ "half_or_negated", "inline", Graph),
        example!("Specialize", "A copy for each constant argument";
            "modes.c" @ "blend", "specialize", Graph),
        example!("Flatten branches", "One chain merges, and one may not";
            "inside.c" @ "inside", "flatten-cfg", Graph),
        example!("Fold constant loads", "Through a table of pointers";
            "shapes.c" @ "measure", "fold-const-loads", Graph),
        example!("Lower getelementptr", "Addresses as plain arithmetic";
            "grid.c" @ "weight", "lower-gep", Graph),
        example!("Slice", "Only what the result depends on";
            "wc.c" @ "count_lines", "slice<on=ret>", Graph),
        example!("Map a CPU struct", "An emulator's fields become variables";
            "emulator.c", "map-cpu-state<state=@cpu>", Graph),
    ]),
    ("Lifting", &[
        example!("Lift x86-64", "An object file from gcc -O1, unrolled";
            "sum-x86_64.o" from "sum.c", "loop-unroll<count=2>", Cpu),
        example!("Lift AArch64", "The same, with a hardware loop";
            "sum-aarch64.o" from "sum.c", "hardware-loops", Cpu),
        example!("Lift RISC-V 64", "The same, unrolled";
            "sum-riscv64.o" from "sum.c", "loop-unroll<count=2>", Cpu),
        example!("Lift RISC-V 32", "The same from clang, extracted";
            "sum-riscv32.o" from "sum.c", "loop-extract", Cpu),
        example!("Lift MIPS", "The same, with a bogus exit";
            "sum-mips.o" from "sum.c", "loop-bogus-cf", Cpu),
        example!("Recover a switch", "A jump table in an interpreter";
            "machine-x86_64.o" from "machine.c", "", Graph),
        example!("Assume no overlap", "A lifted matrix product jams with fewer tests";
            "matmul-x86_64.o" from "matmul.c", "indvars,assume<noalias>,loop-unroll-and-jam<count=2>", Graph),
    ]),
    ("Find a password", &[
        example!("In x86-64", "A stripped check, to explore"; "password-x86_64.elf" from "password.c", "", Paths),
        example!("In AArch64", "The same check"; "password-aarch64.elf" from "password.c", "", Paths),
        example!("In RISC-V 64", "The same check"; "password-riscv64.elf" from "password.c", "", Paths),
        example!("In RISC-V 32", "The same check"; "password-riscv32.elf" from "password.c", "", Paths),
        example!("In MIPS", "The same check"; "password-mips.elf" from "password.c", "", Paths),
    ]),
];

/// What a new visitor sees.
pub fn first() -> &'static Example {
    &GROUPS[0].1[0]
}

impl Example {
    /// `None` if its files could not be fetched.
    pub async fn commands(&self) -> Option<Vec<Command>> {
        let given = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
        let mut commands =
            vec![Command::Open { name: self.file.to_owned(), content: Content::Bytes(read(self.file).await?) }];
        if !self.source.is_empty() {
            commands.push(Command::Attach { source: String::from_utf8(read(self.source).await?).ok()? });
        }
        commands.extend(given(self.function).map(|name| Command::Choose { function: Some(name) }));
        commands.extend(given(self.pipeline).map(|pipeline| Command::Apply { pipeline }));
        if !self.lab.is_empty() {
            let json = String::from_utf8(read(self.lab).await?).ok()?;
            commands.push(Command::SetLab { lab: serde_json::from_str(&json).ok()? });
        }
        Some(commands)
    }
}

/// The first picture waits for no request of its own.
async fn read(name: &str) -> Option<Vec<u8>> {
    match name {
        "sum.c" => Some(include_bytes!("../../../static/examples/sum.c").to_vec()),
        _ => Some(js_sys::Uint8Array::new(&services::example_file(name).await.ok()?).to_vec()),
    }
}
