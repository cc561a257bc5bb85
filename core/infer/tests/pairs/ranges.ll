; guesses: old(%i) = %k
; slip: %meet = and i1 %low, %high => %meet = and i1 %low, false
; slip: %bytes = shl i64 %n, 2 => %bytes = shl i64 %n, 1
; slip: align 4, !alias.scope !4, !noalias !3 => align 4, !alias.scope !4, !noalias !4
define void @src(ptr noundef %a, ptr noundef %b, i64 noundef %n) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %loop, label %done
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %q = getelementptr inbounds i32, ptr %b, i64 %i
  %v = load i32, ptr %p
  store i32 %v, ptr %q
  %i.next = add nsw i64 %i, 1
  %more = icmp slt i64 %i.next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !9
done:
  ret void
}
define void @tgt(ptr noundef %a, ptr noundef %b, i64 noundef %n) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %test, label %done
test:
  %bytes = shl i64 %n, 2
  %a.end = getelementptr i8, ptr %a, i64 %bytes
  %b.end = getelementptr i8, ptr %b, i64 %bytes
  %low = icmp ult ptr %a, %b.end
  %high = icmp ult ptr %b, %a.end
  %meet = and i1 %low, %high
  %odd = trunc i64 %n to i1
  %slowly = or i1 %meet, %odd
  br i1 %slowly, label %loop, label %vector
vector:
  %k = phi i64 [ 0, %test ], [ %k.next, %vector ]
  %from = getelementptr inbounds i32, ptr %a, i64 %k
  %to = getelementptr inbounds i32, ptr %b, i64 %k
  %two = load <2 x i32>, ptr %from, align 4, !alias.scope !3
  store <2 x i32> %two, ptr %to, align 4, !alias.scope !4, !noalias !3
  %k.next = add nuw i64 %k, 2
  %again = icmp ne i64 %k.next, %n
  br i1 %again, label %vector, label %done
loop:
  %i = phi i64 [ 0, %test ], [ %i.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %q = getelementptr inbounds i32, ptr %b, i64 %i
  %v = load i32, ptr %p
  store i32 %v, ptr %q
  %i.next = add nsw i64 %i, 1
  %more = icmp slt i64 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!2}
!9 = distinct !{!9, !{!"llvm.loop.mustprogress"}}
