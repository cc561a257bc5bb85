; A factor that is no power of two, with the left-over trips written out first.
; passes: loop-unroll<count=3;remainder=prolog;unroll-remainder>
; remark: unrolled by 3, with a prolog
; run: @f(0) = 0
; run: @f(1) = 0
; run: @f(3) = 3
; run: @f(4) = 6
; run: @f(11) = 55

define i32 @f(i32 noundef %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %add, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %end
body:
  %add = add i32 %sum, %i
  %next = add nsw i32 %i, 1
  br label %test
end:
  ret i32 %sum
}
; becomes:
; define i32 @f(i32 noundef %n) {
; entry:
;   %more.guard = icmp slt i32 0, %n
;   br i1 %more.guard, label %body.preheader, label %end
;
; body.preheader:
;   %left.over.part = add i32 %n, -1
;   %left.over.part.1 = urem i32 %left.over.part, 3
;   %left.over.part.2 = add i32 %left.over.part.1, 1
;   %left.over = urem i32 %left.over.part.2, 3
;   %any.left.over = icmp ne i32 %left.over, 0
;   br i1 %any.left.over, label %body.prol, label %unrolled.preheader
;
; body.prol:
;   %more.prol = icmp slt i32 1, %n
;   %prol.to.go.next = sub i32 %left.over, 1
;   %prol.to.go.more = icmp ne i32 %prol.to.go.next, 0
;   br i1 %prol.to.go.more, label %body.prol.1, label %prol.exit
;
; body.prol.1:
;   %more.prol.1 = icmp slt i32 2, %n
;   br label %prol.exit
;
; prol.exit:
;   %add.prol.lcssa = phi i32 [ 0, %body.prol ], [ 1, %body.prol.1 ]
;   %next.prol.lcssa = phi i32 [ 1, %body.prol ], [ 2, %body.prol.1 ]
;   %more.prol.lcssa = phi i1 [ %more.prol, %body.prol ], [ %more.prol.1, %body.prol.1 ]
;   br i1 %more.prol.lcssa, label %unrolled.preheader, label %end.loopexit
;
; unrolled.preheader:
;   %i.start = phi i32 [ 0, %body.preheader ], [ %next.prol.lcssa, %prol.exit ]
;   %sum.start = phi i32 [ 0, %body.preheader ], [ %add.prol.lcssa, %prol.exit ]
;   br label %body
;
; body:
;   %i = phi i32 [ %i.start, %unrolled.preheader ], [ %next.2, %body ]
;   %sum = phi i32 [ %sum.start, %unrolled.preheader ], [ %add.2, %body ]
;   %add = add i32 %sum, %i
;   %next = add nsw i32 %i, 1
;   %add.1 = add i32 %add, %next
;   %next.1 = add nsw i32 %next, 1
;   %add.2 = add i32 %add.1, %next.1
;   %next.2 = add nsw i32 %next.1, 1
;   %more.2 = icmp slt i32 %next.2, %n
;   br i1 %more.2, label %body, label %end.loopexit
;
; end.loopexit:
;   %sum.lcssa.in = phi i32 [ %add.prol.lcssa, %prol.exit ], [ %add.2, %body ]
;   br label %end
;
; end:
;   %sum.lcssa = phi i32 [ %sum.lcssa.in, %end.loopexit ], [ 0, %entry ]
;   ret i32 %sum.lcssa
; }
