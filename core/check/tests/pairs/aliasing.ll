; What `!tbaa` and scopes allow, and what they do not.

;; proved: two members of one struct are apart
define i32 @src(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !tbaa !7
  store i32 2, ptr %q, !tbaa !8
  %v = load i32, ptr %p, !tbaa !7
  ret i32 %v
}
define i32 @tgt(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !tbaa !7
  store i32 2, ptr %q, !tbaa !8
  ret i32 1
}
!0 = !{!"root"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!"pair", !2, i64 0, !2, i64 4}
!7 = !{!6, !2, i64 0}
!8 = !{!6, !2, i64 4}

;; refuted: a member may be an int that is reached on its own
define i32 @src(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !tbaa !7
  store i32 2, ptr %q, !tbaa !4
  %v = load i32, ptr %p, !tbaa !7
  ret i32 %v
}
define i32 @tgt(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !tbaa !7
  store i32 2, ptr %q, !tbaa !4
  ret i32 1
}
!0 = !{!"root"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!"pair", !2, i64 0, !2, i64 4}
!7 = !{!6, !2, i64 0}
!8 = !{!6, !2, i64 4}

;; refuted: a char may be a part of anything
define i32 @src(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !tbaa !4
  store i32 2, ptr %q, !tbaa !6
  %v = load i32, ptr %p, !tbaa !4
  ret i32 %v
}
define i32 @tgt(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !tbaa !4
  store i32 2, ptr %q, !tbaa !6
  ret i32 1
}
!0 = !{!"root"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!1, !1, i64 0}

;; tested, never proved: types with different roots may alias
define i32 @src(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !tbaa !4
  store i32 2, ptr %q, !tbaa !8
  %v = load i32, ptr %p, !tbaa !4
  ret i32 %v
}
define i32 @tgt(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !tbaa !4
  store i32 2, ptr %q, !tbaa !8
  ret i32 1
}
!0 = !{!"root"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!"other root"}
!7 = !{!"float", !6, i64 0}
!8 = !{!7, !7, i64 0}

;; refuted: two reads of different types may share their bytes
define i1 @src(ptr noundef %p, ptr noundef %q) {
  %a = load i32, ptr %p, !tbaa !4
  %b = load float, ptr %q, !tbaa !5
  %same = icmp eq ptr %p, %q
  ret i1 %same
}
define i1 @tgt(ptr noundef %p, ptr noundef %q) {
  ret i1 false
}
!0 = !{!"root"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}

;; unknown, never proved: a place that plainly changes its type excuses nothing
define i32 @src(ptr noundef %p) {
  store float 1.0, ptr %p, !tbaa !5
  store i32 1, ptr %p, !tbaa !4
  ret i32 1
}
define i32 @tgt(ptr noundef %p) {
  store i32 1, ptr %p, !tbaa !4
  ret i32 2
}
!0 = !{!"root"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}

;; tested, never proved: a call may free one place, and make another at its address
declare ptr @renew(ptr)
define i1 @src(ptr noundef %p) {
  store i32 1, ptr %p, !tbaa !4
  %q = call ptr @renew(ptr %p)
  store float 1.0, ptr %q, !tbaa !5
  %same = icmp eq ptr %p, %q
  %v = load float, ptr %q, !tbaa !5
  ret i1 %same
}
define i1 @tgt(ptr noundef %p) {
  store i32 1, ptr %p, !tbaa !4
  %q = call ptr @renew(ptr %p)
  store float 1.0, ptr %q, !tbaa !5
  ret i1 false
}
!0 = !{!"root"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}

;; refuted: a store on another path keeps nothing apart
define i32 @src(ptr noundef %p, ptr noundef %q, i1 noundef %c) {
entry:
  br i1 %c, label %typed, label %join
typed:
  store float 1.0, ptr %q, !tbaa !5
  br label %join
join:
  store i32 1, ptr %p, !tbaa !4
  store i32 2, ptr %q
  %v = load i32, ptr %p, !tbaa !4
  ret i32 %v
}
define i32 @tgt(ptr noundef %p, ptr noundef %q, i1 noundef %c) {
entry:
  br i1 %c, label %typed, label %join
typed:
  store float 1.0, ptr %q, !tbaa !5
  br label %join
join:
  store i32 1, ptr %p, !tbaa !4
  store i32 2, ptr %q
  ret i32 1
}
!0 = !{!"root"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}

;; proved: a tag becomes a more general one
define i32 @src(ptr noundef %p) {
  %v = load i32, ptr %p, !tbaa !7
  ret i32 %v
}
define i32 @tgt(ptr noundef %p) {
  %v = load i32, ptr %p, !tbaa !4
  ret i32 %v
}
!0 = !{!"root"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!"pair", !2, i64 0, !2, i64 4}
!7 = !{!6, !2, i64 0}
!8 = !{!6, !2, i64 4}

;; tested, never proved: a tag becomes a more special one
define i32 @src(ptr noundef %p) {
  %v = load i32, ptr %p, !tbaa !4
  ret i32 %v
}
define i32 @tgt(ptr noundef %p) {
  %v = load i32, ptr %p, !tbaa !7
  ret i32 %v
}
!0 = !{!"root"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!"pair", !2, i64 0, !2, i64 4}
!7 = !{!6, !2, i64 0}
!8 = !{!6, !2, i64 4}

;; tested, never proved: a tag comes to say that the bytes never change
define i32 @src(ptr noundef %p) {
  %v = load i32, ptr %p, !tbaa !4
  ret i32 %v
}
define i32 @tgt(ptr noundef %p) {
  %v = load i32, ptr %p, !tbaa !6
  ret i32 %v
}
!0 = !{!"root"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!2, !2, i64 0, i64 1}

;; proved: a store keeps its tag where poison has become a number
define void @src(ptr noundef %p) {
  store i32 poison, ptr %p, !tbaa !4
  ret void
}
define void @tgt(ptr noundef %p) {
  store i32 7, ptr %p, !tbaa !4
  ret void
}
!0 = !{!"root"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}

;; proved: a load leaves a loop that stores another type
;; certificate: {"replaced": [], "unrolled": [], "pairs": [{"source": "%loop", "target": "%loop", "source_trips": 1, "facts": [{"refines": [{"loaded": {"target": "%p"}}, {"target": "%v"}]}]}]}
define void @src(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %p, !tbaa !4
  %to = getelementptr i32, ptr %q, i64 %i
  %w = add i32 %v, 1
  store i32 %w, ptr %to, !tbaa !5
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @tgt(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
entry:
  %v = load i32, ptr %p, !tbaa !4
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %to = getelementptr i32, ptr %q, i64 %i
  %w = add i32 %v, 1
  store i32 %w, ptr %to, !tbaa !5
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
!0 = !{!"root"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}

;; refuted: a load leaves a loop that stores its own type
;; certificate: {"replaced": [], "unrolled": [], "pairs": [{"source": "%loop", "target": "%loop", "source_trips": 1, "facts": [{"refines": [{"loaded": {"target": "%p"}}, {"target": "%v"}]}]}]}
define void @src(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %p, !tbaa !4
  %to = getelementptr i32, ptr %q, i64 %i
  %w = add i32 %v, 1
  store i32 %w, ptr %to, !tbaa !4
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @tgt(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
entry:
  %v = load i32, ptr %p, !tbaa !4
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %to = getelementptr i32, ptr %q, i64 %i
  %w = add i32 %v, 1
  store i32 %w, ptr %to, !tbaa !4
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
!0 = !{!"root"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}

;; proved: a store keeps out of the scope of a load
define i32 @src(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !alias.scope !3
  store i32 2, ptr %q, !noalias !3
  %v = load i32, ptr %p, !alias.scope !3
  ret i32 %v
}
define i32 @tgt(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !alias.scope !3
  store i32 2, ptr %q, !noalias !3
  ret i32 1
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!2}
!5 = !{!1, !2}

;; unknown, never proved: it keeps out of only one of two scopes
define i32 @src(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !alias.scope !5
  store i32 2, ptr %q, !noalias !3
  %v = load i32, ptr %p, !alias.scope !5
  ret i32 %v
}
define i32 @tgt(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !alias.scope !5
  store i32 2, ptr %q, !noalias !3
  ret i32 1
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!2}
!5 = !{!1, !2}

;; unknown, never proved: the scope begins anew before and after the other store
declare void @llvm.experimental.noalias.scope.decl(metadata)
define i32 @src(ptr noundef %p, ptr noundef %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  store i32 1, ptr %p, !alias.scope !3
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  store i32 2, ptr %q, !noalias !3
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  %v = load i32, ptr %p, !alias.scope !3
  ret i32 %v
}
define i32 @tgt(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret i32 1
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!2}
!5 = !{!1, !2}

;; proved: a load leaves a loop that keeps out of its scope
declare void @llvm.experimental.noalias.scope.decl(metadata)
;; certificate: {"replaced": [], "unrolled": [], "pairs": [{"source": "%loop", "target": "%loop", "source_trips": 1, "facts": [{"refines": [{"loaded": {"target": "%p"}}, {"target": "%v"}]}]}]}
define void @src(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
entry:
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %p, !alias.scope !3
  %to = getelementptr i32, ptr %q, i64 %i
  %w = add i32 %v, 1
  store i32 %w, ptr %to, !noalias !3
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @tgt(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
entry:
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  %v = load i32, ptr %p, !alias.scope !3
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %to = getelementptr i32, ptr %q, i64 %i
  %w = add i32 %v, 1
  store i32 %w, ptr %to, !noalias !3
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!2}
!5 = !{!1, !2}

;; proved: an access keeps out of fewer scopes
define i32 @src(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !alias.scope !3
  store i32 2, ptr %q, !noalias !5
  ret i32 0
}
define i32 @tgt(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !alias.scope !3
  store i32 2, ptr %q, !noalias !3
  ret i32 0
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!2}
!5 = !{!1, !2}

;; tested, never proved: an access keeps out of more scopes
define i32 @src(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !alias.scope !3
  store i32 2, ptr %q, !noalias !4
  ret i32 0
}
define i32 @tgt(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !alias.scope !3
  store i32 2, ptr %q, !noalias !5
  ret i32 0
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!2}
!5 = !{!1, !2}

;; tested, never proved: an access is in fewer scopes of a domain
define i32 @src(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !alias.scope !5
  store i32 2, ptr %q, !noalias !3
  ret i32 0
}
define i32 @tgt(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !alias.scope !3
  store i32 2, ptr %q, !noalias !3
  ret i32 0
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!2}
!5 = !{!1, !2}

;; proved: the scopes have other numbers
define i32 @src(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !alias.scope !3
  store i32 2, ptr %q, !noalias !3
  ret i32 0
}
define i32 @tgt(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !alias.scope !8
  store i32 2, ptr %q, !noalias !8
  ret i32 0
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!2}
!5 = !{!1, !2}
!6 = distinct !{!6}
!7 = distinct !{!7, !6}
!8 = !{!7}

;; tested, never proved: two scopes have become one with another number
define i32 @src(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !alias.scope !3
  store i32 2, ptr %q, !noalias !4
  ret i32 0
}
define i32 @tgt(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !alias.scope !8
  store i32 2, ptr %q, !noalias !8
  ret i32 0
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!2}
!5 = !{!1, !2}
!6 = distinct !{!6}
!7 = distinct !{!7, !6}
!8 = !{!7}
