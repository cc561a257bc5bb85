; The loop is rotated, so that the store after it is made only if some trip made one.
; passes: licm
; remark: kept `*@total` in a register
; run: @f(0) = 100
; run: @f(3) = 106
; verdict: proved

@data = global [16 x i32] [i32 3, i32 -1, i32 4, i32 -1, i32 5, i32 -9, i32 2, i32 6, i32 5, i32 -3, i32 5, i32 0, i32 0, i32 0, i32 0, i32 0], align 16
@total = global i32 100

define i32 @f(i32 noundef %n) {
entry:
  br label %for.cond
for.cond:
  %i.0 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i32 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end
for.body:
  %idxprom = sext i32 %i.0 to i64
  %arrayidx = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %idxprom
  %0 = load i32, ptr %arrayidx
  %1 = load i32, ptr @total
  %add = add nsw i32 %1, %0
  store i32 %add, ptr @total
  %inc = add nsw i32 %i.0, 1
  br label %for.cond
for.end:
  %2 = load i32, ptr @total
  ret i32 %2
}
; becomes:
; @data = global [16 x i32] [i32 3, i32 -1, i32 4, i32 -1, i32 5, i32 -9, i32 2, i32 6, i32 5, i32 -3, i32 5, i32 0, i32 0, i32 0, i32 0, i32 0], align 16
; @total = global i32 100
;
; define i32 @f(i32 noundef %n) {
; entry:
;   %cmp.guard = icmp slt i32 0, %n
;   br i1 %cmp.guard, label %for.body.preheader, label %for.end
;
; for.body.preheader:
;   %total.first = load i32, ptr @total, align 4
;   br label %for.body
;
; for.body:
;   %i.0 = phi i32 [ 0, %for.body.preheader ], [ %inc, %for.body ]
;   %total.kept = phi i32 [ %add, %for.body ], [ %total.first, %for.body.preheader ]
;   %idxprom = sext i32 %i.0 to i64
;   %arrayidx = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %idxprom
;   %0 = load i32, ptr %arrayidx, align 4
;   %add = add nsw i32 %total.kept, %0
;   %inc = add nsw i32 %i.0, 1
;   %cmp = icmp slt i32 %inc, %n
;   br i1 %cmp, label %for.body, label %for.end.loopexit
;
; for.end.loopexit:
;   store i32 %add, ptr @total, align 4
;   br label %for.end
;
; for.end:
;   %1 = load i32, ptr @total, align 4
;   ret i32 %1
; }
