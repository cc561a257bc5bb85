//! The vector intrinsics of x86 that optimizers turn into ordinary instructions: shifts, shuffles of bytes, averages,
//! signs and high products.

use super::{Lanes, Scalar, World};

/// `pshufb` moves bytes only within each group of so many.
const GROUP: usize = 16;

/// `name` is like `x86.sse2.psrli.w`. `None` if it is none of these, or has other operands than it should.
pub(super) fn evaluate(world: &mut World, name: &str, arguments: &[Lanes]) -> Option<Lanes> {
    let words: Vec<&str> = name.split('.').collect();
    let (["x86", "sse2" | "ssse3" | "avx2" | "avx512", operation, element, ..], [a, b]) = (&words[..], arguments)
    else {
        return None;
    };
    let (width, other_width) = (world.width(a.first()?.bits), world.width(b.first()?.bits));
    let named_width = [("b", 8), ("w", 16), ("d", 32), ("q", 64)].into_iter().find(|entry| entry.0 == *element)?.1;
    if width != named_width || !matches!(a.len() as u32 * width, 128 | 256 | 512) {
        return None;
    }
    let are_alike = a.len() == b.len() && width == other_width;
    let seconds = match *operation {
        "pshuf" if are_alike && width == 8 => {
            return Some((0..a.len()).map(|at| pick(world, &a[at / GROUP * GROUP..][..GROUP], b[at])).collect());
        }
        "pavg" | "psign" | "pmulh" | "pmulhu" | "psllv" | "psrlv" | "psrav" if are_alike => b.clone(),
        "pslli" | "psrli" | "psrai" if b.len() == 1 && other_width == 32 => Lanes::from_elem(b[0], a.len()),
        // The count is the low half of a register.
        "psll" | "psrl" | "psra" if width == other_width && b.len() as u32 * width == 128 => {
            Lanes::from_elem(world.regroup(b, 64)[0], a.len())
        }
        _ => return None,
    };
    Some(a.iter().zip(seconds).map(|(&x, y)| on_lane(world, operation, x, y)).collect())
}

/// The byte that the low bits of an index name, or zero if its sign is set.
fn pick(world: &mut World, group: &[Scalar], index: Scalar) -> Scalar {
    let position = world.trunc(index.bits, GROUP.ilog2());
    let mut found = group[0];
    for (at, &byte) in group.iter().enumerate().skip(1) {
        let is_it = world.equals(position, at as i128);
        found = world.choose_scalar(is_it, byte, found);
    }
    let (is_cleared, zero) = (world.is_negative(index.bits), world.int(8, 0));
    let found = world.choose_scalar(is_cleared, world.number(zero), found);
    world.poisoned_if(found, index.poison)
}

fn on_lane(world: &mut World, operation: &str, x: Scalar, y: Scalar) -> Scalar {
    let width = world.width(x.bits);
    // No sum or product wraps in so many bits, and any count fits.
    let wide = (2 * width).max(world.width(y.bits));
    let is_signed = operation == "pmulh" || operation.starts_with("psra");
    let (a, b) = (world.resize(x.bits, wide, is_signed), world.resize(y.bits, wide, operation == "pmulh"));
    let bits = match operation {
        "pavg" => {
            let sum = world.add(a, b);
            let rounded = world.plus(sum, 1);
            world.extract(rounded, 1, width)
        }
        "psign" => {
            let (is_negative, is_zero, negated) =
                (world.is_negative(y.bits), world.equals(y.bits, 0), world.neg(x.bits));
            let signed = world.ite(is_negative, negated, x.bits);
            world.ite(is_zero, y.bits, signed)
        }
        "pmulh" | "pmulhu" => {
            let product = world.mul(a, b);
            world.extract(product, width, width)
        }
        _ => {
            // Any count from the width on shifts all bits out.
            let limit = world.int(wide, width.into());
            let is_small = world.ult(b, limit);
            let count = world.ite(is_small, b, limit);
            let shifted = match &operation[..4] {
                "psll" => world.shl(a, count),
                "psrl" => world.lshr(a, count),
                _ => world.ashr(a, count),
            };
            world.trunc(shifted, width)
        }
    };
    Scalar { poison: world.any_poison(&[x, y]), ..world.number(bits) }
}
