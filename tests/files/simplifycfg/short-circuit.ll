; The phi of `&&` goes, a small `if` becomes a select, and the division stays behind its test.
; passes: simplifycfg
; run: @f(0) = 0
; run: @f(2) = 3
; run: @f(90) = 90

define i32 @f(i32 %x) {
entry:
  %nonzero = icmp ne i32 %x, 0
  br i1 %nonzero, label %second, label %both
second:
  %q = udiv i32 100, %x
  %large = icmp ugt i32 %q, 5
  br label %both
both:
  %and = phi i1 [ false, %entry ], [ %large, %second ]
  br i1 %and, label %then, label %end
then:
  %more = add i32 %x, 1
  switch i32 1, label %never [ i32 1, label %end ]
never:
  unreachable
end:
  %r = phi i32 [ %x, %both ], [ %more, %then ]
  ret i32 %r
}
; becomes:
; define i32 @f(i32 %x) {
; entry:
;   %nonzero = icmp ne i32 %x, 0
;   br i1 %nonzero, label %second, label %end
;
; second:
;   %q = udiv i32 100, %x
;   %large = icmp ugt i32 %q, 5
;   %more = add i32 %x, 1
;   %r.select = select i1 %large, i32 %more, i32 %x
;   br label %end
;
; end:
;   %r = phi i32 [ %x, %entry ], [ %r.select, %second ]
;   ret i32 %r
; }
