//! Pairs of modules that are meant to use up the checker's budgets, each in another way. The function is `@f`.

/// Gives the target's module, or else the source's.
type Shape = fn(bool) -> String;

pub const SHAPES: &[(&str, Shape)] = &[
    ("a product taken apart", product),
    ("a wide division", division),
    ("reordered stores", stores),
    ("many loops", many_loops),
    ("a deep nest", nest),
    ("branches on data", branches),
    ("many phis", phis),
    ("a tree of calls", call_tree),
    ("many changed callees", callees),
    ("many calls", calls),
    ("a large switch", switch),
    ("float identities", floats),
    ("an endless loop of calls", endless),
];

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

fn function(body: &str) -> String {
    format!("define i64 @f(i64 %x, i64 %y, ptr %p) {{\nentry:\n{body}}}\n")
}

/// A loop of `%y` trips that is entered from the block `from`, counts in `%{name}.i` and leaves to `{name}.end`. The
/// target counts down beside that, which no invariant that can be guessed relates.
fn counted(name: &str, from: &str, is_target: bool, body: &str) -> String {
    let test = if is_target { format!("ne i64 %{name}.less, 0") } else { format!("ne i64 %{name}.next, %y") };
    format!(
        "br label %{name}\n{name}:\n%{name}.i = phi i64 [0, %{from}], [%{name}.next, %{name}.latch]
        %{name}.left = phi i64 [%y, %{from}], [%{name}.less, %{name}.latch]\n{body}br label %{name}.latch\n{name}.latch:
        %{name}.next = add i64 %{name}.i, 1\n%{name}.less = sub i64 %{name}.left, 1\n%{name}.more = icmp {test}
        br i1 %{name}.more, label %{name}, label %{name}.end\n{name}.end:\n"
    )
}

fn product_body(is_target: bool) -> &'static str {
    match is_target {
        false => "%r = mul i64 %x, %y\nret i64 %r\n",
        true => {
            "%both = and i64 %x, %y\n%either = or i64 %x, %y\n%a = xor i64 %x, %both\n%b = xor i64 %y, %both
            %c = mul i64 %both, %either\n%d = mul i64 %a, %b\n%r = add i64 %c, %d\nret i64 %r\n"
        }
    }
}

fn product(is_target: bool) -> String {
    function(product_body(is_target))
}

fn division(is_target: bool) -> String {
    let result = if is_target { "%r = udiv i256 %q, %b" } else { "%m = mul i256 %b, %b\n%r = udiv i256 %a, %m" };
    function(&format!(
        "%a = sext i64 %x to i256\n%b = zext i64 %y to i256\n%q = udiv i256 %a, %b\n{result}
        %t = trunc i256 %r to i64\nret i64 %t\n"
    ))
}

fn stores(is_target: bool) -> String {
    let store = |index: usize| {
        let at = if is_target { 399 - index } else { index };
        format!("%i{at} = mul i64 %x, {at}\n%p{at} = getelementptr i64, ptr %p, i64 %i{at}\nstore i64 %y, ptr %p{at}")
    };
    function(&(lines(400, store) + "ret i64 0\n"))
}

fn many_loops(is_target: bool) -> String {
    let from = |index: usize| if index == 0 { "entry".to_owned() } else { format!("l{}.end", index - 1) };
    let one =
        |index| counted(&format!("l{index}"), &from(index), is_target, &format!("store i64 %l{index}.i, ptr %p\n"));
    function(&(lines(300, one) + "ret i64 0\n"))
}

fn nest(is_target: bool) -> String {
    let wrap = |body: String, level: usize| {
        let from = if level == 0 { "entry".to_owned() } else { format!("l{}", level - 1) };
        counted(&format!("l{level}"), &from, is_target, &body)
    };
    function(&((0..24).rev().fold("store i64 %l23.i, ptr %p\n".to_owned(), wrap) + "ret i64 0\n"))
}

fn branches(is_target: bool) -> String {
    let branch = |k| {
        format!(
            "%at{k} = getelementptr i8, ptr %p, i64 %l.i\n%v{k} = load i8, ptr %at{k}\n%w{k} = zext i8 %v{k} to i64
            %to{k} = getelementptr i8, ptr %p, i64 %w{k}\nstore i8 {k}, ptr %to{k}\n%c{k} = icmp eq i8 %v{k}, {k}
            br i1 %c{k}, label %l.end, label %on{k}\non{k}:"
        )
    };
    function(&(counted("l", "entry", is_target, &lines(20, branch)) + "ret i64 0\n"))
}

fn phis(is_target: bool) -> String {
    let name = if is_target { "b" } else { "a" };
    let phi = |k| format!("%{name}{k} = phi i64 [0, %entry], [%{name}{k}.next, %l.latch]");
    let step = |k| format!("%{name}{k}.next = add i64 %{name}{}, {k}", (k + 1) % 1000);
    function(
        &(counted("l", "entry", is_target, &(lines(1000, phi) + &lines(1000, step))) + &format!("ret i64 %{name}0\n")),
    )
}

fn call_tree(is_target: bool) -> String {
    let name = if is_target { "h" } else { "g" };
    let level = |k: usize| {
        format!(
            "define i64 @{name}{k}(i64 %x) {{\n%a = call i64 @{name}{0}(i64 %x)\n%b = call i64 @{name}{0}(i64 %a)
            ret i64 %b\n}}",
            k + 1
        )
    };
    let leaf = format!("define i64 @{name}14(i64 %x) {{\n%y = xor i64 %x, 5\n%z = mul i64 %y, %x\nret i64 %z\n}}\n");
    lines(14, level) + &leaf + &function(&format!("%r = call i64 @{name}0(i64 %x)\nret i64 %r\n"))
}

fn callees(is_target: bool) -> String {
    let body = product_body(is_target).replace("i64", "i7");
    let callee = |k| format!("define i7 @g{k}(i7 %x, i7 %y) {{\n{body}}}");
    lines(300, callee) + &function(&(lines(300, |k| format!("%r{k} = call i7 @g{k}(i7 1, i7 2)")) + "ret i64 0\n"))
}

fn calls(is_target: bool) -> String {
    let call = |k: usize| {
        let test = if is_target { format!("ule i64 %v{k}, 9") } else { format!("ult i64 %v{k}, 10") };
        format!(
            "%v{k} = call i64 @g(i64 {k})\n%c{k} = icmp {test}\nbr i1 %c{k}, label %do{k}, label %on{k}
            do{k}:\n%u{k} = call i64 @g(i64 %x)\nbr label %on{k}\non{k}:"
        )
    };
    "declare i64 @g(i64)\n".to_owned() + &function(&(lines(1000, call) + product_body(is_target)))
}

fn switch(is_target: bool) -> String {
    let case = |k: usize| format!("i64 {0}, label %c{0}", if is_target { 2999 - k } else { k });
    let arms = lines(3000, |k| format!("c{k}:\nret i64 {}", k * k));
    function(&format!("switch i64 %x, label %other [\n{}]\n{arms}other:\nret i64 0\n", lines(3000, case)))
}

fn floats(is_target: bool) -> String {
    let step = |k: usize| {
        let twice = if is_target { format!("fadd double %v{k}, %v{k}") } else { format!("fmul double %v{k}, 2.0") };
        format!("%t{k} = {twice}\n%v{} = fdiv double %t{k}, %v0", k + 1)
    };
    function(&format!(
        "%v0 = bitcast i64 %x to double\n{}%r = fptosi double %v50 to i64\nret i64 %r\n",
        lines(50, step)
    ))
}

fn endless(is_target: bool) -> String {
    let body = format!(
        "%v = call i64 @g(i64 %l.i)\nstore i64 %v, ptr @big\n{}",
        lines(8, |k| format!("%w{k} = call i64 @g(i64 %v)"))
    );
    let head = "@big = global [500000 x i64] zeroinitializer\ndeclare i64 @g(i64) memory(none) nounwind willreturn\n";
    head.to_owned() + &function(&(counted("l", "entry", is_target, &body) + "ret i64 0\n"))
}
