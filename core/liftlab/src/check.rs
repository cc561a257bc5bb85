//! Checking that a target refines its source.

use liftlab_certificate::Certificate;
use liftlab_check::{Finding, FunctionInModule, Obstacle, Recipe, Verdict as Found};
use liftlab_crellvm::{Hint, HintError};
use liftlab_ir::{Global, Module, OrderedSet};

use crate::program::read_module;
use crate::protocol::{Buffer, Claim, Counterexample, Fill, Judgement, RunInput, Script, Verdict};
use crate::{Error, ErrorKind, HintFiles, Input, by_rules, passes};

/// Judges each function that both inputs define, or only the one that the hint is about. Without a target, it compares
/// the source's `@src` with its `@tgt`, `@src2` with `@tgt2`, and so on.
///
/// ```
/// use liftlab::{Input, check, protocol::Verdict};
///
/// let source = Input::new("a.ll", "define i8 @f(i8 %x) {\n  %y = mul i8 %x, 2\n  ret i8 %y\n}")?;
/// let target = Input::new("b.ll", "define i8 @f(i8 %x) {\n  %y = shl i8 %x, 1\n  ret i8 %y\n}")?;
/// assert_eq!(check(&source, Some(&target), None)?[0].verdict, Verdict::Proved);
/// # Ok::<(), liftlab::Error>(())
/// ```
pub fn check(source: &Input, target: Option<&Input>, hint: Option<&Input>) -> Result<Vec<Judgement>, Error> {
    Ok(Checks::of_files(source, target, hint, None)?.judge_all())
}

/// Checks that do not depend on each other, so that several threads can share them.
pub struct Checks {
    /// The source and the target, or the one module that has both, if the checks are of files.
    modules: Vec<Module>,
    hint: Option<Hint>,
    tasks: Vec<Task>,
}

enum Task {
    /// A function of the first module, and one of the last.
    Functions(Global, Global),
    /// With the title of the step that makes it, if it is of a trace.
    Claim(Option<String>, Claim),
}

impl Checks {
    /// Those that [`check`] makes, or only the one of a function.
    pub fn of_files(
        source: &Input,
        target: Option<&Input>,
        hint: Option<&Input>,
        function: Option<&str>,
    ) -> Result<Checks, Error> {
        let mut modules = vec![read_module(source)?.0];
        modules.extend(target.map(read_module).transpose()?.map(|read| read.0));
        let hint = hint.map(read_hint).transpose()?;
        let (old, new) = (&modules[0], &modules[modules.len() - 1]);
        let function = function.map(|name| name.trim_start_matches('@'));
        let tasks = match (target, &hint, function) {
            (None, ..) => {
                let advice = "; give a second file, or define both @src and @tgt in one";
                let pair = |ending: String| {
                    let [old, new] =
                        ["src", "tgt"].map(|start| defined(old, source, &format!("{start}{ending}"), advice));
                    Ok(Task::Functions(old?, new?))
                };
                let mut endings = endings_of_pairs(old);
                if let Some(name) = function {
                    passes::require_function(old, name)?;
                    endings.retain(|ending| name.get(3..) == Some(ending));
                }
                endings.into_iter().map(pair).collect::<Result<_, Error>>()?
            }
            (Some(_), Some(hint), Some(name)) if hint.function.trim_start_matches('@') != name => {
                return Err(Error::request(format!("the hint is about {}, and not about @{name}", hint.function)));
            }
            (Some(target), Some(Hint { function, .. }), _) => {
                let advice = ", which the hint is about";
                vec![Task::Functions(defined(old, source, function, advice)?, defined(new, target, function, advice)?)]
            }
            (Some(target), None, Some(name)) => {
                vec![Task::Functions(passes::require_function(old, name)?, defined(new, target, name, "")?)]
            }
            (Some(_), None, None) => tasks_of_modules(old, new),
        };
        if tasks.is_empty() {
            let other = target.map_or("another", Input::name);
            return Err(Error::input(format!("{} defines no function to compare with {other}", source.name())));
        }
        Ok(Checks { modules, hint, tasks })
    }

    pub(crate) fn of_modules(old: Module, new: Module) -> Checks {
        Checks { tasks: tasks_of_modules(&old, &new), modules: vec![old, new], hint: None }
    }

    pub(crate) fn of_claims(claims: Vec<(String, Claim)>) -> Checks {
        let tasks = claims.into_iter().map(|(step, claim)| Task::Claim(Some(step), claim)).collect();
        Checks { modules: Vec::new(), hint: None, tasks }
    }

    /// Whether they have a hint, and that is about this function.
    pub fn is_hinted_for(&self, function: &str) -> bool {
        self.hint.as_ref().is_some_and(|hint| hint.function.trim_start_matches('@') == function.trim_start_matches('@'))
    }

    pub fn count(&self) -> usize {
        self.tasks.len()
    }

    /// Makes the check with this index, with `budget` times the usual allowance for proofs.
    pub fn judge(&self, index: usize, budget: u32) -> Vec<Judgement> {
        match &self.tasks[index] {
            &Task::Functions(old, new) => {
                let source = FunctionInModule { module: &self.modules[0], function: old };
                let target = FunctionInModule { module: &self.modules[self.modules.len() - 1], function: new };
                vec![judge(source, target, self.hint.as_ref(), budget)]
            }
            Task::Claim(step, claim) => {
                let titled = |judgement| Judgement { step: step.clone(), ..judgement };
                claim.judge_within(budget).into_iter().map(titled).collect()
            }
        }
    }

    /// The same by the hint's Crellvm rules alone, without the solver. That gives `proved`, or else `unknown`.
    pub fn judge_by_rules(&self, index: usize, budget: u32) -> Vec<Judgement> {
        match &self.tasks[index] {
            &Task::Functions(old, _) => {
                let (source, target) = (&self.modules[0], &self.modules[self.modules.len() - 1]);
                // Within one module, there are two functions and no step.
                vec![match self.hint.as_ref().filter(|_| self.modules.len() == 2) {
                    Some(hint) => by_rules::judge(source, target, hint, budget),
                    None => by_rules::without_a_hint(&passes::function_name(source, old)),
                }]
            }
            Task::Claim(step, claim) => vec![Judgement { step: step.clone(), ..claim.judge_by_rules(budget) }],
        }
    }

    pub(crate) fn judge_all(&self) -> Vec<Judgement> {
        (0..self.count()).flat_map(|index| self.judge(index, 1)).collect()
    }
}

impl HintFiles {
    /// Files that were written earlier, or that another worker has sent.
    pub fn new(stem: String, source: String, target: String, hint: String) -> Self {
        HintFiles { stem, source, target, hint }
    }

    /// Judges the step. This needs no trace, and believes nothing that the hint says.
    pub fn check(&self) -> Result<Judgement, Error> {
        let [source, target, hint] = self.files().map(|(name, text)| Input::new(name, text));
        let judgement = check(&source?, Some(&target?), Some(&hint?))?.swap_remove(0);
        Ok(Judgement { step: Some(self.stem.clone()), ..judgement })
    }
}

/// What follows `src` and `tgt` in the names of each pair. A numbered function must have its partner.
pub(crate) fn endings_of_pairs(module: &Module) -> OrderedSet<String> {
    let mut endings = OrderedSet::default();
    for name in module.functions().map(|function| module.name_text(function)) {
        let Some(ending) = name.strip_prefix("src").or(name.strip_prefix("tgt")) else { continue };
        let has_both =
            ["src", "tgt"].iter().all(|start| passes::find_function(module, &format!("{start}{ending}")).is_some());
        if has_both || ending.bytes().all(|byte| byte.is_ascii_digit()) {
            endings.insert(ending.to_owned());
        }
    }
    if endings.is_empty() {
        endings.insert(String::new());
    }
    endings
}

/// One for each function that both define, and one for whatever else other modules would find changed.
fn tasks_of_modules(old: &Module, new: &Module) -> Vec<Task> {
    let mut tasks = Vec::new();
    for function in old.functions() {
        tasks.extend(passes::find_function(new, &old.show(function)).map(|found| Task::Functions(function, found)));
    }
    for change in liftlab_check::changed_exports(old, new) {
        let judgement = Judgement::new(change.name.trim_start_matches('@'), Verdict::Unknown, &change.sentence);
        tasks.push(Task::Claim(None, Claim::Settled(Box::new(judgement))));
    }
    tasks
}

fn defined(module: &Module, input: &Input, name: &str, advice: &str) -> Result<Global, Error> {
    let missing =
        || Error::input(format!("{} does not define @{}{advice}", input.name(), name.trim_start_matches('@')));
    passes::find_function(module, name).ok_or_else(missing)
}

pub(crate) fn read_hint(input: &Input) -> Result<Hint, Error> {
    let text = input.text().ok_or_else(|| Error::input(format!("{} is not text, so it is no hint", input.name())))?;
    liftlab_crellvm::read_hint(text).map_err(|fault| match fault {
        HintError::NotJson { .. } => Error::input(format!("{}:{fault}", input.name())),
        HintError::Malformed { .. } => Error::input(format!("{} is malformed {fault}", input.name())),
        HintError::Newer { .. } => Error::new(ErrorKind::Newer, format!("{} cannot be read {fault}", input.name())),
    })
}

fn guess([source, target]: [FunctionInModule; 2]) -> Option<Certificate> {
    liftlab_infer::guess((source.module, source.function), (target.module, target.function))
}

pub(crate) fn judge(source: FunctionInModule, target: FunctionInModule, hint: Option<&Hint>, budget: u32) -> Judgement {
    let name = passes::function_name(source.module, source.function);
    if let Some(why) = hint.and_then(|hint| hint.certificate.waiver.as_ref()) {
        return Judgement::new(
            &name,
            Verdict::NotApplicable,
            &format!("The hint claims no refinement, because {why}."),
        );
    }
    let Finding { verdict, obstacle, is_on_terms, explanation } =
        liftlab_check::check_within(source, target, hint.map(|hint| &hint.certificate), budget, &guess);
    let explanation = crate::explaining::lines(&explanation);
    let (word, mut summary) = match &verdict {
        Found::Proved => {
            (Verdict::Proved, "The target refines the source, for all inputs and any number of trips.".to_owned())
        }
        Found::Conditional(given) => {
            let rests_on = given.iter().map(|condition| sentence(&condition.to_string())).collect();
            return Judgement { explanation, ..Judgement::conditional(&name, rests_on) };
        }
        Found::Bounded { trips } => (
            Verdict::Bounded,
            format!(
                "There is no difference in any run that ends before its input makes a loop repeat more than {trips} times."
            ),
        ),
        Found::Tested { runs, changed: 0, .. } => (Verdict::Tested, format!("{runs} generated runs agree.")),
        Found::Tested { runs, reached, changed } => {
            (Verdict::Tested, format!("{runs} generated runs agree. They reach {reached} of {changed} changed blocks."))
        }
        Found::Refuted(_) => {
            (Verdict::Refuted, "The interpreter has run both on this input, and they differ.".to_owned())
        }
        Found::Unknown => (Verdict::Unknown, "Neither a proof nor a counterexample was found.".to_owned()),
    };
    let rests_on = hint.filter(|_| is_on_terms).map(|hint| conditions(&hint.certificate)).unwrap_or_default();
    if !rests_on.is_empty() {
        summary += &format!(" This rests on what the hint states: {}", rests_on.join(" "));
    }
    let hint_falls_short = hint.is_some() && matches!(obstacle, Some(Obstacle::Gap(_)));
    let obstacle = obstacle.map(|obstacle| match obstacle {
        Obstacle::Gap(why) if hint_falls_short => format!("The hint does not carry a proof: {why}."),
        Obstacle::Gap(why) => format!("No proof was found without a hint: {why}."),
        Obstacle::Limit(why) => format!("There is no proof, because {why}."),
    });
    let counterexample = match verdict {
        Found::Refuted(found) => Some(Counterexample {
            input: found.input,
            run: run_input(found.recipe),
            source: found.source,
            target: found.target,
        }),
        _ => None,
    };
    Judgement {
        obstacle,
        hint_falls_short,
        counterexample,
        rests_on,
        explanation,
        ..Judgement::new(&name, word, &summary)
    }
}

pub(crate) fn run_input(Recipe { arguments, buffers, results, scripts }: Recipe) -> RunInput {
    let buffer = |liftlab_check::Buffer { name, contents, skew }| Buffer { name, contents, skew };
    let fill = |liftlab_check::Fill { call, at, count, byte }| Fill { call, at, count, byte };
    let [before, after] = scripts.map(|liftlab_check::Script { results, fills, choices }| Script {
        results,
        fills: fills.into_iter().map(fill).collect(),
        choices,
    });
    RunInput {
        cache: String::new(),
        arguments,
        buffers: buffers.into_iter().map(buffer).collect(),
        results,
        script_after: (after != before).then(|| Box::new(after)),
        script: (before != Script::default()).then(|| Box::new(before)),
    }
}

fn sentence(clause: &str) -> String {
    let mut letters = clause.trim_end_matches('.').chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

fn conditions(certificate: &Certificate) -> Vec<String> {
    let narrows = certificate.interface.as_ref().is_some_and(|interface| interface.narrows());
    let interface = "Its interface says what the target's arguments, results and globals stand for.";
    narrows
        .then(|| interface.to_owned())
        .into_iter()
        .chain(certificate.assumptions.iter().filter(|it| it.bears_on_runs()).map(|it| sentence(&it.to_string())))
        .collect()
}
