//! What a pair of instructions requires, and what it or an edge does to the facts.

use liftlab_ir::{Block, Inst, Int, Module, Op, OrderedSet, Value};

use super::State;
use super::likeness::{may_be_poisoned_by_metadata, same_operation};
use crate::syntax::Scope::Source;
use crate::syntax::{Atom, Code, Constant, Expr, Fact, Operation, Register, Scope, Tag, Type};

/// One side of a step.
#[derive(Clone, Copy)]
struct Half<'a> {
    scope: Scope,
    module: &'a Module,
    inst: Inst,
}

impl Half<'_> {
    fn op(&self) -> Op {
        self.module.op(self.inst)
    }

    fn result(&self) -> Option<Register> {
        self.module.name(self.inst).map(|_| Register::of(self.module, self.inst))
    }

    /// Blocks are left out: the graphs are equal.
    fn operands(&self) -> Vec<Atom> {
        let values = self.module.operands(self.inst).iter().filter(|operand| operand.as_block().is_none());
        values.map(|&operand| Atom::of(self.module, operand)).collect()
    }

    fn is_plain_access(&self) -> bool {
        self.module.is_simple_access(self.inst)
    }

    /// Whether the facts say all that there is to say of it.
    fn is_expression(&self) -> bool {
        Operation::of(self.module, self.inst).is_some() && !may_be_poisoned_by_metadata(self.module, self.inst)
    }
}

/// The error says why the two may not face each other.
pub(super) fn run_pair(state: &mut State, modules: [&Module; 2], pair: [Option<Inst>; 2]) -> Result<(), String> {
    let [old, new] =
        Scope::BOTH.map(|scope| pair[scope as usize].map(|inst| Half { scope, module: modules[scope as usize], inst }));
    for half in old.iter().chain(&new) {
        forget(state, half);
    }
    let needs_partner = old.is_some_and(|old| !may_vanish(state, &old)) || new.is_some_and(|new| !may_appear(&new));
    if needs_partner {
        require_partner(state, old, new)?;
    }
    for half in old.iter().chain(&new) {
        learn(state, half);
    }
    let Some(old) = old else { return Ok(()) };
    let Some(result) = old.result() else { return Ok(()) };
    if let Op::Alloca { .. } = old.op() {
        state.add(Fact::Unique(Source, result.clone()));
        if !needs_partner {
            state.add(Fact::Private(Source, result.clone()));
        }
    }
    // The same instruction on operands that match gives a result that matches.
    if needs_partner && new.is_some_and(|new| !new.is_expression() && new.result().as_ref() == Some(&result)) {
        state.share(&result);
    }
    Ok(())
}

/// Whether the target can do without an instruction of the source.
fn may_vanish(state: &State, old: &Half) -> bool {
    match old.op() {
        Op::Load(_) => old.is_plain_access(),
        Op::Store(_) => {
            let address = old.operands().swap_remove(1);
            old.is_plain_access()
                && address.as_register().is_some_and(|own| state.holds(&Fact::Private(Source, own.clone())))
        }
        Op::Alloca { .. } | Op::Freeze => true,
        op => op.is_pure(),
    }
}

/// Whether the target may run an instruction whatever the source does.
fn may_appear(new: &Half) -> bool {
    new.op().is_pure() && new.module.is_speculatable(new.inst) && new.is_expression()
}

fn require_partner(state: &mut State, old: Option<Half>, new: Option<Half>) -> Result<(), String> {
    let (Some(old), Some(new)) = (old, new) else {
        let side = if old.is_some() { "target" } else { "source" };
        return Err(format!("the {side} has a nop, and this instruction needs its like"));
    };
    if !same_operation(old.module, old.inst, new.module, new.inst) {
        return Err(format!("the target's `{}` differs in more than its operands", new.module.show_inst(new.inst)));
    }
    for (a, b) in old.operands().iter().zip(&new.operands()) {
        if !state.matches(a, b) {
            return Err(format!("nothing shows that the target's operand `{b}` refines the source's `{a}`"));
        }
    }
    Ok(())
}

fn forget(state: &mut State, half: &Half) {
    let scope = half.scope;
    if let Some(result) = half.result() {
        state.redefine(scope, &OrderedSet::from_iter([result]));
    }
    let mut leaked = half.operands();
    let address = if half.is_plain_access() { leaked.pop() } else { None };
    end_uniqueness(state, scope, &leaked);

    let of_register = |state: &State, fact: fn(Scope, Register) -> Fact, pointer: &Atom| {
        pointer.as_register().is_some_and(|register| state.holds(&fact(scope, register.clone())))
    };
    match (half.op(), address) {
        (Op::Store(_), Some(written)) => {
            forget_loads(state, scope, |state, read| state.are_apart(scope, read, &written))
        }
        (_, Some(_)) => {}
        // A pointer that was made from an integer may now reach something.
        (Op::Alloca { .. }, _) => forget_loads(state, scope, |state, read| of_register(state, Fact::Unique, read)),
        (op, _) if op.is_pure() || op.is_terminator() || op == Op::Freeze => {}
        // A call, and whatever is volatile or atomic, lets others write.
        _ => {
            forget_loads(state, scope, |state, read| of_register(state, Fact::Private, read));
            let mut private = OrderedSet::default();
            for fact in state.facts() {
                if let Fact::Private(_, register) = fact {
                    private.insert(register.clone());
                }
            }
            state.retain(
                |fact| !matches!(fact, Fact::Unique(side, register) if *side == scope && !private.contains(register)),
            );
        }
    }
}

fn end_uniqueness(state: &mut State, scope: Scope, leaked: &[Atom]) {
    let is_leaked = |unique: &Register| leaked.iter().any(|atom| atom.as_register() == Some(unique));
    state.retain(|fact| !matches!(fact, Fact::Unique(side, unique) if *side == scope && is_leaked(unique)));
}

/// Forgets what one side knows of memory, but for the pointers that are safe.
fn forget_loads(state: &mut State, scope: Scope, is_safe: impl Fn(&State, &Atom) -> bool) {
    fn pointers(fact: &Fact, scope: Scope) -> impl Iterator<Item = &Atom> {
        let loads = match fact {
            Fact::Lessdef(side, a, b) if *side == scope => [a.loaded_pointer(), b.loaded_pointer()],
            _ => [None, None],
        };
        loads.into_iter().flatten()
    }
    let all: OrderedSet<&Atom> = state.facts().flat_map(|fact| pointers(fact, scope)).collect();
    let lost: OrderedSet<Atom> = all.into_iter().filter(|pointer| !is_safe(state, pointer)).cloned().collect();
    if !lost.is_empty() {
        state.retain(|fact| !pointers(fact, scope).any(|pointer| lost.contains(pointer)));
    }
}

fn learn(state: &mut State, half: &Half) {
    let Half { scope, module, inst } = *half;
    let result = || Atom::of(module, inst);
    match half.op() {
        Op::Store(_) if half.is_plain_access() => {
            let [value, address] = &half.operands()[..] else { unreachable!("a store has two operands") };
            let ty = Type::of(module, module.type_of(module.operands(inst)[0]));
            state.add_equal(scope, Operation::load(ty, address.clone()).expr(), value.expr());
        }
        // Not the other way round, since what is uninitialized may read as poison.
        Op::Alloca { allocated, .. } => {
            let ty = Type::of(module, allocated);
            let undef = Atom::Constant(Constant::Undef(ty.clone()));
            state.add(Fact::Lessdef(scope, Operation::load(ty, result()).expr(), undef.expr()));
        }
        _ => match Operation::of(module, inst) {
            Some(operation) if half.is_expression() => define(state, scope, result().expr(), &operation),
            Some(operation) if scope == Source => state.add(Fact::Lessdef(scope, result().expr(), operation.expr())),
            _ => {}
        },
    }
}

fn define(state: &mut State, scope: Scope, result: Expr, operation: &Operation) {
    // The target may have made any choice, and so has only one of the operation's values.
    if scope == Source || !operation.makes_a_choice() {
        state.add(Fact::Lessdef(scope, result.clone(), operation.expr()));
    }
    state.add(Fact::Lessdef(scope, operation.expr(), result));
}

/// The branch, and then all phis at once.
pub(super) fn take_edge(state: &mut State, modules: [&Module; 2], from: [Block; 2], to: [Block; 2]) {
    for scope in Scope::BOTH {
        let side = scope as usize;
        if let Some((value, constant)) = condition_of_edge(modules[side], from[side], to[side]) {
            state.add_equal(scope, Atom::of(modules[side], value).expr(), constant.expr());
        }
    }
    remember_previous(state);
    for scope in Scope::BOTH {
        let (module, from, to) = (modules[scope as usize], from[scope as usize], to[scope as usize]);
        let incoming =
            |phi| Atom::of(module, module.incoming_from(phi, from).expect("a phi has an entry for each edge"));
        state.redefine(scope, &module.phis(to).map(|phi| Register::of(module, phi)).collect());
        end_uniqueness(state, scope, &Vec::from_iter(module.phis(to).map(incoming)));
        for phi in module.phis(to) {
            let (own, value, flags) = (Atom::of(module, phi).expr(), incoming(phi).previous(), module.flags(phi));
            if flags.is_empty() {
                state.add_equal(scope, own, value.expr());
            } else {
                // With fast-math flags, a phi is more than a copy.
                let ty = Type::of(module, module.type_of(phi));
                let operands = vec![(ty.clone(), value)];
                define(state, scope, own, &Operation { code: Code::Other("phi"), flags, operands, result: ty });
            }
        }
    }
}

/// A value that is some constant whenever the edge is taken.
pub(crate) fn condition_of_edge(module: &Module, from: Block, to: Block) -> Option<(Value, Atom)> {
    if module.successors(from).filter(|&successor| successor == to).count() != 1 {
        return None;
    }
    if let Some((condition, if_true, _)) = module.conditional_branch(from) {
        return Some((condition, Atom::int(Int::from_bool(if_true == to))));
    }
    let switch = module.terminator(from);
    if module.op(switch) != Op::Switch {
        return None;
    }
    let (constant, _) = module.cases(switch).find(|&(_, block)| block == to)?;
    Some((module.operands(switch)[0], Atom::of(module, constant)))
}

/// Gives each previous register the value of the physical one, and so its facts.
fn remember_previous(state: &mut State) {
    state.retain(|fact| !fact.mentions(|register| register.tag == Tag::Previous));
    state.shift_maydiff();
    let mut copies = Vec::new();
    let mut mentioned = OrderedSet::default();
    for fact in state.facts() {
        let Some(scope) = fact.scope() else { continue };
        fact.mentions(|register| {
            if register.tag == Tag::Physical {
                mentioned.insert((scope, register.clone()));
            }
            false
        });
        match fact {
            Fact::Lessdef(_, a, b) => copies.push(Fact::Lessdef(scope, a.map(Atom::previous), b.map(Atom::previous))),
            Fact::Diffblock(_, a, b) => copies.push(Fact::Diffblock(scope, a.previous(), b.previous())),
            _ => {}
        }
    }
    copies.into_iter().for_each(|copy| state.add(copy));
    for (scope, register) in mentioned {
        state.add_equal(scope, Atom::Register(register.previous()).expr(), Atom::Register(register).expr());
    }
}
