//! The `target datalayout` string: byte order, and the sizes and alignments of the primitive types.

/// An alignment: a power of two, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Align(u8);

impl Align {
    pub const ONE: Align = Align(0);

    /// `None` unless `bytes` is a power of two that LLVM allows.
    pub fn new(bytes: u64) -> Option<Align> {
        (bytes.is_power_of_two() && bytes <= 1 << 32).then(|| Align(bytes.trailing_zeros() as u8))
    }

    /// The least alignment that is no smaller than a value of this many bits.
    fn natural(bits: u64) -> Align {
        Align(bits.div_ceil(8).next_power_of_two().trailing_zeros().min(32) as u8)
    }

    pub fn bytes(self) -> u64 {
        1 << self.0
    }

    /// What is known of an address `offset` bytes from one with this alignment.
    pub fn at_offset(self, offset: u64) -> Align {
        Align(self.0.min(offset.trailing_zeros() as u8))
    }
}

#[derive(Clone, Copy, Debug)]
struct Pointer {
    address_space: u32,
    bits: u32,
    index_bits: u32,
    align: Align,
}

/// A parsed data layout. Where two entries speak of the same thing, the later one holds.
#[derive(Clone, Debug)]
pub struct DataLayout {
    text: String,
    big_endian: bool,
    pointers: Vec<Pointer>,
    integers: Vec<(u64, Align)>,
    floats: Vec<(u64, Align)>,
    vectors: Vec<(u64, Align)>,
    aggregate: Align,
}

impl Default for DataLayout {
    fn default() -> Self {
        Self {
            text: String::new(),
            big_endian: false,
            pointers: vec![Pointer { address_space: 0, bits: 64, index_bits: 64, align: Align(3) }],
            integers: vec![(8, Align(0)), (16, Align(1)), (32, Align(2)), (64, Align(2))],
            floats: Vec::new(),
            vectors: Vec::new(),
            aggregate: Align::ONE,
        }
    }
}

impl DataLayout {
    /// Reads LLVM's notation. The error is the entry that makes no sense.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut layout = Self { text: text.to_owned(), ..Self::default() };
        for entry in text.split_terminator('-') {
            layout.add_entry(entry).ok_or_else(|| entry.to_owned())?;
        }
        Ok(layout)
    }

    fn add_entry(&mut self, entry: &str) -> Option<()> {
        let (kind, rest) = entry.split_at_checked(1)?;
        let field = |index: usize| rest.split(':').nth(index)?.parse::<u32>().ok();
        let align = |index: usize| Align::new(u64::from(field(index)? / 8).max(1));
        match kind {
            "e" | "E" if rest.is_empty() => self.big_endian = kind == "E",
            "p" => {
                let bits = field(1).filter(|bits| (1..=256).contains(bits))?;
                let index_bits = Some(field(4).unwrap_or(bits)).filter(|index| (1..=bits).contains(index))?;
                let address_space = rest.split(':').next()?.trim_start_matches(['u', 'e']);
                let address_space = if address_space.is_empty() { 0 } else { address_space.parse().ok()? };
                self.pointers.push(Pointer { address_space, bits, index_bits, align: align(2)? });
            }
            "i" => self.integers.push((field(0)?.into(), align(1)?)),
            "f" => self.floats.push((field(0)?.into(), align(1)?)),
            "v" => self.vectors.push((field(0)?.into(), align(1)?)),
            "a" => self.aggregate = align(1)?,
            "m" | "n" | "s" | "S" | "P" | "G" | "A" | "F" => {}
            _ => return None,
        }
        Some(())
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_big_endian(&self) -> bool {
        self.big_endian
    }

    fn pointer(&self, address_space: u32) -> Pointer {
        let find = |space| self.pointers.iter().rfind(|pointer| pointer.address_space == space);
        *find(address_space).or_else(|| find(0)).expect("address space 0 has a default")
    }

    pub fn pointer_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).bits
    }

    /// The width in which `getelementptr` computes offsets.
    pub fn index_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).index_bits
    }

    pub(crate) fn pointer_align(&self, address_space: u32) -> Align {
        self.pointer(address_space).align
    }

    /// An integer is aligned like the narrowest listed one that holds it, or else like the widest.
    pub(crate) fn integer_align(&self, bits: u64) -> Align {
        let holding = self.integers.iter().rev().filter(|entry| entry.0 >= bits).min_by_key(|entry| entry.0);
        holding.or_else(|| self.integers.iter().max_by_key(|entry| entry.0)).map_or(Align::ONE, |entry| entry.1)
    }

    pub(crate) fn float_align(&self, bits: u64) -> Align {
        listed_or_natural(&self.floats, bits)
    }

    pub(crate) fn vector_align(&self, bits: u64) -> Align {
        listed_or_natural(&self.vectors, bits)
    }

    pub(crate) fn aggregate_align(&self) -> Align {
        self.aggregate
    }
}

fn listed_or_natural(entries: &[(u64, Align)], bits: u64) -> Align {
    entries.iter().rfind(|entry| entry.0 == bits).map_or_else(|| Align::natural(bits), |entry| entry.1)
}
