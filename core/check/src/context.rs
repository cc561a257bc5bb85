//! A proof takes globals of equal name to be the same on both sides. This sees to it that they are.

use liftlab_ir::annotations::{Meaning, treatment};
use liftlab_ir::{
    AttributeSet, AttributeValue, Attributes, ConstData, FunctionData, Global, GlobalData, GlobalKind, Module,
    Numbering, Op, OrderedSet, Printer, Type, Value, referenced_globals,
};

use crate::FunctionInModule;
use crate::exports::is_linked_alike;
use crate::symbolic::spell_node;

/// Words that say who may refer to a global, and not what it is.
const VISIBILITIES: &[&str] = &["dso_local", "dso_preemptable", "default", "hidden", "protected", "dllexport"];

/// The other functions that differ between the modules and are in reach of `followed`, which is the target with some
/// calls written out. Each must be proved in its turn.
///
/// They may call each other and the function itself: the calls that are left match one for one, so a first difference
/// would have to show in one of the bodies.
pub(crate) fn changed_callees<'m>(
    [source, target]: [FunctionInModule<'m>; 2],
    followed: FunctionInModule,
) -> Result<Vec<[FunctionInModule<'m>; 2]>, String> {
    let (old, new, mut changed) = (source.module, target.module, Vec::new());
    if std::ptr::eq(old, new) {
        return Ok(changed);
    }
    let in_reach = referenced_globals(followed.module, &[target.function]).into_iter();
    for name in in_reach.filter(|&global| global != target.function).map(|global| followed.module.show(global)) {
        let Some(after) = new.find_global(&name) else { continue };
        let Some(before) = old.find_global(&name) else {
            match new.global(after).kind {
                GlobalKind::Variable { constant: false, .. } => {
                    return Err(format!("only the target has the variable {name}"));
                }
                _ => continue,
            }
        };
        let [was_replaceable, is_replaceable] =
            [old.global(before), new.global(after)].map(|data| data.linkage.is_interposable());
        if old.has_body(before) && new.has_body(after) && was_replaceable == is_replaceable {
            if !is_linked_alike([(old, before), (new, after)]) && old.global(before).linkage.is_local() {
                return Err(format!("the target links {name} in another way"));
            }
            if definition(old, before) != definition(new, after) {
                changed.push([
                    FunctionInModule { module: old, function: before },
                    FunctionInModule { module: new, function: after },
                ]);
            }
        } else if declaration(old, before) != declaration(new, after) {
            return Err(format!("{name} is not the same in the two modules"));
        }
    }
    Ok(changed)
}

/// A function's text, with the types, attributes and metadata that it refers to.
pub(crate) fn definition(module: &Module, function: Global) -> Vec<String> {
    let text = Printer::new(module, Numbering::Consecutive).excerpt(&[function]).text;
    text.lines().filter(|line| !line.starts_with("source_filename")).map(str::to_owned).collect()
}

/// Everything about a variable, an alias or a function without a body, but for what is named here as meaningless.
pub(crate) fn declaration(module: &Module, global: Global) -> Vec<String> {
    let data = module.global(global);
    // A comdat only says which of several equivalent definitions the linker keeps.
    let GlobalData { kind, ty, pointer, linkage, qualifiers, unnamed_addr, align, comdat: _, properties, attachments } =
        data;
    let mut parts = vec![
        format!("{} {} {}", spell_type(module, *ty), module.show_type(*pointer), module.has_body(global)),
        format!("{linkage:?} {unnamed_addr:?} {align:?}"),
    ];
    let words = qualifiers.iter().map(|&word| module.text(word));
    parts.extend(words.filter(|word| !VISIBILITIES.contains(word)).map(str::to_owned));
    parts.extend(properties.iter().map(|(name, text)| format!("{name} {:?}", text.map(|text| module.text(text)))));
    let is_inert = |kind| treatment(&format!("!{}", module.text(kind))).meaning == Meaning::Inert;
    let metadata = module.attachment_list(*attachments).iter().filter(|entry| !is_inert(entry.0));
    parts.extend(metadata.map(|&(kind, node)| format!("!{} {}", module.text(kind), spell_node(module, node))));
    parts.extend(struct_layouts(module, data));

    let show = |constant: &Option<Value>| constant.map(|constant| module.show(constant));
    match kind {
        GlobalKind::Variable { constant, externally_initialized, initializer, attributes } => {
            parts.push(format!("variable {constant} {externally_initialized} {:?}", show(initializer)));
            parts.extend(spell_attributes(module, *attributes));
        }
        GlobalKind::Function(FunctionData { args: _, convention, attributes, prefix, prologue, personality }) => {
            let convention = convention.map(|convention| module.text(convention));
            parts.push(format!("function {convention:?} {:?}", [prefix, prologue, personality].map(show)));
            let Attributes { function, result, params } = attributes;
            for (position, &set) in [function, result].into_iter().chain(params).enumerate() {
                parts.extend(spell_attributes(module, set).map(|attribute| format!("{position} {attribute}")));
            }
        }
        GlobalKind::Alias(aliasee) => parts.push(format!("alias {}", module.show(*aliasee))),
        GlobalKind::IFunc(resolver) => parts.push(format!("ifunc {}", module.show(*resolver))),
    }
    parts.sort();
    parts
}

fn spell_type(module: &Module, ty: Type) -> String {
    format!("{} {} {:?}", module.show_type(ty), module.types.alloc_size(ty), module.types.align(ty))
}

pub(crate) fn spell_attributes(module: &Module, set: AttributeSet) -> impl Iterator<Item = String> {
    module.attributes(set).iter().map(|attribute| match attribute.value {
        AttributeValue::Quoted { key, value } => {
            format!("{:?} {:?}", module.text(key), value.map(|value| module.text(value)))
        }
        AttributeValue::Type(ty) => format!("{} {}", attribute.name, spell_type(module, ty)),
        ref value => format!("{} {value:?}", attribute.name),
    })
}

/// The structs that a global's type and constants are made of. Their text has only names, which the other module may
/// define in another way.
fn struct_layouts(module: &Module, data: &GlobalData) -> Vec<String> {
    let types = &module.types;
    let mut mentioned: OrderedSet<Type> = OrderedSet::from_iter([data.ty]);
    let mut pending: Vec<Value> = data.constants().collect();
    while let Some(value) = pending.pop() {
        mentioned.insert(module.type_of(value));
        if let Some((Op::Gep(source), ..)) = module.as_operation(value) {
            mentioned.insert(source);
        }
        pending.extend(module.as_constant(value).into_iter().flat_map(ConstData::parts));
    }

    let (mut layouts, mut next) = (Vec::new(), 0);
    while let Some(&ty) = mentioned.get_index(next) {
        next += 1;
        let Some(fields) = types.fields(ty) else {
            mentioned.extend(types.member(ty, 0));
            continue;
        };
        mentioned.extend(fields);
        let place = |(&field, index): (&Type, u64)| (module.show_type(field), types.member_offset(ty, index));
        let places: Vec<_> = fields.iter().zip(0..).map(place).collect();
        layouts.push(format!("{} {} {places:?}", module.show_type(ty), types.alloc_size(ty)));
    }
    layouts
}

/// The reader limits how deep constants nest.
pub(crate) fn refers_to(module: &Module, constant: Value, global: Global) -> bool {
    let parts = module.as_constant(constant).map_or(&[][..], |data| data.parts());
    constant == global.into() || parts.iter().any(|&part| refers_to(module, part, global))
}
