//! Making instructions. Where the operands are constants, the result may be a constant, and nothing is made.

use smallvec::SmallVec;

use crate::module::Definition;
use crate::module::order::Slot;
use crate::{
    Access, Align, Attributes, BinaryOp, Block, CallSiteData, CastOp, Editor, Flags, FloatOp, FloatPredicate, Global,
    InputLocation, Inst, IntPredicate, Module, Op, Origin, Type, Value,
};

/// Where an instruction goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Before(Inst),
    End(Block),
}

impl Position {
    pub fn after(module: &Module, inst: Inst) -> Position {
        module.next_inst(inst).map_or(Position::End(module.block_of(inst)), Position::Before)
    }

    /// Just after a block's phis, where another phi may go too.
    pub fn after_phis(module: &Module, block: Block) -> Position {
        module.first_non_phi(block).map_or(Position::End(block), Position::Before)
    }

    /// Before everything in a block.
    pub fn start(module: &Module, block: Block) -> Position {
        module.insts(block).next().map_or(Position::End(block), Position::Before)
    }

    pub(super) fn slot(self, module: &Module) -> Slot<Inst, Block> {
        match self {
            Position::Before(inst) => (module.block_of(inst), Some(inst)),
            Position::End(block) => (block, None),
        }
    }
}

impl Editor {
    /// A builder whose instructions serve the same part of the user's program as their neighbour.
    #[inline]
    pub fn at(&mut self, position: Position) -> Builder<'_> {
        let neighbour = match position {
            Position::Before(inst) => Some(inst),
            Position::End(block) => self.last_inst(block),
        };
        let source = Source::Neighbour(neighbour);
        Builder { edit: self, position, source, place: None, name: String::new(), flags: Flags::empty() }
    }

    #[inline]
    pub fn before(&mut self, inst: Inst) -> Builder<'_> {
        self.at(Position::Before(inst))
    }

    #[inline]
    pub fn at_end(&mut self, block: Block) -> Builder<'_> {
        self.at(Position::End(block))
    }
}

/// Makes instructions one after another at a position: `edit.before(inst).named("next").add(i, one)`.
pub struct Builder<'a> {
    pub edit: &'a mut Editor,
    position: Position,
    source: Source,
    /// In place of the source's.
    place: Option<InputLocation>,
    name: String,
    flags: Flags,
}

/// What decides the origin of a builder's instructions. It is looked up late, since many builders make none.
#[derive(Clone, Copy)]
enum Source {
    Neighbour(Option<Inst>),
    Parent(Inst),
}

macro_rules! binary_shorthands {
    ($($name:ident $op:ident),*) => {$(
        pub fn $name(&mut self, a: Value, b: Value) -> Value {
            self.binary(BinaryOp::$op, a, b)
        }
    )*};
}

impl Builder<'_> {
    /// Names the next instruction.
    pub fn named(&mut self, name: impl Into<String>) -> &mut Self {
        self.name = name.into();
        self
    }

    /// Gives the next instruction flags.
    pub fn with_flags(&mut self, flags: Flags) -> &mut Self {
        self.flags = flags;
        self
    }

    /// Records `parent` as what the following instructions come from.
    #[inline]
    pub fn derived_from(&mut self, parent: Inst) -> &mut Self {
        (self.source, self.place) = (Source::Parent(parent), None);
        self
    }

    /// Records the guest address or source line behind the following instructions.
    #[inline]
    pub fn for_place(&mut self, place: InputLocation) -> &mut Self {
        self.place = Some(place);
        self
    }

    pub fn move_to(&mut self, position: Position) -> &mut Self {
        self.position = position;
        self
    }

    fn origin(&self) -> Origin {
        match self.source {
            Source::Neighbour(neighbour) => {
                let place = self.place.or_else(|| Some(self.edit.origin(neighbour?).place));
                Origin { place: place.unwrap_or_default(), ..Origin::default() }
            }
            Source::Parent(parent) => {
                let origin = self.edit.origin(parent);
                Origin { parent: Some(parent), copy: 0, place: self.place.unwrap_or(origin.place), ..origin }
            }
        }
    }

    /// Makes any instruction, without folding.
    pub fn inst(&mut self, op: Op, ty: Type, operands: &[Value]) -> Inst {
        let definition = Definition::new(op, ty, std::mem::take(&mut self.flags));
        let inst = self.edit.create(self.position, definition, operands, &self.name, self.origin());
        self.name.clear();
        inst
    }

    /// Makes any instruction, unless it folds.
    #[inline]
    pub fn value(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let Some(folded) = self.edit.fold(op, self.flags, ty, operands) else {
            return self.inst(op, ty, operands).into();
        };
        self.name.clear();
        self.flags = Flags::empty();
        folded
    }

    #[inline]
    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.value(Op::Binary(op), self.edit.type_of(a), &[a, b])
    }

    binary_shorthands!(add Add, sub Sub, mul Mul, and And, or Or, xor Xor, shl Shl, lshr LShr, ashr AShr);

    /// An operation between a scalar integer and a constant.
    pub fn binary_with(&mut self, op: BinaryOp, a: Value, constant: i64) -> Value {
        let b = self.edit.int(self.edit.type_of(a), constant);
        self.binary(op, a, b)
    }

    pub fn float(&mut self, op: FloatOp, a: Value, b: Value) -> Value {
        self.value(Op::Float(op), self.edit.type_of(a), &[a, b])
    }

    pub fn icmp(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        self.compare(Op::ICmp(predicate), a, b)
    }

    /// A comparison between a scalar integer and a constant.
    pub fn icmp_with(&mut self, predicate: IntPredicate, a: Value, constant: i64) -> Value {
        let b = self.edit.int(self.edit.type_of(a), constant);
        self.icmp(predicate, a, b)
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, a: Value, b: Value) -> Value {
        self.compare(Op::FCmp(predicate), a, b)
    }

    fn compare(&mut self, op: Op, a: Value, b: Value) -> Value {
        let shape = self.edit.type_of(a);
        let ty = self.edit.module.types.shaped_like(shape, Type::I1);
        self.value(op, ty, &[a, b])
    }

    /// A cast, or the value itself if it has the type already.
    #[inline]
    pub fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        self.value(Op::Cast(op), to, &[value])
    }

    /// Truncates or extends an integer as needed.
    #[inline]
    pub fn resize(&mut self, value: Value, to: Type, signed: bool) -> Value {
        if self.edit.type_of(value) == to {
            return self.cast(CastOp::ZExt, value, to);
        }
        let types = &self.edit.types;
        let narrows = types.bit_size(self.edit.type_of(value)) > types.bit_size(to);
        let extension = if signed { CastOp::SExt } else { CastOp::ZExt };
        self.cast(if narrows { CastOp::Trunc } else { extension }, value, to)
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.value(Op::Select, self.edit.type_of(yes), &[condition, yes, no])
    }

    pub fn freeze(&mut self, value: Value) -> Value {
        self.value(Op::Freeze, self.edit.type_of(value), &[value])
    }

    /// A phi, to which [`Editor::add_incoming`] can add more entries.
    pub fn phi(&mut self, ty: Type, entries: &[(Value, Block)]) -> Inst {
        let operands: SmallVec<[Value; 8]> = entries.iter().flat_map(|&(value, from)| [value, from.into()]).collect();
        self.inst(Op::Phi, ty, &operands)
    }

    pub fn alloca(&mut self, allocated: Type, align: Align) -> Inst {
        self.inst(Op::Alloca { allocated, align }, Type::PTR, &[])
    }

    #[inline]
    pub fn load(&mut self, ty: Type, pointer: Value, align: Align) -> Value {
        self.inst(Op::Load(Access::plain(align)), ty, &[pointer]).into()
    }

    #[inline]
    pub fn store(&mut self, value: Value, pointer: Value, align: Align) -> Inst {
        self.inst(Op::Store(Access::plain(align)), Type::VOID, &[value, pointer])
    }

    /// A `getelementptr` with scalar indices.
    pub fn gep(&mut self, source: Type, pointer: Value, indices: &[Value]) -> Value {
        let operands: SmallVec<[Value; 4]> = [pointer].into_iter().chain(indices.iter().copied()).collect();
        self.value(Op::Gep(source), self.edit.type_of(pointer), &operands)
    }

    /// One member of a struct or array.
    pub fn extract_value(&mut self, aggregate: Value, index: u32) -> Value {
        let member = self.edit.types.member(self.edit.type_of(aggregate), index.into());
        let index = self.edit.int(Type::I32, index.into());
        self.value(Op::ExtractValue, member.expect("the aggregate has that member"), &[aggregate, index])
    }

    pub fn insert_value(&mut self, aggregate: Value, member: Value, index: u32) -> Value {
        let index = self.edit.int(Type::I32, index.into());
        self.value(Op::InsertValue, self.edit.type_of(aggregate), &[aggregate, member, index])
    }

    /// A direct call, with the function's convention and the attributes of its result and parameters.
    pub fn call(&mut self, function: Global, arguments: &[Value]) -> Inst {
        let (signature, callee) = (self.edit.global(function).ty, self.edit.function(function));
        let mut attributes = Attributes { function: Default::default(), ..callee.attributes.clone() };
        attributes.params.resize(arguments.len(), Default::default());
        let site = CallSiteData { signature, convention: callee.convention, attributes, bundles: Vec::new() };
        self.call_with(site, function.into(), arguments)
    }

    /// A call through any pointer, in the C convention and without attributes.
    pub fn call_pointer(&mut self, signature: Type, callee: Value, arguments: &[Value]) -> Inst {
        let attributes = Attributes::none(arguments.len());
        self.call_with(CallSiteData { signature, convention: None, attributes, bundles: Vec::new() }, callee, arguments)
    }

    fn call_with(&mut self, site: CallSiteData, callee: Value, arguments: &[Value]) -> Inst {
        let result = self.edit.types.signature(site.signature).expect("a signature is a function type").0;
        let operands: SmallVec<[Value; 8]> = [callee].into_iter().chain(arguments.iter().copied()).collect();
        let site = self.edit.make_call_site(site);
        self.inst(Op::Call(site), result, &operands)
    }

    pub fn br(&mut self, target: Block) -> Inst {
        self.inst(Op::Br, Type::VOID, &[target.into()])
    }

    pub fn cond_br(&mut self, condition: Value, yes: Block, no: Block) -> Inst {
        self.inst(Op::CondBr, Type::VOID, &[condition, yes.into(), no.into()])
    }

    pub fn switch(&mut self, value: Value, default: Block, cases: &[(Value, Block)]) -> Inst {
        let entries = [(value, default)].into_iter().chain(cases.iter().copied());
        let operands: Vec<Value> = entries.flat_map(|(value, block)| [value, block.into()]).collect();
        self.inst(Op::Switch, Type::VOID, &operands)
    }

    pub fn ret(&mut self, value: Option<Value>) -> Inst {
        self.inst(Op::Ret, Type::VOID, value.as_slice())
    }

    pub fn unreachable(&mut self) -> Inst {
        self.inst(Op::Unreachable, Type::VOID, &[])
    }
}
