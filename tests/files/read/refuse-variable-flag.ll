; error: 4:23: the last argument of this intrinsic must be a constant

declare i32 @llvm.ctlz.i32(i32,i1)
define i32 @f(i1 %c){ %r = call i32 @llvm.ctlz.i32(i32 1, i1 %c) ret i32 %r }
