; The test of `mode` is computed and made before two versions of the loop.
; passes: loop-unswitch
; remark: into 2 versions
; run: @f(3, 2) = 6
; run: @f(3, 1) = 3
; verdict: proved

@data = global [16 x i32] [i32 3, i32 -1, i32 4, i32 -1, i32 5, i32 -9, i32 2, i32 6, i32 5, i32 -3, i32 5, i32 0, i32 0, i32 0, i32 0, i32 0], align 16

define i32 @f(i32 noundef %n, i32 noundef %mode) {
entry:
  br label %for.cond
for.cond:
  %s.0 = phi i32 [ 0, %entry ], [ %s.1, %if.end ]
  %i.0 = phi i32 [ 0, %entry ], [ %inc3, %if.end ]
  %cmp = icmp slt i32 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end
for.body:
  %and = and i32 %mode, 2
  %tobool = icmp ne i32 %and, 0
  br i1 %tobool, label %if.then, label %if.else
if.then:
  %idxprom = sext i32 %i.0 to i64
  %arrayidx = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %idxprom
  %0 = load i32, ptr %arrayidx
  %add = add nsw i32 %s.0, %0
  br label %if.end
if.else:
  %inc = add nsw i32 %s.0, 1
  %idxprom1 = sext i32 %i.0 to i64
  %arrayidx2 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %idxprom1
  store i32 %s.0, ptr %arrayidx2
  br label %if.end
if.end:
  %s.1 = phi i32 [ %add, %if.then ], [ %inc, %if.else ]
  %inc3 = add nsw i32 %i.0, 1
  br label %for.cond
for.end:
  ret i32 %s.0
}
; becomes:
; @data = global [16 x i32] [i32 3, i32 -1, i32 4, i32 -1, i32 5, i32 -9, i32 2, i32 6, i32 5, i32 -3, i32 5, i32 0, i32 0, i32 0, i32 0, i32 0], align 16
;
; define i32 @f(i32 noundef %n, i32 noundef %mode) {
; entry:
;   %and = and i32 %mode, 2
;   %tobool = icmp ne i32 %and, 0
;   br i1 %tobool, label %for.cond.preheader, label %for.cond.us1.preheader
;
; for.cond.preheader:
;   br label %for.cond
;
; for.cond:
;   %s.0 = phi i32 [ 0, %for.cond.preheader ], [ %s.1, %if.end ]
;   %i.0 = phi i32 [ 0, %for.cond.preheader ], [ %inc3, %if.end ]
;   %cmp = icmp slt i32 %i.0, %n
;   br i1 %cmp, label %for.body, label %for.end
;
; for.body:
;   br label %if.then
;
; if.then:
;   %idxprom = sext i32 %i.0 to i64
;   %arrayidx = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %idxprom
;   %0 = load i32, ptr %arrayidx, align 4
;   %add = add nsw i32 %s.0, %0
;   br label %if.end
;
; if.end:
;   %s.1 = phi i32 [ %add, %if.then ]
;   %inc3 = add nsw i32 %i.0, 1
;   br label %for.cond
;
; for.cond.us1.preheader:
;   br label %for.cond.us1
;
; for.cond.us1:
;   %s.0.us1 = phi i32 [ 0, %for.cond.us1.preheader ], [ %s.1.us1, %if.end.us1 ]
;   %i.0.us1 = phi i32 [ 0, %for.cond.us1.preheader ], [ %inc3.us1, %if.end.us1 ]
;   %cmp.us1 = icmp slt i32 %i.0.us1, %n
;   br i1 %cmp.us1, label %for.body.us1, label %for.end
;
; for.body.us1:
;   br label %if.else.us1
;
; if.else.us1:
;   %inc.us1 = add nsw i32 %s.0.us1, 1
;   %idxprom1.us1 = sext i32 %i.0.us1 to i64
;   %arrayidx2.us1 = getelementptr inbounds [16 x i32], ptr @data, i64 0, i64 %idxprom1.us1
;   store i32 %s.0.us1, ptr %arrayidx2.us1, align 4
;   br label %if.end.us1
;
; if.end.us1:
;   %s.1.us1 = phi i32 [ %inc.us1, %if.else.us1 ]
;   %inc3.us1 = add nsw i32 %i.0.us1, 1
;   br label %for.cond.us1
;
; for.end:
;   %s.0.lcssa = phi i32 [ %s.0, %for.cond ], [ %s.0.us1, %for.cond.us1 ]
;   ret i32 %s.0.lcssa
; }
