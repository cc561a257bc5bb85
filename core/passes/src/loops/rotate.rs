//! Loop rotation: moves a loop's test from its top to its bottom.
//!
//! ```text
//! while (i < n) body(i++);      →      if (i < n) do body(i++); while (i < n);
//! ```
//!
//! The header is copied into the preheader as a guard, and the original becomes the end of the latch. Every trip then
//! runs the whole body and ends in the one test that a trip count can decide.
//!
//! It is legal if the header may be copied. It needs and keeps simplified loops in closed SSA form.

use liftlab_analysis::{Loop, LoopForest, LoopId, TripCount};
use liftlab_certificate::{Certificate, Fact, Pair, Term, name_of};
use liftlab_ir::{Block, DomTree, Editor, Inst, Module, Op, OrderedSet, Position, Use, Value};

use super::form;
use super::simplify::dedicate_exits;
use crate::rewrite::{
    Copy, can_clone, drop_alias_scopes, drop_lifetime_markers, erase_if_dead, fold_single_entry_phis, jump_to,
    may_clone, merge_into_predecessor, split_predecessors,
};
use crate::{Context, Refusal};

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    cx.certifies_replacements = false;
    let mut forest = LoopForest::new(cx.edit, &DomTree::new(cx.edit, cx.function));
    let mut loops = super::inside_out(&forest, cx.focus);
    // As the prerequisite of a transform of a nest, it takes the loops inside too.
    if cx.options.name("loop").is_some() {
        loops.retain(|&id| cx.focus == Some(forest[id].header));
    }
    if let Some(is_wanted) = cx.rotates_only {
        loops.retain(|&id| is_wanted(cx.edit, &forest[id]));
    }
    for id in loops {
        let header = forest[id].header;
        match Rotation::plan(cx.edit, &forest[id]) {
            Ok(rotation) => {
                rotation.apply(cx, &mut forest, id);
                cx.focus = cx.focus.map(|focus| if focus == header { rotation.body } else { focus });
                cx.applied(Some(header), format!("rotated: the loop now starts at `{}`", cx.edit.show(rotation.body)));
            }
            Err(refusal) => cx.declined(Some(header), refusal.after("not rotated: ")),
        }
    }
    Ok(())
}

struct Rotation {
    preheader: Block,
    header: Block,
    latch: Block,
    /// The header's two successors. The one inside the loop becomes its header.
    body: Block,
    exit: Block,
}

impl Rotation {
    fn plan(module: &Module, the_loop: &Loop) -> Result<Rotation, Refusal> {
        let header = the_loop.header;
        let (preheader, latch) = form::preheader_and_latch(module, the_loop)?;
        let is_counted = |exiting| TripCount::of_exit(module, the_loop, exiting).is_ok();
        if the_loop.is_exiting(module, latch) && (is_counted(latch) || !is_counted(header)) {
            return Err(Refusal::new("it already tests at the bottom"));
        }
        let (body, exit) = match module.conditional_branch(header) {
            Some((_, yes, no)) if the_loop.contains(yes) && !the_loop.contains(no) => (yes, no),
            Some((_, yes, no)) if the_loop.contains(no) && !the_loop.contains(yes) => (no, yes),
            _ => {
                return Err(Refusal::new("its header does not end in a test that leaves it")
                    .blaming(module, module.terminator(header)));
            }
        };
        if module.single_predecessor(body).is_none() || module.is_address_taken(header) {
            return Err(Refusal::new("the block after its header can be reached in other ways"));
        }
        form::require_closed(module, the_loop)?;
        can_clone(module, module.insts(header))?;
        may_clone(module, module.insts(header))?;
        Ok(Rotation { preheader, header, latch, body, exit })
    }

    fn apply(&self, cx: &mut Context, forest: &mut LoopForest, id: LoopId) {
        drop_alias_scopes(cx.edit, &forest[id].blocks);
        cx.edit.label("forget the lifetimes of the header's allocas");
        for inst in cx.edit.insts(self.header).collect::<Vec<_>>() {
            drop_lifetime_markers(cx.edit, inst);
        }
        let originals: Vec<Inst> = cx.edit.insts(self.header).collect();
        cx.edit.label(format!("copy {} before the loop, as a guard", cx.edit.show(self.header)));
        let guard = self.copy_header(cx.edit, &originals);

        cx.edit.label("merge the guard's values with the header's");
        let mut carried = Vec::new();
        for &original in &originals {
            carried.extend(self.merge_values(cx.edit, original, &guard).map(|phi| (original, phi)));
        }
        cx.certify(|module, certificate| {
            let facts =
                carried.iter().map(|&(old, phi)| Fact::Refines(Term::source(module, old), Term::target(module, phi)));
            certificate.pairs.push(Pair::new(name_of(module, self.body), name_of(module, self.body), facts.collect()));
        });

        cx.edit.label("move the test to the bottom");
        self.restore_shape(cx.edit, forest, id);
        // The new phis are what students know as the loop's variables, so they take over those names.
        for (original, phi) in carried {
            if !cx.edit.is_live(original) && !cx.edit.name_text(original).is_empty() {
                let name = cx.edit.name_text(original).to_owned();
                let old = Term::target(cx.edit, phi);
                cx.edit.set_name(phi, &name);
                cx.certify(|module, certificate| rename_in_last_pair(certificate, &old, Term::target(module, phi)));
            }
        }
    }

    /// Runs the header's first trip at the end of the preheader, which then branches as the header does.
    fn copy_header(&self, edit: &mut Editor, originals: &[Inst]) -> Copy {
        let (mut guard, end) = (Copy::default(), Position::End(self.preheader));
        edit.erase(edit.terminator(self.preheader));
        for &original in originals {
            let value = if edit.op(original) == Op::Phi {
                edit.incoming_from(original, self.preheader).expect("a phi has an entry for each edge")
            } else {
                let operands: Vec<Value> =
                    edit.operands(original).iter().map(|&operand| guard.value(operand)).collect();
                let (op, flags, ty) = (edit.op(original), edit.flags(original), edit.type_of(original));
                edit.fold(op, flags, ty, &operands).unwrap_or_else(|| {
                    edit.clone_inst(original, end, &edit.derived_name(original, "guard"), 0, |v| guard.value(v)).into()
                })
            };
            guard.0.insert(original.into(), value);
        }
        edit.remove_phi_edge(self.header, self.preheader);
        for phi in edit.phis(self.body).chain(edit.phis(self.exit)).collect::<Vec<_>>() {
            let value = edit.incoming_from(phi, self.header).expect("a phi has an entry for each edge");
            edit.add_incoming(phi, guard.value(value), self.preheader);
        }
        guard
    }

    /// Gives the rest of the loop the guard's or the header's version of a value, and returns the phi that picks.
    fn merge_values(&self, edit: &mut Editor, original: Inst, guard: &Copy) -> Option<Inst> {
        let uses: Vec<Use> = edit.uses(original).filter(|&at| edit.block_of_use(at) != self.header).collect();
        if uses.is_empty() {
            return None;
        }
        // Every other block of the loop is reached only through the body's first, so one phi there serves them all.
        let entries = [(guard.value(original.into()), self.preheader), (original.into(), self.header)];
        let (position, ty, name) =
            (Position::after_phis(edit, self.body), edit.type_of(original), edit.derived_name(original, "trip"));
        let phi = edit.at(position).derived_from(original).named(name).phi(ty, &entries);
        for at in uses {
            edit.set_use(at, phi.into());
        }
        Some(phi)
    }

    fn restore_shape(&self, edit: &mut Editor, forest: &mut LoopForest, id: LoopId) {
        let (condition, yes, _) = edit.conditional_branch(self.preheader).expect("the guard is the header's branch");
        if edit.as_int(condition).is_some_and(|holds| holds.is_one() == (yes == self.body)) {
            jump_to(edit, self.preheader, self.body);
        } else {
            let preheader = edit.add_block_before(self.body, &edit.derived_name(self.body, "preheader"));
            split_predecessors(edit, self.body, &OrderedSet::from_iter([self.preheader]), preheader, |_, _| false);
            forest.add_block(preheader, forest[id].parent);
        }
        let unused: Vec<Inst> = edit.insts(self.preheader).filter(|&inst| edit.origin(inst).parent.is_some()).collect();
        for inst in unused {
            erase_if_dead(edit, inst.into(), |module, inst| is_guard_copy(module, inst, self.header));
        }

        let identity = edit.attachments(edit.terminator(self.latch)).to_vec();
        if edit.op(edit.terminator(self.latch)) == Op::Br && !identity.is_empty() {
            edit.set_attachments(edit.terminator(self.header), &identity);
        }
        fold_single_entry_phis(edit, self.header);
        match merge_into_predecessor(edit, self.header) {
            Some(_) => forest.remove_block(self.header),
            None => {
                let function = edit.function_of(self.latch).expect("the latch is there");
                edit.move_block(self.header, function, edit.next_block(self.latch));
            }
        }
        forest.set_header(id, self.body);
        dedicate_exits(edit, forest, id);
    }
}

fn is_guard_copy(module: &Module, inst: Inst, header: Block) -> bool {
    module.origin(inst).parent.is_some_and(|parent| module.is_live(parent) && module.block_of(parent) == header)
}

fn rename_in_last_pair(certificate: &mut Certificate, old: &Term, new: Term) {
    for fact in certificate.pairs.last_mut().into_iter().flat_map(|pair| &mut pair.facts) {
        if let Fact::Refines(_, target) = fact
            && target == old
        {
            *target = new.clone();
        }
    }
}
