//! Which instructions the rules are tried on, and in what order.
//!
//! After a rewrite, the instructions that it made and the users of its result are tried again. Each rule brings the
//! code nearer to its set's aim, so that ends.

use liftlab_ir::{Affected, DomTree, Editor, Inst, Module, Op, OrderedMap, Table};
use smallvec::SmallVec;

use super::RuleSet;
use crate::rewrite::{erase_unneeded, erase_unused, is_dead};

/// How often each rule has applied, by its name.
pub(crate) type Counts = OrderedMap<&'static str, usize>;

impl RuleSet {
    /// Goes over a whole function, which may hold anything, until no rule applies or it has done so `most` times. Each
    /// rewrite is a group of edits under its rule's name, and is counted in `applied`.
    pub(crate) fn sweep(&self, edit: &mut Editor, dominators: &DomTree, most: usize, applied: &mut Counts) {
        let mut last_sweep: Option<Affected> = None;
        for _ in 0..most {
            let mut pending: Vec<Inst> = Vec::with_capacity(8 * dominators.reverse_postorder().len());
            for &block in dominators.reverse_postorder() {
                edit.insts(block).for_each(|inst| pending.push(inst));
            }
            pending.reverse();
            let stirred = last_sweep.map(|affected| stirred_by(edit, affected, &pending));
            let before: usize = applied.values().sum();
            last_sweep = Some(edit.watch(|edit| self.sweep_once(edit, dominators, pending, stirred, applied)));
            if applied.values().sum::<usize>() == before {
                break;
            }
        }
    }

    /// Until it has edited something itself, it passes over what the last sweep has not `stirred`.
    fn sweep_once(
        &self,
        edit: &mut Editor,
        dominators: &DomTree,
        mut pending: Vec<Inst>,
        stirred: Option<Table<Inst, bool>>,
        applied: &mut Counts,
    ) {
        let at_start = edit.edit_count();
        let mut operands = Vec::new();
        while let Some(inst) = pending.pop() {
            // The rules for these two look at what comes after them.
            let looks_ahead = matches!(edit.op(inst), Op::Store(_) | Op::Alloca { .. });
            let is_settled = stirred.as_ref().is_some_and(|stirred| !stirred[inst]);
            if is_settled && !looks_ahead && edit.edit_count() == at_start {
                continue;
            }
            if !edit.is_live(inst) {
                continue;
            }
            let shortlist = self.shortlist(edit, inst);
            let is_dead = is_dead(edit, inst);
            if shortlist.is_empty() && !is_dead {
                continue;
            }
            // In code that is never reached an instruction may use itself, which no rule expects.
            if !dominators.is_reachable(edit.block_of(inst)) {
                continue;
            }
            operands.clear();
            operands.extend(edit.operands(inst).iter().filter_map(|operand| operand.as_inst()));
            if is_dead {
                edit.erase(inst);
                pending.extend(&operands);
                continue;
            }
            let checkpoint = edit.is_journalling().then(|| edit.save());
            let previous = edit.previous_inst(inst);
            let Some((rule, value)) = self.apply_first(shortlist, edit, inst) else {
                if let Some(checkpoint) = checkpoint {
                    edit.accept(checkpoint);
                }
                continue;
            };
            *applied.entry(rule).or_default() += 1;
            if edit.is_live(inst) {
                pending.extend(edit.users(inst).chain([inst]));
                let made: SmallVec<[Inst; 4]> = made_between(edit, previous, inst).collect();
                if value != inst.into() {
                    let name = edit.name_text(inst).to_owned();
                    edit.replace(inst, value);
                    if !name.is_empty() && made.first().is_some_and(|&last| value == last.into()) {
                        edit.set_name(value, &name);
                    }
                }
                pending.extend(made);
            }
            pending.extend(&operands);
            if let Some(checkpoint) = checkpoint {
                edit.accept_as(checkpoint, rule);
            }
        }
    }

    /// Rewrites these instructions, and erases those that are dead. Each must be reachable, and come after those that
    /// it uses, phis aside.
    pub fn rewrite(&self, edit: &mut Editor, order: Vec<Inst>) {
        let phis = erase_unused(edit, &order);
        self.settle(edit, order, phis);
    }

    /// Makes some edits to reachable code, and rewrites just what they have touched. Says whether there were any.
    pub fn rewrite_after(&self, edit: &mut Editor, work: impl FnOnce(&mut Editor)) -> bool {
        let Affected { mut changed, abandoned: mut maybe_dead } = edit.watch(work);
        if changed.is_empty() {
            return false;
        }
        let mut is_nearby = Table::of_insts(&changed);
        changed.retain(|&inst| edit.is_live(inst) && is_nearby.insert(inst));
        let mut nearby = changed;
        maybe_dead.extend(nearby.iter().filter(|&&inst| !edit.is_used(inst)));
        // A rule looks at operands of operands, so a change can enable one two users away.
        let mut start = 0;
        for _ in 0..2 {
            let end = nearby.len();
            for index in start..end {
                for user in edit.users(nearby[index]) {
                    if is_nearby.insert(user) {
                        nearby.push(user);
                    }
                }
            }
            start = end;
        }
        self.settle(edit, nearby, maybe_dead);
        true
    }

    /// Its rules must replace an instruction, and not change it.
    fn settle(&self, edit: &mut Editor, mut pending: Vec<Inst>, mut maybe_dead: Vec<Inst>) {
        pending.reverse();
        while let Some(inst) = pending.pop() {
            if !edit.is_used(inst) {
                continue;
            }
            let shortlist = self.shortlist(edit, inst);
            if shortlist.is_empty() || !edit.is_live(inst) {
                continue;
            }
            let previous = edit.previous_inst(inst);
            let Some((_, value)) = self.apply_first(shortlist, edit, inst) else { continue };
            edit.users(inst).for_each(|user| pending.push(user));
            for made in made_between(edit, previous, inst) {
                pending.push(made);
                maybe_dead.push(made);
            }
            maybe_dead.extend(edit.operands(inst).iter().filter_map(|operand| operand.as_inst()));
            let is_nameless = value.as_inst().is_some_and(|new| edit.name_text(new).is_empty());
            let name = if is_nameless { edit.name_text(inst).to_owned() } else { String::new() };
            edit.replace(inst, value);
            if !name.is_empty() {
                edit.set_name(value, &name);
            }
        }
        erase_unneeded(edit, maybe_dead);
    }
}

/// The instructions to which a rule may apply after some edits, if none did before. A rule looks at an instruction's
/// operands, at theirs as far as they are pure, and at whether those have another use.
fn stirred_by(module: &Module, affected: Affected, body: &[Inst]) -> Table<Inst, bool> {
    let mut stirred = Table::of_insts(body);
    let Affected { changed: mut pending, abandoned } = affected;
    pending.extend(abandoned.into_iter().filter(|&inst| module.users(inst).nth(1).is_none()));
    pending.retain(|&inst| module.is_live(inst) && stirred.insert(inst));
    while let Some(inst) = pending.pop() {
        for user in module.users(inst) {
            if stirred.insert(user) && module.op(user).is_pure() {
                pending.push(user);
            }
        }
    }
    stirred
}

/// What a rule has put between an instruction and the one that was before it, the last first.
fn made_between(module: &Module, previous: Option<Inst>, inst: Inst) -> impl Iterator<Item = Inst> {
    let earlier = std::iter::successors(module.previous_inst(inst), |&inst| module.previous_inst(inst));
    earlier.take_while(move |&earlier| Some(earlier) != previous)
}
