; A slice on a value returns it. Where the whole function would have aborted first, the slice traps.
; passes: slice<on=%half>
; remark: it returns the last value of that
define noundef i32 @f(i32 %x) {
entry:
  %bad = icmp slt i32 %x, 0
  br i1 %bad, label %fail, label %check
fail:
  call void @abort()
  unreachable
check:
  %big = icmp sgt i32 %x, 9
  br i1 %big, label %halve, label %done
halve:
  %half = lshr i32 %x, 1
  br label %done
done:
  %square = mul i32 %x, %x
  ret i32 %square
}
declare void @abort()
; becomes:
; define i32 @f(i32 %x) {
; entry:
;   %bad = icmp slt i32 %x, 0
;   br i1 %bad, label %fail, label %check
;
; fail:
;   call void @llvm.trap()
;   unreachable
;
; check:
;   %big = icmp sgt i32 %x, 9
;   br i1 %big, label %halve, label %done
;
; halve:
;   %half = lshr i32 %x, 1
;   br label %done
;
; done:
;   %half.last = phi i32 [ 0, %check ], [ %half, %halve ]
;   ret i32 %half.last
; }
;
; declare void @abort()
;
; declare void @llvm.trap() #0
;
; attributes #0 = { noreturn nounwind }
