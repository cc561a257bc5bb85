//! Random nests in C, over arrays that may overlap. A pass that changes the order of trips keeps what they do, and a forced
//! one is proved only if it does.
//!
//! `SEEDS=1000..5000` tries other nests.

use fastrand::Rng;
use liftlab::protocol::Verdict;
use liftlab::{Input, Passes, Trace};
use liftlab_ir::Set;
use liftlab_tests::{Argument, editor, observe};

const PASSES: &[&str] = &[
    "loop-interchange<>",
    "loop-tile<size=3;>",
    "loop-tile<size=4;>",
    "loop-skew<factor=2;>",
    "loop-reverse<>",
    "loop-fusion<>",
    "loop-distribute<>",
    "loop-unroll-and-jam<count=2;>",
];
const EARLIER: &[&str] = &["mem2reg", "mem2reg", "mem2reg,instcombine,gvn,simplifycfg", "loop-rotate", "loop-skew"];
/// With `n` and `m` below 10, each counter stays between 0 and 10.
const OUTER: &[&str] = &[
    "for (int i = 0; i < n; i++)",
    "for (int i = 0; i < n; i++)",
    "for (long i = 1; i <= n; i++)",
    "for (int i = n - 1; i >= 0; i--)",
    "for (int i = 0; i < n; i += 2)",
    "for (int i = 0; i < 6; i++)",
];
const INNER: &[&str] = &[
    "for (int j = 0; j < m; j++)",
    "for (int j = 0; j < m; j++)",
    "for (int j = 0; j <= i; j++)",
    "for (long j = i; j < n; j++)",
    "for (int j = m; j > 0; j--)",
    "for (int j = 0; j < 8; j++)",
];
const WORDS: usize = 1200;

fn pick<'a>(rng: &mut Rng, options: &[&'a str]) -> &'a str {
    options[rng.usize(..options.len())]
}

/// `row` is the length of a row, and `column` the inner counter or a constant.
fn place(rng: &mut Rng, array: &str, row: &str, column: &str) -> String {
    let [down, right] = [(); 2].map(|()| pick(rng, &["", "", "", "", " + 1", " - 1"]));
    match rng.u32(..8) {
        0 => format!("{array}[{column}{right}]"),
        1 => format!("{array}[{column} * {row} + i]"),
        _ => format!("{array}[(i{down}) * {row} + {column}{right}]"),
    }
}

fn statement(rng: &mut Rng, row: &str, column: &str) -> String {
    let [to, from] = [(); 2].map(|()| pick(rng, &["x", "y"]));
    let (to, from) = (place(rng, to, row, column), place(rng, from, row, column));
    match rng.u32(..8) {
        0 => format!("sum += {from} ^ i;"),
        1 => format!("if ({from} & 1) {to} = i + 5 * {column};"),
        2 => format!("{to} = 3 * {to} + {from};"),
        _ => format!("{to} = 3 * {from} + 1;"),
    }
}

/// `f` puts `y` so many elements after `x`.
fn program(rng: &mut Rng, pass: &str) -> String {
    let (outer, inner, row) = (pick(rng, OUTER), pick(rng, INNER), pick(rng, &["8", "16", "m"]));
    let (first, second, beside) = (statement(rng, row, "j"), statement(rng, row, "j"), statement(rng, row, "0"));
    let is_split = pass.starts_with("loop-distribute");
    let nest = match rng.u32(..4) {
        0 | 1 if pass.starts_with("loop-fusion") => format!("{outer} {inner} {first} {outer} {inner} {second}"),
        _ if pass.starts_with("loop-fusion") => format!("{outer} {{ {inner} {first} {inner} {second} }}"),
        0 if is_split || pass.contains("jam") => format!("{outer} {{ {beside} {inner} {first} }}"),
        choice if is_split || choice == 1 => format!("{outer} {inner} {{ {first} {second} }}"),
        _ => format!("{outer} {inner} {first}"),
    };
    format!(
        "unsigned kernel(unsigned *x, unsigned *y, int n, int m) {{ unsigned sum = 1; {nest} return sum; }}
         unsigned f(unsigned *memory, int n, int m, int offset) {{
           return kernel(memory + 400, memory + 400 + offset, n, m);
         }}"
    )
}

#[test]
fn a_step_keeps_the_results_unless_it_is_forced_and_always_if_it_is_proved() {
    let seeds = std::env::var("SEEDS").unwrap_or_else(|_| "0..100".to_owned());
    let (first, end) = seeds.split_once("..").unwrap();
    let (mut applied, mut steps, mut harmful, mut unproved) = (Set::default(), 0, 0, Vec::new());
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let mut rng = Rng::with_seed(seed);
        let (pass, is_forced) = (pick(&mut rng, PASSES), rng.u32(..4) == 0);
        let code = program(&mut rng, pass);
        let last = pass.replace('>', if is_forced { "force>" } else { ">" }).replace(";>", ">");
        let pipeline = format!("{},{last}", pick(&mut rng, EARLIER));
        let case = format!("seed {seed}: {pipeline}\n{code}");
        let mut trace = Trace::read(&Input::new("nest.c", &*code).unwrap(), Passes::default()).unwrap();
        let source = editor(&trace.text().unwrap());
        trace.apply(&pipeline, &["kernel".to_owned()]).unwrap();
        let Some(judgement) = trace.check_step(trace.place()).unwrap().pop() else { continue };

        let target = editor(&trace.text().unwrap());
        let memory: Vec<u8> = (0..4 * WORDS).map(|_| rng.u8(..)).collect();
        let is_same = [0, 1, -1, 7, -8, 17, 300, 300, -300, -300].into_iter().all(|offset| {
            let [n, m] = [rng.i64(-1..10), rng.i64(-1..10)].map(Argument::Int);
            let arguments = [Argument::Buffer(&memory), n, m, Argument::Int(offset)];
            let expected = observe(&source, "f", &arguments, 100_000).expect("the nest is defined");
            observe(&target, "f", &arguments, 200_000).ok() == Some(expected)
        });
        assert!(is_same || (is_forced && judgement.verdict != Verdict::Proved), "{case}");
        harmful += usize::from(!is_same);
        if !is_forced {
            assert_ne!(judgement.verdict, Verdict::Refuted, "{case}");
            applied.insert(pass);
            steps += 1;
            if judgement.verdict != Verdict::Proved {
                unproved.push(format!("{case}\n{:?}", judgement.obstacle));
            }
        }
    }
    eprintln!("{harmful} forced steps did harm; {} of {steps} others were not proved", unproved.len());
    eprintln!("{}", unproved.join("\n"));
    assert!(applied.len() == PASSES.len() && harmful > 0);
    // Rows of a length that only a run can tell can be past the solver's budget.
    assert!(unproved.len() * 8 <= steps);
}
