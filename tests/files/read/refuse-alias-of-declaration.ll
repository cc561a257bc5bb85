; error: 4:1: an alias must lead to a definition

declare void @d()
@a = alias void(), ptr @d
