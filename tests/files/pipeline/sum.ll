; The queues are memory, so neither the function nor its caller can promise to use none.
; passes: loop-pipeline
; remark: split into 2 stages: `@f.stage1` has `%i`
; run: @f(0) = 0
; run: @f(16) = 1240
; run: @f(40) = 20540

define i32 @f(i32 %n) memory(none) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %add, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %end
body:
  %square = mul i32 %i, %i
  %add = add i32 %sum, %square
  %next = add nsw i32 %i, 1
  br label %test
end:
  ret i32 %sum
}

define i32 @caller() memory(none) {
  %r = call i32 @f(i32 3) memory(none)
  ret i32 %r
}
; becomes:
; @liftlab.queues = internal global [2 x { i64, i64, [16 x i64] }] zeroinitializer, align 8
;
; define i32 @f(i32 %n) {
; entry:
;   br label %round
;
; round:
;   %i.start = phi i32 [ 0, %entry ], [ %i.saved.s1, %round ]
;   %sum.start = phi i32 [ 0, %entry ], [ %sum.saved.s2, %round ]
;   %i.saved.s1 = call i32 @f.stage1(i32 %i.start, i32 %n)
;   %results = call { i32, i32, i32 } @f.stage2(i32 %sum.start)
;   %sum.saved.s2 = extractvalue { i32, i32, i32 } %results, 0
;   %sum.lcssa.last.s2 = extractvalue { i32, i32, i32 } %results, 1
;   %exit.s2 = extractvalue { i32, i32, i32 } %results, 2
;   switch i32 %exit.s2, label %round [
;     i32 1, label %end
;   ]
;
; end:
;   ret i32 %sum.lcssa.last.s2
; }
;
; define i32 @caller() {
; 0:
;   %r = call i32 @f(i32 3)
;   ret i32 %r
; }
;
; define internal void @liftlab.produce(i64 %value, i32 %queue) #0 {
; entry:
;   %counter = getelementptr { i64, i64, [16 x i64] }, ptr @liftlab.queues, i32 %queue, i32 0
;   %count = load i64, ptr %counter, align 8
;   %next = add i64 %count, 1
;   store i64 %next, ptr %counter, align 8
;   %index = and i64 %count, 15
;   %slot = getelementptr { i64, i64, [16 x i64] }, ptr @liftlab.queues, i32 %queue, i32 2, i64 %index
;   store i64 %value, ptr %slot, align 8
;   ret void
; }
;
; define internal i64 @liftlab.consume(i32 %queue) #0 {
; entry:
;   %counter = getelementptr { i64, i64, [16 x i64] }, ptr @liftlab.queues, i32 %queue, i32 1
;   %count = load i64, ptr %counter, align 8
;   %next = add i64 %count, 1
;   store i64 %next, ptr %counter, align 8
;   %index = and i64 %count, 15
;   %slot = getelementptr { i64, i64, [16 x i64] }, ptr @liftlab.queues, i32 %queue, i32 2, i64 %index
;   %value = load i64, ptr %slot, align 8
;   ret i64 %value
; }
;
; define internal i32 @f.stage1(i32 %i.start, i32 %n) {
; entry:
;   br label %test.s1
;
; test.s1:
;   %i.s1 = phi i32 [ %i.start, %entry ], [ %next.s1, %body.s1 ]
;   %room.s1 = phi i32 [ 16, %entry ], [ %room.left.s1, %body.s1 ]
;   %i.s1.sent = freeze i32 %i.s1
;   %tmp0 = zext i32 %i.s1.sent to i64
;   call void @liftlab.produce(i64 %tmp0, i32 0)
;   %more.s1 = icmp slt i32 %i.s1, %n
;   %more.s1.sent = freeze i1 %more.s1
;   %tmp3 = zext i1 %more.s1.sent to i64
;   call void @liftlab.produce(i64 %tmp3, i32 1)
;   br i1 %more.s1, label %body.s1, label %end.taken.s1
;
; body.s1:
;   %next.s1 = add nsw i32 %i.s1, 1
;   %room.left.s1 = sub i32 %room.s1, 1
;   %has.room.s1 = icmp ne i32 %room.left.s1, 0
;   br i1 %has.room.s1, label %test.s1, label %batch.end.s1.leave
;
; end.taken.s1:
;   br label %batch.end.s1.leave
;
; batch.end.s1.leave:
;   %i.saved.s1 = phi i32 [ %next.s1, %body.s1 ], [ poison, %end.taken.s1 ]
;   ret i32 %i.saved.s1
; }
;
; define internal { i32, i32, i32 } @f.stage2(i32 %sum.start) {
; entry:
;   br label %test.s2
;
; test.s2:
;   %sum.s2 = phi i32 [ %sum.start, %entry ], [ %add.s2, %body.s2 ]
;   %room.s2 = phi i32 [ 16, %entry ], [ %room.left.s2, %body.s2 ]
;   %tmp1 = call i64 @liftlab.consume(i32 0)
;   %i.s1.received = trunc i64 %tmp1 to i32
;   %tmp4 = call i64 @liftlab.consume(i32 1)
;   %more.s1.received = trunc i64 %tmp4 to i1
;   br i1 %more.s1.received, label %body.s2, label %end.taken.s2
;
; body.s2:
;   %square.s2 = mul i32 %i.s1.received, %i.s1.received
;   %add.s2 = add i32 %sum.s2, %square.s2
;   %room.left.s2 = sub i32 %room.s2, 1
;   %has.room.s2 = icmp ne i32 %room.left.s2, 0
;   br i1 %has.room.s2, label %test.s2, label %batch.end.s2.leave
;
; end.taken.s2:
;   %sum.lcssa.s2 = phi i32 [ %sum.s2, %test.s2 ]
;   br label %batch.end.s2.leave
;
; batch.end.s2.leave:
;   %sum.saved.s2 = phi i32 [ %add.s2, %body.s2 ], [ poison, %end.taken.s2 ]
;   %sum.lcssa.last.s2 = phi i32 [ poison, %body.s2 ], [ %sum.lcssa.s2, %end.taken.s2 ]
;   %exit.s2 = phi i32 [ 0, %body.s2 ], [ 1, %end.taken.s2 ]
;   %0 = insertvalue { i32, i32, i32 } poison, i32 %sum.saved.s2, 0
;   %1 = insertvalue { i32, i32, i32 } %0, i32 %sum.lcssa.last.s2, 1
;   %2 = insertvalue { i32, i32, i32 } %1, i32 %exit.s2, 2
;   ret { i32, i32, i32 } %2
; }
;
; attributes #0 = { nounwind willreturn }
