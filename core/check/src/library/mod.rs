//! What is known of the C library, written into private copies of both modules.
//!
//! A compiler adds attributes to the library's declarations, and turns some calls into others. Here each side is brought
//! to one form by changes that leave its meaning alone, and the proof is about the copies.
//!
//! | Module | Job |
//! |---|---|
//! | `facts` | What each function is known to do, as attributes |
//! | `calls` | Calls that are the same as simpler ones |
//! | `heap` | Blocks from `malloc` that nobody else sees, which the source may keep on its stack |

mod calls;
mod facts;
mod heap;

use liftlab_ir::{Editor, Global, Inst, Module, OrderedSet, Set, referenced_globals};

use self::facts::Facts;
use crate::FunctionInModule;
use crate::context::{declaration, spell_attributes};

/// The source and the target, with the library spelt out.
pub(crate) struct Copies {
    /// One, if both are in one module.
    modules: Vec<Editor>,
    functions: [Global; 2],
}

/// The names that the program has taken for its own.
struct Reserved(Set<String>);

impl Copies {
    /// `None` if the two sides use the library in the same way, or are compiled without it.
    pub fn new(subjects @ [source, target]: [FunctionInModule; 2]) -> Option<Copies> {
        let bodies = subjects.map(bodies_in_reach);
        if usage(source.module, &bodies[0]) == usage(target.module, &bodies[1]) {
            return None;
        }
        let reserved = Reserved::by(subjects, &bodies)?;
        let count = |side: usize, name| calls_of(subjects[side].module, &bodies[side], name).len();
        let has_lost = |name| count(0, name) > count(1, name);

        let mut parts = vec![(source.module, bodies[0].clone())];
        if std::ptr::eq(source.module, target.module) {
            parts[0].1.extend(&bodies[1]);
        } else {
            parts.push((target.module, bodies[1].clone()));
        }
        let mut modules = Vec::new();
        for (module, bodies) in parts {
            let mut edit = Editor::new(module.clone());
            calls::simplify(&mut edit, &bodies, &reserved, has_lost("strlen"));
            modules.push(edit);
        }
        // This refines the source, so it may not be done to a function that the target runs.
        let is_shared = modules.len() == 1 && bodies[1].contains(&source.function);
        if !is_shared && (has_lost("malloc") || has_lost("calloc")) {
            heap::move_to_stack(&mut modules[0], source.function, &reserved);
        }
        Some(Copies { modules, functions: [source.function, target.function] })
    }

    pub fn subjects(&self) -> [FunctionInModule<'_>; 2] {
        [0, 1].map(|side| FunctionInModule {
            module: &self.modules[side % self.modules.len()],
            function: self.functions[side],
        })
    }
}

impl Reserved {
    /// `None` if that is all of them. The facts also take it that no object is at `null`.
    fn by(subjects: [FunctionInModule; 2], bodies: &[OrderedSet<Global>; 2]) -> Option<Reserved> {
        let mut names = Set::default();
        for (FunctionInModule { module, .. }, bodies) in subjects.into_iter().zip(bodies) {
            for attribute in bodies.iter().flat_map(|&function| module.function_attributes(function)) {
                let key = attribute.key(module);
                match key.trim_matches('"') {
                    "no-builtins" | "null_pointer_is_valid" => return None,
                    key => names.extend(key.strip_prefix("no-builtin-").map(str::to_owned)),
                }
            }
            for call in bodies.iter().flat_map(|&body| module.body(body)).filter_map(|inst| module.as_call(inst)) {
                if let Some(callee) = call.callee.as_global().filter(|_| call.has_attribute("nobuiltin")) {
                    names.insert(module.name_text(callee).to_owned());
                }
            }
        }
        Some(Reserved(names))
    }

    /// What is known of a function, if it is the library's.
    fn facts(&self, module: &Module, function: Global) -> Option<Facts> {
        if self.0.contains(module.name_text(function)) { None } else { Facts::of(module, function) }
    }
}

fn bodies_in_reach(FunctionInModule { module, function }: FunctionInModule) -> OrderedSet<Global> {
    referenced_globals(module, &[function]).into_iter().filter(|&global| module.has_body(global)).collect()
}

/// The calls of functions that have the name of one of the library's, each with its callee.
fn library_calls(module: &Module, bodies: &OrderedSet<Global>) -> Vec<(Inst, Global)> {
    let insts = bodies.iter().flat_map(|&function| module.body(function));
    let direct = insts.filter_map(|inst| Some((inst, module.as_call(inst)?.function()?)));
    direct.filter(|&(_, callee)| !module.has_body(callee) && facts::has_row(module.name_text(callee))).collect()
}

fn calls_of(module: &Module, bodies: &OrderedSet<Global>, name: &str) -> Vec<Inst> {
    let calls = library_calls(module, bodies).into_iter();
    calls.filter(|&(_, callee)| module.name_text(callee) == name).map(|(inst, _)| inst).collect()
}

/// Each call in words: its callee, its attributes and the globals that it names.
fn usage(module: &Module, bodies: &OrderedSet<Global>) -> Vec<Vec<String>> {
    let mut found = Vec::new();
    for (inst, callee) in library_calls(module, bodies) {
        let mut words = declaration(module, callee);
        words.extend(module.operands(inst).iter().filter_map(|operand| Some(module.show(operand.as_global()?))));
        let own = &module.as_call(inst).expect("it is a call").site.attributes;
        for &set in [own.function, own.result].iter().chain(&own.params) {
            words.extend(spell_attributes(module, set));
        }
        found.push(words);
    }
    found.sort();
    found
}
