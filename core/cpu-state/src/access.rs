//! Loads, stores, copies and fills at constant offsets. One that is refused has made nothing.

use crate::{Piece, StateMap, Unmapped, pieces};
use liftlab_ir::{Align, BinaryOp, Builder, Int, Type, Value};

impl StateMap {
    /// An integer of `size` bytes. Padding reads as zero.
    pub fn load(&mut self, build: &mut Builder, offset: i64, size: u64) -> Result<Value, Unmapped> {
        let (ty, big_endian) = (integer(build, size), build.edit.layout().is_big_endian());
        let mut whole = None;
        for piece in pieces(&build.edit.types, self.state, offset, size)? {
            let part = self.read(build, piece);
            let part = place(build, part, ty, piece.shift_within(offset as u64, size, big_endian));
            whole = Some(whole.map_or(part, |others| build.or(others, part)));
        }
        Ok(whole.unwrap_or_else(|| build.edit.zero(ty)))
    }

    /// Stores an integer of whole bytes. What falls on padding is dropped.
    pub fn store(&mut self, build: &mut Builder, offset: i64, value: Value) -> Result<(), Unmapped> {
        let size = build.edit.types.store_size(build.edit.type_of(value));
        let big_endian = build.edit.layout().is_big_endian();
        for piece in pieces(&build.edit.types, self.state, offset, size)? {
            let part = extract(build, value, piece.size, piece.shift_within(offset as u64, size, big_endian));
            self.write(build, piece, part);
        }
        Ok(())
    }

    /// `memmove` within the state. Everything is read before anything is written, so the ranges may overlap.
    pub fn copy(&mut self, build: &mut Builder, to: i64, from: i64, size: u64) -> Result<(), Unmapped> {
        pieces(&build.edit.types, self.state, from, size)?;
        let targets = pieces(&build.edit.types, self.state, to, size)?;
        let source = |piece: &Piece| self.load(build, from + (piece.offset as i64 - to), piece.size);
        let parts: Vec<Value> = targets.iter().map(source).collect::<Result<_, _>>()?;
        targets.into_iter().zip(parts).for_each(|(piece, part)| self.write(build, piece, part));
        Ok(())
    }

    /// `memcpy` from ordinary memory into the state.
    pub fn copy_in(&mut self, build: &mut Builder, to: i64, from: Value, size: u64) -> Result<(), Unmapped> {
        for piece in pieces(&build.edit.types, self.state, to, size)? {
            let (ty, pointer) = (integer(build, piece.size), advance(build, from, piece.offset as i64 - to));
            let part = build.load(ty, pointer, Align::ONE);
            self.write(build, piece, part);
        }
        Ok(())
    }

    /// `memcpy` from the state to ordinary memory.
    pub fn copy_out(&mut self, build: &mut Builder, to: Value, from: i64, size: u64) -> Result<(), Unmapped> {
        for piece in pieces(&build.edit.types, self.state, from, size)? {
            let (part, pointer) = (self.read(build, piece), advance(build, to, piece.offset as i64 - from));
            build.store(part, pointer, Align::ONE);
        }
        Ok(())
    }

    /// `memset` with an `i8`.
    pub fn fill(&mut self, build: &mut Builder, to: i64, byte: Value, size: u64) -> Result<(), Unmapped> {
        for piece in pieces(&build.edit.types, self.state, to, size)? {
            let ones = build.edit.make_int(Int::from_le_bytes(8 * piece.size as u32, &vec![1; piece.size as usize]));
            let wide = build.resize(byte, build.edit.type_of(ones), false);
            let repeated = if piece.size == 1 { wide } else { build.mul(wide, ones) };
            self.write(build, piece, repeated);
        }
        Ok(())
    }

    fn read(&mut self, build: &mut Builder, piece: Piece) -> Value {
        let (pointer, ty, align) = self.locate(build, piece);
        let whole = build.load(ty, pointer, align);
        let shift = piece.shift_within(piece.field.offset, piece.field.size, build.edit.layout().is_big_endian());
        extract(build, whole, piece.size, shift)
    }

    fn write(&mut self, build: &mut Builder, piece: Piece, mut value: Value) {
        let (pointer, ty, align) = self.locate(build, piece);
        if piece.size < piece.field.size {
            let shift = piece.shift_within(piece.field.offset, piece.field.size, build.edit.layout().is_big_endian());
            let covered = Int::low_mask(8 * piece.field.size as u32, 8 * piece.size as u32).shl(shift as u32);
            let (old, others) = (build.load(ty, pointer, align), build.edit.make_int(covered.not()));
            let (kept, new) = (build.and(old, others), place(build, value, ty, shift));
            value = build.or(kept, new);
        }
        build.store(value, pointer, align);
    }

    fn locate(&mut self, build: &mut Builder, piece: Piece) -> (Value, Type, Align) {
        let global = self.variable(build.edit, piece.field);
        let ty = build.edit.global(global).ty;
        (global.into(), ty, build.edit.types.align(ty))
    }
}

fn integer(build: &mut Builder, bytes: u64) -> Type {
    build.edit.int_type(8 * bytes as u32)
}

/// The `bytes` of `whole` that have `shift` bits below them.
fn extract(build: &mut Builder, whole: Value, bytes: u64, shift: u64) -> Value {
    let lowered = if shift == 0 { whole } else { build.binary_with(BinaryOp::LShr, whole, shift as i64) };
    let ty = integer(build, bytes);
    build.resize(lowered, ty, false)
}

/// `part` with `shift` zero bits below it, and zeros above.
fn place(build: &mut Builder, part: Value, whole: Type, shift: u64) -> Value {
    let wide = build.resize(part, whole, false);
    if shift == 0 { wide } else { build.binary_with(BinaryOp::Shl, wide, shift as i64) }
}

fn advance(build: &mut Builder, pointer: Value, bytes: i64) -> Value {
    let offset = build.edit.int(Type::I64, bytes);
    if bytes == 0 { pointer } else { build.gep(Type::I8, pointer, &[offset]) }
}
