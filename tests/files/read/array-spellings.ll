; A bracket in a comment or in a name does not end an array type.
; same-as-llvm

%"a]" = type { i8 }
@first = global [2 x %"a]"] zeroinitializer
@second = global [2 x %"a]"] zeroinitializer
@third = global [2 x ; ]
  i8] zeroinitializer
@fourth = global [2 x ; ]
  i16] zeroinitializer
