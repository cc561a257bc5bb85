; Proofs under an interface and assumptions, and the wrong recoveries that must not get one.

;; tested: an argument that the interface and the target both forget may hold anything
;; says: another result
;; certificate: {"interface": {"functions": [{"function": "@src", "arguments": [{"global": ["@_a0", 0]}], "results": [{"global": ["@_a0", 0]}]}], "unobserved": ["@_a0", "@_a1", "@_s0"]}, "assumptions": ["Exported, imported and indirectly called functions keep to the ABI."]}
@_a0 = global i64 0
@_a1 = global i64 0
@_s0 = global i64 0
define void @src() {
  %a = load i64, ptr @_a0
  %b = load i64, ptr @_a1
  %r = add i64 %a, %b
  store i64 %r, ptr @_a0
  ret void
}
define i64 @tgt(i64 %a) {
  ret i64 %a
}

;; tested: and to call it vacant does not help
;; says: may rely on @_a1
;; certificate: {"interface": {"functions": [{"function": "@src", "arguments": [{"global": ["@_a0", 0]}], "results": [{"global": ["@_a0", 0]}], "vacant": ["@_a1"]}], "unobserved": ["@_a0", "@_a1", "@_s0"]}, "assumptions": ["Exported, imported and indirectly called functions keep to the ABI."]}
@_a0 = global i64 0
@_a1 = global i64 0
@_s0 = global i64 0
define void @src() {
  %a = load i64, ptr @_a0
  %b = load i64, ptr @_a1
  %r = add i64 %a, %b
  store i64 %r, ptr @_a0
  ret void
}
define i64 @tgt(i64 %a) {
  ret i64 %a
}

;; conditional: a register that is no result may change
;; certificate: {"interface": {"functions": [{"function": "@src", "arguments": [{"global": ["@_a0", 0]}], "results": []}], "unobserved": ["@_a0", "@_a1", "@_s0"]}, "assumptions": ["Exported, imported and indirectly called functions keep to the ABI."]}
@_a0 = global i64 0
@_a1 = global i64 0
@_s0 = global i64 0
define void @src() {
  store i64 1, ptr @_s0
  ret void
}
define void @tgt(i64 %a) {
  ret void
}

;; tested: unless callers are told that it is preserved
;; says: another result
;; certificate: {"interface": {"functions": [{"function": "@src", "arguments": [{"global": ["@_a0", 0]}], "results": [], "preserved": ["@_s0"]}], "unobserved": ["@_a0", "@_a1", "@_s0"]}, "assumptions": ["Exported, imported and indirectly called functions keep to the ABI."]}
@_a0 = global i64 0
@_a1 = global i64 0
@_s0 = global i64 0
define void @src() {
  store i64 1, ptr @_s0
  ret void
}
define void @tgt(i64 %a) {
  ret void
}

;; conditional: a register outlasts a call that preserves it
;; says: Preserved { callees: ["@g"], registers: ["@_a1"] }
;; certificate: {"interface": {"functions": [{"function": "@src", "arguments": [{"global": ["@_a0", 0]}, {"global": ["@_a1", 0]}], "results": [{"global": ["@_a0", 0]}]}, {"function": "@g", "caller": "@src", "arguments": [{"global": ["@_a0", 0]}], "results": [], "preserved": ["@_a1"]}], "unobserved": ["@_a0", "@_a1", "@_s0"]}, "assumptions": ["Exported, imported and indirectly called functions keep to the ABI."]}
@_a0 = global i64 0
@_a1 = global i64 0
@_s0 = global i64 0
declare void @g()
define void @src() {
  call void @g()
  %r = load i64, ptr @_a1
  %s = add i64 %r, 1
  store i64 %s, ptr @_a0
  ret void
}
define i64 @tgt(i64 %a, i64 %b) {
  call void @g(i64 %a)
  %s = add i64 %b, 1
  ret i64 %s
}

;; unknown: and no other
;; says: may rely on @_a1
;; certificate: {"interface": {"functions": [{"function": "@src", "arguments": [{"global": ["@_a0", 0]}, {"global": ["@_a1", 0]}], "results": [{"global": ["@_a0", 0]}]}, {"function": "@g", "caller": "@src", "arguments": [{"global": ["@_a0", 0]}], "results": []}], "unobserved": ["@_a0", "@_a1", "@_s0"]}, "assumptions": ["Exported, imported and indirectly called functions keep to the ABI."]}
@_a0 = global i64 0
@_a1 = global i64 0
@_s0 = global i64 0
declare void @g()
define void @src() {
  call void @g()
  %r = load i64, ptr @_a1
  %s = add i64 %r, 1
  store i64 %s, ptr @_a0
  ret void
}
define i64 @tgt(i64 %a, i64 %b) {
  call void @g(i64 %a)
  %s = add i64 %b, 1
  ret i64 %s
}

;; unknown: a call passes what its convention says
;; certificate: {"interface": {"functions": [{"function": "@src", "arguments": [{"global": ["@_a0", 0]}, {"global": ["@_a1", 0]}], "results": [{"global": ["@_a0", 0]}]}, {"function": "@g", "caller": "@src", "arguments": [{"global": ["@_a0", 0]}], "results": [], "preserved": ["@_a1"]}], "unobserved": ["@_a0", "@_a1", "@_s0"]}, "assumptions": ["Exported, imported and indirectly called functions keep to the ABI."]}
@_a0 = global i64 0
@_a1 = global i64 0
@_s0 = global i64 0
declare void @g()
define void @src() {
  call void @g()
  %r = load i64, ptr @_a1
  %s = add i64 %r, 1
  store i64 %s, ptr @_a0
  ret void
}
define i64 @tgt(i64 %a, i64 %b) {
  call void @g(i64 %b)
  %s = add i64 %b, 1
  ret i64 %s
}

;; unknown: a sentence that the checker does not know gives no leave
;; says: does not assume
;; certificate: {"interface": {"functions": [{"function": "@src", "arguments": [{"global": ["@_a0", 0]}, {"global": ["@_a1", 0]}], "results": [{"global": ["@_a0", 0]}]}, {"function": "@g", "caller": "@src", "arguments": [{"global": ["@_a0", 0]}], "results": [], "preserved": ["@_a1"]}], "unobserved": ["@_a0", "@_a1", "@_s0"]}, "assumptions": ["All is well."]}
@_a0 = global i64 0
@_a1 = global i64 0
@_s0 = global i64 0
declare void @g()
define void @src() {
  call void @g()
  %r = load i64, ptr @_a1
  %s = add i64 %r, 1
  store i64 %s, ptr @_a0
  ret void
}
define i64 @tgt(i64 %a, i64 %b) {
  call void @g(i64 %a)
  %s = add i64 %b, 1
  ret i64 %s
}

;; conditional: a slot becomes a value beside an array that is handed out
;; says: slots: Some([8..16])
;; certificate: {"interface": {"frames": [{"function": "@src", "size": 16, "stack_pointer": 16, "slots": [{"offset": 8, "size": 8}]}]}, "assumptions": ["No pointer reaches a saved register or another function's stack arguments."]}
declare void @g(i64)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
define i64 @src(i64 noundef %x) null_pointer_is_valid {
  %stack = alloca [16 x i8], align 8
  %sp = ptrtoint ptr %stack to i64
  %at = add i64 %sp, 8
  %slot = inttoptr i64 %at to ptr
  store i64 %x, ptr %slot, align 1
  call void @g(i64 %sp)
  %r = load i64, ptr %slot, align 1
  ret i64 %r
}
define i64 @tgt(i64 noundef %x) null_pointer_is_valid {
  %frame = alloca [8 x i8], align 8
  call void @llvm.memset.p0.i64(ptr %frame, i8 0, i64 8, i1 false)
  %sp = ptrtoint ptr %frame to i64
  call void @g(i64 %sp)
  ret i64 %x
}

;; tested: a callee may write the bytes that the interface does not set apart
;; says: no match
;; certificate: {"interface": {"frames": [{"function": "@src", "size": 16, "stack_pointer": 16, "slots": []}]}, "assumptions": ["No pointer reaches a saved register or another function's stack arguments."]}
declare void @g(i64)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
define i64 @src(i64 noundef %x) null_pointer_is_valid {
  %stack = alloca [16 x i8], align 8
  %sp = ptrtoint ptr %stack to i64
  %at = add i64 %sp, 8
  %slot = inttoptr i64 %at to ptr
  store i64 %x, ptr %slot, align 1
  call void @g(i64 %sp)
  %r = load i64, ptr %slot, align 1
  ret i64 %r
}
define i64 @tgt(i64 noundef %x) null_pointer_is_valid {
  %frame = alloca [16 x i8], align 8
  call void @llvm.memset.p0.i64(ptr %frame, i8 0, i64 16, i1 false)
  %sp = ptrtoint ptr %frame to i64
  call void @g(i64 %sp)
  ret i64 %x
}

;; tested: and the array may not shrink
;; says: lacks bytes
;; certificate: {"interface": {"frames": [{"function": "@src", "size": 16, "stack_pointer": 16, "slots": [{"offset": 8, "size": 8}]}]}, "assumptions": ["No pointer reaches a saved register or another function's stack arguments."]}
declare void @g(i64)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
define i64 @src(i64 noundef %x) null_pointer_is_valid {
  %stack = alloca [16 x i8], align 8
  %sp = ptrtoint ptr %stack to i64
  %at = add i64 %sp, 8
  %slot = inttoptr i64 %at to ptr
  store i64 %x, ptr %slot, align 1
  call void @g(i64 %sp)
  %r = load i64, ptr %slot, align 1
  ret i64 %r
}
define i64 @tgt(i64 noundef %x) null_pointer_is_valid {
  %frame = alloca [4 x i8], align 8
  call void @llvm.memset.p0.i64(ptr %frame, i8 0, i64 4, i1 false)
  %sp = ptrtoint ptr %frame to i64
  call void @g(i64 %sp)
  ret i64 %x
}

;; conditional: an address becomes a global
;; says: ("@v", 64, [64..65])
;; certificate: {"interface": {"symbols": [{"name": "@v", "address": 64, "size": 1}], "address_marker": "@address", "segments": [{"address": 64, "size": 1, "bytes": "07"}]}, "assumptions": ["An address stays within the section or the symbol that it was made from."]}
@v = internal global [1 x i8] c"\07"
define internal i64 @address(i64 %a) {
  ret i64 %a
}
define i64 @src() null_pointer_is_valid {
  %a = call i64 @address(i64 64)
  ret i64 %a
}
define i64 @tgt() null_pointer_is_valid {
  %a = ptrtoint ptr @v to i64
  ret i64 %a
}

;; tested: that begins with the file's bytes
;; says: not known to begin
;; certificate: {"interface": {"symbols": [{"name": "@v", "address": 64, "size": 1}], "address_marker": "@address", "segments": [{"address": 64, "size": 1, "bytes": "07"}]}, "assumptions": ["An address stays within the section or the symbol that it was made from."]}
@v = internal global [1 x i8] c"\08"
define internal i64 @address(i64 %a) {
  ret i64 %a
}
define i64 @src() null_pointer_is_valid {
  %a = call i64 @address(i64 64)
  ret i64 %a
}
define i64 @tgt() null_pointer_is_valid {
  %a = ptrtoint ptr @v to i64
  ret i64 %a
}

;; tested: and is constant only if they are
;; says: is constant, and
;; certificate: {"interface": {"symbols": [{"name": "@v", "address": 64, "size": 1}], "address_marker": "@address", "segments": [{"address": 64, "size": 1, "bytes": "07"}]}, "assumptions": ["An address stays within the section or the symbol that it was made from."]}
@v = internal constant [1 x i8] c"\07"
define internal i64 @address(i64 %a) {
  ret i64 %a
}
define i64 @src() null_pointer_is_valid {
  %a = call i64 @address(i64 64)
  ret i64 %a
}
define i64 @tgt() null_pointer_is_valid {
  %a = ptrtoint ptr @v to i64
  ret i64 %a
}

;; conditional: an argument of which only the low half is read gets narrower
;; certificate: {"interface": {"functions": [{"function": "@src", "arguments": ["own"], "results": ["own"]}]}}
define i64 @src(i64 noundef %x) {
  %r = and i64 %x, 255
  ret i64 %r
}
define i64 @tgt(i32 noundef %x) {
  %r = sext i32 %x to i64
  %s = and i64 %r, 255
  ret i64 %s
}

;; tested: one that is read whole does not
;; says: another result
;; certificate: {"interface": {"functions": [{"function": "@src", "arguments": ["own"], "results": ["own"]}]}}
define i64 @src(i64 noundef %x) {
  %r = and i64 %x, -1
  ret i64 %r
}
define i64 @tgt(i32 noundef %x) {
  %r = sext i32 %x to i64
  %s = and i64 %r, -1
  ret i64 %s
}

;; conditional: a constant table gives its entries, and an index that is proved is not assumed
;; says: Conditional([Constant(64..66), NoPoison])
;; certificate: {"interface": {"tables": [{"function": "@src", "load": "%entry", "address": 64, "entries": 2}], "segments": [{"address": 64, "size": 2, "bytes": "0709", "is_constant": true}]}, "assumptions": ["An index stays within its table."]}
define i8 @src(i1 noundef %i) null_pointer_is_valid {
  %at = select i1 %i, i64 65, i64 64
  %p = inttoptr i64 %at to ptr
  %entry = load i8, ptr %p
  ret i8 %entry
}
define i8 @tgt(i1 noundef %i) null_pointer_is_valid {
  %r = select i1 %i, i8 9, i8 7
  ret i8 %r
}

;; unknown: and no others
;; certificate: {"interface": {"tables": [{"function": "@src", "load": "%entry", "address": 64, "entries": 2}], "segments": [{"address": 64, "size": 2, "bytes": "0709", "is_constant": true}]}, "assumptions": ["An index stays within its table."]}
define i8 @src(i1 noundef %i) null_pointer_is_valid {
  %at = select i1 %i, i64 65, i64 64
  %p = inttoptr i64 %at to ptr
  %entry = load i8, ptr %p
  ret i8 %entry
}
define i8 @tgt(i1 noundef %i) null_pointer_is_valid {
  %r = select i1 %i, i8 9, i8 8
  ret i8 %r
}

;; tested: a table that may change gives none
;; says: does not fit
;; certificate: {"interface": {"tables": [{"function": "@src", "load": "%entry", "address": 64, "entries": 2}], "segments": [{"address": 64, "size": 2, "bytes": "0709", "is_constant": false}]}, "assumptions": ["An index stays within its table."]}
define i8 @src(i1 noundef %i) null_pointer_is_valid {
  %at = select i1 %i, i64 65, i64 64
  %p = inttoptr i64 %at to ptr
  %entry = load i8, ptr %p
  ret i8 %entry
}
define i8 @tgt(i1 noundef %i) null_pointer_is_valid {
  %r = select i1 %i, i8 9, i8 7
  ret i8 %r
}

;; conditional: a sum becomes a pointer
;; says: Conditional([PointersAreAddresses, NoPoison])
;; certificate: {"assumptions": ["An address plus a number points into the same object as the address."]}
define i8 @src(ptr noundef %p, i64 noundef %i) null_pointer_is_valid {
  %a = ptrtoint ptr %p to i64
  %b = add i64 %a, %i
  %q = inttoptr i64 %b to ptr
  %r = load i8, ptr %q
  ret i8 %r
}
define i8 @tgt(ptr noundef %p, i64 noundef %i) null_pointer_is_valid {
  %q = getelementptr i8, ptr %p, i64 %i
  %r = load i8, ptr %q
  ret i8 %r
}

;; tested: which may not promise more
;; says: undefined
;; certificate: {"assumptions": ["An address plus a number points into the same object as the address."]}
define i8 @src(ptr noundef %p, i64 noundef %i) null_pointer_is_valid {
  %a = ptrtoint ptr %p to i64
  %b = add i64 %a, %i
  %q = inttoptr i64 %b to ptr
  %r = load i8, ptr %q
  ret i8 %r
}
define i8 @tgt(ptr noundef %p, i64 noundef %i) null_pointer_is_valid {
  %q = getelementptr nuw i8, ptr %p, i64 %i
  %r = load i8, ptr %q
  ret i8 %r
}

;; conditional: a global may leave bytes out as padding
;; says: [64..65, 66..67]
;; certificate: {"interface": {"symbols": [{"name": "@v", "address": 64, "size": 3, "parts": [[64, 1], [66, 1]]}], "address_marker": "@address", "segments": [{"address": 64, "size": 3, "bytes": "070809"}]}, "assumptions": ["An address stays within the section or the symbol that it was made from."]}
@v = internal global [3 x i8] c"\07\00\09"
define internal i64 @address(i64 %a) {
  ret i64 %a
}
define i8 @src() null_pointer_is_valid {
  %a = call i64 @address(i64 66)
  %p = inttoptr i64 %a to ptr
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt() null_pointer_is_valid {
  %r = load i8, ptr getelementptr (i8, ptr @v, i64 2)
  ret i8 %r
}

;; unknown: which it then does not access
;; certificate: {"interface": {"symbols": [{"name": "@v", "address": 64, "size": 3, "parts": [[64, 1], [66, 1]]}], "address_marker": "@address", "segments": [{"address": 64, "size": 3, "bytes": "070809"}]}, "assumptions": ["An address stays within the section or the symbol that it was made from."]}
@v = internal global [3 x i8] c"\07\00\09"
define internal i64 @address(i64 %a) {
  ret i64 %a
}
define i8 @src() null_pointer_is_valid {
  %a = call i64 @address(i64 65)
  %p = inttoptr i64 %a to ptr
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt() null_pointer_is_valid {
  %r = load i8, ptr getelementptr (i8, ptr @v, i64 1)
  ret i8 %r
}
