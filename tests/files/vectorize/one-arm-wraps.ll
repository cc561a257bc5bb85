; The two indices are the same sum, but only one of them may wrap, so the stores stay apart.
; passes: loop-vectorize
; verdict: proved

@a = global [512 x i8] zeroinitializer
define void @f(i8 noundef %k, i1 noundef %c) {
entry:
  %mid = getelementptr i8, ptr @a, i64 256
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  br i1 %c, label %then, label %else
then:
  %j2 = add i8 %i, %k
  %q = getelementptr i8, ptr %mid, i8 %j2
  store i8 2, ptr %q
  br label %latch
else:
  %j1 = add nsw i8 %i, %k
  %p = getelementptr i8, ptr %mid, i8 %j1
  store i8 1, ptr %p
  br label %latch
latch:
  %i.next = add nsw i8 %i, 1
  %more = icmp ne i8 %i.next, 4
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; becomes:
; @a = global [512 x i8] zeroinitializer
;
; define void @f(i8 noundef %k, i1 noundef %c) {
; entry:
;   %mid = getelementptr i8, ptr @a, i64 256
;   %safe.part = sub i8 127, %k
;   %safe = icmp ule i8 3, %safe.part
;   br i1 %safe, label %vector.preheader, label %scalar.preheader
;
; vector.preheader:
;   %c.with0 = insertelement <4 x i1> poison, i1 %c, i32 0
;   %c.splat = shufflevector <4 x i1> %c.with0, <4 x i1> poison, <4 x i32> zeroinitializer
;   br label %vector.body
;
; vector.body:
;   %to.go = phi i8 [ 4, %vector.preheader ], [ %to.go.next, %lane3.end.1 ]
;   %i.first = phi i8 [ 0, %vector.preheader ], [ %i.next.1, %lane3.end.1 ]
;   %i.lane1 = add i8 %i.first, 1
;   %i.lane2 = add i8 %i.first, 2
;   %i.lane3 = add i8 %i.first, 3
;   %j2.lane0 = add i8 %i.first, %k
;   %j2.lane1 = add i8 %i.lane1, %k
;   %j2.lane2 = add i8 %i.lane2, %k
;   %j2.lane3 = add i8 %i.lane3, %k
;   %q.lane0 = getelementptr i8, ptr %mid, i8 %j2.lane0
;   %q.lane1 = getelementptr i8, ptr %mid, i8 %j2.lane1
;   %q.lane2 = getelementptr i8, ptr %mid, i8 %j2.lane2
;   %q.lane3 = getelementptr i8, ptr %mid, i8 %j2.lane3
;   %then.lane0 = extractelement <4 x i1> %c.splat, i32 0
;   br i1 %then.lane0, label %lane0.if, label %lane0.end
;
; lane0.if:
;   store i8 2, ptr %q.lane0, align 1
;   br label %lane0.end
;
; lane0.end:
;   %then.lane1 = extractelement <4 x i1> %c.splat, i32 1
;   br i1 %then.lane1, label %lane1.if, label %lane1.end
;
; lane1.if:
;   store i8 2, ptr %q.lane1, align 1
;   br label %lane1.end
;
; lane1.end:
;   %then.lane2 = extractelement <4 x i1> %c.splat, i32 2
;   br i1 %then.lane2, label %lane2.if, label %lane2.end
;
; lane2.if:
;   store i8 2, ptr %q.lane2, align 1
;   br label %lane2.end
;
; lane2.end:
;   %then.lane3 = extractelement <4 x i1> %c.splat, i32 3
;   br i1 %then.lane3, label %lane3.if, label %lane3.end
;
; lane3.if:
;   store i8 2, ptr %q.lane3, align 1
;   br label %lane3.end
;
; lane3.end:
;   %c.not = xor <4 x i1> %c.splat, splat (i1 true)
;   %j1.lane0 = add i8 %i.first, %k
;   %j1.lane1 = add i8 %i.lane1, %k
;   %j1.lane2 = add i8 %i.lane2, %k
;   %j1.lane3 = add i8 %i.lane3, %k
;   %p.lane0 = getelementptr i8, ptr %mid, i8 %j1.lane0
;   %p.lane1 = getelementptr i8, ptr %mid, i8 %j1.lane1
;   %p.lane2 = getelementptr i8, ptr %mid, i8 %j1.lane2
;   %p.lane3 = getelementptr i8, ptr %mid, i8 %j1.lane3
;   %else.lane0 = extractelement <4 x i1> %c.not, i32 0
;   br i1 %else.lane0, label %lane0.if.1, label %lane0.end.1
;
; lane0.if.1:
;   store i8 1, ptr %p.lane0, align 1
;   br label %lane0.end.1
;
; lane0.end.1:
;   %else.lane1 = extractelement <4 x i1> %c.not, i32 1
;   br i1 %else.lane1, label %lane1.if.1, label %lane1.end.1
;
; lane1.if.1:
;   store i8 1, ptr %p.lane1, align 1
;   br label %lane1.end.1
;
; lane1.end.1:
;   %else.lane2 = extractelement <4 x i1> %c.not, i32 2
;   br i1 %else.lane2, label %lane2.if.1, label %lane2.end.1
;
; lane2.if.1:
;   store i8 1, ptr %p.lane2, align 1
;   br label %lane2.end.1
;
; lane2.end.1:
;   %else.lane3 = extractelement <4 x i1> %c.not, i32 3
;   br i1 %else.lane3, label %lane3.if.1, label %lane3.end.1
;
; lane3.if.1:
;   store i8 1, ptr %p.lane3, align 1
;   br label %lane3.end.1
;
; lane3.end.1:
;   %i.next.1 = add i8 %i.first, 4
;   %to.go.next = sub i8 %to.go, 4
;   %to.go.more = icmp ne i8 %to.go.next, 0
;   br i1 %to.go.more, label %vector.body, label %vector.exit
;
; vector.exit:
;   br i1 false, label %scalar.preheader, label %exit
;
; scalar.preheader:
;   %i.start = phi i8 [ 0, %entry ], [ %i.next.1, %vector.exit ]
;   br label %loop
;
; loop:
;   %i = phi i8 [ %i.start, %scalar.preheader ], [ %i.next, %latch ]
;   br i1 %c, label %then, label %else
;
; then:
;   %j2 = add i8 %i, %k
;   %q = getelementptr i8, ptr %mid, i8 %j2
;   store i8 2, ptr %q, align 1
;   br label %latch
;
; else:
;   %j1 = add nsw i8 %i, %k
;   %p = getelementptr i8, ptr %mid, i8 %j1
;   store i8 1, ptr %p, align 1
;   br label %latch
;
; latch:
;   %i.next = add nsw i8 %i, 1
;   %more = icmp ne i8 %i.next, 4
;   br i1 %more, label %loop, label %exit
;
; exit:
;   ret void
; }
