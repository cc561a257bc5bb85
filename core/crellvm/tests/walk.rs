//! Hints and targets that try to get a wrong step past the walk. Each has a twin that is right, and is accepted.

use liftlab_crellvm::{Rejection, read_hint};
use serde_json::{Value as Json, json};

fn walk(source: &str, target: &str, hint: &str) -> Result<(), Rejection> {
    let read =
        |text: &str| liftlab_ir::read(text).unwrap_or_else(|error| panic!("{}", error.render("input", text))).module;
    read_hint(hint).unwrap().walk(&read(source), &read(target), 1)
}

fn hint(nops: &[Json], commands: &[Json]) -> String {
    let commands = Vec::from_iter(commands.iter().map(|command| json!([command, {"file_name": "", "line_number": 0}])));
    let postprop = json!({"opt": "POSTPROP_NONE", "itrnum": 0});
    json!({"module_id": "", "function_id": "@f", "opt_name": "", "return_code": "ACTUAL", "postprop_option": postprop,
           "nop_positions": nops, "commands": commands})
    .to_string()
}

fn at(scope: &str, index: usize) -> Json {
    json!({"scope": scope, "block_name": "entry", "instr_index": ["Command", {"index": index, "register_name": ""}]})
}

fn register(name: &str) -> Json {
    json!({"name": name, "tag": if name.starts_with('%') { "Physical" } else { "Ghost" }})
}

fn var(name: &str) -> Json {
    json!(["Var", register(name)])
}

fn rhs(name: &str, scope: &str) -> Json {
    json!(["Rhs", [register(name), scope]])
}

fn maydiff(name: &str) -> Json {
    json!(["Propagate", {"propagate": ["Maydiff", register(name)], "propagate_range": "Global"}])
}

/// From after one instruction of the target until before another.
fn lessdef(scope: &str, lhs: Json, rhs: Json, from: usize, to: usize) -> Json {
    let range = json!(["Bounds", [at("Target", from), at("Target", to)]]);
    json!(["Propagate", {"propagate": ["Lessdef", {"lhs": lhs, "rhs": rhs, "scope": scope}], "propagate_range": range}])
}

fn rule(index: usize, name: &str, fields: Json) -> Json {
    json!(["Infrule", [at("Target", index), [name, fields]]])
}

fn i8_type() -> Json {
    json!(["IntValueType", ["IntType", 8]])
}

#[test]
fn a_hint_of_the_first_release_is_walked_though_it_states_no_flags() {
    let (source, target) = (include_str!("samples/mem2reg-1.src.ll"), include_str!("samples/mem2reg-1.tgt.ll"));
    let hint = include_str!("samples/mem2reg-1.hint.json");
    assert_eq!(walk(source, target, hint), Ok(()));
    assert!(walk(source, &target.replace("add nsw", "add nuw nsw"), hint).is_err());
    assert!(matches!(walk(source, target, &hint.replace("ACTUAL", "ADMITTED")), Err(Rejection::Admitted(_))));
}

const MODULE: &str = r#"
    @g = global i8 1
    declare i8 @callee(i8) nounwind
    define i8 @other() { ret i8 1 }
    define i8 @f(i8 noundef %x, ptr %p, float %r) "target-cpu"="a" {
    entry:
      %slot = alloca i8, align 1
      %a = add nsw i8 %x, 1
      %q = getelementptr i8, ptr %p, i8 %a
      %l = load i8, ptr %q, align 1, !range !0
      store volatile i8 %l, ptr %slot, align 1
      %d = udiv i8 %l, %x
      %s = fadd float %r, %r
      %t = fptosi float %s to i8
      %c = call i8 @callee(i8 %t) "key"="a"
      %u = atomicrmw add ptr @g, i8 %d monotonic
      br label %loop
    loop:
      %m = phi float [ %r, %entry ], [ %m, %loop ]
      %more = fcmp oeq float %m, %r
      br i1 %more, label %loop, label %end, !llvm.loop !1
    end:
      ret i8 %c
    }
    !0 = !{i8 0, i8 9}
    !1 = distinct !{!1}
    !2 = !{}
    !3 = !{!"llvm.loop.mustprogress"}"#;

#[test]
fn a_target_may_promise_less_and_nothing_else_about_it_may_change() {
    let outcome = |(old, new): &(&str, &str)| {
        assert!(MODULE.contains(old), "{old}");
        walk(MODULE, &MODULE.replacen(old, new, 1), &hint(&[], &[]))
    };
    for change in [("add nsw", "add"), (", !range !0", ""), ("label %end,", "label %end, !unpredictable !2,")] {
        assert_eq!(outcome(&change), Ok(()), "{change:?}");
    }
    let wrong = [
        ("add nsw", "add nuw"),
        ("getelementptr", "getelementptr inbounds"),
        ("getelementptr", "getelementptr nuw"),
        ("getelementptr i8", "getelementptr i16"),
        ("udiv", "udiv exact"),
        ("udiv i8 %l, %x", "udiv i8 %l, %a"),
        ("fadd", "fadd nnan"),
        ("fadd", "fadd reassoc"),
        ("phi float", "phi nnan float"),
        ("fcmp", "fcmp ninf"),
        ("ptr %q, align 1", "ptr %q, align 4"),
        ("!range !0", "!range !0, !noundef !2"),
        ("!range !0", "!range !0, !invariant.load !2"),
        ("!range !0", "!range !0, !unheard.of !2"),
        ("i8 0, i8 9", "i8 0, i8 8"),
        ("distinct !{!1}", "distinct !{!1, !3}"),
        ("load i8", "load volatile i8"),
        ("store volatile", "store"),
        ("alloca i8, align 1", "alloca i8, i32 0, align 1"),
        ("call i8", "tail call i8"),
        ("call i8", "call fastcc i8"),
        ("call i8", "call noundef i8"),
        ("(i8 %t)", "(i8 noundef %t)"),
        (r#""key"="a""#, r#""key"="b""#),
        (r#""key"="a""#, r#""key"="a" [ "deopt"() ]"#),
        ("monotonic", "seq_cst"),
        ("monotonic", r#"syncscope("singlethread") monotonic"#),
        ("atomicrmw add", "atomicrmw sub"),
        ("ptr %p,", "ptr noalias %p,"),
        ("define i8 @f", "define noundef i8 @f"),
        ("define i8 @f", "define internal i8 @f"),
        (r#""target-cpu"="a""#, r#""target-cpu"="b""#),
        (r#""target-cpu"="a""#, r#"mustprogress "target-cpu"="a""#),
        ("nounwind", "nounwind memory(none)"),
        ("global i8 1", "constant i8 1"),
        ("{ ret i8 1 }", "{ ret i8 2 }"),
        ("@g =", "target datalayout = \"E\"\n@g ="),
        ("label %loop, label %end", "label %end, label %loop"),
        ("ret i8 %c", "ret i8 %u"),
    ];
    for change in wrong {
        assert!(outcome(&change).is_err(), "{change:?}");
    }
}

#[test]
fn a_new_instruction_may_not_fail() {
    let first = json!({"scope": "Source", "block_name": "entry", "instr_index": ["Phinode", {"prev_block_name": ""}]});
    let outcome = |inst: &str| {
        let function = |body: &str| format!("define void @f(i8 %x, ptr %p) {{ entry: {body} ret void }}");
        walk(&function(""), &function(inst), &hint(std::slice::from_ref(&first), &[maydiff("%n")]))
    };
    assert_eq!(outcome("%n = sdiv i8 %x, 3"), Ok(()));
    for inst in [
        "%n = sdiv i8 %x, -1",
        "%n = udiv i8 %x, 0",
        "%n = udiv i8 1, %x",
        "%n = load i8, ptr %p",
        "store i8 0, ptr %p",
    ] {
        assert!(outcome(inst).is_err(), "{inst}");
    }
}

/// Crellvm takes `undef ≥ x` of every register, but `x` may be poison.
#[test]
fn undef_may_become_a_number_and_not_a_register() {
    let outcome = |value: &str, spelt: Json| {
        let function =
            |result: &str| format!("define i8 @f(i8 %x) {{ entry: %y = add nsw i8 %x, 1  ret i8 {result} }}");
        let as_expr = json!([if spelt[0] == "Id" { "Var" } else { "Const" }, spelt[1]]);
        let commands = [
            rule(0, "LessthanUndef", json!({"ty": i8_type(), "v": spelt})),
            lessdef("Source", json!(["Const", ["ConstUndef", i8_type()]]), as_expr, 0, 1),
        ];
        walk(&function("undef"), &function(value), &hint(&[], &commands))
    };
    assert_eq!(outcome("5", json!(["ConstVal", ["ConstInt", {"int_value": "5", "int_type": ["IntType", 8]}]])), Ok(()));
    assert!(outcome("%y", json!(["Id", register("%y")])).is_err());
}

/// The target computes a value twice, and uses one copy in each place.
#[test]
fn a_computation_may_be_repeated_unless_it_makes_a_choice() {
    let outcome = |ty: &str, op: &str| {
        let function = |copy: &str, used: &str| {
            format!("declare void @g({ty}, {ty})
                define void @f({ty} %x) {{ entry: {copy}  %a = {op} {ty} %x, %x  call void @g({ty} %a, {ty} {used})  ret void }}")
        };
        let first =
            json!({"scope": "Source", "block_name": "entry", "instr_index": ["Phinode", {"prev_block_name": ""}]});
        let commands = [
            maydiff("%b"),
            lessdef("Target", rhs("%b", "Target"), var("%b"), 0, 1),
            rule(1, "IntroGhost", json!({"x": rhs("%a", "Source"), "g": register("g")})),
            rule(1, "Transitivity", json!({"e1": var("%a"), "e2": rhs("%a", "Source"), "e3": var("g")})),
            rule(1, "TransitivityTgt", json!({"e1": var("g"), "e2": rhs("%b", "Target"), "e3": var("%b")})),
            lessdef("Source", var("%a"), var("g"), 1, 2),
            lessdef("Target", var("g"), var("%b"), 1, 2),
        ];
        walk(&function("", "%a"), &function(&format!("%b = {op} {ty} %x, %x"), "%b"), &hint(&[first], &commands))
    };
    assert_eq!(outcome("i8", "mul"), Ok(()));
    assert!(outcome("float", "fmul").is_err());
}

#[test]
fn a_load_is_known_only_until_something_may_write_there() {
    let outcome = |between: &str| {
        let function = |result: &str| {
            format!("declare void @g()
                define i8 @f(ptr %p, ptr %q) {{ entry: %a = load i8, ptr %p  {between}  %b = load i8, ptr %p  ret i8 {result} }}")
        };
        let commands = [
            lessdef("Source", rhs("%a", "Source"), var("%a"), 0, 2),
            rule(2, "Transitivity", json!({"e1": var("%b"), "e2": rhs("%a", "Source"), "e3": var("%a")})),
            lessdef("Source", var("%b"), var("%a"), 2, 3),
        ];
        walk(&function("%b"), &function("%a"), &hint(&[], &commands))
    };
    assert_eq!(outcome("%c = load i8, ptr %q"), Ok(()));
    for between in
        ["store i8 0, ptr %q", "call void @g()", "fence acquire", "%c = load atomic i8, ptr %q acquire, align 1"]
    {
        assert!(outcome(between).is_err(), "{between}");
    }
}

#[test]
fn what_a_branch_finds_equal_may_be_exchanged_unless_it_is_a_pointer() {
    let outcome = |ty: &str, spelt: Json| {
        let function = |result: &str| {
            format!("define {ty} @f({ty} %x, {ty} %y) {{ entry: %c = icmp eq {ty} %x, %y  br i1 %c, label %same, label %other
                same: ret {ty} {result}  other: ret {ty} %x }}")
        };
        let edge =
            json!({"scope": "Source", "block_name": "same", "instr_index": ["Phinode", {"prev_block_name": "entry"}]});
        let mut end = at("Source", 0);
        end["block_name"] = json!("same");
        let truth = json!(["Const", ["ConstInt", {"int_value": "-1", "int_type": ["IntType", 1]}]]);
        let fact = json!(["Lessdef", {"lhs": var("%x"), "rhs": var("%y"), "scope": "Source"}]);
        let commands = [
            lessdef("Source", var("%c"), rhs("%c", "Source"), 0, 1),
            json!(["Infrule", [edge, ["Transitivity", {"e1": truth, "e2": var("%c"), "e3": rhs("%c", "Source")}]]]),
            json!(["Infrule", [edge, ["IcmpEqSame", {"ty": spelt, "x": ["Id", register("%x")], "y": ["Id", register("%y")]}]]]),
            json!(["Propagate", {"propagate": fact, "propagate_range": ["Bounds", [edge, end]]}]),
        ];
        walk(&function("%x"), &function("%y"), &hint(&[], &commands))
    };
    assert_eq!(outcome("i8", i8_type()), Ok(()));
    assert!(outcome("ptr", json!(["PtrType", [0, i8_type()]])).is_err());
}

#[test]
fn nothing_is_taken_on_the_word_of_the_hint() {
    let function = |constant: u8| format!("define i8 @f(i8 %x) {{ entry: %y = add i8 %x, {constant}  ret i8 %y }}");
    let number = |value: &str| json!(["Const", ["ConstInt", {"int_value": value, "int_type": ["IntType", 64]}]]);
    let falsehood = json!(["Lessdef", {"lhs": number("0"), "rhs": number("42"), "scope": "Source"}]);
    let attempts = [
        vec![json!(["Propagate", {"propagate": falsehood, "propagate_range": "Global"}])],
        vec![maydiff("%y")],
        vec![
            maydiff("%y"),
            lessdef("Source", var("%y"), var("%x"), 0, 1),
            lessdef("Target", var("%x"), var("%y"), 0, 1),
        ],
        vec![rule(0, "Transitivity", json!({"e1": var("%y"), "e2": rhs("%y", "Source"), "e3": rhs("%y", "Target")}))],
        vec![
            rule(0, "IntroGhost", json!({"x": var("%y"), "g": register("g")})),
            lessdef("Source", var("%y"), var("g"), 0, 1),
        ],
        vec![rule(0, "IntroGhost", json!({"x": var("%x"), "g": register("%y")}))],
        vec![rule(0, "NoSuchRule", json!({}))],
        vec![rule(9, "IntroEq", json!({"x": var("%y")}))],
    ];
    for commands in attempts {
        assert!(
            matches!(walk(&function(1), &function(2), &hint(&[], &commands)), Err(Rejection::Gap(_))),
            "{commands:?}"
        );
    }
    assert!(walk(&function(1), &function(1), &hint(&[at("Source", 7), at("Target", 7)], &[])).is_err());
}
