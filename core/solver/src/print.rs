//! Terms as text, in infix notation.

use std::fmt::{self, Display, Formatter};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::term::{Node, Op};
use crate::{BitVec, Term, Terms};

/// A subterm with a longer text than this gets a name if it is used twice.
const MAX_REPEATED: usize = 16;

/// A subterm with a longer text than this always gets a name, which keeps the output and the work linear.
const MAX_INLINE: usize = 120;

const MAX_DECIMAL: u128 = 10_000_000;

impl Terms {
    /// Shows a term as `i + 1 <s n`. Long parts are named after it: `$1 * $1 where $1 = …`. A slice is `x[high:low]`.
    pub fn display(&self, term: Term) -> impl Display {
        fmt::from_fn(move |f| print(self, term, f))
    }

    /// The same, unless it has more than `length` bytes. A large term is given up on quickly.
    pub fn display_within(&self, term: Term, length: usize) -> Option<String> {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![term]);
        while let Some(part) = pending.pop() {
            if seen.len() > length {
                return None;
            }
            pending.extend(self.operands(part).iter().filter(|&&operand| seen.insert(operand)));
        }
        Some(self.display(term).to_string()).filter(|text| text.len() <= length)
    }
}

/// How tightly a text binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Loose,
    Comparison,
    Arithmetic,
    Atom,
}

struct Printer<'a> {
    terms: &'a Terms,
    texts: FxHashMap<Term, (String, Level)>,
}

fn print(terms: &Terms, root: Term, f: &mut Formatter) -> fmt::Result {
    let cone = terms.cone(&[root]);
    let mut uses: FxHashMap<Term, u32> = FxHashMap::default();
    cone.iter().flat_map(|&term| terms.operands(term)).for_each(|&operand| *uses.entry(operand).or_default() += 1);
    let mut printer = Printer { terms, texts: FxHashMap::default() };
    let mut definitions = Vec::new();
    for term in cone {
        let mut text = printer.text(term);
        let limit = uses.get(&term).map_or(usize::MAX, |&uses| if uses > 1 { MAX_REPEATED } else { MAX_INLINE });
        if text.0.len() > limit && !terms.operands(term).is_empty() {
            let name = format!("${}", definitions.len() + 1);
            definitions.push(format!("{name} = {}", text.0));
            text = (name, Level::Atom);
        }
        printer.texts.insert(term, text);
    }
    f.write_str(&printer.texts[&root].0)?;
    if definitions.is_empty() { Ok(()) } else { write!(f, " where {}", definitions.join(", ")) }
}

/// A few bits have no sign, and a large number is more likely a pattern than a count.
fn number(value: &BitVec) -> String {
    match (value.to_u128(), value.to_i128()) {
        (Some(unsigned), _) if (2..8).contains(&value.width()) => unsigned.to_string(),
        (Some(unsigned), Some(signed)) if signed.unsigned_abs() > MAX_DECIMAL => format!("{unsigned:#x}"),
        _ => value.to_string(),
    }
}

impl Printer<'_> {
    fn operand(&self, term: Term, at_least: Level) -> String {
        let (text, level) = &self.texts[&term];
        if *level < at_least { format!("({text})") } else { text.clone() }
    }

    fn join(&self, operands: &[Term], separator: &str, at_least: Level) -> String {
        operands.iter().map(|&term| self.operand(term, at_least)).collect::<Vec<_>>().join(separator)
    }

    fn text(&self, term: Term) -> (String, Level) {
        let Node { op, operands: x, width } = self.terms.node(term);
        let atom = |text| (text, Level::Atom);
        let call = |name: &str, operands| atom(format!("{name}({})", self.join(operands, ", ", Level::Loose)));
        let infix = |symbol| (self.join(x, symbol, Level::Atom), Level::Arithmetic);
        let logic = |symbol| (self.join(x, symbol, Level::Comparison), Level::Loose);
        match op {
            _ if let Some(inverted) = self.terms.as_not(term) => self.negation(inverted),
            _ if let Some(narrow) = self.terms.as_zext(term) => call(&format!("zext{width}"), &[narrow]),
            Op::Const(value) => atom(number(value)),
            Op::Var(_) => atom(self.terms.var_name(term).unwrap_or_default().to_owned()),
            Op::Apply(function) => call(self.terms.function_name(*function), x),
            Op::Sum { constant, .. } if *width == 1 => {
                let (text, level) = logic(" ^ ");
                if constant.is_one() { atom(format!("!({text})")) } else { (text, level) }
            }
            Op::Sum { constant, coefficients } => (self.sum(x, coefficients, constant), Level::Arithmetic),
            Op::And if *width == 1 => logic(" && "),
            Op::Or if *width == 1 => logic(" || "),
            Op::And => (infix(" & ").0, Level::Loose),
            Op::Or => (infix(" | ").0, Level::Loose),
            Op::Xor => (infix(" ^ ").0, Level::Loose),
            Op::Product => infix("*"),
            Op::Udiv => infix(" /u "),
            Op::Urem => infix(" %u "),
            Op::Shl => infix(" << "),
            Op::Lshr => infix(" >>u "),
            Op::Ashr => infix(" >>s "),
            Op::Extract { low } => atom(format!("{}[{}:{low}]", self.operand(x[0], Level::Atom), low + width - 1)),
            Op::Concat => atom(format!("concat({})", x.iter().map(|&x| self.part(x)).collect::<Vec<_>>().join(", "))),
            Op::Sext => call(&format!("sext{width}"), x),
            Op::Ite => call("ite", x),
            Op::Eq => self.comparison(x, " == "),
            Op::Ult => self.comparison(x, " <u "),
            Op::Slt => self.comparison(x, " <s "),
        }
    }

    /// In a concatenation, nothing else tells the width of a constant.
    fn part(&self, term: Term) -> String {
        self.terms.as_constant(term).map_or_else(|| self.operand(term, Level::Loose), |value| format!("{value:?}"))
    }

    fn comparison(&self, operands: &[Term], symbol: &str) -> (String, Level) {
        (self.join(operands, symbol, Level::Arithmetic), Level::Comparison)
    }

    fn negation(&self, term: Term) -> (String, Level) {
        let symbol = match self.terms.op(term) {
            Op::Eq => Some(" != "),
            Op::Ult => Some(" >=u "),
            Op::Slt => Some(" >=s "),
            _ => None,
        };
        match symbol {
            Some(symbol) if self.texts[&term].1 == Level::Comparison => {
                self.comparison(self.terms.operands(term), symbol)
            }
            _ => {
                let symbol = if self.terms.width(term) == 1 { '!' } else { '~' };
                (format!("{symbol}{}", self.operand(term, Level::Atom)), Level::Arithmetic)
            }
        }
    }

    /// What is added comes before what is subtracted, and the constant comes last.
    fn sum(&self, operands: &[Term], coefficients: &[BitVec], constant: &BitVec) -> String {
        let mut summands: Vec<_> = coefficients.iter().zip(operands.iter().map(Some)).collect();
        summands.sort_by_key(|(coefficient, _)| coefficient.is_negative());
        summands.extend((!constant.is_zero()).then_some((constant, None)));
        let mut text = String::new();
        for (coefficient, operand) in summands {
            text += match (text.is_empty(), coefficient.is_negative()) {
                (true, false) => "",
                (true, true) => "-",
                (false, false) => " + ",
                (false, true) => " - ",
            };
            let magnitude = coefficient.to_signed().magnitude().to_string();
            let level =
                |&term: &Term| if *self.terms.op(term) == Op::Product { Level::Arithmetic } else { Level::Atom };
            text += &match operand.map(|term| self.operand(*term, level(term))) {
                None => magnitude,
                Some(operand) if magnitude == "1" => operand,
                Some(operand) => format!("{magnitude}*{operand}"),
            };
        }
        text
    }
}
