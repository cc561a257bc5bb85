target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define signext i32 @sum(ptr %a0, i64 %a1) #0 {
entry:
  %test = icmp slt i64 %a1, 1
  br i1 %test, label %exit2, label %preheader

preheader:
  %offset = shl i64 %a1, 2
  %address = getelementptr i8, ptr %a0, i64 %offset
  %trips.part = mul i64 %a1, 4
  %trips.part.1 = add i64 %trips.part, -4
  %trips.part.2 = lshr i64 %trips.part.1, 2
  %trips = add i64 %trips.part.2, 1
  %left.over = and i64 %trips, 1
  %too.few = icmp ult i64 %trips.part.2, 1
  %unrolled.trips = sub i64 %trips, %left.over
  br i1 %too.few, label %epil.preheader, label %loop

loop:
  %cursor = phi ptr [ %a0, %preheader ], [ %cursor.next.1, %loop ]
  %acc = phi i32 [ 0, %preheader ], [ %acc.next.1, %loop ]
  %to.go = phi i64 [ %unrolled.trips, %preheader ], [ %to.go.next, %loop ]
  %value = load i32, ptr %cursor, align 1
  %acc.next = add i32 %acc, %value
  %cursor.next = getelementptr i8, ptr %cursor, i64 4
  %value.1 = load i32, ptr %cursor.next, align 1
  %acc.next.1 = add i32 %acc.next, %value.1
  %cursor.next.1 = getelementptr i8, ptr %cursor.next, i64 4
  %to.go.next = sub i64 %to.go, 2
  %to.go.more = icmp ne i64 %to.go.next, 0
  br i1 %to.go.more, label %loop, label %unrolled.exit

unrolled.exit:
  %any.left.over = icmp ne i64 %left.over, 0
  br i1 %any.left.over, label %epil.preheader, label %exit

epil.preheader:
  %cursor.epil.start = phi ptr [ %a0, %preheader ], [ %cursor.next.1, %unrolled.exit ]
  %acc.epil.start = phi i32 [ 0, %preheader ], [ %acc.next.1, %unrolled.exit ]
  br label %loop.epil

loop.epil:
  %value.epil = load i32, ptr %cursor.epil.start, align 1
  %acc.next.epil = add i32 %acc.epil.start, %value.epil
  br label %exit

exit:
  %acc.next.lcssa = phi i32 [ %acc.next.epil, %loop.epil ], [ %acc.next.1, %unrolled.exit ]
  ret i32 %acc.next.lcssa

exit2:
  ret i32 0
}

attributes #0 = { null_pointer_is_valid }
