//! Seeded property tests. Each procedure is tested alone, so that none can hide the fault of another.
//!
//! `LIFTLAB_SOLVER_EFFORT=50 cargo test -p liftlab-solver` runs fifty times as many cases.

mod program;
mod reference;

use self::program::Program;
use self::reference::Value;
use crate::blast::Blaster;
use crate::{Answer, Budget, Progression, Solver, Term, Terms, integer};

const SMALL: [&[u32]; 9] = [&[1, 1, 1, 1], &[2, 2, 2], &[3, 3], &[4, 3], &[5, 2], &[6, 1], &[7], &[8], &[9]];
const WIDE: [&[u32]; 6] = [&[8, 8, 8], &[32, 32, 8], &[64, 64, 32], &[65, 65], &[128, 128, 64], &[200, 129]];

fn programs(count: u64, shapes: &[&[u32]], linear: bool) -> impl Iterator<Item = (u64, Program)> {
    let effort = std::env::var("LIFTLAB_SOLVER_EFFORT").map_or(1, |effort| effort.parse().expect("a number"));
    (0..count * effort).map(move |seed| (seed, Program::new(seed, shapes[seed as usize % shapes.len()], linear)))
}

fn check_rewrites(seed: u64, program: &Program, inputs: &[Value]) {
    let actual = program.model(inputs).eval_all(&program.terms, &program.results);
    for (step, expected) in program.run(inputs).iter().enumerate() {
        assert_eq!(
            Value::from_bitvec(&actual[step]),
            *expected,
            "seed {seed}: {}, at {inputs:?}",
            program.describe(step)
        );
        let possible = program.terms.possible_ones(program.results[step]);
        assert_eq!(actual[step].and(possible), actual[step], "seed {seed}: known bits of {}", program.describe(step));
        if let Some(value) = actual[step].to_u128().filter(|_| actual[step].width() <= 64) {
            let Progression { low, high, stride } = program.terms.progression(program.results[step]);
            let is_within = (low..=high).contains(&(value as u64)) && (value as u64 - low).trailing_zeros() >= stride;
            assert!(is_within, "seed {seed}: the range of {}", program.describe(step));
        }
    }
}

#[test]
fn rewrites_keep_every_value_at_small_widths() {
    for (seed, mut program) in programs(500, &SMALL, false) {
        program.condition(3);
        program.all_inputs().iter().for_each(|inputs| check_rewrites(seed, &program, inputs));
    }
}

#[test]
fn no_term_has_more_values_than_are_counted() {
    for (seed, mut program) in programs(200, &SMALL, false) {
        program.condition(3);
        let runs: Vec<Vec<Value>> = program.all_inputs().iter().map(|inputs| program.run(inputs)).collect();
        for (step, &term) in program.results.iter().enumerate() {
            let values: std::collections::BTreeSet<_> = runs.iter().map(|run| run[step].to_bitvec()).collect();
            assert!(
                values.len() <= program.terms.count_values(term) as usize,
                "seed {seed}: {}",
                program.describe(step)
            );
        }
    }
}

#[test]
fn rewrites_keep_corner_values() {
    for (seed, mut program) in programs(2000, &[&SMALL[..], &WIDE[..]].concat(), false) {
        program.condition(3);
        program.condition(2);
        for _ in 0..4 {
            let inputs = program.corner_inputs();
            check_rewrites(seed, &program, &inputs);
        }
    }
}

#[test]
fn substituting_constants_folds_to_the_value() {
    for (seed, mut program) in programs(500, &[&SMALL[..], &WIDE[..]].concat(), false) {
        program.condition(3);
        let inputs = program.corner_inputs();
        let constants = inputs.iter().map(|value| program.terms.constant(value.to_bitvec()));
        let replacements: Vec<_> = program.inputs.iter().copied().zip(constants).collect();
        let folded = program.terms.substitute(&program.results, &replacements);
        for (term, expected) in folded.into_iter().zip(program.run(&inputs)) {
            assert_eq!(program.terms.as_constant(term), Some(&expected.to_bitvec()), "seed {seed}");
        }
    }
}

/// Conditions which say that these steps have these values.
fn pin(program: &mut Program, steps: impl Iterator<Item = usize>, values: &[Value]) -> Vec<Term> {
    let equal = |step: usize| {
        let value = program.terms.constant(values[step].to_bitvec());
        program.terms.eq(program.results[step], value)
    };
    steps.map(equal).collect()
}

#[test]
fn circuits_compute_the_right_value_and_no_other() {
    let small = programs(600, &SMALL, false).map(|(seed, program)| (seed, program, 2));
    let wide = programs(60, &WIDE[..5], false).map(|(seed, program)| (seed, program, 1));
    for (seed, mut program, depth) in small.chain(wide) {
        program.condition(depth);
        let inputs = program.corner_inputs();
        let values = program.run(&inputs);
        let mut query = pin(&mut program, 0..inputs.len(), &values);
        let right = pin(&mut program, 0..values.len(), &values);
        let right = program.terms.all(&right);
        let mut blaster = Blaster::default();
        let mut budget = Budget { gates: 5_000_000, ..Budget::new(100_000) };
        for (claim, expected) in [(program.terms.not(right), false), (right, true)] {
            query.push(claim);
            let found = blaster.solve(&program.terms, &query, &mut budget).map(|model| model.is_some());
            assert_eq!(found, Ok(expected), "seed {seed}, at {inputs:?}");
            query.pop();
        }
    }
}

#[test]
fn answers_agree_with_brute_force() {
    let (mut satisfiable, mut by_integers) = (0, 0);
    for (seed, mut program) in programs(700, &SMALL[..7], true).chain(programs(300, &SMALL[..7], false)) {
        let steps: Vec<usize> = (0..5).map(|index| program.condition(1 + index % 2)).collect();
        let holding = |values: Vec<Value>| steps.iter().take_while(|&&step| values[step].u.bit(0)).count();
        let longest = program.all_inputs().iter().map(|inputs| holding(program.run(inputs))).max().unwrap();
        let (mut solver, mut blaster, mut budget) = (Solver::new(), Blaster::default(), Budget::new(1_000_000));
        for count in 1..=steps.len().min(longest + 1) {
            let query: Vec<Term> = steps[..count].iter().map(|&step| program.results[step]).collect();
            let expected = count <= longest;
            let blasted = blaster.solve(&program.terms, &query, &mut budget);
            assert_eq!(blasted.map(|model| model.is_some()), Ok(expected), "seed {seed}");
            let refuted = integer::decide(&mut program.terms, &query, &mut budget) == Some(Answer::Unsat);
            assert!(!(refuted && expected), "seed {seed}: the integers refute a query that has a model");
            match solver.check(&mut program.terms, &query, &mut budget) {
                Answer::Sat(model) => {
                    let inputs: Vec<_> =
                        model.eval_all(&program.terms, &program.inputs).iter().map(Value::from_bitvec).collect();
                    assert!(holding(program.run(&inputs)) >= count, "seed {seed}");
                }
                answer => assert!(answer == Answer::Unsat && !expected, "seed {seed}: {answer:?}"),
            }
            satisfiable += u32::from(expected);
            by_integers += u32::from(refuted && program.terms.as_bool(query[count - 1]).is_none());
        }
    }
    assert!(satisfiable > 500 && by_integers > 100, "the queries are of both kinds: {satisfiable}, {by_integers}");
}

#[test]
fn congruence_keeps_a_planted_solution() {
    for (seed, mut program) in programs(600, &SMALL[..5], true) {
        program.allow_functions();
        let steps: Vec<usize> = (0..8).map(|index| program.condition(1 + index % 2)).collect();
        let inputs = program.corner_inputs();
        let values = program.run(&inputs);
        let query = pin(&mut program, steps.into_iter(), &values);
        let (terms, mut budget) = (&mut program.terms, Budget::new(100_000));
        assert!(matches!(Blaster::default().decide(terms, &query, &mut budget), Answer::Sat(_)), "seed {seed}");
        assert!(matches!(Solver::new().check(terms, &query, &mut budget), Answer::Sat(_)), "seed {seed}");
    }
}

/// Pinning the inputs by inequalities leaves the integers few solutions, which a slip would lose.
#[test]
fn integers_keep_a_planted_solution() {
    for (seed, mut program) in programs(1000, &[&SMALL[2..], &WIDE[..]].concat(), true) {
        let steps: Vec<usize> = (0..4).map(|index| program.condition(1 + index % 2)).collect();
        let inputs = program.corner_inputs();
        let values = program.run(&inputs);
        let mut query = pin(&mut program, steps.into_iter(), &values);
        for (&input, value) in program.inputs.iter().zip(&inputs) {
            let (t, order) = (&mut program.terms, if program.rng.bool() { Terms::ule } else { Terms::sle });
            let value = t.constant(value.to_bitvec());
            let bounds = [order(t, input, value), order(t, value, input)];
            query.extend(bounds.into_iter().filter(|_| program.rng.u8(..4) > 0));
        }
        let answer = integer::decide(&mut program.terms, &query, &mut Budget::new(500));
        assert_ne!(answer, Some(Answer::Unsat), "seed {seed}, at {inputs:?}");
    }
}
