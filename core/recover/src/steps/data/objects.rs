//! The globals that stand for a binary's data.
//!
//! A section is one global, with its symbols as offsets. Only if every reference stays within its symbol is each
//! symbol a global of its own: gcc reaches several arrays from one anchor. A string that a linker may move by itself is
//! a global of its own too.

use super::joints::Joints;
use crate::plan::Recovery;
use liftlab_ir::{Align, BinaryOp, CastOp, ConstData, ConstExpr, Editor, Flags, Global, GlobalData, GlobalKind};
use liftlab_ir::{Linkage, Op, Type, TypeData, Value};
use liftlab_lift::Function;
use liftlab_lift::state::{declare, global_name, linkage};
use liftlab_load::{Binary, Binding, Container, DataRelocation, Reference, Section, SectionKind, Symbol, SymbolKind};
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

pub(super) struct Objects<'a> {
    binary: &'a Binary,
    guesses: bool,
    /// The places of words that only look like addresses.
    numbers: &'a BTreeSet<u64>,
    /// Functions, imports and data, by the address at which they start.
    globals: BTreeMap<u64, Global>,
    /// Libraries' variables that lie in the file's own sections, by address.
    copies: BTreeMap<u64, Global>,
    /// The indices of the sections that cannot be split into their symbols.
    whole: BTreeSet<usize>,
    /// The starts of the sections from which something reaches further by a label there, or by the section's own
    /// symbol. Nothing says which.
    unclear: BTreeSet<u64>,
    /// Strings, by their start. In a linked file they are copies, and may begin where a section does.
    strings: BTreeMap<u64, Global>,
    pub joints: Joints,
    /// The globals of joined sections, by their start.
    joined: BTreeMap<u64, Global>,
    /// The address and the size of each section in those, likewise.
    pub joined_sections: BTreeMap<u64, Vec<(u64, u64)>>,
    /// For each function that has been asked about, where its instructions lie.
    labels: BTreeMap<u64, BTreeSet<u64>>,
    /// Data that has no initializer yet, with its start and the bytes that it holds. The rest is padding.
    pending: Vec<(Global, u64, Vec<Range<u64>>)>,
}

impl<'a> Objects<'a> {
    pub fn new(recovery: &'a Recovery, joints: Joints) -> Objects<'a> {
        let binary = recovery.binary;
        let references = binary.references.values().chain(binary.data_relocations.values().map(|word| &word.to));
        let is_unclear = |it: &&Reference| it.target != it.symbol && !binary.symbols_at(it.symbol).is_empty();
        let unclear = references.clone().filter(is_unclear).map(|reference| reference.symbol).collect();
        let straying = references.filter(|reference| !reference.within_symbol);
        let mut whole: BTreeSet<usize> =
            straying.filter_map(|reference| binary.section_meant_by(reference.symbol)).collect();
        whole
            .extend((0..binary.sections.len()).filter(|&index| !has_separate_symbols(binary, &binary.sections[index])));
        Objects {
            binary,
            numbers: &recovery.summaries.numbers.in_data,
            globals: recovery.lifted.globals.clone(),
            guesses: recovery.guesses(),
            copies: BTreeMap::new(),
            whole,
            unclear,
            strings: BTreeMap::new(),
            joints,
            joined: BTreeMap::new(),
            joined_sections: BTreeMap::new(),
            labels: BTreeMap::new(),
            pending: Vec::new(),
        }
    }

    /// The global that a reference points into, and the address at which it starts. A label inside a function has
    /// none, and neither has anything in pasted code.
    pub fn containing(&mut self, edit: &mut Editor, reference: Reference) -> Option<(Global, u64)> {
        let binary = self.binary;
        if matches!(binary.container, Container::Raw | Container::Listing) {
            return None;
        }
        if let Some((&start, copy)) = binary.copies.range(..=reference.symbol).next_back()
            && reference.symbol - start < copy.size
        {
            return Some((*self.copies.entry(start).or_insert_with(|| declare_data(edit, copy)), start));
        }
        let is_data = binary.symbols_at(reference.symbol).iter().any(|symbol| symbol.kind == SymbolKind::Object);
        let start = if let Some(import) = binary.import_at(reference.symbol) {
            let is_ifunc = binary.ifuncs.values().any(|&address| address == import.address);
            let declared = || if is_ifunc { declare(edit, binary, import.address) } else { declare_data(edit, import) };
            self.globals.entry(import.address).or_insert_with(declared);
            import.address
        } else if binary.is_code(reference.symbol) && !is_data {
            let start = reference.target;
            if binary.function_at(start).is_none() && !self.globals.contains_key(&start) && self.is_label(start) {
                return None;
            }
            self.globals.entry(start).or_insert_with(|| declare(edit, binary, start));
            start
        } else if let Some(bytes) = self.string_at(reference) {
            return Some(self.string(edit, bytes));
        } else {
            return self.data(edit, reference.symbol);
        };
        Some((self.globals[&start], start))
    }

    /// Otherwise it begins a function of which a stripped file has no record.
    fn is_label(&mut self, address: u64) -> bool {
        let binary = self.binary;
        let Some(around) = binary.function_around(address) else {
            return binary.container == Container::Relocatable || binary.cold_part_around(address).is_some();
        };
        if binary.container == Container::Relocatable || binary.symbols_at(around.address).iter().any(|it| it.size > 0)
        {
            return true;
        }
        let labels = self.labels.entry(around.address).or_insert_with(|| {
            Function::discover(binary, around).instructions().map(|instruction| instruction.address).collect()
        });
        labels.contains(&address)
    }

    fn string_at(&self, reference: Reference) -> Option<Range<u64>> {
        let section = self.binary.section_at(reference.symbol)?;
        if self.unclear.contains(&section.address) { None } else { string_at(self.binary, reference) }
    }

    pub fn string(&mut self, edit: &mut Editor, bytes: Range<u64>) -> (Global, u64) {
        let global = *self.strings.entry(bytes.start).or_insert_with(|| {
            let section = self.binary.section_at(bytes.start).expect("the string is in one");
            let mut data = GlobalData::variable(Type::I8, None, true);
            data.linkage = Linkage::Internal;
            data.align = Align::new(section.alignment).map(|align| align.at_offset(bytes.start - section.address));
            let global = edit.add_global("str", data);
            self.pending.push((global, bytes.start, vec![bytes.clone()]));
            global
        });
        (global, bytes.start)
    }

    /// The same for an address that is known to mean the file's own data.
    pub fn data(&mut self, edit: &mut Editor, address: u64) -> Option<(Global, u64)> {
        let index = self.binary.section_meant_by(address)?;
        if let Some(sections) = self.joints.run_around(self.binary, index) {
            return Some(self.join(edit, &sections));
        }
        let section = &self.binary.sections[index];
        let own_symbol = self.binary.symbols_at(address).iter().find(|symbol| symbol.size > 0);
        let is_split = !self.whole.contains(&index) || section.kind == SectionKind::Code;
        let symbol = if is_split { own_symbol } else { None };
        let spanning = || self.binary.symbols_at(section.address).iter().find(|symbol| symbol.size == section.size);
        let symbol = symbol.or_else(spanning).filter(|symbol| symbol.size <= section.end() - symbol.address);
        let (start, size) = symbol.map_or((section.address, section.size), |symbol| (symbol.address, symbol.size));
        let global = *self.globals.entry(start).or_insert_with(|| {
            let mut data = GlobalData::variable(Type::I8, None, section.kind != SectionKind::Data);
            data.linkage = symbol.map_or(Linkage::Internal, |symbol| linkage(symbol.binding));
            data.align = Align::new(section.alignment).map(|align| align.at_offset(start - section.address));
            if self.binary.is_thread_block(section) {
                data.qualifiers.push(edit.make_symbol("thread_local"));
            }
            if self.binary.is_named_by_program(section) {
                data.properties.push(("section", Some(edit.make_symbol(&section.name))));
            }
            // Named like a section, a global would clash with that section's own symbol.
            let name = symbol.map_or(format!("section{}", section.name), |symbol| global_name(&symbol.name));
            let global = edit.add_global(&name, data);
            self.pending.push((global, start, Vec::from_iter(std::iter::once(start..start + size))));
            global
        });
        Some((global, start))
    }

    /// One global for several sections. It begins early enough for each of them to be aligned.
    fn join(&mut self, edit: &mut Editor, sections: &[&Section]) -> (Global, u64) {
        let alignment = sections.iter().map(|section| section.alignment).fold(1, u64::max);
        let first = sections[0].address;
        let start = first - first % alignment;
        let global = *self.joined.entry(start).or_insert_with(|| {
            let is_constant = sections.iter().all(|section| section.kind != SectionKind::Data);
            let mut data = GlobalData::variable(Type::I8, None, is_constant);
            data.linkage = Linkage::Internal;
            data.align = Align::new(alignment);
            // A library has a dozen.
            let names: String = match sections {
                [first, _, _, .., last] => format!("{}.to{}", first.name, last.name),
                _ => sections.iter().map(|section| &*section.name).collect(),
            };
            let global = edit.add_global(&format!("section{names}"), data);
            self.joined_sections.insert(start, sections.iter().map(|it| (it.address, it.size)).collect());
            self.pending.push((global, start, sections.iter().map(|it| it.address..it.end()).collect()));
            global
        });
        (global, start)
    }

    /// Each global with the address at which it starts.
    pub fn placed(&self) -> Vec<(Global, u64)> {
        self.globals.iter().chain(&self.strings).chain(&self.joined).map(|(&start, &global)| (global, start)).collect()
    }

    /// What stands for an address in no section, such as that of the file's header. As a number it would be wrong
    /// wherever the module is linked.
    pub fn unknown(&mut self, edit: &mut Editor, address: u64) -> Global {
        let name = format!("address_{address:x}");
        let import = Symbol { name, address, size: 0, kind: SymbolKind::Import, binding: Binding::Global };
        edit.find_global(&import.name).unwrap_or_else(|| declare_data(edit, &import))
    }

    /// Another file's thread-local variable.
    pub fn thread_local_import(&mut self, edit: &mut Editor, address: u64) -> Global {
        *self.globals.entry(address).or_insert_with(|| {
            let global = declare_data(edit, self.binary.import_at(address).expect("the slot is an import's"));
            let qualifier = edit.make_symbol("thread_local");
            edit.update_global(global, |data| data.qualifiers.push(qualifier));
            global
        })
    }

    /// Gives all data its contents, which may bring in more data. Where those are not all known, it is only declared, and
    /// this says why.
    pub fn initialize(&mut self, edit: &mut Editor) -> Vec<String> {
        let mut problems = Vec::new();
        while let Some((global, start, pieces)) = self.pending.pop() {
            let end = pieces.last().map_or(start, |last| last.end);
            if let Some((at, why)) = pieces.iter().find_map(|bytes| self.first_unknown_word(bytes.clone())) {
                problems.push(format!(
                    "the data at {at:#x} is incomplete, so {} is only declared: {why}",
                    edit.show(global)
                ));
                let ty = edit.make_type(TypeData::Array { element: Type::I8, length: end - start });
                edit.update_global(global, |data| {
                    data.ty = ty;
                    data.linkage = Linkage::External;
                });
                continue;
            }
            let contents = self.contents(edit, start, pieces);
            let ty = edit.type_of(contents);
            edit.update_global(global, |data| {
                data.ty = ty;
                if let GlobalKind::Variable { initializer, .. } = &mut data.kind {
                    *initializer = Some(contents);
                }
            });
        }
        problems
    }

    /// Its place, and why it is not known.
    fn first_unknown_word(&self, bytes: Range<u64>) -> Option<(u64, String)> {
        let binary = self.binary;
        if let Some((&at, why)) = binary.unrelocated.range(bytes.clone()).next() {
            return Some((at, why.to_string()));
        }
        for (&at, word) in binary.data_relocations.range(bytes).filter(|_| !self.guesses) {
            if binary.is_shared_end(word.to.target) && !binary.is_got_slot(at) && !self.numbers.contains(&at) {
                let name = binary.copies[&word.to.target].name.escape_debug();
                return Some((at, format!("it may point at {name} or at the end of the array before it")));
            }
        }
        None
    }

    fn contents(&mut self, edit: &mut Editor, start: u64, pieces: Vec<Range<u64>>) -> Value {
        let mut parts = Vec::new();
        let mut done = start;
        for bytes in pieces {
            if bytes.start > done {
                let ty = edit.make_type(TypeData::Array { element: Type::I8, length: bytes.start - done });
                parts.push(edit.zero(ty));
            }
            done = bytes.end;
            self.add_piece(edit, bytes, &mut parts);
        }
        if let [only] = parts[..] {
            return only;
        }
        let fields = parts.iter().map(|&part| edit.type_of(part)).collect();
        let ty = edit.make_type(TypeData::Struct { fields, packed: true });
        edit.make_constant(ty, ConstData::Aggregate(parts.into()))
    }

    /// Runs of bytes, with a constant between them for each relocation.
    fn add_piece(&mut self, edit: &mut Editor, Range { start, end }: Range<u64>, parts: &mut Vec<Value>) {
        let mut done = start;
        for (&place, word) in self.binary.data_relocations.range(start..end) {
            let fits = done <= place && place + word.size as u64 <= end;
            if fits
                && !self.numbers.contains(&place)
                && let Some(value) = self.relocated(edit, word)
            {
                self.add_bytes(edit, done..place, parts);
                parts.push(value);
                done = place + word.size as u64;
            }
        }
        self.add_bytes(edit, done..end, parts);
    }

    fn add_bytes(&self, edit: &mut Editor, Range { start, end }: Range<u64>, parts: &mut Vec<Value>) {
        if start < end {
            parts.push(self.bytes(edit, start, end));
        }
    }

    fn bytes(&self, edit: &mut Editor, start: u64, end: u64) -> Value {
        let ty = edit.make_type(TypeData::Array { element: Type::I8, length: end - start });
        let bytes = usize::try_from(end - start).ok().and_then(|size| self.binary.bytes_from(start).get(..size));
        match bytes.filter(|bytes| bytes.iter().any(|&byte| byte != 0)) {
            Some(bytes) => edit.make_constant(ty, ConstData::Bytes(bytes.into())),
            None => edit.zero(ty),
        }
    }

    pub fn pointer(&mut self, edit: &mut Editor, reference: Reference) -> Option<Value> {
        let (global, start) = self.containing(edit, reference)?;
        if reference.target == start {
            return Some(global.into());
        }
        let word = edit.int_type(self.binary.guest.isa.bits.into());
        let offset = edit.int(word, reference.target.wrapping_sub(start) as i64);
        Some(expression(edit, Op::Gep(Type::I8), Type::PTR, &[global.into(), offset]))
    }

    fn relocated(&mut self, edit: &mut Editor, word: &DataRelocation) -> Option<Value> {
        let pointer = self.pointer(edit, word.to)?;
        let full = edit.int_type(self.binary.guest.isa.bits.into());
        let stored = edit.int_type(8 * word.size as u32);
        let Some(base) = word.minus else {
            return Some(if stored == full {
                pointer
            } else {
                expression(edit, Op::Cast(CastOp::PtrToInt), stored, &[pointer])
            });
        };
        let base = self.pointer(edit, Reference::to(base))?;
        let ends = [pointer, base].map(|end| expression(edit, Op::Cast(CastOp::PtrToInt), full, &[end]));
        let distance = expression(edit, Op::Binary(BinaryOp::Sub), full, &ends);
        match (word.size as u64).cmp(&self.binary.guest.word_bytes()) {
            Ordering::Less => Some(expression(edit, Op::Cast(CastOp::Trunc), stored, &[distance])),
            Ordering::Equal => Some(distance),
            Ordering::Greater => None,
        }
    }
}

fn expression(edit: &mut Editor, op: Op, ty: Type, operands: &[Value]) -> Value {
    let expression = ConstExpr { op, flags: Flags::empty(), operands: operands.into(), in_range: None };
    edit.make_constant(ty, ConstData::Expr(Box::new(expression)))
}

fn has_separate_symbols(binary: &Binary, section: &Section) -> bool {
    let symbols = binary.symbols_in(section.address, section.end());
    let is_apart = |pair: &[Symbol]| pair[0].address.saturating_add(pair[0].size) <= pair[1].address;
    binary.container == Container::Relocatable
        && !binary.is_thread_block(section)
        && !binary.is_named_by_program(section)
        && !symbols.is_empty()
        && symbols.iter().all(|symbol| symbol.size > 0)
        && symbols.windows(2).all(is_apart)
}

/// An import that is never called. Nothing says what it is.
fn declare_data(edit: &mut Editor, import: &Symbol) -> Global {
    let ty = edit.make_type(TypeData::Array { element: Type::I8, length: 0 });
    let linkage = if import.binding == Binding::Weak { Linkage::ExternWeak } else { Linkage::External };
    edit.add_global(&global_name(&import.name), GlobalData { linkage, ..GlobalData::variable(ty, None, false) })
}

/// The string that a reference is to, in a section whose strings a linker merges.
fn string_at(binary: &Binary, reference: Reference) -> Option<Range<u64>> {
    let section = binary.section_at(reference.symbol)?;
    let is_merged = section.name.starts_with(".rodata") && section.name.contains(".str1.");
    if binary.container != Container::Relocatable || !is_merged {
        return None;
    }
    // A linker goes by the symbol, or by the target where the symbol is the section's own.
    let is_inside = (section.address..section.end()).contains(&reference.target);
    let is_of_section = reference.symbol == section.address && is_inside;
    let at = ((if is_of_section { reference.target } else { reference.symbol }) - section.address) as usize;
    let start = section.bytes.get(..at)?.iter().rposition(|&byte| byte == 0).map_or(0, |before| before + 1);
    let end = at + section.bytes[at..].iter().position(|&byte| byte == 0)? + 1;
    Some(section.address + start as u64..section.address + end as u64)
}
