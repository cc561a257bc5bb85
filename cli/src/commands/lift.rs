use std::num::ParseIntError;
use std::path::{Path, PathBuf};

use liftlab::{Input, LiftOptions, Program, Trace};

use crate::failure::Failure;
use crate::outputs::{Kind, Outputs};
use crate::{compiling, files, pipeline};

const EXAMPLES: &str = "\
Examples:
  liftlab lift sum.o -f sum -p 'loop-unroll<count=4>'
  liftlab lift sum.o --emit c
  liftlab lift sum.o --prototype 'int sum(const int *a, long n)'
  echo '2e 95 82 80' | liftlab lift - --arch riscv64 --stage state";

/// Lifts machine code to LLVM IR, runs passes on it, and prints it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// An ELF, Mach-O, COFF or PE file, raw code, or either as hex or another dump; `-` for standard input
    file: PathBuf,
    /// The guest of raw code
    #[arg(long, value_name = "GUEST")]
    arch: Option<String>,
    /// Loads the code at this address
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    base: Option<u64>,
    /// Lifts only this function. May be repeated
    #[arg(short, long = "function", value_name = "NAME|0xADDRESS")]
    functions: Vec<String>,
    /// How far to lift
    #[arg(long, value_enum, default_value_t = Stage::Recovered)]
    stage: Stage,
    /// Takes the likeliest signatures and frames, which read better and may be wrong
    #[arg(long)]
    guess: bool,
    /// Takes signatures from a declaration in C, such as 'int sum(int *, long)', or from a header
    #[arg(long, value_name = "TEXT|FILE")]
    prototype: Option<String>,
    #[command(flatten)]
    c: compiling::Arguments,
    #[command(flatten)]
    pipeline: pipeline::Arguments,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Stage {
    /// IR over one global for each field of the CPU state
    State,
    /// Ordinary functions in SSA form
    Recovered,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let input = files::read(&arguments.file)?;
    let mut options = LiftOptions::default();
    options.guest = arguments.arch.clone();
    options.base = arguments.base;
    options.functions = arguments.functions.clone();
    options.guess = arguments.guess;
    options.stage = match arguments.stage {
        Stage::State => liftlab::Stage::State,
        Stage::Recovered => liftlab::Stage::Recovered,
    };
    let mut outputs = Outputs::new(&arguments.file, Kind::Other);
    let mut headers = Vec::new();
    match &arguments.prototype {
        // A declaration has brackets, and a file's name seldom does.
        Some(text) if text.contains('(') && !Path::new(text).is_file() => {
            options
                .take_prototypes(&arguments.c.add_headers(Input::new("prototype.h", text.as_str())?, &mut headers)?)?;
        }
        Some(path) => {
            outputs.protect(Path::new(path), Kind::Other);
            options.take_prototypes(&arguments.c.add_headers(files::read(Path::new(path))?, &mut headers)?)?;
        }
        None => {}
    }
    for header in headers {
        outputs.protect(&header, Kind::Other);
    }
    arguments.pipeline.run(
        outputs,
        &[],
        |passes| Program::lift(&input, &options, passes),
        |passes| Trace::lift(&input, &options, passes),
    )
}

fn address(text: &str) -> Result<u64, ParseIntError> {
    match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16),
        None => text.parse(),
    }
}
