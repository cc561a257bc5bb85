//! Collecting the commands of a hint: facts with their ranges, and rules at their positions.

use liftlab_ir::OrderedMap;
use serde_json::{Value as Json, json};

use super::align::Scope;
use super::spelling::Atom;

#[derive(Default)]
pub(super) struct Script {
    /// For each fact and the position after which it holds, the positions that need it.
    ranges: OrderedMap<(Json, Json), Vec<Json>>,
    rules: Vec<Json>,
}

pub(super) fn lessdef(scope: Scope, lhs: &Json, rhs: &Json) -> Json {
    json!(["Lessdef", {"lhs": lhs, "rhs": rhs, "scope": scope.json()}])
}

impl Script {
    /// Makes a fact that holds after `from` available at `to`.
    pub fn carry(&mut self, fact: Json, from: Json, to: &Json) {
        let ends = self.ranges.entry((fact, from)).or_default();
        if ends.last() != Some(to) {
            ends.push(to.clone());
        }
    }

    /// A rule on the facts of one side.
    pub fn rule(&mut self, at: &Json, scope: Scope, name: &str, fields: Json) {
        let suffix = if scope == Scope::Target { "Tgt" } else { "" };
        self.rules.push(json!(["Infrule", [at, [format!("{name}{suffix}"), fields]]]));
    }

    /// From `a ≥ b`, `b ≥ c` and so on, concludes that the first is `≥` the last.
    pub fn chain(&mut self, at: &Json, scope: Scope, mut steps: Vec<Json>) {
        steps.dedup();
        for pair in steps[1..].windows(2) {
            self.rule(at, scope, "Transitivity", json!({"e1": steps[0], "e2": pair[0], "e3": pair[1]}));
        }
    }

    /// Lets a ghost stand for an expression that both sides agree on.
    pub fn introduce(&mut self, at: &Json, ghost: &Atom, shared: &Json) {
        self.rule(at, Scope::Source, "IntroGhost", json!({"x": shared, "g": ghost.register()}));
    }

    pub fn commands(self) -> Vec<Json> {
        let propagate = |((fact, from), ends): ((Json, Json), Vec<Json>)| {
            let range =
                if let [end] = &ends[..] { json!(["Bounds", [from, end]]) } else { json!(["BoundSet", [from, ends]]) };
            json!(["Propagate", {"propagate": fact, "propagate_range": range}])
        };
        self.ranges.into_iter().map(propagate).chain(self.rules).collect()
    }
}
