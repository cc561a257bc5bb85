; The callee changes its own copy of the pair. Its array has a computed size, so the stack is restored after it.
; Its `tail` call is now given an alloca of the function that it is in.
; passes: inline<call=@consume>
; run: @f(3) = 11
define internal i32 @read(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}
define internal i32 @consume(ptr byval([2 x i32]) align 8 %copy, ptr %original, i32 %n) {
entry:
  %array = alloca i32, i32 %n
  store i32 7, ptr %copy
  store i32 1, ptr %array
  %own = load i32, ptr %copy
  %one = load i32, ptr %array
  %theirs = tail call i32 @read(ptr %original)
  %both = add i32 %own, %theirs
  %all = add i32 %both, %one
  ret i32 %all
}
define i32 @f(i32 %n) {
entry:
  %pair = alloca [2 x i32], align 8
  store i32 %n, ptr %pair
  %r = call i32 @consume(ptr byval([2 x i32]) align 8 %pair, ptr %pair, i32 %n)
  ret i32 %r
}
; becomes:
; define internal i32 @read(ptr %p) {
; 0:
;   %v = load i32, ptr %p, align 4
;   ret i32 %v
; }
;
; define internal i32 @consume(ptr byval([2 x i32]) align 8 %copy, ptr %original, i32 %n) {
; entry:
;   %array = alloca i32, i32 %n, align 4
;   store i32 7, ptr %copy, align 4
;   store i32 1, ptr %array, align 4
;   %own = load i32, ptr %copy, align 4
;   %one = load i32, ptr %array, align 4
;   %theirs = tail call i32 @read(ptr %original)
;   %both = add i32 %own, %theirs
;   %all = add i32 %both, %one
;   ret i32 %all
; }
;
; define i32 @f(i32 %n) {
; entry:
;   %copy = alloca [2 x i32], align 8
;   %pair = alloca [2 x i32], align 8
;   store i32 %n, ptr %pair, align 4
;   call void @llvm.lifetime.start.p0(ptr %copy)
;   call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %pair, i64 8, i1 false)
;   %stack = call ptr @llvm.stacksave.p0()
;   %array = alloca i32, i32 %n, align 4
;   store i32 7, ptr %copy, align 4
;   store i32 1, ptr %array, align 4
;   %own = load i32, ptr %copy, align 4
;   %one = load i32, ptr %array, align 4
;   %theirs = call i32 @read(ptr %pair)
;   %both = add i32 %own, %theirs
;   %all = add i32 %both, %one
;   call void @llvm.lifetime.end.p0(ptr %copy)
;   call void @llvm.stackrestore.p0(ptr %stack)
;   ret i32 %all
; }
;
; declare void @llvm.lifetime.start.p0(ptr) #0
;
; declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1) #0
;
; declare ptr @llvm.stacksave.p0() #1
;
; declare void @llvm.lifetime.end.p0(ptr) #0
;
; declare void @llvm.stackrestore.p0(ptr) #1
;
; attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
; attributes #1 = { nocallback nofree nounwind willreturn }
