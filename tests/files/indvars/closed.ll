; Both sums are computed after the loop. The step that is no constant may be poison, and is frozen.
; passes: indvars
; remark: gave 2 values at its exits a closed form
; run: @f(0, 4) = 7
; run: @f(7, 4) = 28
; verdict: proved

define i32 @f(i32 noundef %n, i32 noundef %c) {
entry:
  br label %for.cond
for.cond:
  %s.0 = phi i32 [ 7, %entry ], [ %add, %for.body ]
  %t.0 = phi i32 [ 0, %entry ], [ %add2, %for.body ]
  %i.0 = phi i32 [ %n, %entry ], [ %sub, %for.body ]
  %cmp = icmp sgt i32 %i.0, 0
  br i1 %cmp, label %for.body, label %for.end
for.body:
  %add = add nsw i32 %s.0, 2
  %add1 = add nsw i32 %c, 1
  %add2 = add nsw i32 %t.0, %add1
  %sub = sub nsw i32 %i.0, 3
  br label %for.cond
for.end:
  %add3 = add nsw i32 %s.0, %t.0
  ret i32 %add3
}
; becomes:
; define i32 @f(i32 noundef %n, i32 noundef %c) {
; entry:
;   %step = add i32 %c, 1
;   br label %for.cond
;
; for.cond:
;   %i.0 = phi i32 [ %n, %entry ], [ %sub, %for.body ]
;   %trips = phi i32 [ 0, %entry ], [ %trips.next, %for.body ]
;   %cmp = icmp sgt i32 %i.0, 0
;   br i1 %cmp, label %for.body, label %for.end
;
; for.body:
;   %sub = sub nsw i32 %i.0, 3
;   %trips.next = add i32 %trips, 1
;   br label %for.cond
;
; for.end:
;   %s.0.last.part = icmp sgt i32 %n, 0
;   %s.0.last.part.1 = add i32 %n, -1
;   %s.0.last.part.2 = udiv i32 %s.0.last.part.1, 3
;   %s.0.last.part.3 = add i32 %s.0.last.part.2, 1
;   %s.0.last.part.4 = select i1 %s.0.last.part, i32 %s.0.last.part.3, i32 0
;   %s.0.last.part.5 = mul i32 %s.0.last.part.4, 2
;   %s.0.last = add i32 %s.0.last.part.5, 7
;   %t.0.last = mul i32 %step, %s.0.last.part.4
;   %add3 = add nsw i32 %s.0.last, %t.0.last
;   ret i32 %add3
; }
