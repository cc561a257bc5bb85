; A function without the rest of its module is read, with a word on what was assumed.
; note: left out the attributes #0
; note: left out the metadata !5
; note: no attributes, for @puts
; note: unknown size and contents for @.str

define i32 @main() #0 {
  %7 = load i8, ptr @.str, align 1, !tbaa !5
  %3 = call i32 @puts(ptr noundef @.str)
  ret i32 %3
}
; becomes:
; @.str = external global i8
;
; define i32 @main() {
; 0:
;   %1 = load i8, ptr @.str, align 1
;   %2 = call i32 @puts(ptr noundef @.str)
;   ret i32 %2
; }
;
; declare i32 @puts(ptr)
