; passes: float-iv
; remark: `%t` reaches 16777221, and a `float` rounds whole numbers past 16777216
; unchanged

define i32 @f() {
entry:
  br label %loop
loop:
  %t = phi float [ 0.0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %add, %loop ]
  %add = fadd float %sum, %t
  %next = fadd float %t, 3.0
  %more = fcmp olt float %next, 16777220.0
  br i1 %more, label %loop, label %end
end:
  %result = fptosi float %add to i32
  ret i32 %result
}
