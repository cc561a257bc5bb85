; error: 6:1: the block `%entry` before this has no terminator

define void @f() {
entry:
  %y = add i8 1, 2
next:
  ret void
}
