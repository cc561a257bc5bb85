; The second test may be poison where it did not run, so it is frozen. The phi could tell the two edges apart.
; passes: flatten-cfg
; remark: merged 1 chained test
; run: @f(0, 2147483647) = 1
; run: @f(1, 2) = 2
; run: @f(1, 20) = 400
define i32 @f(i32 %a, i32 %b) {
entry:
  %none = icmp eq i32 %a, 0
  br i1 %none, label %done, label %second
second:
  %next = add nsw i32 %b, 1
  %big = icmp sgt i32 %next, 9
  br i1 %big, label %body, label %done
body:
  %square = mul i32 %b, %b
  br label %done
done:
  %r = phi i32 [ 1, %entry ], [ 2, %second ], [ %square, %body ]
  ret i32 %r
}
; becomes:
; define i32 @f(i32 %a, i32 %b) {
; entry:
;   %none = icmp eq i32 %a, 0
;   %next = add nsw i32 %b, 1
;   %big = icmp sgt i32 %next, 9
;   %big.frozen = freeze i1 %big
;   %r.select = select i1 %none, i32 1, i32 2
;   %none.not = xor i1 %none, true
;   %both = and i1 %none.not, %big.frozen
;   br i1 %both, label %body, label %done
;
; body:
;   %square = mul i32 %b, %b
;   br label %done
;
; done:
;   %r = phi i32 [ %r.select, %entry ], [ %square, %body ]
;   ret i32 %r
; }
