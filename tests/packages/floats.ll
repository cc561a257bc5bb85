; Where hardware and WebAssembly may part: a NaN's bits, subnormals, rounding, and the C library.

@format = constant [19 x i8] c"%.17g %.17g %a %e\0A\00"

declare double @sin(double)
declare double @pow(double, double)
declare i32 @printf(ptr, ...)

define void @fold(ptr %out) {
  %nan = fdiv double 0.0, 0.0
  store volatile double %nan, ptr %out
  %payload = fadd double 0x7FF8000000000123, 1.0
  store volatile double %payload, ptr %out
  %subnormal = fmul double 0x0010000000000001, 0.25
  store volatile double %subnormal, ptr %out
  %narrow = fptrunc double 0.1 to float
  store volatile float %narrow, ptr %out
  %rounded = uitofp i64 -1025 to double
  store volatile double %rounded, ptr %out
  ret void
}

define i64 @compute(double %x, double %zero) {
  %sine = call double @sin(double %x)
  %power = call double @pow(double %x, double 0.3)
  %rest = frem double %x, 0.7
  %tiny = fdiv double 0x0010000000000001, %x
  call i32 (ptr, ...) @printf(ptr @format, double %sine, double %power, double %rest, double %tiny)
  %nan = fdiv double %zero, %zero
  %bits = bitcast double %nan to i64
  ret i64 %bits
}
