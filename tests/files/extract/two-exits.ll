; The new function says which exit it took, and brings the value that each needs.
; passes: loop-extract
; remark: moved to `@f.loop`, which has 1 input and 2 exits, and returns `{ i32, i32, i32 }`
; run: @f(3) = 3
; run: @f(50) = -5

define i32 @f(i32 %n) {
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
  %large = icmp sgt i32 %add, 10
  br i1 %large, label %give.up, label %test
give.up:
  %negated = sub i32 0, %i
  ret i32 %negated
end:
  ret i32 %sum
}
; becomes:
; define i32 @f(i32 %n) {
; entry:
;   %results = call { i32, i32, i32 } @f.loop(i32 %n)
;   %0 = extractvalue { i32, i32, i32 } %results, 0
;   %sum.lcssa = extractvalue { i32, i32, i32 } %results, 1
;   %i.lcssa = extractvalue { i32, i32, i32 } %results, 2
;   switch i32 %0, label %end [
;     i32 1, label %give.up
;   ]
;
; give.up:
;   %negated = sub i32 0, %i.lcssa
;   ret i32 %negated
;
; end:
;   ret i32 %sum.lcssa
; }
;
; define internal { i32, i32, i32 } @f.loop(i32 %n) {
; entry:
;   br label %test
;
; test:
;   %i = phi i32 [ 0, %entry ], [ %next, %body ]
;   %sum = phi i32 [ 0, %entry ], [ %add, %body ]
;   %more = icmp slt i32 %i, %n
;   br i1 %more, label %body, label %end.leave
;
; body:
;   %add = add i32 %sum, %i
;   %next = add nsw i32 %i, 1
;   %large = icmp sgt i32 %add, 10
;   br i1 %large, label %give.up.leave, label %test
;
; end.leave:
;   %sum.lcssa = phi i32 [ %sum, %test ]
;   %0 = insertvalue { i32, i32, i32 } poison, i32 0, 0
;   %1 = insertvalue { i32, i32, i32 } %0, i32 %sum.lcssa, 1
;   ret { i32, i32, i32 } %1
;
; give.up.leave:
;   %i.lcssa = phi i32 [ %i, %body ]
;   %2 = insertvalue { i32, i32, i32 } poison, i32 1, 0
;   %3 = insertvalue { i32, i32, i32 } %2, i32 %i.lcssa, 2
;   ret { i32, i32, i32 } %3
; }
