; Promoting the pointer leaves its target with only a load and a store, so that is promoted too.
; passes: mem2reg
; run: @f(5) = 5

define i32 @f(i32 %n) {
  %x = alloca i32
  %p = alloca ptr
  store ptr %x, ptr %p
  %q = load ptr, ptr %p
  store i32 %n, ptr %q
  %r = load i32, ptr %x
  ret i32 %r
}
; becomes:
; define i32 @f(i32 %n) {
; 0:
;   ret i32 %n
; }
