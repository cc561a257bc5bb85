//! The two modules of a hint: a function before and after a step, with what it refers to.
//!
//! A small program is there whole, so that it can be linked and run. Of a large one, far callees are only declared, or
//! else each hint of a long chain of calls would hold the whole chain.

use liftlab_ir::{Editor, Global, Map, Module, Numbering, Patch, Printer, Reach, Set, referenced_globals};

/// How many calls away a function may be to have its body there. The checker follows no more.
const DEFINED_DEPTH: usize = 16;
/// How many instructions those bodies may have in all.
const DEFINED_INSTRUCTIONS: usize = 2_000;

/// A pass's patch is one for each function, end to end. Going over one at a time gives files that differ in that
/// function alone, even if its callees were changed too.
pub(super) fn in_turn(editor: &mut Editor, patch: &mut Patch, index: usize, function: Global) -> [String; 2] {
    editor.seek_appended(patch, index);
    let old_mentions = mentions_of_functions(editor, function);
    let old_globals: Set<Global> = editor.globals().iter().copied().collect();
    editor.seek_appended(patch, index + 1);
    let new_mentions = mentions_of_functions(editor, function);

    let count = |mentions: &[Global]| {
        let mut counts: Map<Global, usize> = Map::default();
        mentions.iter().for_each(|&callee| *counts.entry(callee).or_default() += 1);
        counts
    };
    let (old_counts, new_counts) = (count(&old_mentions), count(&new_mentions));
    // A call that is gone may have been inlined, with those that it made, so the step rests on any of their bodies.
    let loses_a_call = old_mentions.iter().any(|callee| new_counts.get(callee) < old_counts.get(callee));
    let is_of_the_step = |other: Global| {
        other == function || !old_globals.contains(&other) || new_counts.get(&other) > old_counts.get(&other)
    };
    let mut room = DEFINED_INSTRUCTIONS;
    let mut decided: Map<Global, bool> = Map::default();
    let mut reach = |module: &Module, roots: &[Global]| {
        Reach::new(module, &live(module, roots), |other, depth| {
            let decide =
                || loses_a_call || is_of_the_step(other) || (depth <= DEFINED_DEPTH && fits(module, other, &mut room));
            *decided.entry(other).or_insert_with(decide)
        })
    };

    let mut roots = reach(editor, &[function]).globals;
    editor.seek_appended(patch, index);
    roots.push(function);
    let before = reach(editor, &roots);
    let source = print(editor, &before);
    roots.extend(before.globals);
    editor.seek_appended(patch, index + 1);
    [source, print(editor, &reach(editor, &roots))]
}

/// A step of recovery, or a pass over the whole module, changes functions together in one patch. Each then rests on
/// what became of its callees, so all are there.
pub(super) fn at_once(editor: &mut Editor, patch: &mut Patch, functions: &[Global]) -> Vec<[String; 2]> {
    let whole = |module: &Module, function: Global| {
        Printer::new(module, Numbering::Named).excerpt(&referenced_globals(module, &live(module, &[function]))).text
    };
    editor.undo(patch);
    let sources: Vec<String> = functions.iter().map(|&function| whole(editor, function)).collect();
    editor.redo(patch);
    sources.into_iter().zip(functions).map(|(source, &function)| [source, whole(editor, function)]).collect()
}

fn live(module: &Module, globals: &[Global]) -> Vec<Global> {
    globals.iter().copied().filter(|&global| module.is_live(global)).collect()
}

/// Each operand of a function that is a defined function.
fn mentions_of_functions(module: &Module, function: Global) -> Vec<Global> {
    let insts = live(module, &[function]).into_iter().flat_map(|function| module.body(function));
    let operands = insts.flat_map(|inst| module.operands(inst));
    operands.filter_map(|operand| operand.as_global()).filter(|&global| module.has_body(global)).collect()
}

/// Takes room for a function's body, if there is enough.
fn fits(module: &Module, function: Global, room: &mut usize) -> bool {
    let size = module.body(function).take(*room + 1).count();
    let Some(left) = room.checked_sub(size) else { return false };
    *room = left;
    true
}

fn print(module: &Module, reach: &Reach) -> String {
    Printer::new(module, Numbering::Named).declaring(reach.declared.clone()).excerpt(&reach.globals).text
}
