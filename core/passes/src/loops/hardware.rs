//! Hardware loops, as with PowerPC's count register: the count is set once, and the branch decrements and tests it.
//!
//! ```text
//! do body(i); while (++i < n);      →      set_loop_iterations(n - i);
//!                                          do body(i++); while (loop_decrement(1));
//! ```
//!
//! It needs an exit that every trip passes and whose count is exact. There is one register, so one loop of a nest gets
//! it, the innermost that can, and none that calls anything which may use it. The graph stays as it is.

use liftlab_analysis::{LoopForest, LoopId, TripCount};
use liftlab_certificate::{Fact, Pair, Term, name_of};
use liftlab_ir::meaning::Intrinsic;
use liftlab_ir::{
    Attribute, BinaryOp, Block, DomTree, Editor, Global, Inst, Int, IntPredicate, Module, Position, Set, Type, Value,
};

use super::{LoopInFunction, count, form, inside_out, transform_each};
use crate::rewrite::{Expander, as_term, erase_if_dead, intrinsic};
use crate::{Context, Refusal};

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let register = CountRegister::in_function(cx.edit, cx.function);
    let inner_first = |forest: &LoopForest| inside_out(forest, None);
    let mut counted = count::CountedArguments::default();
    transform_each(cx, "no hardware loop", inner_first, |cx, site| convert(cx, site, &register, &mut counted));
    counted.freeze(cx);
    Ok(())
}

fn convert(
    cx: &mut Context,
    site: &LoopInFunction,
    register: &CountRegister,
    counted: &mut count::CountedArguments,
) -> Result<String, Refusal> {
    let (exiting, count) = counted_exit(cx.edit, site)?;
    let is_free = register.is_free_around(cx.edit, site).and_then(|()| is_free_inside(cx.edit, site));
    cx.unless_forced(site.header(), is_free.and_then(|()| is_exact(cx.edit, exiting, &count)))?;
    let remark = format!("the count register takes its `{}` trips", count.back_edges.offset(1).show(cx.edit));
    cx.certify(|module, certificate| certificate.pairs.extend(invariants(module, site, exiting, &count)));
    counted.add(cx.edit, &count.back_edges);
    count_in_hardware(cx.edit, site, exiting, &count);
    Ok(remark)
}

/// The headers of the loops that already count in the register.
pub(super) struct CountRegister(Set<Block>);

impl CountRegister {
    pub fn in_function(module: &Module, function: Global) -> Self {
        let is_decrement = |&inst: &Inst| module.as_call(inst).is_some_and(|call| call.is_intrinsic("loop.decrement"));
        let blocks: Vec<Block> = module.body(function).filter(is_decrement).map(|inst| module.block_of(inst)).collect();
        if blocks.is_empty() {
            return Self(Set::default());
        }
        let forest = LoopForest::new(module, &DomTree::new(module, function));
        Self(blocks.into_iter().filter_map(|block| Some(forest[forest.loop_of(block)?].header)).collect())
    }

    /// Requires that neither the loop nor one around it counts in the register.
    pub fn is_free_around(&self, module: &Module, site: &LoopInFunction) -> Result<(), Refusal> {
        match site.forest.ancestry(Some(site.id)).find(|&id| self.0.contains(&site.forest[id].header)) {
            None => Ok(()),
            Some(id) if id == site.id => Err(Refusal::new("it has the count register, which is set outside it")),
            Some(id) => Err(Refusal::new(format!(
                "the loop around it, `{}`, keeps its count in the one count register",
                module.show(site.forest[id].header)
            ))),
        }
    }
}

fn is_free_inside(module: &Module, site: &LoopInFunction) -> Result<(), Refusal> {
    let makes_no_code = ["lifetime", "assume", "experimental.noalias.scope.decl"];
    Refusal::if_any(module, site.the_loop.insts(module), |inst| match module.as_call(inst)? {
        call if call.is_intrinsic("set.loop.iterations") => Some("a loop that has the one count register"),
        call if Intrinsic::of(&call).is_some() || makes_no_code.iter().any(|name| call.is_intrinsic(name)) => None,
        _ => Some("a call, which may use the count register"),
    })
}

/// The latch if it has an exact count, or else another exit that does.
fn counted_exit(module: &Module, site: &LoopInFunction) -> Result<(Block, TripCount), Refusal> {
    let (_, latch) = form::preheader_and_latch(module, site.the_loop)?;
    let count = |block| TripCount::of_exit(module, site.the_loop, block);
    let passed = site.the_loop.blocks.iter().copied().filter(|&block| site.runs_once_a_trip(block, latch));
    let counted = passed.filter_map(|block| Some((block, count(block).ok()?)));
    match counted.max_by_key(|(block, count)| (count.is_exact, *block == latch)) {
        Some((_, count)) if count.back_edges.width() > 64 => {
            Err(Refusal::new("its trip count may not fit in the register's 64 bits"))
        }
        Some(exit) => Ok(exit),
        None => Err(count(latch).map_or_else(
            |why| count::unknown(module, why),
            |_| Refusal::new("a cycle inside it may run its test more than once on a trip"),
        )),
    }
}

fn is_exact(module: &Module, exiting: Block, count: &TripCount) -> Result<(), Refusal> {
    if count.is_exact {
        return Ok(());
    }
    let reason = "its counter may wrap past its bound, so its trip count is only a minimum";
    Err(Refusal::new(reason).blaming(module, module.terminator(exiting)))
}

fn count_in_hardware(edit: &mut Editor, site: &LoopInFunction, exiting: Block, count: &TripCount) {
    let the_loop = site.the_loop;
    edit.label(format!("set the count register before {}", edit.show(the_loop.header)));
    let jump = edit.terminator(the_loop.preheader(edit).expect("the loop is simplified"));
    let mut expander = Expander::new(Position::Before(jump));
    let back_edges = count::defined(edit, the_loop, count.back_edges.clone(), &mut expander);
    // 2^64 trips come out as zero, from which the register counts down just as long.
    let trips = expander.expand(edit, &back_edges.resize(64, false).offset(1), "trips");
    let set = declare(edit, "llvm.set.loop.iterations.i64", Type::VOID);
    edit.before(jump).call(set, &[trips]);

    edit.label("branch on the register");
    let (branch, decrement) = (edit.terminator(exiting), declare(edit, "llvm.loop.decrement.i64", Type::I1));
    let (old_test, yes, _) = edit.conditional_branch(exiting).expect("a counted exit is a conditional branch");
    let one = edit.int(Type::I64, 1);
    let more = edit.before(branch).derived_from(branch).named("more.trips").call(decrement, &[one]);
    edit.set_operand(branch, 0, more);
    if !the_loop.contains(yes) {
        edit.swap_operands(branch, 1, 2);
        edit.retain_attachments(branch, |kind| kind != "prof");
    }

    edit.label("delete the old test, and a counter that only it used");
    let is_inside = |module: &Module, inst| the_loop.contains(module.block_of(inst));
    erase_if_dead(edit, old_test, is_inside);
    for phi in edit.phis(the_loop.header).collect::<Vec<_>>() {
        if edit.is_live(phi) && only_feeds_itself(edit, phi) {
            let (operands, nothing) = (edit.operands(phi).to_vec(), edit.poison(edit.type_of(phi)));
            edit.replace(phi, nothing);
            for operand in operands {
                erase_if_dead(edit, operand, is_inside);
            }
        }
    }
}

/// Whether a phi's one use leads back to it through a few pure instructions, each with one use.
fn only_feeds_itself(module: &Module, phi: Inst) -> bool {
    let sole_user = |&inst: &Inst| module.users(inst).next().filter(|_| module.has_one_use(inst));
    let mut chain = std::iter::successors(sole_user(&phi), sole_user).take(8);
    chain.find(|&inst| !module.op(inst).is_pure()) == Some(phi)
}

fn declare(edit: &mut Editor, name: &str, result: Type) -> Global {
    let promises = ["nocallback", "noduplicate", "nofree", "nosync", "nounwind", "willreturn"].map(Attribute::flag);
    intrinsic(edit, name, result, &[Type::I64], &promises)
}

/// At the header, and at those of inner loops, the register holds the number of tests that are still to come.
fn invariants(module: &Module, site: &LoopInFunction, exiting: Block, count: &TripCount) -> Vec<Pair> {
    let Some(left) = &count.left else { return Vec::new() };
    let headers = site.the_loop.blocks.iter().filter_map(|&block| site.forest.with_header(block));
    let pair = |id: LoopId| {
        let header = site.forest[id].header;
        let is_past_test = header != exiting && site.dominators.dominates(exiting, header);
        let to_come = as_term(module, &left.resize(64, false))
            .binary(BinaryOp::Add, Term::int(&Int::new(64, u64::from(!is_past_test))));
        let mut facts: Vec<Term> = count.invariants.iter().map(|invariant| as_term(module, invariant)).collect();
        if is_past_test {
            facts.push(as_term(module, left).compare(IntPredicate::Ne, Term::int(&Int::zero(left.width()))));
        }
        let name = name_of(module, Value::Block(header));
        let counts = Fact::Refines(to_come, Term::CountRegister);
        Pair::new(name.clone(), name, facts.into_iter().map(Fact::HoldsUnlessPoison).chain([counts]).collect())
    };
    headers.map(pair).collect()
}
