//! Random loops over arrays that may overlap, in C: the passes for such loops keep what they do, and are never refuted.
//!
//! `SEEDS=1000..5000` tries other loops.

use fastrand::Rng;
use liftlab::protocol::Verdict;
use liftlab::{Input, Passes, Trace};
use liftlab_ir::Map;
use liftlab_tests::{Argument, editor, observe};

const PASSES: &[&str] = &["loop-vectorize", "loop-peel", "loop-unswitch", "loop-reduce", "indvars", "licm"];
/// What may have been done to a loop before.
const EARLIER: &[&str] = &["mem2reg", "mem2reg", "mem2reg,instcombine,gvn,simplifycfg", "loop-rotate,licm", "indvars"];
/// Each stays within 24 elements of zero.
const HEADS: &[&str] = &[
    "for (int i = 0; i < n; i++)",
    "for (int i = 0; i < n; i++)",
    "for (long i = k; i <= n; i++)",
    "for (int i = n - 1; i >= 0; i--)",
    "for (unsigned i = 0; i < n; i++)",
    "for (unsigned i = n; i != 0; i--)",
    "for (unsigned char i = 0; i < n; i++)",
    "for (int i = 0; i < n; i += 2)",
    "for (unsigned long i = 1; i < n; i += 3)",
    "for (int i = 0; i < 12; i++)",
    "for (int r = 0; r < 2; r++) for (int i = r; i < n; i++)",
];
const WORDS: usize = 640;

fn pick<'a>(rng: &mut Rng, options: &[&'a str]) -> &'a str {
    options[rng.usize(..options.len())]
}

fn place(rng: &mut Rng) -> String {
    let array = pick(rng, &["x", "x", "y", "y", "y", "g", "((unsigned char *)y)"]);
    let usual = ["i", "i", "i", "i", "i", "i", "i + 1", "i + 4", "i + k", "2 * i", "n - (long)i", "k"];
    match rng.u32(..16) {
        0 => "*p".to_owned(),
        // These wrap on the way.
        1 => format!("{array}[{}]", pick(rng, &["(unsigned char)(i + 250)", "(signed char)(120 + i)", "g[i] & 7"])),
        _ => format!("{array}[{}]", pick(rng, &usual)),
    }
}

fn expression(rng: &mut Rng, depth: u32) -> String {
    match rng.u32(..if depth == 0 { 5 } else { 10 }) {
        0 | 1 => pick(rng, &["(unsigned)i", "(unsigned)i * k", "k", "3", "j", "last"]).to_owned(),
        2..5 => format!("(unsigned){}", place(rng)),
        5 => format!("({} ? {} : {})", condition(rng), expression(rng, depth - 1), expression(rng, 0)),
        6 => format!("({0} ? 1000 / ({0}) : 7)", expression(rng, 0)),
        _ => format!("({} {} {})", expression(rng, depth - 1), pick(rng, &["+", "-", "^", "*"]), expression(rng, 0)),
    }
}

fn condition(rng: &mut Rng) -> String {
    match rng.u32(..6) {
        0 | 1 => "k & 1".to_owned(),
        2 => format!("{} & 1 && {} & 2", expression(rng, 0), expression(rng, 0)),
        _ => format!("{} & 4", expression(rng, 0)),
    }
}

fn statement(rng: &mut Rng, depth: u32) -> String {
    match rng.u32(..if depth == 0 { 11 } else { 16 }) {
        0..5 => format!("{} {} {};", place(rng), pick(rng, &["=", "+="]), expression(rng, 1)),
        5 | 6 => {
            format!("{} {} {};", pick(rng, &["sum", "small"]), pick(rng, &["+=", "-=", "^=", "|="]), expression(rng, 1))
        }
        7 => format!("if ({0} {1} best) best = {0};", expression(rng, 0), pick(rng, &["<", ">="])),
        8 => format!("last = {};", expression(rng, 0)),
        9 | 10 => pick(rng, &["j += 3;", "j += k;", "p++;", "p--;"]).to_owned(),
        11 => format!("if ({1}) {0} = {2}; else {0} += 1;", place(rng), condition(rng), expression(rng, 0)),
        12 => format!("if ({}) {}", condition(rng), pick(rng, &["continue;", "break;"])),
        13 => format!("if ({}) {{ {} }} else {}", condition(rng), statement(rng, depth - 1), statement(rng, 0)),
        _ => format!("if ({}) {}", condition(rng), statement(rng, depth - 1)),
    }
}

/// `f` puts `y` so many bytes after `x`.
fn program(rng: &mut Rng) -> String {
    let body: Vec<String> = (0..rng.u32(1..4)).map(|_| statement(rng, 2)).collect();
    format!(
        "unsigned table[{WORDS}] = {{ [160] = 5, 4, 7, 12, 6, 1, 9 }};
         #define g (table + 160)
         unsigned kernel(unsigned *x, unsigned *y, int n, unsigned char k) {{
           unsigned sum = 1, best = 99, last = 0, j = k, *p = y;
           unsigned char small = 2;
           {} {{ {} }}
           return sum + 3 * best + 5 * last + 7 * j + 11 * small + (p - y);
         }}
         unsigned f(unsigned *memory, int n, int k, int offset) {{
           unsigned result = kernel(memory + 200, memory + 200 + offset, n, k);
           for (int i = 0; i < 60; i++) result = 31 * result + table[140 + i];
           return result;
         }}",
        pick(rng, HEADS),
        body.join(" ")
    )
}

#[test]
fn each_pass_keeps_the_results_and_is_mostly_proved() {
    let seeds = std::env::var("SEEDS").unwrap_or_else(|_| "0..100".to_owned());
    let (first, end) = seeds.split_once("..").unwrap();
    let (mut applied, mut unproved) = (Map::<&str, usize>::default(), Vec::new());
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let mut rng = Rng::with_seed(seed);
        let code = program(&mut rng);
        let pass = if rng.bool() { PASSES[0] } else { pick(&mut rng, PASSES) };
        let options = match pass {
            "loop-vectorize" => format!("width={}", rng.u32(2..5)),
            "loop-peel" => format!("count={}", rng.u32(1..4)),
            _ => String::new(),
        };
        let (earlier, kernel) = (pick(&mut rng, EARLIER), ["kernel".to_owned()]);
        let case = format!("seed {seed}: {earlier},{pass}<{options}>\n{code}");
        let mut trace = Trace::read(&Input::new("loop.c", &*code).unwrap(), Passes::default()).unwrap();
        let source = editor(&trace.text().unwrap());
        trace.apply(&format!("{earlier},{pass}<{options}>"), &kernel).unwrap();
        let Some(judgement) = trace.check_step(trace.place()).unwrap().pop() else { continue };
        *applied.entry(pass).or_default() += 1;
        assert_ne!(judgement.verdict, Verdict::Refuted, "{case}");
        if judgement.verdict != Verdict::Proved {
            assert!(judgement.obstacle.as_ref().is_some_and(|why| why.contains("budget")), "{case}\n{judgement:?}");
            unproved.push(format!("{case}\n{:?}", judgement.obstacle));
        }

        let target = editor(&trace.text().unwrap());
        let memory: Vec<u8> = (0..4 * WORDS).map(|_| rng.u8(..)).collect();
        for offset in [0, 1, -1, 2, -2, 3, -3, 4, 7, 60] {
            let [n, k] = [rng.i64(0..20), rng.i64(0..6)].map(Argument::Int);
            let arguments = [Argument::Buffer(&memory), n, k, Argument::Int(offset)];
            let expected = observe(&source, "f", &arguments, 100_000).expect("the loop is defined");
            assert!(observe(&target, "f", &arguments, 200_000).ok() == Some(expected), "offset {offset}, {case}");
        }
    }
    let steps: usize =
        PASSES.iter().map(|pass| *applied.get(pass).unwrap_or_else(|| panic!("{pass} never applied"))).sum();
    eprintln!("{} of {steps} steps were not proved\n{}", unproved.len(), unproved.join("\n"));
    // Vector loops with several masks and tests can be past the solver's budget.
    assert!(unproved.len() * 8 <= steps);
}
