//! Types, which C writes around the name that they declare.

use liftlab_ir::{FloatKind, Name, Set, Token, Type, TypeData};

use super::Printer;
use crate::names::identifier;
use crate::syntax::{CType, Integer};

impl Printer<'_, '_> {
    /// A type alone, as in a cast.
    pub(super) fn type_name(&mut self, ty: &CType) {
        self.before_name(ty);
        self.after_name(ty);
    }

    pub(super) fn declaration(&mut self, ty: &CType, name: &mut dyn FnMut(&mut Self)) {
        self.before_name(ty);
        self.space_after_word();
        name(self);
        self.after_name(ty);
    }

    pub(super) fn space_after_word(&mut self) {
        if !self.line.text.ends_with(['*', '(', ' ']) {
            self.text(" ");
        }
    }

    pub(super) fn before_name(&mut self, ty: &CType) {
        match ty {
            CType::Pointer(pointee) => {
                self.before_name(pointee);
                self.space_after_word();
                self.text(if matches!(**pointee, CType::Array(..) | CType::Function(_)) { "(*" } else { "*" });
            }
            CType::Array(element, _) => self.before_name(element),
            CType::Function(signature) => self.before_name(&signature.result),
            CType::Volatile(inner) if matches!(**inner, CType::Pointer(_)) => {
                self.before_name(inner);
                self.token(Token::Keyword, "volatile");
            }
            CType::Volatile(inner) => {
                self.keyword("volatile");
                self.before_name(inner);
            }
            _ => {
                let name = self.basic_name(ty);
                self.token(Token::Type, &name);
            }
        }
    }

    pub(super) fn after_name(&mut self, ty: &CType) {
        match ty {
            CType::Pointer(pointee) => {
                if matches!(**pointee, CType::Array(..) | CType::Function(_)) {
                    self.text(")");
                }
                self.after_name(pointee);
            }
            CType::Array(element, length) => {
                self.text("[");
                self.token(Token::Literal, &length.to_string());
                self.text("]");
                self.after_name(element);
            }
            CType::Function(signature) => {
                self.text("(");
                self.separated(&signature.parameters, Self::type_name);
                self.end_parameters(signature.parameters.len(), signature.is_variadic);
                self.after_name(&signature.result);
            }
            CType::Volatile(inner) => self.after_name(inner),
            _ => {}
        }
    }

    pub(super) fn end_parameters(&mut self, count: usize, is_variadic: bool) {
        match (count, is_variadic) {
            (0, false) => self.token(Token::Type, "void"),
            (1.., true) => self.text(", ..."),
            _ => {}
        }
        self.text(")");
    }

    fn basic_name(&mut self, ty: &CType) -> String {
        match ty {
            CType::Bool => {
                self.needs.has_bool = true;
                "bool".to_owned()
            }
            CType::Int(integer) => self.integer_name(*integer).to_owned(),
            CType::Float(FloatKind::Float) => "float".to_owned(),
            CType::Float(FloatKind::Double) => "double".to_owned(),
            CType::Float(_) => "long double".to_owned(),
            CType::Struct(ty) => format!("struct {}", self.struct_name(*ty)),
            CType::Unaligned(inner) => {
                self.needs.unaligned.insert((**inner).clone());
                self.unaligned_name(inner)
            }
            CType::ArgumentList => "__builtin_va_list".to_owned(),
            _ => "void".to_owned(),
        }
    }

    fn integer_name(&self, integer: Integer) -> &'static str {
        let dialect = &self.unit.dialect;
        let [signed, unsigned] = match integer.bits {
            8 if dialect.is_char_signed => ["char", "unsigned char"],
            8 => ["signed char", "unsigned char"],
            16 => ["short", "unsigned short"],
            32 => ["int", "unsigned"],
            64 if dialect.is_long_wide => ["long", "unsigned long"],
            64 => ["long long", "unsigned long long"],
            _ => ["__int128", "unsigned __int128"],
        };
        if integer.is_signed { signed } else { unsigned }
    }

    pub(super) fn unaligned_name(&mut self, inner: &CType) -> String {
        let short = match inner {
            CType::Int(integer) => format!("{}{}", if integer.is_signed { 'i' } else { 'u' }, integer.bits),
            CType::Pointer(_) => "pointer".to_owned(),
            _ => self.basic_name(inner).replace(' ', "_"),
        };
        format!("unaligned_{short}")
    }

    pub(super) fn struct_name(&mut self, ty: Type) -> String {
        if let Some(known) = self.needs.structs.get(&ty) {
            return known.clone();
        }
        let own =
            if let TypeData::Named(Name::Text(name)) = self.module.types[ty] { self.module.text(name) } else { "" };
        let own = ["struct.", "union.", "class."].iter().find_map(|kind| own.strip_prefix(kind)).unwrap_or(own);
        let name = self.invent(&identifier(own, "record"), "struct ");
        self.needs.structs.insert(ty, name.clone());
        name
    }

    pub(super) fn field(&mut self, ty: Type, index: u32) {
        let unit = self.unit;
        let names = self.field_names.entry(ty).or_insert_with(|| {
            let mut taken: Set<String> = Set::default();
            let name = |index: u32| {
                let mut name = unit.field_name(ty, index).map_or_else(|| format!("field{index}"), str::to_owned);
                while !taken.insert(name.clone()) {
                    name.push('_');
                }
                name
            };
            (0..unit.module.types.member_count(ty).unwrap_or(0) as u32).map(name).collect()
        });
        let name = names[index as usize].clone();
        self.text(&name);
    }
}
