//! Dependences between lanes, and the tests before the loop for what only a run can tell.
//!
//! Take two accesses, of which one is a store. The vector loop makes the `first` in the body for all lanes before the `second`
//! for any. So it changes the order just for the second in one lane and the first in a later lane. Whether those can meet
//! depends on the *gap*, which is the second's address less the first's on one trip. A constant gap decides it here, and any
//! other is tested. All this takes addresses to move in even steps, so it is also tested that no narrow counter in one wraps.

use liftlab_analysis::{AliasAnalysis, Expr, Extension, Progressions};
use liftlab_ir::{BinaryOp, Int, IntPredicate, Module, Value};

use super::accesses::Access;
use super::plan::Plan;
use crate::Refusal;
use crate::context::counted;
use crate::culprits::mention;

#[derive(Default)]
pub(super) struct Guards {
    pub tests: Vec<Test>,
    /// Conditions on the header's phis that always hold, and that the proof needs.
    pub invariants: Vec<Expr>,
}

/// That some unsigned distance from harm, which may shrink from trip to trip, is at least `floor` on all the vector loop's.
pub(super) struct Test {
    /// On the present trip, and on the first.
    pub room: Expr,
    pub first_room: Expr,
    floor: u64,
    loss_per_trip: u64,
    /// If so, it is computed from an address that the source may never use, and that may therefore be poison.
    pub is_speculative: bool,
    /// What is tested, as words that can follow "that".
    words: String,
    needs_no_test_if_noalias: bool,
}

impl Test {
    /// What `passes` says of the present trip, in integers so wide that it needs no division.
    pub fn invariant(&self, trips: &Expr) -> Expr {
        if self.loss_per_trip == 0 {
            return self.passes(&self.room, trips);
        }
        let width = self.room.width().max(trips.width() + u64::BITS) + 1;
        let needed = trips.resize(width, false).offset(-1).times(&Int::new(width, self.loss_per_trip));
        self.room.resize(width, false).compare(IntPredicate::Uge, &needed.offset(self.floor as i64))
    }

    /// The condition for so many more trips, which are at least one. It divides, since a product could overflow.
    pub fn passes(&self, room: &Expr, trips: &Expr) -> Expr {
        let number = |value| Expr::constant(Int::new(room.width(), value));
        let has_room = room.compare(IntPredicate::Uge, &number(self.floor));
        if self.loss_per_trip == 0 {
            return has_room;
        }
        let affordable = room.minus(&number(self.floor)).divided_by(&Int::new(room.width(), self.loss_per_trip));
        let width = room.width().max(trips.width());
        let affordable = affordable.resize(width, false);
        let lasts = match affordable.as_constant() {
            Some(most) if most.cmp_unsigned(&Int::low_mask(width, trips.width())).is_ge() => {
                Expr::constant(Int::one(1))
            }
            _ => trips.offset(-1).resize(width, false).compare(IntPredicate::Ule, &affordable),
        };
        if self.floor == 0 { lasts } else { has_room.binary(BinaryOp::And, &lasts) }
    }
}

pub(super) fn needed(module: &Module, plan: &Plan) -> Result<Guards, Refusal> {
    let progressions = Progressions::of(module, plan.body.the_loop).expect("it has a preheader and a latch");
    let mut finder =
        Finder { module, plan, progressions, aliases: AliasAnalysis::default(), guards: Guards::default() };
    for (index, first) in plan.accesses.values().enumerate() {
        if first.is_reversed(module).is_some() {
            finder.require_even_steps(first);
        }
        for second in plan.accesses.values().skip(index + 1).filter(|second| first.is_store || second.is_store) {
            finder.keep_order(first, second)?;
        }
    }
    Ok(finder.guards)
}

struct Finder<'a> {
    module: &'a Module,
    plan: &'a Plan<'a>,
    progressions: Progressions<'a>,
    aliases: AliasAnalysis,
    guards: Guards,
}

impl Finder<'_> {
    fn keep_order(&mut self, first: &Access, second: &Access) -> Result<(), Refusal> {
        let module = self.module;
        let pointer = |access: &Access| module.accessed_pointer(access.inst).expect("it is an access");
        let Some(bases) = self.aliases.shared_allocation(module, pointer(first), pointer(second)) else {
            return Ok(());
        };
        let both = format!("{} and {}", mention(module, second.inst), mention(module, first.inst));
        let refuse = |why: String| Err(Refusal::new(why).blaming(module, second.inst).blaming(module, first.inst));
        let is_about_arguments =
            bases.0 != bases.1 && [bases.0, bases.1].iter().any(|base| matches!(base, Value::Arg(_)));
        let (Some((one, first_stride)), Some((other, second_stride))) = (&first.address, &second.address) else {
            let advice =
                if is_about_arguments { "; if the pointers never overlap, say so with `assume<noalias>`" } else { "" };
            return refuse(format!(
                "{both} may touch the same bytes at any distance, since an address has no constant step{advice}"
            ));
        };
        if one.now.width() != other.now.width() {
            return refuse(format!("{both} are in address spaces of different sizes"));
        }
        self.require_even_steps(first);
        self.require_even_steps(second);

        let gap = other.now.minus(&one.now);
        let drift = second_stride - first_stride;
        let harms = harmful_gaps(self.plan.width, [first.size, second.size], [*first_stride, *second_stride]);
        let lowest = harms.iter().map(|harm| harm.lowest).min().expect("there are two lanes");
        let highest = harms.iter().map(|harm| harm.highest).max().expect("there are two lanes");
        let number = |value: i64| Expr::constant(Int::signed(gap.width(), value));
        let known_gap = self.progressions.constant_on_entry(&gap).and_then(|bytes| bytes.to_i64());
        if let Some(bytes) = known_gap {
            let met = harms.iter().filter(|harm| (harm.lowest..=harm.highest).contains(&bytes));
            if let Some(distance) = met.map(|harm| harm.distance).min() {
                let advice = match (*first_stride, drift) {
                    (0, 0) => "; `licm` may keep them in a register".to_owned(),
                    (_, 0) if distance > 1 => format!("; `width={distance}` would do"),
                    _ => String::new(),
                };
                let trips = counted(distance, "trip");
                return refuse(format!(
                    "{both} touch the same bytes {trips} apart, a dependence with the distance ({distance}), and vectors would \
                     make the later access first{advice}"
                ));
            }
            if drift == 0 {
                self.guards.invariants.push(gap.compare(IntPredicate::Eq, &number(bytes)));
                return Ok(());
            }
            if (lowest..=highest).contains(&bytes) {
                return refuse(format!(
                    "{both} start at nearly one place with different steps, so their distance varies"
                ));
            }
        }
        // The room is how far the gap is past the near end of the harmful ones, counted against the way that it drifts.
        let room = if drift > 0 { number(highest).minus(&gap) } else { gap.minus(&number(lowest)) };
        let names = [pointer(first), pointer(second)].map(|pointer| module.show(pointer));
        self.add(Test {
            first_room: self.progressions.on_entry(&room),
            room,
            floor: (highest - lowest + 1) as u64,
            loss_per_trip: drift.unsigned_abs(),
            is_speculative: first.is_masked || second.is_masked,
            words: format!(
                "`{}` does not overlap the `{}` of the next {}",
                names[1],
                names[0],
                counted(self.plan.width - 1, "trip")
            ),
            needs_no_test_if_noalias: is_about_arguments,
        });
        Ok(())
    }

    fn require_even_steps(&mut self, access: &Access) {
        let extensions = access.address.iter().flat_map(|(address, _)| &address.extensions);
        for Extension { narrow, step, is_signed, .. } in extensions.filter(|it| it.may_wrap && !it.step.is_zero()) {
            let width = narrow.width();
            let least = if *is_signed { Int::signed_min(width) } else { Int::zero(width) };
            let (least, greatest) = (Expr::constant(least.clone()), Expr::constant(least.not()));
            let room = if step.is_negative() { narrow.minus(&least) } else { greatest.minus(narrow) };
            self.add(Test {
                first_room: self.progressions.on_entry(&room),
                room,
                floor: 0,
                loss_per_trip: step.abs().low_u64(),
                is_speculative: access.is_masked,
                words: format!("`{}` does not wrap", narrow.show(self.module)),
                needs_no_test_if_noalias: false,
            });
        }
    }

    fn add(&mut self, test: Test) {
        let is_same = |known: &&mut Test| {
            (&known.room, known.floor, known.loss_per_trip) == (&test.room, test.floor, test.loss_per_trip)
        };
        match self.guards.tests.iter_mut().find(is_same) {
            Some(known) => known.is_speculative &= test.is_speculative,
            None => self.guards.tests.push(test),
        }
    }
}

/// The gaps in lane 0 at which the second access, in some lane, meets the first one so many lanes later.
struct Harm {
    distance: u32,
    lowest: i64,
    highest: i64,
}

fn harmful_gaps(width: u32, [first_size, second_size]: [i64; 2], [first_stride, second_stride]: [i64; 2]) -> Vec<Harm> {
    let mut harms = Vec::new();
    for later in 1..width {
        for earlier in 0..later {
            // At this gap the two start at one byte. They still overlap if either starts before the other's end.
            let level = i64::from(later) * first_stride - i64::from(earlier) * second_stride;
            harms.push(Harm {
                distance: later - earlier,
                lowest: level - second_size + 1,
                highest: level + first_size - 1,
            });
        }
    }
    harms
}

impl Guards {
    /// The tests that may fail. The others pass however many trips there are.
    fn open_tests(&self, plan: &Plan) -> impl Iterator<Item = &Test> {
        let trips = plan.count.back_edges.offset(1);
        self.tests
            .iter()
            .filter(move |test| !test.passes(&test.first_room, &trips).as_constant().is_some_and(Int::is_one))
    }

    fn tested(&self, plan: &Plan) -> String {
        self.open_tests(plan).map(|test| format!("that {}", test.words)).collect::<Vec<_>>().join(", and ")
    }

    pub fn require_no_test(&self, plan: &Plan) -> Result<(), Refusal> {
        match self.tested(plan) {
            tested if tested.is_empty() => Ok(()),
            tested => Err(Refusal::new(format!("only a test can tell {tested}"))),
        }
    }

    /// The end of the remark.
    pub fn describe(&self, plan: &Plan) -> String {
        let tested = self.tested(plan);
        if tested.is_empty() {
            return tested;
        }
        let mut text = format!("; it first tests {tested}, or else the old loop makes all trips");
        if self.open_tests(plan).any(|test| test.needs_no_test_if_noalias) {
            text += "; after `assume<noalias>`, different arguments need no test";
        }
        text
    }
}
