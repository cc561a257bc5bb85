; The array is made anew on each trip, so the stack must still be restored. The store to @seen goes.
; passes: slice
; run: @f(4) = 4
@seen = global i32 0
declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)
define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %stack = call ptr @llvm.stacksave.p0()
  %array = alloca i32, i32 %i
  store i32 %i, ptr %array
  store i32 %i, ptr @seen
  %v = load i32, ptr %array
  call void @llvm.stackrestore.p0(ptr %stack)
  %next = add i32 %i, 1
  %again = icmp slt i32 %i, %n
  br i1 %again, label %loop, label %done
done:
  ret i32 %v
}
; becomes:
; @seen = global i32 0
;
; declare ptr @llvm.stacksave.p0()
;
; declare void @llvm.stackrestore.p0(ptr)
;
; define i32 @f(i32 %n) {
; entry:
;   br label %loop
;
; loop:
;   %i = phi i32 [ 1, %entry ], [ %next, %loop ]
;   %stack = call ptr @llvm.stacksave.p0()
;   %array = alloca i32, i32 %i, align 4
;   store i32 %i, ptr %array, align 4
;   %v = load i32, ptr %array, align 4
;   call void @llvm.stackrestore.p0(ptr %stack)
;   %next = add i32 %i, 1
;   %again = icmp slt i32 %i, %n
;   br i1 %again, label %loop, label %done
;
; done:
;   ret i32 %v
; }
