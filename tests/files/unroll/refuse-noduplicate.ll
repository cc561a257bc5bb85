; A call that must not be copied is not.
; passes: loop-unroll
; remark: it holds a call that is marked `noduplicate`
; unchanged

declare void @barrier() noduplicate
define i32 @f(i32 noundef %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %add, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %end
body:
  call void @barrier()
  %add = add i32 %sum, %i
  %next = add nsw i32 %i, 1
  br label %test
end:
  ret i32 %sum
}

