; The second loop reads what the same trip of the first has written.
; passes: loop-fusion
; remark: fused with `%j.test`
; verdict: proved

define void @f(ptr noalias noundef %a, ptr noalias noundef %b, i64 noundef %n) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.body ]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %between
i.body:
  %cell = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 %i, ptr %cell
  %i.next = add nsw i64 %i, 1
  br label %i.test
between:
  br label %j.test
j.test:
  %j = phi i64 [ 0, %between ], [ %j.next, %j.body ]
  %j.more = icmp slt i64 %j, %n
  br i1 %j.more, label %j.body, label %exit
j.body:
  %from = getelementptr inbounds i64, ptr %a, i64 %j
  %value = load i64, ptr %from
  %to = getelementptr inbounds i64, ptr %b, i64 %j
  store i64 %value, ptr %to
  %j.next = add nsw i64 %j, 1
  br label %j.test
exit:
  ret void
}

; becomes:
; define void @f(ptr noalias noundef %a, ptr noalias noundef %b, i64 noundef %n) {
; entry:
;   br label %i.test
;
; i.test:
;   %i = phi i64 [ 0, %entry ], [ %i.next, %i.body ]
;   %i.more = icmp slt i64 %i, %n
;   br i1 %i.more, label %i.body, label %between
;
; i.body:
;   %cell = getelementptr inbounds i64, ptr %a, i64 %i
;   store i64 %i, ptr %cell, align 4
;   %i.next = add nsw i64 %i, 1
;   %from = getelementptr inbounds i64, ptr %a, i64 %i
;   %value = load i64, ptr %from, align 4
;   %to = getelementptr inbounds i64, ptr %b, i64 %i
;   store i64 %value, ptr %to, align 4
;   br label %i.test
;
; between:
;   br label %exit
;
; exit:
;   ret void
; }
