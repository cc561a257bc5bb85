; The refusal names the test that has no counter.
; passes: loop-unroll<remainder=epilog>
; remark: `%more` does not compare a counter with a bound
; unchanged

define i32 @f(i32 noundef %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %add, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %end
body:
  %add = add i32 %sum, %i
  %next = add i32 %i, %add
  br label %test
end:
  ret i32 %sum
}

