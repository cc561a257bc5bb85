; A variable may change, a weak constant be replaced, a volatile load be seen, and a loop never end.
; passes: fold-const-loads
; remark: not folded: the load `%a` reads `@variable`, which is not `constant`
; unchanged
@variable = global i32 1
@weak = weak constant i32 2
@port = constant i32 3
define internal void @spin(i1 %again) {
entry:
  br label %loop
loop:
  br i1 %again, label %loop, label %done
done:
  ret void
}
define i32 @f(i1 %again) {
  %a = load i32, ptr @variable
  %b = load i32, ptr @weak
  %c = load volatile i32, ptr @port
  call void @spin(i1 %again)
  ret i32 %b
}
