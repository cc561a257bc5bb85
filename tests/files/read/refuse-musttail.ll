; error: 4:18: a `musttail` call must come just before a `ret` of its result

declare i32 @g(i32,i32)
define i32 @f(){ %r = musttail call i32 @g(i32 1,i32 2) ret i32 0 }
