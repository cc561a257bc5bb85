//! What the functions that are only declared may do. Both sides get the same, whatever their own attributes say.

use liftlab_certificate::Interface;
use liftlab_ir::{Call, Global, Map, ModRef, Module, Set, referenced_globals};

use super::terms::Terms;
use crate::symbolic::{Annotations, FunctionInModule};

/// What lets a function, and so whatever it calls, take some memory for its own.
const ABOUT_MEMORY: &[&str] =
    &["memory", "readonly", "readnone", "writeonly", "noalias", "dead_on_unwind", "dead_on_return", "byval", "nosync"];

pub(super) struct Surroundings<'a> {
    pub terms: Terms<'a>,
    /// Those whose calls could be dropped, merged or reordered. What they do depends only on what they are given.
    quiet: Set<String>,
    /// What every call of a function allows it, by its name.
    rights: Map<String, Rights>,
    /// Whether the functions with bodies make no promise about memory.
    is_open: bool,
    /// Whether they make none that a pointer could break by coming back from a callee.
    pub lets_pointers_return: bool,
    /// The position of the argument that is `returned`, as the source declares a function.
    returned: Map<String, usize>,
}

/// What a callee may do to memory.
#[derive(Clone, Default)]
pub(super) struct Rights {
    /// Through each of its arguments. It may do nothing through any further ones.
    arguments: Vec<ModRef>,
    /// To the caller's buffers and to exported variables.
    pub others: ModRef,
}

impl Rights {
    fn of(call: &Call) -> Rights {
        let effects = call.memory_effects();
        let mut rights = Rights { arguments: Vec::new(), others: effects.other };
        for index in 0..call.arguments.len() {
            let has = |name| call.argument_attribute(index, name).is_some();
            let mut access = effects.arguments;
            if has("readonly") || has("readnone") || has("byval") || has("dead_on_return") {
                access -= ModRef::WRITE;
            }
            if has("writeonly") || has("readnone") {
                access -= ModRef::READ;
            }
            // It could reach the same bytes in another way.
            if has("noalias") {
                rights.others = ModRef::empty();
            }
            rights.arguments.push(access);
        }
        // It may not come back into the module, where variables are kept that it cannot name.
        if call.has_attribute("nocallback") {
            rights.others -= ModRef::READ;
        }
        rights
    }

    fn restrict(&mut self, other: &Rights) {
        self.others &= other.others;
        self.arguments.truncate(other.arguments.len());
        for (own, &allowed) in self.arguments.iter_mut().zip(&other.arguments) {
            *own &= allowed;
        }
    }

    pub fn through(&self, argument: usize) -> ModRef {
        self.arguments.get(argument).copied().unwrap_or_default()
    }
}

impl<'a> Surroundings<'a> {
    pub fn new(subjects: [FunctionInModule; 2], terms: Terms<'a>) -> Self {
        let quiet = terms.interface.unobserved.iter().cloned().collect();
        let mut surroundings = Surroundings {
            terms,
            quiet,
            rights: Map::default(),
            is_open: !terms.is_narrowed,
            lets_pointers_return: !terms.is_narrowed,
            returned: Map::default(),
        };
        let source = subjects[0].module;
        for callee in referenced_globals(source, &[subjects[0].function]) {
            let Some(header) = source.global(callee).as_function() else { continue };
            let position = header.attributes.params.iter().position(|&set| source.has_attribute(set, "returned"));
            surroundings.returned.extend(position.map(|position| (source.show(callee), position)));
        }
        for FunctionInModule { module, function } in subjects {
            for function in referenced_globals(module, &[function]) {
                if module.has_body(function) {
                    surroundings.learn(module, function);
                }
            }
        }
        surroundings
    }

    fn learn(&mut self, module: &Module, function: Global) {
        let annotations = Annotations::of_attributes(module, &module.function(function).attributes);
        self.is_open &= annotations.all().all(|annotation| !ABOUT_MEMORY.contains(&annotation.key.as_str()));
        let binds_pointers = |key: &str| key == "captures" || (key != "byval" && ABOUT_MEMORY.contains(&key));
        self.lets_pointers_return &= annotations.all().all(|annotation| !binds_pointers(&annotation.key));
        for call in module.body(function).filter_map(|inst| module.as_call(inst)) {
            let Some(callee) = call.function() else { continue };
            let (name, rights) = (module.show(callee), Rights::of(&call));
            if !call.memory_effects().other.contains(ModRef::WRITE) {
                self.quiet.insert(name.clone());
            }
            self.lets_pointers_return &= call.intrinsic().is_some() || !keeps_result_apart(module, &call);
            self.rights.entry(name).and_modify(|known| known.restrict(&rights)).or_insert(rights);
        }
    }

    pub fn is_quiet(&self, callee: &str) -> bool {
        self.quiet.contains(callee)
    }

    pub fn returned_by(&self, callee: &str) -> Option<usize> {
        self.returned.get(callee).copied()
    }

    pub fn rights_of(&self, callee: &str) -> Rights {
        self.rights.get(callee).filter(|_| self.is_open).cloned().unwrap_or_default()
    }
}

/// Whether a call that gives a pointer promises something of an argument which that pointer could break.
fn keeps_result_apart(module: &Module, call: &Call) -> bool {
    let gives_pointer =
        module.types.signature(call.site.signature).is_some_and(|(result, ..)| module.types.is_ptr(result));
    let has = |index| ["captures", "byval"].iter().any(|name| call.argument_attribute(index, name).is_some());
    gives_pointer && (call.result_attribute("noalias").is_some() || (0..call.arguments.len()).any(has))
}

/// The callees of a source and a target that must find the same memory on both sides, by their names with the `@`. Each
/// comes with the arguments through which it may read.
pub fn callees_that_read(subjects: [FunctionInModule; 2]) -> Map<String, Vec<usize>> {
    let terms = Terms { interface: &Interface::default(), is_narrowed: false, has_assumptions: false };
    let surroundings = Surroundings::new(subjects, terms);
    let FunctionInModule { module, function } = subjects[0];
    let mut readers = Map::default();
    for callee in referenced_globals(module, &[function]) {
        let name = module.show(callee);
        let rights = surroundings.rights_of(&name);
        if !surroundings.is_quiet(&name) && rights.others.contains(ModRef::READ) {
            let readable = (0..rights.arguments.len()).filter(|&index| rights.through(index).contains(ModRef::READ));
            readers.insert(name, readable.collect());
        }
    }
    readers
}
