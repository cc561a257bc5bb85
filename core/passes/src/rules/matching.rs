//! Matching a rule's pattern against an instruction, and building its replacement.

use liftlab_analysis::{known_bits, sign_bits};
use liftlab_ir::{CastOp, Editor, Flags, Inst, Int, IntPredicate, Module, Op, Value, meaning};
use smallvec::SmallVec;

use super::Aim;
use super::glance::{kind_of, kinds_of_head};
use super::pattern::{Head, Pattern, Query, Rewrite, Variation};

/// The width of numbers in a condition whose width nothing else decides.
const DEFAULT_WIDTH: u32 = 32;

/// No pattern has more.
const MOST_LETTERS: usize = 6;

/// What the letters of a pattern stand for.
struct Bindings {
    letters: [char; MOST_LETTERS],
    values: [Value; MOST_LETTERS],
    count: usize,
    predicate: Option<IntPredicate>,
    logic: Option<Op>,
    /// How many of the matched instructions the replacement leaves dead.
    freed: usize,
    /// A bit for each commutative operation that is still to be matched, the next one highest: whether to swap.
    swaps: u8,
}

/// Makes the replacement for an instruction, just before it, if the rule applies.
pub(super) fn apply(edit: &mut Editor, rewrite: &Rewrite, inst: Inst, aim: Aim) -> Option<Value> {
    let width = edit.width_of(inst)?;
    let commutative = if aim == Aim::Smaller { rewrite.commutative_count } else { 0 };
    let Pattern::Apply(head, flags, ref parts) = rewrite.pattern else { unreachable!("a pattern is an operation") };
    if !edit.flags(inst).contains(flags) {
        return None;
    }
    // Counting up tries every order of operands, beginning with the one that is written.
    for order in 0..1u32 << commutative {
        let mut found = Bindings {
            letters: [' '; MOST_LETTERS],
            values: [inst.into(); MOST_LETTERS],
            count: 0,
            predicate: None,
            logic: None,
            freed: 0,
            swaps: (order << (u8::BITS - commutative)) as u8,
        };
        if !found.matches_operands(edit, head, parts, inst, true) {
            continue;
        }
        let holds = |condition| found.evaluate(edit, condition, 1).is_some_and(|truth| truth.is_one());
        let is_affordable = |cost| aim == Aim::NormalForm || cost <= found.freed;
        if rewrite.conditions.iter().all(holds)
            && found.cost(edit, &rewrite.replacement, width).is_some_and(is_affordable)
        {
            return Some(found.build(edit, &rewrite.replacement, width, inst, aim));
        }
    }
    None
}

#[inline]
pub(super) fn stands_for(head: Head, op: Op) -> bool {
    kinds_of_head(head) >> kind_of(op) & 1 == 1
}

impl Bindings {
    /// `user_dies` says whether the instruction that this value is an operand of will be dead.
    #[inline(always)]
    fn matches(&mut self, module: &Module, pattern: &Pattern, value: Value, user_dies: bool) -> bool {
        match *pattern {
            Pattern::Variable(letter) => module.width_of(value).is_some() && self.bind(letter, value),
            Pattern::Constant(letter) => module.as_int(value).is_some() && self.bind(letter, value),
            Pattern::Number(0) => module.as_int(value).is_some_and(Int::is_zero),
            Pattern::Number(number) => module.as_int(value).is_some_and(|int| *int == Int::signed(int.width(), number)),
            Pattern::Min => module.as_int(value).is_some_and(Int::is_signed_min),
            Pattern::Max => module.as_int(value).is_some_and(|int| int.not().is_signed_min()),
            Pattern::Apply(head, flags, ref parts) => match value {
                Value::Inst(inst) if stands_for(head, module.op(inst)) && module.flags(inst).contains(flags) => {
                    self.matches_operands(module, head, parts, inst, user_dies)
                }
                _ => false,
            },
        }
    }

    fn matches_operands(
        &mut self,
        module: &Module,
        head: Head,
        parts: &[Pattern],
        inst: Inst,
        user_dies: bool,
    ) -> bool {
        if module.width_of(inst).is_none() {
            return false;
        }
        match (head, module.op(inst)) {
            (Head::Compare(_), Op::ICmp(predicate)) => self.predicate = Some(predicate),
            (Head::Logic, op) => self.logic = Some(op),
            _ => {}
        }
        let dies = user_dies && (self.freed == 0 || module.has_one_use(inst));
        self.freed += usize::from(dies);
        let mut is_swapped = false;
        if self.swaps != 0 && head.is_commutative() {
            is_swapped = self.swaps.leading_zeros() == 0;
            self.swaps <<= 1;
        }
        let operands = module.operands(inst);
        for (index, part) in parts.iter().enumerate() {
            let operand = operands[if is_swapped { 1 - index } else { index }];
            if !self.matches(module, part, operand, dies) {
                return false;
            }
        }
        true
    }

    #[inline]
    fn bind(&mut self, letter: char, value: Value) -> bool {
        if let Some(index) = self.letters[..self.count].iter().position(|&known| known == letter) {
            return self.values[index] == value;
        }
        self.letters[self.count] = letter;
        self.values[self.count] = value;
        self.count += 1;
        true
    }

    #[inline]
    fn value(&self, letter: char) -> Value {
        let index = self.letters.iter().position(|&known| known == letter);
        self.values[index.expect("a rule uses only the letters of its pattern")]
    }

    /// The width of a pattern's value, unless it takes whatever width is needed.
    #[inline]
    fn own_width(&self, module: &Module, pattern: &Pattern) -> Option<u32> {
        match *pattern {
            Pattern::Variable(letter) | Pattern::Constant(letter) => module.width_of(self.value(letter)),
            Pattern::Apply(..) => self.width_of_operation(module, pattern),
            _ => None,
        }
    }

    fn width_of_operation(&self, module: &Module, pattern: &Pattern) -> Option<u32> {
        match pattern {
            Pattern::Apply(head, ..) if head.is_comparison() => Some(1),
            Pattern::Apply(Head::Low, _, parts) => self.number(module, &parts[1]),
            Pattern::Apply(
                Head::Op(Op::Binary(_)) | Head::Logic | Head::Query(Query::Possible | Query::Log2),
                _,
                parts,
            ) => parts.iter().find_map(|part| self.own_width(module, part)),
            _ => None,
        }
    }

    /// The value of a constant pattern that counts bits.
    fn number(&self, module: &Module, pattern: &Pattern) -> Option<u32> {
        let width = self.own_width(module, pattern).unwrap_or(DEFAULT_WIDTH);
        self.evaluate(module, pattern, width)?.to_u64()?.try_into().ok()
    }

    /// The width of each operand of an operation whose result has `width`.
    fn operand_widths(&self, module: &Module, head: Head, parts: &[Pattern], width: u32) -> [u32; 3] {
        match head {
            Head::Op(Op::Binary(_)) | Head::Logic => [width; 3],
            Head::Op(Op::Select) => [1, width, width],
            _ => [parts.iter().find_map(|part| self.own_width(module, part)).unwrap_or(DEFAULT_WIDTH); 3],
        }
    }

    fn operation(&self, head: Head) -> Option<Op> {
        match head {
            Head::Op(op) => Some(op),
            Head::Compare(Variation::Same) => self.predicate.map(Op::ICmp),
            Head::Compare(Variation::Negated) => self.predicate.map(|predicate| Op::ICmp(predicate.negated())),
            Head::Compare(Variation::Unsigned) => self.predicate.map(|predicate| Op::ICmp(predicate.with_sign(false))),
            Head::Logic => self.logic,
            Head::Low => Some(Op::Cast(CastOp::Trunc)),
            Head::Query(_) => None,
        }
    }

    /// The value of a constant pattern. `None` if it is poison or undefined, or if widths that must agree do not.
    fn evaluate(&self, module: &Module, pattern: &Pattern, width: u32) -> Option<Int> {
        let value = match pattern {
            &Pattern::Variable(letter) | &Pattern::Constant(letter) => module.as_int(self.value(letter))?.clone(),
            &Pattern::Number(number) => Int::signed(width, number),
            Pattern::Min => Int::signed_min(width),
            Pattern::Max => Int::signed_max(width),
            Pattern::Apply(Head::Query(query), _, parts) => self.answer(module, *query, parts, width)?,
            Pattern::Apply(head, flags, parts) => {
                let widths = self.operand_widths(module, *head, parts, width);
                let at = |index: usize| self.evaluate(module, &parts[index], widths[index]);
                match self.operation(*head)? {
                    Op::Binary(op) => meaning::binary(op, *flags, &at(0)?, &at(1)?).ok()?,
                    Op::ICmp(predicate) => Int::from_bool(meaning::icmp(predicate, *flags, &at(0)?, &at(1)?).ok()?),
                    Op::Cast(CastOp::SExt) => at(0)?.resize_signed(width),
                    Op::Cast(_) => at(0)?.resize(width),
                    _ => at(if at(0)?.is_one() { 1 } else { 2 })?,
                }
            }
        };
        (value.width() == width).then_some(value)
    }

    fn answer(&self, module: &Module, query: Query, parts: &[Pattern], width: u32) -> Option<Int> {
        let count = |count: u32| Some(Int::new(width, count.into())).filter(|int| int.low_u64() == u64::from(count));
        match (query, parts) {
            (Query::Log2, [constant]) => count(self.evaluate(module, constant, width)?.exact_log2()?),
            (Query::IsPart, [bits, whole]) => {
                let bits = self.number(module, bits)?;
                let whole = self.own_width(module, whole)?;
                Some(Int::from_bool(matches!(bits, 8 | 16 | 32) && bits < whole && whole <= 64))
            }
            (Query::Width, [value]) => count(self.own_width(module, value)?),
            (Query::SignBits, &[Pattern::Variable(letter)]) => count(sign_bits(module, self.value(letter))),
            (Query::Possible, &[Pattern::Variable(letter)]) => {
                Some(known_bits(module, self.value(letter))?.zeros.not())
            }
            _ => None,
        }
    }

    /// How many instructions a replacement takes. `None` if it cannot be built in this width.
    fn cost(&self, module: &Module, pattern: &Pattern, width: u32) -> Option<usize> {
        match pattern {
            _ if pattern.is_constant() => self.evaluate(module, pattern, width).map(|_| 0),
            Pattern::Apply(head, _, parts) => {
                let widths = self.operand_widths(module, *head, parts, width);
                let is_no_cast = matches!(head, Head::Op(Op::Cast(_))) && widths[0] == width;
                let of_parts =
                    head.operands(parts).iter().zip(widths).map(|(part, width)| self.cost(module, part, width));
                Some(of_parts.sum::<Option<usize>>()? + usize::from(!is_no_cast))
                    .filter(|_| !head.is_comparison() || width == 1)
            }
            _ => (self.own_width(module, pattern) == Some(width)).then_some(0),
        }
    }

    fn build(&self, edit: &mut Editor, pattern: &Pattern, width: u32, old: Inst, aim: Aim) -> Value {
        const COSTED: &str = "a replacement that has a cost can be built";
        let (head, flags, parts) = match pattern {
            &Pattern::Variable(letter) => return self.value(letter),
            Pattern::Apply(head, flags, parts) if !pattern.is_constant() => (*head, *flags, parts),
            _ => return edit.make_int(self.evaluate(edit, pattern, width).expect(COSTED)),
        };
        let widths = self.operand_widths(edit, head, parts, width);
        let operands: SmallVec<[Value; 3]> = head
            .operands(parts)
            .iter()
            .zip(widths)
            .map(|(part, width)| self.build(edit, part, width, old, aim))
            .collect();
        let ty = edit.int_type(width);
        let name = if aim == Aim::Smaller { edit.derived_name(old, "part") } else { String::new() };
        let mut build = edit.before(old);
        build.derived_from(old).named(name);
        match self.operation(head).expect(COSTED) {
            Op::Cast(op) => build.resize(operands[0], ty, op == CastOp::SExt),
            op => build.with_flags(flags & Flags::POISONING).value(op, ty, &operands),
        }
    }
}
