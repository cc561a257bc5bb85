//! Why a reordered nest is right.
//!
//! The nest is read again after the rewrite, so both sides' loops are described in one way. An instruction of the target is
//! matched with itself in the source, or with what it is a copy of. Loops at the same depth are in step, unless a schedule
//! says otherwise.

use liftlab_analysis::LoopForest;
use liftlab_analysis::nest::{Nest, Polynomial, Tests, Variable};
use liftlab_certificate::{
    Accumulator, CountedLoop, Counter, Formula, Place, Reordering, Row, Stage, Statement, name_of, text_of,
};
use liftlab_ir::{Block, DomTree, Inst, Map, Module, Op, OrderedMap, Value};

use super::must_run_once;
use super::schedule::Schedule;
use crate::Context;

/// Divides a step into stages, each with a certificate of its own.
#[derive(Default)]
pub struct Stages {
    pub(super) has_begun: bool,
}

impl Stages {
    /// Ends the stage that is under way, if there is one.
    pub fn begin(&mut self, cx: &mut Context) {
        cx.certifies_replacements = false;
        let function = cx.function;
        if std::mem::replace(&mut self.has_begun, true) {
            cx.certify(|module, certificate| {
                let mut stages = std::mem::take(&mut certificate.stages);
                stages.push(Stage { certificate: std::mem::take(certificate), module: text_of(module, function) });
                certificate.stages = stages;
            });
        }
    }

    /// The driver may still take promises from the function's header, which a reordering would not allow.
    pub fn finish(mut self, cx: &mut Context) {
        if cx.uses_more_memory {
            self.begin(cx);
        }
    }
}

/// What a rewrite has to tell.
#[derive(Default)]
pub struct Rewritten {
    /// For each block and instruction that is a copy.
    pub originals: OrderedMap<Value, Value>,
    pub accumulators: Vec<Vec<Inst>>,
    pub(super) schedule: Option<Schedule>,
}

/// A nest in the certificate's words, which outlast the rewrite.
struct Described {
    headers: Vec<Block>,
    /// Each loop with those around it.
    ancestries: Vec<Vec<usize>>,
    firsts: Vec<Polynomial>,
    loops: Vec<CountedLoop>,
    symbols: Vec<Formula>,
    locals: Vec<Formula>,
    indices: Vec<Formula>,
}

impl Described {
    fn new(module: &Module, nest: &Nest) -> Described {
        let read = |value: Value| match nest.unsigned.contains(&value) || module.width_of(value).is_none() {
            true => Formula::Unsigned(name_of(module, value)),
            false => Formula::Signed(name_of(module, value)),
        };
        let mut described = Described {
            headers: nest.loops.iter().map(|the_loop| the_loop.header).collect(),
            ancestries: (0..nest.loops.len()).map(|number| nest.ancestry(Some(number))).collect(),
            firsts: nest.loops.iter().map(|the_loop| the_loop.first.clone()).collect(),
            loops: Vec::new(),
            symbols: nest.symbols.iter().map(|symbol| read(symbol.value)).collect(),
            locals: nest.locals.iter().map(|&value| read(value)).collect(),
            indices: nest.loops.iter().map(|the_loop| Formula::Index(name_of(module, the_loop.header))).collect(),
        };
        for the_loop in &nest.loops {
            let mut counters = Vec::new();
            for counter in &the_loop.counters {
                let (phi, step) = (name_of(module, counter.phi), described.own(&counter.step));
                counters.push(Counter { phi, step, is_exact: counter.never_wraps });
            }
            let end = quotient(described.own(&the_loop.end.offset(the_loop.divisor - 1)), the_loop.divisor);
            let (header, first) = (name_of(module, the_loop.header), described.own(&the_loop.first));
            described.loops.push(CountedLoop { header, first, end, counters });
        }
        described
    }

    fn own(&self, polynomial: &Polynomial) -> Formula {
        self.formula(polynomial, &|number| self.indices[number].clone())
    }

    /// `moving` gives what stands for an index, or for a new loop's counter.
    fn formula(&self, polynomial: &Polynomial, moving: &dyn Fn(usize) -> Formula) -> Formula {
        let mut terms = Vec::new();
        for (factors, coefficient) in super::emit::terms_in_order(polynomial) {
            let number = (coefficient != 1 || factors.is_empty()).then_some(Formula::Number(coefficient as i64));
            let factors = factors.iter().map(|factor| match *factor {
                Variable::Symbol(number) => self.symbols[number].clone(),
                Variable::Local(number) => self.locals[number].clone(),
                Variable::Index(number) | Variable::Counter(number) => moving(number),
                _ => Formula::Number(0),
            });
            terms.push(only_or(Formula::Product, number.into_iter().chain(factors).collect()));
        }
        sum(terms)
    }

    fn header(&self, innermost: Option<usize>) -> Option<String> {
        innermost.map(|number| self.loops[number].header.clone())
    }

    fn ancestry(&self, innermost: Option<usize>) -> &[usize] {
        innermost.map_or(&[], |number| &self.ancestries[number])
    }
}

fn only_or(join: fn(Vec<Formula>) -> Formula, mut parts: Vec<Formula>) -> Formula {
    if parts.len() == 1 { parts.remove(0) } else { join(parts) }
}

fn sum(mut parts: Vec<Formula>) -> Formula {
    parts.retain(|part| *part != Formula::Number(0));
    if parts.is_empty() { Formula::Number(0) } else { only_or(Formula::Sum, parts) }
}

fn times(factor: i128, formula: Formula) -> Formula {
    match formula {
        Formula::Number(number) if let Some(product) = number.checked_mul(factor as i64) => Formula::Number(product),
        _ if factor == 1 => formula,
        _ => Formula::Product(vec![Formula::Number(factor as i64), formula]),
    }
}

fn quotient(dividend: Formula, divisor: i128) -> Formula {
    if divisor == 1 { dividend } else { Formula::Quotient(Box::new(dividend), divisor as u32) }
}

/// What the certificate says of the source.
pub struct Before {
    ends: [Block; 2],
    nest: Described,
    /// Where each instruction is, and in which loop.
    places: Map<Inst, (Place, Option<usize>)>,
    claim: Reordering,
}

impl Before {
    /// The tests may be those of another nest, of which this one is a form.
    pub fn new(module: &Module, nest: &Nest, accumulators: &[Vec<Inst>], (tested, tests): (&Nest, &Tests)) -> Before {
        let (described, tested) = (Described::new(module, nest), Described::new(module, tested));
        let mut places = Map::default();
        for &block in &nest.blocks {
            let name = name_of(module, block);
            places.extend(
                module
                    .insts(block)
                    .zip(0..)
                    .map(|(inst, position)| (inst, (Place(name.clone(), position), nest.loop_of(block)))),
            );
        }
        let row = |row: &liftlab_analysis::nest::Row| Row {
            length: tested.own(&row.length),
            least: row.least.iter().map(|end| tested.own(end)).collect(),
            most: row.most.iter().map(|end| tested.own(end)).collect(),
        };
        let accumulator = |members: &Vec<Inst>| Accumulator {
            source: names(module, members.iter().copied(), nest.exit),
            target: Vec::new(),
        };
        let claim = Reordering {
            entry: name_of(module, nest.entry),
            exit: name_of(module, nest.exit),
            source_loops: described.loops.clone(),
            accumulators: accumulators.iter().map(accumulator).collect(),
            rows: tests.rows.iter().map(row).collect(),
            factors: tests.factors.iter().map(|(a, b)| (tested.own(a), tested.own(b))).collect(),
            ..Reordering::default()
        };
        Before { ends: [nest.entry, nest.exit], nest: described, places, claim }
    }

    fn complete(&self, module: &Module, nest: &Nest, rewritten: &Rewritten) -> Reordering {
        let (after, mut claim) = (Described::new(module, nest), self.claim.clone());
        let original = |value: Value| rewritten.originals.get(&value).copied().unwrap_or(value);
        let mut statements: OrderedMap<[Option<usize>; 2], Vec<(Place, Place)>> = OrderedMap::default();
        for &block in &nest.blocks {
            let (own, name) = (nest.loop_of(block), name_of(module, block));
            let headed = own.filter(|&number| nest.loops[number].header == block);
            // A loop that is kept is defined because the source's is, even if nothing in it needs a match.
            let kept = self.nest.headers.iter().position(|&header| original(block.into()) == header.into());
            if headed.is_some() && kept.is_some() {
                statements.entry([kept, own]).or_default();
            }
            for (inst, position) in module.insts(block).zip(0..) {
                let is_member = rewritten.accumulators.iter().any(|members| members.contains(&inst));
                let needs_match = match module.op(inst) {
                    Op::Phi => {
                        !is_member
                            && headed.is_some_and(|number| {
                                nest.loops[number].counters.iter().all(|counter| counter.phi != inst)
                            })
                    }
                    _ => is_member || must_run_once(module, inst),
                };
                let source = original(inst.into()).as_inst().and_then(|inst| self.places.get(&inst));
                if let (true, Some((place, old))) = (needs_match, source) {
                    statements.entry([*old, own]).or_default().push((place.clone(), Place(name.clone(), position)));
                }
            }
        }
        for ([old, new], matches) in statements {
            let (to_source, to_target) = maps([&self.nest, &after], [old, new], rewritten.schedule.as_ref());
            claim.statements.push(Statement {
                source_loop: self.nest.header(old),
                target_loop: after.header(new),
                to_source,
                to_target,
                matches,
            });
        }
        for (accumulator, members) in claim.accumulators.iter_mut().zip(&rewritten.accumulators) {
            accumulator.target = names(module, members.iter().copied().filter(|&inst| module.is_live(inst)), nest.exit);
        }
        // One that nothing uses is gone.
        claim.accumulators.retain(|accumulator| !accumulator.target.is_empty());
        Reordering { target_loops: after.loops, ..claim }
    }
}

/// The names of an accumulator's members. A fall-back may have put a new exit before the one that the plan knew.
fn names(module: &Module, members: impl Iterator<Item = Inst> + Clone, exit: Block) -> Vec<String> {
    let hands_on =
        |phi: &Inst| module.incoming(*phi).any(|(value, _)| members.clone().any(|member| value == member.into()));
    members.clone().chain(module.phis(exit).filter(hands_on)).map(|inst| name_of(module, inst)).collect()
}

/// The source's indices in terms of the target's, and the reverse.
fn maps(
    [old, new]: [&Described; 2],
    [source, target]: [Option<usize>; 2],
    schedule: Option<&Schedule>,
) -> (Vec<Formula>, Vec<Formula>) {
    let (olds, news) = (old.ancestry(source), new.ancestry(target));
    let (mut to_source, mut to_target) =
        schedule.map(|schedule| maps_of_schedule([old, new], schedule)).unwrap_or_default();
    let deeper = olds.iter().skip(to_source.len()).zip(news.iter().skip(to_target.len()));
    for (&before, &after) in deeper {
        // The two are on the same trip, so their indices differ as their first ones do.
        let shifted = |[from, to]: [&Described; 2], [here, there]: [usize; 2], known: &[Formula]| {
            let outer = |number| {
                known[to.ancestries[there].iter().position(|&other| other == number).expect("it is an outer loop")]
                    .clone()
            };
            let (own, other) = (from.own(&from.firsts[here]), to.formula(&to.firsts[there], &outer));
            let is_local =
                [&from.firsts[here], &to.firsts[there]].iter().any(|first| first.mentions(Variable::is_local));
            if is_local || own == other {
                from.indices[here].clone()
            } else {
                sum(vec![from.indices[here].clone(), other, times(-1, own)])
            }
        };
        to_source.push(shifted([new, old], [after, before], &to_source));
        to_target.push(shifted([old, new], [before, after], &to_target));
    }
    (to_source, to_target)
}

/// A new loop that goes up by one has its counter as its index. Any other has the number of its trips so far.
fn maps_of_schedule([old, new]: [&Described; 2], schedule: &Schedule) -> (Vec<Formula>, Vec<Formula>) {
    // Each new counter, in terms of the target and of the source.
    let (mut in_target, mut in_source) = (Vec::<Formula>::new(), Vec::<Formula>::new());
    let mut to_target = Vec::new();
    for (the_loop, index) in schedule.loops.iter().zip(&new.indices) {
        let place = old.own(&the_loop.place);
        if the_loop.step == 1 {
            in_target.push(index.clone());
            in_source.push(place.clone());
            to_target.push(place);
            continue;
        }
        let limit = &the_loop.starts[0];
        let start = |counters: &[Formula]| {
            quotient(old.formula(&limit.numerator, &|number| counters[number].clone()), limit.divisor)
        };
        let (sign, size) = (the_loop.step.signum(), the_loop.step.abs());
        let trips = quotient(sum(vec![times(sign, place), times(-sign, start(&in_source))]), size);
        in_target.push(sum(vec![start(&in_target), times(the_loop.step, index.clone())]));
        in_source.push(sum(vec![start(&in_source), times(the_loop.step, trips.clone())]));
        to_target.push(trips);
    }
    let to_source = schedule.old_indices.iter().map(|index| old.formula(index, &|number| in_target[number].clone()));
    (to_source.collect(), to_target)
}

/// Adds the rewritten nests to the certificate. One that cannot be read again is left out, and its proof then fails.
pub fn reorderings<'a>(cx: &mut Context, nests: impl Iterator<Item = (&'a Before, &'a Rewritten)>) {
    let function = cx.function;
    cx.certify(|module, certificate| {
        let dominators = DomTree::new(module, function);
        let forest = LoopForest::new(module, &dominators);
        for (before, rewritten) in nests {
            if let Ok(nest) = Nest::new(module, &forest, &dominators, before.ends[0], before.ends[1]) {
                certificate.reordered.push(before.complete(module, &nest, rewritten));
            }
        }
    });
}
