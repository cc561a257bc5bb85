; A load may straddle members, in the byte order of the target. Padding, and what lies past the end, hold no constant.
; passes: fold-const-loads
; remark: folded 3 loads
target datalayout = "E"
@mixed = constant { i8, i16, [2 x i16], float } { i8 1, i16 515, [2 x i16] [i16 1029, i16 1543], float 1.0 }
declare void @use(...)
define void @f() {
  %across = load i32, ptr getelementptr (i8, ptr @mixed, i32 3), align 1
  %lanes = load <2 x i8>, ptr getelementptr (i8, ptr @mixed, i32 6)
  %bits = load i32, ptr getelementptr (i8, ptr @mixed, i32 8), align 2
  %padded = load i16, ptr @mixed
  %past = load i32, ptr getelementptr (i8, ptr @mixed, i32 10), align 2
  call void (...) @use(i32 %across, <2 x i8> %lanes, i32 %bits, i16 %padded, i32 %past)
  ret void
}
; becomes:
; target datalayout = "E"
;
; @mixed = constant { i8, i16, [2 x i16], float } { i8 1, i16 515, [2 x i16] [i16 1029, i16 1543], float 1.000000e+00 }
;
; declare void @use(...)
;
; define void @f() {
; 0:
;   %padded = load i16, ptr @mixed, align 2
;   %past = load i32, ptr getelementptr (i8, ptr @mixed, i32 10), align 2
;   call void (...) @use(i32 50595078, <2 x i8> <i8 6, i8 7>, i32 1065353216, i16 %padded, i32 %past)
;   ret void
; }
