//! What a pass is given, and how it reports.

use liftlab_hints::Certificate;
use liftlab_ir::{Block, Editor, Global, Inst, Module};
use serde::{Deserialize, Serialize};

use crate::Options;

/// One pass at work on one function.
pub struct Context<'a> {
    pub edit: &'a mut Editor,
    pub function: Global,
    pub options: &'a Options,
    /// The header of the one loop that the user chose. A pass that gives that loop another header notes it here.
    pub focus: Option<Block>,
    /// `None` unless a certificate is wanted.
    pub certificate: Option<Certificate>,
    /// Whether the certificate is to list the values that the editor saw replaced. A pass that gives one source value
    /// several counterparts, by copying it, turns this off.
    pub certifies_replacements: bool,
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Applied,
    Declined,
}

/// What a pass did to a function or loop, or why it did not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    pub outcome: Outcome,
    /// With its `@`.
    pub function: String,
    /// The header of the loop, with its `%`.
    #[serde(rename = "loop")]
    pub header: Option<String>,
    pub message: String,
    /// The instructions at fault, as they are printed.
    pub culprits: Vec<String>,
}

impl Context<'_> {
    /// Says what was done to the function, or to the loop with this header.
    pub fn applied(&mut self, header: Option<Block>, message: impl Into<String>) {
        self.remark(Outcome::Applied, header, Refusal::new(message));
    }

    /// Says why the function, or the loop with this header, is left alone.
    pub fn declined(&mut self, header: Option<Block>, refusal: Refusal) {
        self.remark(Outcome::Declined, header, refusal);
    }

    fn remark(&mut self, outcome: Outcome, header: Option<Block>, Refusal { message, culprits }: Refusal) {
        let (function, header) = (self.edit.show(self.function), header.map(|header| self.edit.show(header)));
        self.remarks.push(Remark { outcome, function, header, message, culprits });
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
