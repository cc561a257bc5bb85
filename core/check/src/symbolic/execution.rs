//! Running all paths of a function at once.

use std::rc::Rc;

use liftlab_ir::{Block, Inst, Module, Op, Value};
use liftlab_solver::Term;

use super::aliasing::Touches;
use super::{Effects, Event, Lanes, Program, Result, Scalar, State, World, is_repeatable, unmodelled};

/// Decides what a function leaves open, and how far a run goes.
pub(crate) trait Guide {
    /// How often the run may go back to the header of a cycle, each time that it has entered the cycle.
    fn laps(&self, _header: Block) -> u32 {
        0
    }

    /// Under what condition the run stops here.
    fn stops(&mut self, world: &mut World, _arrival: Arrival) -> Term {
        world.no
    }

    /// `None` leaves it to the instruction, which takes its most ordinary outcome.
    fn choose(&mut self, world: &mut World, choice: Choice) -> Option<Term> {
        Some(world.var("choice", choice.width))
    }

    /// Sees a condition of a block's branch, and may put a constant in its place. The run then speaks only of the
    /// inputs for which that is right.
    fn decide(&mut self, _world: &mut World, _block: Block, condition: Term, _history: History) -> Result<Term> {
        Ok(condition)
    }

    /// Likewise for each scalar of the arguments.
    fn receive(&mut self, _world: &mut World, _argument: &mut Scalar) {}

    /// Sees the value of an instruction, and may put one in its place that refines it.
    fn define(&mut self, _world: &mut World, _inst: Inst, _value: &mut Lanes, _history: History) {}

    /// Likewise for the effects at the top of a block.
    fn enter(&mut self, _world: &mut World, _block: Block, _effects: &mut Effects, _history: History) {}
}

/// Makes every choice anew, and goes round no cycle.
pub(crate) struct Unguided;

impl Guide for Unguided {}

/// The top of a block, just after its phis.
#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    pub block: Block,
    /// How often the run has gone round the innermost cycle that the block is in.
    pub lap: u32,
    /// Whether the run has been in that cycle since it started.
    pub started_inside: bool,
}

/// Bits that may be anything.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Choice {
    /// What is chosen and for which operands. This describes a choice, and does not identify it.
    pub purpose: (String, Vec<Term>),
    pub width: u32,
    /// The instruction, and the lane of its result that the choice would become.
    pub becomes: Option<(Inst, usize)>,
    /// Whether all bits will do. If not, they must be a possible result of the same operation on the same operands.
    pub is_free: bool,
}

/// What is known of the run so far.
#[derive(Clone, Copy)]
pub(crate) struct History<'a> {
    pub path: &'a [Term],
    pub hazards: &'a [Hazard],
}

/// Undefined behaviour.
#[derive(Clone, Copy)]
pub(crate) struct Hazard {
    pub happens: Term,
    pub inst: Option<Inst>,
}

/// A write to memory that is not private.
#[derive(Clone, Copy)]
pub(crate) struct Write {
    pub inst: Option<Inst>,
    pub is_reached: Term,
    /// How many observable calls came before it.
    pub calls: Term,
    pub pointer: Scalar,
    pub length: Term,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Way {
    Return,
    Unwind,
    /// The guide stopped it at the top of this block.
    Stop(Block),
    /// It would go back to this header once more than the guide allows.
    Overrun(Block),
}

pub(crate) struct Exit {
    pub way: Way,
    pub state: State,
    /// What is returned or thrown.
    pub value: Lanes,
}

/// What a run did. Its exits exclude each other. A path with none is undefined, or is in a call that does not return.
#[derive(Default)]
pub(crate) struct Run {
    pub exits: Vec<Exit>,
    pub events: Vec<Event>,
    pub hazards: Vec<Hazard>,
    pub writes: Vec<Write>,
    /// For each time that the lifetime of an alloca in shared memory has begun, whether the run got there, and which of the
    /// program's locals were then dormant.
    pub births: Vec<(Term, Vec<Term>)>,
    /// What is true of the variables that the run has introduced.
    pub assumptions: Vec<Term>,
}

pub(crate) struct Execution<'a> {
    pub world: &'a mut World,
    pub state: State,
    pub run: Run,
    pub(super) program: &'a Program<'a>,
    pub(super) module: &'a Module,
    pub(super) guide: &'a mut dyn Guide,
    pub(super) inst: Option<Inst>,
    pub(super) began_at_entry: bool,
    pub(super) touches: Touches,
    arguments: Vec<Lanes>,
    /// Values that take the place of those in the state.
    pub(super) given: &'a [(Value, Lanes)],
    /// The states that wait at each position of the order.
    pending: Vec<Vec<State>>,
    /// The states that return and those that unwind, each with its value as its only one.
    leaving: [Vec<State>; 2],
}

/// Gives an instruction's value, or leaves it to be computed. It must give one if its last argument is true.
type Supplier<'a> = dyn FnMut(&mut World, Inst, bool) -> Result<Option<Lanes>> + 'a;

/// A cycle that the run is in.
struct Cycle {
    header: Block,
    end: usize,
    lap: u32,
    started_inside: bool,
}

impl<'a> Execution<'a> {
    /// `is_entry` says whether the state is the one in which the function is called. Otherwise the arguments are
    /// known to have kept their promises.
    pub fn new(
        world: &'a mut World,
        program: &'a Program<'a>,
        guide: &'a mut dyn Guide,
        state: State,
        is_entry: bool,
    ) -> Result<Self> {
        let mut execution = Execution::idle(world, program, guide, state);
        execution.began_at_entry = is_entry;
        execution.arguments = execution.hold_arguments(program.arguments.clone(), is_entry)?;
        if is_entry {
            execution.forget_what_is_initialized();
        } else {
            execution.assume_defined();
        }
        Ok(execution)
    }

    pub(super) fn idle(world: &'a mut World, program: &'a Program<'a>, guide: &'a mut dyn Guide, state: State) -> Self {
        Execution {
            world,
            state,
            run: Run::default(),
            program,
            module: program.module,
            guide,
            inst: None,
            began_at_entry: false,
            touches: Touches::default(),
            arguments: Vec::new(),
            given: &[],
            pending: Vec::new(),
            leaving: [Vec::new(), Vec::new()],
        }
    }

    /// Lets `run` work on one instruction that uses no memory, whose operands are given. Says when it is undefined.
    pub fn apart<T>(
        world: &mut World,
        program: &Program,
        inst: Inst,
        operands: &[(Value, Lanes)],
        run: impl FnOnce(&mut Execution) -> Result<T>,
    ) -> Result<(T, Vec<Hazard>)> {
        let (state, mut guide) = (State::new(Effects::initial(world, program)), Unguided);
        let mut execution = Execution::idle(world, program, &mut guide, state);
        (execution.inst, execution.given) = (Some(inst), operands);
        let result = run(&mut execution)?;
        Ok((result, execution.run.hazards))
    }

    /// Takes it that the undefined behaviour so far has not happened.
    fn assume_defined(&mut self) {
        let Run { hazards, assumptions, .. } = &mut self.run;
        assumptions.extend(hazards.drain(..).map(|hazard| self.world.not(hazard.happens)));
    }

    /// Makes the state's values those at the top of a block, in a run that got there without undefined behaviour.
    ///
    /// In SSA form, a value that depends only on its operands still equals its definition. `given` may supply any
    /// value, and must supply those that are not like that.
    pub fn restore(&mut self, at: Block, given: &mut Supplier) -> Result<()> {
        let (module, effects) = (self.module, self.state.effects.clone());
        self.state.values.clear();
        for block in self.program.flow.dominators_of(at) {
            self.state.values.push(Rc::default());
            for inst in module.insts(block).take_while(|&inst| block != at || module.op(inst) == Op::Phi) {
                self.world.spend(1)?;
                self.inst = Some(inst);
                let is_needed = module.name(inst).is_some();
                let value = match is_needed {
                    true => given(self.world, inst, !is_repeatable(module, inst))?
                        .map_or_else(|| self.evaluate(inst), Ok)?,
                    false => Lanes::new(),
                };
                self.push(value);
            }
        }
        self.run.hazards.clear();
        self.run.writes.clear();
        self.state.effects = effects;
        Ok(())
    }

    /// Assumes the outcome of each branch that every way to a block has taken last.
    pub fn assume_branches_to(&mut self, at: Block) -> Result<()> {
        let (module, dominators) = (self.module, &self.program.flow.dominators);
        for pair in self.program.flow.dominators_of(at).windows(2) {
            let (from, to) = (pair[0], pair[1]);
            if matches!(module.op(module.terminator(from)), Op::CondBr | Op::Switch)
                // Several cases of a switch may lead to one block.
                && (module.predecessors(to).all(|other| other == from) || dominators.edge_dominates(module, (from, to), at))
            {
                let edges = self.edges(module.terminator(from))?;
                let ways: Vec<Term> =
                    edges.iter().filter(|edge| edge.1 == to).map(|edge| self.world.all(&edge.0)).collect();
                self.run.assumptions.push(self.world.any(&ways));
            }
        }
        self.assume_defined();
        Ok(())
    }

    pub fn value(&mut self, value: Value) -> Result<Lanes> {
        match value {
            _ if let Some((_, lanes)) = self.given.iter().find(|given| given.0 == value) => Ok(lanes.clone()),
            Value::Inst(_) => self.program.value_in(self.world, &self.state, value),
            Value::Arg(arg) => Ok(self.arguments[self.module.arg_index(arg)].clone()),
            _ => self.constant(value),
        }
    }

    pub(super) fn scalar(&mut self, value: Value) -> Result<Scalar> {
        match self.value(value)?[..] {
            [only] => Ok(only),
            _ => unmodelled(format_args!("the operand `{}` in this place", self.module.show(value))),
        }
    }

    pub(super) fn undefined_if(&mut self, condition: Term) {
        if condition != self.world.no {
            let is_reached = self.state.is_reached(self.world);
            let happens = self.world.and(is_reached, condition);
            self.run.hazards.push(Hazard { happens, inst: self.inst });
        }
    }

    pub(super) fn undefined_unless(&mut self, condition: Term) {
        let fails = self.world.not(condition);
        self.undefined_if(fails);
    }

    /// A choice that is made once, and that all uses then see. So it cannot imitate a value that depends on `undef`.
    pub(super) fn choose(&mut self, purpose: &str, operands: &[Term], width: u32, lane: Option<usize>) -> Option<Term> {
        let chosen = self.choose_for_each_use(purpose, operands, width, lane)?;
        Some(self.twin_of(self.world.number(chosen)).bits)
    }

    pub(super) fn choose_for_each_use(
        &mut self,
        purpose: &str,
        operands: &[Term],
        width: u32,
        lane: Option<usize>,
    ) -> Option<Term> {
        let purpose = (purpose.to_owned(), operands.to_vec());
        self.guide.choose(self.world, Choice { purpose, width, becomes: self.inst.zip(lane), is_free: true })
    }

    /// Chooses among the results that an inexact operation may have.
    pub(super) fn choose_result(&mut self, operation: &str, operands: &[Term], exact: Term) -> Term {
        let (purpose, width) = ((operation.to_owned(), operands.to_vec()), self.world.width(exact));
        self.guide.choose(self.world, Choice { purpose, width, becomes: None, is_free: false }).unwrap_or(exact)
    }

    /// The start of a run counts as one, for the allocas that are alive already.
    pub(super) fn note_birth(&mut self) {
        if self.world.features.has_shared_locals {
            let is_reached = self.state.is_reached(self.world);
            self.run.births.push((is_reached, self.state.effects.dormant.clone()));
        }
    }

    fn push(&mut self, value: Lanes) {
        if let Some(block) = self.state.values.last_mut() {
            Rc::make_mut(block).push(value);
        }
    }

    /// Runs from just after the phis of a block until every path has ended.
    pub fn run_from(mut self, start: Block) -> Result<Run> {
        let flow = &self.program.flow;
        self.pending = vec![Vec::new(); flow.order.len()];
        self.world.spend(flow.order.len() / 16)?;
        if self.state.values.is_empty() {
            self.state.values.push(Rc::default());
        }
        self.note_birth();
        let cycle =
            |header, started_inside| Some(Cycle { header, end: flow.component(header)?.end, lap: 0, started_inside });
        let mut cycles: Vec<Cycle> = flow.headers_around(start).filter_map(|header| cycle(header, true)).collect();
        self.run_block(start)?;
        let mut position = flow.position(start) + 1;
        loop {
            if let Some(innermost) = cycles.last_mut().filter(|cycle| cycle.end == position) {
                let top = flow.position(innermost.header);
                if !self.pending[top].is_empty() && innermost.lap < self.guide.laps(innermost.header) {
                    innermost.lap += 1;
                    self.arrive(innermost.header, Some(innermost))?;
                    position = top + 1;
                } else {
                    let way = Way::Overrun(innermost.header);
                    let overrun = State::merge(self.world, std::mem::take(&mut self.pending[top]))?;
                    self.run.exits.extend(overrun.map(|state| Exit { way, state, value: Lanes::new() }));
                    cycles.pop();
                }
                continue;
            }
            let Some(&block) = flow.order.get(position) else { return self.finish() };
            cycles.extend(cycle(block, false));
            self.arrive(block, cycles.last())?;
            position += 1;
        }
    }

    fn finish(mut self) -> Result<Run> {
        for (way, states) in [Way::Return, Way::Unwind].into_iter().zip(std::mem::take(&mut self.leaving)) {
            let merged = State::merge(self.world, states)?;
            self.run.exits.extend(merged.map(|state| Exit { way, value: state.values[0][0].clone(), state }));
        }
        Ok(self.run)
    }

    fn arrive(&mut self, block: Block, cycle: Option<&Cycle>) -> Result<()> {
        let waiting = std::mem::take(&mut self.pending[self.program.flow.position(block)]);
        let Some(mut state) = State::merge(self.world, waiting)? else { return Ok(()) };
        let (lap, started_inside) = cycle.map_or((0, false), |cycle| (cycle.lap, cycle.started_inside));
        let stops = self.guide.stops(self.world, Arrival { block, lap, started_inside });
        if stops != self.world.no {
            let mut stopped = state.clone();
            if stopped.narrow(self.world, stops) {
                self.run.exits.push(Exit { way: Way::Stop(block), state: stopped, value: Lanes::new() });
            }
        }
        let goes_on = self.world.not(stops);
        if !state.narrow(self.world, goes_on) {
            return Ok(());
        }
        let history = History { path: &state.path, hazards: &self.run.hazards };
        self.guide.enter(self.world, block, &mut state.effects, history);
        for (phi, value) in self.module.phis(block).zip(state.values.last_mut().into_iter().flat_map(Rc::make_mut)) {
            self.guide.define(self.world, phi, value, history);
        }
        self.state = state;
        self.run_block(block)
    }

    fn run_block(&mut self, block: Block) -> Result<()> {
        let module = self.module;
        for inst in module.insts(block).skip_while(|&inst| module.op(inst) == Op::Phi) {
            self.world.spend(1 + self.state.path.len() / 16)?;
            self.inst = Some(inst);
            if module.op(inst).is_terminator() {
                return self.leave_block(inst);
            }
            let mut value = self.evaluate(inst)?;
            if self.state.path.last() == Some(&self.world.no) {
                break;
            }
            let history = History { path: &self.state.path, hazards: &self.run.hazards };
            self.guide.define(self.world, inst, &mut value, history);
            self.push(value);
        }
        Ok(())
    }

    fn leave_block(&mut self, terminator: Inst) -> Result<()> {
        let (op, operands) = (self.module.op(terminator), self.module.operands(terminator));
        if let Op::Ret | Op::Resume = op {
            let mut value = operands.first().map_or(Ok(Lanes::new()), |&operand| self.value(operand))?;
            if op == Op::Ret {
                self.hand_back(&mut value)?;
            }
            let state = State { values: vec![Rc::new(vec![value])], ..self.state.clone() };
            self.leaving[usize::from(op == Op::Resume)].push(state);
            return Ok(());
        }
        for (mut conditions, to) in self.edges(terminator)? {
            for condition in &mut conditions {
                if self.world.as_bool(*condition).is_none() {
                    let history = History { path: &self.state.path, hazards: &self.run.hazards };
                    *condition =
                        self.guide.decide(self.world, self.module.block_of(terminator), *condition, history)?;
                }
                if *condition == self.world.no {
                    break;
                }
            }
            self.world.spend(conditions.len() + (self.state.values.len() + self.state.effects.private.len()) / 16)?;
            let mut state = self.state.clone();
            if conditions.into_iter().all(|condition| state.narrow(self.world, condition)) {
                let phis = self.incoming_values(self.module.block_of(terminator), to)?;
                let first = self.module.insts(to).next().and_then(|first| self.program.slot(first));
                state.values.truncate(first.map_or(0, |(depth, _)| depth));
                state.values.push(Rc::new(phis));
                self.pending[self.program.flow.position(to)].push(state);
            }
        }
        Ok(())
    }

    /// Runs a terminator. Gives each successor with the conditions under which it is taken.
    pub fn edges(&mut self, terminator: Inst) -> Result<Vec<(Vec<Term>, Block)>> {
        let (module, operands) = (self.module, self.module.operands(terminator));
        let successors: Vec<Block> = module.successors(module.block_of(terminator)).collect();
        let either =
            |world: &mut World, first| vec![(vec![first], successors[0]), (vec![world.not(first)], successors[1])];
        Ok(match module.op(terminator) {
            Op::Br => vec![(Vec::new(), successors[0])],
            Op::CondBr => {
                let condition = self.scalar(operands[0])?;
                self.undefined_if(condition.poison);
                let condition = self.determined(condition);
                either(self.world, condition.bits)
            }
            Op::Switch => {
                let (value, mut missed, mut edges) = (self.scalar(operands[0])?, Vec::new(), Vec::new());
                self.undefined_if(value.poison);
                let value = self.determined(value);
                for (case, to) in module.cases(terminator) {
                    self.world.spend(missed.len())?;
                    let case = self.scalar(case)?;
                    let is_it = self.world.eq(value.bits, case.bits);
                    edges.push(([&missed[..], &[is_it]].concat(), to));
                    missed.push(self.world.not(is_it));
                }
                edges.push((missed, successors[0]));
                edges
            }
            Op::Invoke(_) => {
                let (value, returns) = self.invoke(terminator)?;
                self.push(value);
                either(self.world, returns)
            }
            Op::Unreachable => {
                self.undefined_if(self.world.yes);
                Vec::new()
            }
            op => return unmodelled(format_args!("`{}`", op.keyword())),
        })
    }

    fn incoming_values(&mut self, from: Block, to: Block) -> Result<Vec<Lanes>> {
        let module = self.module;
        let value_of = |phi| {
            self.inst = Some(phi);
            let value = self.value(module.incoming_from(phi, from).expect("a phi has an entry for each edge"))?;
            self.keep_float_promises(module.flags(phi), module.type_of(phi), value)
        };
        module.phis(to).map(value_of).collect()
    }
}
