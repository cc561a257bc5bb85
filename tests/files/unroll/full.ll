; With a constant count, the whole loop folds away.
; passes: loop-unroll<full>
; remark: unrolled fully: it makes 5 trips
; run: @f(0) = 10

define i32 @f(i32 noundef %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %add, %body ]
  %more = icmp slt i32 %i, 5
  br i1 %more, label %body, label %end
body:
  %add = add i32 %sum, %i
  %next = add nsw i32 %i, 1
  br label %test
end:
  ret i32 %sum
}
; becomes:
; define i32 @f(i32 noundef %n) {
; entry:
;   br label %body
;
; body:
;   br label %end
;
; end:
;   %sum.lcssa = phi i32 [ 10, %body ]
;   ret i32 %sum.lcssa
; }
