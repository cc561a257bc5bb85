; A lifetime marker cannot take a phi, so an alloca that leaves its loop loses its markers.
; passes: lcssa

declare void @llvm.lifetime.end.p0(ptr)
declare i1 @again(ptr)
define void @f() {
entry:
  br label %loop
loop:
  %slot = alloca i8
  %more = call i1 @again(ptr %slot)
  br i1 %more, label %loop, label %end
end:
  call void @llvm.lifetime.end.p0(ptr %slot)
  ret void
}
; becomes:
; declare void @llvm.lifetime.end.p0(ptr)
;
; declare i1 @again(ptr)
;
; define void @f() {
; entry:
;   br label %loop
;
; loop:
;   %slot = alloca i8, align 1
;   %more = call i1 @again(ptr %slot)
;   br i1 %more, label %loop, label %end
;
; end:
;   ret void
; }
