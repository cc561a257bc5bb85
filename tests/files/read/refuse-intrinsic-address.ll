; error: 4:18: an intrinsic can only be called

declare void @llvm.donothing()
define ptr @f(){ ret ptr @llvm.donothing }
