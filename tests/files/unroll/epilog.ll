; Only the last copy tests, and the left-over trips run afterwards.
; passes: loop-unroll<count=4;loop=%test>
; remark: unrolled by 4, with an epilog; the trip count is `%n`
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
;   %left.over = and i32 %n, 3
;   %back.edges = add i32 %n, -1
;   %too.few = icmp ult i32 %back.edges, 3
;   %unrolled.trips = sub i32 %n, %left.over
;   br i1 %too.few, label %epil.preheader, label %body
;
; body:
;   %i = phi i32 [ 0, %body.preheader ], [ %next.3, %body ]
;   %sum = phi i32 [ 0, %body.preheader ], [ %add.3, %body ]
;   %to.go = phi i32 [ %unrolled.trips, %body.preheader ], [ %to.go.next, %body ]
;   %add = add i32 %sum, %i
;   %next = add nsw i32 %i, 1
;   %add.1 = add i32 %add, %next
;   %next.1 = add nsw i32 %next, 1
;   %add.2 = add i32 %add.1, %next.1
;   %next.2 = add nsw i32 %next.1, 1
;   %add.3 = add i32 %add.2, %next.2
;   %next.3 = add nsw i32 %next.2, 1
;   %to.go.next = sub i32 %to.go, 4
;   %to.go.more = icmp ne i32 %to.go.next, 0
;   br i1 %to.go.more, label %body, label %unrolled.exit
;
; unrolled.exit:
;   %any.left.over = icmp ne i32 %left.over, 0
;   br i1 %any.left.over, label %epil.preheader, label %end.loopexit
;
; epil.preheader:
;   %i.epil.start = phi i32 [ 0, %body.preheader ], [ %next.3, %unrolled.exit ]
;   %sum.epil.start = phi i32 [ 0, %body.preheader ], [ %add.3, %unrolled.exit ]
;   br label %body.epil
;
; body.epil:
;   %i.epil = phi i32 [ %i.epil.start, %epil.preheader ], [ %next.epil, %body.epil ]
;   %sum.epil = phi i32 [ %sum.epil.start, %epil.preheader ], [ %add.epil, %body.epil ]
;   %add.epil = add i32 %sum.epil, %i.epil
;   %next.epil = add nsw i32 %i.epil, 1
;   %more.epil = icmp slt i32 %next.epil, %n
;   br i1 %more.epil, label %body.epil, label %end.loopexit
;
; end.loopexit:
;   %sum.lcssa.in = phi i32 [ %add.epil, %body.epil ], [ %add.3, %unrolled.exit ]
;   br label %end
;
; end:
;   %sum.lcssa = phi i32 [ %sum.lcssa.in, %end.loopexit ], [ 0, %entry ]
;   ret i32 %sum.lcssa
; }
