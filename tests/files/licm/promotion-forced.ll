; The array may hold the total.
; passes: licm<force>
; remark: forced, although
; verdict: refuted

define void @f(ptr noundef %x, ptr noundef %s, i64 noundef %n) {
entry:
  %cmp.guard = icmp slt i64 0, %n
  br i1 %cmp.guard, label %for.body.preheader, label %for.end
for.body.preheader:
  br label %for.body
for.body:
  %i.0 = phi i64 [ 0, %for.body.preheader ], [ %inc, %for.body ]
  %arrayidx = getelementptr inbounds i32, ptr %x, i64 %i.0
  %0 = load i32, ptr %arrayidx
  %1 = load i32, ptr %s
  %add = add nsw i32 %1, %0
  store i32 %add, ptr %s
  %inc = add nsw i64 %i.0, 1
  %cmp = icmp slt i64 %inc, %n
  br i1 %cmp, label %for.body, label %for.end.loopexit
for.end.loopexit:
  br label %for.end
for.end:
  ret void
}
; becomes:
; define void @f(ptr noundef %x, ptr noundef %s, i64 noundef %n) {
; entry:
;   %cmp.guard = icmp slt i64 0, %n
;   br i1 %cmp.guard, label %for.body.preheader, label %for.end
;
; for.body.preheader:
;   %0 = load i32, ptr %s, align 4
;   br label %for.body
;
; for.body:
;   %i.0 = phi i64 [ 0, %for.body.preheader ], [ %inc, %for.body ]
;   %arrayidx = getelementptr inbounds i32, ptr %x, i64 %i.0
;   %1 = load i32, ptr %arrayidx, align 4
;   %add = add nsw i32 %0, %1
;   %inc = add nsw i64 %i.0, 1
;   %cmp = icmp slt i64 %inc, %n
;   br i1 %cmp, label %for.body, label %for.end.loopexit
;
; for.end.loopexit:
;   store i32 %add, ptr %s, align 4
;   br label %for.end
;
; for.end:
;   ret void
; }
