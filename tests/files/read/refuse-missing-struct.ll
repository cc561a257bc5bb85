; error: 4:3: the size of `%struct.point` is needed here

define ptr @f(ptr %p) {
  %y = getelementptr %struct.point, ptr %p, i32 0, i32 1
  ret ptr %y
}
