//! Each run of the target stands for one of the source, which does the same to the same operands.

use liftlab_certificate::{Formula, Reordering, name_of};
use liftlab_ir::{Block, Inst, Module, Op, OrderedSet, Set, Value};
use liftlab_solver::Term;

use super::accumulators::Accumulators;
use super::polynomial::Polynomial;
use super::region::Region;
use super::walk::Walk;
use super::{Proof, Result, gap};
use crate::context::spell_attributes;
use crate::proof::claim::Side::{Source, Target};
use crate::proof::refinement;
use crate::symbolic::spell_node;

pub(super) struct Statement<'a> {
    /// The innermost loop around it on each side.
    pub loops: [Option<Block>; 2],
    /// For each side, the other side's indices in its terms.
    maps: [&'a [Formula]; 2],
    /// The source's instruction, and the target's.
    pub matches: Vec<[Inst; 2]>,
    pub sources: Set<Inst>,
}

/// Resolves the statements, and sees to it that no store or update is lost, and none is made twice.
pub(super) fn statements<'a>(
    regions @ [source, target]: &[Region; 2],
    accumulators: &Accumulators,
    claim: &'a Reordering,
) -> Result<Vec<Statement<'a>>> {
    let (mut statements, mut olds, mut news) = (Vec::new(), Set::default(), Set::default());
    for stated in &claim.statements {
        let loops = [find_loop(source, &stated.source_loop)?, find_loop(target, &stated.target_loop)?];
        let maps = [&stated.to_target[..], &stated.to_source[..]];
        if (0..2).any(|side| maps[1 - side].len() != regions[side].loops_around(loops[side]).len()) {
            return gap("a map does not have one index for each loop");
        }
        let mut matches = Vec::new();
        for (old, new) in &stated.matches {
            let pair @ [old, new] = [source.find_inst(old)?, target.find_inst(new)?];
            // Two runs of any other instruction may give two results, as those of a `freeze` may.
            let may_repeat = matches!(source.module.op(old), Op::Load(_) | Op::Phi);
            let is_once = news.insert(new) && (olds.insert(old) || may_repeat);
            let is_in_place = (0..2).all(|side| can_be_matched(&regions[side], pair[side], loops[side]));
            if !is_once
                || !is_in_place
                || !accumulators.agree(pair)
                || !does_the_same(source.module, target.module, pair)
            {
                return gap(format!(
                    "`{}` cannot stand for `{}`",
                    target.module.show_inst(new),
                    source.module.show_inst(old)
                ));
            }
            matches.push(pair);
        }
        statements.push(Statement { loops, maps, sources: matches.iter().map(|pair| pair[0]).collect(), matches });
    }
    for (side, region, matched) in [(Source, source, olds), (Target, target, news)] {
        let has_effect =
            |inst| matches!(region.module.op(inst), Op::Store(_)) || accumulators.updated_by(side, inst).is_some();
        if let Some(lone) = region.all_insts().find(|&inst| has_effect(inst) && !matched.contains(&inst)) {
            return gap(format!("`{}` has no match on the other side", region.module.show_inst(lone)));
        }
    }
    Ok(statements)
}

fn find_loop(region: &Region, name: &Option<String>) -> Result<Option<Block>> {
    let Some(name) = name else { return Ok(None) };
    match region.find(name)? {
        Value::Block(header) if region.loops.contains_key(&header) => Ok(Some(header)),
        _ => gap(format!("`{name}` heads none of the reordered loops")),
    }
}

/// Of phis, only those can be that carry a value round a loop and are no counters.
fn can_be_matched(region: &Region, inst: Inst, own: Option<Block>) -> bool {
    let (op, block) = (region.module.op(inst), region.module.block_of(inst));
    let is_carried = region.loops.get(&block).is_some_and(|the_loop| !the_loop.counters.contains_key(&inst));
    region.loop_of(block) == own && !op.is_terminator() && (op != Op::Phi || is_carried)
}

/// The same operation on the same types, of which the target promises no more than the source.
fn does_the_same(source: &Module, target: &Module, [old, new]: [Inst; 2]) -> bool {
    let metadata = |module: &Module, inst| {
        Vec::from_iter(
            module
                .attachments(inst)
                .iter()
                .map(|&(kind, node)| format!("{} {}", module.text(kind), spell_node(module, node))),
        )
    };
    let granted = metadata(source, old);
    let promises_no_more = source.flags(old).contains(target.flags(new))
        && metadata(target, new).iter().all(|entry| granted.contains(entry));
    promises_no_more && operation(source, old).is_some_and(|words| Some(words) == operation(target, new))
}

/// `None` if it depends on a struct, whose name may mean something else in the other module.
fn operation(module: &Module, inst: Inst) -> Option<Vec<String>> {
    let mut words = Vec::new();
    match (module.op(inst), module.as_call(inst)) {
        (_, Some(call)) if call.site.bundles.is_empty() => {
            words.push(format!(
                "{} {:?}",
                module.show(call.function()?),
                call.site.convention.map(|word| module.text(word))
            ));
            let attributes = &call.site.attributes;
            for (position, &set) in
                [&attributes.function, &attributes.result].into_iter().chain(&attributes.params).enumerate()
            {
                words.extend(spell_attributes(module, set).map(|attribute| format!("{position} {attribute}")));
            }
        }
        (Op::Call(_) | Op::Gep(_), _) => return None,
        (op, _) => words.push(format!("{op:?}")),
    }
    for ty in [module.type_of(inst)].into_iter().chain(inputs(module, inst).iter().map(|&input| module.type_of(input)))
    {
        if module.types.member_count(module.types.scalar(ty)).is_some() {
            return None;
        }
        words.push(module.show_type(ty));
    }
    Some(words)
}

/// The operands that hold data, and that the instruction uses on the same trip.
fn inputs(module: &Module, inst: Inst) -> &[Value] {
    match module.as_call(inst) {
        Some(call) => call.arguments,
        None if module.op(inst) == Op::Phi => &[],
        None => module.operands(inst),
    }
}

impl Proof<'_> {
    /// The other side's indices for a statement's run in this walk.
    pub(super) fn mapped(&mut self, walk: &Walk, statement: usize) -> Result<Vec<Polynomial>> {
        self.statements[statement].maps[walk.side as usize].iter().map(|formula| self.formula(walk, formula)).collect()
    }

    /// The other side's walk at those indices.
    fn walk_across(&mut self, walk: &Walk, statement: usize) -> Result<Walk> {
        let other = if walk.side == Source { Target } else { Source };
        let indices = self.mapped(walk, statement)?;
        self.walk(other, self.statements[statement].loops[other as usize], Some(&indices))
    }

    /// Any trip of a loop of the target. It is defined because the trips of the source that it stands for are.
    pub(super) fn check_target_loop(&mut self, own: Option<Block>) -> Result<()> {
        let new = self.walk(Target, own, None)?;
        let mut known = Vec::new();
        for statement in 0..self.statements.len() {
            if self.statements[statement].loops[Target as usize] != own {
                continue;
            }
            let old = self.walk_across(&new, statement)?;
            self.require_counterpart(&new, &old, statement, &old.facts)?;
            for pair in self.statements[statement].matches.clone() {
                self.require_same_operands([&old, &new], pair)?;
                if self.region(Target).module.op(pair[1]) == Op::Phi {
                    self.require_same_recurrence([&old, &new], pair, statement)?;
                }
            }
            known.extend(old.facts);
        }
        if own.is_none() {
            let old = self.walk(Source, None, None)?;
            self.require_same_results([&old, &new])?;
            known.extend(old.facts);
        }
        self.require_duties(&new, &known)
    }

    /// Each run of the source that is matched at all has its run in the target.
    pub(super) fn check_nothing_is_lost(&mut self) -> Result<()> {
        for statement in 0..self.statements.len() {
            if !self.statements[statement].matches.is_empty() {
                let old = self.walk(Source, self.statements[statement].loops[Source as usize], None)?;
                let new = self.walk_across(&old, statement)?;
                self.require_counterpart(&old, &new, statement, &old.facts)?;
            }
        }
        Ok(())
    }

    /// Half of a bijection: if an instruction runs on one side, its match runs on the other, and maps back to it.
    fn require_counterpart(&mut self, one: &Walk, other: &Walk, statement: usize, facts: &[Term]) -> Result<()> {
        let (here, there) = (one.side as usize, other.side as usize);
        let (indices, back) =
            (self.indices_at(one, self.statements[statement].loops[here]), self.mapped(other, statement)?);
        let maps_back = self.are_same_indices(&indices, &back)?;
        let block = |side: usize, pair: &[Inst; 2]| self.regions[side].module.block_of(pair[side]);
        let blocks: OrderedSet<_> =
            self.statements[statement].matches.iter().map(|pair| (block(here, pair), block(there, pair))).collect();
        for (block, counterpart) in blocks {
            let has_counterpart = self.world.and(other.reached[&counterpart], maps_back);
            let goal = self.world.implies(one.reached[&block], has_counterpart);
            let (name, side) = (self.regions[here].module.show(block), ["source", "target"][here]);
            self.require(facts, goal, || {
                format!("a run of the {side}'s `{name}` may have none to match it on the other side")
            })?;
        }
        Ok(())
    }

    fn are_same_indices(&mut self, these: &[Polynomial], those: &[Polynomial]) -> Result<Term> {
        let mut each = Vec::new();
        for (this, that) in these.iter().zip(those) {
            each.push(self.products.are_equal(self.world, this, that)?);
        }
        Ok(self.world.all(&each))
    }

    /// An update's operand that holds its accumulator is left to `accumulators` and `order`.
    fn require_same_operands(&mut self, [old, new]: [&Walk; 2], pair: [Inst; 2]) -> Result<()> {
        let (source, target) = (self.region(Source).module, self.region(Target).module);
        let skipped = self.accumulators.updated_by(Source, pair[0]).map(|update| update.operand);
        let first = source.operands(pair[0]).len() - inputs(source, pair[0]).len();
        let mut each = Vec::new();
        for (index, (&before, &after)) in (first..).zip(inputs(source, pair[0]).iter().zip(inputs(target, pair[1]))) {
            if Some(index) != skipped {
                let (before, after) = (self.value(old, before)?, self.value(new, after)?);
                each.push(refinement::values(self.world, &before, &after));
            }
        }
        let are_same = self.world.all(&each);
        let goal = self.world.implies(new.reached[&target.block_of(pair[1])], are_same);
        self.require(&old.facts, goal, || {
            format!("`{}` may have other operands than in the source", target.show_inst(pair[1]))
        })
    }

    /// Two phis are the same by induction, if they start alike and their loops go from trip to trip together.
    fn require_same_recurrence(&mut self, [old, new]: [&Walk; 2], pair: [Inst; 2], statement: usize) -> Result<()> {
        let target = self.region(Target);
        let (old_header, header) = (self.region(Source).module.block_of(pair[0]), target.module.block_of(pair[1]));
        let (before, after) = (self.first_value(old, pair[0])?, self.first_value(new, pair[1])?);
        let on_entry = [
            refinement::values(self.world, &before, &after),
            self.products.are_equal(self.world, &old.trips[&old_header].number, &new.trips[&header].number)?,
        ];

        let (before, after) = (self.next_value(old, pair[0])?, self.next_value(new, pair[1])?);
        let later = self.walk(Target, Some(header), Some(&one_trip_on(self.indices_at(new, Some(header)))?))?;
        let (expected, found) = (one_trip_on(self.indices_at(old, Some(old_header)))?, self.mapped(&later, statement)?);
        let on_going_round =
            [refinement::values(self.world, &before, &after), self.are_same_indices(&expected, &found)?];

        let goes_round = new.edges[&(target.loops[&header].latch, header)];
        for (when, both) in [(new.reached[&header], on_entry), (goes_round, on_going_round)] {
            let holds = self.world.all(&both);
            let goal = self.world.implies(when, holds);
            self.require(&old.facts, goal, || {
                format!("`{}` may carry another value than in the source", target.module.show(pair[1]))
            })?;
        }
        Ok(())
    }

    /// What is used after the region has the same name on both sides. An accumulator is, if it starts alike.
    fn require_same_results(&mut self, [old, new]: [&Walk; 2]) -> Result<()> {
        let (source, target) = (self.region(Source), self.region(Target));
        let mut pairs = self.accumulators.starts();
        for result in source.results() {
            pairs.push([result.into(), target.find(&name_of(source.module, result))?]);
        }
        for [before, after] in pairs {
            let (old_value, new_value) = (self.value(old, before)?, self.value(new, after)?);
            let goal = refinement::values(self.world, &old_value, &new_value);
            self.require(&old.facts, goal, || {
                format!("`{}` may have another value than in the source", target.module.show(after))
            })?;
        }
        Ok(())
    }
}

fn one_trip_on(mut indices: Vec<Polynomial>) -> Result<Vec<Polynomial>> {
    if let Some(innermost) = indices.last_mut() {
        *innermost = innermost.offset(1)?;
    }
    Ok(indices)
}
