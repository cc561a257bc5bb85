; Of two sums, the result needs one. The store comes after every load, so it goes too.
; passes: slice<on=ret>
; remark: sliced on the result: 16 instructions became 8
; run: @f(7) = 21
define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %latch ]
  %odds = phi i32 [ 0, %entry ], [ %odds.next, %latch ]
  %old = load i32, ptr @step
  %odd = trunc i32 %i to i1
  br i1 %odd, label %count, label %latch
count:
  %more = add i32 %odds, %old
  br label %latch
latch:
  %odds.next = phi i32 [ %more, %count ], [ %odds, %loop ]
  %sum.next = add i32 %sum, %i
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  store i32 %odds.next, ptr @step
  ret i32 %sum.next
}
@step = global i32 1
; becomes:
; @step = global i32 1
;
; define i32 @f(i32 %n) {
; entry:
;   br label %loop
;
; loop:
;   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
;   %sum = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
;   %sum.next = add i32 %sum, %i
;   %next = add i32 %i, 1
;   %again = icmp slt i32 %next, %n
;   br i1 %again, label %loop, label %done
;
; done:
;   ret i32 %sum.next
; }
