//! Memory as a history of writes over an unknown start, and reading as a walk back through it.
//!
//! Histories are stored once, like terms, so two sides that write the same have the same [`Memory`].

use std::rc::Rc;

use liftlab_ir::{Align, Map, OrderedSet};
use liftlab_solver::Term;
use smallvec::{SmallVec, smallvec};

use super::{Home, Result, Scalar, Table, World, table};

/// Rewriting the test of whether two places overlap takes about as long as so many steps, even if it makes no new term.
const COMPARISON_STEPS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Memory(pub(super) u32);

/// What a byte is, besides its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Mark {
    pub poison: Term,
    pub uninitialized: Term,
    pub provenance: Term,
}

/// Consecutive bytes, as the integer that they spell.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Chunk {
    pub bits: Term,
    /// In the order of the bits: the least significant byte first.
    pub marks: SmallVec<[Mark; 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Extent {
    pub provenance: Term,
    pub address: Term,
    pub size: u32,
    /// Whether the address is a multiple of the size, a power of two. Two such places never overlap in part.
    pub is_aligned: bool,
}

/// Bytes whose number may be unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub provenance: Term,
    pub address: Term,
    pub length: Term,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    /// What the function finds when it is called.
    Initial,
    /// Unknown contents. They are the same for the same name and index.
    Unknown {
        name: String,
        index: Term,
        is_private: bool,
    },
    /// This byte everywhere.
    Uniform(Chunk),
    Table(Rc<Table>),
    Store {
        before: Memory,
        place: Extent,
        chunk: Chunk,
    },
    /// The span now holds what `from` has at `origin`, a provenance and an address.
    Copy {
        before: Memory,
        span: Span,
        from: Memory,
        origin: (Term, Term),
    },
    /// The allocations with these provenances now hold what they do in `after`.
    Clobber {
        before: Memory,
        provenances: Vec<Term>,
        after: Memory,
    },
    Merge {
        condition: Term,
        then: Memory,
        otherwise: Memory,
    },
}

#[derive(Default)]
pub(super) struct Memories {
    nodes: OrderedSet<Node>,
    reads: Map<Query, Chunk>,
    /// Each place at which the initial memory was read.
    initial_reads: Vec<Extent>,
}

type Query = (Memory, Extent);

/// A read, or another read that it has to wait for.
type Attempt = std::result::Result<Chunk, Query>;

/// Where a place is, seen from some written bytes.
enum Overlap {
    None,
    /// Within them, at this offset.
    Inside(u64),
    Unknown,
}

impl World {
    pub fn memory(&mut self, node: Node) -> Memory {
        Memory(self.memories.nodes.insert_full(node).0 as u32)
    }

    pub fn node(&self, memory: Memory) -> &Node {
        &self.memories.nodes[memory.0 as usize]
    }

    pub fn unknown_memory(&mut self, name: &str, is_private: bool) -> Memory {
        self.memory(Node::Unknown { name: name.to_owned(), index: self.no, is_private })
    }

    pub fn uninitialized_memory(&mut self) -> Memory {
        self.blank_memory(self.no)
    }

    /// Uninitialized, and poison as well under a condition.
    pub(super) fn blank_memory(&mut self, poison: Term) -> Memory {
        let mark = Mark { poison, uninitialized: self.yes, provenance: self.exposed };
        let bits = self.int(8, 0);
        self.memory(Node::Uniform(Chunk { bits, marks: smallvec![mark] }))
    }

    pub fn choose_memory(&mut self, condition: Term, then: Memory, otherwise: Memory) -> Memory {
        if then == otherwise { then } else { self.memory(Node::Merge { condition, then, otherwise }) }
    }

    pub fn initial_reads(&self) -> &[Extent] {
        &self.memories.initial_reads
    }

    /// The bytes of a stored scalar.
    pub fn encode(&mut self, scalar: Scalar) -> Chunk {
        let size = self.width(scalar.bits).div_ceil(8);
        let mark = Mark { poison: scalar.poison, uninitialized: self.no, provenance: scalar.provenance };
        Chunk { bits: self.with_spare_bits(scalar.bits), marks: smallvec![mark; size as usize] }
    }

    /// Fills a value up to whole bytes. LLVM does not say with what, but a load of the same type takes it back.
    pub(super) fn with_spare_bits(&mut self, bits: Term) -> Term {
        let width = self.width(bits);
        let spare = width.next_multiple_of(8) - width;
        if spare == 0 || self.features.is_closed {
            return self.zext(bits, width + spare);
        }
        let padding = self.uninterpreted("spare bits", &[bits], spare);
        self.concat(padding, bits)
    }

    pub fn read(&mut self, memory: Memory, place: Extent) -> Result<Chunk> {
        let mut waiting = vec![(memory, place)];
        while let Some(&query) = waiting.last() {
            self.spend(1)?;
            if let Node::Table(table) = self.node(query.0)
                && self.recall(query).is_err()
            {
                let chunk = table::read_table(self, &table.clone(), query.1)?;
                self.memories.reads.insert(query, chunk);
            }
            match self.recall(query).or_else(|_| self.attempt(query)) {
                Ok(chunk) => {
                    self.memories.reads.insert(query, chunk);
                    waiting.pop();
                }
                Err(needed) => waiting.push(needed),
            }
        }
        Ok(self.memories.reads[&(memory, place)].clone())
    }

    fn recall(&self, query: Query) -> Attempt {
        self.memories.reads.get(&query).cloned().ok_or(query)
    }

    fn attempt(&mut self, (memory, place): Query) -> Attempt {
        match self.node(memory).clone() {
            Node::Initial => {
                self.memories.initial_reads.push(place);
                self.by_bytes(place, |world, byte| Ok(world.initial_byte(byte.address)))
            }
            Node::Unknown { name, index, is_private } => {
                self.by_bytes(place, |world, byte| Ok(world.unknown_byte(&name, [index, byte.address], is_private)))
            }
            Node::Uniform(byte) => self.by_bytes(place, |_, _| Ok(byte.clone())),
            Node::Table(_) => unreachable!("a table is read at once"),
            Node::Store { before, place: written, chunk } => {
                let before = self.past_other_stores(before, place);
                self.read_over_store((memory, place), before, written, chunk)
            }
            Node::Copy { before, span, from, origin } => {
                self.read_over_copy((memory, place), before, span, from, origin)
            }
            Node::Clobber { before, provenances, after } => {
                let each: Vec<Term> = provenances.iter().map(|&one| self.may_alias(one, place.provenance)).collect();
                let is_hit = self.any(&each);
                self.read_either(is_hit, (after, place), (before, place))
            }
            Node::Merge { condition, then, otherwise } => {
                self.read_either(condition, (then, place), (otherwise, place))
            }
        }
    }

    /// In a closed world most addresses are known and none wraps, so the stores that miss a place are quick to skip.
    fn past_other_stores(&mut self, mut memory: Memory, place: Extent) -> Memory {
        let Some(start) = self.as_u64(place.address).filter(|_| self.features.is_closed) else { return memory };
        let mut skipped = 0;
        while let &Node::Store { before, place: written, .. } = self.node(memory)
            && let Some(other) = self.as_u64(written.address)
            && (other.saturating_add(written.size.into()) <= start || start.saturating_add(place.size.into()) <= other)
        {
            (memory, skipped) = (before, skipped + 1);
        }
        self.charge(skipped / 64);
        memory
    }

    fn read_either(&mut self, condition: Term, then: Query, otherwise: Query) -> Attempt {
        match self.as_bool(condition) {
            Some(holds) => self.recall(if holds { then } else { otherwise }),
            None => {
                let (then, otherwise) = (self.recall(then)?, self.recall(otherwise)?);
                Ok(self.choose_chunk(condition, &then, &otherwise))
            }
        }
    }

    fn read_over_store(&mut self, (memory, place): Query, before: Memory, written: Extent, chunk: Chunk) -> Attempt {
        let same_object = self.may_alias(place.provenance, written.provenance);
        let distance = self.sub(place.address, written.address);
        let (is_hit, found) = match self.overlap(same_object, distance, place.size, Some(written.size.into())) {
            Overlap::None => return self.recall((before, place)),
            Overlap::Inside(offset) => (self.yes, self.slice(&chunk, offset as u32, place.size)),
            Overlap::Unknown if place.is_aligned && written.is_aligned && place.size <= written.size => {
                self.pick_part(&chunk, distance, place.size)
            }
            Overlap::Unknown if place.size == 1 => self.pick_part(&chunk, distance, 1),
            Overlap::Unknown => {
                let mixed = self.by_bytes(place, |world, byte| world.recall((memory, byte)))?;
                if !self.features.has_lanes {
                    return Ok(mixed);
                }
                // The same bytes, in a form that spares the solver each of them where a test has kept the places apart.
                let (older, is_missed) = (self.recall((before, place))?, self.are_apart(place, written));
                return Ok(self.choose_chunk(is_missed, &older, &mixed));
            }
        };
        let is_hit = self.and(is_hit, same_object);
        if is_hit == self.yes {
            return Ok(found);
        }
        self.charge(COMPARISON_STEPS);
        if self.features.has_lanes {
            let is_missed = self.not(is_hit);
            self.separations.insert(is_missed);
        }
        let older = self.recall((before, place))?;
        Ok(self.choose_chunk(is_hit, &found, &older))
    }

    /// Whether two places are in different allocations, or neither starts within the other.
    pub fn are_apart(&mut self, a: Extent, b: Extent) -> Term {
        let [first, second] = [(a, b), (b, a)].map(|(one, other)| {
            let (distance, size) =
                (self.sub(other.address, one.address), self.terms.int(self.pointer_bits, one.size.into()));
            self.ule(size, distance)
        });
        let (may_share, do_not_meet) = (self.may_alias(a.provenance, b.provenance), self.and(first, second));
        let are_apart = self.implies(may_share, do_not_meet);
        self.separations.extend([first, second, are_apart]);
        are_apart
    }

    fn read_over_copy(
        &mut self,
        query: Query,
        before: Memory,
        span: Span,
        from: Memory,
        origin: (Term, Term),
    ) -> Attempt {
        let (memory, place) = query;
        let same_object = self.may_alias(place.provenance, span.provenance);
        let distance = self.sub(place.address, span.address);
        let is_within = match self.overlap(same_object, distance, place.size, self.as_u64(span.length)) {
            Overlap::None => return self.recall((before, place)),
            Overlap::Inside(_) => self.yes,
            Overlap::Unknown if place.size == 1 => self.ult(distance, span.length),
            Overlap::Unknown => return self.by_bytes(place, |world, byte| world.recall((memory, byte))),
        };
        let (is_hit, address) = (self.and(same_object, is_within), self.add(origin.1, distance));
        let original = Extent { provenance: origin.0, address, size: place.size, is_aligned: place.size == 1 };
        self.read_either(is_hit, (from, original), (before, place))
    }

    fn overlap(&self, same_object: Term, distance: Term, size: u32, length: Option<u64>) -> Overlap {
        let distance = self.as_constant(distance).and_then(|distance| distance.to_i128());
        match distance.zip(length.map(i128::from).filter(|length| length >> (self.pointer_bits - 1) == 0)) {
            _ if same_object == self.no => Overlap::None,
            Some((start, length)) if start >= length || start + i128::from(size) <= 0 => Overlap::None,
            Some((start, length)) if start >= 0 && start + i128::from(size) <= length => Overlap::Inside(start as u64),
            _ => Overlap::Unknown,
        }
    }

    /// Whether `offset` is where one of a chunk's parts of this size starts, and that part.
    fn pick_part(&mut self, chunk: &Chunk, offset: Term, size: u32) -> (Term, Chunk) {
        let (mut is_hit, mut found) = (self.equals(offset, 0), self.slice(chunk, 0, size));
        for start in (size..chunk.marks.len() as u32).step_by(size as usize) {
            let (is_here, part) = (self.equals(offset, start.into()), self.slice(chunk, start, size));
            (is_hit, found) = (self.or(is_hit, is_here), self.choose_chunk(is_here, &part, &found));
        }
        (is_hit, found)
    }

    /// The bytes from an offset in memory on.
    fn slice(&mut self, chunk: &Chunk, offset: u32, size: u32) -> Chunk {
        let low = if self.big_endian { chunk.marks.len() as u32 - offset - size } else { offset };
        let marks = chunk.marks[low as usize..][..size as usize].into();
        Chunk { bits: self.extract(chunk.bits, 8 * low, 8 * size), marks }
    }

    fn by_bytes(&mut self, place: Extent, mut read: impl FnMut(&mut World, Extent) -> Attempt) -> Attempt {
        let mut byte_at = |world: &mut World, rank: u32| {
            let offset = if world.big_endian { place.size - 1 - rank } else { rank };
            let address = world.plus(place.address, offset.into());
            read(world, Extent { address, size: 1, is_aligned: true, ..place })
        };
        let mut whole = byte_at(self, 0)?;
        for rank in 1..place.size {
            let byte = byte_at(self, rank)?;
            whole.bits = self.concat(byte.bits, whole.bits);
            whole.marks.extend(byte.marks);
        }
        Ok(whole)
    }

    fn choose_chunk(&mut self, condition: Term, then: &Chunk, otherwise: &Chunk) -> Chunk {
        let bits = self.ite(condition, then.bits, otherwise.bits);
        let mark = |(a, b): (&Mark, &Mark)| match a == b {
            true => *a,
            false => Mark {
                poison: self.ite(condition, a.poison, b.poison),
                uninitialized: self.ite(condition, a.uninitialized, b.uninitialized),
                provenance: self.ite(condition, a.provenance, b.provenance),
            },
        };
        Chunk { bits, marks: then.marks.iter().zip(&otherwise.marks).map(mark).collect() }
    }

    /// What the caller left is initialized, and points to none of the function's own allocations.
    pub fn initial_byte(&mut self, address: Term) -> Chunk {
        let mut provenance = self.exposed;
        if self.features.moves_pointers {
            let is_pointer = self.uninterpreted("initial.is.pointer", &[address], 1);
            let outer =
                self.outer_provenance(|world, bits| world.uninterpreted("initial.provenance", &[address], bits));
            provenance = self.ite(is_pointer, outer, provenance);
        }
        let poison = self.uninterpreted("initial.poison", &[address], 1);
        let bits = match self.features.open_shared {
            Some(element) if self.features.starts_open => self.uninterpreted("initial", &[address, element], 8),
            _ => self.uninterpreted("initial", &[address], 8),
        };
        Chunk { bits, marks: smallvec![Mark { poison, uninitialized: self.no, provenance }] }
    }

    fn unknown_byte(&mut self, name: &str, at: [Term; 2], is_private: bool) -> Chunk {
        let (features, exposed, no, provenance_bits) = (self.features, self.exposed, self.no, self.width(self.exposed));
        let open = if is_private { features.open_private } else { features.open_shared };
        let varying: Vec<Term> = at.into_iter().chain(open).collect();
        let mut part = |part: &str, at: &[Term], width| self.uninterpreted(&format!("{name}.{part}"), at, width);
        let may_be_uninitialized = is_private || features.shares_uninitialized;
        let mark = Mark {
            poison: part("poison", &at, 1),
            uninitialized: if may_be_uninitialized { part("uninitialized", &at, 1) } else { no },
            provenance: if features.moves_pointers { part("provenance", &varying, provenance_bits) } else { exposed },
        };
        Chunk { bits: part("bits", &varying, 8), marks: smallvec![mark] }
    }

    pub fn place(&self, pointer: Scalar, size: u32, align: Align) -> Extent {
        let is_aligned = size.is_power_of_two() && align.bytes() >= size.into();
        Extent { provenance: self.memory_key(pointer.provenance), address: pointer.bits, size, is_aligned }
    }

    /// Where only the target makes pointers from integers, addresses alone must decide what overlaps, on both sides.
    pub(super) fn memory_key(&self, provenance: Term) -> Term {
        let is_private = self.objects.known.get(&provenance).is_some_and(|object| object.home != Home::Shared);
        if self.features.has_inttoptr == [false, true] && !is_private { self.exposed } else { provenance }
    }

    /// A memory after a store at a known address.
    pub fn stored(&mut self, before: Memory, pointer: Scalar, value: Scalar) -> Memory {
        let size = self.width(value.bits) / 8;
        let place = self.place(pointer, size, Align::ONE);
        let is_aligned = self.as_u64(pointer.bits).is_some_and(|address| address.is_multiple_of(size.into()));
        let chunk = self.encode(value);
        self.memory(Node::Store { before, place: Extent { is_aligned, ..place }, chunk })
    }
}
