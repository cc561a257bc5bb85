; `2 * undef` is even, and `undef + undef` need not be.
; passes: loop-reduce
; unchanged

define i8 @f(i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %j, %loop ]
  %x = mul i8 %i, undef
  %j = add i8 %i, 1
  %m = icmp ult i8 %j, 3
  br i1 %m, label %loop, label %exit
exit:
  %r = and i8 %x, 1
  ret i8 %r
}
