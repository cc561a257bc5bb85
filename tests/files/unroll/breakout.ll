; With a constant count, only the copy that makes the last trip tests.
; passes: loop-unroll<count=3>
; remark: of 11 trips, the last breaks out of copy 2 of 3
; run: @f(0) = 55

define i32 @f(i32 noundef %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %add, %body ]
  %more = icmp slt i32 %i, 11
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
;   %i = phi i32 [ 0, %entry ], [ %next.2, %body.2 ]
;   %sum = phi i32 [ 0, %entry ], [ %add.2, %body.2 ]
;   %add = add i32 %sum, %i
;   %next = add nsw i32 %i, 1
;   %add.1 = add i32 %add, %next
;   %next.1 = add nsw i32 %next, 1
;   %more.1 = icmp slt i32 %next.1, 11
;   br i1 %more.1, label %body.2, label %end
;
; body.2:
;   %add.2 = add i32 %add.1, %next.1
;   %next.2 = add nsw i32 %next.1, 1
;   br label %body
;
; end:
;   %sum.lcssa = phi i32 [ %add.1, %body ]
;   ret i32 %sum.lcssa
; }
