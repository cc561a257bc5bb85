; passes: licm<force>
; remark: forced, although `%v` reads what the loop may write

define void @f(ptr %a, ptr %b, i1 %c) {
entry:
  br label %loop
loop:
  %v = load i32, ptr %a
  %w = add i32 %v, 1
  store i32 %w, ptr %b
  br i1 %c, label %loop, label %end
end:
  ret void
}
; becomes:
; define void @f(ptr %a, ptr %b, i1 %c) {
; entry:
;   %v = load i32, ptr %a, align 4
;   %w = add i32 %v, 1
;   br label %loop
;
; loop:
;   br i1 %c, label %loop, label %end
;
; end:
;   store i32 %w, ptr %b, align 4
;   ret void
; }
