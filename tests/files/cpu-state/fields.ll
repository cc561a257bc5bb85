; Parts of fields, a register chosen at run time, an offset back from `@env`, and a fill that spans a pointer.
; passes: map-cpu-state<state=@cpu>
; remark: made 4 fields of `@cpu` into variables
; remark: assumed that the padding of `@cpu` is never read
; run: @f(0) = 16842973
; run: @f(1) = 16843230

target datalayout = "E-p:32:32"

@cpu = global { [2 x i32], ptr, i8, i32 } { [2 x i32] [i32 1, i32 2], ptr null, i8 3, i32 4 }
@env = constant ptr getelementptr (i8, ptr @cpu, i32 16)

define i32 @f(i32 noundef %n) {
entry:
  %env = load ptr, ptr @env
  %low.byte = getelementptr i8, ptr %env, i32 -13
  store i8 -39, ptr %low.byte
  %second = getelementptr i8, ptr @cpu, i32 6
  call void @llvm.memset.p0.i32(ptr %second, i8 1, i32 12, i1 false)
  %which = and i32 %n, 1
  %register = getelementptr i32, ptr @cpu, i32 %which
  %chosen = load i32, ptr %register
  %pc = load i32, ptr %env
  %sum = add i32 %chosen, %pc
  %first = load i32, ptr @cpu
  %scaled = mul i32 %first, %which
  %result = add i32 %sum, %scaled
  ret i32 %result
}
; becomes:
; target datalayout = "E-p:32:32"
;
; @cpu = global { [2 x i32], ptr, i8, i32 } { [2 x i32] [i32 1, i32 2], ptr null, i8 3, i32 4 }
; @env = constant ptr getelementptr (i8, ptr @cpu, i32 16)
; @_state_0x0 = internal global i32 1
; @_state_0x4 = internal global i32 2
; @_state_0xc = internal global i8 3
; @_state_0x10 = internal global i32 4
;
; define i32 @f(i32 noundef %n) {
; entry:
;   %0 = load i32, ptr @_state_0x0, align 4
;   %1 = and i32 %0, -256
;   %2 = or i32 %1, 217
;   store i32 %2, ptr @_state_0x0, align 4
;   %second = getelementptr i8, ptr @cpu, i32 6
;   call void @llvm.memset.p0.i32(ptr %second, i8 1, i32 12, i1 false)
;   %3 = load i32, ptr @_state_0x4, align 4
;   %4 = and i32 %3, -65536
;   %5 = or i32 %4, 257
;   store i32 %5, ptr @_state_0x4, align 4
;   store i8 1, ptr @_state_0xc, align 1
;   %6 = load i32, ptr @_state_0x10, align 4
;   %7 = and i32 %6, 65535
;   %8 = or i32 %7, 16842752
;   store i32 %8, ptr @_state_0x10, align 4
;   %which = and i32 %n, 1
;   %register = getelementptr i32, ptr @cpu, i32 %which
;   %9 = ptrtoint ptr %register to i32
;   %10 = ptrtoint ptr @cpu to i32
;   %offset = sub i32 %9, %10
;   %chosen = call i32 @cpu.load(i32 %offset)
;   %pc = load i32, ptr @_state_0x10, align 4
;   %sum = add i32 %chosen, %pc
;   %first = load i32, ptr @_state_0x0, align 4
;   %scaled = mul i32 %first, %which
;   %result = add i32 %sum, %scaled
;   ret i32 %result
; }
;
; declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
;
; define internal i32 @cpu.load(i32 %offset) #0 {
; entry:
;   switch i32 %offset, label %outside [
;     i32 0, label %at.0x0
;     i32 4, label %at.0x4
;   ]
;
; at.0x0:
;   %0 = load i32, ptr @_state_0x0, align 4
;   ret i32 %0
;
; at.0x4:
;   %1 = load i32, ptr @_state_0x4, align 4
;   ret i32 %1
;
; outside:
;   unreachable
; }
;
; define void @set_register(i32 %offset, i64 %value) {
; entry:
;   switch i32 %offset, label %unknown [
;     i32 0, label %set_state_0x0
;     i32 4, label %set_state_0x4
;     i32 12, label %set_state_0xc
;     i32 16, label %set_state_0x10
;   ]
;
; set_state_0x0:
;   %0 = trunc i64 %value to i32
;   store i32 %0, ptr @_state_0x0, align 4
;   ret void
;
; set_state_0x4:
;   %1 = trunc i64 %value to i32
;   store i32 %1, ptr @_state_0x4, align 4
;   ret void
;
; set_state_0xc:
;   %2 = trunc i64 %value to i8
;   store i8 %2, ptr @_state_0xc, align 1
;   ret void
;
; set_state_0x10:
;   %3 = trunc i64 %value to i32
;   store i32 %3, ptr @_state_0x10, align 4
;   ret void
;
; unknown:
;   call void @llvm.trap()
;   unreachable
; }
;
; declare void @llvm.trap()
;
; attributes #0 = { nounwind willreturn }
