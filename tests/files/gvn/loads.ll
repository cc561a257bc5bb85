; Stores on both paths become a phi, and the flags that only the first sum has are dropped. A store through an unknown
; pointer keeps the last load.
; passes: gvn
; remark: removed 1 computation and 1 load

define i32 @f(ptr %p, ptr %unknown, i32 %x, i1 %c) {
entry:
  %first = add nsw i32 %x, 1
  %next = getelementptr i32, ptr %p, i64 1
  br i1 %c, label %a, label %b
a:
  store i32 %first, ptr %p
  store i32 0, ptr %next
  br label %join
b:
  %second = add i32 1, %x
  %twice = shl i32 %second, 1
  store i32 %twice, ptr %p
  br label %join
join:
  %known = load i32, ptr %p
  store i32 %known, ptr %unknown
  %unsure = load i32, ptr %p
  ret i32 %unsure
}
; becomes:
; define i32 @f(ptr %p, ptr %unknown, i32 %x, i1 %c) {
; entry:
;   %first = add i32 %x, 1
;   %next = getelementptr i32, ptr %p, i64 1
;   br i1 %c, label %a, label %b
;
; a:
;   store i32 %first, ptr %p, align 4
;   store i32 0, ptr %next, align 4
;   br label %join
;
; b:
;   %twice = shl i32 %first, 1
;   store i32 %twice, ptr %p, align 4
;   br label %join
;
; join:
;   %known.known = phi i32 [ %first, %a ], [ %twice, %b ]
;   store i32 %known.known, ptr %unknown, align 4
;   %unsure = load i32, ptr %p, align 4
;   ret i32 %unsure
; }
