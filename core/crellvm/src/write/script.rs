//! Collecting the commands of a hint: facts with their ranges, and rules at their positions.

use liftlab_ir::{OrderedMap, OrderedSet, limits};

use super::{Obstacle, too_long};
use crate::syntax::{Atom, Expr, Fact, Field, Outline, Position, Range, Register, Rule, Scope};

/// No position is shorter in JSON, and each rule and each end of a range has one.
const POSITION_BYTES: usize = 80;

#[derive(Default)]
pub(super) struct Script {
    /// For each fact and the position after which it holds, the positions that need it.
    ranges: OrderedMap<(Fact, Position), OrderedSet<Position>>,
    rules: Vec<(Position, Rule)>,
    positions: usize,
}

impl Script {
    /// Makes a fact that holds after `from` available at `to`.
    pub fn carry(&mut self, fact: Fact, from: Position, to: &Position) {
        if self.ranges.entry((fact, from)).or_default().insert(to.clone()) {
            self.positions += 1;
        }
    }

    pub fn rule(&mut self, at: &Position, rule: Rule) {
        self.positions += 1;
        self.rules.push((at.clone(), rule));
    }

    /// From `a ≥ b`, `b ≥ c` and so on, concludes that the first is `≥` the last.
    pub fn chain(&mut self, at: &Position, scope: Scope, mut steps: Vec<Expr>) {
        steps.dedup();
        for pair in steps[1..].windows(2) {
            self.rule(at, transitivity(scope, [&steps[0], &pair[0], &pair[1]]));
        }
    }

    /// Lets a ghost stand for an expression that both sides agree on.
    pub fn introduce(&mut self, at: &Position, ghost: &Register, shared: &Expr) {
        self.rule(
            at,
            Rule::new("IntroGhost", [("x", Field::Expr(shared.clone())), ("g", Field::Register(ghost.clone()))]),
        );
    }

    /// Gives up early on a hint that would be too long.
    pub fn check_size(&self) -> Result<(), Obstacle> {
        if self.positions * POSITION_BYTES > limits::HINT_COMMAND_BYTES { Err(too_long()) } else { Ok(()) }
    }

    pub fn add_to(self, outline: &mut Outline) {
        for ((fact, from), ends) in self.ranges {
            outline.facts.push((fact, Range::Bounds(from, ends.into_iter().collect())));
        }
        outline.rules.extend(self.rules);
    }
}

fn on(scope: Scope, name: &str) -> String {
    if scope == Scope::Target { format!("{name}Tgt") } else { name.to_owned() }
}

pub(super) fn transitivity(scope: Scope, expressions: [&Expr; 3]) -> Rule {
    let [first, middle, last] = expressions.map(|expr| Field::Expr(expr.clone()));
    Rule::new(&on(scope, "Transitivity"), [("e1", first), ("e2", middle), ("e3", last)])
}

/// From `register ≥ value`, it concludes that an expression is `≥` itself with the value for the register.
pub(super) fn substitution(scope: Scope, register: &Register, value: &Atom, expression: &Expr) -> Rule {
    let (register, value) = (Field::Register(register.clone()), Field::Value(value.clone()));
    Rule::new(&on(scope, "Substitute"), [("x", register), ("y", value), ("e", Field::Expr(expression.clone()))])
}
