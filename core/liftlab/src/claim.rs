//! Judging a claim. Nothing here may reach the lifter or the passes, which the page's checker is built without.

use liftlab_check::FunctionInModule;
use liftlab_crellvm::Hint;
use liftlab_ir::Module;

use crate::by_rules;
use crate::check::{Checks, judge};
use crate::passes::find_function;
use crate::protocol::{Claim, Judgement, Verdict};

impl Claim {
    /// A judgement for each function that the claim is about. Texts that cannot be read give `unknown`.
    pub fn judge(&self) -> Vec<Judgement> {
        self.judge_within(1)
    }

    /// The same with so many times the usual allowance for proofs.
    pub(crate) fn judge_within(&self, budget: u32) -> Vec<Judgement> {
        let judgements = match self {
            Claim::Hinted { source, target, hint } => judge_hinted(source, target, hint, budget),
            Claim::Bare { source, target, function } => judge_bare(source, target, function.as_deref(), budget),
            Claim::Settled(judgement) => Ok(vec![Judgement::clone(judgement)]),
        };
        judgements.unwrap_or_else(|why| vec![Judgement::new("", Verdict::Unknown, &why)])
    }

    /// One judgement, by Crellvm's walk alone.
    pub(crate) fn judge_by_rules(&self, budget: u32) -> Judgement {
        match self {
            Claim::Hinted { source, target, hint } => walk_hinted(source, target, hint, budget)
                .unwrap_or_else(|why| Judgement::new("", Verdict::Unknown, &why)),
            Claim::Bare { function, .. } => by_rules::without_a_hint(function.as_deref().unwrap_or_default()),
            Claim::Settled(judgement) => Judgement::clone(judgement),
        }
    }
}

fn walk_hinted(source: &str, target: &str, hint: &str, budget: u32) -> Result<Judgement, String> {
    let (old, new) = (read(source, "before")?, read(target, "after")?);
    let hint = liftlab_crellvm::with_commands(read_hint(hint)?, &old, &new);
    Ok(by_rules::judge(&old, &new, &hint, budget))
}

fn read_hint(text: &str) -> Result<Hint, String> {
    liftlab_crellvm::read_hint(text).map_err(|fault| format!("The hint cannot be read: {fault}."))
}

fn judge_hinted(source: &str, target: &str, hint: &str, budget: u32) -> Result<Vec<Judgement>, String> {
    let (old, new) = (read(source, "before")?, read(target, "after")?);
    let hint = read_hint(hint)?;
    Ok(vec![judge(
        subject(&old, &hint.function, "before")?,
        subject(&new, &hint.function, "after")?,
        Some(&hint),
        budget,
    )])
}

fn judge_bare(source: &str, target: &str, function: Option<&str>, budget: u32) -> Result<Vec<Judgement>, String> {
    let (old, new) = (read(source, "before")?, read(target, "after")?);
    Ok(match function {
        Some(name) => vec![judge(subject(&old, name, "before")?, subject(&new, name, "after")?, None, budget)],
        None => {
            let checks = Checks::of_modules(old, new);
            (0..checks.count()).flat_map(|index| checks.judge(index, budget)).collect()
        }
    })
}

fn read(text: &str, side: &str) -> Result<Module, String> {
    let unreadable = |fault| format!("The text {side} the step cannot be read: {fault}.");
    Ok(crate::input::read_ir(text).map_err(unreadable)?.module)
}

fn subject<'m>(module: &'m Module, name: &str, side: &str) -> Result<FunctionInModule<'m>, String> {
    let missing = || format!("The text {side} the step does not define @{}.", name.trim_start_matches('@'));
    Ok(FunctionInModule { module, function: find_function(module, name).ok_or_else(missing)? })
}
