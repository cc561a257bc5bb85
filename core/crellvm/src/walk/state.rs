//! What is known in the middle of one step.

use liftlab_ir::{OrderedSet, Set};

use super::Budget;
use super::layout::Layout;
use crate::syntax::Scope::{Source, Target};
use crate::syntax::{Atom, Expr, Fact, Register, Scope, Tag};

pub(crate) struct State<'a> {
    layout: &'a Layout<'a>,
    budget: &'a Budget,
    /// What is left of the assertion before the step, as rising indices into the layout's facts.
    given: Vec<usize>,
    derived: Vec<Fact>,
    /// How many of those, at the end, are new since it was last asked.
    news: usize,
    /// The registers in maydiff, besides those that are there at every point.
    maydiff: OrderedSet<Register>,
    /// Those of the latter that are shared for the rest of this step.
    shared: Set<Register>,
    /// The register of the target whose choice the source makes too.
    ///
    /// Two runs of one `fadd` may give different NaNs. The source may choose as it likes, but only once, so its
    /// instruction can stand for only one of the target's.
    chosen: Option<Register>,
}

impl<'a> State<'a> {
    pub(super) fn new(layout: &'a Layout<'a>, point: &[usize], budget: &'a Budget) -> Self {
        let mut given = Vec::new();
        let mut maydiff = OrderedSet::default();
        for &index in point {
            match &layout.facts[index] {
                Fact::Maydiff(register) => drop(maydiff.insert(register.clone())),
                _ => given.push(index),
            }
        }
        budget.spend(1 + point.len());
        State { layout, budget, given, derived: Vec::new(), news: 0, maydiff, shared: Set::default(), chosen: None }
    }

    pub(super) fn facts(&self) -> impl Iterator<Item = &Fact> {
        self.budget.spend(self.given.len() + self.derived.len());
        self.derived.iter().rev().chain(self.given.iter().map(|&index| &self.layout.facts[index]))
    }

    pub fn add(&mut self, fact: Fact) {
        // To make a fact takes about as long as to look at ten.
        self.budget.spend(10);
        self.derived.push(fact);
        self.news += 1;
    }

    pub fn add_equal(&mut self, scope: Scope, a: Expr, b: Expr) {
        self.add(Fact::Lessdef(scope, a.clone(), b.clone()));
        self.add(Fact::Lessdef(scope, b, a));
    }

    pub(super) fn take_news(&mut self) -> Vec<Fact> {
        let count = std::mem::take(&mut self.news);
        self.derived[self.derived.len() - count..].to_vec()
    }

    pub fn retain(&mut self, keep: impl Fn(&Fact) -> bool) {
        self.budget.spend(self.given.len() + self.derived.len());
        self.given.retain(|&index| keep(&self.layout.facts[index]));
        self.derived.retain(&keep);
        self.news = 0;
    }

    /// Whether there is a fact `a ≥ b`, but for flags that `a` has more and `b` has fewer.
    fn has(&self, scope: Scope, a: &Expr, b: &Expr) -> bool {
        self.facts().any(|fact| match fact {
            Fact::Lessdef(side, left, right) => *side == scope && a.weakens_to(left) && right.weakens_to(b),
            _ => false,
        })
    }

    /// Whether `a ≥ b` may be used as a premise.
    pub fn relies_on(&mut self, scope: Scope, a: &Expr, b: &Expr) -> bool {
        if !self.has(scope, a, b) {
            return false;
        }
        match b.as_register() {
            Some(result) if scope == Target && a.makes_a_choice() => {
                self.chosen.get_or_insert(result.clone()) == result
            }
            _ => true,
        }
    }

    pub fn lessdefs(&self, scope: Scope) -> Vec<(Expr, Expr)> {
        let mut pairs = Vec::new();
        for fact in self.facts() {
            if let Fact::Lessdef(side, a, b) = fact
                && *side == scope
                && (a.as_operation().is_some() || b.as_operation().is_some())
            {
                pairs.push((a.clone(), b.clone()));
            }
        }
        pairs
    }

    /// Each `e` with `of ≥ e`, once.
    pub fn refinements(&self, scope: Scope, of: &Expr) -> Vec<Expr> {
        let mut found = OrderedSet::default();
        for fact in self.facts() {
            if let Fact::Lessdef(side, a, b) = fact
                && *side == scope
                && a == of
            {
                found.insert(b);
            }
        }
        found.into_iter().cloned().collect()
    }

    pub(super) fn holds(&self, wanted: &Fact) -> bool {
        self.facts().any(|fact| fact == wanted)
    }

    /// Whether two pointers point into different allocations.
    pub fn are_apart(&self, scope: Scope, a: &Atom, b: &Atom) -> bool {
        // A ghost or a previous register may be a copy of a unique one.
        let is_of_the_program = |atom: &Atom| atom.as_register().is_none_or(|register| register.tag == Tag::Physical);
        let may_be_unique = a != b && is_of_the_program(a) && is_of_the_program(b);
        self.facts().any(|fact| match fact {
            Fact::Diffblock(side, x, y) => *side == scope && ((x, y) == (a, b) || (y, x) == (a, b)),
            Fact::Unique(side, unique) => {
                *side == scope && may_be_unique && [a, b].iter().any(|atom| atom.as_register() == Some(unique))
            }
            _ => false,
        })
    }

    /// Whether the source has a fact that cannot hold, such as `0 ≥ 42`. No run gets here then.
    pub(super) fn is_false(&self) -> bool {
        self.facts().any(|fact| match fact {
            Fact::Lessdef(Source, Expr::Atom(a), Expr::Atom(b)) => {
                a.as_int().is_some() && b.as_int().is_some() && a != b
            }
            _ => false,
        })
    }

    pub fn is_shared(&self, expr: &Expr) -> bool {
        let may_differ = |register: &Register| {
            self.maydiff.contains(register)
                || (self.layout.always_differ.contains(register) && !self.shared.contains(register))
        };
        !expr.registers().any(may_differ)
    }

    pub fn share(&mut self, register: &Register) {
        self.maydiff.swap_remove(register);
        self.shared.insert(register.clone());
    }

    /// Forgets what one side knows of some registers that get new values.
    pub(super) fn redefine(&mut self, scope: Scope, registers: &OrderedSet<Register>) {
        let is_redefined = |register: &Register| match registers.len() {
            // Comparing one name is quicker than hashing it.
            1 => registers[0] == *register,
            _ => registers.contains(register),
        };
        self.retain(|fact| fact.scope() != Some(scope) || !fact.mentions(is_redefined));
        self.maydiff.extend(registers.iter().cloned());
    }

    /// Before the phis of an edge, each previous register may differ if the physical one does.
    pub(super) fn shift_maydiff(&mut self) {
        self.maydiff.retain(|register| register.tag != Tag::Previous);
        let physical = self.maydiff.iter().chain(&self.layout.lack_previous);
        let previous: Vec<Register> = physical.map(Register::previous).collect();
        self.budget.spend(previous.len());
        self.maydiff.extend(previous);
    }

    /// Whether, for some shared `e`, the source has `a ≥ e` and the target `e ≥ b`.
    fn is_bridged(&mut self, a: &Expr, b: &Expr) -> bool {
        let middles = self.refinements(Source, a);
        middles.iter().any(|middle| self.is_shared(middle) && self.relies_on(Target, middle, b))
    }

    /// Whether the target's operand `b` refines the source's `a`.
    pub(super) fn matches(&mut self, a: &Atom, b: &Atom) -> bool {
        let (a, b) = (a.expr(), b.expr());
        (self.is_shared(&b) && (a == b || self.has(Source, &a, &b)))
            || (self.is_shared(&a) && self.has(Target, &a, &b))
            || self.is_bridged(&a, &b)
    }

    /// The registers in maydiff that the next assertion takes to be shared.
    fn unexcused(&self, next: &[usize]) -> Vec<Register> {
        let is_excused = |register: &Register| {
            let index = self.layout.facts.get_index_of(&Fact::Maydiff(register.clone()));
            self.layout.always_differ.contains(register)
                || index.is_some_and(|index| next.binary_search(&index).is_ok())
        };
        self.maydiff.iter().filter(|register| !is_excused(register)).cloned().collect()
    }

    /// Takes those out of maydiff that both sides define alike.
    pub(super) fn reduce(&mut self, next: &[usize]) {
        for register in self.unexcused(next) {
            let own = Expr::Atom(Atom::Register(register.clone()));
            if self.is_bridged(&own, &own) {
                self.share(&register);
            }
        }
        self.news = 0;
    }

    /// Words for something that the next assertion claims, and that does not follow.
    pub(super) fn shortfall(&self, next: &[usize]) -> Option<String> {
        for index in next.iter().filter(|index| self.given.binary_search(index).is_err()) {
            let fact = &self.layout.facts[*index];
            let follows = match fact {
                Fact::Lessdef(scope, a, b) => self.has(*scope, a, b),
                Fact::Diffblock(scope, a, b) => self.are_apart(*scope, a, b),
                Fact::Unique(..) | Fact::Private(..) => self.holds(fact),
                Fact::Defined(..) | Fact::Maydiff(_) => true,
            };
            if !follows {
                let side = if fact.scope() == Some(Source) { "source" } else { "target" };
                return Some(format!("nothing shows that in the {side} `{fact}`"));
            }
        }
        let register = self.unexcused(next).into_iter().next()?;
        Some(format!("nothing shows that the target's `{register}` refines the source's"))
    }
}
