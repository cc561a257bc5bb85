; No pass parts a hardware loop from its count.
; passes: loop-unroll,loop-extract,loop-pipeline,hardware-loops
; remark: not unrolled: it holds the count of a hardware loop
; remark: not extracted: it has the count register, which is set outside it
; unchanged

define i32 @f(i64 %n) {
entry:
  call void @llvm.set.loop.iterations.i64(i64 %n)
  br label %loop
loop:
  %x = phi i32 [ 1, %entry ], [ %tripled, %loop ]
  %tripled = mul i32 %x, 3
  %more = call i1 @llvm.loop.decrement.i64(i64 1)
  br i1 %more, label %loop, label %end
end:
  %result = phi i32 [ %tripled, %loop ]
  ret i32 %result
}
