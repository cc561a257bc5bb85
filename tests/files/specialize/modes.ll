; Equal constants share a copy. The copy for @counter writes a global, so it cannot promise `memory(argmem: write)`.
; passes: specialize
; remark: specialized 3 calls of `@put`
; run: @f(5) = 10
@counter = global i32 0
define void @put(i1 %twice, ptr writeonly %to, i32 noundef %x) memory(argmem: write) nounwind {
entry:
  br i1 %twice, label %double, label %store
double:
  %doubled = shl i32 %x, 1
  br label %store
store:
  %value = phi i32 [ %doubled, %double ], [ %x, %entry ]
  store i32 %value, ptr %to
  ret void
}
define i32 @f(i32 %x) {
entry:
  %cell = alloca i32
  call void @put(i1 false, ptr %cell, i32 %x)
  call void @put(i1 false, ptr %cell, i32 %x)
  %v = load i32, ptr %cell
  call void @put(i1 true, ptr @counter, i32 %v)
  %r = load i32, ptr @counter
  ret i32 %r
}
; becomes:
; @counter = global i32 0
;
; define void @put(i1 %twice, ptr writeonly %to, i32 noundef %x) #0 {
; entry:
;   br i1 %twice, label %double, label %store
;
; double:
;   %doubled = shl i32 %x, 1
;   br label %store
;
; store:
;   %value = phi i32 [ %doubled, %double ], [ %x, %entry ]
;   store i32 %value, ptr %to, align 4
;   ret void
; }
;
; define i32 @f(i32 %x) {
; entry:
;   %cell = alloca i32, align 4
;   call void @put.specialized(ptr %cell, i32 %x)
;   call void @put.specialized(ptr %cell, i32 %x)
;   %v = load i32, ptr %cell, align 4
;   call void @put.specialized.1(i32 %v)
;   %r = load i32, ptr @counter, align 4
;   ret i32 %r
; }
;
; define internal void @put.specialized(ptr %to, i32 noundef %x) #1 {
; entry:
;   store i32 %x, ptr %to, align 4
;   ret void
; }
;
; define internal void @put.specialized.1(i32 noundef %x) #1 {
; entry:
;   %doubled = shl i32 %x, 1
;   store i32 %doubled, ptr @counter, align 4
;   ret void
; }
;
; attributes #0 = { memory(argmem: write) nounwind }
; attributes #1 = { nounwind }
