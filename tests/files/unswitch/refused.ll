; The loop may change the flag that it tests.
; passes: loop-unswitch
; remark: no branch in it is known to go the same way
; unchanged

define void @f(ptr noundef %x, ptr noundef %flag, i32 noundef %n) {
entry:
  br label %for.cond
for.cond:
  %i.0 = phi i32 [ 0, %entry ], [ %inc, %if.end ]
  %cmp = icmp slt i32 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end
for.body:
  %0 = load i32, ptr %flag
  %tobool = icmp ne i32 %0, 0
  br i1 %tobool, label %if.then, label %if.end
if.then:
  %idxprom = sext i32 %i.0 to i64
  %arrayidx = getelementptr inbounds i32, ptr %x, i64 %idxprom
  store i32 0, ptr %arrayidx
  br label %if.end
if.end:
  %inc = add nsw i32 %i.0, 1
  br label %for.cond
for.end:
  ret void
}
