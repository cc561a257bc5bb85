//! Pairs that are proved only with a guess. Each file in `pairs/` has a `@src` and a `@tgt`, and comments:
//!
//! ```text
//! ; guesses: words that some fact must have
//! ; slip: a piece of the target => what makes it wrong
//! ```

use liftlab_certificate::Certificate;
use liftlab_check::{FunctionInModule, Verdict, check, check_within};
use liftlab_ir::Module;

fn subjects(module: &Module) -> [FunctionInModule<'_>; 2] {
    ["src", "tgt"].map(|name| FunctionInModule { module, function: module.find_global(name).unwrap() })
}

fn guess([source, target]: [FunctionInModule; 2]) -> Option<Certificate> {
    liftlab_infer::guess((source.module, source.function), (target.module, target.function))
}

fn verdict(text: &str) -> Verdict {
    let module = liftlab_ir::read(text).unwrap().module;
    let [source, target] = subjects(&module);
    check_within(source, target, None, 1, &guess).verdict
}

fn run(text: &str) {
    let module = liftlab_ir::read(text).unwrap().module;
    let [source, target] = subjects(&module);
    assert_ne!(check(source, target, None).verdict, Verdict::Proved, "it needs no guess");
    assert_eq!(verdict(text), Verdict::Proved);

    let pairs = guess([source, target]).unwrap().pairs;
    let facts: Vec<String> = pairs.iter().flat_map(|pair| &pair.facts).map(|fact| fact.show(&str::to_owned)).collect();
    for words in text.lines().filter_map(|line| line.strip_prefix("; guesses: ")) {
        assert!(facts.iter().any(|fact| fact.contains(words)), "{words} is not among {facts:#?}");
    }

    let (before, after) = text.split_at(text.find("@tgt").unwrap());
    let slips: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("; slip: ")).collect();
    assert!(!slips.is_empty());
    for slip in slips {
        let (right, wrong) = slip.split_once(" => ").unwrap();
        assert!(after.contains(right), "{slip}");
        assert_ne!(verdict(&format!("{before}{}", after.replacen(right, wrong, 1))), Verdict::Proved, "{slip}");
    }
}

#[test]
fn a_widened_counter() {
    run(include_str!("pairs/widened.ll"));
}

#[test]
fn a_pointer_and_a_countdown() {
    run(include_str!("pairs/reduced.ll"));
}

#[test]
fn variables_in_memory_against_a_rotated_loop() {
    run(include_str!("pairs/rotated.ll"));
}

#[test]
fn an_unrolled_loop_with_its_remainder() {
    run(include_str!("pairs/unrolled.ll"));
}

#[test]
fn two_vectors_of_totals() {
    run(include_str!("pairs/vector.ll"));
}

#[test]
fn a_place_that_is_kept_in_a_register() {
    run(include_str!("pairs/promoted.ll"));
}

#[test]
fn new_scopes_behind_a_test_of_ranges() {
    run(include_str!("pairs/ranges.ll"));
}

#[test]
fn nothing_is_foreseen_of_a_loop_that_may_repeat_for_ever() {
    let text = include_str!("pairs/ranges.ll").replace(", !llvm.loop !9", "");
    assert_ne!(verdict(&text), Verdict::Proved);
}
