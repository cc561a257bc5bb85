; An unsigned counter runs down and might wrap, and bytes are widened to words.
; passes: loop-vectorize<width=2>
; remark: does not wrap
; verdict: proved

define void @f(ptr noalias noundef %to, ptr noalias noundef %from, i32 noundef %n, i32 noundef %last) {
entry:
  %cmp.guard = icmp ne i32 %n, %last
  br i1 %cmp.guard, label %for.body.preheader, label %for.end
for.body.preheader:
  br label %for.body
for.body:
  %i.0 = phi i32 [ %n, %for.body.preheader ], [ %dec, %for.body ]
  %idxprom = zext i32 %i.0 to i64
  %arrayidx = getelementptr inbounds i8, ptr %from, i64 %idxprom
  %0 = load i8, ptr %arrayidx, align 1
  %conv = zext i8 %0 to i32
  %idxprom1 = zext i32 %i.0 to i64
  %arrayidx2 = getelementptr inbounds i32, ptr %to, i64 %idxprom1
  store i32 %conv, ptr %arrayidx2
  %dec = add i32 %i.0, -1
  %cmp = icmp ne i32 %dec, %last
  br i1 %cmp, label %for.body, label %for.end.loopexit
for.end.loopexit:
  br label %for.end
for.end:
  ret void
}
; becomes:
; define void @f(ptr noalias noundef %to, ptr noalias noundef %from, i32 noundef %n, i32 noundef %last) {
; entry:
;   %cmp.guard = icmp ne i32 %n, %last
;   br i1 %cmp.guard, label %for.body.preheader, label %for.end
;
; for.body.preheader:
;   %trips = sub i32 %n, %last
;   %left.over = and i32 %trips, 1
;   %vector.trips = sub i32 %trips, %left.over
;   %enough = icmp ne i32 %vector.trips, 0
;   %safe.part = add i32 %vector.trips, -1
;   %safe = icmp ule i32 %safe.part, %n
;   %use.vectors = and i1 %enough, %safe
;   br i1 %use.vectors, label %vector.preheader, label %scalar.preheader
;
; vector.preheader:
;   br label %vector.body
;
; vector.body:
;   %to.go = phi i32 [ %vector.trips, %vector.preheader ], [ %to.go.next, %vector.body ]
;   %i.0.first = phi i32 [ %n, %vector.preheader ], [ %i.0.next, %vector.body ]
;   %idxprom.lane0 = zext i32 %i.0.first to i64
;   %arrayidx.lane0 = getelementptr inbounds i8, ptr %from, i64 %idxprom.lane0
;   %arrayidx.lowest = getelementptr i8, ptr %arrayidx.lane0, i32 -1
;   %0 = load <2 x i8>, ptr %arrayidx.lowest, align 1
;   %1 = shufflevector <2 x i8> %0, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
;   %conv.vec = zext <2 x i8> %1 to <2 x i32>
;   %idxprom1.lane0 = zext i32 %i.0.first to i64
;   %arrayidx2.lane0 = getelementptr inbounds i32, ptr %to, i64 %idxprom1.lane0
;   %arrayidx2.lowest = getelementptr i32, ptr %arrayidx2.lane0, i32 -1
;   %conv.reversed = shufflevector <2 x i32> %conv.vec, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
;   store <2 x i32> %conv.reversed, ptr %arrayidx2.lowest, align 4
;   %i.0.next = add i32 %i.0.first, -2
;   %to.go.next = sub i32 %to.go, 2
;   %to.go.more = icmp ne i32 %to.go.next, 0
;   br i1 %to.go.more, label %vector.body, label %vector.exit
;
; vector.exit:
;   %any.left.over = icmp ne i32 %left.over, 0
;   br i1 %any.left.over, label %scalar.preheader, label %for.end.loopexit
;
; scalar.preheader:
;   %i.0.start = phi i32 [ %n, %for.body.preheader ], [ %i.0.next, %vector.exit ]
;   br label %for.body
;
; for.body:
;   %i.0 = phi i32 [ %i.0.start, %scalar.preheader ], [ %dec, %for.body ]
;   %idxprom = zext i32 %i.0 to i64
;   %arrayidx = getelementptr inbounds i8, ptr %from, i64 %idxprom
;   %2 = load i8, ptr %arrayidx, align 1
;   %conv = zext i8 %2 to i32
;   %idxprom1 = zext i32 %i.0 to i64
;   %arrayidx2 = getelementptr inbounds i32, ptr %to, i64 %idxprom1
;   store i32 %conv, ptr %arrayidx2, align 4
;   %dec = add i32 %i.0, -1
;   %cmp = icmp ne i32 %dec, %last
;   br i1 %cmp, label %for.body, label %for.end.loopexit
;
; for.end.loopexit:
;   br label %for.end
;
; for.end:
;   ret void
; }
