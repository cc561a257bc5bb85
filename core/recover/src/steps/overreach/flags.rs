//! Whether a pointer is made from the frame's address, where that depends on the path which was taken.
//!
//! Its value cannot say: an address far past the top of the frame may as well be that of a caller's variable. So each
//! such value gets a flag beside it, which takes the same way through phis, selects and slots:
//!
//! ```text
//! %p      = phi ptr [ %in_frame, %then ], [ %other, %else ]
//! %p.flag = phi i1  [ true, %then ],      [ false, %else ]
//! ```
//!
//! Flags are added as bits, without a carry. So the frame's address cancels in `frame + (other - frame)`.

use liftlab_ir::{Align, BinaryOp, Builder, Editor, Global, Inst, IntPredicate, Map, Op, OrderedMap, OrderedSet};
use liftlab_ir::{Position, Type, Value};
use liftlab_passes::rewrite::only_value_of_phi;

use super::derived::Derived;
use crate::shapes::in_order;
use crate::steps::apply;

/// Two variables beside a slot of the frame: the word that the function last stored there, and that word's flag.
#[derive(Clone, Copy)]
struct Shadow {
    word: Value,
    flag: Value,
}

pub(super) struct Flags<'a> {
    derived: &'a Derived,
    of_inst: Map<Inst, Value>,
    /// By the offset of the slot.
    shadows: OrderedMap<i64, Shadow>,
    phis: Vec<(Inst, Inst)>,
}

impl<'a> Flags<'a> {
    /// Gives flags to the `wanted` values, and to all that those are made from.
    pub fn make(edit: &mut Editor, function: Global, derived: &'a Derived, wanted: &[Value]) -> Flags<'a> {
        let needed = sources(edit, derived, wanted);
        let mut flags = Flags { derived, of_inst: Map::default(), shadows: OrderedMap::default(), phis: Vec::new() };
        for inst in in_order(edit, function).into_iter().filter(|inst| needed.contains(inst)) {
            let flag = flags.compute(edit, inst);
            flags.of_inst.insert(inst, flag);
        }
        for &(phi, flag) in &flags.phis {
            for (input, from) in edit.incoming(phi).collect::<Vec<_>>() {
                let arriving = flags.of(edit, input);
                edit.add_incoming(flag, arriving, from);
            }
        }
        for (&slot, &shadow) in &flags.shadows {
            for &store in derived.stores_to(slot) {
                let stored = edit.operands(store)[0];
                let flag = flags.of(edit, stored);
                let mut build = edit.before(store);
                let word = super::as_word(&mut build, stored);
                build.store(word, shadow.word, Align::ONE);
                build.store(flag, shadow.flag, Align::ONE);
            }
        }
        flags
    }

    pub fn of(&self, edit: &mut Editor, value: Value) -> Value {
        match value.as_inst().and_then(|inst| self.of_inst.get(&inst)) {
            Some(&flag) => flag,
            None => edit.bool(false),
        }
    }

    /// Once the flags are in use: makes values of the shadows, and drops the phis that have only one.
    pub fn finish(self, edit: &mut Editor, function: Global) {
        if !self.shadows.is_empty() {
            apply(edit, function, &["mem2reg"]);
        }
        let mut pending: Vec<Inst> = self.phis.iter().map(|&(_, flag)| flag).collect();
        while let Some(phi) = pending.pop() {
            if edit.is_live(phi)
                && let Some(value) = only_value_of_phi(edit, phi)
            {
                pending.extend(edit.users(phi));
                edit.replace(phi, value);
            }
        }
    }

    fn compute(&mut self, edit: &mut Editor, inst: Inst) -> Value {
        if self.derived.offset_of(edit, inst.into()).is_some() {
            return edit.bool(true);
        }
        let op = edit.op(inst);
        if op == Op::Phi {
            let flag = edit.before(inst).derived_from(inst).phi(Type::I1, &[]);
            self.phis.push((inst, flag));
            return flag.into();
        }
        if let Op::Load(_) = op {
            return self.reload(edit, inst);
        }
        let operands = edit.operands(inst).to_vec();
        let flags: Vec<Value> = operands.iter().map(|&operand| self.of(edit, operand)).collect();
        let mut build = edit.before(inst);
        build.derived_from(inst);
        match op {
            Op::Select if flags[1] == flags[2] => flags[1],
            Op::Select => build.select(operands[0], flags[1], flags[2]),
            Op::Binary(BinaryOp::Or) => combine(&mut build, BinaryOp::Or, flags[0], flags[1]),
            Op::Binary(BinaryOp::And) => {
                let first = masked(&mut build, flags[0], operands[1]);
                let second = masked(&mut build, flags[1], operands[0]);
                combine(&mut build, BinaryOp::Or, first, second)
            }
            _ => flags[1..].iter().fold(flags[0], |sum, &flag| combine(&mut build, BinaryOp::Xor, sum, flag)),
        }
    }

    /// A callee may have put another word in the slot. That is none of the frame's, or it is a pointer that needs no help.
    fn reload(&mut self, edit: &mut Editor, load: Inst) -> Value {
        let slot = self.derived.offset_of(edit, edit.operands(load)[0]).expect("only loads of slots are followed");
        let word = edit.int_type(edit.layout().pointer_bits(0));
        let shadow = *self.shadows.entry(slot).or_insert_with(|| Shadow {
            word: zeroed_variable(edit, self.derived.array, word),
            flag: zeroed_variable(edit, self.derived.array, Type::I1),
        });
        let position = Position::after(edit, load);
        let mut build = edit.at(position);
        let stored = build.derived_from(load).load(word, shadow.word, Align::ONE);
        let flag = build.load(Type::I1, shadow.flag, Align::ONE);
        let loaded = super::as_word(&mut build, load.into());
        let is_unchanged = build.icmp(IntPredicate::Eq, loaded, stored);
        build.and(flag, is_unchanged)
    }
}

/// The `wanted` values and all that they are made from, as far as the frame's address may have a part in those.
fn sources(edit: &Editor, derived: &Derived, wanted: &[Value]) -> OrderedSet<Inst> {
    let involved = |value: &Value| value.as_inst().filter(|inst| derived.involved.contains(inst));
    let mut found: OrderedSet<Inst> = wanted.iter().filter_map(involved).collect();
    let mut slots: OrderedSet<i64> = OrderedSet::default();
    let mut next = 0;
    while let Some(&inst) = found.get_index(next) {
        next += 1;
        let operands = edit.operands(inst);
        if !matches!(edit.op(inst), Op::Load(_)) {
            found.extend(operands.iter().filter_map(involved));
        } else if let Some(slot) = derived.offset_of(edit, operands[0])
            && slots.insert(slot)
        {
            found.extend(derived.stores_to(slot).iter().filter_map(|&store| involved(&edit.operands(store)[0])));
        }
    }
    found
}

fn zeroed_variable(edit: &mut Editor, before: Inst, ty: Type) -> Value {
    let zero = edit.zero(ty);
    let mut build = edit.before(before);
    let variable = build.alloca(ty, Align::ONE).into();
    build.store(zero, variable, Align::ONE);
    variable
}

fn is_false(edit: &Editor, flag: Value) -> bool {
    edit.as_int(flag).is_some_and(|flag| flag.is_zero())
}

/// An `or` or a `xor`, of which `false` changes nothing.
fn combine(build: &mut Builder, op: BinaryOp, a: Value, b: Value) -> Value {
    if is_false(build.edit, a) {
        b
    } else if is_false(build.edit, b) {
        a
    } else {
        build.binary(op, a, b)
    }
}

/// An address outlasts a mask that keeps its upper bits. Any other mask leaves a small number.
fn masked(build: &mut Builder, flag: Value, mask: Value) -> Value {
    if is_false(build.edit, flag) {
        return flag;
    }
    let keeps_upper_bits = build.icmp_with(IntPredicate::Slt, mask, 0);
    build.and(flag, keeps_upper_bits)
}
