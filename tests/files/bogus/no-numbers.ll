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
