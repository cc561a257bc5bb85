//! Calls, exceptions, and the start and end of a program.

use liftlab_exec::{Machine, NoHost, StopKind, Stream};

use crate::{expect_values, outcome, read, run};

#[test]
fn byval_passes_a_copy() {
    let callee = "define i8 @clear(ptr byval(i8) %p) {\n%old = load i8, ptr %p\nstore i8 0, ptr %p\nret i8 %old\n}";
    let body = "%p = alloca i8; store i8 4, ptr %p; %a = call i8 @clear(ptr byval(i8) %p); %b = load i8, ptr %p; %r = add i8 %a, %b";
    expect_values(callee, &[("i8", body, "8")]);
}

#[test]
fn va_arg_takes_each_argument() {
    let callee = "define i64 @second(...) {
        %list = alloca [4 x i64]
        call void @llvm.va_start.p0(ptr %list)
        %first = va_arg ptr %list, i32
        %second = va_arg ptr %list, i64
        ret i64 %second
    }";
    for target in ["", "target triple = \"x86_64-linux-gnu\"", "target datalayout = \"E-p:32:32-i64:64\""] {
        expect_values(&format!("{target}\n{callee}"), &[("i64", "%r = call i64 (...) @second(i32 1, i64 -7)", "-7")]);
    }
}

#[test]
fn a_musttail_call_takes_no_frame() {
    let callee = "define i32 @down(i32 %n) {
        %done = icmp eq i32 %n, 0
        br i1 %done, label %end, label %more
      more:
        %m = sub i32 %n, 1
        %r = musttail call i32 @down(i32 %m)
        ret i32 %r
      end:
        ret i32 7
    }";
    expect_values(callee, &[("i32", "%r = call i32 @down(i32 50000)", "7")]);
}

const THROWER: &str = "
@first = constant {ptr, ptr} zeroinitializer
@second = constant {ptr, ptr} zeroinitializer
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_allocate_exception(i64)
declare i32 @__gxx_personality_v0(...)
define void @throw() {
  %e = call ptr @__cxa_allocate_exception(i64 1)
  call void @__cxa_throw(ptr %e, ptr @second, ptr null)
  unreachable
}";

#[test]
fn a_catch_all_has_a_selector_of_its_own() {
    let module = read(&format!(
        "{THROWER}
         define i1 @f() personality ptr @__gxx_personality_v0 {{
           invoke void @throw() to label %end unwind label %pad
         pad:
           %landed = landingpad {{ptr, i32}} catch ptr @first catch ptr null
           %selector = extractvalue {{ptr, i32}} %landed, 1
           %id = call i32 @llvm.eh.typeid.for.p0(ptr @first)
           %same = icmp eq i32 %selector, %id
           ret i1 %same
         end:
           unreachable
         }}"
    ));
    assert_eq!(outcome(&module), "false");
}

#[test]
fn an_exception_leaves_a_function_unless_that_is_nounwind() {
    let caller =
        |attribute| read(&format!("{THROWER}\ndefine void @f() {attribute} {{\ncall void @throw()\nret void\n}}"));
    assert_eq!(run(&caller("")).unwrap_err().kind, StopKind::Unwound);
    assert_eq!(run(&caller("nounwind")).unwrap_err().kind, StopKind::Undefined);
}

#[test]
fn constructors_main_and_destructors_run_in_order() {
    let printer =
        |name: char| format!("define void @{name}() {{\ncall i32 @putchar(i32 {})\nret void\n}}\n", name as u32);
    let module = read(&format!(
        "%entry = type {{i32, ptr, ptr}}
         @llvm.global_ctors = appending global [2 x %entry] [%entry {{i32 9, ptr @b, ptr null}}, %entry {{i32 1, ptr @a, ptr null}}]
         @llvm.global_dtors = appending global [1 x %entry] [%entry {{i32 1, ptr @e, ptr null}}]
         declare i32 @putchar(i32)
         declare i32 @atexit(ptr)
         define i32 @main(i32 %argc) {{
           call i32 @atexit(ptr @d)
           call i32 @atexit(ptr @c)
           ret i32 %argc
         }}
         {}",
        ('a'..='e').map(printer).collect::<String>()
    ));
    let mut machine = Machine::new(&module).unwrap();
    assert_eq!(machine.run_main(&["name", "x", "y"], &mut NoHost), Ok(3));
    assert_eq!(machine.output(Stream::Output), b"abcde");
}

#[test]
fn a_shortened_memset_may_keep_its_old_extent() {
    let body =
        "%p = alloca i8; call void @llvm.memset(ptr dereferenceable(9) %p, i8 3, i64 1, i1 0); %r = load i8, ptr %p";
    expect_values("", &[("i8", body, "3")]);
}
