//! Applying a peephole rule to an operation.

use liftlab_ir::{BinaryOp, CastOp, Int, IntPredicate, meaning};

use super::bits::possible_bits;
use super::pattern::{Node, Peephole, Tree, names_a_constant};
use crate::syntax::{Atom, Code, Expr, Field, Operation, Rule, Type};

/// What is known of the source's operands. The walk has it from its facts, and the writer from the function.
pub(crate) trait Knowledge {
    /// Each `e` with `atom ≥ e`.
    fn refinements(&mut self, atom: &Atom) -> Vec<Operation>;
    /// An `e` with both `atom ≥ e` and `e ≥ atom`.
    fn definition(&mut self, atom: &Atom) -> Option<Operation>;
    /// A register `r` with `operation ≥ r`, for a label on the right side.
    fn stand_in(&mut self, label: &str, operation: &Operation) -> Option<Atom>;
}

/// One way in which a rule applies.
#[derive(Clone, Default)]
pub(crate) struct Match {
    /// The operand that each name stands for, with its width.
    variables: Vec<(&'static str, Atom, u32)>,
    predicate: Option<IntPredicate>,
    /// The refinements that it rests on.
    pub unfolded: Vec<(Atom, Operation)>,
    /// The operands whose definitions it rests on.
    pub inspected: Vec<Atom>,
    pub stand_ins: Vec<(Atom, Operation)>,
}

fn width(ty: &Type) -> Option<u32> {
    if let Type::Int(bits) = ty { Some(*bits) } else { None }
}

fn number(word: &str, width: u32) -> Option<Int> {
    match word {
        "MIN" => Some(Int::signed_min(width)),
        "MAX" => Some(Int::signed_max(width)),
        _ => Some(Int::signed(width, word.parse().ok()?)),
    }
}

impl Peephole {
    /// From `root ≥ operation`: each `e` for which the rule gives `root ≥ e`.
    pub fn apply(&'static self, root: &Atom, operation: &Operation, known: &mut dyn Knowledge) -> Vec<(Expr, Match)> {
        let Some(bits) = width(&operation.result) else { return Vec::new() };
        let start = Match { variables: vec![(self.root(), root.clone(), bits)], ..Match::default() };
        let mut results = Vec::new();
        for mut found in match_operation(&self.left, operation, start, known) {
            if self.conditions.iter().all(|condition| found.holds(condition, known) == Some(true))
                && let Some(result) = found.result(&self.right, operation, known)
            {
                results.push((result, found));
            }
        }
        results
    }

    /// The rule as a hint has it. `None` if an operand is a constant where Crellvm wants a register.
    pub fn instance(&self, found: &Match) -> Option<Rule> {
        let mut fields = Vec::new();
        let Some(listed) = self.fields else {
            let is_field =
                |name: &str, atom: &Atom| name == "z" || found.stand_ins.iter().any(|(made, _)| made == atom);
            for (name, atom, _) in found.variables.iter().filter(|(name, atom, _)| is_field(name, atom)) {
                fields.push(((*name).into(), Field::Value(atom.clone())));
            }
            return Some(Rule { name: self.name.into(), fields });
        };
        for word in listed.split(' ') {
            let (key, field) = if let Some(name) = word.strip_prefix('%') {
                (name, Field::Register(found.variable(name)?.0.as_register()?.clone()))
            } else if let Some(name) = word.strip_prefix('#') {
                (name, Field::Literal(found.variable(name)?.0.as_int()?.clone()))
            } else if let Some((key, name)) = word.split_once('=') {
                (key, Field::Size(found.variable(name)?.1))
            } else if let Some((key, name)) = word.split_once('~') {
                (key, Field::Type(Type::Int(found.variable(name)?.1)))
            } else if word == "bop" {
                (word, Field::word("Bop", &self.left.head))
            } else {
                (word, Field::Value(found.variable(word)?.0.clone()))
            };
            fields.push((key.into(), field));
        }
        Some(Rule { name: self.name.into(), fields })
    }
}

fn match_operation(
    node: &'static Node,
    operation: &Operation,
    mut so_far: Match,
    known: &mut dyn Knowledge,
) -> Vec<Match> {
    let keyword = match operation.code {
        Code::Binary(op) => op.keyword(),
        Code::Cast(op) => op.keyword(),
        Code::Select => "select",
        Code::ICmp(predicate) if node.head == "icmp" => {
            so_far.predicate = Some(predicate);
            "icmp"
        }
        Code::ICmp(predicate) => predicate.keyword(),
        _ => return Vec::new(),
    };
    if keyword != node.head || !operation.flags.contains(node.flags) {
        return Vec::new();
    }
    let mut matches = vec![so_far];
    for (part, (ty, atom)) in node.parts.iter().zip(&operation.operands) {
        let Some(bits) = width(ty) else { return Vec::new() };
        matches = matches.into_iter().flat_map(|found| match_operand(part, atom, bits, found, known)).collect();
    }
    matches
}

fn match_operand(
    tree: &'static Tree,
    atom: &Atom,
    bits: u32,
    mut so_far: Match,
    known: &mut dyn Knowledge,
) -> Vec<Match> {
    let node = match tree {
        Tree::Node(node) => node,
        Tree::Word(word) => {
            let fits = match number(word, bits) {
                Some(value) => atom.as_int() == Some(&value),
                None => so_far.bind(word, atom, bits),
            };
            return if fits { vec![so_far] } else { Vec::new() };
        }
    };
    if node.label.as_ref().is_some_and(|label| !so_far.bind(label, atom, bits)) {
        return Vec::new();
    }
    let mut matches = Vec::new();
    for inner in known.refinements(atom).into_iter().filter(|inner| inner.result == Type::Int(bits)) {
        let mut found = so_far.clone();
        found.unfolded.push((atom.clone(), inner.clone()));
        matches.extend(match_operation(node, &inner, found, known));
    }
    matches
}

impl Match {
    fn variable(&self, name: &str) -> Option<(&Atom, u32)> {
        self.variables.iter().find(|variable| variable.0 == name).map(|(_, atom, bits)| (atom, *bits))
    }

    /// Whether the name can stand for the operand.
    fn bind(&mut self, name: &'static str, atom: &Atom, bits: u32) -> bool {
        let is_of_its_sort = match atom.as_int() {
            Some(value) => value.width() == bits,
            None => !names_a_constant(name),
        };
        if let Some(bound) = self.variable(name) {
            return bound == (atom, bits);
        }
        self.variables.push((name, atom.clone(), bits));
        is_of_its_sort
    }

    /// The width that a tree has from its first variable.
    fn own_width(&self, tree: &Tree) -> Option<u32> {
        match tree {
            Tree::Word(word) => Some(self.variable(word)?.1),
            Tree::Node(node) => node.parts.iter().find_map(|part| self.own_width(part)),
        }
    }

    fn holds(&mut self, condition: &Node, known: &mut dyn Knowledge) -> Option<bool> {
        let bits = self.own_width(&condition.parts[0])?;
        let a = self.evaluate(&condition.parts[0], bits, known)?;
        let b = self.evaluate(&condition.parts[1], bits, known)?;
        meaning::icmp(IntPredicate::from_keyword(&condition.head)?, condition.flags, &a, &b).ok()
    }

    /// `None` if a variable is no constant of that width, or if the result would be poison.
    fn evaluate(&mut self, tree: &Tree, bits: u32, known: &mut dyn Knowledge) -> Option<Int> {
        let node = match tree {
            Tree::Node(node) => node,
            Tree::Word(word) => {
                let value = number(word, bits).or_else(|| self.variable(word)?.0.as_int().cloned())?;
                return if value.width() == bits { Some(value) } else { None };
            }
        };
        let first = &node.parts[0];
        match (node.head.as_str(), first) {
            ("width", _) => Some(Int::new(bits, self.own_width(first)?.into())),
            ("possible", Tree::Word(name)) if self.own_width(first) == Some(bits) => {
                let atom = self.variable(name)?.0.clone();
                Some(possible_bits(&atom, bits, known, &mut self.inspected))
            }
            ("log2", _) => Some(Int::new(bits, self.evaluate(first, bits, known)?.exact_log2()?.into())),
            ("zext", _) => Some(self.evaluate(first, self.own_width(first)?, known)?.resize(bits)),
            ("sext", _) => Some(self.evaluate(first, self.own_width(first)?, known)?.resize_signed(bits)),
            (head, _) => {
                let op = BinaryOp::from_keyword(head)?;
                let a = self.evaluate(first, bits, known)?;
                let b = self.evaluate(&node.parts[1], bits, known)?;
                meaning::binary(op, node.flags, &a, &b).ok()
            }
        }
    }

    /// The right side of a rule whose left side is `left`.
    fn result(&mut self, right: &'static Tree, left: &Operation, known: &mut dyn Knowledge) -> Option<Expr> {
        let bits = width(&left.result)?;
        match right {
            Tree::Word(_) => self.operand(right, bits, known).map(Expr::Atom),
            Tree::Node(node) => {
                let compared = self.own_width(right).or(width(&left.operands[0].0))?;
                Some(self.operation(node, bits, compared, known)?.expr())
            }
        }
    }

    /// An operation whose result has `bits`. If it is a cast or a comparison, its operands have `from`. A rule does
    /// not apply where that would be ill-typed.
    fn operation(&mut self, node: &'static Node, bits: u32, from: u32, known: &mut dyn Knowledge) -> Option<Operation> {
        let (code, widths) = match node.head.as_str() {
            "zext" if from < bits => (Code::Cast(CastOp::ZExt), vec![from]),
            "sext" if from < bits => (Code::Cast(CastOp::SExt), vec![from]),
            "trunc" if from > bits => (Code::Cast(CastOp::Trunc), vec![from]),
            "bitcast" if from == bits => (Code::Cast(CastOp::BitCast), vec![from]),
            "select" => (Code::Select, vec![1, bits, bits]),
            head if let Some(op) = BinaryOp::from_keyword(head) => (Code::Binary(op), vec![bits, bits]),
            _ if bits != 1 => return None,
            "icmp" => (Code::ICmp(self.predicate?), vec![from, from]),
            "icmp-not" => (Code::ICmp(self.predicate?.negated()), vec![from, from]),
            "icmp-unsigned" => (Code::ICmp(self.predicate?.with_sign(false)), vec![from, from]),
            head => (Code::ICmp(IntPredicate::from_keyword(head)?), vec![from, from]),
        };
        let mut operands = Vec::new();
        for (part, bits) in node.parts.iter().zip(widths) {
            operands.push((Type::Int(bits), self.operand(part, bits, known)?));
        }
        Some(Operation { code, flags: node.flags, operands, result: Type::Int(bits) })
    }

    fn operand(&mut self, tree: &'static Tree, bits: u32, known: &mut dyn Knowledge) -> Option<Atom> {
        match tree {
            Tree::Word(word) if let Some((atom, own)) = self.variable(word) => {
                if own == bits {
                    Some(atom.clone())
                } else {
                    None
                }
            }
            Tree::Node(node @ Node { label: Some(label), .. }) => {
                let atom = if names_a_constant(label) {
                    Atom::int(self.evaluate(tree, bits, known)?)
                } else {
                    let operation = self.operation(node, bits, self.own_width(tree)?, known)?;
                    let register = known.stand_in(label, &operation)?;
                    self.stand_ins.push((register.clone(), operation));
                    register
                };
                self.variables.push((label, atom.clone(), bits));
                Some(atom)
            }
            _ => self.evaluate(tree, bits, known).map(Atom::int),
        }
    }
}
