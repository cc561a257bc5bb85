//! The editor: the one way to change a module.
//!
//! Edits do what they are told and leave the rest to the caller, so the IR may be invalid between two of them.

mod append;
mod blocks;
mod builder;
mod change;
mod compact;
mod fold;
mod globals;
mod instructions;
mod journal;
mod names;
mod watch;

use std::ops::Deref;

pub use self::append::Cursor;
pub use self::builder::{Builder, Position};
pub use self::compact::Mark;
use self::journal::Journal;
pub use self::journal::{Checkpoint, Patch};
pub use self::watch::Affected;
use crate::{
    Attribute, AttributeSet, Block, CallSite, CallSiteData, ConstData, Int, Module, Name, StepId, Symbol, Type,
    TypeData, Value,
};

/// Owns a module, and journals every change to it. It dereferences to the module for reading.
pub struct Editor {
    module: Module,
    journal: Journal,
    /// What the edits affect, while someone wants to know.
    affected: Option<Affected>,
    edit_count: u64,
    step: StepId,
    /// For each step, how many instructions it has made.
    step_sizes: Vec<u64>,
}

impl Deref for Editor {
    type Target = Module;

    #[inline]
    fn deref(&self) -> &Module {
        &self.module
    }
}

impl Editor {
    pub fn new(module: Module) -> Self {
        Self {
            module,
            journal: Journal::default(),
            affected: None,
            edit_count: 0,
            step: StepId::INPUT,
            step_sizes: vec![0],
        }
    }

    pub fn module(&self) -> &Module {
        &self.module
    }

    pub fn into_module(self) -> Module {
        self.module
    }

    /// Makes room for about so many more instructions and constants, which spares the tables from growing in steps.
    pub fn reserve(&mut self, insts: usize, constants: usize) {
        self.module.insts.reserve(insts);
        self.module.inst_order.reserve(insts);
        self.module.operands.reserve(insts);
        self.module.origins.reserve(insts);
        self.module.constants.reserve(constants);
    }

    /// Starts a new step, which the instructions made from now on have as their origin.
    pub fn begin_step(&mut self) -> StepId {
        self.step = StepId(self.step_sizes.len() as u32);
        self.step_sizes.push(0);
        self.step
    }

    /// Goes on with a step that was begun earlier.
    pub fn resume_step(&mut self, step: StepId) {
        self.step = step;
    }

    pub fn current_step(&self) -> StepId {
        self.step
    }

    /// How many instructions the current step has made, which [`limits::STEP_INSTRUCTIONS`] bounds.
    ///
    /// [`limits::STEP_INSTRUCTIONS`]: crate::limits::STEP_INSTRUCTIONS
    pub fn made_in_step(&self) -> u64 {
        self.step_sizes[self.step.0 as usize]
    }
}

/// Making types, constants and the like. That alone does not change the program, so it is not journalled.
impl Editor {
    pub fn make_symbol(&mut self, text: &str) -> Symbol {
        self.module.symbols.intern_text(text)
    }

    pub fn make_type(&mut self, data: TypeData) -> Type {
        self.module.types.intern(data)
    }

    /// A struct that is printed by its name. If the name is taken, it gets a suffix.
    pub fn make_named_struct(&mut self, name: &str, fields: &[Type], packed: bool) -> Type {
        let body = self.make_type(TypeData::Struct { fields: fields.into(), packed });
        let mut symbol = self.make_symbol(name);
        let mut suffix = self.types.bodies.len();
        loop {
            let named = self.make_type(TypeData::Named(Name::Text(symbol)));
            if !self.types.bodies.contains_key(&named) {
                self.module.types.bodies.insert(named, Some(body));
                return named;
            }
            symbol = self.make_symbol(&format!("{name}.{suffix}"));
            suffix += 1;
        }
    }

    #[inline]
    pub fn int_type(&mut self, width: u32) -> Type {
        match width {
            1 => Type::I1,
            8 => Type::I8,
            32 => Type::I32,
            64 => Type::I64,
            _ => self.make_type(TypeData::Int(width)),
        }
    }

    /// The type of a function with a fixed number of parameters.
    pub fn function_type(&mut self, result: Type, params: &[Type]) -> Type {
        self.make_type(TypeData::Function { result, params: params.into(), variadic: false })
    }

    pub fn make_constant(&mut self, ty: Type, data: ConstData) -> Value {
        self.module.intern_constant(ty, data)
    }

    /// The integer constant of a value's own width.
    pub fn make_int(&mut self, value: Int) -> Value {
        let ty = self.int_type(value.width());
        self.module.constants.intern_int(ty, value).into()
    }

    /// `value`, truncated or sign-extended to a scalar integer type.
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        let width = self.types.int_width(ty).expect("an integer constant has an integer type");
        self.module.constants.intern_int(ty, Int::signed(width, value)).into()
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.int(Type::I1, value.into())
    }

    /// Zero, `null` or `zeroinitializer`.
    pub fn zero(&mut self, ty: Type) -> Value {
        match self.types.int_width(ty) {
            Some(..=64) => self.int(ty, 0),
            _ => self.make_constant(ty, ConstData::Zero),
        }
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.make_constant(ty, ConstData::Undef)
    }

    pub fn poison(&mut self, ty: Type) -> Value {
        self.make_constant(ty, ConstData::Poison)
    }

    /// The address of a block, which from now on counts as taken.
    pub fn block_address(&mut self, block: Block) -> Value {
        let function = self.function_of(block).expect("the block has not been erased");
        self.module.addressed_blocks.insert(block);
        self.make_constant(Type::PTR, ConstData::BlockAddress(function, block))
    }

    pub fn make_attributes(&mut self, attributes: &[Attribute]) -> AttributeSet {
        self.module.attribute_sets.intern_list(attributes)
    }

    /// `set` with one more attribute, in place of any of the same name.
    pub fn with_attribute(&mut self, set: AttributeSet, attribute: Attribute) -> AttributeSet {
        let mut list = self.attributes(set).to_vec();
        list.retain(|old| old.name != attribute.name || old.name.is_empty());
        list.push(attribute);
        self.make_attributes(&list)
    }

    pub fn without_attributes(&mut self, set: AttributeSet, names: &[&str]) -> AttributeSet {
        let mut list = self.attributes(set).to_vec();
        list.retain(|old| !names.contains(&old.name));
        self.make_attributes(&list)
    }

    pub fn make_call_site(&mut self, data: CallSiteData) -> CallSite {
        self.module.call_sites.intern(data)
    }
}
