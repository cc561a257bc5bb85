//! Everything that a run knows at one point, on all the paths that lead there.

use std::rc::Rc;

use liftlab_solver::Term;

use super::{Lanes, Memory, Node, Program, Result, Scalar, World};

const CALL_BITS: u32 = 24;

#[derive(Clone)]
pub(crate) struct State {
    /// The conditions under which the run gets here, in the order in which it met them.
    pub path: Vec<Term>,
    /// The values of each block that dominates this point, from the entry on. No others can be used.
    pub values: Vec<Rc<Vec<Lanes>>>,
    pub effects: Effects,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Effects {
    pub shared: Memory,
    /// One for each alloca that does not escape.
    pub private: Vec<Memory>,
    /// For each of the program's locals, whether it is outside its lifetime.
    pub dormant: Vec<Term>,
    /// How many observable calls have been made since the run began.
    pub calls: Term,
    /// That number just after the last call that may have freed something.
    pub era: Term,
    /// The count register of hardware loops.
    pub counter: Scalar,
}

impl Effects {
    /// As they are when the function is called.
    pub fn initial(world: &mut World, program: &Program) -> Effects {
        let homes = program.locals.values().filter_map(|local| match local.home {
            super::Home::Private(index) => Some(index + 1),
            super::Home::Shared => None,
        });
        let private = vec![world.uninitialized_memory(); homes.max().unwrap_or(0)];
        let dormant = program.locals.values().map(|local| world.bool(local.starts_dormant)).collect();
        Effects { dormant, ..Effects::of_allocations(world, private) }
    }

    /// Before anything has happened, with these private memories.
    pub fn of_allocations(world: &mut World, private: Vec<Memory>) -> Effects {
        let (zero, shared) = (world.int(CALL_BITS, 0), world.memory(Node::Initial));
        Effects { shared, private, dormant: Vec::new(), calls: zero, era: zero, counter: world.poison(64) }
    }

    fn choose(&mut self, world: &mut World, condition: Term, otherwise: &Effects) {
        self.shared = world.choose_memory(condition, self.shared, otherwise.shared);
        for (mine, &other) in self.private.iter_mut().zip(&otherwise.private) {
            *mine = world.choose_memory(condition, *mine, other);
        }
        for (mine, &other) in self.dormant.iter_mut().zip(&otherwise.dormant).filter(|(mine, other)| *mine != *other) {
            *mine = world.ite(condition, *mine, other);
        }
        self.calls = world.ite(condition, self.calls, otherwise.calls);
        self.era = world.ite(condition, self.era, otherwise.era);
        self.counter = world.choose_scalar(condition, self.counter, otherwise.counter);
    }
}

impl State {
    pub fn new(effects: Effects) -> State {
        State { path: Vec::new(), values: Vec::new(), effects }
    }

    pub fn is_reached(&self, world: &mut World) -> Term {
        world.all(&self.path)
    }

    /// Narrows the state to where a condition holds. Returns whether anything is left of it.
    pub fn narrow(&mut self, world: &mut World, condition: Term) -> bool {
        if condition != world.yes && !self.path.contains(&condition) {
            self.path.push(condition);
        }
        let opposite = world.not(condition);
        condition != world.no && !self.path.contains(&opposite)
    }

    /// One state for several at the same point, whose paths exclude each other.
    ///
    /// Those that parted last are joined first. So a phi depends on just the branches that decide it, whatever came
    /// before them, and two sides that got there in different ways still compute the same terms.
    pub fn merge(world: &mut World, mut states: Vec<State>) -> Result<Option<State>> {
        states.sort_by(|a, b| a.path.cmp(&b.path));
        let mut stack: Vec<State> = Vec::new();
        for next in states.into_iter().map(Some).chain([None]) {
            while let [.., below, top] = &stack[..]
                && next.as_ref().is_none_or(|next| below.shared_path(top) >= top.shared_path(next))
                && let Some((top, below)) = stack.pop().zip(stack.last_mut())
            {
                below.join(world, top)?;
            }
            stack.extend(next);
        }
        Ok(stack.pop())
    }

    fn shared_path(&self, other: &State) -> usize {
        self.path.iter().zip(&other.path).take_while(|(a, b)| a == b).count()
    }

    fn join(&mut self, world: &mut World, other: State) -> Result<()> {
        let shared = self.shared_path(&other);
        let (mine, theirs) = (world.all(&self.path[shared..]), world.all(&other.path[shared..]));
        let condition = match self.path.get(shared).zip(other.path.get(shared)) {
            Some((&first, &opposite)) if world.not(first) == opposite => first,
            _ => mine,
        };
        for (block, others) in self.values.iter_mut().zip(&other.values).filter(|(a, b)| !Rc::ptr_eq(a, b)) {
            world.spend(block.len())?;
            *block = Rc::new(block.iter().zip(&**others).map(|(a, b)| world.choose_lanes(condition, a, b)).collect());
        }
        self.effects.choose(world, condition, &other.effects);
        self.path.truncate(shared);
        let either = world.or(mine, theirs);
        self.path.extend((either != world.yes).then_some(either));
        Ok(())
    }
}
