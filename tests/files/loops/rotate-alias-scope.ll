; A scope holds for one trip. Rotation puts parts of two trips in one, so the scopes go.
; passes: loop-rotate

declare void @llvm.experimental.noalias.scope.decl(metadata)
define i32 @f(ptr %a, i32 %n) noinline {
entry:
  br label %h
h:
  %i = phi i32 [0, %entry], [%inc, %body]
  %j = xor i32 %i, 0
  %p = getelementptr i32, ptr %a, i32 %j
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %v = load i32, ptr %p, !alias.scope !0
  %t = icmp slt i32 %i, %n
  br i1 %t, label %body, label %exit
body:
  %inc = add i32 %i, 1
  %q = getelementptr i32, ptr %a, i32 %inc
  %w = add i32 %v, 1
  store i32 %w, ptr %q, !noalias !0
  br label %h
exit:
  ret i32 %v
}
!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
; becomes:
; declare void @llvm.experimental.noalias.scope.decl(metadata)
;
; define i32 @f(ptr %a, i32 %n) #0 {
; entry:
;   %p.guard = getelementptr i32, ptr %a, i32 0
;   call void @llvm.experimental.noalias.scope.decl(metadata !0)
;   %v.guard = load i32, ptr %p.guard, align 4
;   %t.guard = icmp slt i32 0, %n
;   br i1 %t.guard, label %body.preheader, label %exit
;
; body.preheader:
;   br label %body
;
; body:
;   %i = phi i32 [ 0, %body.preheader ], [ %inc, %body ]
;   %v.trip = phi i32 [ %v.guard, %body.preheader ], [ %v, %body ]
;   %inc = add i32 %i, 1
;   %q = getelementptr i32, ptr %a, i32 %inc
;   %w = add i32 %v.trip, 1
;   store i32 %w, ptr %q, align 4
;   %j = xor i32 %inc, 0
;   %p = getelementptr i32, ptr %a, i32 %j
;   call void @llvm.experimental.noalias.scope.decl(metadata !0)
;   %v = load i32, ptr %p, align 4
;   %t = icmp slt i32 %inc, %n
;   br i1 %t, label %body, label %exit.loopexit
;
; exit.loopexit:
;   %v.lcssa.in = phi i32 [ %v, %body ]
;   br label %exit
;
; exit:
;   %v.lcssa = phi i32 [ %v.lcssa.in, %exit.loopexit ], [ %v.guard, %entry ]
;   ret i32 %v.lcssa
; }
;
; attributes #0 = { noinline }
;
; !0 = !{!1}
; !1 = distinct !{!1, !2}
; !2 = distinct !{!2}
