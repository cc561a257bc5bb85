//! Inlining through an `invoke`: whatever would have left the callee by unwinding now goes to the invoke's handler.
//!
//! | In the copy | Becomes |
//! |---|---|
//! | A call that may unwind | An `invoke` with the outer landing pad |
//! | A landing pad | The same with the outer clauses too, as the unwinder now stops once for both frames |
//! | `resume` | A jump to just after the outer landing pad |

use liftlab_ir::{Block, ConstData, Editor, Flags, Inst, Map, Module, Op, Position, Value};

use crate::rewrite::{Body, values_from};

/// By their landing pads.
#[derive(Default)]
pub(super) struct Handlers(Map<Block, Handler>);

/// What follows a landing pad, as a block that a jump may lead to.
struct Handler {
    block: Block,
    /// Its phi for the `landingpad`, and for each phi before that.
    phis: Map<Inst, Inst>,
}

impl Handlers {
    /// Leaves the pad without entries for the `invoke`, which is about to go.
    pub fn receive(&mut self, edit: &mut Editor, invoke: Inst, body: &Body) {
        let pad = edit.successors(edit.block_of(invoke)).next_back().expect("an invoke has a pad");
        let outer = edit.first_non_phi(pad).expect("a pad is not empty");
        if body.insts.iter().any(|&inst| edit.op(inst) == Op::Resume) {
            self.0.entry(pad).or_insert_with(|| Handler::split_from(edit, outer));
        }
        let block = edit.block_of(invoke);
        let entries: Vec<(Inst, Value)> = values_from(edit, block, pad);
        // From the end backwards, so that splitting moves no instruction twice.
        for &inst in body.insts.iter().rev() {
            let from = edit.block_of(inst);
            match edit.op(inst) {
                Op::Call(site) if may_unwind(edit, inst) => {
                    let next = edit.next_inst(inst).expect("a call ends no block");
                    let rest = edit.split_block(next, &edit.derived_name(from, "cont"));
                    edit.erase(edit.terminator(from));
                    edit.set_op(inst, Op::Invoke(site));
                    edit.push_operand(inst, rest.into());
                    edit.push_operand(inst, pad.into());
                    entries.iter().for_each(|&(phi, value)| edit.add_incoming(phi, value, from));
                }
                Op::LandingPad => add_clauses(edit, inst, outer),
                Op::Resume => {
                    let (handler, exception) = (&self.0[&pad], (outer, edit.operands(inst)[0]));
                    for (phi, value) in entries.iter().chain([&exception]) {
                        edit.add_incoming(handler.phis[phi], *value, from);
                    }
                    edit.set_operands(inst, &[handler.block.into()]);
                    edit.set_op(inst, Op::Br);
                }
                _ => {}
            }
        }
        edit.remove_phi_edge(pad, block);
    }
}

impl Handler {
    fn split_from(edit: &mut Editor, landing: Inst) -> Handler {
        let (pad, first) = (edit.block_of(landing), edit.next_inst(landing).expect("a landing pad ends no block"));
        let (block, mut phis) = (edit.split_block(first, &edit.derived_name(pad, "body")), Map::default());
        for old in edit.phis(pad).chain([landing]).collect::<Vec<_>>() {
            let (ty, name) = (edit.type_of(old), edit.derived_name(old, "any"));
            let phi = edit.at(Position::Before(first)).derived_from(old).named(name).phi(ty, &[]);
            edit.replace_uses(old, phi.into());
            edit.add_incoming(phi, old.into(), pad);
            phis.insert(old, phi);
        }
        Handler { block, phis }
    }
}

fn may_unwind(module: &Module, inst: Inst) -> bool {
    module.as_call(inst).is_some_and(|call| match module.as_constant(call.callee) {
        Some(ConstData::Asm { options, .. }) => options.contains(&"unwind"),
        _ => call.intrinsic().is_none() && !call.has_attribute("nounwind"),
    })
}

fn add_clauses(edit: &mut Editor, inner: Inst, outer: Inst) {
    for clause in edit.operands(outer).to_vec() {
        if !edit.operands(inner).contains(&clause) {
            edit.push_operand(inner, clause);
        }
    }
    edit.set_flags(inner, edit.flags(inner) | (edit.flags(outer) & Flags::CLEANUP));
}
