; error: 3:13: only one parameter can be `sret`

define void @f(ptr sret(i8) %a, ptr sret(i8) %b, ptr readnone readonly %c, i8 zeroext signext %d){ ret void }
