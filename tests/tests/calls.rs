//! Inlining and specializing where the result could grow without bound.

use liftlab_ir::print;
use liftlab_passes::{PASSES, Settings, parse_pipeline};
use liftlab_tests::{apply, editor, observe};

/// `@f0` counts, and each later function calls the one before it so many times.
fn tower(height: usize, calls: usize) -> String {
    let floor = |level| {
        format!("define void @f{level}() {{ {} ret void }}\n", format!("call void @f{}() ", level - 1).repeat(calls))
    };
    let ground = "@count = global i32 0
        define void @f0() { %old = load i32, ptr @count  %new = add i32 %old, 1  store i32 %new, ptr @count  ret void }";
    let top = format!("define i32 @top() {{ call void @f{height}()  %r = load i32, ptr @count  ret i32 %r }}");
    format!("{ground}\n{}{top}", (1..=height).map(floor).collect::<String>())
}

#[test]
fn inlining_past_the_limit_is_refused_before_anything_is_copied() {
    let mut edit = editor(&tower(80, 2));
    let (before, mut settings) = (print(&edit), Settings::default());
    settings.functions.extend(edit.find_global("top"));
    let steps = liftlab_passes::run(&mut edit, &parse_pipeline("inline", PASSES).unwrap()[0], &settings).unwrap();
    assert!(steps[0].remarks[0].message.contains("past the limit of 1000000"), "{:?}", steps[0].remarks);
    assert!(edit.made_in_step() < 10 && print(&edit) == before);
}

#[test]
fn nested_calls_are_all_inlined() {
    let mut edit = editor(&tower(5, 3));
    apply(&mut edit, "inline");
    assert!(!print(&edit).contains("call"));
    let result = observe(&edit, "top", &[], 10_000).unwrap().result;
    assert_eq!(result.as_bits().and_then(|bits| bits.to_u64()), Some(243));
}
