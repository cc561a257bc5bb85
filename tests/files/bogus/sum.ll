; passes: loop-bogus-cf<seed=2>
; remark: `%test.bogus` leaves for `%end` unless
; run: @f(4) = 14

define i32 @f(i32 %n) {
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
; becomes:
; define i32 @f(i32 %n) {
; entry:
;   br label %test
;
; test:
;   %i = phi i32 [ 0, %entry ], [ %next, %body ]
;   %sum = phi i32 [ 0, %entry ], [ %add, %body ]
;   %more = icmp slt i32 %i, %n
;   br i1 %more, label %test.bogus, label %end
;
; test.bogus:
;   %x = freeze i32 %i
;   %0 = mul i32 %x, %x
;   %1 = and i32 %0, 2
;   %opaque = icmp eq i32 %1, 0
;   br i1 %opaque, label %body, label %end
;
; body:
;   %square = mul i32 %i, %i
;   %add = add i32 %sum, %square
;   %next = add nsw i32 %i, 1
;   br label %test
;
; end:
;   %sum.lcssa = phi i32 [ %sum, %test ], [ %sum, %test.bogus ]
;   ret i32 %sum.lcssa
; }
