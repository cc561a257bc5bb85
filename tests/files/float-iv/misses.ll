; The counter steps over the one value that would end the loop.
; passes: float-iv
; remark: never meets its bound
; unchanged

define i32 @f() {
entry:
  br label %loop
loop:
  %t = phi float [ 0.0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %add, %loop ]
  %add = fadd float %sum, %t
  %next = fadd float %t, 2.0
  %more = fcmp une float %next, 7.0
  br i1 %more, label %loop, label %end
end:
  %result = fptosi float %add to i32
  ret i32 %result
}
