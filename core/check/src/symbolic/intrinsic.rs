//! The intrinsics that are modelled. Any other is a call like all others, unless it reaches into the caller's frame.

use liftlab_ir::annotations::Meaning;
use liftlab_ir::meaning::{FloatClass, Intrinsic, Overflowing, Scalar as Kind};
use liftlab_ir::{BinaryOp, Call, Flags, Inst, ModRef, Module, Op};
use liftlab_solver::Term;

use super::arithmetic::{self, binary, outcome};
use super::float::Arithmetic;
use super::value::{Leaf, lane_count};
use super::{Annotations, Execution, Lanes, Node, Result, Scalar, by_value_arguments, float, leaves, unmodelled, x86};

const WITHOUT_EFFECT: &[&str] = &["donothing", "dbg", "pseudoprobe"];
const IDENTITIES: &[&str] = &["expect", "ssa.copy", "start.loop.iterations"];
const REFUSED: &[&str] =
    &["coro", "localescape", "localrecover", "eh.sjlj", "experimental.gc", "experimental.constrained", "vscale"];

/// Every intrinsic that is modelled keeps these.
const INNATE_PROMISES: &[&str] = &["nounwind", "willreturn", "nofree", "nosync"];

fn is_among(call: &Call, names: &[&str]) -> bool {
    names.iter().any(|name| call.is_intrinsic(name))
}

pub(super) fn is_pure(call: &Call) -> bool {
    call.site.bundles.is_empty()
        && (Intrinsic::of(call).is_some() || Overflowing::of(call).is_some() || call.is_intrinsic("ssa.copy"))
}

/// Whether this is a `memcpy`, a `memmove` or a `memset` that is not volatile.
pub(crate) fn is_plain_transfer(module: &Module, call: &Call) -> bool {
    let is_plain =
        matches!(call.arguments, &[_, _, _, volatile] if module.as_int(volatile).is_some_and(|flag| flag.is_zero()));
    let is_variant = call.intrinsic().is_some_and(|name| name.contains("element") || name.contains("pattern"));
    is_plain && !is_variant && is_among(call, &["memcpy", "memmove", "memset"])
}

impl Execution<'_> {
    /// `None` if the call is of no intrinsic that is modelled.
    pub(super) fn intrinsic(&mut self, inst: Inst, call: &Call, arguments: &[Lanes]) -> Result<Option<Lanes>> {
        let Some(name) = call.intrinsic() else { return Ok(None) };
        let module = self.module;
        let is_dynamic = |&alloca: &Inst| {
            module.block_of(alloca) != self.program.flow.order[0]
                || !module.operands(alloca).iter().all(|count| count.is_constant())
        };
        let frees_allocas = call.is_intrinsic("stackrestore")
            && self.program.locals.keys().any(|alloca| is_dynamic(alloca) || self.follows_stacksave(*alloca));
        if is_among(call, REFUSED) || frees_allocas || (!call.site.bundles.is_empty() && !call.is_intrinsic("assume")) {
            return unmodelled(format_args!("`llvm.{name}`"));
        }
        let scalars: Option<Vec<Scalar>> =
            arguments.iter().map(|lanes| lanes.first().copied().filter(|_| lanes.len() == 1)).collect();
        let nothing = |()| Lanes::new();
        let mut value = match (scalars.as_deref(), arguments) {
            _ if call.is_intrinsic("experimental.noalias.scope.decl") => {
                self.touches.begin_scope();
                Lanes::new()
            }
            _ if is_among(call, WITHOUT_EFFECT) => Lanes::new(),
            // Its whole effect is on memory that nothing else can reach.
            _ if call.is_intrinsic("sideeffect") && call.memory_effects().overall().is_empty() => Lanes::new(),
            _ if let Some(value) = x86::evaluate(self.world, name, arguments) => value,
            (_, [first, ..]) if is_among(call, IDENTITIES) => first.clone(),
            (Some(&[condition]), _) if call.is_intrinsic("assume") => {
                self.assume(inst, call, condition).map(nothing)?
            }
            (Some(&[.., object]), _) if call.is_intrinsic("lifetime") => {
                self.mark_lifetime(call, object).map(nothing)?
            }
            (Some(&[to, from, length, _]), _) if is_plain_transfer(module, call) => {
                self.transfer(inst, call, [to, from, length]).map(nothing)?
            }
            (Some(scalars), _) if name.contains("loop.") => match self.hardware_loop(call, scalars) {
                Some(value) => value,
                None => return Ok(None),
            },
            _ => match self.pure_intrinsic(inst, call, arguments)? {
                Some(value) => value,
                None => return Ok(None),
            },
        };
        if !value.is_empty() {
            self.mix_operands(inst, &mut value)?;
        }
        self.check_use_of_intrinsic(inst, call, arguments, value).map(Some)
    }

    fn follows_stacksave(&self, alloca: Inst) -> bool {
        let mut earlier = std::iter::successors(Some(alloca), |&inst| self.module.previous_inst(inst));
        earlier.any(|inst| self.module.as_call(inst).is_some_and(|call| call.is_intrinsic("stacksave")))
    }

    /// Refuses a declaration that is not the intrinsic's, and a promise that the intrinsic does not make anyway.
    fn check_use_of_intrinsic(
        &mut self,
        inst: Inst,
        call: &Call,
        arguments: &[Lanes],
        mut value: Lanes,
    ) -> Result<Lanes> {
        let (module, ty) = (self.module, self.module.type_of(inst));
        let leaves = leaves(module, ty)?;
        if leaves.is_empty() {
            value.clear();
        }
        let fits = leaves.iter().map(|leaf| leaf.width()).eq(value.iter().map(|scalar| self.world.width(scalar.bits)));
        if !fits || !matches!(module.op(inst), Op::Call(_)) {
            return unmodelled(format_args!("`{}`", module.show_inst(inst)));
        }
        if self.world.features.is_closed {
            return Ok(value);
        }
        let operands: Vec<Term> = arguments.iter().flatten().map(|operand| operand.bits).collect();
        for annotation in Annotations::of_attributes(module, &call.site.attributes).all() {
            if annotation.meaning != Meaning::Promise {
                return unmodelled(format_args!("{} in `{}`", annotation.words, module.show_inst(inst)));
            }
            // One that has a result may return its argument.
            let keeps_no_pointer = annotation.key == "captures" && value.is_empty();
            if !keeps_no_pointer && !INNATE_PROMISES.contains(&annotation.key.as_str()) {
                self.demand(&format!("{} {}", module.show(call.callee), annotation.words), &operands);
            }
        }
        if !is_plain_transfer(module, call) {
            self.demand_metadata_of_operation(inst)?;
        }
        Ok(value)
    }

    fn pure_intrinsic(&mut self, inst: Inst, call: &Call, arguments: &[Lanes]) -> Result<Option<Lanes>> {
        let (module, ty) = (self.module, self.module.type_of(inst));
        let Some(first_type) = call.arguments.first().map(|&first| module.type_of(first)) else { return Ok(None) };
        let (Ok(from), count) = (Leaf::of(module, first_type), lane_count(module, first_type)) else { return Ok(None) };
        let are_alike = call.arguments.iter().all(|&argument| module.type_of(argument) == first_type);
        let lane = |lane: usize| -> Lanes {
            arguments.iter().filter_map(|lanes| lanes.get(lane % lanes.len().max(1))).copied().collect()
        };
        let lanes = (0..count).map(lane);
        Ok(match (Intrinsic::of(call), Overflowing::of(call), from.kind, arguments) {
            (Some(which), ..) => {
                let (kinds, flags) = ([from.kind, Leaf::of(module, ty)?.kind], self.flags_in_force(inst) & Flags::FAST);
                let flag = call
                    .arguments
                    .get(1)
                    .filter(|_| matches!(which, Intrinsic::Abs | Intrinsic::Ctlz | Intrinsic::Cttz));
                let converts =
                    matches!(which, Intrinsic::SCmp | Intrinsic::UCmp | Intrinsic::FpToSiSat | Intrinsic::FpToUiSat);
                let fits =
                    flag.map_or(are_alike, |&flag| module.width_of(flag) == Some(1)) && (converts || ty == first_type);
                let evaluate = |x: Lanes| match from.kind {
                    _ if !fits => None,
                    Kind::Int(_) => arithmetic::intrinsic(self.world, which, &x, kinds[1].width()),
                    Kind::Float(_) if which == Intrinsic::FMulAdd => Some(self.multiply_add(flags, kinds, &x)),
                    Kind::Float(_) => Some(self.float_arithmetic(Arithmetic::Intrinsic(which), flags, kinds, &x)),
                };
                lanes.map(evaluate).collect()
            }
            (_, Some(op), Kind::Int(_), _) if are_alike => {
                let results: Vec<_> = lanes.map(|x| arithmetic::overflowing(self.world, op, x[0], x[1])).collect();
                Some((0..2).flat_map(|member| results.iter().map(move |result| result[member])).collect())
            }
            (.., Kind::Float(kind), [_, _]) if call.is_intrinsic("is.fpclass") => {
                let classes =
                    module.as_int(call.arguments[1]).map(|bits| FloatClass::from_bits_truncate(bits.low_u64() as u16));
                let test = |x: Lanes| {
                    let is_broken =
                        float::breaks_float_promise(self.world, self.program.licences, from.kind, x[0].bits);
                    let belongs = Scalar { bits: float::is_of_class(self.world, kind, x[0].bits, classes?), ..x[0] };
                    Some(self.world.poisoned_if(belongs, is_broken))
                };
                lanes.map(test).collect()
            }
            (.., Kind::Int(_), [vector]) => self.reduce(call, vector).map(|result| Lanes::from_elem(result, 1)),
            _ => None,
        })
    }

    fn reduce(&mut self, call: &Call, vector: &[Scalar]) -> Option<Scalar> {
        let name =
            call.intrinsic()?.trim_start_matches("experimental.").strip_prefix("vector.reduce.")?.split('.').next()?;
        arithmetic::reduce(self.world, name, vector)
    }

    fn assume(&mut self, inst: Inst, call: &Call, condition: Scalar) -> Result<()> {
        let condition = self.determined(condition);
        let holds = self.world.equals(condition.bits, 1);
        let holds = self.world.unless(holds, condition.poison);
        self.undefined_unless(holds);
        let mut rest = &self.module.operands(inst)[2..];
        for &(tag, count) in &call.site.bundles {
            let operands = self.values(rest.split_off(..count as usize).unwrap_or_default().iter().copied())?;
            let (tag, width) = (self.module.text(tag), self.world.pointer_bits);
            let bits: Vec<Term> =
                operands.iter().map(|operand| self.world.resize(operand.bits, width, false)).collect();
            let align = bits.get(1).and_then(|&align| self.world.as_u64(align)).filter(|align| align.is_power_of_two());
            let holds = match (tag, &bits[..], align) {
                ("ignore" | "cold", ..) => continue,
                ("noundef", ..) => {
                    operands.iter().for_each(|&operand| _ = self.determined(operand));
                    self.world.yes
                }
                ("nonnull", &[pointer], _) => {
                    let is_null = self.world.equals(pointer, 0);
                    self.world.not(is_null)
                }
                ("align", &[pointer, _], Some(align)) => self.world.is_aligned(pointer, align),
                ("align", &[pointer, _, offset], Some(align)) => {
                    let start = self.world.sub(pointer, offset);
                    self.world.is_aligned(start, align)
                }
                ("dereferenceable", &[_, length], _) if self.world.as_u64(length).is_some_and(|length| length > 0) => {
                    self.is_accessible(operands[0], length, 1, ModRef::empty())
                }
                _ => return unmodelled(format_args!("this form of the assumption `{tag}`")),
            };
            let poison = self.world.any_poison(&operands);
            let holds = self.world.unless(holds, poison);
            self.undefined_unless(holds);
        }
        Ok(())
    }

    fn mark_lifetime(&mut self, call: &Call, object: Scalar) -> Result<()> {
        let (module, locals) = (self.module, &self.program.locals);
        // Optimized code calls the pointer `nonnull`, which an alloca is.
        let may_be_poison =
            self.world.features.is_null_valid || call.argument_attribute(call.arguments.len() - 1, "align").is_some();
        let is_alloca =
            call.arguments.last().and_then(|pointer| pointer.as_inst()).is_some_and(|inst| locals.contains_key(&inst));
        let object = if is_alloca && !may_be_poison { Scalar { poison: self.world.no, ..object } } else { object };
        let index = locals.values().position(|local| local.is_marked && local.pointer == object);
        let size = self.world.extent(object.provenance).size;
        let covers = |&bytes| {
            module.as_int(bytes).is_some_and(|bytes| bytes.is_all_ones() || bytes.to_u64() == self.world.as_u64(size))
        };
        let Some(index) = index.filter(|_| call.arguments.iter().rev().skip(1).all(covers)) else {
            return unmodelled("a lifetime marker on anything but a whole alloca");
        };
        let is_dormant = !call.is_intrinsic("lifetime.start");
        self.state.effects.dormant[index] = self.world.bool(is_dormant);
        self.forget_contents(object, is_dormant);
        if !is_dormant {
            self.note_birth();
        }
        Ok(())
    }

    fn transfer(&mut self, inst: Inst, call: &Call, [to, from, length]: [Scalar; 3]) -> Result<()> {
        let (width, is_fill) = (self.world.pointer_bits, call.is_intrinsic("memset"));
        let widths = [to, from].map(|operand| self.world.width(operand.bits));
        if widths != [width, if is_fill { 8 } else { width }] || self.world.width(length.bits) > width {
            return unmodelled(format_args!("`{}`", self.module.show_inst(inst)));
        }
        self.undefined_if(length.poison);
        let length = self.determined(length).bits;
        let length = self.world.zext(length, width);
        // The pointers may be anything, even `undef`, if no byte is moved.
        let is_empty = self.world.equals(length, 0);
        self.state.path.push(self.world.not(is_empty));
        let to = self.determined(to);
        let from = if is_fill { from } else { self.determined(from) };
        self.state.path.pop();
        for pointer in [to, from] {
            self.refuse_code(pointer)?;
            if self.module.flags(inst).contains(Flags::TAIL) && !self.world.features.is_closed {
                let is_in_frame = self.is_in_frame(pointer);
                let touches_frame = self.world.unless(is_in_frame, is_empty);
                self.undefined_if(touches_frame);
            }
        }
        self.transfer_bytes([to, from], length, call.is_intrinsic("memcpy"));
        self.demand_metadata(inst, &[to.bits, if is_fill { to.bits } else { from.bits }, length]);
        Ok(())
    }

    /// Whether a pointer is into what a `tail` call promises to leave alone.
    fn is_in_frame(&mut self, pointer: Scalar) -> Term {
        let mut ways = vec![self.world.is_local(pointer.provenance)];
        for index in by_value_arguments(self.module, self.program.function) {
            ways.push(self.world.eq(pointer.provenance, self.program.arguments[index][0].provenance));
        }
        self.world.any(&ways)
    }

    /// Copies from a pointer, or fills with a byte.
    pub fn transfer_bytes(&mut self, [to, from]: [Scalar; 2], length: Term, must_be_apart: bool) {
        let mut needs = vec![self.is_accessible(to, length, 1, ModRef::WRITE)];
        let (contents, origin) = if self.world.width(from.bits) == 8 {
            let byte = self.world.encode(from);
            (self.world.memory(Node::Uniform(byte)), to)
        } else {
            needs.push(self.is_accessible(from, length, 1, ModRef::READ));
            needs.extend(must_be_apart.then(|| self.are_apart_or_equal(to, from, length)));
            (self.memory_at(from), from)
        };
        let (is_valid, is_empty) = (self.world.all(&needs), self.world.equals(length, 0));
        let is_defined = self.world.or(is_valid, is_empty);
        self.undefined_unless(is_defined);
        self.note_write(to, length);
        self.copy(to, length, contents, origin);
    }

    fn are_apart_or_equal(&mut self, a: Scalar, b: Scalar, length: Term) -> Term {
        let world = &mut *self.world;
        let (ahead, behind) = (world.sub(a.bits, b.bits), world.sub(b.bits, a.bits));
        let near = [world.ult(ahead, length), world.ult(behind, length)];
        let all = [world.any(&near), world.ne(a.bits, b.bits), world.may_alias(a.provenance, b.provenance)];
        let overlap = world.all(&all);
        let overlap = world.summarize(overlap);
        world.not(overlap)
    }

    fn hardware_loop(&mut self, call: &Call, arguments: &[Scalar]) -> Option<Lanes> {
        // The register holds one number.
        let is_register = !call.is_intrinsic("loop.decrement.reg");
        let first = if is_register { self.single(*arguments.first()?) } else { *arguments.first()? };
        let (world, counter) = (&mut *self.world, &mut self.state.effects.counter);
        let width = world.width(first.bits);
        let count = match arguments {
            &[_, step] if call.is_intrinsic("loop.decrement.reg") && world.width(step.bits) == width => {
                return Some(Lanes::from_elem(binary(world, BinaryOp::Sub, Flags::empty(), first, step), 1));
            }
            [_] if width <= 64 && is_among(call, &["set.loop.iterations", "test.set.loop.iterations"]) => first,
            [_] if width <= 64 && call.is_intrinsic("loop.decrement") => {
                let old = Scalar { bits: world.trunc(counter.bits, width), ..*counter };
                binary(world, BinaryOp::Sub, Flags::empty(), old, first)
            }
            _ => return None,
        };
        *counter = Scalar { bits: world.zext(count.bits, 64), ..count };
        let is_zero = world.equals(count.bits, 0);
        let goes_on = world.not(is_zero);
        Some(Lanes::from_elem(outcome(world, goes_on, &[count], &[]), 1))
    }
}
