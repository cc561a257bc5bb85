; passes: lower-gep
; remark: not lowered: a pointer into this address space is more than an integer
; remark: not lowered: the size of a scalable vector is not known
target datalayout = "e-p:32:32-ni:1"
define <2 x ptr> @lanes(ptr %a, <2 x i64> %i, i32 %j) {
  %p = getelementptr { i8, [4 x i16] }, ptr %a, <2 x i64> %i, <2 x i32> splat (i32 1), i32 %j
  ret <2 x ptr> %p
}
define ptr addrspace(1) @opaque(ptr addrspace(1) %a) {
  %p = getelementptr i8, ptr addrspace(1) %a, i32 1
  ret ptr addrspace(1) %p
}
define ptr @scalable(ptr %a) {
  %p = getelementptr <vscale x 4 x i32>, ptr %a, i32 1
  ret ptr %p
}
; becomes:
; target datalayout = "e-p:32:32-ni:1"
;
; define <2 x ptr> @lanes(ptr %a, <2 x i64> %i, i32 %j) {
; 0:
;   %p.base = ptrtoint ptr %a to i32
;   %p.ext.0 = trunc <2 x i64> %i to <2 x i32>
;   %p.idx.0 = mul <2 x i32> %p.ext.0, splat (i32 10)
;   %1 = insertelement <2 x i32> poison, i32 %p.base, i32 0
;   %2 = shufflevector <2 x i32> %1, <2 x i32> poison, <2 x i32> zeroinitializer
;   %p.lvl.0 = add <2 x i32> %2, %p.idx.0
;   %p.lvl.1 = add <2 x i32> %p.lvl.0, splat (i32 2)
;   %p.idx.2 = mul i32 %j, 2
;   %3 = insertelement <2 x i32> poison, i32 %p.idx.2, i32 0
;   %4 = shufflevector <2 x i32> %3, <2 x i32> poison, <2 x i32> zeroinitializer
;   %p.lvl.2 = add <2 x i32> %p.lvl.1, %4
;   %p = inttoptr <2 x i32> %p.lvl.2 to <2 x ptr>
;   ret <2 x ptr> %p
; }
;
; define ptr addrspace(1) @opaque(ptr addrspace(1) %a) {
; 0:
;   %p = getelementptr i8, ptr addrspace(1) %a, i32 1
;   ret ptr addrspace(1) %p
; }
;
; define ptr @scalable(ptr %a) {
; 0:
;   %p = getelementptr <vscale x 4 x i32>, ptr %a, i32 1
;   ret ptr %p
; }
