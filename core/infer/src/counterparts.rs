//! Which instruction of the target has computed the very results of one of the source, wherever the two are.
//!
//! The checker tries an instruction's namesake if it is told nothing. But numbers are given out anew by each tool that
//! prints a function, and the first copy of an unrolled body keeps its names. Each such wrong guess costs a query.

use liftlab_certificate::Term;
use liftlab_ir::{Inst, Map, Op, Value};

use crate::recording::{Lanes, Recording};
use crate::runs::Run;
use crate::side::{Side, Sides, Variable};

/// Runs may be cut short, so only this many results of each are compared.
const RESULTS_COMPARED: usize = 6;

/// An instruction's type, and its first results in each run.
type Results<'a> = (String, Vec<&'a Lanes>);

/// An instruction whose namesake is not its counterpart, and that has no other, stands for itself.
pub(crate) fn find(Sides { source, target }: &Sides, runs: &[Run]) -> Vec<(String, Term)> {
    let mut by_results = Map::<Results, Vec<Inst>>::default();
    for new in named(target) {
        if let Some(results) = results(target, new, runs.iter().map(|run| &run.target)) {
            by_results.entry(results).or_default().push(new);
        }
    }

    let mut replaced = Vec::new();
    for old in named(source) {
        let Some(results) = results(source, old, runs.iter().map(|run| &run.source)) else { continue };
        let name = source.name(old);
        let namesake = target.value_named(&name).and_then(Value::as_inst);
        let alike = by_results.get(&results).map_or(&[][..], Vec::as_slice);
        if namesake.is_some_and(|namesake| alike.contains(&namesake)) {
            continue;
        }
        // Tests and masks agree by chance, so it takes the same operation as well.
        let is_same_operation = |&&new: &&Inst| target.module.op(new).keyword() == source.module.op(old).keyword();
        match alike.iter().find(is_same_operation) {
            Some(&new) => replaced.push((name, target.term(Variable::Value(new.into())))),
            None if namesake.is_some() => replaced.push((name.clone(), Term::Source(name))),
            None => {}
        }
    }
    replaced
}

fn named(side: &Side) -> impl Iterator<Item = Inst> {
    let module = side.module;
    let has_value = move |&inst: &Inst| module.name(inst).is_some() && !matches!(module.op(inst), Op::Alloca { .. });
    module.body(side.function).filter(has_value)
}

/// `None` if it was never run.
fn results<'a>(side: &Side, inst: Inst, recordings: impl Iterator<Item = &'a Recording>) -> Option<Results<'a>> {
    let mut found = Vec::new();
    for recording in recordings {
        let results = recording.results(inst, &(0..recording.length));
        found.extend(results.iter().take(RESULTS_COMPARED).map(|(_, lanes)| lanes));
    }
    if found.is_empty() { None } else { Some((side.module.show_type(side.module.type_of(inst)), found)) }
}
