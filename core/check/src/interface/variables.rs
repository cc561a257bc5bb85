//! Turns an alloca that is only loaded and stored whole into values and phis.
//!
//! A load gets the value of the last store before it in its block. Without one it gets the value on entry to the
//! block, which is that at the end of the only predecessor, or else a phi.

use liftlab_ir::{Align, Block, Editor, Inst, Map, Op, Position, Type, Value};

use super::side::{Side, moved_type};

/// No more phis than this are searched for the one value that they may all have.
const MAX_WEB: usize = 16;

/// A new variable, which is yet to be given its first value.
pub(super) fn declare(side: &mut Side, name: &str, ty: Type) -> Value {
    let start = side.start();
    side.edit.before(start).named(name).alloca(ty, Align::ONE).into()
}

pub(super) fn promote_allocas(side: &mut Side) {
    let position: Map<Inst, usize> = side.body().into_iter().zip(0..).collect();
    let entry: Vec<Inst> = side.edit.insts(side.edit.entry(side.function)).collect();
    let variables: Vec<Inst> = entry.into_iter().filter(|&inst| is_variable(&side.edit, inst, &position)).collect();
    for alloca in variables {
        let mut accesses: Vec<Inst> = side.edit.users(alloca).collect();
        accesses.sort_by_key(|access| position[access]);
        promote(&mut side.edit, alloca, &accesses);
    }
    side.sweep();
    let phis = side.body().into_iter().filter(|&inst| side.edit.op(inst) == Op::Phi).collect();
    erase_trivial(&mut side.edit, phis);
}

/// An integer whose first access is a store in the entry block, so that no load finds it uninitialized.
fn is_variable(edit: &Editor, alloca: Inst, position: &Map<Inst, usize>) -> bool {
    let Op::Alloca { allocated, align } = edit.op(alloca) else { return false };
    let is_whole = |access: Inst| {
        let is_aligned = edit.op(access).access().is_some_and(|manner| manner.align <= align);
        let is_plain = edit.is_simple_access(access) && edit.attachments(access).is_empty();
        is_plain && is_aligned && moved_type(edit, access) == allocated
    };
    let first = edit.users(alloca).min_by_key(|access| position[access]);
    edit.types.is_int(allocated)
        && edit.operands(alloca).is_empty()
        && edit.users(alloca).all(is_whole)
        && first.is_some_and(|it| matches!(edit.op(it), Op::Store(_)) && edit.block_of(it) == edit.block_of(alloca))
}

struct Variable<'a> {
    edit: &'a mut Editor,
    alloca: Inst,
    last_store: Map<Block, Inst>,
    phis: Map<Block, Inst>,
    /// The phis that have no entries yet.
    empty: Vec<Inst>,
}

/// The accesses are in the order of the text. Stores stay until the end, since a stored value may itself be replaced.
fn promote(edit: &mut Editor, alloca: Inst, accesses: &[Inst]) {
    let mut variable = Variable { edit, alloca, last_store: Map::default(), phis: Map::default(), empty: Vec::new() };
    let (mut stores, mut loads) = (Vec::new(), Vec::new());
    for &access in accesses {
        let block = variable.edit.block_of(access);
        if let Op::Store(_) = variable.edit.op(access) {
            variable.last_store.insert(block, access);
            stores.push(access);
        } else {
            loads.push((access, variable.last_store.get(&block).copied()));
        }
    }
    for (load, store) in loads {
        let value = match store {
            Some(store) => variable.edit.operands(store)[0],
            None => variable.on_entry(variable.edit.block_of(load), variable.edit.type_of(load)),
        };
        variable.edit.replace(load, value);
    }
    while let Some(phi) = variable.empty.pop() {
        let (block, ty) = (variable.edit.block_of(phi), variable.edit.type_of(phi));
        for from in variable.edit.predecessors(block).collect::<Vec<_>>() {
            let value = variable.stored_in(from).unwrap_or_else(|| variable.on_entry(from, ty));
            variable.edit.add_incoming(phi, value, from);
        }
    }
    stores.into_iter().chain([alloca]).for_each(|inst| edit.erase(inst));
}

impl Variable<'_> {
    fn stored_in(&self, block: Block) -> Option<Value> {
        self.last_store.get(&block).map(|&store| self.edit.operands(store)[0])
    }

    /// Every block can be reached and the entry has a store, so the walk ends.
    fn on_entry(&mut self, mut block: Block, ty: Type) -> Value {
        while let Some(only) = self.edit.single_predecessor(block) {
            if let Some(value) = self.stored_in(only) {
                return value;
            }
            block = only;
        }
        if let Some(&phi) = self.phis.get(&block) {
            return phi.into();
        }
        let name = format!("{}.in {}", self.edit.name_text(self.alloca), self.edit.name_text(block));
        let top = Position::start(self.edit, block);
        let phi = self.edit.at(top).named(name).phi(ty, &[]);
        self.phis.insert(block, phi);
        self.empty.push(phi);
        phi.into()
    }
}

fn erase_trivial(edit: &mut Editor, mut pending: Vec<Inst>) {
    while let Some(phi) = pending.pop() {
        if !edit.is_live(phi) {
            continue;
        }
        // The one value may itself be a phi. In a loop with two entries, it goes round through others.
        if let Some(only) = only_value(edit, phi, 1).or_else(|| only_value(edit, phi, MAX_WEB)) {
            pending.extend(edit.users(phi).filter(|&user| edit.op(user) == Op::Phi));
            edit.replace(phi, only);
        }
    }
}

/// The value of a phi, if it and the phis that lead to it, `most` in all, take in only that one.
fn only_value(edit: &Editor, phi: Inst, most: usize) -> Option<Value> {
    let (mut web, mut next, mut only) = (vec![phi], 0, None);
    while let Some(&member) = web.get(next) {
        next += 1;
        if !edit.flags(member).is_empty() {
            return None;
        }
        for (value, _) in edit.incoming(member) {
            match value.as_inst().filter(|&inst| edit.op(inst) == Op::Phi) {
                Some(other) if web.contains(&other) => {}
                Some(other) if web.len() < most => web.push(other),
                _ if *only.get_or_insert(value) != value => return None,
                _ => {}
            }
        }
    }
    only
}
