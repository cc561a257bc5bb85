//! Following a variable that the source keeps in an alloca, and that the target has in SSA values, instead or as well.
//!
//! The ghost `p̂` of an alloca `%p` stands for its contents: `load %p ≥ p̂` in the source, and `p̂ ≥ %v` in the target,
//! where `%v` is the variable's current value. A store gives the ghost a new meaning, a phi moves it on to a new value,
//! and a load passes it on to a ghost of its own.

use liftlab_ir::{Block, ConstData, Inst, Module, Op, OrderedSet, Value};

use super::Obstacle;
use super::align::Alignment;
use super::argument::{Argument, Task};
use crate::syntax::Scope::{Source, Target};
use crate::syntax::{Atom, Constant, Expr, Fact, Operation, Position, Register, Type};

/// Whether a value is an alloca that is only loaded and stored, as its own type.
pub(super) fn is_variable(module: &Module, pointer: Value) -> bool {
    let Some((Op::Alloca { allocated, .. }, ..)) = module.as_operation(pointer) else { return false };
    module.uses(pointer).all(|at| match (module.op(at.user), module.operands(at.user)) {
        (Op::Load(_), _) => module.type_of(at.user) == allocated,
        (Op::Store(_), &[value, _]) => at.index == 1 && module.type_of(value) == allocated,
        _ => false,
    })
}

/// What gives a variable a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Definition {
    /// A store, a load that is kept, or the alloca itself.
    Inst(Inst),
    /// The top of a source block, where the target has a phi for it.
    Join(Block),
}

impl Argument<'_> {
    /// Carries to `at` the facts that keep other writes from reaching an alloca, and let it be left out if it is.
    fn carry_privacy(&mut self, alloca: Inst, at: &Position) {
        let Alignment { source, kept, .. } = self.alignment;
        let register = Register::of(source.module, alloca);
        self.script.carry(Fact::Unique(Source, register.clone()), source.position(alloca), at);
        if !kept.contains_key(&alloca.into()) {
            self.script.carry(Fact::Private(Source, register), source.position(alloca), at);
        }
    }

    /// Lets a store to a variable face a nop.
    pub fn keep_private(&mut self, store: Inst) {
        self.carry_privacy(self.alloca_of(store), &self.alignment.source.position(store));
    }

    fn alloca_of(&self, access: Inst) -> Inst {
        self.alignment.source.module.accessed_pointer(access).and_then(Value::as_inst).expect("it accesses a variable")
    }

    fn type_of_variable(&self, alloca: Inst) -> Type {
        let source = self.alignment.source.module;
        let Op::Alloca { allocated, .. } = source.op(alloca) else { unreachable!("a variable is an alloca") };
        Type::of(source, allocated)
    }

    fn contents(&self, alloca: Inst) -> Expr {
        Operation::load(self.type_of_variable(alloca), self.alignment.source.atom(alloca)).expr()
    }

    pub fn tie_variable(&mut self, load: Inst, value: Value) -> Result<(), Obstacle> {
        let Alignment { source, target, .. } = self.alignment;
        let (alloca, at) = (self.alloca_of(load), source.position(load));
        self.require_contents(alloca, load, value, &at)?;
        let ghost = Atom::Register(self.ghost(alloca)).expr();
        self.conclude(&at, &source.atom(load), vec![self.contents(alloca)], &ghost, vec![target.atom(value).expr()]);
        Ok(())
    }

    /// Makes it known at `at`, which is just before `reader`, that the variable's target value is `value`.
    fn require_contents(&mut self, alloca: Inst, reader: Inst, value: Value, at: &Position) -> Result<(), Obstacle> {
        let Alignment { source, target, .. } = self.alignment;
        let Some(definition) = self.definition_before(alloca, reader, value) else { return self.no_rule(reader) };
        let from = match definition {
            Definition::Inst(inst) => source.position(inst),
            Definition::Join(block) => source.edge(None, block),
        };
        let ghost = Atom::Register(self.ghost(alloca)).expr();
        self.script.carry(Fact::Lessdef(Source, self.contents(alloca), ghost.clone()), from.clone(), at);
        self.script.carry(Fact::Lessdef(Target, ghost, target.atom(value).expr()), from, at);
        self.carry_privacy(alloca, at);
        if self.settled.insert((alloca, definition)) {
            self.pending.push(Task::Contents(alloca, definition, value));
        }
        Ok(())
    }

    /// The nearest definition that dominates `reader`. A new target phi counts if it is the value that is looked for.
    fn definition_before(&self, alloca: Inst, reader: Inst, value: Value) -> Option<Definition> {
        let Alignment { source, target, kept, kept_from, dominators, .. } = self.alignment;
        let phi = value.as_inst().filter(|&inst| target.module.op(inst) == Op::Phi && !kept_from.contains_key(&value));
        let join = phi.map(|phi| self.alignment.source_block(target.module.block_of(phi)));
        let (module, mut inst) = (source.module, reader);
        loop {
            let block = module.block_of(inst);
            inst = match module.previous_inst(inst) {
                Some(previous) => previous,
                None if Some(block) == join => return Some(Definition::Join(block)),
                None => module.terminator(dominators.idom(block)?),
            };
            let is_access = module.accessed_pointer(inst) == Some(alloca.into());
            let defines =
                is_access && (matches!(module.op(inst), Op::Store(_)) || kept.get(&inst.into()) == Some(&value));
            if inst == alloca || defines {
                return Some(Definition::Inst(inst));
            }
        }
    }

    pub fn define_contents(&mut self, alloca: Inst, definition: Definition, value: Value) -> Result<(), Obstacle> {
        let Alignment { source, target, .. } = self.alignment;
        let inst = match definition {
            Definition::Inst(inst) => inst,
            Definition::Join(block) => return self.join_contents(alloca, block, value),
        };
        let at = self.site(inst);
        let held = match source.module.op(inst) {
            Op::Store(_) => source.atom(source.module.operands(inst)[0]),
            Op::Load(_) => source.atom(inst),
            _ if target.module.as_constant(value) == Some(&ConstData::Undef) => {
                Atom::Constant(Constant::Undef(self.type_of_variable(alloca)))
            }
            _ => return self.no_rule(alloca),
        };
        let common = self.link(&held, value, &at)?.expr();
        let ghost = self.ghost(alloca);
        self.script.introduce(&at.position, &ghost, &common);
        let ghost = Atom::Register(ghost).expr();
        self.script.chain(
            &at.position,
            Source,
            vec![self.contents(alloca), held.expr(), common.clone(), ghost.clone()],
        );
        self.script.chain(&at.position, Target, vec![ghost, common, target.atom(value).expr()]);
        Ok(())
    }

    /// On each edge into a block, the ghost moves on from the value that comes in to the target's phi.
    fn join_contents(&mut self, alloca: Inst, block: Block, value: Value) -> Result<(), Obstacle> {
        let Alignment { source, target, dominators, .. } = self.alignment;
        let phi = value.as_inst().expect("a join is that of a phi");
        let predecessors: OrderedSet<Block> = source.module.predecessors(block).collect();
        for from in predecessors.into_iter().filter(|&from| dominators.is_reachable(from)) {
            let (at, incoming) = (source.edge(Some(from), block), self.target_incoming(phi, from));
            self.require_contents(alloca, source.module.terminator(from), incoming, &at)?;
            let ghost = Atom::Register(self.ghost(alloca)).expr();
            self.script.chain(
                &at,
                Target,
                vec![ghost, target.atom(incoming).previous().expr(), target.atom(value).expr()],
            );
        }
        Ok(())
    }
}
