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
