; Both arms store to one place, so one vector store of a select serves them.
; passes: loop-vectorize
; verdict: proved

define void @f(ptr noalias noundef %x, ptr noalias noundef %y, i64 noundef %n) {
entry:
  %cmp.guard = icmp slt i64 0, %n
  br i1 %cmp.guard, label %for.body.preheader, label %for.end
for.body.preheader:
  br label %for.body
for.body:
  %i.0 = phi i64 [ 0, %for.body.preheader ], [ %inc, %if.end ]
  %arrayidx = getelementptr inbounds i32, ptr %x, i64 %i.0
  %0 = load i32, ptr %arrayidx
  %and = and i32 %0, 1
  %tobool = icmp ne i32 %and, 0
  br i1 %tobool, label %if.then, label %if.else
if.then:
  %arrayidx1 = getelementptr inbounds i32, ptr %y, i64 %i.0
  %1 = load i32, ptr %arrayidx1
  %add = add nsw i32 %1, 1
  store i32 %add, ptr %arrayidx1
  br label %if.end
if.else:
  %arrayidx2 = getelementptr inbounds i32, ptr %y, i64 %i.0
  store i32 0, ptr %arrayidx2
  br label %if.end
if.end:
  %inc = add nsw i64 %i.0, 1
  %cmp = icmp slt i64 %inc, %n
  br i1 %cmp, label %for.body, label %for.end.loopexit
for.end.loopexit:
  br label %for.end
for.end:
  ret void
}
; becomes:
; define void @f(ptr noalias noundef %x, ptr noalias noundef %y, i64 noundef %n) {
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
;   %i.0.first = phi i64 [ 0, %vector.preheader ], [ %i.0.next, %vector.body ]
;   %arrayidx.lane0 = getelementptr inbounds i32, ptr %x, i64 %i.0.first
;   %0 = load <4 x i32>, ptr %arrayidx.lane0, align 4
;   %and.vec = and <4 x i32> %0, splat (i32 1)
;   %tobool.vec = icmp ne <4 x i32> %and.vec, zeroinitializer
;   %arrayidx1.lane0 = getelementptr i32, ptr %y, i64 %i.0.first
;   %1 = load <4 x i32>, ptr %arrayidx1.lane0, align 4
;   %add.vec = add nsw <4 x i32> %1, splat (i32 1)
;   %arrayidx2.lane0 = getelementptr i32, ptr %y, i64 %i.0.first
;   %2 = select <4 x i1> %tobool.vec, <4 x i32> %add.vec, <4 x i32> zeroinitializer
;   store <4 x i32> %2, ptr %arrayidx2.lane0, align 4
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
;   %i.0 = phi i64 [ %i.0.start, %scalar.preheader ], [ %inc, %if.end ]
;   %arrayidx = getelementptr inbounds i32, ptr %x, i64 %i.0
;   %3 = load i32, ptr %arrayidx, align 4
;   %and = and i32 %3, 1
;   %tobool = icmp ne i32 %and, 0
;   br i1 %tobool, label %if.then, label %if.else
;
; if.then:
;   %arrayidx1 = getelementptr inbounds i32, ptr %y, i64 %i.0
;   %4 = load i32, ptr %arrayidx1, align 4
;   %add = add nsw i32 %4, 1
;   store i32 %add, ptr %arrayidx1, align 4
;   br label %if.end
;
; if.else:
;   %arrayidx2 = getelementptr inbounds i32, ptr %y, i64 %i.0
;   store i32 0, ptr %arrayidx2, align 4
;   br label %if.end
;
; if.end:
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
