; Cycles, without hints.

;; proved: a rewrite in the body
define i32 @src(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %t, %loop ]
  %t = mul i32 %i, 2
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %t
}
define i32 @tgt(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %t, %loop ]
  %t = shl i32 %i, 1
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %t
}

;; proved: renamed variables are found again
define i32 @src(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %t, %loop ]
  %t = add i32 %s, %i
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %t
}
define i32 @tgt(i32 noundef %n) {
entry:
  br label %top
top:
  %ii = phi i32 [ 0, %entry ], [ %next, %top ]
  %ss = phi i32 [ 0, %entry ], [ %tt, %top ]
  %tt = add i32 %ss, %ii
  %next = add i32 %ii, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %top, label %exit
exit:
  ret i32 %tt
}

;; refuted: a wrong step
define i32 @src(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %t, %loop ]
  %t = add i32 %s, %i
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %t
}
define i32 @tgt(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %t, %loop ]
  %t = add i32 %s, %i
  %next = add i32 %i, 2
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %t
}

;; refuted: a loop that no longer ends
;; says: never ends
define i32 @src(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %t, %loop ]
  %t = add i32 %s, %i
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 0
}
define i32 @tgt(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %t, %loop ]
  %t = add i32 %s, %i
  %next = add i32 %i, 0
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 0
}

;; bounded: a difference that is too deep to find
define i32 @src(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %t, %loop ]
  %t = add i32 %s, %i
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %t
}
define i32 @tgt(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %t, %loop ]
  %far = icmp ne i32 %i, 5000000
  %d = zext i1 %far to i32
  %q = udiv i32 1, %d
  %t = add i32 %s, %i
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %t
}

;; proved: a load that every trip makes is hoisted
define i32 @src(i32 noundef %n, ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %t, %loop ]
  %v = load i32, ptr %p
  %t = add i32 %s, %v
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %t
}
define i32 @tgt(i32 noundef %n, ptr %p, ptr %q) {
entry:
  %v = load i32, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %t, %loop ]
  %t = add i32 %s, %v
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %t
}

;; refuted: but not past a store that may alias
define i32 @src(i32 noundef %n, ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %t, %loop ]
  store i32 %i, ptr %q
  %v = load i32, ptr %p
  %t = add i32 %s, %v
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %t
}
define i32 @tgt(i32 noundef %n, ptr %p, ptr %q) {
entry:
  %v = load i32, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %t, %loop ]
  store i32 %i, ptr %q
  %t = add i32 %s, %v
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %t
}

;; proved: a loop of few trips is its result
define i32 @src() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %t, %loop ]
  %t = add i32 %s, %i
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %t
}
define i32 @tgt() {
  ret i32 6
}

;; unknown: an endless loop is not nothing
define void @src() {
entry:
  br label %loop
loop:
  br label %loop
}
define void @tgt() {
  ret void
}

;; bounded: only the target promises progress
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
define i32 @src(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %t, %loop ]
  %t = add i32 %s, %i
  %next = add i32 %i, 2
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %t
}
define i32 @tgt(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %t, %loop ]
  %t = add i32 %s, %i
  %next = add i32 %i, 2
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret i32 %t
}

;; proved: a cycle with two ways in
define i32 @src(i1 %c, i32 %n) {
entry:
  br i1 %c, label %a, label %b
a:
  %x = phi i32 [ 0, %entry ], [ %w, %b ]
  %y = mul i32 %x, 4
  br label %b
b:
  %z = phi i32 [ 1, %entry ], [ %y, %a ]
  %w = add i32 %z, 3
  %more = icmp ult i32 %w, %n
  br i1 %more, label %a, label %exit
exit:
  ret i32 %w
}
define i32 @tgt(i1 %c, i32 %n) {
entry:
  br i1 %c, label %a, label %b
a:
  %x = phi i32 [ 0, %entry ], [ %w, %b ]
  %y = shl i32 %x, 2
  br label %b
b:
  %z = phi i32 [ 1, %entry ], [ %y, %a ]
  %w = add i32 %z, 3
  %more = icmp ult i32 %w, %n
  br i1 %more, label %a, label %exit
exit:
  ret i32 %w
}

;; refuted: a freeze before a loop has made its choice
;; certificate: {"anywhere": [{"refines": [{"source": "%x"}, {"target": "%seven"}]}]}
declare void @f(i8)
define i8 @src(i1 %again) {
entry:
  br label %first
first:
  %x = phi i8 [ poison, %entry ]
  %y = freeze i8 %x
  call void @f(i8 %y)
  br label %loop
loop:
  br i1 %again, label %loop, label %done
done:
  ret i8 %y
}
define i8 @tgt(i1 %again) {
entry:
  br label %first
first:
  %seven = add i8 3, 4
  call void @f(i8 0)
  br label %loop
loop:
  br i1 %again, label %loop, label %done
done:
  ret i8 %seven
}

;; tested: an inner loop's promise of progress is not the outer one's
define void @src(i1 %again, i1 %inside) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  br i1 %inside, label %inner, label %latch, !llvm.loop !0
latch:
  br i1 %again, label %outer, label %done
done:
  ret void
}
define void @tgt(i1 %again, i1 %inside) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  br i1 %inside, label %inner, label %latch, !llvm.loop !0
latch:
  br i1 %again, label %outer, label %done, !llvm.loop !1
done:
  ret void
}
!0 = distinct !{!0, !2}
!1 = distinct !{!1, !2}
!2 = !{!"llvm.loop.mustprogress"}

;; tested: two trips share one scope of noalias
declare void @llvm.experimental.noalias.scope.decl(metadata)
define void @src(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %i0 = add i8 %i, 0
  %from0 = getelementptr i8, ptr %q, i8 %i0
  %to0 = getelementptr i8, ptr %p, i8 %i0
  %x0 = load i8, ptr %from0, !noalias !0
  store i8 %x0, ptr %to0, !alias.scope !0
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 2
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @tgt(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %i0 = add i8 %i, 0
  %from0 = getelementptr i8, ptr %q, i8 %i0
  %to0 = getelementptr i8, ptr %p, i8 %i0
  %x0 = load i8, ptr %from0, !noalias !0
  store i8 %x0, ptr %to0, !alias.scope !0
  %i1 = add i8 %i, 1
  %from1 = getelementptr i8, ptr %q, i8 %i1
  %to1 = getelementptr i8, ptr %p, i8 %i1
  %x1 = load i8, ptr %from1, !noalias !0
  store i8 %x1, ptr %to1, !alias.scope !0
  %next = add i8 %i, 2
  %more = icmp ult i8 %next, 2
  br i1 %more, label %loop, label %done
done:
  ret void
}
!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}

;; bounded: a stencil is jammed along its dependence
define void @src(ptr %p, i64 %n) {
entry:
  %below = getelementptr i8, ptr %p, i64 8
  %rows = shl nuw i64 %n, 1
  %none = icmp eq i64 %rows, 0
  br i1 %none, label %done, label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 1, %outer ], [ %j.next, %inner ]
  %j.read = add i64 %j, -1
  %row0 = add i64 %i, 0
  %from0 = getelementptr [8 x i8], ptr %p, i64 %row0, i64 %j.read
  %x0 = load i8, ptr %from0
  %y0 = mul i8 %x0, 3
  %to0 = getelementptr [8 x i8], ptr %below, i64 %row0, i64 %j
  store i8 %y0, ptr %to0
  %j.next = add i64 %j, 1
  %inside = icmp ult i64 %j.next, 7
  br i1 %inside, label %inner, label %latch
latch:
  %i.next = add i64 %i, 1
  %again = icmp ult i64 %i.next, %rows
  br i1 %again, label %outer, label %done
done:
  ret void
}
define void @tgt(ptr %p, i64 %n) {
entry:
  %below = getelementptr i8, ptr %p, i64 8
  %rows = shl nuw i64 %n, 1
  %none = icmp eq i64 %rows, 0
  br i1 %none, label %done, label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 1, %outer ], [ %j.next, %inner ]
  %j.read = add i64 %j, -1
  %row0 = add i64 %i, 0
  %from0 = getelementptr [8 x i8], ptr %p, i64 %row0, i64 %j.read
  %x0 = load i8, ptr %from0
  %y0 = mul i8 %x0, 3
  %to0 = getelementptr [8 x i8], ptr %below, i64 %row0, i64 %j
  store i8 %y0, ptr %to0
  %row1 = add i64 %i, 1
  %from1 = getelementptr [8 x i8], ptr %p, i64 %row1, i64 %j.read
  %x1 = load i8, ptr %from1
  %y1 = mul i8 %x1, 3
  %to1 = getelementptr [8 x i8], ptr %below, i64 %row1, i64 %j
  store i8 %y1, ptr %to1
  %j.next = add i64 %j, 1
  %inside = icmp ult i64 %j.next, 7
  br i1 %inside, label %inner, label %latch
latch:
  %i.next = add i64 %i, 2
  %again = icmp ult i64 %i.next, %rows
  br i1 %again, label %outer, label %done
done:
  ret void
}

;; refuted: or against it
define void @src(ptr %p, i64 %n) {
entry:
  %below = getelementptr i8, ptr %p, i64 8
  %rows = shl nuw i64 %n, 1
  %none = icmp eq i64 %rows, 0
  br i1 %none, label %done, label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 1, %outer ], [ %j.next, %inner ]
  %j.read = add i64 %j, 1
  %row0 = add i64 %i, 0
  %from0 = getelementptr [8 x i8], ptr %p, i64 %row0, i64 %j.read
  %x0 = load i8, ptr %from0
  %y0 = mul i8 %x0, 3
  %to0 = getelementptr [8 x i8], ptr %below, i64 %row0, i64 %j
  store i8 %y0, ptr %to0
  %j.next = add i64 %j, 1
  %inside = icmp ult i64 %j.next, 7
  br i1 %inside, label %inner, label %latch
latch:
  %i.next = add i64 %i, 1
  %again = icmp ult i64 %i.next, %rows
  br i1 %again, label %outer, label %done
done:
  ret void
}
define void @tgt(ptr %p, i64 %n) {
entry:
  %below = getelementptr i8, ptr %p, i64 8
  %rows = shl nuw i64 %n, 1
  %none = icmp eq i64 %rows, 0
  br i1 %none, label %done, label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 1, %outer ], [ %j.next, %inner ]
  %j.read = add i64 %j, 1
  %row0 = add i64 %i, 0
  %from0 = getelementptr [8 x i8], ptr %p, i64 %row0, i64 %j.read
  %x0 = load i8, ptr %from0
  %y0 = mul i8 %x0, 3
  %to0 = getelementptr [8 x i8], ptr %below, i64 %row0, i64 %j
  store i8 %y0, ptr %to0
  %row1 = add i64 %i, 1
  %from1 = getelementptr [8 x i8], ptr %p, i64 %row1, i64 %j.read
  %x1 = load i8, ptr %from1
  %y1 = mul i8 %x1, 3
  %to1 = getelementptr [8 x i8], ptr %below, i64 %row1, i64 %j
  store i8 %y1, ptr %to1
  %j.next = add i64 %j, 1
  %inside = icmp ult i64 %j.next, 7
  br i1 %inside, label %inner, label %latch
latch:
  %i.next = add i64 %i, 2
  %again = icmp ult i64 %i.next, %rows
  br i1 %again, label %outer, label %done
done:
  ret void
}

;; unknown: the source spins in an outer loop that makes no promise to end
define void @src(i1 noundef %again) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  br i1 %again, label %inner, label %latch, !llvm.loop !0
latch:
  br label %outer
}
define void @tgt(i1 noundef %again) {
entry:
  br label %inner
inner:
  br label %inner, !llvm.loop !2
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
!2 = distinct !{!2, !1}

;; proved: a loop that promises to end may stay within one that does not
define void @src(i1 noundef %again) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  br i1 %again, label %inner, label %latch, !llvm.loop !0
latch:
  br label %outer
}
define void @tgt(i1 noundef %again) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %done = xor i1 %again, true
  br i1 %done, label %latch, label %inner, !llvm.loop !2
latch:
  br label %outer
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
!2 = distinct !{!2, !1}

;; tested: a scope of noalias is declared once for all trips
;; says: for more trips
declare void @llvm.experimental.noalias.scope.decl(metadata)
declare i1 @again()
define void @src(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  %v = load i8, ptr %p, !alias.scope !2
  store i8 %v, ptr %q, !noalias !2
  %c = call i1 @again()
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
define void @tgt(ptr %p, ptr %q) {
entry:
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  br label %loop
loop:
  %v = load i8, ptr %p, !alias.scope !2
  store i8 %v, ptr %q, !noalias !2
  %c = call i1 @again()
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}

;; bounded, never proved: a condition without which the source still leaves its loop is not foreseen
;; certificate: {"pairs": [{"source": "%loop", "target": "%loop", "source_trips": 1, "facts": [], "foreseen": [{"compare": ["ult", {"source": "%n"}, {"constant": "i32 5000000"}]}]}]}
define i32 @src(i32 noundef %n) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %n
}
define i32 @tgt(i32 noundef %n) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  %cut = and i32 %n, 268435455
  ret i32 %cut
}

;; proved: each read of bytes that may be uninitialized faces that of the same trip, whichever copy makes it
declare void @fill(ptr)
define i32 @src() {
entry:
  %slot = alloca i32
  call void @fill(ptr %slot)
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %hash = phi i32 [ 0, %entry ], [ %hash.next, %loop ]
  %v = load i32, ptr %slot
  %thrice = mul i32 %hash, 3
  %hash.next = add i32 %thrice, %v
  %i.next = add i8 %i, 1
  %more = icmp ne i8 %i.next, 4
  br i1 %more, label %loop, label %done
done:
  ret i32 %hash.next
}
define i32 @tgt() {
entry:
  %slot = alloca i32
  call void @fill(ptr %slot)
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %hash = phi i32 [ 0, %entry ], [ %hash.next.1, %loop ]
  %v = load i32, ptr %slot
  %thrice = mul i32 %hash, 3
  %hash.next = add i32 %thrice, %v
  %v.1 = load i32, ptr %slot
  %thrice.1 = mul i32 %hash.next, 3
  %hash.next.1 = add i32 %thrice.1, %v.1
  %i.next = add i8 %i, 2
  %more = icmp ne i8 %i.next, 4
  br i1 %more, label %loop, label %done
done:
  ret i32 %hash.next.1
}
