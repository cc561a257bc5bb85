//! One part of the source's state at a cut, and whether a value of the target's refines it.

use liftlab_ir::{Align, ConstData, Inst, Module, Op};
use liftlab_solver::Term;

use super::Sides;
use super::claim::Expr;
use super::refinement::{self, Method, Visible};
use crate::symbolic::{Chunk, Home, Lanes, Program, Result, State, World};

/// A part of the source's state, and what may refine it. The first candidate is the one in force.
pub(super) struct Binding {
    pub slot: Slot,
    pub candidates: Vec<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    Value(Inst),
    /// The start of a private alloca that only the source has.
    Cell(Inst),
    /// All of a private alloca that both have. It is bound to the target's for as long as it has any candidate.
    Contents(Inst),
    Counter,
}

impl Binding {
    /// Whether the candidate in force refines the slot.
    pub fn holds(
        &self,
        world: &mut World,
        sides: &Sides,
        [source, target]: [&State; 2],
        method: Method,
    ) -> Result<Term> {
        let Some(candidate) = self.candidates.first() else { return Ok(world.yes) };
        let Some(value) = candidate.evaluate(world, sides, [target, target]) else { return Ok(world.no) };
        let program = &sides.source;
        Ok(match self.slot {
            Slot::Value(inst) => {
                let own = program.value_in(world, source, inst.into())?;
                refinement::values(world, &own, &value)
            }
            Slot::Counter => refinement::values(world, &[source.effects.counter], &value),
            Slot::Contents(alloca) => {
                let pair = [source, target].map(|state| state.effects.private[home(program, alloca)]);
                refinement::memories(
                    world,
                    sides,
                    pair,
                    Visible::Private(program.locals[&alloca].pointer.provenance),
                    method,
                )?
            }
            Slot::Cell(_) if value.is_empty() => world.no,
            Slot::Cell(alloca) => {
                let expected = cell_contents(world, sides, candidate, &value);
                let found = read_cell(world, program, source, alloca, expected.marks.len() as u32)?;
                refinement::chunks(world, &found, &expected)
            }
        })
    }

    /// Whether the candidate in force has the slot's shape, which no excuse can make up for.
    pub fn fits(&self, world: &mut World, sides: &Sides, [source, target]: [&State; 2]) -> Result<bool> {
        let Some(candidate) = self.candidates.first() else { return Ok(true) };
        let Some(value) = candidate.evaluate(world, sides, [target, target]) else { return Ok(false) };
        let Slot::Value(inst) = self.slot else { return Ok(!value.is_empty()) };
        let own = sides.source.value_in(world, source, inst.into())?;
        Ok(own.iter().map(|lane| world.width(lane.bits)).eq(value.iter().map(|lane| world.width(lane.bits))))
    }
}

pub(super) fn home(program: &Program, alloca: Inst) -> usize {
    let Home::Private(index) = program.locals[&alloca].home else { unreachable!("only private allocas are slots") };
    index
}

/// The width of an alloca's contents, if they are one scalar.
pub(super) fn scalar_width(module: &Module, alloca: Inst) -> Option<u32> {
    let Op::Alloca { allocated, .. } = module.op(alloca) else { return None };
    liftlab_ir::meaning::Scalar::of(&module.types, allocated).map(|kind| kind.width()).filter(|&width| width <= 128)
}

pub(super) fn read_cell(world: &mut World, program: &Program, state: &State, alloca: Inst, size: u32) -> Result<Chunk> {
    let place = world.place(program.locals[&alloca].pointer, size, Align::ONE);
    world.read(state.effects.private[home(program, alloca)], place)
}

/// The bytes of a value's scalars, one after the other. `undef` stands for none having been written.
pub(super) fn cell_contents(world: &mut World, sides: &Sides, candidate: &Expr, value: &Lanes) -> Chunk {
    let mut whole = world.encode(value[0]);
    for &lane in &value[1..] {
        let next = world.encode(lane);
        let (high, low) = if world.big_endian { (whole, next) } else { (next, whole) };
        whole = Chunk { bits: world.concat(high.bits, low.bits), marks: [&low.marks[..], &high.marks].concat().into() };
    }
    if matches!(*candidate, Expr::Value(side, value) if sides.program(side).module.as_constant(value) == Some(&ConstData::Undef))
    {
        whole.marks.iter_mut().for_each(|mark| mark.uninitialized = world.yes);
    }
    whole
}
