; error: 4:3: this inline assembly has not as many inputs as its call has arguments

define i32 @f(i32 %a) {
  %r = call i32 asm "mov $1, $0", "=r,r,r,~{flags}"(i32 %a)
  ret i32 %r
}
