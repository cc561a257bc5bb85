; The two pointers may be one, so that is tested.
; passes: loop-unroll-and-jam<count=2>
; remark: `%b` is apart from `%a`, and otherwise the old
; remark: `assume<noalias>` would remove the tests of pointers

define void @f(ptr %a, ptr %b, i64 %n) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 1, %entry ], [ %i.next, %after ]
  %row = mul nsw i64 %i, %n
  %above = sub nsw i64 %row, %n
  br label %inner
inner:
  %j = phi i64 [ 1, %outer ], [ %j.next, %inner ]
  %beside = add nsw i64 %j, 1
  %from.index = add nsw i64 %above, %beside
  %from = getelementptr inbounds i32, ptr %b, i64 %from.index
  %v = load i32, ptr %from
  %to.index = add nsw i64 %row, %j
  %to = getelementptr inbounds i32, ptr %a, i64 %to.index
  store i32 %v, ptr %to
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, %n
  br i1 %j.more, label %inner, label %after
after:
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 7
  br i1 %i.more, label %outer, label %end
end:
  ret void
}

; becomes:
; define void @f(ptr %a, ptr %b, i64 %n) {
; entry:
;   %n.frozen = freeze i64 %n
;   %b.frozen = freeze ptr %b
;   %a.frozen = freeze ptr %a
;   %in.range = icmp sge i64 %n.frozen, 2
;   %in.range.1 = icmp sle i64 %n.frozen, 144115188075855872
;   %b.frozen.address = ptrtoint ptr %b.frozen to i64
;   %a.frozen.address = ptrtoint ptr %a.frozen to i64
;   %reach.part = mul i64 %n.frozen, 28
;   %reach = sub i64 %reach.part, 9
;   %span.part = mul i64 %n.frozen, 48
;   %span = sub i64 %span.part, 10
;   %gap = sub i64 %a.frozen.address, %b.frozen.address
;   %gap.shifted = add i64 %gap, %reach
;   %apart = icmp ugt i64 %gap.shifted, %span
;   %safe = and i1 %in.range, %in.range.1
;   %safe.1 = and i1 %safe, %apart
;   br i1 %safe.1, label %tested, label %fallback
;
; tested:
;   br label %outer
;
; outer:
;   %i = phi i64 [ 1, %tested ], [ %i.next.1, %after ]
;   %row = mul nsw i64 %i, %n.frozen
;   %above = sub nsw i64 %row, %n.frozen
;   %i.next = add nsw i64 %i, 1
;   %row.1 = mul nsw i64 %i.next, %n.frozen
;   %above.1 = sub nsw i64 %row.1, %n.frozen
;   %i.next.1 = add nsw i64 %i.next, 1
;   br label %inner
;
; inner:
;   %j = phi i64 [ 1, %outer ], [ %beside, %inner ]
;   %beside = add nsw i64 %j, 1
;   %from.index = add nsw i64 %above, %beside
;   %from = getelementptr inbounds i32, ptr %b.frozen, i64 %from.index
;   %v = load i32, ptr %from, align 4
;   %to.index = add nsw i64 %row, %j
;   %to = getelementptr inbounds i32, ptr %a.frozen, i64 %to.index
;   store i32 %v, ptr %to, align 4
;   %from.index.1 = add nsw i64 %above.1, %beside
;   %from.1 = getelementptr inbounds i32, ptr %b.frozen, i64 %from.index.1
;   %v.1 = load i32, ptr %from.1, align 4
;   %to.index.1 = add nsw i64 %row.1, %j
;   %to.1 = getelementptr inbounds i32, ptr %a.frozen, i64 %to.index.1
;   store i32 %v.1, ptr %to.1, align 4
;   %j.more.1 = icmp slt i64 %beside, %n.frozen
;   br i1 %j.more.1, label %inner, label %after
;
; after:
;   %i.more.1 = icmp slt i64 %i.next.1, 7
;   br i1 %i.more.1, label %outer, label %tested.end
;
; tested.end:
;   br label %end
;
; fallback:
;   br label %outer.fallback
;
; outer.fallback:
;   %i.fallback = phi i64 [ 1, %fallback ], [ %i.next.fallback, %after.fallback ]
;   %row.fallback = mul nsw i64 %i.fallback, %n.frozen
;   %above.fallback = sub nsw i64 %row.fallback, %n.frozen
;   br label %inner.fallback
;
; inner.fallback:
;   %j.fallback = phi i64 [ 1, %outer.fallback ], [ %j.next.fallback, %inner.fallback ]
;   %beside.fallback = add nsw i64 %j.fallback, 1
;   %from.index.fallback = add nsw i64 %above.fallback, %beside.fallback
;   %from.fallback = getelementptr inbounds i32, ptr %b.frozen, i64 %from.index.fallback
;   %v.fallback = load i32, ptr %from.fallback, align 4
;   %to.index.fallback = add nsw i64 %row.fallback, %j.fallback
;   %to.fallback = getelementptr inbounds i32, ptr %a.frozen, i64 %to.index.fallback
;   store i32 %v.fallback, ptr %to.fallback, align 4
;   %j.next.fallback = add nsw i64 %j.fallback, 1
;   %j.more.fallback = icmp slt i64 %j.next.fallback, %n.frozen
;   br i1 %j.more.fallback, label %inner.fallback, label %after.fallback
;
; after.fallback:
;   %i.next.fallback = add nsw i64 %i.fallback, 1
;   %i.more.fallback = icmp slt i64 %i.next.fallback, 7
;   br i1 %i.more.fallback, label %outer.fallback, label %end
;
; end:
;   ret void
; }
