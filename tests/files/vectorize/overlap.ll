; The arrays may overlap, so their distance is tested, and the old loop is the fall-back.
; passes: loop-vectorize
; remark: it first tests that
; remark: after `assume<noalias>`
; run: @f(0) = 10
; run: @f(1) = 14
; run: @f(4) = 13
; verdict: proved

@data = global [16 x i32] [i32 3, i32 -1, i32 4, i32 -1, i32 5, i32 -9, i32 2, i32 6, i32 5, i32 -3, i32 5, i32 0, i32 0, i32 0, i32 0, i32 0], align 16

define void @add(ptr noundef %x, ptr noundef %y, i64 noundef %n) {
entry:
  %cmp.guard = icmp slt i64 0, %n
  br i1 %cmp.guard, label %for.body.preheader, label %for.end
for.body.preheader:
  br label %for.body
for.body:
  %i.0 = phi i64 [ 0, %for.body.preheader ], [ %inc, %for.body ]
  %arrayidx = getelementptr inbounds i32, ptr %x, i64 %i.0
  %0 = load i32, ptr %arrayidx
  %arrayidx1 = getelementptr inbounds i32, ptr %y, i64 %i.0
  %1 = load i32, ptr %arrayidx1
  %add = add nsw i32 %1, %0
  store i32 %add, ptr %arrayidx1
  %inc = add nsw i64 %i.0, 1
  %cmp = icmp slt i64 %inc, %n
  br i1 %cmp, label %for.body, label %for.end.loopexit
for.end.loopexit:
  br label %for.end
for.end:
  ret void
}

define i32 @f(i64 noundef %gap) {
entry:
  %add.ptr = getelementptr inbounds i32, ptr @data, i64 %gap
  call void @add(ptr noundef @data, ptr noundef %add.ptr, i64 noundef 9)
  %arrayidx = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 8
  %0 = load i32, ptr %arrayidx
  ret i32 %0
}
; becomes:
; @data = global [16 x i32] [i32 3, i32 -1, i32 4, i32 -1, i32 5, i32 -9, i32 2, i32 6, i32 5, i32 -3, i32 5, i32 0, i32 0, i32 0, i32 0, i32 0], align 16
;
; define void @add(ptr noundef %x, ptr noundef %y, i64 noundef %n) {
; entry:
;   %cmp.guard = icmp slt i64 0, %n
;   br i1 %cmp.guard, label %for.body.preheader, label %for.end
;
; for.body.preheader:
;   %left.over = and i64 %n, 3
;   %vector.trips = sub i64 %n, %left.over
;   %enough = icmp ne i64 %vector.trips, 0
;   %safe.part = ptrtoint ptr %y to i64
;   %safe.part.1 = ptrtoint ptr %x to i64
;   %safe.part.2 = add i64 %safe.part, -1
;   %safe.part.3 = sub i64 %safe.part.2, %safe.part.1
;   %safe = icmp uge i64 %safe.part.3, 15
;   %use.vectors = and i1 %enough, %safe
;   br i1 %use.vectors, label %vector.preheader, label %scalar.preheader
;
; vector.preheader:
;   br label %vector.body
;
; vector.body:
;   %to.go = phi i64 [ %vector.trips, %vector.preheader ], [ %to.go.next, %vector.body ]
;   %i.0.first = phi i64 [ 0, %vector.preheader ], [ %i.0.next, %vector.body ]
;   %arrayidx.lane0 = getelementptr inbounds i32, ptr %x, i64 %i.0.first
;   %0 = load <4 x i32>, ptr %arrayidx.lane0, align 4
;   %arrayidx1.lane0 = getelementptr inbounds i32, ptr %y, i64 %i.0.first
;   %1 = load <4 x i32>, ptr %arrayidx1.lane0, align 4
;   %add.vec = add nsw <4 x i32> %1, %0
;   store <4 x i32> %add.vec, ptr %arrayidx1.lane0, align 4
;   %i.0.next = add i64 %i.0.first, 4
;   %to.go.next = sub i64 %to.go, 4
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
;   %2 = load i32, ptr %arrayidx, align 4
;   %arrayidx1 = getelementptr inbounds i32, ptr %y, i64 %i.0
;   %3 = load i32, ptr %arrayidx1, align 4
;   %add = add nsw i32 %3, %2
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
;
; define i32 @f(i64 noundef %gap) {
; entry:
;   %add.ptr = getelementptr inbounds i32, ptr @data, i64 %gap
;   call void @add(ptr noundef @data, ptr noundef %add.ptr, i64 noundef 9)
;   %arrayidx = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 8
;   %0 = load i32, ptr %arrayidx, align 4
;   ret i32 %0
; }
