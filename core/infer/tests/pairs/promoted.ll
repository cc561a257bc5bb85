; guesses: = %total
; slip: store i32 %total.next => store i32 %total
define void @src(ptr noalias noundef %a, ptr noalias noundef %out, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %v = load i32, ptr %p
  %old = load i32, ptr %out
  %new = add i32 %old, %v
  store i32 %new, ptr %out
  %i.next = add nsw i64 %i, 1
  %more = icmp slt i64 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @tgt(ptr noalias noundef %a, ptr noalias noundef %out, i64 noundef %n) {
entry:
  %first = load i32, ptr %out
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %total = phi i32 [ %first, %entry ], [ %total.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %v = load i32, ptr %p
  %total.next = add i32 %total, %v
  %i.next = add nsw i64 %i, 1
  %more = icmp slt i64 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  store i32 %total.next, ptr %out
  ret void
}
