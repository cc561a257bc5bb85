; A copy can run backwards only if the two arrays are apart.
; passes: loop-reverse
; remark: `%a` is apart from `%b`
; verdict: proved

define void @f(ptr noundef %a, ptr noundef %b, i64 noundef %n) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.body ]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  %from = getelementptr inbounds i64, ptr %a, i64 %i
  %value = load i64, ptr %from
  %to = getelementptr inbounds i64, ptr %b, i64 %i
  store i64 %value, ptr %to
  %i.next = add nsw i64 %i, 1
  br label %i.test
exit:
  ret void
}

; becomes:
