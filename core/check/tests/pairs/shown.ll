; Promises that only the target makes. Each is proved where the body shows it, and nowhere else.

;; proved: all that -O2 finds out about a loop
define void @src(ptr noundef %a, ptr noundef %b) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %a, %entry ], [ %next, %loop ]
  %v = load i8, ptr %p
  store i8 %v, ptr %b
  %next = getelementptr i8, ptr %p, i64 1
  %more = icmp ne i8 %v, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @tgt(ptr noundef readonly captures(none) %a, ptr noundef writeonly captures(none) %b) nofree norecurse nosync nounwind memory(argmem: readwrite) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %a, %entry ], [ %next, %loop ]
  %v = load i8, ptr %p
  store i8 %v, ptr %b
  %next = getelementptr i8, ptr %p, i64 1
  %more = icmp ne i8 %v, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

;; tested, never proved: a loop need not end
;; says: willreturn
define void @src(ptr noundef %a, ptr noundef %b) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %a, %entry ], [ %next, %loop ]
  %v = load i8, ptr %p
  store i8 %v, ptr %b
  %next = getelementptr i8, ptr %p, i64 1
  %more = icmp ne i8 %v, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @tgt(ptr noundef %a, ptr noundef %b) willreturn {
entry:
  br label %loop
loop:
  %p = phi ptr [ %a, %entry ], [ %next, %loop ]
  %v = load i8, ptr %p
  store i8 %v, ptr %b
  %next = getelementptr i8, ptr %p, i64 1
  %more = icmp ne i8 %v, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

;; refuted: a pointer that is written through
;; says: readonly
define void @src(ptr noundef %a, ptr noundef %b) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %a, %entry ], [ %next, %loop ]
  %v = load i8, ptr %p
  store i8 %v, ptr %b
  %next = getelementptr i8, ptr %p, i64 1
  %more = icmp ne i8 %v, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @tgt(ptr noundef %a, ptr noundef readonly %b) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %a, %entry ], [ %next, %loop ]
  %v = load i8, ptr %p
  store i8 %v, ptr %b
  %next = getelementptr i8, ptr %p, i64 1
  %more = icmp ne i8 %v, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

;; tested, never proved: a pointer that is read through a phi
;; says: writeonly
define void @src(ptr noundef %a, ptr noundef %b) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %a, %entry ], [ %next, %loop ]
  %v = load i8, ptr %p
  store i8 %v, ptr %b
  %next = getelementptr i8, ptr %p, i64 1
  %more = icmp ne i8 %v, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @tgt(ptr noundef writeonly %a, ptr noundef %b) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %a, %entry ], [ %next, %loop ]
  %v = load i8, ptr %p
  store i8 %v, ptr %b
  %next = getelementptr i8, ptr %p, i64 1
  %more = icmp ne i8 %v, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

;; refuted: arguments that are written
;; says: memory
define void @src(ptr noundef %a, ptr noundef %b) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %a, %entry ], [ %next, %loop ]
  %v = load i8, ptr %p
  store i8 %v, ptr %b
  %next = getelementptr i8, ptr %p, i64 1
  %more = icmp ne i8 %v, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @tgt(ptr noundef %a, ptr noundef %b) memory(argmem: read) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %a, %entry ], [ %next, %loop ]
  %v = load i8, ptr %p
  store i8 %v, ptr %b
  %next = getelementptr i8, ptr %p, i64 1
  %more = icmp ne i8 %v, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

;; tested, never proved: a pointer that was loaded may point anywhere
;; says: memory
define i8 @src(ptr %a) {
  %p = load ptr, ptr %a
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt(ptr %a) memory(argmem: read) {
  %p = load ptr, ptr %a
  %v = load i8, ptr %p
  ret i8 %v
}

;; tested, never proved: a global is not errno
;; says: memory
@g = global i8 0
define void @src() {
  store i8 1, ptr @g
  ret void
}
define void @tgt() memory(errnomem: write) {
  store i8 1, ptr @g
  ret void
}

;; tested, never proved: a copy that is written through after it was stored
;; says: readonly
define void @src(ptr %a) {
  %slot = alloca ptr
  store ptr %a, ptr %slot
  %p = load ptr, ptr %slot
  store i8 1, ptr %p
  ret void
}
define void @tgt(ptr readonly %a) {
  %slot = alloca ptr
  store ptr %a, ptr %slot
  %p = load ptr, ptr %slot
  store i8 1, ptr %p
  ret void
}

;; tested, never proved: an address that decides the result
;; says: captures
define i1 @src(ptr %a, ptr %b) {
  %same = icmp eq ptr %a, %b
  ret i1 %same
}
define i1 @tgt(ptr captures(none) %a, ptr %b) {
  %same = icmp eq ptr %a, %b
  ret i1 %same
}

;; tested, never proved: an unknown callee need not be nofree
;; says: nofree
declare void @g()
define void @src() {
  call void @g()
  ret void
}
define void @tgt() nofree {
  call void @g()
  ret void
}

;; tested, never proved: an unknown callee need not be nosync
;; says: nosync
declare void @g()
define void @src() {
  call void @g()
  ret void
}
define void @tgt() nosync {
  call void @g()
  ret void
}

;; tested, never proved: an unknown callee need not be nounwind
;; says: nounwind
declare void @g()
define void @src() {
  call void @g()
  ret void
}
define void @tgt() nounwind {
  call void @g()
  ret void
}

;; tested, never proved: an unknown callee need not be norecurse
;; says: norecurse
declare void @g()
define void @src() {
  call void @g()
  ret void
}
define void @tgt() norecurse {
  call void @g()
  ret void
}

;; tested, never proved: an unknown callee need not be willreturn
;; says: willreturn
declare void @g()
define void @src() {
  call void @g()
  ret void
}
define void @tgt() willreturn {
  call void @g()
  ret void
}

;; tested, never proved: a volatile load may synchronize
;; says: nosync
define i8 @src(ptr %a) {
  %v = load volatile i8, ptr %a
  ret i8 %v
}
define i8 @tgt(ptr %a) nosync {
  %v = load volatile i8, ptr %a
  ret i8 %v
}

;; tested, never proved: the linker may take another definition
;; says: nounwind
define linkonce_odr i8 @src(i8 %x) {
  ret i8 %x
}
define linkonce_odr i8 @tgt(i8 %x) nounwind {
  ret i8 %x
}

;; proved: bytes that are written first
define void @src(ptr %a) {
  store i32 1, ptr %a
  %p = getelementptr i8, ptr %a, i64 4
  store i32 2, ptr %p
  ret void
}
define void @tgt(ptr initializes((0, 8)) %a) {
  store i32 1, ptr %a
  %p = getelementptr i8, ptr %a, i64 4
  store i32 2, ptr %p
  ret void
}

;; tested, never proved: bytes that are read first
;; says: initializes
define i32 @src(ptr %a) {
  %v = load i32, ptr %a
  store i32 1, ptr %a
  ret i32 %v
}
define i32 @tgt(ptr initializes((0, 4)) %a) {
  %v = load i32, ptr %a
  store i32 1, ptr %a
  ret i32 %v
}

;; tested, never proved: bytes with a gap
;; says: initializes
define void @src(ptr %a) {
  store i16 1, ptr %a
  %p = getelementptr i8, ptr %a, i64 4
  store i32 2, ptr %p
  ret void
}
define void @tgt(ptr initializes((0, 8)) %a) {
  store i16 1, ptr %a
  %p = getelementptr i8, ptr %a, i64 4
  store i32 2, ptr %p
  ret void
}

;; tested, never proved: a copy that may only be read is written through
;; says: captures
@g = global ptr null
define void @src(ptr noundef %p) {
  store ptr %p, ptr @g
  %q = load ptr, ptr @g
  store i8 1, ptr %q
  ret void
}
define void @tgt(ptr noundef captures(address, read_provenance) %p) {
  store ptr %p, ptr @g
  %q = load ptr, ptr @g
  store i8 1, ptr %q
  ret void
}

;; proved: a test for null
define i1 @src(ptr noundef %p) {
  %null = icmp eq ptr %p, null
  ret i1 %null
}
define i1 @tgt(ptr noundef captures(address_is_null) %p) {
  %null = icmp eq ptr %p, null
  ret i1 %null
}

;; tested, never proved: an offset that makes a pointer null tells its address
;; says: captures
define i1 @src(ptr noundef %p, i64 noundef %k) {
  %q = getelementptr i8, ptr %p, i64 %k
  %null = icmp eq ptr %q, null
  ret i1 %null
}
define i1 @tgt(ptr noundef captures(address_is_null) %p, i64 noundef %k) {
  %q = getelementptr i8, ptr %p, i64 %k
  %null = icmp eq ptr %q, null
  ret i1 %null
}

;; tested, never proved: so does its sign, in part
;; says: captures
define i1 @src(ptr noundef %p) {
  %below = icmp slt ptr %p, null
  ret i1 %below
}
define i1 @tgt(ptr noundef captures(address_is_null) %p) {
  %below = icmp slt ptr %p, null
  ret i1 %below
}

;; proved: a test of an address chooses between versions that do the same
define i8 @src(ptr noundef captures(none) %p, i8 noundef %x) {
  %y = mul i8 %x, 2
  ret i8 %y
}
define i8 @tgt(ptr noundef captures(none) %p, i8 noundef %x) {
  %address = ptrtoint ptr %p to i64
  %low = icmp ult i64 %address, 4096
  br i1 %low, label %one, label %other
one:
  %a = add i8 %x, %x
  ret i8 %a
other:
  %b = shl i8 %x, 1
  ret i8 %b
}

;; tested, never proved: the versions tell the address where the source is poison
declare i8 @llvm.uadd.sat.i8(i8, i8)
define i8 @src(ptr noundef captures(none) %p, i8 noundef %x) {
  %y = add nuw i8 %x, 1
  ret i8 %y
}
define i8 @tgt(ptr noundef captures(none) %p, i8 noundef %x) {
  %address = ptrtoint ptr %p to i64
  %low = icmp ult i64 %address, 4096
  br i1 %low, label %one, label %other
one:
  %a = add i8 %x, 1
  ret i8 %a
other:
  %b = call i8 @llvm.uadd.sat.i8(i8 %x, i8 1)
  ret i8 %b
}

;; unknown, never proved: the versions tell the address where the source has a choice
define i8 @src(ptr noundef captures(none) %p, i8 noundef %x) {
  %y = freeze i8 poison
  ret i8 %y
}
define i8 @tgt(ptr noundef captures(none) %p, i8 noundef %x) {
  %address = ptrtoint ptr %p to i64
  %low = icmp ult i64 %address, 4096
  br i1 %low, label %one, label %other
one:
  br label %end
other:
  br label %end
end:
  %y = phi i8 [ 1, %one ], [ 2, %other ]
  ret i8 %y
}

;; tested, never proved: a prologue has code that the body does not show
;; says: memory
define void @src() prologue i8 -112 {
  ret void
}
define void @tgt() memory(none) prologue i8 -112 {
  ret void
}

;; tested, never proved: a function that is undefined for some argument may not be run early
;; says: speculatable
define noundef i8 @src(i8 noundef %x) {
  %y = add nsw i8 %x, 1
  ret i8 %y
}
define noundef i8 @tgt(i8 noundef %x) speculatable {
  %y = add nsw i8 %x, 1
  ret i8 %y
}
