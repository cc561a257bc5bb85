; A value of 100 bits travels in two pieces, and only on the trips that compute it.
; passes: loop-pipeline<stages=3>
; remark: split into
; run: @f(37) = 1332

define i32 @f(i100 %n) {
entry:
  br label %loop
loop:
  %i = phi i100 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i100 [ 0, %entry ], [ %merged, %latch ]
  %odd = trunc i100 %i to i1
  br i1 %odd, label %latch, label %even
even:
  %high = mul i100 %i, 1180591620717411303424
  %low = udiv i100 %high, 295147905179352825856
  %add = add i100 %sum, %low
  br label %latch
latch:
  %merged = phi i100 [ %sum, %loop ], [ %add, %even ]
  %next = add i100 %i, 1
  %more = icmp ult i100 %next, %n
  br i1 %more, label %loop, label %end
end:
  %short = trunc i100 %merged to i32
  %result = sub i32 %short, 36
  ret i32 %result
}
; becomes:
; @liftlab.queues = internal global [8 x { i64, i64, [16 x i64] }] zeroinitializer, align 8
;
; define i32 @f(i100 %n) {
; entry:
;   br label %round
;
; round:
;   %i.start = phi i100 [ 0, %entry ], [ %i.saved.s1, %round ]
;   %sum.start = phi i100 [ 0, %entry ], [ %sum.saved.s3, %round ]
;   %i.saved.s1 = call i100 @f.stage1(i100 %i.start, i100 %n)
;   call void @f.stage2()
;   %results = call { i100, i100, i32 } @f.stage3(i100 %sum.start)
;   %sum.saved.s3 = extractvalue { i100, i100, i32 } %results, 0
;   %merged.lcssa.last.s3 = extractvalue { i100, i100, i32 } %results, 1
;   %exit.s3 = extractvalue { i100, i100, i32 } %results, 2
;   switch i32 %exit.s3, label %round [
;     i32 1, label %end
;   ]
;
; end:
;   %short = trunc i100 %merged.lcssa.last.s3 to i32
;   %result = sub i32 %short, 36
;   ret i32 %result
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
; define internal i100 @f.stage1(i100 %i.start, i100 %n) {
; entry:
;   br label %loop.s1
;
; loop.s1:
;   %i.s1 = phi i100 [ %i.start, %entry ], [ %next.s1, %pause.s1 ]
;   %room.s1 = phi i32 [ 16, %entry ], [ %room.left.s1, %pause.s1 ]
;   %i.s1.sent = freeze i100 %i.s1
;   %tmp0 = trunc i100 %i.s1.sent to i64
;   call void @liftlab.produce(i64 %tmp0, i32 0)
;   %tmp1 = lshr i100 %i.s1.sent, 64
;   %tmp2 = trunc i100 %tmp1 to i64
;   call void @liftlab.produce(i64 %tmp2, i32 1)
;   %odd.s1 = trunc i100 %i.s1 to i1
;   %odd.s1.sent.1 = freeze i1 %odd.s1
;   %tmp15 = zext i1 %odd.s1.sent.1 to i64
;   call void @liftlab.produce(i64 %tmp15, i32 4)
;   %odd.s1.sent = freeze i1 %odd.s1
;   %tmp9 = zext i1 %odd.s1.sent to i64
;   call void @liftlab.produce(i64 %tmp9, i32 2)
;   br i1 %odd.s1, label %latch.s1, label %even.s1
;
; even.s1:
;   br label %latch.s1
;
; latch.s1:
;   %next.s1 = add i100 %i.s1, 1
;   %more.s1 = icmp ult i100 %next.s1, %n
;   %more.s1.sent.1 = freeze i1 %more.s1
;   %tmp27 = zext i1 %more.s1.sent.1 to i64
;   call void @liftlab.produce(i64 %tmp27, i32 7)
;   %more.s1.sent = freeze i1 %more.s1
;   %tmp12 = zext i1 %more.s1.sent to i64
;   call void @liftlab.produce(i64 %tmp12, i32 3)
;   br i1 %more.s1, label %pause.s1, label %end.taken.s1
;
; pause.s1:
;   %room.left.s1 = sub i32 %room.s1, 1
;   %has.room.s1 = icmp ne i32 %room.left.s1, 0
;   br i1 %has.room.s1, label %loop.s1, label %batch.end.s1.leave
;
; end.taken.s1:
;   br label %batch.end.s1.leave
;
; batch.end.s1.leave:
;   %i.saved.s1 = phi i100 [ %next.s1, %pause.s1 ], [ poison, %end.taken.s1 ]
;   ret i100 %i.saved.s1
; }
;
; define internal void @f.stage2() {
; entry:
;   br label %loop.s2
;
; loop.s2:
;   %room.s2 = phi i32 [ 16, %entry ], [ %room.left.s2, %pause.s2 ]
;   %tmp3 = call i64 @liftlab.consume(i32 0)
;   %tmp4 = zext i64 %tmp3 to i100
;   %tmp5 = call i64 @liftlab.consume(i32 1)
;   %tmp6 = zext i64 %tmp5 to i100
;   %tmp7 = shl i100 %tmp6, 64
;   %i.s1.received = or i100 %tmp4, %tmp7
;   %tmp10 = call i64 @liftlab.consume(i32 2)
;   %odd.s1.received = trunc i64 %tmp10 to i1
;   br i1 %odd.s1.received, label %latch.s2, label %even.s2
;
; even.s2:
;   %high.s2 = mul i100 %i.s1.received, 1180591620717411303424
;   %high.s2.sent = freeze i100 %high.s2
;   %tmp18 = trunc i100 %high.s2.sent to i64
;   call void @liftlab.produce(i64 %tmp18, i32 5)
;   %tmp19 = lshr i100 %high.s2.sent, 64
;   %tmp20 = trunc i100 %tmp19 to i64
;   call void @liftlab.produce(i64 %tmp20, i32 6)
;   br label %latch.s2
;
; latch.s2:
;   %tmp13 = call i64 @liftlab.consume(i32 3)
;   %more.s1.received = trunc i64 %tmp13 to i1
;   br i1 %more.s1.received, label %pause.s2, label %end.taken.s2
;
; pause.s2:
;   %room.left.s2 = sub i32 %room.s2, 1
;   %has.room.s2 = icmp ne i32 %room.left.s2, 0
;   br i1 %has.room.s2, label %loop.s2, label %batch.end.s2.leave
;
; end.taken.s2:
;   br label %batch.end.s2.leave
;
; batch.end.s2.leave:
;   ret void
; }
;
; define internal { i100, i100, i32 } @f.stage3(i100 %sum.start) {
; entry:
;   br label %loop.s3
;
; loop.s3:
;   %sum.s3 = phi i100 [ %sum.start, %entry ], [ %merged.s3, %pause.s3 ]
;   %room.s3 = phi i32 [ 16, %entry ], [ %room.left.s3, %pause.s3 ]
;   %tmp16 = call i64 @liftlab.consume(i32 4)
;   %odd.s1.received.1 = trunc i64 %tmp16 to i1
;   br i1 %odd.s1.received.1, label %latch.s3, label %even.s3
;
; even.s3:
;   %tmp21 = call i64 @liftlab.consume(i32 5)
;   %tmp22 = zext i64 %tmp21 to i100
;   %tmp23 = call i64 @liftlab.consume(i32 6)
;   %tmp24 = zext i64 %tmp23 to i100
;   %tmp25 = shl i100 %tmp24, 64
;   %high.s2.received = or i100 %tmp22, %tmp25
;   %low.s3 = udiv i100 %high.s2.received, 295147905179352825856
;   %add.s3 = add i100 %sum.s3, %low.s3
;   br label %latch.s3
;
; latch.s3:
;   %merged.s3 = phi i100 [ %sum.s3, %loop.s3 ], [ %add.s3, %even.s3 ]
;   %tmp28 = call i64 @liftlab.consume(i32 7)
;   %more.s1.received.1 = trunc i64 %tmp28 to i1
;   br i1 %more.s1.received.1, label %pause.s3, label %end.taken.s3
;
; pause.s3:
;   %room.left.s3 = sub i32 %room.s3, 1
;   %has.room.s3 = icmp ne i32 %room.left.s3, 0
;   br i1 %has.room.s3, label %loop.s3, label %batch.end.s3.leave
;
; end.taken.s3:
;   %merged.lcssa.s3 = phi i100 [ %merged.s3, %latch.s3 ]
;   br label %batch.end.s3.leave
;
; batch.end.s3.leave:
;   %sum.saved.s3 = phi i100 [ %merged.s3, %pause.s3 ], [ poison, %end.taken.s3 ]
;   %merged.lcssa.last.s3 = phi i100 [ poison, %pause.s3 ], [ %merged.lcssa.s3, %end.taken.s3 ]
;   %exit.s3 = phi i32 [ 0, %pause.s3 ], [ 1, %end.taken.s3 ]
;   %0 = insertvalue { i100, i100, i32 } poison, i100 %sum.saved.s3, 0
;   %1 = insertvalue { i100, i100, i32 } %0, i100 %merged.lcssa.last.s3, 1
;   %2 = insertvalue { i100, i100, i32 } %1, i32 %exit.s3, 2
;   ret { i100, i100, i32 } %2
; }
;
; attributes #0 = { nounwind willreturn }
