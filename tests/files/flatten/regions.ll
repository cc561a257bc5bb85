; Two adjacent ifs, and a third in the `else` of the second, all with one body.
; passes: flatten-cfg
; remark: merged 1 chained test and 1 adjacent region
; run: @f(1, 0, 0) = 7
; run: @f(0, 0, 1) = 7
; run: @f(0, 0, 0) = 0
@out = global i32 0
define i32 @f(i1 noundef %a, i1 noundef %b, i1 noundef %c) {
entry:
  br i1 %a, label %first, label %middle
first:
  store i32 7, ptr @out
  br label %middle
middle:
  br i1 %b, label %second, label %else
second:
  store i32 7, ptr @out
  br label %done
else:
  br i1 %c, label %third, label %done
third:
  store i32 7, ptr @out
  br label %done
done:
  %r = load i32, ptr @out
  ret i32 %r
}
; becomes:
; @out = global i32 0
;
; define i32 @f(i1 noundef %a, i1 noundef %b, i1 noundef %c) {
; entry:
;   %either = or i1 %b, %c
;   %either.1 = or i1 %a, %either
;   br i1 %either.1, label %third, label %done
;
; third:
;   store i32 7, ptr @out, align 4
;   br label %done
;
; done:
;   %r = load i32, ptr @out, align 4
;   ret i32 %r
; }
