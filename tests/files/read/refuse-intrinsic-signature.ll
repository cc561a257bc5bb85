; error: 4:3: this intrinsic has other parameters or another result

define i8 @f(i8 %x) {
  %y = call i8 @llvm.smax.i8(i8 %x, i16 1)
  ret i8 %y
}
