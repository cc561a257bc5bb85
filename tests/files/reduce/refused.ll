; A square grows by more on each trip, and an extended counter is in step only until it wraps.
; passes: loop-reduce
; remark: it has no product of a counter and a value that it leaves alone
; remark: run `indvars` first
; unchanged

define void @square(ptr noundef %x, i32 noundef %n) {
entry:
  br label %for.cond
for.cond:
  %i.0 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i32 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end
for.body:
  %mul = mul nsw i32 %i.0, %i.0
  %idxprom = sext i32 %i.0 to i64
  %arrayidx = getelementptr inbounds i32, ptr %x, i64 %idxprom
  store i32 %mul, ptr %arrayidx
  %inc = add nsw i32 %i.0, 1
  br label %for.cond
for.end:
  ret void
}

define void @wide(ptr noundef %x, i32 noundef %n, i64 noundef %m) {
entry:
  br label %for.cond
for.cond:
  %i.0 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i32 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end
for.body:
  %conv = sext i32 %i.0 to i64
  %mul = mul nsw i64 %conv, %m
  %idxprom = sext i32 %i.0 to i64
  %arrayidx = getelementptr inbounds i64, ptr %x, i64 %idxprom
  store i64 %mul, ptr %arrayidx, align 8
  %inc = add nsw i32 %i.0, 1
  br label %for.cond
for.end:
  ret void
}
