; `a[i * n + j] = a[(i - 1) * n + j + 1]`: the dependence goes backward in the inner loop.
; passes: loop-unroll-and-jam<count=2>
; remark: what the store to `%to` writes is read by the load `%v` at the distance (1, -1), and jamming would run the load first
; unchanged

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
  %beside = add nsw i64 %j, 1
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
