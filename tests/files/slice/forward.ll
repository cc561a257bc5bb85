; %flag decides a store, which a load sees. %x reaches neither that store nor the result.
; passes: slice<on=%flag;forward>,slice<on=%x;forward>,slice<on=%flga>
; remark: `%flag` can affect 4 of 7 instructions, among them the store to `@a`; the result is one of them
; remark: `%x` can affect 1 of 7 instructions, among them the store to `@b`; no result depends on it
; remark: not sliced: there is no value `%flga`; did you mean `%flag`?
; unchanged
@a = global i32 0
@b = global i32 0
define i32 @f(i1 %flag, i32 %x) {
entry:
  store i32 0, ptr @a
  br i1 %flag, label %set, label %done
set:
  store i32 1, ptr @a
  br label %done
done:
  store i32 %x, ptr @b
  %v = load i32, ptr @a
  ret i32 %v
}
