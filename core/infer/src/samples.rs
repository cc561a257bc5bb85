//! What a term was at each meeting of two loops. A guess is worth making if it was true at all of them.

use liftlab_analysis::{Loop, LoopId};
use liftlab_certificate::{Fact, Term};
use liftlab_ir::meaning::{self, Intrinsic, Scalar};
use liftlab_ir::{BinaryOp, Block, CastOp, Flags, FloatKind, Inst, Module, Type, Value};

use crate::alignment::{Meeting, Partner};
use crate::recording::{Lanes, Number, Recording, bits, number};
use crate::runs::Run;
use crate::side::{Side, Sides, Variable};

/// So many meetings of each run are looked at: the first, the last, and some between.
const MEETINGS_PER_RUN: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Which {
    Source,
    Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Integer,
    Pointer,
    /// A float or a vector, which is only compared for equality.
    Other,
}

/// A value at each meeting, extended with its sign. `None` is poison, or not known.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Column {
    pub kind: Kind,
    pub width: u32,
    pub values: Vec<Option<Number>>,
}

impl Column {
    pub fn known(&self) -> impl Iterator<Item = Number> {
        self.values.iter().flatten().copied()
    }

    /// Its value, if it has only one.
    pub fn constant(&self) -> Option<Number> {
        let first = self.known().next()?;
        if self.known().all(|value| value == first) { Some(first) } else { None }
    }

    /// Whether another column has the same value wherever this one has any, which is somewhere.
    pub fn is_refined_by(&self, other: &Column) -> bool {
        (self.kind, self.width) == (other.kind, other.width)
            && self.known().next().is_some()
            && self.values.iter().zip(&other.values).all(|(mine, theirs)| mine.is_none() || mine == theirs)
    }

    /// The integers that an operation makes of two columns, wrapped to the width of the first.
    pub fn combine(&self, other: &Column, operation: impl Fn(Number, Number) -> Option<Number>) -> Column {
        let each = self.values.iter().zip(&other.values);
        let values = each.map(|(&a, &b)| Some(wrap(operation(a?, b?)?, self.width))).collect();
        Column { kind: Kind::Integer, width: self.width, values }
    }

    pub fn minus(&self, other: &Column) -> Column {
        self.combine(other, |a, b| Some(a.wrapping_sub(b)))
    }
}

/// The low bits of a number, extended with their sign.
pub(crate) fn wrap(value: Number, width: u32) -> Number {
    let spare = Number::BITS - width.clamp(1, Number::BITS);
    (value << spare) >> spare
}

/// At which of its two ends a trip is looked at.
#[derive(Clone, Copy, PartialEq)]
enum When {
    Now,
    NextMeeting,
}

pub(crate) struct Samples<'a> {
    pub sides: &'a Sides<'a>,
    pub partner: Partner,
    pub header: Block,
    pub meetings: Vec<Meeting>,
    runs: &'a [Run],
    target_loop: LoopId,
}

impl<'a> Samples<'a> {
    pub fn new(
        sides: &'a Sides<'a>,
        runs: &'a [Run],
        target_loop: LoopId,
        partner: Partner,
        all: Vec<Meeting>,
    ) -> Self {
        let mut meetings = Vec::new();
        for of_run in all.chunk_by(|a, b| a.run == b.run) {
            let last = of_run.len() - 1;
            // An odd stride does not keep to the even trips.
            let stride = (of_run.len() / MEETINGS_PER_RUN) | 1;
            let chosen = (0..=last).filter(|&at| at < 2 || at == last || at.is_multiple_of(stride));
            meetings.extend(chosen.map(|at| of_run[at].clone()));
        }
        Samples { sides, runs, partner, header: sides.target.loops[target_loop].header, meetings, target_loop }
    }

    pub fn side(&self, which: Which) -> &'a Side<'a> {
        if which == Which::Source { &self.sides.source } else { &self.sides.target }
    }

    /// The block at which a side is met.
    pub fn point(&self, which: Which) -> Block {
        if which == Which::Source { self.partner.block } else { self.header }
    }

    pub fn the_loop(&self, which: Which) -> &'a Loop {
        &self.side(which).loops[if which == Which::Source { self.partner.source_loop } else { self.target_loop }]
    }

    /// A side's run, and the span of its trip from a meeting.
    pub fn trip(&self, which: Which, meeting: &Meeting) -> (&'a Recording, std::ops::Range<usize>) {
        let run = &self.runs[meeting.run];
        if which == Which::Source {
            (&run.source, meeting.source.clone())
        } else {
            (&run.target, meeting.target.clone())
        }
    }

    /// The lanes of a value at a meeting.
    pub fn lanes(&self, which: Which, value: Value, meeting: &Meeting) -> Option<&'a Lanes> {
        let (recording, span) = self.trip(which, meeting);
        recording.value(Variable::Value(value), span.start)
    }

    pub fn of(&self, which: Which, variable: Variable) -> Column {
        self.of_variable(which, variable, When::Now, &fingerprint)
    }

    /// What an instruction gives the first time that it is run after each meeting.
    pub fn next_result(&self, which: Which, inst: Inst, ty: Type) -> Column {
        let (kind, width) = shape(self.side(which).module, ty);
        let first = |meeting| {
            let (recording, span) = self.trip(which, meeting);
            fingerprint(&recording.results(inst, &span).first()?.1)
        };
        Column { kind, width, values: self.meetings.iter().map(first).collect() }
    }

    pub fn column(&self, term: &Term) -> Option<Column> {
        self.evaluate(term, When::Now)
    }

    /// What a term gains from each meeting to the next.
    pub fn steps(&self, term: &Term) -> Option<Column> {
        Some(self.evaluate(term, When::NextMeeting)?.minus(&self.column(term)?))
    }

    /// Whether a fact can be stated here, and was never false.
    pub fn supports(&self, fact: &Fact) -> bool {
        match fact {
            Fact::Refines(old, new) => {
                self.column(old).zip(self.column(new)).is_some_and(|(old, new)| old.is_refined_by(&new))
            }
            Fact::Holds(term) => self.column(term).is_some_and(|truths| truths.values.iter().all(|&it| it == Some(-1))),
            Fact::HoldsUnlessPoison(term) => self.column(term).is_some_and(|truths| truths.constant() == Some(-1)),
        }
    }

    fn of_variable(
        &self,
        which: Which,
        variable: Variable,
        when: When,
        read: &dyn Fn(&Lanes) -> Option<Number>,
    ) -> Column {
        let side = self.side(which);
        let (kind, width) = shape(side.module, side.type_of(variable));
        let value_at = |meeting: &Meeting| {
            let (recording, span) = self.trip(which, meeting);
            match when {
                When::Now => read(recording.value(variable, span.start)?),
                When::NextMeeting if meeting.meets_again => read(recording.value(variable, span.end)?),
                When::NextMeeting => None,
            }
        };
        Column { kind, width, values: self.meetings.iter().map(value_at).collect() }
    }

    /// What a term names, if it is known at these meetings.
    fn variable(&self, term: &Term) -> Option<(Which, Variable)> {
        let cell = |name: &str, offset| {
            Some((Which::Source, Variable::Cell(self.sides.source.value_named(name)?.as_inst()?, offset)))
        };
        let value = |which, name: &str| {
            let side = self.side(which);
            let value = side.value_named(name).filter(|&value| side.is_available(value, self.point(which)))?;
            Some((which, Variable::Value(value)))
        };
        match term {
            Term::Source(name) => value(Which::Source, name),
            Term::Target(name) => value(Which::Target, name),
            Term::Constant(name) => value(Which::Target, name).or_else(|| value(Which::Source, name)),
            Term::Stored(name, _) => cell(name, 0),
            Term::StoredAt(name, offset) => cell(name, *offset),
            _ => None,
        }
    }

    /// Terms are built in this crate, a few levels deep.
    fn evaluate(&self, term: &Term, when: When) -> Option<Column> {
        match term {
            Term::Int(int) => {
                Some(Column { kind: Kind::Integer, width: int.width(), values: vec![number(int); self.meetings.len()] })
            }
            Term::Binary(op, a, b) => {
                let (a, b) = (self.evaluate(a, when)?, self.evaluate(b, when)?);
                let int = |value| bits(a.width, value);
                let result =
                    a.combine(&b, |a, b| number(&meaning::binary(*op, Flags::empty(), &int(a), &int(b)).ok()?));
                Some(Column { kind: a.kind, ..result })
            }
            Term::Compare(predicate, a, b) => {
                let (a, b) = (self.evaluate(a, when)?, self.evaluate(b, when)?);
                let int = |value| bits(a.width, value);
                let truth =
                    |a, b| Some(-Number::from(meaning::icmp(*predicate, Flags::empty(), &int(a), &int(b)).ok()?));
                Some(Column { width: 1, ..a.combine(&b, truth) })
            }
            Term::Cast(op, inner, width) => Some(cast(*op, &self.evaluate(inner, when)?, *width)),
            Term::Select(condition, yes, no) => {
                let [condition, yes, no] = [condition, yes, no].map(|part| self.evaluate(part, when));
                let (condition, yes, no) = (condition?, yes?, no?);
                let pick = |at: usize| if condition.values[at]? == 0 { no.values[at] } else { yes.values[at] };
                Some(Column { values: (0..yes.values.len()).map(pick).collect(), ..yes.clone() })
            }
            Term::Reduce(operation, vector) => {
                let (which, variable) = self.variable(vector)?;
                let types = &self.side(which).module.types;
                let width = types.int_width(types.scalar(self.side(which).type_of(variable)))?;
                let column = self.of_variable(which, variable, when, &|lanes| reduce(operation, width, lanes));
                Some(Column { kind: Kind::Integer, width, ..column })
            }
            Term::Lane(vector, index) => {
                let (which, variable) = self.variable(vector)?;
                let side = self.side(which);
                let (kind, width) = shape(side.module, side.module.types.scalar(side.type_of(variable)));
                let column = self.of_variable(which, variable, when, &|lanes| lanes.get(*index as usize).copied());
                Some(Column { kind, width, ..column })
            }
            _ => self.variable(term).map(|(which, variable)| self.of_variable(which, variable, when, &fingerprint)),
        }
    }
}

/// A scalar's value, or a number that tells vectors apart.
fn fingerprint(lanes: &Lanes) -> Option<Number> {
    lanes.iter().copied().reduce(|hash, lane| hash.wrapping_mul(1_000_003).wrapping_add(lane))
}

fn shape(module: &Module, ty: Type) -> (Kind, u32) {
    let types = &module.types;
    let width = types.bit_size(ty).unwrap_or(0) as u32;
    match width {
        1..=Number::BITS if types.is_int(ty) => (Kind::Integer, width),
        1..=64 if types.is_ptr(ty) => (Kind::Pointer, width),
        _ => (Kind::Other, width),
    }
}

fn cast(op: CastOp, column: &Column, width: u32) -> Column {
    let convert = |value: Number| {
        let int = bits(column.width, value);
        match op {
            CastOp::SExt => number(&int.resize_signed(width)),
            CastOp::SiToFp => {
                let kind = if width == 32 { FloatKind::Float } else { FloatKind::Double };
                number(&meaning::cast(op, Flags::empty(), Scalar::Int(column.width), Scalar::Float(kind), &int).ok()?)
            }
            _ => number(&int.resize(width)),
        }
    };
    let kind = if op == CastOp::SiToFp { Kind::Other } else { Kind::Integer };
    Column { kind, width, values: column.values.iter().map(|&value| convert(value?)).collect() }
}

/// The operations by which a vector loop may keep a total in lanes.
pub(crate) const REDUCTIONS: [&str; 9] = ["add", "xor", "mul", "or", "and", "smax", "smin", "umax", "umin"];

pub(crate) fn reduce(operation: &str, width: u32, lanes: &[Number]) -> Option<Number> {
    let mut total = bits(width, *lanes.first()?);
    for &lane in &lanes[1..] {
        let lane = bits(width, lane);
        let scalar = Scalar::Int(width);
        total = match BinaryOp::from_keyword(operation) {
            Some(op) => meaning::binary(op, Flags::empty(), &total, &lane).ok()?,
            None => Intrinsic::from_keyword(operation)?
                .evaluate_with(Flags::empty(), scalar, scalar, &[total, lane])?
                .ok()?,
        };
    }
    number(&total)
}
