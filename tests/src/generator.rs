//! Random valid programs with loops and memory, in the style of `clang -O0`, and random pipelines for them.
//!
//! A program is `i32 @f(ptr %memory, i32 %a, i32 %b)`, where `%memory` has [`BUFFER_BYTES`] bytes. Most runs end and
//! are defined, but not all: a counter may wrap, and an `nsw` may be broken.

use std::fmt::Write;

use fastrand::Rng;
use liftlab_passes::{OptionKind, PASSES};

pub const BUFFER_BYTES: usize = 64;
const VARIABLES: usize = 4;
const PREDICATES: &[&str] = &["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

/// Functions whose first argument may be a constant, and a constant object that points to them.
const CALLEES: &str = "
@digits = constant [4 x i16] [i16 3, i16 -1, i16 4, i16 259]
@class = constant { ptr, ptr, ptr } { ptr @digits, ptr @mix, ptr @rest }
define internal i32 @rest(i32 %mode, i32 %x) {
  ret i32 %x
}
define internal i32 @mix(i32 %mode, i32 %x) {
entry:
  %cell = alloca [2 x i32]
  store i32 %x, ptr %cell
  switch i32 %mode, label %loop [ i32 0, label %done  i32 1, label %bump  i32 2, label %done ]
bump:
  call void @bump(ptr %cell)
  %bumped = load i32, ptr %cell
  ret i32 %bumped
loop:
  %left = phi i32 [ %mode, %entry ], [ %less, %loop ]
  %sum = phi i32 [ %x, %entry ], [ %more, %loop ]
  %more = add i32 %sum, %left
  %less = lshr i32 %left, 7
  %again = icmp ne i32 %less, 0
  br i1 %again, label %loop, label %done
done:
  %result = phi i32 [ %x, %entry ], [ %x, %entry ], [ %more, %loop ]
  ret i32 %result
}
";

/// Some passes of the table, in any order and with any options. So a new pass is tested as soon as it is listed.
pub fn pipeline(rng: &mut Rng) -> String {
    let invocation = |_| {
        let pass = &PASSES[rng.usize(..PASSES.len())];
        let options = pass.options.iter().filter_map(|option| match option.kind {
            OptionKind::Flag => (option.name != "force" && rng.u32(..4) == 0).then(|| option.name.to_owned()),
            OptionKind::Number { least, .. } => Some(format!("{}={}", option.name, least + rng.u64(1..5))),
            OptionKind::Choice(choices) => Some(format!("{}={}", option.name, choices[rng.usize(..choices.len())])),
            _ => None,
        });
        format!("{}<{}>", pass.name, options.collect::<Vec<_>>().join(";"))
    };
    (0..8).map(invocation).collect::<Vec<_>>().join(",")
}

pub fn program(rng: &mut Rng) -> String {
    let mut writer = Writer { rng, allocas: String::new(), body: String::new(), names: 0, loops: Vec::new() };
    for (index, first) in ["%a", "%b", "0", "77"].into_iter().enumerate() {
        writeln!(writer.allocas, "  %v{index} = alloca i32\n  store i32 {first}, ptr %v{index}")
            .expect("it is a string");
    }
    writer.statements(3);
    let mut sum = "0".to_owned();
    for index in 0..VARIABLES {
        let (value, scaled) =
            (writer.value(format!("load i32, ptr %v{index}")), writer.value(format!("mul i32 {sum}, 31")));
        sum = writer.value(format!("add i32 {scaled}, {value}"));
    }
    format!(
        "@table = global [16 x i32] zeroinitializer, align 4\n\
         {CALLEES}\
         declare i32 @putchar(i32)\n\
         define void @bump(ptr %p) {{\n  %old = load i32, ptr %p\n  %new = add i32 %old, 1\n  store i32 %new, ptr %p\n  ret void\n}}\n\
         define i32 @f(ptr %memory, i32 %a, i32 %b) {{\nentry:\n\
         \x20 %local = alloca [16 x i32]\n  store [16 x i32] zeroinitializer, ptr %local\n{}{}  ret i32 {sum}\n}}\n",
        writer.allocas, writer.body
    )
}

/// A loop that is being written.
struct Open {
    counter: String,
    ty: &'static str,
    next_trip: String,
    end: String,
}

struct Writer<'a> {
    rng: &'a mut Rng,
    allocas: String,
    body: String,
    names: usize,
    loops: Vec<Open>,
}

impl Writer<'_> {
    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())]
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn line(&mut self, text: String) {
        writeln!(self.body, "  {text}").expect("it is a string");
    }

    /// An instruction with a result, which has a name or a number.
    fn value(&mut self, text: String) -> String {
        let stem = self.pick(&["%t", "%"]);
        let name = self.name(stem);
        self.line(format!("{name} = {text}"));
        name
    }

    /// Ends the block, and starts the one called `next`.
    fn end_block(&mut self, terminator: String, next: &str) {
        writeln!(self.body, "  {terminator}\n{next}:").expect("it is a string");
    }

    fn resize(&mut self, value: String, from: &str, to: &str) -> String {
        let width = |ty: &str| ty[1..].parse::<u32>().expect("it is an integer type");
        let cast = if width(from) > width(to) { "trunc" } else { self.pick(&["zext", "sext"]) };
        if from == to { value } else { self.value(format!("{cast} {from} {value} to {to}")) }
    }

    fn address(&mut self, depth: u32) -> String {
        let base = self.pick(&["%memory", "%memory", "%local", "@table"]);
        let index = match self.rng.bool() {
            true => self.rng.u32(..3).to_string(),
            false => {
                let index = self.expression(depth);
                self.value(format!("and i32 {index}, 15"))
            }
        };
        self.value(format!("getelementptr inbounds i32, ptr {base}, i32 {index}"))
    }

    fn expression(&mut self, depth: u32) -> String {
        let text = match self.rng.u32(..if depth == 0 { 4 } else { 13 }) {
            0 => return self.pick(&[0, 1, 2, 3, 8, 255, -1, i32::MIN]).to_string(),
            1 if !self.loops.is_empty() => {
                let Open { counter, ty, .. } = &self.loops[self.rng.usize(..self.loops.len())];
                let ty = *ty;
                let value = self.value(format!("load {ty}, ptr {counter}"));
                return self.resize(value, ty, "i32");
            }
            1..4 => format!("load i32, ptr %v{}", self.rng.usize(..VARIABLES)),
            4 | 5 => format!("load i32, ptr {}", self.address(depth - 1)),
            6 => {
                let (wide, ty) = (self.expression(depth - 1), self.pick(&["i1", "i8", "i16", "i64"]));
                let other = self.resize(wide, "i32", ty);
                return self.resize(other, ty, "i32");
            }
            7 => {
                let op = self.pick(&["shl", "lshr", "ashr", "udiv", "sdiv", "urem", "srem"]);
                format!("{op} i32 {}, {}", self.expression(depth - 1), self.pick(&[1, 2, 3, 8, 24]))
            }
            8 => format!(
                "select i1 {}, i32 {}, i32 {}",
                self.condition(depth - 1),
                self.expression(0),
                self.expression(0)
            ),
            9 => self.through_class(depth - 1),
            _ => {
                let op = self.pick(&["add", "add", "add nsw", "sub", "mul", "and", "or", "xor"]);
                format!("{op} i32 {}, {}", self.expression(depth - 1), self.expression(depth - 1))
            }
        };
        self.value(text)
    }

    /// A load or a call, by way of the constant object or not.
    fn through_class(&mut self, depth: u32) -> String {
        let field = self.rng.u32(..3);
        let slot = self.value(format!("getelementptr ptr, ptr @class, i32 {field}"));
        let pointer = self.value(format!("load ptr, ptr {slot}"));
        if field == 0 {
            let offset = self.rng.u32(..5);
            return format!(
                "load i32, ptr {}, align 1",
                self.value(format!("getelementptr i8, ptr {pointer}, i32 {offset}"))
            );
        }
        let callee = self.pick(&[&pointer, "@mix", "@mix"]);
        format!("call i32 {callee}(i32 {}, i32 {})", self.expression(0), self.expression(depth))
    }

    /// Two `if`s with the same body, one after the other or one in the other's `else`.
    fn twin_branches(&mut self) {
        let (value, pointer) = (self.expression(0), self.address(0));
        let (variable, end) = (self.rng.usize(..VARIABLES), self.name("endif"));
        let (pointer, is_else) = (self.pick(&[&pointer, &format!("%v{variable}")]).clone(), self.rng.bool());
        for is_last in [false, true] {
            let (condition, then) = (self.condition(1), self.name("then"));
            let next = if is_last { end.clone() } else { self.name("next") };
            let [yes, no] = self.pick(&[[&then, &next], [&next, &then]]);
            self.end_block(format!("br i1 {condition}, label %{yes}, label %{no}"), &then);
            self.line(format!("store i32 {value}, ptr {pointer}"));
            self.end_block(format!("br label %{}", if is_else { &end } else { &next }), &next);
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let text = format!("icmp {} i32 {}, {}", self.pick(PREDICATES), self.expression(depth), self.expression(0));
        let first = self.value(text);
        if depth == 0 || self.rng.u32(..3) > 0 {
            return first;
        }
        // `first && second`
        let [left, right, last, both] = ["left", "right", "last", "both"].map(|stem| self.name(stem));
        self.end_block(format!("br label %{left}"), &left);
        self.end_block(format!("br i1 {first}, label %{right}, label %{both}"), &right);
        let second = self.condition(depth - 1);
        self.end_block(format!("br label %{last}"), &last);
        self.end_block(format!("br label %{both}"), &both);
        self.value(format!("phi i1 [ false, %{left} ], [ {second}, %{last} ]"))
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.rng.u32(1..4) {
            let text = match self.rng.u32(..if depth == 0 { 7 } else { 21 }) {
                0..3 => format!("store i32 {}, ptr %v{}", self.expression(2), self.rng.usize(..VARIABLES)),
                3 | 4 => format!("store i32 {}, ptr {}", self.expression(1), self.address(1)),
                5 => format!("call void @bump(ptr {})", self.address(0)),
                6 => {
                    let text = format!("call i32 @putchar(i32 {})", self.expression(0));
                    self.value(text);
                    continue;
                }
                choice => {
                    match choice {
                        7 | 8 => self.branch(depth - 1),
                        9 => self.switch(depth - 1),
                        10 => self.float_loop(depth - 1),
                        11 => self.nest(),
                        12 => self.twin_branches(),
                        18 | 19 => self.array_loop(),
                        20 => self.two_entries(depth - 1),
                        _ => self.counted_loop(depth - 1),
                    }
                    continue;
                }
            };
            self.line(text);
        }
        if !self.loops.is_empty() && self.rng.u32(..4) == 0 {
            self.leave_early();
        }
    }

    /// A conditional `break`, `continue` or `return`, for any of the open loops.
    fn leave_early(&mut self) {
        let (condition, [leave, stay]) = (self.condition(0), ["leave", "stay"].map(|stem| self.name(stem)));
        self.end_block(format!("br i1 {condition}, label %{leave}, label %{stay}"), &leave);
        let open = &self.loops[self.rng.usize(..self.loops.len())];
        let jump = match self.rng.u32(..5) {
            0 | 1 => format!("br label %{}", open.end),
            2 | 3 => format!("br label %{}", open.next_trip),
            _ => format!("ret i32 {}", self.expression(0)),
        };
        self.end_block(jump, &stay);
    }

    fn branch(&mut self, depth: u32) {
        let (condition, [then, other, end]) =
            (self.condition(1), ["then", "else", "endif"].map(|stem| self.name(stem)));
        self.end_block(format!("br i1 {condition}, label %{then}, label %{other}"), &then);
        self.statements(depth);
        self.end_block(format!("br label %{end}"), &other);
        if self.rng.bool() {
            self.statements(depth);
        }
        self.end_block(format!("br label %{end}"), &end);
    }

    fn switch(&mut self, depth: u32) {
        let (value, [first, second, end]) =
            (self.expression(1), ["case", "case", "endswitch"].map(|stem| self.name(stem)));
        let low = self.value(format!("and i32 {value}, 3"));
        let cases = (0..3).map(|case| format!("i32 {case}, label %{}", self.pick(&[&first, &second, &end])));
        let cases = cases.collect::<Vec<_>>().join(" ");
        self.end_block(format!("switch i32 {low}, label %{end} [ {cases} ]"), &first);
        self.statements(depth);
        let after_first = self.pick(&[&second, &end]);
        self.end_block(format!("br label %{after_first}"), &second);
        self.statements(0);
        self.end_block(format!("br label %{end}"), &end);
    }

    /// Two loops that add up products into a row of the table, as unroll-and-jam wants them.
    fn nest(&mut self) {
        let [before, outer, inner, after, end] =
            ["before", "outer", "inner", "after", "end"].map(|stem| self.name(stem));
        let [i, j, next_i, next_j] = ["%i", "%j", "%i", "%j"].map(|stem| self.name(stem));
        let (factor, rows) = (self.expression(1), self.rng.u32(2..9));
        self.end_block(format!("br label %{before}"), &before);
        self.end_block(format!("br label %{outer}"), &outer);
        self.line(format!("{i} = phi i32 [ 0, %{before} ], [ {next_i}, %{after} ]"));
        self.end_block(format!("br label %{inner}"), &inner);
        self.line(format!("{j} = phi i32 [ 0, %{outer} ], [ {next_j}, %{inner} ]"));
        let slot = self.value(format!("getelementptr i32, ptr @table, i32 {i}"));
        let [old, term] =
            [format!("load i32, ptr {slot}"), format!("mul i32 {j}, {factor}")].map(|text| self.value(text));
        let new = self.value(format!("add i32 {old}, {term}"));
        self.line(format!("store i32 {new}, ptr {slot}"));
        for (counter, next, bound, header, exit) in
            [(&j, &next_j, 3, &inner, &after), (&i, &next_i, rows, &outer, &end)]
        {
            self.line(format!("{next} = add i32 {counter}, 1"));
            let more = self.value(format!("icmp slt i32 {next}, {bound}"));
            self.end_block(format!("br i1 {more}, label %{header}, label %{exit}"), exit);
        }
    }

    /// A loop that adds a product of its counter, and perhaps more, to each element of one array from another.
    fn array_loop(&mut self) {
        let [before, body, then, latch, end] = ["before", "body", "then", "latch", "end"].map(|stem| self.name(stem));
        let [i, next] = ["%i", "%i"].map(|stem| self.name(stem));
        let (factor, mode, trips) = (self.expression(1), self.condition(0), self.rng.u32(3..13));
        let [from, to] = [(); 2].map(|()| {
            let (base, start) = (self.pick(&["%memory", "%local", "@table"]), self.rng.u32(..4));
            self.value(format!("getelementptr i32, ptr {base}, i32 {start}"))
        });
        self.end_block(format!("br label %{before}"), &before);
        self.end_block(format!("br label %{body}"), &body);
        self.line(format!("{i} = phi i32 [ 0, %{before} ], [ {next}, %{latch} ]"));
        let index = self.value(format!("sext i32 {i} to i64"));
        let [from, to] = [from, to].map(|base| self.value(format!("getelementptr i32, ptr {base}, i64 {index}")));
        let [old, term] =
            [format!("load i32, ptr {from}"), format!("mul i32 {i}, {factor}")].map(|text| self.value(text));
        self.end_block(format!("br i1 {mode}, label %{then}, label %{latch}"), &then);
        let more = self.value(format!("add i32 {old}, {term}"));
        self.end_block(format!("br label %{latch}"), &latch);
        let new = self.value(format!("phi i32 [ {term}, %{body} ], [ {more}, %{then} ]"));
        self.line(format!("store i32 {new}, ptr {to}"));
        self.line(format!("{next} = add nsw i32 {i}, 1"));
        let again = self.value(format!("icmp slt i32 {next}, {trips}"));
        self.end_block(format!("br i1 {again}, label %{body}, label %{end}"), &end);
    }

    /// A cycle that may also be entered in its middle.
    fn two_entries(&mut self, depth: u32) {
        let [counter, top, middle, end] = ["%i", "top", "middle", "end"].map(|stem| self.name(stem));
        writeln!(self.allocas, "  {counter} = alloca i32").expect("it is a string");
        self.line(format!("store i32 0, ptr {counter}"));
        let condition = self.condition(0);
        self.end_block(format!("br i1 {condition}, label %{top}, label %{middle}"), &top);
        self.statements(depth);
        self.end_block(format!("br label %{middle}"), &middle);
        self.statements(0);
        let current = self.value(format!("load i32, ptr {counter}"));
        let next = self.value(format!("add i32 {current}, 1"));
        self.line(format!("store i32 {next}, ptr {counter}"));
        let more = self.value(format!("icmp ult i32 {next}, 3"));
        self.end_block(format!("br i1 {more}, label %{top}, label %{end}"), &end);
    }

    /// A `do` loop on a float, which may count in fractions.
    fn float_loop(&mut self, depth: u32) {
        let [counter, body, end] = ["%x", "body", "end"].map(|stem| self.name(stem));
        let (start, step, bound) = (self.rng.i32(-4..4), self.pick(&["1.0", "2.0", "3.0", "1.5"]), self.rng.i32(-4..9));
        writeln!(self.allocas, "  {counter} = alloca float").expect("it is a string");
        self.line(format!("store float {start}.0, ptr {counter}"));
        self.end_block(format!("br label %{body}"), &body);
        self.statements(depth);
        let current = self.value(format!("load float, ptr {counter}"));
        let [next, whole] = [format!("fadd float {current}, {step}"), format!("fptosi float {current} to i32")]
            .map(|text| self.value(text));
        self.line(format!("store float {next}, ptr {counter}"));
        self.line(format!("store i32 {whole}, ptr %v0"));
        let (predicate, tested) = (self.pick(&["olt", "ole", "ult"]), self.pick(&[&current, &next]));
        let more = self.value(format!("fcmp {predicate} float {tested}, {bound}.0"));
        self.end_block(format!("br i1 {more}, label %{body}, label %{end}"), &end);
    }

    /// `for` or `do`, up or down, with any predicate that can end it.
    fn counted_loop(&mut self, depth: u32) {
        let [counter, test, body, next_trip, end] = ["%i", "test", "body", "step", "end"].map(|stem| self.name(stem));
        let (ty, rises, stride) =
            (self.pick(&["i8", "i32", "i32", "i64"]), self.rng.bool(), self.pick(&[1, 1, 1, 2, 3]));
        writeln!(self.allocas, "  {counter} = alloca {ty}").expect("it is a string");
        let far = match self.rng.u32(..3) {
            0 => self.rng.u32(..12).to_string(),
            _ => {
                let value = self.expression(1);
                let value = self.value(format!("urem i32 {value}, 11"));
                self.resize(value, "i32", ty)
            }
        };
        let (start, bound) = if rises { ("0".to_owned(), far) } else { (far, "0".to_owned()) };
        let predicate =
            self.pick(if rises { &["slt", "slt", "sle", "ult", "ule"] } else { &["sgt", "sge", "sgt", "ugt", "ne"] });
        self.line(format!("store {ty} {start}, ptr {counter}"));
        let first = self.pick(&[&test, &test, &body]);
        self.end_block(format!("br label %{first}"), &test);
        let current = self.value(format!("load {ty}, ptr {counter}"));
        let more = self.value(format!("icmp {predicate} {ty} {current}, {bound}"));
        self.end_block(format!("br i1 {more}, label %{body}, label %{end}"), &body);
        self.loops.push(Open { counter: counter.clone(), ty, next_trip: next_trip.clone(), end: end.clone() });
        self.statements(depth);
        self.loops.pop();
        self.end_block(format!("br label %{next_trip}"), &next_trip);
        let (current, flag) = (self.value(format!("load {ty}, ptr {counter}")), self.pick(&["", " nsw"]));
        let next = self.value(format!("add{flag} {ty} {current}, {}", if rises { stride } else { -stride }));
        self.line(format!("store {ty} {next}, ptr {counter}"));
        self.end_block(format!("br label %{test}"), &end);
    }
}
