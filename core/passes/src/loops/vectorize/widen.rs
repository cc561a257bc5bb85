//! Each instruction of the body, for all lanes.
//!
//! The branches are gone, so every block runs. Its *mask* says in which lanes the old loop would have run it. A phi becomes
//! selects on masks. What must not run in the other lanes, such as a store, runs lane by lane, each under a branch.

use liftlab_ir::meaning::Intrinsic;
use liftlab_ir::{Attribute, Block, Editor, Flags, Global, Inst, Map, Op, Position, Set, Type, Value};

use super::accesses::Access;
use super::carried::Carried;
use super::lanes::Lanes;
use super::plan::Plan;
use crate::rewrite::{intrinsic, prepare_to_speculate};

struct Widener<'a, 'b> {
    lanes: &'b mut Lanes<'a>,
    plan: &'b Plan<'b>,
    /// Of the conditional blocks.
    masks: Map<Block, Value>,
    /// The counters, and what is computed from them alone. Addresses want these as scalars.
    counted: Set<Value>,
}

/// `phis` has the vector loop's phi for each of the old header's. The counters and reductions already have their lanes.
pub(super) fn widen_body(lanes: &mut Lanes, plan: &Plan, phis: &Map<Inst, Inst>) {
    let counters = plan.carried.iter().filter(|(_, carried)| matches!(carried, Carried::Counter(_)));
    let counted = counters.map(|(&phi, _)| phi.into()).collect();
    let mut widener = Widener { lanes, plan, masks: Map::default(), counted };
    for &block in &plan.body.the_loop.blocks {
        if plan.body.is_conditional(block) {
            widener.find_mask(block);
        }
        for inst in widener.lanes.edit.insts(block).filter(|inst| !plan.carried.contains_key(inst)).collect::<Vec<_>>()
        {
            widener.widen(inst);
            for (&phi, _) in
                plan.carried.iter().filter(|(_, it)| matches!(it, Carried::Previous(next) if *next == inst))
            {
                widener.move_up(phi, phis[&phi], inst);
            }
        }
    }
}

/// Declares an intrinsic that only computes.
pub(super) fn pure_intrinsic(edit: &mut Editor, name: &str, result: Type, params: &[Type]) -> Global {
    let mut promises =
        ["nocallback", "nofree", "nosync", "nounwind", "speculatable", "willreturn"].map(Attribute::flag).to_vec();
    promises.push(Attribute::text("memory", "none"));
    intrinsic(edit, name, result, params, &promises)
}

impl Widener<'_, '_> {
    fn find_mask(&mut self, block: Block) {
        let mut mask = None;
        for from in self.lanes.edit.predecessors(block).collect::<Vec<_>>() {
            let edge = self.edge_mask(from, block);
            mask = Some(mask.map_or(edge, |mask| self.lanes.build(block, "mask").or(mask, edge)));
        }
        self.masks.insert(block, mask.expect("a block of a loop has a predecessor"));
    }

    /// The lanes that go from one block to another.
    fn edge_mask(&mut self, from: Block, to: Block) -> Value {
        let [all, none] = [true, false].map(|truth| {
            let truth = self.lanes.edit.bool(truth);
            self.lanes.vector(truth)
        });
        let mask = self.masks.get(&from).copied();
        let Some((condition, yes, _)) = self.lanes.edit.conditional_branch(from).filter(|branch| branch.1 != branch.2)
        else {
            return mask.unwrap_or(all);
        };
        let mut taken = self.lanes.vector(condition);
        if to != yes {
            taken = self.lanes.build(condition, "not").xor(taken, all);
        }
        // In the other lanes the condition may be poison, which `and` would pass on.
        mask.map_or(taken, |mask| self.lanes.build(to, "mask").select(mask, taken, none))
    }

    fn widen(&mut self, inst: Inst) {
        let edit = &*self.lanes.edit;
        let op = edit.op(inst);
        let is_masked = self.masks.contains_key(&edit.block_of(inst));
        let is_harmless = edit.is_speculatable(inst) || (op.is_pure() && !is_masked);
        let operands = edit.operands(inst).to_vec();
        if let Some(access) = self.plan.accesses.get(&inst) {
            return self.access(access);
        }
        if self.as_extreme(inst) {
            return;
        }
        let edit = &*self.lanes.edit;
        match op {
            // A plain store that is no access of the plan is made by a later one.
            Op::Store(_) if edit.is_simple_access(inst) => {}
            Op::Br | Op::CondBr => {}
            Op::Phi => self.blend(inst),
            _ if is_harmless && operands.iter().all(|&operand| self.lanes.is_uniform(operand)) => self.once(inst),
            _ => {
                let is_counted =
                    is_harmless && op.is_pure() && operands.iter().all(|&operand| self.is_counted(operand));
                let has_vector = self.as_vector(inst);
                if is_counted {
                    self.counted.insert(inst.into());
                }
                if is_counted || !has_vector {
                    self.by_lane(inst, is_masked && !is_harmless);
                }
            }
        }
    }

    /// Makes `max(m, x)` of the choice in `if (x > m) m = x`.
    fn as_extreme(&mut self, inst: Inst) -> bool {
        for (&phi, carried) in &self.plan.carried {
            if let Carried::Reduction(reduction) = carried
                && let Some((choice, candidate)) = reduction.pick
                && choice == inst
            {
                let arguments = [self.lanes.vector(phi.into()), self.lanes.vector(candidate)];
                let suffix = self.lanes.edit.show_type(self.lanes.edit.type_of(phi));
                self.call_on_vectors(inst, [reduction.operation.keyword(), &suffix], Flags::empty(), &arguments);
                return true;
            }
        }
        false
    }

    fn is_counted(&self, value: Value) -> bool {
        self.counted.contains(&value) || self.lanes.is_uniform(value)
    }

    /// Makes one instruction on vectors, if there is such a one.
    fn as_vector(&mut self, inst: Inst) -> bool {
        let edit = &*self.lanes.edit;
        let (op, ty, mut flags) = (edit.op(inst), edit.type_of(inst), edit.flags(inst));
        if self.plan.is_in_reduction(inst) {
            flags.remove(Flags::POISONING);
        }
        if let Op::Call(_) = op {
            return self.as_vector_call(inst, flags & Flags::FAST);
        }
        if matches!(op, Op::Gep(_)) || !(op.is_pure() || op == Op::Freeze) {
            return false;
        }
        let mask = self.masks.get(&edit.block_of(inst)).copied().filter(|_| !edit.is_speculatable(inst));
        let mut operands: Vec<Value> =
            edit.operands(inst).to_vec().into_iter().map(|it| self.lanes.vector(it)).collect();
        if let Some(mask) = mask {
            // It is a division, and the other lanes divide by one.
            let one = self.lanes.edit.int(ty, 1);
            let ones = self.lanes.vector(one);
            operands[1] = self.lanes.build(inst, "divisor").select(mask, operands[1], ones);
        }
        let ty = self.lanes.vector_type(ty);
        let vector = self.lanes.build(inst, "vec").with_flags(flags).value(op, ty, &operands);
        self.lanes.vectors.insert(inst.into(), vector);
        true
    }

    fn as_vector_call(&mut self, inst: Inst, flags: Flags) -> bool {
        let edit = &*self.lanes.edit;
        let call = edit.as_call(inst).expect("it is a call");
        let Some(which) = Intrinsic::of(&call) else { return false };
        let suffix = call.intrinsic().and_then(|name| name.strip_prefix(which.keyword())?.strip_prefix('.'));
        // One that converts has two types in its name.
        let Some(suffix) = suffix.filter(|suffix| !suffix.contains('.')) else { return false };
        let suffix = suffix.to_owned();
        let mut arguments = call.arguments.to_vec();
        let ends_in_flag = matches!(which, Intrinsic::Abs | Intrinsic::Ctlz | Intrinsic::Cttz);
        for argument in arguments.iter_mut().take(if ends_in_flag { 1 } else { which.arity() }) {
            *argument = self.lanes.vector(*argument);
        }
        self.call_on_vectors(inst, [which.keyword(), &suffix], flags, &arguments);
        true
    }

    /// For `smax` and `i32`, it calls `llvm.smax.v4i32`.
    fn call_on_vectors(&mut self, inst: Inst, [stem, suffix]: [&str; 2], flags: Flags, arguments: &[Value]) {
        let name = format!("llvm.{stem}.v{}{suffix}", self.lanes.width);
        let params: Vec<Type> = arguments.iter().map(|&argument| self.lanes.edit.type_of(argument)).collect();
        let ty = self.lanes.vector_type(self.lanes.edit.type_of(inst));
        let callee = pure_intrinsic(self.lanes.edit, &name, ty, &params);
        let vector = self.lanes.build(inst, "vec").with_flags(flags).call(callee, arguments);
        self.lanes.vectors.insert(inst.into(), vector.into());
    }

    /// A scalar copy for one lane, at the end of a block. It loses the promises that may not hold where it now runs.
    fn copy(&mut self, inst: Inst, lane: u32, operands: &Map<Value, Value>, block: Block) -> Inst {
        let edit = &mut *self.lanes.edit;
        let name = edit.derived_name(inst, &format!("lane{lane}"));
        let copy = edit.clone_inst(inst, Position::End(block), &name, lane, |operand| operands[&operand]);
        edit.set_attachments(copy, &[]);
        if self.masks.contains_key(&edit.block_of(inst)) {
            prepare_to_speculate(edit, copy);
            edit.set_flags(copy, edit.flags(copy) - Flags::POISONING);
        }
        if let Some(access) = self.plan.accesses.get(&inst) {
            let plain = liftlab_ir::Access::plain(access.align);
            edit.set_op(copy, if access.is_store { Op::Store(plain) } else { Op::Load(plain) });
        }
        copy
    }

    fn operands_in(&mut self, inst: Inst, lane: u32) -> Map<Value, Value> {
        let operands = self.lanes.edit.operands(inst).to_vec();
        operands.into_iter().map(|operand| (operand, self.lanes.scalar(operand, lane))).collect()
    }

    /// One scalar for all lanes.
    fn once(&mut self, inst: Inst) {
        let operands = self.operands_in(inst, 0);
        let copy = self.copy(inst, 0, &operands, self.lanes.block);
        self.lanes.scalars.insert(inst.into(), vec![copy.into(); self.lanes.width as usize]);
    }

    fn by_lane(&mut self, inst: Inst, is_masked: bool) {
        let mut copies = Vec::new();
        for lane in 0..self.lanes.width {
            let operands = self.operands_in(inst, lane);
            copies.push(match is_masked {
                true => self.under_branch(inst, lane, &operands),
                false => self.copy(inst, lane, &operands, self.lanes.block).into(),
            });
        }
        self.lanes.scalars.insert(inst.into(), copies);
    }

    /// A copy that runs only if its lane is in the mask. Its value is poison otherwise.
    fn under_branch(&mut self, inst: Inst, lane: u32, operands: &Map<Value, Value>) -> Value {
        let (home, before) = (self.lanes.edit.block_of(inst), self.lanes.block);
        let is_active = self.lanes.extract(home.into(), self.masks[&home], lane);
        let then = self.lanes.edit.add_block_after(before, &format!("lane{lane}.if"));
        let after = self.lanes.edit.add_block_after(then, &format!("lane{lane}.end"));
        self.lanes.build(inst, "").cond_br(is_active, then, after);
        let copy = self.copy(inst, lane, operands, then);
        self.lanes.edit.at_end(then).br(after);
        self.lanes.block = after;
        let ty = self.lanes.edit.type_of(inst);
        if ty == Type::VOID {
            return copy.into();
        }
        let nothing = self.lanes.edit.poison(ty);
        self.lanes.build(inst, &format!("if{lane}")).phi(ty, &[(copy.into(), then), (nothing, before)]).into()
    }

    fn blend(&mut self, phi: Inst) {
        let join = self.lanes.edit.block_of(phi);
        let mut entries: Vec<(Value, Block)> = self.lanes.edit.incoming(phi).collect();
        let (last, _) = entries.pop().expect("a phi has an entry");
        if entries.is_empty() && self.is_counted(last) {
            let scalars = (0..self.lanes.width).map(|lane| self.lanes.scalar(last, lane)).collect();
            self.lanes.scalars.insert(phi.into(), scalars);
            self.counted.insert(phi.into());
        }
        let mut vector = self.lanes.vector(last);
        for (value, from) in entries {
            let (mask, own) = (self.edge_mask(from, join), self.lanes.vector(value));
            vector = self.lanes.build(phi, "vec").select(mask, own, vector);
        }
        self.lanes.vectors.insert(phi.into(), vector);
    }

    /// The lanes of a phi that is `next` of the trip before: what the last vector trip left, and then all but the last.
    fn move_up(&mut self, phi: Inst, left_behind: Inst, next: Inst) {
        let (last, next) = (self.lanes.width - 1, self.lanes.vector(next.into()));
        let nothing = self.lanes.edit.poison(self.lanes.edit.type_of(next));
        let before = self.lanes.insert(phi.into(), nothing, left_behind.into(), last);
        let vector = self.lanes.shuffle(phi.into(), "vec", [before, next], |lane| last + lane);
        self.lanes.vectors.insert(phi.into(), vector);
    }

    fn access(&mut self, access: &Access) {
        let inst = access.inst;
        let pointer = self.lanes.edit.accessed_pointer(inst).expect("it is an access");
        let stored = access.is_store.then(|| self.stored_value(access));
        match (access.is_reversed(self.lanes.edit), stored) {
            (Some(is_reversed), _) => self.side_by_side(access, pointer, stored, is_reversed),
            (None, None) if !access.is_masked && self.lanes.is_uniform(pointer) => self.once(inst),
            (None, Some(vector)) if !access.alternatives.is_empty() => {
                for lane in 0..self.lanes.width {
                    let (value, pointer) =
                        (self.lanes.extract(inst.into(), vector, lane), self.lanes.scalar(pointer, lane));
                    self.lanes.build(inst, "").store(value, pointer, access.align);
                }
            }
            (None, _) => self.by_lane(inst, access.is_masked),
        }
    }

    fn stored_value(&mut self, access: &Access) -> Value {
        let value = self.lanes.edit.operands(access.inst)[0];
        let mut vector = self.lanes.vector(value);
        for &store in &access.alternatives {
            let (mask, own) = (self.masks[&self.lanes.edit.block_of(store)], self.lanes.edit.operands(store)[0]);
            let own = self.lanes.vector(own);
            vector = self.lanes.build(value, "chosen").select(mask, own, vector);
        }
        vector
    }

    /// One access of a whole vector, at the lowest of the lanes' addresses.
    fn side_by_side(&mut self, access: &Access, pointer: Value, stored: Option<Value>, is_reversed: bool) {
        let (inst, last) = (access.inst, self.lanes.width - 1);
        let mut address = self.lanes.scalar(pointer, 0);
        if is_reversed {
            let back = self.lanes.edit.int(Type::I32, -i64::from(last));
            address = self.lanes.build(pointer, "lowest").gep(access.ty, address, &[back]);
        }
        let in_order = |lanes: &mut Lanes, namesake: Value, vector: Value| {
            let nothing = lanes.edit.poison(lanes.edit.type_of(vector));
            if is_reversed {
                lanes.shuffle(namesake, "reversed", [vector, nothing], |lane| last - lane)
            } else {
                vector
            }
        };
        if let Some(vector) = stored {
            let vector = in_order(self.lanes, self.lanes.edit.operands(inst)[0], vector);
            self.lanes.build(inst, "").store(vector, address, access.align);
        } else {
            let ty = self.lanes.vector_type(access.ty);
            let loaded = self.lanes.build(inst, "vec").load(ty, address, access.align);
            let vector = in_order(self.lanes, inst.into(), loaded);
            self.lanes.vectors.insert(inst.into(), vector);
        }
    }
}
