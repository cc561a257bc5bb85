//! Strength reduction: a product of a loop's counter becomes a variable of its own, to which each trip adds.
//!
//! ```text
//! for (i = 0; i < n; i++)            for (i = 0, t = 0; i < n; i++, t += m)
//!     a[i] = i * m;            →         a[i] = t;
//! ```
//!
//! It is always legal, since `(i + 1)·m = i·m + m` also holds of numbers that wrap. So the sum has no `nsw`, whatever the
//! product had. The invariant is that the new variable equals the product.

use liftlab_analysis::{Expr, LoopForest, Progression, Progressions};
use liftlab_certificate::{Fact, Term};
use liftlab_ir::{BinaryOp, Block, Editor, Inst, Op, Position, Value};

use super::count::CountedArguments;
use super::{LoopInFunction, form, inside_out, transform_each};
use crate::context::counted;
use crate::rewrite::{Expander, as_mixed_term, erase_if_dead};
use crate::{Context, Refusal};

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let mut repeated = CountedArguments::default();
    // What an inner loop's sum starts from may be a product of the outer counter, so inner loops come first.
    let every_loop = |forest: &LoopForest| inside_out(forest, None);
    transform_each(cx, "not reduced", every_loop, |cx, site| reduce(cx, site, &mut repeated));
    repeated.freeze(cx);
    Ok(())
}

fn reduce(cx: &mut Context, site: &LoopInFunction, repeated: &mut CountedArguments) -> Result<String, Refusal> {
    let the_loop = site.the_loop;
    let (preheader, latch) = form::preheader_and_latch(cx.edit, the_loop)?;
    let products = products(cx.edit, site)?;
    let mut expander = Expander::new(Position::Before(cx.edit.terminator(preheader)));
    let mut sums: Vec<(Expr, Value)> = Vec::new();
    let mut replaced = 0;
    // From the last one back, since a product that only a later one uses then goes with that.
    for (product, progression) in products.into_iter().rev() {
        if !cx.edit.is_live(product) {
            continue;
        }
        cx.edit.label(format!("turn {} into a sum", cx.edit.show(product)));
        let known = sums.iter().find(|(now, _)| *now == progression.now).map(|known| known.1);
        let sum = known.unwrap_or_else(|| {
            // The step is added many times, and each must add the same.
            repeated.add(cx.edit, &progression.now);
            add_sum(cx.edit, [preheader, the_loop.header, latch], product, &progression, &mut expander)
        });
        if known.is_none() {
            let fact = Fact::Refines(as_mixed_term(cx.edit, &progression.now), Term::target(cx.edit, sum));
            cx.certify(|_, certificate| certificate.anywhere.push(fact));
            sums.push((progression.now, sum));
        }
        let factors = cx.edit.operands(product).to_vec();
        cx.edit.replace(product, sum);
        for factor in factors {
            erase_if_dead(cx.edit, factor, |module, inst| {
                module.op(inst).is_pure() && the_loop.defines(module, inst.into())
            });
        }
        replaced += 1;
    }
    cx.uses_more_memory |= expander.has_taken_address;
    Ok(format!("replaced {} by {}", counted(replaced, "product"), counted(sums.len(), "running sum")))
}

/// The products and left shifts to which each trip adds the same.
fn products(edit: &Editor, site: &LoopInFunction) -> Result<Vec<(Inst, Progression)>, Refusal> {
    let progressions = Progressions::of(edit, site.the_loop).expect("it has a preheader and a latch");
    let (mut found, mut of_narrow_counter) = (Vec::new(), None);
    for inst in site.the_loop.insts(edit) {
        if matches!(edit.op(inst), Op::Binary(BinaryOp::Mul | BinaryOp::Shl))
            && let Some(progression) = progressions.progression(inst.into())
            && !progressions.is_invariant(&progression.now)
            // Each trip could add another number for `undef`.
            && !progression.now.any_value(&|value| edit.is_undef_or_poison(value))
        {
            if progression.extensions.is_empty() {
                found.push((inst, progression));
            } else {
                of_narrow_counter = Some(inst);
            }
        }
    }
    match of_narrow_counter {
        _ if !found.is_empty() => Ok(found),
        Some(inst) => {
            Err(Refusal::new("its product is wider than its counter; run `indvars` first").blaming(edit, inst))
        }
        None => Err(Refusal::new("it has no product of a counter and a value that it leaves alone")),
    }
}

fn add_sum(
    edit: &mut Editor,
    [preheader, header, latch]: [Block; 3],
    product: Inst,
    progression: &Progression,
    expander: &mut Expander,
) -> Value {
    let name = |edit: &Editor, suffix| edit.derived_name(product, suffix);
    let start = expander.expand(edit, &progression.start, &name(edit, "start"));
    let step = expander.expand(edit, &progression.step, &name(edit, "step"));
    let (position, ty, sum_name, next_name) =
        (Position::after_phis(edit, header), edit.type_of(product), name(edit, "sum"), name(edit, "next"));
    let sum = edit.at(position).derived_from(product).named(sum_name).phi(ty, &[(start, preheader)]);
    let next = edit.before(edit.terminator(latch)).derived_from(product).named(next_name).add(sum.into(), step);
    edit.add_incoming(sum, next, latch);
    sum.into()
}
