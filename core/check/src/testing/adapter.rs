//! Gives the source the target's signatures, as an interface says, so that both can be run on the same inputs.

use liftlab_certificate::{Convention, Interface, Location};
use liftlab_ir::meaning::Scalar as Kind;
use liftlab_ir::{
    Align, BinaryOp, Builder, CastOp, Editor, Global, GlobalData, Inst, Linkage, Module, Op, Set, Type, TypeData,
    Value, referenced_globals,
};

use super::wrapping::{extra_types, is_variadic, with_fixed_parameters};
use crate::symbolic::{FunctionInModule, Result, Unmodelled};

/// The bytes of the source's stack below the stack pointer, and above it.
const STACK: [i64; 2] = [1 << 16, 1 << 10];
/// No register that is added is larger.
const REGISTER_BYTES: u64 = 64;

/// The source's module, and a function in it with the target's signature, as [`with_fixed_parameters`] leaves that.
pub(crate) fn adapt([source, target]: [FunctionInModule; 2], interface: &Interface) -> Result<(Module, Global)> {
    let (mut edit, new) = (Editor::new(source.module.clone()), target.module);
    let unobserved: Set<Global> =
        interface.unobserved.iter().filter_map(|name| source.module.find_global(name)).collect();
    let in_reach = referenced_globals(source.module, &[source.function]);
    for function in in_reach.into_iter().filter(|&function| source.module.has_body(function)) {
        let name = source.module.show(function);
        let counterpart = new.find_global(&name).filter(|&found| new.has_body(found));
        if counterpart.is_some_and(|function| is_variadic(FunctionInModule { module: new, function }))
            && !is_variadic(FunctionInModule { module: source.module, function })
        {
            return Err(Unmodelled(format!("{name} becomes variadic, which an interface cannot describe")));
        }
        let is_unobserved = |&inst: &Inst| {
            let callee = source.module.as_call(inst).and_then(|call| call.function());
            let is_plain = matches!(source.module.op(inst), Op::Call(_)) && !source.module.is_used(inst);
            is_plain && callee.is_some_and(|callee| unobserved.contains(&callee) && !source.module.has_body(callee))
        };
        source.module.body(function).filter(is_unobserved).for_each(|call| edit.erase(call));
        // A callee with a body is run, and a run that calls through a pointer does not count.
        let is_run = |callee: &String| {
            interface.indirect_call.as_ref() == Some(callee)
                || source.module.find_global(callee).is_some_and(|callee| source.module.has_body(callee))
        };
        let is_adapted = |it: &&Convention| it.caller.as_ref() == Some(&name) && !is_run(&it.function);
        let conventions: Vec<&Convention> = interface.functions.iter().filter(is_adapted).collect();
        for (index, convention) in conventions.iter().enumerate() {
            let earlier = conventions[..index].iter().filter(|other| other.function == convention.function).count();
            let find = |module: &Module, caller: Global| {
                let callee = module.find_global(&convention.function).map(Value::Global);
                let is_it =
                    |&inst: &Inst| matches!(module.op(inst), Op::Call(_)) && callee == Some(module.operands(inst)[0]);
                module.body(caller).filter(is_it).nth(earlier)
            };
            let calls = find(source.module, function).zip(counterpart.and_then(|caller| find(new, caller)));
            let adapted = calls.and_then(|(old, like)| adapt_call(&mut edit, interface, convention, old, new, like));
            adapted.ok_or_else(|| misfit(&convention.function))?;
        }
    }
    let name = source.module.show(source.function);
    let own = interface.functions.iter().find(|convention| convention.function == name && convention.caller.is_none());
    let function = match own {
        Some(convention) => {
            wrap(&mut edit, interface, convention, source.function, target).ok_or_else(|| misfit(&name))?
        }
        None => source.function,
    };
    liftlab_ir::verify(&edit).map_err(|_| misfit(&name))?;
    let adapted = FunctionInModule { module: &edit, function };
    let fixed = if is_variadic(target) { with_fixed_parameters(adapted) } else { None };
    Ok(fixed.unwrap_or_else(|| (edit.into_module(), function)))
}

fn misfit(function: &str) -> Unmodelled {
    Unmodelled(format!("what the interface says of {function} does not fit the two modules"))
}

/// A function of the target's type that puts its arguments in their places, and calls the source.
fn wrap(
    edit: &mut Editor,
    interface: &Interface,
    convention: &Convention,
    inner: Global,
    target: FunctionInModule,
) -> Option<Global> {
    let (new, parameters) = (target.module, target.module.args(target.function));
    let mut ty = import(edit, new, new.global(target.function).ty)?;
    if is_variadic(target) {
        let extra = extra_types(edit);
        let (result, types, _) = edit.types.signature(ty)?;
        ty = edit.function_type(result, &[types, &extra].concat());
    }
    let names: Vec<&str> = parameters.iter().map(|&arg| new.name_text(arg)).collect();
    let outer = edit.add_function("adapted", ty, &names);
    let (entry, values, result) =
        (edit.add_block(outer, None, "entry"), edit.args(outer).to_vec(), edit.result_type(outer));
    let own_types: Vec<Type> = edit.args(inner).iter().map(|&arg| edit.type_of(arg)).collect();
    let mut mover = Mover { build: edit.at_end(entry), interface };
    mover.prepare()?;
    let mut arguments = Vec::new();
    for (location, value) in convention.arguments.iter().zip(values.iter().copied()) {
        match location {
            Location::Own => arguments.push(mover.convert(value.into(), *own_types.get(arguments.len())?)?),
            _ => mover.write(location, value.into())?,
        }
    }
    if convention.arguments.len() != parameters.len() || arguments.len() != own_types.len() {
        return None;
    }
    arguments.extend(values[parameters.len()..].iter().map(|&extra| Value::from(extra)));
    let own = mover.build.call(inner, &arguments).into();
    let (own, types) = (mover.members(own), members(mover.build.edit, result));
    let member = |(index, (location, &ty)): (usize, (&Location, &Type))| match location {
        Location::Own => mover.convert(*own.get(index)?, ty),
        _ => mover.read(location, ty),
    };
    let values: Vec<Value> = convention.results.iter().zip(&types).enumerate().map(member).collect::<Option<_>>()?;
    let whole = match values[..] {
        _ if convention.results.len() != types.len() => return None,
        [] => None,
        [only] if is_single(mover.build.edit, result) => Some(only),
        _ => {
            let empty = mover.build.edit.poison(result);
            Some(values.iter().zip(0..).fold(empty, |whole, (&value, at)| mover.build.insert_value(whole, value, at)))
        }
    };
    mover.build.ret(whole);
    Some(outer)
}

/// Makes a call of the source pass and receive what the target's call `like` does.
fn adapt_call(
    edit: &mut Editor,
    interface: &Interface,
    convention: &Convention,
    old: Inst,
    new: &Module,
    like: Inst,
) -> Option<()> {
    let (call, callee) = (new.as_call(like)?, edit.operands(old)[0].as_global()?);
    if edit.has_body(callee) || edit.is_used(old) || call.arguments.len() != convention.arguments.len() {
        return None;
    }
    edit.global(callee).as_function()?;
    let declared = import(edit, new, new.global(call.callee.as_global()?).ty)?;
    if edit.global(callee).ty != declared {
        edit.types.signature(declared)?;
        edit.set_signature(callee, declared, &[]);
    }
    let signature = import(edit, new, call.site.signature)?;
    let types: Vec<Type> =
        call.arguments.iter().map(|&value| import(edit, new, new.type_of(value))).collect::<Option<_>>()?;
    let mut mover = Mover { build: edit.before(old), interface };
    let arguments: Vec<Value> =
        convention.arguments.iter().zip(types).map(|(location, ty)| mover.read(location, ty)).collect::<Option<_>>()?;
    let result = mover.build.call_pointer(signature, callee.into(), &arguments).into();
    for (location, value) in convention.results.iter().zip(mover.members(result)) {
        mover.write(location, value)?;
    }
    edit.erase(old);
    Some(())
}

/// A type of another module. The reader limits how deep types nest.
fn import(edit: &mut Editor, module: &Module, ty: Type) -> Option<Type> {
    let mut all = |types: &[Type]| types.iter().map(|&ty| import(edit, module, ty)).collect::<Option<Vec<Type>>>();
    let data = match module.types[ty].clone() {
        TypeData::Struct { fields, packed } => TypeData::Struct { fields: all(&fields)?.into(), packed },
        TypeData::Function { result, params, variadic } => {
            TypeData::Function { result: all(&[result])?[0], params: all(&params)?.into(), variadic }
        }
        TypeData::Vector { element, length, scalable } => {
            TypeData::Vector { element: all(&[element])?[0], length, scalable }
        }
        data if ty == Type::VOID || Kind::of(&module.types, ty).is_some() => data,
        _ => return None,
    };
    Some(edit.make_type(data))
}

fn is_single(module: &Module, ty: Type) -> bool {
    module.types.fields(ty).is_none()
}

fn members(module: &Module, ty: Type) -> Vec<Type> {
    module.types.fields(ty).map_or_else(|| (ty != Type::VOID).then_some(ty).into_iter().collect(), <[Type]>::to_vec)
}

/// Moves values to and from their places in the source.
struct Mover<'a> {
    build: Builder<'a>,
    interface: &'a Interface,
}

impl Mover<'_> {
    fn word(&mut self) -> Type {
        self.build.edit.int_type(self.build.edit.layout().pointer_bits(0))
    }

    fn members(&mut self, value: Value) -> Vec<Value> {
        let ty = self.build.edit.type_of(value);
        let count = members(self.build.edit, ty).len() as u32;
        match is_single(self.build.edit, ty) {
            true => vec![value; count as usize],
            false => (0..count).map(|index| self.build.extract_value(value, index)).collect(),
        }
    }

    /// Sets up a stack of zeros, and the variables with fixed values.
    fn prepare(&mut self) -> Option<()> {
        let (word, interface) = (self.word(), self.interface);
        for (name, number) in &interface.presets {
            let value = self.build.edit.int(word, *number as i64);
            self.write(&Location::Global(name.clone(), 0), value)?;
        }
        let Some(name) = &interface.stack_pointer else { return Some(()) };
        let (edit, size) = (&mut *self.build.edit, STACK[0] + STACK[1]);
        let array = edit.make_type(TypeData::Array { element: Type::I8, length: size as u64 });
        let signature = edit.function_type(Type::VOID, &[Type::PTR, Type::I8, word, Type::I1]);
        let fill = edit.declare(&format!("llvm.memset.p0.{}", edit.show_type(word)), signature);
        let (zero, size, no) = (edit.zero(Type::I8), edit.int(word, size), edit.bool(false));
        let stack = self.build.alloca(array, Align::new(64)?).into();
        self.build.call_pointer(signature, fill.into(), &[stack, zero, size, no]);
        let bottom = self.build.cast(CastOp::PtrToInt, stack, word);
        let top = self.build.binary_with(BinaryOp::Add, bottom, STACK[0]);
        self.write(&Location::Global(name.clone(), 0), top)
    }

    /// A pointer to a place, and the type in which it keeps a value of the type `ty`. A register that the source
    /// only passes on is missing from its module, and is added.
    fn locate(&mut self, location: &Location, ty: Type) -> Option<(Value, Type)> {
        let word = self.word();
        let address = match location {
            Location::Own | Location::Halves(_) => return None,
            Location::Global(name, offset) => {
                let global = self.build.edit.find_global(name).unwrap_or_else(|| self.add_register(name, *offset, ty));
                let (own, distance) = (self.build.edit.global(global).ty, self.build.edit.int(word, *offset as i64));
                let is_whole = *offset == 0 && Kind::of(&self.build.edit.types, own).is_some();
                return Some((self.build.gep(Type::I8, global.into(), &[distance]), if is_whole { own } else { ty }));
            }
            Location::Stack(offset) => {
                let stack_pointer = self.read(&Location::Global(self.interface.stack_pointer.clone()?, 0), word)?;
                self.build.binary_with(BinaryOp::Add, stack_pointer, *offset)
            }
            Location::Address(address) => self.build.edit.int(word, *address as i64),
        };
        let is_wide = self.build.edit.types.store_size(ty) > self.build.edit.types.store_size(word);
        Some((self.build.cast(CastOp::IntToPtr, address, Type::PTR), if is_wide { ty } else { word }))
    }

    /// An integer of a word, or as much more as a value at this offset needs.
    fn add_register(&mut self, name: &str, offset: u64, ty: Type) -> Global {
        let edit = &mut *self.build.edit;
        let bits = 8 * offset.saturating_add(edit.types.store_size(ty)).min(REGISTER_BYTES) as u32;
        let ty = edit.int_type(bits.max(edit.layout().pointer_bits(0)));
        let zero = edit.zero(ty);
        let register = edit.add_global(name.trim_start_matches('@'), GlobalData::variable(ty, Some(zero), false));
        edit.update_global(register, |data| data.linkage = Linkage::Internal);
        register
    }

    /// The integer type that is as wide as a type, the one that is half as wide, and that width.
    fn halves(&mut self, ty: Type) -> Option<(Type, Type, i64)> {
        let bits =
            self.build.edit.types.bit_size(ty).filter(|bits| (16..=1024).contains(bits) && bits % 16 == 0)? as u32;
        Some((self.build.edit.int_type(bits), self.build.edit.int_type(bits / 2), i64::from(bits / 2)))
    }

    fn read(&mut self, location: &Location, ty: Type) -> Option<Value> {
        if let Location::Halves(places) = location {
            let (whole, half, width) = self.halves(ty)?;
            let [low, high] = [self.read(&places[0], half)?, self.read(&places[1], half)?];
            let [low, high] = [low, high].map(|part| self.build.resize(part, whole, false));
            let high = self.build.binary_with(BinaryOp::Shl, high, width);
            let bits = self.build.or(low, high);
            return Some(self.build.cast(CastOp::BitCast, bits, ty));
        }
        let (pointer, kept) = self.locate(location, ty)?;
        let value = self.build.load(kept, pointer, Align::ONE);
        self.convert(value, ty)
    }

    fn write(&mut self, location: &Location, value: Value) -> Option<()> {
        if let Location::Halves(places) = location {
            let (whole, half, width) = self.halves(self.build.edit.type_of(value))?;
            let bits = self.build.cast(CastOp::BitCast, value, whole);
            let high = self.build.binary_with(BinaryOp::LShr, bits, width);
            let [low, high] = [bits, high].map(|part| self.build.resize(part, half, false));
            return self.write(&places[0], low).and(self.write(&places[1], high));
        }
        let (pointer, kept) = self.locate(location, self.build.edit.type_of(value))?;
        let value = self.convert(value, kept)?;
        self.build.store(value, pointer, Align::ONE);
        Some(())
    }

    /// The value of another type that has the same low bits.
    fn convert(&mut self, value: Value, to: Type) -> Option<Value> {
        let (from, build) = (self.build.edit.type_of(value), &mut self.build);
        if from == to {
            return Some(value);
        }
        let kinds = [Kind::of(&build.edit.types, from)?, Kind::of(&build.edit.types, to)?];
        let [from_bits, to_bits] = kinds.map(|kind| build.edit.int_type(kind.width()));
        let recast = |build: &mut Builder, value, to: Type| match build.edit.type_of(value) {
            from if from == to => value,
            Type::PTR => build.cast(CastOp::PtrToInt, value, to),
            _ => build.cast(if to == Type::PTR { CastOp::IntToPtr } else { CastOp::BitCast }, value, to),
        };
        let bits = recast(build, value, from_bits);
        let mut bits = build.resize(bits, to_bits, from == from_bits);
        if from == Type::FLOAT && kinds[1].width() == 64 {
            bits = build.binary_with(BinaryOp::Or, bits, i64::from(self.interface.single_upper_half) << 32);
        }
        Some(recast(build, bits, to))
    }
}
