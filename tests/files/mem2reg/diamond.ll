; A variable gets a phi where stores meet, and only if it is read there. One whose address escapes stays.
; passes: mem2reg
; remark: promoted 2 variables, with 1 phi
; run: @f(1) = 11
; run: @f(0) = 22

define i32 @f(i1 %c) {
entry:
  %x = alloca i32
  %unread = alloca i32
  %escapes = alloca i32
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %x
  store i32 1, ptr %unread
  br label %join
b:
  store i32 2, ptr %x
  store i32 2, ptr %unread
  br label %join
never:
  %lost = load i32, ptr %x
  store i32 %lost, ptr %x
  br label %join
join:
  %v = load i32, ptr %x
  store i32 %v, ptr %escapes
  %r = call i32 @times_eleven(ptr %escapes)
  ret i32 %r
}

define i32 @times_eleven(ptr %p) {
  %v = load i32, ptr %p
  %r = mul i32 %v, 11
  ret i32 %r
}
; becomes:
; define i32 @f(i1 %c) {
; entry:
;   %escapes = alloca i32, align 4
;   br i1 %c, label %a, label %b
;
; a:
;   br label %join
;
; b:
;   br label %join
;
; never:
;   br label %join
;
; join:
;   %x.0 = phi i32 [ 1, %a ], [ 2, %b ], [ poison, %never ]
;   store i32 %x.0, ptr %escapes, align 4
;   %r = call i32 @times_eleven(ptr %escapes)
;   ret i32 %r
; }
;
; define i32 @times_eleven(ptr %p) {
; 0:
;   %v = load i32, ptr %p, align 4
;   %r = mul i32 %v, 11
;   ret i32 %r
; }
