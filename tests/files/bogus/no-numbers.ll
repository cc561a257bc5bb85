; With no number at hand the predicate takes the function's address, and with no exit it leads nowhere.
; passes: loop-bogus-cf
; remark: `%loop.bogus` leaves for `%loop.never` unless

declare void @work()

define void @f() {
entry:
  br label %loop
loop:
  call void @work()
  br label %loop
}
; becomes:
; declare void @work()
;
; define void @f() {
; entry:
;   br label %loop
;
; loop:
;   call void @work()
;   br label %loop.bogus
;
; loop.bogus:
;   %0 = ptrtoint ptr @f to i32
;   %x = freeze i32 %0
;   %1 = ptrtoint ptr @f to i32
;   %y = freeze i32 %1
;   %2 = mul i32 %x, %x
;   %3 = mul i32 %y, %y
;   %4 = mul i32 %3, 7
;   %5 = sub i32 %4, 1
;   %opaque = icmp ne i32 %5, %2
;   br i1 %opaque, label %loop, label %loop.never
;
; loop.never:
;   unreachable
; }
