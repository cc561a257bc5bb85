; Work before, in and after the inner loop. The total is only added to after it, so it need not be known early.
; passes: loop-unroll-and-jam<count=2>
; remark: jammed the copies of `%inner` into one loop, having unrolled by 2, which divides its trip count
; run: @f() = 90

define i32 @f() {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %after ]
  %total = phi i32 [ 0, %entry ], [ %total.next, %after ]
  %scale = add i32 %i, 2
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  %sum = phi i32 [ 0, %outer ], [ %sum.next, %inner ]
  %term = mul i32 %j, %scale
  %sum.next = add i32 %sum, %term
  %j.next = add nsw i32 %j, 1
  %j.more = icmp slt i32 %j.next, 4
  br i1 %j.more, label %inner, label %after
after:
  %row = phi i32 [ %sum.next, %inner ]
  %with.i = add i32 %row, %i
  %total.next = add i32 %total, %with.i
  %i.next = add nsw i32 %i, 1
  %i.more = icmp slt i32 %i.next, 4
  br i1 %i.more, label %outer, label %end
end:
  %result = phi i32 [ %total.next, %after ]
  ret i32 %result
}
; becomes:
; define i32 @f() {
; entry:
;   br label %outer
;
; outer:
;   %i = phi i32 [ 0, %entry ], [ %i.next.1, %after ]
;   %total = phi i32 [ 0, %entry ], [ %total.next.1, %after ]
;   %scale = add i32 %i, 2
;   %i.next = add nsw i32 %i, 1
;   %scale.1 = add i32 %i.next, 2
;   %i.next.1 = add nsw i32 %i.next, 1
;   br label %inner
;
; inner:
;   %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
;   %sum = phi i32 [ 0, %outer ], [ %sum.next, %inner ]
;   %sum.1 = phi i32 [ 0, %outer ], [ %sum.next.1, %inner ]
;   %term = mul i32 %j, %scale
;   %sum.next = add i32 %sum, %term
;   %j.next = add nsw i32 %j, 1
;   %term.1 = mul i32 %j, %scale.1
;   %sum.next.1 = add i32 %sum.1, %term.1
;   %j.more.1 = icmp slt i32 %j.next, 4
;   br i1 %j.more.1, label %inner, label %after
;
; after:
;   %row = phi i32 [ %sum.next, %inner ]
;   %row.1 = phi i32 [ %sum.next.1, %inner ]
;   %with.i = add i32 %row, %i
;   %total.next = add i32 %total, %with.i
;   %with.i.1 = add i32 %row.1, %i.next
;   %total.next.1 = add i32 %total.next, %with.i.1
;   %i.more.1 = icmp slt i32 %i.next.1, 4
;   br i1 %i.more.1, label %outer, label %end
;
; end:
;   %result = phi i32 [ %total.next.1, %after ]
;   ret i32 %result
; }
