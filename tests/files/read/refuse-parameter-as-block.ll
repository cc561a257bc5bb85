; error: 3:34: `%x` has the type `i32`, but is used as `label`

@a = global ptr blockaddress(@f, %x)

define i32 @f(i32 %x) {
  ret i32 %x
}
