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
; define i32 @f(i32 noundef %n) {
; entry:
;   br label %for.cond.peel1
;
; for.cond.peel1:
;   %cmp.peel1 = icmp slt i32 0, %n
;   br i1 %cmp.peel1, label %for.cond1.preheader.peel1, label %for.end6
;
; for.cond1.preheader.peel1:
;   br label %for.cond1.peel1
;
; for.cond1.peel1:
;   %s.1.peel1 = phi i32 [ 0, %for.cond1.preheader.peel1 ], [ %add.peel1, %for.body3.peel1 ]
;   %j.0.peel1 = phi i32 [ 0, %for.cond1.preheader.peel1 ], [ %inc.peel1, %for.body3.peel1 ]
;   %cmp2.peel1 = icmp sle i32 %j.0.peel1, 0
;   br i1 %cmp2.peel1, label %for.body3.peel1, label %for.end.peel1
;
; for.body3.peel1:
;   %xor.peel1 = xor i32 %j.0.peel1, 0
;   %add.peel1 = add nsw i32 %s.1.peel1, %xor.peel1
;   %inc.peel1 = add nsw i32 %j.0.peel1, 1
;   br label %for.cond1.peel1
;
; for.end.peel1:
;   %s.1.lcssa.peel1 = phi i32 [ %s.1.peel1, %for.cond1.peel1 ]
;   br label %for.cond.peel2
;
; for.cond.peel2:
;   %cmp.peel2 = icmp slt i32 1, %n
;   br i1 %cmp.peel2, label %for.cond1.preheader.peel2, label %for.end6
;
; for.cond1.preheader.peel2:
;   br label %for.cond1.peel2
;
; for.cond1.peel2:
;   %s.1.peel2 = phi i32 [ %s.1.lcssa.peel1, %for.cond1.preheader.peel2 ], [ %add.peel2, %for.body3.peel2 ]
;   %j.0.peel2 = phi i32 [ 0, %for.cond1.preheader.peel2 ], [ %inc.peel2, %for.body3.peel2 ]
;   %cmp2.peel2 = icmp sle i32 %j.0.peel2, 1
;   br i1 %cmp2.peel2, label %for.body3.peel2, label %for.end.peel2
;
; for.body3.peel2:
;   %xor.peel2 = xor i32 %j.0.peel2, 1
;   %add.peel2 = add nsw i32 %s.1.peel2, %xor.peel2
;   %inc.peel2 = add nsw i32 %j.0.peel2, 1
;   br label %for.cond1.peel2
;
; for.end.peel2:
;   %s.1.lcssa.peel2 = phi i32 [ %s.1.peel2, %for.cond1.peel2 ]
;   br label %for.cond
;
; for.cond:
;   %s.0 = phi i32 [ %s.1.lcssa.peel2, %for.end.peel2 ], [ %s.1.lcssa, %for.end ]
;   %i.0 = phi i32 [ 2, %for.end.peel2 ], [ %inc5, %for.end ]
;   %cmp = icmp slt i32 %i.0, %n
;   br i1 %cmp, label %for.cond1.preheader, label %for.end6
;
; for.cond1.preheader:
;   br label %for.cond1
;
; for.cond1:
;   %s.1 = phi i32 [ %s.0, %for.cond1.preheader ], [ %add, %for.body3 ]
;   %j.0 = phi i32 [ 0, %for.cond1.preheader ], [ %inc, %for.body3 ]
;   %cmp2 = icmp sle i32 %j.0, %i.0
;   br i1 %cmp2, label %for.body3, label %for.end
;
; for.body3:
;   %xor = xor i32 %j.0, %i.0
;   %add = add nsw i32 %s.1, %xor
;   %inc = add nsw i32 %j.0, 1
;   br label %for.cond1
;
; for.end:
;   %s.1.lcssa = phi i32 [ %s.1, %for.cond1 ]
;   %inc5 = add nsw i32 %i.0, 1
;   br label %for.cond
;
; for.end6:
;   %s.0.lcssa = phi i32 [ %s.0, %for.cond ], [ 0, %for.cond.peel1 ], [ %s.1.lcssa.peel1, %for.cond.peel2 ]
;   ret i32 %s.0.lcssa
; }
