//! The site's own labs. Like the examples they are made afresh, so they show what today's passes do.

use crate::examples::{Example, example};
use crate::state::Tab;

macro_rules! lab {
    ($title:literal, $summary:literal; $file:literal $(from $source:literal)? $(@ $function:literal)?, $lab:literal) => {
        Example {
            lab: concat!($lab, ".json"),
            ..example!($title, $summary; $file $(from $source)? $(@ $function)?, "", Lab)
        }
    };
}

/// An address names each by its number: `#lab=1`.
#[rustfmt::skip]
pub static LABS: &[Example] = &[
    lab!("1. Unrolling", "Epilogs, prologs, and counting branches"; "sum.c", "unrolling"),
    lab!("2. Legality", "A jam that is right, and one that is not"; "legality.c" @ "matmul", "legality"),
    lab!("3. One function, four machines", "From bytes to an unrolled loop"; "machine-x86_64.o" from "machine.c", "machines"),
    lab!("4. Obfuscation", "A bogus edge, and how to see through it"; "obfuscation.c", "obfuscation"),
    lab!("5. Trust", "Proofs, hints and a spoilt target"; "trust.ll" from "trust.cpp" @ "half_or_negated", "trust"),
    lab!("6. Change the source", "A promise in C, and a rewrite by hand"; "scale.c", "source"),
    lab!("7. Locality", "A product that misses a tenth as often"; "product.c", "locality"),
    lab!("8. Dependences", "Distribute, vectorize and skew"; "carried.c" @ "prefix", "dependences"),
    lab!("9. SSA and dataflow", "Frontiers, phis, liveness and constants"; "flags.c", "dataflow"),
];

/// The third lab's other machines: `#lab=3-mips`.
#[rustfmt::skip]
static MACHINES: &[Example] = &[
    lab!("3-aarch64", ""; "machine-aarch64.o" from "machine.c", "another-machine"),
    lab!("3-riscv64", ""; "machine-riscv64.o" from "machine.c", "another-machine"),
    lab!("3-mips", ""; "machine-mips.o" from "machine.c", "another-machine"),
];

pub fn named(name: &str) -> Option<&'static Example> {
    LABS.iter().chain(MACHINES).find(|lab| name_of(lab) == name)
}

pub fn name_of(lab: &Example) -> &'static str {
    lab.title.split('.').next().unwrap_or_default()
}
