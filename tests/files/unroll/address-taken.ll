; The latch never runs, but its address is taken, so it stays as an empty block.
; passes: loop-unroll<full>

@t = global ptr blockaddress(@f, %latch)
declare void @g()
define void @f() {
entry:
  br label %h
h:
  %i = phi i32 [0, %entry], [%inc, %latch]
  br label %m
m:
  %t = icmp slt i32 %i, 0
  br i1 %t, label %latch, label %exit
latch:
  call void @g()
  %inc = add i32 %i, 1
  br label %h
exit:
  ret void
}
; becomes:
; @t = global ptr blockaddress(@f, %latch)
;
; declare void @g()
;
; define void @f() {
; entry:
;   br label %h
;
; h:
;   br label %exit
;
; latch:
;   unreachable
;
; exit:
;   ret void
; }
