; error: 4:23: this intrinsic has other parameters

declare i32 @llvm.ctlz.i32(i32,i1)
define i32 @f(i1 %c){ %r = call i32 @llvm.ctlz.i32(i32 1, i1 %c) ret i32 %r }
