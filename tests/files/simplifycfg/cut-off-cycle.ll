; A decided branch cuts off a cycle with two ways in, whose phis then name only each other.
; passes: simplifycfg

declare i1 @g(i32)
define i32 @f() {
entry:
  switch i32 0, label %j [ i32 1, label %b  i32 2, label %a ]
a:
  %x = phi i32 [1, %entry], [%y, %b]
  %c = call i1 @g(i32 %x)
  br label %b
b:
  %y = phi i32 [2, %entry], [%x, %a]
  %d = call i1 @g(i32 %y)
  br i1 %d, label %a, label %k
k:
  br label %j
j:
  %r = phi i32 [0, %entry], [%y, %k]
  ret i32 %r
}
; becomes:
; declare i1 @g(i32)
;
; define i32 @f() {
; entry:
;   ret i32 0
; }
