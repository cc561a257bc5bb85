//! The certificate of a step that runs the trips of some loops in another order.
//!
//! Each trip of a loop has an *index*, and an instruction runs once for each list of indices of the loops around it. The
//! certificate says how each loop counts, and which run of the source each run of the target stands for.

use std::fmt;

use liftlab_ir::{Global, Inst, Module, Numbering, Printer};
use serde::{Deserialize, Serialize};

use crate::{Certificate, name_of};

/// A form that the function takes on its way from the source to the target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stage {
    /// Why this form refines the one before.
    pub certificate: Certificate,
    /// What [`text_of`] gives.
    pub module: String,
}

/// A module with one function, in which callees are only declared.
pub fn text_of(module: &Module, function: Global) -> String {
    Printer::new(module, Numbering::Named).function_alone(function).text
}

/// The part of a function from the branch that ends one block to the phis of another, which both sides have.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reordering {
    pub entry: String,
    pub exit: String,
    pub source_loops: Vec<CountedLoop>,
    pub target_loops: Vec<CountedLoop>,
    pub statements: Vec<Statement>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub accumulators: Vec<Accumulator>,
    /// What the source's addresses are multiples of. This and the next field only say which products are worth a lemma.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rows: Vec<Row>,
    /// Pairs of factors that are likely not to be negative.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub factors: Vec<(Formula, Formula)>,
}

/// The index starts at `first`. As long as it is less than `end`, the loop goes round and the index goes up by one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CountedLoop {
    pub header: String,
    pub first: Formula,
    pub end: Formula,
    pub counters: Vec<Counter>,
}

/// A phi of a header, to which every trip adds the same.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counter {
    pub phi: String,
    pub step: Formula,
    /// Whether it is poison where it would wrap.
    pub is_exact: bool,
}

/// Instructions that lie in one loop on each side, and whose runs correspond in the same way.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statement {
    /// The header of the innermost loop around them, if there is one between the entry and the exit.
    pub source_loop: Option<String>,
    pub target_loop: Option<String>,
    /// The source's indices, outermost first, in terms of the target. `to_target` is the inverse.
    pub to_source: Vec<Formula>,
    pub to_target: Vec<Formula>,
    /// An instruction of the source, and the target's that stands for it.
    pub matches: Vec<(Place, Place)>,
}

/// A store has no name, so an instruction is known by its block and by how many come before it there.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place(pub String, pub usize);

impl Place {
    pub fn of(module: &Module, inst: Inst) -> Place {
        let block = module.block_of(inst);
        Place(name_of(module, block), module.insts(block).take_while(|&other| other != inst).count())
    }
}

/// A variable such as a sum, which is only read to be updated: the phis and the updates that hold it on each side.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Accumulator {
    pub source: Vec<String>,
    pub target: Vec<String>,
}

/// The `n` of `a[i * n + j]`, with the least and the greatest values that `i` may have.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    pub length: Formula,
    pub least: Vec<Formula>,
    pub most: Vec<Formula>,
}

/// A true integer, which never wraps.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Formula {
    Number(i64),
    /// The index of the loop with this header.
    Index(String),
    /// The bits of a value, read with a sign or without.
    Signed(String),
    Unsigned(String),
    Sum(Vec<Formula>),
    Product(Vec<Formula>),
    /// Rounded down.
    Quotient(Box<Formula>, u32),
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let enclosed = |part: &Formula| match part {
            Formula::Sum(_) | Formula::Quotient(..) => format!("({part})"),
            _ => part.to_string(),
        };
        match self {
            Formula::Number(number) => write!(f, "{number}"),
            Formula::Index(header) => write!(f, "index({header})"),
            Formula::Signed(name) => write!(f, "{name}"),
            Formula::Unsigned(name) => write!(f, "unsigned({name})"),
            Formula::Sum(parts) => {
                let parts: Vec<String> = parts.iter().map(Formula::to_string).collect();
                write!(f, "{}", parts.join(" + ").replace("+ -", "- "))
            }
            Formula::Product(parts) => match &parts[..] {
                [Formula::Number(-1), only] => write!(f, "-{}", enclosed(only)),
                _ => write!(f, "{}", Vec::from_iter(parts.iter().map(enclosed)).join("·")),
            },
            Formula::Quotient(dividend, divisor) => write!(f, "{} / {divisor}", enclosed(dividend)),
        }
    }
}

impl Reordering {
    /// What it claims, in lines to read.
    pub fn show(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (age, loops) in [("old", &self.source_loops), ("new", &self.target_loops)] {
            for CountedLoop { header, first, end, .. } in loops {
                lines.push(format!("the {age} loop {header} starts at index {first}, and goes round below {end}"));
            }
        }
        for statement in self.statements.iter().filter(|statement| !statement.matches.is_empty()) {
            let (Some(old), Some(new)) = (&statement.source_loop, &statement.target_loop) else { continue };
            let indices = Vec::from_iter(statement.to_source.iter().map(Formula::to_string)).join(", ");
            lines.push(format!("a trip of the new {new} does the work of the old {old} at the indices [{indices}]"));
        }
        lines
    }
}
