; The callee's alias scope held for one call, and its loop may spin, which the caller promised not to do.
; passes: inline
declare void @llvm.experimental.noalias.scope.decl(metadata)
define internal void @wait(ptr %flag, ptr %out) {
entry:
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %set = load i1, ptr %flag, !alias.scope !0
  store i8 1, ptr %out, !noalias !0
  br label %spin
spin:
  br i1 %set, label %done, label %spin
done:
  ret void
}
define void @f(ptr %a, ptr %b) mustprogress {
entry:
  call void @wait(ptr %a, ptr %b)
  call void @wait(ptr %b, ptr %a)
  ret void
}
!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
; becomes:
; declare void @llvm.experimental.noalias.scope.decl(metadata)
;
; define internal void @wait(ptr %flag, ptr %out) {
; entry:
;   call void @llvm.experimental.noalias.scope.decl(metadata !0)
;   %set = load i1, ptr %flag, align 1, !alias.scope !0
;   store i8 1, ptr %out, align 1, !noalias !0
;   br label %spin
;
; spin:
;   br i1 %set, label %done, label %spin
;
; done:
;   ret void
; }
;
; define void @f(ptr %a, ptr %b) {
; entry:
;   %set = load i1, ptr %a, align 1
;   store i8 1, ptr %b, align 1
;   br label %spin
;
; spin:
;   br i1 %set, label %done, label %spin
;
; done:
;   %set.1 = load i1, ptr %b, align 1
;   store i8 1, ptr %a, align 1
;   br label %spin.1
;
; spin.1:
;   br i1 %set.1, label %done.1, label %spin.1
;
; done.1:
;   ret void
; }
;
; !0 = !{!1}
; !1 = distinct !{!1, !2}
; !2 = distinct !{!2}
