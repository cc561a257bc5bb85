; ModuleID = 'matvec.c'
source_filename = "matvec.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: noinline nounwind optnone uwtable
define dso_local void @matvec(ptr noalias noundef %matrix, ptr noalias noundef %vector, ptr noalias noundef %out, i64 noundef %rows) #0 !dbg !9 {
entry:
  %matrix.addr = alloca ptr, align 8
  %vector.addr = alloca ptr, align 8
  %out.addr = alloca ptr, align 8
  %rows.addr = alloca i64, align 8
  %i = alloca i64, align 8
  %sum = alloca i32, align 4
  %j = alloca i64, align 8
  store ptr %matrix, ptr %matrix.addr, align 8
    #dbg_declare(ptr %matrix.addr, !22, !DIExpression(), !23)
  store ptr %vector, ptr %vector.addr, align 8
    #dbg_declare(ptr %vector.addr, !24, !DIExpression(), !25)
  store ptr %out, ptr %out.addr, align 8
    #dbg_declare(ptr %out.addr, !26, !DIExpression(), !27)
  store i64 %rows, ptr %rows.addr, align 8
    #dbg_declare(ptr %rows.addr, !28, !DIExpression(), !29)
    #dbg_declare(ptr %i, !30, !DIExpression(), !32)
  store i64 0, ptr %i, align 8, !dbg !32
  br label %for.cond, !dbg !33

for.cond:                                         ; preds = %for.inc7, %entry
  %0 = load i64, ptr %i, align 8, !dbg !34
  %1 = load i64, ptr %rows.addr, align 8, !dbg !36
  %cmp = icmp slt i64 %0, %1, !dbg !37
  br i1 %cmp, label %for.body, label %for.end9, !dbg !38

for.body:                                         ; preds = %for.cond
    #dbg_declare(ptr %sum, !39, !DIExpression(), !41)
  store i32 0, ptr %sum, align 4, !dbg !41
    #dbg_declare(ptr %j, !42, !DIExpression(), !44)
  store i64 0, ptr %j, align 8, !dbg !44
  br label %for.cond1, !dbg !45

for.cond1:                                        ; preds = %for.inc, %for.body
  %2 = load i64, ptr %j, align 8, !dbg !46
  %cmp2 = icmp slt i64 %2, 8, !dbg !48
  br i1 %cmp2, label %for.body3, label %for.end, !dbg !49

for.body3:                                        ; preds = %for.cond1
  %3 = load ptr, ptr %matrix.addr, align 8, !dbg !50
  %4 = load i64, ptr %i, align 8, !dbg !51
  %arrayidx = getelementptr inbounds [8 x i32], ptr %3, i64 %4, !dbg !50
  %5 = load i64, ptr %j, align 8, !dbg !52
  %arrayidx4 = getelementptr inbounds [8 x i32], ptr %arrayidx, i64 0, i64 %5, !dbg !50
  %6 = load i32, ptr %arrayidx4, align 4, !dbg !50
  %7 = load ptr, ptr %vector.addr, align 8, !dbg !53
  %8 = load i64, ptr %j, align 8, !dbg !54
  %arrayidx5 = getelementptr inbounds i32, ptr %7, i64 %8, !dbg !53
  %9 = load i32, ptr %arrayidx5, align 4, !dbg !53
  %mul = mul nsw i32 %6, %9, !dbg !55
  %10 = load i32, ptr %sum, align 4, !dbg !56
  %add = add nsw i32 %10, %mul, !dbg !56
  store i32 %add, ptr %sum, align 4, !dbg !56
  br label %for.inc, !dbg !57

for.inc:                                          ; preds = %for.body3
  %11 = load i64, ptr %j, align 8, !dbg !58
  %inc = add nsw i64 %11, 1, !dbg !58
  store i64 %inc, ptr %j, align 8, !dbg !58
  br label %for.cond1, !dbg !59, !llvm.loop !60

for.end:                                          ; preds = %for.cond1
  %12 = load i32, ptr %sum, align 4, !dbg !63
  %13 = load ptr, ptr %out.addr, align 8, !dbg !64
  %14 = load i64, ptr %i, align 8, !dbg !65
  %arrayidx6 = getelementptr inbounds i32, ptr %13, i64 %14, !dbg !64
  store i32 %12, ptr %arrayidx6, align 4, !dbg !66
  br label %for.inc7, !dbg !67

for.inc7:                                         ; preds = %for.end
  %15 = load i64, ptr %i, align 8, !dbg !68
  %inc8 = add nsw i64 %15, 1, !dbg !68
  store i64 %inc8, ptr %i, align 8, !dbg !68
  br label %for.cond, !dbg !69, !llvm.loop !70

for.end9:                                         ; preds = %for.cond
  ret void, !dbg !72
}

attributes #0 = { noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "matvec.c", directory: ".", checksumkind: CSK_MD5, checksum: "c5c72b77709101cefa73b4af9635d5b9")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 7, !"frame-pointer", i32 2}
!9 = distinct !DISubprogram(name: "matvec", scope: !1, file: !1, line: 1, type: !10, scopeLine: 1, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !21)
!10 = !DISubroutineType(types: !11)
!11 = !{null, !12, !18, !18, !20}
!12 = !DIDerivedType(tag: DW_TAG_restrict_type, baseType: !13)
!13 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !14, size: 64)
!14 = !DICompositeType(tag: DW_TAG_array_type, baseType: !15, size: 256, elements: !16)
!15 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!16 = !{!17}
!17 = !DISubrange(count: 8)
!18 = !DIDerivedType(tag: DW_TAG_restrict_type, baseType: !19)
!19 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !15, size: 64)
!20 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!21 = !{}
!22 = !DILocalVariable(name: "matrix", arg: 1, scope: !9, file: !1, line: 1, type: !12)
!23 = !DILocation(line: 1, column: 28, scope: !9)
!24 = !DILocalVariable(name: "vector", arg: 2, scope: !9, file: !1, line: 1, type: !18)
!25 = !DILocation(line: 1, column: 54, scope: !9)
!26 = !DILocalVariable(name: "out", arg: 3, scope: !9, file: !1, line: 1, type: !18)
!27 = !DILocation(line: 1, column: 76, scope: !9)
!28 = !DILocalVariable(name: "rows", arg: 4, scope: !9, file: !1, line: 1, type: !20)
!29 = !DILocation(line: 1, column: 86, scope: !9)
!30 = !DILocalVariable(name: "i", scope: !31, file: !1, line: 2, type: !20)
!31 = distinct !DILexicalBlock(scope: !9, file: !1, line: 2, column: 3)
!32 = !DILocation(line: 2, column: 13, scope: !31)
!33 = !DILocation(line: 2, column: 8, scope: !31)
!34 = !DILocation(line: 2, column: 20, scope: !35)
!35 = distinct !DILexicalBlock(scope: !31, file: !1, line: 2, column: 3)
!36 = !DILocation(line: 2, column: 24, scope: !35)
!37 = !DILocation(line: 2, column: 22, scope: !35)
!38 = !DILocation(line: 2, column: 3, scope: !31)
!39 = !DILocalVariable(name: "sum", scope: !40, file: !1, line: 3, type: !15)
!40 = distinct !DILexicalBlock(scope: !35, file: !1, line: 2, column: 35)
!41 = !DILocation(line: 3, column: 9, scope: !40)
!42 = !DILocalVariable(name: "j", scope: !43, file: !1, line: 4, type: !20)
!43 = distinct !DILexicalBlock(scope: !40, file: !1, line: 4, column: 5)
!44 = !DILocation(line: 4, column: 15, scope: !43)
!45 = !DILocation(line: 4, column: 10, scope: !43)
!46 = !DILocation(line: 4, column: 22, scope: !47)
!47 = distinct !DILexicalBlock(scope: !43, file: !1, line: 4, column: 5)
!48 = !DILocation(line: 4, column: 24, scope: !47)
!49 = !DILocation(line: 4, column: 5, scope: !43)
!50 = !DILocation(line: 4, column: 41, scope: !47)
!51 = !DILocation(line: 4, column: 48, scope: !47)
!52 = !DILocation(line: 4, column: 51, scope: !47)
!53 = !DILocation(line: 4, column: 56, scope: !47)
!54 = !DILocation(line: 4, column: 63, scope: !47)
!55 = !DILocation(line: 4, column: 54, scope: !47)
!56 = !DILocation(line: 4, column: 38, scope: !47)
!57 = !DILocation(line: 4, column: 34, scope: !47)
!58 = !DILocation(line: 4, column: 30, scope: !47)
!59 = !DILocation(line: 4, column: 5, scope: !47)
!60 = distinct !{!60, !49, !61, !62}
!61 = !DILocation(line: 4, column: 64, scope: !43)
!62 = !{!"llvm.loop.mustprogress"}
!63 = !DILocation(line: 5, column: 14, scope: !40)
!64 = !DILocation(line: 5, column: 5, scope: !40)
!65 = !DILocation(line: 5, column: 9, scope: !40)
!66 = !DILocation(line: 5, column: 12, scope: !40)
!67 = !DILocation(line: 6, column: 3, scope: !40)
!68 = !DILocation(line: 2, column: 31, scope: !35)
!69 = !DILocation(line: 2, column: 3, scope: !35)
!70 = distinct !{!70, !38, !71, !62}
!71 = !DILocation(line: 6, column: 3, scope: !31)
!72 = !DILocation(line: 7, column: 1, scope: !9)
