//! Ruling out most patterns at a glance: by an instruction's kind, and the kinds of its operands.

use liftlab_ir::{BinaryOp, CastOp, Inst, IntPredicate, Module, Op, Type, Value};

use super::Aim;
use super::pattern::{Head, Pattern};

const CASTS: usize = BinaryOp::ALL.len();
const COMPARISONS: usize = CASTS + CastOp::ALL.len();
const SELECT: usize = COMPARISONS + IntPredicate::ALL.len();
/// The kind of the operations that no rule names.
pub(super) const OTHER: usize = SELECT + 11;
/// The kinds of operands that are constant. Many rules want one of the first three.
const ZERO: usize = OTHER + 1;
const ALL_ONES: usize = OTHER + 2;
const ONE: usize = OTHER + 3;
const OTHER_NUMBER: usize = OTHER + 4;
/// A global, or a constant that is no scalar integer. It may be an expression of any kind.
const SYMBOLIC: usize = OTHER + 5;
const NUMBERS: Kinds = 1 << ZERO | 1 << ALL_ONES | 1 << ONE | 1 << OTHER_NUMBER;
/// A glance takes in so many operands.
const OPERANDS: usize = 3;

/// A small number for an operation. Each opcode that a rule names needs a kind of its own.
#[inline]
pub(super) fn kind_of(op: Op) -> usize {
    match op {
        Op::Binary(op) => op as usize,
        Op::Cast(op) => CASTS + op as usize,
        Op::ICmp(predicate) => COMPARISONS + predicate as usize,
        Op::Select => SELECT,
        Op::Phi => SELECT + 1,
        Op::Load(_) => SELECT + 2,
        Op::Store(_) => SELECT + 3,
        Op::Gep(_) => SELECT + 4,
        Op::Call(_) => SELECT + 5,
        Op::ExtractValue => SELECT + 6,
        Op::Alloca { .. } => SELECT + 7,
        Op::Br | Op::CondBr => SELECT + 8,
        Op::FCmp(_) => SELECT + 9,
        Op::Freeze => SELECT + 10,
        _ => OTHER,
    }
}

/// A bit for each kind of operation or of constant.
type Kinds = u64;

/// The kinds that the head of a pattern stands for.
#[inline]
pub(super) fn kinds_of_head(head: Head) -> Kinds {
    let only = |op| 1 << kind_of(op);
    match head {
        Head::Op(op) => only(op),
        Head::Logic => {
            only(Op::Binary(BinaryOp::And)) | only(Op::Binary(BinaryOp::Or)) | only(Op::Binary(BinaryOp::Xor))
        }
        Head::Compare(_) => (1 << SELECT) - (1 << COMPARISONS),
        Head::Low | Head::Query(_) => 0,
    }
}

/// The kinds that a word after `of` stands for in a table of rules.
fn kinds_named(word: &str) -> Kinds {
    match word {
        "constant" => NUMBERS,
        "getelementptr" => 1 << kind_of(Op::Gep(Type::I8)),
        _ => kinds_of_head(Pattern::head_of(word).expect("a rule names a known operation")),
    }
}

#[inline]
fn kind_of_constant(module: &Module, constant: Value) -> usize {
    let Some(int) = module.as_int(constant) else { return SYMBOLIC };
    match int.to_u64() {
        Some(0) => ZERO,
        _ if int.is_all_ones() => ALL_ONES,
        Some(1) => ONE,
        _ => OTHER_NUMBER,
    }
}

/// A bit for each of the rules for one kind of operation.
pub(super) type Choice = u64;

fn tells_operations_apart(kinds: Kinds) -> bool {
    kinds != Kinds::MAX && kinds & ((1 << OTHER) - 1) != 0
}

/// Says which of those rules accept the kinds of an instruction's operands.
pub(super) struct Sieve {
    /// For each operand and each kind, the rules that accept it there.
    accepting: [[Choice; SYMBOLIC + 1]; OPERANDS],
    /// The rules that also take their operands in the other order.
    swapping: Choice,
    /// Those that want one value as both.
    twinned: Choice,
    /// No rule looks at more operands, or tells the operations of more apart.
    depth: usize,
    operations_depth: usize,
    count: u32,
}

impl Sieve {
    pub fn new() -> Sieve {
        Sieve {
            accepting: [[0; SYMBOLIC + 1]; OPERANDS],
            swapping: 0,
            twinned: 0,
            depth: 0,
            operations_depth: 0,
            count: 0,
        }
    }

    /// `first` lists what the first operand must be, if anything.
    pub fn add_function(&mut self, first: Option<&str>) {
        let listed = |words: &str| words.split(' ').fold(1 << SYMBOLIC, |all, word| all | kinds_named(word));
        self.add([first.map_or(Kinds::MAX, listed), Kinds::MAX, Kinds::MAX]);
    }

    pub fn add_pattern(&mut self, pattern: &Pattern, aim: Aim) {
        let Pattern::Apply(head, _, parts) = pattern else { unreachable!("a rule's pattern is an operation") };
        let mut operands = [Kinds::MAX; OPERANDS];
        for (kinds, part) in operands.iter_mut().zip(parts) {
            *kinds = match *part {
                Pattern::Variable(_) => Kinds::MAX,
                Pattern::Apply(head, ..) => kinds_of_head(head),
                Pattern::Number(0) => 1 << ZERO,
                Pattern::Number(-1) => 1 << ALL_ONES,
                // In one bit, 1 is all ones.
                Pattern::Number(1) => 1 << ONE | 1 << ALL_ONES,
                _ => NUMBERS,
            };
        }
        let rule = self.add(operands);
        if aim == Aim::Smaller && head.is_commutative() {
            self.swapping |= rule;
            self.depth = self.depth.max(2);
            if operands.into_iter().any(tells_operations_apart) {
                self.operations_depth = self.operations_depth.max(2);
            }
        }
        if matches!(parts[..], [Pattern::Variable(a), Pattern::Variable(b)] if a == b) {
            self.twinned |= rule;
        }
    }

    fn add(&mut self, operands: [Kinds; OPERANDS]) -> Choice {
        assert!(self.count < Choice::BITS, "no operation has that many rules");
        let rule = 1 << self.count;
        self.count += 1;
        for (position, kinds) in operands.into_iter().enumerate() {
            for (kind, rules) in self.accepting[position].iter_mut().enumerate() {
                if kinds >> kind & 1 == 1 {
                    *rules |= rule;
                }
            }
            if kinds != Kinds::MAX {
                self.depth = self.depth.max(position + 1);
            }
            if tells_operations_apart(kinds) {
                self.operations_depth = self.operations_depth.max(position + 1);
            }
        }
        rule
    }

    #[inline(always)]
    fn kind_at(&self, module: &Module, operands: &[Value], position: usize) -> usize {
        match operands.get(position) {
            Some(&Value::Inst(inst)) if position < self.operations_depth => kind_of(module.op(inst)),
            Some(&operand) if position < self.depth && operand.is_constant() => kind_of_constant(module, operand),
            _ => OTHER,
        }
    }

    #[inline(always)]
    pub fn choose(&self, module: &Module, inst: Inst) -> Choice {
        let operands = module.operands(inst);
        let first = self.kind_at(module, operands, 0);
        if self.depth <= 1 && self.twinned == 0 {
            return self.accepting[0][first];
        }
        let second = self.kind_at(module, operands, 1);
        let mut in_order = self.accepting[0][first] & self.accepting[1][second];
        if self.depth == OPERANDS {
            in_order &= self.accepting[2][self.kind_at(module, operands, 2)];
        }
        let swapped = self.swapping & self.accepting[0][second] & self.accepting[1][first];
        let are_twins = matches!(operands, [a, b] if a == b);
        if are_twins { in_order | swapped } else { (in_order | swapped) & !self.twinned }
    }
}
