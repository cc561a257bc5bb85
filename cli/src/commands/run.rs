use std::io::{self, BufRead, BufWriter, ErrorKind, IsTerminal, Stdout, Write};
use std::path::PathBuf;
use std::process::{self, ExitCode};

use liftlab::{Console, Counts, Ending, Input, InputKind, LiftOptions, Passes, Program, RunOptions};

use crate::compiling;
use crate::failure::{BAD_INPUT, Failure, remark, remark_on_assumptions};
use crate::files;
use crate::outputs::{Kind, Outputs};

const STOPPED: u8 = 125;
/// What a shell reports for a process that wrote to a pipe with no reader.
const BROKEN_PIPE: i32 = 141;

/// The first cache of many processors.
const USUAL_CACHE: &str = "32768,8,64";

const EXAMPLES: &str = "\
Examples:
  liftlab run hello.c
  liftlab run a.out --args one,two
  liftlab run gcd.ll -f gcd --args 84,-36
  liftlab run sum.ll -f sum --args i32:1:2:3,3 --fuel 1000
  liftlab run walk.c -f walk --args zeros:16384 --cache 4096,4,64 --counts counts.json

The exit status is the program's own, or 125 if it was stopped.";

/// Runs C, LLVM IR or a Linux executable in the interpreter, which stops at undefined behaviour
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// C, LLVM IR as text, an executable, any binary with -f, or `-` for standard input
    file: PathBuf,
    /// Calls this function instead of `main`, and prints its result
    #[arg(short, long, value_name = "NAME")]
    function: Option<String>,
    /// The command line of `main`, or the function's arguments: numbers, `true`, `false` or `poison`, and for pointers
    /// `null`, `text:…`, `zeros:BYTES` or an array such as `i32:1:2:3`
    #[arg(long, value_name = "A,B,…", value_delimiter = ',', allow_hyphen_values = true)]
    args: Vec<String>,
    /// Stops the program after this many instructions [default: ten thousand million]
    #[arg(long, value_name = "N")]
    fuel: Option<u64>,
    /// Stops at a misaligned access, instead of warning of the first
    #[arg(long)]
    strict_alignment: bool,
    /// Simulates one cache that evicts the line used longest ago, and reports the counts [default: 32768,8,64]
    #[arg(long, value_name = "BYTES,WAYS,LINE")]
    cache: Option<String>,
    /// Writes the instructions, branches, loads, stores, calls, misses and cycles here, as JSON
    #[arg(long, value_name = "FILE")]
    counts: Option<PathBuf>,
    #[command(flatten)]
    c: compiling::Arguments,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let mut headers = Vec::new();
    let input = arguments.c.add_headers(files::read(&arguments.file)?, &mut headers)?;
    let mut options = RunOptions::default();
    (options.function, options.fuel) = (arguments.function.clone(), arguments.fuel);
    options.arguments = if arguments.args == [""] { Vec::new() } else { arguments.args.clone() };
    options.strict_alignment = arguments.strict_alignment;
    options.cache = arguments.cache.clone().or(arguments.counts.as_ref().map(|_| USUAL_CACHE.to_owned()));
    let mut terminal =
        Terminal { out: BufWriter::new(io::stdout()), is_watched: io::stdout().is_terminal(), counts: None };
    let ending = match input.kind() {
        InputKind::Binary if options.function.is_none() => liftlab::run_executable(&input, &options, &mut terminal)?,
        InputKind::Binary => {
            options.segments = liftlab::segments(&input, &LiftOptions::default())?;
            open(&input)?.run(&options, &mut terminal)?
        }
        _ => open(&input)?.run(&options, &mut terminal)?,
    };
    terminal.flush();
    if let Some(counts) = &terminal.counts {
        report(counts, arguments, &headers)?;
    }
    match ending {
        Ending::Exited(status) => return Ok(ExitCode::from(status as u8)),
        Ending::Returned { result, arrays } => {
            for line in [result].iter().chain(&arrays).filter(|line| !line.is_empty()) {
                files::print(format!("{line}\n"))?;
            }
        }
        Ending::Stopped(report) => {
            remark("stopped", &report);
            return Ok(ExitCode::from(STOPPED));
        }
        _ => {}
    }
    Ok(ExitCode::SUCCESS)
}

/// Writes the counts to their file, or else to standard error.
fn report(counts: &Counts, arguments: &Arguments, headers: &[PathBuf]) -> Result<(), Failure> {
    let Some(path) = &arguments.counts else {
        let kinds = counts.by_kind().map(|(kind, count)| format!("{count} {kind}"));
        remark("counts", &format!("{} instructions, {}", counts.instructions, kinds.join(", ")));
        return Ok(());
    };
    let mut outputs = Outputs::new(&arguments.file, Kind::Other);
    headers.iter().for_each(|header| outputs.protect(header, Kind::Other));
    outputs.add(path, Kind::Other, format!("{:#}\n", serde_json::json!(counts)))?;
    outputs.commit()
}

fn open(input: &Input) -> Result<Program, Failure> {
    let program = match input.kind() {
        InputKind::Binary => Program::lift(input, &LiftOptions::default(), Passes::default())?,
        _ => Program::read(input, Passes::default())?,
    };
    remark_on_assumptions(&program);
    Ok(program)
}

/// The program's streams are ours. Output is flushed whenever someone could tell that it was not.
struct Terminal {
    out: BufWriter<Stdout>,
    is_watched: bool,
    counts: Option<Counts>,
}

impl Terminal {
    fn flush(&mut self) {
        end_on_error(self.out.flush());
    }
}

/// A program whose output has nowhere to go might never end by itself.
fn end_on_error(outcome: io::Result<()>) {
    match outcome {
        Ok(()) => {}
        Err(error) if error.kind() == ErrorKind::BrokenPipe => process::exit(BROKEN_PIPE),
        Err(error) => {
            Failure::of_standard_output(&error).report();
            process::exit(BAD_INPUT.into())
        }
    }
}

impl Console for Terminal {
    fn output(&mut self, bytes: &[u8]) {
        end_on_error(self.out.write_all(bytes));
        if self.is_watched && bytes.contains(&b'\n') {
            self.flush();
        }
    }

    fn error(&mut self, bytes: &[u8]) {
        self.flush();
        io::stderr().write_all(bytes).ok();
    }

    fn registers(&mut self, values: &str) {
        self.flush();
        remark("note", &format!("it returns the registers {values}, of which the first is taken for its result"));
    }

    fn counts(&mut self, counts: &Counts) {
        self.counts = Some(counts.clone());
    }

    fn warning(&mut self, report: &str) {
        self.flush();
        remark("warning", report);
    }

    fn input(&mut self) -> Vec<u8> {
        self.flush();
        let mut input = io::stdin().lock();
        let bytes = input.fill_buf().unwrap_or_default().to_vec();
        input.consume(bytes.len());
        bytes
    }
}
