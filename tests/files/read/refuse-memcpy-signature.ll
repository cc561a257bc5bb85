; error: 5:3: this intrinsic has other parameters or another result

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64)
define void @f(ptr %a, ptr %b) {
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %b, i64 4)
  ret void
}
