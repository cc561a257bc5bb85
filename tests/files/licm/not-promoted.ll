; Another pointer may reach the location, a trip may not store to it, or a callee may look at it.
; passes: licm
; remark: say so with `assume<noalias>`
; remark: some trips may not store to it
; remark: may look at memory, or not return
; unchanged

define void @aliased(ptr noundef %x, ptr noundef %s, i64 noundef %n) {
entry:
  br label %for.cond
for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end
for.body:
  %arrayidx = getelementptr inbounds i32, ptr %x, i64 %i.0
  %0 = load i32, ptr %arrayidx
  %1 = load i32, ptr %s
  %add = add nsw i32 %1, %0
  store i32 %add, ptr %s
  %inc = add nsw i64 %i.0, 1
  br label %for.cond
for.end:
  ret void
}

define void @sometimes(ptr noalias noundef %x, ptr noalias noundef %s, i64 noundef %n) {
entry:
  br label %for.cond
for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %if.end ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end
for.body:
  %arrayidx = getelementptr inbounds i32, ptr %x, i64 %i.0
  %0 = load i32, ptr %arrayidx
  %tobool = icmp ne i32 %0, 0
  br i1 %tobool, label %if.then, label %if.end
if.then:
  %1 = load i32, ptr %s
  %add = add nsw i32 %1, 1
  store i32 %add, ptr %s
  br label %if.end
if.end:
  %inc = add nsw i64 %i.0, 1
  br label %for.cond
for.end:
  ret void
}

define void @seen(ptr noundef %s, i64 noundef %n) {
entry:
  br label %for.cond
for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end
for.body:
  %0 = load i32, ptr %s
  %add = add nsw i32 %0, 1
  store i32 %add, ptr %s
  call void @g()
  %inc = add nsw i64 %i.0, 1
  br label %for.cond
for.end:
  ret void
}

declare void @g()
