//! The guesses in a summary that nothing in the binary settles.

use super::{Summaries, Summary, call_graph};
use liftlab_lift::Instruction;
use liftlab_load::Binary;
use liftlab_machine::micro::{Float, Op, Packed};
use liftlab_machine::{Register, Registers};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Doubt {
    /// The second result register holds something at every return, which may be scratch or a half of the result.
    SecondInteger,
    SecondFloat,
    /// The register for a result's address reaches an unknown callee untouched.
    ResultAddress,
    /// An unknown callee may be meant to get floats or integers, on a guest where no call can pass both.
    LeadingFloats,
    /// The hardware lets a signalling NaN win where the IR lets it lose.
    SignallingNan,
}

impl Doubt {
    pub const ALL: [Doubt; 5] =
        [Doubt::SecondInteger, Doubt::SecondFloat, Doubt::ResultAddress, Doubt::LeadingFloats, Doubt::SignallingNan];
}

impl Summaries<'_> {
    pub fn raises(&self, address: u64, doubt: Doubt) -> bool {
        let abi = self.abi();
        let summary = &self.found[&address];
        let mut guesses = summary.sites.values().filter(|site| self.is_unknown(site));
        match doubt {
            Doubt::SecondInteger => self.may_return_second(address, summary, abi.integer_results),
            Doubt::SecondFloat => self.may_return_second(address, summary, abi.float_results),
            Doubt::ResultAddress => abi.result_address.is_some_and(|register| {
                self.has_unseen_callers(address)
                    && !summary.is_given_result_address
                    && guesses.any(|site| site.passes_untouched(register) && !site.read_after.intersects(abi.results()))
            }),
            Doubt::LeadingFloats => {
                let firsts = [abi.integer_arguments[0], abi.float_arguments[0]];
                abi.floats_take_integer_places
                    && guesses.any(|site| firsts.into_iter().all(|register| site.passes_untouched(register)))
            }
            Doubt::SignallingNan => {
                self.code[&address].instructions().any(|it| lets_signalling_nan_win(self.binary, it))
            }
        }
    }

    /// A caller in the file shows what a function returns, and everyone knows what `main` does.
    fn has_unseen_callers(&self, address: u64) -> bool {
        let is_called = call_graph::neighbours(&self.callers, address).any(|caller| caller != address);
        !is_called && !self.private.contains(&address) && self.code[&address].symbol.name != "main"
    }

    fn may_return_second(&self, address: u64, summary: &Summary, registers: &[Register]) -> bool {
        let &[first, second, ..] = registers else { return false };
        let guest = self.binary.guest;
        let results = self.results(address, summary);
        // Where a `long long` takes two registers, ordinary code passes one of them through.
        let is_passed_through = guest.isa.bits == 32
            && Registers::of(guest.abi.integer_arguments).contains(second)
            && !summary.writes.contains(second);
        self.has_unseen_callers(address)
            && results.contains(first)
            && !results.contains(second)
            && (summary.evidence.always.contains(second) || is_passed_through)
    }
}

pub(crate) fn lets_signalling_nan_win(binary: &Binary, instruction: &Instruction) -> bool {
    instruction.ops.iter().any(is_minimum_or_maximum) && instruction.text(binary).contains("nm")
}

fn is_minimum_or_maximum(op: &Op) -> bool {
    use Float::{Max, Min};
    matches!(op, Op::Float { op: Min | Max, .. } | Op::Packed { op: Packed::Float(Min | Max), .. })
}
