//! ELF files. An object file is laid out as a linker would: its code, then its imports, then its data.

use super::relocate::{self, Fixup, Got};
use super::{Binary, Binding, Container, LoadError, Options, Section, SectionKind, Symbol, SymbolKind};
use super::{check_guest, checked_end, mips};
use crate::guest::{GUESTS, Guest};
use object::read::elf::{ElfFile, ElfSection, ElfSymbol, FileHeader, SectionHeader};
use object::{Endianness, Object, ObjectKind, ObjectSection, ObjectSymbol, ObjectSymbolTable, Relocation};
use object::{RelocationFlags, RelocationTarget, SymbolSection, elf};
use std::collections::BTreeMap;

/// Kept free after each section and import of an object file, so that an end is never also a beginning.
const GAP: u64 = 16;
const LARGEST_ALIGNMENT: u64 = 1 << 24;

impl From<object::Error> for LoadError {
    fn from(error: object::Error) -> LoadError {
        LoadError::Damaged(error.to_string())
    }
}

fn damaged(what: impl Into<String>) -> LoadError {
    LoadError::Damaged(what.into())
}

pub(super) fn read(bytes: &[u8], options: &Options) -> Result<Binary, LoadError> {
    match bytes.get(4) {
        Some(1) => read_as::<elf::FileHeader32<Endianness>>(bytes, options),
        _ => read_as::<elf::FileHeader64<Endianness>>(bytes, options),
    }
}

fn read_as<Elf: FileHeader<Endian = Endianness>>(bytes: &[u8], options: &Options) -> Result<Binary, LoadError> {
    let file = ElfFile::<Elf>::parse(bytes)?;
    let guest = check_guest(guest_of(&file)?, options)?;
    let container = match file.kind() {
        ObjectKind::Relocatable => Container::Relocatable,
        ObjectKind::Dynamic => Container::PositionIndependent,
        ObjectKind::Executable if options.base.is_none() => Container::Executable,
        ObjectKind::Executable => {
            return Err(LoadError::Base("this executable has fixed addresses and cannot be moved"));
        }
        _ => return Err(damaged("it is no object file, executable or library")),
    };
    let mut binary = Binary::new(guest, container);
    let flags = file.elf_header().e_flags(file.endian()).0;
    binary.hard_float = (guest.has_hard_float)(flags);
    if mips::is_mips(guest) {
        mips::check_flags(flags)?;
    }
    let base = options.base.unwrap_or(0);
    let loader = Loader {
        file: &file,
        binary,
        base,
        free: base,
        bytes_left: bytes.len(),
        placed: BTreeMap::new(),
        given: BTreeMap::new(),
    };
    let mut binary = if container == Container::Relocatable { loader.object_file()? } else { loader.linked_file()? };
    if !binary.sections.iter().any(|section| section.kind == SectionKind::Code) {
        return Err(LoadError::NoCode);
    }
    binary.hard_float &= mips::has_hard_float(&binary);
    binary.list_functions();
    Ok(binary)
}

fn guest_of<Elf: FileHeader>(file: &ElfFile<Elf>) -> Result<&'static Guest, LoadError> {
    let machine = file.elf_header().e_machine(file.endian()).0;
    let bits = if file.is_64() { 64 } else { 32 };
    let fits = |guest: &&Guest| {
        guest.elf_machine == machine && guest.bits == bits && guest.big_endian != file.is_little_endian()
    };
    GUESTS.into_iter().find(fits).ok_or_else(|| LoadError::UnknownMachine(Guest::machine_name(machine)))
}

struct Loader<'a, Elf: FileHeader> {
    file: &'a ElfFile<'a, Elf>,
    binary: Binary,
    base: u64,
    /// The lowest address above everything that has been placed.
    free: u64,
    /// Sections do not share the file's bytes, which bounds what is copied.
    bytes_left: usize,
    /// The addresses of sections, by index.
    placed: BTreeMap<usize, u64>,
    /// The addresses given to imports and common symbols, by name.
    given: BTreeMap<String, u64>,
}

impl<Elf: FileHeader> Loader<'_, Elf> {
    fn object_file(mut self) -> Result<Binary, LoadError> {
        let file = self.file;
        self.load_sections(|kind| kind == SectionKind::Code)?;
        self.place_imports(file.symbols())?;
        self.load_sections(|kind| kind != SectionKind::Code)?;
        self.place_common_symbols()?;
        self.add_symbols(file.symbols())?;

        let mut fixups = Vec::new();
        for section in file.sections() {
            let Some(&start) = self.placed.get(&section.index().0) else { continue };
            for (offset, relocation) in section.relocations() {
                if offset > section.size() {
                    return Err(damaged("a relocation lies outside its section"));
                }
                fixups.extend(self.fixup(start + offset, &relocation, file.symbol_table())?);
            }
        }
        if mips::is_mips(self.binary.guest) {
            mips::read_addends(&self.binary, &mut fixups);
        }
        let got = self.make_got(&fixups)?;
        relocate::apply(&mut self.binary, fixups, &got);
        Ok(self.binary)
    }

    fn linked_file(mut self) -> Result<Binary, LoadError> {
        let file = self.file;
        self.load_sections(|_| true)?;
        self.binary.sections.sort_by_key(|section| section.address);
        if self.binary.sections.windows(2).any(|pair| pair[0].end() > pair[1].address) {
            return Err(damaged("its sections overlap"));
        }
        self.place_imports(file.dynamic_symbols())?;
        self.add_symbols(file.symbols().chain(file.dynamic_symbols()))?;
        let name = self.binary.guest.abi.global_pointer.map(|(_, name)| name);
        let symbol = self.binary.symbols.iter().find(|s| Some(&*s.name) == name && s.kind != SymbolKind::Import);
        self.binary.global_pointer = symbol.map(|symbol| symbol.address);
        self.binary.entry = (file.entry() != 0).then(|| self.base.wrapping_add(file.entry()));

        let mut fixups = Vec::new();
        for (place, relocation) in file.dynamic_relocations().into_iter().flatten() {
            fixups.extend(self.fixup(self.base.wrapping_add(place), &relocation, file.dynamic_symbol_table())?);
        }
        if mips::is_mips(self.binary.guest) {
            mips::read_addends(&self.binary, &mut fixups);
            let symbols: Vec<Option<u64>> = file.dynamic_symbols().map(|symbol| self.address_of(&symbol)).collect();
            // The table's first symbol, which stands for none, is not listed.
            let symbol = |index: u64| *symbols.get(usize::try_from(index.checked_sub(1)?).ok()?)?;
            fixups.extend(mips::implied_fixups(&mut self.binary, self.base, symbol));
        }
        relocate::apply(&mut self.binary, fixups, &Got::new());
        Ok(self.binary)
    }

    fn allocate(&mut self, size: u64, alignment: u64) -> Result<u64, LoadError> {
        let start = self.free.checked_next_multiple_of(alignment).unwrap_or(u64::MAX);
        self.claim(start, size)?;
        Ok(start)
    }

    fn claim(&mut self, start: u64, size: u64) -> Result<(), LoadError> {
        let end = checked_end(self.binary.guest, start, size).ok_or(damaged("it does not fit the address space"))?;
        self.free = self.free.max(end + GAP);
        Ok(())
    }

    /// `None` for a section that the program does not reach by address.
    fn kind_of(&self, section: &ElfSection<Elf>, name: &str) -> Option<SectionKind> {
        let flags = section.elf_section_header().sh_flags(self.file.endian());
        let has = |flag: elf::SectionFlags| flags.0 & flag.0 != 0;
        if !has(elf::SHF_ALLOC) || has(elf::SHF_TLS) || name == ".eh_frame" {
            return None;
        }
        Some(match name {
            _ if has(elf::SHF_EXECINSTR) => SectionKind::Code,
            ".got" | ".got.plt" => SectionKind::Got,
            _ if !has(elf::SHF_WRITE) || name.starts_with(".data.rel.ro") => SectionKind::Constant,
            _ => SectionKind::Data,
        })
    }

    fn load_sections(&mut self, wanted: impl Fn(SectionKind) -> bool) -> Result<(), LoadError> {
        for section in self.file.sections() {
            let name = String::from_utf8_lossy(section.name_bytes()?).into_owned();
            let Some(kind) = self.kind_of(&section, &name).filter(|&kind| wanted(kind)) else { continue };
            let (size, alignment) = (section.size(), section.align().max(1));
            if !alignment.is_power_of_two() || alignment > LARGEST_ALIGNMENT {
                return Err(damaged(format!("section {name:?} has the alignment {alignment}")));
            }
            let bytes = section.data().map_err(|_| damaged(format!("section {name:?} lies outside the file")))?;
            self.bytes_left = self.bytes_left.checked_sub(bytes.len()).ok_or(damaged("its sections overlap"))?;
            if size == 0 || (kind == SectionKind::Code && bytes.is_empty()) {
                continue;
            }
            let address = if self.binary.container == Container::Relocatable {
                self.allocate(size, alignment)?
            } else {
                let address = self.base.saturating_add(section.address());
                self.claim(address, size)?;
                address
            };
            self.placed.insert(section.index().0, address);
            self.binary.sections.push(Section { name, address, size, alignment, kind, bytes: bytes.to_vec() });
        }
        Ok(())
    }

    fn place_imports<'s>(&mut self, symbols: impl Iterator<Item = ElfSymbol<'s, 's, Elf>>) -> Result<(), LoadError> {
        for symbol in symbols.filter(|symbol| symbol.is_undefined()) {
            let address = self.allocate(0, GAP)?;
            self.given.insert(name_of(&symbol)?, address);
        }
        Ok(())
    }

    fn place_common_symbols(&mut self) -> Result<(), LoadError> {
        for symbol in self.file.symbols().filter(|symbol| symbol.is_common()) {
            let (name, size, alignment) = (name_of(&symbol)?, symbol.size().max(1), 16);
            let address = self.allocate(size, alignment)?;
            let (kind, bytes) = (SectionKind::Data, Vec::new());
            self.binary.sections.push(Section { name: format!(".bss.{name}"), address, size, alignment, kind, bytes });
            self.given.insert(name, address);
        }
        Ok(())
    }

    fn address_of(&self, symbol: &ElfSymbol<Elf>) -> Option<u64> {
        match symbol.section() {
            SymbolSection::Undefined | SymbolSection::Common => self.given.get(&name_of(symbol).ok()?).copied(),
            SymbolSection::Section(index) if self.binary.container == Container::Relocatable => {
                Some(self.placed.get(&index.0)?.wrapping_add(symbol.address()))
            }
            _ if self.binary.container == Container::Relocatable => None,
            _ if symbol.kind() == object::SymbolKind::Tls => None,
            _ => Some(self.base.wrapping_add(symbol.address())),
        }
    }

    /// gcc puts an anchor in the middle of what it should reach, even where the section ends before that.
    fn lies_past_its_section(&self, symbol: &ElfSymbol<Elf>) -> bool {
        let section = symbol.section_index().and_then(|index| self.file.section_by_index(index).ok());
        self.binary.container == Container::Relocatable
            && section.is_some_and(|section| symbol.address() > section.size())
    }

    fn add_symbols<'s>(&mut self, symbols: impl Iterator<Item = ElfSymbol<'s, 's, Elf>>) -> Result<(), LoadError> {
        for symbol in symbols {
            let kind = match symbol.kind() {
                _ if symbol.is_undefined() => SymbolKind::Import,
                object::SymbolKind::Section | object::SymbolKind::File => continue,
                object::SymbolKind::Text => SymbolKind::Function,
                object::SymbolKind::Data => SymbolKind::Object,
                _ => SymbolKind::Label,
            };
            let binding = match (symbol.is_weak() || symbol.is_common(), symbol.is_local()) {
                (true, _) => Binding::Weak,
                (_, true) => Binding::Local,
                _ => Binding::Global,
            };
            let name = name_of(&symbol)?;
            // Assemblers mark the start of code and data with `$x` and `$d`, and name their own labels with a space.
            let is_marker = kind == SymbolKind::Label && (name.starts_with('$') || name.ends_with(' '));
            if let Some(address) = self
                .address_of(&symbol)
                .filter(|_| !name.is_empty() && !is_marker && !self.lies_past_its_section(&symbol))
            {
                self.binary.symbols.push(Symbol { name, address, size: symbol.size(), kind, binding });
            }
        }
        self.binary.symbols.sort_by_key(|symbol| symbol.address);
        Ok(())
    }

    fn fixup<'t>(
        &mut self,
        place: u64,
        relocation: &Relocation,
        table: Option<impl ObjectSymbolTable<'t, Symbol = ElfSymbol<'t, 't, Elf>>>,
    ) -> Result<Option<Fixup>, LoadError> {
        let RelocationFlags::Elf { r_type } = relocation.flags() else { return Ok(None) };
        let mut fixup = Fixup { kind: r_type.0, place, symbol: self.base, symbol_size: 0, addend: relocation.addend() };
        if let RelocationTarget::Symbol(index) = relocation.target() {
            let symbol = table.ok_or(damaged("it has relocations but no symbols"))?.symbol_by_index(index)?;
            let Some(address) = self.address_of(&symbol) else {
                let what = if symbol.kind() == object::SymbolKind::Tls { "is thread-local" } else { "has no address" };
                self.binary.unrelocated.insert(place, format!("it refers to {:?}, which {what}", name_of(&symbol)?));
                return Ok(None);
            };
            (fixup.symbol, fixup.symbol_size) = (address, symbol.size());
            if mips::is_mips(self.binary.guest) && symbol.is_local() {
                fixup.kind = mips::kind_against_local(fixup.kind);
            }
            if self.lies_past_its_section(&symbol) {
                let (offset, addend) = (symbol.address(), fixup.addend.wrapping_add_unsigned(symbol.address()));
                fixup = Fixup { symbol: address.wrapping_sub(offset), symbol_size: 0, addend, ..fixup };
            }
        } else if self.binary.container != Container::Relocatable {
            (fixup.symbol, fixup.addend) = (fixup.target(), 0);
        }
        Ok(Some(fixup))
    }

    /// Adds the global offset table that the relocations need, and gives each symbol's slot.
    fn make_got(&mut self, fixups: &[Fixup]) -> Result<Got, LoadError> {
        let guest = self.binary.guest;
        let entry = |fixup: &Fixup| Some(((fixup.symbol, (guest.got_entry)(fixup)?), 0));
        let mut slots: Got = fixups.iter().filter_map(entry).collect();
        let is_global_pointer = mips::is_mips(guest);
        if !slots.is_empty() || is_global_pointer {
            let alignment = guest.word_bytes();
            let size = slots.len().max(1) as u64 * alignment;
            let address = self.allocate(size, alignment)?;
            for (slot, index) in slots.values_mut().zip(0..) {
                *slot = address + index * alignment;
            }
            self.binary.global_pointer = is_global_pointer.then_some(address);
            let (name, kind, bytes) = (".got".to_owned(), SectionKind::Got, vec![0; size as usize]);
            self.binary.sections.push(Section { name, address, size, alignment, kind, bytes });
        }
        Ok(slots)
    }
}

/// Without the version that a linked file's table may append after an `@`.
fn name_of<Elf: FileHeader>(symbol: &ElfSymbol<Elf>) -> Result<String, LoadError> {
    let name = String::from_utf8_lossy(symbol.name_bytes()?);
    Ok(name.split('@').next().unwrap_or_default().to_owned())
}
