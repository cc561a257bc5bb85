; passes: map-cpu-state
; remark: bytes 0x4 to 0x7 stay in memory, since this is no plain access
; run: @f() = 12

@cpu = global { i32, i32 } { i32 5, i32 7 }

define i32 @f() {
  %a = load i32, ptr @cpu
  %b = load volatile i8, ptr getelementptr (i8, ptr @cpu, i64 4)
  %c = load i32, ptr getelementptr (i8, ptr @cpu, i64 4)
  %sum = add i32 %a, %c
  ret i32 %sum
}
; becomes:
; @cpu = global { i32, i32 } { i32 5, i32 7 }
; @_state_0x0 = internal global i32 5
;
; define i32 @f() {
; 0:
;   %a = load i32, ptr @_state_0x0, align 4
;   %b = load volatile i8, ptr getelementptr (i8, ptr @cpu, i64 4), align 1
;   %c = load i32, ptr getelementptr (i8, ptr @cpu, i64 4), align 4
;   %sum = add i32 %a, %c
;   ret i32 %sum
; }
;
; define void @set_register(i32 %offset, i64 %value) {
; entry:
;   switch i32 %offset, label %unknown [
;     i32 0, label %set_state_0x0
;   ]
;
; set_state_0x0:
;   %0 = trunc i64 %value to i32
;   store i32 %0, ptr @_state_0x0, align 4
;   ret void
;
; unknown:
;   call void @llvm.trap()
;   unreachable
; }
;
; declare void @llvm.trap()
