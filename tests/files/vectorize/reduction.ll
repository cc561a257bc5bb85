; A sum under a condition, and a maximum.
; passes: loop-vectorize
; remark: is a reduction by `add`
; remark: is a reduction by `smax`
; run: @f(3) = 204
; run: @f(8) = 1906
; run: @f(11) = 3706
; verdict: proved

@data = global [16 x i32] [i32 3, i32 -1, i32 4, i32 -1, i32 5, i32 -9, i32 2, i32 6, i32 5, i32 -3, i32 5, i32 0, i32 0, i32 0, i32 0, i32 0], align 16

define i32 @f(i32 noundef %n) {
entry:
  %cmp.guard = icmp slt i32 0, %n
  br i1 %cmp.guard, label %for.body.preheader, label %for.end
for.body.preheader:
  br label %for.body
for.body:
  %sum.0 = phi i32 [ 0, %for.body.preheader ], [ %sum.1.select, %if.end8 ]
  %most.0 = phi i32 [ -99, %for.body.preheader ], [ %most.1, %if.end8 ]
  %i.0 = phi i32 [ 0, %for.body.preheader ], [ %inc, %if.end8 ]
  %idxprom = sext i32 %i.0 to i64
  %arrayidx = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %idxprom
  %0 = load i32, ptr %arrayidx
  %cmp1 = icmp sgt i32 %0, 0
  %add = add nsw i32 %sum.0, %i.0
  %sum.1.select = select i1 %cmp1, i32 %add, i32 %sum.0
  %idxprom2 = sext i32 %i.0 to i64
  %arrayidx3 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %idxprom2
  %1 = load i32, ptr %arrayidx3
  %cmp4 = icmp sgt i32 %1, %most.0
  br i1 %cmp4, label %if.then5, label %if.end8
if.then5:
  %idxprom6 = sext i32 %i.0 to i64
  %arrayidx7 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %idxprom6
  %2 = load i32, ptr %arrayidx7
  br label %if.end8
if.end8:
  %most.1 = phi i32 [ %most.0, %for.body ], [ %2, %if.then5 ]
  %inc = add nsw i32 %i.0, 1
  %cmp = icmp slt i32 %inc, %n
  br i1 %cmp, label %for.body, label %for.end.loopexit
for.end.loopexit:
  %sum.0.lcssa.in = phi i32 [ %sum.1.select, %if.end8 ]
  %most.0.lcssa.in = phi i32 [ %most.1, %if.end8 ]
  br label %for.end
for.end:
  %sum.0.lcssa = phi i32 [ %sum.0.lcssa.in, %for.end.loopexit ], [ 0, %entry ]
  %most.0.lcssa = phi i32 [ %most.0.lcssa.in, %for.end.loopexit ], [ -99, %entry ]
  %mul = mul nsw i32 100, %sum.0.lcssa
  %add9 = add nsw i32 %mul, %most.0.lcssa
  ret i32 %add9
}
; becomes:
; @data = global [16 x i32] [i32 3, i32 -1, i32 4, i32 -1, i32 5, i32 -9, i32 2, i32 6, i32 5, i32 -3, i32 5, i32 0, i32 0, i32 0, i32 0, i32 0], align 16
;
; define i32 @f(i32 noundef %n) {
; entry:
;   %cmp.guard = icmp slt i32 0, %n
;   br i1 %cmp.guard, label %for.body.preheader, label %for.end
;
; for.body.preheader:
;   %left.over = and i32 %n, 3
;   %vector.trips = sub i32 %n, %left.over
;   %enough = icmp ne i32 %vector.trips, 0
;   br i1 %enough, label %vector.preheader, label %scalar.preheader
;
; vector.preheader:
;   %most.0.with0 = insertelement <4 x i32> splat (i32 -2147483648), i32 -99, i32 0
;   br label %vector.body
;
; vector.body:
;   %to.go = phi i32 [ %vector.trips, %vector.preheader ], [ %to.go.next, %vector.body ]
;   %sum.0.vec = phi <4 x i32> [ zeroinitializer, %vector.preheader ], [ %sum.1.select.vec, %vector.body ]
;   %most.0.vec = phi <4 x i32> [ %most.0.with0, %vector.preheader ], [ %most.1.vec, %vector.body ]
;   %i.0.first = phi i32 [ 0, %vector.preheader ], [ %i.0.next, %vector.body ]
;   %i.0.with0 = insertelement <4 x i32> poison, i32 %i.0.first, i32 0
;   %i.0.splat = shufflevector <4 x i32> %i.0.with0, <4 x i32> poison, <4 x i32> zeroinitializer
;   %i.0.vec = add <4 x i32> %i.0.splat, <i32 0, i32 1, i32 2, i32 3>
;   %idxprom.lane0 = sext i32 %i.0.first to i64
;   %arrayidx.lane0 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %idxprom.lane0
;   %0 = load <4 x i32>, ptr %arrayidx.lane0, align 4
;   %cmp1.vec = icmp sgt <4 x i32> %0, zeroinitializer
;   %add.vec = add <4 x i32> %sum.0.vec, %i.0.vec
;   %sum.1.select.vec = select <4 x i1> %cmp1.vec, <4 x i32> %add.vec, <4 x i32> %sum.0.vec
;   %idxprom2.lane0 = sext i32 %i.0.first to i64
;   %arrayidx3.lane0 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %idxprom2.lane0
;   %1 = load <4 x i32>, ptr %arrayidx3.lane0, align 4
;   %most.1.vec = call <4 x i32> @llvm.smax.v4i32(<4 x i32> %most.0.vec, <4 x i32> %1)
;   %i.0.next = add i32 %i.0.first, 4
;   %to.go.next = sub i32 %to.go, 4
;   %to.go.more = icmp ne i32 %to.go.next, 0
;   br i1 %to.go.more, label %vector.body, label %vector.exit
;
; vector.exit:
;   %sum.0.all = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %sum.1.select.vec)
;   %most.0.all = call i32 @llvm.vector.reduce.smax.v4i32(<4 x i32> %most.1.vec)
;   %any.left.over = icmp ne i32 %left.over, 0
;   br i1 %any.left.over, label %scalar.preheader, label %for.end.loopexit
;
; scalar.preheader:
;   %sum.0.start = phi i32 [ 0, %for.body.preheader ], [ %sum.0.all, %vector.exit ]
;   %most.0.start = phi i32 [ -99, %for.body.preheader ], [ %most.0.all, %vector.exit ]
;   %i.0.start = phi i32 [ 0, %for.body.preheader ], [ %i.0.next, %vector.exit ]
;   br label %for.body
;
; for.body:
;   %sum.0 = phi i32 [ %sum.0.start, %scalar.preheader ], [ %sum.1.select, %if.end8 ]
;   %most.0 = phi i32 [ %most.0.start, %scalar.preheader ], [ %most.1, %if.end8 ]
;   %i.0 = phi i32 [ %i.0.start, %scalar.preheader ], [ %inc, %if.end8 ]
;   %idxprom = sext i32 %i.0 to i64
;   %arrayidx = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %idxprom
;   %2 = load i32, ptr %arrayidx, align 4
;   %cmp1 = icmp sgt i32 %2, 0
;   %add = add nsw i32 %sum.0, %i.0
;   %sum.1.select = select i1 %cmp1, i32 %add, i32 %sum.0
;   %idxprom2 = sext i32 %i.0 to i64
;   %arrayidx3 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %idxprom2
;   %3 = load i32, ptr %arrayidx3, align 4
;   %cmp4 = icmp sgt i32 %3, %most.0
;   br i1 %cmp4, label %if.then5, label %if.end8
;
; if.then5:
;   %idxprom6 = sext i32 %i.0 to i64
;   %arrayidx7 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %idxprom6
;   %4 = load i32, ptr %arrayidx7, align 4
;   br label %if.end8
;
; if.end8:
;   %most.1 = phi i32 [ %most.0, %for.body ], [ %4, %if.then5 ]
;   %inc = add nsw i32 %i.0, 1
;   %cmp = icmp slt i32 %inc, %n
;   br i1 %cmp, label %for.body, label %for.end.loopexit
;
; for.end.loopexit:
;   %sum.0.lcssa.in = phi i32 [ %sum.1.select, %if.end8 ], [ %sum.0.all, %vector.exit ]
;   %most.0.lcssa.in = phi i32 [ %most.1, %if.end8 ], [ %most.0.all, %vector.exit ]
;   br label %for.end
;
; for.end:
;   %sum.0.lcssa = phi i32 [ %sum.0.lcssa.in, %for.end.loopexit ], [ 0, %entry ]
;   %most.0.lcssa = phi i32 [ %most.0.lcssa.in, %for.end.loopexit ], [ -99, %entry ]
;   %mul = mul nsw i32 100, %sum.0.lcssa
;   %add9 = add nsw i32 %mul, %most.0.lcssa
;   ret i32 %add9
; }
;
; declare <4 x i32> @llvm.smax.v4i32(<4 x i32>, <4 x i32>) #0
;
; declare i32 @llvm.vector.reduce.add.v4i32(<4 x i32>) #0
;
; declare i32 @llvm.vector.reduce.smax.v4i32(<4 x i32>) #0
;
; attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
