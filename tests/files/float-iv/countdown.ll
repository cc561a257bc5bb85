; passes: float-iv
; remark: `%t` now counts from 10 by -3 as `%t.int`
; run: @f() = 15

define i32 @f() {
entry:
  br label %loop
loop:
  %t = phi float [ 10.0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %add, %loop ]
  %add = fadd float %sum, %t
  %next = fadd float %t, -3.0
  %more = fcmp ogt float %next, -6.0
  br i1 %more, label %loop, label %end
end:
  %result = fptosi float %add to i32
  ret i32 %result
}
; becomes:
; define i32 @f() {
; entry:
;   br label %loop
;
; loop:
;   %t.int = phi i32 [ 10, %entry ], [ %next.int, %loop ]
;   %sum = phi float [ 0.000000e+00, %entry ], [ %add, %loop ]
;   %t = sitofp i32 %t.int to float
;   %add = fadd float %sum, %t
;   %next.int = add nsw i32 %t.int, -3
;   %more.int = icmp sgt i32 %next.int, -6
;   br i1 %more.int, label %loop, label %end
;
; end:
;   %result = fptosi float %add to i32
;   ret i32 %result
; }
