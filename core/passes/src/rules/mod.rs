//! The rule engine: applies small named rules to instructions until none applies.
//!
//! A rule is legal if its result refines the old one: it is the same, or the old one was poison. Most rules are
//! patterns, in the language that `pattern.rs` describes, and the rest are functions. There are two sets of them:
//! that of `instcombine`, and that of recovery. A test has the checker prove each rule on its [examples].
//!
//! [examples]: RuleSet::examples

mod glance;
mod instances;
mod matching;
mod pattern;
mod schedule;

use std::sync::OnceLock;

use liftlab_ir::{Editor, Inst, Module, Op, Value};

use self::glance::{Choice, OTHER, Sieve, kind_of};
use self::pattern::{Pattern, Rewrite};

/// A table of rules. Each row has a name, and then one of:
///
/// - `"pattern => replacement"`, perhaps with `if` and conditions before the closing quote;
/// - `"opcodes" => function ["example", …]`, for a rule that no pattern can state. It is tried on the instructions
///   with these opcodes, or on `any`. After `of` may follow what their first operand has to be: opcodes, or `constant`.
///   Commas part several such lists, of which the first that has an opcode counts. Each example is a module with a
///   function `@f`.
#[macro_export]
macro_rules! rule_table {
    ($($name:literal: $text:literal $(=> $apply:path [$($example:literal),+])?,)*) => {
        &[$($crate::rule_table!(@row $name $text $($apply [$($example),+])?)),*]
    };
    (@row $name:literal $text:literal) => {
        $crate::rules::Rule { name: $name, action: $crate::rules::Action::Pattern($text) }
    };
    (@row $name:literal $opcodes:literal $apply:path [$($example:literal),+]) => {
        $crate::rules::Rule {
            name: $name,
            action: $crate::rules::Action::Function { opcodes: $opcodes, apply: $apply, examples: &[$($example),+] },
        }
    };
}

const ANY_OPCODE: &str = "any";

pub struct Rule {
    pub name: &'static str,
    pub action: Action,
}

pub enum Action {
    Pattern(&'static str),
    Function { opcodes: &'static str, apply: Apply, examples: &'static [&'static str] },
}

/// Gives what replaces the instruction, or the instruction itself after changing it. What it makes goes just before.
type Apply = fn(&mut Editor, Inst) -> Option<Value>;

/// What a set of rules is for, which decides how its patterns are applied.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    /// Less code. A pattern applies only if it makes no more instructions than it leaves dead, and matches commutative
    /// operands in both orders. What it makes is named after what it replaces.
    Smaller,
    /// One form, which later steps look for. A pattern applies whatever it costs, and only as it is written.
    NormalForm,
}

pub struct RuleSet {
    aim: Aim,
    tables: &'static [&'static [Rule]],
    /// For each kind of operation, the rules that may apply to it, in their order.
    index: [OnceLock<Box<Candidates>>; OTHER + 1],
}

struct Candidates {
    rules: Vec<Candidate>,
    sieve: Sieve,
}

/// The rules that may apply to one instruction as it is now.
#[derive(Clone, Copy)]
struct Shortlist<'a> {
    candidates: &'a Candidates,
    chosen: Choice,
}

enum Candidate {
    Pattern(&'static str, Box<Rewrite>),
    Function(&'static str, Apply),
}

impl Shortlist<'_> {
    fn is_empty(self) -> bool {
        self.chosen == 0
    }
}

/// The list that names an operation, if one does: its opcodes, and what it asks of the first operand.
fn list_for(op: Op, lists: &str) -> Option<(&str, Option<&str>)> {
    for list in lists.split(", ") {
        let (opcodes, first) = match list.split_once(" of ") {
            Some((opcodes, first)) => (opcodes, Some(first)),
            None => (list, None),
        };
        if opcodes == ANY_OPCODE || opcodes.split(' ').any(|word| word == op.keyword()) {
            return Some((opcodes, first));
        }
    }
    None
}

impl RuleSet {
    pub const fn new(aim: Aim, tables: &'static [&'static [Rule]]) -> RuleSet {
        RuleSet { aim, tables, index: [const { OnceLock::new() }; OTHER + 1] }
    }

    /// Every rule, in the order in which they are tried.
    pub fn rules(&self) -> impl Iterator<Item = &'static Rule> {
        self.tables.iter().copied().flatten()
    }

    /// Small modules with a function `@f`, in each of which this rule is the first that applies.
    pub fn examples(&self, rule: &Rule) -> Vec<String> {
        let mut texts = match rule.action {
            Action::Pattern(text) => instances::of(&Rewrite::parse(text), self.aim),
            Action::Function { examples, .. } => examples.iter().map(|&text| text.to_owned()).collect(),
        };
        texts.retain(|text| self.first_rule_in(text) == Some(rule.name));
        texts
    }

    fn first_rule_in(&self, text: &str) -> Option<&'static str> {
        let mut edit = Editor::new(liftlab_ir::read(text).ok()?.module);
        let body: Vec<Inst> = edit.body(edit.find_global("f")?).collect();
        let (name, _) =
            body.into_iter().rev().find_map(|inst| self.apply_first(self.shortlist(&edit, inst), &mut edit, inst))?;
        Some(name)
    }

    /// The rules for the operations of the same kind as this one.
    #[cold]
    fn candidates_for(&self, op: Op) -> Box<Candidates> {
        let mut rules = Vec::new();
        let mut sieve = Sieve::new();
        for rule in self.rules() {
            match rule.action {
                Action::Function { opcodes, apply, .. } if let Some((opcodes, first)) = list_for(op, opcodes) => {
                    assert!(opcodes == ANY_OPCODE || kind_of(op) != OTHER, "`kind_of` knows the opcodes of each rule");
                    sieve.add_function(first);
                    rules.push(Candidate::Function(rule.name, apply));
                }
                Action::Pattern(text) if Pattern::head_of(text).is_some_and(|head| matching::stands_for(head, op)) => {
                    let rewrite = Box::new(Rewrite::parse(text));
                    sieve.add_pattern(&rewrite.pattern, self.aim);
                    rules.push(Candidate::Pattern(rule.name, rewrite));
                }
                _ => {}
            }
        }
        Box::new(Candidates { rules, sieve })
    }

    #[inline(always)]
    fn shortlist(&self, module: &Module, inst: Inst) -> Shortlist<'_> {
        let op = module.op(inst);
        let candidates = self.index[kind_of(op)].get_or_init(|| self.candidates_for(op));
        Shortlist { candidates, chosen: candidates.sieve.choose(module, inst) }
    }

    /// The name of the first rule that applies, and what it gives for the instruction.
    fn apply_first(&self, shortlist: Shortlist, edit: &mut Editor, inst: Inst) -> Option<(&'static str, Value)> {
        let mut left = shortlist.chosen;
        while left != 0 {
            let (name, replacement) = match &shortlist.candidates.rules[left.trailing_zeros() as usize] {
                Candidate::Function(name, apply) => (name, apply(edit, inst)),
                Candidate::Pattern(name, rewrite) => (name, matching::apply(edit, rewrite, inst, self.aim)),
            };
            if let Some(value) = replacement {
                return Some((name, value));
            }
            left &= left - 1;
        }
        None
    }
}
