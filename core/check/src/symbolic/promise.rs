//! Promises that have no meaning of their own here. Each is an unknown condition, which the target can meet only where
//! its source has had to meet the very same.

use liftlab_ir::annotations::Meaning;
use liftlab_ir::{AttributeValue, Global, GlobalKind, Inst, ModRef, Module, Op, Value};
use liftlab_solver::Term;

use super::{Annotations, Execution, Node, Program, Result, Scalar, World, unmodelled};

/// An access of more bytes than this is held against `noalias` as a whole, and not byte by byte.
const BYTES_APART: u64 = 64;

/// Whether an access breaks its metadata, if that is taken to spoil the bytes that it moves. A tag then cannot pass to
/// another access of the same place, whose bytes go elsewhere.
pub(crate) fn spoils(world: &mut World, program: &Program, access: Inst, address: Term) -> Term {
    let mut ways = Vec::new();
    for (words, _) in conditions(program, access) {
        ways.push(world.presumed(&format!("spoilt by {words}"), &[address], false));
    }
    world.any(&ways)
}

/// The name of each condition that the metadata of an instruction makes, and whether it holds for the whole call if it
/// holds at one moment.
fn conditions(program: &Program, inst: Inst) -> Vec<(String, bool)> {
    let tags = program.aliasing.tags_of(inst);
    let mut found = Vec::new();
    for promise in Annotations::of_metadata(program.module, inst).with_meaning(Meaning::Promise) {
        if !tags.is_some_and(|tags| tags.covers(&promise.key)) {
            found.push((promise.words.clone(), false));
        }
    }
    for &(number, is_of_scope) in tags.iter().flat_map(|tags| &tags.claims) {
        found.push((format!("claim {number}"), !(is_of_scope && program.aliasing.renews_scopes)));
    }
    found
}

/// The attribute of a function or of its argument that a load or a store is sure to break.
pub(crate) fn broken_by(module: &Module, function: Global, access: Inst) -> Option<&'static str> {
    let writes = matches!(module.op(access), Op::Store(_));
    // Metadata may say that the bytes never change, and to read those does not count.
    if !module.is_simple_access(access) || (!writes && !module.attachments(access).is_empty()) {
        return None;
    }
    let mut start = module.accessed_pointer(access)?;
    for _ in 0..liftlab_ir::limits::NESTING {
        let Some((Op::Gep(_), _, operands)) = module.as_operation(start) else { break };
        start = operands[0];
    }
    let effects = module.memory_effects(module.function(function).attributes.function);
    let allowed = match start {
        Value::Arg(arg) => {
            let has = |name| module.has_attribute(module.arg_attributes(arg), name);
            if has("readnone") {
                return Some("readnone");
            }
            if writes && has("readonly") {
                return Some("readonly");
            }
            if has("byval") { ModRef::all() } else { effects.arguments }
        }
        Value::Global(global) if matches!(module.global(global).kind, GlobalKind::Variable { constant: false, .. }) => {
            // An argument may point to it.
            let has_pointer = module.args(function).iter().any(|&arg| module.width_of(arg).is_none());
            if has_pointer { effects.other | effects.arguments } else { effects.other }
        }
        _ => ModRef::all(),
    };
    // Where it may write, it may also read in ways that nobody can see.
    let is_allowed = if writes { allowed.contains(ModRef::WRITE) } else { !allowed.is_empty() };
    if is_allowed { None } else { Some("memory") }
}

/// Whether all that an access promises is said of each byte that it touches, and not of its pointer.
pub(super) fn are_of_bytes(module: &Module, access: Inst) -> bool {
    let of_bytes = ["!tbaa", "!alias.scope", "!noalias", "!invariant.load", "!llvm.access.group"];
    let annotations = Annotations::of_metadata(module, access);
    annotations.with_meaning(Meaning::Promise).all(|promise| of_bytes.contains(&promise.key.as_str()))
}

impl Execution<'_> {
    /// The condition is the same wherever the name and the operands are.
    pub(super) fn demand(&mut self, name: &str, operands: &[Term]) {
        if !self.world.features.is_closed {
            let is_kept = self.world.uninterpreted(name, &[&[self.world.no], operands].concat(), 1);
            let is_kept = self.world.summarize(is_kept);
            self.undefined_unless(is_kept);
        }
    }

    /// Metadata such as `!invariant.load`. For an access, the operands are its address, its length and the bytes that it
    /// moves, so that the promise of one moment is none of another.
    pub(super) fn demand_metadata(&mut self, inst: Inst, operands: &[Term]) {
        let keyword = self.module.op(inst).keyword();
        for (words, is_lasting) in conditions(self.program, inst) {
            self.demand(&format!("{keyword} with {words}"), if is_lasting { &operands[..2] } else { operands });
        }
        if let Some(number) = self.program.pinned.get_index_of(&inst) {
            self.demand(&format!("pinned {keyword} {number}"), operands);
        }
    }

    /// The same for an instruction whose operands say all that it does.
    pub(super) fn demand_metadata_of_operation(&mut self, inst: Inst) -> Result<()> {
        if self.module.attachments(inst).is_empty() && !self.program.pinned.contains(&inst) {
            return Ok(());
        }
        let is_data = |operand: &Value| operand.as_block().is_none() && !self.is_name(inst, *operand);
        let operands: Vec<Value> = self.module.operands(inst).iter().copied().filter(is_data).collect();
        let bits: Vec<Term> = self.values(operands)?.iter().map(|lane| lane.bits).collect();
        self.demand_metadata(inst, &bits);
        Ok(())
    }

    fn is_name(&self, inst: Inst, operand: Value) -> bool {
        let is_callee = matches!(self.module.op(inst), Op::Call(_)) && self.module.operands(inst)[0] == operand;
        is_callee || self.module.type_of(operand) == liftlab_ir::Type::METADATA
    }

    /// Where an argument is `noalias`, even a read may be undefined, if the byte is written in another way. So the target
    /// may reach a byte only through a pointer of the same provenance as the source does.
    pub(super) fn respects_noalias(&mut self, pointer: Scalar, length: Term) -> Term {
        let world = &mut *self.world;
        let mut each = Vec::new();
        match world.as_u64(length).filter(|&length| length <= BYTES_APART) {
            Some(length) => {
                for offset in 0..length {
                    let address = world.plus(pointer.bits, offset);
                    each.push(world.uninterpreted("is reached", &[pointer.provenance, address], 1));
                }
            }
            None => each.push(world.uninterpreted("is reached", &[pointer.provenance, pointer.bits, length], 1)),
        }
        let either = [world.is_local(pointer.provenance), world.all(&each)];
        world.any(&either)
    }

    /// An argument that is `returned` is the result.
    pub(super) fn demand_returned(&mut self, result: &[Scalar]) -> Result<()> {
        let module = self.module;
        for &arg in module.args(self.program.function) {
            if !module.has_attribute(module.arg_attributes(arg), "returned") {
                continue;
            }
            if module.type_of(arg) != module.result_type(self.program.function) {
                return unmodelled("a `returned` argument of another type than the result");
            }
            for (given, &returned) in self.value(arg.into())?.into_iter().zip(result) {
                let differs = self.world.ne(given.bits, returned.bits);
                let is_poison = self.world.any_poison(&[given, returned]);
                let is_broken = self.world.unless(differs, is_poison);
                self.undefined_if(is_broken);
            }
        }
        Ok(())
    }

    /// What an argument that is `dead_on_return` points to becomes poison: so many bytes, or all up to the end.
    pub(super) fn bury_dead_arguments(&mut self) {
        let module = self.module;
        for (index, &arg) in module.args(self.program.function).iter().enumerate() {
            let Some(stated) = module.attribute(module.arg_attributes(arg), "dead_on_return") else { continue };
            let pointer = self.twin_of(self.program.arguments[index][0]);
            let world = &mut *self.world;
            let extent = world.extent(pointer.provenance);
            let offset = world.sub(pointer.bits, extent.base);
            let mut length = world.sub(extent.size, offset);
            if let AttributeValue::Text(text) = stated {
                let bytes = world.address(text.trim().parse::<u16>().map_or(0, u64::from));
                let fits = world.ule(bytes, length);
                length = world.ite(fits, bytes, length);
            }
            let is_inside = world.ule(offset, extent.size);
            let (is_valid, none) = (world.unless(is_inside, pointer.poison), world.address(0));
            let length = world.ite(is_valid, length, none);
            let poison = world.blank_memory(world.yes);
            self.copy(pointer, length, poison, pointer);
        }
    }

    /// What the target `initializes` cannot be read before it is written. On both sides it starts as other bytes than the
    /// caller has left, so that no proof rests on those.
    pub(super) fn forget_what_is_initialized(&mut self) {
        for &(index, start, end) in &self.program.initialized {
            let argument = self.program.arguments[index][0];
            let bits = self.world.plus(argument.bits, start as u64);
            let pointer = self.twin_of(Scalar { bits, ..argument });
            let length = self.world.terms.int(self.world.pointer_bits, i128::from(end) - i128::from(start));
            let name = "before it is initialized".to_owned();
            let contents = self.world.memory(Node::Unknown { name, index: self.world.no, is_private: false });
            self.copy(pointer, length, contents, pointer);
        }
    }
}

/// The position of each argument that a function `initializes`, with the start and the end of a range.
pub(crate) fn initialized_ranges(module: &Module, function: Global) -> Vec<(usize, i64, i64)> {
    let mut ranges = Vec::new();
    for (index, &set) in module.function(function).attributes.params.iter().enumerate() {
        if let Some(AttributeValue::Text(text)) = module.attribute(set, "initializes") {
            let numbers: Vec<i64> = text.split([' ', ',', '(', ')']).filter_map(|word| word.parse().ok()).collect();
            ranges.extend(numbers.chunks_exact(2).map(|ends| (index, ends[0], ends[1])));
        }
    }
    ranges
}
