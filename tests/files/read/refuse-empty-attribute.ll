; error: 3:21: expected something like `captures(none)`

declare void @f(ptr captures())
