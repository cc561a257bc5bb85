; C's promotions to int go again, and a new instruction takes over the name of the one that it replaces.
; passes: instcombine
; run: @f(200, 100) = 1
; run: @f(3, 255) = 0

define i1 @f(i8 %a, i8 %b) {
  %wide.a = zext i8 %a to i32
  %wide.b = zext i8 %b to i32
  %sum = add nsw i32 %wide.a, %wide.b
  %byte = trunc i32 %sum to i8
  %wide = zext i8 %byte to i32
  %big = icmp sle i32 10, %wide
  %flag = zext i1 %big to i32
  %result = icmp ne i32 %flag, 0
  ret i1 %result
}
; becomes:
; define i1 @f(i8 %a, i8 %b) {
; 0:
;   %byte = add i8 %a, %b
;   %big = icmp ugt i8 %byte, 9
;   ret i1 %big
; }
