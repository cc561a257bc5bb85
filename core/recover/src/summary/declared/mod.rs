//! What is declared of a function: by the user, by debug information, or by its name.
//!
//! Whatever a declaration leaves in doubt is kept as if nothing were known.

mod mangled;
mod places;
mod records;

use liftlab_ir::Map;
use liftlab_load::{Binary, Binding};
use liftlab_machine::arguments::{Kind, Slot, registers};
use liftlab_machine::prototype::{Prototype, Prototypes, SourceType};
use liftlab_machine::{Abi, Registers};

use super::{CallSite, Summaries, Summary};
use places::{Parameters, Results};

/// No argument is aligned to more than this where `most_bytes` is used.
const ALIGNMENT: u64 = 8;

#[derive(Default)]
pub(super) struct Declared {
    parameters: Option<Parameters>,
    results: Option<Results>,
    /// A bound on the size of all arguments together, which is zero if none is on the stack.
    pub most_bytes: Option<u64>,
    /// Where the parameters are not known, the registers that hold them all.
    bound: Option<Registers>,
    /// The user has given it.
    is_given: bool,
}

impl Declared {
    pub fn has_floats(&self, abi: &Abi) -> bool {
        let parameters = self.parameters.as_ref().map_or(&[][..], |parameters| &parameters.slots);
        let results = self.results.as_ref().map_or(&[][..], |results| &results.slots);
        (registers(parameters) | registers(results) | self.bound.unwrap_or_default()).intersects(abi.float_registers)
    }

    fn of(binary: &Binary, prototype: &Prototype) -> Declared {
        let results = places::results(binary, &prototype.result);
        // A result that is not placed may put a hidden pointer before the parameters.
        let parameters = results.as_ref().and_then(|results| places::parameters(binary, prototype, results));
        let bytes = |ty: &SourceType| ty.bytes(binary.guest.word_bytes())?.checked_next_multiple_of(ALIGNMENT);
        let mut sizes = prototype.parameters.iter().map(|parameter| bytes(&parameter.ty));
        let most_bytes = sizes.try_fold(ALIGNMENT, |sum: u64, size| sum.checked_add(size?));
        Declared { parameters, results, most_bytes, ..Declared::default() }
    }

    fn by_name(binary: &Binary, name: &str) -> Option<Declared> {
        if name == "main" {
            let results = places::results(binary, &SourceType::Integer { bytes: 4 });
            return Some(Declared { results, most_bytes: Some(0), ..Declared::default() });
        }
        let bound = mangled::bound(binary, name)?;
        let bytes = if bound.registers.is_some() { 0 } else { bound.words as u64 * binary.guest.word_bytes() };
        Some(Declared { most_bytes: Some(bytes), bound: bound.registers, ..Declared::default() })
    }
}

impl Summaries<'_> {
    pub(super) fn declarations(&self, given: &Prototypes) -> Map<u64, Declared> {
        let mut found = Map::default();
        for (&address, function) in &self.code {
            for address in function.callees().chain([address]) {
                let declare = || self.given(address, given).or_else(|| self.declaration(address)).unwrap_or_default();
                found.entry(address).or_insert_with(declare);
            }
        }
        found
    }

    fn given(&self, address: u64, given: &Prototypes) -> Option<Declared> {
        if given.is_empty() {
            return None;
        }
        let mut names = self.binary.symbols_at(address).iter().map(|symbol| &symbol.name);
        let prototype = names.find_map(|name| given.get(name)).or_else(|| given.get(&format!("sub_{address:x}")))?;
        Some(Declared { is_given: true, ..Declared::of(self.binary, prototype) })
    }

    fn declaration(&self, address: u64) -> Option<Declared> {
        let binary = self.binary;
        if !self.is_exact() {
            return None;
        }
        let of_external = |name: &str| match binary.debug.external(name) {
            Some(prototype) => Some(Declared::of(binary, prototype)),
            None => Declared::by_name(binary, name),
        };
        if let Some(import) = binary.import_at(address) {
            return of_external(&import.name);
        }
        let symbol = binary.function_at(address)?;
        // A compiler marks its clones with a dot, and may have changed what they take.
        if symbol.name.contains('.') {
            return None;
        }
        let definition = binary.debug.definition(address);
        let prototype = definition.and_then(|definition| definition.prototype.as_ref());
        if symbol.binding != Binding::Local {
            return match (definition, prototype) {
                (_, Some(prototype)) => Some(Declared::of(binary, prototype)),
                (Some(_), None) => Declared::by_name(binary, &symbol.name),
                (None, None) => of_external(&symbol.name),
            };
        }
        let Some(prototype) = prototype else {
            return if symbol.name == "main" { Declared::by_name(binary, "main") } else { None };
        };
        // Without a word, clang drops a local function's parameter or a part of one, or replaces it by what it points at.
        // It may also have more registers for its arguments than the ABI has.
        let mut declared = Declared::of(binary, prototype);
        let is_whole = definition?.keeps_parameters && prototype.parameters.iter().all(|it| it.ty.is_scalar());
        declared.parameters.take_if(|it| !is_whole || it.slots.iter().any(|slot| slot.register().is_none()));
        declared.results.take_if(|_| matches!(prototype.result, SourceType::Record(_)));
        declared.parameters.take_if(|_| declared.results.is_none());
        Some(declared)
    }

    pub(super) fn is_given(&self, address: u64) -> bool {
        self.declared.get(&address).is_some_and(|declared| declared.is_given)
    }

    /// Whether the user has given a prototype that cannot be placed, or that the function's code does not agree with.
    pub fn ignores_given(&self, address: u64) -> bool {
        if !self.is_given(address) {
            return false;
        }
        let Some(parameters) = &self.declared[&address].parameters else { return true };
        let is_open = |summary| self.declared_parameters(address, summary).is_none();
        !parameters.is_variadic && self.found.get(&address).is_some_and(is_open)
    }

    /// The prototype of a callee that has no summary.
    pub(super) fn declared_callee(&self, site: &CallSite) -> Option<(&Parameters, &[Slot])> {
        let declared = self.declared.get(&site.callee?)?;
        Some((declared.parameters.as_ref()?, &declared.results.as_ref()?.slots))
    }

    /// The registers that hold all of a function's arguments, where only its name says so.
    pub(super) fn argument_bound(&self, address: u64) -> Option<Registers> {
        self.declared.get(&address)?.bound
    }

    /// A function's own parameters, if its code agrees with them.
    pub(super) fn declared_parameters(&self, address: u64, summary: &Summary) -> Option<&Parameters> {
        let abi = self.abi();
        let declared = self.declared.get(&address)?.parameters.as_ref()?;
        let end = declared.end(abi, self.binary.guest.word_bytes()).max(abi.stack_arguments as u64);
        if declared.is_variadic || summary.frame.variadic.is_some() || summary.frame.incoming > end {
            return None;
        }
        // gcc does not note another convention, which shows in the code reading other registers in place of these.
        let integers = Registers::of(abi.integer_arguments);
        let own = registers(&declared.slots) & integers;
        let read = summary.surely_reads & integers;
        if !own.is_empty() && !read.is_empty() && !read.intersects(own) {
            return None;
        }
        // Nor does clang, which has other float registers for a local function where they share places with integers.
        let is_local = self.code[&address].symbol.binding == Binding::Local;
        let has_float = declared.slots.iter().any(|slot| matches!(slot.kind, Kind::Single | Kind::Double));
        if is_local
            && abi.floats_take_integer_places
            && (has_float || summary.surely_reads.intersects(abi.float_registers))
            && !summary.frame.is_unoptimized
        {
            return None;
        }
        Some(declared)
    }

    /// The offset from the stack pointer on entry at which those end.
    pub(super) fn declared_end(&self, address: u64, summary: &Summary) -> Option<u64> {
        Some(self.declared_parameters(address, summary)?.end(self.abi(), self.binary.guest.word_bytes()))
    }

    /// Its results, if no caller reads another.
    pub(super) fn declared_results(&self, address: u64, summary: &Summary) -> Option<&[Slot]> {
        let declared = self.declared.get(&address)?.results.as_ref()?;
        if declared.is_in_memory && self.declared_parameters(address, summary).is_none() {
            return None;
        }
        let is_local = self.code[&address].symbol.binding == Binding::Local;
        let others = summary.surely_demanded - self.abi().upper_halves - registers(&declared.slots);
        if is_local && !others.is_empty() { None } else { Some(&declared.slots) }
    }
}
