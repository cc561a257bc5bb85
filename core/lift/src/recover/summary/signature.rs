//! From summaries to signatures: where each parameter and result travels, and as what.

use super::{Site, Summaries, Summary};
use crate::guest::{Abi, Register, Registers};
use crate::load::SectionKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Location {
    Register(Register),
    /// An offset from the stack pointer at the call.
    Stack(i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// An integer as wide as its location.
    Word,
    Int,
    Pointer,
    Single,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot {
    pub location: Location,
    pub kind: Kind,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Signature {
    pub parameters: Vec<Slot>,
    pub results: Vec<Slot>,
    /// How many parameters are named, if it is variadic.
    pub named: Option<usize>,
    /// Nothing is known of the callee, so it gets everything that might be meant for it.
    pub is_guess: bool,
}

impl Slot {
    fn of(abi: &Abi, register: Register) -> Slot {
        let kind = if abi.float_registers.contains(register) { Kind::Double } else { Kind::Word };
        Slot { location: Location::Register(register), kind }
    }

    pub fn register(&self) -> Option<Register> {
        if let Location::Register(register) = self.location { Some(register) } else { None }
    }
}

fn kind_of(letter: char) -> Kind {
    match letter {
        'i' => Kind::Int,
        'p' | '%' => Kind::Pointer,
        'f' => Kind::Single,
        'd' => Kind::Double,
        _ => Kind::Word,
    }
}

pub(super) fn result_of(abi: &Abi, letter: &str) -> Vec<Slot> {
    let registers = if letter.contains(['f', 'd']) { abi.float_results } else { abi.integer_results };
    let slot = |letter| Slot { location: Location::Register(registers[0]), kind: kind_of(letter) };
    letter.chars().filter(|letter| !"v!".contains(*letter)).map(slot).collect()
}

/// The convention assigns registers in order, so one that is used takes those before it along.
fn up_to_last(order: &[Register], used: Registers) -> &[Register] {
    &order[..order.iter().rposition(|&register| used.contains(register)).map_or(0, |last| last + 1)]
}

fn in_order(abi: &Abi, integers: &[Register], floats: &[Register], used: Registers) -> Vec<Slot> {
    up_to_last(integers, used).iter().chain(up_to_last(floats, used)).map(|&register| Slot::of(abi, register)).collect()
}

impl Summaries<'_> {
    fn abi(&self) -> &'static Abi {
        &self.binary.guest.abi
    }

    /// The place of the integer argument with this index.
    fn integer_slot(&self, index: usize, kind: Kind) -> Slot {
        let (registers, word) = (self.abi().integer_arguments, self.binary.guest.word_bytes() as i64);
        let on_stack = || Location::Stack(self.abi().stack_arguments + (index - registers.len()) as i64 * word);
        Slot { location: registers.get(index).map_or_else(on_stack, |&register| Location::Register(register)), kind }
    }

    pub(super) fn results(&self, address: u64, summary: &Summary) -> Registers {
        let abi = self.abi();
        let likely = summary.evidence.results(abi, summary.surely_demanded);
        if self.private.contains(&address) {
            let plausible =
                likely | Registers::of(abi.integer_results) | abi.float_results.iter().copied().take(1).collect();
            summary.surely_demanded | (summary.demanded & plausible)
        } else if summary.writes.is_empty() && !self.code[&address].returns() {
            Registers::NONE
        } else if (likely & abi.float_registers).is_empty() {
            likely | (summary.demanded & Registers::of(abi.integer_results))
        } else {
            likely
        }
    }

    /// The signature of a function that has a summary.
    pub fn signature(&self, address: u64) -> Signature {
        let (abi, summary) = (self.abi(), &self.found[&address]);
        let is_local = self.code[&address].symbol.binding == crate::load::Binding::Local;
        let beyond_abi = |registers: Registers, usual: Registers| {
            let unusual = registers - usual - abi.preserved - abi.reserved() - abi.unmodelled;
            unusual.iter().map(|register| Slot::of(abi, register))
        };
        let mut used = summary.reads;
        if let Some((_, named)) = summary.frame.variadic {
            used = (used - Registers::of(abi.integer_arguments))
                | abi.integer_arguments.iter().copied().take(named).collect();
        } else if summary.frame.incoming > abi.stack_arguments as u64 {
            used |= Registers::of(abi.integer_arguments);
        }
        let mut parameters = in_order(abi, abi.integer_arguments, abi.float_arguments, used);
        let on_stack = (summary.frame.incoming.saturating_sub(abi.stack_arguments as u64)
            / self.binary.guest.word_bytes()) as usize;
        parameters
            .extend((0..on_stack).map(|index| self.integer_slot(abi.integer_arguments.len() + index, Kind::Word)));
        if is_local && summary.frame.variadic.is_none() {
            parameters.extend(beyond_abi(summary.reads, abi.arguments()));
        }

        let returned = self.results(address, summary);
        let mut results = in_order(abi, abi.integer_results, abi.float_results, returned);
        results.extend(beyond_abi(returned, abi.results()));
        let named = summary.frame.variadic.map(|_| parameters.len());
        Signature { parameters, results, named, is_guess: false }
    }

    /// The same for a caller without a summary, which gives a variadic function every argument register.
    pub fn signature_with_all_registers(&self, address: u64) -> Signature {
        let mut signature = self.signature(address);
        if let Some((_, named)) = self.found[&address].frame.variadic {
            let rest = named..self.abi().integer_arguments.len();
            signature.parameters.extend(rest.map(|index| self.integer_slot(index, Kind::Word)));
        }
        signature
    }

    /// What one call passes and receives.
    pub fn signature_at(&self, caller: &Summary, site: &Site) -> Signature {
        if let Some(callee) = self.callee(site.callee) {
            let mut signature = self.signature(site.callee.expect("a summarized callee is known"));
            if let Some((_, named)) = callee.frame.variadic {
                signature.parameters.extend(self.guess_integers(caller, site, named));
            }
            return signature;
        }
        match self.prototype(site.callee) {
            Some((result, parameters)) => self.import_signature(caller, site, result, parameters),
            None => self.guess(caller, site),
        }
    }

    /// The registers that a call may read, and those that it is known to.
    pub(super) fn passed(&self, caller: &Summary, site: &Site) -> (Registers, Registers) {
        let signature = self.signature_at(caller, site);
        let registers = |slots: &[Slot]| slots.iter().filter_map(Slot::register).collect::<Registers>();
        let all = registers(&signature.parameters);
        let named = signature.named.map_or(all, |named| registers(&signature.parameters[..named]));
        match self.callee(site.callee) {
            Some(callee) => ((named & callee.reads) | (all - named), named & callee.surely_reads),
            None if signature.is_guess => (all, Registers::NONE),
            None => (all, named),
        }
    }

    fn import_signature(&self, caller: &Summary, site: &Site, result: &str, letters: &str) -> Signature {
        let (mut parameters, mut integers, mut floats) = (Vec::new(), 0, self.abi().float_arguments.iter());
        for kind in letters.trim_end_matches('.').chars().map(kind_of) {
            if let Some(&register) = matches!(kind, Kind::Single | Kind::Double).then(|| floats.next()).flatten() {
                parameters.push(Slot { location: Location::Register(register), kind });
            } else {
                parameters.push(self.integer_slot(integers, kind));
                integers += 1;
            }
        }
        let named = letters.ends_with(['.', '%']).then_some(parameters.len());
        if named.is_some() {
            let format = letters.ends_with('%').then(|| self.format_arguments(site.constants[integers - 1]?)).flatten();
            match format {
                Some(kinds) => {
                    parameters.extend(kinds.into_iter().zip(integers..).map(|(k, at)| self.integer_slot(at, k)))
                }
                None => parameters.extend(self.guess_integers(caller, site, integers)),
            }
        }
        Signature { parameters, results: result_of(self.abi(), result), named, is_guess: false }
    }

    /// What a constant format of `printf` consumes, if each argument takes one word.
    fn format_arguments(&self, address: u64) -> Option<Vec<Kind>> {
        self.binary.section_at(address).filter(|section| section.kind == SectionKind::Constant)?;
        let is_64_bit = self.binary.guest.bits == 64;
        let mut text = self.binary.bytes_from(address).iter().map(|&byte| char::from(byte)).take_while(|&c| c != '\0');
        let mut kinds = Vec::new();
        while text.any(|c| c == '%') {
            let mut longs = 0;
            loop {
                match text.next()? {
                    '0'..='9' | '-' | '+' | ' ' | '#' | '.' | 'h' => continue,
                    'l' | 'z' | 't' => longs += 1,
                    '*' => kinds.push(Kind::Int),
                    '%' => break,
                    conversion => {
                        kinds.push(match conversion {
                            'd' | 'i' | 'u' | 'x' | 'X' | 'o' | 'c' if longs == 0 => Kind::Int,
                            'd' | 'i' | 'u' | 'x' | 'X' | 'o' if longs == 1 || is_64_bit => Kind::Word,
                            's' | 'p' | 'n' => Kind::Pointer,
                            'f' | 'e' | 'g' | 'a' | 'F' | 'E' | 'G' | 'A' if is_64_bit => Kind::Double,
                            _ => return None,
                        });
                        break;
                    }
                }
            }
        }
        let on_stack = kinds.len().saturating_sub(self.abi().integer_arguments.len());
        (on_stack < 64).then_some(kinds)
    }

    fn guess(&self, caller: &Summary, site: &Site) -> Signature {
        let abi = self.abi();
        let mut parameters = self.guess_integers(caller, site, 0);
        let floats = abi.float_arguments.iter().take_while(|&&register| site.offered.contains(register));
        parameters.extend(floats.map(|&register| Slot::of(abi, register)));

        // The convention returns at most two registers. What an instruction reads goes before what may be passed on.
        let wanted = site.live_after & self.returned_by(site).0;
        let evidence = super::Evidence { written: wanted, pointless: Registers::NONE };
        let has_floats = !(wanted & abi.float_registers).is_empty();
        let chosen = if has_floats { evidence.results(abi, wanted & site.read_after) } else { wanted };
        let results = in_order(abi, abi.integer_results, abi.float_results, chosen & wanted);
        Signature { parameters, results, named: None, is_guess: true }
    }

    /// The integer arguments from the `first` on: the registers on offer, and if those run out, the words at the bottom
    /// of the frame that the caller writes but never reads.
    fn guess_integers(&self, caller: &Summary, site: &Site, first: usize) -> Vec<Slot> {
        let is_offered = |index: usize| match self.integer_slot(index, Kind::Word).location {
            Location::Register(register) => site.offered.contains(register),
            Location::Stack(offset) => {
                let (at, frame) = (site.stack_pointer + offset, &caller.frame);
                frame.stored.contains(&at) && (!frame.loaded.contains(&at) || site.is_tail)
            }
        };
        // An argument of two words skips a place in order to be aligned.
        let is_skipped = |index: usize| index % 2 == 1 && is_offered(index + 1) && is_offered(index + 2);
        let indices = (first..).take_while(|&index| is_offered(index) || is_skipped(index));
        indices.map(|index| self.integer_slot(index, Kind::Word)).collect()
    }
}
