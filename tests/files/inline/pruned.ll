; The first call decides the switch, so one block is copied. The second keeps all three returns, which meet in a phi.
; passes: inline
; remark: inlined 2 calls of `@apply`, folding 1 instruction and leaving out 2 blocks
; run: @f(5, 1) = 15
; run: @f(5, 0) = -15
define internal i32 @apply(i32 %mode, i32 %x) {
entry:
  %factor = add i32 %mode, 1
  switch i32 %mode, label %same [ i32 0, label %negate  i32 2, label %scale ]
negate:
  %negated = sub i32 0, %x
  ret i32 %negated
scale:
  %scaled = mul i32 %x, %factor
  ret i32 %scaled
same:
  ret i32 %x
}
define i32 @f(i32 %x, i32 %mode) {
entry:
  %tripled = call i32 @apply(i32 2, i32 %x)
  %result = call i32 @apply(i32 %mode, i32 %tripled)
  ret i32 %result
}
; becomes:
; define internal i32 @apply(i32 %mode, i32 %x) {
; entry:
;   %factor = add i32 %mode, 1
;   switch i32 %mode, label %same [
;     i32 0, label %negate
;     i32 2, label %scale
;   ]
;
; negate:
;   %negated = sub i32 0, %x
;   ret i32 %negated
;
; scale:
;   %scaled = mul i32 %x, %factor
;   ret i32 %scaled
;
; same:
;   ret i32 %x
; }
;
; define i32 @f(i32 %x, i32 %mode) {
; entry:
;   %scaled = mul i32 %x, 3
;   %factor = add i32 %mode, 1
;   switch i32 %mode, label %same [
;     i32 0, label %negate
;     i32 2, label %scale.1
;   ]
;
; negate:
;   %negated = sub i32 0, %scaled
;   br label %apply.exit
;
; scale.1:
;   %scaled.1 = mul i32 %scaled, %factor
;   br label %apply.exit
;
; same:
;   br label %apply.exit
;
; apply.exit:
;   %result = phi i32 [ %negated, %negate ], [ %scaled.1, %scale.1 ], [ %scaled, %same ]
;   ret i32 %result
; }
