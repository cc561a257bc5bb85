; No call in the text is recursive, but the first copy calls its own callee.
; passes: inline
; remark: `@apply` is called from within itself, so inlining it would never end
define void @apply(ptr %p) {
  call void %p(ptr %p)
  ret void
}
define void @f() {
  call void @apply(ptr @apply)
  ret void
}
; becomes:
; define void @apply(ptr %p) {
; 0:
;   call void %p(ptr %p)
;   ret void
; }
;
; define void @f() {
; 0:
;   call void @apply(ptr @apply)
;   ret void
; }
