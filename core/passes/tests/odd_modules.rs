//! Modules that the reader accepts and no compiler writes.

use liftlab_ir::{Editor, print, read};
use liftlab_passes::{Pass, Settings, run};

/// The text after a pass, which the verifier has accepted, and the pass's remarks.
fn after(pass: &str, text: &str) -> (String, Vec<String>) {
    let mut edit = Editor::new(read(text).unwrap().module);
    let settings = Settings { verify: true, ..Settings::default() };
    let steps = run(&mut edit, &Pass::named(pass).unwrap().into(), &settings).unwrap();
    (print(&edit), steps.into_iter().flat_map(|step| step.remarks).map(|remark| remark.message).collect())
}

#[test]
fn inlining_calls_a_lifetime_marker_of_the_right_type() {
    let functions = "declare void @use(ptr)
        define void @g() {
          %a = alloca i32
          call void @use(ptr %a)
          ret void
        }
        define void @f() {
          call void @g()
          call void @g()
          ret void
        }";
    for (declaration, call) in [
        ("declare void @llvm.lifetime.start.p0(ptr)", "@llvm.lifetime.start.p0(ptr %a"),
        ("declare void @llvm.lifetime.start.p0(i64, ptr)", "@llvm.lifetime.start.p0(i64 -1, ptr %a"),
        ("declare void @llvm.lifetime.start.p0(i64, ptr, i32)", "@llvm.lifetime.start.p0.1(ptr %a"),
        ("@llvm.lifetime.start.p0 = external global i8", "@llvm.lifetime.start.p0.1(ptr %a"),
    ] {
        let (text, _) = after("inline", &format!("{declaration}\n{functions}"));
        assert_eq!(text.matches(call).count(), 2, "{text}");
    }
}

#[test]
fn a_cpu_state_of_billions_of_fields_is_refused() {
    let doubled = |level: u32| format!("%t{} = type {{ %t{level}, %t{level} }}\n", level + 1);
    let types: String = (0..35).map(doubled).collect();
    let rest = "%t0 = type { i8 }
        @cpu = global %t35 zeroinitializer
        define i8 @f() {
          %r = load i8, ptr @cpu
          ret i8 %r
        }";
    let (_, remarks) = after("map-cpu-state", &(types + rest));
    assert_eq!(remarks, ["not mapped: `@cpu` is past the limit of 100000 members"]);
}
