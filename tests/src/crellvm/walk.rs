//! Checking each step of a hint by itself.

use liftlab_ir::{Inst, Module, Op};
use serde_json::Value as Json;

use super::hint::{Layout, Row};
use super::rules;
use super::syntax::{Expr, Invariant, SOURCE, TARGET, Tag};

/// Why the walk rejects a hint, if it does.
pub fn validate(source: &Module, target: &Module, hint: &Json) -> Result<(), String> {
    let layout = Layout::new([source, target], hint)?;
    let graph = |side: usize| {
        let module = layout.modules[side];
        let edges =
            |block| Vec::from_iter([block].into_iter().chain(module.successors(block)).map(|block| module.show(block)));
        Vec::from_iter(module.blocks(layout.functions[side]).map(edges))
    };
    if graph(SOURCE) != graph(TARGET) {
        return Err("the graphs differ".into());
    }
    let mut start = Invariant::default();
    for &arg in source.args(layout.functions[SOURCE]) {
        [SOURCE, TARGET]
            .into_iter()
            .for_each(|side| _ = start.lessdef[side].insert(anything_refines(source, arg.into())));
    }
    finish_step(start, None, &layout.rows[0].points[0]).map_err(|fault| format!("at the entry: {fault}"))?;
    for (index, row) in
        layout.rows.iter().enumerate().filter(|(_, row)| layout.dominators.is_reachable(row.blocks[SOURCE]))
    {
        let (name, last) = (source.show(row.blocks[SOURCE]), row.points.len() - 1);
        for slot in 0..=last {
            let after = instructions(
                layout.modules,
                [SOURCE, TARGET].map(|side| row.slots[side][slot]),
                row.points[slot].clone(),
            );
            let checked = after.and_then(|after| {
                row.points.get(slot + 1).map_or(Ok(()), |next| finish_step(after, row.rules.get(&slot), next))
            });
            checked.map_err(|fault| format!("at slot {slot} of {name}: {fault}"))?;
        }
        for next in source.successors(row.blocks[SOURCE]).map(|block| &layout.rows[layout.row(block)]) {
            let after = edge(layout.modules, row, next, row.points[last].clone());
            let checked = finish_step(after, next.edge_rules.get(&index), &next.points[0]);
            checked.map_err(|fault| format!("from {name} to {}: {fault}", source.show(next.blocks[SOURCE])))?;
        }
    }
    Ok(())
}

fn anything_refines(module: &Module, value: liftlab_ir::Value) -> (Expr, Expr) {
    (Expr::undef(&module.show_type(module.type_of(value))), Expr::of_value(module, value))
}

fn finish_step(mut state: Invariant, rules: Option<&Vec<Json>>, next: &Invariant) -> Result<(), String> {
    state.reduce();
    rules.into_iter().flatten().for_each(|rule| rules::apply(rule, &mut state));
    state.reduce();
    state.shortfall(next).map_or(Ok(()), |missing| Err(format!("nothing gives {missing}")))
}

fn forget_register(state: &mut Invariant, side: usize, register: &Expr) {
    state.drop_facts(side, |expr| expr.mentions(&|atom| atom == register));
    if side == SOURCE {
        state.unique.remove(register);
        state.private.remove(register);
    }
    state.maydiff.insert(register.clone());
}

fn operands(module: &Module, inst: Inst) -> Vec<Expr> {
    module
        .operands(inst)
        .iter()
        .filter(|operand| operand.as_block().is_none())
        .map(|&operand| Expr::of_value(module, operand))
        .collect()
}

fn instructions(modules: [&Module; 2], pair: [Option<Inst>; 2], mut state: Invariant) -> Result<Invariant, String> {
    let present = || [SOURCE, TARGET].into_iter().filter_map(|side| Some((side, modules[side], pair[side]?)));
    present().for_each(|(side, module, inst)| forget(&mut state, side, module, inst));
    if !is_allowed(modules, pair, &state) {
        return Err(format!(
            "these may not face each other: {:?}",
            Vec::from_iter(present().map(|(_, module, inst)| module.show_inst(inst)))
        ));
    }
    present().for_each(|(side, module, inst)| learn(&mut state, side, module, inst));
    if let Some(inst) = pair[SOURCE].filter(|&inst| modules[SOURCE].name(inst).is_some()) {
        let (op, result) = (modules[SOURCE].op(inst), Expr::of_value(modules[SOURCE], inst.into()));
        if let Op::Alloca { .. } = op {
            state.unique.insert(result.clone());
            state.private.extend(pair[TARGET].is_none().then(|| result.clone()));
        }
        if matches!(op, Op::Call(_) | Op::Alloca { .. })
            && pair[TARGET].is_some_and(|other| Expr::of_value(modules[TARGET], other.into()) == result)
        {
            state.maydiff.remove(&result);
        }
    }
    Ok(state)
}

fn forget(state: &mut Invariant, side: usize, module: &Module, inst: Inst) {
    if module.name(inst).is_some() {
        forget_register(state, side, &Expr::of_value(module, inst.into()));
    }
    let (unique, private) =
        if side == SOURCE { (state.unique.clone(), state.private.clone()) } else { Default::default() };
    let mut leaked = operands(module, inst);
    match module.op(inst) {
        Op::Store(_) => {
            let written = leaked.pop().expect("a store has an address");
            let is_apart = |read: &Expr| {
                *read != written
                    && !matches!(read, Expr::Register(Tag::Ghost | Tag::Previous, _))
                    && (unique.contains(read) || unique.contains(&written))
            };
            state.drop_facts(side, |expr| expr.loaded_pointer().is_some_and(|read| !is_apart(read)));
        }
        Op::Call(_) => {
            state.drop_facts(side, |expr| expr.loaded_pointer().is_some_and(|read| !private.contains(read)));
            leaked = unique.difference(&private).cloned().collect();
        }
        Op::Load(_) => leaked.clear(),
        _ => {}
    }
    state.unique.retain(|register| side == TARGET || !leaked.contains(register));
}

fn is_allowed(modules: [&Module; 2], pair: [Option<Inst>; 2], state: &Invariant) -> bool {
    let [source, target] = modules;
    let faces_its_like = || {
        let [Some(old), Some(new)] = pair else { return false };
        let (before, after) = (operands(source, old), operands(target, new));
        let kind = |module: &Module, inst| {
            (
                module.op(inst).keyword(),
                module.op(inst).access().map(|a| a.align),
                module.show_type(module.type_of(inst)),
            )
        };
        kind(source, old) == kind(target, new)
            && before.len() == after.len()
            && before.iter().zip(&after).all(|(a, b)| state.matches(a, b))
    };
    let source_needs_partner = pair[SOURCE].is_some_and(|old| match source.op(old) {
        Op::Store(_) => pair[TARGET].is_some() || !state.private.contains(&operands(source, old)[1]),
        op => op.is_terminator() || matches!(op, Op::Call(_)),
    });
    let target_needs_partner = pair[TARGET].is_some_and(|new| match target.op(new) {
        Op::Binary(op) if op.is_division() => {
            let faces_arithmetic = pair[SOURCE].is_some_and(|old| matches!(source.op(old), Op::Binary(_)));
            faces_arithmetic || target.as_int(target.operands(new)[1]).is_none_or(|divisor| divisor.is_zero())
        }
        op => !op.is_pure(),
    });
    !(source_needs_partner || target_needs_partner) || faces_its_like()
}

fn learn(state: &mut Invariant, side: usize, module: &Module, inst: Inst) {
    let result = || Expr::of_value(module, inst.into());
    if module.name(inst).is_some() {
        state.lessdef[side].insert(anything_refines(module, inst.into()));
    }
    if let Some(expr) = Expr::of_inst(module, inst) {
        state.add_equal(side, result(), expr);
    }
    let (ty, align, pointer, contents) = match (module.op(inst), module.operands(inst)) {
        (Op::Load(access), &[pointer]) => (module.type_of(inst), access.align, pointer, result()),
        (Op::Store(access), &[value, pointer]) => {
            (module.type_of(value), access.align, pointer, Expr::of_value(module, value))
        }
        (Op::Alloca { allocated, align }, _) => {
            (allocated, align, inst.into(), Expr::undef(&module.show_type(allocated)))
        }
        _ => return,
    };
    for align in [align.bytes(), 1] {
        state.add_equal(
            side,
            Expr::load(&module.show_type(ty), align, Expr::of_value(module, pointer)),
            contents.clone(),
        );
    }
}

fn edge(modules: [&Module; 2], from: &Row, to: &Row, mut state: Invariant) -> Invariant {
    let is_previous = |atom: &Expr| matches!(atom, Expr::Register(Tag::Previous, _));
    state.maydiff.retain(|register| !is_previous(register));
    state.maydiff.extend(Vec::from_iter(state.maydiff.iter().map(Expr::previous)));
    for side in [SOURCE, TARGET] {
        state.drop_facts(side, |expr| expr.mentions(&is_previous));
        let facts = Vec::from_iter(state.lessdef[side].iter().cloned());
        for (a, b) in facts {
            state.lessdef[side].insert((a.previous(), b.previous()));
            let atoms = [a, b]
                .into_iter()
                .flat_map(|expr| if let Expr::Apply(_, operands) = expr { operands } else { vec![expr] });
            for register in atoms.filter(|atom| matches!(atom, Expr::Register(Tag::Physical, _))) {
                state.add_equal(side, register.previous(), register);
            }
        }
    }
    for (side, module) in modules.into_iter().enumerate() {
        let phis = module.phis(to.blocks[side]);
        phis.clone().for_each(|phi| forget_register(&mut state, side, &Expr::of_value(module, phi.into())));
        for phi in phis {
            let incoming = Expr::of_value(
                module,
                module.incoming_from(phi, from.blocks[side]).expect("a phi has an entry for each edge"),
            );
            state.unique.retain(|register| side == TARGET || *register != incoming);
            state.add_equal(side, Expr::of_value(module, phi.into()), incoming.previous());
            state.lessdef[side].insert(anything_refines(module, phi.into()));
        }
    }
    state
}
