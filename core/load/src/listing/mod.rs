//! Listings, which give addresses and names, and whose instructions show the guest.

mod evidence;

use std::collections::BTreeMap;

use liftlab_input::dump::hex_bytes;
use liftlab_input::listing::{self, Code, Line, Lines, Tool};
use liftlab_input::{MAX_BYTES, Unreadable};
use liftlab_machine::{Guest, Platform};

use crate::{Binary, Binding, Container, LoadError, Options, Section, Symbol, SymbolKind, check_guest, checked_end};

/// The longest run of zeros that is filled in. After a longer one, a new section begins.
const LARGEST_GAP: u64 = 4096;

/// A line of code at its address.
struct Listed<'a> {
    bytes: Vec<u8>,
    /// The instruction as the listing spells it, if it does.
    text: &'a str,
}

type Instructions<'a> = BTreeMap<u64, Listed<'a>>;

/// One reading for each guest that it may be for, the likeliest first.
pub(crate) fn read(text: &str, tool: Tool, options: &Options) -> Result<Vec<Binary>, LoadError> {
    let stated = stated_guest(text, options)?;
    let lines = tool.read(text)?;
    let mut guests = stated.map_or_else(|| options.candidates(), |guest| vec![guest]);
    let bits = listing::address_bits(&lines);
    guests.sort_by_key(|guest| Some(guest.isa.bits) != bits);
    let mut readings = Vec::new();
    let mut fault = LoadError::NoCode;
    for guest in guests {
        match Reader::new(text, tool, guest, options).read(&lines) {
            Ok(reading) => readings.push(reading),
            Err(error) => fault = error,
        }
    }
    if readings.is_empty() {
        return Err(fault);
    }
    let mut readings = evidence::weigh(readings, options)?;
    for binary in &mut readings {
        binary.is_guest_open = stated.is_none();
        binary.may_hide_relocations = may_hide_relocations(text, tool, &lines);
        let has_words =
            lines.iter().any(|(_, line)| matches!(line, Line::Code(code) if code.groups.iter().any(|it| it.len() > 2)));
        let has_twin = binary.guest.objects.pasted.depends_on_byte_order.is_some();
        binary.is_byte_order_open = has_twin && has_words && stated.is_none() && options.guest.is_none();
    }
    Ok(readings)
}

/// Ghidra and IDA apply relocations, and Compiler Explorer shows them. Only a linked file has stubs. A header tells one
/// too, if it names no object file and the code does not begin in the first page, as that of an object file does.
fn may_hide_relocations(text: &str, tool: Tool, lines: &Lines) -> bool {
    const PAGE: u64 = 0x1000;
    let shows_any = lines.iter().any(|(_, line)| matches!(line, Line::Relocation { .. }));
    let begins_low = lines.iter().any(|(_, line)| matches!(line, Line::Code(Code { address: Some(..PAGE), .. })));
    let header = text.lines().find(|line| line.contains("file format"));
    let is_linked = text.contains("@plt>") || (header.is_some_and(|line| !line.contains(".o:")) && !begins_low);
    !matches!(tool, Tool::Ghidra | Tool::Ida | Tool::Explorer) && !shows_any && !is_linked
}

fn stated_guest(text: &str, options: &Options) -> Result<Option<&'static Guest>, LoadError> {
    let names_no_machine = |format| matches!(format, "binary" | "ihex" | "srec");
    let Some(format) = listing::file_format(text).filter(|&it| !names_no_machine(it)) else { return Ok(None) };
    match options.guests.iter().find(|guest| guest.objects.objdump_formats.contains(&format)) {
        Some(guest) => check_guest(guest, options).map(Some),
        None if format.ends_with("i386") => Err(options.unknown_machine(format!("32-bit x86 ({format})"))),
        None => Err(options.unknown_machine(format)),
    }
}

struct Reader<'a> {
    text: &'a str,
    tool: Tool,
    binary: Binary,
    instructions: Instructions<'a>,
    /// What is added to the listing's addresses.
    shift: u64,
    /// The start and the end of the last code.
    last: (u64, u64),
    /// Labels that wait for the address of the next code.
    names: Vec<&'a str>,
    follows_zeros: bool,
    zeros_left: u64,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, tool: Tool, guest: &'static Guest, options: &Options) -> Self {
        let shift = options.base.unwrap_or(0);
        Reader {
            text,
            tool,
            binary: Binary::new(guest, Container::Listing),
            instructions: Instructions::new(),
            shift,
            last: (shift, shift),
            names: Vec::new(),
            follows_zeros: false,
            zeros_left: MAX_BYTES as u64,
        }
    }

    fn read(mut self, lines: &Lines<'a>) -> Result<(Binary, Instructions<'a>), LoadError> {
        for (line, parsed) in lines {
            match parsed {
                Line::Label { address: None, name } => self.names.push(name),
                Line::Label { address: Some(address), name } => {
                    let address = self.place(*address);
                    self.label(name, address);
                }
                Line::Relocation { address } => {
                    let address = address.map_or(self.last.0, |address| address.wrapping_add(self.shift));
                    let why = "a listing shows its relocation unapplied; open the object file itself";
                    self.binary.unrelocated.insert(address, why.to_owned());
                }
                Line::Zeros => self.follows_zeros = true,
                Line::Code(code) => self.code(line, code)?,
            }
        }
        // A last delay slot that holds a `nop` is among the zeros that are left out.
        if self.binary.guest.isa.has_delay_slots && self.follows_zeros {
            self.instructions.insert(self.last.1, Listed { bytes: vec![0; 4], text: "" });
        }
        self.make_sections()?;
        Ok((self.binary, self.instructions))
    }

    /// Every section of an object file begins at zero, so `objdump`'s after the first are moved up. Other tools may
    /// list code in any order.
    fn place(&mut self, address: u64) -> u64 {
        if matches!(self.tool, Tool::Objdump | Tool::Contents) && address.wrapping_add(self.shift) < self.last.1 {
            self.shift = self.last.1.next_multiple_of(16).wrapping_sub(address);
        }
        address.wrapping_add(self.shift)
    }

    fn label(&mut self, name: &str, address: u64) {
        let plain = name.strip_prefix('_').filter(|_| self.binary.guest.platform == Platform::Apple);
        self.binary.symbols.push(symbol(plain.unwrap_or(name), address));
    }

    fn code(&mut self, line: &str, code: &Code<'a>) -> Result<(), LoadError> {
        let guest = self.binary.guest;
        let address = code.address.map_or(self.last.1, |address| self.place(address));
        let mut bytes = Vec::new();
        for group in &code.groups {
            let start = bytes.len();
            bytes.extend(hex_bytes(group));
            if self.tool.prints_numbers() && !guest.isa.big_endian {
                bytes[start..].reverse();
            }
        }
        let fault = |message| Err(Unreadable::at(self.text, line, message).into());
        let Some(end) = checked_end(guest, address, bytes.len() as u64) else {
            return fault(format!("this address is out of range for {}", guest.name));
        };
        if self.instructions.get(&address).is_some_and(|earlier| earlier.bytes != bytes) {
            return fault("an earlier line has other bytes at this address".into());
        }
        let gap = address.saturating_sub(self.last.1);
        if self.follows_zeros && !self.instructions.is_empty() && (1..=LARGEST_GAP).contains(&gap) {
            self.zeros_left = self.zeros_left.checked_sub(gap).ok_or(LoadError::TooLarge)?;
            self.instructions.insert(self.last.1, Listed { bytes: vec![0; gap as usize], text: "" });
        }
        for name in std::mem::take(&mut self.names) {
            self.label(name, address);
        }
        self.instructions.insert(address, Listed { bytes, text: code.text });
        self.last = (address, end);
        self.follows_zeros = false;
        Ok(())
    }

    /// What the listing leaves out is no code, so a function that runs into it is not recovered.
    fn make_sections(&mut self) -> Result<(), LoadError> {
        let pieces = self.instructions.iter().map(|(&address, listed)| (address, &listed.bytes[..]));
        self.binary.sections = Section::of_pieces(pieces)?;
        Ok(())
    }
}

fn symbol(name: &str, address: u64) -> Symbol {
    let (kind, binding) = if name.starts_with(['.', '$']) {
        (SymbolKind::Label, Binding::Local)
    } else {
        (SymbolKind::Function, Binding::Global)
    };
    let (name, kind) = name.strip_suffix("@plt").map_or((name, kind), |import| (import, SymbolKind::Import));
    Symbol { name: name.split('@').next().unwrap_or(name).to_owned(), address, size: 0, kind, binding }
}
