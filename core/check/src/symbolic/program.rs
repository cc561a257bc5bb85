//! A function made ready to be run: its blocks in order, and its arguments and allocas given their places.

use liftlab_ir::{
    AttributeValue, Block, Call, CastOp, Flags, Global, Inst, Map, Module, Op, OrderedMap, OrderedSet, Set, Type,
    Value, referenced_globals,
};

use super::aliasing::Aliasing;
use super::flow::Flow;
use super::object::Class;
use super::promise::initialized_ranges;
use super::{Execution, Home, Lanes, Openness, Result, Scalar, State, Unguided, World, arguments, pins, unmodelled};

/// A function with a body.
#[derive(Clone, Copy)]
pub struct FunctionInModule<'m> {
    pub module: &'m Module,
    pub function: Global,
}

pub(crate) struct Program<'m> {
    pub module: &'m Module,
    pub function: Global,
    pub flow: Flow,
    /// As the caller passes them, before any attribute has had its effect.
    pub arguments: Vec<Lanes>,
    pub locals: OrderedMap<Inst, Local>,
    pub is_target: bool,
    /// The values that may depend on `undef`.
    pub open: OrderedSet<Value>,
    /// The instructions that must keep their places in the graph, in order.
    pub pinned: OrderedSet<Inst>,
    /// The fast-math flags that hold for all float operations.
    pub licences: Flags,
    pub aliasing: Aliasing,
    /// What the target `initializes`: an argument's position, and the start and the end of a range.
    pub(super) initialized: Vec<(usize, i64, i64)>,
    /// The functions whose promises count, if not all do: those that the source relies on too.
    pub(super) vouched: Option<Set<String>>,
    /// Where each reachable instruction's value is in a state: the depth of its block, and its index in that.
    slots: Map<Inst, (usize, usize)>,
}

/// An alloca.
#[derive(Clone, Copy)]
pub(crate) struct Local {
    pub pointer: Scalar,
    pub home: Home,
    /// Whether it has lifetime markers, and whether one of them starts its lifetime.
    pub is_marked: bool,
    pub starts_dormant: bool,
    /// Whether the other side has the same allocation.
    pub is_paired: bool,
}

/// What an alloca is, seen from its own side.
#[derive(Clone, Copy)]
struct Shape {
    inst: Inst,
    /// `None` if it is computed.
    size: Option<u64>,
    align: u64,
    escapes: bool,
    is_marked: bool,
    starts_dormant: bool,
}

impl<'m> Program<'m> {
    /// Prepares a source and a target of the same signature, so that they share their arguments and their allocas.
    pub fn pair(world: &mut World, subjects: [FunctionInModule<'m>; 2]) -> Result<[Program<'m>; 2]> {
        let mut arguments = arguments::arguments(world, subjects[0])?;
        let open = arguments::open_arguments(world, subjects, &mut arguments);
        let mut source = Program::new(world, subjects[0], arguments.clone())?;
        let mut target = Program::new(world, subjects[1], arguments)?;
        target.is_target = true;
        [source.aliasing, target.aliasing] = Aliasing::of([&source, &target]);
        let known = referenced_globals(source.module, &[source.function]).into_iter();
        target.vouched = Some(known.map(|global| source.module.show(global)).collect());
        target.initialized = initialized_ranges(target.module, target.function);
        source.initialized = target.initialized.clone();
        for (program, subject) in [&mut source, &mut target].into_iter().zip(subjects) {
            let args = subject.module.args(subject.function);
            let openness = Openness::of(subject, open.iter().map(|&index| args[index].into()));
            arguments::open_memory(world, &openness);
            program.open = openness.values;
        }
        let (mut olds, mut homes) = (source.shapes()?, 0);
        for new in target.shapes()? {
            let old = partner(&source, &olds, &target, &new).map(|index| olds.remove(index));
            let local = place_local(world, &new, old.as_ref(), &mut homes)?;
            target.locals.insert(new.inst, local);
            source.locals.extend(old.map(|old| (old.inst, Local { starts_dormant: old.starts_dormant, ..local })));
        }
        for old in olds {
            source.locals.insert(old.inst, place_local(world, &old, None, &mut homes)?);
        }
        world.settle_objects();
        Ok([source, target])
    }

    /// Prepares a function for a closed world, where its arguments and allocas are new in each call.
    pub fn alone(world: &mut World, subject: FunctionInModule<'m>) -> Result<Self> {
        Program::new(world, subject, Vec::new())
    }

    fn new(
        world: &mut World,
        FunctionInModule { module, function }: FunctionInModule<'m>,
        arguments: Vec<Lanes>,
    ) -> Result<Self> {
        if !world.features.is_closed {
            header_obstacle(FunctionInModule { module, function })?;
        }
        let flow = Flow::new(world, module, function)?;
        let (mut slots, mut pinned) = (Map::default(), OrderedSet::default());
        for &block in &flow.order {
            let depth = flow.dominators.depth(block) - flow.dominators.depth(flow.order[0]);
            for (index, inst) in module.insts(block).enumerate() {
                slots.insert(inst, (depth as usize, index));
                if !pins(module, inst).is_empty() {
                    pinned.insert(inst);
                }
                let is_direct = |call: Call| call.function().is_some();
                let operands =
                    module.operands(inst).iter().skip(usize::from(module.as_call(inst).is_some_and(is_direct)));
                for global in operands.filter_map(|operand| operand.as_global()) {
                    world.global(module, global)?;
                }
            }
        }
        Ok(Program {
            module,
            function,
            flow,
            arguments,
            locals: OrderedMap::default(),
            is_target: false,
            open: OrderedSet::default(),
            pinned,
            licences: if world.features.is_closed { Flags::empty() } else { module.float_licences(function) },
            aliasing: Aliasing::default(),
            initialized: Vec::new(),
            vouched: None,
            slots,
        })
    }

    pub fn slot(&self, inst: Inst) -> Option<(usize, usize)> {
        self.slots.get(&inst).copied()
    }

    /// A value that is available in a state.
    pub fn value_in(&self, world: &mut World, state: &State, value: Value) -> Result<Lanes> {
        let Value::Inst(inst) = value else {
            return Execution::new(world, self, &mut Unguided, State::new(state.effects.clone()), false)?.value(value);
        };
        let found = self.slot(inst).and_then(|(depth, index)| state.values.get(depth)?.get(index));
        found.cloned().map_or_else(|| unmodelled("a use that its definition does not dominate"), Ok)
    }

    /// Whether a value is known just after the phis of a block.
    pub fn is_available(&self, value: Value, at: Block) -> bool {
        let Value::Inst(inst) = value else { return value.as_block().is_none() };
        let (module, home) = (self.module, self.module.block_of(inst));
        let is_before = if home == at { module.op(inst) == Op::Phi } else { self.flow.dominators.dominates(home, at) };
        self.slots.contains_key(&inst) && is_before && module.type_of(inst) != Type::VOID
    }

    pub fn has_attribute(&self, name: &str) -> bool {
        self.module.has_attribute(self.module.function(self.function).attributes.function, name)
    }

    fn shapes(&self) -> Result<Vec<Shape>> {
        let module = self.module;
        let mut shapes = Vec::new();
        for inst in self.flow.order.iter().flat_map(|&block| module.insts(block)) {
            let Op::Alloca { allocated, align } = module.op(inst) else { continue };
            let count = module.operands(inst).first().map_or(Some(1), |&count| module.as_int(count)?.to_u64());
            let size = count.map(|count| count.saturating_mul(module.types.alloc_size(allocated)));
            let mut shape =
                Shape { inst, size, align: align.bytes(), escapes: false, is_marked: false, starts_dormant: false };
            shape.follow_uses(module);
            if self.flow.headers_around(module.block_of(inst)).next().is_some() {
                return unmodelled("an alloca in a loop");
            }
            if (shape.escapes && size.is_none())
                || !module.flags(inst).is_empty()
                || module.types.is_scalable(allocated)
            {
                return unmodelled(format_args!("`{}`", module.show_inst(inst)));
            }
            shapes.push(shape);
        }
        Ok(shapes)
    }
}

/// The source's alloca that a target's stands for: its namesake, or else one that is alike and has none, rather one
/// whose name begins the same.
fn partner(source: &Program, olds: &[Shape], target: &Program, new: &Shape) -> Option<usize> {
    let fits = |old: &Shape| old.size.is_some() && old.size == new.size && old.align <= new.align;
    let name = target.module.show(new.inst);
    let namesake = source.module.find_local(source.function, &name).and_then(Value::as_inst);
    let is_orphan = |old: &Shape| target.module.find_local(target.function, &source.module.show(old.inst)).is_none();
    let named = olds.iter().position(|old| Some(old.inst) == namesake && fits(old));
    let is_alike = |old: &Shape| old.escapes == new.escapes && fits(old) && is_orphan(old);
    let is_related = |old: &Shape| stem(source.module, old.inst) == stem(target.module, new.inst);
    let related = || olds.iter().position(|old| is_related(old) && is_alike(old));
    named.or_else(related).or_else(|| olds.iter().position(is_alike))
}

/// The positions of the arguments that point to copies, which belong to a function's frame as its allocas do.
pub(crate) fn by_value_arguments(module: &Module, function: Global) -> impl Iterator<Item = usize> {
    let copied = module.args(function).iter().filter(|&&arg| module.has_attribute(module.arg_attributes(arg), "byval"));
    copied.map(|&arg| module.arg_index(arg))
}

/// A copy of a value has its name, with a suffix.
fn stem(module: &Module, value: impl Into<Value>) -> &str {
    module.name_text(value).split('.').next().unwrap_or_default()
}

pub(crate) fn escapes(module: &Module, inst: Inst) -> bool {
    let mut shape = Shape { inst, size: None, align: 1, escapes: false, is_marked: false, starts_dormant: false };
    shape.follow_uses(module);
    shape.escapes
}

impl Shape {
    /// An alloca escapes unless every pointer into it is plainly derived from it, and is only accessed.
    fn follow_uses(&mut self, module: &Module) {
        let (mut pending, mut seen) = (vec![self.inst], Set::default());
        while let Some(pointer) = pending.pop() {
            for at in module.uses(pointer) {
                let is_scalar = module.types.is_ptr(module.type_of(at.user));
                let is_simple = module.is_simple_access(at.user);
                match (module.op(at.user), module.as_call(at.user)) {
                    (Op::Gep(_) | Op::Cast(CastOp::BitCast), _) if is_scalar => {
                        pending.extend(seen.insert(at.user).then_some(at.user));
                    }
                    (Op::Load(_), _) if is_simple => {}
                    (Op::Store(_), _) if is_simple && at.index == 1 => {}
                    (_, Some(call)) if call.is_intrinsic("lifetime") => {
                        self.is_marked = true;
                        self.starts_dormant |= call.is_intrinsic("lifetime.start");
                    }
                    (_, Some(call)) if super::intrinsic::is_plain_transfer(module, &call) => {}
                    _ => self.escapes = true,
                }
            }
        }
    }
}

fn place_local(world: &mut World, shape: &Shape, other: Option<&Shape>, homes: &mut usize) -> Result<Local> {
    let size = match shape.size {
        Some(size) => world.size_term(size)?,
        None => world.terms.var("size", world.pointer_bits),
    };
    let is_marked = shape.is_marked || other.is_some_and(|other| other.is_marked);
    let home = if shape.escapes || other.is_some_and(|other| other.escapes) {
        (world.features.has_shared_locals, world.features.shares_uninitialized) = (true, true);
        Home::Shared
    } else {
        *homes += 1;
        Home::Private(*homes - 1)
    };
    let poison = world.no;
    let (provenance, object) = world.allocate(Class::Local, size, shape.align)?;
    // Allocas whose lifetimes do not meet may share their addresses.
    (object.home, object.is_distinct) = (home, !is_marked);
    let pointer = Scalar { bits: object.extent.base, poison, provenance };
    Ok(Local { pointer, home, is_marked, starts_dormant: shape.starts_dormant, is_paired: other.is_some() })
}

/// Why a function's header takes it out of the model, if it does.
pub(crate) fn header_obstacle(FunctionInModule { module, function }: FunctionInModule) -> Result<()> {
    for attribute in module.attributes(module.function(function).attributes.function) {
        let name = match &attribute.value {
            AttributeValue::Quoted { key, value } if value.is_some_and(|value| module.text(value) != "ieee,ieee") => {
                module.text(*key)
            }
            _ => attribute.name,
        };
        if ["strictfp", "naked", "presplitcoroutine"].contains(&name) || name.starts_with("denormal") {
            return unmodelled(format_args!("the attribute `{name}`"));
        }
    }
    match module.body(function).find(|&inst| module.flags(inst).contains(Flags::MUSTTAIL)) {
        Some(_) => unmodelled("`musttail`"),
        None => Ok(()),
    }
}
