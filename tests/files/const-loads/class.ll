; Loads through a chain of pointers fold. One call becomes direct, and another, of a function that does nothing, goes.
; passes: fold-const-loads
; remark: folded 4 loads, made 2 calls direct, removed 1 call that did nothing
; run: @f(5) = 18
%class = type { i32, ptr, ptr, ptr }
@root = constant %class { i32 8, ptr null, ptr @release, ptr null }
@derived = constant %class { i32 24, ptr @twice, ptr null, ptr @root }
define internal i32 @twice(i32 %x) {
  %r = shl i32 %x, 1
  ret i32 %r
}
define internal void @release(ptr %class) {
  %class.addr = alloca ptr
  store ptr %class, ptr %class.addr
  ret void
}
define i32 @f(i32 %n) {
  %base = load ptr, ptr getelementptr (%class, ptr @derived, i32 0, i32 3)
  %size = load i32, ptr %base
  %measure = load ptr, ptr getelementptr (i8, ptr @derived, i32 8)
  %more = call i32 %measure(i32 %n)
  %slot = getelementptr %class, ptr %base, i32 0, i32 2
  %release = load ptr, ptr %slot
  call void %release(ptr %base)
  %sum = add i32 %size, %more
  ret i32 %sum
}
; becomes:
; %class = type { i32, ptr, ptr, ptr }
;
; @root = constant %class { i32 8, ptr null, ptr @release, ptr null }
; @derived = constant %class { i32 24, ptr @twice, ptr null, ptr @root }
;
; define internal i32 @twice(i32 %x) {
; 0:
;   %r = shl i32 %x, 1
;   ret i32 %r
; }
;
; define internal void @release(ptr %class) {
; 0:
;   ret void
; }
;
; define i32 @f(i32 %n) {
; 0:
;   %more = call i32 @twice(i32 %n)
;   %sum = add i32 8, %more
;   ret i32 %sum
; }
