; The product and the load of the global move. The division and the other load might fail, so they stay behind their
; guard.
; passes: licm
; remark: hoisted 3 instructions
; run: @f(0) = 0

@scale = global i32 3, align 4
@maybe = global ptr null, align 8
define i32 @f(i32 %d) {
entry:
  %p = load ptr, ptr @maybe
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %safe = icmp ne i32 %d, 0
  br i1 %safe, label %work, label %latch
work:
  %s = load i32, ptr @scale, align 4, !noundef !0
  %m = mul i32 %s, %d
  %q = udiv i32 %m, %d
  %v = load i32, ptr %p
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %end
end:
  ret i32 %d
}
!0 = !{}
; becomes:
; @scale = global i32 3, align 4
; @maybe = global ptr null, align 8
;
; define i32 @f(i32 %d) {
; entry:
;   %p = load ptr, ptr @maybe, align 8
;   %safe = icmp ne i32 %d, 0
;   %s = load i32, ptr @scale, align 4
;   %m = mul i32 %s, %d
;   br label %loop
;
; loop:
;   %i = phi i32 [ 0, %entry ], [ %next, %latch ]
;   br i1 %safe, label %work, label %latch
;
; work:
;   %q = udiv i32 %m, %d
;   %v = load i32, ptr %p, align 4
;   br label %latch
;
; latch:
;   %next = add i32 %i, 1
;   %more = icmp ult i32 %next, 4
;   br i1 %more, label %loop, label %end
;
; end:
;   ret i32 %d
; }
