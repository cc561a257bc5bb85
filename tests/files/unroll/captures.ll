; The count needs the two addresses as numbers, which `captures(address)` does not allow.
; passes: loop-unroll<count=2>
; verdict: proved

define void @f(ptr noundef captures(address) %first, ptr noundef captures(address) %end) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %first, %entry ], [ %next, %loop ]
  store i8 0, ptr %p
  %next = getelementptr inbounds i8, ptr %p, i64 1
  %more = icmp ne ptr %next, %end
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; becomes:
; define void @f(ptr noundef %first, ptr noundef %end) {
; entry:
;   %trips.part = ptrtoint ptr %end to i64
;   %trips.part.1 = ptrtoint ptr %first to i64
;   %trips = sub i64 %trips.part, %trips.part.1
;   %left.over = and i64 %trips, 1
;   %back.edges.part = add i64 %trips.part, -1
;   %back.edges = sub i64 %back.edges.part, %trips.part.1
;   %too.few = icmp ult i64 %back.edges, 1
;   %unrolled.trips = sub i64 %trips, %left.over
;   br i1 %too.few, label %epil.preheader, label %loop
;
; loop:
;   %p = phi ptr [ %first, %entry ], [ %next.1, %loop ]
;   %to.go = phi i64 [ %unrolled.trips, %entry ], [ %to.go.next, %loop ]
;   store i8 0, ptr %p, align 1
;   %next = getelementptr inbounds i8, ptr %p, i64 1
;   store i8 0, ptr %next, align 1
;   %next.1 = getelementptr inbounds i8, ptr %next, i64 1
;   %to.go.next = sub i64 %to.go, 2
;   %to.go.more = icmp ne i64 %to.go.next, 0
;   br i1 %to.go.more, label %loop, label %unrolled.exit
;
; unrolled.exit:
;   %any.left.over = icmp ne i64 %left.over, 0
;   br i1 %any.left.over, label %epil.preheader, label %exit
;
; epil.preheader:
;   %p.epil.start = phi ptr [ %first, %entry ], [ %next.1, %unrolled.exit ]
;   br label %loop.epil
;
; loop.epil:
;   store i8 0, ptr %p.epil.start, align 1
;   br label %exit
;
; exit:
;   ret void
; }
