use std::path::PathBuf;

use crate::failure::Failure;
use crate::files;

/// Turns a trace into a link, or shows its steps
#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Prints a trace's link, a URL with everything after `#`
    #[command(after_help = "Example:\n  liftlab trace link sum.json --site https://example.org/lab/")]
    Link {
        /// A trace file or a link, or `-` for standard input
        #[arg(value_name = "FILE")]
        source: PathBuf,
        /// Where the playground is served
        #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:8080/")]
        site: String,
    },
    /// Prints what a step produced when the trace was made
    #[command(after_help = "Example:\n  liftlab trace show sum.json --step 1")]
    Show {
        /// A trace file or a link, or `-` for standard input
        #[arg(value_name = "FILE|URL")]
        source: PathBuf,
        /// Step 0 is the input. The default is the last step
        #[arg(long, value_name = "N")]
        step: Option<usize>,
    },
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    match &arguments.command {
        Command::Link { source, site } => files::print(files::read_trace(source)?.to_link(site)? + "\n"),
        Command::Show { source, step } => files::print(files::read_trace(source)?.text_after(*step)?),
    }
}
