//! The values that are one root plus a constant, as integers or as pointers.

use liftlab_ir::{BinaryOp, CastOp, DomTree, Inst, Int, Map, Module, Op, Set, Type, Value};

use super::side::{Side, moved_type};

/// Each round is a pass over the function. After so many, all phis are ruled out.
const MAX_ROUNDS: usize = 16;

pub(super) struct Offsets {
    known: Map<Inst, i64>,
    word: Type,
}

impl Offsets {
    /// A phi is first taken to have the offset that it starts with. One that does not keep it is ruled out, and all is
    /// done again.
    pub fn from(side: &Side, root: Inst) -> Offsets {
        let module = side.edit.module();
        let dominators = DomTree::new(module, side.function);
        let mut varying = Set::default();
        let mut rounds = 0;
        loop {
            let mut offsets = Offsets { known: Map::from_iter([(root, 0)]), word: side.word };
            let mut phis = Vec::new();
            for inst in dominators.reverse_postorder().iter().flat_map(|&block| module.insts(block)) {
                let Some(offset) = offsets.derive(module, inst).filter(|_| !varying.contains(&inst)) else { continue };
                offsets.known.insert(inst, offset);
                if module.op(inst) == Op::Phi {
                    phis.push(inst);
                }
            }
            let count = varying.len();
            let varies =
                |&phi: &Inst| module.incoming(phi).any(|(value, _)| offsets.of(value) != offsets.of(phi.into()));
            varying.extend(phis.into_iter().filter(varies));
            if varying.len() == count {
                return offsets;
            }
            rounds += 1;
            if rounds == MAX_ROUNDS {
                varying.extend(module.body(side.function).filter(|&inst| module.op(inst) == Op::Phi));
            }
        }
    }

    pub fn of(&self, value: Value) -> Option<i64> {
        self.known.get(&value.as_inst()?).copied()
    }

    /// A flag could make the value poison.
    fn derive(&self, module: &Module, inst: Inst) -> Option<i64> {
        if !module.flags(inst).is_empty() || ![self.word, Type::PTR].contains(&module.type_of(inst)) {
            return None;
        }
        let number = |value: Value| module.as_int(value)?.to_i64();
        let sum = match (module.op(inst), module.operands(inst)) {
            (Op::Phi, _) => module.incoming(inst).find_map(|(value, _)| self.of(value))?,
            (Op::Cast(CastOp::IntToPtr | CastOp::PtrToInt), &[value]) => self.of(value)?,
            (Op::Binary(BinaryOp::Add), &[a, b]) if a.is_constant() => self.of(b)?.wrapping_add(number(a)?),
            (Op::Binary(BinaryOp::Add) | Op::Gep(Type::I8), &[a, b]) => self.of(a)?.wrapping_add(number(b)?),
            (Op::Binary(BinaryOp::Sub), &[a, b]) => self.of(a)?.wrapping_sub(number(b)?),
            _ => return None,
        };
        Int::signed(module.layout().pointer_bits(0), sum).to_i64()
    }

    /// The phis that always have one offset, each with that.
    pub fn phis(&self, side: &Side) -> Vec<(Inst, i64)> {
        let phis = side.edit.body(side.function).filter(|&inst| side.edit.op(inst) == Op::Phi);
        phis.filter_map(|phi| Some((phi, self.of(phi.into())?))).collect()
    }

    /// The loads and stores whose addresses are known, in the order of the text.
    pub fn accesses(&self, side: &Side) -> Vec<Access> {
        let module = side.edit.module();
        let access = |inst: Inst| {
            let start = self.of(module.accessed_pointer(inst)?)?;
            let ty = moved_type(module, inst);
            Some(Access { inst, start, end: start.saturating_add_unsigned(module.types.store_size(ty)), ty })
        };
        module.body(side.function).filter_map(access).collect()
    }

    /// Whether a known value is used for more than to make another, to be accessed, or to be compared.
    pub fn escapes(&self, module: &Module) -> bool {
        let mut uses = self.known.keys().flat_map(|&inst| module.uses(inst));
        uses.any(|at| match module.op(at.user) {
            Op::Load(_) | Op::Store(_) => {
                !module.is_simple_access(at.user) || at.index as usize + 1 != module.operands(at.user).len()
            }
            Op::ICmp(_) => false,
            _ => !self.known.contains_key(&at.user),
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Access {
    pub inst: Inst,
    pub start: i64,
    pub end: i64,
    /// What is loaded or stored.
    pub ty: Type,
}
