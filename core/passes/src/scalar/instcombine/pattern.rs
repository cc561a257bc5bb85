//! The language of the rules: `(add (add x A) B) => (add x (add A B))`.
//!
//! | Written | Matches, or stands for |
//! |---|---|
//! | `x` | any scalar integer; the same one wherever the letter comes again |
//! | `A` | a constant |
//! | `0`, `-1`, `MIN`, `MAX` | that constant, in whatever width is needed; `MIN` and `MAX` are the signed bounds |
//! | `(add.nsw a b)` | an instruction with at least these flags; commutative ones match in both orders |
//! | `(ult a b)` | an `icmp` with that predicate |
//! | `(icmp a b)` | any `icmp`; afterwards the same, and `(icmp-not …)` its negation, `(icmp-unsigned …)` its unsigned form |
//! | `(zext a)` | a cast; afterwards `zext` and `sext` also truncate, or do nothing, as the widths require |
//!
//! Replacements and conditions may also compute with constants, through the [`Query`] functions. A rule applies only
//! if it makes no more instructions than it leaves dead.

use liftlab_ir::{BinaryOp, CastOp, Flags, IntPredicate, Op};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Head {
    Op(Op),
    /// Any comparison, or a variation of the one that was matched.
    Compare(Variation),
    Query(Query),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Variation {
    Same,
    Negated,
    Unsigned,
}

/// A constant that is known of a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Query {
    /// The bits that may be set.
    Possible,
    /// How many of the highest bits are copies of the sign.
    SignBits,
    Width,
    /// Of a power of two; for any other constant the rule does not apply.
    Log2,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Pattern {
    Variable(char),
    Constant(char),
    Number(i64),
    Min,
    Max,
    Apply(Head, Flags, Vec<Pattern>),
}

pub(super) struct Rewrite {
    pub pattern: Pattern,
    pub replacement: Pattern,
    pub condition: Option<Pattern>,
}

impl Rewrite {
    /// Rules are part of the program, and a test reads them all, so a fault in one is a panic.
    pub fn parse(text: &str) -> Rewrite {
        let spaced = text.replace('(', " ( ").replace(')', " ) ");
        let mut words = spaced.split_whitespace();
        let mut next = |keyword: Option<&str>| {
            if let Some(keyword) = keyword {
                assert_eq!(words.next()?, keyword, "in the rule {text}");
            }
            Pattern::parse(&mut words)
        };
        let (pattern, replacement) = next(None).zip(next(Some("=>"))).expect("a rule has two sides");
        Rewrite { pattern, replacement, condition: next(Some("if")) }
    }

    pub fn opcode(&self) -> &'static str {
        match self.pattern {
            Pattern::Apply(Head::Op(op), ..) => op.keyword(),
            _ => "icmp",
        }
    }
}

impl Pattern {
    /// `None` at a closing parenthesis.
    fn parse<'a>(words: &mut impl Iterator<Item = &'a str>) -> Option<Pattern> {
        let word = words.next()?;
        let letter = word.chars().next()?;
        Some(match word {
            ")" => return None,
            "(" => {
                let mut parts = words.next()?.split('.');
                let head = Head::parse(parts.next()?).expect("a rule names a known operation");
                let flags = parts.map(|flag| Flags::from_keyword(flag).expect("a rule names a known flag")).collect();
                Pattern::Apply(head, flags, std::iter::from_fn(|| Pattern::parse(words)).collect())
            }
            "MIN" => Pattern::Min,
            "MAX" => Pattern::Max,
            _ if letter.is_ascii_lowercase() => Pattern::Variable(letter),
            _ if letter.is_ascii_uppercase() => Pattern::Constant(letter),
            _ => Pattern::Number(word.parse().expect("anything else in a rule is a number")),
        })
    }

    /// Whether it can be worked out without making an instruction.
    pub fn is_constant(&self) -> bool {
        match self {
            Pattern::Variable(_) => false,
            Pattern::Apply(Head::Query(_), ..) => true,
            Pattern::Apply(_, _, operands) => operands.iter().all(Pattern::is_constant),
            _ => true,
        }
    }
}

impl Head {
    fn parse(word: &str) -> Option<Head> {
        Some(match word {
            "select" => Head::Op(Op::Select),
            "icmp" => Head::Compare(Variation::Same),
            "icmp-not" => Head::Compare(Variation::Negated),
            "icmp-unsigned" => Head::Compare(Variation::Unsigned),
            "possible" => Head::Query(Query::Possible),
            "sign-bits" => Head::Query(Query::SignBits),
            "width" => Head::Query(Query::Width),
            "log2" => Head::Query(Query::Log2),
            _ => Head::Op(
                (BinaryOp::from_keyword(word).map(Op::Binary))
                    .or_else(|| IntPredicate::from_keyword(word).map(Op::ICmp))
                    .or_else(|| CastOp::from_keyword(word).map(Op::Cast))?,
            ),
        })
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Head::Compare(_) | Head::Op(Op::ICmp(_)))
    }

    pub fn is_commutative(self) -> bool {
        match self {
            Head::Op(Op::Binary(op)) => op.is_commutative(),
            Head::Op(Op::ICmp(predicate)) => predicate.is_equality(),
            _ => false,
        }
    }
}
