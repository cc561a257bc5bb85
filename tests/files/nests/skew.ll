; The inner loop starts two further for each outer trip, and the body takes that off again.
; passes: loop-skew<factor=2>
; remark: shifted `%inner` by 2 for each trip of `%outer`
; verdict: proved

define void @f(ptr noundef %a, i64 noundef %n) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %outer.latch ]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %row, label %exit
row:
  br label %inner
inner:
  %j = phi i64 [ 0, %row ], [ %j.next, %body ]
  %j.more = icmp slt i64 %j, 60
  br i1 %j.more, label %body, label %outer.latch
body:
  %cell = getelementptr inbounds [64 x i64], ptr %a, i64 %i, i64 %j
  store i64 %i, ptr %cell
  %j.next = add nsw i64 %j, 1
  br label %inner
outer.latch:
  %i.next = add nsw i64 %i, 1
  br label %outer
exit:
  ret void
}

; becomes:
