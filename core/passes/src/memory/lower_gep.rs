//! Spells out the arithmetic of `getelementptr`.
//!
//! ```text
//! %p = getelementptr %row, ptr %a, i32 %i, i32 2      →      %p.base = ptrtoint ptr %a to i64
//!                                                            %p.ext.0 = sext i32 %i to i64
//!                                                            %p.idx.0 = mul i64 %p.ext.0, 12
//!                                                            %p.lvl.0 = add i64 %p.base, %p.idx.0
//!                                                            %p.lvl.1 = add i64 %p.lvl.0, 8
//!                                                            %p = inttoptr i64 %p.lvl.1 to ptr
//! ```
//!
//! The arithmetic wraps, so `inbounds` is given up. An address that has become an integer counts as captured.

use liftlab_ir::{Builder, CastOp, ConstData, Editor, Inst, Module, Op, Type, TypeData, Value, limits};

use crate::context::counted;
use crate::rewrite::erase_if_dead;
use crate::{Context, Refusal};

/// The most instructions that one operand of a `getelementptr` becomes.
const PER_OPERAND: u64 = 5;

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let geps: Vec<Inst> = cx.edit.body(cx.function).filter(|&inst| matches!(cx.edit.op(inst), Op::Gep(_))).collect();
    let size: u64 = geps.iter().map(|&gep| PER_OPERAND * cx.edit.operands(gep).len() as u64).sum();
    if size + cx.edit.made_in_step() > limits::STEP_INSTRUCTIONS {
        let limit = limits::STEP_INSTRUCTIONS;
        return Err(Refusal::new(format!(
            "not lowered: it could take the step past the limit of {limit} new instructions"
        )));
    }
    let mut lowered = 0;
    for &gep in &geps {
        match levels(cx.edit, gep) {
            Ok(levels) => {
                lower(cx.edit, gep, &levels);
                lowered += 1;
            }
            Err(reason) => cx.declined(None, Refusal::new(format!("not lowered: {reason}")).blaming(cx.edit, gep)),
        }
    }
    if lowered > 0 {
        cx.uses_more_memory = true;
        cx.applied(None, format!("lowered {}", counted(lowered, "`getelementptr`")));
    } else if geps.is_empty() {
        cx.found_nothing("not lowered: it has no `getelementptr`");
    }
    Ok(())
}

/// What one index adds to the address.
enum Level {
    Field { offset: u64 },
    Element { index: Value, stride: u64 },
}

fn levels(edit: &mut Editor, gep: Inst) -> Result<Vec<Level>, &'static str> {
    let Op::Gep(mut ty) = edit.op(gep) else { unreachable!("it is a getelementptr") };
    let space = address_space(edit, gep);
    let mut opaque_spaces =
        edit.layout().text().split('-').filter_map(|part| part.strip_prefix("ni:")).flat_map(|list| list.split(':'));
    if opaque_spaces.any(|other| other.parse() == Ok(space))
        || edit.layout().index_bits(space) != edit.layout().pointer_bits(space)
    {
        return Err("a pointer into this address space is more than an integer");
    }
    if edit.types.is_scalable(ty) {
        return Err("the size of a scalable vector is not known until the program runs");
    }
    let (indices, mut levels) = (edit.operands(gep)[1..].to_vec(), Vec::new());
    for index in indices {
        if levels.is_empty() {
            levels.push(Level::Element { index, stride: edit.types.alloc_size(ty) });
        } else if edit.types.fields(ty).is_some() {
            let field = edit.constant_member(index, 0).unwrap_or(index);
            let field = edit.as_int(field).ok_or("its index into a struct is no number")?.low_u64();
            levels
                .push(Level::Field { offset: edit.types.member_offset(ty, field).expect("the struct has that field") });
            ty = edit.types.member(ty, field).expect("the struct has that field");
        } else {
            levels.push(Level::Element { index, stride: edit.types.element_stride(ty) });
            ty = edit.types.member(ty, 0).expect("what is indexed has elements");
        }
    }
    Ok(levels)
}

fn address_space(module: &Module, gep: Inst) -> u32 {
    module.types.address_space(module.types.scalar(module.type_of(gep))).expect("it gives pointers")
}

fn lower(edit: &mut Editor, gep: Inst, levels: &[Level]) {
    edit.label(format!("compute {} in integers", edit.show(gep)));
    let (ty, base, name) = (edit.type_of(gep), edit.operands(gep)[0], edit.name_text(gep).to_owned());
    let stem = if name.is_empty() { "addr" } else { &name };
    let word = edit.int_type(edit.layout().pointer_bits(address_space(edit, gep)));
    let build = &mut edit.before(gep);
    build.derived_from(gep);

    let mut moved = None;
    let base_type = shaped_like(build.edit, build.edit.type_of(base), word);
    let start = build.named(format!("{stem}.base")).cast(CastOp::PtrToInt, base, base_type);
    for (number, level) in levels.iter().enumerate() {
        let offset = match *level {
            Level::Field { offset } => build.edit.int(word, offset as i64),
            Level::Element { index, stride } => {
                scale(build, index, stride, word, |part| format!("{stem}.{part}.{number}"))
            }
        };
        if build.edit.as_int(offset).is_none_or(|offset| !offset.is_zero()) {
            let (sum, offset) = (spread(build, moved.unwrap_or(start), ty), spread(build, offset, ty));
            moved = Some(build.named(format!("{stem}.lvl.{number}")).add(sum, offset));
        }
    }
    let address = match moved {
        // A pointer that has not moved keeps its provenance.
        None if build.edit.type_of(base) == ty && base != gep.into() => base,
        sum => {
            let sum = spread(build, sum.unwrap_or(start), ty);
            build.cast(CastOp::IntToPtr, sum, ty)
        }
    };
    edit.replace(gep, address);
    if address != base && !address.is_constant() {
        edit.set_name(address, &name);
    }
    erase_if_dead(edit, start, |module, inst| module.origin(inst).parent == Some(gep));
}

/// An index in bytes. Indices are signed.
fn scale(build: &mut Builder, index: Value, stride: u64, word: Type, name: impl Fn(&str) -> String) -> Value {
    let (from, types) = (build.edit.type_of(index), &build.edit.types);
    let cast = if types.int_width(types.scalar(from)) > types.int_width(word) { CastOp::Trunc } else { CastOp::SExt };
    let (to, stride) = (shaped_like(build.edit, from, word), build.edit.int(word, stride as i64));
    let wide = build.named(name("ext")).cast(cast, index, to);
    let stride = spread(build, stride, to);
    build.named(name("idx")).mul(wide, stride)
}

/// `element`, or a vector of it if `shape` is one.
fn shaped_like(edit: &mut Editor, shape: Type, element: Type) -> Type {
    match edit.types.lanes(shape) {
        Some((length, scalable)) => edit.make_type(TypeData::Vector { element, length, scalable }),
        None => element,
    }
}

/// A value in each lane of a vector like `shape`, if it is no vector yet.
fn spread(build: &mut Builder, value: Value, shape: Type) -> Value {
    let (own, edit) = (build.edit.type_of(value), &mut *build.edit);
    if edit.types.lanes(shape).is_none() || edit.types.lanes(own).is_some() {
        return value;
    }
    let (ty, mask) = (shaped_like(edit, shape, own), shaped_like(edit, shape, Type::I32));
    if value.is_constant() {
        return edit.make_constant(ty, ConstData::Splat(value));
    }
    let (nothing, first, mask) = (edit.poison(ty), edit.zero(Type::I32), edit.zero(mask));
    let one_lane = build.inst(Op::InsertElement, ty, &[nothing, value, first]);
    build.inst(Op::ShuffleVector, ty, &[one_lane.into(), nothing, mask]).into()
}
