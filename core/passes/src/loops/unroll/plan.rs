//! Deciding how to unroll a loop, before anything is changed.

use liftlab_analysis::{Expr, Loop, TripCount, Uncounted};
use liftlab_ir::{Block, Editor, Module};

use super::copies::Region;
use crate::context::counted;
use crate::loops::{LoopInFunction, count, form};
use crate::rewrite::{can_clone, may_clone};
use crate::{Options, Refusal};

/// What the user asks for.
pub(super) struct Wish {
    pub is_full: bool,
    pub factor: u64,
    /// As the option `remainder` has it.
    pub remainder: &'static str,
    pub unrolls_remainder: bool,
    /// Whether a count that the factor does not divide needs a remainder even if it is a constant.
    pub needs_whole_groups: bool,
    /// Whether even a single left-over trip stays a loop.
    pub keeps_remainder_loop: bool,
}

impl Wish {
    pub fn new(options: &Options, remainder: &'static str) -> Self {
        let (is_full, unrolls_remainder) = (options.flag("full"), options.flag("unroll-remainder"));
        let factor = options.number("count");
        Self { is_full, factor, remainder, unrolls_remainder, needs_whole_groups: false, keeps_remainder_loop: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// A copy for every trip, and no loop.
    Full,
    /// A loop of copies, each with the tests that are not decided.
    Partial,
    /// A loop of copies with one counted test, and the left-over trips after it.
    Epilog,
    /// Likewise, with the left-over trips before it.
    Prolog,
}

pub(super) struct Plan<'a> {
    pub the_loop: &'a Loop,
    pub preheader: Block,
    pub latch: Block,
    pub shape: Shape,
    pub copies: u32,
    /// The exit whose tests can be dropped, and its count. With a remainder, it is at the latch.
    pub counted: Option<(Block, TripCount)>,
    /// Whether the left-over trips are written out, and not a loop.
    pub unrolls_remainder: bool,
}

impl<'a> Plan<'a> {
    pub fn choose(module: &Editor, site: &LoopInFunction<'a>, wish: &Wish) -> Result<Self, Refusal> {
        let LoopInFunction { the_loop, dominators, .. } = *site;
        let (preheader, latch) = form::preheader_and_latch(module, the_loop)?;
        can_clone(module, the_loop.insts(module))?;
        form::require_closed(module, the_loop)?;
        let at_latch = TripCount::of_exit(module, the_loop, latch);
        let on_every_trip =
            the_loop.blocks.iter().copied().filter(|&block| block != latch && dominators.dominates(block, latch));
        let elsewhere =
            on_every_trip.filter_map(|block| Some((block, TripCount::of_exit(module, the_loop, block).ok()?)));
        let all = at_latch.clone().ok().map(|count| (latch, count)).into_iter().chain(elsewhere);
        let mut counted = all.min_by_key(|(_, count)| count.at_most.unwrap_or(u64::MAX));

        let (shape, copies) = choose_shape(module, wish, counted.as_ref().map(|exit| &exit.1), &at_latch)?;
        let has_remainder = matches!(shape, Shape::Epilog | Shape::Prolog);
        if has_remainder {
            counted = at_latch.ok().map(|count| (latch, count));
        }
        let is_exact = counted.as_ref().is_some_and(|exit| exit.1.is_exact);
        let unrolls_remainder =
            has_remainder && is_exact && (copies == 2 || wish.unrolls_remainder) && !wish.keeps_remainder_loop;
        // The old body is the first copy, and a remainder that is written out makes one trip fewer than the factor.
        let added = u128::from(copies) - 1;
        let bodies = if unrolls_remainder { 2 * added } else { added + u128::from(has_remainder) };
        form::require_room(module, copies, bodies * u128::from(the_loop.size(module)))?;
        Ok(Plan { the_loop, preheader, latch, shape, copies: copies as u32, counted, unrolls_remainder })
    }

    /// The tests that `force` can skip.
    pub fn legality(&self, module: &Module) -> Result<(), Refusal> {
        if self.shape == Shape::Prolog && !self.count().is_exact {
            let reason = "its counter may wrap past its bound, so only an epilog can take the left-over trips";
            return Err(Refusal::new(reason).blaming(module, module.terminator(self.latch)));
        }
        may_clone(module, self.the_loop.insts(module))
    }

    pub fn region(&self) -> Region {
        Region::new(self.the_loop, self.latch)
    }

    /// The count of the exit at the latch, which a plan with a remainder has.
    pub fn count(&self) -> &TripCount {
        &self.counted.as_ref().expect("a plan with a remainder has a count").1
    }

    /// Widens a count of back edges if the factor does not fit in its type.
    pub fn widened(&self, count: &Expr) -> Expr {
        let fits = count.width() > 32 || u64::from(self.copies) < 1 << count.width();
        if fits { count.clone() } else { count.resize(64, false) }
    }

    /// Whether copy number `copy` leaves by the counted exit: always, never, or `None` if it must still test.
    pub fn takes_exit(&self, module: &Module, copy: u32) -> Option<bool> {
        let (count, trip, copies) = (&self.counted.as_ref()?.1, u64::from(copy) + 1, u64::from(self.copies));
        let passes = |may_leave: bool| (!may_leave).then_some(false);
        match (self.shape, count.constant_trips()) {
            (Shape::Full, _) if trip == copies => Some(true),
            (Shape::Epilog | Shape::Prolog, _) => passes(trip == copies),
            (_, Some(trips)) => passes(trip % copies == trips % copies),
            (Shape::Full, None) => None,
            (Shape::Partial, None) => passes(trip.is_multiple_of(self.trips_per_test(module))),
        }
    }

    /// The greatest power of two that divides both the factor and the trip count.
    pub fn trips_per_test(&self, module: &Module) -> u64 {
        let multiple = self.counted.as_ref().map_or(1, |exit| exit.1.multiple(module));
        1 << multiple.trailing_zeros().min(self.copies.trailing_zeros())
    }

    pub fn describe(&self, module: &Module) -> String {
        let (copies, count) = (u64::from(self.copies), self.counted.as_ref().map(|exit| &exit.1));
        match (self.shape, count.and_then(TripCount::constant_trips)) {
            (Shape::Full, Some(_)) => format!("unrolled fully: it makes {}", counted(copies, "trip")),
            (Shape::Full, None) => format!("unrolled fully: it makes at most {}", counted(copies, "trip")),
            (Shape::Partial, Some(trips)) => {
                format!(
                    "unrolled by {copies}: of {trips} trips, the last breaks out of copy {} of {copies}",
                    (trips - 1) % copies + 1
                )
            }
            (Shape::Partial, None) => {
                format!("unrolled by {copies}, with {} for each branch", counted(self.trips_per_test(module), "trip"))
            }
            (Shape::Epilog | Shape::Prolog, _) => {
                let remainder = if self.shape == Shape::Epilog { "an epilog" } else { "a prolog" };
                let (bound, trips) =
                    (if self.count().is_exact { "" } else { "at least " }, self.count().back_edges.offset(1));
                format!("unrolled by {copies}, with {remainder}; the trip count is {bound}`{}`", trips.show(module))
            }
        }
    }
}

/// `best` is the count with the lowest bound.
fn choose_shape(
    module: &Module,
    wish: &Wish,
    best: Option<&TripCount>,
    at_latch: &Result<TripCount, Uncounted>,
) -> Result<(Shape, u64), Refusal> {
    let (factor, bound) = (wish.factor, best.and_then(|count| count.at_most).map(|edges| edges.saturating_add(1)));
    if wish.is_full {
        return bound.map(|trips| (Shape::Full, trips)).ok_or_else(|| match at_latch {
            Ok(count) => Refusal::new(format!(
                "its trip count, `{}`, has no constant bound; unroll it by a `count` instead",
                count.back_edges.offset(1).show(module)
            )),
            Err(why) => without_count(module, *why),
        });
    }
    if factor == 1 {
        return Err(Refusal::new("a `count` of 1 would leave it as it is"));
    }
    let constant = best.and_then(TripCount::constant_trips);
    if let Some(trips) = constant.filter(|&trips| trips <= factor) {
        return Ok((Shape::Full, trips));
    }
    let divides = best.is_some_and(|count| count.multiple(module).is_multiple_of(factor));
    let has_formula = at_latch.as_ref().is_ok_and(|count| count.left.is_some());
    let shape = match (wish.remainder, at_latch) {
        ("none", _) => Shape::Partial,
        _ if divides || (constant.is_some() && !has_formula && !wish.needs_whole_groups) => Shape::Partial,
        ("auto", _) if constant.is_some() || !has_formula => Shape::Partial,
        (_, Err(why)) => return Err(without_count(module, *why)),
        ("prolog", Ok(_)) => Shape::Prolog,
        _ => Shape::Epilog,
    };
    Ok((shape, factor))
}

fn without_count(module: &Module, why: Uncounted) -> Refusal {
    let refusal = count::unknown(module, why);
    Refusal { message: format!("{}; `remainder=none` needs no count", refusal.message), ..refusal }
}
