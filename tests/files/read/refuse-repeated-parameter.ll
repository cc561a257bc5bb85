; error: 3:27: `%x` is defined twice

define i32 @f(i32 %x, i32 %x) {
  ret i32 %x
}
