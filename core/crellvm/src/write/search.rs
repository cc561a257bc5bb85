//! Finding the rules that rewrite an operation of the source into what the target has.
//!
//! It knows nothing of what the pass did. It tries every rule on the operation, and on what comes of that, the shortest
//! ways first. Where a rule looks into an operand, that is rewritten in the same way.

use std::rc::Rc;

use liftlab_ir::{Block, Inst, Map, Value};

use super::argument::Argument;
use super::branches::Shown;
use super::script::{substitution, transitivity};
use crate::rules::matching::{Knowledge, Match};
use crate::rules::pattern::PEEPHOLES;
use crate::syntax::Scope::Source;
use crate::syntax::{Atom, Code, Expr, Fact, Field, Operation, Register, Rule, Tag, Type};
use crate::walk::general::{base_of_zeros, folded, negation, without_inbounds};

/// How many forms of one value are tried. Each link of a chain such as `x + 1 + 1 + 1` takes two.
const FORMS: usize = 48;
/// How many definitions deep an operand is rewritten. Below that, it is only looked into.
const DEPTH: u32 = 3;
/// How many forms one search may make in all.
const EFFORT: usize = 2_000;

/// Something that the hint must have for a form.
#[derive(Clone, PartialEq)]
pub(super) enum Need {
    Rule(Rule),
    /// A fact that this source instruction gives.
    Fact(Fact, Inst),
    Branch(Shown),
    /// A ghost that a rule introduces, with its meaning.
    StandIn(Register, Operation),
}

/// An expression that a value is `≥`.
#[derive(Clone)]
pub(super) struct Form {
    pub expr: Expr,
    /// In order.
    pub needs: Vec<Need>,
}

impl Form {
    fn then(&self, expr: Expr, more: impl IntoIterator<Item = Need>) -> Form {
        let mut needs = self.needs.clone();
        for need in more {
            if !needs.contains(&need) {
                needs.push(need);
            }
        }
        Form { expr, needs }
    }
}

pub(super) struct Search<'s> {
    argument: &'s Argument<'s>,
    block: Block,
    may_use_own_rules: bool,
    /// How deep the operands of the current operation may be rewritten.
    depth: u32,
    effort: usize,
    known_forms: Map<(Atom, u32), Rc<[Form]>>,
    /// The ghosts that this search has made.
    stand_ins: Map<Atom, Operation>,
}

impl<'s> Search<'s> {
    /// From `old ≥ start` in a block: a form of `old` that is the target's `new`, once their operands are linked.
    pub fn run(argument: &'s Argument<'s>, old: &Atom, start: &Operation, new: Value, block: Block) -> Option<Form> {
        [false, true].into_iter().find_map(|may_use_own_rules| {
            let (known_forms, stand_ins) = (Map::default(), Map::default());
            let mut search =
                Search { argument, block, may_use_own_rules, depth: DEPTH, effort: 0, known_forms, stand_ins };
            search.reach(old, start, new, DEPTH)
        })
    }

    fn reach(&mut self, old: &Atom, start: &Operation, new: Value, depth: u32) -> Option<Form> {
        let mut forms = vec![Form { expr: start.expr(), needs: Vec::new() }];
        let mut next = 0;
        while let Some(form) = forms.get(next).cloned() {
            // An instruction that faces `old` comes too late for any earlier value to be tied to it.
            let is_too_late = form.expr.as_atom().is_some() && self.argument.is_shared(old, new);
            if !is_too_late && self.is_like(&form.expr, new, depth) {
                return Some(form);
            }
            self.expand(old, &form, DEPTH, &mut forms);
            next += 1;
        }
        None
    }

    fn is_like(&mut self, form: &Expr, new: Value, depth: u32) -> bool {
        let target = self.argument.alignment.target.module;
        let Some(operation) = form.as_operation() else {
            return form.as_atom().is_some_and(|atom| self.can_link(atom, new, depth));
        };
        let Some(inst) = new.as_inst() else { return false };
        let Some(other) = Operation::of(target, inst) else { return false };
        let types = |of: &Operation| Vec::from_iter(of.operands.iter().map(|(ty, _)| ty.clone()));
        let is_alike =
            operation.code == other.code && operation.result == other.result && types(operation) == types(&other);
        let mut pairs = operation.operands.iter().zip(target.operands(inst));
        is_alike && operation.flags.contains(other.flags) && pairs.all(|((_, a), &b)| self.can_link(a, b, depth))
    }

    /// Whether [`Argument::link`] is likely to succeed.
    fn can_link(&mut self, old: &Atom, new: Value, depth: u32) -> bool {
        let argument = self.argument;
        let (source, target) = (argument.alignment.source.module, &argument.alignment.target);
        if argument.is_shared(old, new) {
            return true;
        }
        let meaning = match argument.value_of(old) {
            None => self.stand_ins.get(old).cloned(),
            Some(value) => {
                if argument.shown_by_branch(value, self.block).is_some_and(|shown| shown.constant == target.atom(new)) {
                    return true;
                }
                let Some(inst) = value.as_inst().filter(|_| !argument.alignment.kept.contains_key(&value)) else {
                    return false;
                };
                if let Some(&known) = argument.ties.get(&inst).or(argument.replaced.get(&value)) {
                    return known == new;
                }
                // It has moved, or is a load or a phi, whose tie is another matter.
                if *old == target.atom(new) || !source.op(inst).is_pure() {
                    return source.show_type(source.type_of(inst))
                        == target.module.show_type(target.module.type_of(new));
                }
                Operation::of(source, inst)
            }
        };
        meaning.is_some_and(|meaning| depth > 0 && self.reach(old, &meaning, new, depth - 1).is_some())
    }

    /// Adds each form that one rule makes of another.
    fn expand(&mut self, root: &Atom, form: &Form, depth: u32, forms: &mut Vec<Form>) {
        if forms.len() >= FORMS || self.effort >= EFFORT {
            return;
        }
        let outer_depth = std::mem::replace(&mut self.depth, depth);
        let mut found = self.by_definition(root, form);
        if let Some(operation) = form.expr.as_operation() {
            found.extend(self.by_general_rules(root, operation, form));
            found.extend(self.by_substitution(root, operation, form));
            found.extend(self.by_peepholes(root, operation, form));
        }
        self.depth = outer_depth;
        for new in found {
            if !forms.iter().any(|known| known.expr.weakens_to(&new.expr)) {
                self.effort += 1;
                forms.push(new);
            }
        }
    }

    /// Goes on from a register to what defines it.
    fn by_definition(&self, root: &Atom, form: &Form) -> Vec<Form> {
        let Some((inst, definition)) = form.expr.as_atom().and_then(|atom| self.instruction(atom)) else {
            return Vec::new();
        };
        let fact = Need::Fact(Fact::Lessdef(Source, form.expr.clone(), definition.expr()), inst);
        let joined = Need::Rule(transitivity(Source, [&root.expr(), &form.expr, &definition.expr()]));
        vec![form.then(definition.expr(), [fact, joined])]
    }

    fn by_general_rules(&self, root: &Atom, operation: &Operation, form: &Form) -> Vec<Form> {
        let mut found = Vec::new();
        let own = |name: &str| Need::Rule(Rule::new(name, [("z", Field::Value(root.clone()))]));
        let mut by_way_of = |rule: Rule, result: Expr| {
            let joined = transitivity(Source, [&root.expr(), &form.expr, &result]);
            found.push(form.then(result, [Need::Rule(rule), Need::Rule(joined)]));
        };
        let gep = ("gepinst", Field::Expr(form.expr.clone()));
        if let Some(base) = base_of_zeros(operation) {
            by_way_of(Rule::new("Gepzero", [("vprime", Field::Value(base.clone())), gep.clone()]), base.expr());
        }
        if let Some(plain) = without_inbounds(operation) {
            by_way_of(Rule::new("GepInboundsRemove", [gep]), plain.expr());
        }
        if let Some(swapped) = operation.swapped() {
            let rule = commuting_rule(root, operation).map(Need::Rule);
            let need = rule.or_else(|| self.may_use_own_rules.then(|| own("swap-operands")));
            found.extend(need.map(|need| form.then(swapped.expr(), [need])));
        }
        if self.may_use_own_rules {
            found.extend(folded(operation).map(|constant| form.then(constant, [own("fold-constants")])));
        }
        found
    }

    /// Puts another operand in the place of one that is `≥` it.
    fn by_substitution(&mut self, root: &Atom, operation: &Operation, form: &Form) -> Vec<Form> {
        let mut found = Vec::new();
        for (_, operand) in &operation.operands {
            let Some(register) = operand.as_register() else { continue };
            for inner in self.forms(operand).iter() {
                let Some(value) = inner.expr.as_atom() else { continue };
                let result = form.expr.replacing(operand, value);
                let rules = [
                    substitution(Source, register, value, &form.expr),
                    transitivity(Source, [&root.expr(), &form.expr, &result]),
                ];
                found.push(form.then(result, inner.needs.iter().cloned().chain(rules.map(Need::Rule))));
            }
        }
        found
    }

    fn by_peepholes(&mut self, root: &Atom, operation: &Operation, form: &Form) -> Vec<Form> {
        let mut found = Vec::new();
        for peephole in PEEPHOLES.iter() {
            if peephole.fields.is_none() && !self.may_use_own_rules {
                break;
            }
            for (result, matched) in peephole.apply(root, operation, self) {
                if let Some(rule) = peephole.instance(&matched) {
                    found.push(form.then(result, self.premises(&matched).into_iter().chain([Need::Rule(rule)])));
                }
            }
        }
        found
    }

    fn premises(&mut self, matched: &Match) -> Vec<Need> {
        let mut needs = Vec::new();
        for (operand, operation) in &matched.unfolded {
            let forms = self.forms(operand);
            let used = forms.iter().find(|form| form.expr.as_operation() == Some(operation));
            needs.extend(used.into_iter().flat_map(|form| form.needs.iter().cloned()));
        }
        for operand in &matched.inspected {
            let (inst, definition) = self.instruction(operand).expect("its definition was inspected");
            needs.push(Need::Fact(Fact::Lessdef(Source, operand.expr(), definition.expr()), inst));
            needs.push(Need::Fact(Fact::Lessdef(Source, definition.expr(), operand.expr()), inst));
        }
        for (ghost, meaning) in &matched.stand_ins {
            let ghost = ghost.as_register().expect("a stand-in is a ghost");
            let fields = [("x", Field::Expr(meaning.expr())), ("g", Field::Register(ghost.clone()))];
            needs.extend([
                Need::Rule(Rule::new("IntroGhostSrc", fields)),
                Need::StandIn(ghost.clone(), meaning.clone()),
            ]);
        }
        needs
    }

    /// The source's instruction for an operand, if what it computes stays true wherever the operand is used.
    fn instruction(&self, operand: &Atom) -> Option<(Inst, Operation)> {
        let inst = self.argument.value_of(operand)?.as_inst()?;
        let operation = Operation::of(self.argument.alignment.source.module, inst)?;
        if operation.code == Code::Load || operation.makes_a_choice() { None } else { Some((inst, operation)) }
    }

    /// All that an operand of the current operation is found to be `≥`.
    fn forms(&mut self, operand: &Atom) -> Rc<[Form]> {
        let key = (operand.clone(), self.depth);
        if let Some(known) = self.known_forms.get(&key) {
            return known.clone();
        }
        let mut forms = Vec::new();
        if let Some(value) = operand.as_int() {
            let fields = [
                ("c1", Field::Literal(value.clone())),
                ("c2", Field::Literal(value.neg())),
                ("sz", Field::Size(value.width())),
            ];
            forms.push(Form {
                expr: negation(&value.neg()).expr(),
                needs: vec![Need::Rule(Rule::new("NegVal", fields))],
            });
        }
        if let Some(shown) =
            self.argument.value_of(operand).and_then(|value| self.argument.shown_by_branch(value, self.block))
        {
            forms.push(Form { expr: shown.constant.expr(), needs: vec![Need::Branch(shown)] });
        }
        let mut next = forms.len();
        if let Some((inst, definition)) = self.instruction(operand) {
            let fact = Fact::Lessdef(Source, operand.expr(), definition.expr());
            forms.push(Form { expr: definition.expr(), needs: vec![Need::Fact(fact, inst)] });
        } else if let Some(meaning) = self.stand_ins.get(operand) {
            // The form that has this ghost as an operand has introduced it.
            forms.push(Form { expr: meaning.expr(), needs: Vec::new() });
        }
        while let Some(form) = forms.get(next).filter(|_| self.depth > 0).cloned() {
            self.expand(operand, &form, self.depth - 1, &mut forms);
            next += 1;
        }
        let forms: Rc<[Form]> = forms.into();
        self.known_forms.insert(key, forms.clone());
        forms
    }
}

impl Knowledge for Search<'_> {
    fn refinements(&mut self, atom: &Atom) -> Vec<Operation> {
        self.forms(atom).iter().filter_map(|form| form.expr.as_operation()).cloned().collect()
    }

    fn definition(&mut self, atom: &Atom) -> Option<Operation> {
        Some(self.instruction(atom)?.1)
    }

    /// A ghost is named after its meaning, so that a form is not found again under other names.
    fn stand_in(&mut self, _: &str, operation: &Operation) -> Option<Atom> {
        let ghost = Atom::Register(Register::new(Tag::Ghost, &operation.to_string()));
        self.stand_ins.insert(ghost.clone(), operation.clone());
        Some(ghost)
    }
}

/// Crellvm's rule for exchanging the operands in `root ≥ operation`.
fn commuting_rule(root: &Atom, operation: &Operation) -> Option<Rule> {
    let e = ("e", Field::Expr(root.expr()));
    let x = ("x", Field::Value(operation.operand(0).clone()));
    let y = ("y", Field::Value(operation.operand(1).clone()));
    match (&operation.code, &operation.operands[0].0) {
        (Code::Binary(op), &Type::Int(bits)) => Some(Rule::new(
            "BopCommutative",
            [e, ("bop", Field::word("Bop", op.keyword())), x, y, ("sz", Field::Size(bits))],
        )),
        (Code::ICmp(predicate), ty) => {
            let predicate = ("predicate", Field::word("Cond", predicate.keyword()));
            Some(Rule::new("IcmpSwapOperands", [predicate, ("ty", Field::Type(ty.clone())), x, y, e]))
        }
        _ => None,
    }
}
