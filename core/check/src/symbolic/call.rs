//! Calls, and whatever else the surroundings can see.
//!
//! What the *n*-th observable call does is an unknown function of *n*. That is sound for two sides whose calls are
//! shown to match one for one, since they then face the same surroundings.

use liftlab_ir::annotations::Meaning;
use liftlab_ir::{Attributes, Call, ConstData, Flags, Global, Inst, MemoryEffects, Metadata, ModRef, Op, Type, Value};
use liftlab_solver::Term;

use super::contract::Contract;
use super::{
    Annotations, Effects, Execution, Lanes, Node, Result, Scalar, by_value_arguments, leaves, spell_node, unmodelled,
};

/// Enough to tell apart all the calls of one run.
const SEED_BITS: u32 = 24;

/// An observable call, or a volatile or atomic operation.
pub(crate) struct Event {
    pub inst: Inst,
    pub is_reached: Term,
    /// All about it that is not a value. Events match only if this is the same.
    pub kind: String,
    /// What the instruction promises that is not modelled, and that with its callee's promises added.
    pub own_promises: Vec<String>,
    pub all_promises: Vec<String>,
    /// The callee, then the arguments.
    pub operands: Lanes,
    /// Just before it.
    pub effects: Effects,
}

/// A call whose operands have been evaluated.
struct Site<'m> {
    inst: Inst,
    call: Call<'m>,
    /// The call's own attributes, then the callee's if that is known.
    attributes: Vec<&'m Attributes>,
    callee: Option<Scalar>,
    /// The callee, if it is known.
    function: Option<Global>,
    arguments: Vec<Lanes>,
}

/// How far a call has got in a closed world.
pub(crate) enum Started {
    /// It was of an intrinsic, and has this result.
    Done(Lanes),
    /// These are the callee and the arguments.
    Entering(Scalar, Vec<Lanes>),
}

impl<'a> Execution<'a> {
    /// The part of a call that comes before the callee runs.
    pub fn start_call(&mut self, inst: Inst) -> Result<Started> {
        let site = self.site(inst)?;
        match (self.intrinsic(inst, &site.call, &site.arguments)?, site.callee) {
            (Some(mut value), _) => self.receive_result(&site, &mut value).map(|()| Started::Done(value)),
            (None, Some(callee)) => Ok(Started::Entering(callee, site.arguments)),
            (None, None) => unmodelled(format_args!("`{}`", self.module.show(site.call.callee))),
        }
    }

    /// The part that comes after.
    pub fn finish_call(&mut self, inst: Inst, value: &mut Lanes) -> Result<()> {
        let site = self.site_without_arguments(inst)?;
        self.receive_result(&site, value)
    }

    pub(super) fn call(&mut self, inst: Inst) -> Result<Lanes> {
        let site = self.site(inst)?;
        let mut value = match self.intrinsic(inst, &site.call, &site.arguments)? {
            Some(value) => value,
            None if self.is_observable(&site) => self.observable_call(&site)?,
            None => self.quiet_call(&site)?,
        };
        self.receive_result(&site, &mut value)?;
        Ok(value)
    }

    /// The result, and whether the call returns it rather than unwinds.
    pub(super) fn invoke(&mut self, inst: Inst) -> Result<(Lanes, Term)> {
        let site = self.site(inst)?;
        if site.call.intrinsic().is_some() {
            return unmodelled("an `invoke` of an intrinsic");
        }
        let returns = self.world.uninterpreted("returns normally", &[self.state.effects.calls], 1);
        let mut value = self.observable_call(&site)?;
        self.state.path.push(returns);
        self.receive_result(&site, &mut value)?;
        self.state.path.pop();
        Ok((value, returns))
    }

    fn site_without_arguments(&mut self, inst: Inst) -> Result<Site<'a>> {
        let module = self.module;
        let call = module.as_call(inst).expect("the instruction is a call");
        let is_address =
            call.intrinsic().is_none() && !matches!(module.as_constant(call.callee), Some(ConstData::Asm { .. }));
        let callee = is_address.then(|| self.scalar(call.callee)).transpose()?;
        self.undefined_if(callee.map_or(self.world.no, |callee| callee.poison));
        let callee = callee.map(|callee| self.determined(callee));
        let pointed_to = callee.filter(|callee| self.world.extent(callee.provenance).base == callee.bits);
        let function = call.function().or_else(|| self.global_of(pointed_to?.provenance));
        let declared = function.map(|function| module.global(function)).filter(|data| data.ty == call.site.signature);
        let attributes = [Some(&call.site.attributes), declared.and_then(|data| Some(&data.as_function()?.attributes))];
        Ok(Site {
            inst,
            call,
            attributes: attributes.into_iter().flatten().collect(),
            callee,
            function,
            arguments: Vec::new(),
        })
    }

    fn site(&mut self, inst: Inst) -> Result<Site<'a>> {
        let (module, mut site) = (self.module, self.site_without_arguments(inst)?);
        if self.has(&site, "returns_twice") {
            return unmodelled("a call that returns twice");
        }
        for (index, &argument) in site.call.arguments.iter().enumerate() {
            let ty = module.type_of(argument);
            let mut value = Lanes::new();
            if ty != Type::METADATA {
                let sets = site.attributes.iter().filter_map(|attributes| attributes.params.get(index));
                let contract = sets.fold(Contract::default(), |contract, &set| contract.with_attributes(module, set));
                value = self.value(argument)?;
                self.hold_to(&contract, ty, &mut value)?;
            }
            site.arguments.push(value);
        }
        Ok(site)
    }

    fn receive_result(&mut self, site: &Site, value: &mut Lanes) -> Result<()> {
        let module = self.module;
        if self.has(site, "noreturn") {
            self.undefined_if(self.world.yes);
        }
        // The callee's own header says so on both sides. A call's promise is one that the target may drop.
        for (declared, argument) in site.attributes.get(1).iter().flat_map(|all| &all.params).zip(&site.arguments) {
            let widths = |lanes: &Lanes| Vec::from_iter(lanes.iter().map(|lane| self.world.width(lane.bits)));
            if module.has_attribute(*declared, "returned") && widths(argument) == widths(value) {
                *value = argument.clone();
            }
        }
        let sets = site.attributes.iter().map(|attributes| attributes.result);
        let contract = sets.fold(Contract::of_metadata(module, site.inst), |all, set| all.with_attributes(module, set));
        self.hold_to(&contract, module.type_of(site.inst), value)
    }

    fn has(&self, site: &Site, name: &str) -> bool {
        site.attributes.iter().any(|attributes| self.module.has_attribute(attributes.function, name))
    }

    fn memory_effects(&self, site: &Site) -> MemoryEffects {
        let each = site.attributes.iter().map(|attributes| self.module.memory_effects(attributes.function));
        let mut effects = each.fold(MemoryEffects::ANY, MemoryEffects::intersect);
        if (0..site.arguments.len()).any(|index| site.call.argument_attribute(index, "byval").is_some()) {
            effects.arguments |= ModRef::READ;
        }
        if site.call.site.bundles.is_empty() { effects } else { MemoryEffects::ANY }
    }

    fn is_observable(&self, site: &Site) -> bool {
        let is_asm = site.callee.is_none() && site.call.intrinsic().is_none();
        let writes = self.memory_effects(site).overall().contains(ModRef::WRITE);
        let is_pinned = self.program.pinned.contains(&site.inst);
        is_asm || writes || is_pinned || !self.has(site, "nounwind") || !self.has(site, "willreturn")
    }

    /// What is no value about a call, and what it promises.
    fn describe(&self, site: &Site) -> (String, Vec<String>, Vec<String>) {
        let (module, call) = (self.module, site.call);
        let mut annotations = Annotations::of_instruction(module, site.inst);
        let mut own_promises = annotations.promises();
        let safeguards = annotations.with_meaning(Meaning::Safeguard);
        let mut kind: Vec<String> = safeguards.map(|safeguard| safeguard.words.clone()).collect();
        let flags = module.flags(site.inst);
        // A tail call promises to leave the caller's frame alone.
        let has_frame =
            self.world.features.has_shared_locals || by_value_arguments(module, self.program.function).next().is_some();
        own_promises.extend((flags.contains(Flags::TAIL) && has_frame).then(|| "`tail`".to_owned()));
        site.attributes[1..].iter().for_each(|declared| annotations.add_declared(module, declared));
        let all_promises = [&own_promises[..], &annotations.promises()].concat();

        kind.extend(annotations.fixed());
        kind.extend(self.program.pinned.get_index_of(&site.inst).map(|number| format!("pinned {number}")));
        kind.push(format!("{:?} {}", flags & Flags::FAST, module.show_type(call.site.signature)));
        kind.extend(call.site.convention.map(|convention| module.text(convention).to_owned()));
        kind.extend(call.site.bundles.iter().map(|&(tag, count)| format!("{} {count}", module.text(tag))));
        kind.extend(site.callee.is_none().then(|| module.show(call.callee)));
        for (&argument, value) in call.arguments.iter().zip(&site.arguments) {
            kind.push(match module.as_constant(argument) {
                Some(&ConstData::Metadata(Metadata::Node(node))) => spell_node(module, node),
                _ if value.is_empty() => module.show(argument),
                _ => module.show_type(module.type_of(argument)),
            });
        }
        if let (Op::Invoke(_), Some(&Value::Block(pad))) = (module.op(site.inst), module.operands(site.inst).last()) {
            // What the pad catches decides whether unwinding stops there.
            let pad = module.first_non_phi(pad).unwrap_or(site.inst);
            kind.push(format!("{} {:?}", module.op(pad).keyword(), module.flags(pad)));
            kind.extend(module.operands(pad).iter().map(|&clause| module.show(clause)));
        }
        (kind.join("; "), own_promises, all_promises)
    }

    /// A call that writes nothing and surely returns is a function of its operands, and of memory if it reads that.
    /// The callee may make choices, so it is a function of a seed as well, which stands for all of them.
    fn quiet_call(&mut self, site: &Site) -> Result<Lanes> {
        let (kind, promises, _) = self.describe(site);
        let (mut inputs, effects) = (Vec::new(), self.state.effects.clone());
        for &scalar in site.callee.iter().chain(site.arguments.iter().flatten()) {
            let poison = self.world.poison(self.world.width(scalar.bits));
            let canonical = self.world.choose_scalar(scalar.poison, poison, scalar);
            inputs.extend([canonical.bits, scalar.poison, canonical.provenance]);
        }
        let reads = !self.memory_effects(site).overall().is_empty();
        let memory = self.world.int(32, if reads { i128::from(effects.shared.0) } else { -1 });
        inputs.push(memory);
        if reads {
            let shared = self
                .program
                .locals
                .values()
                .zip(effects.dormant)
                .filter(|(local, _)| local.home == super::Home::Shared);
            inputs.extend(shared.map(|(_, is_dormant)| is_dormant).chain([effects.calls]));
        }
        let cannot_fail = match site.function {
            Some(callee) if self.has(site, "speculatable") && promises.is_empty() => self.is_vouched_for(callee)?,
            _ => false,
        };
        if !cannot_fail {
            let fails = self.world.uninterpreted(&format!("{kind} {promises:?} fails"), &inputs, 1);
            self.undefined_if(fails);
        }
        let operands = site.callee.iter().chain(site.arguments.iter().flatten());
        let operands: Vec<Term> = operands.map(|operand| operand.bits).chain([memory]).collect();
        let seed = self.choose(&format!("seed of {kind}"), &operands, SEED_BITS, None);
        let seed = seed.unwrap_or_else(|| self.world.int(SEED_BITS, 0));
        let leaves = leaves(self.module, self.module.type_of(site.inst))?;
        let value = self.world.determined_by(&kind, &[&inputs[..], &[seed]].concat(), &leaves);
        self.state.effects.counter = if site.callee.is_some() { self.world.poison(64) } else { effects.counter };
        Ok(value)
    }

    fn observable_call(&mut self, site: &Site) -> Result<Lanes> {
        let (module, (kind, own_promises, all_promises)) = (self.module, self.describe(site));
        let mut operands: Lanes = site.callee.iter().chain(site.arguments.iter().flatten()).copied().collect();
        let bundled = module.operands(site.inst)[1 + site.arguments.len()..].iter().copied();
        operands.extend(self.values(bundled.filter(|operand| operand.as_block().is_none()))?);
        let (is_reached, effects) = (self.state.is_reached(self.world), self.state.effects.clone());
        let event = Event { inst: site.inst, is_reached, kind, own_promises, all_promises, operands, effects };
        let mut provenances = Vec::new();
        for (&argument, value) in site.call.arguments.iter().zip(&site.arguments).filter(|entry| !entry.1.is_empty()) {
            let typed = value.iter().zip(leaves(module, module.type_of(argument))?);
            provenances.extend(typed.filter(|(_, leaf)| leaf.is_pointer).map(|(pointer, _)| pointer.provenance));
        }
        let value = self.observe(event, self.memory_effects(site), provenances)?;
        self.state.effects.counter = self.world.poison(64);
        if site.call.is_intrinsic("trap") || site.call.is_intrinsic("ubsantrap") {
            self.state.path.push(self.world.no);
        }
        Ok(value)
    }

    /// A volatile or atomic operation is seen from outside, and anything may happen to memory meanwhile.
    pub(super) fn signal(&mut self, inst: Inst) -> Result<Lanes> {
        let module = self.module;
        let (op, operands) = (module.op(inst), module.operands(inst));
        let access = if let Op::Fence(access) = op { Some(access) } else { op.access() };
        let manner = access.map(|access| (access.align, access.ordering, access.scope.map(|scope| module.text(scope))));
        let variant = match op {
            Op::AtomicRmw(update, _) => update.keyword(),
            Op::CmpXchg(_, on_failure) => on_failure.keyword(),
            _ => "",
        };
        let types: Vec<String> =
            operands.iter().chain([&inst.into()]).map(|&value| module.show_type(module.type_of(value))).collect();
        let pin = self.program.pinned.get_index_of(&inst);
        let kind = format!("{} {variant} {manner:?} {:?} {types:?} {pin:?}", op.keyword(), module.flags(inst));
        let promises = Annotations::of_metadata(module, inst).promises();
        let operands = self.values(operands.iter().copied())?;
        let (is_reached, effects) = (self.state.is_reached(self.world), self.state.effects.clone());
        let event =
            Event { inst, is_reached, kind, own_promises: promises.clone(), all_promises: promises, operands, effects };
        let mut value = self.observe(event, MemoryEffects::ANY, Vec::new())?;
        self.hold_to(&Contract::of_metadata(module, inst), module.type_of(inst), &mut value)?;
        Ok(value)
    }

    /// Records an event, and goes on with what the surroundings answer, if they ever do. The provenances are those
    /// of its pointer arguments.
    fn observe(&mut self, event: Event, access: MemoryEffects, provenances: Vec<Term>) -> Result<Lanes> {
        let (world, index) = (&mut *self.world, self.state.effects.calls);
        let effects = &mut self.state.effects;
        let after = world.memory(Node::Unknown { name: "after call".to_owned(), index, is_private: false });
        effects.calls = world.plus(index, 1);
        if access.other.contains(ModRef::WRITE) {
            effects.shared = after;
        } else if access.arguments.contains(ModRef::WRITE) {
            effects.shared = world.memory(Node::Clobber { before: effects.shared, provenances, after });
        }
        if access.overall().contains(ModRef::WRITE) {
            effects.era = effects.calls;
        }
        let comes_back = world.uninterpreted("comes back", &[index], 1);
        self.state.path.push(comes_back);
        let value = world.determined_by("result", &[index], &leaves(self.module, self.module.type_of(event.inst))?);
        self.run.events.push(event);
        Ok(value)
    }
}
