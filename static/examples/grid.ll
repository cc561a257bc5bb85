; ModuleID = 'grid.c'
source_filename = "grid.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.cell = type { i8, [3 x i32] }

; Function Attrs: noinline nounwind optnone uwtable
define dso_local i32 @weight(ptr noundef %grid, i32 noundef %row, i32 noundef %column, i32 noundef %which) #0 !dbg !9 {
entry:
  %grid.addr = alloca ptr, align 8
  %row.addr = alloca i32, align 4
  %column.addr = alloca i32, align 4
  %which.addr = alloca i32, align 4
  store ptr %grid, ptr %grid.addr, align 8
    #dbg_declare(ptr %grid.addr, !26, !DIExpression(), !27)
  store i32 %row, ptr %row.addr, align 4
    #dbg_declare(ptr %row.addr, !28, !DIExpression(), !29)
  store i32 %column, ptr %column.addr, align 4
    #dbg_declare(ptr %column.addr, !30, !DIExpression(), !31)
  store i32 %which, ptr %which.addr, align 4
    #dbg_declare(ptr %which.addr, !32, !DIExpression(), !33)
  %0 = load ptr, ptr %grid.addr, align 8, !dbg !34
  %1 = load i32, ptr %row.addr, align 4, !dbg !35
  %idxprom = sext i32 %1 to i64, !dbg !34
  %arrayidx = getelementptr inbounds [8 x %struct.cell], ptr %0, i64 %idxprom, !dbg !34
  %2 = load i32, ptr %column.addr, align 4, !dbg !36
  %idxprom1 = sext i32 %2 to i64, !dbg !34
  %arrayidx2 = getelementptr inbounds [8 x %struct.cell], ptr %arrayidx, i64 0, i64 %idxprom1, !dbg !34
  %weight = getelementptr inbounds nuw %struct.cell, ptr %arrayidx2, i32 0, i32 1, !dbg !37
  %3 = load i32, ptr %which.addr, align 4, !dbg !38
  %idxprom3 = sext i32 %3 to i64, !dbg !34
  %arrayidx4 = getelementptr inbounds [3 x i32], ptr %weight, i64 0, i64 %idxprom3, !dbg !34
  %4 = load i32, ptr %arrayidx4, align 4, !dbg !34
  ret i32 %4, !dbg !39
}

attributes #0 = { noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "grid.c", directory: ".", checksumkind: CSK_MD5, checksum: "1f1a2104ad3f084bb9019da7510db63b")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 7, !"frame-pointer", i32 2}
!9 = distinct !DISubprogram(name: "weight", scope: !1, file: !1, line: 6, type: !10, scopeLine: 6, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !25)
!10 = !DISubroutineType(types: !11)
!11 = !{!12, !13, !12, !12, !12}
!12 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!13 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !14, size: 64)
!14 = !DICompositeType(tag: DW_TAG_array_type, baseType: !15, size: 1024, elements: !23)
!15 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "cell", file: !1, line: 1, size: 128, elements: !16)
!16 = !{!17, !19}
!17 = !DIDerivedType(tag: DW_TAG_member, name: "kind", scope: !15, file: !1, line: 2, baseType: !18, size: 8)
!18 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!19 = !DIDerivedType(tag: DW_TAG_member, name: "weight", scope: !15, file: !1, line: 3, baseType: !20, size: 96, offset: 32)
!20 = !DICompositeType(tag: DW_TAG_array_type, baseType: !12, size: 96, elements: !21)
!21 = !{!22}
!22 = !DISubrange(count: 3)
!23 = !{!24}
!24 = !DISubrange(count: 8)
!25 = !{}
!26 = !DILocalVariable(name: "grid", arg: 1, scope: !9, file: !1, line: 6, type: !13)
!27 = !DILocation(line: 6, column: 24, scope: !9)
!28 = !DILocalVariable(name: "row", arg: 2, scope: !9, file: !1, line: 6, type: !12)
!29 = !DILocation(line: 6, column: 39, scope: !9)
!30 = !DILocalVariable(name: "column", arg: 3, scope: !9, file: !1, line: 6, type: !12)
!31 = !DILocation(line: 6, column: 48, scope: !9)
!32 = !DILocalVariable(name: "which", arg: 4, scope: !9, file: !1, line: 6, type: !12)
!33 = !DILocation(line: 6, column: 60, scope: !9)
!34 = !DILocation(line: 7, column: 10, scope: !9)
!35 = !DILocation(line: 7, column: 15, scope: !9)
!36 = !DILocation(line: 7, column: 20, scope: !9)
!37 = !DILocation(line: 7, column: 28, scope: !9)
!38 = !DILocation(line: 7, column: 35, scope: !9)
!39 = !DILocation(line: 7, column: 3, scope: !9)
