//! One cache, which allocates on writes too and evicts the line that was used longest ago.
//!
//! Memory is cut into *lines*. Line `n` can only be held by set `n % sets`, which has room for `ways` of them.

use std::fmt;

/// A cache keeps a word for each line, and an access looks through all the ways of one set.
const MOST_LINES: u64 = 1 << 20;
const MOST_WAYS: u64 = 1 << 10;
/// A page. Buffers are aligned to a line, so a longer one would waste addresses.
const LONGEST_LINE: u64 = 1 << 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    bytes: u64,
    ways: u64,
    line: u64,
}

impl Geometry {
    /// The error says what is wrong with the numbers.
    pub fn new(bytes: u64, ways: u64, line: u64) -> Result<Geometry, String> {
        if !line.is_power_of_two() {
            return Err(format!("a line has a power of two of bytes, such as 64, and not {line}"));
        }
        if line > LONGEST_LINE || ways > MOST_WAYS || bytes / line > MOST_LINES {
            return Err(format!(
                "it is past the limit of {MOST_LINES} lines, {MOST_WAYS} ways or {LONGEST_LINE} bytes in a line"
            ));
        }
        if bytes == 0 || ways == 0 || !bytes.is_multiple_of(ways * line) {
            return Err(format!("{bytes} bytes are not one or more whole sets, each of {ways} lines of {line} bytes"));
        }
        Ok(Geometry { bytes, ways, line })
    }

    /// Reads `BYTES,WAYS,LINE`.
    pub fn read(text: &str) -> Result<Geometry, String> {
        let numbers: Result<Vec<u64>, _> = text.split(',').map(|number| number.trim().parse()).collect();
        match numbers.as_deref() {
            Ok(&[bytes, ways, line]) => Geometry::new(bytes, ways, line),
            _ => Err("write its bytes, its ways and the bytes of a line, as in `4096,4,64`".to_owned()),
        }
    }

    pub fn line(self) -> u64 {
        self.line
    }

    /// "4096 bytes, in sets of 4 lines of 64 bytes"
    pub fn describe(self) -> String {
        let Geometry { bytes, ways, line } = self;
        match ways {
            1 => format!("{bytes} bytes, direct-mapped, in lines of {line} bytes"),
            _ if ways * line == bytes => format!("{bytes} bytes, fully associative, in lines of {line} bytes"),
            _ => format!("{bytes} bytes, in sets of {ways} lines of {line} bytes"),
        }
    }
}

/// As [`Geometry::read`] takes it.
impl fmt::Display for Geometry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{},{},{}", self.bytes, self.ways, self.line)
    }
}

pub struct Cache {
    geometry: Geometry,
    /// The numbers of the lines that are held, set after set. In each, the one that was used last comes first.
    lines: Vec<Option<u64>>,
}

impl Cache {
    pub fn new(geometry: Geometry) -> Cache {
        Cache { geometry, lines: vec![None; (geometry.bytes / geometry.line) as usize] }
    }

    /// Reads or writes some bytes, and says how many of their lines were missing.
    pub fn access(&mut self, address: u64, bytes: u64) -> u64 {
        if bytes == 0 {
            return 0;
        }
        let first = address / self.geometry.line;
        let last = address.saturating_add(bytes - 1) / self.geometry.line;
        (first..=last).filter(|&line| self.misses(line)).count() as u64
    }

    fn misses(&mut self, line: u64) -> bool {
        let ways = self.geometry.ways as usize;
        let sets = self.lines.len() / ways;
        let start = (line % sets as u64) as usize * ways;
        let set = &mut self.lines[start..start + ways];
        let found = set.iter().position(|&held| held == Some(line));
        // The lines that were used since move back by one. Without a hit, that pushes the last one out.
        set.copy_within(..found.unwrap_or(ways - 1), 1);
        set[0] = Some(line);
        found.is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn misses(geometry: &str, addresses: &[u64]) -> Vec<u64> {
        let mut cache = Cache::new(Geometry::read(geometry).unwrap());
        addresses.iter().map(|&address| cache.access(address, 4)).collect()
    }

    #[test]
    fn a_hit_keeps_its_line_from_being_the_next_to_go() {
        assert_eq!(misses("32,2,16", &[0, 16, 4, 32, 8, 16]), [1, 1, 0, 1, 0, 1]);
    }

    #[test]
    fn lines_of_one_set_evict_each_other_while_another_set_is_empty() {
        assert_eq!(misses("48,1,16", &[0, 48, 0, 16, 0]), [1, 1, 1, 1, 0]);
    }

    #[test]
    fn an_access_across_two_lines_can_miss_twice() {
        assert_eq!(misses("64,4,16", &[14, 30]), [2, 1]);
    }

    #[test]
    fn numbers_that_are_no_cache_are_refused() {
        for text in ["", "64,4", "64,4,16,1", "64,0,16", "0,1,16", "64,4,0", "72,1,24", "96,4,16", "-64,4,16"] {
            assert!(Geometry::read(text).is_err(), "{text}");
        }
        assert!(Geometry::read("18446744073709551615,4,64").unwrap_err().contains("limit"));
    }
}
