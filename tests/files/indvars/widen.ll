; A signed counter has `nsw`, and an unsigned one is stopped by its test before it wraps.
; passes: indvars
; remark: widened `%i.0` to i64
; remark: widened `%u.0` to i64
; run: @f(3) = -6
; verdict: proved

@data = global [16 x i32] [i32 3, i32 -1, i32 4, i32 -1, i32 5, i32 -9, i32 2, i32 6, i32 5, i32 -3, i32 5, i32 0, i32 0, i32 0, i32 0, i32 0], align 16

define i32 @f(i32 noundef %n) {
entry:
  br label %for.cond
for.cond:
  %s.0 = phi i32 [ 0, %entry ], [ %add1, %for.body ]
  %i.0 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i32 %i.0, %n
  br i1 %cmp, label %for.body, label %for.cond2
for.body:
  %add = add nsw i32 %i.0, 1
  %idxprom = sext i32 %add to i64
  %arrayidx = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %idxprom
  %0 = load i32, ptr %arrayidx
  %mul = mul nsw i32 %0, %i.0
  %add1 = add nsw i32 %s.0, %mul
  %inc = add nsw i32 %i.0, 1
  br label %for.cond
for.cond2:
  %s.1 = phi i32 [ %s.0, %for.cond ], [ %xor, %for.body4 ]
  %u.0 = phi i32 [ 0, %for.cond ], [ %inc8, %for.body4 ]
  %cmp3 = icmp ult i32 %u.0, %n
  br i1 %cmp3, label %for.body4, label %for.end9
for.body4:
  %idxprom5 = zext i32 %u.0 to i64
  %arrayidx6 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %idxprom5
  %1 = load i32, ptr %arrayidx6
  %xor = xor i32 %s.1, %1
  %inc8 = add i32 %u.0, 1
  br label %for.cond2
for.end9:
  ret i32 %s.1
}
; becomes:
; @data = global [16 x i32] [i32 3, i32 -1, i32 4, i32 -1, i32 5, i32 -9, i32 2, i32 6, i32 5, i32 -3, i32 5, i32 0, i32 0, i32 0, i32 0, i32 0], align 16
;
; define i32 @f(i32 noundef %n) {
; entry:
;   %n.wide = sext i32 %n to i64
;   br label %for.cond
;
; for.cond:
;   %s.0 = phi i32 [ 0, %entry ], [ %add1, %for.body ]
;   %i.0.wide = phi i64 [ 0, %entry ], [ %inc.wide, %for.body ]
;   %i.0.low = trunc nsw i64 %i.0.wide to i32
;   %cmp = icmp slt i64 %i.0.wide, %n.wide
;   br i1 %cmp, label %for.body, label %for.cond2.loopexit
;
; for.body:
;   %add.wide = add nsw i64 %i.0.wide, 1
;   %arrayidx = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %add.wide
;   %0 = load i32, ptr %arrayidx, align 4
;   %mul = mul nsw i32 %0, %i.0.low
;   %add1 = add nsw i32 %s.0, %mul
;   %inc.wide = add nsw i64 %i.0.wide, 1
;   br label %for.cond
;
; for.cond2.loopexit:
;   %s.1.in = phi i32 [ %s.0, %for.cond ]
;   %n.wide.1 = zext i32 %n to i64
;   br label %for.cond2
;
; for.cond2:
;   %s.1 = phi i32 [ %s.1.in, %for.cond2.loopexit ], [ %xor, %for.body4 ]
;   %u.0.wide = phi i64 [ 0, %for.cond2.loopexit ], [ %inc8.wide, %for.body4 ]
;   %cmp3 = icmp ult i64 %u.0.wide, %n.wide.1
;   br i1 %cmp3, label %for.body4, label %for.end9
;
; for.body4:
;   %arrayidx6 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %u.0.wide
;   %1 = load i32, ptr %arrayidx6, align 4
;   %xor = xor i32 %s.1, %1
;   %inc8.wide = add nsw i64 %u.0.wide, 1
;   br label %for.cond2
;
; for.end9:
;   %s.1.lcssa = phi i32 [ %s.1, %for.cond2 ]
;   ret i32 %s.1.lcssa
; }
