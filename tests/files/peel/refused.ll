; A call that may not be copied.
; passes: loop-peel
; remark: not peeled: it holds a call that is marked `noduplicate`
; unchanged

declare void @once() noduplicate
define void @f(i1 %again) {
entry:
  br label %loop
loop:
  call void @once()
  br i1 %again, label %loop, label %end
end:
  ret void
}
