; The index is sign-extended. The pointer has become an integer, so it counts as captured, in the caller too.
; passes: lower-gep
; run: @f(-1) = 7
%row = type { i32, [2 x i32] }
@rows = global [2 x %row] [%row { i32 5, [2 x i32] [i32 6, i32 7] }, %row zeroinitializer]
define i32 @at(ptr captures(none) %a, i8 %i) {
  %p = getelementptr inbounds %row, ptr %a, i8 %i, i32 1, i64 1
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @f(i8 %i) {
  %v = call i32 @at(ptr captures(none) getelementptr (%row, ptr @rows, i32 1), i8 %i)
  ret i32 %v
}
; becomes:
; %row = type { i32, [2 x i32] }
;
; @rows = global [2 x %row] [%row { i32 5, [2 x i32] [i32 6, i32 7] }, %row zeroinitializer]
;
; define i32 @at(ptr %a, i8 %i) {
; 0:
;   %p.base = ptrtoint ptr %a to i64
;   %p.ext.0 = sext i8 %i to i64
;   %p.idx.0 = mul i64 %p.ext.0, 12
;   %p.lvl.0 = add i64 %p.base, %p.idx.0
;   %p.lvl.1 = add i64 %p.lvl.0, 4
;   %p.lvl.2 = add i64 %p.lvl.1, 4
;   %p = inttoptr i64 %p.lvl.2 to ptr
;   %v = load i32, ptr %p, align 4
;   ret i32 %v
; }
;
; define i32 @f(i8 %i) {
; 0:
;   %v = call i32 @at(ptr getelementptr (%row, ptr @rows, i32 1), i8 %i)
;   ret i32 %v
; }
