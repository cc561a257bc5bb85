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
; define void @matmul(ptr noundef noalias %c, ptr noundef noalias %a, ptr noundef noalias %b, i64 noundef %n) {
; entry:
;   %test = icmp slt i64 %n, 1
;   br i1 %test, label %exit2, label %preheader
;
; preheader:
;   %offset = shl i64 %n, 2
;   %address = getelementptr i8, ptr %a, i64 %offset
;   br label %loop
;
; loop:
;   %cursor = phi ptr [ %address, %preheader ], [ %cursor.next, %latch2 ]
;   %cursor2 = phi ptr [ %c, %preheader ], [ %cursor2.next, %latch2 ]
;   %cursor3 = phi ptr [ %a, %preheader ], [ %cursor3.next, %latch2 ]
;   %i = phi i64 [ 0, %preheader ], [ %i.next, %latch2 ]
;   %left.over = and i64 %n, 1
;   %back.edges = add i64 %n, -1
;   %too.few = icmp ult i64 %back.edges, 1
;   %unrolled.trips = sub i64 %n, %left.over
;   br i1 %too.few, label %epil.preheader, label %loop2
;
; loop2:
;   %cursor4 = phi ptr [ %b, %loop ], [ %cursor4.next.1, %latch ]
;   %j = phi i64 [ 0, %loop ], [ %j.next.1, %latch ]
;   %to.go = phi i64 [ %unrolled.trips, %loop ], [ %to.go.next, %latch ]
;   %cursor4.next = getelementptr i8, ptr %cursor4, i64 4
;   %cursor4.next.1 = getelementptr i8, ptr %cursor4.next, i64 4
;   br label %loop3
;
; loop3:
;   %cursor5 = phi ptr [ %cursor3, %loop2 ], [ %cursor5.next, %loop3 ]
;   %cursor6 = phi ptr [ %cursor4, %loop2 ], [ %cursor6.next, %loop3 ]
;   %sum = phi i32 [ 0, %loop2 ], [ %sum.next, %loop3 ]
;   %cursor5.1 = phi ptr [ %cursor3, %loop2 ], [ %cursor5.next.1, %loop3 ]
;   %cursor6.1 = phi ptr [ %cursor4.next, %loop2 ], [ %cursor6.next.1, %loop3 ]
;   %sum.1 = phi i32 [ 0, %loop2 ], [ %sum.next.1, %loop3 ]
;   %value = load i32, ptr %cursor5, align 1
;   %value2 = load i32, ptr %cursor6, align 1
;   %mul = mul i32 %value, %value2
;   %sum.next = add i32 %sum, %mul
;   %cursor5.next = getelementptr i8, ptr %cursor5, i64 4
;   %cursor6.next = getelementptr i8, ptr %cursor6, i64 %offset
;   %value.1 = load i32, ptr %cursor5.1, align 1
;   %value2.1 = load i32, ptr %cursor6.1, align 1
;   %mul.1 = mul i32 %value.1, %value2.1
;   %sum.next.1 = add i32 %sum.1, %mul.1
;   %cursor5.next.1 = getelementptr i8, ptr %cursor5.1, i64 4
;   %cursor6.next.1 = getelementptr i8, ptr %cursor6.1, i64 %offset
;   %test2.1 = icmp ne ptr %cursor5.next.1, %cursor
;   br i1 %test2.1, label %loop3, label %latch
;
; latch:
;   %sum.next.lcssa = phi i32 [ %sum.next, %loop3 ]
;   %sum.next.lcssa.1 = phi i32 [ %sum.next.1, %loop3 ]
;   %offset2 = shl i64 %j, 2
;   %address2 = getelementptr i8, ptr %cursor2, i64 %offset2
;   store i32 %sum.next.lcssa, ptr %address2, align 1
;   %j.next = add i64 %j, 1
;   %offset2.1 = shl i64 %j.next, 2
;   %address2.1 = getelementptr i8, ptr %cursor2, i64 %offset2.1
;   store i32 %sum.next.lcssa.1, ptr %address2.1, align 1
;   %j.next.1 = add i64 %j.next, 1
;   %to.go.next = sub i64 %to.go, 2
;   %to.go.more = icmp ne i64 %to.go.next, 0
;   br i1 %to.go.more, label %loop2, label %unrolled.exit
;
; unrolled.exit:
;   %none.left.over = icmp eq i64 %left.over, 0
;   br i1 %none.left.over, label %latch2, label %epil.preheader
;
; epil.preheader:
;   %cursor4.epil.start = phi ptr [ %b, %loop ], [ %cursor4.next.1, %unrolled.exit ]
;   %j.epil.start = phi i64 [ 0, %loop ], [ %j.next.1, %unrolled.exit ]
;   br label %loop2.epil
;
; loop2.epil:
;   %cursor4.next.epil = getelementptr i8, ptr %cursor4.epil.start, i64 4
;   br label %loop3.epil
;
; loop3.epil:
;   %cursor5.epil = phi ptr [ %cursor3, %loop2.epil ], [ %cursor5.next.epil, %loop3.epil ]
;   %cursor6.epil = phi ptr [ %cursor4.epil.start, %loop2.epil ], [ %cursor6.next.epil, %loop3.epil ]
;   %sum.epil = phi i32 [ 0, %loop2.epil ], [ %sum.next.epil, %loop3.epil ]
;   %value.epil = load i32, ptr %cursor5.epil, align 1
;   %value2.epil = load i32, ptr %cursor6.epil, align 1
;   %mul.epil = mul i32 %value.epil, %value2.epil
;   %sum.next.epil = add i32 %sum.epil, %mul.epil
;   %cursor5.next.epil = getelementptr i8, ptr %cursor5.epil, i64 4
;   %cursor6.next.epil = getelementptr i8, ptr %cursor6.epil, i64 %offset
;   %test2.epil = icmp ne ptr %cursor5.next.epil, %cursor
;   br i1 %test2.epil, label %loop3.epil, label %latch.epil
;
; latch.epil:
;   %offset2.epil = shl i64 %j.epil.start, 2
;   %address2.epil = getelementptr i8, ptr %cursor2, i64 %offset2.epil
;   store i32 %sum.next.epil, ptr %address2.epil, align 1
;   br label %latch2
;
; latch2:
;   %j.lcssa = phi i64 [ %j.epil.start, %latch.epil ], [ %j.next, %unrolled.exit ]
;   %i.next = add i64 %i, 1
;   %cursor2.next = getelementptr i8, ptr %cursor2, i64 %offset
;   %cursor3.next = getelementptr i8, ptr %cursor3, i64 %offset
;   %cursor.next = getelementptr i8, ptr %cursor, i64 %offset
;   %test4 = icmp eq i64 %i, %j.lcssa
;   br i1 %test4, label %exit, label %loop
;
; exit:
;   ret void
;
; exit2:
;   ret void
; }
