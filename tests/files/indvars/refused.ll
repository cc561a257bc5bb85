; The counter may wrap, so it has neither a wider form nor an exact count.
; passes: indvars
; remark: not simplified
; unchanged

define i32 @f(ptr noundef %x, i32 noundef %n) {
entry:
  br label %for.cond
for.cond:
  %i.0 = phi i32 [ 0, %entry ], [ %add, %for.body ]
  %cmp = icmp ule i32 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end
for.body:
  %idxprom = zext i32 %i.0 to i64
  %arrayidx = getelementptr inbounds i32, ptr %x, i64 %idxprom
  store i32 0, ptr %arrayidx
  %add = add i32 %i.0, 2
  br label %for.cond
for.end:
  ret i32 %i.0
}
