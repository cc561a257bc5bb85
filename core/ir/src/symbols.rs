//! Interned names and strings. They are bytes, since LLVM's escapes can spell any, but nearly all are text.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::Symbol;

#[derive(Clone, Copy)]
enum Entry {
    /// A part of the shared text, and whether it can be printed as a name without quotes.
    Text { start: u32, end: u32, is_plain: bool },
    /// An index into the symbols that are not UTF-8.
    Raw(u32),
}

/// The symbols lie end to end in one string, since a module has very many short ones.
#[derive(Clone, Default)]
pub(crate) struct Symbols {
    text: String,
    raw: Vec<Box<[u8]>>,
    entries: Vec<Entry>,
    /// Each symbol with its hash.
    table: HashTable<(u32, Symbol)>,
}

/// Whether a byte can stand in a name without quotes.
pub(crate) fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'-')
}

fn hash_of(bytes: &[u8]) -> u32 {
    FxBuildHasher.hash_one(bytes) as u32
}

/// The table uses both the highest and the lowest bits.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Symbols {
    #[inline]
    pub fn bytes(&self, symbol: Symbol) -> &[u8] {
        match self.entries[symbol.0 as usize] {
            Entry::Text { start, end, .. } => &self.text.as_bytes()[start as usize..end as usize],
            Entry::Raw(index) => &self.raw[index as usize],
        }
    }

    /// The symbol up to its first byte that is not UTF-8.
    #[inline]
    pub fn text(&self, symbol: Symbol) -> &str {
        match self.entries[symbol.0 as usize] {
            Entry::Text { start, end, .. } => &self.text[start as usize..end as usize],
            Entry::Raw(index) => self.raw[index as usize].utf8_chunks().next().map_or("", |chunk| chunk.valid()),
        }
    }

    /// The symbol as text, if it is a name that needs no quotes.
    #[inline]
    pub fn plain(&self, symbol: Symbol) -> Option<&str> {
        matches!(self.entries[symbol.0 as usize], Entry::Text { is_plain: true, .. }).then(|| self.text(symbol))
    }

    pub fn find(&self, bytes: &[u8]) -> Option<Symbol> {
        self.find_hashed(hash_of(bytes), bytes)
    }

    #[inline(always)]
    fn find_hashed(&self, hash: u32, bytes: &[u8]) -> Option<Symbol> {
        self.table.find(spread(hash), |entry| entry.0 == hash && self.bytes(entry.1) == bytes).map(|entry| entry.1)
    }

    pub fn intern_text(&mut self, text: &str) -> Symbol {
        let hash = hash_of(text.as_bytes());
        self.find_hashed(hash, text.as_bytes()).unwrap_or_else(|| {
            let is_plain = text.starts_with(|first: char| !first.is_ascii_digit()) && text.bytes().all(is_plain);
            let start = self.text.len() as u32;
            self.text.push_str(text);
            self.add(hash, Entry::Text { start, end: self.text.len() as u32, is_plain })
        })
    }

    pub fn intern(&mut self, bytes: &[u8]) -> Symbol {
        if let Ok(text) = str::from_utf8(bytes) {
            return self.intern_text(text);
        }
        self.find(bytes).unwrap_or_else(|| {
            self.raw.push(bytes.into());
            self.add(hash_of(bytes), Entry::Raw(self.raw.len() as u32 - 1))
        })
    }

    fn add(&mut self, hash: u32, entry: Entry) -> Symbol {
        let symbol = Symbol(self.entries.len() as u32);
        self.entries.push(entry);
        self.table.insert_unique(spread(hash), (hash, symbol), |entry| spread(entry.0));
        symbol
    }
}
