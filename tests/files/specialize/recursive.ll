; One level is specialized. A global that is passed `byval` is copied, so the parameter is not that constant.
; passes: specialize
; remark: not specialized: `@power` is called recursively
; run: @f(3) = 29
@two = global i32 2
define internal i32 @power(i32 %x, i32 %n) {
entry:
  %stop = icmp eq i32 %n, 0
  br i1 %stop, label %one, label %more
one:
  ret i32 1
more:
  %less = sub i32 %n, 1
  %below = call i32 @power(i32 %x, i32 %less)
  %product = mul i32 %below, %x
  ret i32 %product
}
define internal void @clear(ptr byval(i32) %own) {
  store i32 0, ptr %own
  ret void
}
define i32 @f(i32 %x) {
  %cube = call i32 @power(i32 %x, i32 3)
  call void @clear(ptr byval(i32) @two)
  %two = load i32, ptr @two
  %sum = add i32 %cube, %two
  ret i32 %sum
}
; becomes:
; @two = global i32 2
;
; define internal i32 @power(i32 %x, i32 %n) {
; entry:
;   %stop = icmp eq i32 %n, 0
;   br i1 %stop, label %one, label %more
;
; one:
;   ret i32 1
;
; more:
;   %less = sub i32 %n, 1
;   %below = call i32 @power(i32 %x, i32 %less)
;   %product = mul i32 %below, %x
;   ret i32 %product
; }
;
; define internal void @clear(ptr byval(i32) %own) {
; 0:
;   store i32 0, ptr %own, align 4
;   ret void
; }
;
; define i32 @f(i32 %x) {
; 0:
;   %cube = call i32 @power.specialized(i32 %x)
;   call void @clear(ptr byval(i32) @two)
;   %two = load i32, ptr @two, align 4
;   %sum = add i32 %cube, %two
;   ret i32 %sum
; }
;
; define internal i32 @power.specialized(i32 %x) {
; entry:
;   %below = call i32 @power(i32 %x, i32 2)
;   %product = mul i32 %below, %x
;   ret i32 %product
; }
