//! The `liftlab` command: arguments, files and exit statuses. The work is done by the `liftlab` crate.

mod commands;
mod compiling;
mod failure;
mod files;
mod outputs;
mod pipeline;
mod threads;

use std::env;
use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EXAMPLES: &str = "\
Examples:
  liftlab opt sum.c -p 'loop-unroll<count=4>'
  liftlab lift sum.o -p 'loop-unroll<count=2>' --hints hints --trace sum.json
  liftlab trace link sum.json";

/// Lifts machine code to LLVM IR and transforms it, with a proof hint for each step.
#[derive(Parser)]
#[command(name = "liftlab", version, after_help = EXAMPLES, max_term_width = 110)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Opt(commands::opt::Arguments),
    Lift(commands::lift::Arguments),
    Run(commands::run::Arguments),
    Check(commands::check::Arguments),
    Explore(commands::explore::Arguments),
    Analyze(commands::analyze::Arguments),
    Trace(commands::trace::Arguments),
    Lab(commands::lab::Arguments),
    Passes(commands::passes::Arguments),
    Completions(commands::completions::Arguments),
}

fn main() -> ExitCode {
    run(Arguments::parse_from(env::args_os().map(with_two_dashes)).command).unwrap_or_else(|failure| failure.report())
}

/// LLVM's `opt` takes `-passes=…`, which would otherwise be `-p` with the pipeline `asses=…`.
fn with_two_dashes(argument: OsString) -> OsString {
    match argument.to_str() {
        Some(text) if text == "-passes" || text.starts_with("-passes=") => format!("-{text}").into(),
        _ => argument,
    }
}

fn run(command: Command) -> Result<ExitCode, failure::Failure> {
    match command {
        Command::Run(arguments) => return commands::run::run(&arguments),
        Command::Check(arguments) => return commands::check::run(&arguments),
        Command::Opt(arguments) => commands::opt::run(&arguments)?,
        Command::Lift(arguments) => commands::lift::run(&arguments)?,
        Command::Explore(arguments) => commands::explore::run(&arguments)?,
        Command::Analyze(arguments) => commands::analyze::run(&arguments)?,
        Command::Trace(arguments) => commands::trace::run(&arguments)?,
        Command::Lab(arguments) => commands::lab::run(&arguments)?,
        Command::Passes(arguments) => commands::passes::run(&arguments)?,
        Command::Completions(arguments) => commands::completions::run(&arguments)?,
    }
    Ok(ExitCode::SUCCESS)
}
