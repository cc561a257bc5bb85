; guesses: old(%sum) = reduce.add(%low) + reduce.add(%high)
; slip: ptr %p.1, i64 16 => ptr %p.1, i64 12
; slip: %high.next = add => %high.next = add nsw
define i32 @src(ptr noundef %a, i64 noundef %n) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %loop, label %done
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %v = load i32, ptr %p
  %sum.next = add i32 %sum, %v
  %i.next = add nsw i64 %i, 1
  %more = icmp slt i64 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  %result = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  ret i32 %result
}
define i32 @tgt(ptr noundef %a, i64 noundef %n) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %start, label %done
start:
  %whole = and i64 %n, -8
  %few = icmp ult i64 %n, 8
  br i1 %few, label %rest.start, label %main
main:
  %k = phi i64 [ 0, %start ], [ %k.next, %main ]
  %low = phi <4 x i32> [ zeroinitializer, %start ], [ %low.next, %main ]
  %high = phi <4 x i32> [ zeroinitializer, %start ], [ %high.next, %main ]
  %p.1 = getelementptr inbounds i32, ptr %a, i64 %k
  %p.2 = getelementptr inbounds i8, ptr %p.1, i64 16
  %v.1 = load <4 x i32>, ptr %p.1, align 4
  %v.2 = load <4 x i32>, ptr %p.2, align 4
  %low.next = add <4 x i32> %low, %v.1
  %high.next = add <4 x i32> %high, %v.2
  %k.next = add nuw i64 %k, 8
  %more = icmp ne i64 %k.next, %whole
  br i1 %more, label %main, label %after
after:
  %both = add <4 x i32> %low.next, %high.next
  %total = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %both)
  %exact = icmp eq i64 %whole, %n
  br i1 %exact, label %done, label %rest.start
rest.start:
  %first = phi i64 [ 0, %start ], [ %whole, %after ]
  %so.far = phi i32 [ 0, %start ], [ %total, %after ]
  br label %rest
rest:
  %j = phi i64 [ %first, %rest.start ], [ %j.next, %rest ]
  %t = phi i32 [ %so.far, %rest.start ], [ %t.next, %rest ]
  %q = getelementptr inbounds i32, ptr %a, i64 %j
  %w = load i32, ptr %q
  %t.next = add i32 %t, %w
  %j.next = add nuw nsw i64 %j, 1
  %again = icmp ne i64 %j.next, %n
  br i1 %again, label %rest, label %done
done:
  %result = phi i32 [ 0, %entry ], [ %total, %after ], [ %t.next, %rest ]
  ret i32 %result
}
declare i32 @llvm.vector.reduce.add.v4i32(<4 x i32>)
