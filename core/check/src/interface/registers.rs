//! The registers of a source at state IR, which are globals there and become variables of the function.
//!
//! On entry a register holds its argument, or else any value at all, so a target that has lost an argument is not
//! proved. Some registers are known to hold nothing: the *vacant* ones on entry, and after a call those that the callee
//! may change. Such a *leftover* is given the value that the target has for it, which is zero on entry and the old value
//! after a call. It may be handed on, stored or written over in part, but if the code computes with one there is no proof.

use liftlab_certificate::{Convention, Interface, Location};
use liftlab_ir::{Align, BinaryOp, CastOp, Inst, IntPredicate, Module, Op, OrderedMap, Set, Type, Value};

use super::pieces::Piece;
use super::side::{Side, cast, concat, is_unknown, slice};
use super::{Condition, Terms, misfit, variables};
use crate::symbolic::{Result, refuse};

pub(super) struct Registers {
    all: OrderedMap<String, Register>,
    stack_pointer: Option<String>,
    /// Of the function's own. Before it, all registers have their first values.
    pub first_instruction: Inst,
    first_stores: Set<Inst>,
    /// Each is a `freeze` that marks its operand and is erased in the end, with the position of its register.
    leftovers: Vec<(Inst, usize)>,
}

#[derive(Clone, Copy)]
struct Register {
    variable: Value,
    ty: Type,
    /// A variable that is stored to alike, but begins with zero as the target's does.
    twin: Value,
}

impl Registers {
    /// Gives the function a variable for each register that it or its conventions name, and a first value for that.
    /// A register that the source only passes on is missing from its module, and has the width of what is passed.
    pub fn new(side: &mut Side, terms: &mut Terms, own: &Convention, named: &[(String, u32)]) -> Result<Registers> {
        let interface = terms.interface;
        let mut types: OrderedMap<String, Type> = OrderedMap::default();
        for name in &interface.unobserved {
            let data = side.edit.find_global(name).map(|global| side.edit.global(global));
            types.extend(data.filter(|data| data.as_function().is_none()).map(|data| (name.clone(), data.ty)));
        }
        for (name, bits) in named.iter().cloned().chain(interface.stack_pointer.clone().map(|name| (name, 1))) {
            if side.edit.find_global(&name).is_none() {
                let known = types.entry(name).or_insert(side.word);
                if side.edit.types.int_width(*known) < Some(bits) {
                    *known = side.edit.int_type(bits);
                }
            }
        }
        let stack_pointer = interface.stack_pointer.clone();
        let (start, body) = (side.start(), side.body());
        let mut registers = Registers {
            all: OrderedMap::default(),
            stack_pointer,
            first_instruction: start,
            first_stores: Set::default(),
            leftovers: Vec::new(),
        };
        for (name, ty) in types {
            if !side.edit.types.is_int(ty) {
                return misfit(&name);
            }
            let variable = variables::declare(side, name.trim_start_matches('@'), ty);
            let first = registers.first_value(side, terms, own, (&name, ty), start)?;
            let twin = variables::declare(side, &format!("{}.twin", name.trim_start_matches('@')), ty);
            let is_unknown = first.as_inst().is_some_and(|first| is_unknown(&side.edit, first));
            let first_of_twin =
                if is_unknown && interface.thread_pointer.as_ref() != Some(&name) { side.edit.zero(ty) } else { first };
            side.edit.before(start).store(first_of_twin, twin, Align::ONE);
            registers.first_stores.insert(side.edit.before(start).store(first, variable, Align::ONE));
            registers.all.insert(name, Register { variable, ty, twin });
        }
        for inst in body {
            registers.localize(side, inst);
        }
        Ok(registers)
    }

    fn first_value(
        &mut self,
        side: &mut Side,
        terms: &mut Terms,
        own: &Convention,
        (name, ty): (&String, Type),
        start: Inst,
    ) -> Result<Value> {
        let interface = terms.interface;
        if interface.stack_pointer.as_ref() == Some(name) {
            if ty != side.word {
                return misfit(name);
            }
            let frame = interface.frames.iter().find(|frame| frame.function == terms.function);
            let (bottom, above) = (side.frame_address(), frame.map_or(0, |frame| frame.stack_pointer));
            return Ok(side.edit.before(start).binary_with(BinaryOp::Add, bottom, above as i64));
        }
        if let Some(preset) = own.presets.iter().chain(&interface.presets).find(|preset| preset.0 == *name) {
            terms.rely_on(Condition::Preset(name.clone(), preset.1));
            return Ok(side.edit.int(ty, preset.1 as i64));
        }
        if interface.thread_pointer.as_ref() == Some(name) {
            terms.rely_on(Condition::ThreadPointer(name.clone()));
            return Ok(side.unknown("thread pointer", ty));
        }
        if own.vacant.contains(name) && !own.preserved.contains(name) {
            let zero = side.edit.zero(ty);
            return Ok(self.leftover(side, start, zero, self.all.len()));
        }
        Ok(side.unknown(name, ty))
    }

    fn localize(&self, side: &mut Side, inst: Inst) {
        for (index, operand) in side.edit.operands(inst).to_vec().into_iter().enumerate() {
            let Some(register) = operand.as_global().and_then(|it| self.all.get(&side.edit.show(it))) else { continue };
            side.edit.set_operand(inst, index, register.variable);
            // A global has the alignment of its type, so to drop that from an access of the source changes nothing.
            match side.edit.op(inst) {
                Op::Load(access) => {
                    side.edit.set_op(inst, Op::Load(liftlab_ir::Access { align: Align::ONE, ..access }))
                }
                Op::Store(access) => {
                    side.edit.set_op(inst, Op::Store(liftlab_ir::Access { align: Align::ONE, ..access }))
                }
                _ => {}
            }
        }
    }

    fn leftover(&mut self, side: &mut Side, before: Inst, value: Value, register: usize) -> Value {
        let ty = side.edit.type_of(value);
        let mark = side.edit.before(before).inst(Op::Freeze, ty, &[value]);
        self.leftovers.push((mark, register));
        mark.into()
    }

    pub fn has(&self, name: &str) -> bool {
        self.all.contains_key(name)
    }

    pub fn load(&self, side: &mut Side, before: Inst, name: &str) -> Option<Value> {
        let register = self.all.get(name)?;
        Some(side.edit.before(before).load(register.ty, register.variable, Align::ONE))
    }

    /// A pointer to a place, and the type in which it keeps bits of the type `ty`.
    fn locate(&self, side: &mut Side, before: Inst, place: &Location, ty: Type) -> Option<(Value, Type)> {
        let (pointer, kept) = match place {
            Location::Global(name, 0) => self.all.get(name).map(|register| (register.variable, register.ty))?,
            Location::Stack(offset) => {
                let stack_pointer = self.load(side, before, self.stack_pointer.as_ref()?)?;
                let is_wide = side.edit.types.bit_size(ty) > side.edit.types.bit_size(side.word);
                let build = &mut side.edit.before(before);
                let address = build.binary_with(BinaryOp::Add, stack_pointer, *offset);
                (cast(build, CastOp::IntToPtr, address, Type::PTR), if is_wide { ty } else { side.word })
            }
            _ => return None,
        };
        if side.edit.types.bit_size(kept) < side.edit.types.bit_size(ty) { None } else { Some((pointer, kept)) }
    }

    /// The two halves of a value are one value to the target, which is poison if either is.
    pub fn share_poison(side: &mut Side, before: Inst, halves: &mut [Value]) {
        if let [low, high] = halves {
            let bits = side.edit.width_of(*low).expect("a piece is an integer");
            let build = &mut side.edit.before(before);
            let whole = concat(build, *high, *low);
            (*low, *high) = (slice(build, whole, 0, bits), slice(build, whole, bits, bits));
        }
    }

    /// The low bits of a piece's place.
    pub fn read(&self, side: &mut Side, before: Inst, piece: &Piece) -> Option<Value> {
        let ty = side.edit.int_type(piece.bits);
        let (pointer, kept) = self.locate(side, before, piece.place, ty)?;
        let build = &mut side.edit.before(before);
        let whole = build.load(kept, pointer, Align::ONE);
        Some(build.resize(whole, ty, false))
    }

    pub fn write(
        &self,
        side: &mut Side,
        before: Inst,
        piece: &Piece,
        bits: Value,
        interface: &Interface,
    ) -> Option<()> {
        let (pointer, kept) = self.locate(side, before, piece.place, side.edit.type_of(bits))?;
        let build = &mut side.edit.before(before);
        let whole = piece.widen(build, bits, kept, interface);
        build.store(whole, pointer, Align::ONE);
        Some(())
    }

    /// What a callee does besides leaving its results: it pops, and may change whatever it does not preserve.
    pub fn come_back(&mut self, side: &mut Side, call: Inst, convention: &Convention) {
        for (index, (name, Register { variable, ty, twin })) in self.all.clone().into_iter().enumerate() {
            let is_stack_pointer = self.stack_pointer.as_ref() == Some(&name);
            if is_stack_pointer || !convention.preserved.contains(&name) {
                let old = side.edit.before(call).load(ty, if is_stack_pointer { variable } else { twin }, Align::ONE);
                let new = match is_stack_pointer {
                    true => side.edit.before(call).binary_with(BinaryOp::Add, old, convention.popped),
                    false => self.leftover(side, call, old, index),
                };
                side.edit.before(call).store(new, variable, Align::ONE);
            }
        }
    }

    /// The store with which a call has pushed its return address. The callee takes that off again and returns there.
    pub fn return_address(&self, side: &Side, call: Inst) -> Option<Inst> {
        let (edit, stack_pointer) = (&side.edit, self.all.get(self.stack_pointer.as_ref()?)?.variable);
        let earlier = std::iter::successors(edit.previous_inst(call), |&inst| edit.previous_inst(inst));
        let mut writes = earlier.filter(|&inst| edit.has_side_effects(inst));
        let (lowering, push) = (writes.next()?, writes.next()?);
        let (Op::Store(_), Op::Store(_)) = (edit.op(lowering), edit.op(push)) else { return None };
        let (&[lowered, variable], &[address, pointer]) = (edit.operands(lowering), edit.operands(push)) else {
            return None;
        };
        let is_at_top =
            matches!(edit.as_operation(pointer), Some((Op::Cast(CastOp::IntToPtr), _, &[at])) if at == lowered);
        let is_word = address.is_constant() && edit.type_of(address) == side.word;
        if variable == stack_pointer && is_at_top && is_word { Some(push) } else { None }
    }

    /// What the stack pointer is to hold on return, and each register that the function preserves.
    pub fn promised(&self, side: &mut Side, start: Inst, own: &Convention) -> Vec<(String, Value)> {
        let mut promised = Vec::new();
        for name in self.all.keys() {
            let is_stack_pointer = self.stack_pointer.as_ref() == Some(name);
            if is_stack_pointer || own.preserved.contains(name) {
                let first = self.load(side, start, name).expect("it is a register");
                let popped = if is_stack_pointer { own.popped } else { 0 };
                let last =
                    if popped == 0 { first } else { side.edit.before(start).binary_with(BinaryOp::Add, first, popped) };
                promised.push((name.clone(), last));
            }
        }
        promised
    }

    /// Whether each register holds what was promised.
    pub fn are_as(&self, side: &mut Side, before: Inst, promised: &[(String, Value)]) -> Value {
        let mut all = side.edit.bool(true);
        for (name, value) in promised {
            let found = self.load(side, before, name).expect("it is a register");
            let build = &mut side.edit.before(before);
            let is_kept = build.icmp(IntPredicate::Eq, found, *value);
            all = build.and(is_kept, all);
        }
        all
    }

    /// Repeats each store to a register but the first for its twin.
    pub fn keep_twins(&self, side: &mut Side) {
        for Register { variable, twin, .. } in self.all.values().copied() {
            let is_later_store =
                |user: &Inst| matches!(side.edit.op(*user), Op::Store(_)) && !self.first_stores.contains(user);
            for store in side.edit.users(variable).filter(is_later_store).collect::<Vec<_>>() {
                let value = side.edit.operands(store)[0];
                side.edit.before(store).store(value, twin, Align::ONE);
            }
        }
    }

    /// Once registers and slots are values, it can be seen what becomes of the leftovers.
    pub fn finish(self, side: &mut Side) -> Result<()> {
        let edit = &mut side.edit;
        if let Some((name, _)) = self.all.iter().find(|(_, register)| edit.is_live(register.variable)) {
            return refuse(format!("the register {name} is used for more than loads and stores of all of it"));
        }
        let marks: Vec<(Inst, usize)> = self.leftovers.into_iter().filter(|&(mark, _)| edit.is_live(mark)).collect();
        let mut seen = Set::default();
        if let Some(&(_, register)) = marks.iter().find(|&&(mark, _)| is_computed_with(edit, mark, &mut seen)) {
            let name = self.all.keys().nth(register).expect("it is a register's position");
            return refuse(format!("the source may rely on {name} where that holds nothing"));
        }
        for (mark, _) in marks {
            edit.replace(mark, edit.operands(mark)[0]);
        }
        variables::promote_allocas(side);
        Ok(())
    }
}

/// Whether more is done with a leftover than to copy it or to write over its low bits. Those `seen` have been asked.
fn is_computed_with(module: &Module, mark: Inst, seen: &mut Set<Inst>) -> bool {
    let mut pending = vec![mark];
    while let Some(value) = pending.pop() {
        for at in module.uses(value) {
            let operands = module.operands(at.user);
            let is_copy = match module.op(at.user) {
                Op::Phi | Op::Freeze | Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::BitCast) => true,
                Op::Select if at.index > 0 => true,
                Op::InsertValue | Op::InsertElement => false,
                // Lifted code clears a register so.
                Op::Binary(BinaryOp::Xor | BinaryOp::Sub) if operands[0] == operands[1] => false,
                Op::Store(_) if at.index == 0 => false,
                Op::Call(_) if module.as_call(at.user).is_some_and(|call| call.intrinsic().is_none()) => false,
                Op::Binary(BinaryOp::And) if module.as_int(operands[1]).is_some_and(|mask| mask.is_negative()) => false,
                _ => return true,
            };
            if is_copy && seen.insert(at.user) {
                pending.push(at.user);
            }
        }
    }
    false
}

/// Erases the calls that mean nothing, and rules out a jump that no case of a `switch` foresees.
pub(super) fn drop_hooks(side: &mut Side, terms: &mut Terms) -> Result<()> {
    let Interface { unobserved, excluded, indirect_call, .. } = terms.interface;
    for inst in side.body() {
        let edit = &mut side.edit;
        let Some(callee) = edit.as_call(inst).and_then(|call| call.function()) else { continue };
        let name = edit.show(callee);
        if unobserved.contains(&name) && !edit.has_body(callee) && !edit.is_used(inst) {
            edit.erase(inst);
            terms.rely_on(Condition::Unobserved(name));
        } else if excluded.contains(&name) && indirect_call.as_ref() != Some(&name) {
            // To rule out any other call might leave no run to speak of.
            let block = edit.block_of(inst);
            let is_default = |at: liftlab_ir::Use| edit.op(at.user) == Op::Switch && at.index == 1;
            if !edit.edges_into(block).all(is_default) || block == edit.entry(side.function) {
                return refuse(format!("a call of {name} is not modelled"));
            }
            if edit.is_used(inst) {
                return misfit(&name);
            }
            let never = edit.bool(false);
            super::bounds::undefined_unless(edit, inst, never);
            edit.erase(inst);
            terms.rely_on(Condition::Excluded(name));
        }
    }
    Ok(())
}
