//! Edits to instructions and their operands.

use smallvec::SmallVec;

use super::change::Change;
use crate::module::{Definition, InstData};
use crate::{Block, Editor, Flags, Inst, Module, Node, Op, Origin, Position, Symbol, Use, Value};

impl Editor {
    #[inline]
    pub(super) fn create(
        &mut self,
        position: Position,
        definition: Definition,
        operands: &[Value],
        name: &str,
        origin: Origin,
    ) -> Inst {
        let origin = Origin { step: self.step, ..origin };
        self.step_sizes[self.step.0 as usize] += 1;
        if !self.is_journalling() {
            return self.create_unjournalled(position, definition, operands, name, origin);
        }
        self.create_journalled(position, definition, operands, name, origin)
    }

    #[inline(never)]
    fn create_journalled(
        &mut self,
        position: Position,
        definition: Definition,
        operands: &[Value],
        name: &str,
        origin: Origin,
    ) -> Inst {
        let inst = self.module.new_inst(InstData { definition, name: None }, origin);
        self.module.operands.relocate(inst, operands.len() as u32);
        self.perform(Change::InstSlot(inst, Some(position.slot(self))));
        for &operand in operands {
            self.push_operand(inst, operand);
        }
        if definition.ty != crate::Type::VOID {
            self.module.insts[inst].name = Some(self.claim_name(self.function_of(inst), name, inst.into()));
        }
        inst
    }

    /// The same changes, made directly. A lifter makes millions of instructions that nobody will undo.
    #[inline(always)]
    fn create_unjournalled(
        &mut self,
        position: Position,
        definition: Definition,
        operands: &[Value],
        name: &str,
        origin: Origin,
    ) -> Inst {
        let ((block, next), inst) = (position.slot(self), self.module.insts.next_key());
        let name = (definition.ty != crate::Type::VOID).then(|| match (self.function_of(block), name) {
            (function, "") => self.module.scope_mut(function).take_number(),
            (function, name) => self.claim_name(function, name, inst.into()),
        });
        self.module.new_inst(InstData { definition, name }, origin);
        self.module.inst_order.insert(inst, (block, next));
        self.module.operands.fill(inst, operands);
        self.note_changed(inst);
        inst
    }

    /// Makes copy number `copy` of an instruction, whose operands are the original's passed through `map`.
    pub fn clone_inst(
        &mut self,
        original: Inst,
        position: Position,
        name: &str,
        copy: u32,
        map: impl Fn(Value) -> Value,
    ) -> Inst {
        let operands: SmallVec<[Value; 4]> = self.operands(original).iter().map(|&operand| map(operand)).collect();
        let origin = Origin { parent: Some(original), copy, ..self.origin(original) };
        self.create(position, self.insts[original].definition, &operands, name, origin)
    }

    /// Takes an instruction out of the module. Its remaining users must be erased or changed too.
    pub fn erase(&mut self, inst: Inst) {
        if self.is_journalling() {
            return self.erase_journalled(inst);
        }
        if let Some(affected) = &mut self.affected {
            affected.abandoned.extend(self.module.operands(inst).iter().rev().filter_map(|old| old.as_inst()));
        }
        self.module.operands.clear(inst);
        self.module.inst_order.remove(inst);
        self.note_changed(inst);
    }

    #[inline(never)]
    fn erase_journalled(&mut self, inst: Inst) {
        (0..self.operands(inst).len()).for_each(|_| self.perform(Change::LastOperand(inst, None)));
        self.perform(Change::InstSlot(inst, None));
    }

    /// Moves an instruction, even into another function.
    pub fn move_inst(&mut self, inst: Inst, position: Position) {
        let (slot, function) = (position.slot(self), self.function_of(inst));
        if slot.1 != Some(inst) && slot != (self.block_of(inst), self.next_inst(inst)) {
            self.perform(Change::InstSlot(inst, Some(slot)));
        }
        if self.function_of(inst) != function {
            self.adopt_name(inst.into());
        }
    }

    pub fn set_operand(&mut self, inst: Inst, index: usize, value: impl Into<Value>) {
        self.set_use(Use { user: inst, index: index as u32 }, value.into());
    }

    pub fn set_use(&mut self, at: Use, value: Value) {
        if self.operands(at.user)[at.index as usize] == value {
            return;
        }
        if self.is_journalling() {
            return self.perform_apart(Change::Operand(at, (value, None)));
        }
        let old = self.module.operands.set(at, value);
        self.note_changed(at.user);
        if let Some(affected) = &mut self.affected {
            affected.abandoned.extend(old.as_inst());
        }
    }

    /// Adds a last operand: half of a phi's entry or of a switch's case, or a landing pad's clause.
    pub fn push_operand(&mut self, inst: Inst, value: Value) {
        if self.is_journalling() {
            return self.perform_apart(Change::LastOperand(inst, Some((value, None))));
        }
        self.module.operands.push(inst, (value, None));
        self.note_changed(inst);
    }

    /// Replaces the whole list of operands.
    pub fn set_operands(&mut self, inst: Inst, operands: &[Value]) {
        for _ in operands.len()..self.operands(inst).len() {
            self.perform(Change::LastOperand(inst, None));
        }
        for (index, &operand) in operands.iter().enumerate() {
            if index < self.operands(inst).len() {
                self.set_operand(inst, index, operand);
            } else {
                self.push_operand(inst, operand);
            }
        }
    }

    pub fn swap_operands(&mut self, inst: Inst, first: usize, second: usize) {
        let (a, b) = (self.operands(inst)[first], self.operands(inst)[second]);
        self.set_operand(inst, first, b);
        self.set_operand(inst, second, a);
    }

    /// Makes every use of an instruction, argument or block a use of `new`.
    pub fn replace_uses(&mut self, old: impl Into<Value>, new: Value) {
        let old = old.into();
        if self.is_journalling() || old == new {
            return self.replace_uses_if(old, new, |_, _| true);
        }
        if let Some(affected) = &mut self.affected {
            for user in self.module.users(old) {
                affected.changed.push(user);
                affected.abandoned.extend(old.as_inst());
            }
        }
        self.edit_count += u64::from(self.is_used(old));
        self.module.operands.replace_all(old, new);
    }

    /// Makes the uses of `old` that `pick` chooses uses of `new`.
    pub fn replace_uses_if(&mut self, old: impl Into<Value>, new: Value, pick: impl Fn(&Module, Use) -> bool) {
        let old = old.into();
        let uses: SmallVec<[Use; 8]> = self.uses(old).filter(|&at| pick(self, at)).collect();
        if old != new && !uses.is_empty() {
            uses.into_iter().for_each(|at| self.set_use(at, new));
            self.perform(Change::Replaced(old, new));
        }
    }

    /// Replaces all uses of an instruction, and erases it.
    pub fn replace(&mut self, inst: Inst, new: Value) {
        self.replace_uses(inst, new);
        self.erase(inst);
    }

    /// Changes the operation, and with it a predicate, an ordering or a call's attributes. Flags that the new
    /// operation cannot have are dropped.
    pub fn set_op(&mut self, inst: Inst, op: Op) {
        self.redefine(inst, |old| Definition { op, flags: old.flags & op.allowed_flags(), ..old });
    }

    pub fn set_flags(&mut self, inst: Inst, flags: Flags) {
        self.redefine(inst, |old| Definition { flags, ..old });
    }

    pub fn set_attachments(&mut self, inst: Inst, list: &[(Symbol, Node)]) {
        let attachments = self.module.attachment_lists.intern_list(list);
        self.redefine(inst, |old| Definition { attachments, ..old });
    }

    /// Drops the attachments whose kind `keep` rejects.
    pub fn retain_attachments(&mut self, inst: Inst, keep: impl Fn(&str) -> bool) {
        if !self.attachments(inst).is_empty() {
            let kept: Vec<_> =
                self.attachments(inst).iter().copied().filter(|entry| keep(self.text(entry.0))).collect();
            self.set_attachments(inst, &kept);
        }
    }

    fn redefine(&mut self, inst: Inst, change: impl FnOnce(Definition) -> Definition) {
        let old = self.insts[inst].definition;
        let new = change(old);
        if new != old {
            self.perform(Change::Definition(inst, new));
        }
    }

    /// Adds an entry to a phi, or a case to a switch.
    pub fn add_incoming(&mut self, inst: Inst, value: Value, block: Block) {
        self.push_operand(inst, value);
        self.push_operand(inst, block.into());
    }

    /// Sets what a phi is when control comes from `predecessor`.
    pub fn set_incoming(&mut self, phi: Inst, predecessor: Block, value: Value) {
        for index in (0..self.operands(phi).len()).step_by(2) {
            if self.operands(phi)[index + 1] == predecessor.into() {
                self.set_operand(phi, index, value);
            }
        }
    }

    /// Drops the entries of a phi, or the cases of a switch, that `keep` rejects. The rest keep their order.
    pub fn retain_incoming(&mut self, inst: Inst, mut keep: impl FnMut(Value, Block) -> bool) {
        let fixed = usize::from(self.op(inst) == Op::Switch);
        let entries = self.incoming(inst).enumerate().filter(|&(at, (value, block))| at < fixed || keep(value, block));
        let operands: SmallVec<[Value; 8]> = entries.flat_map(|(_, (value, block))| [value, block.into()]).collect();
        self.set_operands(inst, &operands);
    }
}
