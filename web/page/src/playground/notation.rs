//! Showing IR as C, and checking that C.

use liftlab::protocol::{Answer, Claim, Command, Job, Judgement, Notation, Reply, Verdict};

use super::Playground;

impl Playground {
    pub fn switch_notation(&self) {
        let Some(shown) = self.scene.borrow().as_ref().map(|scene| scene.outline.comparison.notation) else { return };
        let notation = if shown == Notation::C { Notation::Ir } else { Notation::C };
        self.perform(Command::Notation { notation });
    }

    /// The verdict on the C of the function that is shown. It ends the check of any earlier one.
    pub async fn judge_c(&self) -> Judgement {
        let unknown = |why: &str| Judgement::new("", Verdict::Unknown, why);
        let claim = match self.engine.send(Command::ClaimOfC).await {
            Ok(Reply::Claim(Some(Claim::Settled(judgement)))) => return *judgement,
            Ok(Reply::Claim(Some(claim))) => claim,
            _ => return unknown("This step has no IR to judge it against."),
        };
        self.c_checker.cancel();
        match self.c_checker.perform(&Job::Judge(vec![claim])).await {
            Ok(Answer::Judgements(mut judgements)) if !judgements.is_empty() => judgements.swap_remove(0),
            _ => unknown("The checker stopped without an answer."),
        }
    }
}
