; Typed pointers, old attributes and debug intrinsics, as clang 14 prints them, are upgraded. A constant expression
; that LLVM no longer has becomes instructions.

@g = global [2 x i32*] zeroinitializer
define i32 @f(i8* nocapture readonly %p, i32 (i8*)* %callback) #0 {
  call void @llvm.dbg.value(metadata i8* %p, metadata !1, metadata !DIExpression()), !dbg !2
  %r = call i32 %callback(i8* bitcast ([2 x i32*]* @g to i8*)), !dbg !2
  %s = add i32 %r, zext (i1 icmp eq (i8* bitcast ([2 x i32*]* @g to i8*), i8* null) to i32)
  ret i32 %s
}
declare void @llvm.dbg.value(metadata, metadata, metadata)
attributes #0 = { argmemonly nounwind readonly }
!1 = !DILocalVariable(name: "p")
!2 = !DILocation(line: 1, column: 1)
; becomes:
; @g = global [2 x ptr] zeroinitializer
;
; define i32 @f(ptr captures(none) readonly %p, ptr %callback) #0 {
; 0:
;   %r = call i32 %callback(ptr @g)
;   %1 = icmp eq ptr @g, null
;   %2 = zext i1 %1 to i32
;   %s = add i32 %r, %2
;   ret i32 %s
; }
;
; attributes #0 = { nounwind memory(argmem: read) }
