//! Holds a run of the source against the promises about aliasing that the interpreter does not check. A run that may
//! break one does not count, so it does no harm to be too strict here.

use liftlab_exec::{Datum, Host, Machine, Owner, Provenance, Stop};
use liftlab_ir::{Call, Inst, Map, Metadata, Module, Node, Op, referenced_globals};

use crate::symbolic::FunctionInModule;

/// One instruction at a time takes about this many times as long.
pub(super) const SLOWDOWN: u64 = 8;

pub(super) fn is_needed(FunctionInModule { module, function }: FunctionInModule) -> bool {
    let promises = |inst| {
        module.attachment(inst, "tbaa").is_some()
            || module.as_call(inst).is_some_and(|call| restricted_arguments(module, &call).next().is_some())
    };
    referenced_globals(module, &[function]).into_iter().flat_map(|function| module.body(function)).any(promises)
}

/// As [`Machine::finish`], or `None` if the run may break a promise.
pub(super) fn finish(machine: &mut Machine, host: &mut dyn Host) -> Option<Result<Datum, Stop>> {
    let mut tags = Tags::default();
    loop {
        // A call that is under way is finished first, so that the instruction after it is seen.
        if machine.next_instruction().is_none()
            && let Some(outcome) = machine.advance(0, host).transpose()
        {
            return Some(outcome);
        }
        if let Some(inst) = machine.next_instruction()
            && (!tags.admit(machine, inst) || may_break_noalias(machine, inst))
        {
            return None;
        }
        if let Some(outcome) = machine.advance(1, host).transpose() {
            return Some(outcome);
        }
    }
}

/// For each byte, the `!tbaa` tags with which it has been accessed, and whether to write it.
#[derive(Default)]
struct Tags(Map<(Provenance, u64), Vec<(Node, bool)>>);

impl Tags {
    /// Two accesses with tags that do not alias may not touch one byte, unless both read it.
    fn admit(&mut self, machine: &Machine, inst: Inst) -> bool {
        let module = machine.module();
        let pointer = module.accessed_pointer(inst).and_then(|pointer| machine.value(pointer)?.as_pointer());
        let Some((tag, pointer)) = module.attachment(inst, "tbaa").zip(pointer) else { return true };
        let Some(extent) = machine.memory().extent(pointer) else { return true };
        let moved = if let Op::Store(_) = module.op(inst) { module.operands(inst)[0] } else { inst.into() };
        let writes = !matches!(module.op(inst), Op::Load(_));
        for offset in 0..module.types.store_size(module.type_of(moved)) {
            let earlier = self.0.entry((extent.start.provenance, pointer.plus(offset).address)).or_default();
            if earlier.iter().any(|&(other, wrote)| (writes || wrote) && !surely_alias(module, tag, other)) {
                return false;
            }
            if !earlier.contains(&(tag, writes)) {
                earlier.push((tag, writes));
            }
        }
        true
    }
}

/// A tag is `!{base type, access type, offset}`. One that accesses a `char`, or a scalar by itself, aliases more.
fn surely_alias(module: &Module, a: Node, b: Node) -> bool {
    let types = |tag| match module.node(tag).items[..] {
        [Metadata::Node(base), Metadata::Node(access), ..] => Some((base, access)),
        _ => None,
    };
    let is_char = |ty| matches!(module.node(ty).items.first(), Some(&Metadata::Text(name)) if module.text(name) == "omnipotent char");
    let Some((a_types, b_types)) = types(a).zip(types(b)) else { return a == b };
    let covers = |(base, access): (Node, Node), other: Node| base == access && (access == other || is_char(access));
    a == b || covers(a_types, b_types.1) || covers(b_types, a_types.1)
}

/// The positions of the `noalias` arguments of a call whose callee is run.
fn restricted_arguments<'a>(module: &Module, call: &'a Call) -> impl Iterator<Item = usize> + 'a {
    let is_run = call.function().is_none_or(|callee| module.has_body(callee));
    (0..call.arguments.len()).filter(move |&index| is_run && call.argument_attribute(index, "noalias").is_some())
}

/// Whether a callee is given a `noalias` pointer to what it has another way to reach.
fn may_break_noalias(machine: &Machine, inst: Inst) -> bool {
    let module = machine.module();
    let Some(call) = module.as_call(inst) else { return false };
    let extent = |index: usize| machine.memory().extent(machine.value(call.arguments[index])?.as_pointer()?);
    restricted_arguments(module, &call).any(|index| {
        let Some(own) = extent(index) else { return false };
        let is_shared = (0..call.arguments.len()).any(|other| other != index && extent(other) == Some(own));
        is_shared || matches!(own.owner, Owner::Global(_)) || machine.memory().holds_pointer_to(own.start)
    })
}
