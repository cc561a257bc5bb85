; error: 9:3: `%y` is used where its definition may not have run

define i8 @f(i1 %c) {
  br i1 %c, label %then, label %end
then:
  %y = add i8 1, 2
  br label %end
end:
  ret i8 %y
}
