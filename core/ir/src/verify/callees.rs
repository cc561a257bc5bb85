//! The rules for calling what is no ordinary function: intrinsics and inline assembly.

use super::{Check, require};
use crate::meaning::Intrinsic;
use crate::{Module, Type, Types, Value};

/// What a parameter or the result of an intrinsic must be.
#[derive(Clone, Copy)]
enum Slot {
    Is(Type),
    Pointer,
    Integer,
    /// An integer, or a vector of them.
    Integers,
    Floats,
    /// The type of the first parameter.
    Same,
    /// That type with an overflow bit, as a struct.
    WithFlag,
    /// An element of the last parameter, which is a vector.
    Element,
}

/// The result and the parameters of the intrinsics that are not pure arithmetic, by the start of their names.
const SIGNATURES: &[(&[&str], Slot, &[Slot])] = {
    use Slot::*;
    const VOID: Slot = Is(Type::VOID);
    const BIT: Slot = Is(Type::I1);
    const WORD: Slot = Is(Type::I32);
    &[
        (&["memcpy.element", "memmove.element"], VOID, &[Pointer, Pointer, Integer, WORD]),
        (&["memset.element"], VOID, &[Pointer, Is(Type::I8), Integer, WORD]),
        (&["memcpy", "memmove"], VOID, &[Pointer, Pointer, Integer, BIT]),
        (&["memset"], VOID, &[Pointer, Is(Type::I8), Integer, BIT]),
        (&["assume"], VOID, &[BIT]),
        (&["expect.with.probability"], Same, &[Integer, Same, Floats]),
        (&["expect"], Same, &[Integer, Same]),
        (&["trap", "debugtrap", "donothing", "sideeffect"], VOID, &[]),
        (&["va_start", "va_end", "stackrestore"], VOID, &[Pointer]),
        (&["va_copy"], VOID, &[Pointer, Pointer]),
        (&["stacksave"], Pointer, &[]),
        (&["returnaddress", "frameaddress"], Pointer, &[WORD]),
        (&["threadlocal.address", "launder.invariant.group", "strip.invariant.group"], Same, &[Pointer]),
        (&["objectsize"], Integer, &[Pointer, BIT, BIT, BIT]),
        (&["prefetch"], VOID, &[Pointer, WORD, WORD, WORD]),
        (&["eh.typeid.for"], WORD, &[Pointer]),
        (&["set.loop.iterations"], VOID, &[Integer]),
        (&["loop.decrement.reg"], Same, &[Integer, Same]),
        (&["loop.decrement"], BIT, &[Integer]),
        (&["sadd.with.overflow", "ssub.with.overflow", "smul.with.overflow"], WithFlag, &[Integers, Same]),
        (&["uadd.with.overflow", "usub.with.overflow", "umul.with.overflow"], WithFlag, &[Integers, Same]),
        (&["sin", "cos", "tan", "exp", "exp2", "exp10", "log", "log2", "log10", "canonicalize"], Same, &[Floats]),
        (&["pow", "atan2"], Same, &[Floats, Same]),
        (&["powi", "ldexp"], Same, &[Floats, Integers]),
        (&["lround", "llround", "lrint", "llrint"], Integers, &[Floats]),
        (&["is.fpclass"], Integers, &[Floats, WORD]),
        (&["vector.reduce.fadd", "vector.reduce.fmul"], Element, &[Element, Floats]),
        (&["vector.reduce.fmax", "vector.reduce.fmin"], Element, &[Floats]),
        (&["vector.reduce.fmaximum", "vector.reduce.fminimum"], Element, &[Floats]),
        (&["vector.reduce"], Element, &[Integers]),
    ]
};

/// Passes, the interpreter and the checker give these a meaning by their names, so their types must be the ones
/// assumed.
pub(super) fn check_intrinsic(types: &Types, name: &str, result: Type, params: &[Type], arguments: &[Value]) -> Check {
    let fits = |slot: Slot, ty: Type| match slot {
        Slot::Is(wanted) => ty == wanted,
        Slot::Pointer => types.is_ptr(ty),
        Slot::Integer => types.is_int(ty),
        Slot::Integers => types.is_int(types.scalar(ty)),
        Slot::Floats => types.is_float(types.scalar(ty)),
        Slot::Same => params.first() == Some(&ty),
        Slot::WithFlag => match types.fields(ty) {
            Some([sum, flag]) => params.first() == Some(sum) && types.scalar(*flag) == Type::I1,
            _ => false,
        },
        Slot::Element => params.last().is_some_and(|&last| types.lanes(last).is_some() && types.scalar(last) == ty),
    };
    let is_named = |stem: &&str| name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    let (result_slot, slots) = match Intrinsic::named(name) {
        // The size that used to come first is optional.
        _ if name.starts_with("lifetime.") => {
            (Slot::Is(Type::VOID), &[Slot::Is(Type::I64), Slot::Pointer][usize::from(params.len() < 2)..])
        }
        Some(intrinsic) => pure_signature(intrinsic),
        None => match SIGNATURES.iter().find(|entry| entry.0.iter().any(is_named)) {
            Some(entry) => (entry.1, entry.2),
            None => return Ok(()),
        },
    };
    let matches = params.len() == slots.len() && slots.iter().zip(params).all(|(&slot, &ty)| fits(slot, ty));
    require(matches && fits(result_slot, result), "this intrinsic has other parameters or another result")?;
    let has_flag = matches!(Intrinsic::named(name), Some(Intrinsic::Abs | Intrinsic::Ctlz | Intrinsic::Cttz));
    require(!has_flag || arguments[1].is_constant(), "the last argument of this intrinsic must be a constant")
}

fn pure_signature(intrinsic: Intrinsic) -> (Slot, &'static [Slot]) {
    use {Intrinsic::*, Slot::*};
    let alike = |slots: &'static [Slot]| (Same, &slots[..intrinsic.arity()]);
    match intrinsic {
        Abs | Ctlz | Cttz => (Same, &[Integers, Is(Type::I1)]),
        SCmp | UCmp => (Integers, &[Integers, Same]),
        FpToSiSat | FpToUiSat => (Integers, &[Floats]),
        SMax | SMin | UMax | UMin | CtPop | BSwap | BitReverse | Fshl | Fshr => alike(&[Integers, Same, Same]),
        SAddSat | UAddSat | SSubSat | USubSat | SShlSat | UShlSat => alike(&[Integers, Same]),
        _ => alike(&[Floats, Same, Same]),
    }
}

/// The constraints are outputs, then inputs and labels, then clobbers. They must agree with the call.
pub(super) fn check_assembly(module: &Module, constraints: &str, result: Type, params: usize, labels: usize) -> Check {
    let (mut outputs, mut inputs, mut targets, mut stage) = (0, 0, 0, 0);
    for constraint in constraints.split(',').filter(|_| !constraints.is_empty()) {
        let (count, own_stage) = match constraint.as_bytes() {
            [] | [b'=' | b'~' | b'!'] => return require(false, "a constraint of this inline assembly is empty"),
            [b'=', b'*', ..] => (&mut inputs, 0),
            [b'=', ..] => (&mut outputs, 0),
            [b'!', ..] => (&mut targets, 1),
            [b'~', ..] => (&mut 0, 2),
            _ => (&mut inputs, 1),
        };
        *count += 1;
        require(own_stage >= stage, "constraints come in the order outputs, inputs, clobbers")?;
        stage = own_stage;
    }
    let results = module.types.fields(result).map_or(usize::from(result != Type::VOID), <[Type]>::len);
    require(outputs == results, "this inline assembly has not as many outputs as its call has results")?;
    require(inputs == params, "this inline assembly has not as many inputs as its call has arguments")?;
    require(targets == labels, "this inline assembly has not as many labels as its call has targets")
}
