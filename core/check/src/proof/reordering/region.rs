//! The form of a region: one way in and one way out, loops with one exit each, and nothing that a caller could see.

use liftlab_certificate::{CountedLoop, Counter, Place, Reordering, name_of};
use liftlab_ir::{Block, Editor, Inst, Map, Module, Op, OrderedMap, OrderedSet, Position, Set, Value};

use super::{Result, gap};
use crate::context;
use crate::symbolic::{Annotations, Program, World, has_undef, is_repeatable, pins};

pub(super) struct Region<'a> {
    pub program: &'a Program<'a>,
    pub module: &'a Module,
    /// Of the first only the terminator belongs to the region, and of the second only the phis.
    pub entry: Block,
    pub exit: Block,
    /// From the entry to the exit, so that only the back edges of loops go backwards.
    pub blocks: OrderedSet<Block>,
    /// By their headers, each before those inside it.
    pub loops: OrderedMap<Block, Loop<'a>>,
    /// The values that may depend on uninitialized memory, which reads as `undef`.
    uninitialized: OrderedSet<Value>,
}

pub(super) struct Loop<'a> {
    pub claim: &'a CountedLoop,
    pub entering: Block,
    pub latch: Block,
    /// The one block that can leave the loop. Every trip passes it, just once.
    pub exiting: Block,
    pub counters: Map<Inst, &'a Counter>,
}

impl<'a> Region<'a> {
    pub fn new(world: &mut World, program: &'a Program<'a>, claim: &'a Reordering) -> Result<Self> {
        let (module, flow) = (program.module, &program.flow);
        let (entry, exit) = (find_block(program, &claim.entry)?, find_block(program, &claim.exit)?);
        let mut blocks = OrderedSet::from_iter([entry]);
        let mut next = 0;
        while let Some(&block) = blocks.get_index(next) {
            next += 1;
            if block != exit {
                blocks.extend(module.successors(block));
            }
        }
        world.spend(blocks.len())?;
        blocks.sort_by_key(|&block| flow.position(block));
        let is_inside = |from: Block| blocks.contains(&from) && from != exit;
        let has_side_door = blocks.iter().any(|&block| block != entry && !module.predecessors(block).all(is_inside));
        let comes_back = module.predecessors(entry).any(is_inside);
        if has_side_door || comes_back || entry == exit || blocks[0] != entry || blocks.last() != Some(&exit) {
            return gap(format!("what lies between `{}` and `{}` has another way in or out", claim.entry, claim.exit));
        }

        let (loops, uninitialized) = (OrderedMap::default(), super::uninitialized::values(program));
        let mut region = Region { program, module, entry, exit, blocks, loops, uninitialized };
        let claims = if program.is_target { &claim.target_loops } else { &claim.source_loops };
        for header in flow.headers().filter(|&header| header != entry && header != exit) {
            if region.blocks.contains(&header) {
                region.loops.insert(header, region.read_loop(header, claims)?);
            }
        }
        if let Some(inst) = region.all_insts().find(|&inst| !region.is_allowed(inst)) {
            return gap(format!("`{}` may not change its place", module.show_inst(inst)));
        }
        Ok(region)
    }

    fn read_loop(&self, header: Block, claims: &'a [CountedLoop]) -> Result<Loop<'a>> {
        let (module, flow, name) = (self.module, &self.program.flow, name_of(self.module, header));
        let Some(claim) = claims.iter().find(|claim| claim.header == name) else {
            return gap(format!("nothing says how the loop at `{name}` counts"));
        };
        let holds = |block: Block| flow.is_within(block, header);
        let (mut entries, mut exits) = (Vec::new(), Vec::new());
        for &block in self.blocks.iter().filter(|&&block| holds(block)) {
            entries.extend(module.predecessors(block).filter(|&from| !holds(from)));
            exits.extend(module.successors(block).filter(|&to| !holds(to)).map(|_| block));
        }
        let latches: Vec<Block> = flow.latches(module, header).collect();
        let (&[entering], &[latch], &[exiting]) = (&entries[..], &latches[..], &exits[..]) else {
            return gap(format!("the loop at `{name}` has several ways in, round or out"));
        };
        let is_own = |block: Block| flow.headers_around(block).last() == Some(header);
        let is_tested = flow.dominators.dominates(exiting, latch) && module.conditional_branch(exiting).is_some();
        if !is_own(exiting) || !is_own(latch) || !is_tested || !module.successors(entering).any(|to| to == header) {
            return gap(format!("the loop at `{name}` does not test once on each trip whether to go on"));
        }
        let mut counters = Map::default();
        for phi in module.phis(header) {
            let name = name_of(module, phi);
            counters.extend(claim.counters.iter().find(|counter| counter.phi == name).map(|counter| (phi, counter)));
        }
        Ok(Loop { claim, entering, latch, exiting, counters })
    }

    /// Whether an instruction always ends, and does nothing but compute, branch, load or store.
    fn is_allowed(&self, inst: Inst) -> bool {
        let module = self.module;
        let is_quiet = match module.op(inst) {
            // Each loop is proved to end, so it keeps that promise. Any other might not hold of the new order.
            Op::Br | Op::CondBr | Op::Switch => {
                Annotations::of_metadata(module, inst).all().all(|promise| promise.key == "!llvm.loop.mustprogress")
            }
            Op::Load(_) | Op::Store(_) => module.is_simple_access(inst),
            Op::Call(_) => is_repeatable(module, inst) || self.is_quiet_call(inst),
            Op::Phi => module.flags(inst).is_empty(),
            op => op.is_pure() || op == Op::Freeze,
        };
        let sees_one_value = (0..module.operands(inst).len()).all(|index| self.sees_one_value(inst, index));
        is_quiet && sees_one_value && pins(module, inst).is_empty()
    }

    /// Whether a call sees nothing but its arguments, and does nothing but return. An intrinsic may mean more than its
    /// attributes say, so only functions of floats count, such as `llvm.sin`.
    fn is_quiet_call(&self, inst: Inst) -> bool {
        let (module, call) = (self.module, self.module.as_call(inst).expect("it is a call"));
        let is_float = |value: &Value| module.types.is_float(module.types.scalar(module.type_of(*value)));
        let is_of_floats = is_float(&inst.into()) && call.arguments.iter().all(is_float);
        let is_plain = call.function().is_some() && (call.intrinsic().is_none() || is_of_floats);
        is_plain && module.memory_access(inst).is_empty() && module.always_continues(inst)
    }

    /// What depends on `undef` may differ from use to use. That does not matter for a pointer that only leads to
    /// accesses, since those are undefined if it does.
    fn sees_one_value(&self, inst: Inst, index: usize) -> bool {
        let (module, operand) = (self.module, self.module.operands(inst)[index]);
        if !self.program.open.contains(&operand) && !self.uninitialized.contains(&operand) {
            return !has_undef(module, operand);
        }
        match module.op(inst) {
            Op::Load(_) | Op::Gep(_) => index == 0,
            Op::Store(_) => index == 1,
            Op::Phi => module.types.is_ptr(module.type_of(inst)) && module.block_of(inst) != self.exit,
            _ => false,
        }
    }

    pub fn holds(&self, inst: Inst) -> bool {
        match self.module.block_of(inst) {
            block if block == self.entry => inst == self.module.terminator(block),
            block if block == self.exit => self.module.op(inst) == Op::Phi,
            block => self.blocks.contains(&block),
        }
    }

    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> {
        self.module.insts(block).filter(|&inst| self.holds(inst))
    }

    pub fn all_insts(&self) -> impl Iterator<Item = Inst> {
        self.blocks.iter().flat_map(|&block| self.insts(block))
    }

    /// The values that are used after the region.
    pub fn results(&self) -> impl Iterator<Item = Inst> {
        self.all_insts().filter(|&inst| self.module.users(inst).any(|user| !self.holds(user)))
    }

    /// The headers of the region's loops around a block, the outermost first.
    pub fn loops_around(&self, block: Option<Block>) -> Vec<Block> {
        let headers = block.into_iter().flat_map(|block| self.program.flow.headers_around(block));
        headers.filter(|header| self.loops.contains_key(header)).collect()
    }

    pub fn loop_of(&self, block: Block) -> Option<Block> {
        self.loops_around(Some(block)).pop()
    }

    /// Each loop, and `None` for what lies in no loop.
    pub fn loops_and_top(&self) -> impl Iterator<Item = Option<Block>> {
        self.loops.keys().copied().map(Some).chain([None])
    }

    pub fn find(&self, name: &str) -> Result<Value> {
        self.module.find_local(self.program.function, name).map_or_else(|| gap(format!("there is no `{name}`")), Ok)
    }

    pub fn find_inst(&self, Place(block, position): &Place) -> Result<Inst> {
        match self.module.insts(find_block(self.program, block)?).nth(*position) {
            Some(inst) if self.holds(inst) => Ok(inst),
            _ => gap(format!("`{block}` has no instruction number {position} that could change its place")),
        }
    }
}

fn find_block(program: &Program, name: &str) -> Result<Block> {
    match program.module.find_local(program.function, name) {
        Some(Value::Block(block)) if program.flow.dominators.is_reachable(block) => Ok(block),
        _ => gap(format!("there is no block `{name}`")),
    }
}

/// With the regions cut out, the two functions have the same text.
pub(super) fn require_same_outside(regions: &[[Region; 2]]) -> Result<()> {
    for pair in regions {
        let [old, new] = pair.each_ref().map(|it| Set::from_iter(it.results().map(|inst| name_of(it.module, inst))));
        if old != new {
            return gap("the code after the reordered loops uses other values of theirs");
        }
    }
    let mut texts = Vec::new();
    for side in 0..2 {
        let Program { module, function, .. } = *regions[0][side].program;
        let (mut edit, mut taken) = (Editor::new(module.clone()), Set::default());
        if !regions.iter().flat_map(|pair| pair[side].all_insts()).all(|inst| taken.insert(inst)) {
            return gap("two of the reordered parts overlap");
        }
        for pair in regions {
            cut_out(&mut edit, &pair[side]);
        }
        texts.push(context::definition(&edit, function));
    }
    if texts[0] == texts[1] { Ok(()) } else { gap("the functions also differ outside the reordered loops") }
}

/// Leaves a jump from the entry to the exit, and there a placeholder with the name of each result.
fn cut_out(edit: &mut Editor, region: &Region) {
    let module = region.module;
    let mut results: Vec<Inst> = region.results().collect();
    results.sort_by_key(|&inst| name_of(module, inst));
    let mut placeholders = Vec::new();
    for inst in results {
        let (poison, position) = (edit.poison(module.type_of(inst)), Position::start(edit, region.exit));
        let placeholder = edit.at(position).inst(Op::Freeze, module.type_of(inst), &[poison]);
        edit.replace_uses(inst, placeholder.into());
        placeholders.push((placeholder, module.name_text(inst)));
    }
    for inst in region.all_insts() {
        edit.erase(inst);
    }
    for &block in region.blocks.iter().filter(|&&block| block != region.entry && block != region.exit) {
        edit.erase_block(block);
    }
    edit.at_end(region.entry).br(region.exit);
    for (placeholder, name) in placeholders {
        edit.set_name(placeholder, name);
    }
}
