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

use liftlab_ir::{Inst, Table, Value};

use crate::context::counted;
use crate::{Context, Refusal};

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let mut dead: Vec<Inst> = Vec::with_capacity(256);
    cx.edit.body(cx.function).for_each(|inst| dead.push(inst));
    let mut needed = Table::of_insts(&dead);
    let mut pending = Vec::with_capacity(64);
    // From the end, so that most are known to be needed by the time that they are reached.
    for &root in dead.iter().rev() {
        if needed[root] || !cx.edit.has_side_effects(root) {
            continue;
        }
        needed[root] = true;
        pending.push(root);
        while let Some(inst) = pending.pop() {
            for operand in cx.edit.operands(inst) {
                if let Value::Inst(operand) = *operand
                    && needed.insert(operand)
                {
                    pending.push(operand);
                }
            }
        }
    }
    dead.retain(|&inst| !needed[inst]);
    cx.edit.label("delete what nothing needs");
    dead.iter().rev().for_each(|&inst| cx.edit.erase(inst));
    if !dead.is_empty() {
        cx.applied(None, format!("deleted {}", counted(dead.len(), "instruction")));
    }
    Ok(())
}
