define i32 @f(i32 %n, ptr %p) {
entry:
  br label %loop

loop:
  %sum.0 = phi i32 [ 0, %entry ], [ %new, %loop ]
  %at = getelementptr inbounds nuw i32, ptr %p, i32 %sum.0
  %item = load i32, ptr %at, align 4
  %new = add nsw i32 %sum.0, %item
  %more = icmp slt i32 %new, %n
  br i1 %more, label %loop, label %end

end:
  ret i32 %new
}
