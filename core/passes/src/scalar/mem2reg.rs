//! Promotes local variables from memory to SSA values, after Cytron and others.
//!
//! ```text
//! %x = alloca i32                    join:
//! store i32 1, ptr %x   ; in %a  →     %x.0 = phi i32 [ 1, %a ], [ 2, %b ]
//! store i32 2, ptr %x   ; in %b
//! %v = load i32, ptr %x ; in %join
//! ```
//!
//! A variable qualifies if it is an alloca of the entry block that is only loaded and stored, always as one type. It
//! gets a phi where stores meet and it is still to be read. The control-flow graph stays as it is.

use std::ops::Range;

use liftlab_analysis::cycle_headers;
use liftlab_certificate::{Fact, Pair, Term, name_of};
use liftlab_ir::{
    Block, CastOp, DomTree, Editor, InputLocation, Inst, Map, Module, Op, Position, Set, Table, Type, Value,
};
use smallvec::SmallVec;

use crate::context::counted;
use crate::{Context, Refusal};

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let (mut promoted, mut phis) = (0, 0);
    let mut dominators = None;
    let mut reasons = Vec::new();
    // Promoting a pointer can leave what it pointed to with nothing but loads and stores.
    loop {
        let variables = promotable_variables(cx.edit, cx.edit.entry(cx.function));
        if variables.is_empty() {
            break;
        }
        let dominators = dominators.get_or_insert_with(|| DomTree::new(cx.edit, cx.function));
        let mut promotion = Promotion::of(cx.edit, dominators, variables);
        phis += promotion.place_phis(cx, dominators);
        if cx.explains {
            reasons.extend(promotion.reasons(cx.edit, dominators));
        }
        promotion.rename(cx, dominators);
        promotion.erase_variables(cx.edit);
        promoted += promotion.variables.len();
    }
    if promoted > 0 {
        cx.applied(None, format!("promoted {}, with {}", counted(promoted, "variable"), counted(phis, "phi")));
    }
    reasons.into_iter().for_each(|reason| cx.applied(None, reason));
    Ok(())
}

struct Variable {
    alloca: Inst,
    ty: Type,
    /// The blocks that store to it, and those that load it before any store of their own.
    stored_in: SmallVec<[Block; 8]>,
    read_in: SmallVec<[Block; 8]>,
    /// The blocks on whose entry it is live, if a certificate needs them.
    live_in: Set<Block>,
}

/// Within it, a variable is its index in the list.
struct Promotion {
    variables: Vec<Variable>,
    /// The loads and stores of the variables, in the order of the code. Those of each block lie together.
    accesses: Vec<(usize, Inst)>,
    accesses_of: Table<Block, Range<usize>>,
    phis: Table<Block, Vec<(usize, Inst)>>,
}

fn promotable_variables(module: &Module, entry: Block) -> Vec<Variable> {
    let variable = |alloca| {
        let ty = promotable_type(module, alloca)?;
        Some(Variable { alloca, ty, stored_in: SmallVec::new(), read_in: SmallVec::new(), live_in: Set::default() })
    };
    module.insts(entry).filter_map(variable).collect()
}

/// The type as which an alloca is accessed, if it can be promoted.
fn promotable_type(module: &Module, alloca: Inst) -> Option<Type> {
    let Op::Alloca { allocated, .. } = module.op(alloca) else { return None };
    let is_marker = |inst| module.as_call(inst).is_some_and(|call| call.is_intrinsic("lifetime"));
    let mut accessed = None;
    for user in module.users(alloca) {
        let ty = match module.op(user) {
            Op::Load(_) if module.is_simple_access(user) => module.type_of(user),
            Op::Store(_) if module.is_simple_access(user) => match module.operands(user)[0] {
                stored if stored == alloca.into() => return None,
                stored => module.type_of(stored),
            },
            Op::Cast(CastOp::BitCast) if module.users(user).all(is_marker) => continue,
            _ if is_marker(user) => continue,
            _ => return None,
        };
        if *accessed.get_or_insert(ty) != ty {
            return None;
        }
    }
    let ty = accessed.unwrap_or(allocated);
    let is_single =
        module.operands(alloca).iter().all(|&count| module.as_int(count).is_some_and(|count| count.is_one()));
    (is_single && module.flags(alloca).is_empty() && module.types.store_size(ty) <= module.types.store_size(allocated))
        .then_some(ty)
}

impl Promotion {
    /// Finds where the variables are loaded and stored.
    fn of(module: &Module, dominators: &DomTree, mut variables: Vec<Variable>) -> Self {
        let index_of: Map<Inst, usize> = variables.iter().map(|variable| variable.alloca).zip(0..).collect();
        let mut accesses = Vec::with_capacity(16 * dominators.reverse_postorder().len());
        let mut accesses_of = dominators.block_table();
        for &block in dominators.reverse_postorder() {
            let start = accesses.len();
            for inst in module.insts(block) {
                let (pointer, is_store) = match module.op(inst) {
                    Op::Load(_) => (module.operands(inst)[0], false),
                    Op::Store(_) => (module.operands(inst)[1], true),
                    _ => continue,
                };
                let Some(&index) = pointer.as_inst().and_then(|pointer| index_of.get(&pointer)) else { continue };
                accesses.push((index, inst));
                let Variable { stored_in, read_in, .. } = &mut variables[index];
                let list = if is_store || stored_in.last() == Some(&block) { stored_in } else { read_in };
                if list.last() != Some(&block) {
                    list.push(block);
                }
            }
            accesses_of[block] = start..accesses.len();
        }
        Promotion { variables, accesses, accesses_of, phis: dominators.block_table() }
    }

    /// Says how many it has placed.
    fn place_phis(&mut self, cx: &mut Context, dominators: &DomTree) -> usize {
        let entry = cx.edit.entry(cx.function);
        let mut liveness = None;
        let mut count = 0;
        cx.edit.label("place phis where stores meet");
        for (index, variable) in self.variables.iter_mut().enumerate() {
            let is_set_once = || variable.stored_in.iter().all(|&block| block == entry);
            if variable.read_in.is_empty() || (cx.certificate.is_none() && is_set_once()) {
                continue;
            }
            let alloca = variable.alloca;
            let liveness = liveness.get_or_insert_with(|| Liveness::new(dominators));
            liveness.find(cx.edit, variable);
            if cx.certificate.is_some() {
                variable.live_in.extend(&liveness.found);
            }
            let is_live = |block| liveness.blocks[block].live == Some(alloca);
            let stem = variable_name(cx.edit, alloca);
            let joins = dominators.iterated_frontier(cx.edit, variable.stored_in.iter().copied(), is_live);
            for (version, block) in joins.into_iter().enumerate() {
                let name = if stem.is_empty() { String::new() } else { format!("{stem}.{version}") };
                let position = Position::after_phis(cx.edit, block);
                let phi = cx.edit.at(position).derived_from(alloca).named(name).phi(variable.ty, &[]);
                self.phis[block].push((index, phi));
                count += 1;
            }
        }
        count
    }

    /// For each phi, a store or another phi that has it in its dominance frontier.
    fn reasons(&self, module: &Module, dominators: &DomTree) -> Vec<String> {
        let mut reasons = Vec::new();
        for &join in dominators.reverse_postorder() {
            for &(index, phi) in &self.phis[join] {
                let stores = |block: &Block| self.variables[index].stored_in.contains(block);
                let defines = |block: &Block| stores(block) || self.phis[*block].iter().any(|other| other.0 == index);
                // The join is in the frontier of the blocks from a predecessor up to its own immediate dominator.
                let upwards = |from: Block| {
                    let above = std::iter::successors(Some(from), |&block| dominators.idom(block));
                    above.take_while(move |&block| Some(block) != dominators.idom(join))
                };
                let causes: Vec<Block> = module.predecessors(join).flat_map(upwards).filter(defines).collect();
                let Some(&cause) = causes.iter().find(|&block| stores(block)).or(causes.iter().find(|&&it| it != join))
                else {
                    continue;
                };
                let how = if stores(&cause) { "stores to the variable" } else { "has a phi of the variable" };
                let [phi, join, cause] = [phi.into(), join.into(), cause.into()].map(|it: Value| module.show(it));
                reasons.push(format!(
                    "the phi `{phi}` is in `{join}` since `{cause}` {how} and has that block in its dominance frontier, and a load is still to come"
                ));
            }
        }
        reasons
    }

    /// Walks down the dominator tree with each variable's current value, which loads get and stores set.
    fn rename(&self, cx: &mut Context, dominators: &DomTree) {
        enum Task {
            Visit(Block),
            Restore(usize, Value),
        }
        cx.edit.label("replace each load with the value that reaches it");
        let headers = cx.certificate.as_ref().map(|_| cycle_headers(cx.edit, dominators));
        let mut current: Vec<Value> = self.variables.iter().map(|variable| cx.edit.undef(variable.ty)).collect();
        // For each variable, the last block that has arranged to put its value back.
        let mut saved_in: Vec<Option<Block>> = vec![None; current.len()];
        let mut tasks = Vec::with_capacity(self.accesses.len() / 2 + 1);
        tasks.push(Task::Visit(cx.edit.entry(cx.function)));
        while let Some(task) = tasks.pop() {
            let block = match task {
                Task::Visit(block) => block,
                Task::Restore(index, value) => {
                    current[index] = value;
                    continue;
                }
            };
            for &(index, phi) in &self.phis[block] {
                tasks.push(Task::Restore(index, std::mem::replace(&mut current[index], phi.into())));
            }
            if headers.as_ref().is_some_and(|headers| headers.contains(&block) || !self.phis[block].is_empty()) {
                self.certify(cx, block, &current);
            }
            for &(index, inst) in &self.accesses[self.accesses_of[block].clone()] {
                if let &[stored, _] = cx.edit.operands(inst) {
                    if saved_in[index].replace(block) != Some(block) {
                        tasks.push(Task::Restore(index, current[index]));
                    }
                    current[index] = stored;
                } else {
                    cx.edit.replace(inst, current[index]);
                }
            }
            self.fill_phis(cx.edit, block, |_, index| current[index]);
            tasks.extend(dominators.children(block).iter().rev().map(|&child| Task::Visit(child)));
        }
        for block in cx.edit.blocks(cx.function).filter(|&block| !dominators.is_reachable(block)).collect::<Vec<_>>() {
            self.fill_phis(cx.edit, block, |edit, index| edit.poison(self.variables[index].ty));
        }
    }

    /// Gives the new phis of a block's successors their entries for it.
    fn fill_phis(&self, edit: &mut Editor, block: Block, value_of: impl Fn(&mut Editor, usize) -> Value) {
        let terminator = edit.terminator(block);
        for position in 0..edit.operands(terminator).len() {
            let Value::Block(successor) = edit.operands(terminator)[position] else { continue };
            for &(index, phi) in &self.phis[successor] {
                let value = value_of(edit, index);
                edit.add_incoming(phi, value, block);
            }
        }
    }

    /// At the top of `block`, what each live variable holds in the source is its current value in the target.
    fn certify(&self, cx: &mut Context, block: Block, current: &[Value]) {
        cx.certify(|module, certificate| {
            let live = self.variables.iter().zip(current).filter(|(variable, _)| variable.live_in.contains(&block));
            let facts = live.map(|(variable, &value)| {
                Fact::Refines(
                    Term::Stored(name_of(module, variable.alloca), module.show_type(variable.ty)),
                    Term::target(module, value),
                )
            });
            let name = name_of(module, block);
            match certificate.pairs.iter_mut().rfind(|pair| pair.source == name) {
                Some(pair) => pair.facts.extend(facts),
                None => certificate.pairs.push(Pair::new(name.clone(), name, facts.collect())),
            }
        });
    }

    /// What still uses the allocas is stores, lifetime markers, and loads that are never reached.
    fn erase_variables(&self, edit: &mut Editor) {
        edit.label("delete the stores and the allocas");
        for &Variable { alloca, .. } in &self.variables {
            while edit.is_used(alloca) {
                let user = edit.users(alloca).next().expect("it is used");
                match edit.op(user) {
                    Op::Load(_) => {
                        let poison = edit.poison(edit.type_of(user));
                        edit.replace_uses(user, poison);
                    }
                    Op::Store(_) => pass_on_name(edit, alloca, edit.operands(user)[0]),
                    _ => {
                        for marker in edit.users(user).collect::<Vec<_>>() {
                            edit.erase(marker);
                        }
                    }
                }
                edit.erase(user);
            }
            edit.erase(alloca);
        }
    }
}

/// One table serves all variables in turn, and is never cleared.
struct Liveness {
    blocks: Table<Block, Marks>,
    /// Those of each block lie together.
    predecessors: Vec<Block>,
    /// The blocks on whose entry the last variable is live.
    found: Vec<Block>,
}

#[derive(Clone, Default)]
struct Marks {
    /// The last variable that was found to be stored in the block, and to be live on entry to it.
    stored: Option<Inst>,
    live: Option<Inst>,
    /// Where its predecessors are listed, once some variable has asked for them.
    predecessors: Option<Range<u32>>,
}

impl Liveness {
    fn new(dominators: &DomTree) -> Liveness {
        let count = dominators.reverse_postorder().len();
        let blocks = dominators.block_table();
        Liveness { blocks, predecessors: Vec::with_capacity(2 * count), found: Vec::with_capacity(count) }
    }

    fn find(&mut self, module: &Module, variable: &Variable) {
        let this = Some(variable.alloca);
        variable.stored_in.iter().for_each(|&block| self.blocks[block].stored = this);
        variable.read_in.iter().for_each(|&block| self.blocks[block].live = this);
        self.found.clear();
        self.found.extend(&variable.read_in);
        let mut next = 0;
        while let Some(&block) = self.found.get(next) {
            next += 1;
            let listed = self.blocks[block].predecessors.get_or_insert_with(|| {
                let start = self.predecessors.len() as u32;
                self.predecessors.extend(module.predecessors(block));
                start..self.predecessors.len() as u32
            });
            for &predecessor in &self.predecessors[listed.start as usize..listed.end as usize] {
                let marks = &mut self.blocks[predecessor];
                if marks.stored != this && marks.live != this {
                    marks.live = this;
                    self.found.push(predecessor);
                }
            }
        }
    }
}

/// The programmer's name for a variable, from the alloca or from debug information.
fn variable_name(module: &Module, alloca: Inst) -> String {
    match module.name_text(alloca) {
        "" => module.origin(alloca).variable.map_or("", |name| module.text(name)).to_owned(),
        name => name.trim_end_matches(".addr").to_owned(),
    }
}

/// Notes that a value was assigned to a variable, so that the C view can call it that. Recovery names lifted code itself.
fn pass_on_name(edit: &mut Editor, alloca: Inst, stored: Value) {
    let Some(inst) = stored.as_inst().filter(|&inst| edit.origin(inst).variable.is_none()) else { return };
    let is_lifted = matches!(edit.origin(inst).place, InputLocation::Guest(_));
    if is_lifted || matches!(edit.op(inst), Op::Phi | Op::Alloca { .. }) {
        return;
    }
    let name = variable_name(edit, alloca);
    if !name.is_empty() && name != "retval" && !name.contains('.') {
        edit.set_variable(inst, &name);
    }
}
