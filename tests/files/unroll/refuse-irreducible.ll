; A cycle with two ways in is no loop, and stays so if its blocks may not be copied.
; passes: fix-irreducible,loop-unroll
; remark: keeps its entries: it holds a call that is marked `noduplicate`
; remark: it is irreducible
; unchanged

declare void @once() noduplicate
define void @f(i1 %c) {
  br i1 %c, label %a, label %b
a:
  call void @once()
  br label %b
b:
  call void @once()
  br i1 %c, label %a, label %end
end:
  ret void
}
