; passes: loop-extract
; remark: it holds an `alloca`, whose memory would end with the new function
; unchanged

define i32 @f(i1 %c) {
entry:
  br label %loop
loop:
  %slot = alloca i32
  store i32 1, ptr %slot
  br i1 %c, label %loop, label %end
end:
  %v = load i32, ptr %slot
  ret i32 %v
}
