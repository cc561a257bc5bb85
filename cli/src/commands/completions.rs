use clap::CommandFactory;
use clap_complete::Shell;

use crate::failure::Failure;
use crate::files;

/// Prints a script that completes liftlab's arguments in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(liftlab completions bash)")]
pub struct Arguments {
    shell: Shell,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut crate::Arguments::command(), "liftlab", &mut script);
    files::print(script)
}
