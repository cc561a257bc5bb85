; The inner loop gets the register, and its counter goes.
; passes: hardware-loops
; remark: the count register takes its
; remark: no hardware loop: it holds a loop that has the one count register
; run: @f(2) = 81

define i32 @f(i32 noundef %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %after ]
  %total = phi i32 [ 1, %entry ], [ %last, %after ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  %product = phi i32 [ %total, %outer ], [ %tripled, %inner ]
  %tripled = mul i32 %product, 3
  %j.next = add i32 %j, 1
  %j.done = icmp eq i32 %j.next, %n
  br i1 %j.done, label %after, label %inner
after:
  %last = phi i32 [ %tripled, %inner ]
  %i.next = add i32 %i, 1
  %i.more = icmp ne i32 %i.next, %n
  br i1 %i.more, label %outer, label %end
end:
  %result = phi i32 [ %last, %after ]
  ret i32 %result
}
; becomes:
; define i32 @f(i32 noundef %n) {
; entry:
;   br label %outer
;
; outer:
;   %i = phi i32 [ 0, %entry ], [ %i.next, %after ]
;   %total = phi i32 [ 1, %entry ], [ %last, %after ]
;   %trips.part = add i32 %n, -1
;   %trips.part.1 = zext i32 %trips.part to i64
;   %trips = add i64 %trips.part.1, 1
;   call void @llvm.set.loop.iterations.i64(i64 %trips)
;   br label %inner
;
; inner:
;   %product = phi i32 [ %total, %outer ], [ %tripled, %inner ]
;   %tripled = mul i32 %product, 3
;   %more.trips = call i1 @llvm.loop.decrement.i64(i64 1)
;   br i1 %more.trips, label %inner, label %after
;
; after:
;   %last = phi i32 [ %tripled, %inner ]
;   %i.next = add i32 %i, 1
;   %i.more = icmp ne i32 %i.next, %n
;   br i1 %i.more, label %outer, label %end
;
; end:
;   %result = phi i32 [ %last, %after ]
;   ret i32 %result
; }
;
; declare void @llvm.set.loop.iterations.i64(i64) #0
;
; declare i1 @llvm.loop.decrement.i64(i64) #0
;
; attributes #0 = { nocallback noduplicate nofree nosync nounwind willreturn }
