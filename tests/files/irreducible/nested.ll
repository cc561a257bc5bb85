; A jump into an inner loop enters two cycles at once.
; passes: fix-irreducible
; run: @f(2) = 0
; run: @f(3) = 14
; verdict: proved

define i32 @f(i32 noundef %n) {
entry:
  %and = and i32 %n, 1
  %tobool = icmp ne i32 %and, 0
  br i1 %tobool, label %if.then, label %if.end
if.then:
  br label %in
if.end:
  br label %for.cond
for.cond:
  %s.0 = phi i32 [ 0, %if.end ], [ %s.1, %for.inc4 ]
  %i.0 = phi i32 [ 0, %if.end ], [ %inc5, %for.inc4 ]
  %cmp = icmp slt i32 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end6
for.body:
  br label %for.cond1
for.cond1:
  %s.1 = phi i32 [ %s.0, %for.body ], [ %xor, %for.inc ]
  %i.1 = phi i32 [ %i.0, %for.body ], [ %i.2, %for.inc ]
  %j.0 = phi i32 [ 0, %for.body ], [ %inc, %for.inc ]
  %cmp2 = icmp slt i32 %j.0, %n
  br i1 %cmp2, label %for.body3, label %for.end
for.body3:
  %add = add nsw i32 %s.1, %j.0
  br label %in
in:
  %s.2 = phi i32 [ 0, %if.then ], [ %add, %for.body3 ]
  %i.2 = phi i32 [ 0, %if.then ], [ %i.1, %for.body3 ]
  %j.1 = phi i32 [ 0, %if.then ], [ %j.0, %for.body3 ]
  %xor = xor i32 %s.2, %i.2
  br label %for.inc
for.inc:
  %inc = add nsw i32 %j.1, 1
  br label %for.cond1
for.end:
  br label %for.inc4
for.inc4:
  %inc5 = add nsw i32 %i.1, 1
  br label %for.cond
for.end6:
  ret i32 %s.0
}
; becomes:
; define i32 @f(i32 noundef %n) {
; entry:
;   %and = and i32 %n, 1
;   %tobool = icmp ne i32 %and, 0
;   br i1 %tobool, label %if.then, label %if.end
;
; if.then:
;   br label %in
;
; if.end:
;   br label %for.cond.first
;
; for.cond.first:
;   %s.0.first = phi i32 [ 0, %if.end ]
;   %i.0.first = phi i32 [ 0, %if.end ]
;   %cmp.first = icmp slt i32 %i.0.first, %n
;   br i1 %cmp.first, label %for.body.first, label %for.end6
;
; for.body.first:
;   br label %for.cond1.first
;
; for.cond1.first:
;   %s.1.first = phi i32 [ %s.0.first.1, %for.body.first.1 ], [ %s.0.first, %for.body.first ]
;   %i.1.first = phi i32 [ %i.0.first.1, %for.body.first.1 ], [ %i.0.first, %for.body.first ]
;   %j.0.first = phi i32 [ 0, %for.body.first.1 ], [ 0, %for.body.first ]
;   %cmp2.first = icmp slt i32 %j.0.first, %n
;   br i1 %cmp2.first, label %for.body3.first, label %for.end.first
;
; for.body3.first:
;   %add.first = add nsw i32 %s.1.first, %j.0.first
;   br label %in
;
; for.end.first:
;   br label %for.inc4.first
;
; for.inc4.first:
;   %inc5.first = add nsw i32 %i.1.first, 1
;   br label %for.cond.first.1
;
; for.cond.first.1:
;   %s.0.first.1 = phi i32 [ %s.1.first, %for.inc4.first ]
;   %i.0.first.1 = phi i32 [ %inc5.first, %for.inc4.first ]
;   %cmp.first.1 = icmp slt i32 %i.0.first.1, %n
;   br i1 %cmp.first.1, label %for.body.first.1, label %for.end6
;
; for.body.first.1:
;   br label %for.cond1.first
;
; for.cond:
;   %s.0 = phi i32 [ %s.1, %for.inc4 ]
;   %i.0 = phi i32 [ %inc5, %for.inc4 ]
;   %cmp = icmp slt i32 %i.0, %n
;   br i1 %cmp, label %for.body, label %for.end6
;
; for.body:
;   br label %for.cond1
;
; for.cond1:
;   %s.1 = phi i32 [ %s.0, %for.body ], [ %xor, %for.inc ]
;   %i.1 = phi i32 [ %i.0, %for.body ], [ %i.2, %for.inc ]
;   %j.0 = phi i32 [ 0, %for.body ], [ %inc, %for.inc ]
;   %cmp2 = icmp slt i32 %j.0, %n
;   br i1 %cmp2, label %for.body3, label %for.end
;
; for.body3:
;   %add = add nsw i32 %s.1, %j.0
;   br label %in
;
; in:
;   %s.2 = phi i32 [ 0, %if.then ], [ %add, %for.body3 ], [ %add.first, %for.body3.first ]
;   %i.2 = phi i32 [ 0, %if.then ], [ %i.1, %for.body3 ], [ %i.1.first, %for.body3.first ]
;   %j.1 = phi i32 [ 0, %if.then ], [ %j.0, %for.body3 ], [ %j.0.first, %for.body3.first ]
;   %xor = xor i32 %s.2, %i.2
;   br label %for.inc
;
; for.inc:
;   %inc = add nsw i32 %j.1, 1
;   br label %for.cond1
;
; for.end:
;   br label %for.inc4
;
; for.inc4:
;   %inc5 = add nsw i32 %i.1, 1
;   br label %for.cond
;
; for.end6:
;   %s.0.merged = phi i32 [ %s.0, %for.cond ], [ %s.0.first, %for.cond.first ], [ %s.0.first.1, %for.cond.first.1 ]
;   ret i32 %s.0.merged
; }
