; passes: float-iv
; remark: the step of `%t`, `5.000000e-01`, is no whole constant
; unchanged

define i32 @f() {
entry:
  br label %loop
loop:
  %t = phi float [ 0.0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %add, %loop ]
  %add = fadd float %sum, %t
  %next = fadd float %t, 0.5
  %more = fcmp olt float %next, 7.0
  br i1 %more, label %loop, label %end
end:
  %result = fptosi float %add to i32
  ret i32 %result
}
