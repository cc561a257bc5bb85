; Calls of the C library.

;; proved: a string has at least one byte
declare i64 @strlen(ptr)
define i64 @src(ptr noundef %s) {
  %n = call i64 @strlen(ptr %s)
  ret i64 %n
}
define i64 @tgt(ptr noundef %s) {
  %n = call i64 @strlen(ptr nonnull dereferenceable(1) %s)
  ret i64 %n
}

;; tested, never proved: it need not have two
declare i64 @strlen(ptr)
define i64 @src(ptr noundef %s) {
  %n = call i64 @strlen(ptr %s)
  ret i64 %n
}
define i64 @tgt(ptr noundef %s) {
  %n = call i64 @strlen(ptr dereferenceable(2) %s)
  ret i64 %n
}

;; proved: the length of a constant
declare i64 @strlen(ptr)
@hello = constant [6 x i8] c"hello\00"
define i64 @src() {
  %n = call i64 @strlen(ptr @hello)
  ret i64 %n
}
define i64 @tgt() {
  ret i64 5
}

;; unknown, never proved: another length
declare i64 @strlen(ptr)
@hello = constant [6 x i8] c"hello\00"
define i64 @src() {
  %n = call i64 @strlen(ptr @hello)
  ret i64 %n
}
define i64 @tgt() {
  ret i64 6
}

;; unknown, never proved: a variable may have changed
declare i64 @strlen(ptr)
@hello = global [6 x i8] c"hello\00"
define i64 @src() {
  %n = call i64 @strlen(ptr @hello)
  ret i64 %n
}
define i64 @tgt() {
  ret i64 5
}

;; tested, never proved: under nobuiltin, it is the program's own
declare i64 @strlen(ptr)
@hello = constant [6 x i8] c"hello\00"
define i64 @src() {
  %n = call i64 @strlen(ptr @hello) nobuiltin
  ret i64 %n
}
define i64 @tgt() {
  ret i64 5
}

;; tested, never proved: so it is where the library is turned off
declare i64 @strlen(ptr)
@hello = constant [6 x i8] c"hello\00"
define i64 @src() "no-builtins" {
  %n = call i64 @strlen(ptr @hello)
  ret i64 %n
}
define i64 @tgt() "no-builtins" {
  ret i64 5
}

;; tested, never proved: or just this function
declare i64 @strlen(ptr)
@hello = constant [6 x i8] c"hello\00"
define i64 @src() "no-builtin-strlen" {
  %n = call i64 @strlen(ptr @hello)
  ret i64 %n
}
define i64 @tgt() "no-builtin-strlen" {
  ret i64 5
}

;; refuted: the program defines it
define i64 @strlen(ptr %s) {
  ret i64 0
}
@hello = constant [6 x i8] c"hello\00"
define i64 @src() {
  %n = call i64 @strlen(ptr @hello)
  ret i64 %n
}
define i64 @tgt() {
  ret i64 5
}

;; proved: a string is empty if its first byte is zero
declare i64 @strlen(ptr)
define i1 @src(ptr noundef %s) {
  %n = call i64 @strlen(ptr %s)
  %r = icmp eq i64 %n, 0
  ret i1 %r
}
define i1 @tgt(ptr noundef %s) {
  %c = load i8, ptr %s
  %r = icmp eq i8 %c, 0
  ret i1 %r
}

;; unknown, never proved: that byte does not say whether it has one character
declare i64 @strlen(ptr)
define i1 @src(ptr noundef %s) {
  %n = call i64 @strlen(ptr %s)
  %r = icmp eq i64 %n, 1
  ret i1 %r
}
define i1 @tgt(ptr noundef %s) {
  %c = load i8, ptr %s
  %r = icmp eq i8 %c, 0
  ret i1 %r
}

;; proved: printf of a line is puts
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
@hello = constant [6 x i8] c"hello\00"
@line = constant [7 x i8] c"hello\0A\00"
define void @src() {
  %r = call i32 (ptr, ...) @printf(ptr @line)
  ret void
}
define void @tgt() {
  %r = call i32 @puts(ptr @hello)
  ret void
}

;; refuted: printf of less than a line is not
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
@hello = constant [6 x i8] c"hello\00"
@line = constant [7 x i8] c"hello\0A\00"
define void @src() {
  %r = call i32 (ptr, ...) @printf(ptr @hello)
  ret void
}
define void @tgt() {
  %r = call i32 @puts(ptr @hello)
  ret void
}

;; tested, never proved: their results differ
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
@hello = constant [6 x i8] c"hello\00"
@line = constant [7 x i8] c"hello\0A\00"
define i32 @src() {
  %r = call i32 (ptr, ...) @printf(ptr @line)
  ret i32 %r
}
define i32 @tgt() {
  %r = call i32 @puts(ptr @hello)
  ret i32 %r
}

;; tested, never proved: a call that is simplified may not have gained a promise
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
@hello = constant [6 x i8] c"hello\00"
@line = constant [7 x i8] c"hello\0A\00"
define void @src() {
  %r = call i32 @puts(ptr @hello)
  ret void
}
define void @tgt() {
  %r = call i32 (ptr, ...) @printf(ptr @line) memory(none) willreturn nounwind
  ret void
}

;; refuted: a format is no text
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
@hello = constant [6 x i8] c"he%%o\00"
@line = constant [7 x i8] c"he%%o\0A\00"
define void @src() {
  %r = call i32 (ptr, ...) @printf(ptr @line)
  ret void
}
define void @tgt() {
  %r = call i32 @puts(ptr @hello)
  ret void
}

;; proved: fputs of a constant is fwrite
declare i32 @fputs(ptr, ptr)
declare i64 @fwrite(ptr, i64, i64, ptr)
@hello = constant [6 x i8] c"hello\00"
define void @src(ptr noundef %f) {
  %r = call i32 @fputs(ptr @hello, ptr %f)
  ret void
}
define void @tgt(ptr noundef %f) {
  %r = call i64 @fwrite(ptr @hello, i64 5, i64 1, ptr %f)
  ret void
}

;; unknown, never proved: fwrite of fewer bytes
declare i32 @fputs(ptr, ptr)
declare i64 @fwrite(ptr, i64, i64, ptr)
@hello = constant [6 x i8] c"hello\00"
define void @src(ptr noundef %f) {
  %r = call i32 @fputs(ptr @hello, ptr %f)
  ret void
}
define void @tgt(ptr noundef %f) {
  %r = call i64 @fwrite(ptr @hello, i64 4, i64 1, ptr %f)
  ret void
}

;; proved: bcmp says whether bytes are equal
declare i32 @memcmp(ptr, ptr, i64)
declare i32 @bcmp(ptr, ptr, i64)
define i1 @src(ptr noundef %a, ptr noundef %b, i64 noundef %n) {
  %c = call i32 @memcmp(ptr %a, ptr %b, i64 %n)
  %r = icmp eq i32 %c, 0
  ret i1 %r
}
define i1 @tgt(ptr noundef %a, ptr noundef %b, i64 noundef %n) {
  %c = call i32 @bcmp(ptr %a, ptr %b, i64 %n)
  %r = icmp eq i32 %c, 0
  ret i1 %r
}

;; tested, never proved: it does not say which come first
declare i32 @memcmp(ptr, ptr, i64)
declare i32 @bcmp(ptr, ptr, i64)
define i1 @src(ptr noundef %a, ptr noundef %b, i64 noundef %n) {
  %c = call i32 @memcmp(ptr %a, ptr %b, i64 %n)
  %r = icmp slt i32 %c, 0
  ret i1 %r
}
define i1 @tgt(ptr noundef %a, ptr noundef %b, i64 noundef %n) {
  %c = call i32 @bcmp(ptr %a, ptr %b, i64 %n)
  %r = icmp slt i32 %c, 0
  ret i1 %r
}

;; refuted: no byte is needed where none is compared
declare i32 @memcmp(ptr, ptr, i64)
define i32 @src(ptr noundef %a, ptr noundef %b, i64 noundef %n) {
  %c = call i32 @memcmp(ptr %a, ptr %b, i64 %n)
  ret i32 %c
}
define i32 @tgt(ptr noundef %a, ptr noundef %b, i64 noundef %n) {
  %c = call i32 @memcmp(ptr dereferenceable(1) %a, ptr %b, i64 %n)
  ret i32 %c
}

;; proved: strcpy of a constant is memcpy
declare ptr @strcpy(ptr, ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
@hello = constant [6 x i8] c"hello\00"
define ptr @src(ptr noundef %to) {
  %r = call ptr @strcpy(ptr %to, ptr @hello)
  ret ptr %r
}
define ptr @tgt(ptr noundef %to) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr @hello, i64 6, i1 false)
  ret ptr %to
}

;; unknown, never proved: it copies the zero too
declare ptr @strcpy(ptr, ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
@hello = constant [6 x i8] c"hello\00"
define ptr @src(ptr noundef %to) {
  %r = call ptr @strcpy(ptr %to, ptr @hello)
  ret ptr %r
}
define ptr @tgt(ptr noundef %to) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr @hello, i64 5, i1 false)
  ret ptr %to
}

;; proved: a block that nobody sees is gone
declare ptr @malloc(i64)
declare void @free(ptr)
define i32 @src(i32 noundef %x) {
  %p = call ptr @malloc(i64 4)
  store i32 %x, ptr %p
  %v = load i32, ptr %p
  call void @free(ptr %p)
  ret i32 %v
}
define i32 @tgt(i32 noundef %x) {
  ret i32 %x
}

;; unknown, never proved: what it held still counts
declare ptr @malloc(i64)
declare void @free(ptr)
define i32 @src(i32 noundef %x) {
  %p = call ptr @malloc(i64 4)
  store i32 %x, ptr %p
  %v = load i32, ptr %p
  call void @free(ptr %p)
  ret i32 %v
}
define i32 @tgt(i32 noundef %x) {
  ret i32 0
}

;; tested, never proved: a block that is handed out is no alloca
declare ptr @malloc(i64)
declare void @keep(ptr)
define void @src() {
  %p = call ptr @malloc(i64 4)
  call void @keep(ptr %p)
  ret void
}
define void @tgt() {
  %p = alloca [4 x i8], align 16
  call void @keep(ptr %p)
  ret void
}

;; tested, never proved: the target may not gain a block
declare ptr @malloc(i64)
declare void @free(ptr)
define i32 @src(i32 noundef %x) {
  ret i32 %x
}
define i32 @tgt(i32 noundef %x) {
  %p = call ptr @malloc(i64 4)
  store i32 %x, ptr %p
  %v = load i32, ptr %p
  call void @free(ptr %p)
  ret i32 %v
}
