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
;   %in.range = icmp sge i64 %n.frozen, 1
;   %in.range.1 = icmp sle i64 %n.frozen, 4611686018427387904
;   %safe = and i1 %in.range, %in.range.1
;   br i1 %safe, label %tested, label %fallback
;
; tested:
;   %left.over = and i64 %n.frozen, 1
;   %back.edges = add i64 %n.frozen, -1
;   %too.few = icmp ult i64 %back.edges, 1
;   %unrolled.trips = sub i64 %n.frozen, %left.over
;   br i1 %too.few, label %epil.preheader, label %unrolled.preheader
;
; unrolled.preheader:
;   br label %outer
;
; outer:
;   %i = phi i64 [ 0, %unrolled.preheader ], [ %i.next.1, %latch ]
;   %row = phi ptr [ @cells, %unrolled.preheader ], [ %row.next.1, %latch ]
;   %end = phi ptr [ %first.end, %unrolled.preheader ], [ %end.next.1, %latch ]
;   %total = phi i32 [ 0, %unrolled.preheader ], [ %total.next.1, %latch ]
;   %to.go = phi i64 [ %unrolled.trips, %unrolled.preheader ], [ %to.go.next, %latch ]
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
;   br i1 %any.left.over, label %epil.preheader, label %tested.end
;
; epil.preheader:
;   %i.epil.start = phi i64 [ 0, %tested ], [ %i.next.1, %unrolled.exit ]
;   %row.epil.start = phi ptr [ @cells, %tested ], [ %row.next.1, %unrolled.exit ]
;   %end.epil.start = phi ptr [ %first.end, %tested ], [ %end.next.1, %unrolled.exit ]
;   %total.epil.start = phi i32 [ 0, %tested ], [ %total.next.1, %unrolled.exit ]
;   br label %outer.epil
;
; outer.epil:
;   %i.epil = phi i64 [ %i.epil.start, %epil.preheader ], [ %i.next.epil, %latch.epil ]
;   %row.epil = phi ptr [ %row.epil.start, %epil.preheader ], [ %row.next.epil, %latch.epil ]
;   %end.epil = phi ptr [ %end.epil.start, %epil.preheader ], [ %end.next.epil, %latch.epil ]
;   %total.epil = phi i32 [ %total.epil.start, %epil.preheader ], [ %total.next.epil, %latch.epil ]
;   %row.next.epil = getelementptr i8, ptr %row.epil, i64 %bytes
;   %end.next.epil = getelementptr i8, ptr %end.epil, i64 %bytes
;   br label %inner.epil
;
; inner.epil:
;   %p.epil = phi ptr [ %row.epil, %outer.epil ], [ %p.next.epil, %inner.epil ]
;   %sum.epil = phi i32 [ 0, %outer.epil ], [ %sum.next.epil, %inner.epil ]
;   %v.epil = load i32, ptr %p.epil, align 4
;   %sum.next.epil = add i32 %sum.epil, %v.epil
;   %p.next.epil = getelementptr i8, ptr %p.epil, i64 4
;   %more.epil = icmp ne ptr %p.next.epil, %end.epil
;   br i1 %more.epil, label %inner.epil, label %latch.epil
;
; latch.epil:
;   %sum.next.lcssa.epil = phi i32 [ %sum.next.epil, %inner.epil ]
;   %total.next.epil = add i32 %total.epil, %sum.next.lcssa.epil
;   %i.next.epil = add i64 %i.epil, 1
;   %again.epil = icmp ne i64 %i.next.epil, %n.frozen
;   br i1 %again.epil, label %outer.epil, label %tested.end
;
; tested.end:
;   %total.next.lcssa.in = phi i32 [ %total.next.epil, %latch.epil ], [ %total.next.1, %unrolled.exit ]
;   br label %done
;
; fallback:
;   br label %outer.fallback
;
; outer.fallback:
;   %i.fallback = phi i64 [ 0, %fallback ], [ %i.next.fallback, %latch.fallback ]
;   %row.fallback = phi ptr [ @cells, %fallback ], [ %row.next.fallback, %latch.fallback ]
;   %end.fallback = phi ptr [ %first.end, %fallback ], [ %end.next.fallback, %latch.fallback ]
;   %total.fallback = phi i32 [ 0, %fallback ], [ %total.next.fallback, %latch.fallback ]
;   br label %inner.fallback
;
; inner.fallback:
;   %p.fallback = phi ptr [ %row.fallback, %outer.fallback ], [ %p.next.fallback, %inner.fallback ]
;   %sum.fallback = phi i32 [ 0, %outer.fallback ], [ %sum.next.fallback, %inner.fallback ]
;   %v.fallback = load i32, ptr %p.fallback, align 4
;   %sum.next.fallback = add i32 %sum.fallback, %v.fallback
;   %p.next.fallback = getelementptr i8, ptr %p.fallback, i64 4
;   %more.fallback = icmp ne ptr %p.next.fallback, %end.fallback
;   br i1 %more.fallback, label %inner.fallback, label %latch.fallback
;
; latch.fallback:
;   %sum.next.lcssa.fallback = phi i32 [ %sum.next.fallback, %inner.fallback ]
;   %total.next.fallback = add i32 %total.fallback, %sum.next.lcssa.fallback
;   %row.next.fallback = getelementptr i8, ptr %row.fallback, i64 %bytes
;   %end.next.fallback = getelementptr i8, ptr %end.fallback, i64 %bytes
;   %i.next.fallback = add i64 %i.fallback, 1
;   %again.fallback = icmp ne i64 %i.next.fallback, %n.frozen
;   br i1 %again.fallback, label %outer.fallback, label %done
;
; done:
;   %total.next.lcssa = phi i32 [ %total.next.lcssa.in, %tested.end ], [ %total.next.fallback, %latch.fallback ]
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
