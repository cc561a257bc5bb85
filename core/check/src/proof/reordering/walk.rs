//! One trip of a loop, at any indices, without running the trips before it.
//!
//! A walk goes once through a region's blocks, up to the end of one loop: its *own*. That loop and those around it are at
//! the indices that it is given, and every other loop at its last trip. A counter has its closed form, and a loop goes round
//! as the certificate says. The walk's *duties* say that this is right for one more trip of its own loop. If they hold at
//! all indices for all loops, no run can be the first to depart from the certificate.

use liftlab_certificate::{Counter, Formula, name_of};
use liftlab_ir::{Block, Inst, Map, Op, Value};
use liftlab_solver::Term;

use super::polynomial::Polynomial;
use super::region::Region;
use super::{Proof, Result, gap};
use crate::proof::claim::Side::{self, Source, Target};
use crate::proof::refinement;
use crate::symbolic::{Execution, Lanes, Scalar, is_repeatable, leaves};

pub(super) struct Walk {
    pub side: Side,
    own: Option<Block>,
    values: Map<Inst, Lanes>,
    /// Whether each block runs at these indices, and whether each edge is taken.
    pub reached: Map<Block, Term>,
    pub edges: Map<(Block, Block), Term>,
    pub trips: Map<Block, Trip>,
    /// That nothing undefined has happened. Of the source that may be assumed, and of the target it is a duty.
    pub facts: Vec<Term>,
    duties: Vec<Duty>,
}

pub(super) struct Trip {
    pub index: Polynomial,
    /// How many trips came before it.
    pub number: Polynomial,
    /// What it adds to each counter.
    pub steps: Map<Inst, Polynomial>,
    goes_round: Term,
}

struct Duty {
    holds: Term,
    /// It may rest on so many of the facts. Those that come later rest on it.
    facts: usize,
    failure: String,
}

impl Walk {
    pub fn new(side: Side, own: Option<Block>) -> Walk {
        let (values, reached, edges, trips) = Default::default();
        Walk { side, own, values, reached, edges, trips, facts: Vec::new(), duties: Vec::new() }
    }

    fn owe(&mut self, holds: Term, failure: String) {
        self.duties.push(Duty { holds, facts: self.facts.len(), failure });
    }
}

impl<'a> Proof<'a> {
    pub(super) fn region(&self, side: Side) -> &'a Region<'a> {
        &self.regions[side as usize]
    }

    /// Without `indices`, they are any at all.
    pub(super) fn walk(&mut self, side: Side, own: Option<Block>, indices: Option<&[Polynomial]>) -> Result<Walk> {
        let region = self.region(side);
        let (module, around) = (region.module, region.loops_around(own));
        let last =
            own.and_then(|header| region.blocks.iter().rfind(|&&block| region.program.flow.is_within(block, header)));
        let mut walk = Walk::new(side, own);
        for &block in &region.blocks {
            let ways_in: Vec<Term> =
                module.predecessors(block).filter_map(|from| walk.edges.get(&(from, block)).copied()).collect();
            let mut is_reached = if block == region.entry { self.world.yes } else { self.world.any(&ways_in) };
            if let Some(the_loop) = region.loops.get(&block) {
                let (first, end) =
                    (self.formula(&walk, &the_loop.claim.first)?, self.formula(&walk, &the_loop.claim.end)?);
                // Nothing of the loop is known yet, so these are the same on all its trips.
                let mut steps = Map::default();
                for phi in module.phis(block).filter(|phi| the_loop.counters.contains_key(phi)) {
                    steps.insert(phi, self.formula(&walk, &the_loop.counters[&phi].step)?);
                }
                let depth = around.iter().position(|&header| header == block);
                let index = match (depth, indices) {
                    (None, _) => self.products.greater(self.world, &first, &end)?,
                    (Some(depth), Some(indices)) => indices[depth].clone(),
                    (Some(_), None) => {
                        let width = first.width(self.world).max(end.width(self.world));
                        let any = self.world.var("index", width);
                        Polynomial::signed(self.world, any)
                    }
                };
                if depth.is_some() {
                    let is_made = self.is_between(&first, &index, &end)?;
                    is_reached = self.world.and(is_reached, is_made);
                }
                let goes_round =
                    if depth.is_some() { self.products.is_below(self.world, &index, 1, &end)? } else { self.world.no };
                walk.trips.insert(block, Trip { number: index.plus(-1, &first)?, index, steps, goes_round });
            }
            walk.reached.insert(block, is_reached);
            for inst in region.insts(block) {
                self.world.spend(4)?;
                if module.op(inst).is_terminator() {
                    self.branch(&mut walk, inst)?;
                } else {
                    let value = self.define(&mut walk, inst)?;
                    walk.values.insert(inst, value);
                }
            }
            if Some(&block) == last {
                break;
            }
        }
        self.step_counters(&mut walk)?;
        Ok(walk)
    }

    /// A header is reached at the first index, and at each later one up to the end.
    fn is_between(&mut self, first: &Polynomial, index: &Polynomial, end: &Polynomial) -> Result<Term> {
        let either =
            [self.products.is_below(self.world, index, 0, end)?, self.products.is_below(self.world, index, 0, first)?];
        let both = [self.products.is_below(self.world, first, 0, index)?, self.world.any(&either)];
        Ok(self.world.all(&both))
    }

    fn define(&mut self, walk: &mut Walk, inst: Inst) -> Result<Lanes> {
        let region = self.region(walk.side);
        let (module, block) = (region.module, region.module.block_of(inst));
        let is_carried = module.op(inst) == Op::Phi && region.loops.contains_key(&block);
        if let Some(total) = self.accumulators.total(walk.side, inst) {
            return Ok(total);
        }
        if let Some(&counter) = region.loops.get(&block).and_then(|the_loop| the_loop.counters.get(&inst)) {
            return self.closed_form(walk, inst, counter, 0);
        }
        if walk.side == Target
            && let Some(&(statement, origin)) = self.origins.get(&inst)
        {
            let indices = self.mapped(walk, statement)?;
            return self.unknown_result(origin, &indices);
        }
        if is_carried || module.op(inst) == Op::Freeze || (module.op(inst) != Op::Phi && !is_repeatable(module, inst)) {
            if walk.side == Target {
                return gap(format!("nothing says what `{}` stands for", module.show_inst(inst)));
            }
            return self.unknown_result(inst, &self.indices_at(walk, region.loop_of(block)));
        }
        if walk.side == Source && self.statements.iter().any(|statement| statement.sources.contains(&inst)) {
            return self.unknown_result(inst, &self.indices_at(walk, region.loop_of(block)));
        }
        if module.op(inst) == Op::Phi {
            return self.merge(walk, inst);
        }
        self.execute(walk, inst, |execution| execution.evaluate(inst))
    }

    /// What the source's run of an instruction gives at these indices.
    fn unknown_result(&mut self, inst: Inst, indices: &[Polynomial]) -> Result<Lanes> {
        let module = self.region(Source).module;
        if module.name(inst).is_none() {
            return Ok(Lanes::new());
        }
        let mut arguments = vec![self.world.no];
        for index in indices {
            arguments.push(self.products.term(self.world, index)?);
        }
        Ok(self.world.determined_by(&name_of(module, inst), &arguments, &leaves(module, module.type_of(inst))?))
    }

    fn merge(&mut self, walk: &Walk, phi: Inst) -> Result<Lanes> {
        let module = self.region(walk.side).module;
        let mut merged: Option<Lanes> = None;
        for (incoming, from) in module.incoming(phi) {
            let (value, is_taken) = (self.value(walk, incoming)?, walk.edges[&(from, module.block_of(phi))]);
            merged = Some(match merged {
                Some(otherwise) => self.world.choose_lanes(is_taken, &value, &otherwise),
                None => value,
            });
        }
        Ok(merged.unwrap_or_default())
    }

    /// Runs one instruction by the ordinary meaning of the IR, and notes when it is undefined.
    fn execute<T>(
        &mut self,
        walk: &mut Walk,
        inst: Inst,
        run: impl FnOnce(&mut Execution) -> crate::symbolic::Result<T>,
    ) -> Result<T> {
        let region = self.region(walk.side);
        let (module, block) = (region.module, region.module.block_of(inst));
        let mut operands = Vec::new();
        for &operand in module.operands(inst).iter().filter(|operand| matches!(operand, Value::Inst(_) | Value::Arg(_)))
        {
            operands.push((operand, self.value(walk, operand)?));
        }
        let (result, hazards) = Execution::apart(self.world, region.program, inst, &operands, run)?;
        for hazard in hazards {
            let is_safe = self.world.not(hazard.happens);
            let is_safe = self.world.implies(walk.reached[&block], is_safe);
            if walk.side == Target && region.loop_of(block) == walk.own {
                walk.owe(is_safe, format!("`{}` may be undefined in the target alone", module.show_inst(inst)));
            }
            walk.facts.push(is_safe);
        }
        Ok(result)
    }

    fn branch(&mut self, walk: &mut Walk, terminator: Inst) -> Result<()> {
        let region = self.region(walk.side);
        let block = region.module.block_of(terminator);
        let (is_reached, left) =
            (walk.reached[&block], region.loops.iter().find(|(_, the_loop)| the_loop.exiting == block));
        for (conditions, to) in self.execute(walk, terminator, |execution| execution.edges(terminator))? {
            let condition = self.world.all(&conditions);
            let is_taken = match left {
                None => self.world.and(is_reached, condition),
                Some((&header, _)) if region.program.flow.is_within(to, header) => {
                    let goes_round = walk.trips[&header].goes_round;
                    if walk.own == Some(header) {
                        let agrees = self.world.eq(condition, goes_round);
                        let failure =
                            format!("the loop at `{}` may make other trips than is said", region.module.show(header));
                        walk.owe(self.world.implies(is_reached, agrees), failure);
                    }
                    self.world.and(is_reached, goes_round)
                }
                // A loop that is entered is left.
                Some((&header, the_loop)) => walk.edges[&(the_loop.entering, header)],
            };
            let edge = walk.edges.entry((block, to)).or_insert(self.world.no);
            *edge = self.world.or(*edge, is_taken);
        }
        Ok(())
    }

    /// A counter, so many trips after the walk's.
    fn closed_form(&mut self, walk: &Walk, phi: Inst, counter: &Counter, later: i128) -> Result<Lanes> {
        let region = self.region(walk.side);
        let header = region.module.block_of(phi);
        let [start] = self.first_value(walk, phi)?[..] else { return gap("a counter is no scalar") };
        let trip = &walk.trips[&header];
        let distance = trip.steps[&phi].times(&trip.number.offset(later)?)?;
        let width = self.world.width(start.bits);
        let moved = distance.bits(self.world, width);
        let mut value = Scalar { bits: self.world.add(start.bits, moved), ..start };
        if counter.is_exact {
            let is_signed = region.module.width_of(phi).is_some();
            let from = if is_signed {
                Polynomial::signed(self.world, start.bits)
            } else {
                Polynomial::unsigned(self.world, start.bits)
            };
            let fits = self.products.fits(self.world, &from.plus(1, &distance)?, width, is_signed)?;
            let wraps = self.world.not(fits);
            value = self.world.poisoned_if(value, wraps);
        }
        Ok(Lanes::from_elem(value, 1))
    }

    /// A closed form must be at least as defined as the source's counter, and no more so than the target's.
    fn step_counters(&mut self, walk: &mut Walk) -> Result<()> {
        let Some(header) = walk.own else { return Ok(()) };
        let region = self.region(walk.side);
        let the_loop = &region.loops[&header];
        for phi in region.module.phis(header) {
            let Some(&counter) = the_loop.counters.get(&phi) else { continue };
            let (next, claimed) = (self.next_value(walk, phi)?, self.closed_form(walk, phi, counter, 1)?);
            let agrees = match walk.side {
                Source => refinement::values(self.world, &next, &claimed),
                Target => refinement::values(self.world, &claimed, &next),
            };
            let holds = self.world.implies(walk.edges[&(the_loop.latch, header)], agrees);
            walk.owe(holds, format!("`{}` may not count as is said", counter.phi));
        }
        Ok(())
    }

    /// What a phi of a header starts with.
    pub(super) fn first_value(&mut self, walk: &Walk, phi: Inst) -> Result<Lanes> {
        let Region { module, loops, .. } = self.region(walk.side);
        let first = module.incoming_from(phi, loops[&module.block_of(phi)].entering);
        self.value(walk, first.expect("a phi has an entry for each edge"))
    }

    /// What it will be on the next trip.
    pub(super) fn next_value(&mut self, walk: &Walk, phi: Inst) -> Result<Lanes> {
        let Region { module, loops, .. } = self.region(walk.side);
        let next = module.incoming_from(phi, loops[&module.block_of(phi)].latch);
        self.value(walk, next.expect("a phi has an entry for each edge"))
    }

    /// Outside the regions the functions are the same, so what the target has there is what the source has.
    pub(super) fn value(&mut self, walk: &Walk, value: Value) -> Result<Lanes> {
        let (region, source) = (self.region(walk.side), self.region(Source));
        let name = || name_of(region.module, value);
        let (program, value) = match value {
            Value::Inst(inst) if region.holds(inst) => {
                return walk
                    .values
                    .get(&inst)
                    .cloned()
                    .map_or_else(|| gap(format!("`{}` is not known yet", name())), Ok);
            }
            Value::Inst(_) if walk.side == Target => (source.program, source.find(&name())?),
            _ => (region.program, value),
        };
        let is_before = |inst: Inst| {
            !source.holds(inst) && source.program.flow.dominators.dominates(source.module.block_of(inst), source.entry)
        };
        if value.as_block().is_some() || value.as_inst().is_some_and(|inst| !is_before(inst)) {
            return gap(format!("`{}` is no value that is known before the loops", name()));
        }
        Ok(program.value_in(self.world, &self.outside, value)?)
    }

    /// The reader of JSON limits how deep formulas nest.
    pub(super) fn formula(&mut self, walk: &Walk, formula: &Formula) -> Result<Polynomial> {
        let region = self.region(walk.side);
        self.world.spend(1)?;
        match formula {
            Formula::Number(number) => Ok(Polynomial::constant((*number).into())),
            Formula::Index(name) => match region.find(name)?.as_block().and_then(|header| walk.trips.get(&header)) {
                Some(trip) => Ok(trip.index.clone()),
                None => gap(format!("the index of `{name}` is not known yet")),
            },
            Formula::Signed(name) | Formula::Unsigned(name) => {
                match (formula, &self.value(walk, region.find(name)?)?[..]) {
                    (Formula::Signed(_), [only]) => Ok(Polynomial::signed(self.world, only.bits)),
                    (_, [only]) => Ok(Polynomial::unsigned(self.world, only.bits)),
                    _ => gap(format!("`{name}` is no scalar")),
                }
            }
            Formula::Sum(parts) => {
                parts.iter().try_fold(Polynomial::default(), |sum, part| sum.plus(1, &self.formula(walk, part)?))
            }
            Formula::Product(parts) => parts
                .iter()
                .try_fold(Polynomial::constant(1), |product, part| product.times(&self.formula(walk, part)?)),
            Formula::Quotient(dividend, divisor) => {
                let dividend = self.formula(walk, dividend)?;
                self.products.quotient(self.world, &dividend, *divisor)
            }
        }
    }

    /// The indices of a loop and of those around it, the outermost first.
    pub(super) fn indices_at(&self, walk: &Walk, own: Option<Block>) -> Vec<Polynomial> {
        self.region(walk.side).loops_around(own).iter().map(|header| walk.trips[header].index.clone()).collect()
    }

    /// `known` may be assumed beside the walk's own facts.
    pub(super) fn require_duties(&mut self, walk: &Walk, known: &[Term]) -> Result<()> {
        for duty in &walk.duties {
            self.require(&[known, &walk.facts[..duty.facts]].concat(), duty.holds, || duty.failure.clone())?;
        }
        Ok(())
    }
}
