source_filename = "crc8.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i32 @crc8(i32 noundef %crc, i32 noundef %byte) #0 {
entry:
  %xor = xor i32 %crc, %byte
  br label %for.body

for.body:
  %crc.0 = phi i32 [ %xor, %entry ], [ %xor2.1, %for.body ]
  %bit.0 = phi i32 [ 0, %entry ], [ %inc.1, %for.body ]
  %shr = lshr i32 %crc.0, 1
  %and = and i32 %crc.0, 1
  %sub = sub i32 0, %and
  %and1 = and i32 140, %sub
  %xor2 = xor i32 %shr, %and1
  %inc = add nsw i32 %bit.0, 1
  %shr.1 = lshr i32 %xor2, 1
  %and.1 = and i32 %xor2, 1
  %sub.1 = sub i32 0, %and.1
  %and1.1 = and i32 140, %sub.1
  %xor2.1 = xor i32 %shr.1, %and1.1
  %inc.1 = add nsw i32 %inc, 1
  %cmp.1 = icmp slt i32 %inc.1, 8
  br i1 %cmp.1, label %for.body, label %for.end, !llvm.loop !40

for.end:
  %crc.0.lcssa = phi i32 [ %xor2.1, %for.body ]
  ret i32 %crc.0.lcssa
}

attributes #0 = { noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}

!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 7, !"frame-pointer", i32 2}
!40 = distinct !{!40, !42}
!42 = !{!"llvm.loop.mustprogress"}
