; ModuleID = 'legality.c'
source_filename = "legality.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: noinline nounwind optnone uwtable
define dso_local void @matmul(ptr noalias noundef %c, ptr noundef %a, ptr noundef %b, i64 noundef %n) #0 !dbg !9 {
entry:
  %c.addr = alloca ptr, align 8
  %a.addr = alloca ptr, align 8
  %b.addr = alloca ptr, align 8
  %n.addr = alloca i64, align 8
  %i = alloca i64, align 8
  %j = alloca i64, align 8
  %sum = alloca i32, align 4
  %k = alloca i64, align 8
  store ptr %c, ptr %c.addr, align 8
    #dbg_declare(ptr %c.addr, !19, !DIExpression(), !20)
  store ptr %a, ptr %a.addr, align 8
    #dbg_declare(ptr %a.addr, !21, !DIExpression(), !22)
  store ptr %b, ptr %b.addr, align 8
    #dbg_declare(ptr %b.addr, !23, !DIExpression(), !24)
  store i64 %n, ptr %n.addr, align 8
    #dbg_declare(ptr %n.addr, !25, !DIExpression(), !26)
    #dbg_declare(ptr %i, !27, !DIExpression(), !29)
  store i64 0, ptr %i, align 8, !dbg !29
  br label %for.cond, !dbg !30

for.cond:                                         ; preds = %for.inc18, %entry
  %0 = load i64, ptr %i, align 8, !dbg !31
  %1 = load i64, ptr %n.addr, align 8, !dbg !33
  %cmp = icmp slt i64 %0, %1, !dbg !34
  br i1 %cmp, label %for.body, label %for.end20, !dbg !35

for.body:                                         ; preds = %for.cond
    #dbg_declare(ptr %j, !36, !DIExpression(), !38)
  store i64 0, ptr %j, align 8, !dbg !38
  br label %for.cond1, !dbg !39

for.cond1:                                        ; preds = %for.inc15, %for.body
  %2 = load i64, ptr %j, align 8, !dbg !40
  %3 = load i64, ptr %n.addr, align 8, !dbg !42
  %cmp2 = icmp slt i64 %2, %3, !dbg !43
  br i1 %cmp2, label %for.body3, label %for.end17, !dbg !44

for.body3:                                        ; preds = %for.cond1
    #dbg_declare(ptr %sum, !45, !DIExpression(), !47)
  store i32 0, ptr %sum, align 4, !dbg !47
    #dbg_declare(ptr %k, !48, !DIExpression(), !50)
  store i64 0, ptr %k, align 8, !dbg !50
  br label %for.cond4, !dbg !51

for.cond4:                                        ; preds = %for.inc, %for.body3
  %4 = load i64, ptr %k, align 8, !dbg !52
  %5 = load i64, ptr %n.addr, align 8, !dbg !54
  %cmp5 = icmp slt i64 %4, %5, !dbg !55
  br i1 %cmp5, label %for.body6, label %for.end, !dbg !56

for.body6:                                        ; preds = %for.cond4
  %6 = load ptr, ptr %a.addr, align 8, !dbg !57
  %7 = load i64, ptr %i, align 8, !dbg !58
  %8 = load i64, ptr %n.addr, align 8, !dbg !59
  %mul = mul nsw i64 %7, %8, !dbg !60
  %9 = load i64, ptr %k, align 8, !dbg !61
  %add = add nsw i64 %mul, %9, !dbg !62
  %arrayidx = getelementptr inbounds i32, ptr %6, i64 %add, !dbg !57
  %10 = load i32, ptr %arrayidx, align 4, !dbg !57
  %11 = load ptr, ptr %b.addr, align 8, !dbg !63
  %12 = load i64, ptr %k, align 8, !dbg !64
  %13 = load i64, ptr %n.addr, align 8, !dbg !65
  %mul7 = mul nsw i64 %12, %13, !dbg !66
  %14 = load i64, ptr %j, align 8, !dbg !67
  %add8 = add nsw i64 %mul7, %14, !dbg !68
  %arrayidx9 = getelementptr inbounds i32, ptr %11, i64 %add8, !dbg !63
  %15 = load i32, ptr %arrayidx9, align 4, !dbg !63
  %mul10 = mul nsw i32 %10, %15, !dbg !69
  %16 = load i32, ptr %sum, align 4, !dbg !70
  %add11 = add nsw i32 %16, %mul10, !dbg !70
  store i32 %add11, ptr %sum, align 4, !dbg !70
  br label %for.inc, !dbg !71

for.inc:                                          ; preds = %for.body6
  %17 = load i64, ptr %k, align 8, !dbg !72
  %inc = add nsw i64 %17, 1, !dbg !72
  store i64 %inc, ptr %k, align 8, !dbg !72
  br label %for.cond4, !dbg !73, !llvm.loop !74

for.end:                                          ; preds = %for.cond4
  %18 = load i32, ptr %sum, align 4, !dbg !77
  %19 = load ptr, ptr %c.addr, align 8, !dbg !78
  %20 = load i64, ptr %i, align 8, !dbg !79
  %21 = load i64, ptr %n.addr, align 8, !dbg !80
  %mul12 = mul nsw i64 %20, %21, !dbg !81
  %22 = load i64, ptr %j, align 8, !dbg !82
  %add13 = add nsw i64 %mul12, %22, !dbg !83
  %arrayidx14 = getelementptr inbounds i32, ptr %19, i64 %add13, !dbg !78
  store i32 %18, ptr %arrayidx14, align 4, !dbg !84
  br label %for.inc15, !dbg !85

for.inc15:                                        ; preds = %for.end
  %23 = load i64, ptr %j, align 8, !dbg !86
  %inc16 = add nsw i64 %23, 1, !dbg !86
  store i64 %inc16, ptr %j, align 8, !dbg !86
  br label %for.cond1, !dbg !87, !llvm.loop !88

for.end17:                                        ; preds = %for.cond1
  br label %for.inc18, !dbg !89

for.inc18:                                        ; preds = %for.end17
  %24 = load i64, ptr %i, align 8, !dbg !90
  %inc19 = add nsw i64 %24, 1, !dbg !90
  store i64 %inc19, ptr %i, align 8, !dbg !90
  br label %for.cond, !dbg !91, !llvm.loop !92

for.end20:                                        ; preds = %for.cond
  ret void, !dbg !94
}

; Function Attrs: noinline nounwind optnone uwtable
define dso_local void @stencil(ptr noundef %grid, i64 noundef %rows) #0 !dbg !95 {
entry:
  %grid.addr = alloca ptr, align 8
  %rows.addr = alloca i64, align 8
  %i = alloca i64, align 8
  %j = alloca i64, align 8
  store ptr %grid, ptr %grid.addr, align 8
    #dbg_declare(ptr %grid.addr, !103, !DIExpression(), !104)
  store i64 %rows, ptr %rows.addr, align 8
    #dbg_declare(ptr %rows.addr, !105, !DIExpression(), !106)
    #dbg_declare(ptr %i, !107, !DIExpression(), !109)
  store i64 1, ptr %i, align 8, !dbg !109
  br label %for.cond, !dbg !110

for.cond:                                         ; preds = %for.inc8, %entry
  %0 = load i64, ptr %i, align 8, !dbg !111
  %1 = load i64, ptr %rows.addr, align 8, !dbg !113
  %cmp = icmp slt i64 %0, %1, !dbg !114
  br i1 %cmp, label %for.body, label %for.end10, !dbg !115

for.body:                                         ; preds = %for.cond
    #dbg_declare(ptr %j, !116, !DIExpression(), !118)
  store i64 0, ptr %j, align 8, !dbg !118
  br label %for.cond1, !dbg !119

for.cond1:                                        ; preds = %for.inc, %for.body
  %2 = load i64, ptr %j, align 8, !dbg !120
  %cmp2 = icmp slt i64 %2, 7, !dbg !122
  br i1 %cmp2, label %for.body3, label %for.end, !dbg !123

for.body3:                                        ; preds = %for.cond1
  %3 = load ptr, ptr %grid.addr, align 8, !dbg !124
  %4 = load i64, ptr %i, align 8, !dbg !125
  %sub = sub nsw i64 %4, 1, !dbg !126
  %arrayidx = getelementptr inbounds [8 x i32], ptr %3, i64 %sub, !dbg !124
  %5 = load i64, ptr %j, align 8, !dbg !127
  %add = add nsw i64 %5, 1, !dbg !128
  %arrayidx4 = getelementptr inbounds [8 x i32], ptr %arrayidx, i64 0, i64 %add, !dbg !124
  %6 = load i32, ptr %arrayidx4, align 4, !dbg !124
  %add5 = add i32 %6, 1, !dbg !129
  %7 = load ptr, ptr %grid.addr, align 8, !dbg !130
  %8 = load i64, ptr %i, align 8, !dbg !131
  %arrayidx6 = getelementptr inbounds [8 x i32], ptr %7, i64 %8, !dbg !130
  %9 = load i64, ptr %j, align 8, !dbg !132
  %arrayidx7 = getelementptr inbounds [8 x i32], ptr %arrayidx6, i64 0, i64 %9, !dbg !130
  store i32 %add5, ptr %arrayidx7, align 4, !dbg !133
  br label %for.inc, !dbg !130

for.inc:                                          ; preds = %for.body3
  %10 = load i64, ptr %j, align 8, !dbg !134
  %inc = add nsw i64 %10, 1, !dbg !134
  store i64 %inc, ptr %j, align 8, !dbg !134
  br label %for.cond1, !dbg !135, !llvm.loop !136

for.end:                                          ; preds = %for.cond1
  br label %for.inc8, !dbg !137

for.inc8:                                         ; preds = %for.end
  %11 = load i64, ptr %i, align 8, !dbg !138
  %inc9 = add nsw i64 %11, 1, !dbg !138
  store i64 %inc9, ptr %i, align 8, !dbg !138
  br label %for.cond, !dbg !139, !llvm.loop !140

for.end10:                                        ; preds = %for.cond
  ret void, !dbg !142
}

attributes #0 = { noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "legality.c", directory: ".", checksumkind: CSK_MD5, checksum: "a2c8191177629bf87381073f6d6096a0")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 7, !"frame-pointer", i32 2}
!9 = distinct !DISubprogram(name: "matmul", scope: !1, file: !1, line: 1, type: !10, scopeLine: 1, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !18)
!10 = !DISubroutineType(types: !11)
!11 = !{null, !12, !15, !15, !17}
!12 = !DIDerivedType(tag: DW_TAG_restrict_type, baseType: !13)
!13 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !14, size: 64)
!14 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!15 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !16, size: 64)
!16 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !14)
!17 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!18 = !{}
!19 = !DILocalVariable(name: "c", arg: 1, scope: !9, file: !1, line: 1, type: !12)
!20 = !DILocation(line: 1, column: 27, scope: !9)
!21 = !DILocalVariable(name: "a", arg: 2, scope: !9, file: !1, line: 1, type: !15)
!22 = !DILocation(line: 1, column: 41, scope: !9)
!23 = !DILocalVariable(name: "b", arg: 3, scope: !9, file: !1, line: 1, type: !15)
!24 = !DILocation(line: 1, column: 55, scope: !9)
!25 = !DILocalVariable(name: "n", arg: 4, scope: !9, file: !1, line: 1, type: !17)
!26 = !DILocation(line: 1, column: 63, scope: !9)
!27 = !DILocalVariable(name: "i", scope: !28, file: !1, line: 2, type: !17)
!28 = distinct !DILexicalBlock(scope: !9, file: !1, line: 2, column: 3)
!29 = !DILocation(line: 2, column: 13, scope: !28)
!30 = !DILocation(line: 2, column: 8, scope: !28)
!31 = !DILocation(line: 2, column: 20, scope: !32)
!32 = distinct !DILexicalBlock(scope: !28, file: !1, line: 2, column: 3)
!33 = !DILocation(line: 2, column: 24, scope: !32)
!34 = !DILocation(line: 2, column: 22, scope: !32)
!35 = !DILocation(line: 2, column: 3, scope: !28)
!36 = !DILocalVariable(name: "j", scope: !37, file: !1, line: 3, type: !17)
!37 = distinct !DILexicalBlock(scope: !32, file: !1, line: 3, column: 5)
!38 = !DILocation(line: 3, column: 15, scope: !37)
!39 = !DILocation(line: 3, column: 10, scope: !37)
!40 = !DILocation(line: 3, column: 22, scope: !41)
!41 = distinct !DILexicalBlock(scope: !37, file: !1, line: 3, column: 5)
!42 = !DILocation(line: 3, column: 26, scope: !41)
!43 = !DILocation(line: 3, column: 24, scope: !41)
!44 = !DILocation(line: 3, column: 5, scope: !37)
!45 = !DILocalVariable(name: "sum", scope: !46, file: !1, line: 4, type: !14)
!46 = distinct !DILexicalBlock(scope: !41, file: !1, line: 3, column: 34)
!47 = !DILocation(line: 4, column: 11, scope: !46)
!48 = !DILocalVariable(name: "k", scope: !49, file: !1, line: 5, type: !17)
!49 = distinct !DILexicalBlock(scope: !46, file: !1, line: 5, column: 7)
!50 = !DILocation(line: 5, column: 17, scope: !49)
!51 = !DILocation(line: 5, column: 12, scope: !49)
!52 = !DILocation(line: 5, column: 24, scope: !53)
!53 = distinct !DILexicalBlock(scope: !49, file: !1, line: 5, column: 7)
!54 = !DILocation(line: 5, column: 28, scope: !53)
!55 = !DILocation(line: 5, column: 26, scope: !53)
!56 = !DILocation(line: 5, column: 7, scope: !49)
!57 = !DILocation(line: 6, column: 16, scope: !53)
!58 = !DILocation(line: 6, column: 18, scope: !53)
!59 = !DILocation(line: 6, column: 22, scope: !53)
!60 = !DILocation(line: 6, column: 20, scope: !53)
!61 = !DILocation(line: 6, column: 26, scope: !53)
!62 = !DILocation(line: 6, column: 24, scope: !53)
!63 = !DILocation(line: 6, column: 31, scope: !53)
!64 = !DILocation(line: 6, column: 33, scope: !53)
!65 = !DILocation(line: 6, column: 37, scope: !53)
!66 = !DILocation(line: 6, column: 35, scope: !53)
!67 = !DILocation(line: 6, column: 41, scope: !53)
!68 = !DILocation(line: 6, column: 39, scope: !53)
!69 = !DILocation(line: 6, column: 29, scope: !53)
!70 = !DILocation(line: 6, column: 13, scope: !53)
!71 = !DILocation(line: 6, column: 9, scope: !53)
!72 = !DILocation(line: 5, column: 32, scope: !53)
!73 = !DILocation(line: 5, column: 7, scope: !53)
!74 = distinct !{!74, !56, !75, !76}
!75 = !DILocation(line: 6, column: 42, scope: !49)
!76 = !{!"llvm.loop.mustprogress"}
!77 = !DILocation(line: 7, column: 22, scope: !46)
!78 = !DILocation(line: 7, column: 7, scope: !46)
!79 = !DILocation(line: 7, column: 9, scope: !46)
!80 = !DILocation(line: 7, column: 13, scope: !46)
!81 = !DILocation(line: 7, column: 11, scope: !46)
!82 = !DILocation(line: 7, column: 17, scope: !46)
!83 = !DILocation(line: 7, column: 15, scope: !46)
!84 = !DILocation(line: 7, column: 20, scope: !46)
!85 = !DILocation(line: 8, column: 5, scope: !46)
!86 = !DILocation(line: 3, column: 30, scope: !41)
!87 = !DILocation(line: 3, column: 5, scope: !41)
!88 = distinct !{!88, !44, !89, !76}
!89 = !DILocation(line: 8, column: 5, scope: !37)
!90 = !DILocation(line: 2, column: 28, scope: !32)
!91 = !DILocation(line: 2, column: 3, scope: !32)
!92 = distinct !{!92, !35, !93, !76}
!93 = !DILocation(line: 8, column: 5, scope: !28)
!94 = !DILocation(line: 9, column: 1, scope: !9)
!95 = distinct !DISubprogram(name: "stencil", scope: !1, file: !1, line: 11, type: !96, scopeLine: 11, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !18)
!96 = !DISubroutineType(types: !97)
!97 = !{null, !98, !17}
!98 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !99, size: 64)
!99 = !DICompositeType(tag: DW_TAG_array_type, baseType: !100, size: 256, elements: !101)
!100 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!101 = !{!102}
!102 = !DISubrange(count: 8)
!103 = !DILocalVariable(name: "grid", arg: 1, scope: !95, file: !1, line: 11, type: !98)
!104 = !DILocation(line: 11, column: 25, scope: !95)
!105 = !DILocalVariable(name: "rows", arg: 2, scope: !95, file: !1, line: 11, type: !17)
!106 = !DILocation(line: 11, column: 40, scope: !95)
!107 = !DILocalVariable(name: "i", scope: !108, file: !1, line: 12, type: !17)
!108 = distinct !DILexicalBlock(scope: !95, file: !1, line: 12, column: 3)
!109 = !DILocation(line: 12, column: 13, scope: !108)
!110 = !DILocation(line: 12, column: 8, scope: !108)
!111 = !DILocation(line: 12, column: 20, scope: !112)
!112 = distinct !DILexicalBlock(scope: !108, file: !1, line: 12, column: 3)
!113 = !DILocation(line: 12, column: 24, scope: !112)
!114 = !DILocation(line: 12, column: 22, scope: !112)
!115 = !DILocation(line: 12, column: 3, scope: !108)
!116 = !DILocalVariable(name: "j", scope: !117, file: !1, line: 13, type: !17)
!117 = distinct !DILexicalBlock(scope: !112, file: !1, line: 13, column: 5)
!118 = !DILocation(line: 13, column: 15, scope: !117)
!119 = !DILocation(line: 13, column: 10, scope: !117)
!120 = !DILocation(line: 13, column: 22, scope: !121)
!121 = distinct !DILexicalBlock(scope: !117, file: !1, line: 13, column: 5)
!122 = !DILocation(line: 13, column: 24, scope: !121)
!123 = !DILocation(line: 13, column: 5, scope: !117)
!124 = !DILocation(line: 14, column: 20, scope: !121)
!125 = !DILocation(line: 14, column: 25, scope: !121)
!126 = !DILocation(line: 14, column: 27, scope: !121)
!127 = !DILocation(line: 14, column: 32, scope: !121)
!128 = !DILocation(line: 14, column: 34, scope: !121)
!129 = !DILocation(line: 14, column: 39, scope: !121)
!130 = !DILocation(line: 14, column: 7, scope: !121)
!131 = !DILocation(line: 14, column: 12, scope: !121)
!132 = !DILocation(line: 14, column: 15, scope: !121)
!133 = !DILocation(line: 14, column: 18, scope: !121)
!134 = !DILocation(line: 13, column: 30, scope: !121)
!135 = !DILocation(line: 13, column: 5, scope: !121)
!136 = distinct !{!136, !123, !137, !76}
!137 = !DILocation(line: 14, column: 41, scope: !117)
!138 = !DILocation(line: 12, column: 31, scope: !112)
!139 = !DILocation(line: 12, column: 3, scope: !112)
!140 = distinct !{!140, !115, !141, !76}
!141 = !DILocation(line: 14, column: 41, scope: !108)
!142 = !DILocation(line: 15, column: 1, scope: !95)
