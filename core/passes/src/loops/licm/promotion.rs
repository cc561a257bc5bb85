//! Scalar promotion: keeps a location in a register while an innermost loop runs.
//!
//! ```text
//! do *sum += a[i];                   t = *sum;
//! while (++i < n);           →       do t += a[i]; while (++i < n);
//!                                    *sum = t;
//! ```
//!
//! It is legal if nothing else in the loop can touch the location, and every trip stores to it before it can leave. The
//! store after the loop is then one that the source makes too. Any other could race with a thread, or fault. A loop that
//! tests at the top may leave before its first store, and so is rotated first.

use liftlab_analysis::{AliasAnalysis, Aliasing, Expr, Location, Loop, Progressions};
use liftlab_certificate::{Fact, Pair, Term, name_of};
use liftlab_ir::{Block, DomTree, Editor, Inst, Map, Module, Op, OrderedMap, Position, Type, Value, limits};

use crate::culprits::mention;
use crate::loops::form;
use crate::loops::invariance::invariant_computation;
use crate::rewrite::{erase_unneeded, values_on_entry};
use crate::{Context, Refusal};

/// The loads and stores of a loop that have one type, and one address on all trips. Some are stores.
pub(super) struct Cell {
    accesses: Vec<Inst>,
}

/// Whether a loop has something to promote, and may have to be rotated for that.
pub(crate) fn needs_rotation(module: &Module, the_loop: &Loop) -> bool {
    let aliases = AliasAnalysis::default();
    cells(module, the_loop).iter().any(|cell| cell.is_left_alone(module, &aliases, the_loop).is_ok())
}

pub(super) fn cells(module: &Module, the_loop: &Loop) -> Vec<Cell> {
    let Some(progressions) = Progressions::of(module, the_loop) else { return Vec::new() };
    let accesses = the_loop.insts(module).filter(|&inst| module.is_simple_access(inst));
    if holds_cycle(module, the_loop) || accesses.clone().count() > limits::LOOP_ACCESSES {
        return Vec::new();
    }
    let mut found: Vec<((Value, Expr, Type), Cell)> = Vec::new();
    for inst in accesses {
        let location = Location::of(module, inst).expect("it is an access");
        let ty = module.type_of(moved_value(module, inst));
        let is_scalar = module.types.is_int(ty) || module.types.is_float(ty) || module.types.is_ptr(ty);
        if is_scalar
            && invariant_computation(module, the_loop, location.pointer).is_some()
            && let Some(address) = progressions.expr(location.pointer)
        {
            let key = (location.base(module), address, ty);
            match found.iter_mut().find(|known| known.0 == key) {
                Some((_, cell)) => cell.accesses.push(inst),
                None => found.push((key, Cell { accesses: vec![inst] })),
            }
        }
    }
    found.into_iter().map(|(_, cell)| cell).filter(|cell| cell.stores(module).next().is_some()).collect()
}

/// Whether a trip might go round and round, and never come to its store. The header is the loop's first block.
fn holds_cycle(module: &Module, the_loop: &Loop) -> bool {
    let goes_back = |(index, &block): (usize, &Block)| {
        let mut targets = module.successors(block).filter_map(|target| the_loop.blocks.get_index_of(&target));
        targets.any(|target| (1..=index).contains(&target))
    };
    !the_loop.children.is_empty() || the_loop.blocks.iter().enumerate().any(goes_back)
}

/// What a load gives, or a store is given.
fn moved_value(module: &Module, access: Inst) -> Value {
    if let Op::Store(_) = module.op(access) { module.operands(access)[0] } else { access.into() }
}

pub(super) fn promote_all(
    cx: &mut Context,
    aliases: &AliasAnalysis,
    dominators: &DomTree,
    the_loop: &Loop,
    cells: Vec<Cell>,
) {
    let header = name_of(cx.edit, the_loop.header);
    let mut pair = Pair::new(header.clone(), header, Vec::new());
    for mut cell in cells {
        // With `force`, a load may have been hoisted.
        cell.accesses.retain(|&inst| the_loop.defines(cx.edit, inst.into()));
        let name = cx.edit.show(cell.location(cx.edit).pointer);
        let is_left_alone = cell.is_left_alone(cx.edit, aliases, the_loop);
        let outcome = match (cell.certain_store(cx.edit, dominators, the_loop), is_left_alone) {
            (Ok(store), is_left_alone) => cx.unless_forced(Some(the_loop.header), is_left_alone).map(|()| {
                cell.promote(cx.edit, the_loop, store, &mut pair);
                format!("kept `*{name}` in a register")
            }),
            // The loop has not been rotated for a cell that is not left alone, so that is the reason to give.
            (Err(_), Err(refusal)) if !cx.options.flag("force") => Err(refusal),
            (Err(refusal), _) => Err(refusal),
        };
        let opening = format!("`*{name}` is not kept in a register: ");
        cx.report(cx.edit.show(the_loop.header), outcome.map_err(|refusal| refusal.after(&opening)));
    }
    if !pair.deferred.is_empty() {
        cx.certify(|_, certificate| certificate.pairs.push(pair));
    }
}

impl Cell {
    fn stores(&self, module: &Module) -> impl Iterator<Item = Inst> {
        self.accesses.iter().copied().filter(move |&inst| matches!(module.op(inst), Op::Store(_)))
    }

    fn location(&self, module: &Module) -> Location {
        Location::of(module, self.accesses[0]).expect("it is an access")
    }

    /// Requires that no other instruction of the loop can see that the store is late.
    fn is_left_alone(&self, module: &Module, aliases: &AliasAnalysis, the_loop: &Loop) -> Result<(), Refusal> {
        let own = self.location(module);
        for inst in the_loop.insts(module).filter(|inst| !self.accesses.contains(inst)) {
            let reason = match Location::of(module, inst).filter(|_| module.is_simple_access(inst)) {
                Some(other) if aliases.alias(module, own, other) == Aliasing::No => continue,
                Some(other) if aliases.shared_allocation(module, own.pointer, other.pointer).is_none() => continue,
                Some(other)
                    if [own, other].iter().any(|it| it.base(module).as_arg().is_some())
                        && own.base(module) != other.base(module) =>
                {
                    "may touch it; if the pointers never overlap, say so with `assume<noalias>`"
                }
                Some(_) => "may touch it",
                None if module.memory_access(inst).is_empty() && module.always_continues(inst) => continue,
                None => "may look at memory, or not return",
            };
            return Err(Refusal::new(format!("{} {reason}", mention(module, inst))).blaming(module, inst));
        }
        Ok(())
    }

    /// A store that every trip makes, before it goes round or leaves.
    fn certain_store(&self, module: &Module, dominators: &DomTree, the_loop: &Loop) -> Result<Inst, Refusal> {
        form::require_plain_exits(module, the_loop)?;
        let ends = the_loop.blocks.iter().copied().filter(|&block| the_loop.is_exiting(module, block));
        let ends: Vec<Block> = ends.chain(the_loop.latch(module)).collect();
        let is_certain = |&store: &Inst| ends.iter().all(|&end| dominators.dominates(module.block_of(store), end));
        let is_hoisted = |&store: &Inst| !the_loop.defines(module, module.operands(store)[1]);
        self.stores(module).filter(is_hoisted).find(is_certain).ok_or_else(|| {
            let first = self.stores(module).next().expect("a cell has a store");
            let mut reason =
                "some trips may not store to it, so a store after the loop could be one that the source lacks"
                    .to_owned();
            if the_loop.latch(module).is_some_and(|latch| !the_loop.is_exiting(module, latch)) {
                reason += "; if that is for the test at its top, run `loop-rotate` first";
            }
            Refusal::new(reason).blaming(module, first)
        })
    }

    /// Adds to the `pair` that the target's store is deferred, and that the source's memory holds what the register does.
    fn promote(&self, edit: &mut Editor, the_loop: &Loop, store: Inst, pair: &mut Pair) {
        let preheader = the_loop.preheader(edit).expect("a loop with a cell has a preheader");
        let (pointer, ty) = (edit.operands(store)[1], edit.type_of(edit.operands(store)[0]));
        let align = edit.op(store).access().expect("it is a store").align;
        edit.label(format!("keep *{} in a register", edit.show(pointer)));
        let (first_name, name) = (edit.derived_name(pointer, "first"), edit.derived_name(pointer, "kept"));
        let mut build = edit.before(edit.terminator(preheader));
        let first = build.derived_from(self.accesses[0]).named(first_name).load(ty, pointer, align);
        let first_load = first.as_inst().expect("a load is an instruction");

        let mut at_end = Map::from_iter([(preheader, first)]);
        at_end.extend(self.stores(edit).map(|store| (edit.block_of(store), edit.operands(store)[0])));
        let exits = the_loop.exits(edit);
        let blocks: Vec<Block> = the_loop.blocks.iter().chain(&exits).copied().collect();
        let on_entry = values_on_entry(edit, first_load, &at_end, &blocks, &name);
        let mut held: OrderedMap<Block, Value> = blocks.into_iter().zip(on_entry.iter().copied()).collect();
        let at_header = held[&the_loop.header];
        for exit in exits {
            edit.at(Position::after_phis(edit, exit)).derived_from(store).store(held[&exit], pointer, align);
        }

        let mut loads = Vec::new();
        for &access in &self.accesses {
            let block = edit.block_of(access);
            match edit.op(access) {
                Op::Store(_) => held[&block] = edit.operands(access)[0],
                _ => loads.push((access, held[&block])),
            }
        }
        for store in self.stores(edit).collect::<Vec<_>>() {
            edit.erase(store);
        }
        // A load may be replaced by an earlier one, so that must still be there.
        for (load, value) in loads.into_iter().rev() {
            edit.replace(load, value);
        }
        let is_new_phi = |&inst: &Inst| edit.is_live(inst) && edit.origin(inst).parent == Some(first_load);
        let phis = on_entry.iter().filter_map(|value| value.as_inst()).filter(is_new_phi);
        erase_unneeded(edit, phis.chain([first_load]).collect());

        let pointer = Term::target(edit, pointer);
        if edit.is_live(at_header) {
            pair.facts.push(Fact::Refines(Term::Loaded(pointer.clone().into()), Term::target(edit, at_header)));
        }
        pair.deferred.push((pointer, edit.types.store_size(ty) as u32));
    }
}
