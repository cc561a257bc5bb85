; The inner loop runs a pointer up to an end, as gcc writes it. Both move by one row, so every row has n elements.
; In @ragged the end moves further than the start.
; passes: loop-unroll-and-jam<count=2>
; remark: jammed the copies of `%inner`
; remark: not jammed: the trip count of `%ragged.inner`, `%i + 1`, may differ
; run: @f(3) = 45
; run: @f(2) = 10
@cells = constant [9 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9]
define i32 @f(i64 %n) {
entry:
  %bytes = shl i64 %n, 2
  %first.end = getelementptr i8, ptr @cells, i64 %bytes
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %row = phi ptr [ @cells, %entry ], [ %row.next, %latch ]
  %end = phi ptr [ %first.end, %entry ], [ %end.next, %latch ]
  %total = phi i32 [ 0, %entry ], [ %total.next, %latch ]
  br label %inner
inner:
  %p = phi ptr [ %row, %outer ], [ %p.next, %inner ]
  %sum = phi i32 [ 0, %outer ], [ %sum.next, %inner ]
  %v = load i32, ptr %p
  %sum.next = add i32 %sum, %v
  %p.next = getelementptr i8, ptr %p, i64 4
  %more = icmp ne ptr %p.next, %end
  br i1 %more, label %inner, label %latch
latch:
  %total.next = add i32 %total, %sum.next
  %row.next = getelementptr i8, ptr %row, i64 %bytes
  %end.next = getelementptr i8, ptr %end, i64 %bytes
  %i.next = add i64 %i, 1
  %again = icmp ne i64 %i.next, %n
  br i1 %again, label %outer, label %done
done:
  ret i32 %total.next
}
define void @ragged(ptr %a, i64 %n) {
entry:
  %first.end = getelementptr i8, ptr %a, i64 4
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %row = phi ptr [ %a, %entry ], [ %row.next, %latch ]
  %end = phi ptr [ %first.end, %entry ], [ %end.next, %latch ]
  br label %ragged.inner
ragged.inner:
  %p = phi ptr [ %row, %outer ], [ %p.next, %ragged.inner ]
  %p.next = getelementptr i8, ptr %p, i64 4
  %more = icmp ne ptr %p.next, %end
  br i1 %more, label %ragged.inner, label %latch
latch:
  %row.next = getelementptr i8, ptr %row, i64 4
  %end.next = getelementptr i8, ptr %end, i64 8
  %i.next = add i64 %i, 1
  %again = icmp ne i64 %i.next, %n
  br i1 %again, label %outer, label %done
done:
  ret void
}
; becomes:
; @cells = constant [9 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9]
;
; define i32 @f(i64 %n) {
; entry:
;   %n.frozen = freeze i64 %n
;   %bytes = shl i64 %n.frozen, 2
;   %first.end = getelementptr i8, ptr @cells, i64 %bytes
;   %left.over = and i64 %n.frozen, 1
;   %back.edges = add i64 %n.frozen, -1
;   %too.few = icmp ult i64 %back.edges, 1
;   %unrolled.trips = sub i64 %n.frozen, %left.over
;   br i1 %too.few, label %epil.preheader, label %outer
;
; outer:
;   %i = phi i64 [ 0, %entry ], [ %i.next.1, %latch ]
;   %row = phi ptr [ @cells, %entry ], [ %row.next.1, %latch ]
;   %end = phi ptr [ %first.end, %entry ], [ %end.next.1, %latch ]
;   %total = phi i32 [ 0, %entry ], [ %total.next.1, %latch ]
;   %to.go = phi i64 [ %unrolled.trips, %entry ], [ %to.go.next, %latch ]
;   %row.next = getelementptr i8, ptr %row, i64 %bytes
;   %end.next = getelementptr i8, ptr %end, i64 %bytes
;   %row.next.1 = getelementptr i8, ptr %row.next, i64 %bytes
;   %end.next.1 = getelementptr i8, ptr %end.next, i64 %bytes
;   br label %inner
;
; inner:
;   %p = phi ptr [ %row, %outer ], [ %p.next, %inner ]
;   %sum = phi i32 [ 0, %outer ], [ %sum.next, %inner ]
;   %p.1 = phi ptr [ %row.next, %outer ], [ %p.next.1, %inner ]
;   %sum.1 = phi i32 [ 0, %outer ], [ %sum.next.1, %inner ]
;   %v = load i32, ptr %p, align 4
;   %sum.next = add i32 %sum, %v
;   %p.next = getelementptr i8, ptr %p, i64 4
;   %v.1 = load i32, ptr %p.1, align 4
;   %sum.next.1 = add i32 %sum.1, %v.1
;   %p.next.1 = getelementptr i8, ptr %p.1, i64 4
;   %more.1 = icmp ne ptr %p.next.1, %end.next
;   br i1 %more.1, label %inner, label %latch
;
; latch:
;   %sum.next.lcssa = phi i32 [ %sum.next, %inner ]
;   %sum.next.lcssa.1 = phi i32 [ %sum.next.1, %inner ]
;   %total.next = add i32 %total, %sum.next.lcssa
;   %i.next = add i64 %i, 1
;   %total.next.1 = add i32 %total.next, %sum.next.lcssa.1
;   %i.next.1 = add i64 %i.next, 1
;   %to.go.next = sub i64 %to.go, 2
;   %to.go.more = icmp ne i64 %to.go.next, 0
;   br i1 %to.go.more, label %outer, label %unrolled.exit
;
; unrolled.exit:
;   %any.left.over = icmp ne i64 %left.over, 0
;   br i1 %any.left.over, label %epil.preheader, label %done
;
; epil.preheader:
;   %i.epil.start = phi i64 [ 0, %entry ], [ %i.next.1, %unrolled.exit ]
;   %row.epil.start = phi ptr [ @cells, %entry ], [ %row.next.1, %unrolled.exit ]
;   %end.epil.start = phi ptr [ %first.end, %entry ], [ %end.next.1, %unrolled.exit ]
;   %total.epil.start = phi i32 [ 0, %entry ], [ %total.next.1, %unrolled.exit ]
;   br label %outer.epil
;
; outer.epil:
;   %row.next.epil = getelementptr i8, ptr %row.epil.start, i64 %bytes
;   %end.next.epil = getelementptr i8, ptr %end.epil.start, i64 %bytes
;   br label %inner.epil
;
; inner.epil:
;   %p.epil = phi ptr [ %row.epil.start, %outer.epil ], [ %p.next.epil, %inner.epil ]
;   %sum.epil = phi i32 [ 0, %outer.epil ], [ %sum.next.epil, %inner.epil ]
;   %v.epil = load i32, ptr %p.epil, align 4
;   %sum.next.epil = add i32 %sum.epil, %v.epil
;   %p.next.epil = getelementptr i8, ptr %p.epil, i64 4
;   %more.epil = icmp ne ptr %p.next.epil, %end.epil.start
;   br i1 %more.epil, label %inner.epil, label %latch.epil
;
; latch.epil:
;   %total.next.epil = add i32 %total.epil.start, %sum.next.epil
;   br label %done
;
; done:
;   %total.next.lcssa = phi i32 [ %total.next.epil, %latch.epil ], [ %total.next.1, %unrolled.exit ]
;   ret i32 %total.next.lcssa
; }
;
; define void @ragged(ptr %a, i64 %n) {
; entry:
;   %first.end = getelementptr i8, ptr %a, i64 4
;   br label %outer
;
; outer:
;   %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
;   %row = phi ptr [ %a, %entry ], [ %row.next, %latch ]
;   %end = phi ptr [ %first.end, %entry ], [ %end.next, %latch ]
;   br label %ragged.inner
;
; ragged.inner:
;   %p = phi ptr [ %row, %outer ], [ %p.next, %ragged.inner ]
;   %p.next = getelementptr i8, ptr %p, i64 4
;   %more = icmp ne ptr %p.next, %end
;   br i1 %more, label %ragged.inner, label %latch
;
; latch:
;   %row.next = getelementptr i8, ptr %row, i64 4
;   %end.next = getelementptr i8, ptr %end, i64 8
;   %i.next = add i64 %i, 1
;   %again = icmp ne i64 %i.next, %n
;   br i1 %again, label %outer, label %done
;
; done:
;   ret void
; }
