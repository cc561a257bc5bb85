use std::path::PathBuf;

use liftlab::protocol::{self, Findings};
use liftlab::{Dependences, Input, InputKind, LiftOptions, Passes, Program};

use super::explore::only_function;
use crate::compiling;
use crate::failure::Failure;
use crate::files;

const EXAMPLES: &str = "\
Examples:
  liftlab analyze stencil.c --show dependences
  liftlab analyze sum.c --show liveness --round 1
  liftlab analyze product.o -f multiply --show dependences --json";

/// Prints what an analysis knows of a function
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// C, LLVM IR as text, a binary, or `-` for standard input
    file: PathBuf,
    /// The function [default: the only one]
    #[arg(short, long, value_name = "NAME")]
    function: Option<String>,
    /// The analysis
    #[arg(long, value_name = "WHAT")]
    show: Analysis,
    /// Stops liveness, frontiers or constants after this many rounds, and marks what the last has changed
    #[arg(long, value_name = "N")]
    round: Option<usize>,
    /// Prints it as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    c: compiling::Arguments,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Analysis {
    /// Each two accesses to one place of which one writes, with the trips between them
    Dependences,
    /// The values that are still to be read, at the start and the end of each block
    Liveness,
    /// The dominance frontier of each block
    Frontiers,
    /// The values that are the same in every run, and the blocks that no run reaches
    Constants,
    /// How each value changes from trip to trip, and how often each loop goes round
    Recurrences,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let program = open(&arguments.c.read(&arguments.file)?, arguments)?;
    let function = arguments.function.clone().map_or_else(|| only_function(&program), Ok)?;
    let analysis = match arguments.show {
        Analysis::Dependences | Analysis::Recurrences if arguments.round.is_some() => {
            return Err(Failure::new("only liveness, frontiers and constants have rounds"));
        }
        Analysis::Dependences => {
            let found = program.dependences(&function)?;
            return if arguments.json {
                print_json(serde_json::json!(found))
            } else {
                files::print_report(&report(&found))
            };
        }
        Analysis::Liveness => protocol::Analysis::Liveness,
        Analysis::Frontiers => protocol::Analysis::Frontiers,
        Analysis::Constants => protocol::Analysis::Constants,
        Analysis::Recurrences => protocol::Analysis::Recurrences,
    };
    let found = program.analyze(&function, analysis, arguments.round)?;
    if arguments.json { print_json(serde_json::json!(found)) } else { files::print_report(&list(&found)) }
}

fn print_json(found: serde_json::Value) -> Result<(), Failure> {
    files::print(format!(
        "{found:#}
"
    ))
}

/// A block's facts begin at the margin, and those of its values are indented under them.
fn list(found: &Findings) -> String {
    let (mut text, mut block) = (String::new(), None);
    for fact in &found.facts {
        let is_first = block.replace(&fact.block) != Some(&fact.block);
        if is_first && fact.instruction.is_some() {
            text += &format!(
                "{}:
",
                fact.block
            );
        }
        let (indent, colon) = if fact.instruction.is_some() { ("  ", "") } else { ("", ":") };
        let change = if fact.is_marked { "  (changed)" } else { "" };
        text += &format!(
            "{indent}{}{colon} {}{change}
",
            fact.subject, fact.text
        );
    }
    match (found.round, found.last_round) {
        _ if text.is_empty() => "The function has no loop.
"
        .to_owned(),
        (_, 0) => text,
        (round, last) if round == last => format!(
            "{text}The fixed point, after round {last}.
"
        ),
        (round, last) => format!(
            "{text}After round {round} of {last}.
"
        ),
    }
}

fn open(input: &Input, arguments: &Arguments) -> Result<Program, Failure> {
    if input.kind() != InputKind::Binary {
        return Ok(Program::read(input, Passes::default())?);
    }
    let mut lifting = LiftOptions::default();
    lifting.functions.extend(arguments.function.clone());
    Ok(Program::lift(input, &lifting, Passes::default())?)
}

fn report(found: &Dependences) -> String {
    let (mut text, mut loops) = (String::new(), None);
    for dependence in &found.dependences {
        if loops.replace(&dependence.loops) != Some(&dependence.loops) {
            text += &format!("In {}:\n", dependence.loops.join(", "));
        }
        text += &format!("  {:6}  {}\n", dependence.kind, dependence.summary);
    }
    if found.dependences.is_empty() && found.skipped.is_empty() {
        text += "No loop has a dependence.
";
    }
    for summary in &found.loops {
        text += &format!(
            "{} {}
",
            summary.header, summary.summary
        );
    }
    text
}
