; ModuleID = 'integrate.c'
source_filename = "integrate.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: noinline nounwind optnone uwtable
define dso_local double @integrate(double noundef %scale) #0 !dbg !9 {
entry:
  %scale.addr = alloca double, align 8
  %area = alloca double, align 8
  %x = alloca double, align 8
  store double %scale, ptr %scale.addr, align 8
    #dbg_declare(ptr %scale.addr, !14, !DIExpression(), !15)
    #dbg_declare(ptr %area, !16, !DIExpression(), !17)
  store double 0.000000e+00, ptr %area, align 8, !dbg !17
    #dbg_declare(ptr %x, !18, !DIExpression(), !20)
  store double 0.000000e+00, ptr %x, align 8, !dbg !20
  br label %for.cond, !dbg !21

for.cond:                                         ; preds = %for.inc, %entry
  %0 = load double, ptr %x, align 8, !dbg !22
  %cmp = fcmp olt double %0, 1.000000e+02, !dbg !24
  br i1 %cmp, label %for.body, label %for.end, !dbg !25

for.body:                                         ; preds = %for.cond
  %1 = load double, ptr %scale.addr, align 8, !dbg !26
  %2 = load double, ptr %x, align 8, !dbg !27
  %mul = fmul double %1, %2, !dbg !28
  %3 = load double, ptr %x, align 8, !dbg !29
  %4 = load double, ptr %area, align 8, !dbg !30
  %5 = call double @llvm.fmuladd.f64(double %mul, double %3, double %4), !dbg !30
  store double %5, ptr %area, align 8, !dbg !30
  br label %for.inc, !dbg !31

for.inc:                                          ; preds = %for.body
  %6 = load double, ptr %x, align 8, !dbg !32
  %add = fadd double %6, 1.000000e+00, !dbg !32
  store double %add, ptr %x, align 8, !dbg !32
  br label %for.cond, !dbg !33, !llvm.loop !34

for.end:                                          ; preds = %for.cond
  %7 = load double, ptr %area, align 8, !dbg !37
  ret double %7, !dbg !38
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.fmuladd.f64(double, double, double) #1

attributes #0 = { noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "integrate.c", directory: ".", checksumkind: CSK_MD5, checksum: "6852a290bf63268948f0399c88bea7a0")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 7, !"frame-pointer", i32 2}
!9 = distinct !DISubprogram(name: "integrate", scope: !1, file: !1, line: 2, type: !10, scopeLine: 2, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !13)
!10 = !DISubroutineType(types: !11)
!11 = !{!12, !12}
!12 = !DIBasicType(name: "double", size: 64, encoding: DW_ATE_float)
!13 = !{}
!14 = !DILocalVariable(name: "scale", arg: 1, scope: !9, file: !1, line: 2, type: !12)
!15 = !DILocation(line: 2, column: 25, scope: !9)
!16 = !DILocalVariable(name: "area", scope: !9, file: !1, line: 3, type: !12)
!17 = !DILocation(line: 3, column: 10, scope: !9)
!18 = !DILocalVariable(name: "x", scope: !19, file: !1, line: 4, type: !12)
!19 = distinct !DILexicalBlock(scope: !9, file: !1, line: 4, column: 3)
!20 = !DILocation(line: 4, column: 15, scope: !19)
!21 = !DILocation(line: 4, column: 8, scope: !19)
!22 = !DILocation(line: 4, column: 22, scope: !23)
!23 = distinct !DILexicalBlock(scope: !19, file: !1, line: 4, column: 3)
!24 = !DILocation(line: 4, column: 24, scope: !23)
!25 = !DILocation(line: 4, column: 3, scope: !19)
!26 = !DILocation(line: 5, column: 13, scope: !23)
!27 = !DILocation(line: 5, column: 21, scope: !23)
!28 = !DILocation(line: 5, column: 19, scope: !23)
!29 = !DILocation(line: 5, column: 25, scope: !23)
!30 = !DILocation(line: 5, column: 10, scope: !23)
!31 = !DILocation(line: 5, column: 5, scope: !23)
!32 = !DILocation(line: 4, column: 33, scope: !23)
!33 = !DILocation(line: 4, column: 3, scope: !23)
!34 = distinct !{!34, !25, !35, !36}
!35 = !DILocation(line: 5, column: 25, scope: !19)
!36 = !{!"llvm.loop.mustprogress"}
!37 = !DILocation(line: 6, column: 10, scope: !9)
!38 = !DILocation(line: 6, column: 3, scope: !9)
