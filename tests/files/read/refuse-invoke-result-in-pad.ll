; error: 9:3: `%r` is used where its definition may not have run

define i8 @f() personality ptr @f {
  %r = invoke i8 @f() to label %fine unwind label %pad
fine:
  ret i8 %r
pad:
  %caught = landingpad i8 cleanup
  ret i8 %r
}
