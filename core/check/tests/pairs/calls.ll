; What is observable, and what attributes change about that.

;; refuted: two calls are not one
declare i32 @f(i32)
define i32 @src(i32 %x) {
  %a = call i32 @f(i32 %x)
  %b = call i32 @f(i32 %x)
  %r = add i32 %a, %b
  ret i32 %r
}
define i32 @tgt(i32 %x) {
  %a = call i32 @f(i32 %x)
  %r = add i32 %a, %a
  ret i32 %r
}

;; proved: unless they write nothing and return
declare i32 @f(i32) memory(none) nounwind willreturn
define i32 @src(i32 %x) {
  %a = call i32 @f(i32 %x)
  %b = call i32 @f(i32 %x)
  %r = add i32 %a, %b
  ret i32 %r
}
define i32 @tgt(i32 %x) {
  %a = call i32 @f(i32 %x)
  %r = add i32 %a, %a
  ret i32 %r
}

;; undecided: such a call may still be undefined
declare i32 @f(i32) memory(none) nounwind willreturn
define i32 @src(i32 %x) {
  ret i32 0
}
define i32 @tgt(i32 %x) {
  %a = call i32 @f(i32 %x)
  ret i32 0
}

;; refuted: calls keep their order
;; says: calls @f(1)
;; says: calls @f(2)
declare i32 @f(i32)
define void @src() {
  call i32 @f(i32 1)
  call i32 @f(i32 2)
  ret void
}
define void @tgt() {
  call i32 @f(i32 2)
  call i32 @f(i32 1)
  ret void
}

;; proved: calls on two paths are one call
declare i32 @f(i32)
define void @src(i1 %c) {
  br i1 %c, label %a, label %b
a:
  call i32 @f(i32 1)
  ret void
b:
  call i32 @f(i32 2)
  ret void
}
define void @tgt(i1 %c) {
  %x = select i1 %c, i32 1, i32 2
  call i32 @f(i32 %x)
  ret void
}

;; undecided: undefined behaviour after a call excuses nothing before it
declare i32 @f(i32)
define i32 @src(i32 %x) {
  call i32 @f(i32 0)
  %y = udiv i32 1, %x
  ret i32 %y
}
define i32 @tgt(i32 %x) {
  %y = udiv i32 1, %x
  call i32 @f(i32 0)
  ret i32 %y
}

;; refuted: a callee sees memory
@g = global i8 0
declare i32 @f(i32)
define void @src() {
  store i8 1, ptr @g
  call i32 @f(i32 0)
  store i8 2, ptr @g
  ret void
}
define void @tgt() {
  call i32 @f(i32 0)
  store i8 2, ptr @g
  ret void
}

;; proved: but not an alloca that does not escape
declare i32 @f(i32)
define i8 @src() {
  %p = alloca i8
  store i8 1, ptr %p
  call i32 @f(i32 0)
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt() {
  call i32 @f(i32 0)
  ret i8 1
}

;; undecided: a callee may free what was there before
declare i32 @f(i32)
define void @src(ptr %p) {
  %v = load i8, ptr %p
  call i32 @f(i32 0)
  ret void
}
define void @tgt(ptr %p) {
  call i32 @f(i32 0)
  %v = load i8, ptr %p
  ret void
}

;; undecided: a promise that only the target makes
declare i32 @f(i32)
define void @src() {
  call i32 @f(i32 0)
  ret void
}
define void @tgt() {
  call i32 @f(i32 0) nounwind
  ret void
}

;; proved: an assumption is known afterwards
declare void @llvm.assume(i1)
define i1 @src(i32 %x) {
  %c = icmp ugt i32 %x, 9
  call void @llvm.assume(i1 %c)
  %d = icmp ne i32 %x, 3
  ret i1 %d
}
define i1 @tgt(i32 %x) {
  ret i1 true
}

;; proved: both ways out of an invoke
define i32 @personality() {
  ret i32 0
}
declare i32 @f(i32)
define i32 @src(i32 %x) personality ptr @personality {
  %a = invoke i32 @f(i32 %x) to label %ok unwind label %pad
ok:
  %r = mul i32 %a, 2
  ret i32 %r
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}
define i32 @tgt(i32 %x) personality ptr @personality {
  %a = invoke i32 @f(i32 %x) to label %ok unwind label %pad
ok:
  %r = shl i32 %a, 1
  ret i32 %r
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}

;; undecided: a difference on the way that unwinds
define i32 @personality() {
  ret i32 0
}
declare i32 @f(i32)
define i32 @src(i32 %x) personality ptr @personality {
  %a = invoke i32 @f(i32 %x) to label %ok unwind label %pad
ok:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } cleanup
  ret i32 1
}
define i32 @tgt(i32 %x) personality ptr @personality {
  %a = invoke i32 @f(i32 %x) to label %ok unwind label %pad
ok:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } cleanup
  ret i32 2
}
