//! What the interface's segments hold, and whether the target's variables begin with the same.

use std::ops::Range;

use liftlab_certificate::{Interface, Segment, Symbol};
use liftlab_ir::{BinaryOp, CastOp, ConstData, Int, Map, Module, Op, Value};

use crate::symbolic::{Result, Unmodelled};

/// Of all segments together, and of one variable's initializer.
const MAX_BYTES: u64 = 1 << 22;

/// The source's memory before the program starts. Outside the segments it is zero.
pub(super) struct Image<'a> {
    /// By their addresses, each with its bytes.
    segments: Vec<(&'a Segment, Vec<u8>)>,
}

/// A number, to which the distance that the file is loaded at is added if it is an address.
pub(super) struct Word {
    pub number: Int,
    pub is_address: bool,
}

impl<'a> Image<'a> {
    pub fn new(interface: &'a Interface) -> Result<Image<'a>> {
        let mut sorted: Vec<&Segment> = interface.segments.iter().collect();
        sorted.sort_by_key(|segment| segment.address);
        let (mut segments, mut end, mut total) = (Vec::new(), 0, 0u64);
        for segment in sorted {
            let faulty =
                || Unmodelled(format!("the segment at {:#x} is malformed or overlaps another", segment.address));
            total = total.saturating_add(segment.size);
            if total > MAX_BYTES {
                return Err(Unmodelled(format!("the segments are past the limit of {MAX_BYTES} bytes")));
            } else if segment.address < end {
                return Err(faulty());
            }
            end = segment.address.checked_add(segment.size).ok_or_else(faulty)?;
            segments.push((segment, segment.contents().ok_or_else(faulty)?));
        }
        Ok(Image { segments })
    }

    /// What a load of an integer finds in a constant segment, and the addresses of that segment.
    pub fn constant(&self, module: &Module, address: u64, bits: u32) -> Option<(Word, Range<u64>)> {
        let (end, word) = (address.checked_add(u64::from(bits / 8))?, module.layout().pointer_bits(0));
        let (segment, bytes) = self.segments.iter().rfind(|(segment, _)| segment.address <= address)?;
        let [first, last] = [address, end].map(|at| usize::try_from(at - segment.address).ok());
        let mut bytes = bytes.get(first?..last?)?.to_vec();
        let overlaps = |&&at: &&u64| at < end && address < at.saturating_add(u64::from(word / 8));
        let is_address = match segment.pointers.iter().find(overlaps) {
            Some(&at) if at == address && bits == word => true,
            Some(_) => return None,
            None => false,
        };
        if !segment.is_constant || !bits.is_multiple_of(8) {
            return None;
        }
        if module.layout().is_big_endian() {
            bytes.reverse();
        }
        Some((Word { number: Int::from_le_bytes(bits, &bytes), is_address }, addresses(segment)))
    }

    /// The segments that a symbol shares a byte with.
    pub fn around(&self, symbol: &Symbol) -> impl Iterator<Item = &(&'a Segment, Vec<u8>)> {
        self.segments.iter().filter(|(segment, _)| symbol.overlaps(segment))
    }

    /// Whether an initializer has the bytes at a symbol's address. Where the file may move, its addresses must also be
    /// just where the file has them.
    pub fn holds(&self, contents: &mut Contents, symbol: &Symbol, initializer: Value, is_movable: bool) -> bool {
        (contents.bytes, contents.pointers) = (Vec::new(), Vec::new());
        if contents.write(initializer, 0).is_none() {
            return false;
        }
        let (mut pointers, mut covered) = (Vec::new(), 0);
        for ((segment, bytes), own) in
            self.segments.iter().flat_map(|it| symbol.ranges().into_iter().map(move |own| (it, own)))
        {
            for address in own.start.max(segment.address)..own.end.min(addresses(segment).end) {
                let byte = contents.bytes.get((address - symbol.address) as usize).copied().unwrap_or(0);
                if byte != bytes[(address - segment.address) as usize] {
                    return false;
                }
                covered += usize::from(byte != 0);
            }
            pointers.extend(segment.pointers.iter().filter(|at| own.contains(at)).map(|at| at - symbol.address));
        }
        pointers.sort_unstable();
        covered == contents.bytes.iter().filter(|&&byte| byte != 0).count()
            && (!is_movable || pointers == contents.pointers)
    }
}

pub(super) fn addresses(segment: &Segment) -> Range<u64> {
    segment.address..segment.address + segment.size
}

/// The bytes of an initializer up to the last that was written, and the offsets of the addresses among them.
pub(super) struct Contents<'a> {
    module: &'a Module,
    symbols: &'a Map<String, &'a Symbol>,
    bytes: Vec<u8>,
    pointers: Vec<u64>,
}

impl<'a> Contents<'a> {
    pub fn new(module: &'a Module, symbols: &'a Map<String, &'a Symbol>) -> Self {
        Contents { module, symbols, bytes: Vec::new(), pointers: Vec::new() }
    }

    /// One for each byte of a constant's type.
    pub fn all_bytes(mut self, constant: Value) -> Option<Vec<u8>> {
        let size =
            Some(self.module.types.store_size(self.module.type_of(constant))).filter(|&size| size <= MAX_BYTES)?;
        self.write(constant, 0)?;
        self.bytes.resize(size as usize, 0);
        Some(self.bytes)
    }

    /// The reader limits how deep constants nest.
    fn write(&mut self, constant: Value, at: u64) -> Option<()> {
        let (module, ty) = (self.module, self.module.type_of(constant));
        let bytes = match module.as_constant(constant) {
            Some(ConstData::Zero) => return Some(()),
            Some(ConstData::Bytes(bytes)) => bytes.to_vec(),
            Some(ConstData::Aggregate(parts)) if module.types.lanes(ty).is_none() => {
                let mut parts = parts.iter().zip(0..);
                return parts.try_for_each(|(&part, index)| {
                    self.write(part, at.checked_add(module.types.member_offset(ty, index)?)?)
                });
            }
            _ => {
                let Word { number, is_address } = self.evaluate(constant)?;
                self.pointers.extend(is_address.then_some(at));
                let mut bytes = number.to_le_bytes();
                bytes.truncate(module.types.store_size(ty) as usize);
                if module.layout().is_big_endian() {
                    bytes.reverse();
                }
                bytes
            }
        };
        let end = at.checked_add(bytes.len() as u64).filter(|&end| end <= MAX_BYTES)? as usize;
        self.bytes.resize(self.bytes.len().max(end), 0);
        self.bytes[at as usize..end].copy_from_slice(&bytes);
        Some(())
    }

    /// The distance between two addresses is a number.
    fn evaluate(&self, constant: Value) -> Option<Word> {
        let (module, word) = (self.module, self.module.layout().pointer_bits(0));
        if let Some(number) = module.as_bits(constant) {
            return Some(Word { number: number.clone(), is_address: false });
        } else if let Value::Global(global) = constant {
            return Some(Word {
                number: Int::new(word, self.symbols.get(&module.show(global))?.address),
                is_address: true,
            });
        }
        let (op, flags, operands) = module.as_operation(constant)?;
        let first = self.evaluate(operands[0]).filter(|_| flags.is_empty())?;
        match op {
            Op::Gep(source) => {
                let (offset, _) = module.gep_offset(source, &operands[1..]).filter(|(_, scaled)| scaled.is_empty())?;
                Some(Word { number: first.number.add(&Int::signed(word, offset)), ..first })
            }
            Op::Cast(CastOp::PtrToInt | CastOp::Trunc) => {
                Some(Word { number: first.number.resize(module.width_of(constant)?), ..first })
            }
            Op::Binary(BinaryOp::Sub) => {
                let second = self.evaluate(operands[1]).filter(|second| second.is_address == first.is_address)?;
                Some(Word { number: first.number.sub(&second.number), is_address: false })
            }
            _ => None,
        }
    }
}
