//! The targets of jumps through tables.
//!
//! A table is read up to the next thing that is known to begin, or its first entry that is no instruction of the
//! function or of its cold part. An entry too many only adds a case that the program's own bounds check never lets
//! through.

use super::values::TableEntry;
use super::{Block, Function, Instruction, JumpTable, sweep};
use liftlab_ir::Map;
use liftlab_load::{Binary, FunctionSymbol};
use liftlab_machine::Registers;
use liftlab_machine::micro::Unary::{Mov, Trunc, ZExt};
use liftlab_machine::micro::{Condition, Op, Temp, sign_extend, truncate};
use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::sync::Arc;

/// No compiler makes a table for fewer, so a smaller constant is compared with for another reason.
const FEWEST_CASES: u64 = 4;

/// What the targets depend on: an entry without its load, and the bound on its index.
type Reading = (TableEntry, Option<u64>);

/// Reads the targets of one function's jumps. Each table is read once, however many jumps go through it.
pub(super) struct Reader<'a> {
    binary: &'a Binary,
    function: &'a Function,
    /// The addresses of the function's tables, at each of which the one before it ends.
    tables: BTreeSet<u64>,
    landmarks: &'a OnceCell<Landmarks>,
    known: Map<Reading, Option<Arc<[u64]>>>,
    labels: Option<Arc<[u64]>>,
    surroundings: Option<Surroundings<'a>>,
}

/// What it takes to go back from a load to its bounds checks.
struct Surroundings<'a> {
    /// By the address of each machine instruction that is the function's own.
    holders: Map<u64, &'a Block>,
    predecessors: Map<u64, Vec<&'a Block>>,
}

impl<'a> Reader<'a> {
    pub fn new(
        binary: &'a Binary,
        function: &'a Function,
        tables: BTreeSet<u64>,
        landmarks: &'a OnceCell<Landmarks>,
    ) -> Self {
        Reader { binary, function, tables, landmarks, known: Map::default(), labels: None, surroundings: None }
    }

    pub fn table(&mut self, entry: TableEntry) -> Option<JumpTable> {
        let Reader { binary, function, .. } = *self;
        let surroundings = self.surroundings.get_or_insert_with(|| Surroundings::of(function));
        // A load in a fragment has no block. It may serve several tables, which its address would not tell apart.
        let bound = surroundings.checked_bound(surroundings.holders.get(&entry.load)?, entry.load);
        let landmarks = self.landmarks.get_or_init(|| Landmarks::of(binary, function));
        let known = self.known.entry((TableEntry { load: 0, ..entry }, bound));
        let targets = known.or_insert_with(|| read(binary, function, entry, bound, &self.tables, landmarks)).clone()?;
        Some(JumpTable { address: entry.table, entry_bytes: u64::from(entry.bits / 8), load: entry.load, targets })
    }

    pub fn labels(&mut self) -> Arc<[u64]> {
        self.labels.get_or_insert_with(|| taken_labels(self.binary, self.function)).clone()
    }
}

fn read(
    binary: &Binary,
    function: &Function,
    entry: TableEntry,
    bound: Option<u64>,
    other_tables: &BTreeSet<u64>,
    landmarks: &Landmarks,
) -> Option<Arc<[u64]>> {
    let Landmarks { starts, referenced, .. } = landmarks;
    let entry_bytes = u64::from(entry.bits / 8);
    let mut targets = Vec::new();
    let mut address = entry.table;
    let last_index = bound.filter(|_| entry_bytes < 4).unwrap_or(u64::MAX);
    while let Some(raw) =
        binary.read_number(address, entry_bytes as usize).filter(|_| targets.len() as u64 <= last_index)
    {
        let begins_something =
            other_tables.contains(&address) || referenced.contains(&address) || !binary.symbols_at(address).is_empty();
        let extended = if entry.signed { sign_extend(raw, entry.bits) as u64 } else { raw };
        let target = truncate(entry.addend.wrapping_add(extended << entry.shift), binary.guest.isa.bits);
        let is_function_pointer = entry.addend == 0 && binary.function_at(target).is_some_and(|to| !to.is_cold_part());
        if (begins_something && address != entry.table) || is_function_pointer {
            break;
        }
        let index = targets.len() as u64;
        let is_in_bounds = bound.is_some_and(|last| index <= last);
        if !starts.contains(&target) && !is_cold_case(binary, function, landmarks, target, is_in_bounds) {
            // A case that the bounds check lets through must not be lost.
            if bound.is_some_and(|last| index < last) && binary.is_code(target) {
                return None;
            }
            break;
        }
        targets.push(target);
        address += entry_bytes;
    }
    if targets.is_empty() { None } else { Some(targets.into()) }
}

/// Whether an instruction of a cold part begins here, and either the function enters that part, or the table's bounds
/// check shows that the entry is one of its own.
fn is_cold_case(binary: &Binary, function: &Function, landmarks: &Landmarks, target: u64, is_in_bounds: bool) -> bool {
    let Some(part) = binary.cold_part_around(target).filter(|part| !part.contains(&function.symbol.address)) else {
        return false;
    };
    let bears_name = |it: &FunctionSymbol| it.name.starts_with(&format!("{}.cold", function.symbol.name));
    let belongs = binary.function_at(part.start).is_some_and(bears_name)
        || function.blocks.iter().any(|block| part.contains(&block.address()))
        || (is_in_bounds && binary.guest.isa.holds_whole_addresses);
    belongs && landmarks.begins_instruction(binary, part.start, target)
}

impl<'a> Surroundings<'a> {
    fn of(function: &'a Function) -> Self {
        let mut found = Surroundings { holders: Map::default(), predecessors: Map::default() };
        for block in &function.blocks {
            found.holders.extend(block.instructions.iter().flat_map(Instruction::starts).map(|start| (start, block)));
            for &successor in &block.successors {
                found.predecessors.entry(successor).or_default().push(block);
            }
        }
        found
    }

    /// Any byte is a plausible distance to a case, so a table of such entries ends only where its bounds check says:
    /// the constant that the index was last compared with, in each block that leads to the table's load.
    fn checked_bound(&self, block: &Block, load: u64) -> Option<u64> {
        let bounds: Option<Vec<u64>> = self.checks_before(block).map(|check| bound_in(check, block, load)).collect();
        bounds?.into_iter().max()
    }

    /// The blocks that lead to this one, directly or through padding.
    fn checks_before(&self, block: &Block) -> impl Iterator<Item = &'a Block> {
        let predecessors = |of: &Block| self.predecessors.get(&of.address()).into_iter().flatten().copied();
        let is_padding = |block: &Block| {
            let mut ops = block.instructions.iter().flat_map(|it| &it.ops);
            block.last().size > 0 && ops.all(|op| matches!(op, Op::Start { .. }))
        };
        let (padding, others): (Vec<&Block>, Vec<&Block>) = predecessors(block).partition(|other| is_padding(other));
        others.into_iter().chain(padding.into_iter().flat_map(predecessors))
    }
}

fn bound_in(check: &Block, block: &Block, load: u64) -> Option<u64> {
    // The constant, and the registers that hold what was compared with it.
    let (mut bound, mut index) = (None, Registers::NONE);
    for instruction in check.instructions.iter().chain(&block.instructions) {
        let ops = || instruction.ops.iter();
        let reads: Registers = ops().fold(Registers::NONE, |all, op| all | op.register_operands());
        let writes: Registers = ops().filter_map(Op::result).filter_map(Temp::as_register).collect();
        let reads_index = !(reads & index).is_empty();
        if instruction.address == load {
            return bound.filter(|&bound| reads_index && bound >= FEWEST_CASES - 1);
        }
        let limit = |op: &Op| if let Op::Compare { condition: Condition::ULt, b, .. } = op { Some(*b) } else { None };
        if let Some(limit) =
            ops().find_map(limit).filter(|_| check.instructions.iter().any(|one| std::ptr::eq(one, instruction)))
        {
            (bound, index) = (limit.as_constant(), reads);
        }
        let only_copies = ops().all(|op| matches!(op, Op::Start { .. } | Op::Unary { op: Mov | Trunc | ZExt, .. }));
        index = if reads_index && only_copies { index | writes } else { index - writes };
    }
    None
}

/// What a sweep over a function's bytes shows, whether or not they can be reached.
pub(super) struct Landmarks {
    /// Those of its instructions, and its end: a compiler may point the entry of an impossible case there.
    starts: BTreeSet<u64>,
    /// The whole addresses that it makes, at each of which a table may begin.
    referenced: BTreeSet<u64>,
    /// By the address of a cold part, the starts of its instructions, as far as they have been asked for.
    cold_starts: RefCell<Map<u64, Vec<u64>>>,
}

impl Landmarks {
    pub fn of(binary: &Binary, function: &Function) -> Landmarks {
        let end = function.symbol.address + function.symbol.size;
        let (mut starts, mut referenced) = (Vec::new(), BTreeSet::new());
        // A call or a jump may have taken in a fragment, so only the others are sure to be as their bytes say.
        let is_foreign = |it: &Instruction, op: &Op| matches!(*op, Op::Start { address } if !it.holds(address));
        let is_plain = |it: &&Instruction| it.size > 0 && !it.ops.iter().any(|op| op.is_exit() || is_foreign(it, op));
        let known: Map<u64, &Instruction> =
            function.instructions().filter(is_plain).map(|it| (it.address, it)).collect();
        let mut address = function.symbol.address;
        while address < end {
            let instruction = match known.get(&address) {
                Some(&instruction) => Cow::Borrowed(instruction),
                None => Cow::Owned(Instruction::decode(binary, address)),
            };
            starts.push(address);
            referenced.extend(instruction.addresses().filter(|_| binary.guest.isa.holds_whole_addresses));
            address = instruction.end();
        }
        // Another function's table may follow, and its entries may lead into this one by chance.
        let leads_past_end = |table: &u64| binary.data_relocations.get(table).is_some_and(|word| word.to.target >= end);
        referenced.extend(binary.references.range(end..).map(|(_, reference)| reference.target).filter(leads_past_end));
        Landmarks { starts: starts.into_iter().chain([end]).collect(), referenced, cold_starts: RefCell::default() }
    }

    /// Whether a sweep from the start of a cold part comes to this address.
    fn begins_instruction(&self, binary: &Binary, part: u64, address: u64) -> bool {
        let mut cold_starts = self.cold_starts.borrow_mut();
        let starts = cold_starts.entry(part).or_insert_with(|| vec![part]);
        let reached = starts[starts.len() - 1];
        starts.extend(sweep(binary, reached, address).map(|instruction| instruction.end()));
        starts.binary_search(&address).is_ok()
    }
}

/// The labels inside the function whose addresses are stored in data or made by code.
fn taken_labels(binary: &Binary, code: &Function) -> Arc<[u64]> {
    let function = &code.symbol;
    let inside = function.address + 1..function.address + function.size;
    let in_data = (binary.data_relocations.iter())
        .filter(|(_, word)| inside.contains(&word.to.target))
        .filter(|(place, word)| word.minus.is_none() && binary.got_entry(**place).is_none())
        .map(|(_, word)| word.to.target);
    let in_code = binary.references.range(function.address..function.address + function.size).map(|(_, to)| to.target);
    let unrelocated =
        code.instructions().flat_map(Instruction::addresses).filter(|_| binary.guest.isa.holds_whole_addresses);
    let labels = in_data.chain(in_code).chain(unrelocated).filter(|target| inside.contains(target));
    labels.collect::<BTreeSet<u64>>().into_iter().collect()
}
