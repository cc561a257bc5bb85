; The test moves to the bottom, and a copy of it guards the loop.
; passes: loop-rotate
; remark: the loop now starts at `%body`
; run: @f(0) = 0
; run: @f(1) = 0
; run: @f(3) = 3
; run: @f(4) = 6
; run: @f(11) = 55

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
  %next = add nsw i32 %i, 1
  br label %test
end:
  ret i32 %sum
}
; becomes:
; define i32 @f(i32 noundef %n) {
; entry:
;   %more.guard = icmp slt i32 0, %n
;   br i1 %more.guard, label %body.preheader, label %end
;
; body.preheader:
;   br label %body
;
; body:
;   %i = phi i32 [ 0, %body.preheader ], [ %next, %body ]
;   %sum = phi i32 [ 0, %body.preheader ], [ %add, %body ]
;   %add = add i32 %sum, %i
;   %next = add nsw i32 %i, 1
;   %more = icmp slt i32 %next, %n
;   br i1 %more, label %body, label %end.loopexit
;
; end.loopexit:
;   %sum.lcssa.in = phi i32 [ %add, %body ]
;   br label %end
;
; end:
;   %sum.lcssa = phi i32 [ %sum.lcssa.in, %end.loopexit ], [ 0, %entry ]
;   ret i32 %sum.lcssa
; }
