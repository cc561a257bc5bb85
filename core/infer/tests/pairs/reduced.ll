; guesses: old(%i) = %n − %left
; slip: ptr %cursor, i64 4 => ptr %cursor, i64 8
; slip: %left.next, 0 => %left.next, 1
define i32 @src(ptr noundef %a, i64 noundef %n) {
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
  %more = icmp slt i64 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  %result = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  ret i32 %result
}
define i32 @tgt(ptr noundef %a, i64 noundef %n) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %walk, label %done
walk:
  %cursor = phi ptr [ %a, %entry ], [ %cursor.next, %walk ]
  %left = phi i64 [ %n, %entry ], [ %left.next, %walk ]
  %total = phi i32 [ 0, %entry ], [ %total.next, %walk ]
  %v = load i32, ptr %cursor
  %total.next = add i32 %total, %v
  %cursor.next = getelementptr i8, ptr %cursor, i64 4
  %left.next = add i64 %left, -1
  %more = icmp ne i64 %left.next, 0
  br i1 %more, label %walk, label %done
done:
  %result = phi i32 [ 0, %entry ], [ %total.next, %walk ]
  ret i32 %result
}
