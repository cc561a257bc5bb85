; `reassoc` lets lanes add up floats, and says nothing of pointers. The checker has no rule for regrouping.
; passes: assume<reassoc>,loop-vectorize<width=2>
; remark: assumed `reassoc` of 1 operation
; remark: is a reduction by `fadd`
; run: @f(5) = 15

@data = global [8 x float] [float 1.000000e+00, float 2.000000e+00, float 3.000000e+00, float 4.000000e+00, float 5.000000e+00, float 0.000000e+00, float 0.000000e+00, float 0.000000e+00], align 16

define float @sum(ptr noundef %x, i64 noundef %n) {
entry:
  %cmp.guard = icmp slt i64 0, %n
  br i1 %cmp.guard, label %for.body.preheader, label %for.end
for.body.preheader:
  br label %for.body
for.body:
  %s.0 = phi float [ 0.000000e+00, %for.body.preheader ], [ %add, %for.body ]
  %i.0 = phi i64 [ 0, %for.body.preheader ], [ %inc, %for.body ]
  %arrayidx = getelementptr inbounds float, ptr %x, i64 %i.0
  %0 = load float, ptr %arrayidx
  %add = fadd float %s.0, %0
  %inc = add nsw i64 %i.0, 1
  %cmp = icmp slt i64 %inc, %n
  br i1 %cmp, label %for.body, label %for.end.loopexit
for.end.loopexit:
  %s.0.lcssa.in = phi float [ %add, %for.body ]
  br label %for.end
for.end:
  %s.0.lcssa = phi float [ %s.0.lcssa.in, %for.end.loopexit ], [ 0.000000e+00, %entry ]
  ret float %s.0.lcssa
}

define i32 @f(i64 noundef %n) {
entry:
  %call = call float @sum(ptr noundef @data, i64 noundef %n)
  %conv = fptosi float %call to i32
  ret i32 %conv
}
; becomes:
; @data = global [8 x float] [float 1.000000e+00, float 2.000000e+00, float 3.000000e+00, float 4.000000e+00, float 5.000000e+00, float 0.000000e+00, float 0.000000e+00, float 0.000000e+00], align 16
;
; define float @sum(ptr noundef %x, i64 noundef %n) {
; entry:
;   %cmp.guard = icmp slt i64 0, %n
;   br i1 %cmp.guard, label %for.body.preheader, label %for.end
;
; for.body.preheader:
;   %left.over = and i64 %n, 1
;   %vector.trips = sub i64 %n, %left.over
;   %enough = icmp ne i64 %vector.trips, 0
;   br i1 %enough, label %vector.preheader, label %scalar.preheader
;
; vector.preheader:
;   %s.0.with0 = insertelement <2 x float> splat (float -0.000000e+00), float 0.000000e+00, i32 0
;   br label %vector.body
;
; vector.body:
;   %to.go = phi i64 [ %vector.trips, %vector.preheader ], [ %to.go.next, %vector.body ]
;   %s.0.vec = phi <2 x float> [ %s.0.with0, %vector.preheader ], [ %add.vec, %vector.body ]
;   %i.0.first = phi i64 [ 0, %vector.preheader ], [ %i.0.next, %vector.body ]
;   %arrayidx.lane0 = getelementptr inbounds float, ptr %x, i64 %i.0.first
;   %0 = load <2 x float>, ptr %arrayidx.lane0, align 4
;   %add.vec = fadd reassoc <2 x float> %s.0.vec, %0
;   %i.0.next = add i64 %i.0.first, 2
;   %to.go.next = sub i64 %to.go, 2
;   %to.go.more = icmp ne i64 %to.go.next, 0
;   br i1 %to.go.more, label %vector.body, label %vector.exit
;
; vector.exit:
;   %s.0.lane0 = extractelement <2 x float> %add.vec, i32 0
;   %s.0.lane1 = extractelement <2 x float> %add.vec, i32 1
;   %s.0.upto1 = fadd reassoc float %s.0.lane0, %s.0.lane1
;   %any.left.over = icmp ne i64 %left.over, 0
;   br i1 %any.left.over, label %scalar.preheader, label %for.end.loopexit
;
; scalar.preheader:
;   %s.0.start = phi float [ 0.000000e+00, %for.body.preheader ], [ %s.0.upto1, %vector.exit ]
;   %i.0.start = phi i64 [ 0, %for.body.preheader ], [ %i.0.next, %vector.exit ]
;   br label %for.body
;
; for.body:
;   %s.0 = phi float [ %s.0.start, %scalar.preheader ], [ %add, %for.body ]
;   %i.0 = phi i64 [ %i.0.start, %scalar.preheader ], [ %inc, %for.body ]
;   %arrayidx = getelementptr inbounds float, ptr %x, i64 %i.0
;   %1 = load float, ptr %arrayidx, align 4
;   %add = fadd reassoc float %s.0, %1
;   %inc = add nsw i64 %i.0, 1
;   %cmp = icmp slt i64 %inc, %n
;   br i1 %cmp, label %for.body, label %for.end.loopexit
;
; for.end.loopexit:
;   %s.0.lcssa.in = phi float [ %add, %for.body ], [ %s.0.upto1, %vector.exit ]
;   br label %for.end
;
; for.end:
;   %s.0.lcssa = phi float [ %s.0.lcssa.in, %for.end.loopexit ], [ 0.000000e+00, %entry ]
;   ret float %s.0.lcssa
; }
;
; define i32 @f(i64 noundef %n) {
; entry:
;   %call = call float @sum(ptr noundef @data, i64 noundef %n)
;   %conv = fptosi float %call to i32
;   ret i32 %conv
; }
