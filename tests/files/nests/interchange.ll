; A triangle. With more than 64 rows, `j` would leave its row, so that is tested.
; passes: loop-interchange
; remark: moved `%outer` inside `%inner`
; verdict: proved

define void @f(ptr noundef %a, i64 noundef %n) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %outer.latch ]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %row, label %exit
row:
  br label %inner
inner:
  %j = phi i64 [ 0, %row ], [ %j.next, %body ]
  %j.more = icmp sle i64 %j, %i
  br i1 %j.more, label %body, label %outer.latch
body:
  %cell = getelementptr inbounds [64 x i64], ptr %a, i64 %i, i64 %j
  store i64 %i, ptr %cell
  %j.next = add nsw i64 %j, 1
  br label %inner
outer.latch:
  %i.next = add nsw i64 %i, 1
  br label %outer
exit:
  ret void
}

; becomes:
; define void @f(ptr noundef %a, i64 noundef %n) {
; entry:
;   %in.range = icmp sle i64 %n, 64
;   br i1 %in.range, label %tested, label %fallback
;
; tested:
;   br label %inner
;
; inner:
;   %j = phi i64 [ 0, %tested ], [ %j.next, %latch ]
;   %j.more.1 = icmp slt i64 %j, %n
;   br i1 %j.more.1, label %body, label %tested.end
;
; body:
;   br label %outer
;
; outer:
;   %i = phi i64 [ %j, %body ], [ %i.next, %row ]
;   %i.more.1 = icmp slt i64 %i, %n
;   br i1 %i.more.1, label %row, label %latch
;
; row:
;   %cell = getelementptr inbounds [64 x i64], ptr %a, i64 %i, i64 %j
;   store i64 %i, ptr %cell, align 4
;   %i.next = add nsw i64 %i, 1
;   br label %outer
;
; latch:
;   %j.next = add nsw i64 %j, 1
;   br label %inner
;
; tested.end:
;   br label %exit
;
; fallback:
;   br label %outer.fallback
;
; outer.fallback:
;   %i.fallback = phi i64 [ 0, %fallback ], [ %i.next.fallback, %outer.latch.fallback ]
;   %i.more.fallback = icmp slt i64 %i.fallback, %n
;   br i1 %i.more.fallback, label %row.fallback, label %exit
;
; row.fallback:
;   br label %inner.fallback
;
; inner.fallback:
;   %j.fallback = phi i64 [ 0, %row.fallback ], [ %j.next.fallback, %body.fallback ]
;   %j.more.fallback = icmp sle i64 %j.fallback, %i.fallback
;   br i1 %j.more.fallback, label %body.fallback, label %outer.latch.fallback
;
; body.fallback:
;   %cell.fallback = getelementptr inbounds [64 x i64], ptr %a, i64 %i.fallback, i64 %j.fallback
;   store i64 %i.fallback, ptr %cell.fallback, align 4
;   %j.next.fallback = add nsw i64 %j.fallback, 1
;   br label %inner.fallback
;
; outer.latch.fallback:
;   %i.next.fallback = add nsw i64 %i.fallback, 1
;   br label %outer.fallback
;
; exit:
;   ret void
; }
