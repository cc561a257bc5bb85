//! The lifter's stages, in this crate's terms.

use liftlab_c::DataModel;
use liftlab_guests::GUESTS;
use liftlab_ir::{Diagnostic, Editor, Global, Module, closest_name};
use liftlab_lift::{ByFunction, Function, Gap, LiftError, Lifted};
use liftlab_load::{Binary, Container, FunctionSymbol, LoadError};
use liftlab_machine::Guest;
use liftlab_machine::prototype::Prototypes;
use liftlab_passes::{Settings, Step, run_informed};
use liftlab_recover::{PASSES, Policy, Recovery, Run, recover_by_function};

use crate::format::{Beliefs, StoredSetting};
use crate::passes::remarks_of;
use crate::protocol::{Loading, Outcome, Remark};
use crate::{Error, ErrorKind, Input, InputKind};

pub(crate) const BYTES: &str = "bytes";
pub(crate) const STATE_IR: &str = "state IR";

/// What to lift, and how far.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LiftOptions {
    /// The guest of raw code, such as `riscv64`. Without one it is told from the bytes.
    pub guest: Option<String>,
    /// Where to load the code, instead of at the file's own addresses.
    pub base: Option<u64>,
    /// Names, or addresses with `0x`. None means every function.
    pub functions: Vec<String>,
    pub stage: Stage,
    /// Takes the likeliest signatures and frames where the binary does not say, instead of keeping all that may matter.
    pub guess: bool,
    /// Declarations in C, which give the signatures of the functions that they name. The last may lack its `;`.
    pub prototypes: Option<String>,
    pub(crate) prototype_setting: StoredSetting,
}

impl LiftOptions {
    /// Takes the prototypes from a header, with what [`Input::with_headers`] has found for it.
    pub fn take_prototypes(&mut self, header: &Input) -> Result<(), Error> {
        self.prototypes = Some(header.text().ok_or_else(|| header.not_a(InputKind::C))?.to_owned());
        self.prototype_setting = StoredSetting::of(header.setting());
        Ok(())
    }

    pub(crate) fn beliefs(&self) -> Beliefs {
        Beliefs { exact: !self.guess, prototypes: self.prototypes.clone(), setting: self.prototype_setting.clone() }
    }

    pub(crate) fn believing(self, beliefs: &Beliefs) -> Self {
        LiftOptions {
            guess: !beliefs.exact,
            prototypes: beliefs.prototypes.clone(),
            prototype_setting: beliefs.setting.clone(),
            ..self
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// IR over one global for each field of the CPU state.
    State,
    /// Ordinary functions in SSA form.
    #[default]
    Recovered,
}

/// Each way into the lifter tests this constant itself, so that without the lifter nothing refers to its code.
pub(crate) const HAS_LIFTER: bool = cfg!(feature = "compiler");

pub(crate) fn no_lifter() -> Error {
    Error::request("this build of liftlab has no lifter")
}

pub(crate) fn load(input: &Input, guest: Option<&str>, base: Option<u64>) -> Result<(Binary, Vec<Remark>), Error> {
    if !HAS_LIFTER {
        return Err(no_lifter());
    }
    let options = liftlab_load::Options { guests: GUESTS, guest: guest.map(find_guest).transpose()?, base };
    let binary = liftlab_lift::open(input.bytes(), &options).map_err(|error| explain(input, error))?;
    let remarks = binary.notes.iter().map(|note| Remark::new(BYTES, Outcome::Assumed, note)).collect();
    Ok((binary, remarks))
}

pub(crate) fn guest_names() -> Vec<String> {
    if !HAS_LIFTER {
        return Vec::new();
    }
    liftlab_guests::machines().map(|guest| guest.name.to_owned()).collect()
}

/// Whether the input is refused only because its guest cannot be guessed.
pub(crate) fn lacks_a_guest(input: &Input) -> bool {
    let open = || liftlab_lift::open(input.bytes(), &liftlab_load::Options::among(GUESTS));
    HAS_LIFTER && input.kind() == InputKind::Binary && matches!(open(), Err(LoadError::NoGuestFits { .. }))
}

/// `None` for a file that fixes both its guest and its addresses.
pub(crate) fn loading(binary: &Binary, base: Option<String>) -> Option<Loading> {
    if binary.container == Container::Executable && !binary.is_guest_open {
        return None;
    }
    Some(Loading {
        guest: binary.guest.name.to_owned(),
        base,
        address: format!("{:#x}", binary.sections.first().map_or(0, |section| section.address)),
        is_guest_open: binary.is_guest_open,
        guests: guest_names(),
        notes: binary.notes.clone(),
    })
}

/// What a pass of the recovery does.
pub(crate) fn describe_recovery_step(name: &str) -> Option<&'static str> {
    if !HAS_LIFTER {
        return None;
    }
    PASSES.iter().find(|pass| pass.name == name).map(|pass| pass.summary)
}

fn find_guest(name: &str) -> Result<&'static Guest, Error> {
    liftlab_guests::named(name).ok_or_else(|| {
        let near = closest_name(name, liftlab_guests::machines().map(|guest| guest.name));
        let help = near.map_or_else(
            || format!("the guests are {}", guest_names().join(", ")),
            |near| format!("did you mean {near}?"),
        );
        Error::request(format!("there is no guest `{name}`; {help}"))
    })
}

fn explain(input: &Input, error: LoadError) -> Error {
    let is_ir = |text: &str| text.lines().any(|line| line.starts_with("define ") || line.starts_with("; ModuleID"));
    match (error, input.text()) {
        (_, Some(text)) if matches!(input.kind(), InputKind::Trace | InputKind::C | InputKind::Log) || is_ir(text) => {
            input.not_a(InputKind::Binary)
        }
        (LoadError::Text { line, column, message }, Some(text)) => {
            let start: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
            let at = start + text[start..].chars().take(column - 1).map(char::len_utf8).sum::<usize>();
            Error::in_text(&Diagnostic::new(at..at, message), input.name(), text)
        }
        (error @ LoadError::NoGuestFits { .. }, _) => Error::input(error).advising("name one with --arch"),
        (error, _) => Error::input(error),
    }
}

fn explain_lifting(error: LiftError) -> Error {
    match error {
        LiftError::NoFunctions => Error::input(error).advising("give the address of one with -f"),
        LiftError::TooLarge(_) => Error::input(error).advising("choose functions with -f"),
        _ => Error::input(error),
    }
}

pub(crate) fn find_function(binary: &Binary, name: &str) -> Result<FunctionSymbol, Error> {
    // Names come as a user types them, or as the IR prints them.
    let bare = name.trim_start_matches('@').trim_matches('"');
    let address =
        binary.find_function(name).or_else(|| binary.find_function(bare)).or_else(|| binary.resolver_of(bare));
    let symbol = address.and_then(|address| binary.function_from(address));
    symbol.ok_or_else(|| Error::no_function(bare, binary.functions.iter().map(|symbol| &*symbol.name)))
}

/// An ifunc stands for its resolver, and for the functions that this chooses from.
fn entries(binary: &Binary, names: &[String]) -> Result<Vec<u64>, Error> {
    let mut entries = Vec::new();
    for name in names {
        let symbol = find_function(binary, name)?;
        entries.push(symbol.address);
        if binary.resolver_of(name.trim_start_matches('@').trim_matches('"')).is_some() {
            entries.extend(liftlab_lift::choices_of(binary, &symbol));
        }
    }
    Ok(entries)
}

/// The named functions, or all if none is named, in order of address.
pub(crate) fn disassemble(binary: &Binary, names: &[String]) -> Result<Vec<Function>, Error> {
    if !HAS_LIFTER {
        return Err(no_lifter());
    }
    let functions = liftlab_lift::discover(binary, &entries(binary, names)?).map_err(explain_lifting)?;
    Ok(functions.into_values().collect())
}

pub(crate) fn state_ir(binary: &Binary, names: &[String], limit: u64) -> Result<(Module, Lifted, Vec<Remark>), Error> {
    if !HAS_LIFTER {
        return Err(no_lifter());
    }
    let (module, lifted) =
        liftlab_lift::lift_within(binary, &entries(binary, names)?, limit).map_err(explain_lifting)?;
    let remarks = lifted.gaps.iter().map(remark_on).collect();
    Ok((module, lifted, remarks))
}

/// Lifts and recovers function by function, and keeps no history.
pub(crate) fn recovered_ir(
    binary: &Binary,
    names: &[String],
    beliefs: &Beliefs,
    limit: u64,
) -> Result<(Editor, Vec<Remark>), Error> {
    if !HAS_LIFTER {
        return Err(no_lifter());
    }
    let (lifter, lifted) = ByFunction::new(binary, &entries(binary, names)?, limit).map_err(explain_lifting)?;
    let (editor, steps) = recover_by_function(lifter, &plan(binary, &lifted, beliefs)?);
    Ok((editor, lifted.gaps.iter().map(remark_on).chain(steps.iter().flat_map(remarks_of)).collect()))
}

fn plan<'a>(binary: &'a Binary, lifted: &'a Lifted, beliefs: &Beliefs) -> Result<Recovery<'a>, Error> {
    let policy = if beliefs.exact { Policy::Exact } else { Policy::Guess };
    Ok(Recovery::plan_knowing(binary, lifted, policy, &given_prototypes(binary, beliefs)?))
}

/// A header may declare much that the binary lacks. If it has nothing at all, a name is misspelt.
fn given_prototypes(binary: &Binary, beliefs: &Beliefs) -> Result<Prototypes, Error> {
    let Some(written) = &beliefs.prototypes else { return Ok(Prototypes::new()) };
    let text = if written.trim_end().ends_with(')') { format!("{written}\n;") } else { written.clone() };
    let pointer_bytes = binary.guest.word_bytes();
    let long_bytes = if binary.guest.triple.contains("windows") { 4 } else { pointer_bytes };
    let model = DataModel { pointer_bytes, long_bytes };
    let prototypes = liftlab_c::prototypes("prototype", &text, &beliefs.setting.restored(), model)
        .map_err(|mistakes| Error::in_c(&mistakes, &text))?;

    let known = binary.symbols.iter().map(|symbol| &*symbol.name).chain(binary.functions.iter().map(|it| &*it.name));
    match prototypes.keys().next() {
        None => Err(Error::request("no prototype is given; one looks like `int sum(int *, long)`")),
        Some(first) if !known.clone().any(|name| prototypes.contains_key(name)) => {
            Err(Error::no_function(first, known))
        }
        Some(_) => Ok(prototypes),
    }
}

pub(crate) fn recover(
    edit: &mut Editor,
    binary: &Binary,
    lifted: &Lifted,
    beliefs: &Beliefs,
    history: bool,
) -> Result<Vec<Step<Run>>, Error> {
    if !HAS_LIFTER {
        return Err(no_lifter());
    }
    let recovery = plan(binary, lifted, beliefs)?;
    let settings = Settings { history, certify: history, ..Settings::default() };
    let run = |&pass| run_informed(edit, pass, &recovery, &settings).map_err(|it| Error::new(ErrorKind::Internal, it));
    PASSES.iter().map(run).collect()
}

fn remark_on(gap: &Gap) -> Remark {
    let message = format!("at {:#x}: {}", gap.address, gap.why);
    Remark { function: Some(gap.function.clone()), ..Remark::new(STATE_IR, Outcome::Declined, &message) }
}

/// Whether a function is lifted and not recovered: it has no parameters, and marks each guest instruction.
pub(crate) fn is_state_ir(module: &Module, function: Global) -> bool {
    let Some(marker) = module.find_global("newpc").filter(|&marker| !module.has_body(marker)) else { return false };
    let calls_marker = |inst| module.as_call(inst).is_some_and(|call| call.callee == marker.into());
    module.args(function).is_empty() && module.body(function).any(calls_marker)
}
