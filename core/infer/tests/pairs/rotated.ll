; guesses: old(*%i) = %i
; slip: icmp sgt i64 %n, 0 => icmp sge i64 %n, 0
define i32 @src(ptr noundef %a, i64 noundef %n) {
entry:
  %i = alloca i64
  %sum = alloca i32
  store i64 0, ptr %i
  store i32 0, ptr %sum
  br label %test
test:
  %now = load i64, ptr %i
  %more = icmp slt i64 %now, %n
  br i1 %more, label %body, label %done
body:
  %index = load i64, ptr %i
  %p = getelementptr inbounds i32, ptr %a, i64 %index
  %v = load i32, ptr %p
  %old = load i32, ptr %sum
  %new = add i32 %old, %v
  store i32 %new, ptr %sum
  %next = add nsw i64 %index, 1
  store i64 %next, ptr %i
  br label %test
done:
  %result = load i32, ptr %sum
  ret i32 %result
}
define i32 @tgt(ptr noundef %a, i64 noundef %n) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %loop, label %done
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %v = load i32, ptr %p
  %sum.next = add i32 %sum, %v
  %i.next = add nsw i64 %i, 1
  %more = icmp ne i64 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  %result = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  ret i32 %result
}
