; passes: map-cpu-state<state=@cpu>
; remark: not mapped: this lets out a pointer into `@cpu`, through which any field could be reached unseen
; unchanged

@cpu = global { i32, i32 } zeroinitializer

declare void @helper(ptr)

define i32 @f() {
  call void @helper(ptr getelementptr (i8, ptr @cpu, i64 4))
  %v = load i32, ptr @cpu
  ret i32 %v
}
