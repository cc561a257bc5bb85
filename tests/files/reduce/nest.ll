; The products of the inner counter become sums, and then so does that of the outer one.
; passes: loop-reduce
; remark: replaced 1 product by 1 running sum
; run: @f(2, 5) = 8
; verdict: proved

define i32 @f(i32 noundef %n, i32 noundef %m) {
entry:
  br label %for.cond
for.cond:
  %s.0 = phi i32 [ 0, %entry ], [ %s.1, %for.end ]
  %i.0 = phi i32 [ 0, %entry ], [ %inc5, %for.end ]
  %cmp = icmp slt i32 %i.0, %n
  br i1 %cmp, label %for.cond1, label %for.end6
for.cond1:
  %s.1 = phi i32 [ %s.0, %for.cond ], [ %xor, %for.body3 ]
  %j.0 = phi i32 [ 1, %for.cond ], [ %inc, %for.body3 ]
  %cmp2 = icmp slt i32 %j.0, 3
  br i1 %cmp2, label %for.body3, label %for.end
for.body3:
  %mul = mul nsw i32 %i.0, %m
  %add = add nsw i32 %mul, %j.0
  %shl = shl i32 %add, 2
  %xor = xor i32 %s.1, %shl
  %inc = add nsw i32 %j.0, 1
  br label %for.cond1
for.end:
  %inc5 = add nsw i32 %i.0, 1
  br label %for.cond
for.end6:
  ret i32 %s.0
}
; becomes:
; define i32 @f(i32 noundef %n, i32 noundef %m) {
; entry:
;   %shl.start.part.1.step = mul i32 %m, 4
;   br label %for.cond
;
; for.cond:
;   %s.0 = phi i32 [ 0, %entry ], [ %s.1.lcssa, %for.end ]
;   %i.0 = phi i32 [ 0, %entry ], [ %inc5, %for.end ]
;   %shl.start.part.1.sum = phi i32 [ 0, %entry ], [ %shl.start.part.1.next, %for.end ]
;   %cmp = icmp slt i32 %i.0, %n
;   br i1 %cmp, label %for.cond1.preheader, label %for.end6
;
; for.cond1.preheader:
;   %shl.start = add i32 %shl.start.part.1.sum, 4
;   br label %for.cond1
;
; for.cond1:
;   %s.1 = phi i32 [ %s.0, %for.cond1.preheader ], [ %xor, %for.body3 ]
;   %j.0 = phi i32 [ 1, %for.cond1.preheader ], [ %inc, %for.body3 ]
;   %shl.sum = phi i32 [ %shl.start, %for.cond1.preheader ], [ %shl.next, %for.body3 ]
;   %cmp2 = icmp slt i32 %j.0, 3
;   br i1 %cmp2, label %for.body3, label %for.end
;
; for.body3:
;   %xor = xor i32 %s.1, %shl.sum
;   %inc = add nsw i32 %j.0, 1
;   %shl.next = add i32 %shl.sum, 4
;   br label %for.cond1
;
; for.end:
;   %s.1.lcssa = phi i32 [ %s.1, %for.cond1 ]
;   %inc5 = add nsw i32 %i.0, 1
;   %shl.start.part.1.next = add i32 %shl.start.part.1.sum, %shl.start.part.1.step
;   br label %for.cond
;
; for.end6:
;   %s.0.lcssa = phi i32 [ %s.0, %for.cond ]
;   ret i32 %s.0.lcssa
; }
