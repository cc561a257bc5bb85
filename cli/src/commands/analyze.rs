use std::path::PathBuf;

use liftlab::{Dependences, Input, InputKind, LiftOptions, Passes, Program};

use super::explore::only_function;
use crate::compiling;
use crate::failure::Failure;
use crate::files;

const EXAMPLES: &str = "\
Examples:
  liftlab analyze stencil.c --show dependences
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
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let program = open(&arguments.c.read(&arguments.file)?, arguments)?;
    let function = arguments.function.clone().map_or_else(|| only_function(&program), Ok)?;
    let found = match arguments.show {
        Analysis::Dependences => program.dependences(&function)?,
    };
    match arguments.json {
        true => files::print(format!("{:#}\n", serde_json::json!(found))),
        false => files::print_report(&report(&found)),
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
    for skipped in &found.skipped {
        text += &format!("Not analysed: {}, since {}\n", skipped.header, skipped.reason);
    }
    if text.is_empty() { "No loop has a dependence.\n".to_owned() } else { text }
}
