//! What the executions of one check share: terms, allocations, memories and the unknown surroundings.

use std::ops::{Deref, DerefMut};

use liftlab_ir::{CastOp, FloatKind, FloatOp, Global, Inst, Map, ModRef, Module, Op, OrderedSet, Set, TypeData};
use liftlab_solver::{Function, Term, Terms};

use super::memory::Memories;
use super::object::{Objects, PROVENANCE_BITS};
use super::undef::Undefs;
use super::whole::Whole;
use super::{FunctionInModule, Result, Unmodelled, leaves, unmodelled};

const FREEING_NOTHING: &[&str] = &["memset", "lifetime", "ssa.copy", "set.loop.iterations", "loop.decrement"];

/// It stands for its [`Terms`] as well. Four files add methods to it, each for a part of its own: `value` for scalars,
/// `object` for allocations, `memory` for memories and `undef` for open values. All else takes it as an argument.
pub(crate) struct World {
    pub terms: Terms,
    pub yes: Term,
    pub no: Term,
    /// The provenance of a pointer that was made from an integer.
    pub exposed: Term,
    /// The provenance of `null`, which belongs to no allocation.
    pub nowhere: Term,
    pub pointer_bits: u32,
    pub big_endian: bool,
    pub features: Features,
    pub(super) objects: Objects,
    pub(super) memories: Memories,
    pub(super) wholes: Map<(FloatKind, Term), Whole>,
    /// Whether a callee may call the function that is being run, by whether that is the target.
    pub(super) calls_back: Map<(bool, Global), bool>,
    pub(super) undefs: Undefs,
    functions: Map<(String, Vec<u32>, u32), Function>,
    /// The variable that stands for each summarized term.
    summaries: Map<Term, Term>,
    /// Terms that are known to be a minimum or a maximum, with the two that they are one of.
    pub(super) extremes: Map<(Term, &'static str), [Term; 2]>,
    /// Conditions under which two places do not meet, as they have come up in a proof about lanes.
    pub separations: OrderedSet<Term>,
    /// What else is true of a variable, should a proof need it.
    details: Map<Term, Vec<Term>>,
    /// How often an unknown function has been applied.
    pub applications: usize,
    /// Instructions run and memory cells visited, and how many of those and of terms there may be.
    steps: usize,
    limit: usize,
}

/// What any of the functions does. A part of the model that none of them can notice is left out.
#[derive(Clone, Copy, Default)]
pub(crate) struct Features {
    /// Memory may hold pointers that are looked at.
    pub moves_pointers: bool,
    /// Memory other than private allocas may come to hold uninitialized bytes.
    pub shares_uninitialized: bool,
    pub has_shared_locals: bool,
    pub may_free: bool,
    /// An allocation may be at address zero, so that `null` is a pointer made from an integer like any other.
    pub is_null_valid: bool,
    /// If private memory, or shared memory, may hold open values: an open variable that its unknown bytes depend on.
    pub open_private: Option<Term>,
    pub open_shared: Option<Term>,
    /// Shared memory depends on that variable from the start.
    pub starts_open: bool,
    /// The fewest bytes of which the target's writes are made, each aligned to its size.
    pub least_write: u64,
    /// Float arithmetic is spelt out, and is no unknown function.
    pub has_float_circuits: bool,
    /// If the target has no `llvm.fmuladd`: whether it has `llvm.fma`, or else has `fmul`.
    pub fuses: Option<bool>,
    /// Whether the target does several of the source's trips at once. This changes only the form of some terms.
    pub has_lanes: bool,
    /// The target is to have just the source's poison, and the source is not to imitate it in its choices.
    pub is_exact: bool,
    /// Some argument is `noalias`, and something may be written.
    pub has_restricted: bool,
    /// See the module `closed`.
    pub is_closed: bool,
    /// For the source and the target.
    pub has_inttoptr: [bool; 2],
}

impl Deref for World {
    type Target = Terms;

    fn deref(&self) -> &Terms {
        &self.terms
    }
}

impl DerefMut for World {
    fn deref_mut(&mut self) -> &mut Terms {
        &mut self.terms
    }
}

impl World {
    /// For one function, or for a source and a target with the same data layout.
    pub fn new(subjects: &[FunctionInModule], limit: usize) -> Result<World> {
        let layout = subjects[0].module.layout();
        if layout.index_bits(0) != layout.pointer_bits(0) || !matches!(layout.pointer_bits(0), 16 | 32 | 64) {
            return unmodelled("this data layout's kind of pointer");
        }
        let mut terms = Terms::new();
        Ok(World {
            yes: terms.bool(true),
            no: terms.bool(false),
            exposed: terms.int(PROVENANCE_BITS, -1),
            nowhere: terms.int(PROVENANCE_BITS, 0),
            terms,
            pointer_bits: layout.pointer_bits(0),
            big_endian: layout.is_big_endian(),
            features: Features::of(subjects),
            objects: Objects::default(),
            memories: Memories::default(),
            wholes: Map::default(),
            calls_back: Map::default(),
            undefs: Undefs::default(),
            functions: Map::default(),
            summaries: Map::default(),
            extremes: Map::default(),
            separations: OrderedSet::default(),
            details: Map::default(),
            applications: 0,
            steps: 0,
            limit,
        })
    }

    pub fn spent(&self) -> usize {
        self.steps + self.terms.count()
    }

    /// Counts steps, which the next [`World::spend`] holds against the limit.
    pub fn charge(&mut self, steps: usize) {
        self.steps += steps;
    }

    pub fn spend(&mut self, steps: usize) -> Result<()> {
        self.charge(steps);
        match self.spent() > self.limit {
            true => Err(Unmodelled("the symbolic execution used up its budget of steps".to_owned())),
            false => Ok(()),
        }
    }

    /// Applies the unknown function of this name and shape.
    pub fn uninterpreted(&mut self, name: &str, arguments: &[Term], width: u32) -> Term {
        self.applications += 1;
        let widths: Vec<u32> = arguments.iter().map(|&argument| self.width(argument)).collect();
        let entry = self.functions.entry((name.to_owned(), widths, width));
        let function = *entry.or_insert_with_key(|(_, widths, _)| self.terms.function(name, widths, width));
        self.terms.apply(function, arguments)
    }

    /// A variable in place of a term that both sides usually share whole, such as the validity of an access. Most
    /// proofs never look inside; the others ask for its [`World::details`].
    pub fn summarize(&mut self, exact: Term) -> Term {
        if self.features.is_closed || self.as_constant(exact).is_some() {
            return exact;
        }
        if let Some(&known) = self.summaries.get(&exact) {
            return known;
        }
        let summary = self.terms.var("summary", self.terms.width(exact));
        if self.is_open(exact) {
            let origins = self.origins(exact);
            self.open_from(summary, origins);
        }
        let definition = self.eq(summary, exact);
        self.summaries.insert(exact, summary);
        self.add_detail(summary, definition);
        summary
    }

    /// The definition of a summary of one bit.
    pub fn summarized_by(&self, summary: Term) -> Option<Term> {
        self.details.get(&summary).filter(|_| self.terms.width(summary) == 1)?.first().copied()
    }

    /// Notes a fact that holds in every real run, and matters only where `variable` does.
    pub fn add_detail(&mut self, variable: Term, fact: Term) {
        self.details.entry(variable).or_default().push(fact);
    }

    /// Everything that was noted about the variables of these terms, and about the variables of that.
    pub fn details(&self, roots: &[Term]) -> Vec<Term> {
        let (mut found, mut seen) = (Vec::new(), Set::default());
        let mut fresh = roots.to_vec();
        while !fresh.is_empty() {
            let variables = self.variables(&fresh).into_iter().filter(|&variable| seen.insert(variable));
            fresh = variables.filter_map(|variable| self.details.get(&variable)).flatten().copied().collect();
            found.extend(&fresh);
        }
        found
    }

    /// A condition that is not modelled. In a closed world it has its usual value.
    pub(super) fn presumed(&mut self, name: &str, arguments: &[Term], usual: bool) -> Term {
        if self.features.is_closed { self.bool(usual) } else { self.uninterpreted(name, arguments, 1) }
    }

    pub fn closed(subject: FunctionInModule, limit: usize) -> Result<World> {
        let mut world = World::new(&[subject], limit)?;
        world.features =
            Features { is_closed: true, has_float_circuits: true, is_null_valid: true, ..Features::default() };
        Ok(world)
    }
}

impl Features {
    fn of(subjects: &[FunctionInModule]) -> Features {
        let mut features = Features { least_write: u64::MAX, ..Features::default() };
        let (mut has_noalias, mut writes) = (false, false);
        for (side, &FunctionInModule { module, function }) in subjects.iter().enumerate() {
            features.is_null_valid |=
                module.has_attribute(module.function(function).attributes.function, "null_pointer_is_valid");
            let has_pointer = |ty| leaves(module, ty).is_ok_and(|leaves| leaves.iter().any(|leaf| leaf.is_pointer));
            has_noalias |=
                module.args(function).iter().any(|&arg| module.has_attribute(module.arg_attributes(arg), "noalias"));
            for inst in module.body(function) {
                if module.memory_access(inst).contains(ModRef::WRITE) {
                    writes = true;
                    if side == 1 {
                        features.least_write = features.least_write.min(write_unit(module, inst));
                    }
                }
                match (module.op(inst), module.as_call(inst)) {
                    (Op::Load(_), _) => features.moves_pointers |= has_pointer(module.type_of(inst)),
                    (Op::Store(_), _) => {
                        let ty = module.type_of(module.operands(inst)[0]);
                        features.moves_pointers |= has_pointer(ty);
                        features.shares_uninitialized |= module.types.member_count(ty).is_some()
                            && !matches!(module.types[ty], TypeData::Vector { .. });
                    }
                    (Op::Cast(CastOp::IntToPtr), _) => features.has_inttoptr[side] = true,
                    (_, Some(call)) if call.is_intrinsic("memcpy") || call.is_intrinsic("memmove") => {
                        (features.moves_pointers, features.shares_uninitialized) = (true, true);
                    }
                    (_, Some(call)) if FREEING_NOTHING.iter().any(|name| call.is_intrinsic(name)) => {}
                    (op, _) => {
                        features.may_free |= module.memory_access(inst).contains(ModRef::WRITE);
                        features.shares_uninitialized |= op.call_site().is_some() && has_pointer(module.type_of(inst));
                    }
                }
            }
        }
        features.has_restricted = has_noalias && writes;
        features.fuses = subjects.get(1).and_then(|&target| fuses(target));
        features
    }
}

fn fuses(FunctionInModule { module, function }: FunctionInModule) -> Option<bool> {
    let calls =
        |name| module.body(function).any(|inst| module.as_call(inst).is_some_and(|call| call.is_intrinsic(name)));
    let multiplies = module.body(function).any(|inst| module.op(inst) == Op::Float(FloatOp::Mul));
    if calls("fmuladd") || !(multiplies || calls("fma")) { None } else { Some(calls("fma")) }
}

/// The size of the aligned pieces that an instruction writes its operand in. What a callee writes is no operand.
fn write_unit(module: &Module, inst: Inst) -> u64 {
    match (module.op(inst), module.as_call(inst)) {
        (Op::Store(access), _) => {
            let element = module.types.scalar(module.type_of(module.operands(inst)[0]));
            let is_aggregate = module.types.member_count(element).is_some();
            if is_aggregate { 1 } else { module.types.store_size(element).min(access.align.bytes()) }
        }
        (_, Some(call)) if super::is_plain_transfer(module, &call) => 1,
        _ => u64::MAX,
    }
}
