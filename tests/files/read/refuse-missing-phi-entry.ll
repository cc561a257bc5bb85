; error: 9:3: this phi lacks an entry for an edge from `%entry`

define i8 @f(i1 %c) {
entry:
  br i1 %c, label %then, label %end
then:
  br label %end
end:
  %y = phi i8 [ 1, %then ]
  ret i8 %y
}
