//! A function's loops on the two sides of a transform: their dependences, and all that it takes to draw their trips.

use liftlab_ir::{Inst, Module, OrderedSet};
use liftlab_passes::{Invocation, Settings, listing};

use super::scratch::Scratch;
use crate::history::{History, PartId};
use crate::passes::{excerpt, find_function, remarks_of, require_function};
use crate::protocol::{Fact, NestReport, Nests, Outcome, Remark, Segment, Specimen, Subject};
use crate::{Error, Passes};

/// A nest can have hundreds of dependences, which `liftlab analyze` lists in full.
const LISTED_DEPENDENCES: usize = 24;

/// The function that is asked about, and what it needs in memory.
pub(crate) struct Question<'a> {
    pub function: &'a str,
    pub segments: &'a [Segment],
}

/// One side, with the number of each instruction's family in the code that is shown.
struct Side {
    specimen: Specimen,
    sentences: Vec<String>,
}

impl Question<'_> {
    /// `objection` is what the step was forced past.
    pub fn of_step(
        &self,
        history: &mut History,
        parts: [Option<PartId>; 2],
        objection: Option<Remark>,
        is_by_hand: bool,
    ) -> Result<NestReport, Error> {
        let (mut roots, mut blamed) = (OrderedSet::default(), Vec::new());
        let (mut sides, mut culprits) = (Vec::new(), [Vec::new(), Vec::new()]);
        for (index, part) in parts.into_iter().enumerate() {
            let Some(part) = part else { continue };
            let timeline = history.seek(part)?;
            let module = timeline.editor.module();
            let function = require_function(module, self.function)?;
            let mut family = |inst: Inst| roots.insert_full(timeline.heritage(inst).root).0;
            let families: Vec<usize> = module.body(function).map(&mut family).collect();
            if let Some(objection) = objection.as_ref().filter(|_| index == 0) {
                let named = module.body(function).zip(&families).filter(|&(inst, _)| is_named(module, inst, objection));
                blamed.extend(named.map(|(_, &family)| family));
            }
            culprits[index] = self.culprits(module, |position| blamed.contains(&families[position]));
            let mut scratch = Scratch::of(module, self.function)?;
            scratch.simplify();
            sides.push(self.side(&scratch, |position| families[position])?);
        }
        let is_suspect = objection.is_some() || is_by_hand;
        Ok(report(sides, objection, culprits, is_suspect, false))
    }

    /// Forces a pipeline on a copy, as far as the first pass that objects.
    pub fn of_refusal(&self, module: &Module, passes: &Passes, pipeline: &str) -> Result<NestReport, Error> {
        let mut scratch = Scratch::of(module, self.function)?;
        let settings = Settings { functions: vec![scratch.function], history: true, ..Settings::default() };
        for invocation in passes.parse(pipeline)? {
            let invocation = forced(passes, invocation);
            let steps = liftlab_passes::run(&mut scratch.editor, &invocation, &settings).map_err(Error::request)?;
            let Some(mut step) = steps.into_iter().next_back() else { continue };
            let Some(mut objection) = remarks_of(&step).find(|remark| remark.outcome == Outcome::Forced) else {
                continue;
            };
            objection.message = objection.message.replacen("forced, although", "refused, since", 1);

            let checkpoint = scratch.editor.save();
            scratch.simplify();
            let after = self.side(&scratch, |position| position);
            scratch.editor.revert(checkpoint);
            scratch.editor.undo(&mut step.patch);
            let named =
                scratch.editor.body(scratch.function).filter(|&inst| is_named(&scratch.editor, inst, &objection));
            let blamed: Vec<usize> = named.filter_map(|inst| scratch.inherited_position(inst)).collect();
            let culprits = [Vec::new(), self.culprits(module, |position| blamed.contains(&position))];
            let sides = vec![self.side(&scratch, |position| position)?, after?];
            return Ok(report(sides, Some(objection), culprits, true, true));
        }
        Err(Error::request("no dependence stands in the way of this transform"))
    }

    fn side(&self, scratch: &Scratch, family_at: impl Fn(usize) -> usize) -> Result<Side, Error> {
        let module = scratch.editor.module();
        let families = module.body(scratch.function).map(|inst| scratch.inherited_position(inst).map(&family_at));
        let subject = Subject {
            module: excerpt(module, self.function)?,
            function: self.function.to_owned(),
            segments: self.segments.to_vec(),
        };
        Ok(Side { specimen: Specimen { subject, families: families.collect() }, sentences: sentences(scratch) })
    }

    /// A fact for each access at one of some places in the function.
    fn culprits(&self, module: &Module, is_blamed: impl Fn(usize) -> bool) -> Vec<Fact> {
        let body = find_function(module, self.function).into_iter().flat_map(|function| module.body(function));
        let blamed =
            body.enumerate().filter(|&(position, inst)| is_blamed(position) && module.op(inst).access().is_some());
        let fact = |(position, inst): (usize, Inst)| Fact {
            block: module.show(module.block_of(inst)),
            instruction: Some(position),
            subject: module.op(inst).keyword().to_owned(),
            text: "✕ must keep its order".to_owned(),
            is_marked: true,
        };
        blamed.map(fact).collect()
    }
}

fn report(
    sides: Vec<Side>,
    objection: Option<Remark>,
    culprits: [Vec<Fact>; 2],
    is_suspect: bool,
    is_supposed: bool,
) -> NestReport {
    let (sides, sentences) = sides.into_iter().map(|side| (side.specimen, side.sentences)).unzip();
    let nests = Nests { sides, is_suspect, is_opposed: objection.is_some(), is_supposed };
    NestReport { nests, objection, culprits, sentences }
}

fn is_named(module: &Module, inst: Inst, objection: &Remark) -> bool {
    module.op(inst).access().is_some() && objection.culprits.contains(&module.show_inst(inst))
}

/// The same with the option `force`, if the pass has that.
fn forced(passes: &Passes, invocation: Invocation) -> Invocation {
    let spelling = invocation.to_string();
    let spelling = match spelling.strip_suffix('>') {
        Some(opened) => format!("{opened};force>"),
        None => format!("{spelling}<force>"),
    };
    passes.parse(&spelling).ok().and_then(|mut parsed| parsed.pop()).unwrap_or(invocation)
}

fn sentences(scratch: &Scratch) -> Vec<String> {
    let module = scratch.editor.module();
    let listing = listing::dependences(module, scratch.function);
    // A fall-back is the old nest over again.
    let is_fallback = |header: &str| header.contains(".fallback");
    let mut sentences = Vec::new();
    for found in &listing.loops {
        let header = module.show(found.header);
        if !is_fallback(&header) {
            sentences.push(format!("`{header}` {}.", found.sentence));
        }
    }
    let mut dependences = OrderedSet::default();
    for found in &listing.dependences {
        if !found.accesses.iter().any(|&access| is_fallback(&module.show(module.block_of(access)))) {
            let sentence = found.sentence.replace(&format!(" at the distance {}", found.vector), "");
            dependences.insert(format!("`{}` {}: {sentence}.", found.vector, found.kind));
        }
    }
    sentences.extend(dependences.iter().take(LISTED_DEPENDENCES).cloned());
    if dependences.len() > LISTED_DEPENDENCES {
        sentences.push(format!("And {} more dependences.", dependences.len() - LISTED_DEPENDENCES));
    }
    sentences
}
