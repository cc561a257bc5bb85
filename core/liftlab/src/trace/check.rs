//! Verdicts on a trace's steps. They are computed anew each time, and never stored.

use super::{PartId, State, Trace};
use crate::check::judge_modules;
use crate::protocol::{Judgement, Outcome, Place, Verdict};
use crate::{Error, ErrorKind};

impl Trace {
    /// Judges every step of the current branch, prerequisites included, on each function that it changed.
    pub fn check(&mut self) -> Result<Vec<Judgement>, Error> {
        let mut parts: Vec<PartId> = self.ancestry(self.resolve(self.tip())).collect();
        parts.reverse();
        self.check_parts(parts)
    }

    /// Judges one step, or one part of it.
    pub fn check_step(&mut self, place: Place) -> Result<Vec<Judgement>, Error> {
        let count = self.steps.get(place.step).map_or(0, |step| step.parts.len());
        let parts = (0..count).filter(|&part| place.part.is_none_or(|chosen| chosen == part));
        match parts.map(|part| PartId { step: place.step, part }).collect::<Vec<_>>() {
            none if none.is_empty() => Err(Error::new(ErrorKind::Request, "the trace has no such step")),
            parts => self.check_parts(parts),
        }
    }

    fn check_parts(&mut self, parts: Vec<PartId>) -> Result<Vec<Judgement>, Error> {
        let mut all = Vec::new();
        for id in parts {
            let step = Some(self.part(id).title.clone());
            all.extend(self.check_part(id)?.into_iter().map(|judgement| Judgement { step: step.clone(), ..judgement }));
        }
        Ok(all)
    }

    fn check_part(&mut self, id: PartId) -> Result<Vec<Judgement>, Error> {
        let (part, whole) = (self.part(id), |verdict, summary: &str| Ok(vec![Judgement::new("", verdict, summary)]));
        let premises = part.remarks.iter().filter(|remark| remark.outcome == Outcome::Premise);
        let premises: Vec<&str> = premises.map(|remark| remark.message.as_str()).collect();
        match (&part.state, self.previous(id)) {
            (_, None) => Ok(Vec::new()),
            (State::Stage | State::Module { .. }, _) => {
                whole(Verdict::NotApplicable, "There is no IR before this stage.")
            }
            (State::Edit(edit), _) if edit.patch.is_empty() => Ok(Vec::new()),
            (State::Edit(edit), _) if !edit.certificates.is_empty() => {
                self.write_hints(id)?.iter().map(|files| files.check()).collect()
            }
            _ if !premises.is_empty() => whole(
                Verdict::Unknown,
                &format!("The checker does not model what this step takes for granted: {}.", premises.join("; ")),
            ),
            (_, Some(previous)) => {
                let read = |text: String| liftlab_ir::read(&text).ok().map(|parsed| parsed.module);
                match read(self.text_at(previous)?).zip(read(self.text_at(id)?)) {
                    Some((old, new)) => Ok(judge_modules(&old, &new)),
                    None => whole(Verdict::NotApplicable, "There is no IR before this stage."),
                }
            }
        }
    }
}
