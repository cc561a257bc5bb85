//! Tying a load that is gone to what the target has loaded or stored before.
//!
//! The target carries `load %p ≥ %v` along every way from those accesses, and through the phis that join their values.
//! Crellvm forgets it at a call, and at a store to anything but another global.

use liftlab_ir::{Block, GlobalKind, Inst, Op, OrderedSet, Value};

use super::Obstacle;
use super::align::Alignment;
use super::argument::Argument;
use crate::syntax::Scope::{Source, Target};
use crate::syntax::{Atom, Constant, Expr, Fact, Field, Operation, Position, Rule, Type};

/// How many instructions are searched for one load. `gvn` looks no further.
const REACH: usize = 2_000;

/// A stretch of the target over which the memory at the address holds one value.
struct Stretch {
    value: Value,
    /// The access that it starts at, or else the top of this block.
    access: Option<Inst>,
    block: Block,
    end: Position,
    /// The stores to other globals on the way.
    passed: Vec<Inst>,
    /// The edge that it ends on, if any, leads to this value. A phi may have renamed it.
    becomes: Value,
}

impl Argument<'_> {
    /// Nothing is added to the hint if it fails to find the accesses.
    pub fn tie_redundant_load(&mut self, old: Inst, new: Value) -> Result<(), Obstacle> {
        let Alignment { source, target, kept, .. } = self.alignment;
        let (at, pointer) = (self.site(old), source.module.operands(old)[0]);
        let address = match kept.get(&pointer).or(self.replaced.get(&pointer)) {
            Some(&address) => Some(target.atom(address)),
            None if pointer.is_constant() => Some(source.atom(pointer)),
            None => None,
        };
        let Some((stretches, address)) = address.and_then(|address| self.stretches(old, &address, new)) else {
            let load = source.module.show_inst(old);
            return Err(format!("`{load}` is known from further off than Crellvm's facts about memory reach"));
        };
        let ty = Type::of(source.module, source.module.type_of(old));
        let load = |pointer: &Atom| Operation::load(ty.clone(), pointer.clone()).expr();
        let (own, other) = (source.atom(pointer), target.atom(address));
        for stretch in &stretches {
            self.carry_over(stretch, &other, &load(&other));
        }
        let common = self.link(&own, address, &at)?;
        let (mut above, mut below) = (vec![load(&own)], vec![load(&common)]);
        self.substitute(&at.position, Source, &own, &common, &mut above);
        self.substitute(&at.position, Target, &common, &other, &mut below);
        below.push(target.atom(new).expr());
        self.conclude(&at.position, &source.atom(old), above, &load(&common), below);
        Ok(())
    }

    /// All that lead to a source load, with the target's value for the address.
    fn stretches(&self, load: Inst, address: &Atom, value: Value) -> Option<(Vec<Stretch>, Value)> {
        let Alignment { source, target, kept, dominators, .. } = self.alignment;
        let module = target.module;
        // The load faces a nop, so the target's way back starts at the last instruction before it that is kept.
        let earlier =
            std::iter::successors(source.module.previous_inst(load), |&inst| source.module.previous_inst(inst));
        let start = earlier.take(REACH).find_map(|inst| kept.get(&inst.into())?.as_inst());
        let block = self.alignment.target_block(source.module.block_of(load));
        let mut pending = vec![(
            start,
            Stretch { value, access: None, block, end: source.position(load), passed: Vec::new(), becomes: value },
        )];
        let (mut stretches, mut joins, mut reach) = (Vec::new(), OrderedSet::default(), REACH);
        while let Some((start, mut stretch)) = pending.pop() {
            self.follow_back(&mut stretch, start, address, &mut reach)?;
            if stretch.access.is_none() && joins.insert((stretch.block, stretch.value)) {
                let (join, becomes) = (self.alignment.source_block(stretch.block), stretch.value);
                let phi = module.phis(stretch.block).find(|&phi| becomes == phi.into());
                let predecessors: OrderedSet<Block> = source.module.predecessors(join).collect();
                for from in predecessors.into_iter().filter(|&from| dominators.is_reachable(from)) {
                    let value = phi.map_or(becomes, |phi| self.target_incoming(phi, from));
                    let (block, end) = (self.alignment.target_block(from), source.edge(Some(from), join));
                    pending.push((
                        module.last_inst(block),
                        Stretch { value, access: None, block, end, passed: Vec::new(), becomes },
                    ));
                }
            }
            stretches.push(stretch);
        }
        let address = stretches.iter().find_map(|stretch| module.accessed_pointer(stretch.access?))?;
        Some((stretches, address))
    }

    /// Finds the start of a stretch: an access that gives its value, or the top of a block with several ways in.
    fn follow_back(
        &self,
        stretch: &mut Stretch,
        mut next: Option<Inst>,
        address: &Atom,
        reach: &mut usize,
    ) -> Option<()> {
        let target = &self.alignment.target;
        let module = target.module;
        let is_variable = |value: Value| {
            value.as_global().is_some_and(|global| matches!(module.global(global).kind, GlobalKind::Variable { .. }))
        };
        loop {
            *reach = reach.checked_sub(1)?;
            let Some(inst) = next.filter(|&inst| module.op(inst) != Op::Phi) else {
                module.predecessors(stretch.block).next()?;
                let has_phi_for_it = module.phis(stretch.block).any(|phi| stretch.value == phi.into());
                let Some(predecessor) = module.single_predecessor(stretch.block).filter(|_| !has_phi_for_it) else {
                    return Some(());
                };
                stretch.block = predecessor;
                next = module.last_inst(predecessor);
                continue;
            };
            let is_there = module.accessed_pointer(inst).is_some_and(|pointer| target.atom(pointer) == *address);
            match (module.op(inst), module.operands(inst)) {
                (op, _) if op.is_pure() || op.is_terminator() => {}
                _ if !module.is_simple_access(inst) => return None,
                (Op::Load(_), _) if stretch.value != inst.into() => {}
                (Op::Store(_), &[_, written]) if !is_there => {
                    let is_global = matches!(address, Atom::Constant(Constant::Global(..)));
                    if !is_global || !is_variable(written) {
                        return None;
                    }
                    stretch.passed.push(inst);
                }
                (Op::Store(_), &[stored, _]) if stored != stretch.value => return None,
                _ if is_there => {
                    stretch.access = Some(inst);
                    return Some(());
                }
                _ => return None,
            }
            next = module.previous_inst(inst);
        }
    }

    fn carry_over(&mut self, stretch: &Stretch, address: &Atom, load: &Expr) {
        let target = &self.alignment.target;
        let start = stretch.access.map_or_else(|| target.edge(None, stretch.block), |access| target.position(access));
        let value = target.atom(stretch.value);
        self.script.carry(Fact::Lessdef(Target, load.clone(), value.expr()), start, &stretch.end);
        for &store in &stretch.passed {
            self.keep_apart(address, store);
        }
        if stretch.becomes != stretch.value {
            let mut chain = vec![load.clone()];
            self.substitute(&stretch.end, Target, address, &address.previous(), &mut chain);
            chain.extend([value.previous().expr(), target.atom(stretch.becomes).expr()]);
            self.script.chain(&stretch.end, Target, chain);
        }
    }

    /// Shows, in the step before a store to one global, that it leaves another alone.
    fn keep_apart(&mut self, address: &Atom, store: Inst) {
        let Alignment { source, target, dominators, .. } = self.alignment;
        let written = target.atom(target.module.operands(store)[1]);
        let (Atom::Constant(x), Atom::Constant(y)) = (address, &written) else { unreachable!("both are globals") };
        let rule = Rule::new(
            "DiffblockGlobalGlobal",
            [("gx", Field::Constant(x.clone())), ("gy", Field::Constant(y.clone()))],
        );
        let block = target.module.block_of(store);
        let start = match target.module.previous_inst(store).filter(|&inst| target.module.op(inst) != Op::Phi) {
            Some(previous) => {
                self.script.rule(&target.position(previous), rule);
                target.position(previous)
            }
            None => {
                let join = self.alignment.source_block(block);
                for from in source.module.predecessors(join).filter(|&from| dominators.is_reachable(from)) {
                    self.script.rule(&source.edge(Some(from), join), rule.clone());
                }
                target.edge(None, block)
            }
        };
        self.script.carry(Fact::Diffblock(Target, address.clone(), written), start, &target.position(store));
    }
}
