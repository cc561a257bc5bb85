//! A pass of your own. It only edits; undo, hints and the trace come from the editor's journal.
//!
//! Run it with `cargo run -p liftlab --example own_pass`.

use liftlab::extend::ir::{BinaryOp, Inst, Op};
use liftlab::extend::{Context, Pass, Refusal};
use liftlab::{Error, Input, Passes, Trace};

const TIMES_EIGHT: &str = "\
define i32 @times_eight(i32 %x) {
entry:
  %product = mul i32 %x, 8
  ret i32 %product
}
";

/// Turns `x * 2^n` into `x << n`.
fn strength_reduce(cx: &mut Context) -> Result<(), Refusal> {
    let products: Vec<Inst> =
        cx.edit.body(cx.function).filter(|&inst| cx.edit.op(inst) == Op::Binary(BinaryOp::Mul)).collect();
    for product in products {
        let &[value, factor] = cx.edit.operands(product) else { unreachable!("a product has two operands") };
        let Some(amount) = cx.edit.as_int(factor).and_then(|factor| factor.exact_log2()) else { continue };
        let shift = cx.edit.before(product).named("shift").binary_with(BinaryOp::Shl, value, amount.into());
        cx.applied(None, format!("`{}` is a shift by {amount}", cx.edit.show(product)));
        cx.edit.replace(product, shift);
    }
    Ok(())
}

fn passes() -> Passes {
    let mut passes = Passes::default();
    passes.register(Pass::new("strength-reduce", "Turns products with powers of two into shifts", strength_reduce));
    passes
}

fn transform() -> Result<Trace, Error> {
    let mut trace = Trace::read(&Input::new("times_eight.ll", TIMES_EIGHT)?, passes())?;
    trace.apply("strength-reduce", &[])?;
    Ok(trace)
}

fn main() -> Result<(), Error> {
    let mut trace = transform()?;
    println!("{}", trace.text()?);
    println!("{}", trace.hints()?[0].hint);
    println!("{}", trace.document()?.to_link("http://127.0.0.1:8080/")?);
    Ok(())
}

#[test]
fn gets_undo_hints_and_a_trace() -> Result<(), Error> {
    let mut trace = transform()?;
    let shifted = trace.text()?;
    assert!(shifted.contains("%shift = shl i32 %x, 3\n  ret i32 %shift"));

    let [hint] = &trace.hints()?[..] else { panic!("one function changed") };
    assert_eq!(hint.stem, "001.strength-reduce.times_eight");
    assert!(hint.source.contains("mul") && hint.target.contains("shl") && hint.hint.contains("%product"));

    // With the pass the trace is replayed, and without it its record is shown.
    let document = trace.document()?;
    assert_eq!(Trace::replay(&document, passes())?.hints()?.len(), 1);
    assert_eq!(Trace::replay(&document, Passes::default())?.text()?, shifted);

    assert!(trace.undo());
    assert_eq!(trace.text()?, TIMES_EIGHT);
    Ok(())
}
