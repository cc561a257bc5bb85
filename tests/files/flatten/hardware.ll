; The branch on the count register is not merged with the test after it.
; passes: flatten-cfg
; unchanged
declare void @llvm.set.loop.iterations.i64(i64)
declare i1 @llvm.loop.decrement.i64(i64)
define void @f(i64 %n, i1 %stop) {
entry:
  call void @llvm.set.loop.iterations.i64(i64 %n)
  br label %loop
loop:
  %more = call i1 @llvm.loop.decrement.i64(i64 1)
  br i1 %more, label %latch, label %done
latch:
  br i1 %stop, label %done, label %loop
done:
  ret void
}
