; error: 5:11: `%totl` is not defined in `@f`; did you mean `%total`?

define i8 @f() {
  %total = add i8 1, 2
  ret i8  %totl
}
