//! What libstdc++'s `std::list` and unordered containers leave out of line.

use crate::library::{Context, Plain, Reply, size, void};
use crate::word::Word;
use crate::{Pointer, Result, Stop};

pub(super) fn find(name: &str) -> Option<Plain> {
    Some(match name {
        "_ZNSt8__detail15_List_node_base7_M_hookEPS0_" => {
            |c| link_before(c, c.pointer(1)?, c.pointer(0)?, c.pointer(0)?)
        }
        "_ZNSt8__detail15_List_node_base9_M_unhookEv" => {
            |c| cut_out(c, c.pointer(0)?, c.pointer(0)?).and_then(|()| void())
        }
        "_ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_" => {
            |c| transfer(c, c.pointer(0)?, c.pointer(1)?, c.pointer(2)?)
        }
        "_ZNSt8__detail15_List_node_base10_M_reverseEv" => reverse,
        "_ZNSt8__detail15_List_node_base4swapERS0_S1_" => swap,
        _ if name.starts_with("_ZSt11_Hash_bytesPKv") => |c| size(hash(&c.counted_bytes(0)?, c.size(2)?)),
        _ if name.starts_with("_ZNKSt8__detail20_Prime_rehash_policy11_M_next_bkt") => {
            |c| size(choose_buckets(c, c.size(1)?)?)
        }
        _ if name.starts_with("_ZNKSt8__detail20_Prime_rehash_policy14_M_need_rehashEmmm") => need_rehash,
        _ => return None,
    })
}

/// A list is a ring of nodes through a head. Each begins with pointers to the next and to the previous.
fn next(c: &mut Context, node: Pointer) -> Result<Pointer> {
    c.memory.load_pointer(node)
}

fn previous(c: &mut Context, node: Pointer) -> Result<Pointer> {
    c.memory.load_pointer(node.plus(c.memory.pointer_bytes()))
}

fn join(c: &mut Context, first: Pointer, second: Pointer) -> Result<()> {
    c.memory.store_pointer(first, second)?;
    c.memory.store_pointer(second.plus(c.memory.pointer_bytes()), first)
}

fn cut_out(c: &mut Context, first: Pointer, last: Pointer) -> Result<()> {
    let (before, after) = (previous(c, first)?, next(c, last)?);
    join(c, before, after)
}

fn link_before(c: &mut Context, place: Pointer, first: Pointer, last: Pointer) -> Result<Reply> {
    let before = previous(c, place)?;
    join(c, before, first)?;
    join(c, last, place).and_then(|()| void())
}

/// Moves the nodes from `first` up to but without `end`.
fn transfer(c: &mut Context, place: Pointer, first: Pointer, end: Pointer) -> Result<Reply> {
    if first.address == end.address || place.address == end.address {
        return void();
    }
    let last = previous(c, end)?;
    cut_out(c, first, last)?;
    link_before(c, place, first, last)
}

fn reverse(c: &mut Context) -> Result<Reply> {
    let (head, mut node) = (c.pointer(0)?, c.pointer(0)?);
    for _ in 0..c.memory.used() {
        let (after, before) = (next(c, node)?, previous(c, node)?);
        c.memory.store_pointer(node, before)?;
        c.memory.store_pointer(node.plus(c.memory.pointer_bytes()), after)?;
        if after.address == head.address {
            return void();
        }
        node = after;
    }
    Err(Stop::undefined("the ring of a `std::list` is damaged"))
}

fn swap(c: &mut Context) -> Result<Reply> {
    let (a, b) = (c.pointer(0)?, c.pointer(1)?);
    let aside = c.memory.allocate_stack(2 * c.memory.pointer_bytes(), 8, c.inst)?;
    join(c, aside, aside)?;
    for (to, from) in [(aside, a), (a, b), (b, aside)] {
        let first = next(c, from)?;
        transfer(c, to, first, from)?;
    }
    void()
}

/// MurmurHash64A, as libstdc++ has it on little-endian 64-bit targets.
fn hash(bytes: &[u8], seed: u64) -> u64 {
    let multiply = |value: u64| value.wrapping_mul(0xc6a4_a793_5bd1_e995);
    let fold = |value: u64| value ^ value >> 47;
    let state = bytes.chunks(8).fold(seed ^ multiply(bytes.len() as u64), |state, chunk| {
        let word = chunk.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        multiply(state ^ if chunk.len() == 8 { multiply(fold(multiply(word))) } else { word })
    });
    fold(multiply(fold(state)))
}

/// The numbers of buckets that libstdc++'s tables go through as they grow, which decide the order of iteration.
const GROWTH: [u64; 17] =
    [13, 29, 59, 127, 257, 541, 1109, 2357, 5087, 10273, 20753, 42043, 85229, 172_933, 351_061, 712_697, 1_447_153];

/// The policy is the greatest load factor, then the number of elements at which to grow.
fn load_factor(c: &mut Context) -> Result<f64> {
    Ok(f32::from_bits(c.memory.load_int(c.pointer(0)?, 4)? as u32).into())
}

fn set_threshold(c: &mut Context, buckets: u64) -> Result<()> {
    let (elements, word) = ((buckets as f64 * load_factor(c)?) as u64, c.memory.pointer_bytes());
    c.memory.store_int(c.pointer(0)?.plus(word), word, elements)
}

fn choose_buckets(c: &mut Context, least: u64) -> Result<u64> {
    if least == 0 {
        return Ok(1);
    }
    let usual = GROWTH.windows(2).find(|pair| least == 2 * pair[0]).map(|pair| pair[1]);
    let is_prime = |number: &u64| (2..=number.isqrt()).all(|divisor| !number.is_multiple_of(divisor));
    let buckets = usual.or_else(|| (least.max(2)..1 << 32).find(is_prime)).unwrap_or(least);
    set_threshold(c, buckets).map(|()| buckets)
}

/// Replies with whether to rehash, and to how many buckets.
fn need_rehash(c: &mut Context) -> Result<Reply> {
    let (buckets, elements) = (c.size(1)?, c.size(2)?.saturating_add(c.size(3)?));
    let threshold = c.memory.load_int(c.pointer(0)?.plus(8), 8)?;
    let least = elements.max(if threshold == 0 { 11 } else { 0 }) as f64 / load_factor(c)?;
    let grown = match (elements > threshold, least >= buckets as f64) {
        (true, true) => choose_buckets(c, (least as u64).saturating_add(1).max(buckets.saturating_mul(2)))?,
        (true, false) => set_threshold(c, buckets).map(|()| 0)?,
        (false, _) => 0,
    };
    Ok(Reply::Return([Word::new((grown != 0).into()), Word::new(grown)].into()))
}
