; One trip at most is left over, so the epilog is no loop.
; passes: loop-unroll<count=2>
; remark: unrolled by 2, with an epilog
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
;   %left.over = and i32 %n, 1
;   %back.edges = add i32 %n, -1
;   %too.few = icmp ult i32 %back.edges, 1
;   %unrolled.trips = sub i32 %n, %left.over
;   br i1 %too.few, label %epil.preheader, label %body
;
; body:
;   %i = phi i32 [ 0, %body.preheader ], [ %next.1, %body ]
;   %sum = phi i32 [ 0, %body.preheader ], [ %add.1, %body ]
;   %to.go = phi i32 [ %unrolled.trips, %body.preheader ], [ %to.go.next, %body ]
;   %add = add i32 %sum, %i
;   %next = add nsw i32 %i, 1
;   %add.1 = add i32 %add, %next
;   %next.1 = add nsw i32 %next, 1
;   %to.go.next = sub i32 %to.go, 2
;   %to.go.more = icmp ne i32 %to.go.next, 0
;   br i1 %to.go.more, label %body, label %unrolled.exit
;
; unrolled.exit:
;   %any.left.over = icmp ne i32 %left.over, 0
;   br i1 %any.left.over, label %epil.preheader, label %end.loopexit
;
; epil.preheader:
;   %i.epil.start = phi i32 [ 0, %body.preheader ], [ %next.1, %unrolled.exit ]
;   %sum.epil.start = phi i32 [ 0, %body.preheader ], [ %add.1, %unrolled.exit ]
;   br label %body.epil
;
; body.epil:
;   %add.epil = add i32 %sum.epil.start, %i.epil.start
;   br label %end.loopexit
;
; end.loopexit:
;   %sum.lcssa.in = phi i32 [ %add.epil, %body.epil ], [ %add.1, %unrolled.exit ]
;   br label %end
;
; end:
;   %sum.lcssa = phi i32 [ %sum.lcssa.in, %end.loopexit ], [ 0, %entry ]
;   ret i32 %sum.lcssa
; }
