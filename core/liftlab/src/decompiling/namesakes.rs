//! Gives the loops and the phis of compiled C the names that they have in the IR.
//!
//! The checker guesses that namesakes correspond, and proves each guess. So a mistake here can only make a proof fail.

use liftlab_decompile::Decompiled;
use liftlab_ir::{Block, DomTree, Editor, Global, InputLocation, Inst, Map, Module, Op, Token, Value};

/// The line of the C that an instruction was compiled from, from 0.
fn line_of(module: &Module, inst: Inst) -> Option<usize> {
    let InputLocation::Compiled { line, .. } = module.origin(inst).place else { return None };
    (line as usize).checked_sub(1)
}

/// Calls each variable's `alloca` by a number, which `mem2reg` hands on to its phis. Gives the values that they stand for.
pub(super) fn mark_variables(edit: &mut Editor, function: Global, decompiled: &Decompiled) -> Map<String, Value> {
    let mut values = Map::default();
    for inst in edit.body(function).filter(|&inst| matches!(edit.op(inst), Op::Alloca { .. })).collect::<Vec<_>>() {
        let Some(line) = line_of(edit, inst).and_then(|line| decompiled.lines.get(line)) else { continue };
        let name = edit.origin(inst).variable.map_or(edit.name_text(inst), |variable| edit.text(variable));
        let is_its_name = |span: &&liftlab_ir::Span| name.starts_with(&line.text[span.range.clone()]);
        let definitions = line.spans.iter().filter(|span| matches!(span.token, Token::Definition(Value::Inst(_))));
        if let Some(Token::Definition(value)) =
            definitions.filter(is_its_name).max_by_key(|span| span.range.len()).map(|span| span.token)
        {
            let mark = format!("variable{}", values.len());
            edit.set_name(inst, &mark);
            values.insert(mark, value);
        }
    }
    values
}

/// Each loop's header with the one that it was decompiled from, if the loops can be told apart.
pub(super) fn headers(compiled: &Module, function: Global, decompiled: &Decompiled) -> Vec<(Block, Block)> {
    let headers = liftlab_analysis::cycle_headers(compiled, &DomTree::new(compiled, function));
    let in_order: Vec<Block> = compiled.blocks(function).filter(|block| headers.contains(block)).collect();
    let originals: Vec<Block> = decompiled.lines.iter().filter_map(|line| line.header).collect();
    if in_order.len() == originals.len() { in_order.into_iter().zip(originals).collect() } else { Vec::new() }
}

/// Whether the last edge into a header, which is its back edge as a rule, is one side of a branch.
pub(super) fn is_tested_last(module: &Module, header: Block) -> bool {
    let Some(function) = module.function_of(header) else { return false };
    let latches = module.blocks(function).filter(|&block| module.successors(block).any(|next| next == header));
    latches.last().is_some_and(|latch| module.conditional_branch(latch).is_some())
}

/// Nothing else keeps a name that it might share by chance.
pub(super) fn take_names(
    edit: &mut Editor,
    function: Global,
    module: &Module,
    decompiled: &Decompiled,
    variables: &Map<String, Value>,
) {
    let mut names: Vec<(Value, String)> = Vec::new();
    for (header, original) in headers(edit, function, decompiled) {
        names.push((header.into(), module.name_text(original).to_owned()));
        for phi in edit.phis(header) {
            let (mark, number) = edit.name_text(phi).split_once('.').unwrap_or_default();
            let Some(&Value::Inst(inst)) = variables.get(mark) else { continue };
            match module.op(inst) {
                Op::Alloca { .. } => names.push((phi.into(), module.derived_name(inst, number))),
                _ if module.block_of(inst) == original => names.push((phi.into(), module.name_text(inst).to_owned())),
                _ => {}
            }
        }
    }
    for value in edit.locals(function).filter(|&value| !edit.name_text(value).is_empty()).collect::<Vec<_>>() {
        let name = format!("c.{}", edit.name_text(value));
        edit.set_name(value, &name);
    }
    for (value, name) in names.into_iter().filter(|(_, name)| !name.is_empty()) {
        edit.set_name(value, &name);
    }
}
