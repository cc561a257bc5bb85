//! Reading a hint file, ours or another compiler's.
//!
//! Crellvm's facts become guesses in the certificate. Its rules are only looked at for the ghosts that they introduce.

use std::collections::BTreeMap;
use std::fmt;

use liftlab_ir::OrderedMap;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use crate::extension::{Extension, VERSION};
use crate::{Certificate, Fact, Term};

/// No more guesses than this are made from one ghost's values on each side.
const PER_GHOST: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    /// With its `@`.
    pub function: String,
    pub pass: String,
    pub certificate: Certificate,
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
    top.field("return_code")?.one_of(&["ACTUAL", "ADMITTED", "FAIL"])?;
    if let Some(option) = top.optional("auto_option") {
        option.one_of(&["AUTO_DEFAULT", "AUTO_GVN", "AUTO_SROA", "AUTO_LICM", "AUTO_INSTCOMBINE"])?;
    }
    top.field("postprop_option")?.field("opt")?.one_of(&["POSTPROP_NONE", "POSTPROP_GVN"])?;
    top.field("postprop_option")?.field("itrnum")?.integer()?;
    top.each_item("nop_positions", nops, |nop| nop.position())?;
    let mut guesses = Guesses::default();
    top.each_item("commands", commands, |command| {
        guesses.command(&command.item(0)?)?;
        command.item(1)?.field("file_name")?.text()?;
        command.item(1)?.field("line_number")?.integer().map(drop)
    })?;
    let certificate = top.optional("liftlab").map_or_else(|| Ok(guesses.certificate()), |field| extension(&field))?;
    Ok(Hint { function, pass, certificate })
}

fn parse(text: &str) -> Result<Json> {
    serde_json::from_str(text).map_err(|error| {
        let fault = error.to_string().split(" at line ").next().unwrap_or_default().to_owned();
        HintError::NotJson { line: error.line(), column: error.column(), fault }
    })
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

/// A part of the file.
struct At<'a> {
    json: &'a Json,
    path: String,
}

impl<'a> At<'a> {
    fn expected<T>(&self, what: &str) -> Result<T> {
        let found = match self.json {
            Json::Array(_) => "a list".to_owned(),
            Json::Object(_) => "an object".to_owned(),
            scalar => scalar.to_string().chars().take(60).collect(),
        };
        Err(HintError::Malformed { path: self.path.clone(), fault: format!("expected {what}, but found {found}") })
    }

    fn field(&self, name: &str) -> Result<At<'a>> {
        let Some(fields) = self.json.as_object() else { return self.expected("an object") };
        let missing =
            || HintError::Malformed { path: self.path.clone(), fault: format!("the field `{name}` is missing") };
        Ok(At { json: fields.get(name).ok_or_else(missing)?, path: format!("{}.{name}", self.path) })
    }

    fn optional(&self, name: &str) -> Option<At<'a>> {
        self.field(name).ok().filter(|field| !field.json.is_null())
    }

    fn item(&self, index: usize) -> Result<At<'a>> {
        let Some(json) = self.json.get(index) else {
            return self.expected(&format!("a list of at least {} items", index + 1));
        };
        Ok(At { json, path: format!("{}[{index}]", self.path) })
    }

    fn items(&self) -> Result<Vec<At<'a>>> {
        let Some(items) = self.json.as_array() else { return self.expected("a list") };
        (0..items.len()).map(|index| self.item(index)).collect()
    }

    /// Visits the items that were taken out of a field. Without any, the field is missing or is no list.
    fn each_item(
        &self,
        name: &str,
        items: Option<Vec<&RawValue>>,
        mut visit: impl FnMut(&At) -> Result<()>,
    ) -> Result<()> {
        let Some(items) = items else { return self.field(name)?.expected("a list") };
        items.iter().enumerate().try_for_each(|(index, item)| {
            visit(&At { json: &parse(item.get())?, path: format!("{}.{name}[{index}]", self.path) })
        })
    }

    fn text(&self) -> Result<&'a str> {
        self.json.as_str().map_or_else(|| self.expected("a string"), Ok)
    }

    /// Crellvm's reader takes one in quotes too.
    fn integer(&self) -> Result<i64> {
        self.json.as_i64().or_else(|| self.json.as_str()?.parse().ok()).map_or_else(|| self.expected("an integer"), Ok)
    }

    fn one_of(&self, tags: &[&str]) -> Result<&'a str> {
        let found = self.json.as_str().filter(|tag| tags.contains(tag));
        found.map_or_else(|| self.expected(&format!("one of {}", tags.join(", "))), Ok)
    }

    /// The tag and the payload of `["Tag", payload]`.
    fn variant(&self, tags: &[&str]) -> Result<(&'a str, At<'a>)> {
        Ok((self.item(0)?.one_of(tags)?, self.item(1)?))
    }

    /// Whether this scope is the source.
    fn is_source(&self) -> Result<bool> {
        Ok(self.one_of(&["Source", "Target"])? == "Source")
    }

    fn position(&self) -> Result<()> {
        self.field("scope")?.is_source()?;
        self.field("block_name")?.text()?;
        match self.field("instr_index")?.variant(&["Command", "Phinode"])? {
            ("Command", command) => command.field("index")?.integer().and(command.field("register_name")?.text()),
            (_, phi) => phi.field("prev_block_name")?.text(),
        }
        .map(drop)
    }

    fn range(&self) -> Result<()> {
        if self.json == "Global" {
            return Ok(());
        }
        let (tag, ends) = self.variant(&["Bounds", "BoundSet"])?;
        let lasts = if tag == "Bounds" { vec![ends.item(1)?] } else { ends.item(1)?.items()? };
        ends.item(0)?.position().and_then(|()| lasts.iter().try_for_each(At::position))
    }

    fn register(&self) -> Result<Operand> {
        let name = self.field("name")?.text()?.to_owned();
        Ok(match self.field("tag")?.one_of(&["Physical", "Previous", "Ghost"])? {
            "Physical" => Operand::Register(name),
            "Ghost" => Operand::Ghost(name),
            _ => Operand::Other,
        })
    }

    fn expression(&self) -> Result<Operand> {
        let (tag, payload) = self.variant(&["Var", "Const", "Insn", "Rhs"])?;
        Ok(match (tag, payload.json[0].as_str()) {
            ("Var", _) => payload.register()?,
            ("Const", Some("ConstInt")) => {
                let literal = payload.item(1)?;
                let width = literal.field("int_type")?.variant(&["IntType"])?.1.integer()?;
                Operand::Constant(format!("i{width} {}", literal.field("int_value")?.integer()?))
            }
            ("Insn", Some("LoadInst")) => match payload.item(1)?.field("ptrvalue")?.variant(&["Id", "ConstVal"])? {
                ("Id", pointer) if let Operand::Register(name) = pointer.register()? => Operand::Load(name),
                _ => Operand::Other,
            },
            ("Rhs", _) => payload.item(0)?.register().and(payload.item(1)?.is_source()).map(|_| Operand::Other)?,
            _ => payload.item(0)?.text().map(|_| Operand::Other)?,
        })
    }
}

/// As much of an expression as a guess can use.
#[derive(Clone, PartialEq)]
enum Operand {
    Register(String),
    Ghost(String),
    Constant(String),
    /// What this register points to.
    Load(String),
    Other,
}

#[derive(Default)]
struct Guesses {
    /// Something of the source, and what may refine it.
    direct: Vec<(Operand, Operand)>,
    /// What each ghost stands for in the source, and in the target.
    ghosts: OrderedMap<String, [Vec<Operand>; 2]>,
}

impl Guesses {
    fn command(&mut self, command: &At) -> Result<()> {
        let (tag, payload) = command.variant(&["Propagate", "Infrule"])?;
        if tag == "Infrule" {
            let rule = payload.item(0)?.position().and_then(|()| payload.item(1))?;
            if let ("IntroGhost", fields) = (rule.item(0)?.text()?, rule.item(1)?) {
                let (ghost, witness) = (
                    Operand::Ghost(fields.field("g")?.field("name")?.text()?.to_owned()),
                    fields.field("x")?.expression()?,
                );
                self.less_defined(witness.clone(), ghost.clone(), true);
                self.less_defined(ghost, witness, false);
            }
            return Ok(());
        }
        payload.field("propagate_range")?.range()?;
        match payload.field("propagate")?.variant(&[
            "Lessdef",
            "Noalias",
            "Diffblock",
            "Unique",
            "Private",
            "Maydiff",
        ])? {
            ("Lessdef", fact) => {
                let (left, right) = (fact.field("lhs")?.expression()?, fact.field("rhs")?.expression()?);
                self.less_defined(left, right, fact.field("scope")?.is_source()?);
            }
            ("Maydiff", register) => drop(register.register()?),
            (_, fact) => drop(fact.field("scope")?.is_source()?),
        }
        Ok(())
    }

    fn less_defined(&mut self, left: Operand, right: Operand, in_source: bool) {
        let (list, operand) = match (left, right, in_source) {
            (old, Operand::Ghost(ghost), true) => (&mut self.ghosts.entry(ghost).or_default()[0], old),
            (Operand::Ghost(ghost), new, false) => (&mut self.ghosts.entry(ghost).or_default()[1], new),
            (old, new, _) => return self.direct.push((old, new)),
        };
        if list.len() < PER_GHOST && !list.contains(&operand) {
            list.push(operand);
        }
    }

    fn certificate(&self) -> Certificate {
        let linked = self
            .ghosts
            .values()
            .flat_map(|[olds, news]| olds.iter().flat_map(move |old| news.iter().map(move |new| (old, new))));
        let mut certificate = Certificate::default();
        for (old, new) in self.direct.iter().map(|(old, new)| (old, new)).chain(linked) {
            let new = match new {
                Operand::Register(name) => Term::Target(name.clone()),
                Operand::Constant(text) => Term::Constant(text.clone()),
                _ => continue,
            };
            match old {
                Operand::Register(name) => certificate.replaced.push((name.clone(), new)),
                Operand::Load(pointer) => {
                    certificate.anywhere.push(Fact::Refines(Term::Stored(pointer.clone(), String::new()), new))
                }
                _ => {}
            }
        }
        certificate
    }
}
