; passes: flatten-cfg
; remark: the load `%v` in `%read` can fail, and would run even where the first test has already decided
; remark: the load `%old` may read what the store to `%p` writes, so running the body twice is not like running it once
; remark: the load `%seen` may read what the store to `%p` writes, so the second test cannot come before the first body
; unchanged
define void @guard(ptr %p) {
entry:
  %some = icmp ne ptr %p, null
  br i1 %some, label %read, label %done
read:
  %v = load i1, ptr %p
  br i1 %v, label %body, label %done
body:
  store i1 false, ptr %p
  br label %done
done:
  ret void
}
define void @count(i1 %a, i1 %b, ptr %p) {
entry:
  br i1 %a, label %first, label %middle
first:
  %old = load i32, ptr %p
  %new = add i32 %old, 1
  store i32 %new, ptr %p
  br label %middle
middle:
  br i1 %b, label %second, label %done
second:
  %old2 = load i32, ptr %p
  %new2 = add i32 %old2, 1
  store i32 %new2, ptr %p
  br label %done
done:
  ret void
}
define void @watch(i1 %a, ptr %p, ptr %q) {
entry:
  br i1 %a, label %first, label %middle
first:
  store i1 true, ptr %p
  br label %middle
middle:
  %seen = load i1, ptr %q
  br i1 %seen, label %second, label %done
second:
  store i1 true, ptr %p
  br label %done
done:
  ret void
}
