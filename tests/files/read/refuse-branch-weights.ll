; error: 4:3: `!prof` has one weight for each way that this can go

define void @f(i1 %c) {
  br i1 %c, label %end, label %end, !prof !0
end:
  ret void
}
!0 = !{!"branch_weights", i32 1, i32 2, i32 3}
