; A loop pass makes a loop of the cycle first.
; passes: loop-peel
; remark: made it a loop
; remark: peeled 1 trip
; verdict: proved

define void @f(i1 %c) {
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  br i1 %c, label %a, label %end
end:
  ret void
}
; becomes:
; define void @f(i1 %c) {
; 0:
;   br i1 %c, label %a.first, label %b.preheader
;
; a.first:
;   br label %b.preheader
;
; a:
;   br label %b
;
; b.preheader:
;   br label %b.peel1
;
; b.peel1:
;   br i1 %c, label %a.peel1, label %end
;
; a.peel1:
;   br label %b
;
; b:
;   br i1 %c, label %a, label %end
;
; end:
;   ret void
; }
