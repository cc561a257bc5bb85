//! An executable at fixed addresses has no relocations, so any number that falls in one of its sections may be an address.

use crate::{Binary, Container, DataRelocation, Reference, Section, SectionKind, Symbol};

impl Section {
    /// Whether only the system reads it, so that a number which falls in it does so by chance.
    pub fn is_for_the_system(&self) -> bool {
        const PREFIXES: [&str; 9] =
            [".interp", ".note", ".dyn", ".gnu.", ".hash", ".rel", ".eh_frame", ".MIPS.", ".reginfo"];
        PREFIXES.iter().any(|prefix| self.name.starts_with(prefix))
    }
}

impl Binary {
    /// The index of the section that an address lies in, or else at the end of. Where the end of variables is the start of
    /// a table of the system's, a program means the first.
    pub fn section_meant_by(&self, address: u64) -> Option<usize> {
        let inside = self.section_index(address);
        let before = self.section_index(address.wrapping_sub(1));
        let holds_variables = |&index: &usize| {
            let section = &self.sections[index];
            matches!(section.kind, SectionKind::Data | SectionKind::Constant) && !section.is_for_the_system()
        };
        let is_code = inside.is_some_and(|index| self.sections[index].kind == SectionKind::Code);
        if is_code {
            return inside;
        }
        inside.filter(holds_variables).or(before.filter(holds_variables)).or(inside).or(before)
    }

    /// Whether the loader copies a library's variable, such as `stdout`, to just where the arrays of a section may end.
    pub fn is_shared_end(&self, address: u64) -> bool {
        if !self.copies.contains_key(&address) {
            return false;
        }
        let Some(before) = self.section_at(address.wrapping_sub(1)) else { return false };
        // The start-up code and C++'s exceptions each add a word that no program counts from.
        let last_word = self.symbols_at(address.wrapping_sub(self.guest.word_bytes()));
        let is_runtimes = |symbol: &Symbol| symbol.name == "__dso_handle" || symbol.name.starts_with("DW.ref.");
        before.end() == address
            && matches!(before.kind, SectionKind::Data | SectionKind::Constant)
            && !before.is_for_the_system()
            && !before.name.ends_with("_array")
            && !last_word.iter().any(is_runtimes)
    }

    pub fn has_shared_ends(&self) -> bool {
        self.copies.keys().any(|&address| self.is_shared_end(address))
    }

    pub fn is_got_slot(&self, address: u64) -> bool {
        let meant = self.section_meant_by(address).map(|index| &self.sections[index]);
        meant.is_some_and(|section| section.kind == SectionKind::Got && address < section.end())
    }

    /// Whether a number in an executable at fixed addresses lies in its data or at the end of some, or begins a function.
    pub fn looks_like_address(&self, number: u64) -> bool {
        let Some(index) = self.section_meant_by(number) else { return false };
        let section = &self.sections[index];
        match section.kind {
            _ if self.container != Container::Executable || section.is_for_the_system() => false,
            _ if self.is_thread_block(section) => false,
            SectionKind::Code => {
                self.function_at(number).is_some() || section.holds_stubs() && number.is_multiple_of(16)
            }
            _ => true,
        }
    }

    /// The symbols whose bytes include a place.
    pub fn owners_of(&self, place: u64) -> impl Iterator<Item = &Symbol> {
        let before = &self.symbols[..self.symbols.partition_point(|symbol| symbol.address <= place)];
        let start = before.last().map_or(0, |symbol| symbol.address);
        self.symbols_at(start).iter().filter(move |symbol| place - symbol.address < symbol.size)
    }

    /// A variable that is smaller than a word, or is not aligned as one, holds no pointer.
    fn is_in_no_pointer(&self, place: u64) -> bool {
        let word = self.guest.word_bytes();
        self.owners_of(place).any(|symbol| symbol.size < word || !symbol.address.is_multiple_of(word))
    }

    /// The linker's tables, and C++'s of virtual functions and of types.
    fn is_in_table_of_pointers(&self, place: u64) -> bool {
        const SECTIONS: [&str; 5] = [".init_array", ".fini_array", ".preinit_array", ".ctors", ".dtors"];
        const SYMBOLS: [&str; 5] = ["_ZTV", "_ZTI", "_ZTT", "_ZTC", "DW.ref."];
        let is_listed = |section: &Section| section.kind == SectionKind::Got || SECTIONS.contains(&&*section.name);
        self.section_at(place).is_some_and(is_listed)
            || self.owners_of(place).any(|symbol| SYMBOLS.iter().any(|start| symbol.name.starts_with(start)))
    }

    /// Gives each word of data that looks like an address the relocation that it would have had.
    pub(crate) fn find_addresses_in_data(&mut self) {
        let size = self.guest.word_bytes();
        let mut found = Vec::new();
        for section in self.sections.iter().filter(|it| it.kind != SectionKind::Code && !it.is_for_the_system()) {
            let end = section.address + section.bytes.len() as u64;
            for place in (section.address.next_multiple_of(size)..end).step_by(size as usize) {
                // A slot of the global offset table holds whatever the code will call, known or not.
                let is_address = |&word: &u64| {
                    self.looks_like_address(word) || section.kind == SectionKind::Got && self.is_code(word)
                };
                let word = self.read_number(place, size as usize).filter(is_address);
                found.extend(
                    word.filter(|_| !self.unrelocated.contains_key(&place) && !self.is_in_no_pointer(place))
                        .map(|word| (place, word)),
                );
            }
        }
        for (place, word) in found {
            if self.data_relocations.contains_key(&place) {
                continue;
            }
            match &self.kept_relocations {
                _ if self.is_in_table_of_pointers(place) => {}
                Some(kept) if kept.contains(&place) => {}
                // The first contents of the thread-local variables have been moved from their place.
                Some(_) if !self.section_at(place).is_some_and(|section| self.is_thread_block(section)) => continue,
                _ => _ = self.seeming_pointers.insert(place),
            }
            let relocation = DataRelocation { size: size as usize, to: Reference::to(word), minus: None };
            self.data_relocations.insert(place, relocation);
        }
    }
}
