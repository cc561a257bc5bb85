//! Reading a hint file, ours or another compiler's.

mod commands;
mod guesses;
mod json;
mod terms;

use std::collections::BTreeMap;
use std::fmt;

use serde_json::Value as Json;
use serde_json::value::RawValue;

use self::json::{At, parse};
use crate::extension::{Extension, VERSION};
use crate::syntax::Outline;
use liftlab_certificate::Certificate;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    /// With its `@`.
    pub function: String,
    pub pass: String,
    pub certificate: Certificate,
    /// `ACTUAL`, `ADMITTED` or `FAIL`.
    pub return_code: String,
    pub description: String,
    /// Whether it says that its rules carry it: it is `ACTUAL`, or has rules of ours.
    pub(crate) is_argued: bool,
    pub(crate) outline: Outline,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HintError {
    /// `path` is like `$.commands[3][0]`.
    Malformed {
        path: String,
        fault: String,
    },
    NotJson {
        line: usize,
        column: usize,
        fault: String,
    },
    Newer {
        found: u64,
        known: u64,
    },
}

impl fmt::Display for HintError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Malformed { path, fault } => write!(f, "at {path}: {fault}"),
            Self::NotJson { line, column, fault } => write!(f, "{line}:{column}: this is not JSON: {fault}"),
            Self::Newer { found, known } => {
                write!(f, "at $.liftlab.version: {found} is from a newer liftlab; this one reads up to {known}")
            }
        }
    }
}

impl std::error::Error for HintError {}

type Result<T> = std::result::Result<T, HintError>;

/// Only one command at a time is a tree of JSON, which takes forty times the room of its text.
pub fn read_hint(text: &str) -> Result<Hint> {
    let Ok(mut fields) = serde_json::from_str::<BTreeMap<String, &RawValue>>(text) else {
        return At { json: &parse(text)?, path: "$".to_owned() }.expected("an object");
    };
    let mut take_items = |name: &str| {
        let items: Vec<&RawValue> = serde_json::from_str(fields.get(name)?.get()).ok()?;
        fields.remove(name).map(|_| items)
    };
    let (nops, commands) = (take_items("nop_positions"), take_items("commands"));
    let rest = fields.into_iter().map(|(name, value)| Ok((name, parse(value.get())?))).collect::<Result<_>>()?;
    let top = At { json: &Json::Object(rest), path: "$".to_owned() };
    let (function, pass) = (top.field("function_id")?.text()?.to_owned(), top.field("opt_name")?.text()?.to_owned());
    top.field("module_id")?.text()?;
    let return_code = top.field("return_code")?.one_of(&["ACTUAL", "ADMITTED", "FAIL"])?.to_owned();
    let description = top.optional("description").and_then(|field| field.json.as_str()).unwrap_or_default().to_owned();
    if let Some(option) = top.optional("auto_option") {
        option.one_of(&["AUTO_DEFAULT", "AUTO_GVN", "AUTO_SROA", "AUTO_LICM", "AUTO_INSTCOMBINE"])?;
    }
    top.field("postprop_option")?.field("opt")?.one_of(&["POSTPROP_NONE", "POSTPROP_GVN"])?;
    top.field("postprop_option")?.field("itrnum")?.integer()?;
    let mut outline = Outline::default();
    top.each_item("nop_positions", nops, |nop| nop.position().map(|position| outline.nops.push(position)))?;
    top.each_item("commands", commands, |command| {
        command.item(0)?.add_command_to(&mut outline)?;
        command.item(1)?.field("file_name")?.text()?;
        command.item(1)?.field("line_number")?.integer().map(drop)
    })?;
    let mut is_argued = return_code == "ACTUAL";
    let certificate = match top.optional("liftlab") {
        Some(field) => extension(&field)?,
        None => guesses::certificate(&outline),
    };
    if let Some(rules) = top.optional("liftlab").and_then(|field| field.optional("rules")) {
        for rule in rules.items()? {
            outline.rules.push(rule.placed_rule()?);
        }
        is_argued = return_code != "FAIL";
    }
    Ok(Hint { function, pass, certificate, return_code, description, is_argued, outline })
}

fn extension(field: &At) -> Result<Certificate> {
    let version = field.field("version")?;
    match version.json.as_u64() {
        Some(found) if found > VERSION => return Err(HintError::Newer { found, known: VERSION }),
        Some(1..) => {}
        _ => return version.expected("a version number"),
    }
    let read: Extension = serde_path_to_error::deserialize(field.json).map_err(|error| {
        let path = format!("{}.{}", field.path, error.path());
        HintError::Malformed { path: path.trim_end_matches('.').to_owned(), fault: error.inner().to_string() }
    })?;
    Ok(read.certificate)
}
