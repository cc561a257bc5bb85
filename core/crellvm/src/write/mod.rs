//! Writing a step as a Crellvm hint.
//!
//! Crellvm's validator walks both functions in step, so it can follow only a step that keeps the control-flow graph.
//! For such a step, [`align`] pads the blocks with nops, and [`argument`] supplies the facts and rules that the walk
//! needs. Any other step is `ADMITTED`, with the obstacle as its description.

mod align;
mod argument;
mod branches;
mod loads;
mod script;
mod search;
mod spelling;
mod ties;
mod variables;

use liftlab_certificate::Certificate;
use liftlab_ir::{Module, Set, limits};

use self::align::Alignment;
use self::spelling::quoted;
use crate::extension::Extension;
use crate::read::{Hint, read_hint};
use crate::syntax::{Outline, Position};
use crate::walk::{self, Rejection};

/// Why the walk cannot follow a step.
type Obstacle = String;

const UNWRITTEN: &str = "its commands were not asked for";

/// The lists of a hint, each item as JSON.
#[derive(Default)]
struct Lists {
    nops: Vec<String>,
    commands: Vec<String>,
    /// Those at the steps that need a rule of ours, which go into our own field.
    own_rules: Vec<String>,
}

/// The hint for one function of a step, as JSON text.
///
/// The modules are the hint's own source and target files, read back, so that every value has a name. `function` is
/// spelt as they spell it, with its `@`, and `opt_name` begins with the name of the pass.
pub fn write_hint(
    source: &Module,
    target: &Module,
    function: &str,
    opt_name: &str,
    certificate: &Certificate,
) -> String {
    let (lists, obstacle) = match Alignment::new(source, target, function) {
        Err(obstacle) => (Lists::default(), Some(obstacle)),
        Ok(alignment) => match argue(&alignment, function, certificate) {
            Ok(argued) => argued,
            // What differs is worth telling even if the rest cannot be argued.
            Err(obstacle) => (spell(&alignment.outline()).unwrap_or_default(), Some(obstacle)),
        },
    };
    file(function, opt_name, certificate, &lists, obstacle)
}

/// A hint with the certificate alone, which is all that the checker reads, and costs far less to make.
pub fn write_certificate(function: &str, opt_name: &str, certificate: &Certificate) -> String {
    file(function, opt_name, certificate, &Lists::default(), Some(UNWRITTEN.to_owned()))
}

/// The hint itself, or for one from [`write_certificate`], that which [`write_hint`] would have given.
pub fn with_commands(hint: Hint, source: &Module, target: &Module) -> Hint {
    if hint.description != UNWRITTEN || hint.is_argued {
        return hint;
    }
    read_hint(&write_hint(source, target, &hint.function, &hint.pass, &hint.certificate)).unwrap_or(hint)
}

/// The whole argument, with a reason if Crellvm could not follow it.
fn argue(
    alignment: &Alignment,
    function: &str,
    certificate: &Certificate,
) -> Result<(Lists, Option<Obstacle>), Obstacle> {
    let outline = argument::outline(alignment, certificate)?;
    let lists = spell(&outline)?;
    // The argument is made piece by piece, and the pieces may not fit. A walk that would take long is left to the reader.
    match walk::walk([alignment.source.module, alignment.target.module], function, &outline, walk::WORK / 10) {
        Ok(()) | Err(Rejection::OverBudget) => {}
        Err(rejection) => return Err(rejection.to_string()),
    }
    let own = outline.own_rules();
    if own.is_empty() {
        return Ok((lists, None));
    }
    Ok((lists, Some(format!("it needs rules of liftlab's that Crellvm lacks: {}", own.join(", ")))))
}

fn too_long() -> Obstacle {
    format!("Crellvm's commands for it are past the limit of {} MiB", limits::HINT_COMMAND_BYTES >> 20)
}

/// It refuses a hint that would be too long to be read back.
fn spell(outline: &Outline) -> Result<Lists, Obstacle> {
    let mut lists = Lists::default();
    let mut bytes = 0;
    let mut add = |list: &mut Vec<String>, item: String| {
        bytes += item.len();
        list.push(item);
        if bytes > limits::HINT_COMMAND_BYTES { Err(too_long()) } else { Ok(()) }
    };
    let command = |tag: &str, payload: String| format!(r#"[["{tag}",{payload}],{{"file_name":"","line_number":0}}]"#);
    for nop in &outline.nops {
        add(&mut lists.nops, spelling::position(nop))?;
    }
    for (fact, range) in &outline.facts {
        add(&mut lists.commands, command("Propagate", spelling::propagation(fact, range)?))?;
    }
    // The rules of one step stay together, since their order matters.
    let with_own: Set<&Position> =
        outline.rules.iter().filter(|(_, rule)| !rule.is_crellvms()).map(|(at, _)| at).collect();
    for (at, rule) in &outline.rules {
        let placed = spelling::placed_rule(at, rule)?;
        if with_own.contains(at) {
            add(&mut lists.own_rules, placed)
        } else {
            add(&mut lists.commands, command("Infrule", placed))
        }?;
    }
    Ok(lists)
}

/// JSON with a line for each field and for each item of the lists. Indenting every level would make a command take
/// fifty lines.
fn file(
    function: &str,
    opt_name: &str,
    certificate: &Certificate,
    lists: &Lists,
    obstacle: Option<Obstacle>,
) -> String {
    let list = |items: &[String]| {
        if items.is_empty() { "[]".to_owned() } else { format!("[\n    {}\n  ]", items.join(",\n    ")) }
    };
    let mut extension = serde_json::to_string(&Extension::of(certificate)).expect("a certificate has a JSON form");
    if !lists.own_rules.is_empty() {
        extension.insert_str(extension.len() - 1, &format!(r#","rules":{}"#, list(&lists.own_rules)));
    }
    let fields = [
        ("module_id", quoted("liftlab")),
        ("function_id", quoted(function)),
        ("opt_name", quoted(opt_name)),
        ("return_code", quoted(if obstacle.is_none() { "ACTUAL" } else { "ADMITTED" })),
        ("description", quoted(&obstacle.unwrap_or_default())),
        ("auto_option", quoted("AUTO_DEFAULT")),
        ("postprop_option", r#"{"opt":"POSTPROP_NONE","itrnum":0}"#.to_owned()),
        ("liftlab", extension),
        ("commands", list(&lists.commands)),
        ("nop_positions", list(&lists.nops)),
    ];
    format!("{{\n{}\n}}\n", fields.map(|(key, value)| format!("  \"{key}\": {value}")).join(",\n"))
}
