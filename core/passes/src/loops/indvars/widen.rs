//! Widening a counter that the loop extends: `sext(i)` becomes a phi of its own, and `i` its lower part.
//!
//! That is right while the narrow counter does not wrap: it has a flag that makes it poison then, or the loop's test stops
//! it in time. The invariant is that the wide counter is the narrow one, extended.

use liftlab_analysis::{Expr, Loop, Progressions};
use liftlab_certificate::{Fact, Term};
use liftlab_ir::{
    BinaryOp, Block, CastOp, Editor, Flags, Inst, Int, IntPredicate, Map, Module, Op, Position, Type, Value,
};

use crate::Context;
use crate::loops::LoopInFunction;
use crate::loops::count::CountedArguments;
use crate::rewrite::erase_if_dead;

/// How many sums may lie between a counter and its extension. This bounds the recursion.
const DEPTH: u32 = 4;

/// A counter that cannot wrap, and what it is to be widened to.
struct Counter {
    phi: Inst,
    increment: Inst,
    step: Int,
    signed: bool,
    wide_type: Type,
    /// The extensions of it, and of sums that it is in.
    extensions: Vec<Inst>,
    /// Whether it is the test at the latch that keeps it from wrapping.
    is_below_greatest: bool,
}

/// Says what it did to each.
pub(super) fn widen_counters(
    cx: &mut Context,
    site: &LoopInFunction,
    [preheader, latch]: [Block; 2],
    repeated: &mut CountedArguments,
) -> Vec<String> {
    let mut done = Vec::new();
    for phi in cx.edit.phis(site.the_loop.header).collect::<Vec<_>>() {
        let Some(counter) = [true, false].into_iter().find_map(|signed| Counter::find(cx.edit, site, phi, signed))
        else {
            continue;
        };
        done.push(format!("widened `{}` to {}", cx.edit.show(phi), cx.edit.show_type(counter.wide_type)));
        cx.edit.label(format!("widen {}", cx.edit.show(phi)));
        let start = cx.edit.incoming_from(phi, preheader).expect("a phi has an entry for each edge");
        repeated.add(cx.edit, &Expr::value(cx.edit, start).expect("a counter is an integer"));
        let narrow = Term::source(cx.edit, phi);
        let wide = counter.widen(cx.edit, site.the_loop, preheader, latch);
        cx.certify(|module, certificate| {
            if counter.is_below_greatest {
                let greatest = Term::int(&greatest(counter.step.width(), counter.signed));
                certificate.anywhere.push(Fact::HoldsUnlessPoison(narrow.clone().compare(IntPredicate::Ne, greatest)));
            }
            let (own, width) = (Term::target(module, wide), module.width_of(wide).expect("it is an integer"));
            let extended = narrow.cast(counter.cast(), width);
            certificate.anywhere.push(Fact::Refines(extended, own));
        });
    }
    done
}

fn greatest(width: u32, signed: bool) -> Int {
    if signed { Int::signed_max(width) } else { Int::all_ones(width) }
}

/// Whether the loop goes on from a block only if `value` is less than something.
fn stays_if_less(module: &Module, the_loop: &Loop, block: Block, value: Inst, signed: bool) -> bool {
    let Some((condition, yes, no)) = module.conditional_branch(block) else { return false };
    let Some((Op::ICmp(predicate), _, &[a, b])) = module.as_operation(condition) else { return false };
    let stays = if the_loop.contains(yes) { predicate } else { predicate.negated() };
    let less = IntPredicate::Ult.with_sign(signed);
    the_loop.contains(yes) != the_loop.contains(no)
        && ((a == value.into() && stays == less) || (b == value.into() && stays == less.swapped()))
}

impl Counter {
    fn find(module: &Module, site: &LoopInFunction, phi: Inst, signed: bool) -> Option<Counter> {
        let the_loop = site.the_loop;
        let (latch, progressions) = (the_loop.latch(module)?, Progressions::of(module, the_loop)?);
        let increment = module.incoming_from(phi, latch)?.as_inst()?;
        let progression = progressions.progression(phi.into())?;
        let step = progression.step.as_constant()?.clone();
        let is_plain = matches!(module.op(increment), Op::Binary(BinaryOp::Add | BinaryOp::Sub))
            && module.operands(increment)[0] == phi.into()
            && module.operands(increment)[1].is_constant();
        if !is_plain || step.width() == 1 {
            return None;
        }
        // What is less than something is not the greatest number, so adding one to it does not wrap.
        let has_flag = progressions.cannot_wrap(phi.into(), signed);
        let is_tested_first = module.block_of(increment) != the_loop.header
            && stays_if_less(module, the_loop, the_loop.header, phi, signed);
        let starts_below =
            progression.start.as_constant().is_some_and(|start| *start != greatest(step.width(), signed));
        let is_below_greatest = !has_flag && starts_below && stays_if_less(module, the_loop, latch, increment, signed);
        if !(has_flag || (step.is_one() && (is_tested_first || is_below_greatest))) {
            return None;
        }
        let mut counter =
            Counter { phi, increment, step, signed, wide_type: Type::VOID, extensions: Vec::new(), is_below_greatest };
        let extends_it =
            |&inst: &Inst| counter.is_extension(module, inst) && counter.is_in(module, module.operands(inst)[0], DEPTH);
        let mut extensions: Vec<Inst> = the_loop.insts(module).filter(extends_it).collect();
        counter.wide_type = module.type_of(*extensions.iter().max_by_key(|&&inst| module.width_of(inst))?);
        extensions.retain(|&inst| module.type_of(inst) == counter.wide_type);
        counter.extensions = extensions;
        Some(counter)
    }

    fn cast(&self) -> CastOp {
        if self.signed { CastOp::SExt } else { CastOp::ZExt }
    }

    fn no_wrap(&self) -> Flags {
        if self.signed { Flags::NSW } else { Flags::NUW }
    }

    fn is_extension(&self, module: &Module, inst: Inst) -> bool {
        let is_either = module.op(inst) == Op::Cast(CastOp::ZExt) && module.flags(inst).contains(Flags::NNEG);
        is_either || module.op(inst) == Op::Cast(self.cast())
    }

    /// A sum, or a product with a constant, that is poison unless the same of its extended operands gives it.
    fn as_exact(&self, module: &Module, value: Value) -> Option<(BinaryOp, [Value; 2])> {
        let (Op::Binary(op), flags, &[a, b]) = module.as_operation(value)? else { return None };
        let is_linear =
            matches!(op, BinaryOp::Add | BinaryOp::Sub) || b.is_constant() || (op == BinaryOp::Mul && a.is_constant());
        if is_linear && flags.contains(self.no_wrap()) { Some((op, [a, b])) } else { None }
    }

    /// Whether a value is the counter, or an exact sum with the counter in it.
    fn is_in(&self, module: &Module, value: Value, depth: u32) -> bool {
        if value == self.phi.into() || value == self.increment.into() {
            return true;
        }
        let Some((_, operands)) = self.as_exact(module, value) else { return false };
        depth > 0 && operands.into_iter().any(|operand| self.is_in(module, operand, depth - 1))
    }

    /// Gives the wide phi.
    fn widen(&self, edit: &mut Editor, the_loop: &Loop, preheader: Block, latch: Block) -> Value {
        let mut widener = Widener { counter: self, the_loop, preheader, wide: Map::default() };
        let start = edit.incoming_from(self.phi, preheader).expect("a phi has an entry for each edge");
        let start = widener.extend(edit, start, edit.terminator(preheader), 0);
        let (name, next_name) = (edit.derived_name(self.phi, "wide"), edit.derived_name(self.increment, "wide"));
        let phi = edit.before(self.phi).derived_from(self.phi).named(name).phi(self.wide_type, &[(start, preheader)]);
        let step = edit.make_int(self.step.resize_signed(edit.width_of(phi).expect("it is an integer")));
        let mut build = edit.before(self.increment);
        let next = build.derived_from(self.increment).named(next_name).with_flags(Flags::NSW).add(phi.into(), step);
        edit.add_incoming(phi, next, latch);
        widener.wide.extend([(self.phi.into(), phi.into()), (self.increment.into(), next)]);

        for &extension in &self.extensions {
            let narrow = edit.operands(extension)[0];
            let wide = widener.extend(edit, narrow, extension, DEPTH);
            edit.replace(extension, wide);
            erase_if_dead(edit, narrow, |module, inst| module.op(inst).is_pure() && inst != self.increment);
        }
        for user in edit.users(self.phi).chain(edit.users(self.increment)).collect::<Vec<_>>() {
            widener.widen_comparison(edit, user);
        }
        // Whatever still wants the narrow values gets the lower part.
        edit.set_operands(self.phi, &[]);
        replace_by_lower_part(edit, self.no_wrap(), self.increment, next, Position::Before(self.increment));
        replace_by_lower_part(edit, self.no_wrap(), self.phi, phi.into(), Position::after_phis(edit, the_loop.header));
        phi.into()
    }
}

/// The lower part is poison if the wide value does not fit, as the narrow one was once it had wrapped.
fn replace_by_lower_part(edit: &mut Editor, fits: Flags, narrow: Inst, wide: Value, position: Position) {
    if !edit.is_used(narrow) {
        return edit.erase(narrow);
    }
    let (name, ty) = (edit.derived_name(narrow, "low"), edit.type_of(narrow));
    let low = edit.at(position).derived_from(narrow).named(name).with_flags(fits).cast(CastOp::Trunc, wide, ty);
    edit.replace(narrow, low);
}

/// Makes the wide versions of values.
struct Widener<'a> {
    counter: &'a Counter,
    the_loop: &'a Loop,
    preheader: Block,
    /// Those that are known wherever the narrow value is.
    wide: Map<Value, Value>,
}

impl Widener<'_> {
    /// A value extended, for the sake of `user`.
    fn extend(&mut self, edit: &mut Editor, value: Value, user: Inst, depth: u32) -> Value {
        if let Some(&known) = self.wide.get(&value) {
            return known;
        }
        let (counter, name) = (self.counter, edit.derived_name(value, "wide"));
        if counter.is_in(edit, value, depth)
            && let Some((op, operands)) = counter.as_exact(edit, value)
        {
            let [a, b] = operands.map(|operand| self.extend(edit, operand, user, depth - 1));
            let flags = counter.no_wrap();
            return edit.before(user).derived_from(user).named(name).with_flags(flags).binary(op, a, b);
        }
        if self.the_loop.defines(edit, value) {
            return edit.before(user).derived_from(user).named(name).cast(counter.cast(), value, counter.wide_type);
        }
        let wide =
            edit.before(edit.terminator(self.preheader)).named(name).cast(counter.cast(), value, counter.wide_type);
        self.wide.insert(value, wide);
        wide
    }

    /// An extension keeps equality and its own order, so such a comparison can be made of the wide values.
    fn widen_comparison(&mut self, edit: &mut Editor, inst: Inst) {
        let Op::ICmp(predicate) = edit.op(inst) else { return };
        let is_narrow = edit.type_of(edit.operands(inst)[0]) != self.counter.wide_type;
        let keeps_order = predicate.is_equality() || predicate.is_signed() == self.counter.signed;
        if is_narrow && keeps_order && self.the_loop.defines(edit, inst.into()) {
            let operands = [0, 1].map(|index| self.extend(edit, edit.operands(inst)[index], inst, 0));
            edit.set_operands(inst, &operands);
        }
    }
}
