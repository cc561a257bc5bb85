//! Deciding how to vectorize a loop, before anything is changed.

use liftlab_analysis::{Progressions, TripCount};
use liftlab_ir::{Block, Editor, Inst, Module, Op, OrderedMap, Type, Value, limits};

use super::accesses::{self, Access};
use super::body::Body;
use super::carried::Carried;
use crate::Refusal;
use crate::context::counted;
use crate::culprits::mention;
use crate::loops::{LoopInFunction, count, form};
use crate::rewrite::{can_clone, may_clone};

/// The most lanes: those of bytes in the widest registers.
const WIDEST: u64 = 64;
/// For each lane, an instruction needs at most about so many: to fetch operands, test a mask, and pack the result.
const SIZE_PER_LANE: u64 = 8;

pub(super) struct Plan<'a> {
    pub body: Body<'a>,
    pub exit: Block,
    pub width: u32,
    /// Of the exit at the latch. It has a formula for what is `left`.
    pub count: TripCount,
    /// For each phi of the header.
    pub carried: OrderedMap<Inst, Carried>,
    pub accesses: OrderedMap<Inst, Access>,
}

impl<'a> Plan<'a> {
    pub fn choose(module: &Editor, site: &LoopInFunction<'a>, width: u64) -> Result<Self, Refusal> {
        let LoopInFunction { the_loop, dominators, .. } = *site;
        if width > WIDEST {
            return Err(Refusal::new(format!("a `width` of {width} is past the limit of {WIDEST} lanes")));
        }
        if !the_loop.children.is_empty() || site.holds_irreducible_cycle() {
            return Err(Refusal::new("it holds another loop; vectorize that one"));
        }
        let (preheader, latch) = form::preheader_and_latch(module, the_loop)?;
        let body = Body { the_loop, dominators, preheader, latch, insts: the_loop.insts(module).collect() };
        require_plain_body(module, &body)?;
        form::require_closed(module, the_loop)?;
        form::require_room(module, width, (width * SIZE_PER_LANE * the_loop.size(module)).into())?;
        let count = trip_count(module, &body, width)?;

        let progressions = Progressions::of(module, the_loop).expect("it has a preheader and a latch");
        let mut carried = OrderedMap::default();
        for phi in module.phis(the_loop.header) {
            carried.insert(phi, Carried::of(module, &body, &progressions, phi)?);
        }
        let accesses = accesses::find(module, &body, &progressions);
        Ok(Plan { body, exit: the_loop.exits(module)[0], width: width as u32, count, carried, accesses })
    }

    /// The tests that `force` can skip, but for those of memory.
    pub fn legality(&self, module: &Module) -> Result<(), Refusal> {
        may_clone(module, self.body.insts.iter().copied())?;
        for &inst in self.body.insts.iter().filter(|&&inst| !module.is_simple_access(inst)) {
            if !module.memory_access(inst).is_empty() || !module.always_continues(inst) {
                let reason = format!("{} has effects that must keep their order", mention(module, inst));
                return Err(Refusal::new(reason).blaming(module, inst));
            }
        }
        for (&phi, carried) in &self.carried {
            if let Carried::Reduction(reduction) = carried
                && let Some(member) = reduction.strict_member(module)
            {
                let reason = format!(
                    "lanes would regroup the floats in `{}`, which rounds them in another way; allow it with `assume<reassoc>`",
                    module.show(phi)
                );
                return Err(Refusal::new(reason).blaming(module, member));
            }
        }
        Ok(())
    }

    pub fn is_in_reduction(&self, inst: Inst) -> bool {
        self.carried.values().any(|carried| matches!(carried, Carried::Reduction(it) if it.chain.contains(&inst)))
    }

    pub fn describe(&self, module: &Module) -> String {
        let mut text = format!("vectorized by {}, with a scalar epilog", self.width);
        for (&phi, carried) in &self.carried {
            if let Carried::Reduction(reduction) = carried {
                text += &format!("; `{}` is a reduction by `{}`", module.show(phi), reduction.operation.keyword());
            }
        }
        let is_by_lane = |access: &&Access| {
            let is_one_load = access.stride() == Some(0) && !access.is_store && !access.is_masked;
            access.is_reversed(module).is_none() && !is_one_load
        };
        match self.accesses.values().filter(is_by_lane).count() {
            0 => text,
            count => format!("{text}; each lane makes {} by itself", counted(count, "memory operation")),
        }
    }
}

/// Requires branches that stay in the loop but for the last, and values that fit in lanes.
fn require_plain_body(module: &Module, body: &Body) -> Result<(), Refusal> {
    let insts = body.insts.iter().copied();
    can_clone(module, insts.clone())?;
    let fits_lane = |ty| module.types.is_int(ty) || module.types.is_float(ty) || module.types.is_ptr(ty);
    let is_scalar = |value: Value| {
        [Type::VOID, Type::LABEL, Type::METADATA].contains(&module.type_of(value)) || fits_lane(module.type_of(value))
    };
    Refusal::if_any(module, insts.clone(), |inst| match module.op(inst) {
        Op::Br | Op::CondBr
            if module.block_of(inst) != body.latch && body.the_loop.is_exiting(module, module.block_of(inst)) =>
        {
            Some("an early exit, after which later lanes must not run")
        }
        Op::Br | Op::CondBr => None,
        op if op.is_terminator() => Some("a `switch` or an `invoke`, and only plain branches become selects"),
        Op::Alloca { .. } => Some("an `alloca`"),
        _ if is_scalar(inst.into()) && module.operands(inst).iter().all(|&operand| is_scalar(operand)) => None,
        _ => Some("a vector or a struct, which fits in no lane"),
    })?;
    if insts.filter(|&inst| module.is_simple_access(inst)).count() > limits::LOOP_ACCESSES {
        return Err(Refusal::new(format!("it is past the limit of {} loads and stores", limits::LOOP_ACCESSES)));
    }
    Ok(())
}

fn trip_count(module: &Module, body: &Body, width: u64) -> Result<TripCount, Refusal> {
    let count = TripCount::of_exit(module, body.the_loop, body.latch).map_err(|why| count::unknown(module, why))?;
    let most = count.at_most.map(|back_edges| back_edges.saturating_add(1));
    if let Some(trips) = most.filter(|&trips| trips < width) {
        return Err(Refusal::new(format!("it makes at most {}, too few to fill a vector", counted(trips, "trip"))));
    }
    if count.left.is_none() {
        return Err(Refusal::new("no integer counts its trips; for a float counter, run `float-iv` first"));
    }
    if count.back_edges.width() <= width.ilog2() {
        return Err(Refusal::new("its counter has too few bits to count the lanes"));
    }
    Ok(count)
}
