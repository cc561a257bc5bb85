//! What the user is told of a nest: why it is none, what would be reversed, and what is tested.

use liftlab_analysis::UNBOUNDED;
use liftlab_analysis::nest::{Dependence, Doubt, MAX_DEPTH, Nest, Obstacle, Reason, Tests};
use liftlab_ir::{Module, OrderedSet};

use crate::Refusal;
use crate::culprits::mention;

pub(super) fn obstacle(module: &Module, obstacle: Obstacle) -> Refusal {
    let (reason, culprit) = match obstacle {
        Obstacle::Tangled(branch) => ("a branch leads into or out of the middle of it".to_owned(), branch),
        Obstacle::EarlyExit(branch) => {
            ("a loop in it can be left early, so its trips cannot be counted".to_owned(), branch)
        }
        Obstacle::Uncounted(branch) => {
            ("a loop in it does not compare a counter with a bound that the loop leaves alone".to_owned(), branch)
        }
        Obstacle::LoadedBound(load) => {
            let reason = format!(
                "a loop's test needs {}, which may change; `licm` moves it out if it cannot",
                mention(module, load)
            );
            (reason, load)
        }
        Obstacle::TooDeep => return too_deep(),
    };
    Refusal::new(reason).blaming(module, culprit)
}

pub(super) fn too_deep() -> Refusal {
    Refusal::new(format!("the nest would be past the limit of {MAX_DEPTH} loops, one inside another"))
}

/// "what the store to `%p` writes is read by the load `%v` at the distance (1, -1)"
pub(super) fn dependence(module: &Module, nest: &Nest, dependence: &Dependence) -> Refusal {
    let [first, second] = [dependence.from, dependence.to].map(|access| &nest.accesses[access]);
    let (did, does) = match (first.is_store, second.is_store) {
        (true, false) => ("writes", "read"),
        (true, true) => ("writes", "overwritten"),
        (false, _) => ("reads", "overwritten"),
    };
    let surely = if dependence.doubt.is_some() { "may be" } else { "is" };
    let other = if first.inst == second.inst { "itself".to_owned() } else { mention(module, second.inst) };
    let message =
        format!("what {} {did} {surely} {does} by {other} at the distance {dependence}", mention(module, first.inst));
    let refusal = Refusal::new(message).blaming(module, first.inst);
    if first.inst == second.inst { refusal } else { refusal.blaming(module, second.inst) }
}

pub(super) fn reversed(module: &Module, nest: &Nest, found: &Dependence, change: &str) -> Refusal {
    let mut refusal = dependence(module, nest, found);
    let later = match [found.from, found.to].map(|access| nest.accesses[access].is_store) {
        [true, false] => "the load",
        [true, true] => "the later store",
        [false, _] => "the store",
    };
    refusal.message += &format!(", and {change} would run {later} first{}", doubt(module, found));
    refusal
}

pub(super) fn doubt(module: &Module, dependence: &Dependence) -> String {
    match dependence.doubt {
        None => String::new(),
        Some(Doubt::Subscripts) => "; their addresses are not known to stay apart".to_owned(),
        Some(Doubt::Aliasing(a, b)) => {
            let offer = if a.as_arg().or(b.as_arg()).is_some() {
                ", and `assume<noalias>` promises that they do not"
            } else {
                ""
            };
            format!("; `{}` and `{}` may point into the same array{offer}", module.show(a), module.show(b))
        }
    }
}

/// "`%n` <= 64 and `%a` is apart from `%b`"
pub(super) fn tests(module: &Module, nest: &Nest, tests: &Tests) -> String {
    listed(conditions(module, nest, tests).into_iter().collect())
}

pub(super) fn conditions(module: &Module, nest: &Nest, tests: &Tests) -> OrderedSet<String> {
    let name = |symbol: usize| format!("`{}`", module.show(nest.symbols[symbol].value));
    let mut conditions = OrderedSet::default();
    for (&symbol, range) in &tests.limits {
        conditions.insert(match (range.low > -UNBOUNDED, range.high < UNBOUNDED) {
            (true, true) => format!("{} <= {} <= {}", number(range.low), name(symbol), number(range.high)),
            (true, false) => format!("{} >= {}", name(symbol), number(range.low)),
            (false, _) => format!("{} <= {}", name(symbol), number(range.high)),
        });
    }
    conditions.extend(tests.signs.iter().map(|sign| format!("`{}` >= 0", nest.show(module, sign))));
    for [one, other] in tests.gaps.iter().map(|gap| gap.pointers) {
        conditions.insert(match one == other {
            true => format!("two parts of {} are apart", name(one)),
            false => format!("{} is apart from {}", name(one), name(other)),
        });
    }
    conditions
}

/// What follows a remark if there are tests.
pub(super) fn proviso(module: &Module, nest: &Nest, made: &Tests) -> String {
    if made.is_empty() {
        return String::new();
    }
    let risk = |reason: &Reason| match reason {
        Reason::Wrapping => "a counter could wrap".to_owned(),
        Reason::Rows => "an index could leave its row".to_owned(),
        Reason::Overlap => "accesses could overlap".to_owned(),
    };
    let is_argument = |symbol: usize| nest.symbols[symbol].value.as_arg().is_some();
    let can_assume =
        made.gaps.iter().any(|gap| gap.pointers[0] != gap.pointers[1] && gap.pointers.into_iter().any(is_argument));
    let offer = if can_assume { "; `assume<noalias>` would remove the tests of pointers" } else { "" };
    let risks = listed(made.reasons.iter().map(risk).collect());
    format!("; the new code runs if {}, and otherwise the old, since {risks}{offer}", tests(module, nest, made))
}

fn number(value: i128) -> String {
    match value.unsigned_abs() {
        size if size > 1 << 12 && size.is_power_of_two() => {
            format!("{}2^{}", if value < 0 { "-" } else { "" }, size.ilog2())
        }
        _ => value.to_string(),
    }
}

/// "a, b and c"
pub fn listed(mut items: Vec<String>) -> String {
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} and {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}
