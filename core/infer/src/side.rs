//! One of the two functions, with what can be told from its text.

use liftlab_analysis::{Liveness, LoopForest, LoopId};
use liftlab_certificate::{Term, name_of};
use liftlab_ir::meaning::Intrinsic;
use liftlab_ir::{Block, DomTree, Global, Inst, Map, Module, Op, OrderedMap, OrderedSet, Type, Value};

pub(crate) struct Sides<'m> {
    pub source: Side<'m>,
    pub target: Side<'m>,
}

/// Something that has a value while a function runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Variable {
    Value(Value),
    /// What lies so many bytes into an alloca that is only loaded and stored, at constant offsets.
    Cell(Inst, u32),
}

pub(crate) struct Side<'m> {
    pub module: &'m Module,
    pub function: Global,
    pub dominators: DomTree,
    pub loops: LoopForest,
    /// Each cell, with the type that is stored there.
    pub cells: OrderedMap<Variable, Type>,
    /// The cell that each pointer into such an alloca names.
    pub places: Map<Value, Variable>,
    /// The constant pointers that the function uses.
    pub addresses: OrderedSet<Value>,
    /// What is live into each block of a loop.
    live: Map<Block, Vec<Value>>,
    /// The values by the names that terms have for them.
    values: Map<String, Value>,
    term_of: fn(&Module, Value) -> Term,
}

impl<'m> Side<'m> {
    pub fn new((module, function): (&'m Module, Global), term_of: fn(&Module, Value) -> Term) -> Self {
        let dominators = DomTree::new(module, function);
        let mut liveness = Liveness::new(module, function, &dominators);
        while !liveness.is_settled() {
            liveness.next_round();
        }
        let loops = LoopForest::new(module, &dominators);
        let in_loops = dominators.reverse_postorder().iter().filter(|&&block| loops.loop_of(block).is_some());
        let live = in_loops.map(|&block| (block, liveness.live_in(block))).collect();
        let mut side = Side {
            module,
            function,
            loops,
            dominators,
            cells: OrderedMap::default(),
            places: Map::default(),
            addresses: OrderedSet::default(),
            live,
            values: Map::default(),
            term_of,
        };
        for inst in module.body(function) {
            if let Op::Alloca { .. } = module.op(inst) {
                side.add_cells(inst);
            }
            let callees = usize::from(module.as_call(inst).is_some());
            let is_address = |value: &&Value| value.is_constant() && module.types.is_ptr(module.type_of(**value));
            side.addresses.extend(module.operands(inst)[callees..].iter().filter(is_address));
        }
        let named = module.locals(function).filter(|&value| module.name(value).is_some());
        for value in named.chain(side.addresses.iter().copied()) {
            if let Term::Source(name) | Term::Target(name) | Term::Constant(name) = term_of(module, value) {
                side.values.insert(name, value);
            }
        }
        side
    }

    /// Adds none if the alloca is used in any other way.
    fn add_cells(&mut self, alloca: Inst) {
        let module = self.module;
        let mut places = Vec::new();
        let mut cells = Vec::new();
        let mut pending = vec![(alloca, 0)];
        while let Some((pointer, offset)) = pending.pop() {
            let cell = Variable::Cell(alloca, offset);
            places.push((Value::Inst(pointer), cell));
            for at in module.uses(pointer) {
                let operands = module.operands(at.user);
                match module.op(at.user) {
                    Op::Load(_) => {}
                    Op::Store(_) if at.index == 1 => cells.push((cell, module.type_of(operands[0]))),
                    Op::Gep(ty) => {
                        let Some((distance, indices)) = module.gep_offset(ty, &operands[1..]) else { return };
                        if !indices.is_empty() || !self.dominators.is_reachable(module.block_of(at.user)) {
                            return;
                        }
                        pending.push((at.user, offset.wrapping_add(distance as u32)));
                    }
                    _ if module.as_call(at.user).is_some_and(|call| call.intrinsic().is_some()) => {}
                    _ => return,
                }
            }
        }
        self.places.extend(places);
        self.cells.extend(cells);
    }

    /// Each loop comes after those that a run meets before it.
    pub fn loops_in_order(&self) -> impl Iterator<Item = LoopId> {
        self.dominators.reverse_postorder().iter().filter_map(|&block| self.loops.with_header(block))
    }

    pub fn name(&self, value: impl Into<Value>) -> String {
        name_of(self.module, value)
    }

    pub fn value_named(&self, name: &str) -> Option<Value> {
        self.values.get(name).copied()
    }

    pub fn term(&self, variable: Variable) -> Term {
        match variable {
            Variable::Value(value) => (self.term_of)(self.module, value),
            Variable::Cell(alloca, 0) => Term::Stored(self.name(alloca), self.module.show_type(self.type_of(variable))),
            Variable::Cell(alloca, offset) => Term::StoredAt(self.name(alloca), offset),
        }
    }

    pub fn type_of(&self, variable: Variable) -> Type {
        match variable {
            Variable::Value(value) => self.module.type_of(value),
            Variable::Cell(..) => self.cells.get(&variable).copied().unwrap_or(Type::VOID),
        }
    }

    /// Whether a value is known just after the phis of a block.
    pub fn is_available(&self, value: Value, at: Block) -> bool {
        let Value::Inst(inst) = value else { return value.as_block().is_none() };
        let home = self.module.block_of(inst);
        if home == at { self.module.op(inst) == Op::Phi } else { self.dominators.dominates(home, at) }
    }

    /// The arguments, the constant pointers and the instructions that are known there, the earliest first.
    pub fn available(&self, at: Block) -> Vec<Value> {
        let module = self.module;
        let mut values: Vec<Value> = module.args(self.function).iter().map(|&arg| arg.into()).collect();
        values.extend(&self.addresses);
        for block in self.dominators_of(at) {
            let named = module.insts(block).filter(|&inst| module.name(inst).is_some());
            values.extend(named.map(Value::Inst).filter(|&value| self.is_available(value, at)));
        }
        values
    }

    /// Those of them that still matter: what is live, what the branches that lead there have tested, where the phis
    /// have started, and all that these are computed from.
    pub fn needed(&self, at: Block) -> Vec<Value> {
        let module = self.module;
        let mut needed: OrderedSet<Value> = self.live[&at].iter().copied().collect();
        needed.extend(module.phis(at).map(Value::Inst));
        for block in self.dominators_of(at).into_iter().filter(|&block| block != at) {
            needed.extend(module.conditional_branch(block).map(|(condition, ..)| condition));
        }
        let starts = module.phis(at).flat_map(|phi| module.incoming(phi));
        needed.extend(
            starts.map(|(start, _)| start).filter(|&start| self.is_available(start, at) && self.is_computed(start)),
        );
        let mut next = 0;
        while let Some(&value) = needed.get_index(next) {
            next += 1;
            if let Some(inst) = value.as_inst().filter(|_| self.is_computed(value)) {
                needed.extend(module.operands(inst));
            }
        }
        self.available(at).into_iter().filter(|value| value.is_constant() || needed.contains(value)).collect()
    }

    /// Whether a value follows from its operands, so that the checker knows it without being told.
    pub fn is_computed(&self, value: Value) -> bool {
        let Value::Inst(inst) = value else { return true };
        match self.module.as_call(inst) {
            Some(call) => Intrinsic::of(&call).is_some() || call.is_intrinsic("vector.reduce"),
            None => self.module.op(inst).is_pure() || matches!(self.module.op(inst), Op::Alloca { .. }),
        }
    }

    /// The blocks that dominate one, from the entry to itself.
    pub fn dominators_of(&self, block: Block) -> Vec<Block> {
        let mut chain: Vec<Block> = std::iter::successors(Some(block), |&block| self.dominators.idom(block)).collect();
        chain.reverse();
        chain
    }
}
