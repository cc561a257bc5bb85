; Claims that a certificate narrows.

;; tested: a field becomes a variable
;; says: is_on_terms: true
;; certificate: {"interface": {"variables": [["@_b", {"global": ["@cpu", 4]}]]}}
@cpu = global { i32, i32 } { i32 1, i32 2 }
@_b = global i32 2
define void @src() {
  %at = getelementptr i8, ptr @cpu, i64 4
  %b = load i32, ptr %at
  %next = add i32 %b, 1
  store i32 %next, ptr %at
  store i32 %b, ptr @cpu
  ret void
}
define void @tgt() {
  %b = load i32, ptr @_b
  %next = add i32 %b, 1
  store i32 %next, ptr @_b
  store i32 %b, ptr @cpu
  ret void
}

;; refuted: which gets another value
;; certificate: {"interface": {"variables": [["@_b", {"global": ["@cpu", 4]}]]}}
@cpu = global { i32, i32 } { i32 1, i32 2 }
@_b = global i32 2
define void @src() {
  %at = getelementptr i8, ptr @cpu, i64 4
  %b = load i32, ptr %at
  %next = add i32 %b, 1
  store i32 %next, ptr %at
  store i32 %b, ptr @cpu
  ret void
}
define void @tgt() {
  %b = load i32, ptr @_b
  %next = add i32 %b, 2
  store i32 %next, ptr @_b
  store i32 %b, ptr @cpu
  ret void
}

;; refuted: the rest of the struct still counts
;; certificate: {"interface": {"variables": [["@_b", {"global": ["@cpu", 4]}]]}}
@cpu = global { i32, i32 } { i32 1, i32 2 }
@_b = global i32 2
define void @src() {
  %at = getelementptr i8, ptr @cpu, i64 4
  %b = load i32, ptr %at
  %next = add i32 %b, 1
  store i32 %next, ptr %at
  store i32 %b, ptr @cpu
  ret void
}
define void @tgt() {
  %b = load i32, ptr @_b
  %next = add i32 %b, 1
  store i32 %next, ptr @_b
  store i32 0, ptr @cpu
  ret void
}

;; conditional: registers become arguments and a result
;; certificate: {"interface": {"functions": [{"function": "@src", "arguments": [{"global": ["@_a0", 0]}, {"global": ["@_a1", 0]}], "results": [{"global": ["@_a0", 0]}]}], "unobserved": ["@_a0", "@_a1"]}}
@_a0 = global i64 0
@_a1 = global i64 0
define void @src() {
  %a = load i64, ptr @_a0
  %b = load i64, ptr @_a1
  %r = sub i64 %a, %b
  store i64 %r, ptr @_a0
  store i64 0, ptr @_a1
  ret void
}
define i64 @tgt(i64 %a, i64 %b) {
  %r = sub i64 %a, %b
  ret i64 %r
}

;; refuted: in the wrong order
;; certificate: {"interface": {"functions": [{"function": "@src", "arguments": [{"global": ["@_a0", 0]}, {"global": ["@_a1", 0]}], "results": [{"global": ["@_a0", 0]}]}], "unobserved": ["@_a0", "@_a1"]}}
@_a0 = global i64 0
@_a1 = global i64 0
define void @src() {
  %a = load i64, ptr @_a0
  %b = load i64, ptr @_a1
  %r = sub i64 %a, %b
  store i64 %r, ptr @_a0
  store i64 0, ptr @_a1
  ret void
}
define i64 @tgt(i64 %a, i64 %b) {
  %r = sub i64 %b, %a
  ret i64 %r
}

;; unknown: the interface leaves an argument out
;; says: does not fit
;; certificate: {"interface": {"functions": [{"function": "@src", "arguments": [{"global": ["@_a0", 0]}], "results": [{"global": ["@_a0", 0]}]}], "unobserved": ["@_a0", "@_a1"]}}
@_a0 = global i64 0
@_a1 = global i64 0
define void @src() {
  %a = load i64, ptr @_a0
  %b = load i64, ptr @_a1
  %r = sub i64 %a, %b
  store i64 %r, ptr @_a0
  store i64 0, ptr @_a1
  ret void
}
define i64 @tgt(i64 %a, i64 %b) {
  %r = sub i64 %a, %b
  ret i64 %r
}

;; tested: a difference that is declared unobserved is never proved
;; says: is_on_terms: true
;; certificate: {"interface": {"unobserved": ["@g"]}}
@g = global i8 0
define void @src() {
  store i8 1, ptr @g
  ret void
}
define void @tgt() {
  store i8 2, ptr @g
  ret void
}

;; proved: a proof rests on no interface
;; says: is_on_terms: false
;; certificate: {"interface": {"unobserved": ["@g"]}}
@g = global i8 0
define void @src() {
  store i8 1, ptr @g
  ret void
}
define void @tgt() {
  store i8 1, ptr @g
  ret void
}

;; tested: a variadic function is given more arguments
;; certificate: {"interface": {"unobserved": ["@g"]}}
@g = global i64 0
declare void @llvm.va_start.p0(ptr)
define i64 @src(i64 %n, ...) {
  %list = alloca [4 x i64]
  call void @llvm.va_start.p0(ptr %list)
  %x = va_arg ptr %list, i64
  store i64 1, ptr @g
  %r = add i64 %x, %n
  ret i64 %r
}
define i64 @tgt(i64 %n, ...) {
  %list = alloca [4 x i64]
  call void @llvm.va_start.p0(ptr %list)
  %x = va_arg ptr %list, i64
  store i64 2, ptr @g
  %r = add i64 %x, %n
  ret i64 %r
}

;; refuted: and they matter
;; certificate: {"interface": {"unobserved": ["@g"]}}
@g = global i64 0
declare void @llvm.va_start.p0(ptr)
define i64 @src(i64 %n, ...) {
  %list = alloca [4 x i64]
  call void @llvm.va_start.p0(ptr %list)
  %x = va_arg ptr %list, i64
  store i64 1, ptr @g
  %r = add i64 %x, %n
  ret i64 %r
}
define i64 @tgt(i64 %n, ...) {
  %list = alloca [4 x i64]
  call void @llvm.va_start.p0(ptr %list)
  %x = va_arg ptr %list, i64
  store i64 2, ptr @g
  %r = or i64 %x, %n
  ret i64 %r
}

;; tested: calls of a guest address are compared
;; certificate: {"interface": {"unobserved": ["@g"]}}
@g = global i64 0
define i64 @src(i64 %x) {
  store i64 1, ptr @g
  %f = inttoptr i64 64 to ptr
  %r = call i64 %f(i64 %x)
  ret i64 %r
}
define i64 @tgt(i64 %x) {
  store i64 2, ptr @g
  %f = inttoptr i64 64 to ptr
  %r = call i64 %f(i64 %x)
  ret i64 %r
}

;; unknown: and must agree
;; certificate: {"interface": {"unobserved": ["@g"]}}
@g = global i64 0
define i64 @src(i64 %x) {
  store i64 1, ptr @g
  %f = inttoptr i64 64 to ptr
  %r = call i64 %f(i64 %x)
  ret i64 %r
}
define i64 @tgt(i64 %x) {
  store i64 2, ptr @g
  %f = inttoptr i64 64 to ptr
  %r = call i64 %f(i64 0)
  ret i64 %r
}
