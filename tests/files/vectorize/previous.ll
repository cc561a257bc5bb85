; Each trip uses what the one before it loaded.
; passes: loop-vectorize
; run: @f(8) = 66
; run: @f(9) = 65
; verdict: proved

@data = global [16 x i32] [i32 3, i32 -1, i32 4, i32 -1, i32 5, i32 -9, i32 2, i32 6, i32 5, i32 -3, i32 5, i32 0, i32 0, i32 0, i32 0, i32 0], align 16

define i32 @f(i64 noundef %n) {
entry:
  %cmp.guard = icmp slt i64 0, %n
  br i1 %cmp.guard, label %for.body.preheader, label %for.end
for.body.preheader:
  br label %for.body
for.body:
  %last.0 = phi i32 [ 0, %for.body.preheader ], [ %0, %for.body ]
  %i.0 = phi i64 [ 0, %for.body.preheader ], [ %inc, %for.body ]
  %arrayidx = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %i.0
  %0 = load i32, ptr %arrayidx
  %sub = sub nsw i32 %0, %last.0
  %arrayidx1 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %i.0
  store i32 %sub, ptr %arrayidx1
  %inc = add nsw i64 %i.0, 1
  %cmp = icmp slt i64 %inc, %n
  br i1 %cmp, label %for.body, label %for.end.loopexit
for.end.loopexit:
  %last.0.lcssa.in = phi i32 [ %0, %for.body ]
  br label %for.end
for.end:
  %last.0.lcssa = phi i32 [ %last.0.lcssa.in, %for.end.loopexit ], [ 0, %entry ]
  %arrayidx2 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 4
  %1 = load i32, ptr %arrayidx2
  %mul = mul nsw i32 10, %1
  %add = add nsw i32 %mul, %last.0.lcssa
  ret i32 %add
}
; becomes:
; @data = global [16 x i32] [i32 3, i32 -1, i32 4, i32 -1, i32 5, i32 -9, i32 2, i32 6, i32 5, i32 -3, i32 5, i32 0, i32 0, i32 0, i32 0, i32 0], align 16
;
; define i32 @f(i64 noundef %n) {
; entry:
;   %cmp.guard = icmp slt i64 0, %n
;   br i1 %cmp.guard, label %for.body.preheader, label %for.end
;
; for.body.preheader:
;   %left.over = and i64 %n, 3
;   %vector.trips = sub i64 %n, %left.over
;   %enough = icmp ne i64 %vector.trips, 0
;   br i1 %enough, label %vector.preheader, label %scalar.preheader
;
; vector.preheader:
;   br label %vector.body
;
; vector.body:
;   %to.go = phi i64 [ %vector.trips, %vector.preheader ], [ %to.go.next, %vector.body ]
;   %last.0.first = phi i32 [ 0, %vector.preheader ], [ %1, %vector.body ]
;   %i.0.first = phi i64 [ 0, %vector.preheader ], [ %i.0.next, %vector.body ]
;   %arrayidx.lane0 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %i.0.first
;   %0 = load <4 x i32>, ptr %arrayidx.lane0, align 4
;   %last.0.with3 = insertelement <4 x i32> poison, i32 %last.0.first, i32 3
;   %last.0.vec = shufflevector <4 x i32> %last.0.with3, <4 x i32> %0, <4 x i32> <i32 3, i32 4, i32 5, i32 6>
;   %sub.vec = sub nsw <4 x i32> %0, %last.0.vec
;   %arrayidx1.lane0 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %i.0.first
;   store <4 x i32> %sub.vec, ptr %arrayidx1.lane0, align 4
;   %1 = extractelement <4 x i32> %0, i32 3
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
;   %last.0.start = phi i32 [ 0, %for.body.preheader ], [ %1, %vector.exit ]
;   %i.0.start = phi i64 [ 0, %for.body.preheader ], [ %i.0.next, %vector.exit ]
;   br label %for.body
;
; for.body:
;   %last.0 = phi i32 [ %last.0.start, %scalar.preheader ], [ %2, %for.body ]
;   %i.0 = phi i64 [ %i.0.start, %scalar.preheader ], [ %inc, %for.body ]
;   %arrayidx = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %i.0
;   %2 = load i32, ptr %arrayidx, align 4
;   %sub = sub nsw i32 %2, %last.0
;   %arrayidx1 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %i.0
;   store i32 %sub, ptr %arrayidx1, align 4
;   %inc = add nsw i64 %i.0, 1
;   %cmp = icmp slt i64 %inc, %n
;   br i1 %cmp, label %for.body, label %for.end.loopexit
;
; for.end.loopexit:
;   %last.0.lcssa.in = phi i32 [ %2, %for.body ], [ %1, %vector.exit ]
;   br label %for.end
;
; for.end:
;   %last.0.lcssa = phi i32 [ %last.0.lcssa.in, %for.end.loopexit ], [ 0, %entry ]
;   %arrayidx2 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 4
;   %3 = load i32, ptr %arrayidx2, align 4
;   %mul = mul nsw i32 10, %3
;   %add = add nsw i32 %mul, %last.0.lcssa
;   ret i32 %add
; }
