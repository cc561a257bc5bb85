; The load sees the store to its own field that is not overwritten, and the store that may alias it.
; passes: slice
; run: @f(5) = 6
; run: @f(0) = 9
@pair = global [2 x i32] zeroinitializer
@other = global i32 0
define i32 @f(i32 %x) {
  %pointer = alloca ptr
  store ptr @pair, ptr %pointer
  %second = getelementptr i32, ptr @pair, i32 1
  store i32 1, ptr @pair
  %next = add i32 %x, 1
  store i32 %next, ptr @pair
  store i32 2, ptr %second
  store i32 3, ptr @other
  %base = load ptr, ptr %pointer
  %index = and i32 %x, 1
  %some = getelementptr i32, ptr %base, i32 %index
  store i32 9, ptr %some
  %result = load i32, ptr @pair
  ret i32 %result
}
; becomes:
; @pair = global [2 x i32] zeroinitializer
; @other = global i32 0
;
; define i32 @f(i32 %x) {
; 0:
;   %pointer = alloca ptr, align 8
;   store ptr @pair, ptr %pointer, align 8
;   %next = add i32 %x, 1
;   store i32 %next, ptr @pair, align 4
;   %base = load ptr, ptr %pointer, align 8
;   %index = and i32 %x, 1
;   %some = getelementptr i32, ptr %base, i32 %index
;   store i32 9, ptr %some, align 4
;   %result = load i32, ptr @pair, align 4
;   ret i32 %result
; }
