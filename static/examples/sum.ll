; ModuleID = 'sum.c'
source_filename = "sum.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: noinline nounwind optnone uwtable
define dso_local i32 @sum(ptr noundef %x, i64 noundef %n) #0 !dbg !9 {
entry:
  %x.addr = alloca ptr, align 8
  %n.addr = alloca i64, align 8
  %total = alloca i32, align 4
  %i = alloca i64, align 8
  store ptr %x, ptr %x.addr, align 8
    #dbg_declare(ptr %x.addr, !17, !DIExpression(), !18)
  store i64 %n, ptr %n.addr, align 8
    #dbg_declare(ptr %n.addr, !19, !DIExpression(), !20)
    #dbg_declare(ptr %total, !21, !DIExpression(), !22)
  store i32 0, ptr %total, align 4, !dbg !22
    #dbg_declare(ptr %i, !23, !DIExpression(), !25)
  store i64 0, ptr %i, align 8, !dbg !25
  br label %for.cond, !dbg !26

for.cond:                                         ; preds = %for.inc, %entry
  %0 = load i64, ptr %i, align 8, !dbg !27
  %1 = load i64, ptr %n.addr, align 8, !dbg !29
  %cmp = icmp slt i64 %0, %1, !dbg !30
  br i1 %cmp, label %for.body, label %for.end, !dbg !31

for.body:                                         ; preds = %for.cond
  %2 = load ptr, ptr %x.addr, align 8, !dbg !32
  %3 = load i64, ptr %i, align 8, !dbg !33
  %arrayidx = getelementptr inbounds i32, ptr %2, i64 %3, !dbg !32
  %4 = load i32, ptr %arrayidx, align 4, !dbg !32
  %5 = load i32, ptr %total, align 4, !dbg !34
  %add = add i32 %5, %4, !dbg !34
  store i32 %add, ptr %total, align 4, !dbg !34
  br label %for.inc, !dbg !35

for.inc:                                          ; preds = %for.body
  %6 = load i64, ptr %i, align 8, !dbg !36
  %inc = add nsw i64 %6, 1, !dbg !36
  store i64 %inc, ptr %i, align 8, !dbg !36
  br label %for.cond, !dbg !37, !llvm.loop !38

for.end:                                          ; preds = %for.cond
  %7 = load i32, ptr %total, align 4, !dbg !41
  ret i32 %7, !dbg !42
}

attributes #0 = { noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "sum.c", directory: ".", checksumkind: CSK_MD5, checksum: "7eeb6448f44f8961c98bda1334744ad6")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 7, !"frame-pointer", i32 2}
!9 = distinct !DISubprogram(name: "sum", scope: !1, file: !1, line: 1, type: !10, scopeLine: 1, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !16)
!10 = !DISubroutineType(types: !11)
!11 = !{!12, !13, !15}
!12 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!13 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !14, size: 64)
!14 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !12)
!15 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!16 = !{}
!17 = !DILocalVariable(name: "x", arg: 1, scope: !9, file: !1, line: 1, type: !13)
!18 = !DILocation(line: 1, column: 30, scope: !9)
!19 = !DILocalVariable(name: "n", arg: 2, scope: !9, file: !1, line: 1, type: !15)
!20 = !DILocation(line: 1, column: 38, scope: !9)
!21 = !DILocalVariable(name: "total", scope: !9, file: !1, line: 2, type: !12)
!22 = !DILocation(line: 2, column: 12, scope: !9)
!23 = !DILocalVariable(name: "i", scope: !24, file: !1, line: 3, type: !15)
!24 = distinct !DILexicalBlock(scope: !9, file: !1, line: 3, column: 3)
!25 = !DILocation(line: 3, column: 13, scope: !24)
!26 = !DILocation(line: 3, column: 8, scope: !24)
!27 = !DILocation(line: 3, column: 20, scope: !28)
!28 = distinct !DILexicalBlock(scope: !24, file: !1, line: 3, column: 3)
!29 = !DILocation(line: 3, column: 24, scope: !28)
!30 = !DILocation(line: 3, column: 22, scope: !28)
!31 = !DILocation(line: 3, column: 3, scope: !24)
!32 = !DILocation(line: 4, column: 14, scope: !28)
!33 = !DILocation(line: 4, column: 16, scope: !28)
!34 = !DILocation(line: 4, column: 11, scope: !28)
!35 = !DILocation(line: 4, column: 5, scope: !28)
!36 = !DILocation(line: 3, column: 28, scope: !28)
!37 = !DILocation(line: 3, column: 3, scope: !28)
!38 = distinct !{!38, !31, !39, !40}
!39 = !DILocation(line: 4, column: 17, scope: !24)
!40 = !{!"llvm.loop.mustprogress"}
!41 = !DILocation(line: 5, column: 10, scope: !9)
!42 = !DILocation(line: 5, column: 3, scope: !9)
