//! IR as C, and the claim that the C means the same.

mod claim;
mod namesakes;

use liftlab_decompile::{Extent, decompile};
use liftlab_ir::Module;

pub(crate) use self::claim::{claim, settled};
use crate::protocol::{Claim, Outcome, Remark};
use crate::{Error, Program, Trace, passes};

/// A module as one C file that compiles alone.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CFile {
    pub text: String,
    /// One for each function or variable that is left out, because C cannot say it.
    pub refusals: Vec<Remark>,
}

impl CFile {
    pub(crate) fn of(module: &Module) -> Self {
        let decompiled = decompile(module, Extent::Module);
        let remark = |refusal: &liftlab_decompile::Refusal| {
            let subject = refusal.global.map_or_else(|| "something".to_owned(), |global| module.show(global));
            Remark::new("c", Outcome::Declined, &format!("{subject} is left out: {}", refusal.reason))
        };
        CFile { text: decompiled.text(), refusals: decompiled.refusals.iter().map(remark).collect() }
    }
}

impl Program {
    /// The IR as C.
    pub fn to_c(&self) -> CFile {
        CFile::of(self.module())
    }

    /// The claim that a function's C, compiled by liftlab's own front end, refines the function.
    pub fn claim_of_c(&self, function: &str) -> Result<Claim, Error> {
        Ok(claim(self.module(), passes::require_function(self.module(), function)?))
    }
}

impl Trace {
    /// The IR of the current step as C.
    pub fn to_c(&mut self) -> Result<CFile, Error> {
        let place = self.place();
        Ok(CFile::of(self.history.module_after(place)?))
    }
}
