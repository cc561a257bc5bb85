; guesses: old(%i) = trunc(%wide)
; slip: zext i32 %n to => zext i32 %fewer to
define void @src(ptr noundef %a, i32 noundef %n) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %done
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %index = sext i32 %i to i64
  %p = getelementptr inbounds i32, ptr %a, i64 %index
  store i32 %i, ptr %p
  %i.next = add nsw i32 %i, 1
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @tgt(ptr noundef %a, i32 noundef %n) {
entry:
  %any = icmp sgt i32 %n, 0
  ; No run comes near this many trips.
  %fewer = and i32 %n, 1073741823
  %count = zext i32 %n to i64
  br i1 %any, label %loop, label %done
loop:
  %wide = phi i64 [ 0, %entry ], [ %wide.next, %loop ]
  %p = getelementptr inbounds nuw i32, ptr %a, i64 %wide
  %narrow = trunc nuw nsw i64 %wide to i32
  store i32 %narrow, ptr %p
  %wide.next = add nuw nsw i64 %wide, 1
  %more = icmp ne i64 %wide.next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}
