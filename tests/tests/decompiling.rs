//! The C of a function reads well, and does what the function does.
//!
//! Each file in `decompiled/` has an input, a line `======== PIPELINE`, and the C. `UPDATE=1` writes that anew.

use std::fmt::Write;
use std::fs;

use fastrand::Rng;
use liftlab::protocol::Verdict;
use liftlab::{Input, Passes, Program};
use liftlab_decompile::{Extent, decompile};
use liftlab_ir::{Module, Set};
use liftlab_test_tools::kernels;
use liftlab_tests::generator::{BUFFER_BYTES, pipeline, program};
use liftlab_tests::shapes::SHAPES;
use liftlab_tests::{Argument, apply, editor, observe};

const SEPARATOR: &str = "======== ";

fn read(name: &str, text: &str, pipeline: &str) -> Program {
    let read = Program::read(&Input::new(name, text).unwrap(), Passes::default());
    let mut program = read.unwrap_or_else(|error| panic!("{}\n{text}", error.report()));
    program.apply(pipeline, &[]).unwrap();
    program
}

/// The C of a module, and that compiled again. `None` if something is left out.
fn round_trip(module: &Module) -> Option<(String, Program)> {
    let decompiled = decompile(module, Extent::Module);
    if !decompiled.refusals.is_empty() {
        return None;
    }
    let on_lines: Set<_> = decompiled.lines.iter().flat_map(|line| line.insts.iter().copied()).collect();
    assert!(module.functions().flat_map(|function| module.body(function)).all(|inst| on_lines.contains(&inst)));
    let text = decompiled.text();
    let compiled = read("again.c", &text, "");
    Some((text, compiled))
}

/// Says whether the run was defined, so that there was something to compare.
#[track_caller]
fn agree(module: &Module, (text, compiled): &(String, Program), function: &str, arguments: &[Argument]) -> bool {
    let Some(expected) = observe(module, function, arguments, 200_000).ok().filter(|seen| seen.is_binding()) else {
        return false;
    };
    let seen = observe(compiled.module(), function, arguments, 20_000_000).map_err(|stop| stop.to_string());
    assert!(
        seen.as_ref() == Ok(&expected),
        "{:?}, not {:?}\n{}\n{text}",
        seen.map(|seen| seen.result),
        expected.result,
        liftlab_ir::print(module)
    );
    true
}

fn kernel_source(path: &std::path::Path) -> String {
    let header = fs::read_to_string(path.with_file_name("kernel.h")).unwrap();
    fs::read_to_string(path).unwrap().replace("#include \"kernel.h\"", &header)
}

#[test]
fn the_c_is_what_a_person_would_write() {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/decompiled")).unwrap();
    for path in folder.map(|entry| entry.unwrap().path()) {
        let file = fs::read_to_string(&path).unwrap();
        let (input, rest) = file.split_once(SEPARATOR).unwrap();
        let (pipeline, expected) = rest.split_once('\n').unwrap();
        let text = read(if input.contains("define ") { "input.ll" } else { "input.c" }, input, pipeline).to_c().text;
        read("again.c", &text, "");
        if std::env::var_os("UPDATE").is_some() {
            fs::write(&path, format!("{input}{SEPARATOR}{pipeline}\n{text}")).unwrap();
        } else {
            assert_eq!(text, expected, "{}", path.display());
        }
    }
}

#[test]
fn kernels_do_the_same_after_a_round_trip_and_need_no_goto() {
    let mut rng = Rng::with_seed(1);
    let [a, b] = [(); 2].map(|()| Vec::from_iter((0..32 << 10).map(|_| rng.u8(..))));
    let pipelines = [
        "",
        "mem2reg,loop-rotate,instcombine,gvn,licm,simplifycfg",
        "loop-unroll<count=3;remainder=epilog>",
        "loop-vectorize<width=4>",
    ];
    for kernel in kernels() {
        let source = kernel_source(&kernel.path);
        for pipeline in pipelines {
            let program = read("kernel.c", &source, pipeline);
            let again = round_trip(program.module()).unwrap();
            assert!(!pipeline.is_empty() || again.0.contains("goto") == source.contains("goto"), "{}", again.0);
            for n in [0, 1, 6] {
                assert!(agree(
                    program.module(),
                    &again,
                    "kernel",
                    &[Argument::Buffer(&a), Argument::Buffer(&b), Argument::Int(n)]
                ));
            }
        }
    }
}

fn seeds(count: u64) -> std::ops::Range<u64> {
    let chosen = std::env::var("SEEDS").ok();
    let range = chosen.as_ref().and_then(|text| text.split_once(".."));
    range.map_or(0..count, |(first, end)| first.parse().unwrap()..end.parse().unwrap())
}

#[test]
fn random_programs_do_the_same_after_any_passes_and_a_round_trip() {
    let mut compared = 0;
    for seed in seeds(150) {
        let mut rng = Rng::with_seed(seed);
        let mut edit = editor(&program(&mut rng));
        apply(&mut edit, &pipeline(&mut rng));
        let Some(again) = round_trip(&edit) else { continue };
        for _ in 0..4 {
            let memory: Vec<u8> = (0..BUFFER_BYTES).map(|_| rng.u8(..) >> rng.u32(..8)).collect();
            let arguments = [Argument::Buffer(&memory), Argument::Int(rng.i64(-2..12)), Argument::Int(rng.i64(..))];
            compared += usize::from(agree(&edit, &again, "f", &arguments));
        }
    }
    assert!(compared > 2 * seeds(150).count(), "only {compared} runs were compared");
}

/// Blocks that jump anywhere, as the bits of a hash say. Each that counts a trip can end the function.
fn tangle(rng: &mut Rng) -> String {
    let count = rng.usize(2..14);
    let mut text = "int f(unsigned *memory, unsigned a, unsigned b) { int trips = 0;\n".to_owned();
    for block in 0..count {
        let target = |rng: &mut Rng| if rng.u8(..4) == 0 { rng.usize(..count) } else { rng.usize(block + 1..=count) };
        let work = ["", "", "a = a * 5 + 1;", "memory[a % 4] += b;", "{ unsigned t = a; a = b; b = t ^ 9; }", "b = 3;"];
        let [first, second, third] = [(); 3].map(|()| target(rng));
        let goes_back = first.min(second).min(third) <= block;
        let counting = if goes_back { "if (++trips > 20) return a; a += a >> 3 ^ trips;" } else { "" };
        let jump = match rng.u8(..5) {
            0 => format!("goto b{first};"),
            1 => format!("switch (a % 5) {{ case 0: goto b{first}; case 2: case 3: goto b{second}; case 4: b++; }}"),
            2 => format!("if (a & 1 && b & 2) goto b{first}; if (b & 4) goto b{third};"),
            _ => format!("if (a >> {block} & 1) goto b{first};"),
        };
        writeln!(text, "b{block}: {} {counting} {jump}", work[rng.usize(..work.len())]).unwrap();
    }
    text + &format!("b{count}: memory[4] = a; memory[5] = b; return b; }}")
}

#[test]
fn any_graph_of_blocks_keeps_its_meaning() {
    for seed in seeds(300) {
        let mut rng = Rng::with_seed(seed);
        let pipeline = ["", "mem2reg", "mem2reg,simplifycfg,loop-rotate"][rng.usize(..3)];
        let program = read("tangle.c", &tangle(&mut rng), pipeline);
        let again = round_trip(program.module()).unwrap();
        for _ in 0..10 {
            let arguments = [Argument::Buffer(&[7; 24]), Argument::Int(rng.i64(..)), Argument::Int(rng.i64(..))];
            assert!(agree(program.module(), &again, "f", &arguments));
        }
    }
}

/// A number that is often near the end of some width's range.
fn edgy(rng: &mut Rng) -> i64 {
    let near = 1i64.wrapping_shl([0, 3, 7, 8, 15, 16, 31, 32, 63][rng.usize(..9)]).wrapping_add(rng.i64(-2..2));
    [near, near.wrapping_neg(), rng.i64(..)][rng.usize(..3)]
}

/// Writes a random expression of a width, and gives its name.
fn expression(rng: &mut Rng, body: &mut String, width: u32, depth: u32) -> String {
    let ty = format!("i{width}");
    let other = [1, 5, 8, 8, 16, 24, 32, 32, 32, 33, 64, 64, 64, 100, 128, 160, 200][rng.usize(..17)];
    let resize = |rng: &mut Rng, from: u32, value: &str| match from.cmp(&width) {
        std::cmp::Ordering::Less => format!("{} i{from} {value} to {ty}", ["zext", "sext"][rng.usize(..2)]),
        std::cmp::Ordering::Equal => format!("xor {ty} {value}, -1"),
        std::cmp::Ordering::Greater => format!("trunc i{from} {value} to {ty}"),
    };
    let mut operand = |rng: &mut Rng, width: u32| expression(rng, body, width, depth.saturating_sub(1));
    let pick = |rng: &mut Rng, words: &'static str| rng.choice(words.split(", ").collect::<Vec<_>>()).unwrap();
    let operation = match if depth == 0 { rng.u32(..3) } else { rng.u32(..14) } {
        0 => return (i128::from(edgy(rng)) << (128 - width.min(128)) >> (128 - width.min(128))).to_string(),
        1 | 2 => {
            let argument = pick(rng, "%a, %b");
            resize(rng, 64, argument)
        }
        3..=5 => {
            let value = operand(rng, other);
            resize(rng, other, &value)
        }
        6 => {
            let predicate = pick(rng, "eq, ne, slt, sge, sgt, ult, ule, ugt");
            let test = format!("icmp {predicate} i{other} {}, {}", operand(rng, other), operand(rng, other));
            let (yes, no) = (operand(rng, width), operand(rng, width));
            let name = format!("%{}", body.lines().count());
            writeln!(body, "{name} = {test}").unwrap();
            format!("select i1 {name}, {ty} {yes}, {ty} {no}")
        }
        7 => format!("{} {ty} {}, {}", pick(rng, "shl, shl nsw, lshr, ashr"), operand(rng, width), rng.u32(..width)),
        8 if width <= 128 => {
            let name = pick(rng, "smin, smax, umin, umax, sadd.sat, ssub.sat, uadd.sat, usub.sat");
            format!("call {ty} @llvm.{name}.{ty}({ty} {}, {ty} {})", operand(rng, width), operand(rng, width))
        }
        9 if (2..=64).contains(&width) => match pick(rng, "fshl, fshr, ctpop, bitreverse, ctlz, cttz, abs") {
            name @ ("fshl" | "fshr") => {
                let [high, low, amount] = [(); 3].map(|()| operand(rng, width));
                format!("call {ty} @llvm.{name}.{ty}({ty} {high}, {ty} {low}, {ty} {amount})")
            }
            name @ ("ctpop" | "bitreverse") => format!("call {ty} @llvm.{name}.{ty}({ty} {})", operand(rng, width)),
            name => format!("call {ty} @llvm.{name}.{ty}({ty} {}, i1 false)", operand(rng, width)),
        },
        _ => {
            let op = if width > 128 {
                pick(rng, "add, sub, and, or, xor")
            } else {
                pick(rng, "add, add, sub, mul, add nsw, sub nsw, mul nsw, and, or, xor, udiv, sdiv, urem, srem")
            };
            format!("{op} {ty} {}, {}", operand(rng, width), operand(rng, width))
        }
    };
    let name = format!("%{}", body.lines().count());
    writeln!(body, "{name} = {operation}").unwrap();
    name
}

#[test]
fn arithmetic_of_any_width_keeps_its_meaning() {
    let mut compared = 0;
    for seed in seeds(600) {
        let mut rng = Rng::with_seed(seed);
        let mut body = String::new();
        let result = expression(&mut rng, &mut body, 64, 4);
        let module = editor(&format!("define i64 @f(i64 %a, i64 %b) {{\nentry:\n{body} ret i64 {result}\n}}"));
        let again = round_trip(&module).unwrap();
        for _ in 0..12 {
            compared += usize::from(agree(
                &module,
                &again,
                "f",
                &[Argument::Int(edgy(&mut rng)), Argument::Int(edgy(&mut rng))],
            ));
        }
    }
    assert!(compared > 8 * seeds(600).count(), "only {compared} runs were compared");
}

#[test]
fn no_extreme_shape_needs_a_deep_stack() {
    let decompile_all = || {
        for shape in &SHAPES {
            let mut edit = editor(&shape.text((shape.size / 20).max(40)));
            apply(&mut edit, "mem2reg");
            let again = round_trip(&edit).unwrap_or_else(|| panic!("{} is refused", shape.name));
            agree(&edit, &again, "f", &[Argument::Buffer(&[1; 64]), Argument::Int(1)]);
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(decompile_all).unwrap().join().unwrap();
}

#[test]
fn a_refusal_names_its_cause() {
    let kept = "define { i64, <2 x double> } @f(<2 x double> %xmm0.through) {\n  ret { i64, <2 x double> } poison\n}";
    let shift = "define void @f(ptr %p) {\n  %x = load i200, ptr %p\n  %y = ashr i200 %x, %x\n  store i200 %y, ptr %p\n  ret void\n}";
    for (text, cause) in [(kept, "its prototype is not known"), (shift, "by an amount that varies")] {
        let file = read("refused.ll", text, "").to_c();
        assert!(file.refusals[0].message.contains(cause), "{}", file.text);
    }
}

#[test]
fn loops_past_the_limit_are_refused() {
    let nest = SHAPES.iter().find(|shape| shape.name == "Nested loops").unwrap();
    let file = read("deep.ll", &nest.text(60), "").to_c();
    assert_eq!(file.refusals[0].message, "@f is left out: its loops are nested deeper than the limit of 48");
}

#[test]
fn the_c_of_ordinary_kernels_is_proved() {
    let cases = [
        ("sum", "mem2reg"),
        ("insertion-sort", "mem2reg"),
        ("three-exits", "mem2reg"),
        ("histogram", "mem2reg"),
        ("matrix-multiply", "mem2reg"),
        ("call-in-loop", ""),
        ("sum", "loop-unroll<count=4;remainder=epilog>"),
        ("axpy", "loop-vectorize<width=4>"),
        ("stencil-forward", "loop-tile<size=4>"),
    ];
    for (name, pipeline) in cases {
        let kernel = kernels().into_iter().find(|kernel| kernel.name == name).unwrap();
        let judgement =
            read("kernel.c", &kernel_source(&kernel.path), pipeline).claim_of_c("kernel").unwrap().judge().remove(0);
        assert_eq!(judgement.verdict, Verdict::Proved, "{name}: {:?}", judgement.obstacle);
    }
}

#[test]
fn the_c_is_judged_for_the_machine_of_its_ir() {
    let source = "int printf(const char *, ...); void show(int n) { printf(\"%Lf\", 1.5L * n); }";
    let judgement = read("show.c", source, "").claim_of_c("show").unwrap().judge().remove(0);
    assert!(matches!(judgement.verdict, Verdict::Proved | Verdict::Tested), "{judgement:?}");
    let narrow = read("f.ll", "target datalayout = \"e-p:32:32\"\ndefine void @f() { ret void }", "");
    assert_eq!(narrow.claim_of_c("f").unwrap().judge()[0].verdict, Verdict::Unknown);
}
