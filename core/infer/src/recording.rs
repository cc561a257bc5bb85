//! All that one run of a function did, in order. Its callees are run, but not watched.

use std::ops::Range;

use liftlab_analysis::LoopId;
use liftlab_exec::{Datum, Machine, Memory, Owner, Pointer};
use liftlab_ir::{Block, Inst, Int, Map, Op, Type, Value};

use crate::inputs::{Fill, Input, Surroundings};
use crate::side::{Side, Variable};

/// How many instructions have been run.
pub(crate) type Time = usize;

/// The bits of a scalar, extended with their sign.
pub(crate) type Number = i128;

/// The lanes of a value. It is empty for poison, and for a scalar that is wider than a [`Number`].
pub(crate) type Lanes = Vec<Number>;

/// One time round a loop, or part of the way.
#[derive(Clone, Copy)]
pub(crate) struct Trip {
    pub start: Time,
    pub end: Time,
    /// How many trips have come before it since the loop was entered.
    pub number: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Stored {
    time: Time,
    pub inst: Inst,
    pub value: Number,
}

#[derive(Default)]
pub(crate) struct Recording {
    /// Whether the function has returned.
    pub is_complete: bool,
    pub length: Time,
    /// Each value that an instruction other than a phi has computed.
    pub work: Vec<(Time, Number)>,
    /// For each address of memory outside the cells, what was stored there.
    stored: Map<Number, Vec<Stored>>,
    pub fills: Vec<Fill>,
    histories: Map<Variable, Vec<(Time, Lanes)>>,
    visits: Map<Block, Vec<Time>>,
    trips: Map<LoopId, Vec<Trip>>,
}

impl Recording {
    /// Runs at most `fuel` instructions. A run that meets undefined behaviour is still good for what came before.
    pub fn make<'m>(side: &Side<'m>, blank: &Machine<'m>, input: Input, fills: &[Fill], fuel: usize) -> Option<Self> {
        let mut machine = blank.clone();
        let mut surroundings = Surroundings::start(&mut machine, side.function, input, fills)?;
        machine.advance(0, &mut surroundings).ok()?;
        let mut recorder = Recorder { side, input, recording: Recording::default(), open_loops: Vec::new() };
        let arguments = side.module.args(side.function).iter().map(|&arg| Value::Arg(arg));
        for value in arguments.chain(side.addresses.iter().copied()) {
            recorder.note(&machine, Variable::Value(value), value);
        }

        let mut previous = None;
        while recorder.recording.length < fuel {
            recorder.recording.length += 1;
            let Some(next) = machine.next_instruction() else { break };
            if machine.depth() == 1 {
                recorder.observe(&machine, previous, next);
                previous = Some(next);
            }
            if let Op::Load(_) = side.module.op(next)
                && let Some(Datum::Pointer(pointer)) = machine.value(side.module.operands(next)[0])
            {
                surroundings.decide(machine.memory_mut(), pointer, side.module.type_of(next));
            }
            match machine.advance(1, &mut surroundings) {
                Ok(None) => {}
                outcome => {
                    recorder.recording.is_complete = outcome.is_ok();
                    break;
                }
            }
        }
        recorder.recording.fills = surroundings.fills;
        recorder.leave_loops(0);
        Some(recorder.recording)
    }

    /// What a variable was last given, if it is not poison.
    pub fn value(&self, variable: Variable, time: Time) -> Option<&Lanes> {
        let history = self.histories.get(&variable)?;
        let (_, lanes) = history[..history.partition_point(|entry| entry.0 <= time)].last()?;
        if lanes.is_empty() { None } else { Some(lanes) }
    }

    /// What an instruction gives each time that it is run after the start of a span, up to its end.
    pub fn results(&self, inst: Inst, span: &Range<Time>) -> &[(Time, Lanes)] {
        let history = self.histories.get(&Variable::Value(inst.into())).map_or(&[][..], Vec::as_slice);
        let [first, end] = [span.start, span.end].map(|time| history.partition_point(|entry| entry.0 <= time));
        &history[first..end.max(first)]
    }

    /// The last store to an address.
    pub fn last_stored(&self, address: Number, time: Time) -> Option<Stored> {
        let history = self.stored.get(&address)?;
        history[..history.partition_point(|entry| entry.time <= time)].last().copied()
    }

    pub fn visits(&self, block: Block) -> &[Time] {
        self.visits.get(&block).map_or(&[], Vec::as_slice)
    }

    /// When a trip comes to a block, if it does.
    pub fn arrival(&self, block: Block, trip: Trip) -> Option<Time> {
        let visits = self.visits(block);
        visits.get(visits.partition_point(|&time| time < trip.start)).copied().filter(|&time| time < trip.end)
    }

    pub fn trips(&self, id: LoopId) -> &[Trip] {
        self.trips.get(&id).map_or(&[], Vec::as_slice)
    }
}

struct Recorder<'a> {
    side: &'a Side<'a>,
    input: Input,
    recording: Recording,
    /// The loops that the run is in, the outermost first.
    open_loops: Vec<LoopId>,
}

impl Recorder<'_> {
    /// Between two instructions.
    fn observe(&mut self, machine: &Machine, previous: Option<Inst>, next: Inst) {
        let module = self.side.module;
        let time = self.recording.length;
        if let Some(inst) = previous {
            if let (Op::Store(_), &[value, pointer]) = (module.op(inst), module.operands(inst)) {
                self.observe_store(machine, inst, value, pointer);
            } else if module.type_of(inst) != Type::VOID {
                let lanes = self.note(machine, Variable::Value(inst.into()), inst.into());
                // Truth values agree by chance all the time.
                if module.width_of(inst) != Some(1) {
                    self.recording.work.extend(lanes.into_iter().map(|lane| (time, lane)));
                }
            }
        }
        if previous.is_none_or(|inst| module.op(inst).is_terminator()) {
            self.enter(machine, module.block_of(next));
        }
    }

    fn observe_store(&mut self, machine: &Machine, store: Inst, value: Value, pointer: Value) {
        if let Some(&cell) = self.side.places.get(&pointer) {
            self.note(machine, cell, value);
            return;
        }
        let types = &self.side.module.types;
        let [address] = self.lanes(machine, pointer)[..] else { return };
        let stride = types.store_size(types.scalar(self.side.module.type_of(value))) as Number;
        for (index, lane) in self.lanes(machine, value).into_iter().enumerate() {
            let history = self.recording.stored.entry(address.wrapping_add(index as Number * stride)).or_default();
            history.push(Stored { time: self.recording.length, inst: store, value: lane });
        }
    }

    fn enter(&mut self, machine: &Machine, block: Block) {
        let time = self.recording.length;
        let loops = &self.side.loops;
        for phi in self.side.module.phis(block) {
            self.note(machine, Variable::Value(phi.into()), phi.into());
        }
        self.recording.visits.entry(block).or_default().push(time);

        self.leave_loops(self.open_loops.iter().take_while(|&&id| loops[id].contains(block)).count());
        let Some(id) = loops.with_header(block) else { return };
        let trips = self.recording.trips.entry(id).or_default();
        let mut number = 0;
        match trips.last_mut() {
            Some(last) if self.open_loops.last() == Some(&id) => {
                last.end = time;
                number = last.number + 1;
            }
            _ => self.open_loops.push(id),
        }
        trips.push(Trip { start: time, end: time, number });
    }

    /// Ends the trips of all but so many outermost loops.
    fn leave_loops(&mut self, kept: usize) {
        for id in self.open_loops.drain(kept..) {
            if let Some(trip) = self.recording.trips.get_mut(&id).and_then(|trips| trips.last_mut()) {
                trip.end = self.recording.length;
            }
        }
    }

    fn note(&mut self, machine: &Machine, variable: Variable, value: Value) -> Lanes {
        let lanes = self.lanes(machine, value);
        self.recording.histories.entry(variable).or_default().push((self.recording.length, lanes.clone()));
        lanes
    }

    fn lanes(&self, machine: &Machine, value: Value) -> Lanes {
        let Some(datum) = machine.value(value) else { return Lanes::new() };
        let of_lane = |lane: &Datum| match lane {
            Datum::Bits(bits) => number(bits),
            &Datum::Pointer(pointer) => Some(self.address(machine.memory(), pointer)),
            _ => None,
        };
        datum.lanes().iter().map(of_lane).collect::<Option<Lanes>>().unwrap_or_default()
    }

    /// The two sides put their globals and allocas in different places. So each is said to be where its name and the
    /// input put it: in one of 1,024 megabytes, all below 2 GiB.
    fn address(&self, memory: &Memory, pointer: Pointer) -> Number {
        let Some(extent) = memory.extent(pointer) else { return pointer.address as Number };
        let name = match extent.owner {
            Owner::Global(global) => self.side.module.name_text(global),
            Owner::Stack(Some(inst)) => self.side.module.name_text(inst),
            _ => return pointer.address as Number,
        };
        let hash = name.bytes().fold(self.input.seed, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
        let start = (1024 + fastrand::Rng::with_seed(hash).u64(0..1024)) << 20;
        start.wrapping_add(pointer.address).wrapping_sub(extent.start.address) as Number
    }
}

pub(crate) fn number(bits: &Int) -> Option<Number> {
    if bits.width() <= Number::BITS { Some(bits.resize_signed(Number::BITS).low_u128() as Number) } else { None }
}

pub(crate) fn bits(width: u32, number: Number) -> Int {
    Int::from_u128(Number::BITS, number as u128).resize_signed(width)
}
