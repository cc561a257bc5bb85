//! What a pass is given, and how it reports.

use liftlab_certificate::{Assumption, Certificate};
use liftlab_ir::{Block, Editor, Global, Inst, Map, Module};
use serde::{Deserialize, Serialize};

use crate::Options;
use crate::pass::LoopFilter;
use crate::survey::Survey;

/// One pass at work on one function.
pub struct Context<'a> {
    pub edit: &'a mut Editor,
    pub function: Global,
    pub options: &'a Options,
    /// The header of the one loop that the user chose. A pass that gives that loop another header notes it here.
    pub focus: Option<Block>,
    /// `None` unless a certificate is wanted.
    pub certificate: Option<Certificate>,
    /// Of a pass over the whole module: the functions that have another certificate than the rest.
    pub(crate) certificates_apart: Map<Global, Certificate>,
    /// Whether the certificate is to list the values that the editor saw replaced. A pass that gives one source value
    /// several counterparts, by copying it, turns this off.
    pub certifies_replacements: bool,
    /// Whether the function now uses memory, or keeps pointers, where its attributes and its callers' may deny it.
    pub(crate) uses_more_memory: bool,
    /// Whether a user has asked for this very pass on this one function, and will step through it. Remarks may then go
    /// into detail that would swamp those of a module.
    pub(crate) explains: bool,
    /// Of a prerequisite: the loops that the pass after it wants closed and rotated, if not all.
    pub(crate) rotates_only: Option<LoopFilter>,
    pub(crate) survey: &'a mut Survey,
    pub(crate) remarks: Vec<Remark>,
}

/// Why a pass leaves something alone, in words that teach.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub message: String,
    /// The instructions at fault, as they are printed.
    pub culprits: Vec<String>,
}

impl Refusal {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), culprits: Vec::new() }
    }

    pub fn blaming(mut self, module: &Module, culprit: Inst) -> Self {
        self.culprits.push(module.show_inst(culprit));
        self
    }

    pub(crate) fn after(self, opening: &str) -> Self {
        Self { message: format!("{opening}{}", self.message), ..self }
    }

    /// Refuses at the first of some instructions against which there is a reason: "it holds …".
    pub(crate) fn if_any(
        module: &Module,
        insts: impl IntoIterator<Item = Inst>,
        reason: impl Fn(Inst) -> Option<&'static str>,
    ) -> Result<(), Refusal> {
        let found = insts.into_iter().find_map(|inst| Some((inst, reason(inst)?)));
        found.map_or(Ok(()), |(inst, reason)| Err(Refusal::new(format!("it holds {reason}")).blaming(module, inst)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Applied,
    Declined,
    /// A test of legality failed, and the option `force` skipped it.
    Forced,
    /// Something that the pass takes for granted of this input.
    Assumed,
    /// Something that it takes for granted of any input.
    Premise,
}

/// What a pass did to a function or loop, or why it did not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    pub outcome: Outcome,
    /// With its `@`. Empty if the pass took the whole module.
    pub function: String,
    /// If it speaks of several functions, all of them, without their `@`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub functions: Vec<String>,
    /// The header of the loop, with its `%`.
    #[serde(rename = "loop")]
    pub header: Option<String>,
    pub message: String,
    /// The instructions at fault, as they are printed.
    pub culprits: Vec<String>,
}

impl Remark {
    /// One about the module as a whole.
    pub fn new(outcome: Outcome, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { outcome, function: String::new(), functions: Vec::new(), header: None, message, culprits: Vec::new() }
    }
}

impl Context<'_> {
    /// Says that the function now turns a pointer into a number, which is to capture it, in LLVM's sense.
    pub(crate) fn exposes_pointers(&mut self) {
        let parameters = &self.edit.function(self.function).attributes.params;
        self.uses_more_memory |= parameters.iter().any(|&set| self.edit.has_attribute(set, "captures"));
    }

    /// Adds a remark as it stands, for a pass over the whole module.
    #[doc(hidden)]
    pub fn say(&mut self, remark: Remark) {
        self.remarks.push(remark);
    }

    /// Says what must hold of any input for the pass to keep its behaviour, to the user and in the certificate.
    #[doc(hidden)]
    pub fn premises(&mut self, assumptions: &[Assumption]) {
        for assumption in assumptions {
            self.say(Remark::new(Outcome::Premise, assumption.to_string()));
        }
        self.certify(|_, certificate| certificate.assumptions.extend_from_slice(assumptions));
    }

    /// Gives one function another certificate than the rest, for a pass over the whole module.
    #[doc(hidden)]
    pub fn certify_apart(&mut self, function: Global, certificate: Certificate) {
        self.certificates_apart.insert(function, certificate);
    }

    /// Says what was done to the function, or to the loop with this header.
    pub fn applied(&mut self, header: Option<Block>, message: impl Into<String>) {
        self.remark(Outcome::Applied, header, Refusal::new(message));
    }

    /// Says why the function, or the loop with this header, is left alone.
    pub fn declined(&mut self, header: Option<Block>, refusal: Refusal) {
        self.remark(Outcome::Declined, header, refusal);
    }

    /// Says what an analysis found, and at which instructions.
    pub(crate) fn found(&mut self, finding: Refusal) {
        self.remark(Outcome::Applied, None, finding);
    }

    /// Says that the function has nothing for the pass, if it is the only one. Of many, most have nothing.
    pub(crate) fn found_nothing(&mut self, message: impl Into<String>) {
        if self.survey.has_one_function() {
            self.declined(None, Refusal::new(message));
        }
    }

    /// Says what the pass takes for granted.
    pub fn assumed(&mut self, premise: impl Into<String>) {
        self.remark(Outcome::Assumed, None, Refusal::new(premise));
    }

    /// Says which test of legality was skipped.
    pub fn forced(&mut self, header: Option<Block>, refusal: Refusal) {
        self.remark(Outcome::Forced, header, refusal.after("forced, although "));
    }

    /// Passes on the result of a test of legality, unless the user has forced the pass.
    pub fn unless_forced(&mut self, header: Option<Block>, legality: Result<(), Refusal>) -> Result<(), Refusal> {
        match legality {
            Err(refusal) if self.options.flag("force") => {
                self.forced(header, refusal);
                Ok(())
            }
            _ => legality,
        }
    }

    /// Says how it went with the loop whose header had this name.
    pub(crate) fn report(&mut self, header: String, result: Result<String, Refusal>) {
        match result {
            Ok(message) => self.push_remark(Outcome::Applied, Some(header), Refusal::new(message)),
            Err(refusal) => self.push_remark(Outcome::Declined, Some(header), refusal),
        }
    }

    fn remark(&mut self, outcome: Outcome, header: Option<Block>, text: Refusal) {
        self.push_remark(outcome, header.map(|header| self.edit.show(header)), text);
    }

    fn push_remark(&mut self, outcome: Outcome, header: Option<String>, Refusal { message, culprits }: Refusal) {
        self.say(Remark { function: self.edit.show(self.function), header, culprits, ..Remark::new(outcome, message) });
    }

    /// Adds to the certificate, if one is wanted.
    pub fn certify(&mut self, add: impl FnOnce(&Module, &mut Certificate)) {
        if let Some(certificate) = &mut self.certificate {
            add(self.edit, certificate);
        }
    }
}

/// `1 phi`, `2 phis`.
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}
