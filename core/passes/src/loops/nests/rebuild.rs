//! From a schedule to loops. The body stays where it is, new loops are built around it, and the old ones go.

use liftlab_analysis::nest::{CountedLoop, Counter, Nest, Polynomial, Variable};
use liftlab_ir::{
    BinaryOp, Block, CastOp, Editor, Flags, Inst, IntPredicate, Map, Module, Op, Position, Set, Type, Value,
};

use super::band::Band;
use super::certify::Rewritten;
use super::emit::Emitter;
use super::schedule::{Limit, NewLoop, Schedule, in_counters};
use crate::rewrite::merge_into_predecessor;

/// One of the new loops.
struct Level {
    header: Block,
    /// Where its test goes to stay.
    inside: Block,
    latch: Block,
    counter: Inst,
    next: Value,
    /// A phi for each accumulator.
    sums: Vec<Inst>,
}

pub(super) fn rebuild(edit: &mut Editor, nest: &Nest, band: &Band, schedule: &Schedule) -> Rewritten {
    let names: Vec<Names> = schedule.loops.iter().map(|new| Names::new(edit, nest, new)).collect();
    let (body, between): (Vec<Block>, Vec<Block>) =
        nest.blocks.iter().partition(|&&block| band.is_in_body(nest, block));
    let inner = &nest.loops[band.depth - 1];

    edit.label("build the new loops");
    let top = edit.add_block_before(nest.loops[0].header, "bounds");
    edit.replace_successor(nest.entry, nest.loops[0].header, top);
    let first_test = edit.terminator(nest.loops[0].exiting);
    let top_jump = edit.at_end(top).derived_from(first_test).br(inner.header);
    let mut emitter = Emitter::new(nest, edit.int_type(schedule.width), top_jump);
    let mut levels: Vec<Level> = Vec::new();
    for (new, names) in schedule.loops.iter().zip(&names) {
        let level = add_level(edit, (nest, band), &mut emitter, (new, names), levels.last(), top);
        levels.push(level);
    }
    let (outermost, innermost) = (&levels[0], &levels[levels.len() - 1]);

    edit.label("put the body in them");
    let mut accumulators = Vec::new();
    for (number, accumulator) in band.accumulators.iter().enumerate() {
        let next = edit.incoming_from(accumulator.innermost, inner.latch).expect("a phi has an entry for each edge");
        let results = levels[1..].iter().map(|level| level.sums[number].into()).chain([next]);
        for (level, result) in levels.iter().zip(results) {
            edit.add_incoming(level.sums[number], result, level.latch);
        }
        // In another order, a sum that did not overflow on its way may do so.
        for update in accumulator.updates(edit).collect::<Vec<_>>().into_iter().filter(|_| schedule.reorders) {
            edit.set_flags(update, edit.flags(update) - Flags::POISONING - Flags::NNAN - Flags::NINF);
        }
        let in_body = accumulator
            .members
            .iter()
            .copied()
            .filter(|&inst| body.contains(&edit.block_of(inst)) && inst != accumulator.innermost);
        accumulators.push(levels.iter().map(|level| level.sums[number]).chain(in_body).collect());
    }
    for phi in edit.phis(nest.exit).collect::<Vec<_>>() {
        let value = edit.operands(phi)[0];
        match band.accumulators.iter().position(|it| value.as_inst().is_some_and(|inst| it.members.contains(&inst))) {
            Some(number) => edit.set_operands(phi, &[outermost.sums[number].into(), outermost.header.into()]),
            None if edit.is_used(phi) => edit.set_operands(phi, &[value, outermost.header.into()]),
            None => edit.erase(phi),
        }
    }
    for (block, to) in [(inner.exiting, inner.stay), (inner.latch, innermost.latch)] {
        let old = edit.terminator(block);
        edit.before(old).derived_from(old).br(to);
        edit.erase(old);
    }
    let recomputed = supply_body(edit, (nest, band, schedule), &mut emitter, innermost, &body);

    edit.label("erase the old loops");
    for phi in edit.phis(inner.header).collect::<Vec<_>>() {
        edit.erase(phi);
    }
    between.into_iter().for_each(|block| edit.erase_block(block));
    let new_blocks = levels.iter().flat_map(|level| [level.header, level.inside, level.latch]);
    super::sweep(
        edit,
        body.iter().copied().chain(new_blocks).chain([top]).flat_map(|block| edit.insts(block)).collect(),
    );
    tidy(edit, nest, inner, top, &levels);
    for (level, names) in levels.iter().zip(&names) {
        names.give(edit, level);
    }
    for (value, name) in recomputed {
        if value.as_inst().is_some_and(|inst| edit.is_live(inst) && edit.op(inst) != Op::Phi) && !name.is_empty() {
            edit.set_name(value, &name);
        }
    }
    Rewritten { accumulators, schedule: Some(schedule.clone()), ..Rewritten::default() }
}

/// What a new loop's parts are called, once the old loops have given up their names.
struct Names {
    header: String,
    inside: String,
    latch: String,
    counter: String,
}

impl Names {
    fn new(module: &Module, nest: &Nest, new: &NewLoop) -> Names {
        let old = &nest.loops[new.namesake];
        let name = |value: Option<Value>, otherwise: &str| {
            let stem = value.map(|value| module.name_text(value)).filter(|stem| !stem.is_empty()).unwrap_or(otherwise);
            if new.suffix.is_empty() { stem.to_owned() } else { format!("{stem}.{}", new.suffix) }
        };
        let own = |block: Block| (block != old.header).then_some(block.into());
        let is_index = |counter: &&Counter| counter.form.polynomial == Polynomial::of(Variable::Index(new.namesake));
        Names {
            header: name(Some(old.header.into()), "loop"),
            inside: name(own(old.stay), "body"),
            latch: name(own(old.latch).filter(|_| old.latch != old.stay), "latch"),
            counter: name(old.counters.iter().find(is_index).map(|counter| counter.phi.into()), "trip"),
        }
    }

    fn give(&self, edit: &mut Editor, level: &Level) {
        let next = format!("{}.next", self.counter);
        let parts = [level.header.into(), level.inside.into(), level.latch.into(), level.counter.into(), level.next];
        for (part, name) in parts.into_iter().zip([&self.header, &self.inside, &self.latch, &self.counter, &next]) {
            if edit.is_live(part) {
                edit.set_name(part, name);
            }
        }
    }
}

fn add_level(
    edit: &mut Editor,
    (nest, band): (&Nest, &Band),
    emitter: &mut Emitter,
    (new, names): (&NewLoop, &Names),
    outer: Option<&Level>,
    top: Block,
) -> Level {
    let (inner, origin) = (&nest.loops[band.depth - 1], edit.terminator(nest.loops[new.namesake].exiting));
    let (above, after) = outer.map_or((top, nest.exit), |outer| (outer.inside, outer.latch));
    let header = edit.add_block_after(above, "new.loop");
    let inside = edit.add_block_after(header, "new.body");
    let latch = edit.add_block_after(inner.latch, "new.latch");
    edit.replace_successor(above, inner.header, header);

    let (jump, is_upwards) = (edit.terminator(above), new.step > 0);
    let start = extreme(edit, emitter, jump, &new.starts, true, &format!("{}.start", names.counter));
    let stop = extreme(edit, emitter, jump, &new.stops, !is_upwards, &format!("{}.end", names.counter));
    let counter = edit.at_end(header).derived_from(origin).named("new.counter").phi(emitter.ty, &[(start, above)]);
    let mut sums = Vec::new();
    for (number, accumulator) in band.accumulators.iter().enumerate() {
        let first = outer.map_or(accumulator.start, |outer| outer.sums[number].into());
        let (ty, name) = (edit.type_of(first), edit.derived_name(accumulator.members[0], "run"));
        sums.push(edit.at_end(header).derived_from(accumulator.innermost).named(name).phi(ty, &[(first, above)]));
    }
    let mut build = edit.at_end(header);
    let predicate = if is_upwards { IntPredicate::Slt } else { IntPredicate::Sgt };
    let goes_on =
        build.derived_from(origin).named(format!("{}.more", names.counter)).icmp(predicate, counter.into(), stop);
    build.cond_br(goes_on, inside, after);
    build.move_to(Position::End(inside)).br(inner.header);
    let next = build.move_to(Position::End(latch)).named("new.next").with_flags(Flags::NSW).binary_with(
        BinaryOp::Add,
        counter.into(),
        new.step as i64,
    );
    build.br(header);
    edit.add_incoming(counter, next, latch);
    emitter.counters.push(counter.into());
    Level { header, inside, latch, counter, next, sums }
}

/// The greatest of some limits, or the least.
fn extreme(
    edit: &mut Editor,
    emitter: &mut Emitter,
    before: Inst,
    limits: &[Limit],
    is_greatest: bool,
    name: &str,
) -> Value {
    let mut best = None;
    for Limit { numerator, divisor } in limits {
        let own_name = if limits.len() > 1 { format!("{name}.bound") } else { name.to_owned() };
        let mut value = emitter.emit(edit, before, numerator, Flags::NSW, &own_name);
        let mut build = edit.before(before);
        if divisor.count_ones() == 1 && *divisor > 1 {
            value = build.named(own_name).binary_with(BinaryOp::AShr, value, divisor.ilog2().into());
        } else if *divisor > 1 {
            // `~x` is `-1 - x`, so a negative number is rounded down by dividing that.
            let is_negative = build.named("negative").icmp_with(IntPredicate::Slt, value, 0);
            let flipped = build.named("flipped").binary_with(BinaryOp::Xor, value, -1);
            let size = build.named("size").select(is_negative, flipped, value);
            let quotient = build.named("quotient").binary_with(BinaryOp::UDiv, size, *divisor as i64);
            let flipped = build.named("flipped").binary_with(BinaryOp::Xor, quotient, -1);
            value = build.named(own_name).select(is_negative, flipped, quotient);
        }
        if let Some(other) = best {
            let predicate = if is_greatest { IntPredicate::Sgt } else { IntPredicate::Slt };
            let is_better = build.named(format!("{name}.cmp")).icmp(predicate, other, value);
            value = build.named(name).select(is_better, other, value);
        }
        best = Some(value);
    }
    best.expect("a loop has a bound on each side")
}

/// Computes at the top of the body what it took from the old loops. Gives each new value with the old one's name.
fn supply_body(
    edit: &mut Editor,
    (nest, band, schedule): (&Nest, &Band, &Schedule),
    emitter: &mut Emitter,
    level: &Level,
    body: &[Block],
) -> Vec<(Value, String)> {
    let jump = edit.terminator(level.inside);
    let mut supplied: Map<Value, Value> = Map::default();
    for (accumulator, &sum) in band.accumulators.iter().zip(&level.sums) {
        supplied.insert(accumulator.innermost.into(), sum.into());
    }
    let mut names = Vec::new();
    for counter in nest.loops[..band.depth].iter().flat_map(|the_loop| &the_loop.counters) {
        let value = old_counter(
            edit,
            nest,
            emitter,
            jump,
            counter,
            &in_counters(&counter.form.polynomial, &schedule.old_indices),
        );
        supplied.insert(counter.phi.into(), value);
        names.push((value, edit.name_text(counter.phi).to_owned()));
    }

    let between: Vec<Inst> = nest
        .insts(edit)
        .filter(|&inst| !band.is_in_body(nest, edit.block_of(inst)) && edit.op(inst) != Op::Phi)
        .collect();
    let users: Vec<Inst> =
        body.iter().flat_map(|&block| edit.insts(block)).chain([level.sums.clone()].concat()).collect();
    let inner_header = nest.loops[band.depth - 1].header;
    let is_going = |module: &Module, inst: Inst| module.op(inst) == Op::Phi && module.block_of(inst) == inner_header;
    let mut needed: Set<Value> =
        users.iter().filter(|&&user| !is_going(edit, user)).flat_map(|&user| edit.operands(user)).copied().collect();
    for &inst in between.iter().rev() {
        if needed.contains(&inst.into()) {
            needed.extend(edit.operands(inst));
        }
    }
    let sunk: Vec<Inst> = between.into_iter().filter(|&inst| needed.contains(&inst.into())).collect();
    for &inst in &sunk {
        edit.move_inst(inst, Position::Before(jump));
    }
    for user in sunk.into_iter().chain(users) {
        for index in 0..edit.operands(user).len() {
            if let Some(&value) = supplied.get(&edit.operands(user)[index]) {
                edit.set_operand(user, index, value);
            }
        }
    }
    names
}

fn old_counter(
    edit: &mut Editor,
    nest: &Nest,
    emitter: &mut Emitter,
    before: Inst,
    counter: &Counter,
    polynomial: &Polynomial,
) -> Value {
    let is_base =
        |variable: &Variable| matches!(*variable, Variable::Symbol(number) if nest.symbols[number].is_pointer);
    if let Some(base @ Variable::Symbol(number)) = polynomial.variables().into_iter().find(is_base) {
        let offset = emitter.emit(edit, before, &polynomial.minus(&Polynomial::of(base)), Flags::empty(), "offset");
        return edit.before(before).derived_from(counter.phi).named("cursor.new").gep(
            Type::I8,
            nest.symbols[number].value,
            &[offset],
        );
    }
    // One sum or difference can only wrap if its result does, which made the old counter poison.
    let is_one_step = polynomial.is_linear()
        && polynomial.terms().count() <= 2
        && polynomial.terms().all(|(factors, factor)| factors.is_empty() || factor.abs() == 1);
    let is_plain =
        is_one_step && polynomial.terms().any(|(_, factor)| factor > 0) && polynomial.constant_term().abs() < 1 << 7;
    let flags = if counter.form.is_exact && is_plain { Flags::NSW } else { Flags::empty() };
    let (value, ty) = (emitter.emit(edit, before, polynomial, flags, "counter"), edit.type_of(counter.phi));
    edit.before(before).derived_from(counter.phi).named("counter").with_flags(flags).cast(CastOp::Trunc, value, ty)
}

/// Joins the blocks that now follow one another.
fn tidy(edit: &mut Editor, nest: &Nest, inner: &CountedLoop, top: Block, levels: &[Level]) {
    let latch = levels[levels.len() - 1].latch;
    for block in [inner.header, inner.stay, latch] {
        if edit.is_live(block) {
            merge_into_predecessor(edit, block);
        }
    }
    if edit.insts(top).count() == 1 {
        edit.replace_successor(nest.entry, top, levels[0].header);
        edit.replace_phi_predecessor(levels[0].header, top, nest.entry);
        edit.erase_block(top);
    }
}
