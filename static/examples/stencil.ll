; ModuleID = 'stencil.c'
source_filename = "stencil.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: noinline nounwind optnone uwtable
define dso_local void @stencil(ptr noundef %grid, i64 noundef %rows) #0 !dbg !9 {
entry:
  %grid.addr = alloca ptr, align 8
  %rows.addr = alloca i64, align 8
  %i = alloca i64, align 8
  %j = alloca i64, align 8
  store ptr %grid, ptr %grid.addr, align 8
    #dbg_declare(ptr %grid.addr, !19, !DIExpression(), !20)
  store i64 %rows, ptr %rows.addr, align 8
    #dbg_declare(ptr %rows.addr, !21, !DIExpression(), !22)
    #dbg_declare(ptr %i, !23, !DIExpression(), !25)
  store i64 1, ptr %i, align 8, !dbg !25
  br label %for.cond, !dbg !26

for.cond:                                         ; preds = %for.inc8, %entry
  %0 = load i64, ptr %i, align 8, !dbg !27
  %1 = load i64, ptr %rows.addr, align 8, !dbg !29
  %cmp = icmp slt i64 %0, %1, !dbg !30
  br i1 %cmp, label %for.body, label %for.end10, !dbg !31

for.body:                                         ; preds = %for.cond
    #dbg_declare(ptr %j, !32, !DIExpression(), !34)
  store i64 0, ptr %j, align 8, !dbg !34
  br label %for.cond1, !dbg !35

for.cond1:                                        ; preds = %for.inc, %for.body
  %2 = load i64, ptr %j, align 8, !dbg !36
  %cmp2 = icmp slt i64 %2, 7, !dbg !38
  br i1 %cmp2, label %for.body3, label %for.end, !dbg !39

for.body3:                                        ; preds = %for.cond1
  %3 = load ptr, ptr %grid.addr, align 8, !dbg !40
  %4 = load i64, ptr %i, align 8, !dbg !41
  %sub = sub nsw i64 %4, 1, !dbg !42
  %arrayidx = getelementptr inbounds [8 x i32], ptr %3, i64 %sub, !dbg !40
  %5 = load i64, ptr %j, align 8, !dbg !43
  %add = add nsw i64 %5, 1, !dbg !44
  %arrayidx4 = getelementptr inbounds [8 x i32], ptr %arrayidx, i64 0, i64 %add, !dbg !40
  %6 = load i32, ptr %arrayidx4, align 4, !dbg !40
  %add5 = add i32 %6, 1, !dbg !45
  %7 = load ptr, ptr %grid.addr, align 8, !dbg !46
  %8 = load i64, ptr %i, align 8, !dbg !47
  %arrayidx6 = getelementptr inbounds [8 x i32], ptr %7, i64 %8, !dbg !46
  %9 = load i64, ptr %j, align 8, !dbg !48
  %arrayidx7 = getelementptr inbounds [8 x i32], ptr %arrayidx6, i64 0, i64 %9, !dbg !46
  store i32 %add5, ptr %arrayidx7, align 4, !dbg !49
  br label %for.inc, !dbg !46

for.inc:                                          ; preds = %for.body3
  %10 = load i64, ptr %j, align 8, !dbg !50
  %inc = add nsw i64 %10, 1, !dbg !50
  store i64 %inc, ptr %j, align 8, !dbg !50
  br label %for.cond1, !dbg !51, !llvm.loop !52

for.end:                                          ; preds = %for.cond1
  br label %for.inc8, !dbg !53

for.inc8:                                         ; preds = %for.end
  %11 = load i64, ptr %i, align 8, !dbg !55
  %inc9 = add nsw i64 %11, 1, !dbg !55
  store i64 %inc9, ptr %i, align 8, !dbg !55
  br label %for.cond, !dbg !56, !llvm.loop !57

for.end10:                                        ; preds = %for.cond
  ret void, !dbg !59
}

attributes #0 = { noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "stencil.c", directory: ".", checksumkind: CSK_MD5, checksum: "ec50fa3a9558928a88d0d6708a2838b5")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 7, !"frame-pointer", i32 2}
!9 = distinct !DISubprogram(name: "stencil", scope: !1, file: !1, line: 2, type: !10, scopeLine: 2, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !18)
!10 = !DISubroutineType(types: !11)
!11 = !{null, !12, !17}
!12 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !13, size: 64)
!13 = !DICompositeType(tag: DW_TAG_array_type, baseType: !14, size: 256, elements: !15)
!14 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!15 = !{!16}
!16 = !DISubrange(count: 8)
!17 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!18 = !{}
!19 = !DILocalVariable(name: "grid", arg: 1, scope: !9, file: !1, line: 2, type: !12)
!20 = !DILocation(line: 2, column: 25, scope: !9)
!21 = !DILocalVariable(name: "rows", arg: 2, scope: !9, file: !1, line: 2, type: !17)
!22 = !DILocation(line: 2, column: 40, scope: !9)
!23 = !DILocalVariable(name: "i", scope: !24, file: !1, line: 3, type: !17)
!24 = distinct !DILexicalBlock(scope: !9, file: !1, line: 3, column: 3)
!25 = !DILocation(line: 3, column: 13, scope: !24)
!26 = !DILocation(line: 3, column: 8, scope: !24)
!27 = !DILocation(line: 3, column: 20, scope: !28)
!28 = distinct !DILexicalBlock(scope: !24, file: !1, line: 3, column: 3)
!29 = !DILocation(line: 3, column: 24, scope: !28)
!30 = !DILocation(line: 3, column: 22, scope: !28)
!31 = !DILocation(line: 3, column: 3, scope: !24)
!32 = !DILocalVariable(name: "j", scope: !33, file: !1, line: 4, type: !17)
!33 = distinct !DILexicalBlock(scope: !28, file: !1, line: 4, column: 5)
!34 = !DILocation(line: 4, column: 15, scope: !33)
!35 = !DILocation(line: 4, column: 10, scope: !33)
!36 = !DILocation(line: 4, column: 22, scope: !37)
!37 = distinct !DILexicalBlock(scope: !33, file: !1, line: 4, column: 5)
!38 = !DILocation(line: 4, column: 24, scope: !37)
!39 = !DILocation(line: 4, column: 5, scope: !33)
!40 = !DILocation(line: 4, column: 47, scope: !37)
!41 = !DILocation(line: 4, column: 52, scope: !37)
!42 = !DILocation(line: 4, column: 54, scope: !37)
!43 = !DILocation(line: 4, column: 59, scope: !37)
!44 = !DILocation(line: 4, column: 61, scope: !37)
!45 = !DILocation(line: 4, column: 66, scope: !37)
!46 = !DILocation(line: 4, column: 34, scope: !37)
!47 = !DILocation(line: 4, column: 39, scope: !37)
!48 = !DILocation(line: 4, column: 42, scope: !37)
!49 = !DILocation(line: 4, column: 45, scope: !37)
!50 = !DILocation(line: 4, column: 30, scope: !37)
!51 = !DILocation(line: 4, column: 5, scope: !37)
!52 = distinct !{!52, !39, !53, !54}
!53 = !DILocation(line: 4, column: 68, scope: !33)
!54 = !{!"llvm.loop.mustprogress"}
!55 = !DILocation(line: 3, column: 31, scope: !28)
!56 = !DILocation(line: 3, column: 3, scope: !28)
!57 = distinct !{!57, !31, !58, !54}
!58 = !DILocation(line: 4, column: 68, scope: !24)
!59 = !DILocation(line: 5, column: 1, scope: !9)
