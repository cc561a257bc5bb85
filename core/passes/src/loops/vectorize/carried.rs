//! What one trip hands to the next. A vector loop needs it for all lanes at once, which is possible for three kinds.

use liftlab_analysis::{Expr, Location, Progressions};
use liftlab_ir::{Inst, Module};

use super::body::Body;
use super::reduction::Reduction;
use crate::Refusal;

pub(super) enum Carried {
    /// Each trip adds this step, so lane k is the first plus k steps.
    Counter(Expr),
    /// Each lane gathers its own part, and the parts are combined after the loop.
    Reduction(Reduction),
    /// What this instruction was on the trip before, so its lanes are those of the instruction, moved up by one.
    Previous(Inst),
}

impl Carried {
    pub fn of(module: &Module, body: &Body, progressions: &Progressions, phi: Inst) -> Result<Carried, Refusal> {
        let next = body.next(module, phi);
        // A pointer that is made from another would reach that one's allocation.
        let is_own = !module.types.is_ptr(module.type_of(phi))
            || Location { pointer: next, size: None }.base(module) == phi.into();
        let step = progressions.progression(phi.into()).filter(|_| is_own).map(|progression| progression.step);
        if let Some(step) = step.as_ref().filter(|step| step.as_constant().is_some()) {
            return Ok(Carried::Counter(step.clone()));
        }
        if let Some(reduction) = Reduction::of(module, body, phi) {
            return Ok(Carried::Reduction(reduction));
        }
        if let Some(step) = step {
            return Ok(Carried::Counter(step));
        }
        if let Some(next) =
            next.as_inst().filter(|next| body.insts.contains(next) && !body.is_header_phi(module, *next))
            && module.users(phi).filter_map(|user| body.insts.get_index_of(&user)).all(|at| at > body.position(next))
        {
            return Ok(Carried::Previous(next));
        }
        let reason = format!(
            "each trip needs the `{}` of the trip before, which is neither a counter nor a reduction that only the code \
             after the loop looks at",
            module.show(phi)
        );
        Err(Refusal::new(reason).blaming(module, phi))
    }
}
