; error: 7:3: a handler must begin with a `catchpad` of this `catchswitch`

declare void @g()
define void @f() personality ptr @g {
  invoke void @g() to label %end unwind label %choose
choose:
  %choice = catchswitch within none [label %handle] unwind to caller
handle:
  %pad = cleanuppad within none []
  unreachable
end:
  ret void
}
