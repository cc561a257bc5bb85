; Forced, the division runs before the test that guards it.
; passes: flatten-cfg<force>
; remark: forced, although `%q` in `%divide` can fail
define i32 @f(i32 noundef %x, i32 noundef %y) {
entry:
  %some = icmp ne i32 %y, 0
  br i1 %some, label %divide, label %no
divide:
  %q = udiv i32 %x, %y
  %big = icmp ugt i32 %q, 9
  br i1 %big, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 0
}
; becomes:
; define i32 @f(i32 noundef %x, i32 noundef %y) {
; entry:
;   %some = icmp ne i32 %y, 0
;   %q = udiv i32 %x, %y
;   %big = icmp ugt i32 %q, 9
;   %both = and i1 %some, %big
;   br i1 %both, label %yes, label %no
;
; yes:
;   ret i32 1
;
; no:
;   ret i32 0
; }
