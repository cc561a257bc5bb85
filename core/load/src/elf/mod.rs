//! ELF files.

mod dynamic;
mod known;

use crate::layout::{Format, Layout};
use crate::{
    Binary, Binding, Container, LoadError, Options, Section, SectionKind, Symbol, SymbolKind, damaged, unwind,
};
use liftlab_machine::{ElfRules, FileFormat, Fixup, Guest, Implicit, Loaded};
use object::read::elf::{Crel, Dyn, ElfFile, ElfSymbolTable, FileHeader, SectionHeader, Sym};
use object::{Endianness, Object, ObjectKind, ObjectSection, ObjectSymbol, ObjectSymbolTable};
use object::{RelocationFlags, RelocationTarget, elf};
use std::collections::BTreeSet;

pub(crate) fn read(bytes: &[u8], options: &Options) -> Result<Binary, LoadError> {
    match bytes.get(4) {
        Some(1) => read_as::<elf::FileHeader32<Endianness>>(bytes, options),
        _ => read_as::<elf::FileHeader64<Endianness>>(bytes, options),
    }
}

fn read_as<Elf: FileHeader<Endian = Endianness>>(bytes: &[u8], options: &Options) -> Result<Binary, LoadError> {
    let file = ElfFile::<Elf>::parse(bytes)?;
    let (guest, rules) = guest_of(&file, options)?;
    let container = match file.kind() {
        ObjectKind::Relocatable => Container::Relocatable,
        ObjectKind::Dynamic => Container::PositionIndependent,
        ObjectKind::Executable => Container::Executable,
        _ => return Err(damaged("it is no object file, executable or library")),
    };
    let flags = file.elf_header().e_flags(file.endian()).0;
    if let Some(variant) = (rules.other_variant)(flags) {
        return Err(options.unknown_machine(variant));
    }
    known::check(&file)?;
    let mut layout = Layout::new(&file, bytes.len(), Binary::new(guest, container), options)?;
    let (fixups, starts) = if layout.is_relocatable() {
        (layout.static_fixups()?, Vec::new())
    } else {
        layout.find_entry_and_global_pointer();
        layout.follow_dynamic_tags()?;
        if container == Container::Executable {
            layout.find_kept_relocations();
        }
        let unwound = layout.unwound().unwrap_or_default();
        layout.binary.cold_parts = unwound.cold_parts.into_iter().collect();
        (layout.dynamic_fixups()?, unwound.functions)
    };
    layout.binary.debug = crate::debug_sections::read(&layout);
    let mut binary = layout.finish(fixups, &starts)?;
    binary.hard_float = (rules.has_hard_float)(flags, &binary);
    Ok(binary)
}

fn guest_of<Elf: FileHeader>(file: &ElfFile<Elf>, options: &Options) -> Result<(&'static Guest, ElfRules), LoadError> {
    let machine = file.elf_header().e_machine(file.endian()).0;
    let bits = if file.is_64() { 64 } else { 32 };
    for &guest in options.guests {
        if let FileFormat::Elf(rules) = guest.objects.format
            && rules.machine == machine
            && guest.isa.bits == bits
            && guest.isa.big_endian != file.is_little_endian()
        {
            return Ok((guest, rules));
        }
    }
    Err(options.unknown_elf_machine(machine))
}

impl<'a, Elf: FileHeader> Format<'a> for ElfFile<'a, Elf> {
    fn kind_of(&self, section: &Self::Section<'_>, name: &str) -> Option<SectionKind> {
        let flags = section.elf_section_header().sh_flags(self.endian());
        let has = |flag: elf::SectionFlags| flags.0 & flag.0 != 0;
        let holds_handlers = |section: Self::Section<'_>| section.name().is_ok_and(|it| it.contains("gcc_except_tab"));
        if !has(elf::SHF_ALLOC) || has(elf::SHF_TLS) || (name == ".eh_frame" && !self.sections().any(holds_handlers)) {
            return None;
        }
        Some(match name {
            _ if has(elf::SHF_EXECINSTR) => SectionKind::Code,
            ".got" | ".got.plt" => SectionKind::Got,
            _ if !has(elf::SHF_WRITE) || name.starts_with(".data.rel.ro") => SectionKind::Constant,
            _ => SectionKind::Data,
        })
    }

    fn is_thread_local(&self, section: &Self::Section<'_>) -> bool {
        let both = elf::SHF_ALLOC.0 | elf::SHF_TLS.0;
        section.elf_section_header().sh_flags(self.endian()).0 & both == both
    }

    fn common_alignment(entry: &Self::Symbol<'_>) -> u64 {
        entry.elf_symbol().st_value(entry.endian()).into()
    }

    fn is_ifunc(&self, entry: &Self::Symbol<'_>) -> bool {
        entry.elf_symbol().st_type() == elf::STT_GNU_IFUNC && !entry.is_undefined()
    }

    /// C++ marks a variable of which every file may have a copy as unique.
    fn refine(&self, entry: &Self::Symbol<'_>, symbol: &mut Symbol) {
        if entry.elf_symbol().st_bind() == elf::STB_GNU_UNIQUE {
            symbol.binding = Binding::Weak;
        }
    }

    /// A linked file's table may append a version.
    fn plain_name(spelling: &str) -> &str {
        spelling.split('@').next().unwrap_or_default()
    }
}

impl<'a: 'f, 'f, Elf: FileHeader> Layout<'f, ElfFile<'a, Elf>> {
    fn rules(&self) -> ElfRules {
        let FileFormat::Elf(rules) = self.binary.guest.objects.format else {
            unreachable!("the format chose the guest")
        };
        rules
    }

    fn implicit(&self) -> Option<Implicit> {
        self.rules().implicit
    }

    fn static_fixups(&mut self) -> Result<Vec<Fixup>, LoadError> {
        let mut fixups = Vec::new();
        for (_, place, relocation) in self.relocations()? {
            let RelocationFlags::Elf { r_type } = relocation.flags() else { continue };
            let r_sym = if let RelocationTarget::Symbol(index) = relocation.target() { index.0 as u32 } else { 0 };
            let entry = Crel { r_offset: place, r_sym, r_type, r_addend: relocation.addend() };
            fixups.extend(self.fixup(entry, self.file.symbol_table())?);
        }
        if let Some(implicit) = self.implicit() {
            (implicit.read_addends)(&self.binary, &mut fixups);
        }
        Ok(fixups)
    }

    fn find_entry_and_global_pointer(&mut self) {
        let name = self.binary.guest.abi.global_pointer.map(|(_, name)| name);
        let symbol = self.binary.symbols.iter().find(|s| Some(&*s.name) == name && s.kind != SymbolKind::Import);
        self.binary.global_pointer = symbol.map(|symbol| symbol.address);
        self.binary.entry = (self.file.entry() != 0).then(|| self.base.wrapping_add(self.file.entry()));
    }

    /// `--emit-relocs` keeps them all, and nothing else leaves any for code.
    fn find_kept_relocations(&mut self) {
        let loaded = self.file.sections().filter(|section| section.address() != 0);
        let places: BTreeSet<u64> = loaded.flat_map(|section| section.relocations()).map(|(place, _)| place).collect();
        let is_in_code = |place: &u64| {
            let holds = |section: &Section| (section.address..section.end()).contains(place);
            self.binary.sections.iter().any(|section| section.kind == SectionKind::Code && holds(section))
        };
        if places.iter().any(is_in_code) {
            self.binary.kept_relocations = Some(places);
        }
    }

    fn follow_dynamic_tags(&mut self) -> Result<(), LoadError> {
        let endian = self.file.endian();
        let Some((entries, _)) = self.file.elf_section_table().dynamic(endian, self.file.data())? else {
            return Ok(());
        };
        let value = |tag| entries.iter().find(|entry| entry.d_tag(endian) == tag).map(|entry| entry.val(endian));
        self.binary.initializer = value(elf::DT_INIT).map(|offset| self.base.wrapping_add(offset));
        self.binary.finalizer = value(elf::DT_FINI).map(|offset| self.base.wrapping_add(offset));
        // Only an executable has the tag in which a debugger finds the libraries.
        self.binary.is_library = value(elf::DT_DEBUG).is_none();
        Ok(())
    }

    fn dynamic_fixups(&mut self) -> Result<Vec<Fixup>, LoadError> {
        let (file, mut fixups) = (self.file, Vec::new());
        let relocations = dynamic::read(file)?;
        for entry in relocations.plain {
            let r_offset = self.loaded_place(entry.r_offset);
            fixups.extend(self.fixup(Crel { r_offset, ..entry }, file.dynamic_symbol_table())?);
        }
        if let Some(implicit) = self.implicit() {
            (implicit.read_addends)(&self.binary, &mut fixups);
            // The table's first symbol, which stands for none, is not listed.
            let mut symbols = vec![None];
            symbols.extend(file.dynamic_symbols().map(|symbol| self.address_of(&symbol)));
            let loaded = Loaded { base: self.base, dynamic_symbols: &symbols };
            if let Some((global_pointer, implied)) = (implicit.implied_fixups)(&self.binary, loaded) {
                self.binary.global_pointer.get_or_insert(global_pointer);
                fixups.extend(implied);
            }
        }
        let word = self.binary.guest.word_bytes() as usize;
        for place in relocations.relative.into_iter().map(|offset| self.loaded_place(offset)) {
            let stored = self.binary.read_number(place, word).unwrap_or(0);
            fixups.push(self.pointer(place, self.base.wrapping_add(stored), 0));
        }
        for fixup in &fixups {
            if self.binary.is_code(fixup.place) && fixup.kind != self.binary.guest.objects.pointer.0 {
                self.spoil(fixup.place, "it is patched as the file is loaded");
            }
        }
        Ok(fixups)
    }

    /// A word that a thread-local variable starts as has moved with its block.
    fn loaded_place(&self, offset: u64) -> u64 {
        let place = self.base.wrapping_add(offset);
        match self.binary.threads.block {
            Some(block) if self.thread_image.contains(&place) => block + (place - self.thread_image.start),
            _ => place,
        }
    }

    fn unwound(&self) -> Option<unwind::Unwound> {
        let section = self.file.section_by_name(".eh_frame")?;
        Some(unwind::read(self.binary.guest, section.data().ok()?, self.base.wrapping_add(section.address())))
    }

    /// The entry's offset is the address of its place.
    fn fixup(&mut self, entry: Crel, table: Option<ElfSymbolTable<'a, 'f, Elf>>) -> Result<Option<Fixup>, LoadError> {
        let mut fixup = Fixup { symbol: self.base, ..Fixup::new(entry.r_type, entry.r_offset, entry.r_addend) };
        if let Some(index) = entry.symbol() {
            let symbol = table.ok_or(damaged("it has relocations but no symbols"))?.symbol_by_index(index)?;
            if let Some(implicit) = self.implicit().filter(|_| symbol.is_local()) {
                fixup.kind = (implicit.kind_against_local)(fixup.kind);
            }
            return self.against(&symbol, fixup);
        }
        if (self.binary.guest.objects.threads.restate)(fixup.kind).is_some() {
            return Ok(Some(Fixup { symbol: self.binary.threads.block.unwrap_or(0), ..fixup }));
        }
        if Some(entry.r_type) == self.rules().resolved {
            let ifunc = self.ifunc(fixup.target())?;
            return Ok(Some(self.pointer(fixup.place, ifunc, 0)));
        }
        if !self.is_relocatable() {
            (fixup.symbol, fixup.addend) = (fixup.target(), 0);
        }
        Ok(Some(fixup))
    }
}
