; A cycle with two ways in is no loop.
; passes: loop-unroll
; remark: it is irreducible
; unchanged

define void @f(i1 %c) {
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  br i1 %c, label %a, label %end
end:
  ret void
}

