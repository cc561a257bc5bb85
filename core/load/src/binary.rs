//! A loaded binary, whatever container it came in.

use crate::{LoadError, Threads};
use liftlab_machine::{Guest, Image, Platform, Register};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

#[derive(Debug)]
pub struct Binary {
    pub guest: &'static Guest,
    pub container: Container,
    /// Such as `ELF`. Pasted code has none.
    pub(crate) format: &'static str,
    /// In order of address, and disjoint. Relocations have been applied.
    pub sections: Vec<Section>,
    /// In order of address. Imports have addresses of their own, outside every section.
    pub symbols: Vec<Symbol>,
    /// In order of address, one for each address.
    pub functions: Vec<FunctionSymbol>,
    /// By its start, the size of each part that the unwind tables show to be split off some function.
    pub(crate) cold_parts: BTreeMap<u64, u64>,
    /// The names of the imports that are shown to come from the C library.
    pub from_c_library: BTreeSet<String>,
    pub handlers: crate::Handlers,
    pub entry: Option<u64>,
    /// What was assumed while reading, for the user.
    pub notes: Vec<String>,
    /// Whether the input itself names no guest, or several.
    pub is_guest_open: bool,
    pub debug: crate::debug::DebugInfo,
    /// A listing's text has the guest's instructions, so the bytes need not look like a whole function.
    pub is_guest_spelt_out: bool,
    /// It was pasted without its relocations, so an instruction that seems to wait for a linker has no meaning.
    pub may_be_unlinked: bool,
    /// It may be pasted from an object file and shows no relocation, so even a plain zero may stand for an address.
    pub may_hide_relocations: bool,
    /// It is a listing of words, which would be the same for the guest's twin of the other byte order.
    pub is_byte_order_open: bool,
    pub hard_float: bool,
    pub threads: Threads,
    /// It is linked, and other files use its names.
    pub is_library: bool,
    /// It is a PE file that starts a process, and no DLL.
    pub is_program: bool,
    /// The function that runs before the listed constructors, and the one after the listed destructors.
    pub initializer: Option<u64>,
    pub finalizer: Option<u64>,
    /// By their address, the variables of libraries for which an executable has made room.
    pub copies: BTreeMap<u64, Symbol>,
    /// By its address, the alignment of code that only a linker will align.
    pub alignments: BTreeMap<u64, u64>,
    /// What the guest's global pointer holds, in a linked file that says so.
    pub global_pointer: Option<u64>,
    /// By the address of an instruction that makes an address, or the upper part of one.
    pub references: BTreeMap<u64, Reference>,
    /// By the address of a jump through a register, the function that a relocation says it goes to.
    pub stated_callees: BTreeMap<u64, u64>,
    pub data_relocations: BTreeMap<u64, DataRelocation>,
    /// The places among those which no relocation names: their words only look like addresses.
    pub seeming_pointers: BTreeSet<u64>,
    /// The place of each relocation, in an executable at fixed addresses for which the linker was told to keep them.
    pub kept_relocations: Option<BTreeSet<u64>>,
    /// Places whose bytes are not what a linker would put there, and why.
    pub unrelocated: BTreeMap<u64, String>,
    /// By the address of its resolver, the address that stands for each ifunc. Its symbols are imports.
    pub ifuncs: BTreeMap<u64, u64>,
    /// By its address.
    pub helpers: BTreeMap<u64, Helper>,
}

/// A routine of the system that compilers call in a way of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Helper {
    /// Stops the program unless a pointer leads to a function, and changes no argument.
    GuardCheck,
    /// The same, and then goes on in that function. The pointer is in this register.
    GuardDispatch(Register),
    /// `__tls_get_addr`: the address of a thread-local variable, from the offset in the second word of its argument.
    ThreadAddress,
    /// The function of a descriptor, which it is given in the register of its result. That result is the second word.
    ThreadOffset,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Container {
    Relocatable,
    /// Linked at fixed addresses.
    Executable,
    /// A shared library or a position-independent executable.
    PositionIndependent,
    Raw,
    Listing,
}

#[derive(Clone, Debug)]
pub struct Section {
    pub name: String,
    pub address: u64,
    pub size: u64,
    pub alignment: u64,
    pub kind: SectionKind,
    /// Empty for a section of zeros.
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectionKind {
    Code,
    /// Not written once the program is loaded.
    Constant,
    Data,
    /// The global offset table: constant, and nothing but addresses.
    Got,
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: String,
    pub address: u64,
    pub size: u64,
    pub kind: SymbolKind,
    pub binding: Binding,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Function,
    Object,
    Label,
    Import,
}

/// In the order in which names for one address are preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    Global,
    Weak,
    Local,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionSymbol {
    pub name: String,
    pub address: u64,
    /// The symbol's size, or else the distance to the next function.
    pub size: u64,
    pub binding: Binding,
}

/// An address, with the address of the symbol from which it was reached: `&table[-1]` belongs to `table`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    pub symbol: u64,
    pub target: u64,
    /// The symbol has a size, and the target lies within it.
    pub within_symbol: bool,
}

/// Bytes of data that hold an address, or its distance from another.
#[derive(Clone, Copy, Debug)]
pub struct DataRelocation {
    pub size: usize,
    pub to: Reference,
    pub minus: Option<u64>,
}

impl Reference {
    /// An address that no relocation explains.
    pub fn to(target: u64) -> Reference {
        Reference { symbol: target, target, within_symbol: false }
    }
}

impl FunctionSymbol {
    /// gcc splits the code that seldom runs off a function, and names it so.
    pub fn is_cold_part(&self) -> bool {
        self.name.contains(".cold")
    }

    fn unnamed(address: u64, size: u64) -> FunctionSymbol {
        FunctionSymbol { name: format!("sub_{address:x}"), address, size, binding: Binding::Global }
    }
}

impl Section {
    /// Whether it holds the stubs through which imports are called.
    pub fn holds_stubs(&self) -> bool {
        self.name.starts_with(".plt") || self.name.starts_with("__stub") || self.name == "__auth_stubs"
    }

    /// A section of code for each run of neighbouring pieces. They come in order of address.
    pub(crate) fn of_pieces<'a>(pieces: impl Iterator<Item = (u64, &'a [u8])>) -> Result<Vec<Section>, LoadError> {
        let mut sections: Vec<Section> = Vec::new();
        for (address, bytes) in pieces {
            let size = bytes.len() as u64;
            match sections.last_mut() {
                Some(last) if address < last.end() => return Err(LoadError::Overlap(address)),
                Some(last) if address == last.end() => {
                    last.bytes.extend(bytes);
                    last.size += size;
                }
                _ => {
                    let (name, kind, bytes) = (".text".to_owned(), SectionKind::Code, bytes.to_vec());
                    sections.push(Section { name, address, size, alignment: 1, kind, bytes });
                }
            }
        }
        if sections.is_empty() { Err(LoadError::NoCode) } else { Ok(sections) }
    }

    pub fn end(&self) -> u64 {
        self.address + self.size
    }

    fn bytes_from(&self, address: u64) -> &[u8] {
        usize::try_from(address - self.address).ok().and_then(|start| self.bytes.get(start..)).unwrap_or_default()
    }
}

impl Binary {
    pub(crate) fn new(guest: &'static Guest, container: Container) -> Binary {
        Binary {
            guest,
            container,
            format: "",
            sections: Vec::new(),
            symbols: Vec::new(),
            functions: Vec::new(),
            cold_parts: BTreeMap::new(),
            from_c_library: Default::default(),
            handlers: Default::default(),
            entry: None,
            notes: Vec::new(),
            is_guest_open: container == Container::Raw,
            debug: Default::default(),
            is_guest_spelt_out: false,
            may_be_unlinked: false,
            may_hide_relocations: false,
            seeming_pointers: BTreeSet::new(),
            kept_relocations: None,
            is_byte_order_open: false,
            hard_float: true,
            threads: Threads::default(),
            is_library: false,
            is_program: false,
            initializer: None,
            finalizer: None,
            copies: BTreeMap::new(),
            alignments: BTreeMap::new(),
            global_pointer: None,
            references: BTreeMap::new(),
            stated_callees: BTreeMap::new(),
            data_relocations: BTreeMap::new(),
            unrelocated: BTreeMap::new(),
            ifuncs: BTreeMap::new(),
            helpers: BTreeMap::new(),
        }
    }

    /// What kind of input it was.
    pub fn description(&self) -> String {
        match self.container {
            Container::Relocatable => format!("{} object file", self.format),
            Container::Executable => format!("{} executable", self.format),
            Container::PositionIndependent => format!("position-independent {} file", self.format),
            Container::Raw => "raw code".to_owned(),
            Container::Listing => "listing".to_owned(),
        }
    }

    /// Whether the program chose the name of an object file's section, and not the compiler.
    pub fn is_named_by_program(&self, section: &Section) -> bool {
        #[rustfmt::skip]
        const USUAL: [&str; 22] = [
            ".text", ".data", ".rodata", ".bss", ".tdata", ".sdata", ".srodata", ".sbss", ".ldata", ".lrodata", ".lbss",
            ".lit4", ".lit8", ".got", ".init_array", ".fini_array", ".gcc_except_table", ".sframe", ".note", ".MIPS",
            ".reginfo", ".ltext",
        ];
        let is_usual =
            |usual: &&str| section.name.strip_prefix(usual).is_some_and(|it| it.is_empty() || it.starts_with('.'));
        // Constructors are listed anew, and the rest are for the linker's checks.
        #[rustfmt::skip]
        const OF_WINDOWS: [&str; 13] = [
            ".text", ".data", ".rdata", ".bss", ".got", ".CRT$XCU", ".CRT$XTX", ".gfids", ".giats", ".gljmp", ".gehcont",
            ".voltbl", ".rtc",
        ];
        self.container == Container::Relocatable
            && match self.guest.platform {
                Platform::Linux => !USUAL.iter().any(is_usual),
                Platform::Apple => section.name.contains(','),
                Platform::Windows => !OF_WINDOWS.iter().any(|usual| section.name.starts_with(usual)),
            }
    }

    pub fn section_index(&self, address: u64) -> Option<usize> {
        let index = self.sections.partition_point(|section| section.address <= address).checked_sub(1)?;
        (address < self.sections[index].end()).then_some(index)
    }

    pub fn section_at(&self, address: u64) -> Option<&Section> {
        self.section_index(address).map(|index| &self.sections[index])
    }

    /// The bytes from an address to the end of its section.
    pub fn bytes_from(&self, address: u64) -> &[u8] {
        self.section_at(address).map_or(&[], |section| section.bytes_from(address))
    }

    /// The same, or nothing unless the section holds code.
    pub fn code_from(&self, address: u64) -> &[u8] {
        let section = self.section_at(address).filter(|section| section.kind == SectionKind::Code);
        section.map_or(&[], |section| section.bytes_from(address))
    }

    pub fn read_number(&self, address: u64, size: usize) -> Option<u64> {
        Some(self.guest.read_number(self.bytes_from(address).get(..size)?))
    }

    /// The address that a slot of the global offset table holds.
    pub fn got_entry(&self, slot: u64) -> Option<u64> {
        self.section_at(slot).filter(|section| section.kind == SectionKind::Got)?;
        Some(self.data_relocations.get(&slot)?.to.target)
    }

    pub fn is_code(&self, address: u64) -> bool {
        self.section_at(address).is_some_and(|section| section.kind == SectionKind::Code)
    }

    /// Whether a call of this address runs code of the binary's own, and not an import or its stub.
    pub fn has_body(&self, address: u64) -> bool {
        self.is_code(address) && self.import_at(address).is_none()
    }

    pub fn symbols_in(&self, start: u64, end: u64) -> &[Symbol] {
        let rest = &self.symbols[self.symbols.partition_point(|symbol| symbol.address < start)..];
        &rest[..rest.partition_point(|symbol| symbol.address < end)]
    }

    pub fn symbols_at(&self, address: u64) -> &[Symbol] {
        self.symbols_in(address, address.saturating_add(1))
    }

    pub fn import_at(&self, address: u64) -> Option<&Symbol> {
        self.symbols_at(address).iter().find(|symbol| symbol.kind == SymbolKind::Import)
    }

    pub fn function_at(&self, address: u64) -> Option<&FunctionSymbol> {
        let index = self.functions.binary_search_by_key(&address, |function| function.address).ok()?;
        Some(&self.functions[index])
    }

    /// The listed function that an address lies in.
    pub fn function_around(&self, address: u64) -> Option<&FunctionSymbol> {
        let before = self.functions[..self.functions.partition_point(|function| function.address <= address)].last();
        before.filter(|function| address - function.address < function.size)
    }

    /// The code around an address, if gcc may have split it off a function. Without symbols, a cold part that needs
    /// no frame looks like any function.
    pub fn cold_part_around(&self, address: u64) -> Option<Range<u64>> {
        let may_be_cold = |it: &&FunctionSymbol| it.is_cold_part() || self.symbols_at(it.address).is_empty();
        let listed = self.function_around(address).filter(may_be_cold).map(|it| (&it.address, &it.size));
        let parts = self.cold_parts.range(..=address).next_back().into_iter().chain(listed);
        parts.map(|(&start, &size)| start..start.saturating_add(size)).find(|part| part.contains(&address))
    }

    /// The function at any address in code, whether or not a symbol is there.
    pub fn function_from(&self, address: u64) -> Option<FunctionSymbol> {
        let unnamed = || FunctionSymbol::unnamed(address, self.room_for_function(address));
        self.function_at(address).cloned().or_else(|| self.is_code(address).then(unnamed))
    }

    /// The address of the function that the user means by a name, or by `0x` and an address.
    pub fn find_function(&self, name_or_address: &str) -> Option<u64> {
        let listed = self.functions.iter().find(|function| function.name == name_or_address);
        let mut aliases = self.symbols.iter().filter(|symbol| symbol.name == name_or_address);
        listed
            .map(|function| function.address)
            .or_else(|| aliases.find(|symbol| self.is_code(symbol.address)).map(|symbol| symbol.address))
            .or_else(|| u64::from_str_radix(name_or_address.strip_prefix("0x")?, 16).ok())
            .filter(|&address| self.is_code(address))
    }

    pub fn room_for_function(&self, address: u64) -> u64 {
        let next = self.functions.get(self.functions.partition_point(|function| function.address <= address));
        let end = self.section_at(address).map_or(address, Section::end);
        next.map_or(end, |next| next.address.min(end)) - address
    }

    /// The constructors and destructors of a linked file, as starts of functions whose sizes are not known.
    pub(crate) fn constructors(&self) -> Vec<(u64, u64)> {
        let mut starts: Vec<u64> = self.initializer.into_iter().chain(self.finalizer).collect();
        for section in self.sections.iter().filter(|section| matches!(&*section.name, ".init_array" | ".fini_array")) {
            starts.extend(
                section.bytes.chunks_exact(self.guest.word_bytes() as usize).map(|word| self.guest.read_number(word)),
            );
        }
        starts.into_iter().map(|start| (start, 0)).collect()
    }

    /// Lists a function under this name, unless a symbol names it already.
    pub fn name_function(&mut self, address: u64, name: &str) {
        let Some(function) = self.function_from(address).filter(|it| it.name.starts_with("sub_")) else { return };
        let (name, kind) = (name.to_owned(), SymbolKind::Function);
        let symbol = Symbol { name: name.clone(), address, size: function.size, kind, binding: function.binding };
        self.symbols.insert(self.symbols.partition_point(|other| other.address < address), symbol);
        self.functions.retain(|other| other.address != address);
        let index = self.functions.partition_point(|other| other.address < address);
        if let Some(before) = self.functions[..index].last_mut() {
            before.size = before.size.min(address - before.address);
        }
        self.functions.insert(index, FunctionSymbol { name, ..function });
    }

    /// Sorts the symbols, and makes the list of functions from them, the entry point, and other known starts and sizes.
    pub fn list_functions(&mut self, unnamed: &[(u64, u64)]) {
        // A linker's label, such as that for the start of the code, gives way to the function that it falls on.
        let rank = |symbol: &Symbol| (symbol.address, symbol.kind == SymbolKind::Label, symbol.binding);
        self.symbols.sort_by(|a, b| (rank(a), &a.name).cmp(&(rank(b), &b.name)));
        self.symbols.dedup_by(|a, b| a.address == b.address && a.name == b.name);
        let is_function = |symbol: &&Symbol| match symbol.kind {
            SymbolKind::Function => self.is_code(symbol.address),
            SymbolKind::Label => symbol.binding != Binding::Local && self.is_code(symbol.address),
            SymbolKind::Object | SymbolKind::Import => false,
        };
        let mut functions: Vec<FunctionSymbol> = (self.symbols.iter().filter(is_function))
            .map(|s| FunctionSymbol { name: s.name.clone(), address: s.address, size: s.size, binding: s.binding })
            .collect();
        if let Some(address) = self.entry.filter(|&entry| self.is_code(entry)) {
            functions.push(FunctionSymbol { name: "_start".into(), address, size: 0, binding: Binding::Global });
        }
        functions.sort_by_key(|function| function.address);
        functions.dedup_by_key(|function| function.address);
        let is_new = |&&(address, _): &&(u64, u64)| {
            self.section_at(address).is_some_and(|section| section.kind == SectionKind::Code && !section.holds_stubs())
                && functions.binary_search_by_key(&address, |function| function.address).is_err()
        };
        let found: Vec<_> =
            unnamed.iter().filter(is_new).map(|&(at, size)| FunctionSymbol::unnamed(at, size)).collect();
        functions.extend(found);
        functions.sort_by_key(|function| function.address);
        functions.dedup_by_key(|function| function.address);
        self.functions = functions;
        for index in 0..self.functions.len() {
            let FunctionSymbol { address, size, .. } = self.functions[index];
            let in_section = self.bytes_from(address).len() as u64;
            self.functions[index].size = if size == 0 { self.room_for_function(address) } else { size.min(in_section) };
        }
    }
}

impl Image for Binary {
    fn is_relocatable(&self) -> bool {
        self.container == Container::Relocatable
    }

    fn is_import(&self, address: u64) -> bool {
        self.import_at(address).is_some()
    }

    fn section(&self, name: &str) -> Option<(u64, &[u8])> {
        self.sections.iter().find(|section| section.name == name).map(|section| (section.address, &section.bytes[..]))
    }

    fn number_at(&self, address: u64, size: usize) -> Option<u64> {
        self.read_number(address, size)
    }
}
