//! The passes that a pipeline can name, and running one of them.

use liftlab_ir::{Editor, Global, Module, Numbering, Printer, referenced_globals};
use liftlab_passes::{self as passes, Invocation, OptionSpec, PASSES, Pass, PassError, Settings};

use crate::protocol::{OptionInfo, OptionKind, Outcome, PassInfo, Remark};
use crate::{Error, ErrorKind};

/// A table of passes. The default has the built-in ones.
#[derive(Clone, Debug)]
pub struct Passes(Vec<Pass>);

impl Default for Passes {
    fn default() -> Self {
        Passes(PASSES.to_vec())
    }
}

impl Passes {
    /// Adds a pass, in place of any of the same name. It gets undo, hints and traces like the built-in ones.
    pub fn register(&mut self, pass: Pass) {
        self.0.retain(|other| other.name != pass.name);
        self.0.push(pass);
    }

    pub fn describe(&self) -> Vec<PassInfo> {
        let describe = |pass: &Pass| PassInfo {
            name: pass.name.to_owned(),
            summary: pass.summary.to_owned(),
            prerequisites: pass.prerequisites.iter().map(|&name| name.to_owned()).collect(),
            options: pass.options.iter().map(describe_option).collect(),
        };
        self.0.iter().map(describe).collect()
    }

    pub(crate) fn parse(&self, pipeline: &str) -> Result<Vec<Invocation>, Error> {
        passes::parse_pipeline(pipeline, &self.0)
            .map_err(|fault| Error::in_text(&fault, "pipeline", pipeline).of_kind(ErrorKind::Request))
    }

    /// The options of a pass, spelt out as a trace has them, that are worth a place in a list of steps: those that
    /// are not at their default, and a number if there is nothing else to say.
    pub(crate) fn notable_options(&self, spelling: &str) -> Vec<String> {
        let Some((name, options)) = spelling.strip_suffix('>').and_then(|rest| rest.split_once('<')) else {
            return Vec::new();
        };
        let specs = self.0.iter().filter(|pass| pass.name == name).flat_map(|pass| pass.options).map(describe_option);
        let defaults: Vec<(String, OptionKind)> =
            specs.filter_map(|option| Some((format!("{}={}", option.name, option.default?), option.kind))).collect();
        let has_flag = options.split(';').any(|option| !option.contains('='));
        let is_notable = |option: &&str| match defaults.iter().find(|(default, _)| default == option) {
            Some((_, kind)) => *kind == OptionKind::Integer && !has_flag,
            None => true,
        };
        options.split(';').filter(is_notable).map(str::to_owned).collect()
    }
}

fn describe_option(spec: &OptionSpec) -> OptionInfo {
    let (kind, default) = match spec.kind {
        passes::OptionKind::Flag => (OptionKind::Flag, None),
        passes::OptionKind::Number { default, .. } => (OptionKind::Integer, Some(default.to_string())),
        passes::OptionKind::Choice(choices) => {
            let choices: Vec<String> = choices.iter().map(|&choice| choice.to_owned()).collect();
            let default = choices.first().cloned();
            (OptionKind::Choice(choices), default)
        }
        _ => (OptionKind::Name, None),
    };
    OptionInfo { name: spec.name.to_owned(), summary: spec.help.to_owned(), kind, default }
}

/// Runs a pass after its prerequisites. With `history` the steps can be undone, are certified, and are verified.
pub(crate) fn run(
    editor: &mut Editor,
    invocation: &Invocation,
    functions: &[String],
    history: bool,
) -> Result<Vec<passes::Step>, Error> {
    let functions = require_functions(editor, functions)?;
    let settings = Settings { functions, history, certify: history, verify: history };
    passes::run(editor, invocation, &settings).map_err(|error| match error {
        PassError::InvalidResult { .. } => Error::new(ErrorKind::Internal, error),
        _ => Error::request(error),
    })
}

pub(crate) fn remarks_of<Run>(step: &passes::Step<Run>) -> impl Iterator<Item = Remark> {
    step.remarks.iter().map(|remark| {
        let outcome = match remark.outcome {
            passes::Outcome::Applied => Outcome::Applied,
            passes::Outcome::Declined => Outcome::Declined,
            passes::Outcome::Forced => Outcome::Forced,
            passes::Outcome::Assumed => Outcome::Assumed,
            passes::Outcome::Premise => Outcome::Premise,
        };
        Remark {
            function: remark.function.strip_prefix('@').map(str::to_owned),
            functions: remark.functions.clone(),
            header: remark.header.clone(),
            culprits: remark.culprits.clone(),
            ..Remark::new(step.invocation.pass.name, outcome, &remark.message)
        }
    })
}

/// A function's name as it is printed, without the `@`.
pub(crate) fn function_name(module: &Module, function: Global) -> String {
    module.show(function)[1..].to_owned()
}

pub(crate) fn find_function(module: &Module, name: &str) -> Option<Global> {
    module.find_global(name).filter(|&global| module.has_body(global))
}

/// The same, or an error that suggests a near name.
pub(crate) fn require_function(module: &Module, name: &str) -> Result<Global, Error> {
    find_function(module, name).ok_or_else(|| {
        let known: Vec<String> = module.functions().map(|function| function_name(module, function)).collect();
        Error::no_function(name.trim_start_matches('@'), known.iter().map(String::as_str))
    })
}

pub(crate) fn require_functions(module: &Module, names: &[String]) -> Result<Vec<Global>, Error> {
    names.iter().map(|name| require_function(module, name)).collect()
}

/// A function with all that it refers to, under the names that it has in the view.
pub(crate) fn excerpt(module: &Module, function: &str) -> Result<String, Error> {
    let needed = referenced_globals(module, &[require_function(module, function)?]);
    Ok(Printer::new(module, Numbering::Stable).excerpt(&needed).text)
}

/// The functions that two modules both define, and that differ in their text or in what they declare of their callees.
pub(crate) fn changed_functions(before: &Module, after: &Module) -> Vec<String> {
    let text = |module, function| Printer::new(module, Numbering::Consecutive).function_alone(function).text;
    let mut changed = Vec::new();
    for function in after.functions() {
        let name = function_name(after, function);
        if find_function(before, &name).is_some_and(|old| text(before, old) != text(after, function)) {
            changed.push(name);
        }
    }
    changed
}
