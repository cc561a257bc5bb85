//! Loop peeling: writes out a loop's first trips before it.
//!
//! ```text
//! for (i = 0; i < n; i++)            if (0 < n) {
//!     body(i);                →          body(0);
//!                                        for (i = 1; i < n; i++) body(i);
//!                                    }
//! ```
//!
//! Each copy keeps its exit tests, so this needs no trip count, and is legal whenever the body may be copied. The gain is
//! that the copies know their counters, and that the loop no longer has a first trip to treat apart.

use liftlab_analysis::Loop;
use liftlab_certificate::{Fact, Pair, Term, Unrolled, name_of};
use liftlab_ir::{Block, Editor, Inst, Int, Module, Op};

use super::region::Region;
use super::{LOOP, LoopInFunction, form, innermost, transform_each};
use crate::context::counted;
use crate::options::FORCE;
use crate::rewrite::{Copy, CopyOptions, can_clone, clone_blocks, drop_alias_scopes, may_clone};
use crate::{Context, OptionKind, OptionSpec, Refusal};

const COUNT: OptionSpec = OptionSpec {
    name: "count",
    kind: OptionKind::Number { least: 1, default: 1 },
    help: "How many trips to write out",
};
pub const OPTIONS: &[OptionSpec] = &[COUNT, LOOP, FORCE];

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    cx.certifies_replacements = false;
    transform_each(cx, "not peeled", innermost, peel);
    Ok(())
}

fn peel(cx: &mut Context, site: &LoopInFunction) -> Result<String, Refusal> {
    let (the_loop, count) = (site.the_loop, cx.options.number("count"));
    let (preheader, latch) = form::preheader_and_latch(cx.edit, the_loop)?;
    can_clone(cx.edit, the_loop.insts(cx.edit))?;
    form::require_closed(cx.edit, the_loop)?;
    form::require_room(cx.edit, count, u128::from(count) * u128::from(the_loop.size(cx.edit)))?;
    cx.unless_forced(site.header(), may_clone(cx.edit, the_loop.insts(cx.edit)))?;

    drop_alias_scopes(cx.edit, &the_loop.blocks);
    let region = Region::new(the_loop, latch);
    let (mut entering, mut copies) = (preheader, Vec::new());
    for number in 1..=count as u32 {
        let after = copies.last().map_or(preheader, |last: &Copy| last.block(region.blocks[region.blocks.len() - 1]));
        let mut copy =
            peel_one_trip(cx.edit, &region, entering, &CopyOptions { suffix: &format!("peel{number}"), number, after });
        fold_constants(cx.edit, the_loop, &mut copy);
        entering = copy.block(latch);
        copies.push(copy);
    }
    certify(cx, site, &copies);
    Ok(format!("peeled {}", counted(count, "trip")))
}

/// Puts a copy of the body on the edge by which the loop is entered.
fn peel_one_trip(edit: &mut Editor, region: &Region, entering: Block, options: &CopyOptions) -> Copy {
    let header = region.header;
    edit.label(format!("copy trip {} of {}", options.number, edit.show(header)));
    let first = |phi: Inst| (phi.into(), edit.incoming_from(phi, entering).expect("a phi has an entry for each edge"));
    let firsts = Copy(edit.phis(header).map(first).collect());
    let copy = clone_blocks(edit, &region.blocks, firsts, options);
    let latch = copy.block(region.latch);
    edit.replace_successor(entering, header, copy.block(header));
    edit.replace_successor(latch, copy.block(header), header);
    edit.retain_attachments(edit.terminator(latch), |kind| kind != "llvm.loop");
    for (phi, next) in region.carried(edit) {
        edit.set_incoming(phi, entering, copy.value(next));
    }
    edit.replace_phi_predecessor(header, entering, latch);
    copy
}

fn fold_constants(edit: &mut Editor, the_loop: &Loop, copy: &mut Copy) {
    let is_copied = |&inst: &Inst| edit.op(inst) != Op::Phi;
    for original in the_loop.insts(edit).filter(is_copied).collect::<Vec<_>>() {
        let inst = copy.inst(original);
        if let Some(constant) = edit.fold_inst(inst).filter(|value| value.is_constant()) {
            edit.replace(inst, constant);
            copy.0.insert(original.into(), constant);
        }
    }
}

/// The source has made the peeled trips when the target first comes to the header. From there on they are in step, and
/// so is each copy of an inner loop with that loop.
fn certify(cx: &mut Context, site: &LoopInFunction, copies: &[Copy]) {
    cx.certify(|module, certificate| {
        let header = name_of(module, site.the_loop.header);
        let trips = copies.len() as u32;
        let entry_trips = Some(Term::int(&Int::new(32, trips.into())));
        certificate.pairs.push(Pair { entry_trips, ..Pair::new(header.clone(), header.clone(), Vec::new()) });
        certificate.unrolled.push(Unrolled { header, trips });
        for &block in &site.the_loop.blocks {
            if block != site.the_loop.header && site.forest.with_header(block).is_some() {
                certificate.pairs.extend(copies.iter().map(|copy| inner_pair(module, site, block, copy)));
            }
        }
    });
}

/// At the header of an inner loop, each value that the outer trip has computed so far is refined by its copy.
fn inner_pair(module: &Module, site: &LoopInFunction, header: Block, copy: &Copy) -> Pair {
    let before =
        site.the_loop.blocks.iter().filter(|&&block| block != header && site.dominators.dominates(block, header));
    let mut facts = Vec::new();
    for inst in before.flat_map(|&block| module.insts(block)).chain(module.phis(header)) {
        let own = copy.value(inst.into());
        if module.name(inst).is_some() && module.is_live(own) {
            facts.push(Fact::Refines(Term::source(module, inst), Term::target(module, own)));
        }
    }
    Pair::new(name_of(module, header), name_of(module, copy.block(header)), facts)
}
