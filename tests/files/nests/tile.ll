; The last tile of each loop is partial.
; passes: loop-tile<size=8>
; remark: into tiles of 8 by 8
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
  %j.more = icmp slt i64 %j, 60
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
;   %in.range = icmp sle i64 %n, 4611686018427387904
;   br i1 %in.range, label %tested, label %fallback
;
; tested:
;   br label %outer.tile
;
; outer.tile:
;   %i.tile = phi i64 [ 0, %tested ], [ %i.tile.next, %outer.latch.tile ]
;   %i.tile.more = icmp slt i64 %i.tile, %n
;   br i1 %i.tile.more, label %row.tile, label %tested.end
;
; row.tile:
;   br label %inner.tile
;
; inner.tile:
;   %j.tile = phi i64 [ 0, %row.tile ], [ %j.tile.next, %latch.tile ]
;   %j.tile.more = icmp slt i64 %j.tile, 60
;   br i1 %j.tile.more, label %body.tile, label %outer.latch.tile
;
; body.tile:
;   %i.end.bound = add nsw i64 %i.tile, 8
;   %i.end.cmp = icmp slt i64 %i.end.bound, %n
;   %i.end = select i1 %i.end.cmp, i64 %i.end.bound, i64 %n
;   br label %outer
;
; outer:
;   %i = phi i64 [ %i.tile, %body.tile ], [ %i.next, %outer.latch ]
;   %i.more.1 = icmp slt i64 %i, %i.end
;   br i1 %i.more.1, label %row, label %latch.tile
;
; row:
;   %j.end.bound = add nsw i64 %j.tile, 8
;   %j.end.cmp = icmp slt i64 %j.end.bound, 60
;   %j.end = select i1 %j.end.cmp, i64 %j.end.bound, i64 60
;   br label %inner
;
; inner:
;   %j = phi i64 [ %j.tile, %row ], [ %j.next, %body ]
;   %j.more.1 = icmp slt i64 %j, %j.end
;   br i1 %j.more.1, label %body, label %outer.latch
;
; body:
;   %cell = getelementptr inbounds [64 x i64], ptr %a, i64 %i, i64 %j
;   store i64 %i, ptr %cell, align 4
;   %j.next = add nsw i64 %j, 1
;   br label %inner
;
; outer.latch:
;   %i.next = add nsw i64 %i, 1
;   br label %outer
;
; latch.tile:
;   %j.tile.next = add nsw i64 %j.tile, 8
;   br label %inner.tile
;
; outer.latch.tile:
;   %i.tile.next = add nsw i64 %i.tile, 8
;   br label %outer.tile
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
;   %j.more.fallback = icmp slt i64 %j.fallback, 60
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
