//! Ranges of true integers.

/// Stands for a bound that is not known. It is far above any value of 64 bits, and 2^27 such bounds can still be added.
pub const UNBOUNDED: i128 = 1 << 100;

/// The integers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub fn new(low: i128, high: i128) -> Interval {
        Interval { low, high }
    }

    pub fn only(value: i128) -> Interval {
        Interval::new(value, value)
    }

    pub fn is_empty(self) -> bool {
        self.high < self.low
    }

    pub fn is_single(self) -> bool {
        self.low == self.high
    }

    pub fn times(self, factor: i128) -> Interval {
        let [a, b] = [self.low, self.high].map(|end| end.saturating_mul(factor).clamp(-UNBOUNDED, UNBOUNDED));
        Interval::new(a.min(b), a.max(b))
    }

    pub fn plus(self, other: Interval) -> Interval {
        Interval::new(self.low + other.low, self.high + other.high)
    }

    /// Whether all of it can be a signed number of this width. Past 64 bits, [`UNBOUNDED`] could pass for a number.
    pub fn fits(self, width: u32) -> bool {
        width <= 64 && -(1 << (width - 1)) <= self.low && self.high < 1 << (width - 1)
    }
}
