; An upper bound is enough to remove the loop. The tests stay.
; passes: loop-unroll<full>
; remark: it makes at most 3 trips
; run: @f(6) = 1
; run: @f(7) = 3

define i32 @f(i32 noundef %n) {
entry:
  %bound = and i32 %n, 3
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
;   %bound = and i32 %n, 3
;   %more.guard = icmp slt i32 0, %bound
;   br i1 %more.guard, label %body.preheader, label %end
;
; body.preheader:
;   br label %body
;
; body:
;   %more = icmp slt i32 1, %bound
;   br i1 %more, label %body.1, label %end.loopexit
;
; body.1:
;   %more.1 = icmp slt i32 2, %bound
;   br i1 %more.1, label %body.2, label %end.loopexit
;
; body.2:
;   br label %end.loopexit
;
; end.loopexit:
;   %sum.lcssa.in = phi i32 [ 0, %body ], [ 1, %body.1 ], [ 3, %body.2 ]
;   br label %end
;
; end:
;   %sum.lcssa = phi i32 [ %sum.lcssa.in, %end.loopexit ], [ 0, %entry ]
;   ret i32 %sum.lcssa
; }
