; A store that some trips leave out is made lane by lane. The other lanes divide by one.
; passes: loop-vectorize<width=2>
; remark: each lane makes 1 memory operation by itself
; run: @f(5) = 11
; verdict: proved

@data = global [16 x i32] [i32 3, i32 -1, i32 4, i32 -1, i32 5, i32 -9, i32 2, i32 6, i32 5, i32 -3, i32 5, i32 0, i32 0, i32 0, i32 0, i32 0], align 16

define i32 @f(i64 noundef %n) {
entry:
  %cmp.guard = icmp slt i64 0, %n
  br i1 %cmp.guard, label %for.body.preheader, label %for.end
for.body.preheader:
  br label %for.body
for.body:
  %i.0 = phi i64 [ 0, %for.body.preheader ], [ %inc, %if.end ]
  %arrayidx = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %i.0
  %0 = load i32, ptr %arrayidx
  %add = add nsw i32 %0, 1
  %tobool = icmp ne i32 %add, 0
  br i1 %tobool, label %if.then, label %if.end
if.then:
  %arrayidx1 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %i.0
  %1 = load i32, ptr %arrayidx1
  %add2 = add nsw i32 %1, 1
  %div = sdiv i32 60, %add2
  %arrayidx3 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %i.0
  store i32 %div, ptr %arrayidx3
  br label %if.end
if.end:
  %inc = add nsw i64 %i.0, 1
  %cmp = icmp slt i64 %inc, %n
  br i1 %cmp, label %for.body, label %for.end.loopexit
for.end.loopexit:
  br label %for.end
for.end:
  %arrayidx4 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 2
  %2 = load i32, ptr %arrayidx4
  %arrayidx5 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 3
  %3 = load i32, ptr %arrayidx5
  %add6 = add nsw i32 %2, %3
  ret i32 %add6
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
;   %left.over = and i64 %n, 1
;   %vector.trips = sub i64 %n, %left.over
;   %enough = icmp ne i64 %vector.trips, 0
;   br i1 %enough, label %vector.preheader, label %scalar.preheader
;
; vector.preheader:
;   br label %vector.body
;
; vector.body:
;   %to.go = phi i64 [ %vector.trips, %vector.preheader ], [ %to.go.next, %lane1.end ]
;   %i.0.first = phi i64 [ 0, %vector.preheader ], [ %i.0.next, %lane1.end ]
;   %i.0.lane1 = add i64 %i.0.first, 1
;   %arrayidx.lane0 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %i.0.first
;   %0 = load <2 x i32>, ptr %arrayidx.lane0, align 4
;   %add.vec = add nsw <2 x i32> %0, splat (i32 1)
;   %tobool.vec = icmp ne <2 x i32> %add.vec, zeroinitializer
;   %arrayidx1.lane0 = getelementptr [16 x i32], ptr @data, i64 0, i64 %i.0.first
;   %1 = load <2 x i32>, ptr %arrayidx1.lane0, align 4
;   %add2.vec = add nsw <2 x i32> %1, splat (i32 1)
;   %div.divisor = select <2 x i1> %tobool.vec, <2 x i32> %add2.vec, <2 x i32> splat (i32 1)
;   %div.vec = sdiv <2 x i32> splat (i32 60), %div.divisor
;   %arrayidx3.lane0 = getelementptr [16 x i32], ptr @data, i64 0, i64 %i.0.first
;   %arrayidx3.lane1 = getelementptr [16 x i32], ptr @data, i64 0, i64 %i.0.lane1
;   %div.lane0 = extractelement <2 x i32> %div.vec, i32 0
;   %div.lane1 = extractelement <2 x i32> %div.vec, i32 1
;   %if.then.lane0 = extractelement <2 x i1> %tobool.vec, i32 0
;   br i1 %if.then.lane0, label %lane0.if, label %lane0.end
;
; lane0.if:
;   store i32 %div.lane0, ptr %arrayidx3.lane0, align 4
;   br label %lane0.end
;
; lane0.end:
;   %if.then.lane1 = extractelement <2 x i1> %tobool.vec, i32 1
;   br i1 %if.then.lane1, label %lane1.if, label %lane1.end
;
; lane1.if:
;   store i32 %div.lane1, ptr %arrayidx3.lane1, align 4
;   br label %lane1.end
;
; lane1.end:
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
;   %i.0 = phi i64 [ %i.0.start, %scalar.preheader ], [ %inc, %if.end ]
;   %arrayidx = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %i.0
;   %2 = load i32, ptr %arrayidx, align 4
;   %add = add nsw i32 %2, 1
;   %tobool = icmp ne i32 %add, 0
;   br i1 %tobool, label %if.then, label %if.end
;
; if.then:
;   %arrayidx1 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %i.0
;   %3 = load i32, ptr %arrayidx1, align 4
;   %add2 = add nsw i32 %3, 1
;   %div = sdiv i32 60, %add2
;   %arrayidx3 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %i.0
;   store i32 %div, ptr %arrayidx3, align 4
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
;   %arrayidx4 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 2
;   %4 = load i32, ptr %arrayidx4, align 4
;   %arrayidx5 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 3
;   %5 = load i32, ptr %arrayidx5, align 4
;   %add6 = add nsw i32 %4, %5
;   ret i32 %add6
; }
