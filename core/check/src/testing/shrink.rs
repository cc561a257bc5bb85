//! Making a counterexample small, one simplification at a time.

use liftlab_exec::Byte;
use liftlab_ir::Int;

use super::input::{Input, Item};

/// How many simplifications are tried on the bytes of one region.
const TRIES: usize = 80;

/// `still_fails` gives `None` once it may not be asked any more.
pub(super) fn shrink(input: Input, still_fails: &mut dyn FnMut(&Input) -> Option<bool>) -> Input {
    let mut shrinker = Shrinker { input, still_fails };
    // What has been reached by then is as good a counterexample as any.
    shrinker.run().unwrap_or_default();
    shrinker.input
}

struct Shrinker<'a> {
    input: Input,
    still_fails: &'a mut dyn FnMut(&Input) -> Option<bool>,
}

impl Shrinker<'_> {
    fn run(&mut self) -> Option<()> {
        self.attempt(|input| input.seed = 0)?;
        (0..self.input.arguments.len()).try_for_each(|index| self.argument(index))?;
        (0..self.input.regions.len()).try_for_each(|index| self.region(index))?;
        (0..self.input.arguments.len()).try_for_each(|index| self.argument(index))
    }

    /// Keeps a change if the functions still differ, and says whether it did.
    fn attempt(&mut self, change: impl FnOnce(&mut Input)) -> Option<bool> {
        let mut smaller = self.input.clone();
        change(&mut smaller);
        let is_kept = smaller != self.input && (self.still_fails)(&smaller)?;
        if is_kept {
            self.input = smaller;
        }
        Some(is_kept)
    }

    fn argument(&mut self, index: usize) -> Option<()> {
        let set = |item: Item| move |input: &mut Input| input.arguments[index] = item;
        match self.input.arguments[index].clone() {
            Item::Within(region, _) => drop(self.attempt(set(Item::Within(region, 0)))?),
            Item::Poison => drop(self.attempt(set(Item::Bits(Int::zero(1))))?),
            Item::Bits(mut bits) => {
                for small in [0, 1, 2, -1, 3, 4, 5, 6, 7, 8].map(|small| Int::signed(bits.width(), small)) {
                    if small == bits || self.attempt(set(Item::Bits(small)))? {
                        return Some(());
                    }
                }
                while self.attempt(set(Item::Bits(bits.ashr(1))))? {
                    bits = bits.ashr(1);
                }
            }
        }
        Some(())
    }

    fn region(&mut self, index: usize) -> Option<()> {
        self.attempt(|input| input.regions[index].skew = 0)?;
        self.attempt(|input| input.regions[index].pointers.clear())?;
        self.attempt(|input| input.regions[index].bytes.clear())?;
        let is_buffer = self.input.regions[index].global.is_none();
        while is_buffer
            && self.attempt(|input| {
                let bytes = &mut input.regions[index].bytes;
                bytes.truncate(bytes.len() / 2);
            })?
        {}
        let (mut pending, mut tries) = (vec![(0, self.input.regions[index].bytes.len())], 0);
        while let Some((start, end)) = pending.pop().filter(|_| tries < TRIES) {
            let fill = |byte| move |input: &mut Input| input.regions[index].bytes[start..end].fill(Byte::Value(byte));
            if self.input.regions[index].bytes[start..end].iter().all(|&byte| byte == Byte::Value(0)) {
                continue;
            }
            tries += 1;
            match (self.attempt(fill(0))?, end - start) {
                (true, _) => {}
                (false, 1) => drop(self.attempt(fill(1))?),
                (false, length) => pending.extend([(start, start + length / 2), (start + length / 2, end)]),
            }
        }
        Some(())
    }
}
