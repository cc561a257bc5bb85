; The count needs the two addresses as numbers, which `captures(address)` does not allow.
; passes: loop-unroll<count=2>
; verdict: proved

define void @f(ptr noundef captures(address) %first, ptr noundef captures(address) %end) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %first, %entry ], [ %next, %loop ]
  store i8 0, ptr %p
  %next = getelementptr inbounds i8, ptr %p, i64 1
  %more = icmp ne ptr %next, %end
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; becomes:
