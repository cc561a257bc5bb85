//! A private copy of one side, while it is being restated.

use std::collections::BTreeMap;

use liftlab_ir::{
    Align, Attribute, Attributes, BinaryOp, Block, Builder, CastOp, ConstData, DomTree, Editor, Global, Inst, Map,
    Module, Op, Position, Set, Type, TypeData, Value,
};

use crate::symbolic::{FunctionInModule, Result, Unmodelled};

pub(super) struct Side {
    pub edit: Editor,
    pub function: Global,
    /// The integer type of an address.
    pub word: Type,
    /// What the function's returns now return.
    pub result: Type,
    /// Whether it keeps the arguments that it came with.
    pub keeps_arguments: bool,
    /// Whether a pointer has become a mere address somewhere, so that all must.
    pub has_addresses: bool,
    /// The address of the frame's lowest byte, once something has asked for it.
    pub frame: Option<Inst>,
    /// An instruction that holds the place of each unknown.
    unknowns: BTreeMap<String, Inst>,
}

impl Side {
    pub fn new(FunctionInModule { module, function }: FunctionInModule) -> Result<Side> {
        let mut edit = Editor::new(module.clone());
        let branches_in_a_call = |inst| edit.op(inst).is_terminator() && edit.as_call(inst).is_some();
        let is_plain =
            |inst| !edit.op(inst).is_pad() && !branches_in_a_call(inst) && !edit.is_address_taken(edit.block_of(inst));
        if !edit.body(function).all(is_plain) {
            return Err(Unmodelled("an interface is not modelled beside handlers or addresses of blocks".to_owned()));
        }
        erase_unreachable_blocks(&mut edit, function);
        let word = edit.int_type(edit.layout().pointer_bits(0));
        let result = edit.result_type(function);
        let unknowns = BTreeMap::new();
        Ok(Side { edit, function, word, result, keeps_arguments: true, has_addresses: false, frame: None, unknowns })
    }

    pub fn subject(&self) -> FunctionInModule<'_> {
        FunctionInModule { module: &self.edit, function: self.function }
    }

    pub fn body(&self) -> Vec<Inst> {
        self.edit.body(self.function).collect()
    }

    /// The first instruction that is no unknown. What is put before it can use them all.
    pub fn start(&self) -> Inst {
        let is_own = |inst: &Inst| !is_unknown(&self.edit, *inst);
        self.edit.insts(self.edit.entry(self.function)).find(is_own).expect("a block ends in a terminator")
    }

    /// Any value of an integer type, which is the same wherever either side asks for this name. It becomes an argument
    /// of both, so a proof covers all values.
    pub fn unknown(&mut self, name: &str, ty: Type) -> Value {
        let name = format!("{name} {}", self.edit.show_type(ty));
        if let Some(&known) = self.unknowns.get(&name).filter(|&&known| self.edit.is_live(known)) {
            return known.into();
        }
        let top = Position::start(&self.edit, self.edit.entry(self.function));
        let holder = self.edit.at(top).inst(Op::Freeze, ty, &[]);
        self.unknowns.insert(name, holder);
        holder.into()
    }

    pub fn frame_address(&mut self) -> Value {
        let address = self.unknown("frame", self.word);
        self.frame = address.as_inst();
        address
    }

    /// Puts values in the place of globals, other than as callees. A constant expression with one of them is computed
    /// before `start`.
    pub fn replace_globals(&mut self, body: &[Inst], start: Inst, values: &Map<Global, Value>) {
        for &inst in body {
            let first = usize::from(self.edit.as_call(inst).is_some());
            for (index, operand) in self.edit.operands(inst).to_vec().into_iter().enumerate().skip(first) {
                let new = self.substituted(operand, start, values);
                self.edit.set_operand(inst, index, new);
            }
        }
    }

    /// The reader limits how deep constants nest.
    fn substituted(&mut self, value: Value, start: Inst, values: &Map<Global, Value>) -> Value {
        if let Some(&new) = value.as_global().and_then(|global| values.get(&global)) {
            return new;
        }
        let Some(ConstData::Expr(expr)) = self.edit.as_constant(value).cloned() else { return value };
        let operands: Vec<Value> = expr.operands.iter().map(|&part| self.substituted(part, start, values)).collect();
        if *operands == *expr.operands || expr.in_range.is_some() {
            return value;
        }
        let ty = self.edit.type_of(value);
        self.edit.before(start).with_flags(expr.flags).inst(expr.op, ty, &operands).into()
    }

    /// Erases what nothing needs and what cannot be undefined.
    pub fn sweep(&mut self) {
        let body = self.body();
        let mut pending: Vec<Inst> = body.iter().copied().filter(|&inst| !is_harmless(&self.edit, inst)).collect();
        let mut needed: Set<Inst> = pending.iter().copied().collect();
        while let Some(inst) = pending.pop() {
            let operands = self.edit.operands(inst).iter().filter_map(|operand| operand.as_inst());
            pending.extend(operands.filter(|&operand| needed.insert(operand)));
        }
        for inst in body.into_iter().rev().filter(|inst| !needed.contains(inst)) {
            self.edit.erase(inst);
        }
    }

    /// Puts the unknowns after the arguments that it keeps. Each has its name and its width.
    fn take_unknowns(&mut self, all: &BTreeMap<String, u32>) {
        let (edit, function) = (&mut self.edit, self.function);
        let old = if self.keeps_arguments { edit.args(function).to_vec() } else { Vec::new() };
        let mut attributes = edit.function(function).attributes.clone();
        attributes.params.truncate(old.len());
        attributes.params.resize(old.len() + all.len(), edit.make_attributes(&[Attribute::flag("noundef")]));
        let mut names: Vec<String> = old.iter().map(|&arg| edit.name_text(arg).to_owned()).collect();
        let mut types: Vec<Type> = old.iter().map(|&arg| edit.type_of(arg)).collect();
        for (name, &width) in all {
            names.push(name.clone());
            types.push(edit.int_type(width));
        }
        let variadic = self.keeps_arguments && is_variadic(edit, function);
        let signature = edit.make_type(TypeData::Function { result: self.result, params: types.into(), variadic });
        let new = edit.set_signature(function, signature, &Vec::from_iter(names.iter().map(String::as_str)));
        edit.update_global(function, |data| data.as_function_mut().expect("it has a body").attributes = attributes);
        for (&old, &new) in old.iter().zip(&new) {
            edit.replace_uses(old, new.into());
        }
        for (name, &arg) in all.keys().zip(&new[old.len()..]) {
            if let Some(&holder) = self.unknowns.get(name).filter(|&&holder| edit.is_live(holder)) {
                edit.replace(holder, arg.into());
            }
        }
    }
}

/// Makes valid functions of the two copies again.
pub(super) fn finish(sides: &mut [Side; 2]) -> Result<()> {
    let mut unknowns = BTreeMap::new();
    for side in sides.iter_mut() {
        side.sweep();
        for (name, &holder) in side.unknowns.iter().filter(|(_, holder)| side.edit.is_live(**holder)) {
            unknowns.insert(name.clone(), side.edit.width_of(holder).expect("an unknown is an integer"));
        }
    }
    for side in sides {
        side.take_unknowns(&unknowns);
        if let Err(fault) = liftlab_ir::verify(&side.edit) {
            return Err(Unmodelled(format!(
                "the interface does not fit the two modules: {}",
                fault.fault.describe(&side.edit)
            )));
        }
    }
    Ok(())
}

pub(super) fn is_variadic(module: &Module, function: Global) -> bool {
    module.types.signature(module.global(function).ty).is_some_and(|(_, _, variadic)| variadic)
}

/// The type that a load, a store or an atomic operation moves.
pub(super) fn moved_type(module: &Module, access: Inst) -> Type {
    module.type_of(if let Op::Store(_) = module.op(access) { module.operands(access)[0] } else { access.into() })
}

/// Whether an instruction is a load or a store that promises nothing, not even an alignment.
pub(super) fn is_bare_access(module: &Module, inst: Inst) -> bool {
    let is_unaligned = module.op(inst).access().is_some_and(|manner| manner.align == Align::ONE);
    module.is_simple_access(inst) && is_unaligned && module.attachments(inst).is_empty()
}

pub(super) fn is_unknown(module: &Module, inst: Inst) -> bool {
    module.op(inst) == Op::Freeze && module.operands(inst).is_empty()
}

/// An attribute such as `noundef` can make even an intrinsic undefined.
fn is_harmless(module: &Module, inst: Inst) -> bool {
    (module.op(inst) == Op::Phi || module.is_speculatable(inst)) && is_unadorned(module, inst)
}

/// Whether an instruction has neither metadata nor attributes.
pub(super) fn is_unadorned(module: &Module, inst: Inst) -> bool {
    module.attachments(inst).is_empty()
        && module.as_call(inst).is_none_or(|call| are_empty(module, &call.site.attributes))
}

pub(super) fn are_empty(module: &Module, attributes: &Attributes) -> bool {
    let mut sets = attributes.params.iter().chain([&attributes.result, &attributes.function]);
    sets.all(|&set| module.attributes(set).is_empty())
}

fn erase_unreachable_blocks(edit: &mut Editor, function: Global) {
    let dominators = DomTree::new(edit, function);
    let dead: Vec<Block> = edit.blocks(function).filter(|&block| !dominators.is_reachable(block)).collect();
    for &block in &dead {
        for successor in edit.successors(block).collect::<Vec<_>>() {
            edit.remove_phi_edge(successor, block);
        }
    }
    dead.into_iter().for_each(|block| edit.erase_block(block));
}

/// A cast that is an instruction even if its operand is a constant.
pub(super) fn cast(build: &mut Builder, op: CastOp, value: Value, to: Type) -> Value {
    build.inst(Op::Cast(op), to, &[value]).into()
}

/// The integer type with the bits of a scalar or a vector.
pub(super) fn bits_type(edit: &mut Editor, ty: Type) -> Option<Type> {
    let is_number = edit.types.is_int(edit.types.scalar(ty)) || edit.types.is_float(edit.types.scalar(ty));
    let width = match edit.types.bit_size(ty) {
        _ if ty == Type::PTR => edit.layout().pointer_bits(0),
        Some(width @ 1..=1024) if is_number && !edit.types.is_scalable(ty) => width as u32,
        _ => return None,
    };
    Some(edit.int_type(width))
}

pub(super) fn to_bits(build: &mut Builder, value: Value) -> Option<Value> {
    let from = build.edit.type_of(value);
    let to = bits_type(build.edit, from)?;
    Some(if from == Type::PTR {
        cast(build, CastOp::PtrToInt, value, to)
    } else {
        build.cast(CastOp::BitCast, value, to)
    })
}

/// The inverse of [`to_bits`].
pub(super) fn from_bits(build: &mut Builder, bits: Value, to: Type) -> Value {
    if to == Type::PTR { cast(build, CastOp::IntToPtr, bits, to) } else { build.cast(CastOp::BitCast, bits, to) }
}

/// The bits of `high` above those of `low`.
pub(super) fn concat(build: &mut Builder, high: Value, low: Value) -> Value {
    let [high_bits, low_bits] = [high, low].map(|part| build.edit.width_of(part).expect("it is an integer"));
    let whole = build.edit.int_type(high_bits + low_bits);
    if high_bits != low_bits {
        let [high, low] = [high, low].map(|part| build.resize(part, whole, false));
        let raised = build.binary_with(BinaryOp::Shl, high, low_bits.into());
        return build.or(raised, low);
    }
    // The solver knows the lanes of a vector for the parts that they are, where it takes the above for a sum.
    let lanes = if build.edit.layout().is_big_endian() { [high, low] } else { [low, high] };
    super::vectors::join(build, lanes, whole)
}

/// So many bits of an integer, from the bit `low` upwards.
pub(super) fn slice(build: &mut Builder, whole: Value, low: u32, width: u32) -> Value {
    let ty = build.edit.int_type(width);
    let lowered = if low == 0 { whole } else { build.binary_with(BinaryOp::LShr, whole, low.into()) };
    build.resize(lowered, ty, false)
}
