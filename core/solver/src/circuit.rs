//! Gates on top of the SAT solver. A gate whose output follows from constant or repeated inputs is never made, and
//! neither is one that exists already.

use batsat::{Callbacks, ClauseKind, Lit, SolverInterface, SolverOpts, lbool};
use rustc_hash::FxHashMap;

use crate::{Budget, Exhausted};

/// So many propagations are charged as a conflict, where that comes to more than the conflicts themselves.
const PROPAGATIONS_PER_CONFLICT: u64 = 300;
/// Propagating gets slower as a circuit outgrows the caches: by its first cost again for each so many gates.
const CACHED_GATES: u64 = 100_000;
/// The conflicts after which the cost of a search is first looked at.
const FIRST_STRETCH: u64 = 200;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Gate {
    And(Lit, Lit),
    Xor(Lit, Lit),
    Mux(Lit, Lit, Lit),
    Majority(Lit, Lit, Lit),
}

/// Stops the search when no conflicts are left. Each conflict learns one clause.
struct Countdown(u64);

impl Callbacks for Countdown {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        if matches!(kind, ClauseKind::Learnt) {
            self.0 = self.0.saturating_sub(1);
        }
    }

    fn stop(&self) -> bool {
        self.0 == 0
    }
}

pub(crate) struct Circuit {
    sat: batsat::Solver<Countdown>,
    gates: FxHashMap<Gate, Lit>,
    truth: Lit,
    scratch: Vec<Lit>,
}

impl Default for Circuit {
    fn default() -> Self {
        let mut sat = batsat::Solver::new(SolverOpts::default(), Countdown(0));
        let truth = Lit::new(sat.new_var_default(), true);
        let mut circuit = Self { sat, gates: FxHashMap::default(), truth, scratch: Vec::new() };
        circuit.clause(&[truth]);
        circuit
    }
}

impl Circuit {
    /// The number of inputs and gates.
    pub fn size(&self) -> u64 {
        self.sat.num_vars().into()
    }

    pub fn constant(&self, value: bool) -> Lit {
        if value { self.truth } else { !self.truth }
    }

    pub fn as_constant(&self, lit: Lit) -> Option<bool> {
        (lit.var() == self.truth.var()).then_some(lit == self.truth)
    }

    pub fn input(&mut self) -> Lit {
        Lit::new(self.sat.new_var_default(), true)
    }

    /// Requires, for good, that one of these is true.
    pub fn clause(&mut self, lits: &[Lit]) {
        self.scratch.clear();
        self.scratch.extend(lits);
        self.sat.add_clause_reuse(&mut self.scratch);
    }

    /// Whether the assumptions can all be true.
    ///
    /// In a large circuit a conflict takes long to reach, so the search goes in growing stretches, and what one has cost
    /// decides how long the next may be.
    pub fn solve(&mut self, assumptions: &[Lit], budget: &mut Budget) -> Result<bool, Exhausted> {
        let rate = (PROPAGATIONS_PER_CONFLICT * CACHED_GATES / (CACHED_GATES + self.size())).max(1);
        let dearest_conflict = (self.size() / rate).max(1);
        let mut stretch = FIRST_STRETCH.min(budget.conflicts.div_ceil(dearest_conflict));
        loop {
            let before = self.sat.num_propagations();
            self.sat.cb_mut().0 = stretch;
            let answer = self.sat.solve_limited(assumptions);
            let propagations = self.sat.num_propagations() - before;
            let cost = (stretch - self.sat.cb().0).max(propagations / rate);
            budget.charge(cost);
            if answer != lbool::UNDEF {
                return Ok(answer == lbool::TRUE);
            }
            stretch = (4 * stretch).min(budget.conflicts.saturating_mul(stretch) / cost.max(1));
            if stretch == 0 {
                return Err(Exhausted::Conflicts);
            }
        }
    }

    /// The value in the last solution, of a literal that is older than it.
    pub fn value(&self, lit: Lit) -> bool {
        self.sat.value_lit(lit) == lbool::TRUE
    }

    fn gate(&mut self, gate: Gate) -> Lit {
        if let Some(&out) = self.gates.get(&gate) {
            return out;
        }
        let out = self.input();
        self.gates.insert(gate, out);
        let clauses: &[&[Lit]] = match gate {
            Gate::And(a, b) => &[&[a, !out], &[b, !out], &[!a, !b, out]],
            Gate::Xor(a, b) => &[&[a, b, !out], &[!a, !b, !out], &[!a, b, out], &[a, !b, out]],
            Gate::Mux(c, t, e) => {
                &[&[!c, !t, out], &[!c, t, !out], &[c, !e, out], &[c, e, !out], &[!t, !e, out], &[t, e, !out]]
            }
            Gate::Majority(a, b, c) => {
                &[&[!a, !b, out], &[!a, !c, out], &[!b, !c, out], &[a, b, !out], &[a, c, !out], &[b, c, !out]]
            }
        };
        clauses.iter().for_each(|clause| self.clause(clause));
        out
    }

    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        // The constant is the oldest variable, so it sorts first.
        let (a, b) = (a.min(b), a.max(b));
        match self.as_constant(a) {
            Some(true) => b,
            Some(false) => a,
            None if a == b => a,
            None if a == !b => self.constant(false),
            None => self.gate(Gate::And(a, b)),
        }
    }

    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let inverted = a.sign() != b.sign();
        let [a, b] = [a.min(b), a.max(b)].map(|lit| Lit::new(lit.var(), true));
        let out = match a {
            _ if a == b => self.constant(false),
            _ if a == self.truth => !b,
            _ => self.gate(Gate::Xor(a, b)),
        };
        if inverted { !out } else { out }
    }

    pub fn mux(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        match [condition, then, otherwise].map(|lit| self.as_constant(lit)) {
            [Some(true), _, _] => then,
            [Some(false), _, _] => otherwise,
            _ if then == otherwise => then,
            _ if then == !otherwise => self.xor(condition, otherwise),
            [_, Some(true), _] => self.or(condition, otherwise),
            [_, Some(false), _] => self.and(!condition, otherwise),
            [_, _, Some(true)] => self.or(!condition, then),
            [_, _, Some(false)] => self.and(condition, then),
            _ if condition.sign() => self.gate(Gate::Mux(condition, then, otherwise)),
            _ => self.gate(Gate::Mux(!condition, otherwise, then)),
        }
    }

    /// Whether two or more are true: the carry of a full adder.
    pub fn majority(&mut self, mut inputs: [Lit; 3]) -> Lit {
        inputs.sort_unstable();
        let [a, b, c] = inputs;
        match self.as_constant(a) {
            _ if a == b || b == c => b,
            _ if a == !b => c,
            _ if b == !c => a,
            Some(true) => self.or(b, c),
            Some(false) => self.and(b, c),
            None if a.sign() => self.gate(Gate::Majority(a, b, c)),
            None => !self.gate(Gate::Majority(!a, !b, !c)),
        }
    }
}
