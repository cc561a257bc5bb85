//! What an instruction means that only its function can tell.

use super::{STATE, f, unaligned};
use crate::flow::Function;
use crate::flow::values::{self, Value};
use crate::load::Binary;
use crate::micro::{Op, Unary};

pub(super) fn refine(binary: &Binary, function: &mut Function) {
    fold_got_loads(binary, function);
    keep_odd_registers(function);
    function.blocks.iter_mut().for_each(|block| unaligned::join_halves(binary, block));
}

/// Position-independent code loads every address from the global offset table, which it finds from its own address
/// in `$t9`. Each such load becomes the address that it gives, which leaves `$gp` without a use.
fn fold_got_loads(binary: &Binary, function: &mut Function) {
    let clobbers = |_| binary.guest.abi.clobbered();
    let at_start = values::analyse(binary, function, &clobbers);
    for (block, mut values) in function.blocks.iter_mut().zip(at_start) {
        for instruction in &mut block.instructions {
            let mut folded = Vec::new();
            values.run(binary, instruction, &clobbers, |op, values| {
                folded.push(match *op {
                    Op::Load { to, address } if to.bits == 32 => match values.get(address) {
                        Value::Const(slot) | Value::Spilled(slot) => {
                            binary.got_entry(slot).map(|value| Op::Address { to, value })
                        }
                        _ => None,
                    },
                    _ => None,
                });
            });
            for (op, folded) in instruction.ops.iter_mut().zip(folded) {
                *op = folded.unwrap_or_else(|| op.clone());
            }
        }
    }
}

/// Compilers leave the odd float registers alone, so that their code runs in both modes of the unit, and a single may
/// then overwrite its whole pair. In a function that does name one, a single keeps to its half.
fn keep_odd_registers(function: &mut Function) {
    const LOW_HALF: i32 = 4;
    let names_odd = |op: &Op| matches!(op, Op::LoadState { .. } | Op::StoreState { .. });
    if !function.instructions().flat_map(|instruction| &instruction.ops).any(names_odd) {
        return;
    }
    let instructions = function.blocks.iter_mut().flat_map(|block| &mut block.instructions);
    for op in instructions.flat_map(|instruction| &mut instruction.ops) {
        if let Op::Unary { op: Unary::ZExt, to, a } = *op
            && let Some(pair) = to.as_register().filter(|register| (f(0)..=f(30)).contains(register))
        {
            *op = Op::StoreState { from: a, offset: STATE.offset(pair) as i32 + LOW_HALF };
        }
    }
}
