; A phi and its increment keep only each other alive. A call that may not return, and a volatile load, stay.
; passes: dce
; remark: deleted 3 instructions

declare i32 @reads() memory(read) nounwind
declare i32 @pure() memory(none) nounwind willreturn
define void @f(i1 %again, ptr %p) {
entry:
  br label %loop
loop:
  %unused = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %unused, 1
  %a = call i32 @reads()
  %b = call i32 @pure()
  %c = load volatile i32, ptr %p
  br i1 %again, label %loop, label %end
end:
  ret void
}
; becomes:
; declare i32 @reads() #0
;
; declare i32 @pure() #1
;
; define void @f(i1 %again, ptr %p) {
; entry:
;   br label %loop
;
; loop:
;   %a = call i32 @reads()
;   %c = load volatile i32, ptr %p, align 4
;   br i1 %again, label %loop, label %end
;
; end:
;   ret void
; }
;
; attributes #0 = { memory(read) nounwind }
; attributes #1 = { memory(none) nounwind willreturn }
