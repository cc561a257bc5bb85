//! Steps that only add phis and empty blocks. The alloca in the loop keeps every other method from a proof.

use liftlab_check::{FunctionInModule, Verdict, check};

const SOURCE: &str = "
declare void @see(ptr)
define float @f(i1 %c, i1 %d, float %x, float %y) {
entry:
  br i1 %c, label %other, label %loop
other:
  br label %loop
loop:
  %v = phi float [ %x, %entry ], [ %y, %other ], [ %w, %loop ]
  %slot = alloca i8
  call void @see(ptr %slot)
  %w = fneg float %v
  br i1 %d, label %loop, label %done
done:
  ret float %w
}";

const TARGET: &str = "
declare void @see(ptr)
define float @f(i1 %c, i1 %d, float %x, float %y) {
entry:
  br i1 %c, label %other, label %before
other:
  br label %before
before:
  %start = phi float [ %y, %other ], [ %x, %entry ]
  br label %loop
loop:
  %v = phi float [ %w, %loop ], [ %start, %before ]
  %same = phi i1 [ %same, %loop ], [ %d, %before ]
  %slot = alloca i8
  call void @see(ptr %slot)
  %w = fneg float %v
  br i1 %same, label %loop, label %after
after:
  %out = phi float [ %w, %loop ]
  br label %done
done:
  ret float %out
}";

fn verdict(target: &str) -> Verdict {
    let modules = [SOURCE, target].map(|text| liftlab_ir::read(text).unwrap().module);
    let [source, target] =
        modules.each_ref().map(|module| FunctionInModule { module, function: module.find_global("f").unwrap() });
    check(source, target, None).verdict
}

#[test]
fn a_preheader_an_exit_and_copies_are_proved_by_their_shape() {
    assert_eq!(verdict(TARGET), Verdict::Proved);
}

#[test]
fn nothing_else_is() {
    for (part, other) in [
        ("[ %y, %other ], [ %x, %entry ]", "[ %x, %other ], [ %y, %entry ]"),
        ("[ %same, %loop ], [ %d", "[ %c, %loop ], [ %d"),
        ("%out = phi float [ %w", "%out = phi float [ %v"),
        ("%out = phi float", "%out = phi nnan float"),
        ("%start = phi float", "%start = phi nnan float"),
        ("%v = phi float [ %w, %loop ]", "%v = phi float [ %start, %loop ]"),
        ("ret float %out", "ret float %start"),
        ("label %loop, label %after", "label %after, label %loop"),
        ("@see(ptr)", "@see(ptr) noreturn"),
        ("declare", "target datalayout = \"E\"\ndeclare"),
    ] {
        let target = TARGET.replace(part, other);
        assert_ne!(target, TARGET);
        assert_ne!(verdict(&target), Verdict::Proved, "{other}");
    }
}

#[test]
fn a_header_may_only_keep_what_its_new_preheader_chooses() {
    let texts = [
        SOURCE.replace("[ %w, %loop ]", "[ %v, %loop ]"),
        TARGET.replace("%v = phi float [ %w,", "%v = phi float [ %v,"),
    ];
    let modules = texts.map(|text| liftlab_ir::read(&text).unwrap().module);
    let [source, target] =
        modules.each_ref().map(|module| FunctionInModule { module, function: module.find_global("f").unwrap() });
    assert_eq!(check(source, target, None).verdict, Verdict::Proved);
}
