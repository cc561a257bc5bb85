; This function takes a subnormal float for zero, so the comparison must not fold to false.
; passes: instcombine,gvn
; unchanged

define i1 @f() "denormal-fp-math"="preserve-sign,preserve-sign" {
  %r = fcmp oeq float 0x36A0000000000000, 0.0
  ret i1 %r
}
