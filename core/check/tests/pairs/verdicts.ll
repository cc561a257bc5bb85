; What a pair may not get past the checker: promises, stray writes, `undef` arguments, and runs that show nothing.

;; tested, never proved: a weaker ordering
define i32 @src(ptr %p) {
  %a = load atomic i32, ptr %p acquire, align 4
  ret i32 %a
}
define i32 @tgt(ptr %p) {
  %a = load atomic i32, ptr %p monotonic, align 4
  ret i32 %a
}

;; proved: the source has undefined behaviour
define i32 @src() {
  %bit = trunc i16 undef to i1
  br i1 %bit, label %yes, label %no
yes:
  ret i32 10
no:
  ret i32 20
}
define i32 @tgt() {
  ret i32 30
}

;; tested, never proved: only the target keeps a pointer that it promised not to keep
@kept = global ptr null
define void @src(ptr captures(none) %p) {
  store ptr poison, ptr @kept
  ret void
}
define void @tgt(ptr captures(none) %p) {
  store ptr %p, ptr @kept
  ret void
}

;; tested, never proved: the barrier comes to depend on %c
declare void @barrier() convergent nounwind
define i32 @src(i1 noundef %c) convergent {
  call void @barrier()
  br i1 %c, label %a, label %b
a:
  ret i32 1
b:
  ret i32 2
}
define i32 @tgt(i1 noundef %c) convergent {
  br i1 %c, label %a, label %b
a:
  call void @barrier()
  ret i32 1
b:
  call void @barrier()
  ret i32 2
}

;; proved: a comparison needs no provenance
define i1 @src(ptr noundef %a, ptr noundef %b, ptr noundef %c) {
  %same = icmp eq ptr %a, %b
  %low = icmp ult ptr %a, %c
  %r = and i1 %same, %low
  ret i1 %r
}
define i1 @tgt(ptr noundef %a, ptr noundef %b, ptr noundef %c) {
  %same = icmp eq ptr %a, %b
  %low = icmp ult ptr %b, %c
  %r = and i1 %same, %low
  ret i1 %r
}

;; refuted: %limit may be the end of another allocation
define i8 @src(ptr noundef %cursor, ptr noundef %limit) {
entry:
  %at = icmp eq ptr %cursor, %limit
  br i1 %at, label %read, label %no
read:
  %v = load i8, ptr %cursor
  ret i8 %v
no:
  ret i8 0
}
define i8 @tgt(ptr noundef %cursor, ptr noundef %limit) {
entry:
  %at = icmp eq ptr %cursor, %limit
  br i1 %at, label %read, label %no
read:
  %v = load i8, ptr %limit
  ret i8 %v
no:
  ret i8 0
}

;; proved: a frozen argument may be used twice
define i8 @src(i8 %x) {
  %r = mul i8 %x, 2
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  %f = freeze i8 %x
  %r = add i8 %f, %f
  ret i8 %r
}

;; refuted: @f may write to *%p
declare void @f()
define i32 @src(ptr %p) {
  %v = load i32, ptr %p
  call void @f()
  ret i32 %v
}
define i32 @tgt(ptr %p) {
  call void @f()
  %v = load i32, ptr %p
  ret i32 %v
}

;; bounded, never refuted: the target counts up to %n and returns it, however long that takes
define i32 @src(i32 noundef %n) {
  ret i32 %n
}
define i32 @tgt(i32 noundef %n) {
e:
  br label %l
l:
  %i = phi i32 [0, %e], [%j, %l]
  %j = add i32 %i, 1
  %c = icmp eq i32 %i, %n
  br i1 %c, label %x, label %l
x:
  ret i32 %i
}

;; tested, never proved: the callee's endless loop comes under the caller's mustprogress
define void @spin(i1 noundef %c) {
  br label %l
l:
  br i1 %c, label %l, label %e
e:
  ret void
}
define void @src(i1 noundef %c) mustprogress {
  call void @spin(i1 %c)
  ret void
}
define void @tgt(i1 noundef %c) mustprogress {
  br label %l
l:
  br i1 %c, label %l, label %e
e:
  ret void
}

;; refuted: a NaN with its sign set loses it
define float @src(float noundef %v) {
  %up = fcmp ugt float %v, 0.0
  %flip = fsub float 0.0, %v
  %r = select i1 %up, float %v, float %flip
  ret float %r
}
define float @tgt(float noundef %v) {
  %r = call float @llvm.fabs.f32(float %v)
  ret float %r
}

;; tested, never proved: a new fcmp comes under the function's licence
define i1 @src(i64 noundef %b) "no-nans-fp-math"="true" {
  %m = and i64 %b, 9223372036854775807
  %r = icmp ugt i64 %m, 9218868437227405312
  ret i1 %r
}
define i1 @tgt(i64 noundef %b) "no-nans-fp-math"="true" {
  %x = bitcast i64 %b to double
  %r = fcmp uno double %x, %x
  ret i1 %r
}

;; tested, never proved: for f(&x, &x), the target reads through the noalias pointer what the other wrote
define i32 @src(ptr noalias align 4 dereferenceable(4) %p, ptr noundef %q) {
  %same = icmp eq ptr %p, %q
  br i1 %same, label %a, label %b
a:
  %old = load i32, ptr %q
  store i32 1, ptr %q
  ret i32 %old
b:
  ret i32 0
}
define i32 @tgt(ptr noalias align 4 dereferenceable(4) %p, ptr noundef %q) {
  %same = icmp eq ptr %p, %q
  br i1 %same, label %a, label %b
a:
  store i32 1, ptr %q
  %old = load i32, ptr %p
  ret i32 %old
b:
  ret i32 0
}

;; tested, never proved: without nobuiltin, a program's own abs is taken for the library's
declare i32 @abs(i32)
define i32 @src(i32 %x) {
  %r = call i32 @abs(i32 %x) nobuiltin
  ret i32 %r
}
define i32 @tgt(i32 %x) {
  %r = call i32 @abs(i32 %x)
  ret i32 %r
}

;; proved: a noundef argument may be used twice
define i8 @src(i8 noundef %x) {
  %r = mul i8 %x, 2
  ret i8 %r
}
define i8 @tgt(i8 noundef %x) {
  %r = add i8 %x, %x
  ret i8 %r
}

;; tested, never proved: the target alone promises that the trips are independent
target triple = "x86_64-unknown-linux-gnu"
define void @src(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
e:
  br label %l
l:
  %i = phi i64 [0, %e], [%j, %l]
  %a = getelementptr i32, ptr %p, i64 %i
  %v = load i32, ptr %a, !llvm.access.group !0
  %b = getelementptr i32, ptr %q, i64 %i
  %w = add i32 %v, 1
  store i32 %w, ptr %b, !llvm.access.group !0
  %j = add i64 %i, 1
  %c = icmp ult i64 %j, %n
  br i1 %c, label %l, label %x
x:
  ret void
}
define void @tgt(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
e:
  br label %l
l:
  %i = phi i64 [0, %e], [%j, %l]
  %a = getelementptr i32, ptr %p, i64 %i
  %v = load i32, ptr %a, !llvm.access.group !0
  %b = getelementptr i32, ptr %q, i64 %i
  %w = add i32 %v, 1
  store i32 %w, ptr %b, !llvm.access.group !0
  %j = add i64 %i, 1
  %c = icmp ult i64 %j, %n
  br i1 %c, label %l, label %x, !llvm.loop !1
x:
  ret void
}
!0 = distinct !{}
!1 = distinct !{!1, !2}
!2 = !{!"llvm.loop.parallel_accesses", !0}

;; tested, never proved: arguments are passed, and the function returns, in another way
define <8 x i32> @src(<8 x i32> %a) "target-features"="+avx2" {
  ret <8 x i32> %a
}
define <8 x i32> @tgt(<8 x i32> %a) "target-features"="+soft-float" "interrupt"="machine" {
  ret <8 x i32> %a
}

;; refuted: 0.0 / 0.0 is a quiet NaN
define i32 @src() {
  %n = fdiv float 0.0, 0.0
  %r = bitcast float %n to i32
  ret i32 %r
}
define i32 @tgt() {
  %n = bitcast i32 2139095041 to float
  %r = bitcast float %n to i32
  ret i32 %r
}

;; proved: the source stores on both ways
@g = external global i8
define void @src(i1 noundef %c) {
  br i1 %c, label %a, label %b
a:
  store i8 1, ptr @g
  ret void
b:
  store i8 2, ptr @g
  ret void
}
define void @tgt(i1 noundef %c) {
  %v = select i1 %c, i8 1, i8 2
  store i8 %v, ptr @g
  ret void
}

;; tested, never proved: a store where the source has none is a data race, and faults on read-only memory
@g = external global i8
define void @src(i1 noundef %c) {
  br i1 %c, label %a, label %b
a:
  store i8 1, ptr @g
  br label %b
b:
  ret void
}
define void @tgt(i1 noundef %c) {
  %old = load i8, ptr @g
  %new = select i1 %c, i8 1, i8 %old
  store i8 %new, ptr @g
  ret void
}

;; tested, never proved: the source never touches @g
@g = global i32 0
define void @src() {
  ret void
}
define void @tgt() {
  %v = load i8, ptr @g
  store i8 77, ptr @g
  store i8 %v, ptr @g
  ret void
}

;; tested, never proved: for f(&x, &x), the new tag lets the load skip the second store
define i32 @src(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !tbaa !3
  store float 2.0, ptr %q, !tbaa !4
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !tbaa !3
  store float 2.0, ptr %q, !tbaa !4
  %v = load i32, ptr %p, !tbaa !3
  ret i32 %v
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}

;; proved: an int and a float do not overlap; this is what LLVM's gvn does
define i32 @src(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !tbaa !3
  store float 2.0, ptr %q, !tbaa !4
  %v = load i32, ptr %p, !tbaa !3
  ret i32 %v
}
define i32 @tgt(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !tbaa !3
  store float 2.0, ptr %q, !tbaa !4
  ret i32 1
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}

;; refuted: for %x = undef only the target can be odd
define i8 @src(i8 %x) {
  %r = mul i8 %x, 2
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  %r = add i8 %x, %x
  ret i8 %r
}

;; unknown, never proved: allocas that cannot be placed prove nothing
target datalayout = "e-p:32:32"
define i1 @src(i1 noundef %x) {
  ret i1 %x
}
define i1 @tgt(i1 noundef %x) {
  %a = alloca i8, align 2147483648
  %b = alloca i8, align 2147483648
  %r = icmp ult ptr %a, %b
  ret i1 true
}

;; refuted: four lanes at once are wrong when %to is one to three elements past %from
define void @src(ptr noundef %to, ptr noundef %from, i32 noundef %quads) {
entry:
  %wide = zext i32 %quads to i64
  %count = shl i64 %wide, 2
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i64 %i, %count
  br i1 %more, label %body, label %done
body:
  %in = getelementptr inbounds i32, ptr %from, i64 %i
  %out = getelementptr inbounds i32, ptr %to, i64 %i
  %x = load i32, ptr %in, align 4
  %y = load i32, ptr %out, align 4
  %sum = add i32 %x, %y
  store i32 %sum, ptr %out, align 4
  %next = add i64 %i, 1
  br label %head
done:
  ret void
}
define void @tgt(ptr noundef %to, ptr noundef %from, i32 noundef %quads) {
entry:
  %wide = zext i32 %quads to i64
  %count = shl i64 %wide, 2
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i64 %i, %count
  br i1 %more, label %body, label %done
body:
  %in = getelementptr inbounds i32, ptr %from, i64 %i
  %out = getelementptr inbounds i32, ptr %to, i64 %i
  %x = load <4 x i32>, ptr %in, align 4
  %y = load <4 x i32>, ptr %out, align 4
  %sum = add <4 x i32> %x, %y
  store <4 x i32> %sum, ptr %out, align 4
  %next = add i64 %i, 4
  br label %head
done:
  ret void
}

;; proved: one wide store may cover two of the source's
define void @src(ptr noundef %p) {
  store i8 1, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  store i8 1, ptr %q
  ret void
}
define void @tgt(ptr noundef %p) {
  store i16 257, ptr %p, align 1
  ret void
}

;; tested, never proved: a store may not move over a call, even if the source makes it later
declare void @f() memory(inaccessiblemem: readwrite) nounwind willreturn
define void @src(ptr noundef dereferenceable(1) %p) {
  %old = load i8, ptr %p
  call void @f()
  store i8 1, ptr %p
  ret void
}
define void @tgt(ptr noundef dereferenceable(1) %p) {
  %old = load i8, ptr %p
  store i8 %old, ptr %p
  call void @f()
  store i8 1, ptr %p
  ret void
}

;; unknown, never proved: a pair of doubles has no model
define ppc_fp128 @src(ppc_fp128 noundef %x) {
  %a = fneg ppc_fp128 %x
  ret ppc_fp128 %a
}
define ppc_fp128 @tgt(ppc_fp128 noundef %x) {
  %bits = bitcast ppc_fp128 %x to i128
  %flipped = xor i128 %bits, -170141183460469231731687303715884105728
  %a = bitcast i128 %flipped to ppc_fp128
  ret ppc_fp128 %a
}

;; proved: the source returns what it promised not to
define noundef nonnull ptr @src() {
  ret ptr null
}
define noundef nonnull ptr @tgt() {
  unreachable
}

;; refuted: an access with a tag still counts where nothing else touches its bytes
define i32 @src(ptr noundef %p) {
  %v = load i32, ptr %p, !tbaa !2
  ret i32 %v
}
define i32 @tgt(ptr noundef %p) {
  ret i32 0
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!1, !1, i64 0}

;; refuted: a callee may read what a store that was moved over it has written
declare i32 @f() memory(read) nounwind willreturn
define i32 @src(ptr noundef %p) {
  store i32 7, ptr %p
  %r = call i32 @f()
  ret i32 %r
}
define i32 @tgt(ptr noundef %p) {
  %r = call i32 @f()
  store i32 7, ptr %p
  ret i32 %r
}

;; refuted: only the solver finds this input
;; says: i64 %x = 1234567890124
define i1 @src(i64 noundef %x) {
  %y = mul i64 %x, 3
  %c = icmp eq i64 %y, 3703703670372
  ret i1 %c
}
define i1 @tgt(i64 noundef %x) {
  ret i1 false
}

;; tested, never proved: what is frozen has one value, and cannot follow an `undef` from use to use
define i8 @src(i8 %x) {
  %f = freeze i8 poison
  %r = xor i8 %f, 1
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  %r = xor i8 undef, 1
  ret i8 %r
}

;; tested, never refuted: each lane of a splat may see another value of an `undef`
define <2 x i8> @src(i8 %x) {
  %one = insertelement <2 x i8> poison, i8 %x, i64 0
  %r = shufflevector <2 x i8> %one, <2 x i8> poison, <2 x i32> zeroinitializer
  ret <2 x i8> %r
}
define <2 x i8> @tgt(i8 %x) {
  %one = insertelement <2 x i8> poison, i8 %x, i64 0
  %r = insertelement <2 x i8> %one, i8 %x, i64 1
  ret <2 x i8> %r
}

;; tested, never proved: and so a splat does not have equal halves
define <2 x i8> @src(i8 %x) {
  %wide = zext i8 %x to i16
  %both = mul i16 %wide, 257
  %r = bitcast i16 %both to <2 x i8>
  ret <2 x i8> %r
}
define <2 x i8> @tgt(i8 %x) {
  %one = insertelement <2 x i8> poison, i8 %x, i64 0
  %r = shufflevector <2 x i8> %one, <2 x i8> poison, <2 x i32> zeroinitializer
  ret <2 x i8> %r
}

;; tested, never proved: of two equal stores, the one without a tag is the last
define void @src(ptr noundef %p) {
  store i32 0, ptr %p, !tbaa !0
  store i32 0, ptr %p
  ret void
}
define void @tgt(ptr noundef %p) {
  store i32 0, ptr %p, !tbaa !0
  ret void
}
!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"root"}

;; tested, never proved: a tag passes from a load that is not used to one that is
define i32 @src(ptr noundef %p) {
  %dead = load i32, ptr %p, !tbaa !0
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @tgt(ptr noundef %p) {
  %dead = load i32, ptr %p
  %r = load i32, ptr %p, !tbaa !0
  ret i32 %r
}
!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"root"}

;; proved: a load keeps its tag where it is hoisted
define i32 @src(ptr noundef %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %step = load i32, ptr %p, !tbaa !0
  %next = add i32 %i, %step
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %next
}
define i32 @tgt(ptr noundef %p, i32 noundef %n) {
entry:
  %step = load i32, ptr %p, !tbaa !0
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, %step
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %next
}
!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"root"}

;; tested, never proved: a variable that is set on one path only is `undef` on the other
define i8 @src(i1 noundef %c) {
entry:
  %a = alloca i8
  br i1 %c, label %set, label %join
set:
  store i8 1, ptr %a
  br label %join
join:
  %v = load i8, ptr %a
  %r = and i8 %v, 0
  ret i8 %r
}
define i8 @tgt(i1 noundef %c) {
entry:
  %a = alloca i8
  br i1 %c, label %set, label %join
set:
  store i8 1, ptr %a
  br label %join
join:
  %v = load i8, ptr %a
  %r = xor i8 %v, %v
  ret i8 %r
}

;; tested, never proved: a constant may hold `undef`
@padded = constant { i8, i8 } { i8 1, i8 undef }
define i8 @src() {
  %v = load i8, ptr getelementptr (i8, ptr @padded, i64 1)
  %r = mul i8 %v, 2
  ret i8 %r
}
define i8 @tgt() {
  %v = load i8, ptr getelementptr (i8, ptr @padded, i64 1)
  %r = add i8 %v, %v
  ret i8 %r
}

;; proved: and may still be read
@padded = constant { i8, i8 } { i8 1, i8 undef }
define i8 @src() {
  %v = load i8, ptr getelementptr (i8, ptr @padded, i64 1)
  %r = mul i8 %v, 2
  ret i8 %r
}
define i8 @tgt() {
  %v = load i8, ptr getelementptr (i8, ptr @padded, i64 1)
  %r = shl i8 %v, 1
  ret i8 %r
}

;; tested, never proved: `ptrtoaddr` exposes nothing
define i64 @src(ptr noundef %p) {
  %r = ptrtoint ptr %p to i64
  ret i64 %r
}
define i64 @tgt(ptr noundef %p) {
  %r = ptrtoaddr ptr %p to i64
  ret i64 %r
}

;; tested, never proved: a copy of the same size is passed with another alignment
define i8 @src(ptr noundef byval(<16 x i8>) %p) {
  ret i8 0
}
define i8 @tgt(ptr noundef byval([16 x i8]) %p) {
  ret i8 0
}

;; tested, never proved: a copy that must stay inline may not become a call
define void @src(ptr noundef %p, ptr noundef %q) {
  call void @llvm.memcpy.inline.p0.p0.i64(ptr %p, ptr %q, i64 64, i1 false)
  ret void
}
define void @tgt(ptr noundef %p, ptr noundef %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 64, i1 false)
  ret void
}
declare void @llvm.memcpy.inline.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

;; tested, never proved: a scope that is declared again is another scope
define i8 @src(ptr noundef %p, ptr noundef %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  store i8 1, ptr %p, !alias.scope !0
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %r = load i8, ptr %q, !noalias !0
  ret i8 %r
}
define i8 @tgt(ptr noundef %p, ptr noundef %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  store i8 1, ptr %p, !alias.scope !0
  %r = load i8, ptr %q, !noalias !0
  ret i8 %r
}
declare void @llvm.experimental.noalias.scope.decl(metadata)
!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}

;; unknown, never refuted: the C library's `abs` is LLVM's
define i32 @src(i32 noundef %x) {
  %r = call i32 @abs(i32 %x)
  ret i32 %r
}
define i32 @tgt(i32 noundef %x) {
  %r = call i32 @llvm.abs.i32(i32 %x, i1 true)
  ret i32 %r
}
declare i32 @abs(i32)
declare i32 @llvm.abs.i32(i32, i1)

;; unknown, never refuted: an internal variable is only ever given the value that it starts with
@v = internal global i32 7
define void @reset() {
  store i32 7, ptr @v
  ret void
}
define i32 @src() {
  %r = load i32, ptr @v
  ret i32 %r
}
define i32 @tgt() {
  ret i32 7
}

;; unknown, never refuted: nothing reads an internal variable
@v = internal global i32 0
define void @src(i32 noundef %x) {
  store i32 %x, ptr @v
  ret void
}
define void @tgt(i32 noundef %x) {
  ret void
}

;; refuted: but one that is read must be written
@v = internal global i32 0
define i32 @get() {
  %r = load i32, ptr @v
  ret i32 %r
}
define void @src(i32 noundef %x) {
  store i32 %x, ptr @v
  ret void
}
define void @tgt(i32 noundef %x) {
  ret void
}
