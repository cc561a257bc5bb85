//! Random nests over one array with affine subscripts, which hold the dependence analysis against the interpreter.

use std::fmt::Write;

use fastrand::Rng;
use liftlab_tests::{Argument, apply, editor, observe};

struct Nest {
    rng: Rng,
    text: String,
    names: usize,
    /// The counters' type, and whether arithmetic promises not to wrap.
    ty: &'static str,
    nsw: &'static str,
    /// The length of a row.
    row: &'static str,
}

impl Nest {
    fn value(&mut self, text: String) -> String {
        self.names += 1;
        writeln!(self.text, "  %v{} = {text}", self.names).unwrap();
        format!("%v{}", self.names)
    }

    fn arithmetic(&mut self, op: &str, a: &str, b: impl std::fmt::Display) -> String {
        self.value(format!("{op}{} {} {a}, {b}", self.nsw, self.ty))
    }

    /// `&a[(i + c) * row + j + d]`, with small changes. It stays within the buffer.
    fn address(&mut self, inner: Option<&str>) -> String {
        let [down, right] = [(); 2].map(|()| self.rng.choice([0, 0, 0, 0, 1, -1, 2, -2]).unwrap());
        let line = self.arithmetic("add", "%i", down);
        let row = if self.rng.u8(..12) == 0 { self.rng.choice(["0", "1", "-3"]).unwrap() } else { self.row };
        let mut index = self.arithmetic("mul", &line, row);
        if let Some(j) = inner {
            let stride = if self.rng.u8(..6) == 0 { self.rng.i32(-1..3) } else { 1 };
            let column = self.arithmetic("mul", j, stride);
            index = self.arithmetic("add", &index, column);
        }
        let index = self.arithmetic("add", &index, right);
        let inbounds = if self.nsw.is_empty() { "" } else { " inbounds" };
        self.value(format!("getelementptr{inbounds} i32, ptr %middle, {} {index}", self.ty))
    }

    fn statement(&mut self, inner: Option<&str>) {
        let (from, loaded) = (self.address(inner), self.rng.choice(["i32", "i32", "i32", "i8", "i64"]).unwrap());
        let value = self.value(format!("load {loaded}, ptr {from}, align 1"));
        let (value, to) = (self.value(format!("mul {loaded} {value}, 3")), self.address(inner));
        let store = format!("  store {loaded} {value}, ptr {to}, align 1\n");
        if self.rng.u8(..4) > 0 {
            return self.text.push_str(&store);
        }
        let (test, n) = (self.value(format!("icmp sgt {loaded} {value}, 0")), self.names);
        write!(self.text, "  br i1 {test}, label %if{n}, label %fi{n}\nif{n}:\n{store}  br label %fi{n}\nfi{n}:\n")
            .unwrap();
    }

    fn maybe_statement(&mut self) {
        if self.rng.u8(..6) == 0 {
            self.statement(None);
        }
    }
}

fn nest(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let [ty, nsw, row] =
        [&["i32", "i64"][..], &[" nsw", " nsw", ""], &["8", "%n"]].map(|choices| *rng.choice(choices).unwrap());
    let width = rng.choice([row, row, row, row, "6", "%n"]).unwrap();
    let (height, inner_statements) = (rng.choice(["%n", "6", "7"]).unwrap(), 1 + rng.u8(..4) / 3);
    let mut nest = Nest { rng, text: String::new(), names: 0, ty, nsw, row };
    let test = |counter: &str, from: &str, bound: &str, exit: &str| {
        format!(
            "  br label %{counter}.test\n{counter}.test:\n\
             \x20 %{counter} = phi {ty} [ 0, %{from} ], [ %{counter}.next, %{counter}.step ]\n\
             \x20 %{counter}.more = icmp slt {ty} %{counter}, {bound}\n\
             \x20 br i1 %{counter}.more, label %{counter}.body, label %{exit}\n{counter}.body:\n"
        )
    };
    let step = |counter: &str, exit: &str| {
        format!(
            "  br label %{counter}.step\n{counter}.step:\n  %{counter}.next = add{nsw} {ty} %{counter}, 1\n\
             \x20 br label %{counter}.test\n{exit}:\n"
        )
    };
    nest.text += &test("i", "entry", height, "end");
    nest.maybe_statement();
    nest.text += &format!("  br label %before\nbefore:\n{}", test("j", "before", width, "after"));
    (0..inner_statements).for_each(|_| nest.statement(Some("%j")));
    nest.text += &step("j", "after");
    nest.maybe_statement();
    nest.text += &step("i", "end");
    let middle = "%middle = getelementptr inbounds i8, ptr %a, i32 512";
    format!("define i32 @f(ptr %a, {ty} %n) {{\nentry:\n  {middle}\n{}  ret i32 0\n}}\n", nest.text)
}

/// `None` if the pipeline declines, or else whether the nest still does the same.
fn keeps_meaning(text: &str, pipeline: &str, memory: &[u8]) -> Option<bool> {
    let (source, mut target) = (editor(text), editor(text));
    apply(&mut target, pipeline).pop().filter(|step| !step.changed.is_empty())?;
    Some([0, 1, 2, 5, 9].into_iter().all(|n| {
        let run = |module| observe(module, "f", &[Argument::Buffer(memory), Argument::Int(n)], 1 << 20).unwrap();
        run(&source) == run(&target)
    }))
}

#[test]
fn jamming_is_refused_where_it_would_change_the_result_and_seldom_elsewhere() {
    let memory: Vec<u8> = std::iter::repeat_with({
        let mut rng = Rng::with_seed(0);
        move || rng.u8(..)
    })
    .take(2048)
    .collect();
    let (mut jammed, mut harmful, mut harmless) = (0, 0, 0);
    for seed in 0..250 {
        let (text, count) = (nest(seed), 2 + seed % 3);
        match keeps_meaning(&text, &format!("loop-unroll-and-jam<count={count}>"), &memory) {
            Some(is_same) => {
                assert!(is_same, "seed {seed}\n{text}");
                jammed += 1;
            }
            None => match keeps_meaning(&text, &format!("loop-unroll-and-jam<count={count};force>"), &memory) {
                Some(false) => harmful += 1,
                forced => harmless += usize::from(forced.expect("a forced jam is not refused")),
            },
        }
        let pipelined = keeps_meaning(&text, &format!("loop-pipeline<stages={count}>"), &memory);
        assert_ne!(pipelined, Some(false), "seed {seed}\n{text}");
    }
    assert!(jammed > 25 && harmful > 2 * harmless, "{jammed} jammed; refused {harmful} harmful, {harmless} harmless");
}
