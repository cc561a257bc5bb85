//! The rules for the headers of functions, variables and aliases, and for constants that name parts of the module.

use super::{Check, Fault, attributes, operation, require};
use crate::{ConstData, FunctionData, Global, GlobalKind, Linkage, Module, Op, Type, Value, limits};

pub(super) fn check(module: &Module, global: Global) -> Check {
    let data = module.global(global);
    match data.kind {
        GlobalKind::Function(ref function) => check_function(module, global, function)?,
        GlobalKind::Variable { initializer: Some(initializer), constant, .. } => {
            operation::check_type(module, initializer, data.ty)?;
            operation::check_sized(module, data.ty)?;
            let is_common = data.linkage == Linkage::Common;
            require(
                !is_common || (!constant && is_zero(module, initializer)),
                "a `common` global is a variable of zeros",
            )?;
        }
        GlobalKind::Variable { .. } => {}
        GlobalKind::Alias(target) | GlobalKind::IFunc(target) => check_alias(module, global, target)?,
    }
    if !module.addressed_blocks.is_empty() {
        data.constants().try_for_each(|constant| check_block_addresses(module, constant))?;
    }
    let (declared, external) =
        (is_declaration(module, global), matches!(data.linkage, Linkage::External | Linkage::ExternWeak));
    let has_visibility = data.qualifiers.iter().any(|&word| matches!(module.text(word), "hidden" | "protected"));
    require(!(has_visibility && data.linkage.is_local()), "a global that no other module sees has no visibility")?;
    require(!declared || external, "a declaration must be `external` or `extern_weak`")?;
    require(!declared || data.comdat.is_none(), "a declaration cannot be in a comdat")?;
    require(declared || data.linkage != Linkage::ExternWeak, "a definition cannot be `extern_weak`")
}

fn is_declaration(module: &Module, global: Global) -> bool {
    match module.global(global).kind {
        GlobalKind::Function(_) => !module.has_body(global),
        GlobalKind::Variable { initializer, .. } => initializer.is_none(),
        GlobalKind::Alias(_) | GlobalKind::IFunc(_) => false,
    }
}

fn is_zero(module: &Module, value: Value) -> bool {
    module.as_constant(value).is_some_and(|constant| match constant {
        ConstData::Int(bits) | ConstData::Float(bits) => bits.is_zero(),
        ConstData::Bytes(bytes) => bytes.iter().all(|&byte| byte == 0),
        ConstData::Aggregate(_) | ConstData::Splat(_) => constant.parts().iter().all(|&part| is_zero(module, part)),
        other => *other == ConstData::Zero,
    })
}

fn check_function(module: &Module, global: Global, function: &FunctionData) -> Check {
    let data = module.global(global);
    let (result, params, is_variadic) =
        module.types.signature(data.ty).ok_or(Fault::Rule("a function needs a signature"))?;
    attributes::check(module, &function.attributes, result, params.iter().copied())?;
    let special = |ty: &Type| matches!(*ty, Type::LABEL | Type::METADATA | Type::TOKEN);
    if module.name_text(global).starts_with("llvm.") {
        require(!module.has_body(global), "an intrinsic cannot have a body")?;
    } else {
        require(!params.iter().chain([&result]).any(special), "only an intrinsic can take or give such a type")?;
    }
    let convention = function.convention.map(|name| module.text(name));
    require(
        !(is_variadic && matches!(convention, Some("fastcc" | "coldcc"))),
        "this convention has no variadic functions",
    )?;
    require(!matches!(data.linkage, Linkage::Common | Linkage::Appending), "only a variable can have this linkage")
}

fn check_alias(module: &Module, alias: Global, mut target: Value) -> Check {
    require(module.types.is_ptr(module.type_of(target)), "an alias must stand for a pointer")?;
    for _ in 0..limits::NESTING {
        target =
            match (module.as_operation(target), target.as_global().map(|global| (global, &module.global(global).kind)))
            {
                (Some((Op::Gep(_) | Op::Cast(_), _, operands)), _) => operands[0],
                (_, Some((_, GlobalKind::Alias(next)))) => *next,
                (_, Some((end, kind))) => {
                    let resolves = matches!(module.global(alias).kind, GlobalKind::IFunc(_));
                    require(
                        !resolves || matches!(kind, GlobalKind::Function(_)),
                        "an ifunc's resolver must be a function",
                    )?;
                    return require(!is_declaration(module, end), "an alias must lead to a definition");
                }
                _ => return Ok(()),
            };
    }
    Err(Fault::Rule("this alias leads round in a circle, or past the limit of nesting"))
}

pub(super) fn check_block_addresses(module: &Module, value: Value) -> Check {
    match module.as_constant(value) {
        Some(&ConstData::BlockAddress(function, block)) if module.function_of(block) != Some(function) => {
            Err(Fault::Foreign(block.into()))
        }
        Some(&ConstData::BlockAddress(function, block)) => {
            require(module.entry(function) != block, "the entry block has no address")
        }
        Some(other) => other.parts().iter().try_for_each(|&part| check_block_addresses(module, part)),
        None => Ok(()),
    }
}
