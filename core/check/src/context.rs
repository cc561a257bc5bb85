//! A proof takes globals of equal name to be the same on both sides. This sees to it that they are.

use liftlab_ir::{
    AttributeValue, Attributes, ConstData, Global, GlobalData, GlobalKind, Module, Numbering, Op, OrderedSet, Printer,
    Type, Value, referenced_globals,
};

use crate::Subject;

/// The other functions that differ between the modules and are in reach of `followed`, which is the target with some
/// calls written out. Each must be proved in its turn.
///
/// They may call each other and the function itself: the calls that are left match one for one, so a first difference
/// would have to show in one of the bodies.
pub(crate) fn changed_callees<'m>(
    [source, target]: [Subject<'m>; 2],
    followed: Subject,
) -> Result<Vec<[Subject<'m>; 2]>, String> {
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
        if old.has_body(before) && new.has_body(after) {
            if definition(old, before) != definition(new, after) {
                changed.push([Subject { module: old, function: before }, Subject { module: new, function: after }]);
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

/// All that a proof can depend on about a variable, an alias or a function without a body.
fn declaration(module: &Module, global: Global) -> Vec<String> {
    let data = module.global(global);
    let layout = (module.types.alloc_size(data.ty), module.types.align(data.ty), data.align);
    let mut parts = vec![format!(
        "{} {layout:?} {:?} {:?} {}",
        module.show_type(data.ty),
        data.linkage,
        data.unnamed_addr,
        module.has_body(global)
    )];
    parts.extend(data.constants().map(|constant| module.show(constant)));
    parts.extend(struct_layouts(module, data));
    match &data.kind {
        GlobalKind::Variable { constant, externally_initialized, .. } => {
            parts.push(format!("{constant} {externally_initialized}"))
        }
        GlobalKind::Function(function) => {
            parts.extend(function.convention.map(|convention| module.text(convention).to_owned()));
            let Attributes { function, result, params } = &function.attributes;
            for (position, &set) in [function, result].into_iter().chain(params).enumerate() {
                parts.extend(module.attributes(set).iter().filter_map(|attribute| match attribute.value {
                    AttributeValue::Quoted { .. } => None,
                    AttributeValue::Type(ty) => {
                        Some(format!("{position} {} {}", attribute.name, module.types.alloc_size(ty)))
                    }
                    ref value => Some(format!("{position} {} {value:?}", attribute.name)),
                }));
            }
        }
        GlobalKind::Alias(_) | GlobalKind::IFunc(_) => {}
    }
    parts.sort();
    parts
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
