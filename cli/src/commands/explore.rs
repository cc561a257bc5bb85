use std::fmt::Write;
use std::path::PathBuf;

use liftlab::protocol::{Exploration, ExploreOptions, Fork, OtherSide, Path, Unwinding};
use liftlab::{Input, InputKind, LiftOptions, Passes, Program};

use crate::compiling;
use crate::failure::{Failure, remark_on_assumptions};
use crate::files;

/// The report shows no more of a path's blocks than this.
const SHOWN_BLOCKS: usize = 24;

const EXAMPLES: &str = "\
Examples:
  liftlab explore parse.c -f parse
  liftlab explore password-mips -f 0x4000f0
  liftlab explore sum.ll -f sum --unwind 4 --json";

/// Finds an input for each path through a function
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// C, LLVM IR as text, a binary, or `-` for standard input
    file: PathBuf,
    /// The function [default: the only one]
    #[arg(short, long, value_name = "NAME|0xADDRESS")]
    function: Option<String>,
    /// The guest of raw code
    #[arg(long, value_name = "GUEST")]
    arch: Option<String>,
    /// Reports at most this many paths
    #[arg(long, value_name = "N", default_value_t = ExploreOptions::default().paths)]
    paths: usize,
    /// Cuts a path off after this many branches that the input decides
    #[arg(long, value_name = "N", default_value_t = ExploreOptions::default().depth)]
    depth: usize,
    /// Cuts a path off when the input makes a loop repeat, or a function call itself, more often than this
    #[arg(long, value_name = "N", default_value_t = ExploreOptions::default().unwind)]
    unwind: u32,
    /// Gives each pointer argument a buffer with this many elements
    #[arg(long, value_name = "N", default_value_t = ExploreOptions::default().buffer)]
    buffer: usize,
    /// Prints the paths as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    c: compiling::Arguments,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let (input, mut options) = (arguments.c.read(&arguments.file)?, ExploreOptions::default());
    (options.paths, options.depth) = (arguments.paths, arguments.depth);
    (options.unwind, options.buffer) = (arguments.unwind, arguments.buffer);
    let (program, function) = open(&input, arguments, &mut options)?;
    remark_on_assumptions(&program);
    let found = program.explore(&function.map_or_else(|| only_function(&program), Ok)?, &options)?;
    match arguments.json {
        true => files::print(format!("{:#}\n", serde_json::json!(found))),
        false => files::print_report(&report(&found)),
    }
}

/// The IR, and the name there of the function that was asked for.
fn open(
    input: &Input,
    arguments: &Arguments,
    options: &mut ExploreOptions,
) -> Result<(Program, Option<String>), Failure> {
    if input.kind() != InputKind::Binary && arguments.arch.is_none() {
        return Ok((Program::read(input, Passes::default())?, arguments.function.clone()));
    }
    let mut lifting = LiftOptions::default();
    (lifting.guest, lifting.functions) = (arguments.arch.clone(), arguments.function.iter().cloned().collect());
    options.segments = liftlab::segments(input, &lifting)?;
    Ok(Program::lift_with_callees(input, &lifting, Passes::default())?)
}

pub(super) fn only_function(program: &Program) -> Result<String, Failure> {
    let module = program.module();
    let names: Vec<String> = module.functions().map(|function| module.show(function)).collect();
    match &names[..] {
        [] => Err(Failure::new("the input defines no function")),
        [only] => Ok(only.clone()),
        [first, rest @ ..] => {
            Err(Failure::new(format_args!("the input defines {first} and {} more; name one with -f", rest.len())))
        }
    }
}

fn report(
    Exploration { function, paths, complete, never_taken, unwinding, gaps, assumptions, .. }: &Exploration,
) -> String {
    let mut text = String::new();
    for (number, path) in (1..).zip(paths) {
        write_path(&mut text, number, path, function);
        text.push('\n');
    }
    let count = if paths.len() == 1 { "1 path".to_owned() } else { format!("{} paths", paths.len()) };
    let extent = if *complete { "There are no others." } else { "There may be others." };
    let unwinding = match unwinding {
        Unwinding::Holds => "holds",
        Unwinding::Fails => "fails",
        Unwinding::Unknown => "is undecided",
    };
    _ = writeln!(text, "@{function}: {count}. {extent} The unwinding assertion {unwinding}.");
    never_taken.iter().for_each(|(from, to)| _ = writeln!(text, "  No input takes the edge from {from} to {to}."));
    gaps.iter().chain(assumptions).for_each(|line| _ = writeln!(text, "  {line}"));
    text
}

fn write_path(text: &mut String, number: usize, path: &Path, function: &str) {
    let Path { input, summary, blocks, more_blocks, branches, .. } = path;
    _ = writeln!(text, "path {number} {summary}");
    input.iter().for_each(|line| _ = writeln!(text, "  {line}"));
    let shown = &blocks[..blocks.len().min(SHOWN_BLOCKS)];
    let rest = Some(blocks.len() + more_blocks - shown.len()).filter(|&rest| rest > 0);
    _ = writeln!(
        text,
        "  through {}{}",
        shown.join(" "),
        rest.map(|rest| format!(" and {rest} more")).unwrap_or_default()
    );
    for Fork { function: owner, block, condition, other, .. } in branches {
        let place = if owner == function { block.clone() } else { format!("{block} of @{owner}") };
        let other = match other {
            OtherSide::Path(index) => format!("else path {}", index + 1),
            OtherSide::Infeasible => "always".to_owned(),
            OtherSide::Undecided => "else undecided".to_owned(),
            OtherSide::NotTried => "else not tried".to_owned(),
        };
        _ = writeln!(text, "  at {place}: {condition}  ({other})");
    }
}
