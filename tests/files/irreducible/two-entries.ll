; Whoever jumps into the middle runs a copy of it.
; passes: fix-irreducible
; remark: made it a loop, by copying 1 block
; run: @f(2) = 1
; run: @f(3) = 9
; verdict: proved

@data = global [16 x i32] [i32 3, i32 -1, i32 4, i32 -1, i32 5, i32 -9, i32 2, i32 6, i32 5, i32 -3, i32 5, i32 0, i32 0, i32 0, i32 0, i32 0], align 16

define i32 @f(i32 noundef %n) {
entry:
  %rem = srem i32 %n, 2
  %tobool = icmp ne i32 %rem, 0
  br i1 %tobool, label %if.then, label %if.end
if.then:
  br label %odd
if.end:
  br label %while.cond
while.cond:
  %n.0 = phi i32 [ %n, %if.end ], [ %dec1, %odd ]
  %s.0 = phi i32 [ 0, %if.end ], [ %add4, %odd ]
  %cmp = icmp sgt i32 %n.0, 0
  br i1 %cmp, label %while.body, label %while.end
while.body:
  %dec = add nsw i32 %n.0, -1
  %idxprom = sext i32 %dec to i64
  %arrayidx = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %idxprom
  %0 = load i32, ptr %arrayidx
  %add = add nsw i32 %s.0, %0
  br label %odd
odd:
  %n.1 = phi i32 [ %n, %if.then ], [ %dec, %while.body ]
  %s.1 = phi i32 [ 0, %if.then ], [ %add, %while.body ]
  %mul = mul nsw i32 2, %s.1
  %dec1 = add nsw i32 %n.1, -1
  %idxprom2 = sext i32 %dec1 to i64
  %arrayidx3 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %idxprom2
  %1 = load i32, ptr %arrayidx3
  %add4 = add nsw i32 %mul, %1
  br label %while.cond
while.end:
  ret i32 %s.0
}
; becomes:
; @data = global [16 x i32] [i32 3, i32 -1, i32 4, i32 -1, i32 5, i32 -9, i32 2, i32 6, i32 5, i32 -3, i32 5, i32 0, i32 0, i32 0, i32 0, i32 0], align 16
;
; define i32 @f(i32 noundef %n) {
; entry:
;   %rem = srem i32 %n, 2
;   %tobool = icmp ne i32 %rem, 0
;   br i1 %tobool, label %if.then, label %if.end
;
; if.then:
;   br label %odd.first
;
; odd.first:
;   %n.1.first = phi i32 [ %n, %if.then ]
;   %s.1.first = phi i32 [ 0, %if.then ]
;   %mul.first = mul nsw i32 2, %s.1.first
;   %dec1.first = add nsw i32 %n.1.first, -1
;   %idxprom2.first = sext i32 %dec1.first to i64
;   %arrayidx3.first = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %idxprom2.first
;   %0 = load i32, ptr %arrayidx3.first, align 4
;   %add4.first = add nsw i32 %mul.first, %0
;   br label %while.cond
;
; if.end:
;   br label %while.cond
;
; while.cond:
;   %n.0 = phi i32 [ %n, %if.end ], [ %dec1, %odd ], [ %dec1.first, %odd.first ]
;   %s.0 = phi i32 [ 0, %if.end ], [ %add4, %odd ], [ %add4.first, %odd.first ]
;   %cmp = icmp sgt i32 %n.0, 0
;   br i1 %cmp, label %while.body, label %while.end
;
; while.body:
;   %dec = add nsw i32 %n.0, -1
;   %idxprom = sext i32 %dec to i64
;   %arrayidx = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %idxprom
;   %1 = load i32, ptr %arrayidx, align 4
;   %add = add nsw i32 %s.0, %1
;   br label %odd
;
; odd:
;   %n.1 = phi i32 [ %dec, %while.body ]
;   %s.1 = phi i32 [ %add, %while.body ]
;   %mul = mul nsw i32 2, %s.1
;   %dec1 = add nsw i32 %n.1, -1
;   %idxprom2 = sext i32 %dec1 to i64
;   %arrayidx3 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %idxprom2
;   %2 = load i32, ptr %arrayidx3, align 4
;   %add4 = add nsw i32 %mul, %2
;   br label %while.cond
;
; while.end:
;   ret i32 %s.0
; }
