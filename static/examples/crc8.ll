; ModuleID = 'crc8.c'
source_filename = "crc8.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: noinline nounwind optnone uwtable
define dso_local i32 @crc8(i32 noundef %crc, i32 noundef %byte) #0 !dbg !9 {
entry:
  %crc.addr = alloca i32, align 4
  %byte.addr = alloca i32, align 4
  %bit = alloca i32, align 4
  store i32 %crc, ptr %crc.addr, align 4
    #dbg_declare(ptr %crc.addr, !14, !DIExpression(), !15)
  store i32 %byte, ptr %byte.addr, align 4
    #dbg_declare(ptr %byte.addr, !16, !DIExpression(), !17)
  %0 = load i32, ptr %byte.addr, align 4, !dbg !18
  %1 = load i32, ptr %crc.addr, align 4, !dbg !19
  %xor = xor i32 %1, %0, !dbg !19
  store i32 %xor, ptr %crc.addr, align 4, !dbg !19
    #dbg_declare(ptr %bit, !20, !DIExpression(), !23)
  store i32 0, ptr %bit, align 4, !dbg !23
  br label %for.cond, !dbg !24

for.cond:                                         ; preds = %for.inc, %entry
  %2 = load i32, ptr %bit, align 4, !dbg !25
  %cmp = icmp slt i32 %2, 8, !dbg !27
  br i1 %cmp, label %for.body, label %for.end, !dbg !28

for.body:                                         ; preds = %for.cond
  %3 = load i32, ptr %crc.addr, align 4, !dbg !29
  %shr = lshr i32 %3, 1, !dbg !30
  %4 = load i32, ptr %crc.addr, align 4, !dbg !31
  %and = and i32 %4, 1, !dbg !32
  %sub = sub i32 0, %and, !dbg !33
  %and1 = and i32 140, %sub, !dbg !34
  %xor2 = xor i32 %shr, %and1, !dbg !35
  store i32 %xor2, ptr %crc.addr, align 4, !dbg !36
  br label %for.inc, !dbg !37

for.inc:                                          ; preds = %for.body
  %5 = load i32, ptr %bit, align 4, !dbg !38
  %inc = add nsw i32 %5, 1, !dbg !38
  store i32 %inc, ptr %bit, align 4, !dbg !38
  br label %for.cond, !dbg !39, !llvm.loop !40

for.end:                                          ; preds = %for.cond
  %6 = load i32, ptr %crc.addr, align 4, !dbg !43
  ret i32 %6, !dbg !44
}

attributes #0 = { noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "crc8.c", directory: ".", checksumkind: CSK_MD5, checksum: "ad7aa2c3b69334c4abf5884bfb82b66b")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 7, !"frame-pointer", i32 2}
!9 = distinct !DISubprogram(name: "crc8", scope: !1, file: !1, line: 1, type: !10, scopeLine: 1, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !13)
!10 = !DISubroutineType(types: !11)
!11 = !{!12, !12, !12}
!12 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!13 = !{}
!14 = !DILocalVariable(name: "crc", arg: 1, scope: !9, file: !1, line: 1, type: !12)
!15 = !DILocation(line: 1, column: 24, scope: !9)
!16 = !DILocalVariable(name: "byte", arg: 2, scope: !9, file: !1, line: 1, type: !12)
!17 = !DILocation(line: 1, column: 38, scope: !9)
!18 = !DILocation(line: 2, column: 10, scope: !9)
!19 = !DILocation(line: 2, column: 7, scope: !9)
!20 = !DILocalVariable(name: "bit", scope: !21, file: !1, line: 3, type: !22)
!21 = distinct !DILexicalBlock(scope: !9, file: !1, line: 3, column: 3)
!22 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!23 = !DILocation(line: 3, column: 12, scope: !21)
!24 = !DILocation(line: 3, column: 8, scope: !21)
!25 = !DILocation(line: 3, column: 21, scope: !26)
!26 = distinct !DILexicalBlock(scope: !21, file: !1, line: 3, column: 3)
!27 = !DILocation(line: 3, column: 25, scope: !26)
!28 = !DILocation(line: 3, column: 3, scope: !21)
!29 = !DILocation(line: 4, column: 12, scope: !26)
!30 = !DILocation(line: 4, column: 16, scope: !26)
!31 = !DILocation(line: 4, column: 34, scope: !26)
!32 = !DILocation(line: 4, column: 38, scope: !26)
!33 = !DILocation(line: 4, column: 32, scope: !26)
!34 = !DILocation(line: 4, column: 30, scope: !26)
!35 = !DILocation(line: 4, column: 22, scope: !26)
!36 = !DILocation(line: 4, column: 9, scope: !26)
!37 = !DILocation(line: 4, column: 5, scope: !26)
!38 = !DILocation(line: 3, column: 33, scope: !26)
!39 = !DILocation(line: 3, column: 3, scope: !26)
!40 = distinct !{!40, !28, !41, !42}
!41 = !DILocation(line: 4, column: 42, scope: !21)
!42 = !{!"llvm.loop.mustprogress"}
!43 = !DILocation(line: 5, column: 10, scope: !9)
!44 = !DILocation(line: 5, column: 3, scope: !9)
