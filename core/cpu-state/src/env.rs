//! Reaching the state from outside the mapped code: `@env`, and `@set_register`.

use crate::StateMap;
use liftlab_ir::{BinaryOp, CastOp, Editor, Global, GlobalData, Linkage, Module, Op, Type, Value};

impl StateMap {
    /// Defines `@env`, a constant that holds the offset within the state at which the emulator's pointer points.
    pub fn define_env(&self, edit: &mut Editor, offset: u64) -> Global {
        let ty = edit.int_type(edit.layout().pointer_bits(0));
        let value = edit.int(ty, offset as i64);
        edit.add_global("env", GlobalData { linkage: Linkage::Internal, ..GlobalData::variable(ty, Some(value), true) })
    }

    /// Defines `void @set_register(i32 offset, i64 value)` over the variables of at most 64 bits that exist by now.
    /// Any other offset traps.
    pub fn define_set_register(&self, edit: &mut Editor) -> Global {
        let signature = edit.function_type(Type::VOID, &[Type::I32, Type::I64]);
        let function = edit.add_function("set_register", signature, &["offset", "value"]);
        let (offset, value) = (edit.args(function)[0], edit.args(function)[1]);
        let entry = edit.add_block(function, None, "entry");

        let mut cases = Vec::new();
        for (at, variable) in self.variables() {
            let ty = edit.global(variable).ty;
            if edit.types.store_size(ty) > 8 || at > u32::MAX.into() {
                continue;
            }
            let (name, align) = (format!("set{}", edit.name_text(variable)), edit.types.align(ty));
            let block = edit.add_block(function, None, &name);
            let mut build = edit.at_end(block);
            let narrow = build.resize(value.into(), ty, false);
            build.store(narrow, variable.into(), align);
            build.ret(None);
            cases.push((edit.int(Type::I32, at as i64), block));
        }

        let unknown = edit.add_block(function, None, "unknown");
        let signature = edit.function_type(Type::VOID, &[]);
        let trap = edit.declare("llvm.trap", signature);
        edit.at_end(unknown).call(trap, &[]);
        edit.at_end(unknown).unreachable();
        edit.at_end(entry).switch(offset.into(), unknown, &cases);
        function
    }
}

/// The offset into the state that a pointer or an integer stands for, if it comes from `root` by constant additions
/// and casts. The root is the struct's own global, or an `@env`, which is loaded.
pub fn offset_from(module: &Module, root: Global, mut value: Value) -> Option<i64> {
    let constant = |value: Value| module.as_int(value)?.to_i64();
    let keeps_address =
        |value: Value| module.width_of(value).is_none_or(|bits| bits >= module.layout().pointer_bits(0));
    let env = module.global(root).constant_contents().and_then(constant);
    let mut offset = 0i64;
    // Unreachable code may define a value in terms of itself.
    let mut seen = liftlab_ir::Set::default();
    while value != root.into() || env.is_some() {
        let (op, _, operands) = module.as_operation(value).filter(|_| seen.insert(value) && keeps_address(value))?;
        let (base, step) = match (op, operands) {
            (Op::Load(_), &[pointer]) if pointer == root.into() => return env?.checked_add(offset),
            (Op::Cast(CastOp::IntToPtr | CastOp::PtrToInt | CastOp::BitCast), &[source]) => (source, 0),
            (Op::Binary(BinaryOp::Add), &[a, b]) => constant(b).map(|b| (a, b)).or_else(|| Some((b, constant(a)?)))?,
            (Op::Binary(BinaryOp::Sub), &[a, b]) => (a, constant(b)?.checked_neg()?),
            (Op::Gep(source), [pointer, indices @ ..]) => {
                (*pointer, module.gep_offset(source, indices).filter(|(_, variable)| variable.is_empty())?.0)
            }
            _ => return None,
        };
        (value, offset) = (base, offset.checked_add(step)?);
    }
    Some(offset)
}
