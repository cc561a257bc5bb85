//! Undefined behaviour and limits stop a run, with the reason and the place.

use liftlab_exec::{Machine, NoHost, StopKind};

use crate::{outcome, read, run, snippet};

const PREAMBLE: &str = r#"
@fixed = constant [2 x i8] c"%d"
@format = constant [3 x i8] c"%d\00"
@zeros = global [4 x i32] zeroinitializer, align 4
declare ptr @malloc(i64)
declare void @free(ptr)
declare i64 @strlen(ptr)
declare i32 @printf(ptr, ...)
define ptr @local() {
  %p = alloca i8
  ret ptr %p
}
define void @take(ptr noundef nonnull %p) {
  ret void
}
define void @stays() noreturn {
  ret void
}"#;

#[test]
fn each_kind_has_its_reason() {
    let cases = [
        ("%x = urem i8 1, 0", "division by zero"),
        ("%x = udiv i8 poison, 0", "division by zero"),
        ("%x = udiv <2 x i8> splat (i8 1), <i8 1, i8 poison>", "division by poison"),
        ("%x = sdiv i8 -128, -1", "signed division overflows"),
        ("%x = sdiv i8 poison, -1", "signed division overflows"),
        ("switch i8 poison, label %next []; next:", "branch on poison"),
        ("unreachable; next:", "`unreachable` is reached"),
        ("%x = load i8, ptr null", "read of 1 byte through a null pointer"),
        ("store i8 0, ptr poison", "memory is accessed through a pointer that is poison"),
        ("store i8 0, ptr @fixed", "write of 1 byte to a constant"),
        (
            "%p = alloca i16, align 4; %x = load i32, ptr %p",
            "read of 4 bytes out of bounds, at offset 0 in a stack object of 2 bytes",
        ),
        (
            "store i8 0, ptr getelementptr (i8, ptr @zeros, i64 -1)",
            "write of 1 byte out of bounds, at offset -1 in a global of 16 bytes",
        ),
        ("%x = load i16, ptr getelementptr (i8, ptr @zeros, i64 1)", "misaligned access"),
        (
            "%p = call ptr @malloc(i64 1); call void @free(ptr %p); %q = call ptr @malloc(i64 1); store i8 0, ptr %p",
            "write of 1 byte after free",
        ),
        ("%p = call ptr @malloc(i64 1); call void @free(ptr %p); call void @free(ptr %p)", "double free"),
        ("call void @free(ptr @zeros)", "free of memory that is not from the heap"),
        (
            "%p = call ptr @local(); %q = alloca i8; store i8 0, ptr %p",
            "write of 1 byte in a stack object that is gone",
        ),
        (
            "%p = alloca i8; store i8 0, ptr %p; call void @llvm.lifetime.start.p0(ptr %p)",
            "write of 1 byte in a stack object outside its lifetime",
        ),
        (
            "%p = alloca i8; call void @llvm.lifetime.end.p0(ptr %p); store i8 0, ptr %p",
            "write of 1 byte in a stack object outside its lifetime",
        ),
        (
            "%p = alloca i8; %i = ptrtoaddr ptr %p to i64; %q = inttoptr i64 %i to ptr; store i8 0, ptr %q",
            "write of 1 byte at 0x",
        ),
        ("%p = alloca i8; %x = load i8, ptr %p, !noundef !{}", "the loaded value is uninitialized"),
        ("%x = load i8, ptr @zeros, !noundef !{}, !range !{i8 1, i8 2}", "the loaded value breaks `range`"),
        ("call void @take(ptr poison)", "argument 1 of @take is poison"),
        ("call void @take(ptr null)", "argument 1 of @take breaks `nonnull`"),
        ("call void @take(ptr align 2 getelementptr (i8, ptr @zeros, i64 1))", "argument 1 of @take breaks `align`"),
        ("call void @take(ptr dereferenceable(17) @zeros)", "argument 1 of @take is not `dereferenceable(17)`"),
        ("call void @take(i32 0)", "@take has the type `void (ptr)`, but is called as `void (i32)`"),
        ("call void null()", "call through a null pointer"),
        ("call void @stays()", "a function returns, but is `noreturn`"),
        ("call void @llvm.assume(i1 false)", "the condition of `llvm.assume` is false"),
        ("call void @llvm.assume(i1 true) [\"nonnull\"(ptr null)]", "the assumption `nonnull` is false"),
        (
            "call void @llvm.memcpy(ptr @zeros, ptr getelementptr (i8, ptr @zeros, i64 1), i64 2, i1 0)",
            "`memcpy` of ranges that overlap",
        ),
        ("%n = call i64 @strlen(ptr @fixed)", "read of 3 bytes out of bounds"),
        ("%n = call i32 (ptr, ...) @printf(ptr @format)", "the format asks for more arguments than there are"),
    ];
    for (body, reason) in cases {
        let found = outcome(&snippet(PREAMBLE, "i8", &format!("{body}; %r = add i8 0, 0")));
        assert!(found.starts_with(&format!("undefined behaviour: {reason}")), "{body}: {found}");
    }
}

#[test]
fn a_report_names_the_instruction_its_callers_and_the_source_of_poison() {
    let module = read(
        "define void @test(ptr %p) {
         top:
           %v = load i8, ptr %p
           %c = icmp eq i8 %v, 0
           br i1 %c, label %end, label %end
         end:
           ret void
         }
         define void @f() {
         entry:
           %p = alloca i8
           %sum = add nsw i8 127, 1
           store i8 %sum, ptr %p
           call void @test(ptr %p)
           ret void
         }",
    );
    let expected = "undefined behaviour: branch on poison
  in @test, block %top: br i1 %c, label %end, label %end
  the poison was made in @f, block %entry: %sum = add nsw i8 127, 1
  called from @f, block %entry: call void @test(ptr %p)";
    assert_eq!(run(&module).unwrap_err().describe(&module), expected);
}

#[test]
fn misalignment_can_be_tolerated_and_is_then_reported() {
    let body = "%p = getelementptr i8, ptr @zeros, i64 1; call void @take(ptr align 2 %p); store i16 258, ptr %p; %r = load i32, ptr @zeros";
    let module = snippet(PREAMBLE, "i32", body);
    let mut machine = Machine::new(&module).unwrap();
    machine.tolerate_misalignment();
    assert_eq!(machine.call(module.find_global("f").unwrap(), &[], &mut NoHost).unwrap().to_string(), "66048");
    assert!(module.show_inst(machine.misaligned_access().unwrap().inst().unwrap()).starts_with("store i16"));
}

#[test]
fn limits_are_named() {
    let cases = [
        ("", "%r = call i8 @f()", "limit of 10000 frames"),
        ("", "%p = alloca i8, i64 -1; %r = load i8, ptr %p", "limit of 256 MiB"),
        (
            "",
            "br label %again; again:; %p = alloca [1000000 x i8]; br label %again; end:; %r = add i8 0, 0",
            "limit of 256 MiB",
        ),
        ("@g = global [1125899906842624 x i8] zeroinitializer", "%r = load i8, ptr @g", "limit of 256 MiB"),
        ("", "%r = extractvalue [4000000000 x i8] zeroinitializer, 7", "limit of 4194304 words"),
    ];
    for (preamble, body, limit) in cases {
        let stop = run(&snippet(preamble, "i8", body)).unwrap_err();
        assert!(stop.kind == StopKind::Limit && stop.reason.contains(limit), "{body}: {stop}");
    }
}

#[test]
fn what_is_unknown_stops_a_run_only_when_it_is_used() {
    let preamble = "declare i8 @unknown()\ndeclare extern_weak void @absent()\n@other = external global i8";
    assert_eq!(outcome(&snippet(preamble, "i1", "%r = icmp eq ptr @absent, null")), "true");
    for body in ["%r = call i8 @unknown()", "%r = load i8, ptr @other", "%r = call i8 asm \"cpuid\", \"=r\"()"] {
        assert_eq!(run(&snippet(preamble, "i8", body)).unwrap_err().kind, StopKind::Unsupported, "{body}");
    }
}
