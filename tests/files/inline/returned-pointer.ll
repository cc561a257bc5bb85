; The second call becomes direct only once the first is inlined. What follows it must stay after it.
; passes: inline
; run: @f(5) = 11
define internal i32 @twice(i32 %x) {
  %doubled = shl i32 %x, 1
  ret i32 %doubled
}
define internal ptr @choose() {
  ret ptr @twice
}
define i32 @f(i32 %x) {
  %function = call ptr @choose()
  %r = call i32 %function(i32 %x)
  %next = add i32 %r, 1
  ret i32 %next
}
; becomes:
; define internal i32 @twice(i32 %x) {
; 0:
;   %doubled = shl i32 %x, 1
;   ret i32 %doubled
; }
;
; define internal ptr @choose() {
; 0:
;   ret ptr @twice
; }
;
; define i32 @f(i32 %x) {
; 0:
;   %doubled = shl i32 %x, 1
;   %next = add i32 %doubled, 1
;   ret i32 %next
; }
