; error: 4:1: an ifunc's resolver must be a function

@v = global i8 0
@f = ifunc void (), ptr @v
