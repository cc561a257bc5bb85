; The store follows every load, but the caller that is waiting for this call loads it.
; passes: slice
; remark: it keeps its effects on memory
; run: @f(3) = 3
@last = global i32 0
define i32 @f(i32 %n) {
entry:
  %unused = mul i32 %n, %n
  %stop = icmp eq i32 %n, 0
  br i1 %stop, label %done, label %deeper
deeper:
  %less = sub i32 %n, 1
  %below = call i32 @f(i32 %less)
  %seen = load i32, ptr @last
  %sum = add i32 %below, %seen
  br label %done
done:
  %result = phi i32 [ 0, %entry ], [ %sum, %deeper ]
  store i32 %n, ptr @last
  ret i32 %result
}
; becomes:
; @last = global i32 0
;
; define i32 @f(i32 %n) {
; entry:
;   %stop = icmp eq i32 %n, 0
;   br i1 %stop, label %done, label %deeper
;
; deeper:
;   %less = sub i32 %n, 1
;   %below = call i32 @f(i32 %less)
;   %seen = load i32, ptr @last, align 4
;   %sum = add i32 %below, %seen
;   br label %done
;
; done:
;   %result = phi i32 [ 0, %entry ], [ %sum, %deeper ]
;   store i32 %n, ptr @last, align 4
;   ret i32 %result
; }
