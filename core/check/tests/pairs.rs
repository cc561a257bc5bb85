//! Pairs of functions with the verdict that each must get. A file in `pairs/` is a list of cases:
//!
//! ```text
//! ;; refuted: what the case shows
//! ;; says: words that the counterexample or the obstacle must have
//! ;; certificate: one line of JSON, if there is one
//! define … @src … define … @tgt …
//! ```
//!
//! A verdict that is neither `proved` nor `refuted` may be followed by the one that would be false: `unknown, never proved`.
//! The checker may come to do better on such a case, but only in the other direction.

use liftlab_check::{FunctionInModule, Verdict, check};

fn run(cases: &str) {
    assert!(cases.contains("\n\n;; "), "the file has no case");
    let mut faults = Vec::new();
    for case in cases.split("\n\n;; ").skip(1) {
        let (title, text) = case.split_once('\n').unwrap();
        let module = liftlab_ir::read(text).unwrap_or_else(|fault| panic!("{title}: {}", fault.message)).module;
        let [source, target] = ["src", "tgt"]
            .map(|name| FunctionInModule { module: &module, function: module.find_global(name).unwrap() });
        let certificate = text.lines().find_map(|line| line.strip_prefix(";; certificate: "));
        let finding = check(source, target, certificate.map(|json| serde_json::from_str(json).unwrap()).as_ref());
        let word = match finding.verdict {
            Verdict::Proved => "proved",
            Verdict::Conditional(_) => "conditional",
            Verdict::Refuted(_) => "refuted",
            Verdict::Bounded { .. } => "bounded",
            Verdict::Tested { .. } => "tested",
            Verdict::Unknown => "unknown",
        };
        let found = format!("{:?} {:?} is_on_terms: {}", finding.verdict, finding.obstacle, finding.is_on_terms);
        let mut sayings = text.lines().filter_map(|line| line.strip_prefix(";; says: "));
        if title.split([':', ',']).next() != Some(word) || !sayings.all(|words| found.contains(words)) {
            faults.push(format!("{title}\n  {word}: {found}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn values() {
    run(include_str!("pairs/values.ll"));
}

#[test]
fn undef() {
    run(include_str!("pairs/undef.ll"));
}

#[test]
fn memory() {
    run(include_str!("pairs/memory.ll"));
}

#[test]
fn calls() {
    run(include_str!("pairs/calls.ll"));
}

#[test]
fn loops() {
    run(include_str!("pairs/loops.ll"));
}

#[test]
fn conditions() {
    run(include_str!("pairs/conditions.ll"));
}

#[test]
fn counters() {
    run(include_str!("pairs/counters.ll"));
}

#[test]
fn following() {
    run(include_str!("pairs/following.ll"));
}

#[test]
fn shown() {
    run(include_str!("pairs/shown.ll"));
}

#[test]
fn aliasing() {
    run(include_str!("pairs/aliasing.ll"));
}

#[test]
fn library() {
    run(include_str!("pairs/library.ll"));
}

#[test]
fn promises() {
    run(include_str!("pairs/promises.ll"));
}

#[test]
fn verdicts() {
    run(include_str!("pairs/verdicts.ll"));
}

#[test]
fn interfaces() {
    run(include_str!("pairs/interfaces.ll"));
}

#[test]
fn a_callee_that_differs_must_be_proved_too() {
    let module = |body: &str, table: u8| {
        let callee = format!("define i8 @g(i8 %x) {{\n  %y = {body}\n  ret i8 %y\n}}\n@t = constant i8 {table}\n");
        let caller = "define i8 @f(i8 %x) {\n  %y = call i8 @g(i8 %x)\n  %z = load i8, ptr @t\n  %r = add i8 %y, %z\n  ret i8 %r\n}";
        liftlab_ir::read(&(callee + caller)).unwrap().module
    };
    let source = module("mul i8 %x, 2", 1);
    let verdict = |target| {
        let [source, target] =
            [&source, &target].map(|module| FunctionInModule { module, function: module.find_global("f").unwrap() });
        check(source, target, None).verdict
    };
    assert_eq!(verdict(module("shl i8 %x, 1", 1)), Verdict::Proved);
    assert!(matches!(verdict(module("shl i8 %x, 2", 1)), Verdict::Refuted(_)));
    assert!(matches!(verdict(module("mul i8 %x, 2", 2)), Verdict::Refuted(_)));
}

/// The verdict on `@f` in two modules, whose texts are the same but for one part.
fn across_modules(shared: &str, parts: [&str; 2]) -> Verdict {
    let modules = parts.map(|part| liftlab_ir::read(&format!("{part}\n{shared}")).unwrap().module);
    let [source, target] =
        modules.each_ref().map(|module| FunctionInModule { module, function: module.find_global("f").unwrap() });
    check(source, target, None).verdict
}

#[test]
fn a_declaration_may_gain_only_what_is_known_of_the_library() {
    let is_proved = |name: &str, gained: &str| {
        let shared = format!("define i64 @f(ptr noundef %s) {{\n %n = call i64 @{name}(ptr %s)\n ret i64 %n\n}}");
        let declarations = [format!("declare i64 @{name}(ptr)"), format!("declare i64 @{name}{gained}")];
        across_modules(&shared, [&declarations[0], &declarations[1]]) == Verdict::Proved
    };
    let known = "(ptr captures(none)) nofree nounwind willreturn memory(argmem: read)";
    assert!(is_proved("strlen", known));
    assert!(is_proved("strlen", "(ptr) memory(read)"));
    assert!(!is_proved("length", known));
    assert!(!is_proved("strlen", "(ptr) memory(none)"));
    assert!(!is_proved("strlen", "(ptr) speculatable"));
    assert!(!is_proved("strlen", "(ptr align 2)"));
    // It has another signature than the library's.
    assert!(!is_proved("puts", "(ptr) nounwind"));
}

#[test]
fn a_switch_may_become_a_table_with_its_results() {
    let source = "define i8 @f(i8 noundef %x) {
          switch i8 %x, label %other [ i8 0, label %first  i8 1, label %second ]
        first:
          ret i8 7
        second:
          ret i8 9
        other:
          unreachable
        }";
    let verdict = |table: &str| {
        let lookup = "define i8 @f(i8 noundef %x) {
          %at = getelementptr inbounds i8, ptr @table, i8 %x
          %r = load i8, ptr %at
          ret i8 %r
        }";
        across_modules("", [source, &format!("@table = private {table}\n{lookup}")])
    };
    assert_eq!(verdict("constant [2 x i8] [i8 7, i8 9]"), Verdict::Proved);
    assert!(matches!(verdict("constant [2 x i8] [i8 7, i8 8]"), Verdict::Refuted(_)));
    assert!(matches!(verdict("constant [1 x i8] [i8 7]"), Verdict::Refuted(_)));
    assert_ne!(verdict("global [2 x i8] [i8 7, i8 9]"), Verdict::Proved);
}

#[test]
fn a_struct_of_the_same_name_may_move_a_constants_members() {
    let shared = "%S = type { %A, i8, %B }
        @s = constant %S { %A zeroinitializer, i8 7, %B zeroinitializer }
        define i8 @f() {
          %r = load i8, ptr getelementptr (i8, ptr @s, i64 4)
          ret i8 %r
        }";
    let early = "%A = type { [4 x i8] }\n%B = type { [8 x i8] }";
    let late = "%A = type { [8 x i8] }\n%B = type { [4 x i8] }";
    assert!(matches!(across_modules(shared, [early, late]), Verdict::Refuted(_)));
    assert_eq!(across_modules(shared, [early, &format!("%Unused = type {{ i8 }}\n{early}")]), Verdict::Proved);
}

#[test]
fn a_struct_of_the_same_name_may_move_a_constant_address() {
    let shared = r#"@text = constant [8 x i8] c"abcdefgh"
        @p = constant ptr getelementptr (%S, ptr @text, i32 0, i32 1)
        define i8 @f() {
          %p = load ptr, ptr @p
          %r = load i8, ptr %p
          ret i8 %r
        }"#;
    let (near, far) = ("%S = type { i8, i8 }", "%S = type { i32, i8 }");
    assert!(matches!(across_modules(shared, [near, far]), Verdict::Refuted(_)));
    assert_eq!(across_modules(shared, [far, far]), Verdict::Proved);
}

#[test]
fn a_callee_that_is_declared_with_another_convention_is_another_callee() {
    let shared = "define void @f() {\n  call void @g()\n  ret void\n}";
    assert_ne!(across_modules(shared, ["declare void @g()", "declare fastcc void @g()"]), Verdict::Proved);
    assert_eq!(across_modules(shared, ["declare void @g()"; 2]), Verdict::Proved);
}

#[test]
fn a_global_must_be_the_same_in_all_but_its_visibility() {
    let shared = "define i8 @f() {\n  call void @g()\n  %r = load i8, ptr @v\n  ret i8 %r\n}";
    let plain = "@v = global i8 0\ndeclare void @g()";
    for other in [
        "@v = thread_local global i8 0\ndeclare void @g()",
        "@v = global i8 0, section \".rodata\"\ndeclare void @g()",
        "@v = global i8 0, !absolute_symbol !{i64 0, i64 256}\ndeclare void @g()",
        "@v = global i8 0\ndeclare void @g() \"wasm-import-name\"=\"h\"",
    ] {
        assert_ne!(across_modules(shared, [plain, other]), Verdict::Proved, "{other}");
    }
    assert_eq!(
        across_modules(shared, [plain, "@v = hidden global i8 0\ndeclare dso_local void @g()"]),
        Verdict::Proved
    );
}

#[test]
fn a_callee_may_not_become_replaceable() {
    let shared = "define i8 @f() {\n  %r = call i8 @g()\n  ret i8 %r\n}";
    let [fixed, local, weak] =
        ["", "internal", "weak"].map(|linkage| format!("define {linkage} i8 @g() {{\n  ret i8 1\n}}"));
    assert_ne!(across_modules(shared, [&fixed, &weak]), Verdict::Proved);
    assert_eq!(across_modules(shared, [&fixed, &local]), Verdict::Proved);
}

#[test]
fn metadata_of_the_same_number_may_name_another_register() {
    let shared = "declare void @llvm.write_register.i64(metadata, i64)
        define void @f(i64 %x) {
          call void @llvm.write_register.i64(metadata !0, i64 %x)
          ret void
        }";
    let (stack, frame) = (r#"!0 = !{!"rsp"}"#, r#"!0 = !{!"rbp"}"#);
    assert_ne!(across_modules(shared, [stack, frame]), Verdict::Proved);
    assert_eq!(across_modules(shared, [stack, stack]), Verdict::Proved);
}

#[test]
fn the_data_layouts_must_be_the_same() {
    let shared = "define i8 @f(ptr %p) {\n  store i16 1, ptr %p\n  %r = load i8, ptr %p\n  ret i8 %r\n}";
    let (little, big) = (r#"target datalayout = "e""#, r#"target datalayout = "E""#);
    assert_eq!(across_modules(shared, [little, big]), Verdict::Unknown);
    assert_eq!(across_modules(shared, [big, big]), Verdict::Proved);
}

#[test]
fn functions_that_call_each_other_cannot_vouch_that_they_end() {
    let calling = |promise: &str| {
        format!(
            "define void @f() {promise} {{\n  call void @g()\n  ret void\n}}
             define void @g() {promise} {{\n  call void @f()\n  ret void\n}}"
        )
    };
    assert_eq!(across_modules("", [&calling(""), &calling("nofree nounwind")]), Verdict::Proved);
    for promise in ["willreturn", "norecurse"] {
        assert_ne!(across_modules("", [&calling(""), &calling(promise)]), Verdict::Proved, "{promise}");
    }
}

#[test]
fn a_global_may_lose_its_address_if_nothing_learns_it() {
    let tables = ["@t = internal constant i8 1", "@t = internal unnamed_addr constant i8 1"];
    assert_eq!(across_modules("define i8 @f() {\n  %r = load i8, ptr @t\n  ret i8 %r\n}", tables), Verdict::Proved);
    assert_ne!(across_modules("define ptr @f() {\n  ret ptr @t\n}", tables), Verdict::Proved);
}

#[test]
fn a_callee_may_become_fast_if_all_its_calls_do() {
    let module = |of_callee: &str, of_call: &str| {
        format!(
            "define internal {of_callee} i8 @g() {{\n  ret i8 1\n}}
             define i8 @f() {{\n  %r = call {of_call} i8 @g()\n  ret i8 %r\n}}"
        )
    };
    assert_eq!(across_modules("", [&module("", ""), &module("fastcc", "fastcc")]), Verdict::Proved);
    assert_ne!(across_modules("", [&module("", ""), &module("fastcc", "")]), Verdict::Proved);
}

#[test]
fn the_assembly_of_a_naked_function_depends_on_its_convention() {
    let module = |convention: &str| {
        format!(
            r#"define internal {convention} i32 @h(i32 %x) naked {{
                 call void asm sideeffect "movl 4(%esp), %eax; ret", ""()
                 unreachable
               }}
               define i32 @f() {{
                 %r = call {convention} i32 @h(i32 7)
                 ret i32 %r
               }}"#
        )
    };
    assert_ne!(across_modules("", [&module(""), &module("fastcc")]), Verdict::Proved);
}

#[test]
fn a_weak_function_of_the_module_may_call_back() {
    let shared = "define weak void @g() nocallback {\n  call void @f()\n  ret void\n}";
    let [plain, promising] =
        ["", "norecurse"].map(|promise| format!("define void @f() {promise} {{\n  call void @g()\n  ret void\n}}"));
    assert_ne!(across_modules(shared, [&plain, &promising]), Verdict::Proved);
}

#[test]
fn steps_within_two_neighbours_are_no_step_within_one() {
    let source = "define i1 @f(i64 noundef %x) {
          %p = inttoptr i64 %x to ptr
          %end = getelementptr inbounds i8, ptr %p, i64 4
          %y = add i64 %x, 4
          %q = inttoptr i64 %y to ptr
          %far = getelementptr inbounds i8, ptr %q, i64 4
          %same = icmp eq ptr %end, %far
          ret i1 %same
        }";
    assert_eq!(across_modules("", [source, source]), Verdict::Proved);
    let target = source.replace("ptr %q, i64 4", "ptr %p, i64 8");
    assert_ne!(across_modules("", [source, &target]), Verdict::Proved);
}
