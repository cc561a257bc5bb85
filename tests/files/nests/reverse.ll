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
; define void @f(ptr noundef %a, ptr noundef %b, i64 noundef %n) {
; entry:
;   %in.range = icmp sle i64 %n, 576460752303423488
;   %a.address = ptrtoint ptr %a to i64
;   %b.address = ptrtoint ptr %b to i64
;   %reach.part = mul i64 %n, 8
;   %reach = sub i64 %reach.part, 1
;   %span.part = mul i64 %n, 16
;   %span = sub i64 %span.part, 2
;   %gap = sub i64 %b.address, %a.address
;   %gap.shifted = add i64 %gap, %reach
;   %apart = icmp ugt i64 %gap.shifted, %span
;   %safe = and i1 %in.range, %apart
;   br i1 %safe, label %tested, label %fallback
;
; tested:
;   br label %i.test.reversed
;
; i.test.reversed:
;   %i.reversed = phi i64 [ %n, %tested ], [ %i.reversed.next, %i.body.reversed ]
;   %i.reversed.more = icmp sgt i64 %i.reversed, 0
;   br i1 %i.reversed.more, label %i.body.reversed, label %tested.end
;
; i.body.reversed:
;   %i = sub nsw i64 %i.reversed, 1
;   %from = getelementptr inbounds i64, ptr %a, i64 %i
;   %value = load i64, ptr %from, align 4
;   %to = getelementptr inbounds i64, ptr %b, i64 %i
;   store i64 %value, ptr %to, align 4
;   %i.reversed.next = add nsw i64 %i.reversed, -1
;   br label %i.test.reversed
;
; tested.end:
;   br label %exit
;
; fallback:
;   br label %i.test.fallback
;
; i.test.fallback:
;   %i.fallback = phi i64 [ 0, %fallback ], [ %i.next.fallback, %i.body.fallback ]
;   %i.more.fallback = icmp slt i64 %i.fallback, %n
;   br i1 %i.more.fallback, label %i.body.fallback, label %exit
;
; i.body.fallback:
;   %from.fallback = getelementptr inbounds i64, ptr %a, i64 %i.fallback
;   %value.fallback = load i64, ptr %from.fallback, align 4
;   %to.fallback = getelementptr inbounds i64, ptr %b, i64 %i.fallback
;   store i64 %value.fallback, ptr %to.fallback, align 4
;   %i.next.fallback = add nsw i64 %i.fallback, 1
;   br label %i.test.fallback
;
; exit:
;   ret void
; }
