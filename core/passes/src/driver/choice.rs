//! Finding the functions, loops and globals that a pass's options name.

use liftlab_analysis::LoopForest;
use liftlab_ir::{Block, DomTree, Global, Module, Value, closest_name};

use super::{PassError, Settings};
use crate::{Invocation, OptionKind};

/// Requires that the globals which options name are there.
pub(super) fn check_globals(module: &Module, invocation: &Invocation) -> Result<(), PassError> {
    let options =
        invocation.pass.options.iter().filter(|option| matches!(option.kind, OptionKind::Global | OptionKind::Value));
    let mut names = options.filter_map(|option| invocation.options.name(option.name));
    let Some(name) = names.find(|name| name.starts_with('@') && module.find_global(&name[1..]).is_none()) else {
        return Ok(());
    };
    let near = closest_name(&name[1..], module.globals().iter().map(|&global| module.name_text(global)));
    let advice = near.map_or(String::new(), |near| format!("; did you mean `@{near}`?"));
    Err(PassError::NoSuchGlobal { name: name.to_owned(), advice })
}

/// The functions to work on, each with the header of the loop that the option `loop` names.
pub(super) fn chosen_functions(
    module: &Module,
    invocation: &Invocation,
    settings: &Settings,
) -> Result<Vec<(Global, Option<Block>)>, PassError> {
    let functions =
        module.functions().filter(|function| settings.functions.is_empty() || settings.functions.contains(function));
    let Some(name) = invocation.options.name("loop") else {
        let functions = with_named_value(module, invocation, functions.collect());
        return Ok(functions.into_iter().map(|function| (function, None)).collect());
    };
    let (mut chosen, mut headers) = (Vec::new(), Vec::new());
    for function in functions {
        let forest = LoopForest::new(module, &DomTree::new(module, function));
        let block = module.find_local(function, name).and_then(Value::as_block);
        if let Some(header) = block
            && forest.with_header(header).is_some()
        {
            chosen.push((function, Some(header)));
        }
        for id in forest.ids() {
            headers.push(format!("{} in {}", module.show(forest[id].header), module.show(function)));
        }
    }
    if chosen.is_empty() { Err(PassError::NoSuchLoop { name: name.to_owned(), headers }) } else { Ok(chosen) }
}

/// Those of some functions that have the value which an option names. If none has, each is to say so.
fn with_named_value(module: &Module, invocation: &Invocation, functions: Vec<Global>) -> Vec<Global> {
    let options = invocation.pass.options.iter().filter(|option| matches!(option.kind, OptionKind::Value));
    let name = options.filter_map(|option| invocation.options.name(option.name)).find(|name| name.starts_with('%'));
    let has_it = |&function: &Global| name.is_some_and(|name| module.find_local(function, name).is_some());
    let owners: Vec<Global> = functions.iter().copied().filter(has_it).collect();
    if owners.is_empty() { functions } else { owners }
}
