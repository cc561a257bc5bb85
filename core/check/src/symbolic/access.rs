//! Pointers at work: making them, and loading and storing through them.

use liftlab_ir::{Align, Flags, Inst, ModRef, Op, Type, Value};
use liftlab_solver::Term;

use super::contract::Contract;
use super::memory::Span;
use super::value::{Leaf, lane_count, pieces};
use super::{Chunk, Execution, Extent, Home, Lanes, Memory, Node, Result, Scalar, World, Write, promise, unmodelled};

/// LLVM 22 says so of an alloca outside its lifetime. For older code, and for the interpreter, a load is undefined.
fn dormant_reads_as_poison(world: &mut World) -> Term {
    world.presumed("a dormant alloca reads as poison", &[world.no], false)
}

/// LLVM is moving from `undef` to poison for uninitialized bytes, so a proof must hold either way.
fn uninitialized_reads_as_poison(world: &mut World) -> Term {
    world.presumed("uninitialized bytes read as poison", &[world.no], false)
}

/// Whether `length` bytes at a pointer lie within its allocation.
fn is_within(world: &mut World, pointer: Scalar, length: Term) -> Term {
    let extent = world.extent(pointer.provenance);
    let (offset, room) = (world.sub(pointer.bits, extent.base), world.sub(extent.size, length));
    let both = [world.ule(length, extent.size), world.ule(offset, room)];
    world.all(&both)
}

impl Execution<'_> {
    pub(super) fn allocate(&mut self, inst: Inst) -> Result<Lanes> {
        let (module, local) = (self.module, self.program.locals[&inst]);
        let (size, width) = (self.world.extent(local.pointer.provenance).size, self.world.pointer_bits);
        if let (Op::Alloca { allocated, .. }, &[count], None) =
            (module.op(inst), module.operands(inst), self.world.as_u64(size))
        {
            let (count, stride) = (self.scalar(count)?, self.world.size_term(module.types.alloc_size(allocated))?);
            let count = self.single(count);
            let wide = width.max(self.world.width(count.bits)) + width;
            let [count_bits, stride, size] = [count.bits, stride, size].map(|term| self.world.zext(term, wide));
            let bytes = self.world.mul(count_bits, stride);
            let limit = self.world.int(wide, (1 << (width - 2)) - 1);
            let is_too_large = self.world.ult(limit, bytes);
            let fails = self.world.or(is_too_large, count.poison);
            self.undefined_if(fails);
            let is_so_large = self.world.eq(size, bytes);
            self.run.assumptions.push(self.world.or(is_so_large, fails));
        }
        self.forget_contents(local.pointer, local.starts_dormant);
        Ok(Lanes::from_elem(local.pointer, 1))
    }

    /// Makes all of an alloca uninitialized, or what a load outside its lifetime gives.
    pub(super) fn forget_contents(&mut self, start: Scalar, is_dormant: bool) {
        if self.home(start) == Home::Shared {
            self.touches.forget();
        }
        let poison = if is_dormant { dormant_reads_as_poison(self.world) } else { self.world.no };
        let (nothing, length) = (self.world.blank_memory(poison), self.world.extent(start.provenance).size);
        match self.home(start) {
            Home::Private(index) => self.state.effects.private[index] = nothing,
            Home::Shared => self.copy(start, length, nothing, start),
        }
        // Whatever another thread has left there is lost, so the target may write all of it.
        if !self.program.is_target {
            self.note_write(start, length);
        }
    }

    pub(super) fn note_write(&mut self, pointer: Scalar, length: Term) {
        if self.home(pointer) == Home::Shared {
            let (is_reached, calls) = (self.state.is_reached(self.world), self.state.effects.calls);
            self.run.writes.push(Write { inst: self.inst, is_reached, calls, pointer, length });
        }
    }

    pub(super) fn element_pointer(&mut self, mut ty: Type, flags: Flags, operands: &[Scalar]) -> Result<Scalar> {
        let (types, width) = (&self.module.types, self.world.pointer_bits);
        if types.is_scalable(ty) {
            return unmodelled("a scalable vector");
        }
        let (mut pointer, mut total, mut broken) = (operands[0], self.world.int(width, 0), Vec::new());
        let is_signed = flags.intersects(Flags::INBOUNDS | Flags::NUSW);
        for (level, index) in operands[1..].iter().enumerate() {
            let member = self.world.as_u64(index.bits).unwrap_or(0);
            let inner = if level == 0 { ty } else { types.member(ty, member).unwrap_or(ty) };
            let (count, stride) = match types.fields(ty).filter(|_| level > 0) {
                Some(_) => (self.world.int(width, 1), types.member_offset(ty, member).unwrap_or(0)),
                None => (
                    self.world.resize(index.bits, width, true),
                    if level == 0 { types.alloc_size(ty) } else { types.element_stride(ty) },
                ),
            };
            let (world, from) = (&mut *self.world, pointer);
            let stride = world.int(width, stride.into());
            let distance = world.mul(count, stride);
            for (is_promised, signed) in [(is_signed, true), (flags.contains(Flags::NUW), false)] {
                if is_promised {
                    broken.push(step_wraps(world, signed, index.bits, [count, stride], [from.bits, total]));
                }
            }
            (pointer.bits, total, ty) = (world.add(from.bits, distance), world.add(total, distance), inner);
            if flags.contains(Flags::INBOUNDS) {
                broken.push(step_leaves(world, from, pointer));
            }
        }
        let (broken, inherited) = (self.world.any(&broken), self.world.any_poison(operands));
        let broken = self.world.summarize(broken);
        Ok(Scalar { poison: self.world.or(inherited, broken), ..pointer })
    }

    pub(super) fn home(&self, pointer: Scalar) -> Home {
        self.world.objects.known.get(&pointer.provenance).map_or(Home::Shared, |object| object.home)
    }

    pub(super) fn memory_at(&mut self, pointer: Scalar) -> Memory {
        match self.home(pointer) {
            Home::Private(index) => self.state.effects.private[index],
            Home::Shared => self.constant_contents(pointer.provenance).unwrap_or(self.state.effects.shared),
        }
    }

    fn writable_memory_at(&mut self, pointer: Scalar) -> &mut Memory {
        match self.home(pointer) {
            Home::Private(index) => &mut self.state.effects.private[index],
            Home::Shared => &mut self.state.effects.shared,
        }
    }

    /// Whether `length` bytes at a pointer can be accessed in this way. With no access, they need only be there.
    pub(super) fn is_accessible(&mut self, pointer: Scalar, length: Term, align: u64, access: ModRef) -> Term {
        let extent = self.world.extent(pointer.provenance);
        let mut needs = vec![is_within(self.world, pointer, length)];
        let may_change = extent.is_writable != self.world.no;
        if self.world.features.has_restricted && !access.is_empty() && may_change {
            needs.push(self.respects_noalias(pointer, length));
        }
        let (world, effects, provenance) = (&mut *self.world, &self.state.effects, pointer.provenance);
        if extent.is_lasting != world.yes {
            let is_alive = world.uninterpreted("alive", &[effects.era, provenance], 1);
            needs.push(world.or(extent.is_lasting, is_alive));
        }
        needs.extend(access.contains(ModRef::READ).then_some(extent.is_readable));
        needs.extend(access.contains(ModRef::WRITE).then_some(extent.is_writable));
        let mut circumstances = vec![effects.era, pointer.bits, length];
        for (local, &is_dormant) in self.program.locals.values().zip(&effects.dormant).filter(|entry| entry.0.is_marked)
        {
            if local.home == Home::Shared || local.pointer.provenance == provenance {
                let is_it = world.eq(provenance, local.pointer.provenance);
                let is_dead = world.and(is_it, is_dormant);
                let is_excused = if access.contains(ModRef::WRITE) { world.no } else { dormant_reads_as_poison(world) };
                needs.push(world.implies(is_dead, is_excused));
            }
            circumstances.extend((local.home == Home::Shared).then_some(is_dormant));
        }
        let (mut valid, is_exposed) = (world.all(&needs), world.is_exposed(provenance));
        if is_exposed != world.no || world.memory_key(provenance) != provenance {
            // Whatever an ordinary pointer reaches, one that was made from its address reaches too.
            let is_reachable = world.presumed(&format!("reachable for {access:?}"), &circumstances, access.is_empty());
            valid = world.or(valid, is_exposed);
            let is_needed = if world.memory_key(provenance) == provenance { is_exposed } else { world.yes };
            let is_met = world.implies(is_needed, is_reachable);
            let (valid, is_met) = (world.summarize(valid), world.summarize(is_met));
            let is_aligned = world.is_aligned(pointer.bits, align);
            let all = [valid, is_met, world.summarize(is_aligned), world.not(pointer.poison)];
            return world.all(&all);
        }
        let is_aligned = world.is_aligned(pointer.bits, align);
        let all = [world.summarize(valid), world.summarize(is_aligned), world.not(pointer.poison)];
        world.all(&all)
    }

    /// No byte of an alloca is also one of an allocation that the caller knows. This says so of one address.
    pub(super) fn tell_from_local(&mut self, local: Scalar, other: Scalar) {
        let world = &mut *self.world;
        // Wherever the address is, a small alloca has room elsewhere.
        let is_small = world.known_size(local.provenance).is_some_and(|size| size >> (world.pointer_bits / 2) == 0);
        if world.features.is_closed || !is_small || world.is_local(local.provenance) != world.yes {
            return;
        }
        let unknown = [world.is_local(other.provenance), world.is_exposed(other.provenance)];
        let is_unknown = world.any(&unknown);
        if is_unknown == world.yes {
            return;
        }
        let (one, extent) = (world.address(1), world.extent(other.provenance));
        let is_alive = world.uninterpreted("alive", &[self.state.effects.era, other.provenance], 1);
        let in_both = [
            world.or(extent.is_lasting, is_alive),
            is_within(world, other, one),
            is_within(world, Scalar { provenance: local.provenance, ..other }, one),
        ];
        let is_in_both = world.all(&in_both);
        let fact = world.implies(is_in_both, is_unknown);
        self.run.assumptions.push(world.summarize(fact));
    }

    /// A function has code, and may have data before it, so an access there need not be undefined.
    pub(super) fn refuse_code(&self, pointer: Scalar) -> Result<()> {
        match self.global_of(pointer.provenance).filter(|&global| self.module.global(global).as_function().is_some()) {
            Some(function) => unmodelled(format_args!("an access to the bytes of {}", self.module.show(function))),
            None => Ok(()),
        }
    }

    /// Gives the pointer and the number of bytes.
    fn demand_access(&mut self, pointer: Value, ty: Type, align: Align, access: ModRef) -> Result<(Scalar, Term)> {
        let size = self.module.types.store_size(ty);
        if size == 0 {
            return unmodelled("an access of no bytes");
        }
        let pointer = self.scalar(pointer)?;
        let pointer = self.determined(pointer);
        self.refuse_code(pointer)?;
        let length = self.world.size_term(size)?;
        let mut is_valid = self.is_accessible(pointer, length, align.bytes(), access);
        if self.program.is_target && self.module.types.lanes(ty).is_some() {
            let by_lanes = self.reaches_each_lane(pointer, ty, align, access)?;
            is_valid = self.world.or(is_valid, by_lanes);
        }
        self.undefined_unless(is_valid);
        if let Some(inst) = self.inst.filter(|_| !self.program.is_target && !self.world.features.is_closed) {
            if promise::broken_by(self.module, self.program.function, inst).is_some() {
                self.undefined_if(self.world.yes);
            }
            self.keep_apart(inst, pointer, size, align);
        }
        Ok((pointer, length))
    }

    /// Whether each lane of a vector can be accessed. The whole then can, since allocations neither touch nor wrap. These
    /// are the very conditions of a source that makes one access for each lane.
    fn reaches_each_lane(&mut self, pointer: Scalar, ty: Type, align: Align, access: ModRef) -> Result<Term> {
        let mut needs = Vec::new();
        for (index, (cell, ..)) in self.cells(pointer, align, ty)?.into_iter().enumerate() {
            let (lane, length) = (Scalar { bits: cell.address, ..pointer }, self.world.size_term(cell.size.into())?);
            needs.push(self.is_accessible(lane, length, if index == 0 { align.bytes() } else { 1 }, access));
        }
        Ok(self.world.all(&needs))
    }

    pub(super) fn load(&mut self, inst: Inst, align: Align) -> Result<Lanes> {
        let (module, ty) = (self.module, self.module.type_of(inst));
        let (pointer, length) = self.demand_access(module.operands(inst)[0], ty, align, ModRef::READ)?;
        let (memory, contract) = (self.memory_at(pointer), Contract::of_metadata(module, inst));
        let is_table = self.constant_contents(pointer.provenance).is_some();
        let (mut value, mut moved) = (Lanes::new(), Vec::new());
        let mut joins_writes = false;
        for (cell, leaf, lanes) in self.cells(pointer, align, ty)? {
            let mut chunk = self.world.read(memory, cell)?;
            if is_table {
                chunk.bits = self.world.summarize(chunk.bits);
            }
            moved.push(chunk.bits);
            joins_writes |=
                cell.size > 1 && (!cell.is_aligned || u64::from(cell.size) > self.world.features.least_write);
            let width = leaf.width() * lanes as u32;
            let lane = (lanes == 1 && width.is_multiple_of(8)).then_some(value.len());
            let scalar = self.decode(&chunk, cell, (width, leaf.is_pointer), lane, contract.is_noundef);
            value.extend(if lanes == 1 {
                Lanes::from_elem(scalar, 1)
            } else {
                self.world.regroup(&[scalar], leaf.width())
            });
        }
        self.demand_tags(inst, ty, [pointer.bits, length], &moved)?;
        if joins_writes {
            self.mix_bytes(inst, pointer, &mut value);
        }
        self.hold_to(&contract, ty, &mut value)?;
        self.spoil(inst, ty, pointer, &mut value);
        Ok(value)
    }

    /// The bytes of each lane, if an access of a vector promises just what those of its lanes would.
    fn lane_size(&self, access: Inst, ty: Type) -> Option<u64> {
        let types = &self.module.types;
        types.lanes(ty)?;
        let bits = types.bit_size(types.scalar(ty)).filter(|bits| bits.is_multiple_of(8))?;
        let is_of_bytes = promise::are_of_bytes(self.module, access) && !self.program.pinned.contains(&access);
        if is_of_bytes { Some(bits / 8) } else { None }
    }

    /// `moved` has the bits of each scalar that the access moves.
    fn demand_tags(&mut self, access: Inst, ty: Type, [address, length]: [Term; 2], moved: &[Term]) -> Result<()> {
        let Some(size) = self.lane_size(access, ty) else {
            self.demand_metadata(access, &[&[address, length], moved].concat());
            return Ok(());
        };
        for (index, &bits) in moved.iter().enumerate() {
            let operands = [self.world.plus(address, index as u64 * size), self.world.size_term(size)?, bits];
            self.demand_metadata(access, &operands);
        }
        Ok(())
    }

    fn spoil(&mut self, access: Inst, ty: Type, pointer: Scalar, value: &mut Lanes) {
        let stride = self.lane_size(access, ty).unwrap_or(0);
        for (index, lane) in value.iter_mut().enumerate() {
            let address = self.world.plus(pointer.bits, index as u64 * stride);
            let is_spoilt = promise::spoils(self.world, self.program, access, address);
            *lane = self.world.poisoned_if(*lane, is_spoilt);
        }
    }

    /// It is false for the target's private allocas in a state of the source that has fewer.
    pub fn has_memory_at(&self, pointer: Scalar) -> bool {
        !matches!(self.home(pointer), Home::Private(index) if index >= self.state.effects.private.len())
    }

    /// What a load of a scalar would give, and whether it lies within the pointer's allocation. Only then does that mean
    /// anything. `object` is the alloca or the global that the pointer is known to be an offset from.
    pub fn peek(&mut self, pointer: Scalar, object: Option<Scalar>, leaf: (u32, bool)) -> Result<(Scalar, Term)> {
        let (mut pointer, size) = (self.twin_of(pointer), leaf.0.div_ceil(8));
        let mut memory = self.state.effects.shared;
        if let Some(object) = object {
            (pointer.provenance, memory) = (object.provenance, self.memory_at(object));
        }
        let (place, length) = (self.world.place(pointer, size, Align::ONE), self.world.size_term(size.into())?);
        let chunk = self.world.read(memory, place)?;
        Ok((self.decode(&chunk, place, leaf, None, false), is_within(self.world, pointer, length)))
    }

    /// Whether a place is in an alloca that nothing but this run can have written.
    fn knows_all_writes(&mut self, cell: Extent) -> bool {
        let Some(local) = self.program.locals.values().find(|local| local.pointer.provenance == cell.provenance) else {
            return false;
        };
        let has_called = self.world.as_u64(self.state.effects.calls) != Some(0);
        self.began_at_entry && (local.home != Home::Shared || !has_called)
    }

    fn decode(
        &mut self,
        chunk: &Chunk,
        cell: Extent,
        (width, is_pointer): (u32, bool),
        lane: Option<usize>,
        is_noundef: bool,
    ) -> Scalar {
        let (mut bits, mut poison) = (chunk.bits, chunk.marks.iter().map(|mark| mark.poison).collect::<Vec<_>>());
        if chunk.marks.iter().any(|mark| mark.uninitialized != self.world.no) {
            let chosen = self.choose_for_each_use("uninitialized", &[cell.address], 8 * cell.size, lane);
            // Such bytes are `undef`. Past a call or a cut, it is not known which they are, and memory is taken to hold none.
            let is_known =
                self.knows_all_writes(cell) || chunk.marks.iter().any(|mark| mark.uninitialized == self.world.yes);
            if let Some(chosen) = chosen.filter(|_| self.program.is_target && is_known && !is_noundef) {
                self.open_choice(chosen);
            }
            bits = fill_gaps(self.world, chunk, chosen.unwrap_or(bits));
            let is_strict = if is_noundef { self.world.yes } else { uninitialized_reads_as_poison(self.world) };
            poison.extend(chunk.marks.iter().map(|mark| self.world.and(is_strict, mark.uninitialized)));
        }
        let world = &mut *self.world;
        let mut provenance = world.exposed;
        if is_pointer {
            let first = chunk.marks[0].provenance;
            let each: Vec<Term> = chunk.marks.iter().map(|mark| world.eq(mark.provenance, first)).collect();
            let is_whole = world.all(&each);
            provenance = world.ite(is_whole, first, provenance);
        } else {
            // It is not settled whether a pointer's bytes, or stray high bits, read as a number or as poison.
            let mut is_plain: Vec<Term> = chunk.marks.iter().map(|mark| world.is_exposed(mark.provenance)).collect();
            if width < 8 * cell.size {
                let low = world.trunc(bits, width);
                let as_stored = world.with_spare_bits(low);
                is_plain.push(world.eq(bits, as_stored));
            }
            let (is_plain, is_strict) = (world.all(&is_plain), world.presumed("punning is poison", &[world.no], false));
            poison.push(world.unless(is_strict, is_plain));
        }
        Scalar { bits: world.trunc(bits, width), poison: world.any(&poison), provenance }
    }

    pub(super) fn store(&mut self, inst: Inst, align: Align) -> Result<()> {
        let (module, operands) = (self.module, self.module.operands(inst));
        let (mut value, ty) = (self.value(operands[0])?, module.type_of(operands[0]));
        let (pointer, length) = self.demand_access(operands[1], ty, align, ModRef::WRITE)?;
        let moved: Vec<Term> = value.iter().map(|lane| lane.bits).collect();
        self.demand_tags(inst, ty, [pointer.bits, length], &moved)?;
        self.spoil(inst, ty, pointer, &mut value);
        if module.types.lanes(ty).is_some() {
            // Lane by lane, as a scalar loop would write them.
            for (cell, ..) in self.cells(pointer, align, ty)? {
                let length = self.world.size_term(cell.size.into())?;
                self.note_write(Scalar { bits: cell.address, ..pointer }, length);
            }
        } else {
            self.note_write(pointer, length);
        }
        let size = module.types.store_size(ty);
        if self.cells(pointer, align, ty)?.iter().map(|cell| u64::from(cell.0.size)).sum::<u64>() < size {
            let padding = self.world.uninitialized_memory();
            self.copy(pointer, length, padding, pointer);
        }
        let before = *self.writable_memory_at(pointer);
        *self.writable_memory_at(pointer) = self.write_value(before, pointer, align, ty, &value)?;
        Ok(())
    }

    pub(super) fn write_value(
        &mut self,
        mut memory: Memory,
        at: Scalar,
        align: Align,
        ty: Type,
        mut value: &[Scalar],
    ) -> Result<Memory> {
        for (place, leaf, lanes) in self.cells(at, align, ty)? {
            let part = value.split_off(..lanes).unwrap_or_default();
            let scalar = if lanes == 1 { part[0] } else { self.world.regroup(part, leaf.width() * lanes as u32)[0] };
            let chunk = self.world.encode(scalar);
            memory = self.world.memory(Node::Store { before: memory, place, chunk });
        }
        Ok(memory)
    }

    /// Where each scalar of a value is kept. Lanes that are not whole bytes share a cell, so each comes with a count.
    fn cells(&mut self, start: Scalar, align: Align, ty: Type) -> Result<Vec<(Extent, Leaf, usize)>> {
        let mut cells = Vec::new();
        for (piece, offset) in pieces(self.module, ty)? {
            let (leaf, lanes) = (Leaf::of(self.module, piece)?, lane_count(self.module, piece));
            self.world.spend(lanes)?;
            let (count, lanes) = if leaf.width().is_multiple_of(8) { (lanes, 1) } else { (1, lanes) };
            let size = (leaf.width() * lanes as u32).div_ceil(8);
            for offset in (0..count as u64).map(|index| offset + index * u64::from(size)) {
                let pointer = Scalar { bits: self.world.plus(start.bits, offset), ..start };
                cells.push((self.world.place(pointer, size, align.at_offset(offset)), leaf, lanes));
            }
        }
        Ok(cells)
    }

    pub(super) fn copy(&mut self, to: Scalar, length: Term, from: Memory, origin: Scalar) {
        let span = Span { provenance: self.world.memory_key(to.provenance), address: to.bits, length };
        let (before, origin) = (*self.writable_memory_at(to), (self.world.memory_key(origin.provenance), origin.bits));
        *self.writable_memory_at(to) = self.world.memory(Node::Copy { before, span, from, origin });
    }
}

/// The bits of a chunk, with those of `chosen` where it is uninitialized.
fn fill_gaps(world: &mut World, chunk: &Chunk, chosen: Term) -> Term {
    let (mut whole, mut low) = (None, 0);
    for run in chunk.marks.chunk_by(|a, b| a.uninitialized == b.uninitialized) {
        let width = 8 * run.len() as u32;
        let (made_up, kept) = (world.extract(chosen, low, width), world.extract(chunk.bits, low, width));
        let part = world.ite(run[0].uninitialized, made_up, kept);
        (whole, low) = (Some(whole.map_or(part, |below| world.concat(part, below))), low + width);
    }
    whole.unwrap_or(chunk.bits)
}

/// Whether one index of a `getelementptr` wraps: in its truncation, its scaling, the sum of the offsets so far,
/// or the address.
fn step_wraps(
    world: &mut World,
    signed: bool,
    index: Term,
    [count, stride]: [Term; 2],
    [address, total]: [Term; 2],
) -> Term {
    let (distance, width) = (world.mul(count, stride), world.pointer_bits);
    let mut faults = Vec::new();
    if world.width(index) > width {
        let back = world.resize(count, world.width(index), signed);
        faults.push(world.ne(back, index));
    }
    if signed {
        let (start, step) = (world.zext(address, width + 2), world.sext(distance, width + 2));
        let (end, limit) = (world.add(start, step), world.int(width + 2, 1 << width));
        faults.extend([
            world.smul_overflows(count, stride),
            world.sadd_overflows(total, distance),
            world.ule(limit, end),
        ]);
    } else {
        faults.extend([world.umul_overflows(count, stride), world.uadd_overflows(address, distance)]);
    }
    world.any(&faults)
}

/// Whether a step that is not zero starts or ends outside the pointer's allocation.
fn step_leaves(world: &mut World, from: Scalar, to: Scalar) -> Term {
    let (zero, is_exposed) = (world.terms.int(world.pointer_bits, 0), world.is_exposed(from.provenance));
    let ends = [is_within(world, from, zero), is_within(world, to, zero)];
    let mut stays = world.all(&ends);
    if is_exposed != world.no {
        let shares_an_allocation = world.presumed("in one allocation", &[from.bits, to.bits], true);
        stays = world.ite(is_exposed, shares_an_allocation, stays);
    }
    let moves = world.ne(from.bits, to.bits);
    world.unless(moves, stays)
}
