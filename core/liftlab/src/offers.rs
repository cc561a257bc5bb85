//! What each transform would do to one loop, found by trying it on a copy of the function.

use liftlab_ir::{Editor, Module};
use liftlab_passes::{self as passes, COUNT_TRIPS, Pass, Settings};

use crate::Error;
use crate::passes::{excerpt, remarks_of, require_function};
use crate::protocol::{LoopReport, Offer, Outcome, Remark};

/// A title, a pass, and its options.
type Transform = (&'static str, &'static str, &'static str);

#[rustfmt::skip]
const GROUPS: &[(&str, &[Transform])] = &[
    ("Do more in a trip", &[
        ("Unroll by four", "loop-unroll", "count=4;"),
        ("Unroll by four, with a prolog", "loop-unroll", "count=4;remainder=prolog;"),
        ("Unroll fully", "loop-unroll", "full;"),
        ("Unroll and jam by two", "loop-unroll-and-jam", "count=2;"),
        ("Vectorize by four", "loop-vectorize", "width=4;"),
    ]),
    ("Change the order of trips", &[
        ("Interchange with the inner loop", "loop-interchange", ""),
        ("Tile by eight", "loop-tile", "size=8;"),
        ("Skew the inner loop", "loop-skew", ""),
        ("Reverse", "loop-reverse", ""),
        ("Fuse with the next loop", "loop-fusion", ""),
        ("Distribute", "loop-distribute", ""),
    ]),
    ("Do less in a trip", &[
        ("Hoist invariants", "licm", ""),
        ("Unswitch", "loop-unswitch", ""),
        ("Peel the first trip", "loop-peel", "count=1;"),
        ("Turn products into sums", "loop-reduce", ""),
        ("Simplify counters", "indvars", ""),
        ("Count in integers", "float-iv", ""),
        ("Make a hardware loop", "hardware-loops", ""),
    ]),
    ("Change its shape", &[
        ("Rotate", "loop-rotate", ""),
        ("Pipeline", "loop-pipeline", ""),
        ("Extract", "loop-extract", ""),
        ("Add bogus control flow", "loop-bogus-cf", ""),
    ]),
];
const NO_OVERLAP: &str = "assume<noalias>";

pub(crate) fn survey_loop(module: &Module, function: &str, header: &str) -> Result<LoopReport, Error> {
    let copy = crate::input::read_ir(&excerpt(module, function)?).map_err(Error::input)?.module;
    let table: Vec<Pass> = passes::PASSES.iter().copied().chain([COUNT_TRIPS]).collect();
    let attempt = |pipeline: &str| attempt(&copy, function, pipeline, &table);

    let offer = |group: &str, &(title, pass, options): &Transform| -> Result<Offer, Error> {
        let spell = |more: &str| format!("{pass}<{options}loop={header}{more}>");
        let (is_legal, remark) = attempt(&spell(""))?;
        let works = |pipeline: &String| attempt(pipeline).is_ok_and(|(is_done, _)| is_done);
        let forced = (!is_legal).then(|| spell(";force")).filter(works);
        // A remark names the promise if it would remove a test.
        let may_help = forced.is_some() || remark.message.contains(NO_OVERLAP);
        let assuming = may_help.then(|| format!("{NO_OVERLAP},{}", spell(""))).filter(works);
        let (group, title) = (group.to_owned(), title.to_owned());
        Ok(Offer { group, title, pipeline: spell(""), is_legal, remark, forced, assuming })
    };
    let mut offers = Vec::new();
    for (group, transforms) in GROUPS {
        let mut own = transforms.iter().map(|transform| offer(group, transform)).collect::<Result<Vec<_>, _>>()?;
        own.sort_by_key(|offer| (!offer.is_legal, offer.forced.is_none()));
        offers.append(&mut own);
    }
    let trips = attempt(&format!("{}<loop={header}>", COUNT_TRIPS.name))?.1.message;
    Ok(LoopReport { function: function.to_owned(), header: header.to_owned(), trips, offers })
}

/// Whether the last pass of a pipeline changes a copy of the module, and what it says.
fn attempt(module: &Module, function: &str, pipeline: &str, table: &[Pass]) -> Result<(bool, Remark), Error> {
    let settings = Settings { functions: vec![require_function(module, function)?], ..Settings::default() };
    let (mut editor, mut last) = (Editor::new(module.clone()), None);
    for invocation in passes::parse_pipeline(pipeline, table).map_err(Error::request)? {
        last = passes::run(&mut editor, &invocation, &settings).map_err(Error::request)?.pop();
    }
    let step = last.expect("a pipeline has a pass, and a pass its own step");
    let is_done = !step.changed.is_empty();
    let silence = match is_done {
        true => Remark::new(step.invocation.pass.name, Outcome::Applied, step.invocation.pass.summary),
        false => Remark::new(step.invocation.pass.name, Outcome::Declined, "there is nothing to do"),
    };
    let remark = remarks_of(&step).min_by_key(|remark| remark.outcome != silence.outcome);
    Ok((is_done, remark.unwrap_or(silence)))
}
