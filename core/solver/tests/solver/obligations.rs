//! The counter arithmetic that proofs of loop unrolling come down to.

use liftlab_solver::{Term, Terms};

/// A conclusion that follows from its premises, and would not without the first of them.
pub struct Obligation {
    pub name: String,
    pub terms: Terms,
    pub premises: Vec<Term>,
    pub conclusion: Term,
}

/// The loop runs while `index < bound`, or while they differ, and adds `stride` to the index.
#[derive(Clone, Copy, Debug)]
enum Exit {
    Signed,
    Unsigned,
    Differs,
    /// A signed 32-bit index whose trips are counted in 64 bits.
    Extended,
}

struct Loop {
    exit: Exit,
    stride: i128,
    bound: Term,
}

fn plus(t: &mut Terms, term: Term, offset: i128) -> Term {
    let offset = t.int(t.width(term), offset);
    t.add(term, offset)
}

fn with(t: &mut Terms, op: fn(&mut Terms, Term, Term) -> Term, term: Term, constant: i128) -> Term {
    let constant = t.int(t.width(term), constant);
    op(t, term, constant)
}

impl Loop {
    fn continues(&self, t: &mut Terms, index: Term) -> Term {
        match self.exit {
            Exit::Signed | Exit::Extended => t.slt(index, self.bound),
            Exit::Unsigned => t.ult(index, self.bound),
            Exit::Differs => t.ne(index, self.bound),
        }
    }

    fn back_edges_left(&self, t: &mut Terms, index: Term) -> Term {
        let [bound, index] =
            [self.bound, index].map(|x| if let Exit::Extended = self.exit { t.sext(x, 64) } else { x });
        let distance = t.sub(bound, index);
        let short = plus(t, distance, if let Exit::Differs = self.exit { -self.stride } else { -1 });
        with(t, Terms::udiv, short, self.stride)
    }

    /// What holds at the header of the loop when it is unrolled by `factor`.
    fn invariant(&self, t: &mut Terms, factor: i128, index: Term, counter: Term, rest: Term) -> Vec<Term> {
        let left = self.back_edges_left(t, index);
        let (trips, planned) = (plus(t, left, 1), t.add(counter, rest));
        let excess = with(t, Terms::urem, counter, factor);
        let mut facts = vec![
            with(t, Terms::ne, counter, 0),
            t.eq(trips, planned),
            self.continues(t, index),
            with(t, Terms::ult, rest, factor),
            with(t, Terms::eq, excess, 0),
        ];
        if !(factor as u128).is_power_of_two() {
            // Otherwise this follows from the counter being a multiple of the factor.
            let wraps = t.uadd_overflows(counter, rest);
            facts.push(t.not(wraps));
        }
        if let Exit::Differs = self.exit {
            let distance = t.sub(self.bound, index);
            let misses = with(t, Terms::urem, distance, self.stride);
            facts.push(with(t, Terms::eq, misses, 0));
        }
        facts
    }
}

/// The inner exits of an unrolled trip are not taken, and the invariant is kept if there is another such trip.
fn unrolled_trip(exit: Exit, width: u32, factor: i128, stride: i128) -> Obligation {
    let mut terms = Terms::new();
    let t = &mut terms;
    let index_width = if let Exit::Extended = exit { 32 } else { width };
    let (index, bound) = (t.var("i", index_width), t.var("n", index_width));
    let (counter, rest) = (t.var("counter", width), t.var("rem", width));
    let the_loop = Loop { exit, stride, bound };
    let premises = the_loop.invariant(t, factor, index, counter, rest);
    let mut claims = Vec::new();
    for copy in 1..factor {
        let index = plus(t, index, copy * stride);
        claims.push(the_loop.continues(t, index));
    }
    let (index, counter) = (plus(t, index, factor * stride), plus(t, counter, -factor));
    let next = the_loop.invariant(t, factor, index, counter, rest);
    let kept = t.all(&next[1..]);
    claims.push(t.implies(next[0], kept));
    let conclusion = t.all(&claims);
    Obligation { name: format!("{exit:?} i{width}, stride {stride}, by {factor}"), terms, premises, conclusion }
}

/// `n - n % factor` is a multiple of the factor, and not zero if there are enough trips.
fn entry(width: u32, factor: i128) -> Obligation {
    let mut terms = Terms::new();
    let t = &mut terms;
    let trips = t.var("n", width);
    let rest = with(t, Terms::urem, trips, factor);
    let counter = t.sub(trips, rest);
    let excess = with(t, Terms::urem, counter, factor);
    let claims = [with(t, Terms::eq, excess, 0), with(t, Terms::ne, counter, 0), with(t, Terms::ult, rest, factor)];
    let too_few = with(t, Terms::ult, trips, factor);
    let (premises, conclusion) = (vec![t.not(too_few)], t.all(&claims));
    Obligation { name: format!("entry i{width}, by {factor}"), terms, premises, conclusion }
}

/// A trip whose index does not overflow, and after which the loop goes on, leaves one back edge less.
fn countdown(width: u32, stride: i128) -> Obligation {
    let mut terms = Terms::new();
    let t = &mut terms;
    let (index, bound) = (t.var("i", width), t.var("n", width));
    let the_loop = Loop { exit: Exit::Signed, stride, bound };
    let (next, overflows) = (plus(t, index, stride), with(t, Terms::sadd_overflows, index, stride));
    let premises = vec![the_loop.continues(t, next), t.not(overflows)];
    let (before, after) = (the_loop.back_edges_left(t, index), the_loop.back_edges_left(t, next));
    let one_less = plus(t, before, -1);
    let conclusion = t.eq(after, one_less);
    Obligation { name: format!("countdown i{width}, stride {stride}"), terms, premises, conclusion }
}

pub fn all() -> Vec<Obligation> {
    let mut all = Vec::new();
    for factor in [2, 3, 4, 7, 8] {
        for width in [32, 64] {
            all.push(entry(width, factor));
            all.push(countdown(width, factor));
            for (exit, stride) in [(Exit::Signed, 1), (Exit::Signed, 3), (Exit::Unsigned, 1), (Exit::Differs, 4)] {
                all.push(unrolled_trip(exit, width, factor, stride));
            }
        }
        all.push(unrolled_trip(Exit::Differs, 64, factor, 12));
        all.push(unrolled_trip(Exit::Extended, 64, factor, 1));
    }
    all
}
