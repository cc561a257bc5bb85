//! The language of the peephole rules: `LEFT => RIGHT`, perhaps with `if` and some comparisons that must all hold.
//!
//! | Written | Is |
//! |---|---|
//! | `x` | Any operand |
//! | `A`, `c1` | A constant |
//! | `0`, `-1`, `MIN`, `MAX` | That number, in the width that its place has |
//! | `(add.nsw x y)` | An operation. On the left it may have more flags, and an inner one asks for a fact `operand ≥ …` |
//! | `y:(…)` | The same, with a name for the operand. The whole left side is `z` unless it has another |
//! | `(eq x y)`, `(icmp x y)` | A comparison with that predicate, or with any. `icmp-not` and `icmp-unsigned` change that one |
//! | `(log2 A)`, `(width x)`, `(possible x)` | Numbers. The last has the bits that may be set in `x` |
//!
//! An inner operation on the right is worked out from constants. If its name is not that of a constant, it stands for
//! a register instead, and asks for a fact `… ≥ register`.

use std::iter::Peekable;
use std::str::SplitWhitespace;
use std::sync::LazyLock;

use liftlab_ir::Flags;

use super::table::{CRELLVM, OURS};

#[derive(Debug)]
pub(crate) enum Tree {
    Word(String),
    Node(Node),
}

#[derive(Debug)]
pub(crate) struct Node {
    pub label: Option<String>,
    pub head: String,
    pub flags: Flags,
    pub parts: Vec<Tree>,
}

pub(crate) struct Peephole {
    pub name: &'static str,
    /// Crellvm's, as the table writes them. `None` for a rule of ours.
    pub fields: Option<&'static str>,
    pub left: Node,
    pub right: Tree,
    pub conditions: Vec<Node>,
}

/// Crellvm's come first.
pub(crate) static PEEPHOLES: LazyLock<Vec<Peephole>> = LazyLock::new(|| {
    let theirs = CRELLVM.iter().map(|&(name, fields, text)| Peephole::parse(name, Some(fields), text));
    theirs.chain(OURS.iter().map(|&(name, text)| Peephole::parse(name, None, text))).collect()
});

pub(crate) fn names_a_constant(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_uppercase()) || matches!(word, "c1" | "c2" | "c3")
}

impl Peephole {
    fn parse(name: &'static str, fields: Option<&'static str>, text: &str) -> Peephole {
        let spaced = text.replace('(', " ( ").replace(')', " ) ");
        let mut words = spaced.split_whitespace().peekable();
        let left = node(&mut words);
        assert_eq!(words.next(), Some("=>"), "in the rule {name}");
        let right = tree(&mut words);
        words.next_if_eq(&"if");
        let mut conditions = Vec::new();
        while words.peek().is_some() {
            conditions.push(node(&mut words));
        }
        Peephole { name, fields, left, right, conditions }
    }

    /// The name of the register that the rule is about.
    pub fn root(&self) -> &str {
        self.left.label.as_deref().unwrap_or("z")
    }
}

fn tree(words: &mut Peekable<SplitWhitespace>) -> Tree {
    match words.next_if(|word| *word != "(" && !word.ends_with(':')) {
        Some(word) => Tree::Word(word.to_owned()),
        None => Tree::Node(node(words)),
    }
}

fn node(words: &mut Peekable<SplitWhitespace>) -> Node {
    let label = words.next_if(|word| word.ends_with(':')).map(|word| word.trim_end_matches(':').to_owned());
    assert_eq!(words.next(), Some("("), "an operation of the table is in parentheses");
    let mut pieces = words.next().unwrap_or_default().split('.');
    let head = pieces.next().unwrap_or_default().to_owned();
    let flags = pieces.map(|word| Flags::from_keyword(word).expect("the table's flags exist")).collect();
    let mut parts = Vec::new();
    while words.next_if_eq(&")").is_none() {
        parts.push(tree(words));
    }
    Node { label, head, flags, parts }
}
