; Without its test, the vector loop is wrong where the arrays overlap.
; passes: loop-vectorize<width=2;force>
; remark: forced, although only a test can tell
; verdict: refuted

define void @f(ptr noundef %x, ptr noundef %y, i64 noundef %n) {
entry:
  %cmp.guard = icmp slt i64 0, %n
  br i1 %cmp.guard, label %for.body.preheader, label %for.end
for.body.preheader:
  br label %for.body
for.body:
  %i.0 = phi i64 [ 0, %for.body.preheader ], [ %inc, %for.body ]
  %arrayidx = getelementptr inbounds i32, ptr %x, i64 %i.0
  %0 = load i32, ptr %arrayidx
  %add = add nsw i32 %0, 1
  %arrayidx1 = getelementptr inbounds i32, ptr %y, i64 %i.0
  store i32 %add, ptr %arrayidx1
  %inc = add nsw i64 %i.0, 1
  %cmp = icmp slt i64 %inc, %n
  br i1 %cmp, label %for.body, label %for.end.loopexit
for.end.loopexit:
  br label %for.end
for.end:
  ret void
}
; becomes:
; define void @f(ptr noundef %x, ptr noundef %y, i64 noundef %n) {
; entry:
;   %cmp.guard = icmp slt i64 0, %n
;   br i1 %cmp.guard, label %for.body.preheader, label %for.end
;
; for.body.preheader:
;   %left.over = and i64 %n, 1
;   %vector.trips = sub i64 %n, %left.over
;   %enough = icmp ne i64 %vector.trips, 0
;   br i1 %enough, label %vector.preheader, label %scalar.preheader
;
; vector.preheader:
;   br label %vector.body
;
; vector.body:
;   %to.go = phi i64 [ %vector.trips, %vector.preheader ], [ %to.go.next, %vector.body ]
;   %i.0.first = phi i64 [ 0, %vector.preheader ], [ %i.0.next, %vector.body ]
;   %arrayidx.lane0 = getelementptr inbounds i32, ptr %x, i64 %i.0.first
;   %0 = load <2 x i32>, ptr %arrayidx.lane0, align 4
;   %add.vec = add nsw <2 x i32> %0, splat (i32 1)
;   %arrayidx1.lane0 = getelementptr inbounds i32, ptr %y, i64 %i.0.first
;   store <2 x i32> %add.vec, ptr %arrayidx1.lane0, align 4
;   %i.0.next = add i64 %i.0.first, 2
;   %to.go.next = sub i64 %to.go, 2
;   %to.go.more = icmp ne i64 %to.go.next, 0
;   br i1 %to.go.more, label %vector.body, label %vector.exit
;
; vector.exit:
;   %any.left.over = icmp ne i64 %left.over, 0
;   br i1 %any.left.over, label %scalar.preheader, label %for.end.loopexit
;
; scalar.preheader:
;   %i.0.start = phi i64 [ 0, %for.body.preheader ], [ %i.0.next, %vector.exit ]
;   br label %for.body
;
; for.body:
;   %i.0 = phi i64 [ %i.0.start, %scalar.preheader ], [ %inc, %for.body ]
;   %arrayidx = getelementptr inbounds i32, ptr %x, i64 %i.0
;   %1 = load i32, ptr %arrayidx, align 4
;   %add = add nsw i32 %1, 1
;   %arrayidx1 = getelementptr inbounds i32, ptr %y, i64 %i.0
;   store i32 %add, ptr %arrayidx1, align 4
;   %inc = add nsw i64 %i.0, 1
;   %cmp = icmp slt i64 %inc, %n
;   br i1 %cmp, label %for.body, label %for.end.loopexit
;
; for.end.loopexit:
;   br label %for.end
;
; for.end:
;   ret void
; }
