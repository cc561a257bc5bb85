//! Iterators, trait objects and collections, whose code is all in the module once it is optimized.
#![no_main]

use std::collections::BTreeMap;

unsafe extern "C" {
    fn printf(format: *const u8, ...) -> i32;
}

#[unsafe(no_mangle)]
pub extern "C" fn main(count: i32) -> i32 {
    let mut numbers: Vec<u64> = (0..500u64).map(|x| x.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (40 + count)).collect();
    numbers.sort();
    let mut sums = BTreeMap::new();
    for &number in &numbers {
        *sums.entry(number % 37).or_insert(0) += u128::from(number);
    }
    let hash = sums.values().fold(0, |hash, sum| hash * 3 + sum) >> 20;
    let steps: Vec<Box<dyn Fn(f64) -> f64>> = vec![Box::new(|x| x + f64::from(count)), Box::new(f64::sqrt)];
    let root = std::hint::black_box(steps).iter().fold(1.0, |x, step| step(x));
    let letters = std::hint::black_box("größe").chars().filter(char::is_ascii).count();
    unsafe { printf(c"%llu %f %zu\n".as_ptr().cast(), hash as u64, root, letters) };
    0
}
