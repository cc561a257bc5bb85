//! Facts as a person reads them: `old(%i) = %i + 1`.

use liftlab_ir::{BinaryOp, IntPredicate};

use crate::term::spell_int;
use crate::{Fact, Term};

/// Gives what is shown for the name of a value.
pub type Naming<'a> = &'a dyn Fn(&str) -> String;

impl Fact {
    pub fn show(&self, name: Naming) -> String {
        match self {
            Fact::Refines(old, new) => format!("{} = {}", old.show(name), new.show(name)),
            Fact::Holds(Term::Compare(IntPredicate::Eq, a, b)) if a == b => format!("{} is not poison", a.show(name)),
            Fact::Holds(term) => term.show(name),
            Fact::HoldsUnlessPoison(term) => format!("{}, unless poison", term.show(name)),
        }
    }
}

impl Term {
    /// A pass builds terms from expressions of bounded depth, and JSON's reader limits how deep they nest.
    pub fn show(&self, name: Naming) -> String {
        match self {
            Term::Source(value) => format!("old({})", name(value)),
            Term::Target(value) => name(value),
            Term::Int(int) => spell_int(int),
            Term::Constant(text) => text.split_once(' ').map_or(&**text, |(_, value)| value).to_owned(),
            Term::Stored(alloca, _) | Term::StoredAt(alloca, 0) => format!("old(*{})", name(alloca)),
            Term::StoredAt(alloca, offset) => format!("old(*({} + {offset}))", name(alloca)),
            Term::Loaded(pointer) => format!("old(*{})", pointer.as_operand(name)),
            Term::Reduce(word, vector) => format!("reduce.{word}({})", vector.show(name)),
            Term::Lane(vector, index) => format!("{}[{index}]", vector.as_operand(name)),
            Term::CountRegister => "the count register".to_owned(),
            Term::Binary(BinaryOp::Add, first, b) if let Term::Int(int) = &**first => {
                match int.to_string().strip_prefix('-') {
                    Some(magnitude) => format!("{} − {magnitude}", b.as_operand(name)),
                    None => format!("{} + {int}", b.as_operand(name)),
                }
            }
            Term::Binary(op, a, b) => format!("{} {} {}", a.as_operand(name), operator(*op), b.as_operand(name)),
            Term::Compare(predicate, a, b) => {
                let side = |term: &Term| match term {
                    Term::Binary(..) => term.show(name),
                    _ => term.as_operand(name),
                };
                format!("{} {} {}", side(a), relation(*predicate), side(b))
            }
            Term::Cast(op, inner, _) => format!("{}({})", op.keyword(), inner.show(name)),
            Term::Select(test, yes, no) => {
                format!("{} ? {} : {}", test.show(name), yes.show(name), no.as_operand(name))
            }
            Term::Unknown(word) => format!("{word}(…)"),
        }
    }

    fn as_operand(&self, name: Naming) -> String {
        match self {
            Term::Binary(..) | Term::Compare(..) | Term::Select(..) => format!("({})", self.show(name)),
            _ => self.show(name),
        }
    }
}

fn operator(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "+",
        BinaryOp::Sub => "−",
        BinaryOp::Mul => "×",
        other => other.keyword(),
    }
}

fn relation(predicate: IntPredicate) -> &'static str {
    match predicate {
        IntPredicate::Eq => "=",
        IntPredicate::Ne => "≠",
        IntPredicate::Slt => "<s",
        IntPredicate::Sle => "≤s",
        IntPredicate::Sgt => ">s",
        IntPredicate::Sge => "≥s",
        IntPredicate::Ult => "<u",
        IntPredicate::Ule => "≤u",
        IntPredicate::Ugt => ">u",
        IntPredicate::Uge => "≥u",
    }
}
