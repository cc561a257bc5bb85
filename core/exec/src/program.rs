//! What all runs of a module share: the addresses of its globals, and its functions as they are decoded.

use std::cell::{OnceCell, RefCell};

use cranelift_entity::SecondaryMap;
use liftlab_ir::meaning::Scalar;
use liftlab_ir::{
    AttributeSet, AttributeValue, Attributes, Global, GlobalKind, Linkage, Map, Module, Type, TypeData, limits,
};

use crate::code::{self, Code};
use crate::contract::Contract;
use crate::engine::Builtin;
use crate::library::{self, Routine};
use crate::memory::Status;
use crate::variadic::Convention;
use crate::{Memory, Owner, Pointer, Result, Stop};

/// An index into a program's table of functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FunctionId(u32);

/// A parameter, an argument or a result.
#[derive(Clone)]
pub(crate) struct Param {
    pub ty: Type,
    pub words: usize,
    pub contract: Contract,
    /// The size and alignment of what is copied for `byval`.
    pub by_value: Option<(u64, u64)>,
}

/// What a function, or a call of one, says of how it is called.
pub(crate) struct Interface {
    pub signature: Type,
    /// For a call, these include the variadic arguments.
    pub params: Vec<Param>,
    pub result: Param,
    pub is_variadic: bool,
    pub never_returns: bool,
    pub never_unwinds: bool,
}

pub(crate) enum Body {
    Code(Box<Code>),
    Intrinsic(Builtin),
    Library(Routine),
    Unknown,
}

pub(crate) struct Function {
    /// `None` for a function of the library that the module does not declare.
    pub global: Option<Global>,
    pub interface: Interface,
    pub body: Body,
}

enum Source {
    Global(Global),
    Hidden(Routine),
}

pub(crate) struct Program<'m> {
    pub module: &'m Module,
    pub addresses: SecondaryMap<Global, Pointer>,
    /// The addresses of [`library::HIDDEN`].
    pub hidden: Vec<Pointer>,
    pub convention: Convention,
    functions: Vec<(Source, OnceCell<Result<Function>>)>,
    word_counts: RefCell<Map<Type, u64>>,
    /// How many of the module's globals are in memory.
    loaded: usize,
}

/// A program without its module.
pub(crate) struct Tables {
    addresses: SecondaryMap<Global, Pointer>,
    hidden: Vec<Pointer>,
    functions: Vec<(Source, OnceCell<Result<Function>>)>,
    loaded: usize,
}

impl<'m> Program<'m> {
    /// Puts a module's globals into memory.
    pub fn load(module: &'m Module, memory: &mut Memory) -> Result<Self> {
        let pointer_bits = module.layout().pointer_bits(0);
        if pointer_bits > 64 {
            return Err(Stop::unsupported(format!("pointers have {pointer_bits} bits, and at most 64 can be run")));
        }
        let (addresses, hidden, functions, loaded) = Default::default();
        Self::extend(Tables { addresses, hidden, functions, loaded }, module, memory)
    }

    /// Takes up a module again, which may have gained globals at its end, and bodies for its declarations.
    pub fn extend(tables: Tables, module: &'m Module, memory: &mut Memory) -> Result<Self> {
        let Tables { addresses, hidden, mut functions, loaded } = tables;
        for (_, cell) in &mut functions {
            if matches!(cell.get(), Some(Ok(Function { body: Body::Unknown, .. }))) {
                cell.take();
            }
        }
        let (new, convention) = (&module.globals()[loaded..], Convention::of(module));
        let (word_counts, loaded) = (RefCell::default(), module.globals().len());
        let mut program = Program { module, addresses, hidden, convention, functions, word_counts, loaded };
        let naming = |global, stop: Stop| Stop { reason: format!("{}: {}", module.show(global), stop.reason), ..stop };
        for &global in new {
            program.addresses[global] = program.place(memory, global).map_err(|stop| naming(global, stop))?;
        }
        for &routine in &library::HIDDEN[program.hidden.len()..] {
            let address = program.place_function(memory, Source::Hidden(routine), 1)?;
            program.hidden.push(address);
        }
        for &global in new {
            program.fill(memory, global).map_err(|stop| naming(global, stop))?;
        }
        Ok(program)
    }

    pub fn into_tables(self) -> Tables {
        Tables { addresses: self.addresses, hidden: self.hidden, functions: self.functions, loaded: self.loaded }
    }

    fn place(&mut self, memory: &mut Memory, global: Global) -> Result<Pointer> {
        let (module, data) = (self.module, self.module.global(global));
        if data.linkage == Linkage::ExternWeak && library::find(module.name_text(global)).is_none() {
            return Ok(Pointer::NULL);
        }
        if let GlobalKind::Variable { initializer, .. } = data.kind {
            let size = module.types.alloc_size(data.ty);
            let size =
                if initializer.is_some() { size } else { size.max(library::variable_size(module.name_text(global))) };
            let align = data.align.map_or(module.types.align(data.ty).bytes().max(16), |align| align.bytes());
            return memory.allocate_static(size, 0, align, Owner::Global(global));
        }
        self.place_function(memory, Source::Global(global), 1 + module.blocks(global).count() as u64)
    }

    fn place_function(&mut self, memory: &mut Memory, source: Source, span: u64) -> Result<Pointer> {
        let (owner, align) = match source {
            Source::Global(global) => (Owner::Global(global), self.module.global(global).align),
            Source::Hidden(_) => (Owner::Library, None),
        };
        // A pointer to a C++ member function is told from a virtual one by being even.
        let address = memory.allocate_static(0, span, align.map_or(4, |align| align.bytes().max(4)), owner)?;
        memory.set_status(address, Status::Function(FunctionId(self.functions.len() as u32)));
        self.functions.push((source, OnceCell::new()));
        Ok(address)
    }

    fn fill(&self, memory: &mut Memory, global: Global) -> Result<()> {
        let GlobalKind::Variable { constant, initializer, .. } = self.module.global(global).kind else { return Ok(()) };
        let address = self.addresses[global];
        match initializer {
            Some(value) => self.initialize(memory, address, value)?,
            None if address.is_null() || library::define_variable(self, memory, global)? => {}
            None => memory.set_status(address, Status::Declared),
        }
        if constant && initializer.is_some() {
            memory.set_status(address, Status::Constant);
        }
        Ok(())
    }

    /// A function, which is decoded when it is first asked for.
    #[inline(always)]
    pub fn function(&self, id: FunctionId, memory: &Memory) -> Result<&Function> {
        let (source, cell) = &self.functions[id.0 as usize];
        cell.get_or_init(|| self.prepare(source, memory)).as_ref().map_err(Stop::clone)
    }

    /// A function that has a frame, and its code.
    #[inline(always)]
    pub fn running(&self, id: FunctionId) -> (&Function, &Code) {
        match self.functions[id.0 as usize].1.get() {
            Some(Ok(function @ Function { body: Body::Code(code), .. })) => (function, code),
            _ => unreachable!("only a decoded function gets a frame"),
        }
    }

    fn prepare(&self, source: &Source, memory: &Memory) -> Result<Function> {
        let module = self.module;
        let global = match *source {
            Source::Global(global) => global,
            Source::Hidden(routine) => {
                let interface = self.interface(Type::VOID, Type::PTR, &[Type::PTR], &Attributes::none(1))?;
                return Ok(Function { global: None, interface, body: Body::Library(routine) });
            }
        };
        let ty = module.global(global).ty;
        let (Some(data), Some((result, params, _))) = (module.global(global).as_function(), module.types.signature(ty))
        else {
            return Err(Stop::unsupported(format!(
                "{} is an ifunc, which only a loader resolves",
                module.show(global)
            )));
        };
        let name = module.name_text(global);
        let body = match name.strip_prefix("llvm.") {
            _ if module.has_body(global) => Body::Code(Box::new(code::decode(self, memory, global)?)),
            Some(intrinsic) => Builtin::named(intrinsic, params.len()).map_or(Body::Unknown, Body::Intrinsic),
            None => library::find(name).map_or(Body::Unknown, Body::Library),
        };
        Ok(Function { global: Some(global), interface: self.interface(ty, result, params, &data.attributes)?, body })
    }

    pub fn interface(
        &self,
        signature: Type,
        result: Type,
        params: &[Type],
        attributes: &Attributes,
    ) -> Result<Interface> {
        let has = |name| self.module.has_attribute(attributes.function, name);
        Ok(Interface {
            signature,
            params: params
                .iter()
                .zip(&attributes.params)
                .map(|(&ty, &set)| self.param(ty, set))
                .collect::<Result<_>>()?,
            result: self.param(result, attributes.result)?,
            is_variadic: self.module.types.signature(signature).is_some_and(|(.., variadic)| variadic),
            never_returns: has("noreturn"),
            never_unwinds: has("nounwind"),
        })
    }

    fn param(&self, ty: Type, set: AttributeSet) -> Result<Param> {
        let module = self.module;
        let mut contract = Contract::of_attributes(module, set, ty);
        let by_value = match (module.attribute(set, "byval"), module.attribute(set, "align")) {
            (Some(&AttributeValue::Type(copied)), align) => {
                // The alignment is the copy's, and says nothing of the original.
                contract = Contract::default();
                contract.noundef = true;
                let align = if let Some(&AttributeValue::Number(align)) = align {
                    align
                } else {
                    module.types.align(copied).bytes()
                };
                Some((module.types.alloc_size(copied), align))
            }
            _ => None,
        };
        Ok(Param { ty, words: self.words(ty)? as usize, contract, by_value })
    }

    /// How many words a value of a type takes.
    pub fn words(&self, ty: Type) -> Result<u32> {
        let count = u32::try_from(self.count_words(ty)).ok().filter(|&count| count <= limits::FRAME_WORDS);
        count.ok_or_else(too_many_words)
    }

    fn count_words(&self, ty: Type) -> u64 {
        let types = &self.module.types;
        if let Some(scalar) = Scalar::of(types, ty) {
            return scalar.width().div_ceil(64).into();
        }
        if let Some(&known) = self.word_counts.borrow().get(&ty) {
            return known;
        }
        let count = match types[ty] {
            TypeData::Array { element, length } => self.count_words(element).saturating_mul(length),
            TypeData::Vector { element, length, .. } => self.count_words(element) * u64::from(length),
            _ => types
                .fields(ty)
                .unwrap_or_default()
                .iter()
                .map(|&field| self.count_words(field))
                .fold(0, u64::saturating_add),
        };
        self.word_counts.borrow_mut().insert(ty, count.max(1));
        count.max(1)
    }
}

pub(crate) fn too_many_words() -> Stop {
    Stop::limit(format!("the values of a function are past the limit of {} words", limits::FRAME_WORDS))
}

/// The function that a pointer points to.
#[inline]
pub(crate) fn function_at(memory: &Memory, pointer: Pointer) -> Result<FunctionId> {
    match (memory.status(pointer), memory.extent(pointer)) {
        (Status::Function(id), Some(extent)) if extent.start.address == pointer.address => Ok(id),
        _ if pointer.is_null() => Err(Stop::undefined("call through a null pointer")),
        _ => Err(Stop::undefined(format!("call of {:#x}, where there is no function", pointer.address))),
    }
}
