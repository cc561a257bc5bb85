; A version for each way of a switch, whose value is frozen, since no trip may come to it. One version is no loop.
; passes: loop-unswitch
; remark: into 3 versions
; run: @f(4, 1) = 8
; run: @f(4, 3) = -1
; run: @f(4, 0) = 0
; verdict: proved

define i32 @f(i32 %n, i32 %mode) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %s = phi i32 [ 0, %entry ], [ %s.next, %latch ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %end
body:
  switch i32 %mode, label %latch [ i32 1, label %bump  i32 2, label %bump  i32 3, label %end ]
bump:
  %bumped = add i32 %s, 2
  br label %latch
latch:
  %s.next = phi i32 [ %s, %body ], [ %bumped, %bump ]
  %i.next = add i32 %i, 1
  br label %loop
end:
  %result = phi i32 [ %s, %loop ], [ -1, %body ]
  ret i32 %result
}
; becomes:
; define i32 @f(i32 %n, i32 %mode) {
; entry:
;   %mode.frozen = freeze i32 %mode
;   switch i32 %mode.frozen, label %loop.preheader [
;     i32 1, label %loop.us1.preheader
;     i32 2, label %loop.us1.preheader
;     i32 3, label %loop.us2.preheader
;   ]
;
; loop.preheader:
;   br label %loop
;
; loop:
;   %i = phi i32 [ 0, %loop.preheader ], [ %i.next, %latch ]
;   %s = phi i32 [ 0, %loop.preheader ], [ %s.next, %latch ]
;   %more = icmp slt i32 %i, %n
;   br i1 %more, label %body, label %end
;
; body:
;   br label %latch
;
; latch:
;   %s.next = phi i32 [ %s, %body ]
;   %i.next = add i32 %i, 1
;   br label %loop
;
; loop.us1.preheader:
;   br label %loop.us1
;
; loop.us1:
;   %i.us1 = phi i32 [ 0, %loop.us1.preheader ], [ %i.next.us1, %latch.us1 ]
;   %s.us1 = phi i32 [ 0, %loop.us1.preheader ], [ %s.next.us1, %latch.us1 ]
;   %more.us1 = icmp slt i32 %i.us1, %n
;   br i1 %more.us1, label %body.us1, label %end
;
; body.us1:
;   br label %bump.us1
;
; bump.us1:
;   %bumped.us1 = add i32 %s.us1, 2
;   br label %latch.us1
;
; latch.us1:
;   %s.next.us1 = phi i32 [ %bumped.us1, %bump.us1 ]
;   %i.next.us1 = add i32 %i.us1, 1
;   br label %loop.us1
;
; loop.us2.preheader:
;   br label %loop.us2
;
; loop.us2:
;   %i.us2 = phi i32 [ 0, %loop.us2.preheader ]
;   %s.us2 = phi i32 [ 0, %loop.us2.preheader ]
;   %more.us2 = icmp slt i32 %i.us2, %n
;   br i1 %more.us2, label %body.us2, label %end
;
; body.us2:
;   br label %end
;
; end:
;   %result = phi i32 [ %s, %loop ], [ %s.us1, %loop.us1 ], [ %s.us2, %loop.us2 ], [ -1, %body.us2 ]
;   ret i32 %result
; }
