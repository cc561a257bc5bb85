; Two ways in, two back edges and a shared exit become a preheader, a latch and a dedicated exit.
; passes: loop-simplify,lcssa
; remark: added a preheader, a single latch, dedicated exits
; run: @f(1, 9) = 9
; run: @f(0, 0) = -1

define i32 @f(i1 %c, i32 %n) {
entry:
  br i1 %c, label %loop, label %other
other:
  %skip = icmp eq i32 %n, 0
  br i1 %skip, label %end, label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ 1, %other ], [ %next, %loop ], [ %next, %rest ]
  %next = add i32 %i, 1
  %early = icmp ult i32 %next, 3
  br i1 %early, label %loop, label %rest
rest:
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  %r = phi i32 [ -1, %other ], [ %next, %rest ]
  ret i32 %r
}
; becomes:
; define i32 @f(i1 %c, i32 %n) {
; entry:
;   br i1 %c, label %loop.preheader, label %other
;
; other:
;   %skip = icmp eq i32 %n, 0
;   br i1 %skip, label %end, label %loop.preheader
;
; loop.preheader:
;   %i.in = phi i32 [ 0, %entry ], [ 1, %other ]
;   br label %loop
;
; loop:
;   %i = phi i32 [ %i.in, %loop.preheader ], [ %next, %loop.latch ]
;   %next = add i32 %i, 1
;   %early = icmp ult i32 %next, 3
;   br i1 %early, label %loop.latch, label %rest
;
; rest:
;   %more = icmp ult i32 %next, %n
;   br i1 %more, label %loop.latch, label %end.loopexit
;
; loop.latch:
;   br label %loop
;
; end.loopexit:
;   %r.in = phi i32 [ %next, %rest ]
;   br label %end
;
; end:
;   %r = phi i32 [ -1, %other ], [ %r.in, %end.loopexit ]
;   ret i32 %r
; }
