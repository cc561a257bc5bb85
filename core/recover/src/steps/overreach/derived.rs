//! The values that may be made from the address of a function's frame.

use liftlab_ir::{BinaryOp, CastOp, Global, Inst, Map, Module, Op, OrderedSet, Set, Type, Use, Value};

use crate::shapes::{constant, in_order};

pub(super) struct Derived {
    pub array: Inst,
    values: OrderedSet<Inst>,
    /// The same, with the distances from such an address and all that is made of those.
    pub involved: OrderedSet<Inst>,
    /// Each of them is such an address, whatever path was taken. Otherwise one may also point at another object.
    pub is_sure: bool,
    /// By their offset in the frame: the loads, and the stores of a word.
    loads: Map<i64, Vec<Inst>>,
    stores: Map<i64, Vec<Inst>>,
}

impl Derived {
    pub fn find(module: &Module, function: Global, array: Inst) -> Derived {
        let mut found = Derived {
            array,
            values: OrderedSet::default(),
            involved: OrderedSet::default(),
            is_sure: true,
            loads: Map::default(),
            stores: Map::default(),
        };
        for inst in in_order(module, function) {
            let Some(pointer) = module.accessed_pointer(inst) else { continue };
            let Some(slot) = found.offset_of(module, pointer) else { continue };
            match module.op(inst) {
                Op::Load(_) => found.loads.entry(slot).or_default().push(inst),
                Op::Store(_) if is_word(module, module.operands(inst)[0]) => {
                    found.stores.entry(slot).or_default().push(inst);
                }
                _ => {}
            }
        }
        // What is left when such an address is taken away is a distance, and no address.
        found.spread(module, &[]);
        let is_distance =
            |&inst: &Inst| module.op(inst) == Op::Binary(BinaryOp::Sub) && found.holds(module.operands(inst)[1]);
        let distances: Vec<Inst> = found.values.iter().copied().filter(is_distance).collect();
        found.involved = found.values.clone();
        if !distances.is_empty() {
            found.spread(module, &distances);
        }
        // A compiler may reach another object by adding its distance from this one.
        let stay_inside = distances.iter().all(|&inst| found.holds(module.operands(inst)[0]));
        found.is_sure = stay_inside && found.values.iter().all(|&value| found.has_no_other_source(module, value));
        found
    }

    pub fn stores_to(&self, slot: i64) -> &[Inst] {
        self.stores.get(&slot).map_or(&[], Vec::as_slice)
    }

    fn holds(&self, value: Value) -> bool {
        value.as_inst().is_some_and(|inst| self.values.contains(&inst))
    }

    fn spread(&mut self, module: &Module, excluded: &[Inst]) {
        let excluded: Set<Inst> = excluded.iter().copied().collect();
        self.values.clear();
        self.values.insert(self.array);
        let mut next = 0;
        while let Some(&value) = self.values.get_index(next) {
            next += 1;
            for usage in module.uses(value).filter(|usage| !excluded.contains(&usage.user)) {
                self.follow(module, usage);
            }
        }
    }

    fn follow(&mut self, module: &Module, Use { user, index }: Use) {
        match (module.op(user), index) {
            (Op::Gep(_) | Op::Phi | Op::Select | Op::Freeze, _)
            | (Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr), _)
            | (Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Or | BinaryOp::And | BinaryOp::Xor), _)
                if is_word(module, user.into()) =>
            {
                self.values.insert(user);
            }
            // A register that did not fit comes back from its slot.
            (Op::Store(_), 0) => {
                let slot = self.offset_of(module, module.operands(user)[1]);
                let reloads = slot.and_then(|slot| self.loads.get(&slot)).into_iter().flatten();
                self.values.extend(reloads.filter(|&&load| is_word(module, load.into())));
            }
            _ => {}
        }
    }

    fn has_no_other_source(&self, module: &Module, value: Inst) -> bool {
        match (module.op(value), module.operands(value)) {
            (Op::Phi, _) => module.incoming(value).all(|(input, _)| self.holds(input)),
            (Op::Select, &[_, yes, no]) => self.holds(yes) && self.holds(no),
            (Op::Load(_) | Op::Binary(BinaryOp::Sub | BinaryOp::And | BinaryOp::Xor), _) => false,
            _ => true,
        }
    }

    /// The uses at which such an address is read or written through, with the number of bytes, or is handed out.
    pub fn final_uses(&self, module: &Module) -> Vec<(Use, Option<i64>)> {
        let size_of = |value: Value| Some(module.types.store_size(module.type_of(value)) as i64);
        let mut passed_slots: Set<i64> = Set::default();
        for &value in &self.values {
            if module.users(value).any(|user| module.as_call(user).is_some_and(|call| call.intrinsic().is_none())) {
                passed_slots.extend(self.offset_of(module, value.into()));
            }
        }
        // What only the function itself loads again may point anywhere, and is put to the test where it is used.
        let is_spill = |pointer: Value| {
            let slot = self.offset_of(module, pointer);
            slot.is_some_and(|slot| self.loads.contains_key(&slot) && !passed_slots.contains(&slot))
        };
        let mut found = Vec::new();
        for &value in self.values.iter().filter(|&&value| self.offset_of(module, value.into()).is_none()) {
            for usage in module.uses(value) {
                let operands = module.operands(usage.user);
                match (module.op(usage.user), usage.index) {
                    (Op::Load(_), _) => found.push((usage, size_of(usage.user.into()))),
                    (Op::Store(_), 1) => found.push((usage, size_of(operands[0]))),
                    (Op::Store(_), _) if is_spill(operands[1]) => {}
                    (Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..), _) => found.push((usage, None)),
                    (_, 1..) if module.as_call(usage.user).is_some() => found.push((usage, None)),
                    _ => {}
                }
            }
        }
        found
    }

    /// If the value is the frame's address plus a constant.
    pub fn offset_of(&self, module: &Module, mut value: Value) -> Option<i64> {
        let mut offset: i64 = 0;
        while value != self.array.into() {
            value = match module.as_operation(value)? {
                (Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr), _, &[source]) => source,
                (Op::Gep(Type::I8) | Op::Binary(BinaryOp::Add), _, &[base, step]) => {
                    offset = offset.wrapping_add(constant(module, step)?);
                    base
                }
                _ => return None,
            };
        }
        Some(offset)
    }
}

fn is_word(module: &Module, value: Value) -> bool {
    module.type_of(value) == Type::PTR || module.width_of(value) == Some(module.layout().pointer_bits(0))
}
