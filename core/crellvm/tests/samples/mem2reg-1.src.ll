define i32 @f(i32 %n, ptr %p) {
entry:
  %sum = alloca i32, align 4
  store i32 0, ptr %sum, align 4
  br label %loop

loop:
  %old = load i32, ptr %sum, align 4
  %at = getelementptr inbounds nuw i32, ptr %p, i32 %old
  %item = load i32, ptr %at, align 4
  %new = add nsw i32 %old, %item
  store i32 %new, ptr %sum, align 4
  %more = icmp slt i32 %new, %n
  br i1 %more, label %loop, label %end

end:
  %all = load i32, ptr %sum, align 4
  ret i32 %all
}
