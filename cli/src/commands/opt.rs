use std::path::PathBuf;

use liftlab::{InputKind, Program, Trace};

use crate::compiling;
use crate::failure::Failure;
use crate::outputs::{Kind, Outputs};
use crate::{files, pipeline};

const EXAMPLES: &str = "\
Examples:
  liftlab opt sum.c -p 'mem2reg,loop-unroll<count=4;remainder=epilog>'
  liftlab opt product.c -p 'loop-tile<size=32>' --emit c
  liftlab opt sum.ll -p 'loop-unroll<full>' -f sum -o out.ll --hints hints --trace sum.json";

/// Compiles C or reads LLVM IR, runs passes on it, and prints the IR
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// C, LLVM IR as text, or `-` for standard input
    file: PathBuf,
    /// Transforms only this function. May be repeated
    #[arg(short, long = "function", value_name = "NAME")]
    functions: Vec<String>,
    #[command(flatten)]
    pipeline: pipeline::Arguments,
    /// Changes nothing. LLVM's `opt` needs it to write text
    #[arg(short = 'S')]
    as_text: bool,
    #[command(flatten)]
    c: compiling::Arguments,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let mut headers = Vec::new();
    let input = arguments.c.add_headers(files::read(&arguments.file)?, &mut headers)?;
    // IR is also read out of Markdown, whose other text would be lost.
    let is_fenced = input.text().is_some_and(|text| text.lines().any(|line| line.trim_start().starts_with("```")));
    let is_plain_ir = input.kind() == InputKind::Ir && !is_fenced;
    let mut outputs = Outputs::new(&arguments.file, if is_plain_ir { Kind::Ir } else { Kind::Other });
    for header in headers {
        outputs.protect(&header, Kind::Other);
    }
    arguments.pipeline.run(
        outputs,
        &arguments.functions,
        |passes| Program::read(&input, passes),
        |passes| Trace::read(&input, passes),
    )
}
