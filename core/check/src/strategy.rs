//! The order of a check: a proof by shape, one by simulation or in the certificate's stages, one under its interface
//! and assumptions, then generated runs, then circuits for floats and bounded unrolling.

use liftlab_certificate::{Assumption, Certificate};
use liftlab_ir::Set;

use crate::budget::{self, Allowance};
use crate::exports::is_linked_alike;
use crate::following::{Callees, Followed};
use crate::interface::{self, Indices};
use crate::proof::reordering::{self, Flaw};
use crate::proof::{self, Bounded, Floats};
use crate::symbolic::Unmodelled;
use crate::testing::{self, Bench, Difference, Input, Terms};
use crate::{
    Condition, Explanation, Finding, FunctionInModule, Obstacle, Verdict, context, library, reshaping, shown, stages,
};

/// Does the target refine the source? Both must have bodies, in modules that have been verified.
pub fn check(source: FunctionInModule, target: FunctionInModule, certificate: Option<&Certificate>) -> Finding {
    check_within(source, target, certificate, 1, &|_| None)
}

/// Makes up a certificate for a source and a target. It is believed no more than any other.
pub type Guesser<'a> = dyn Fn([FunctionInModule; 2]) -> Option<Certificate> + 'a;

/// The same, with each proof's allowance multiplied by `factor`. Where no certificate speaks of the loops and their
/// names give no proof, `guess` is asked for one.
pub fn check_within(
    source: FunctionInModule,
    target: FunctionInModule,
    certificate: Option<&Certificate>,
    factor: u32,
    guess: &Guesser,
) -> Finding {
    let nothing = Certificate::default();
    let plainer = shown::without_shown_promises([source, target]);
    let subjects = [source, target].map(|subject| match &plainer {
        Some(module) if std::ptr::eq(subject.module, target.module) => FunctionInModule { module, ..subject },
        _ => subject,
    });
    let mut check = Check {
        subjects,
        certificate: certificate.unwrap_or(&nothing),
        allowance: budget::proof(shown::conduct::latches(target)).times(factor),
        factor,
        guess,
        explanation: Explanation::Nothing,
    };
    let finding = check.judge();
    Finding { explanation: check.explanation, ..finding }
}

struct Check<'a> {
    subjects: [FunctionInModule<'a>; 2],
    certificate: &'a Certificate,
    /// What all proofs by simulation may still spend.
    allowance: Allowance,
    /// What the user has multiplied each budget by.
    factor: u32,
    guess: &'a Guesser<'a>,
    explanation: Explanation,
}

/// Why there is no proof, and an input that may show a difference.
struct Setback {
    obstacle: Obstacle,
    suspect: Option<Box<Input>>,
}

impl From<Obstacle> for Setback {
    fn from(obstacle: Obstacle) -> Self {
        Setback { obstacle, suspect: None }
    }
}

impl Check<'_> {
    fn judge(&mut self) -> Finding {
        let subjects = self.subjects;
        let interface = self.certificate.interface.clone().unwrap_or_default();
        let has_assumptions = self.certificate.assumptions.iter().any(Assumption::bears_on_runs);
        let is_narrowed = interface.narrows() || has_assumptions;
        let terms = Terms { interface: &interface, is_narrowed, has_assumptions };
        match proof::of_signatures(subjects) {
            Err(_) if is_narrowed => {
                return self
                    .prove_on_terms(budget::CONDITIONAL)
                    .unwrap_or_else(|why| test_on_terms(subjects, terms, why));
            }
            Err(Unmodelled(why)) => return Finding::new(Verdict::Unknown, Some(Obstacle::Limit(why))),
            Ok(()) => {}
        }
        if reshaping::differ_only_in_routing(subjects)
            && self.prove_callees(&Followed::new(subjects, Callees::None)).is_ok()
        {
            self.explanation = Explanation::Shape;
            return Finding::new(Verdict::Proved, None);
        }

        let followed = Followed::new(subjects, Callees::OfOneSide);
        let callees = self.prove_callees(&followed);
        let are_callees_proved = callees.is_ok();
        let has_stages = !self.certificate.stages.is_empty() || !self.certificate.reordered.is_empty();
        let outcome = match callees {
            Err(obstacle) => Err(obstacle.into()),
            Ok(()) if has_stages => self.prove_in_stages(),
            Ok(()) => self.prove(&followed, Floats::Unknown),
        };
        let Err(mut setback) = outcome else { return Finding::new(Verdict::Proved, None) };
        if !has_stages && let Some(copies) = library::Copies::new(subjects) {
            let Err(obstacle) = self.prove_with_library(&copies) else { return Finding::new(Verdict::Proved, None) };
            setback.obstacle = obstacle;
        }
        if !has_stages && self.is_proved_by_following_others(&followed) {
            return Finding::new(Verdict::Proved, None);
        }
        if is_narrowed || !self.certificate.assumptions.is_empty() {
            match self.prove_on_terms(if is_narrowed { budget::CONDITIONAL } else { budget::CALLEES_APART }) {
                Ok(finding) => return finding,
                Err(obstacle) if is_narrowed => return test_on_terms(subjects, terms, obstacle),
                Err(_) => {}
            }
        }
        let try_harder = || match self.try_harder(&followed) {
            Bounded::Complete | Bounded::Within(_) if !are_callees_proved => Bounded::Undecided,
            outcome => outcome,
        };
        fall_back(Bench::new(subjects, terms).ok(), try_harder, setback)
    }

    fn prove(&mut self, followed: &Followed, floats: Floats) -> Result<(), Setback> {
        let mut explanation = Explanation::Nothing;
        let outcome = self.simulate(followed, self.certificate, floats, &mut explanation);
        if outcome.is_ok() || self.explanation == Explanation::Nothing {
            self.explanation = explanation;
        }
        outcome.map_err(|failure| setback(followed, failure))
    }

    /// With the certificate as it is, and if that says nothing of the loops, then with a guess at them.
    fn simulate(
        &mut self,
        followed: &Followed,
        given: &Certificate,
        floats: Floats,
        explanation: &mut Explanation,
    ) -> Result<(), proof::Failure> {
        if !given.pairs.is_empty() || !given.unrolled.is_empty() || shown::conduct::latches(followed.subjects()[0]) == 0
        {
            return proof::simulate(followed, given, floats, &mut self.allowance, explanation);
        }
        let mut share = self.allowance.take_share(budget::BEFORE_GUESSING);
        let outcome = proof::simulate(followed, given, floats, &mut share, explanation);
        self.allowance.give_back(share);
        let Err(mut failure) = outcome else { return Ok(()) };
        let may_need_more = failure.is_short_of_budget();
        if let Some(Certificate { replaced, pairs, unrolled, scopes, .. }) = (self.guess)(followed.subjects()) {
            let replaced = [&given.replaced[..], &replaced].concat();
            let guessed = Certificate { replaced, pairs, unrolled, scopes, ..given.clone() };
            match proof::simulate(followed, &guessed, floats, &mut self.allowance, explanation) {
                Ok(()) => return Ok(()),
                Err(second) => failure = second,
            }
        }
        let mut by_names = Explanation::Nothing;
        if may_need_more && proof::simulate(followed, given, floats, &mut self.allowance, &mut by_names).is_ok() {
            *explanation = by_names;
            return Ok(());
        }
        Err(failure)
    }

    /// Proves the claim as the certificate's interface and assumptions restate it, with as few of them as will do.
    fn prove_on_terms(&mut self, allowance: Allowance) -> Result<Finding, Obstacle> {
        self.allowance = allowance.times(self.factor);
        let has_tables = self.certificate.interface.as_ref().is_some_and(|interface| !interface.tables.is_empty());
        let conditions = match self.prove_restated(Indices::Proved) {
            Err(Obstacle::Gap(_)) if has_tables => self.prove_restated(Indices::Assumed)?,
            outcome => outcome?,
        };
        Ok(Finding::new(Verdict::Conditional(conditions), None))
    }

    fn prove_restated(&mut self, indices: Indices) -> Result<Vec<Condition>, Obstacle> {
        let restated = interface::restate(self.subjects, self.certificate, indices);
        let restated = restated.map_err(|Unmodelled(why)| Obstacle::Limit(why))?;
        let (subjects, certificate) = (restated.subjects(), &restated.certificate);
        let mut plain = Check { subjects, certificate, explanation: Explanation::Nothing, ..*self };
        let followed = Followed::new(subjects, Callees::None);
        plain.prove_callees(&followed)?;
        self.allowance = plain.allowance;
        let outcome =
            proof::simulate(&followed, certificate, Floats::Unknown, &mut self.allowance, &mut self.explanation);
        outcome.map_err(|failure| setback(&followed, failure).obstacle)?;
        Ok(restated.conditions)
    }

    /// The forms have no callees, so a proof about them holds whatever those do, if they are the same on both sides.
    fn prove_in_stages(&mut self) -> Result<(), Setback> {
        self.prove_callees(&Followed::new(self.subjects, Callees::None))?;
        // Some of these premises can hold from each form to the next, and yet not from the first to the last.
        proof::of_subjects(self.subjects).map_err(|Unmodelled(why)| Obstacle::Limit(why))?;
        let forms = stages::forms(self.subjects, self.certificate).map_err(Obstacle::Gap)?;
        let certificates = self.certificate.stages.iter().map(|stage| &stage.certificate).chain([self.certificate]);
        let mut explanations = Vec::new();
        for (pair, certificate) in forms.windows(2).zip(certificates) {
            let subjects = [pair[0].subject(), pair[1].subject()];
            let mut stage = Check { subjects, certificate, explanation: Explanation::Nothing, ..*self };
            let outcome = stage.prove_stage();
            self.allowance = stage.allowance;
            explanations.push(stage.explanation);
            self.explanation = Explanation::Stages(explanations.clone());
            outcome?;
        }
        Ok(())
    }

    fn prove_stage(&mut self) -> Result<(), Setback> {
        proof::of_signatures(self.subjects).map_err(|Unmodelled(why)| Obstacle::Limit(why))?;
        let followed = Followed::new(self.subjects, Callees::None);
        self.prove_callees(&followed)?;
        let claims = &self.certificate.reordered;
        if claims.is_empty() {
            return self.prove(&followed, Floats::Unknown);
        }
        match reordering::prove(self.subjects, claims, &mut self.allowance) {
            Ok(()) => {
                self.explanation = Explanation::Reordering(claims.iter().flat_map(|claim| claim.show()).collect())
            }
            Err(Flaw::Limit(why)) => return Err(Obstacle::Limit(why).into()),
            Err(Flaw::Gap(why, suspect)) => return Err(Setback { obstacle: Obstacle::Gap(why), suspect }),
        }
        Ok(())
    }

    /// Proves each function that differs between the modules and that a proof relies on.
    fn prove_callees(&mut self, followed: &Followed) -> Result<(), Obstacle> {
        let [source, target] = self.subjects;
        let are_apart = !std::ptr::eq(source.module, target.module);
        if are_apart && !is_linked_alike([(source.module, source.function), (target.module, target.function)]) {
            return Err(Obstacle::Limit("the target links it in another way".to_owned()));
        }
        let mut pending = context::changed_callees(self.subjects, followed.subjects()[1]).map_err(Obstacle::Limit)?;
        let mut seen = Set::from_iter([target.function]);
        while let Some(pair @ [old, new]) = pending.pop() {
            if !seen.insert(new.function) {
                continue;
            }
            let followed = Followed::new(pair, Callees::OfOneSide);
            let (certificate, unexplained) = (&Certificate::default(), &mut Explanation::Nothing);
            if let Err(failure) = self.simulate(&followed, certificate, Floats::Unknown, unexplained) {
                let name = old.module.show(old.function);
                return Err(setback(&followed, failure)
                    .obstacle
                    .map(|why| format!("{name} has changed too, and there {why}")));
            }
            pending.extend(context::changed_callees(pair, followed.subjects()[1]).map_err(Obstacle::Limit)?);
        }
        Ok(())
    }

    /// The two sides use the C library in different ways, which may come to the same.
    fn prove_with_library(&mut self, copies: &library::Copies) -> Result<(), Obstacle> {
        let subjects = copies.subjects();
        let is_same = reshaping::differ_only_in_routing(subjects);
        let followed = Followed::new(subjects, if is_same { Callees::None } else { Callees::OfOneSide });
        let mut plain = Check { subjects, explanation: Explanation::Nothing, ..*self };
        let mut outcome = plain.prove_callees(&followed);
        if outcome.is_ok() && !is_same {
            outcome = plain.prove(&followed, Floats::Unknown).map_err(|setback| setback.obstacle);
        }
        let Check { allowance, explanation, .. } = plain;
        self.allowance = allowance;
        if outcome.is_ok() {
            self.explanation = if is_same { Explanation::Shape } else { explanation };
        }
        outcome
    }

    /// One side may have inlined only some of the calls of a function, or made a call direct.
    fn is_proved_by_following_others(&mut self, first: &Followed) -> bool {
        [Callees::None, Callees::Unequal].into_iter().any(|callees| {
            let followed = Followed::new(self.subjects, callees);
            followed.size() != first.size()
                && self.prove_callees(&followed).is_ok()
                && self.prove(&followed, Floats::Unknown).is_ok()
        })
    }

    /// What is worth its cost only once the generated runs have found nothing: circuits for floats, and unrolling.
    fn try_harder(&mut self, followed: &Followed) -> Bounded {
        self.allowance = budget::CIRCUITS.times(self.factor);
        if proof::differ_in_floats(followed.subjects()) && self.prove(followed, Floats::Circuits).is_ok() {
            return Bounded::Complete;
        }
        match proof::unroll(followed.subjects(), self.certificate, self.factor) {
            Bounded::Complete | Bounded::Within(_) if followed.keeps_safeguards().is_err() => Bounded::Undecided,
            Bounded::Complete => {
                self.explanation = Explanation::Unrolling;
                Bounded::Complete
            }
            outcome => outcome,
        }
    }
}

/// Puts a failure into words.
fn setback(followed: &Followed, failure: proof::Failure) -> Setback {
    let gap = match failure {
        proof::Failure::Limit(Unmodelled(why)) => return Obstacle::Limit(why).into(),
        proof::Failure::Gap(gap) => gap,
    };
    let obstacle = match &followed.obstacle {
        Some(why) => Obstacle::Limit(format!("a call cannot be followed: {why}")),
        None => Obstacle::Gap(gap.describe(followed.subjects()[1].module)),
    };
    Setback { obstacle, suspect: gap.suspect }
}

/// Runs a claim that rests on an interface or on assumptions, of which the obstacle has kept a proof.
fn test_on_terms(subjects @ [source, target]: [FunctionInModule; 2], terms: Terms, obstacle: Obstacle) -> Finding {
    let finding = testing::adapt(subjects, terms.interface).and_then(|(module, function)| {
        let fixed = testing::with_fixed_parameters(target);
        let target =
            fixed.as_ref().map_or(target, |(module, function)| FunctionInModule { module, function: *function });
        let adapted = [FunctionInModule { module: &module, function }, target];
        proof::of_signatures(adapted)?;
        // The registers that adapting has added only carry values to and from calls.
        let mut interface = terms.interface.clone();
        let names = module.globals().iter().map(|&global| module.show(global));
        interface.unobserved.extend(names.filter(|name| source.module.find_global(name).is_none()));
        let terms = Terms { interface: &interface, ..terms };
        Ok(test(adapted, terms, &obstacle)?.or_else(|| test_without_indirect_calls(adapted, terms, &obstacle)))
    });
    let finding = finding.ok().flatten().unwrap_or_else(|| Finding::new(Verdict::Unknown, Some(obstacle)));
    Finding { is_on_terms: true, ..finding }
}

/// `None` if no run counts.
fn test(subjects: [FunctionInModule; 2], terms: Terms, obstacle: &Obstacle) -> Result<Option<Finding>, Unmodelled> {
    let finding = fall_back(Some(Bench::new(subjects, terms)?), || Bounded::Undecided, obstacle.clone().into());
    Ok((finding != Finding::new(Verdict::Unknown, Some(obstacle.clone()))).then_some(finding))
}

/// Lifted code calls guest addresses, at which there is no function. Such calls can still be compared, but a
/// difference shows nothing, since one side may know the callee.
fn test_without_indirect_calls(subjects: [FunctionInModule; 2], terms: Terms, obstacle: &Obstacle) -> Option<Finding> {
    let [old, new] = subjects.map(|subject| testing::without_indirect_calls(subject.module));
    let direct = [FunctionInModule { module: &old?, ..subjects[0] }, FunctionInModule { module: &new?, ..subjects[1] }];
    test(direct, terms, obstacle).ok()?.filter(|finding| matches!(finding.verdict, Verdict::Tested { .. }))
}

/// Looks for a counterexample, and for the strongest verdict short of a proof by simulation.
fn fall_back(mut bench: Option<Bench>, try_harder: impl FnOnce() -> Bounded, setback: Setback) -> Finding {
    let Setback { obstacle, suspect } = setback;
    if let Some(found) = bench.as_mut().and_then(|bench| bench.search(suspect.map(|input| *input))) {
        return Finding::new(Verdict::Refuted(found.into()), None);
    }
    let mut verdict = match try_harder() {
        Bounded::Complete => return Finding::new(Verdict::Proved, None),
        Bounded::Within(trips) => Verdict::Bounded { trips },
        Bounded::Suspect(input) => match bench.as_mut().and_then(|bench| bench.try_suspect(*input)) {
            Some(found) => return Finding::new(Verdict::Refuted(found.into()), None),
            None => Verdict::Unknown,
        },
        Bounded::Undecided => Verdict::Unknown,
    };
    match bench {
        Some(Bench { disagreement: Some(Difference { source, target, .. }), doubt: Some(doubt), .. }) => {
            let why =
                format!("on some input the source {source} and the target {target}, which shows nothing since {doubt}");
            return Finding::new(Verdict::Unknown, Some(Obstacle::Limit(why)));
        }
        Some(bench) if verdict == Verdict::Unknown && bench.agreed > 0 => {
            let (reached, changed) = bench.coverage();
            verdict = Verdict::Tested { runs: bench.agreed, reached, changed };
        }
        _ => {}
    }
    Finding::new(verdict, Some(obstacle))
}
