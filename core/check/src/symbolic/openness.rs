//! Which values may depend on `undef`, as far as the text shows. At a cut, nothing else says so.

use liftlab_ir::{Arg, ConstData, Inst, Module, Op, OrderedSet, Value};

use super::contract::Contract;
use super::{FunctionInModule, escapes, is_plain_transfer};

/// Whether any part of a constant is `undef`.
pub(crate) fn has_undef(module: &Module, value: Value) -> bool {
    module.as_constant(value).is_some_and(|data| {
        *data == ConstData::Undef || data.parts().iter().any(|&part| part.is_constant() && has_undef(module, part))
    })
}

/// Whether a caller may pass `undef`.
pub(crate) fn may_be_undef(module: &Module, arg: Arg) -> bool {
    !Contract::default().with_attributes(module, module.arg_attributes(arg)).is_noundef
}

/// Whether all that a function does with an argument goes through one `freeze`, which runs once. It then sees a single
/// value, and the source may see that one too.
pub(super) fn is_seen_once(FunctionInModule { module, function }: FunctionInModule, arg: Arg) -> bool {
    let mut value = Value::Arg(arg);
    while let Some(user) = module.users(value).next() {
        if !module.has_one_use(value) || module.block_of(user) != module.entry(function) {
            return false;
        }
        match module.op(user) {
            Op::Freeze => return true,
            op if op.is_pure() => value = user.into(),
            _ => return false,
        }
    }
    true
}

#[derive(Default)]
pub(crate) struct Openness {
    pub values: OrderedSet<Value>,
    /// Whether an open value may be written to an alloca that does not escape, and to any other memory.
    pub in_private_memory: bool,
    pub in_shared_memory: bool,
    /// Whether one may be there from the start, in a constant.
    pub in_initial_memory: bool,
}

impl Openness {
    /// `sources` are the values that may be `undef` to begin with. The results of calls are taken to hold none.
    pub fn of(
        FunctionInModule { module, function }: FunctionInModule,
        sources: impl Iterator<Item = Value>,
    ) -> Openness {
        let mut found = Openness { values: sources.collect(), ..Openness::default() };
        let mut pending: Vec<Inst> = found.values.iter().flat_map(|&source| module.users(source)).collect();
        let uses_undef = |&inst: &Inst| module.operands(inst).iter().any(|&operand| has_undef(module, operand));
        pending.extend(module.body(function).filter(uses_undef));
        if names_undef_constant(FunctionInModule { module, function }) {
            found.in_initial_memory = true;
            found.in_shared_memory = true;
            pending.extend(module.body(function).filter(|&inst| addresses(module, inst).0.is_some()));
        }
        if pending.is_empty() {
            return found;
        }
        let is_alloca = |&inst: &Inst| matches!(module.op(inst), Op::Alloca { .. });
        let allocas = module.body(function).filter(is_alloca);
        let private: OrderedSet<Inst> = allocas.filter(|&alloca| !escapes(module, alloca)).collect();
        let is_private = |pointer| base(module, pointer).is_some_and(|base| private.contains(&base));

        while let Some(inst) = pending.pop() {
            // A phi is pending once for each of its inputs, and looking at them all each time would take their square.
            if found.values.contains(&Value::Inst(inst)) {
                continue;
            }
            let before = (found.in_private_memory, found.in_shared_memory);
            let (read, written) = addresses(module, inst);
            let reads_open = read.is_some_and(|pointer| found.is_in_memory(is_private(pointer)));
            let is_open = |operand: &Value| found.values.contains(operand) || has_undef(module, *operand);
            let is_data = |operand: &&Value| ![read, written].contains(&Some(**operand));
            let takes_open = match module.op(inst) {
                Op::Store(_) => is_open(&module.operands(inst)[0]),
                _ => module.operands(inst).iter().filter(is_data).any(is_open),
            };
            if !reads_open && !takes_open {
                continue;
            }
            match written {
                Some(pointer) if is_private(pointer) => found.in_private_memory = true,
                Some(_) => found.in_shared_memory = true,
                None if passes_on(module, inst) && found.values.insert(inst.into()) => {
                    pending.extend(module.users(inst));
                }
                None => {}
            }
            if before != (found.in_private_memory, found.in_shared_memory) {
                pending.extend(module.body(function).filter(|&inst| addresses(module, inst).0.is_some()));
            }
        }
        found
    }

    fn is_in_memory(&self, is_private: bool) -> bool {
        if is_private { self.in_private_memory } else { self.in_shared_memory }
    }
}

/// Whether a function names a constant global that holds `undef`, or one that points to such a global.
fn names_undef_constant(FunctionInModule { module, function }: FunctionInModule) -> bool {
    let operands = module.body(function).flat_map(|inst| module.operands(inst));
    let mut constants: OrderedSet<Value> = operands.copied().filter(|operand| operand.is_constant()).collect();
    let mut next = 0;
    while let Some(&constant) = constants.get_index(next) {
        next += 1;
        if let Some(data) = module.as_constant(constant) {
            constants.extend(data.parts());
        }
        if let Some(contents) = constant.as_global().and_then(|global| module.global(global).constant_contents()) {
            if has_undef(module, contents) {
                return true;
            }
            constants.insert(contents);
        }
    }
    false
}

/// Where an instruction reads, and where it writes.
fn addresses(module: &Module, inst: Inst) -> (Option<Value>, Option<Value>) {
    match (module.op(inst), module.as_call(inst)) {
        (_, Some(call)) if is_plain_transfer(module, &call) => {
            ((!call.is_intrinsic("memset")).then_some(call.arguments[1]), Some(call.arguments[0]))
        }
        (Op::Load(_), _) => (module.accessed_pointer(inst), None),
        _ => (None, module.accessed_pointer(inst)),
    }
}

fn passes_on(module: &Module, inst: Inst) -> bool {
    let is_opaque = module.as_call(inst).is_some_and(|call| call.intrinsic().is_none());
    let is_closed = module.op(inst) == Op::Freeze || module.attachment(inst, "noundef").is_some();
    module.name(inst).is_some() && !is_opaque && !is_closed
}

/// The instruction that a pointer is an offset from.
pub(crate) fn base(module: &Module, pointer: Value) -> Option<Inst> {
    let mut inst = pointer.as_inst()?;
    let mut seen = OrderedSet::default();
    // In a block that nothing reaches, an offset can be taken from itself.
    while matches!(module.op(inst), Op::Gep(_) | Op::Cast(liftlab_ir::CastOp::BitCast)) && seen.insert(inst) {
        inst = module.operands(inst)[0].as_inst()?;
    }
    Some(inst)
}
