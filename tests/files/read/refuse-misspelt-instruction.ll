; error: 4:8: there is no instruction `lod`; did you mean `load`?

define void @f(ptr %p) {
  %v = lod i8, ptr %p
  ret void
}
