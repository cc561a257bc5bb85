//! Functions that are extreme in one way each, which find quadratic work and deep recursion.
//!
//! Each is `@f(ptr %p, i32 %n)`, with a variable `%v` for `mem2reg` and a counted loop for the loop transforms.

pub struct Shape {
    pub name: &'static str,
    /// The size at which it is benchmarked.
    pub size: usize,
    blocks: fn(usize) -> String,
}

pub const LONG_BLOCK: Shape = Shape { name: "Instructions in one block", size: 100_000, blocks: long_block };

pub const SHAPES: [Shape; 5] = [
    LONG_BLOCK,
    Shape { name: "Blocks", size: 10_000, blocks: many_blocks },
    Shape { name: "Nested loops", size: 50, blocks: deep_nest },
    Shape { name: "Cases of a switch", size: 10_000, blocks: wide_switch },
    Shape { name: "Uses of one value", size: 100_000, blocks: many_uses },
];

impl Shape {
    pub fn text(&self, size: usize) -> String {
        format!(
            "define i32 @f(ptr %p, i32 %n) {{
               entry: %v = alloca i32  store i32 %n, ptr %v  br label %h0
               {}
               done: %r = load i32, ptr %v  ret i32 %r
             }}",
            (self.blocks)(size)
        )
    }
}

fn repeat(count: usize, piece: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|k| piece(k, k + 1) + "\n").collect()
}

/// A loop around `body`, which ends in a branch to `%latch`.
fn counted(body: &str) -> String {
    format!(
        "h0: %i = phi i32 [ 0, %entry ], [ %j, %latch ]
         {body}
         latch: %j = add nsw i32 %i, 1  %again = icmp slt i32 %j, %n  br i1 %again, label %h0, label %done"
    )
}

fn long_block(size: usize) -> String {
    let piece = |k, _| {
        let place = if k % 4 == 0 { format!("%a{k}") } else { "%v".to_owned() };
        format!(
            "%a{k} = getelementptr i32, ptr %p, i32 {k}  %l{k} = load i32, ptr %a{k}  %x{k} = load i32, ptr %v
             %y{k} = add i32 %x{k}, %l{k}  store i32 %y{k}, ptr {place}"
        )
    };
    counted(&(repeat(size / 5, piece) + "br label %latch"))
}

fn many_blocks(size: usize) -> String {
    let piece = |k, next| {
        format!(
            "b{k}: %x{k} = load i32, ptr %v  %c{k} = icmp ult i32 %x{k}, {k}  br i1 %c{k}, label %t{k}, label %b{next}
             t{k}: %y{k} = add i32 %x{k}, %i  store i32 %y{k}, ptr %v  br label %b{next}"
        )
    };
    counted(&format!("br label %b0 {} b{}: br label %latch", repeat(size / 2, piece), size / 2))
}

fn deep_nest(depth: usize) -> String {
    let level = |k: usize, next| {
        let around = k.checked_sub(1).map(|outer| [format!("h{outer}"), format!("l{outer}")]);
        let [from, exit] = around.unwrap_or(["entry", "done"].map(str::to_owned));
        format!(
            "h{k}: %i{k} = phi i32 [ 0, %{from} ], [ %j{k}, %l{k} ]  %c{k} = icmp slt i32 %i{k}, %n
               br i1 %c{k}, label %h{next}, label %{exit}
             l{k}: %j{k} = add nsw i32 %i{k}, 1  br label %h{k}"
        )
    };
    let body = "%x = load i32, ptr %v  %y = add i32 %x, %i0  store i32 %y, ptr %v";
    format!("{} h{depth}: {body}  br label %l{}", repeat(depth, level), depth - 1)
}

fn wide_switch(size: usize) -> String {
    let case = |k, _| match k % 4 {
        0 => format!("c{k}: %y{k} = add i32 %x, {k}  store i32 %y{k}, ptr %v  br label %latch"),
        1 => format!("c{k}: store i32 {k}, ptr %v  br label %latch"),
        2 => format!("c{k}: br label %latch"),
        _ => format!("c{k}: store i32 {k}, ptr %v  br label %done"),
    };
    let table = repeat(size, |k, _| format!("i32 {k}, label %c{k}"));
    counted(&format!("%x = load i32, ptr %v  switch i32 %i, label %latch [ {table} ] {}", repeat(size, case)))
}

fn many_uses(size: usize) -> String {
    let uses = repeat(size, |k, next| format!("%x{next} = {} i32 %x{k}, %w", ["add", "xor", "mul"][k % 3]));
    let opening = "%u = load i32, ptr %v  %w = add i32 %u, 0  %x0 = add i32 %i, 0";
    counted(&format!("{opening} {uses} store i32 %x{size}, ptr %v  br label %latch"))
}
