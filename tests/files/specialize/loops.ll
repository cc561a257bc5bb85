; The constant picks the second of two loops, so the checker must not pair the copy's loop with the first.
; passes: specialize
; run: @f(4) = 16
define internal i32 @grow(i1 %adds, i32 %n) {
  br i1 %adds, label %1, label %5
1:
  %2 = phi i32 [ 1, %0 ], [ %3, %1 ]
  %3 = add i32 %2, 3
  %4 = icmp ult i32 %3, %n
  br i1 %4, label %1, label %9
5:
  %6 = phi i32 [ 1, %0 ], [ %7, %5 ]
  %7 = mul i32 %6, 4
  %8 = icmp ule i32 %7, %n
  br i1 %8, label %5, label %9
9:
  %10 = phi i32 [ %3, %1 ], [ %7, %5 ]
  ret i32 %10
}
define i32 @f(i32 %n) {
  %slot = alloca [2 x i32]
  call void @llvm.lifetime.start.p0(ptr nonnull %slot)
  %r = call i32 @grow(i1 false, i32 %n)
  %second = getelementptr i32, ptr %slot, i32 1
  store i32 %r, ptr %second
  call void @llvm.lifetime.end.p0(ptr nonnull %slot)
  ret i32 %r
}
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
; becomes:
; define internal i32 @grow(i1 %adds, i32 %n) {
; 0:
;   br i1 %adds, label %1, label %5
;
; 1:
;   %2 = phi i32 [ 1, %0 ], [ %3, %1 ]
;   %3 = add i32 %2, 3
;   %4 = icmp ult i32 %3, %n
;   br i1 %4, label %1, label %9
;
; 5:
;   %6 = phi i32 [ 1, %0 ], [ %7, %5 ]
;   %7 = mul i32 %6, 4
;   %8 = icmp ule i32 %7, %n
;   br i1 %8, label %5, label %9
;
; 9:
;   %10 = phi i32 [ %3, %1 ], [ %7, %5 ]
;   ret i32 %10
; }
;
; define i32 @f(i32 %n) {
; 0:
;   %slot = alloca [2 x i32], align 4
;   call void @llvm.lifetime.start.p0(ptr nonnull %slot)
;   %r = call i32 @grow.specialized(i32 %n)
;   %second = getelementptr i32, ptr %slot, i32 1
;   store i32 %r, ptr %second, align 4
;   call void @llvm.lifetime.end.p0(ptr nonnull %slot)
;   ret i32 %r
; }
;
; declare void @llvm.lifetime.start.p0(ptr)
;
; declare void @llvm.lifetime.end.p0(ptr)
;
; define internal i32 @grow.specialized(i32 %n) {
; 0:
;   br label %1
;
; 1:
;   %2 = phi i32 [ 1, %0 ], [ %3, %1 ]
;   %3 = mul i32 %2, 4
;   %4 = icmp ule i32 %3, %n
;   br i1 %4, label %1, label %5
;
; 5:
;   ret i32 %3
; }
