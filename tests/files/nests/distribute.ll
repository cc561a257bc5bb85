; The copy reads what the second store wrote a trip before, so that store's loop comes first.
; passes: loop-distribute
; remark: 2 loops
; verdict: proved

define void @f(ptr noalias noundef %a, ptr noalias noundef %b, i64 noundef %n) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [ 1, %entry ], [ %i.next, %i.body ]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  %before = add nsw i64 %i, -1
  %from = getelementptr inbounds i64, ptr %a, i64 %before
  %value = load i64, ptr %from
  %to = getelementptr inbounds i64, ptr %b, i64 %i
  store i64 %value, ptr %to
  %cell = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 %i, ptr %cell
  %i.next = add nsw i64 %i, 1
  br label %i.test
exit:
  ret void
}

; becomes:
; define void @f(ptr noalias noundef %a, ptr noalias noundef %b, i64 noundef %n) {
; entry:
;   br label %i.test
;
; i.test:
;   %i = phi i64 [ 1, %entry ], [ %i.next, %i.body ]
;   %i.more = icmp slt i64 %i, %n
;   br i1 %i.more, label %i.body, label %next.part
;
; i.body:
;   %cell = getelementptr inbounds i64, ptr %a, i64 %i
;   store i64 %i, ptr %cell, align 4
;   %i.next = add nsw i64 %i, 1
;   br label %i.test
;
; next.part:
;   br label %i.test.part2
;
; i.test.part2:
;   %i.part2 = phi i64 [ 1, %next.part ], [ %i.next.part2, %i.body.part2 ]
;   %i.more.part2 = icmp slt i64 %i.part2, %n
;   br i1 %i.more.part2, label %i.body.part2, label %exit
;
; i.body.part2:
;   %before.part2 = add nsw i64 %i.part2, -1
;   %from.part2 = getelementptr inbounds i64, ptr %a, i64 %before.part2
;   %value.part2 = load i64, ptr %from.part2, align 4
;   %to.part2 = getelementptr inbounds i64, ptr %b, i64 %i.part2
;   store i64 %value.part2, ptr %to.part2, align 4
;   %i.next.part2 = add nsw i64 %i.part2, 1
;   br label %i.test.part2
;
; exit:
;   ret void
; }
