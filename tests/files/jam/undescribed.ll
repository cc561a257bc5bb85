; The outermost test uses the last `%j`, so nothing shows how far apart the two cursors are to the checker.
; passes: loop-unroll-and-jam<count=2>
; remark: jammed the copies of `%loop3`

define void @matmul(ptr noundef noalias %c, ptr noundef noalias %a, ptr noundef noalias %b, i64 noundef %n) {
entry:
  %test = icmp slt i64 %n, 1
  br i1 %test, label %exit2, label %preheader

preheader:
  %offset = shl i64 %n, 2
  %address = getelementptr i8, ptr %a, i64 %offset
  br label %loop

loop:
  %cursor = phi ptr [ %address, %preheader ], [ %cursor.next, %latch2 ]
  %cursor2 = phi ptr [ %c, %preheader ], [ %cursor2.next, %latch2 ]
  %cursor3 = phi ptr [ %a, %preheader ], [ %cursor3.next, %latch2 ]
  %i = phi i64 [ 0, %preheader ], [ %i.next, %latch2 ]
  br label %loop2

loop2:
  %cursor4 = phi ptr [ %b, %loop ], [ %cursor4.next, %latch ]
  %j = phi i64 [ 0, %loop ], [ %j.next, %latch ]
  br label %loop3

loop3:
  %cursor5 = phi ptr [ %cursor3, %loop2 ], [ %cursor5.next, %loop3 ]
  %cursor6 = phi ptr [ %cursor4, %loop2 ], [ %cursor6.next, %loop3 ]
  %sum = phi i32 [ 0, %loop2 ], [ %sum.next, %loop3 ]
  %value = load i32, ptr %cursor5, align 1
  %value2 = load i32, ptr %cursor6, align 1
  %mul = mul i32 %value, %value2
  %sum.next = add i32 %sum, %mul
  %cursor5.next = getelementptr i8, ptr %cursor5, i64 4
  %cursor6.next = getelementptr i8, ptr %cursor6, i64 %offset
  %test2 = icmp ne ptr %cursor5.next, %cursor
  br i1 %test2, label %loop3, label %latch

latch:
  %offset2 = shl i64 %j, 2
  %address2 = getelementptr i8, ptr %cursor2, i64 %offset2
  store i32 %sum.next, ptr %address2, align 1
  %j.next = add i64 %j, 1
  %cursor4.next = getelementptr i8, ptr %cursor4, i64 4
  %test3 = icmp eq i64 %n, %j.next
  br i1 %test3, label %latch2, label %loop2

latch2:
  %i.next = add i64 %i, 1
  %cursor2.next = getelementptr i8, ptr %cursor2, i64 %offset
  %cursor3.next = getelementptr i8, ptr %cursor3, i64 %offset
  %cursor.next = getelementptr i8, ptr %cursor, i64 %offset
  %test4 = icmp eq i64 %i, %j
  br i1 %test4, label %exit, label %loop

exit:
  ret void

exit2:
  ret void
}

; becomes:
