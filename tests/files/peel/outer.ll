; Each peeled trip of an outer loop has an inner loop of its own.
; passes: loop-peel<count=2;loop=%for.cond>
; run: @f(2) = 1
; run: @f(4) = 12
; verdict: proved

define i32 @f(i32 noundef %n) {
entry:
  br label %for.cond
for.cond:
  %s.0 = phi i32 [ 0, %entry ], [ %s.1, %for.end ]
  %i.0 = phi i32 [ 0, %entry ], [ %inc5, %for.end ]
  %cmp = icmp slt i32 %i.0, %n
  br i1 %cmp, label %for.cond1, label %for.end6
for.cond1:
  %s.1 = phi i32 [ %s.0, %for.cond ], [ %add, %for.body3 ]
  %j.0 = phi i32 [ 0, %for.cond ], [ %inc, %for.body3 ]
  %cmp2 = icmp sle i32 %j.0, %i.0
  br i1 %cmp2, label %for.body3, label %for.end
for.body3:
  %xor = xor i32 %j.0, %i.0
  %add = add nsw i32 %s.1, %xor
  %inc = add nsw i32 %j.0, 1
  br label %for.cond1
for.end:
  %inc5 = add nsw i32 %i.0, 1
  br label %for.cond
for.end6:
  ret i32 %s.0
}
; becomes:
