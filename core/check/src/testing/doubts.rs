//! When a run that differs proves nothing: the source may have broken a promise that the interpreter does not check,
//! or could have done otherwise than the interpreter did.

use liftlab_exec::Machine;
use liftlab_ir::annotations::{self, Meaning};
use liftlab_ir::meaning::Intrinsic;
use liftlab_ir::{
    Attribute, AttributeValue, Call, CastOp, ConstData, Flags, Global, Inst, Map, ModRef, Module, Op, Set, Value,
    referenced_globals,
};

use super::generate::is_alloca;
use super::hidden;
use super::terms::Terms;
use crate::symbolic::{Annotation, Annotations, FunctionInModule, RELAXING, is_plain_transfer};

/// The promises that a run cannot break unseen, since the interpreter, the audit or this module looks after them.
#[rustfmt::skip]
const CHECKED: &[&str] = &[
    "nounwind", "willreturn", "mustprogress", "!llvm.loop.mustprogress", "memory", "readonly", "readnone", "writeonly",
    "captures", "nofree", "nosync", "norecurse", "nocallback", "speculatable", "writable", "dead_on_unwind",
    "nodivergencesource", "\"min-legal-vector-width\"",
];
const OPEN_INTRINSICS: &[&str] =
    &["objectsize", "is.constant", "vscale", "canonicalize", "invariant", "vector.reduce.fmax", "vector.reduce.fmin"];
/// Functions of the C library, and intrinsics like them, that a compiler knows more of than the interpreter does, or that
/// have several right results. Each stands for all whose names begin with it.
#[rustfmt::skip]
const KNOWN_TO_COMPILERS: &[&str] = &[
    "mem", "str", "stp", "wcs", "bcmp", "bcopy", "bzero", "malloc", "calloc", "realloc", "aligned_alloc", "free", "_Zn",
    "_Zd", "ffs", "fls", "isdigit", "isascii", "toascii", "fput", "fwrite", "fprintf", "sprintf", "snprintf", "pow",
    "exp", "log", "sin", "cos", "tan", "asin", "acos", "atan", "cbrt", "ldexp", "fmin", "fmax", "__",
];
/// Likewise, but the intrinsics of the same names have one exact result, which the interpreter knows.
#[rustfmt::skip]
const ARITHMETIC: &[&str] = &[
    "abs", "labs", "llabs", "imaxabs", "cabs", "fabs", "floor", "ceil", "trunc", "round", "lround", "llround", "rint",
    "lrint", "llrint", "nearbyint", "sqrt", "copysign", "fmod", "fma", "fdim", "remainder", "remquo", "hypot", "erf",
    "ilogb", "scalb", "frexp", "modf", "nan", "nextafter", "nexttoward", "tgamma", "hton", "ntoh", "atoi", "atol",
];

/// What a doubt is held against.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum About {
    AnyDifference,
    /// A target that is undefined, after the same calls as its source. A function's promises about memory may let it drop
    /// or merge its calls of unknown functions, but those that are played keep the promises, and so excuse nothing.
    Undefined,
}

pub(super) fn find(
    [source, target]: [FunctionInModule; 2],
    machines: [&Machine; 2],
    terms: Terms,
    about: About,
) -> Option<String> {
    if terms.has_assumptions {
        return Some("it may break what the step assumes".to_owned());
    }
    let ignores_places = terms.is_narrowed;
    let module = source.module;
    let functions: Vec<Global> =
        referenced_globals(module, &[source.function]).into_iter().filter(|&global| module.has_body(global)).collect();
    let is_moved = |global: Global| {
        target
            .module
            .find_global(&module.show(global))
            .is_none_or(|other| machines[0].address_of(global).address != machines[1].address_of(other).address)
    };
    let in_source = functions.iter().find_map(|&function| {
        let in_body = module.body(function).find_map(|inst| {
            let is_placed = !ignores_places && shows_address(module, inst, &is_moved);
            let why = of_instruction(module, function, inst, about)
                .or(is_placed.then_some("depends on where things are put"));
            why.map(|why| format!("`{}` {why}", module.show_inst(inst)))
        });
        in_body.or_else(|| of_header(module, function)).or_else(|| of_punning(module, function))
    });
    in_source
        .or_else(|| of_fusing([source, target]))
        .or_else(|| of_library([source, target]))
        .or_else(|| hidden::doubt([source, target]).filter(|_| !terms.is_narrowed))
        .or_else(|| [source, target].into_iter().find_map(of_environment))
}

/// Whether the source may have an excuse in this annotation that a run does not show.
fn is_unchecked(annotation: &Annotation) -> bool {
    match annotation.meaning {
        Meaning::Promise if annotation.key == "noalias" => annotation.words.ends_with("the result"),
        Meaning::Promise => !CHECKED.contains(&annotation.key.as_str()),
        Meaning::Pinned => annotations::treatment(&annotation.key) == annotations::UNKNOWN,
        _ => false,
    }
}

fn of_header(module: &Module, function: Global) -> Option<String> {
    let annotations = Annotations::of_attributes(module, &module.function(function).attributes);
    if let Some(promise) = annotations.all().find(|annotation| is_unchecked(annotation)) {
        return Some(format!("the interpreter does not check {}", promise.words));
    }
    let is_float = |value: &Value| module.types.is_float(module.types.scalar(module.type_of(*value)));
    let has_floats = module.body(function).flat_map(|inst| module.operands(inst)).any(is_float);
    let is_licensed = has_floats && !module.float_licences(function).is_empty();
    is_licensed.then(|| format!("the attributes of {} allow fast math", module.show(function)))
}

/// The audit looks after the tag of an access, unless that says that the bytes never change.
fn is_audited(module: &Module, inst: Inst, annotation: &Annotation) -> bool {
    let has_three_parts = module.attachment(inst, "tbaa").is_some_and(|tag| module.node(tag).items.len() == 3);
    annotation.key == "!tbaa" && has_three_parts && module.accessed_pointer(inst).is_some()
}

fn shows_address(module: &Module, inst: Inst, is_moved: &dyn Fn(Global) -> bool) -> bool {
    let is_unplaced = |base: &Value| match *base {
        Value::Global(global) => is_moved(global) || module.global(global).unnamed_addr.is_some(),
        base => is_alloca(module, base) || base.as_inst().is_some_and(|inst| module.as_call(inst).is_some()),
    };
    match (module.op(inst), module.operands(inst)) {
        (Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr), &[pointer]) => bases(module, pointer).iter().any(is_unplaced),
        (Op::ICmp(_), &[a, b]) if module.types.is_ptr(module.type_of(a)) => {
            let (of_a, of_b) = (bases(module, a), bases(module, b));
            let is_null_test = module.as_constant(b) == Some(&ConstData::Zero) && of_a.contains(&a);
            of_a != of_b && !is_null_test && of_a.iter().chain(&of_b).any(is_unplaced)
        }
        _ => false,
    }
}

/// Whether the runs make up what a callee does.
fn is_played(module: &Module, call: &Call) -> bool {
    let is_unknown = |callee| !module.has_body(callee) && !liftlab_exec::is_in_library(module.name_text(callee));
    call.intrinsic().is_none() && call.function().is_some_and(is_unknown)
}

fn of_instruction(module: &Module, function: Global, inst: Inst, about: About) -> Option<&'static str> {
    let call = module.as_call(inst);
    if module.flags(inst).intersects(RELAXING)
        || call.is_some_and(|call| OPEN_INTRINSICS.iter().any(|name| call.is_intrinsic(name)))
    {
        return Some("has more than one right result");
    }
    let mut annotations = Annotations::of_instruction(module, inst);
    // The interpreter knows what an intrinsic does, and a callee's body is looked at in its turn.
    let declared = call.filter(|call| call.intrinsic().is_none()).and_then(|call| call.function());
    if let Some(callee) = declared.filter(|&callee| !module.has_body(callee)) {
        annotations.add_declared(module, &module.function(callee).attributes);
    }
    // One that is played returns the argument that its declaration says it does.
    let is_acted = |found: &Annotation| {
        found.key == "returned"
            && call.is_some_and(|call| is_played(module, &call))
            && declared.is_some_and(|callee| {
                Annotations::of_attributes(module, &module.function(callee).attributes).all().any(|own| own == found)
            })
    };
    let is_unchecked =
        annotations.all().any(|found| is_unchecked(found) && !is_audited(module, inst, found) && !is_acted(found));
    (is_unchecked || may_break_promise(module, function, inst, about) || misuses_frame(module, inst))
        .then_some("may break a promise that the interpreter does not check")
}

/// Whether an instruction plainly does what its function's attributes rule out.
fn may_break_promise(module: &Module, function: Global, inst: Inst, about: About) -> bool {
    let attributes = module.function(function).attributes.function;
    let (allowed, operands) = (module.memory_effects(attributes), module.operands(inst));
    let breaks = |pointer: Value, access: ModRef| {
        bases(module, pointer).into_iter().any(|base| match base {
            Value::Arg(arg) => {
                let has = |name| module.has_attribute(module.arg_attributes(arg), name);
                let is_forbidden = has("readnone")
                    || (access.contains(ModRef::WRITE) && has("readonly"))
                    || (access.contains(ModRef::READ) && has("writeonly"));
                is_forbidden || !allowed.arguments.contains(access)
            }
            Value::Global(global) if module.global(global).constant_contents().is_some() => false,
            base => !is_alloca(module, base) && !allowed.other.contains(access),
        })
    };
    let captures = |pointer: Value| {
        let is_guarded = |base: Value| {
            base.as_arg().is_some_and(|arg| module.attribute(module.arg_attributes(arg), "captures").is_some())
        };
        module.types.is_ptr(module.type_of(pointer)) && bases(module, pointer).into_iter().any(is_guarded)
    };
    let synchronizes = module.as_call(inst).is_none() && module.memory_access(inst) == ModRef::all();
    let recurses = module.as_call(inst).and_then(|call| call.function()).is_some_and(|callee| {
        module.has_attribute(attributes, "norecurse") && referenced_globals(module, &[callee]).contains(&function)
    });
    if recurses || (synchronizes && module.has_attribute(attributes, "nosync")) {
        return true;
    }
    match (module.op(inst), module.as_call(inst)) {
        (_, Some(call)) if is_plain_transfer(module, &call) => {
            breaks(call.arguments[0], ModRef::WRITE)
                || (!call.is_intrinsic("memset") && breaks(call.arguments[1], ModRef::READ))
        }
        (_, Some(call))
            if ["lifetime", "assume"].iter().any(|name| call.is_intrinsic(name)) || Intrinsic::of(&call).is_some() =>
        {
            false
        }
        (_, Some(call)) if about == About::Undefined && is_played(module, &call) => {
            let copies = (0..call.arguments.len()).any(|index| call.argument_attribute(index, "byval").is_some());
            copies || call.arguments.iter().any(|&argument| captures(argument))
        }
        (_, Some(call)) => {
            let (effects, mut pointers) = (
                call.memory_effects(),
                call.arguments
                    .iter()
                    .enumerate()
                    .filter(|(_, argument)| module.types.is_ptr(module.type_of(**argument))),
            );
            let frees = module.has_attribute(attributes, "nofree")
                && !call.has_attribute("nofree")
                && effects.overall().contains(ModRef::WRITE);
            frees
                || !allowed.other.contains(effects.other)
                || !allowed.inaccessible.contains(effects.inaccessible)
                || pointers.any(|(index, &pointer)| {
                    let has = |name| call.argument_attribute(index, name).is_some();
                    let access = if has("readonly") { effects.arguments & ModRef::READ } else { effects.arguments };
                    (!access.is_empty() && breaks(pointer, access)) || (captures(pointer) && !has("captures"))
                })
        }
        (Op::Ret | Op::Cast(CastOp::PtrToInt), _) => operands.first().is_some_and(|&value| captures(value)),
        (Op::Store(_), _) if captures(operands[0]) => true,
        _ => module.accessed_pointer(inst).is_some_and(|pointer| breaks(pointer, module.memory_access(inst))),
    }
}

/// What a pointer is derived from.
fn bases(module: &Module, pointer: Value) -> Vec<Value> {
    let (mut pending, mut seen, mut found) = (vec![pointer], Set::default(), Vec::new());
    while let Some(value) = pending.pop() {
        match module.as_operation(value) {
            _ if !seen.insert(value) || value.as_block().is_some() => {}
            Some((Op::Gep(_) | Op::Cast(CastOp::BitCast) | Op::Freeze, _, operands)) => pending.push(operands[0]),
            Some((Op::Phi, _, operands)) => pending.extend(operands),
            Some((Op::Select, _, operands)) => pending.extend(&operands[1..]),
            _ => found.push(value),
        }
    }
    found
}

/// Whether an access asks for more alignment than its alloca is sure to have, a tail call is given an alloca, or a call
/// has another convention than its callee.
fn misuses_frame(module: &Module, inst: Inst) -> bool {
    let alignments = |pointer| {
        bases(module, pointer).into_iter().filter_map(|base| match module.op(base.as_inst()?) {
            Op::Alloca { align, .. } => Some(align),
            _ => None,
        })
    };
    let Some(call) = module.as_call(inst) else {
        let access = module.op(inst).access().zip(module.accessed_pointer(inst));
        return access.is_some_and(|(access, pointer)| alignments(pointer).any(|align| align < access.align));
    };
    let is_own = |&argument: &Value| {
        let is_copy =
            |base: &Value| base.as_arg().is_some_and(|arg| module.has_attribute(module.arg_attributes(arg), "byval"));
        alignments(argument).next().is_some() || bases(module, argument).iter().any(is_copy)
    };
    let is_tail = module.flags(inst).intersects(Flags::TAIL | Flags::MUSTTAIL);
    (is_tail && call.arguments.iter().any(is_own))
        || call.function().is_some_and(|callee| module.function(callee).convention != call.site.convention)
}

/// It is not settled what comes of bytes that are accessed both as a pointer and as a number, or of spare bits.
fn of_punning(module: &Module, function: Global) -> Option<String> {
    let mut holds_pointer = Map::default();
    module.body(function).find_map(|inst| {
        let (mut base, mut offset) = (module.accessed_pointer(inst)?, 0i64);
        let ty =
            module.type_of(if let Op::Store(_) = module.op(inst) { module.operands(inst)[0] } else { inst.into() });
        for _ in 0..liftlab_ir::limits::NESTING {
            match module.as_operation(base) {
                Some((Op::Cast(CastOp::BitCast), _, &[inner])) => base = inner,
                Some((Op::Gep(ty), _, [inner, indices @ ..]))
                    if let Some((bytes, rest)) = module.gep_offset(ty, indices)
                        && rest.is_empty() =>
                {
                    (base, offset) = (*inner, offset.wrapping_add(bytes));
                }
                _ => break,
            }
        }
        let is_pointer = module.types.is_ptr(module.types.scalar(ty));
        let mut bytes = (0..module.types.store_size(ty).min(64) as i64).map(|byte| (base, offset.wrapping_add(byte)));
        let is_punned = bytes.any(|byte| *holds_pointer.entry(byte).or_insert(is_pointer) != is_pointer);
        let has_spare_bits = module.types.bit_size(ty).is_some_and(|bits| bits % 8 != 0);
        (is_punned || has_spare_bits)
            .then(|| format!("it is not settled what `{}` does with the bytes", module.show_inst(inst)))
    })
}

/// A library call that only the source makes may have been replaced by what it is known to do.
fn of_library(subjects: [FunctionInModule; 2]) -> Option<String> {
    let [source, target] = subjects.map(|FunctionInModule { module, function }| -> Vec<&str> {
        let calls = module
            .body(function)
            .filter_map(|inst| module.as_call(inst))
            .filter(|call| !is_plain_transfer(module, call));
        calls
            .filter_map(|call| call.function())
            .filter(|&callee| !module.has_body(callee))
            .map(|callee| module.name_text(callee))
            .collect()
    });
    let is_among = |starts: &[&str], name: &str| starts.iter().any(|start| name.starts_with(start));
    let is_known =
        |name: &str| is_among(KNOWN_TO_COMPILERS, name.trim_start_matches("llvm.")) || is_among(ARITHMETIC, name);
    let lost = source.into_iter().find(|name| is_known(name) && !target.contains(name))?;
    Some(format!("a compiler may know more of `{lost}` than the interpreter does"))
}

/// An operation with two right results is run in one way on both sides, so the target must not have fixed the other.
fn of_fusing(subjects: [FunctionInModule; 2]) -> Option<String> {
    let [source, target] = subjects.map(|FunctionInModule { module, function }| -> Set<Intrinsic> {
        module.body(function).filter_map(|inst| Intrinsic::of(&module.as_call(inst)?)).collect()
    });
    let is_fused = target.contains(&Intrinsic::Fma) && source.contains(&Intrinsic::FMulAdd);
    let is_lost = |loose: &Intrinsic| {
        source.contains(loose) && (is_fused || !target.contains(loose) || *loose != Intrinsic::FMulAdd)
    };
    let lost = [Intrinsic::FMulAdd, Intrinsic::MinNum, Intrinsic::MaxNum].into_iter().find(is_lost)?;
    Some(format!("`llvm.{}` has more than one right result", lost.keyword()))
}

fn of_environment(FunctionInModule { module, function }: FunctionInModule) -> Option<String> {
    let is_foreign = |value: &Value| {
        let ty = module.types.scalar(module.type_of(*value));
        module.types.address_space(ty).is_some_and(|space| space != 0)
            || module.types.float_kind(ty) == Some(liftlab_ir::FloatKind::PpcFp128)
    };
    let attributes = module.attributes(module.function(function).attributes.function);
    let is_special = |attribute: &Attribute| match attribute.value {
        AttributeValue::Quoted { key, .. } => module.text(key).starts_with("denormal"),
        _ if attribute.name == "null_pointer_is_valid" => {
            module.body(function).any(|inst| module.flags(inst).contains(Flags::INBOUNDS))
        }
        _ => ["strictfp", "vscale_range"].contains(&attribute.name),
    };
    let is_unusual = attributes.iter().any(is_special)
        || module.body(function).flat_map(|inst| module.operands(inst)).any(is_foreign);
    is_unusual.then(|| "the interpreter has other rules for null or for floats than this function".to_owned())
}
