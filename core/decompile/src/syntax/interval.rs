//! The values that an integer expression may have.

/// Both ends belong to it. An upper end of `i128::MAX` means that there may be greater values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub fn new(low: i128, high: i128) -> Self {
        Interval { low, high }
    }

    pub fn point(value: i128) -> Self {
        Interval::new(value, value)
    }

    pub fn covers(self, other: Interval) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn has(self, value: i128) -> bool {
        self.covers(Interval::point(value))
    }

    pub fn union(self, other: Interval) -> Interval {
        Interval::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The part that lies within a limit. If none does, the code is never reached, and any answer is right.
    pub fn within(self, limit: Interval) -> Interval {
        let part = Interval::new(self.low.max(limit.low), self.high.min(limit.high));
        if part.low <= part.high { part } else { limit }
    }

    /// The results of an operation that has its extremes at the ends: a sum, a difference or a product.
    pub fn combine(self, other: Interval, operation: fn(i128, i128) -> Option<i128>) -> Option<Interval> {
        if self.high == i128::MAX || other.high == i128::MAX {
            return None;
        }
        let mut results = Interval::point(operation(self.low, other.low)?);
        for (a, b) in [(self.low, other.high), (self.high, other.low), (self.high, other.high)] {
            results = results.union(Interval::point(operation(a, b)?));
        }
        Some(results)
    }

    /// The greatest distance from zero.
    pub fn magnitude(self) -> i128 {
        self.low.saturating_abs().max(self.high.saturating_abs())
    }
}
