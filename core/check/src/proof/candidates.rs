//! Where the candidates for a cut's invariant come from. Each is proved before it counts, so any guess will do.

use std::cell::RefCell;

use liftlab_certificate::{Certificate, Fact, Pair};
use liftlab_ir::{CastOp, Inst, Map, Module, Op, OrderedSet, Value};
use liftlab_solver::Term;

use super::Sides;
use super::binding::{Binding, Slot, read_cell, scalar_width};
use super::claim::{Claim, Expr, Side, States};
use super::cut::{Cut, MAX_TRIPS};
use super::deferred::Deferred;
use super::lanes::LaneOf;
use super::liveness::live_values;
use super::names::Names;
use super::pairing::Pairing;
use crate::symbolic::{Home, Program, Result, State, World, is_repeatable};
use crate::{Dropped, Reason};

/// Many values start at zero, and each wrong guess costs a run of the loop. So only this many are tried for a slot.
const MAX_GUESSES: usize = 8;

/// A cut for each pairing, with the certificate's claims and the obvious ones.
pub(super) fn cuts(names: &Names, pairings: &[Pairing], certificate: &Certificate) -> Vec<Cut> {
    let live = live_values(&names.sides.source, &pairings.iter().map(|pairing| pairing.source).collect());
    let mut cuts = Vec::new();
    for pairing in pairings {
        let mut proposal = Proposal { names, cut: Cut::new(pairing.source, pairing.target), slots: Default::default() };
        if let Some(pair) = pairing.stated {
            proposal.cut.source_trips = pair.source_trips.min(MAX_TRIPS);
            let entry_trips = pair.entry_trips.as_ref().and_then(|trips| names.expr(trips));
            proposal.cut.entry_trips = entry_trips.filter(|trips| trips.is_of_target() && proposal.knows(trips));
            proposal.cut.lanes = LaneOf::resolve(names, &pair.lanes, pairing.target);
            proposal.add_deferred(pair);
            for condition in pair.foreseen.iter().filter_map(|condition| names.expr(condition)) {
                if proposal.knows(&condition) {
                    proposal.cut.foreseen.push(Claim::Holds { condition, unless_poison: false });
                }
            }
            for fact in &pair.facts {
                if let Err(reason) = proposal.add_fact(fact) {
                    proposal.cut.dropped.push((Dropped::Fact(fact.clone()), reason));
                }
            }
        }
        for fact in &certificate.anywhere {
            // Such a fact is meant only for the cuts that have its values.
            _ = proposal.add_fact(fact);
        }
        let live = live.get(&pairing.source).map_or(&[][..], Vec::as_slice);
        proposal.add_counterparts(&[live, &proposal.mentioned()].concat());
        proposal.add_loads();
        proposal.add_addresses(live);
        cuts.push(proposal.finish());
    }
    cuts
}

struct Proposal<'a> {
    names: &'a Names<'a>,
    cut: Cut,
    slots: liftlab_ir::OrderedMap<Slot, Vec<Expr>>,
}

impl Proposal<'_> {
    /// Whether all the values of an expression are defined at the cut.
    fn knows(&self, expr: &Expr) -> bool {
        expr.all_values(&|side, value| {
            let block = if side == Side::Source { self.cut.source } else { self.cut.target };
            self.names.sides.program(side).is_available(value, block)
        })
    }

    /// Whether an alloca is private, and only the source has it.
    fn is_promoted(&self, alloca: Inst) -> bool {
        self.names.sides.source.locals.get(&alloca).is_some_and(|local| local.home != Home::Shared && !local.is_paired)
    }

    fn add_deferred(&mut self, pair: &Pair) {
        for (pointer, size) in &pair.deferred {
            if let Some(pointer) = self.names.expr(pointer)
                && self.knows(&pointer)
            {
                self.cut.deferred.extend(Deferred::new(pointer, *size));
            }
        }
    }

    /// A fact becomes a binding if it has that form.
    fn add_fact(&mut self, fact: &Fact) -> std::result::Result<(), Reason> {
        let claim = self.names.claim(fact).ok_or(Reason::Unresolved)?;
        if !claim.exprs().iter().all(|expr| self.knows(expr)) {
            return Err(Reason::Unavailable);
        }
        match claim {
            Claim::Refines(Expr::Value(Side::Source, Value::Inst(old)), new) if new.is_of_target() => {
                self.slots.entry(Slot::Value(old)).or_default().push(new);
            }
            Claim::InMemory { pointer: Expr::Value(Side::Source, Value::Inst(alloca)), offset, ref value }
                if self.is_promoted(alloca) && value.is_of_target() =>
            {
                self.slots.entry(Slot::Cell(alloca, offset)).or_default().push(value.clone());
                // Bytes that were copied in may be those of a pointer. A number then refines only what a load finds there.
                if is_copied_into(self.names.sides.source.module, alloca) {
                    self.cut.claims.push(claim);
                }
            }
            claim => self.cut.claims.push(claim),
        }
        Ok(())
    }

    /// The source's values that the claims speak of, which it may itself be done with.
    fn mentioned(&self) -> Vec<Inst> {
        let found = RefCell::new(Vec::new());
        for expr in self.cut.claims.iter().flat_map(Claim::exprs) {
            expr.all_values(&|side, value| {
                found.borrow_mut().extend(value.as_inst().filter(|_| side == Side::Source));
                true
            });
        }
        found.into_inner()
    }

    /// Each value that the source still needs may be refined by its counterpart.
    fn add_counterparts(&mut self, live: &[Inst]) {
        let source = &self.names.sides.source;
        // A certificate that speaks of any variable speaks of all that matter.
        let has_cells = self.slots.keys().any(|slot| matches!(slot, Slot::Cell(..)));
        for inst in with_operands(source.module, live) {
            match source.locals.get(&inst) {
                Some(local) if local.home == Home::Shared => {}
                Some(local) if local.is_paired => self.cut.same_allocas.push(inst),
                Some(_) if has_cells => {}
                // It has no candidate yet. The first arrival may give it some.
                Some(_) => _ = self.slots.entry(Slot::Cell(inst, 0)).or_default(),
                None => {
                    let counterparts = self.names.counterparts(inst).iter();
                    let known: Vec<Expr> =
                        counterparts.filter(|new| new.is_of_target() && self.knows(new)).cloned().collect();
                    self.slots.entry(Slot::Value(inst)).or_default().extend(known);
                }
            }
        }
        self.slots.insert(Slot::Counter, vec![Expr::Counter]);
    }

    /// Where the target has read ahead of time what the source is still to load, memory must still hold that.
    fn add_loads(&mut self) {
        let Sides { source, target } = self.names.sides;
        let old = source.module;
        for load in old.body(source.function).filter(|&inst| matches!(old.op(inst), Op::Load(_))) {
            let Some(value) = self.names.counterparts(load).first() else { continue };
            let own = old.operands(load)[0];
            let local = own.as_inst().and_then(|alloca| source.locals.get(&alloca));
            if !self.knows(value) || local.is_some_and(|local| !local.is_paired) || !self.is_ahead(load) {
                continue;
            }
            // Its namesake in a loop that has ended is another copy's load, and a false guess about memory is costly.
            if let Expr::Value(Side::Target, Value::Inst(namesake)) = *value
                && target.module.name_text(namesake) == old.name_text(load)
                && let Some(header) = target.flow.headers_around(target.module.block_of(namesake)).last()
                && !target.flow.is_within(self.cut.target, header)
            {
                continue;
            }
            if self.is_read_again_before(load, value) {
                continue;
            }
            // The address is the source's own if that is known here, or else what stands for it, or else the target's.
            let mut pointers = vec![Expr::Value(Side::Source, own)];
            if let Some(own) = own.as_inst() {
                pointers.extend(self.names.counterparts(own).first().cloned());
            }
            if let Expr::Value(Side::Target, Value::Inst(hoisted)) = *value
                && let Some(pointer) = target.module.accessed_pointer(hoisted)
            {
                pointers.push(Expr::Value(Side::Target, pointer));
            }
            let Some(pointer) = pointers.into_iter().find(|pointer| self.knows(pointer)) else { continue };
            let claim = Claim::InMemory { pointer, offset: 0, value: value.clone() };
            if !self.cut.claims.contains(&claim) {
                self.cut.claims.push(claim);
            }
        }
    }

    /// Whether each way from the cut to a load of the source passes the block in which the target gets that value anew.
    fn is_read_again_before(&self, load: Inst, value: &Expr) -> bool {
        let Sides { source, target } = self.names.sides;
        let Expr::Value(Side::Target, Value::Inst(new)) = *value else { return false };
        let Some(home) = self.names.namesake(target.module.block_of(new)).filter(|&home| home != self.cut.source)
        else {
            return false;
        };
        let mut blocks = OrderedSet::from_iter([source.module.block_of(load)]);
        let mut next = 0;
        while let Some(&block) = blocks.get_index(next) {
            next += 1;
            if block != home {
                blocks.extend(source.module.predecessors(block));
            }
        }
        !blocks.contains(&self.cut.source)
    }

    /// Whether an instruction of the source comes after the cut, and not only by way of a cycle.
    fn is_ahead(&self, inst: Inst) -> bool {
        let Program { module, flow, .. } = &self.names.sides.source;
        let block = module.block_of(inst);
        flow.dominators.is_reachable(block) && flow.position(block) >= flow.position(self.cut.source)
    }

    /// Where the target computes addresses in integers, a pointer that it carries may have lost its provenance.
    fn add_addresses(&mut self, live: &[Inst]) {
        let Sides { source, target } = self.names.sides;
        let module = source.module;
        let is_carried = |&inst: &Inst| module.op(inst) == Op::Phi && module.types.is_ptr(module.type_of(inst));
        let pointers: Vec<Inst> = live.iter().copied().filter(is_carried).collect();
        if pointers.is_empty() || pointers_from_integers(target) <= pointers_from_integers(source) {
            return;
        }
        for old in pointers {
            if let Some(new) = self.names.counterparts(old).first()
                && self.knows(new)
            {
                self.cut.claims.push(Claim::StandsFor(Expr::Value(Side::Source, old.into()), new.clone()));
            }
        }
    }

    fn finish(mut self) -> Cut {
        for (slot, mut candidates) in self.slots {
            candidates.dedup();
            self.cut.bindings.push(Binding { slot, candidates });
        }
        self.cut
    }
}

fn is_copied_into(module: &Module, alloca: Inst) -> bool {
    let mut pointers = vec![alloca];
    while let Some(pointer) = pointers.pop() {
        for user in module.users(pointer) {
            let copy = module.as_call(user).filter(|call| call.is_intrinsic("memcpy") || call.is_intrinsic("memmove"));
            if copy.is_some_and(|call| call.arguments.first() == Some(&pointer.into())) {
                return true;
            }
            if let Op::Gep(_) = module.op(user) {
                pointers.push(user);
            }
        }
    }
    false
}

fn pointers_from_integers(Program { module, function, .. }: &Program) -> usize {
    module.body(*function).filter(|&inst| module.op(inst) == Op::Cast(CastOp::IntToPtr)).count()
}

/// Some instructions, with all that they would be computed from again.
fn with_operands(module: &Module, insts: &[Inst]) -> OrderedSet<Inst> {
    let mut needed: OrderedSet<Inst> = insts.iter().copied().collect();
    let mut next = 0;
    while let Some(&inst) = needed.get_index(next) {
        next += 1;
        if is_repeatable(module, inst) {
            needed.extend(module.operands(inst).iter().filter_map(|operand| operand.as_inst()));
        }
    }
    needed
}

/// Adds as candidates the target's values that are, on this first arrival, the very same terms as a slot's.
pub(super) fn guess(cut: &mut Cut, world: &mut World, sides: &Sides, [source, target]: States) -> Result<()> {
    let (old, new) = (sides.source.module, sides.target.module);
    // The nearest values come first.
    let blocks = sides.target.flow.dominators_of(cut.target).into_iter().rev();
    let arguments = new.args(sides.target.function).iter().map(|&arg| Value::Arg(arg));
    let mut by_bits = Map::<Term, Vec<Value>>::default();
    for value in blocks.flat_map(|block| new.insts(block)).map(Value::Inst).chain(arguments) {
        if sides.target.is_available(value, cut.target)
            && let [only] = sides.target.value_in(world, target, value)?[..]
        {
            by_bits.entry(only.bits).or_default().push(value);
        }
    }
    // A phi that stands for a variable is usually named after it: `%x.0` for `%x`.
    let variables: Map<&str, Inst> = sides.source.locals.keys().map(|&inst| (old.name_text(inst), inst)).collect();
    let variable_of = |value: Value| {
        let (stem, _) = new.name_text(value).rsplit_once('.')?;
        if new.op(value.as_inst()?) == Op::Phi { variables.get(stem).copied() } else { None }
    };
    let is_of_this_cut = |value: Value| value.as_inst().is_some_and(|inst| new.block_of(inst) == cut.target);

    for binding in &mut cut.bindings {
        let Some(bits) = bits_of(world, &sides.source, source, binding.slot)? else { continue };
        let mut same = by_bits.get(&bits).cloned().unwrap_or_default();
        if let Slot::Cell(alloca, _) = binding.slot {
            // The variable's own phis come first. That of another variable in this header will go its own way.
            same.retain(|&value| variable_of(value).is_none_or(|own| own == alloca) || !is_of_this_cut(value));
            same.sort_by_key(|&value| variable_of(value) != Some(alloca));
        }
        let values = same.into_iter().take(MAX_GUESSES).map(|value| Expr::Value(Side::Target, value));
        for candidate in values.chain(world.as_integer(bits).map(Expr::Int)) {
            if !binding.candidates.contains(&candidate) {
                binding.candidates.push(candidate);
            }
        }
    }
    Ok(())
}

/// What a slot holds, unless it needs no guess since it can be computed again.
fn bits_of(world: &mut World, source: &Program, state: &State, slot: Slot) -> Result<Option<Term>> {
    let module = source.module;
    Ok(match slot {
        Slot::Value(inst) if !is_repeatable(module, inst) || module.op(inst) == Op::Freeze => {
            source.value_in(world, state, inst.into())?.first().map(|lane| lane.bits)
        }
        Slot::Cell(alloca, 0) if let Some(width) = scalar_width(module, alloca) => {
            let chunk = read_cell(world, source, state, (alloca, 0), width.div_ceil(8))?;
            Some(world.trunc(chunk.bits, width))
        }
        _ => None,
    })
}
