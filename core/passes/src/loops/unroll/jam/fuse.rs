//! Reordering a chain of copies of the outer body, so that all copies of a section run before any of the next.

use liftlab_ir::{BinaryOp, Block, Editor, Inst, Module, Op, Position, Value};

use super::sections::{Section, Sections};
use crate::loops::unroll::copies::Chain;

pub(super) fn fuse(edit: &mut Editor, sections: &Sections, chain: &Chain) {
    let headers: Vec<String> = sections.inner_loops().map(|inner| edit.show(inner.entry)).collect();
    edit.label(format!("fuse the copies of {}", headers.join(" and ")));
    let phis = sections.inner_loops().flat_map(|inner| edit.phis(inner.entry).map(|phi| (phi, inner.last)));
    let counters: Vec<(Inst, Block)> = phis.filter(|&(phi, _)| is_common_counter(edit, chain, phi)).collect();
    for section in &sections.all[1..] {
        gather_phis(edit, section, chain);
    }
    // Only the last copy of a section still branches, to the first copy of another.
    for section in &sections.all[..sections.all.len() - 1] {
        for other in &sections.all[1..] {
            edit.replace_successor(chain.last().block(section.last), chain.last().block(other.entry), other.entry);
        }
    }
    for section in &sections.all {
        for pair in chain.copies.windows(2) {
            let (block, next) = (pair[0].block(section.last), pair[1].block(section.entry));
            let branch = edit.terminator(block);
            let condition = edit.operands(branch)[0];
            edit.before(branch).derived_from(branch).br(next);
            edit.erase(branch);
            chain.erase_if_dead(edit, condition);
        }
    }
    // What was said of the inner loop's trips, such as that they are independent, need not hold of the fused ones.
    for inner in sections.inner_loops() {
        edit.retain_attachments(edit.terminator(chain.last().block(inner.last)), |kind| kind != "llvm.loop");
    }
    lay_out(edit, sections, chain);

    edit.label("let the copies share the inner counter");
    for ((counter, latch), copy) in counters.iter().flat_map(|&it| chain.copies[1..].iter().map(move |copy| (it, copy)))
    {
        let next = edit.incoming_from(counter, chain.last().block(latch)).expect("it is carried");
        for original in [counter.into(), next] {
            let twin = copy.value(original).as_inst().expect("the copy of an instruction is one");
            edit.replace(twin, original);
        }
    }
}

/// Moves the phis at the top of each copy of a section to the first, which the last copies of other sections lead to.
fn gather_phis(edit: &mut Editor, section: &Section, chain: &Chain) {
    let originals: Vec<(Inst, Vec<Block>)> =
        edit.phis(section.entry).map(|phi| (phi, edit.incoming(phi).map(|entry| entry.1).collect())).collect();
    let position = Position::after_phis(edit, section.entry);
    for copy in &chain.copies {
        for (original, predecessors) in &originals {
            let phi = copy.inst(*original);
            edit.move_inst(phi, position);
            for (index, &from) in predecessors.iter().enumerate() {
                edit.set_operand(phi, 2 * index + 1, chain.last().block(from));
            }
        }
    }
}

/// Whether a phi of the inner header starts alike and steps by a constant in every copy.
fn is_common_counter(module: &Module, chain: &Chain, phi: Inst) -> bool {
    let steps = |value: Value| match module.as_operation(value) {
        Some((Op::Binary(BinaryOp::Add), _, &[base, by])) => base == phi.into() && by.is_constant(),
        _ => false,
    };
    let is_same = |value: Value| chain.last().value(value) == value;
    let values = || module.incoming(phi).map(|entry| entry.0);
    values().any(steps) && values().any(is_same)
}

/// Puts the blocks in the order in which they now run.
fn lay_out(edit: &mut Editor, sections: &Sections, chain: &Chain) {
    let mut previous = chain.region.header;
    let function = edit.function_of(previous).expect("the header is in a function");
    for (section, copy) in sections.all.iter().flat_map(|section| chain.copies.iter().map(move |copy| (section, copy)))
    {
        for block in section.blocks.iter().map(|&block| copy.block(block)).filter(|&block| block != chain.region.header)
        {
            edit.move_block(block, function, edit.next_block(previous));
            previous = block;
        }
    }
}
