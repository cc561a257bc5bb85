//! A certificate for a hint that has none: its facts, and the ghosts that its rules introduce, become guesses at what
//! replaces what.

use liftlab_certificate::{self as certificate, Certificate, Term};
use liftlab_ir::OrderedMap;

use crate::syntax::{Atom, Constant, Expr, Fact, Name, Outline, Register, Scope, Tag};

/// No more guesses than this are made from one ghost's values on each side.
const PER_GHOST: usize = 16;

#[derive(Default)]
struct Guesses {
    /// Something of the source, and what may refine it.
    direct: Vec<(Expr, Expr)>,
    /// What each ghost stands for in the source, and in the target.
    ghosts: OrderedMap<Name, [Vec<Expr>; 2]>,
}

pub(super) fn certificate(outline: &Outline) -> Certificate {
    let mut guesses = Guesses::default();
    for (fact, _) in &outline.facts {
        if let Fact::Lessdef(scope, left, right) = fact {
            guesses.less_defined(*scope, left, right);
        }
    }
    for (_, rule) in outline.rules.iter().filter(|(_, rule)| &*rule.name == "IntroGhost") {
        if let (Some(ghost), Some(witness)) = (rule.register("g"), rule.expr("x")) {
            guesses.stands_for(&ghost.name, Scope::Source, &witness);
            guesses.stands_for(&ghost.name, Scope::Target, &witness);
        }
    }
    guesses.certificate()
}

fn name_with(tag: Tag, expr: &Expr) -> Option<&Name> {
    expr.as_register().filter(|register| register.tag == tag).map(|register| &register.name)
}

impl Guesses {
    fn less_defined(&mut self, scope: Scope, left: &Expr, right: &Expr) {
        match (scope, name_with(Tag::Ghost, left), name_with(Tag::Ghost, right)) {
            (Scope::Source, _, Some(ghost)) => self.stands_for(ghost, scope, left),
            (Scope::Target, Some(ghost), _) => self.stands_for(ghost, scope, right),
            _ => self.direct.push((left.clone(), right.clone())),
        }
    }

    fn stands_for(&mut self, ghost: &Name, scope: Scope, value: &Expr) {
        let list = &mut self.ghosts.entry(ghost.clone()).or_default()[scope as usize];
        if list.len() < PER_GHOST && !list.contains(value) {
            list.push(value.clone());
        }
    }

    fn certificate(&self) -> Certificate {
        let mut certificate = Certificate::default();
        for (old, new) in &self.direct {
            guess(&mut certificate, old, new);
        }
        for [olds, news] in self.ghosts.values() {
            for old in olds {
                news.iter().for_each(|new| guess(&mut certificate, old, new));
            }
        }
        certificate
    }
}

fn guess(certificate: &mut Certificate, old: &Expr, new: &Expr) {
    let new = match new {
        Expr::Atom(Atom::Register(Register { tag: Tag::Physical, name })) => Term::Target(name.to_string()),
        Expr::Atom(Atom::Constant(Constant::Int(value))) => Term::constant(format!("i{} {value}", value.width())),
        _ => return,
    };
    if let Some(name) = name_with(Tag::Physical, old) {
        certificate.replaced.push((name.to_string(), new));
    } else if let Some(Atom::Register(Register { tag: Tag::Physical, name })) = old.loaded_pointer() {
        certificate.anywhere.push(certificate::Fact::Refines(Term::Stored(name.to_string(), String::new()), new));
    }
}
