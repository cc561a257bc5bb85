; guesses: %k and 1 = 0
; guesses: old(%i) = %j
; slip: icmp ult i64 %n, 2 => icmp ult i64 %n, 1
; slip: icmp eq i64 %whole, %n => icmp ugt i64 %whole, 1000000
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
  %whole = and i64 %n, -2
  %few = icmp ult i64 %n, 2
  br i1 %few, label %rest.start, label %main
main:
  %k = phi i64 [ 0, %start ], [ %k.next, %main ]
  %s = phi i32 [ 0, %start ], [ %s.2, %main ]
  %p.1 = getelementptr inbounds i32, ptr %a, i64 %k
  %v.1 = load i32, ptr %p.1
  %s.1 = add i32 %s, %v.1
  %odd = or disjoint i64 %k, 1
  %p.2 = getelementptr inbounds i32, ptr %a, i64 %odd
  %v.2 = load i32, ptr %p.2
  %s.2 = add i32 %s.1, %v.2
  %k.next = add nuw i64 %k, 2
  %more = icmp ne i64 %k.next, %whole
  br i1 %more, label %main, label %after
after:
  %exact = icmp eq i64 %whole, %n
  br i1 %exact, label %done, label %rest.start
rest.start:
  %first = phi i64 [ 0, %start ], [ %whole, %after ]
  %so.far = phi i32 [ 0, %start ], [ %s.2, %after ]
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
  %result = phi i32 [ 0, %entry ], [ %s.2, %after ], [ %t.next, %rest ]
  ret i32 %result
}
