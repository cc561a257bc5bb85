; An offset of 2^64 is not zero where pointers have 128 bits.
; passes: instcombine,gvn
; unchanged

target datalayout = "p:128:128"
define ptr @f(ptr %p){ %a = getelementptr i8, ptr %p, i128 18446744073709551616 ret ptr %a }
