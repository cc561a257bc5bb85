//! What each micro-op shows of its operands, and what it makes of them.

use liftlab_lift::flow::Instruction;
use liftlab_lift::flow::values::{Value, Values};
use liftlab_machine::micro::{Binary, Op, Temp, TempKind, Unary, truncate};

use super::super::effects;
use super::findings::{DataLoad, Holding, Origin, Place, Trace, Uses};
use super::tracing::{Holdings, Tracer};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// It leads to a register, to memory or to a target, or it is a comparison that the program asks for.
    Meant,
    /// It only works out flags, as the hardware does for numbers and addresses alike.
    Flags,
}

/// One for each micro-op of an instruction.
pub(super) struct Roles(Vec<Role>);

impl Roles {
    pub fn of(instruction: &Instruction) -> Roles {
        let mut roles = vec![Role::Flags; instruction.ops.len()];
        let mut wanted: Vec<Temp> = Vec::new();
        for (op, role) in instruction.ops.iter().zip(&mut roles).rev() {
            let is_meant = match op.result() {
                _ if op.has_effect() || matches!(op, Op::Load { .. }) => true,
                Some(to) => to.bits > 1 && (to.as_register().is_some() || wanted.contains(&to)),
                None => false,
            };
            if is_meant {
                *role = Role::Meant;
                wanted.extend(op.operands());
            }
        }
        // A machine instruction that changes nothing but flags compares what the program does.
        let mut places = roles.iter_mut();
        for run in instruction.ops.chunk_by(|_, next| !matches!(next, Op::Start { .. })) {
            let changes_word = |op: &Op| match *op {
                Op::Store { .. } => true,
                _ => op.result().is_some_and(|to| to.bits > 1 && to.as_register().is_some()),
            };
            let computes = run.iter().any(changes_word) && run.iter().any(|op| matches!(op, Op::Binary { .. }));
            for (op, role) in run.iter().zip(&mut places) {
                let takes_part = matches!(op, Op::Unary { op: Unary::Trunc, a, .. } if a.as_register().is_some());
                if !computes && (takes_part || matches!(op, Op::Compare { .. })) {
                    *role = Role::Meant;
                }
            }
        }
        Roles(roles)
    }

    pub fn at(&self, position: usize) -> Role {
        self.0[position]
    }
}

impl Tracer<'_> {
    pub fn run(&mut self, instruction: &Instruction, op: &Op, role: Role, values: &Values, holdings: &mut Holdings) {
        let word = self.all.binary.guest.isa.bits;
        let has_constant = instruction.addresses().next().is_some();
        if self.has_shared_ends {
            self.note_varied(op, holdings);
        }
        let made = match *op {
            Op::Start { .. } => return,
            Op::Address { to, value: 0 }
                if self.summary.frame.is_surely_unoptimized && is_displacement(instruction, to) =>
            {
                self.found.scalings.insert(Origin::Constant { at: values.at, value: 0 });
                self.constant(values.at, to, 0)
            }
            Op::Address { to, value } => self.constant(values.at, to, value),
            Op::Unary { op: Unary::Mov, a, .. } => holdings.get(a),
            // An address of 32 bits is put in the lower half of a register.
            Op::Unary { op: Unary::Trunc | Unary::ZExt, a, .. }
                if has_constant && matches!(a.kind, TempKind::Local(_)) && instruction.ops.iter().all(only_moves) =>
            {
                holdings.get(a)
            }
            Op::Binary { op: Binary::Add, a, b, .. } if let Some(value) = self.near_global_pointer(a, b) => {
                let origin = Origin::Address { at: values.at, value };
                self.found.targets.insert((origin, value));
                Holding { start: Some(value), ..self.begin(origin, Uses::ADDRESS) }
            }
            _ if role == Role::Flags => self.use_all(op, Uses::EITHER, holdings),
            Op::Binary { op: op @ (Binary::Add | Binary::Sub), to, a, b } if to.bits == word => {
                Holding { stray: self.stray_in_sum([a, b], values, holdings), ..self.sum(op, [a, b], holdings) }
            }
            // An address may be aligned, or be given a tag.
            Op::Binary { op: Binary::And | Binary::Or, to, a, b } if to.bits == word && is_small_change(op, b) => {
                Holding { is_stepped: true, varies: true, ..holdings.get(a) }
            }
            Op::Select { a, b, .. } => {
                let mut either = holdings.get(a);
                either.join(&holdings.get(b));
                either
            }
            Op::Compare { a, b, .. } if a.bits == word => self.compare(holdings.get(a), holdings.get(b)),
            Op::Load { to, address } => self.load(to, address, values, holdings),
            Op::Store { from, address } => return self.store(from, address, values, holdings),
            Op::Atomic { address, .. } | Op::CompareExchange { address, .. } => {
                self.use_all(op, Uses::UNSEEN | Uses::READ_FREELY, holdings);
                self.load(Temp::constant(word, 0), address, values, holdings)
            }
            Op::Call { target } | Op::Jump { target } => {
                self.found.note(&holdings.get(target), Uses::ADDRESS);
                return self.call(instruction.address, holdings);
            }
            Op::Return { .. } => return self.leave(holdings),
            _ => self.other(op, holdings),
        };
        match op.result() {
            Some(to) => holdings.set(to, made),
            None => {
                for register in effects::writes(self.all.binary.guest, op).iter() {
                    holdings.put(Place::Register(register), made.clone());
                }
            }
        }
    }

    fn near_global_pointer(&self, base: Temp, offset: Temp) -> Option<u64> {
        let binary = self.all.binary;
        let (register, _) = binary.guest.abi.global_pointer?;
        if base.as_register() != Some(register) {
            return None;
        }
        Some(truncate(binary.global_pointer?.wrapping_add(offset.as_constant()?), base.bits))
    }

    fn constant(&mut self, at: u64, to: Temp, value: u64) -> Holding {
        let binary = self.all.binary;
        let guest = binary.guest;
        let plain = (guest.isa.decode)(binary.code_from(at), at, 0);
        let is_beyond_doubt = |op: &Op| match *op {
            Op::Address { value: own, .. } => own == value,
            Op::Load { .. } => guest.objects.loads_addresses_from_got,
            _ => false,
        };
        let is_global_pointer = guest.abi.global_pointer.is_some_and(|(it, _)| Some(it) == to.as_register());
        let is_relocated =
            binary.kept_relocations.as_ref().map(|kept| kept.range(at..at + u64::from(plain.size)).count() > 0);
        let is_address = is_global_pointer
            || is_relocated == Some(true)
            || plain.ops.is_none_or(|ops| ops.iter().any(is_beyond_doubt));

        let origin = if is_address { Origin::Address { at, value } } else { Origin::Constant { at, value } };
        let holding = self.begin(origin, if is_address { Uses::ADDRESS } else { Uses::empty() });
        if !is_address && is_relocated == Some(false) {
            return Holding::number();
        }
        if guest.isa.holds_whole_addresses || !binary.symbols_at(value).is_empty() {
            self.found.targets.insert((origin, value));
        }
        Holding { start: Some(value), ..holding }
    }

    fn sum(&mut self, op: Binary, [a, b]: [Temp; 2], holdings: &Holdings) -> Holding {
        let (mut first, mut second) = (holdings.get(a), holdings.get(b));
        if op == Binary::Add && first.is_no_address() && b.as_constant().is_none() {
            std::mem::swap(&mut first, &mut second);
        }
        let step = b.as_constant().or(a.as_constant());
        if first.is_no_address() && second.is_no_address() {
            // A null pointer on one path does not make a number of a member's address.
            return if step.is_some() { first } else { Holding::number() };
        }
        if let Some(step) = step.filter(|_| second.is_no_address()) {
            return self.add_constant(first, if op == Binary::Sub { step.wrapping_neg() } else { step });
        }
        if second.is_no_address() {
            return Holding { is_stepped: true, varies: true, ..first };
        }

        // Unoptimized code that adds something to a scaled index has not put an address in it before.
        for (index, base) in [(&first, &second), (&second, &first)] {
            let is_scaled =
                !index.traces.is_empty() && index.traces.iter().all(|it| self.found.scalings.contains(&it.origin));
            if op == Binary::Add && is_scaled {
                self.found.note(index, Uses::NUMBER);
                return Holding { is_stepped: true, varies: true, ..base.clone() };
            }
        }
        if op == Binary::Sub {
            // The difference may be a distance or an address, so it shows nothing.
            self.found.note(&first, Uses::EITHER | Uses::READ_FREELY | Uses::OBSERVED);
            self.found.note(&second, Uses::EITHER | Uses::OBSERVED);
            // Except of a cursor and its own start.
            if first.start.is_some() && first.start == second.start {
                self.found.alike.push((first, second));
            }
            return Holding::unknown();
        }
        let traces = first.traces.union(&second.traces).map(|&trace| Trace { is_summand: true, ..trace }).collect();
        let sum = Holding {
            traces,
            start: first.start.or(second.start),
            is_stepped: true,
            varies: true,
            ..Holding::unknown()
        };
        self.found.unlike.extend([(first.clone(), second.clone()), (second, first)]);
        sum
    }

    fn add_constant(&mut self, mut holding: Holding, step: u64) -> Holding {
        let isa = &self.all.binary.guest.isa;
        let plus_step = |value: u64| truncate(value.wrapping_add(step), isa.bits);
        // Where an address comes in two parts, this may be the second.
        let mut completes = false;
        for trace in holding.traces.iter().filter(|_| !isa.holds_whole_addresses) {
            if let Origin::Address { value, .. } | Origin::Constant { value, .. } = trace.origin
                && holding.start == Some(value)
            {
                self.found.targets.insert((trace.origin, plus_step(value)));
                completes = true;
            }
        }
        holding.start = holding.start.map(plus_step);
        holding.is_stepped |= !completes;
        holding
    }

    fn compare(&mut self, a: Holding, b: Holding) -> Holding {
        for (own, other) in [(&a, &b), (&b, &a)] {
            let is_with_number = other.is_no_address() && other.may_be_number;
            self.found.note(own, if is_with_number { Uses::NUMBER } else { Uses::EITHER });
            if !other.is_no_address() {
                self.found.note(own, Uses::OBSERVED);
            }
            self.note_compared(own, other);
        }
        self.found.alike.push((a, b));
        Holding::number()
    }

    /// `base` is what `address` holds.
    fn note_access(&mut self, address: Temp, values: &Values, base: &Holding, reach: Uses) {
        self.found.note(base, Uses::ADDRESS | reach);
        self.note_base_near_zero(address, values, base);
        if let Some(Trace { origin: Origin::Load { at }, is_summand: false }) = base.traces.first().copied()
            && base.traces.len() == 1
            && (self.block_start..=values.at).contains(&at)
        {
            self.found.followed.insert(at);
        }
    }

    fn load(&mut self, to: Temp, address: Temp, values: &Values, holdings: &Holdings) -> Holding {
        let binary = self.all.binary;
        let base = holdings.get(address);
        let direct = fixed_place(values, holdings, address);
        let reach = match direct {
            Some(_) => Uses::empty(),
            None if to.bits == 8 => Uses::READ_AS_TEXT,
            None => Uses::READ_FREELY,
        };
        self.note_access(address, values, &base, reach);
        let start = direct.or(base.start).filter(|&start| binary.looks_like_address(start));
        let is_static = |trace: &&Trace| matches!(trace.origin, Origin::Address { .. } | Origin::Constant { .. });
        if start.is_none() || base.traces.iter().filter(is_static).count() > 1 {
            self.found.note(&base, Uses::READ_UNSEEN);
        }
        if let Some(start) = start {
            let load = DataLoad { start, bytes: u64::from(to.bits / 8), is_direct: direct.is_some() };
            self.found.loads.insert(values.at, load);
        }
        match values.get(address) {
            _ if to.bits < binary.guest.isa.bits => Holding::number(),
            _ if to.bits > binary.guest.isa.bits => Holding::unknown(),
            Value::Stack(offset) => holdings.at(Place::Slot(offset)),
            _ if start.is_some() => self.begin(Origin::Load { at: values.at }, Uses::empty()),
            _ => Holding::unknown(),
        }
    }

    fn store(&mut self, from: Temp, address: Temp, values: &Values, holdings: &mut Holdings) {
        let stored = holdings.get(from);
        self.note_access(address, values, &holdings.get(address), Uses::empty());
        let is_narrow = from.bits < self.all.binary.guest.isa.bits;
        if let Value::Stack(offset) = values.get(address) {
            // A callee may be given the address of the slot.
            self.found.note(&stored, Uses::EITHER | Uses::READ_FREELY);
            holdings.put(Place::Slot(offset), if is_narrow { Holding::number() } else { stored });
            return;
        }
        self.found.note(&stored, stored.out_of_sight());
        self.found.hand_out(&stored);
        if let Some(place) = fixed_place(values, holdings, address) {
            let whole = stored.traces.iter().filter(|trace| !trace.is_summand);
            self.found.variables.extend(whole.map(|trace| (trace.origin, place)));
        }
    }

    fn other(&mut self, op: &Op, holdings: &Holdings) -> Holding {
        use Binary::*;
        let word = self.all.binary.guest.isa.bits;
        let uses = match *op {
            // A compiler would have worked this out itself, unless it waited for the linker.
            Op::Binary { a, b, .. } if b.as_constant().is_some() && is_only_constant(&holdings.get(a)) => Uses::UNSEEN,
            Op::Binary {
                op: Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | SMulHigh | UMulHigh, to, ..
            } if to.bits <= word => Uses::NUMBER,
            // A wider mask may take a tag off an address.
            Op::Binary { op: And, b, .. } if b.as_constant().is_some_and(|mask| mask <= u16::MAX.into()) => {
                Uses::NUMBER
            }
            Op::Unary { op: Unary::ZExt | Unary::SExt, a, .. } if a.bits < word => Uses::NUMBER,
            Op::StoreState { from, .. } if from.bits < word => Uses::NUMBER,
            Op::Float { .. } => Uses::NUMBER,
            Op::JumpIf { .. } | Op::TrapIf { .. } => Uses::EITHER,
            _ if op.result().is_some_and(|to| to.bits < word) => Uses::NUMBER,
            Op::Binary { to, .. } if to.bits == word => Uses::EITHER | Uses::READ_FREELY | Uses::OBSERVED,
            // It goes into a vector, or to the system.
            _ => Uses::UNSEEN | Uses::READ_FREELY | Uses::OBSERVED | Uses::READ_UNSEEN,
        };
        let made = self.use_all(op, uses, holdings);
        if uses == Uses::NUMBER { Holding::number() } else { made }
    }

    fn use_all(&mut self, op: &Op, uses: Uses, holdings: &Holdings) -> Holding {
        let registers = effects::reads(self.all.binary.guest, op) - op.register_operands();
        let mut operands: Vec<Holding> = op.operands().into_iter().map(|operand| holdings.get(operand)).collect();
        operands.extend(registers.iter().map(|register| holdings.at(Place::Register(register))));
        for operand in &operands {
            self.found.note(operand, uses);
        }
        let is_number = op.result().is_some() && operands.iter().all(Holding::is_no_address);
        if is_number { Holding::number() } else { Holding::unknown() }
    }
}

fn is_displacement(instruction: &Instruction, zero: Temp) -> bool {
    instruction.ops.iter().any(|op| matches!(*op, Op::Binary { op: Binary::Add, b, .. } if b == zero))
}

fn only_moves(op: &Op) -> bool {
    matches!(op, Op::Start { .. } | Op::Address { .. } | Op::Unary { .. })
}

/// Whether a mask clears or sets only bits within a page.
fn is_small_change(op: &Op, mask: Temp) -> bool {
    const PAGE: u64 = 4096;
    let Some(bits) = mask.as_constant() else { return false };
    let changed = if matches!(op, Op::Binary { op: Binary::And, .. }) { truncate(!bits, mask.bits) } else { bits };
    changed < PAGE
}

fn is_only_constant(holding: &Holding) -> bool {
    let is_constant = |trace: &Trace| matches!(trace.origin, Origin::Constant { .. });
    holding.traces.len() == 1
        && holding.traces.iter().all(is_constant)
        && !(holding.is_stepped || holding.may_be_number || holding.may_be_unknown)
}

fn fixed_place(values: &Values, holdings: &Holdings, address: Temp) -> Option<u64> {
    let holding = holdings.get(address);
    match values.get(address) {
        Value::Const(place) | Value::Spilled(place) => Some(place),
        _ if holding.varies => None,
        _ => holding.start,
    }
}
