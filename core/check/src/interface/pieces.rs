//! What crosses a boundary, cut into *pieces*: integers, each of which lies in one place of the source.

use liftlab_certificate::{Convention, Interface, Location};
use liftlab_ir::{BinaryOp, Builder, Editor, Inst, Module, Op, Type, TypeData, Value};

use super::side::{Side, bits_type, concat, from_bits, slice, to_bits};
use super::{Passing, pointers};

/// A convention, with the types that the target gives its arguments and results.
pub(super) struct Shape<'a> {
    pub convention: &'a Convention,
    pub arguments: Vec<Member<'a>>,
    pub results: Vec<Member<'a>>,
}

/// An argument, or one member of a result.
pub(super) struct Member<'a> {
    /// Of the target's module.
    ty: Type,
    /// The type and the place, in words.
    words: String,
    /// The low one comes first.
    pub pieces: Vec<Piece<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub place: &'a Location,
    pub bits: u32,
    pub is_single: bool,
}

impl<'a> Shape<'a> {
    /// `None` if the convention does not have a place for each value.
    pub fn new(target: &mut Editor, convention: &'a Convention, arguments: &[Type], result: Type) -> Option<Shape<'a>> {
        let results = members_of(target, result);
        if convention.arguments.len() != arguments.len() || convention.results.len() != results.len() {
            return None;
        }
        let mut members = |places: &'a [Location], types: &[Type]| -> Option<Vec<Member<'a>>> {
            places.iter().zip(types).map(|(place, &ty)| Member::new(target, place, ty)).collect()
        };
        let (arguments, results) =
            (members(&convention.arguments, arguments)?, members(&convention.results, &results)?);
        Some(Shape { convention, arguments, results })
    }

    fn pieces(&self) -> impl Iterator<Item = &Piece<'a>> {
        self.arguments.iter().chain(&self.results).flat_map(|member| &member.pieces)
    }

    /// Whether the source is at state IR. Otherwise it has arguments and results of its own.
    pub fn is_in_registers(&self, interface: &Interface) -> bool {
        interface.stack_pointer.is_some() || self.pieces().any(|piece| *piece.place != Location::Own)
    }

    /// Each register that it names, with the width of what lies there.
    pub fn registers(&self) -> impl Iterator<Item = (String, u32)> {
        self.pieces().filter_map(|piece| Some((piece.register()?.clone(), piece.bits)))
    }

    pub fn passing(&self) -> Passing {
        let words = |members: &[Member]| members.iter().map(|member| member.words.clone()).collect();
        let is_idle = |piece: &Piece| piece.register().is_some_and(|name| self.convention.idle.contains(name));
        let mut arguments: Vec<String> = words(&self.arguments);
        for (words, member) in arguments.iter_mut().zip(&self.arguments) {
            if member.pieces.iter().all(is_idle) {
                *words += " (unread)";
            } else if member.pieces.iter().any(is_idle) {
                *words += " (half unread)";
            }
        }
        Passing { function: self.convention.function.clone(), arguments, results: words(&self.results) }
    }
}

impl<'a> Member<'a> {
    fn new(target: &mut Editor, place: &'a Location, ty: Type) -> Option<Member<'a>> {
        let whole = bits_type(target, ty)?;
        let bits = target.types.int_width(whole)?;
        let pieces = match place {
            Location::Halves(halves) if bits % 2 == 0 => {
                halves.iter().map(|place| Piece { place, bits: bits / 2, is_single: false }).collect()
            }
            _ => vec![Piece { place, bits, is_single: ty == Type::FLOAT }],
        };
        Some(Member { ty, words: format!("`{}` {}", target.show_type(ty), spell(place)), pieces })
    }

    /// The pieces of a value of the target.
    pub fn cut(&self, target: &mut Side, before: Inst, value: Value) -> Option<Vec<Value>> {
        let bits = address_or_bits(target, before, value)?;
        let build = &mut target.edit.before(before);
        Some(self.pieces.iter().zip(0..).map(|(piece, at)| slice(build, bits, at * piece.bits, piece.bits)).collect())
    }

    /// The inverse, with as many pieces as it needs.
    pub fn join(&self, target: &mut Side, before: Inst, pieces: &mut impl Iterator<Item = Value>) -> Option<Value> {
        let build = &mut target.edit.before(before);
        let mut bits = pieces.next()?;
        if self.pieces.len() == 2 {
            bits = concat(build, pieces.next()?, bits);
        }
        Some(from_bits(build, bits, self.ty))
    }
}

impl<'a> Piece<'a> {
    pub fn register(&self) -> Option<&'a String> {
        if let Location::Global(name, _) = self.place { Some(name) } else { None }
    }

    /// Its bits as a wider place holds them.
    pub fn widen(&self, build: &mut Builder, bits: Value, to: Type, interface: &Interface) -> Value {
        let wide = build.resize(bits, to, !self.is_single);
        if self.is_single && to == Type::I64 && interface.single_upper_half != 0 {
            return build.binary_with(BinaryOp::Or, wide, i64::from(interface.single_upper_half) << 32);
        }
        wide
    }
}

fn spell(place: &Location) -> String {
    match place {
        Location::Own => "in its own place".to_owned(),
        Location::Global(name, _) => format!("in `{name}`"),
        Location::Stack(offset) => format!("at {offset} on the stack"),
        Location::Address(address) => format!("at {address:#x}"),
        Location::Halves(halves) => format!("{} with its upper half {}", spell(&halves[0]), spell(&halves[1])),
    }
}

/// The bits of a value, and of a pointer only its address.
pub(super) fn address_or_bits(side: &mut Side, before: Inst, value: Value) -> Option<Value> {
    let is_made = matches!(side.edit.as_operation(value), Some((Op::Cast(liftlab_ir::CastOp::IntToPtr), ..)));
    side.has_addresses |= side.edit.type_of(value) == Type::PTR && !is_made && value != side.edit.zero(Type::PTR);
    to_bits(&mut side.edit.before(before), value)
}

/// Replaces an argument or the result of a call by one that was made from bits.
pub(super) fn take_over(side: &mut Side, old: Value, new: Value) {
    let ty = side.edit.type_of(old);
    let is_within = side.edit.types.fields(ty).is_some_and(|fields| fields.contains(&Type::PTR));
    side.has_addresses |= is_within || pointers::uses_provenance(&side.edit, old);
    side.edit.replace_uses(old, new);
}

pub(super) fn members_of(module: &Module, result: Type) -> Vec<Type> {
    match module.types.fields(result) {
        Some(fields) => fields.to_vec(),
        None if result == Type::VOID => Vec::new(),
        None => vec![result],
    }
}

/// The members of a result.
pub(super) fn unpack(build: &mut Builder, result: Value) -> Vec<Value> {
    let ty = build.edit.type_of(result);
    match build.edit.types.fields(ty) {
        Some(fields) => (0..fields.len() as u32).map(|index| build.extract_value(result, index)).collect(),
        None if ty == Type::VOID => Vec::new(),
        None => vec![result],
    }
}

/// The inverse, for a type that is not `void`.
pub(super) fn pack(build: &mut Builder, members: &[Value], ty: Type) -> Value {
    if build.edit.types.fields(ty).is_none() {
        return members[0];
    }
    let empty = build.edit.zero(ty);
    members.iter().zip(0..).fold(empty, |whole, (&member, index)| build.insert_value(whole, member, index))
}

/// A struct of integers.
pub(super) fn struct_of(edit: &mut Editor, widths: impl IntoIterator<Item = u32>) -> Type {
    let fields = widths.into_iter().map(|bits| edit.int_type(bits)).collect();
    edit.make_type(TypeData::Struct { fields, packed: false })
}
