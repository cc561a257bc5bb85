; error: 3:1: the entry block has no address

@g = global ptr blockaddress(@f, %e)
define void @f(){ e: ret void }
