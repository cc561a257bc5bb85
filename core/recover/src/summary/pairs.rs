//! Signs that two result registers hold the halves of one value, even though the function uses them itself.
//!
//! One is that they were last loaded from or stored to neighbouring words. The other is a carry between them.
//! A call wipes out both, so this forward dataflow problem depends on no other function.

use super::effects::{self, Effects};
use liftlab_analysis::dataflow::{Flow, Problem, Solver};
use liftlab_lift::flow::{Block, Function, Instruction};
use liftlab_machine::micro::{Binary, Condition, Float, Op, Temp, TempKind, Unary, sign_extend};
use liftlab_machine::{Abi, Guest, Register, Registers};
use smallvec::SmallVec;

/// A register and a constant, or a constant alone.
type Address = (Option<Register>, i64);

/// A word of memory that a register is a copy of.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Word {
    address: Address,
    bytes: u16,
}

/// What one instruction does that bears on this.
#[derive(Default)]
struct Hints {
    reads: Registers,
    writes: Registers,
    loads: bool,
    /// The registers that it loads or stores.
    transfers: SmallVec<[(Register, Word); 1]>,
    /// A register that it sets to another.
    copy: Option<(Register, Register)>,
    compares_unsigned: bool,
    spreads_sign: bool,
    adds: bool,
}

/// What a temporary of an instruction is.
#[derive(Clone, Copy)]
enum Meaning {
    Sum(Address),
    Loaded(Word),
}

impl Hints {
    fn of(guest: &Guest, instruction: &Instruction) -> Hints {
        let mut hints = Hints::default();
        let mut locals: SmallVec<[(TempKind, Meaning); 4]> = SmallVec::new();
        for op in &instruction.ops {
            if matches!(op, Op::Start { .. }) {
                continue;
            }
            if has_lower_word_second(guest) {
                hints.reads |= effects::reads(guest, op);
                hints.loads |= matches!(op, Op::Load { .. });
            }
            hints.writes |= effects::writes(guest, op);
            let meaning = |temp: Temp| match temp.kind {
                TempKind::Global(register) => Some(Meaning::Sum((Some(register), 0))),
                TempKind::Const(constant) => Some(Meaning::Sum((None, sign_extend(constant.0, temp.bits)))),
                local => locals.iter().find(|entry| entry.0 == local).map(|entry| entry.1),
            };
            let sum = |temp| if let Some(Meaning::Sum(sum)) = meaning(temp) { Some(sum) } else { None };
            let word = |address, value: Temp| sum(address).map(|address| Word { address, bytes: value.bits / 8 });
            let made = match *op {
                Op::Address { value, .. } => Some(Meaning::Sum((None, value as i64))),
                Op::Unary { op: Unary::Mov | Unary::Trunc | Unary::ZExt, a, .. } => meaning(a),
                Op::Float { op: Float::CopySign, ref operands, .. } if operands[0] == operands[1] => {
                    meaning(operands[0])
                }
                Op::Binary { op: Binary::Add, a, b, .. } => {
                    hints.adds = true;
                    match (sum(a), b.as_constant()) {
                        (Some((base, offset)), Some(more)) => {
                            Some(Meaning::Sum((base, offset.wrapping_add(sign_extend(more, b.bits)))))
                        }
                        _ => None,
                    }
                }
                Op::Load { to, address } => word(address, to).map(Meaning::Loaded),
                Op::Store { from, address } => {
                    if let (Some((Some(source), 0)), Some(word)) = (sum(from), word(address, from)) {
                        hints.transfers.push((source, word));
                    }
                    None
                }
                _ => {
                    hints.compares_unsigned |= matches!(op, Op::Compare { condition: Condition::ULt, .. });
                    hints.spreads_sign |= matches!(op, Op::Binary { op: Binary::AShr, b, .. } if *b == b.like(31));
                    None
                }
            };
            let (Some(made), Some(to)) = (made, op.result()) else { continue };
            match (to.kind, made) {
                (TempKind::Global(to), Meaning::Loaded(word)) => hints.transfers.push((to, word)),
                (TempKind::Global(to), Meaning::Sum((Some(from), 0))) => hints.copy = hints.copy.or(Some((to, from))),
                (TempKind::Local(_), _) => locals.push((to.kind, made)),
                _ => {}
            }
        }
        hints
    }
}

/// What is known at one point of a function.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Pairs {
    /// On every path: the last few registers that became copies of words, the latest first.
    recent: [Option<(Register, Word)>; 4],
    /// For the two integer results and for the two float ones, on some path: they are copies of neighbouring words.
    are_neighbours: [bool; 2],
    /// On some path: a carry out of the second integer result, and a sum that has taken in such a carry or its sign.
    carries: Registers,
    upper_words: Registers,
}

impl Pairs {
    fn join(self, other: Pairs) -> Pairs {
        Pairs {
            recent: self.recent.map(|entry| if other.recent.contains(&entry) { entry } else { None }),
            are_neighbours: [0, 1].map(|kind| self.are_neighbours[kind] || other.are_neighbours[kind]),
            carries: self.carries | other.carries,
            upper_words: self.upper_words | other.upper_words,
        }
    }

    fn word_of(&self, register: Register) -> Option<Word> {
        self.recent.iter().flatten().find(|entry| entry.0 == register).map(|entry| entry.1)
    }

    fn step(&mut self, guest: &Guest, hints: &Hints) {
        let pops = guest.pushed_by_call() != 0 && hints.writes.contains(guest.abi.stack_pointer);
        let copied = hints.copy.and_then(|(to, from)| Some((to, self.word_of(from)?)));
        for entry in &mut self.recent {
            entry.take_if(|(register, _)| hints.writes.contains(*register));
        }
        // Variables are neighbours in a frame by chance.
        let frame = [Some(guest.abi.stack_pointer), Some(guest.abi.frame_pointer)];
        let is_outside_frame = |(_, word): &&(Register, Word)| !frame.contains(&word.address.0) && !pops;
        let mut is_new = false;
        for &entry in hints.transfers.iter().chain(&copied).filter(is_outside_frame) {
            self.recent = [Some(entry), self.recent[0], self.recent[1], self.recent[2]];
            is_new = true;
        }
        for (kind, registers) in [guest.abi.integer_results, guest.abi.float_results].into_iter().enumerate() {
            let &[first, second, ..] = registers else { continue };
            self.are_neighbours[kind] &= !hints.writes.contains(first) && !hints.writes.contains(second);
            if is_new && let (Some(first), Some(second)) = (self.word_of(first), self.word_of(second)) {
                let next =
                    Word { address: (first.address.0, first.address.1.wrapping_add(first.bytes.into())), ..first };
                let fills_register = kind == 1 || u64::from(first.bytes) == guest.word_bytes();
                self.are_neighbours[kind] |= second == next && fills_register;
            }
        }
        if has_lower_word_second(guest)
            && let &[_, lower] = guest.abi.integer_results
        {
            self.follow_carries(lower, hints);
        }
    }

    fn follow_carries(&mut self, lower: Register, hints: &Hints) {
        let Hints { compares_unsigned, spreads_sign, adds, .. } = *hints;
        let reads_lower = hints.reads.contains(lower);
        let takes_carry = adds && !hints.loads && hints.reads.intersects(self.carries | self.upper_words);
        let is_copy = !hints.loads && !hints.reads.is_empty() && (hints.reads - self.upper_words).is_empty();
        let written_if = |holds: bool| if holds { hints.writes } else { Registers::NONE };
        let lost = if hints.writes.contains(lower) { Registers::ALL } else { hints.writes };
        self.carries = (self.carries - lost) | written_if(compares_unsigned && reads_lower);
        self.upper_words =
            (self.upper_words - lost) | written_if(takes_carry || is_copy || (spreads_sign && reads_lower));
    }

    /// The registers that look like the halves of a result.
    fn paired(&self, abi: &Abi) -> Registers {
        let mut paired = Registers::NONE;
        if self.are_neighbours[0] || self.upper_words.contains(abi.integer_results[0]) {
            paired |= Registers::of(&abi.integer_results[..2]);
        }
        if self.are_neighbours[1] {
            paired |= Registers::of(&abi.float_results[..2]);
        }
        paired
    }
}

/// Only there does the lower word, which the upper one is made from, come second.
fn has_lower_word_second(guest: &Guest) -> bool {
    guest.isa.big_endian && guest.isa.bits == 32
}

/// The result registers that look like the halves of one value at some return.
pub(super) fn find(guest: &Guest, function: &Function, effects: &Effects) -> Registers {
    let count = function.blocks.len();
    let mut search = Search { guest, function, tails: Vec::new(), at_returns: vec![Registers::NONE; count] };
    search.tails.resize_with(count, || None);
    let mut pending: Vec<usize> =
        (0..count).filter(|&block| effects.runs_of(block).iter().any(|it| it.returns)).collect();
    while let Some(block) = pending.pop() {
        if search.tails[block].is_none() {
            let tail = Tail::of(guest, function, &function.blocks[block]);
            if !tail.follows_call {
                pending.extend(&effects.predecessors[block]);
            }
            search.tails[block] = Some(tail);
        }
    }
    let mut solver = Solver::new(count);
    solver.send(0, &Pairs::default());
    solver.solve(&mut search);
    search.at_returns.into_iter().fold(Registers::NONE, |all, paired| all | paired)
}

/// The instructions of a block that come after its last call.
struct Tail {
    hints: Vec<Hints>,
    follows_call: bool,
}

impl Tail {
    fn of(guest: &Guest, function: &Function, block: &Block) -> Tail {
        let mut instructions = &block.instructions[..];
        // What follows a tail call is reached by skipping it.
        if matches!(block.last().ops.last(), Some(Op::Jump { .. })) && effects::leaves(function, block.last()) {
            instructions = &instructions[..instructions.len() - 1];
        }
        let call = instructions.iter().rposition(Instruction::calls);
        let after_call = &instructions[call.map_or(0, |call| call + 1)..];
        Tail { hints: after_call.iter().map(|it| Hints::of(guest, it)).collect(), follows_call: call.is_some() }
    }
}

struct Search<'a> {
    guest: &'a Guest,
    function: &'a Function,
    /// For each block that leads to a return without a further call. The others do not matter.
    tails: Vec<Option<Tail>>,
    at_returns: Vec<Registers>,
}

impl Problem for Search<'_> {
    type Fact = Pairs;
    const FLOW: Flow = Flow::Forward;

    fn join(known: &mut Pairs, arriving: &Pairs) -> bool {
        if known == arriving {
            return false;
        }
        let before = *known;
        *known = before.join(*arriving);
        *known != before
    }

    fn transfer(&mut self, index: usize, mut pairs: Pairs, solver: &mut Solver<Self>) {
        let block = &self.function.blocks[index];
        if self.tails[index].as_ref().is_none_or(|tail| tail.follows_call) {
            pairs = Pairs::default();
        }
        if let Some(tail) = &self.tails[index] {
            tail.hints.iter().for_each(|hints| pairs.step(self.guest, hints));
            if matches!(block.last().ops.last(), Some(Op::Return { .. })) {
                self.at_returns[index] = pairs.paired(&self.guest.abi);
            }
        }
        for next in block.successor_indices() {
            solver.send(next, &pairs);
        }
    }
}
