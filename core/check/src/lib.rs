//! Decides whether one function refines another. This crate is internal: use `liftlab`.
//!
//! It shares no code with the passes, and believes nothing that a certificate says.
//!
//! ```
//! use liftlab_check::{Subject, Verdict, check};
//!
//! let module = liftlab_ir::read(
//!     "define i8 @halve(i8 %x) {
//!        %y = sdiv i8 %x, 2
//!        ret i8 %y
//!      }
//!      define i8 @shift(i8 %x) {
//!        %y = ashr i8 %x, 1
//!        ret i8 %y
//!      }",
//! ).unwrap().module;
//! let subject = |name| Subject { module: &module, function: module.find_global(name).unwrap() };
//!
//! let Verdict::Refuted(found) = check(subject("halve"), subject("shift"), None).verdict else { panic!() };
//! assert_eq!((found.input.join(""), &*found.source, &*found.target), ("i8 %x = -1".into(), "returns 0", "returns -1"));
//! ```
//!
//! | Module | Job |
//! |---|---|
//! | `symbolic` | The meaning of the IR as solver terms |
//! | `proof` | Simulation proofs, and bounded unrolling |
//! | `testing` | Runs in the interpreter, which alone can refute |
//! | `following` | Calls that only one side makes, written out |
//! | [`explore`] | Concolic execution of one function |
//! | `context` | The globals and callees that a proof relies on |

mod budget;
mod context;
pub mod explore;
mod following;
mod proof;
mod symbolic;
mod testing;

use liftlab_hints::Certificate;
use liftlab_ir::Set;

use self::following::{Callees, Followed};
use self::proof::{Allowance, Bounded, Floats};
pub use self::symbolic::Subject;
use self::symbolic::Unmodelled;
use self::testing::{Bench, Terms};
pub use self::testing::{Buffer, Recipe};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The target refines the source, for all inputs and any number of trips.
    Proved,
    /// It does in each run that ends before its input sends a loop back to its header more often than this.
    Bounded {
        trips: u32,
    },
    /// So many generated runs agree, and they reach so many of the target's changed blocks.
    Tested {
        runs: u32,
        reached: usize,
        changed: usize,
    },
    Refuted(Box<Counterexample>),
    Unknown,
}

/// An input on which the interpreter has seen the two differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample {
    /// A line for each argument, each buffer and each call that matters.
    pub input: Vec<String>,
    pub recipe: Recipe,
    /// What each side does, as words that can follow "it".
    pub source: String,
    pub target: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub verdict: Verdict,
    /// Why there is no proof, unless there is one or the target is refuted.
    pub obstacle: Option<Obstacle>,
    /// Whether the verdict rests on the certificate's interface or assumptions. A proof never does.
    pub is_conditional: bool,
}

/// Each has words that can follow "because".
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// What the certificate says, if anything, does not carry the proof past this point.
    Gap(String),
    /// No certificate would help: something is not modelled, or is too large.
    Limit(String),
}

/// Does the target refine the source? Both must have bodies, in modules that have been verified.
pub fn check(source: Subject, target: Subject, certificate: Option<&Certificate>) -> Finding {
    let (subjects, nothing) = ([source, target], Certificate::default());
    let certificate = certificate.unwrap_or(&nothing);
    let interface = certificate.interface.clone().unwrap_or_default();
    let terms =
        Terms { interface: &interface, is_narrowed: interface.narrows() || !certificate.assumptions.is_empty() };
    if let Err(Unmodelled(why)) = proof::of_signatures(subjects) {
        return match terms.is_narrowed {
            true => test_on_terms(subjects, terms),
            false => Finding::new(Verdict::Unknown, Some(Obstacle::Limit(why))),
        };
    }
    let followed = Followed::new(subjects, Callees::OfOneSide);
    let mut allowance = budget::PROOF;
    let in_context = prove_callees(subjects, &followed, &mut allowance);
    let is_context_proved = in_context.is_ok();
    match in_context.and_then(|()| prove(&followed, certificate, Floats::Unknown, &mut allowance)) {
        Ok(()) => Finding::new(Verdict::Proved, None),
        Err(_) if is_proved_by_following_others(subjects, &followed, certificate, &mut allowance) => {
            Finding::new(Verdict::Proved, None)
        }
        Err(_) if terms.is_narrowed => test_on_terms(subjects, terms),
        Err(obstacle) => {
            let reason = || match try_harder(&followed, certificate) {
                Bounded::Complete | Bounded::Within(_) if !is_context_proved => Bounded::Undecided,
                outcome => outcome,
            };
            fall_back(Bench::new(subjects, terms).ok(), reason, obstacle)
        }
    }
}

/// One side may have inlined only some of the calls of a function, or made a call direct.
fn is_proved_by_following_others(
    subjects: [Subject; 2],
    first: &Followed,
    certificate: &Certificate,
    allowance: &mut Allowance,
) -> bool {
    [Callees::None, Callees::Unequal].into_iter().any(|callees| {
        let followed = Followed::new(subjects, callees);
        followed.size() != first.size()
            && prove_callees(subjects, &followed, allowance).is_ok()
            && prove(&followed, certificate, Floats::Unknown, allowance).is_ok()
    })
}

/// What is worth its cost only once the generated runs have found nothing: circuits for floats, and unrolling.
fn try_harder(followed: &Followed, certificate: &Certificate) -> Bounded {
    let mut allowance = budget::CIRCUITS;
    if proof::differ_in_floats(followed.subjects())
        && prove(followed, certificate, Floats::Circuits, &mut allowance).is_ok()
    {
        return Bounded::Complete;
    }
    proof::unroll(followed.subjects(), certificate)
}

/// An interface and assumptions have no symbolic meaning, so a claim that rests on them can only be tested.
fn test_on_terms(subjects @ [_, target]: [Subject; 2], terms: Terms) -> Finding {
    let finding = testing::adapt(subjects, terms.interface).and_then(|(module, function)| {
        let fixed = testing::with_fixed_parameters(target);
        let target = fixed.as_ref().map_or(target, |(module, function)| Subject { module, function: *function });
        let adapted = [Subject { module: &module, function }, target];
        proof::of_signatures(adapted)?;
        test(adapted, terms)?.or_else(|| test_without_indirect_calls(adapted, terms)).ok_or_else(|| {
            Unmodelled("the step can only be tested, and no generated run of the source is defined".to_owned())
        })
    });
    let finding = finding.unwrap_or_else(|Unmodelled(why)| Finding::new(Verdict::Unknown, Some(Obstacle::Limit(why))));
    Finding { is_conditional: true, ..finding }
}

/// `None` if no run counts.
fn test(subjects: [Subject; 2], terms: Terms) -> Result<Option<Finding>, Unmodelled> {
    let obstacle = Obstacle::Limit("a claim that rests on an interface or an assumption is only tested".to_owned());
    let finding = fall_back(Some(Bench::new(subjects, terms)?), || Bounded::Undecided, obstacle.clone());
    Ok((finding != Finding::new(Verdict::Unknown, Some(obstacle))).then_some(finding))
}

/// Lifted code calls guest addresses, at which there is no function. Such calls can still be compared, but a
/// difference shows nothing, since one side may know the callee.
fn test_without_indirect_calls(subjects: [Subject; 2], terms: Terms) -> Option<Finding> {
    let [old, new] = subjects.map(|subject| testing::without_indirect_calls(subject.module));
    let direct = [Subject { module: &old?, ..subjects[0] }, Subject { module: &new?, ..subjects[1] }];
    test(direct, terms).ok()?.filter(|finding| matches!(finding.verdict, Verdict::Tested { .. }))
}

/// Proves each function that differs between the modules and that a proof relies on.
fn prove_callees(subjects: [Subject; 2], followed: &Followed, allowance: &mut Allowance) -> Result<(), Obstacle> {
    let mut pending = context::changed_callees(subjects, followed.subjects()[1]).map_err(Obstacle::Limit)?;
    let mut seen = Set::from_iter([subjects[1].function]);
    while let Some(pair) = pending.pop() {
        if seen.insert(pair[1].function) {
            let (name, followed) = (pair[0].module.show(pair[0].function), Followed::new(pair, Callees::OfOneSide));
            prove(&followed, &Certificate::default(), Floats::Unknown, allowance)
                .map_err(|obstacle| obstacle.map(|why| format!("{name} has changed too, and there {why}")))?;
            pending.extend(context::changed_callees(pair, followed.subjects()[1]).map_err(Obstacle::Limit)?);
        }
    }
    Ok(())
}

fn prove(
    followed: &Followed,
    certificate: &Certificate,
    floats: Floats,
    allowance: &mut Allowance,
) -> Result<(), Obstacle> {
    let subjects = followed.subjects();
    let outcome =
        proof::of_signatures(subjects).and_then(|()| proof::simulate(subjects, certificate, floats, allowance));
    outcome.map_err(|Unmodelled(why)| Obstacle::Limit(why))?.map_err(|gap| match &followed.obstacle {
        Some(why) => Obstacle::Limit(format!("a call cannot be followed: {why}")),
        None => Obstacle::Gap(gap),
    })
}

/// Looks for a counterexample, and for the strongest verdict short of a proof by simulation.
fn fall_back(mut bench: Option<Bench>, reason: impl FnOnce() -> Bounded, obstacle: Obstacle) -> Finding {
    if let Some(found) = bench.as_mut().and_then(Bench::search) {
        return Finding::new(Verdict::Refuted(found.into()), None);
    }
    let mut verdict = match reason() {
        Bounded::Complete => return Finding::new(Verdict::Proved, None),
        Bounded::Within(trips) => Verdict::Bounded { trips },
        Bounded::Suspect(input) => match bench.as_mut().and_then(|bench| bench.confirm(*input)) {
            Some(found) => return Finding::new(Verdict::Refuted(found.into()), None),
            None => Verdict::Unknown,
        },
        Bounded::Undecided => Verdict::Unknown,
    };
    match bench {
        Some(Bench { has_disagreed: true, doubt: Some(doubt), .. }) => {
            let why = format!("the two differ on some input, which shows nothing since {doubt}");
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

impl Finding {
    fn new(verdict: Verdict, obstacle: Option<Obstacle>) -> Finding {
        Finding { verdict, obstacle, is_conditional: false }
    }
}

impl Obstacle {
    fn map(self, reword: impl FnOnce(String) -> String) -> Obstacle {
        match self {
            Obstacle::Gap(why) => Obstacle::Gap(reword(why)),
            Obstacle::Limit(why) => Obstacle::Limit(reword(why)),
        }
    }
}
