//! What other modules can see of a module, besides what its functions do.

use liftlab_ir::{Align, Global, GlobalKind, Linkage, Metadata, Module, Node, Value, referenced_globals};

use crate::context::{declaration, refers_to};
use crate::symbolic::spell_node;

/// Words that say only how a symbol is reached, or say what is the default.
const IDLE_QUALIFIERS: &[&str] = &["dso_local", "dso_preemptable", "default"];

/// Named metadata that no linker or code generator acts on.
const IDLE_METADATA: &[&str] = &["llvm.ident", "llvm.commandline", "llvm.dbg.cu", "llvm.errno.tbaa"];

/// Something that has changed, with a sentence on how.
pub struct Change {
    /// With its sigil. Empty if it is no global.
    pub name: String,
    pub sentence: String,
}

/// Whatever sets two modules apart that no check of a function with two bodies would show.
pub fn changed_exports(old: &Module, new: &Module) -> Vec<Change> {
    let mut changes = Vec::new();
    let mut note = |name: String, sentence: &str| changes.push(Change { name, sentence: sentence.to_owned() });
    for &before in old.globals().iter().filter(|&&global| is_exported(old, global)) {
        let name = old.show(before);
        match new.find_global(&name).filter(|&after| is_defined(new, after)) {
            None => note(name, "The target does not define it."),
            Some(after) if old.has_body(before) && new.has_body(after) => {}
            Some(after) if !is_linked_alike([(old, before), (new, after)]) => {
                note(name, "The target links it in another way.")
            }
            Some(after) if declaration(old, before) != declaration(new, after) => {
                note(name, "The target defines it in another way.");
            }
            Some(_) => {
                if let Some(hidden) = changed_hidden_variable(old, new, before) {
                    note(name, &format!("It leads to {hidden}, which the target defines in another way."));
                }
            }
        }
    }
    for &after in new.globals().iter().filter(|&&global| is_exported(new, global)) {
        let name = new.show(after);
        match old.find_global(&name) {
            Some(before) if !is_defined(old, before) => {
                note(name, "The source takes it from elsewhere, and the target defines it.")
            }
            // Such a list names constructors, or what the linker must keep.
            None if new.global(after).linkage == Linkage::Appending => note(name, "Only the target has this list."),
            _ => {}
        }
    }
    // One that is added can only be advice, since the code was right without it.
    for (name, nodes) in old.named_metadata().filter(|(name, _)| !IDLE_METADATA.contains(name)) {
        let kept = new.named_metadata().filter(|other| other.0 == name).flat_map(|other| other.1);
        let kept: Vec<String> = kept.map(|&node| spell_node(new, node)).collect();
        if nodes.iter().any(|&node| !is_about_debugging(old, node) && !kept.contains(&spell_node(old, node))) {
            note(String::new(), &format!("The target lacks a part of `!{name}`, or has another in its place."));
        }
    }
    if old.assembly() != new.assembly() {
        note(String::new(), "The two have different `module asm`.");
    }
    changes
}

/// A module flag is its behaviour, its name and its value.
fn is_about_debugging(module: &Module, flag: Node) -> bool {
    let Some(&Metadata::Text(name)) = module.node(flag).items.get(1) else { return false };
    ["Dwarf Version", "Debug Info Version", "debug-info-assignment-tracking"].contains(&module.text(name))
}

fn is_defined(module: &Module, global: Global) -> bool {
    match module.global(global).kind {
        GlobalKind::Function(_) => module.has_body(global),
        GlobalKind::Variable { initializer, .. } => initializer.is_some(),
        GlobalKind::Alias(_) | GlobalKind::IFunc(_) => true,
    }
}

/// An `available_externally` definition is only a copy of another module's.
fn is_exported(module: &Module, global: Global) -> bool {
    let linkage = module.global(global).linkage;
    is_defined(module, global) && !linkage.is_local() && linkage != Linkage::AvailableExternally
}

/// Whether those who could name the first can name the second, and get the same treatment from the linker.
pub(crate) fn is_linked_alike([(old, before), (new, after)]: [(&Module, Global); 2]) -> bool {
    let manner = |module: &Module, global| {
        let data = module.global(global);
        let words = data.qualifiers.iter().map(|&word| module.text(word).to_owned());
        let words: Vec<String> = words.filter(|word| !IDLE_QUALIFIERS.contains(&word.as_str())).collect();
        (
            data.linkage,
            words,
            data.unnamed_addr == Some("unnamed_addr"),
            data.comdat.map(|name| (module.text(name).to_owned(), module.comdat_selection(name))),
        )
    };
    let (was, is) = (old.global(before), new.global(after));
    // Whoever has the address of a function may rely on its low bits, and on its being no other's.
    let may_be_merged = is.unnamed_addr == Some("unnamed_addr") && was.unnamed_addr != is.unnamed_addr;
    let loses_alignment = was.as_function().is_some() && is.align.map(Align::bytes) < was.align.map(Align::bytes);
    if (may_be_merged || loses_alignment) && (!was.linkage.is_local() || is_address_taken(old, before)) {
        return false;
    }
    if was.linkage.is_local() {
        return !is.linkage.is_interposable() && is.linkage != Linkage::AvailableExternally;
    }
    manner(old, before) == manner(new, after)
}

/// Whether anything names a global, other than to call it.
pub(crate) fn is_address_taken(module: &Module, global: Global) -> bool {
    let mentions = |value: Value| value.is_constant() && refers_to(module, value, global);
    if module.globals().iter().any(|&other| module.global(other).constants().any(mentions)) {
        return true;
    }
    module.functions().flat_map(|function| module.body(function)).any(|inst| {
        let callees = usize::from(module.as_call(inst).is_some());
        module.operands(inst)[callees..].iter().copied().any(mentions)
    })
}

/// A variable without a name outside, which a variable or an alias with one leads to.
fn changed_hidden_variable(old: &Module, new: &Module, root: Global) -> Option<String> {
    for before in referenced_globals(old, &[root]) {
        let is_hidden_variable = old.global(before).linkage.is_local() && old.global(before).as_function().is_none();
        let name = old.show(before);
        // One that is gone was used by a function that has changed, and has a verdict of its own.
        if is_hidden_variable
            && let Some(after) = new.find_global(&name)
            && declaration(old, before) != declaration(new, after)
        {
            return Some(name);
        }
    }
    None
}
