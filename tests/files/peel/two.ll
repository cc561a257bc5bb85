; Two trips are written out, with their counters folded.
; passes: loop-peel<count=2>
; remark: peeled 2 trips
; run: @f(0) = 0
; run: @f(1) = 3
; run: @f(3) = 13
; verdict: proved

@data = global [16 x i32] [i32 3, i32 -1, i32 4, i32 -1, i32 5, i32 -9, i32 2, i32 6, i32 5, i32 -3, i32 5, i32 0, i32 0, i32 0, i32 0, i32 0], align 16

define i32 @f(i32 noundef %n) {
entry:
  br label %for.cond
for.cond:
  %s.0 = phi i32 [ 0, %entry ], [ %add1, %for.body ]
  %i.0 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i32 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end
for.body:
  %idxprom = sext i32 %i.0 to i64
  %arrayidx = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %idxprom
  %0 = load i32, ptr %arrayidx
  %add = add nsw i32 %i.0, 1
  %mul = mul nsw i32 %0, %add
  %add1 = add nsw i32 %s.0, %mul
  %inc = add nsw i32 %i.0, 1
  br label %for.cond
for.end:
  ret i32 %s.0
}
; becomes:
; @data = global [16 x i32] [i32 3, i32 -1, i32 4, i32 -1, i32 5, i32 -9, i32 2, i32 6, i32 5, i32 -3, i32 5, i32 0, i32 0, i32 0, i32 0, i32 0], align 16
;
; define i32 @f(i32 noundef %n) {
; entry:
;   br label %for.cond.peel1
;
; for.cond.peel1:
;   %cmp.peel1 = icmp slt i32 0, %n
;   br i1 %cmp.peel1, label %for.body.peel1, label %for.end
;
; for.body.peel1:
;   %arrayidx.peel1 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 0
;   %0 = load i32, ptr %arrayidx.peel1, align 4
;   %mul.peel1 = mul nsw i32 %0, 1
;   %add1.peel1 = add nsw i32 0, %mul.peel1
;   br label %for.cond.peel2
;
; for.cond.peel2:
;   %cmp.peel2 = icmp slt i32 1, %n
;   br i1 %cmp.peel2, label %for.body.peel2, label %for.end
;
; for.body.peel2:
;   %arrayidx.peel2 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 1
;   %1 = load i32, ptr %arrayidx.peel2, align 4
;   %mul.peel2 = mul nsw i32 %1, 2
;   %add1.peel2 = add nsw i32 %add1.peel1, %mul.peel2
;   br label %for.cond
;
; for.cond:
;   %s.0 = phi i32 [ %add1.peel2, %for.body.peel2 ], [ %add1, %for.body ]
;   %i.0 = phi i32 [ 2, %for.body.peel2 ], [ %inc, %for.body ]
;   %cmp = icmp slt i32 %i.0, %n
;   br i1 %cmp, label %for.body, label %for.end
;
; for.body:
;   %idxprom = sext i32 %i.0 to i64
;   %arrayidx = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %idxprom
;   %2 = load i32, ptr %arrayidx, align 4
;   %add = add nsw i32 %i.0, 1
;   %mul = mul nsw i32 %2, %add
;   %add1 = add nsw i32 %s.0, %mul
;   %inc = add nsw i32 %i.0, 1
;   br label %for.cond
;
; for.end:
;   %s.0.lcssa = phi i32 [ %s.0, %for.cond ], [ 0, %for.cond.peel1 ], [ %add1.peel1, %for.cond.peel2 ]
;   ret i32 %s.0.lcssa
; }
