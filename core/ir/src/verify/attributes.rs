//! Whether attributes fit what they describe.

use super::{Check, Fault, require};
use crate::{AttributeSet, AttributeValue, Attributes, Module, Type};

pub(super) fn check(module: &Module, all: &Attributes, result: Type, params: impl Iterator<Item = Type>) -> Check {
    check_value(module, all.result, result)?;
    for (&set, ty) in all.params.iter().zip(params).filter(|entry| *entry.0 != AttributeSet::EMPTY) {
        check_value(module, set, ty)?;
        if module.has_attribute(set, "returned") && module.types.bit_size(ty) != module.types.bit_size(result) {
            return Err(Fault::MisplacedAttribute("returned", ty));
        }
    }
    let returned_through =
        all.params.iter().filter(|&&set| set != AttributeSet::EMPTY && module.has_attribute(set, "sret"));
    require(returned_through.count() <= 1, "only one parameter can be `sret`")?;
    let has = |name| module.has_attribute(all.function, name);
    require(!(has("noinline") && has("alwaysinline")), "`noinline` and `alwaysinline` contradict each other")?;
    require(!has("optnone") || has("noinline"), "`optnone` needs `noinline`")
}

fn check_value(module: &Module, set: AttributeSet, ty: Type) -> Check {
    let (types, scalar) = (&module.types, module.types.scalar(ty));
    for attribute in module.attributes(set) {
        let fits = match (attribute.name, &attribute.value) {
            ("" | "inreg" | "immarg", _) => true,
            ("noundef" | "returned" | "nofpclass" | "alignstack", _) => ty != Type::VOID,
            ("signext" | "zeroext" | "noext" | "allocalign", _) => types.is_int(scalar),
            ("range", AttributeValue::Text(text)) => text.split(' ').next() == Some(&module.show_type(scalar)),
            ("byval" | "sret" | "byref" | "inalloca", &AttributeValue::Type(pointee)) => {
                super::operation::check_sized(module, pointee)?;
                types.is_ptr(ty)
            }
            (name, _) => POINTER_ATTRIBUTES.contains(&name) && types.is_ptr(scalar),
        };
        if !fits {
            return Err(Fault::MisplacedAttribute(attribute.name, ty));
        }
    }
    Ok(())
}

const POINTER_ATTRIBUTES: &[&str] = &[
    "align",
    "nonnull",
    "dereferenceable",
    "dereferenceable_or_null",
    "captures",
    "noalias",
    "readonly",
    "readnone",
    "writeonly",
    "writable",
    "initializes",
    "dead_on_unwind",
    "dead_on_return",
    "allocptr",
    "nofree",
    "nest",
    "elementtype",
    "preallocated",
    "swiftself",
    "swifterror",
    "swiftasync",
];
