//! Finds a function's blocks: decodes what can be reached, works out where its indirect jumps and calls go, and
//! repeats until that teaches nothing new.

use super::tables::Landmarks;
use super::values::{self, CallEffect, Value, Values};
use super::{
    Block, Dispatchers, FallThrough, Function, Instruction, Landing, Target, Unwinding, exiting, fragments, last_calls,
    sweep, tables, unwinding,
};
use crate::imports;
use liftlab_ir::{Map, Set};
use liftlab_load::{Binary, Container, FunctionSymbol, SymbolKind};
use liftlab_machine::Platform;
use liftlab_machine::micro::{self, Op, Temp, TempKind};
use smallvec::SmallVec;
use std::cell::OnceCell;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// Each round finds the tables that only the last round's tables lead to. Past this many, what changes is unknown.
const ROUNDS: usize = 32;
/// A fragment may end by jumping to another, as outlined code does to a retpoline. This ends a cycle of them.
const MOST_FRAGMENTS: usize = 4;
const LONGEST_STUB: usize = 6;

type Addresses = SmallVec<[u64; 2]>;

struct Explorer<'a> {
    binary: &'a Binary,
    symbol: &'a FunctionSymbol,
    never_returns: &'a dyn Fn(u64) -> bool,
    targets: BTreeMap<u64, Target>,
    /// The calls that do not return, although other calls of the same function may.
    exiting: BTreeSet<u64>,
    /// Those behind which another function has been found to begin.
    last_calls: BTreeSet<u64>,
    dispatchers: Dispatchers,
    landmarks: OnceCell<Landmarks>,
    /// Code that belongs to this function, and in which no other function, import or stub begins.
    own: Range<u64>,
}

/// `is_enough` is asked before each round, and may leave the function partial.
pub(super) fn discover(
    binary: &Binary,
    symbol: &FunctionSymbol,
    never_returns: &dyn Fn(u64) -> bool,
    is_enough: fn(&Function) -> bool,
) -> Function {
    let (targets, landmarks, own) = (BTreeMap::new(), OnceCell::new(), own_code(binary, symbol));
    let mut explorer = Explorer {
        binary,
        symbol,
        never_returns,
        targets,
        exiting: BTreeSet::new(),
        last_calls: BTreeSet::new(),
        dispatchers: Dispatchers::default(),
        landmarks,
        own,
    };
    let mut function = explorer.explore(Vec::new());
    for round in 0.. {
        if round == 0 && !function.instructions().any(is_indirect) {
            function.targets = std::mem::take(&mut explorer.targets);
            break;
        }
        if is_enough(&function) {
            return Function { targets: explorer.targets, is_partial: true, ..function };
        }
        let mut found = explorer.resolve(&function);
        if round >= ROUNDS {
            for (address, target) in &mut found {
                if explorer.targets.get(address) != Some(target) {
                    *target = Target::Unknown;
                }
            }
        }
        let reshapes = found.iter().any(|(address, target)| explorer.reshapes(*address, target))
            || explorer.finds_fragment(&function, &found);
        explorer.targets.extend(found.clone());
        if !reshapes {
            function.targets = found;
            break;
        }
        explorer.dispatchers = Dispatchers::among(&found);
        function = explorer.explore(function.blocks);
    }
    fragments::refuse_unusual_calls(binary, &mut function);
    explorer.list_unwinding(&mut function);
    super::refine::refine(binary, &mut function);
    function
}

fn own_code(binary: &Binary, symbol: &FunctionSymbol) -> Range<u64> {
    let (start, end) = (symbol.address, symbol.address + symbol.size.min(binary.room_for_function(symbol.address)));
    let is_plain = binary.guest.platform != Platform::Windows
        && binary.is_code(start)
        && binary.section_at(start).is_some_and(|section| !section.holds_stubs())
        && binary.symbols_in(start, end).iter().all(|symbol| symbol.kind != SymbolKind::Import);
    start..if is_plain { end } else { start }
}

fn is_indirect(instruction: &Instruction) -> bool {
    matches!(instruction.ops.last(), Some(Op::Jump { target } | Op::Call { target }) if target.as_constant().is_none())
}

impl Explorer<'_> {
    /// The target of a call or an unconditional jump that has it in its own bytes.
    fn direct_target(&self, instruction: &Instruction) -> Option<Target> {
        match instruction.ops.last()? {
            Op::Call { target } => Some(Target::Function(self.through_stub(target.as_constant()?))),
            Op::Jump { target } => Some(self.jump_target(target.as_constant()?)),
            _ => None,
        }
    }

    fn end(&self) -> u64 {
        self.symbol.address + self.symbol.size
    }

    /// Whether knowing this target changes which blocks there are.
    fn reshapes(&self, address: u64, target: &Target) -> bool {
        match (self.targets.get(&address), target) {
            (Some(known), _) => known != target,
            (None, Target::Function(callee)) => {
                self.does_not_return(*callee) || exiting::may_exit(self.binary, *callee)
            }
            (None, Target::Pointer | Target::Unknown) => false,
            (None, Target::Block(_) | Target::Table(_) | Target::Labels(_)) => true,
        }
    }

    /// Whether a call or a jump has just turned out to lead to a fragment.
    fn finds_fragment(&self, function: &Function, found: &BTreeMap<u64, Target>) -> bool {
        function.instructions().filter(|instruction| is_indirect(instruction)).any(|instruction| {
            let Some(&Target::Function(callee)) = found.get(&instruction.address) else { return false };
            !self.targets.contains_key(&instruction.address)
                && fragments::absorb(self.binary, instruction, callee).is_some()
        })
    }

    /// Notes the target that an instruction names, after adding to it the fragments that it is known to run.
    fn note_target(&mut self, instruction: &mut Instruction) {
        let address = instruction.address;
        for absorbed in 0.. {
            self.targets.extend(self.direct_target(instruction).map(|target| (address, target)));
            let Some(&Target::Function(callee)) = self.targets.get(&address) else { return };
            if absorbed == MOST_FRAGMENTS {
                return;
            }
            let Some(whole) = fragments::absorb(self.binary, instruction, callee) else { return };
            *instruction = whole;
            self.targets.remove(&address);
        }
    }

    fn is_callable(&self, address: u64) -> bool {
        address != self.symbol.address && self.binary.function_at(address).is_some()
            || self.binary.import_at(address).is_some()
    }

    fn does_not_return(&self, callee: u64) -> bool {
        let import = self.binary.import_at(callee);
        import.is_some_and(|import| imports::never_returns(self.binary, &import.name)) || (self.never_returns)(callee)
    }

    /// Where a jump to an address goes. The cold part that gcc splits off a function still belongs to it.
    fn jump_target(&self, address: u64) -> Target {
        if self.own.contains(&address) || fragments::is_outlined(self.binary, address) {
            return Target::Block(address);
        }
        let address = self.through_stub(address);
        let is_other_function = address != self.symbol.address
            && self.binary.function_at(address).is_some_and(|function| !function.is_cold_part());
        let leaves = is_other_function
            || self.is_unlisted_function(address)
            || self.binary.import_at(address).is_some()
            || !self.binary.is_code(address);
        if leaves { Target::Function(address) } else { Target::Block(address) }
    }

    /// A stripped file lists no function that has no unwind record, so code outside everything known is one. Only
    /// ELF files say where their cold parts are, and on x86-64 those may have no record either.
    fn is_unlisted_function(&self, address: u64) -> bool {
        let binary = self.binary;
        matches!(binary.container, Container::Executable | Container::PositionIndependent)
            && binary.guest.platform == Platform::Linux
            && !binary.guest.isa.holds_whole_addresses
            && !(self.symbol.address..self.end()).contains(&address)
            && binary.function_around(address).is_none()
            && binary.cold_part_around(address).is_none()
    }

    /// What a stub for an import leads to. Any other address stands for itself. Windows keeps its stubs among the
    /// functions, which differ from them by doing more than loading a scratch register.
    fn through_stub(&self, address: u64) -> u64 {
        let (binary, abi) = (self.binary, &self.binary.guest.abi);
        let may_be_stub = binary.guest.platform == Platform::Windows && binary.function_at(address).is_none();
        let Some(section) = binary.section_at(address).filter(|section| may_be_stub || section.holds_stubs()) else {
            return address;
        };
        let (mut values, mut target) = (Values::on_entry(binary), None);
        for instruction in sweep(binary, address, section.end()).take(LONGEST_STUB) {
            values.run(binary, &instruction, &|_| CallEffect::by_abi(binary), |op, values| {
                let prepares = op.result().and_then(Temp::as_register).is_some_and(|to| abi.arguments().contains(to));
                match op {
                    Op::Jump { target: temp } => target = target.or(Some(values.get(*temp))),
                    Op::Start { .. } => {}
                    _ if may_be_stub && (prepares || op.has_effect()) => target = target.or(Some(Value::Opaque)),
                    _ => {}
                }
            });
            if target.is_some() {
                break;
            }
        }
        match target {
            Some(Value::Const(target)) if !may_be_stub || binary.import_at(target).is_some() => target,
            _ => address,
        }
    }

    /// Without symbols, a cold part looks like a function, but few functions are entered on a condition.
    fn stays_inside(&self, branch_target: u64) -> bool {
        let is_unnamed =
            || self.binary.function_at(branch_target).is_some() && self.binary.symbols_at(branch_target).is_empty();
        self.jump_target(branch_target) == Target::Block(branch_target) || is_unnamed()
    }

    /// A branch to another function becomes a tail call, which a branch to the next instruction skips.
    fn decode(&self, address: u64) -> Instruction {
        if let Some(dispatcher) = self.dispatchers.instruction(address) {
            return dispatcher;
        }
        let mut instruction = Instruction::decode(self.binary, address);
        fragments::replace_retpoline(self.binary, &mut instruction);
        if let Some(&Op::JumpIf { condition, target }) = instruction.ops.last()
            && !self.stays_inside(target)
        {
            let locals = instruction.ops.iter().filter_map(Op::result).count() as u16;
            let (to, next) = (Temp { kind: TempKind::Local(locals), bits: 1 }, instruction.end());
            instruction.ops.pop();
            instruction.ops.extend([
                Op::Binary { op: micro::Binary::Xor, to, a: condition, b: condition.like(1) },
                Op::JumpIf { condition: to, target: next },
                Op::Jump { target: Temp::constant(self.binary.guest.isa.bits, target) },
            ]);
        }
        instruction
    }

    fn unwinding(&self, instruction: &Instruction) -> Option<(Unwinding, Option<u64>)> {
        if !instruction.calls() {
            return None;
        }
        unwinding::of_call(self.binary, instruction, |address| self.through_stub(address))
    }

    fn landing(&self, instruction: &Instruction) -> Option<Landing> {
        if let (Unwinding::Lands(landing, _), _) = self.unwinding(instruction)? { Some(landing) } else { None }
    }

    fn list_unwinding(&self, function: &mut Function) {
        for instruction in function.blocks.iter().flat_map(|block| &block.instructions) {
            let Some((mut unwinding, personality)) = self.unwinding(instruction) else { continue };
            let import = function.callee_at(instruction.address).and_then(|callee| self.binary.import_at(callee));
            let never_throws = import.is_some_and(|import| imports::never_throws(self.binary, &import.name));
            if unwinding == Unwinding::Terminates && never_throws {
                continue;
            }
            if personality.is_some_and(|own| *function.personality.get_or_insert(own) != own) {
                unwinding = Unwinding::Unknown("its parts have different personalities");
            }
            function.unwinding.insert(instruction.address, unwinding);
        }
    }

    /// The blocks of this function that an instruction may jump or unwind to.
    fn jumps(&self, instruction: &Instruction) -> Addresses {
        let mut jumps: Addresses = instruction.branch_targets().filter(|&to| self.stays_inside(to)).collect();
        jumps.extend(self.landing(instruction).map(|landing| landing.pad));
        let is_case = |&to: &u64| to != self.end();
        jumps.extend(self.dispatchers.targets(instruction.address).unwrap_or_default().iter().copied().filter(is_case));
        if !matches!(instruction.ops.last(), Some(Op::Jump { .. })) {
            return jumps;
        }
        match (self.dispatchers.of_jump(instruction.address), self.targets.get(&instruction.address)) {
            (Some(dispatcher), _) => jumps.push(dispatcher),
            (_, Some(Target::Block(target))) => jumps.push(*target),
            (_, Some(target)) if let Some(choices) = target.choices() => {
                jumps.extend(choices.iter().copied().filter(is_case))
            }
            _ => {}
        }
        jumps
    }

    fn fall_through(&self, instruction: &Instruction) -> FallThrough {
        let next = instruction.end();
        let goes_on = match instruction.ops.last() {
            None | Some(Op::Jump { .. } | Op::Return { .. } | Op::Trap) => false,
            Some(Op::Call { .. } | Op::SystemCall | Op::Unsupported) if next == self.end() => false,
            Some(Op::Call { .. }) if self.last_calls.contains(&instruction.address) => false,
            Some(Op::Call { .. }) => match self.targets.get(&instruction.address) {
                Some(Target::Function(callee)) => {
                    !self.does_not_return(*callee) && !self.exiting.contains(&instruction.address)
                }
                _ => self.binary.function_at(next).is_none(),
            },
            Some(Op::Unsupported) => self.binary.is_code(next) && instruction.disassemble(self.binary).is_some(),
            _ => true,
        };
        if goes_on { FallThrough::To(next) } else { FallThrough::Never }
    }

    /// The next instruction, if execution goes on there within this function.
    fn next(&self, fall_through: FallThrough) -> Option<u64> {
        let FallThrough::To(next) = fall_through else { return None };
        let is_another = next == self.end() && self.binary.function_at(next).is_some();
        (!is_another).then_some(next)
    }

    /// Finds the blocks, and again if they show that other calls are exiting than was thought.
    fn explore(&mut self, earlier: Vec<Block>) -> Function {
        let mut function = self.find_blocks(earlier);
        let known = self.last_calls.len();
        self.last_calls.extend(last_calls::find(self.binary, &function));
        if self.last_calls.len() > known {
            function = self.find_blocks(function.blocks);
            let reached: Set<u64> = function.instructions().map(|instruction| instruction.address).collect();
            self.targets.retain(|address, _| reached.contains(address));
        }
        for round in 0.. {
            let mut found = exiting::find(self.binary, &function, &self.targets);
            // From here on the set only shrinks, so this ends.
            if round >= ROUNDS {
                found.retain(|call| self.exiting.contains(call));
            }
            if found == self.exiting {
                break;
            }
            self.exiting = found;
            function = self.find_blocks(function.blocks);
        }
        function
    }

    /// Takes what it can from the blocks of an earlier round.
    fn find_blocks(&mut self, earlier: Vec<Block>) -> Function {
        let entry = self.symbol.address;
        let mut known: Map<u64, Instruction> =
            earlier.into_iter().flat_map(|block| block.instructions).map(|it| (it.address, it)).collect();
        // An instruction that leads no block comes right after the one before it, so each block is a run of these.
        let expected = self.symbol.size.min(u16::MAX.into()) as usize / 3;
        let mut decoded: Vec<Instruction> = Vec::with_capacity(expected);
        let mut index_of: Map<u64, usize> = Map::with_capacity_and_hasher(expected, Default::default());
        let mut leaders = vec![entry];
        let mut pending = vec![entry];
        while let Some(address) = pending.pop() {
            let Entry::Vacant(place) = index_of.entry(address) else {
                leaders.push(address);
                continue;
            };
            place.insert(decoded.len());
            let mut instruction = known.remove(&address).unwrap_or_else(|| self.decode(address));
            let is_control = instruction.ops.is_empty() || instruction.ops.iter().any(Op::is_control);
            let mut ends_block = false;
            if is_control {
                self.note_target(&mut instruction);
                let jumps = self.jumps(&instruction);
                leaders.extend_from_slice(&jumps);
                pending.extend_from_slice(&jumps);
                ends_block = !jumps.is_empty() || instruction.branch_targets().next().is_some();
            }
            let next = self.next(self.fall_through(&instruction));
            leaders.extend(next.filter(|_| ends_block));
            pending.extend(next);
            decoded.push(instruction);
        }
        let mut starts: Vec<usize> = leaders.iter().map(|leader| index_of[leader]).collect();
        starts.sort_unstable();
        starts.dedup();
        let mut blocks: Vec<Block> =
            starts.into_iter().rev().map(|start| self.make_block(decoded.split_off(start))).collect();
        blocks.sort_by_cached_key(|block| (block.address != entry, block.address));
        let mut function = Function {
            symbol: self.symbol.clone(),
            blocks,
            targets: BTreeMap::new(),
            dispatchers: self.dispatchers.clone(),
            unwinding: BTreeMap::new(),
            personality: None,
            is_partial: false,
        };
        for index in 0..function.blocks.len() {
            let place = |&to: &u64| function.block_index(to).expect("a successor leads a block") as u32;
            function.blocks[index].successor_indices = function.blocks[index].successors.iter().map(place).collect();
        }
        function
    }

    fn make_block(&self, instructions: Vec<Instruction>) -> Block {
        let last = instructions.last().expect("a block is never empty");
        let fall_through = self.fall_through(last);
        let next = self.next(fall_through);
        let mut successors = self.jumps(last);
        next.into_iter().for_each(|next| successors.push(next));
        successors.dedup();
        if successors.len() > 2 {
            let mut seen = Set::default();
            successors.retain(|to| seen.insert(*to));
        }
        let has_other_exit = (fall_through != FallThrough::Never && next.is_none())
            || last.branch_targets().any(|target| !successors.contains(&target));
        let landing = self.landing(last);
        let (address, successor_indices) = (instructions[0].address, SmallVec::new());
        Block { address, instructions, successors, successor_indices, fall_through, landing, has_other_exit }
    }

    /// The address of each call and unconditional jump, whether it is a call, and its target.
    fn exits(&self, function: &Function, at_starts: impl Iterator<Item = Values>) -> Vec<(u64, bool, Value)> {
        let calls = |_| CallEffect::by_abi(self.binary);
        let mut exits = Vec::new();
        for (block, mut values) in function.blocks.iter().zip(at_starts) {
            let needs_values = block.instructions.iter().any(is_indirect);
            for instruction in &block.instructions {
                let mut note = |op: &Op, values: &Values| {
                    if let Op::Jump { target } | Op::Call { target } = *op {
                        exits.push((instruction.address, matches!(op, Op::Call { .. }), values.get(target)));
                    }
                };
                if needs_values {
                    values.run(self.binary, instruction, &calls, note);
                } else if let Some(last) = instruction.ops.last() {
                    note(last, &values);
                }
            }
        }
        exits
    }

    /// The same, if no block needs to know what others have computed. Where instructions hold whole addresses, one
    /// that loads a known function names its slot, and one block mostly has all of a jump through a table.
    fn self_evident_exits(&self, function: &Function) -> Option<Vec<(u64, bool, Value)>> {
        let unknown = self.binary.guest.isa.holds_whole_addresses.then(|| Values::of_any_block(self.binary))?;
        let exits = self.exits(function, std::iter::repeat(unknown));
        let is_evident = |&(_, is_call, target): &(u64, bool, Value)| match target {
            Value::Const(_) => true,
            Value::Opaque => is_call,
            Value::TableEntry(entry) => is_call || entry.addend == entry.table,
            _ => false,
        };
        exits.iter().all(is_evident).then_some(exits)
    }

    /// The target of every call and unconditional jump.
    fn resolve(&self, function: &Function) -> BTreeMap<u64, Target> {
        let exits = self.self_evident_exits(function).unwrap_or_else(|| {
            let calls = |_| CallEffect::by_abi(self.binary);
            self.exits(function, values::analyse(self.binary, function, &calls).into_iter())
        });
        let table_of = |exit: &(u64, bool, Value)| if let Value::TableEntry(e) = exit.2 { Some(e.table) } else { None };
        let tables: BTreeSet<u64> = exits.iter().filter_map(table_of).collect();
        let mut reader = tables::Reader::new(self.binary, function, tables, &self.landmarks);
        let target = |(address, is_call, value): (u64, bool, Value)| match (self.targets.get(&address), value) {
            (Some(Target::Unknown), _) => (address, Target::Unknown),
            (_, Value::Const(callee)) if is_call => (address, Target::Function(self.through_stub(callee))),
            (_, Value::Const(target)) => (address, self.jump_target(target)),
            _ if let Some(&callee) = self.binary.stated_callees.get(&address).filter(|&&to| self.is_callable(to)) => {
                (address, Target::Function(callee))
            }
            _ if is_call => (address, Target::Pointer),
            _ => (address, self.indirect_jump(&mut reader, value)),
        };
        exits.into_iter().map(target).collect()
    }

    fn indirect_jump(&self, reader: &mut tables::Reader, value: Value) -> Target {
        let may_be_pointer = match value {
            Value::TableEntry(entry) => match reader.table(entry) {
                Some(table) => return Target::Table(table),
                None => entry.addend == 0 && entry.bits == self.binary.guest.isa.bits,
            },
            Value::Opaque | Value::Entry(_) | Value::Spilled(_) | Value::InFrame => true,
            _ => false,
        };
        match reader.labels() {
            labels if !labels.is_empty() => Target::Labels(labels),
            _ if may_be_pointer => Target::Pointer,
            _ => Target::Unknown,
        }
    }
}
