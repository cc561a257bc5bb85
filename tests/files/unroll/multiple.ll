; The count is even, so every other test goes.
; passes: loop-unroll<count=4;remainder=none>
; remark: with 2 trips for each branch
; run: @f(3) = 15

define i32 @f(i32 noundef %n) {
entry:
  %bound = shl i32 %n, 1
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %add, %body ]
  %more = icmp slt i32 %i, %bound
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
;   %bound = shl i32 %n, 1
;   %more.guard = icmp slt i32 0, %bound
;   br i1 %more.guard, label %body.preheader, label %end
;
; body.preheader:
;   br label %body
;
; body:
;   %i = phi i32 [ 0, %body.preheader ], [ %next.3, %body.2 ]
;   %sum = phi i32 [ 0, %body.preheader ], [ %add.3, %body.2 ]
;   %add = add i32 %sum, %i
;   %next = add nsw i32 %i, 1
;   %add.1 = add i32 %add, %next
;   %next.1 = add nsw i32 %next, 1
;   %more.1 = icmp slt i32 %next.1, %bound
;   br i1 %more.1, label %body.2, label %end.loopexit
;
; body.2:
;   %add.2 = add i32 %add.1, %next.1
;   %next.2 = add nsw i32 %next.1, 1
;   %add.3 = add i32 %add.2, %next.2
;   %next.3 = add nsw i32 %next.2, 1
;   %more.3 = icmp slt i32 %next.3, %bound
;   br i1 %more.3, label %body, label %end.loopexit
;
; end.loopexit:
;   %sum.lcssa.in = phi i32 [ %add.1, %body ], [ %add.3, %body.2 ]
;   br label %end
;
; end:
;   %sum.lcssa = phi i32 [ %sum.lcssa.in, %end.loopexit ], [ 0, %entry ]
;   ret i32 %sum.lcssa
; }
