//! Dead code elimination.
//!
//! ```text
//! %square = mul i32 %x, %x
//! %unused = add i32 %square, 1      →      ret i32 %x
//! ret i32 %x
//! ```
//!
//! An instruction is needed if it has a side effect or a needed one uses it. The rest go, even phis that keep each
//! other in use round a loop. The control-flow graph stays as it is.

use liftlab_ir::{Inst, Set};

use crate::context::counted;
use crate::{Context, Refusal};

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let (mut pending, mut dead): (Vec<Inst>, Vec<Inst>) =
        cx.edit.body(cx.function).partition(|&inst| cx.edit.has_side_effects(inst));
    let mut needed: Set<Inst> = Set::with_capacity_and_hasher(dead.len(), Default::default());
    while let Some(inst) = pending.pop() {
        let operands = cx.edit.operands(inst).iter().filter_map(|operand| operand.as_inst());
        pending.extend(operands.filter(|&operand| needed.insert(operand)));
    }
    dead.retain(|inst| !needed.contains(inst));
    cx.edit.label("delete what nothing needs");
    dead.iter().rev().for_each(|&inst| cx.edit.erase(inst));
    if !dead.is_empty() {
        cx.applied(None, format!("deleted {}", counted(dead.len(), "instruction")));
    }
    Ok(())
}
