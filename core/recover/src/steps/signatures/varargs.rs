//! The `va_list` by which a recovered function finds its unnamed arguments.

use liftlab_ir::{Builder, Type, TypeData, Value};
use liftlab_lift::state::intrinsic;
use liftlab_machine::{Abi, Varargs};

use super::VARARGS;

/// The address of the first unnamed argument, or where registers are saved apart, of the first on the stack.
pub(super) fn start_varargs(build: &mut Builder, abi: &Abi) -> Value {
    let align = build.edit.types.align(Type::PTR);
    let (ty, field) = match abi.varargs {
        Varargs::Contiguous => (Type::PTR, 0),
        Varargs::SaveAreas { list_bytes, stack_field } => {
            (build.edit.make_type(TypeData::Array { element: Type::I8, length: list_bytes }), stack_field)
        }
    };
    let mut list = build.named("va_list").alloca(ty, align).into();
    intrinsic(build, "va_start", &[Type::PTR], Type::VOID, &[list]);
    if field != 0 {
        let offset = build.edit.int(Type::I64, field);
        list = build.gep(Type::I8, list, &[offset]);
    }
    let first = build.load(Type::PTR, list, align);
    // Keeps the pointer in use until the frame step finds what it stands for.
    build.store(first, list, align);
    build.edit.set_name(first, VARARGS);
    first
}
