; error: 3:1: this alias leads round in a circle

@a = alias i8, ptr @b
@b = alias i8, ptr @a
