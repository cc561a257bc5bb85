; error: 6:13: `@helpr` is not defined; did you mean `@helper`?

target triple = "x86_64-pc-linux-gnu"
declare void @helper()
define void @f() {
  call void @helpr()
  ret void
}
