//! The heap of C, C++ and Rust.

use super::{Context, Plain, Reply, pointer, size, void};
use crate::{Byte, Pointer, Result};

pub(super) const ALIGN: u64 = 16;
const EINVAL: i64 = 22;
const ENOMEM: u64 = 12;

pub(super) fn find(name: &str) -> Option<Plain> {
    Some(match name {
        "malloc" => |c| pointer(allocate(c, c.size(0)?, ALIGN)?),
        "calloc" => |c| zeroed(c, c.size(0)?.saturating_mul(c.size(1)?), ALIGN),
        "aligned_alloc" | "memalign" => |c| pointer(allocate(c, c.size(1)?, c.size(0)?)?),
        "posix_memalign" => posix_memalign,
        "realloc" => |c| resize(c, c.size(1)?, ALIGN),
        "reallocarray" => |c| resize(c, c.size(1)?.saturating_mul(c.size(2)?), ALIGN),
        "free" => free,
        "malloc_usable_size" => |c| size(c.memory.extent(c.pointer(0)?).map_or(0, |block| block.size)),
        _ => return operator(name).or_else(|| of_rust(name)),
    })
}

/// `new`, `new[]`, `delete` and `delete[]`, with or without a size, an alignment or `nothrow`.
fn operator(name: &str) -> Option<Plain> {
    let (operator, parameters) = name.split_at_checked(4)?;
    Some(match (operator, parameters.contains("align_val_t")) {
        ("_Znw" | "_Zna", true) => |c| pointer(c.memory.allocate_heap(c.size(0)?, alignment(c.size(1)?))?),
        ("_Znw" | "_Zna", false) if parameters.contains("nothrow") => |c| pointer(allocate(c, c.size(0)?, ALIGN)?),
        ("_Znw" | "_Zna", false) => |c| match allocate(c, c.size(0)?, ALIGN)? {
            Pointer::NULL => super::cxx::throw_bad_alloc(c),
            block => pointer(block),
        },
        ("_Zdl" | "_Zda", _) => free,
        _ => return None,
    })
}

/// The names of Rust's allocator are mangled, and end in these.
fn of_rust(name: &str) -> Option<Plain> {
    Some(match name.rsplit_once("__rust_")?.1 {
        "alloc" => |c| pointer(allocate(c, c.size(0)?, c.size(1)?)?),
        "alloc_zeroed" => |c| zeroed(c, c.size(0)?, c.size(1)?),
        "realloc" => |c| resize(c, c.size(3)?, c.size(2)?),
        "dealloc" => free,
        "no_alloc_shim_is_unstable_v2" => |_| void(),
        _ => return None,
    })
}

fn alignment(asked: u64) -> u64 {
    asked.clamp(ALIGN, 1 << 32).next_power_of_two()
}

/// A size that no machine has gives null. One that only we lack stops the run, since the program would go on elsewhere.
fn allocate(c: &mut Context, size: u64, align: u64) -> Result<Pointer> {
    if size >> (8 * c.memory.pointer_bytes() - 1).min(47) != 0 {
        return c.set_errno(ENOMEM).map(|()| Pointer::NULL);
    }
    c.memory.allocate_heap(size, alignment(align))
}

fn zeroed(c: &mut Context, size: u64, align: u64) -> Result<Reply> {
    let block = allocate(c, size, align)?;
    if !block.is_null() {
        c.memory.fill(block, size, Byte::Value(0))?;
    }
    pointer(block)
}

fn posix_memalign(c: &mut Context) -> Result<Reply> {
    if !c.size(1)?.is_power_of_two() {
        return super::int(EINVAL);
    }
    match allocate(c, c.size(2)?, c.size(1)?)? {
        Pointer::NULL => size(ENOMEM),
        block => c.memory.store_pointer(c.pointer(0)?, block).and_then(|()| size(0)),
    }
}

fn resize(c: &mut Context, size: u64, align: u64) -> Result<Reply> {
    let old = c.pointer(0)?;
    if old.is_null() {
        return pointer(allocate(c, size, align)?);
    }
    let kept = c.memory.heap_block_size(old)?.min(size);
    let new = if size == 0 { Pointer::NULL } else { allocate(c, size, align)? };
    if size == 0 || !new.is_null() {
        c.memory.copy(new, old, kept)?;
        c.memory.free(old)?;
    }
    pointer(new)
}

pub(super) fn free(c: &mut Context) -> Result<Reply> {
    if !c.pointer(0)?.is_null() {
        c.memory.free(c.pointer(0)?)?;
    }
    void()
}
