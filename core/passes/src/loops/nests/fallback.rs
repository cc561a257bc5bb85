//! Getting nests ready to be rewritten: what the new code needs moves before them, and so do the tests.
//!
//! ```text
//! nest        →        if (n <= 64 && a is apart from b)
//!                          nest                // to be rewritten
//!                      else
//!                          nest.fallback       // stays as it is
//! ```

use liftlab_analysis::nest::{Nest, Polynomial, Tests, Variable};
use liftlab_analysis::{UNBOUNDED, is_never_poison};
use liftlab_ir::{
    Arg, Block, CastOp, Editor, Flags, Inst, IntPredicate, Map, Module, Op, OrderedSet, Position, Type, Use, Value,
};

use super::Plan;
use super::certify::Stages;
use super::emit::Emitter;
use crate::Context;
use crate::loops::region::branch_from_preheader;
use crate::rewrite::{Copy, CopyOptions, Lineage, clone_blocks, prepare_to_speculate, split_predecessors};

const SUFFIX: &str = "fallback";

pub(super) fn is_fallback(module: &Module, header: Block) -> bool {
    module.name_text(header).split('.').any(|part| part.trim_end_matches(char::is_numeric) == SUFFIX)
}

/// What one nest needs done.
struct Work {
    hoisted: Vec<Inst>,
    /// Symbols that the new code branches on, where the old might not have.
    frozen: Vec<usize>,
}

/// Afterwards each plan's nest is the one that runs if its tests pass.
pub fn prepare<T>(cx: &mut Context, stages: &mut Stages, plans: &mut [Plan<T>]) {
    let works: Vec<Work> = plans.iter().map(|plan| work(cx.edit, plan)).collect();
    let arguments: OrderedSet<Arg> =
        plans.iter().flat_map(|plan| open_arguments(cx.edit, &plan.nest, &plan.tests)).collect();
    let is_idle =
        |(work, plan): (&Work, &Plan<T>)| work.hoisted.is_empty() && work.frozen.is_empty() && plan.tests.is_empty();
    if arguments.is_empty() && works.iter().zip(&*plans).all(is_idle) {
        return;
    }
    stages.begin(cx);
    let mut lineage = Lineage::new(cx.edit, cx.function);
    for argument in arguments.into_iter().rev() {
        cx.edit.label(format!("freeze {}, which may be undef", cx.edit.show(argument)));
        let (top, name) =
            (Position::start(cx.edit, cx.edit.entry(cx.function)), cx.edit.derived_name(argument, "frozen"));
        let frozen = cx.edit.at(top).named(name).freeze(argument.into());
        cx.edit.replace_uses_if(argument, frozen, |_, at| Value::Inst(at.user) != frozen);
        for symbol in
            plans.iter_mut().flat_map(|plan| &mut plan.nest.symbols).filter(|symbol| symbol.value == argument.into())
        {
            symbol.value = frozen;
        }
    }
    for (plan, work) in plans.iter_mut().zip(&works) {
        cx.edit.label("compute before the loops what they leave alone");
        for &inst in &work.hoisted {
            prepare_to_speculate(cx.edit, inst);
            cx.edit.move_inst(inst, Position::Before(cx.edit.terminator(plan.nest.entry)));
        }
        let defined = freeze(cx.edit, &mut plan.nest, work);
        if !plan.tests.is_empty() {
            add_fallback(cx.edit, &mut plan.nest, &plan.tests, &mut lineage);
        }
        let users: Vec<Inst> = plan.nest.insts(cx.edit).chain([cx.edit.terminator(plan.nest.entry)]).collect();
        for user in users {
            for index in 0..cx.edit.operands(user).len() {
                if let Some(&value) = defined.0.get(&cx.edit.operands(user)[index]) {
                    cx.edit.set_operand(user, index, value);
                }
            }
        }
    }
    if plans.iter().any(|plan| !plan.tests.gaps.is_empty()) {
        cx.exposes_pointers();
    }
    cx.certify(|module, certificate| lineage.certify(module, certificate));
}

fn symbols_of<'a>(polynomials: impl IntoIterator<Item = &'a Polynomial>) -> OrderedSet<usize> {
    let variables = polynomials.into_iter().flat_map(Polynomial::variables);
    variables.filter_map(|variable| if let Variable::Symbol(number) = variable { Some(number) } else { None }).collect()
}

fn work<T>(module: &Module, Plan { nest, tests, computed, hoisted, .. }: &Plan<T>) -> Work {
    let tested = symbols_of(&tests.polynomials());
    let mut frozen = symbols_of(computed);
    // A pointer that is poison makes only the new addresses so, as it did the old.
    frozen.retain(|&symbol| !nest.symbols[symbol].is_pointer);
    frozen.extend(&tested);
    frozen.retain(|&symbol| {
        let value = nest.symbols[symbol].value;
        value.as_arg().is_none() && !is_never_poison(module, value) && !nest.branched_on.contains(&value)
    });

    // The certificate speaks of the loops' bounds and steps, and of rows, where the loops begin.
    let of_loops = nest
        .loops
        .iter()
        .flat_map(|it| [&it.first, &it.end].into_iter().chain(it.counters.iter().map(|counter| &counter.step)));
    let of_rows = tests.rows.iter().flat_map(|row| row.least.iter().chain(&row.most).chain([&row.length]));
    let symbols = symbols_of(of_loops.chain(of_rows).chain(computed)).into_iter().chain(tested);
    let mut needed: OrderedSet<Value> = symbols.map(|symbol| nest.symbols[symbol].value).collect();
    needed.extend(hoisted.iter().map(|&inst| Value::Inst(inst)));
    for &inst in nest.invariant.iter().rev() {
        if needed.contains(&Value::Inst(inst)) {
            needed.extend(module.operands(inst));
        }
    }
    let hoisted = nest.invariant.iter().copied().filter(|&inst| needed.contains(&Value::Inst(inst))).collect();
    Work { hoisted, frozen: frozen.into_iter().collect() }
}

/// The arguments without `noundef` that the nest computes with. Each use of one may see another value. That does not
/// matter for the base of an address, whose access is then undefined.
fn open_arguments(module: &Module, nest: &Nest, tests: &Tests) -> OrderedSet<Arg> {
    let tested = symbols_of(&tests.polynomials()).into_iter().map(|symbol| (nest.symbols[symbol].value, false));
    let mut seen: OrderedSet<(Value, bool)> = tested.collect();
    let is_root = |&inst: &Inst| !module.types.is_ptr(module.type_of(inst)) || matches!(module.op(inst), Op::Load(_));
    for inst in nest.insts(module).filter(is_root).chain(module.phis(nest.exit)).chain([module.terminator(nest.entry)])
    {
        let address = module.accessed_pointer(inst).map(|_| module.operands(inst).len() - 1);
        seen.extend(
            module.operands(inst).iter().enumerate().map(|(index, &operand)| (operand, Some(index) == address)),
        );
    }
    let (mut found, mut next) = (OrderedSet::default(), 0);
    while let Some(&(value, is_address)) = seen.get_index(next) {
        next += 1;
        match value {
            Value::Arg(argument) if !is_address && !is_never_poison(module, value) => _ = found.insert(argument),
            Value::Inst(inst)
                if module.op(inst) == Op::Phi || (module.op(inst) != Op::Freeze && module.is_speculatable(inst)) =>
            {
                let is_base =
                    |index| module.op(inst) == Op::Phi || (index == 0 && matches!(module.op(inst), Op::Gep(_)));
                seen.extend(
                    module
                        .operands(inst)
                        .iter()
                        .enumerate()
                        .map(|(index, &operand)| (operand, is_address && is_base(index))),
                );
            }
            _ => {}
        }
    }
    found
}

/// Freezes some symbols, and computes again what the nest's polynomials have looked through. Gives what the nest is to use.
fn freeze(edit: &mut Editor, nest: &mut Nest, work: &Work) -> Copy {
    let (position, mut defined) = (Position::Before(edit.terminator(nest.entry)), Copy::default());
    for &number in &work.frozen {
        let symbol = &mut nest.symbols[number];
        edit.label(format!("freeze {}, which may be poison", edit.show(symbol.value)));
        let name = edit.derived_name(symbol.value, "frozen");
        let frozen = edit.at(position).named(name).freeze(symbol.value);
        defined.0.insert(std::mem::replace(&mut symbol.value, frozen), frozen);
    }
    for &inst in nest.looked_through.iter().chain(&work.hoisted) {
        let is_symbol =
            nest.symbols.iter().any(|symbol| symbol.value == inst.into()) || defined.0.contains_key(&inst.into());
        if !is_symbol && edit.operands(inst).iter().any(|operand| defined.0.contains_key(operand)) {
            let clone =
                edit.clone_inst(inst, position, &edit.derived_name(inst, "again"), 0, |operand| defined.value(operand));
            defined.0.insert(inst.into(), clone.into());
        }
    }
    defined
}

fn add_fallback(edit: &mut Editor, nest: &mut Nest, tests: &Tests, lineage: &mut Lineage) {
    edit.label("keep a copy of the loops to fall back on");
    let (before, exit) = (nest.entry, nest.exit);
    close(edit, nest, lineage);
    nest.entry = edit.split_block(edit.terminator(before), "tested");
    let blocks: OrderedSet<Block> = [nest.entry].into_iter().chain(nest.blocks.iter().copied()).collect();
    let run = std::iter::successors(Some(nest.blocks[0]), |&block| edit.next_block(block));
    let last = run.take_while(|block| blocks.contains(block)).last().unwrap_or(nest.entry);
    let copy = clone_blocks(edit, &blocks, Copy::default(), &CopyOptions { suffix: SUFFIX, number: 0, after: last });
    edit.set_name(copy.block(nest.entry), SUFFIX);
    for header in nest.loops.iter().map(|the_loop| copy.block(the_loop.header)) {
        if edit.name_text(header).is_empty() {
            edit.set_name(header, &format!("loop.{SUFFIX}"));
        }
    }
    lineage.note_copy(edit, &nest.blocks, &copy);

    nest.exit = edit.add_block_after(last, "tested.end");
    let leaving = edit.predecessors(exit).filter(|from| blocks.contains(from)).collect();
    split_predecessors(edit, exit, &leaving, nest.exit, |module, value| nest.defines(module, value));
    for the_loop in &mut nest.loops {
        the_loop.entering = if the_loop.entering == before { nest.entry } else { the_loop.entering };
        the_loop.exit = if the_loop.exit == exit { nest.exit } else { the_loop.exit };
    }

    edit.label("test what only a run can tell");
    let passes = emit_tests(edit, nest, tests, edit.terminator(before));
    branch_from_preheader(edit, before, passes, nest.entry, copy.block(nest.entry));
}

pub(super) fn is_outside(module: &Module, nest: &Nest, at: Use) -> bool {
    !nest.blocks.contains(&module.block_of_use(at))
}

/// Makes each value that is used after the nest leave it through a phi of its exit.
fn close(edit: &mut Editor, nest: &Nest, lineage: &mut Lineage) {
    for inst in nest.insts(edit).collect::<Vec<_>>() {
        if edit.uses(inst).any(|at| is_outside(edit, nest, at)) {
            let entries: Vec<(Value, Block)> = edit.predecessors(nest.exit).map(|from| (inst.into(), from)).collect();
            let (position, ty, name) =
                (Position::after_phis(edit, nest.exit), edit.type_of(inst), edit.derived_name(inst, "out"));
            let phi = edit.at(position).derived_from(inst).named(name).phi(ty, &entries);
            edit.replace_uses_if(inst, phi.into(), |module, at| is_outside(module, nest, at));
            lineage.note(edit, inst.into(), phi.into());
        }
    }
}

fn emit_tests(edit: &mut Editor, nest: &Nest, tests: &Tests, jump: Inst) -> Value {
    let mut conditions = Vec::new();
    for (&symbol, range) in &tests.limits {
        let value = nest.symbols[symbol].value;
        for (predicate, limit) in [(IntPredicate::Sge, range.low), (IntPredicate::Sle, range.high)] {
            if limit.abs() < UNBOUNDED {
                conditions.push(edit.before(jump).named("in.range").icmp_with(predicate, value, limit as i64));
            }
        }
    }
    let mut words = Emitter::new(nest, Type::I64, jump);
    for sign in &tests.signs {
        let room = words.emit(edit, jump, sign, Flags::empty(), "room");
        conditions.push(edit.before(jump).named("has.room").icmp_with(IntPredicate::Sge, room, 0));
    }

    let ty = edit.int_type(edit.layout().pointer_bits(0));
    let mut offsets = if ty == Type::I64 { words } else { Emitter::new(nest, ty, jump) };
    let (mut addresses, mut known) = (Map::default(), Vec::<(Polynomial, Value)>::new());
    for gap in &tests.gaps {
        let [first, second] = gap.pointers.map(|symbol| {
            let (pointer, name) =
                (nest.symbols[symbol].value, edit.derived_name(nest.symbols[symbol].value, "address"));
            *addresses
                .entry(symbol)
                .or_insert_with(|| edit.before(jump).named(name).cast(CastOp::PtrToInt, pointer, ty))
        });
        let [reach, span] =
            [(gap.low.times(-1), "reach"), (gap.high.minus(&gap.low), "span")].map(|(polynomial, name)| {
                let earlier = known.iter().find(|(other, _)| *other == polynomial).map(|entry| entry.1);
                let value = earlier.unwrap_or_else(|| offsets.emit(edit, jump, &polynomial, Flags::empty(), name));
                known.push((polynomial, value));
                value
            });
        // `low <= gap <= high` is one comparison without a sign: `gap - low <= high - low`.
        let mut build = edit.before(jump);
        let mut shifted = reach;
        if first != second {
            let difference = build.named("gap").sub(second, first);
            shifted = build.named("gap.shifted").add(difference, reach);
        }
        conditions.push(build.named("apart").icmp(IntPredicate::Ugt, shifted, span));
    }
    conditions.into_iter().reduce(|all, next| edit.before(jump).named("safe").and(all, next)).expect("there is a test")
}
