; error: 4:11: `%x` has the type `i64`, but is used as `i32`

define i32 @f(i64 %x) {
  ret i32 %x
}
