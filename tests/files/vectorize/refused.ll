; What stands in the way, one function for each.
; passes: loop-vectorize
; remark: a dependence with the distance (2), and vectors would make the later access first; `width=2` would do
; remark: since an address has no constant step
; remark: the call of `@g`
; remark: an early exit
; remark: each trip needs the `%h
; remark: each trip needs the `%s
; remark: allow it with `assume<reassoc>`
; remark: at most 3 trips
; unchanged

define void @near(ptr noundef %x, i64 noundef %n) {
entry:
  %cmp.guard = icmp slt i64 0, %n
  br i1 %cmp.guard, label %for.body.preheader, label %for.end
for.body.preheader:
  br label %for.body
for.body:
  %i.0 = phi i64 [ 0, %for.body.preheader ], [ %inc, %for.body ]
  %arrayidx = getelementptr inbounds i32, ptr %x, i64 %i.0
  %0 = load i32, ptr %arrayidx
  %add = add nsw i64 %i.0, 2
  %arrayidx1 = getelementptr inbounds i32, ptr %x, i64 %add
  store i32 %0, ptr %arrayidx1
  %inc = add nsw i64 %i.0, 1
  %cmp = icmp slt i64 %inc, %n
  br i1 %cmp, label %for.body, label %for.end.loopexit
for.end.loopexit:
  br label %for.end
for.end:
  ret void
}

define void @scattered(ptr noundef %x, ptr noundef %at, i64 noundef %n) {
entry:
  %cmp.guard = icmp slt i64 0, %n
  br i1 %cmp.guard, label %for.body.preheader, label %for.end
for.body.preheader:
  br label %for.body
for.body:
  %i.0 = phi i64 [ 0, %for.body.preheader ], [ %inc, %for.body ]
  %arrayidx = getelementptr inbounds i32, ptr %at, i64 %i.0
  %0 = load i32, ptr %arrayidx
  %idxprom = sext i32 %0 to i64
  %arrayidx1 = getelementptr inbounds i32, ptr %x, i64 %idxprom
  store i32 0, ptr %arrayidx1
  %inc = add nsw i64 %i.0, 1
  %cmp = icmp slt i64 %inc, %n
  br i1 %cmp, label %for.body, label %for.end.loopexit
for.end.loopexit:
  br label %for.end
for.end:
  ret void
}

define void @calls(i64 noundef %n) {
entry:
  %cmp.guard = icmp slt i64 0, %n
  br i1 %cmp.guard, label %for.body.preheader, label %for.end
for.body.preheader:
  br label %for.body
for.body:
  %i.0 = phi i64 [ 0, %for.body.preheader ], [ %inc, %for.body ]
  %call = call i32 @g(i32 noundef 1)
  %inc = add nsw i64 %i.0, 1
  %cmp = icmp slt i64 %inc, %n
  br i1 %cmp, label %for.body, label %for.end.loopexit
for.end.loopexit:
  br label %for.end
for.end:
  ret void
}

define i64 @finds(ptr noundef %x, i64 noundef %n) {
entry:
  %cmp.guard = icmp slt i64 0, %n
  br i1 %cmp.guard, label %land.lhs.true.preheader, label %while.end
land.lhs.true.preheader:
  br label %land.lhs.true
land.lhs.true:
  %i.0 = phi i64 [ 0, %land.lhs.true.preheader ], [ %inc, %while.body ]
  %arrayidx = getelementptr inbounds i32, ptr %x, i64 %i.0
  %0 = load i32, ptr %arrayidx
  %tobool = icmp ne i32 %0, 0
  br i1 %tobool, label %while.body, label %while.end.loopexit
while.body:
  %inc = add nsw i64 %i.0, 1
  %cmp = icmp slt i64 %inc, %n
  br i1 %cmp, label %land.lhs.true, label %while.end.loopexit
while.end.loopexit:
  %i.0.lcssa.in = phi i64 [ %inc, %while.body ], [ %i.0, %land.lhs.true ]
  br label %while.end
while.end:
  %i.0.lcssa = phi i64 [ %i.0.lcssa.in, %while.end.loopexit ], [ 0, %entry ]
  ret i64 %i.0.lcssa
}

define i32 @hashes(ptr noundef %x, i64 noundef %n) {
entry:
  %cmp.guard = icmp slt i64 0, %n
  br i1 %cmp.guard, label %for.body.preheader, label %for.end
for.body.preheader:
  br label %for.body
for.body:
  %h.0 = phi i32 [ 0, %for.body.preheader ], [ %add, %for.body ]
  %i.0 = phi i64 [ 0, %for.body.preheader ], [ %inc, %for.body ]
  %mul = mul nsw i32 %h.0, 3
  %arrayidx = getelementptr inbounds i32, ptr %x, i64 %i.0
  %0 = load i32, ptr %arrayidx
  %add = add nsw i32 %mul, %0
  %inc = add nsw i64 %i.0, 1
  %cmp = icmp slt i64 %inc, %n
  br i1 %cmp, label %for.body, label %for.end.loopexit
for.end.loopexit:
  %h.0.lcssa.in = phi i32 [ %add, %for.body ]
  br label %for.end
for.end:
  %h.0.lcssa = phi i32 [ %h.0.lcssa.in, %for.end.loopexit ], [ 0, %entry ]
  ret i32 %h.0.lcssa
}

define void @sums(ptr noalias noundef %x, i64 noundef %n) {
entry:
  %cmp.guard = icmp slt i64 0, %n
  br i1 %cmp.guard, label %for.body.preheader, label %for.end
for.body.preheader:
  br label %for.body
for.body:
  %s.0 = phi i32 [ 0, %for.body.preheader ], [ %add, %for.body ]
  %i.0 = phi i64 [ 0, %for.body.preheader ], [ %inc, %for.body ]
  %arrayidx = getelementptr inbounds i32, ptr %x, i64 %i.0
  %0 = load i32, ptr %arrayidx
  %add = add nsw i32 %s.0, %0
  %arrayidx1 = getelementptr inbounds i32, ptr %x, i64 %i.0
  store i32 %add, ptr %arrayidx1
  %inc = add nsw i64 %i.0, 1
  %cmp = icmp slt i64 %inc, %n
  br i1 %cmp, label %for.body, label %for.end.loopexit
for.end.loopexit:
  br label %for.end
for.end:
  ret void
}

define float @floats(ptr noundef %x, i64 noundef %n) {
entry:
  %cmp.guard = icmp slt i64 0, %n
  br i1 %cmp.guard, label %for.body.preheader, label %for.end
for.body.preheader:
  br label %for.body
for.body:
  %s.0 = phi float [ 0.000000e+00, %for.body.preheader ], [ %add, %for.body ]
  %i.0 = phi i64 [ 0, %for.body.preheader ], [ %inc, %for.body ]
  %arrayidx = getelementptr inbounds float, ptr %x, i64 %i.0
  %0 = load float, ptr %arrayidx
  %add = fadd float %s.0, %0
  %inc = add nsw i64 %i.0, 1
  %cmp = icmp slt i64 %inc, %n
  br i1 %cmp, label %for.body, label %for.end.loopexit
for.end.loopexit:
  %s.0.lcssa.in = phi float [ %add, %for.body ]
  br label %for.end
for.end:
  %s.0.lcssa = phi float [ %s.0.lcssa.in, %for.end.loopexit ], [ 0.000000e+00, %entry ]
  ret float %s.0.lcssa
}

define void @few(ptr noundef %x) {
entry:
  br label %for.body
for.body:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %arrayidx = getelementptr inbounds i32, ptr %x, i64 %i.0
  store i32 0, ptr %arrayidx
  %inc = add nsw i64 %i.0, 1
  %cmp = icmp slt i64 %inc, 3
  br i1 %cmp, label %for.body, label %for.end
for.end:
  ret void
}

declare i32 @g(i32 noundef)
