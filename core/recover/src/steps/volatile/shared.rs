//! The accesses to memory that something else may read or write: a thread, a signal handler or a device.
//!
//! An acquiring load or a releasing store is often a plain instruction, and orders the plain accesses around it too.
//! LLVM keeps volatile accesses in their order. So a function that shows such sharing keeps all of its accesses, and
//! they are then ordered just as on the guest.

use liftlab_ir::{Global, Inst, Map, Module, Op};
use liftlab_load::Binary;
use liftlab_load::debug::Sharing;

use crate::plan::Recoverable;
use crate::shapes::{is_in_frame, object_of};

/// `starts` has the address at which each global begins.
pub(super) fn accesses(
    module: &Module,
    binary: &Binary,
    function: Recoverable,
    starts: &Map<Global, u64>,
) -> Vec<Inst> {
    let orders = |inst: Inst| matches!(module.op(inst), Op::Fence(_) | Op::AtomicRmw(..) | Op::CmpXchg(..));
    if binary.debug.has_shared_pointer(function.code.symbol.address) || module.body(function.global).any(orders) {
        return all_accesses(module, function.global);
    }
    if binary.debug.is_empty() {
        return Vec::new();
    }
    let mut found = Vec::new();
    let all = all_accesses(module, function.global);
    for &access in &all {
        let (object, offset) = object_of(module, pointer_of(module, access));
        let Some(global) = object.as_global() else { continue };
        let by_address = starts.get(&global).and_then(|start| sharing_at(binary, start.wrapping_add_signed(offset)));
        match by_address.or(binary.debug.sharing_of(module.name_text(global))) {
            Some(Sharing::Volatile) => found.push(access),
            Some(Sharing::Ordered) => return all,
            None => {}
        }
    }
    found
}

fn sharing_at(binary: &Binary, address: u64) -> Option<Sharing> {
    let by_symbol = |symbol: &liftlab_load::Symbol| {
        binary.debug.sharing_at(symbol.address).or(binary.debug.sharing_of(&symbol.name))
    };
    binary.owners_of(address).find_map(by_symbol).or(binary.debug.sharing_at(address))
}

/// The plain loads and stores outside the frame.
pub(super) fn all_accesses(module: &Module, function: Global) -> Vec<Inst> {
    let is_access = |&inst: &Inst| {
        matches!(module.op(inst), Op::Load(_) | Op::Store(_))
            && module.is_simple_access(inst)
            && !is_in_frame(module, pointer_of(module, inst))
    };
    module.body(function).filter(is_access).collect()
}

fn pointer_of(module: &Module, access: Inst) -> liftlab_ir::Value {
    *module.operands(access).last().expect("an access ends in its pointer")
}
