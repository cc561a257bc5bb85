use liftlab::Passes;
use liftlab::protocol::{OptionInfo, OptionKind, PassInfo};

use crate::failure::Failure;
use crate::files;

/// Lists the passes and their options
#[derive(clap::Args)]
pub struct Arguments {
    /// Prints the list as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let passes = Passes::default().describe();
    if arguments.json {
        return files::print(serde_json::to_string_pretty(&passes).expect("the table has a JSON form") + "\n");
    }
    files::print(passes.iter().map(entry).collect::<Vec<_>>().join("\n"))
}

fn entry(pass: &PassInfo) -> String {
    let mut lines = vec![pass.name.clone(), format!("    {}", pass.summary)];
    if !pass.prerequisites.is_empty() {
        lines.push(format!("    Runs {} first, where needed.", pass.prerequisites.join(", ")));
    }
    let width = pass.options.iter().map(|option| spelling(option).len()).max().unwrap_or(0);
    for option in &pass.options {
        let default = option.default.as_ref().map(|value| format!(" [default: {value}]")).unwrap_or_default();
        lines.push(format!("      {:width$}  {}{default}", spelling(option), option.summary));
    }
    lines.join("\n") + "\n"
}

fn spelling(option: &OptionInfo) -> String {
    match &option.kind {
        OptionKind::Flag => option.name.clone(),
        OptionKind::Integer => format!("{}=N", option.name),
        OptionKind::Choice(choices) => format!("{}={}", option.name, choices.join("|")),
        _ => format!("{}=NAME", option.name),
    }
}
