//! The facts and rules that let Crellvm's walk follow a step.
//!
//! A value that both sides compute in the same place is shared. Any other source value `%s` that is still needed is
//! tied to its target value `%t` through a ghost: `%s ≥ ŝ` in the source, and `ŝ ≥ %t` in the target. The argument
//! works backwards from the instructions that are kept. Each operand that differs asks for a tie; making a tie at the
//! definition of `%s` may ask for more.

use liftlab_certificate::{Certificate, Term};
use liftlab_ir::{Block, Flags, Inst, Map, Op, Set, Value};

use super::Obstacle;
use super::align::Alignment;
use super::script::{Script, substitution};
use super::search::{Need, Search};
use super::spelling::check_known;
use super::variables::Definition;
use crate::syntax::Scope::{Source, Target};
use crate::syntax::{Atom, Expr, Fact, Operation, Outline, Position, Register, Scope, Tag};
use crate::walk::same_operation;

pub(super) fn outline(alignment: &Alignment, certificate: &Certificate) -> Result<Outline, Obstacle> {
    let mut argument = Argument::new(alignment);
    for (old, new) in &certificate.replaced {
        if let (Some(old), Term::Target(new)) = (alignment.source.find(old), new) {
            argument.replaced.extend(alignment.target.find(new).map(|new| (old, new)));
        }
    }
    let source = alignment.source.module;
    for (block, slots) in &alignment.slots {
        for &[old, new] in slots {
            old.map_or(Ok(()), |old| check_known(source, old))?;
            new.map_or(Ok(()), |new| check_known(alignment.target.module, new))?;
            if alignment.dominators.is_reachable(*block) {
                argument.slot(old, new)?;
                argument.script.check_size()?;
            }
        }
        source.phis(*block).try_for_each(|phi| argument.kept_phi(phi))?;
    }
    while let Some(task) = argument.pending.pop() {
        match task {
            Task::Tie(old, new) => argument.tie(old, new)?,
            Task::Contents(alloca, definition, value) => argument.define_contents(alloca, definition, value)?,
        }
        argument.script.check_size()?;
    }
    let mut outline = alignment.outline();
    argument.script.add_to(&mut outline);
    Ok(outline)
}

pub(super) enum Task {
    /// Tie a source instruction to a target value.
    Tie(Inst, Value),
    /// Show that an alloca holds a target value just after a definition.
    Contents(Inst, Definition, Value),
}

/// A step of the walk at which something is to be shown.
pub(super) struct Site {
    pub position: Position,
    /// The source's block that it is in, or that its edge leaves.
    pub block: Block,
    /// The source's instruction that asks for it.
    pub user: Inst,
}

pub(super) struct Argument<'a> {
    pub alignment: &'a Alignment<'a>,
    pub script: Script,
    /// For a source value that is gone, the target value that the pass says has replaced it.
    pub replaced: Map<Value, Value>,
    pub ties: Map<Inst, Value>,
    pub pending: Vec<Task>,
    pub settled: Set<(Inst, Definition)>,
    /// The edges on which a value has been shown to be a constant.
    pub shown_on_edge: Set<(Block, Value)>,
    /// What the ghosts stand for that a rule has needed for a part of its result.
    pub stand_ins: Map<Register, Operation>,
}

impl<'a> Argument<'a> {
    fn new(alignment: &'a Alignment<'a>) -> Self {
        Argument {
            alignment,
            script: Script::default(),
            replaced: Map::default(),
            ties: Map::default(),
            pending: Vec::new(),
            settled: Set::default(),
            shown_on_edge: Set::default(),
            stand_ins: Map::default(),
        }
    }

    pub fn no_rule<T>(&self, inst: Inst) -> Result<T, Obstacle> {
        Err(format!("no rule rewrites `{}`", self.alignment.source.module.show_inst(inst)))
    }

    pub fn ghost(&self, inst: Inst) -> Register {
        Register::new(Tag::Ghost, &self.alignment.source.module.show(inst))
    }

    pub fn site(&self, user: Inst) -> Site {
        let source = &self.alignment.source;
        Site { position: source.position(user), block: source.module.block_of(user), user }
    }

    /// The source's value for a physical register.
    pub fn value_of(&self, atom: &Atom) -> Option<Value> {
        self.alignment.source.find(&atom.as_register().filter(|register| register.tag == Tag::Physical)?.name)
    }

    /// Whether the two are the same constant, or the same shared value.
    pub fn is_shared(&self, old: &Atom, new: Value) -> bool {
        let Alignment { target, kept_from, .. } = self.alignment;
        (new.is_constant() || kept_from.contains_key(&new)) && *old == target.atom(new)
    }

    /// What both sides have in common at a site, where the source has `old` and the target `new`.
    pub fn link(&mut self, old: &Atom, new: Value, at: &Site) -> Result<Atom, Obstacle> {
        let Alignment { source, target, kept, .. } = self.alignment;
        if self.is_shared(old, new) {
            return Ok(old.clone());
        }
        if let Some(meaning) = old.as_register().and_then(|register| self.stand_ins.get(register)).cloned() {
            return self.equate(old, &meaning, new, at);
        }
        let Some(value) = self.value_of(old) else { return self.no_rule(at.user) };
        if let Some(shown) = self.shown_by_branch(value, at.block).filter(|shown| shown.constant == target.atom(new)) {
            self.rely_on_branch(&shown, &at.position);
            return Ok(shown.constant);
        }
        let Some(inst) = value.as_inst().filter(|_| !kept.contains_key(&value)) else { return self.no_rule(at.user) };
        match self.ties.insert(inst, new) {
            None => self.pending.push(Task::Tie(inst, new)),
            Some(known) if known != new => return self.no_rule(inst),
            Some(_) => {}
        }
        let ghost = Atom::Register(self.ghost(inst));
        self.script.carry(Fact::Lessdef(Source, old.expr(), ghost.expr()), source.position(inst), &at.position);
        self.script.carry(
            Fact::Lessdef(Target, ghost.expr(), target.atom(new).expr()),
            source.position(inst),
            &at.position,
        );
        Ok(ghost)
    }

    fn slot(&mut self, old: Option<Inst>, new: Option<Inst>) -> Result<(), Obstacle> {
        let (source, target) = (self.alignment.source.module, self.alignment.target.module);
        match (old, new) {
            (Some(old), Some(new)) => self.kept(old, new),
            (Some(old), None) if self.alignment.stores_to_lost_variable(old) => {
                self.keep_private(old);
                Ok(())
            }
            (Some(old), None)
                if matches!(source.op(old), Op::Call(_) | Op::Store(_)) || source.has_side_effects(old) =>
            {
                Err(format!("`{}` is deleted or moved", source.show_inst(old)))
            }
            (None, Some(new)) if !(target.op(new).is_pure() && target.is_speculatable(new)) => {
                Err(format!("`{}` is new or hoisted, and might fail", target.show_inst(new)))
            }
            _ => Ok(()),
        }
    }

    fn kept(&mut self, old: Inst, new: Inst) -> Result<(), Obstacle> {
        let Alignment { source, target, .. } = self.alignment;
        let at = self.site(old);
        let mut differing = Vec::new();
        for (&a, &b) in source.module.operands(old).iter().zip(target.module.operands(new)) {
            if a.as_block().is_none() && !self.is_shared(&source.atom(a), b) {
                differing.push((source.atom(a), b));
            }
        }
        let is_alike = same_operation(source.module, old, target.module, new);
        let lost_flags = source.module.flags(old) - target.module.flags(new);
        if is_alike && differing.is_empty() && !lost_flags.contains(Flags::INBOUNDS) {
            return Ok(());
        }
        match Operation::of(source.module, old) {
            Some(operation) => self.equate(&source.atom(old), &operation, new.into(), &at).map(drop),
            None if is_alike => differing.iter().try_for_each(|(a, b)| self.link(a, *b, &at).map(drop)),
            None => self.no_rule(old),
        }
    }

    /// The entries of a source phi on edges that can be taken.
    pub fn entries(&self, phi: Inst) -> Vec<(Value, Site)> {
        let Alignment { source, dominators, .. } = self.alignment;
        let mut entries: Vec<(Value, Site)> = Vec::new();
        let mut seen = Set::default();
        for (value, from) in source.module.incoming(phi) {
            // A switch may have several edges to one block, and they are one step.
            if dominators.is_reachable(from) && seen.insert(from) {
                let position = source.edge(Some(from), source.module.block_of(phi));
                entries.push((value, Site { position, block: from, user: phi }));
            }
        }
        entries
    }

    /// What a target phi is on the edge from the counterpart of a source block.
    pub fn target_incoming(&self, phi: Inst, from: Block) -> Value {
        self.alignment
            .target
            .module
            .incoming_from(phi, self.alignment.target_block(from))
            .expect("the graphs are equal")
    }

    fn kept_phi(&mut self, phi: Inst) -> Result<(), Obstacle> {
        let Alignment { source, target, kept, .. } = self.alignment;
        let Some(other) = kept.get(&phi.into()).and_then(|other| other.as_inst()) else { return Ok(()) };
        for (old, at) in self.entries(phi) {
            let (old, new) = (source.atom(old), self.target_incoming(other, at.block));
            if !self.is_shared(&old, new) {
                let (common, own) = (self.link(&old, new, &at)?.expr(), source.atom(phi).expr());
                self.script.chain(&at.position, Source, vec![own.clone(), old.previous().expr(), common.clone()]);
                self.script.chain(&at.position, Target, vec![common, target.atom(new).previous().expr(), own]);
            }
        }
        Ok(())
    }

    /// Ties `old` by its ghost, given the steps from it down to a shared expression, and on down to the target value.
    pub fn conclude(&mut self, at: &Position, old: &Atom, above: Vec<Expr>, shared: &Expr, below: Vec<Expr>) -> Atom {
        let own = old.as_register().expect("only a register is tied");
        let name = if own.tag == Tag::Ghost { format!("shared {}", own.name).into() } else { own.name.clone() };
        let ghost = Register { tag: Tag::Ghost, name };
        self.script.introduce(at, &ghost, shared);
        let ghost = Atom::Register(ghost);
        self.script.chain(at, Source, [vec![old.expr()], above, vec![shared.clone(), ghost.expr()]].concat());
        self.script.chain(at, Target, [vec![ghost.expr(), shared.clone()], below].concat());
        ghost
    }

    /// From `old ≥ operation`, shows that the target's `new` refines `old`, and gives what they have in common. Either
    /// the two face each other, or `new` comes earlier and `old` gets tied to it.
    pub fn equate(&mut self, old: &Atom, operation: &Operation, new: Value, at: &Site) -> Result<Atom, Obstacle> {
        let Alignment { source, target, .. } = self.alignment;
        let Some(form) = Search::run(self, old, operation, new, at.block) else { return self.no_rule(at.user) };
        let position = &at.position;
        for need in form.needs {
            match need {
                Need::Rule(rule) => self.script.rule(position, rule),
                Need::Fact(fact, definition) => self.script.carry(fact, source.position(definition), position),
                Need::Branch(shown) => self.rely_on_branch(&shown, position),
                Need::StandIn(ghost, meaning) => drop(self.stand_ins.insert(ghost, meaning)),
            }
        }
        let result = target.atom(new).expr();
        let (Expr::Operation(operation), Some(inst)) = (&form.expr, new.as_inst()) else {
            let atom = form.expr.as_atom().expect("only an instruction is an operation");
            let common = self.link(atom, new, at)?;
            return Ok(self.conclude(position, old, vec![atom.expr()], &common.expr(), vec![result]));
        };

        // First the source's operands become the common ones, and then those become the target's.
        let mut above = vec![form.expr.clone()];
        let mut links = Vec::new();
        for ((_, operand), &counterpart) in operation.operands.iter().zip(target.module.operands(inst)) {
            if !links.iter().any(|(linked, _, _)| linked == operand) {
                let common = self.link(operand, counterpart, at)?;
                self.substitute(position, Source, operand, &common, &mut above);
                links.push((operand.clone(), common, target.atom(counterpart)));
            }
        }
        let shared = above[above.len() - 1].clone();
        let mut below = vec![shared.clone()];
        for (_, common, counterpart) in &links {
            self.substitute(position, Target, common, counterpart, &mut below);
        }
        below.push(result.clone());
        if self.is_shared(old, new) {
            self.script.chain(position, Source, [vec![result], above].concat());
            self.script.chain(position, Target, below);
            return Ok(old.clone());
        }
        let definition = Operation::of(target.module, inst).expect("the search has compared it");
        self.script.carry(Fact::Lessdef(Target, definition.expr(), result), target.position(inst), position);
        Ok(self.conclude(position, old, above, &shared, below))
    }

    /// Adds a step to a chain of expressions, in which `from` has become `to`.
    pub fn substitute(&mut self, at: &Position, scope: Scope, from: &Atom, to: &Atom, chain: &mut Vec<Expr>) {
        if let Some(register) = from.as_register().filter(|_| from != to) {
            let last = &chain[chain.len() - 1];
            self.script.rule(at, substitution(scope, register, to, last));
            chain.push(last.replacing(from, to));
        }
    }
}
