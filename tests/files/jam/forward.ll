; `a[i * n + j] = a[(i - 1) * n + j - 1]`: the dependence goes forward in both loops, whatever `n` is.
; passes: loop-unroll-and-jam<count=3>
; remark: jammed the copies

define void @f(ptr %a, i64 %n) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 1, %entry ], [ %i.next, %after ]
  %row = mul nsw i64 %i, %n
  %above = sub nsw i64 %row, %n
  br label %inner
inner:
  %j = phi i64 [ 1, %outer ], [ %j.next, %inner ]
  %beside = add nsw i64 %j, -1
  %from.index = add nsw i64 %above, %beside
  %from = getelementptr inbounds i32, ptr %a, i64 %from.index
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
; define void @f(ptr %a, i64 %n) {
; entry:
;   %n.frozen = freeze i64 %n
;   %in.range = icmp sge i64 %n.frozen, 2
;   br i1 %in.range, label %tested, label %fallback
;
; tested:
;   br label %outer
;
; outer:
;   %i = phi i64 [ 1, %tested ], [ %i.next.2, %after ]
;   %row = mul nsw i64 %i, %n.frozen
;   %above = sub nsw i64 %row, %n.frozen
;   %i.next = add nsw i64 %i, 1
;   %row.1 = mul nsw i64 %i.next, %n.frozen
;   %above.1 = sub nsw i64 %row.1, %n.frozen
;   %i.next.1 = add nsw i64 %i.next, 1
;   %row.2 = mul nsw i64 %i.next.1, %n.frozen
;   %above.2 = sub nsw i64 %row.2, %n.frozen
;   %i.next.2 = add nsw i64 %i.next.1, 1
;   br label %inner
;
; inner:
;   %j = phi i64 [ 1, %outer ], [ %j.next, %inner ]
;   %beside = add nsw i64 %j, -1
;   %from.index = add nsw i64 %above, %beside
;   %from = getelementptr inbounds i32, ptr %a, i64 %from.index
;   %v = load i32, ptr %from, align 4
;   %to.index = add nsw i64 %row, %j
;   %to = getelementptr inbounds i32, ptr %a, i64 %to.index
;   store i32 %v, ptr %to, align 4
;   %j.next = add nsw i64 %j, 1
;   %from.index.1 = add nsw i64 %above.1, %beside
;   %from.1 = getelementptr inbounds i32, ptr %a, i64 %from.index.1
;   %v.1 = load i32, ptr %from.1, align 4
;   %to.index.1 = add nsw i64 %row.1, %j
;   %to.1 = getelementptr inbounds i32, ptr %a, i64 %to.index.1
;   store i32 %v.1, ptr %to.1, align 4
;   %from.index.2 = add nsw i64 %above.2, %beside
;   %from.2 = getelementptr inbounds i32, ptr %a, i64 %from.index.2
;   %v.2 = load i32, ptr %from.2, align 4
;   %to.index.2 = add nsw i64 %row.2, %j
;   %to.2 = getelementptr inbounds i32, ptr %a, i64 %to.index.2
;   store i32 %v.2, ptr %to.2, align 4
;   %j.more.2 = icmp slt i64 %j.next, %n.frozen
;   br i1 %j.more.2, label %inner, label %after
;
; after:
;   %i.more.2 = icmp slt i64 %i.next.2, 7
;   br i1 %i.more.2, label %outer, label %tested.end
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
;   %beside.fallback = add nsw i64 %j.fallback, -1
;   %from.index.fallback = add nsw i64 %above.fallback, %beside.fallback
;   %from.fallback = getelementptr inbounds i32, ptr %a, i64 %from.index.fallback
;   %v.fallback = load i32, ptr %from.fallback, align 4
;   %to.index.fallback = add nsw i64 %row.fallback, %j.fallback
;   %to.fallback = getelementptr inbounds i32, ptr %a, i64 %to.index.fallback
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
