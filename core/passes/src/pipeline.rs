//! Reading and writing pipelines: `name,name<key=value;flag>`. LLVM's `function(…)` and the like may stand round any part.

use std::fmt;

use liftlab_ir::{Diagnostic, closest_name};

use crate::pass::Transform;
use crate::{Options, Pass, llvm};

/// A pass with its options. It prints with every default spelt out, and reads back as itself.
#[derive(Clone, Debug)]
pub struct Invocation<Run = Transform> {
    pub pass: Pass<Run>,
    pub options: Options,
}

impl<Run> From<Pass<Run>> for Invocation<Run> {
    fn from(pass: Pass<Run>) -> Self {
        Self { options: Options::defaults(pass.options), pass }
    }
}

impl fmt::Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.pass.name, self.options)
    }
}

/// Reads a pipeline of these passes. The span of an error is in `text`.
pub fn parse_pipeline(text: &str, passes: &[Pass]) -> Result<Vec<Invocation>, Diagnostic> {
    let list = ["--passes=", "-passes="].iter().find_map(|flag| text.trim().strip_prefix(flag)).unwrap_or(text);
    let (mut invocations, mut open) = (Vec::new(), Vec::new());
    for mut piece in pieces(list, ',') {
        while let Some((adaptor, rest)) = piece.split_once('(').filter(|(adaptor, _)| is_adaptor(adaptor)) {
            open.push(adaptor);
            piece = rest.trim_start();
        }
        while let Some(rest) = piece.strip_suffix(')') {
            open.pop().ok_or_else(|| error_at(text, &piece[rest.len()..], "this `)` closes nothing".into()))?;
            piece = rest.trim_end();
        }
        if !piece.is_empty() && !llvm::is_idle(piece) {
            invocations.push(parse_invocation(text, piece, passes)?);
        }
    }
    match open.pop() {
        Some(adaptor) => Err(error_at(text, adaptor, "its `(` is not closed".into())),
        None => Ok(invocations),
    }
}

/// These say what LLVM is to run a pass on. Each of ours knows that itself.
fn is_adaptor(name: &str) -> bool {
    let name = name.split('<').next().unwrap_or_default().trim();
    ["module", "cgscc", "function", "loop", "loop-mssa"].contains(&name)
}

/// The trimmed parts between separators that are outside angle brackets and quotes, but for empty ones.
fn pieces(text: &str, separator: char) -> Vec<&str> {
    let (mut quoted, mut bracketed) = (false, false);
    let splits = |character: char| {
        match character {
            '"' => quoted = !quoted,
            '<' | '>' if !quoted => bracketed = character == '<',
            _ => {}
        }
        character == separator && !quoted && !bracketed
    };
    text.split(splits).map(str::trim).filter(|piece| !piece.is_empty()).collect()
}

/// An error about `part`, which is a slice of `text`.
fn error_at(text: &str, part: &str, message: String) -> Diagnostic {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    Diagnostic::new(start..start + part.len(), message)
}

fn suggestion(name: &str, known: &[&str]) -> String {
    let ending = || known.iter().copied().find(|candidate| candidate.ends_with(&format!("-{name}")));
    match closest_name(name, known.iter().copied()).or_else(ending) {
        Some(near) => format!("did you mean `{near}`?"),
        None if known.is_empty() => "it has none".to_owned(),
        None => format!("there are {}", known.join(", ")),
    }
}

fn parse_invocation(text: &str, piece: &str, passes: &[Pass]) -> Result<Invocation, Diagnostic> {
    let (name, options) = match piece.split_once('<') {
        None => (piece, ""),
        Some((name, rest)) => {
            let unclosed = || error_at(text, piece, "the options of this pass do not end with `>`".into());
            (name.trim_end(), rest.strip_suffix('>').ok_or_else(unclosed)?)
        }
    };
    let Some(&pass) = passes.iter().find(|pass| pass.name == name) else {
        let names: Vec<_> = passes.iter().map(|pass| pass.name).collect();
        let nearest = llvm::nearest(name).map(|ours| format!("that is LLVM's, and the nearest here is `{ours}`"));
        let help = nearest.unwrap_or_else(|| suggestion(name, &names));
        return Err(error_at(text, name, format!("there is no pass `{name}`")).with_help(help));
    };
    let mut invocation = Invocation::from(pass);
    let mut options = pieces(options, ';');
    options.retain(|option| !llvm::is_idle_option(name, option));
    if !options.is_empty() {
        invocation.options.choose_no_arguments(pass.options);
    }
    for option in options {
        let (key, value) =
            option.split_once('=').map_or((option, None), |(key, value)| (key.trim(), Some(value.trim())));
        let Some(spec) = pass.options.iter().find(|spec| spec.name == key) else {
            let names: Vec<_> = pass.options.iter().map(|spec| spec.name).collect();
            return Err(
                error_at(text, key, format!("`{name}` has no option `{key}`")).with_help(suggestion(key, &names))
            );
        };
        invocation.options.set(spec, value).map_err(|takes| {
            let help = option.contains(',').then(|| "options are separated by `;`".to_owned());
            error_at(text, option, format!("`{key}` takes {takes}")).with_help(help)
        })?;
    }
    Ok(invocation)
}
