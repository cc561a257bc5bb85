; What the attributes of functions and of their callees mean, and intrinsics that stand for plain instructions.

;; refuted: the target writes through what it calls readonly
;; says: it breaks `readonly`
define void @src(ptr %p) {
  store i8 1, ptr %p
  ret void
}
define void @tgt(ptr readonly %p) {
  store i8 1, ptr %p
  ret void
}

;; refuted: the target writes though it only reads memory
;; says: it breaks `memory`
define void @src(ptr %p) {
  store i8 1, ptr %p
  ret void
}
define void @tgt(ptr %p) memory(read) {
  store i8 1, ptr %p
  ret void
}

;; proved: such a source is undefined
define void @src(ptr %p) memory(read) {
  store i8 1, ptr %p
  ret void
}
define void @tgt(ptr %p) memory(read) {
  unreachable
}

;; unknown, never proved: a copy that is passed by value is the function's own
define void @src(ptr byval(i8) %p) memory(none) {
  store i8 1, ptr %p
  ret void
}
define void @tgt(ptr byval(i8) %p) memory(none) {
  unreachable
}

;; refuted: a callee may well keep its caller's promise
declare void @f()
define void @src() memory(none) {
  call void @f()
  ret void
}
define void @tgt() memory(none) {
  unreachable
}

;; unknown, never refuted: so its call may have no effect
declare void @f()
define void @src() memory(none) nounwind willreturn {
  call void @f()
  ret void
}
define void @tgt() memory(none) nounwind willreturn {
  ret void
}

;; proved: a store to what is dead on return
define void @src(ptr noundef dead_on_return %p) {
  store i8 1, ptr %p
  ret void
}
define void @tgt(ptr noundef dead_on_return %p) {
  ret void
}

;; unknown, never proved: a store before that
define void @src(ptr noundef dead_on_return %p) {
  %q = getelementptr i8, ptr %p, i64 -1
  store i8 1, ptr %q
  ret void
}
define void @tgt(ptr noundef dead_on_return %p) {
  ret void
}

;; unknown, never proved: a store past the bytes that are dead
define void @src(ptr noundef dead_on_return(1) %p) {
  store i16 1, ptr %p
  ret void
}
define void @tgt(ptr noundef dead_on_return(1) %p) {
  ret void
}

;; proved: a callee returns its argument
declare i8 @f(i8 returned, i8)
define i8 @src(i8 noundef %x, i8 noundef %y) {
  %r = call i8 @f(i8 %x, i8 %y)
  ret i8 %r
}
define i8 @tgt(i8 noundef %x, i8 noundef %y) {
  %r = call i8 @f(i8 %x, i8 %y)
  ret i8 %x
}

;; refuted: and not the other one
declare i8 @f(i8 returned, i8)
define i8 @src(i8 noundef %x, i8 noundef %y) {
  %r = call i8 @f(i8 %x, i8 %y)
  ret i8 %r
}
define i8 @tgt(i8 noundef %x, i8 noundef %y) {
  %r = call i8 @f(i8 %x, i8 %y)
  ret i8 %y
}

;; refuted: a callee returns a pointer that is not aligned
declare ptr @f()
define i32 @src() {
  %p = call ptr @f()
  %v = load i32, ptr %p, align 1
  ret i32 %v
}
define i32 @tgt() {
  %p = call ptr @f()
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

;; refuted: a callee returns the pointer that it is given
declare ptr @f(ptr)
define i8 @src() {
  %a = alloca i8
  %p = call ptr @f(ptr %a)
  store i8 1, ptr %a
  store i8 2, ptr %p
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt() {
  %a = alloca i8
  %p = call ptr @f(ptr %a)
  store i8 1, ptr %a
  store i8 2, ptr %p
  ret i8 1
}

;; tested, never refuted: unless it does not capture that
declare ptr @f(ptr captures(none))
define i8 @src() {
  %a = alloca i8
  %p = call ptr @f(ptr %a)
  store i8 1, ptr %a
  store i8 2, ptr %p
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt() {
  %a = alloca i8
  %p = call ptr @f(ptr %a)
  store i8 1, ptr %a
  store i8 2, ptr %p
  ret i8 1
}

;; refuted: a frozen pointer is not poison
declare nonnull ptr @f()
define ptr @src() {
  %p = call ptr @f()
  %q = freeze ptr %p
  ret ptr %q
}
define ptr @tgt() {
  %p = call ptr @f()
  ret ptr %p
}

;; refuted: a frozen number is not undef
;; says: returns undef
define i64 @src() {
  %v = freeze i64 poison
  ret i64 %v
}
define i64 @tgt() {
  ret i64 undef
}

;; refuted: another text is passed
@yes = private unnamed_addr constant [4 x i8] c"yes\00"
@no = private unnamed_addr constant [3 x i8] c"no\00"
declare void @f(ptr)
define void @src() {
  call void @f(ptr @yes)
  ret void
}
define void @tgt() {
  call void @f(ptr @no)
  ret void
}

;; proved: an alloca is not where an argument is read
define i1 @src(ptr noundef %p) {
  %a = alloca i32
  %v = load i8, ptr %p
  %r = icmp eq ptr %a, %p
  ret i1 %r
}
define i1 @tgt(ptr noundef %p) {
  ret i1 false
}

;; unknown, never proved: an argument that is not read may have any address
define i1 @src(ptr noundef %p) {
  %a = alloca i32
  %r = icmp eq ptr %a, %p
  ret i1 %r
}
define i1 @tgt(ptr noundef %p) {
  %a = alloca i32
  %r = icmp ne ptr %a, %p
  ret i1 %r
}

;; proved: a callee is kept in a variable
define i8 @one() {
  ret i8 1
}
define i8 @two() {
  ret i8 2
}
define i8 @src() {
  %slot = alloca ptr
  store ptr @one, ptr %slot
  %f = load ptr, ptr %slot
  %r = call i8 %f()
  ret i8 %r
}
define i8 @tgt() {
  ret i8 1
}

;; refuted: the variable is set again
define i8 @one() {
  ret i8 1
}
define i8 @two() {
  ret i8 2
}
define i8 @src() {
  %slot = alloca ptr
  store ptr @one, ptr %slot
  store ptr @two, ptr %slot
  %f = load ptr, ptr %slot
  %r = call i8 %f()
  ret i8 %r
}
define i8 @tgt() {
  ret i8 1
}

;; proved: each way initializes the argument
define void @src(ptr noundef %p, i1 noundef %c) {
entry:
  br i1 %c, label %a, label %b
a:
  store i8 1, ptr %p
  ret void
b:
  store i8 2, ptr %p
  ret void
}
define void @tgt(ptr noundef initializes((0, 1)) %p, i1 noundef %c) {
entry:
  br i1 %c, label %a, label %b
a:
  store i8 1, ptr %p
  ret void
b:
  store i8 2, ptr %p
  ret void
}

;; tested, never proved: one way does not
define void @src(ptr noundef %p, i1 noundef %c) {
entry:
  br i1 %c, label %a, label %b
a:
  store i8 1, ptr %p
  ret void
b:
  ret void
}
define void @tgt(ptr noundef initializes((0, 1)) %p, i1 noundef %c) {
entry:
  br i1 %c, label %a, label %b
a:
  store i8 1, ptr %p
  ret void
b:
  ret void
}

;; proved: fresh memory is handed on
declare noalias ptr @make()
@kept = global ptr null
define ptr @src() {
  %p = call ptr @make()
  ret ptr %p
}
define noalias ptr @tgt() {
  %p = call ptr @make()
  ret ptr %p
}

;; tested, never proved: it is kept as well
declare noalias ptr @make()
@kept = global ptr null
define ptr @src() {
  %p = call ptr @make()
  store ptr %p, ptr @kept
  ret ptr %p
}
define noalias ptr @tgt() {
  %p = call ptr @make()
  store ptr %p, ptr @kept
  ret ptr %p
}

;; proved: a callee writes only errno
declare void @fail() memory(errnomem: write)
define void @src() {
  call void @fail()
  ret void
}
define void @tgt() memory(errnomem: write) {
  call void @fail()
  ret void
}

;; tested, never proved: errno is not among the other memory
declare void @fail() memory(errnomem: write)
define void @src() {
  call void @fail()
  ret void
}
define void @tgt() memory(write, errnomem: none) {
  call void @fail()
  ret void
}

;; proved: a callee that only reads keeps an argument readonly
declare ptr @find(ptr) memory(read) nounwind
define ptr @src(ptr noundef %p) {
  %r = call ptr @find(ptr %p)
  ret ptr %r
}
define ptr @tgt(ptr noundef readonly %p) {
  %r = call ptr @find(ptr %p)
  ret ptr %r
}

;; tested, never proved: but its result may be that argument
declare ptr @find(ptr) memory(read) nounwind
define ptr @src(ptr noundef %p) {
  %r = call ptr @find(ptr %p)
  store i8 0, ptr %r
  ret ptr %r
}
define ptr @tgt(ptr noundef readonly %p) {
  %r = call ptr @find(ptr %p)
  store i8 0, ptr %r
  ret ptr %r
}

;; proved: fmuladd may fuse
declare float @llvm.fmuladd.f32(float, float, float)
declare float @llvm.fma.f32(float, float, float)
define float @src(float noundef %a, float noundef %b, float noundef %c) {
  %r = call float @llvm.fmuladd.f32(float %a, float %b, float %c)
  ret float %r
}
define float @tgt(float noundef %a, float noundef %b, float noundef %c) {
  %r = call float @llvm.fma.f32(float %a, float %b, float %c)
  ret float %r
}

;; proved: or round twice
declare float @llvm.fmuladd.f32(float, float, float)
declare float @llvm.fma.f32(float, float, float)
define float @src(float noundef %a, float noundef %b, float noundef %c) {
  %r = call float @llvm.fmuladd.f32(float %a, float %b, float %c)
  ret float %r
}
define float @tgt(float noundef %a, float noundef %b, float noundef %c) {
  %m = fmul float %a, %b
  %r = fadd float %m, %c
  ret float %r
}

;; refuted: fma must fuse
declare float @llvm.fmuladd.f32(float, float, float)
declare float @llvm.fma.f32(float, float, float)
define float @src(float noundef %a, float noundef %b, float noundef %c) {
  %r = call float @llvm.fma.f32(float %a, float %b, float %c)
  ret float %r
}
define float @tgt(float noundef %a, float noundef %b, float noundef %c) {
  %r = call float @llvm.fmuladd.f32(float %a, float %b, float %c)
  ret float %r
}

;; proved: a long shift to the right leaves the sign
declare <8 x i16> @llvm.x86.sse2.psrai.w(<8 x i16>, i32)
define <8 x i16> @src(<8 x i16> noundef %v) {
  %r = call <8 x i16> @llvm.x86.sse2.psrai.w(<8 x i16> %v, i32 70000)
  ret <8 x i16> %r
}
define <8 x i16> @tgt(<8 x i16> noundef %v) {
  %r = ashr <8 x i16> %v, splat (i16 15)
  ret <8 x i16> %r
}

;; unknown, never proved: a count does not wrap
declare <8 x i16> @llvm.x86.sse2.pslli.w(<8 x i16>, i32)
define <8 x i16> @src(<8 x i16> noundef %v) {
  %r = call <8 x i16> @llvm.x86.sse2.pslli.w(<8 x i16> %v, i32 65537)
  ret <8 x i16> %r
}
define <8 x i16> @tgt(<8 x i16> noundef %v) {
  %r = shl <8 x i16> %v, splat (i16 1)
  ret <8 x i16> %r
}

;; proved: a count is the low half of a register
declare <8 x i16> @llvm.x86.sse2.psrl.w(<8 x i16>, <8 x i16>)
define <8 x i16> @src(<8 x i16> noundef %v) {
  %r = call <8 x i16> @llvm.x86.sse2.psrl.w(<8 x i16> %v, <8 x i16> <i16 3, i16 0, i16 0, i16 0, i16 9, i16 9, i16 9, i16 9>)
  ret <8 x i16> %r
}
define <8 x i16> @tgt(<8 x i16> noundef %v) {
  %r = lshr <8 x i16> %v, splat (i16 3)
  ret <8 x i16> %r
}

;; proved: an average does not overflow
declare <8 x i16> @llvm.x86.sse2.pavg.w(<8 x i16>, <8 x i16>)
define <8 x i16> @src(<8 x i16> noundef %v) {
  %r = call <8 x i16> @llvm.x86.sse2.pavg.w(<8 x i16> %v, <8 x i16> %v)
  ret <8 x i16> %r
}
define <8 x i16> @tgt(<8 x i16> noundef %v) {
  %r = add <8 x i16> %v, zeroinitializer
  ret <8 x i16> %r
}

;; proved: a negative sign negates
declare <8 x i16> @llvm.x86.ssse3.psign.w.128(<8 x i16>, <8 x i16>)
define <8 x i16> @src(<8 x i16> noundef %v) {
  %r = call <8 x i16> @llvm.x86.ssse3.psign.w.128(<8 x i16> %v, <8 x i16> splat (i16 -5))
  ret <8 x i16> %r
}
define <8 x i16> @tgt(<8 x i16> noundef %v) {
  %r = sub <8 x i16> zeroinitializer, %v
  ret <8 x i16> %r
}

;; proved: the high half of a signed product
declare <8 x i16> @llvm.x86.sse2.pmulh.w(<8 x i16>, <8 x i16>)
define <8 x i16> @src(<8 x i16> noundef %v) {
  %r = call <8 x i16> @llvm.x86.sse2.pmulh.w(<8 x i16> %v, <8 x i16> splat (i16 4))
  ret <8 x i16> %r
}
define <8 x i16> @tgt(<8 x i16> noundef %v) {
  %r = ashr <8 x i16> %v, splat (i16 14)
  ret <8 x i16> %r
}

;; unknown, never proved: that of an unsigned one has no sign
declare <8 x i16> @llvm.x86.sse2.pmulhu.w(<8 x i16>, <8 x i16>)
define <8 x i16> @src(<8 x i16> noundef %v) {
  %r = call <8 x i16> @llvm.x86.sse2.pmulhu.w(<8 x i16> %v, <8 x i16> splat (i16 4))
  ret <8 x i16> %r
}
define <8 x i16> @tgt(<8 x i16> noundef %v) {
  %r = ashr <8 x i16> %v, splat (i16 14)
  ret <8 x i16> %r
}

;; proved: a shuffle of bytes stays within each half
declare <32 x i8> @llvm.x86.avx2.pshuf.b(<32 x i8>, <32 x i8>)
define i8 @src(<32 x i8> noundef %v) {
  %s = call <32 x i8> @llvm.x86.avx2.pshuf.b(<32 x i8> %v, <32 x i8> splat (i8 35))
  %r = extractelement <32 x i8> %s, i32 20
  ret i8 %r
}
define i8 @tgt(<32 x i8> noundef %v) {
  %r = extractelement <32 x i8> %v, i32 19
  ret i8 %r
}

;; unknown, never proved: it does not reach the other half
declare <32 x i8> @llvm.x86.avx2.pshuf.b(<32 x i8>, <32 x i8>)
define i8 @src(<32 x i8> noundef %v) {
  %s = call <32 x i8> @llvm.x86.avx2.pshuf.b(<32 x i8> %v, <32 x i8> splat (i8 35))
  %r = extractelement <32 x i8> %s, i32 20
  ret i8 %r
}
define i8 @tgt(<32 x i8> noundef %v) {
  %r = extractelement <32 x i8> %v, i32 3
  ret i8 %r
}
