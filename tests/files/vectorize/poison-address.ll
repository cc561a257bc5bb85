; `%q` has the address of `%p`, but is poison, so its load keeps its condition.
; passes: loop-vectorize
; verdict: proved

define void @f(ptr noalias noundef %a, ptr noalias noundef %out, i64 noundef %k) {
entry:
  %base = getelementptr i32, ptr %a, i64 -100
  br label %loop
loop:
  %i = phi i64 [ 100, %entry ], [ %i.next, %latch ]
  %p = getelementptr i32, ptr %base, i64 %i
  %q = getelementptr inbounds i32, ptr %base, i64 %i
  %x = load i32, ptr %p
  %c = icmp eq i32 %x, 12345
  br i1 %c, label %then, label %latch
then:
  %y = load i32, ptr %q
  br label %latch
latch:
  %z = phi i32 [ %y, %then ], [ 0, %loop ]
  %j = sub i64 %i, 100
  %o = getelementptr i32, ptr %out, i64 %j
  store i32 %z, ptr %o
  %i.next = add i64 %i, 1
  %more = icmp ne i64 %i.next, 104
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; becomes:
; define void @f(ptr noalias noundef %a, ptr noalias noundef %out, i64 noundef %k) {
; entry:
;   %base = getelementptr i32, ptr %a, i64 -100
;   br i1 true, label %vector.preheader, label %scalar.preheader
;
; vector.preheader:
;   br label %vector.body
;
; vector.body:
;   %to.go = phi i64 [ 4, %vector.preheader ], [ %to.go.next, %lane3.end ]
;   %i.first = phi i64 [ 100, %vector.preheader ], [ %i.next.1, %lane3.end ]
;   %i.lane1 = add i64 %i.first, 1
;   %i.lane2 = add i64 %i.first, 2
;   %i.lane3 = add i64 %i.first, 3
;   %p.lane0 = getelementptr i32, ptr %base, i64 %i.first
;   %q.lane0 = getelementptr inbounds i32, ptr %base, i64 %i.first
;   %q.lane1 = getelementptr inbounds i32, ptr %base, i64 %i.lane1
;   %q.lane2 = getelementptr inbounds i32, ptr %base, i64 %i.lane2
;   %q.lane3 = getelementptr inbounds i32, ptr %base, i64 %i.lane3
;   %x.vec = load <4 x i32>, ptr %p.lane0, align 4
;   %c.vec = icmp eq <4 x i32> %x.vec, splat (i32 12345)
;   %then.lane0 = extractelement <4 x i1> %c.vec, i32 0
;   br i1 %then.lane0, label %lane0.if, label %lane0.end
;
; lane0.if:
;   %y.lane0 = load i32, ptr %q.lane0, align 4
;   br label %lane0.end
;
; lane0.end:
;   %y.if0 = phi i32 [ %y.lane0, %lane0.if ], [ poison, %vector.body ]
;   %then.lane1 = extractelement <4 x i1> %c.vec, i32 1
;   br i1 %then.lane1, label %lane1.if, label %lane1.end
;
; lane1.if:
;   %y.lane1 = load i32, ptr %q.lane1, align 4
;   br label %lane1.end
;
; lane1.end:
;   %y.if1 = phi i32 [ %y.lane1, %lane1.if ], [ poison, %lane0.end ]
;   %then.lane2 = extractelement <4 x i1> %c.vec, i32 2
;   br i1 %then.lane2, label %lane2.if, label %lane2.end
;
; lane2.if:
;   %y.lane2 = load i32, ptr %q.lane2, align 4
;   br label %lane2.end
;
; lane2.end:
;   %y.if2 = phi i32 [ %y.lane2, %lane2.if ], [ poison, %lane1.end ]
;   %then.lane3 = extractelement <4 x i1> %c.vec, i32 3
;   br i1 %then.lane3, label %lane3.if, label %lane3.end
;
; lane3.if:
;   %y.lane3 = load i32, ptr %q.lane3, align 4
;   br label %lane3.end
;
; lane3.end:
;   %y.if3 = phi i32 [ %y.lane3, %lane3.if ], [ poison, %lane2.end ]
;   %y.with0 = insertelement <4 x i32> poison, i32 %y.if0, i32 0
;   %y.with1 = insertelement <4 x i32> %y.with0, i32 %y.if1, i32 1
;   %y.with2 = insertelement <4 x i32> %y.with1, i32 %y.if2, i32 2
;   %y.with3 = insertelement <4 x i32> %y.with2, i32 %y.if3, i32 3
;   %z.vec = select <4 x i1> %c.vec, <4 x i32> %y.with3, <4 x i32> zeroinitializer
;   %j.lane0 = sub i64 %i.first, 100
;   %o.lane0 = getelementptr i32, ptr %out, i64 %j.lane0
;   store <4 x i32> %z.vec, ptr %o.lane0, align 4
;   %i.next.1 = add i64 %i.first, 4
;   %to.go.next = sub i64 %to.go, 4
;   %to.go.more = icmp ne i64 %to.go.next, 0
;   br i1 %to.go.more, label %vector.body, label %vector.exit
;
; vector.exit:
;   br i1 false, label %scalar.preheader, label %exit
;
; scalar.preheader:
;   %i.start = phi i64 [ 100, %entry ], [ %i.next.1, %vector.exit ]
;   br label %loop
;
; loop:
;   %i = phi i64 [ %i.start, %scalar.preheader ], [ %i.next, %latch ]
;   %p = getelementptr i32, ptr %base, i64 %i
;   %q = getelementptr inbounds i32, ptr %base, i64 %i
;   %x = load i32, ptr %p, align 4
;   %c = icmp eq i32 %x, 12345
;   br i1 %c, label %then, label %latch
;
; then:
;   %y = load i32, ptr %q, align 4
;   br label %latch
;
; latch:
;   %z = phi i32 [ %y, %then ], [ 0, %loop ]
;   %j = sub i64 %i, 100
;   %o = getelementptr i32, ptr %out, i64 %j
;   store i32 %z, ptr %o, align 4
;   %i.next = add i64 %i, 1
;   %more = icmp ne i64 %i.next, 104
;   br i1 %more, label %loop, label %exit
;
; exit:
;   ret void
; }
