; ModuleID = 'list.c'
source_filename = "list.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.node = type { ptr, i32 }

; Function Attrs: noinline nounwind optnone uwtable
define dso_local i32 @digest(ptr noundef %node) #0 !dbg !9 {
entry:
  %node.addr = alloca ptr, align 8
  %hash = alloca i32, align 4
  store ptr %node, ptr %node.addr, align 8
    #dbg_declare(ptr %node.addr, !21, !DIExpression(), !22)
    #dbg_declare(ptr %hash, !23, !DIExpression(), !24)
  store i32 17, ptr %hash, align 4, !dbg !24
  br label %for.cond, !dbg !25

for.cond:                                         ; preds = %for.inc, %entry
  %0 = load ptr, ptr %node.addr, align 8, !dbg !26
  %tobool = icmp ne ptr %0, null, !dbg !29
  br i1 %tobool, label %for.body, label %for.end, !dbg !29

for.body:                                         ; preds = %for.cond
  %1 = load i32, ptr %hash, align 4, !dbg !30
  %mul = mul i32 %1, 31, !dbg !31
  %2 = load ptr, ptr %node.addr, align 8, !dbg !32
  %value = getelementptr inbounds nuw %struct.node, ptr %2, i32 0, i32 1, !dbg !33
  %3 = load i32, ptr %value, align 8, !dbg !33
  %div = udiv i32 %3, 7, !dbg !34
  %add = add i32 %mul, %div, !dbg !35
  store i32 %add, ptr %hash, align 4, !dbg !36
  br label %for.inc, !dbg !37

for.inc:                                          ; preds = %for.body
  %4 = load ptr, ptr %node.addr, align 8, !dbg !38
  %next = getelementptr inbounds nuw %struct.node, ptr %4, i32 0, i32 0, !dbg !39
  %5 = load ptr, ptr %next, align 8, !dbg !39
  store ptr %5, ptr %node.addr, align 8, !dbg !40
  br label %for.cond, !dbg !41, !llvm.loop !42

for.end:                                          ; preds = %for.cond
  %6 = load i32, ptr %hash, align 4, !dbg !45
  ret i32 %6, !dbg !46
}

attributes #0 = { noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "list.c", directory: ".", checksumkind: CSK_MD5, checksum: "ff5a0e02c32c6e1dfc83d0d40505aecb")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 7, !"frame-pointer", i32 2}
!9 = distinct !DISubprogram(name: "digest", scope: !1, file: !1, line: 7, type: !10, scopeLine: 7, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !20)
!10 = !DISubroutineType(types: !11)
!11 = !{!12, !13}
!12 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!13 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !14, size: 64)
!14 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !15)
!15 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "node", file: !1, line: 2, size: 128, elements: !16)
!16 = !{!17, !19}
!17 = !DIDerivedType(tag: DW_TAG_member, name: "next", scope: !15, file: !1, line: 3, baseType: !18, size: 64)
!18 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !15, size: 64)
!19 = !DIDerivedType(tag: DW_TAG_member, name: "value", scope: !15, file: !1, line: 4, baseType: !12, size: 32, offset: 64)
!20 = !{}
!21 = !DILocalVariable(name: "node", arg: 1, scope: !9, file: !1, line: 7, type: !13)
!22 = !DILocation(line: 7, column: 36, scope: !9)
!23 = !DILocalVariable(name: "hash", scope: !9, file: !1, line: 8, type: !12)
!24 = !DILocation(line: 8, column: 12, scope: !9)
!25 = !DILocation(line: 9, column: 3, scope: !9)
!26 = !DILocation(line: 9, column: 10, scope: !27)
!27 = distinct !DILexicalBlock(scope: !28, file: !1, line: 9, column: 3)
!28 = distinct !DILexicalBlock(scope: !9, file: !1, line: 9, column: 3)
!29 = !DILocation(line: 9, column: 3, scope: !28)
!30 = !DILocation(line: 10, column: 12, scope: !27)
!31 = !DILocation(line: 10, column: 17, scope: !27)
!32 = !DILocation(line: 10, column: 24, scope: !27)
!33 = !DILocation(line: 10, column: 30, scope: !27)
!34 = !DILocation(line: 10, column: 36, scope: !27)
!35 = !DILocation(line: 10, column: 22, scope: !27)
!36 = !DILocation(line: 10, column: 10, scope: !27)
!37 = !DILocation(line: 10, column: 5, scope: !27)
!38 = !DILocation(line: 9, column: 23, scope: !27)
!39 = !DILocation(line: 9, column: 29, scope: !27)
!40 = !DILocation(line: 9, column: 21, scope: !27)
!41 = !DILocation(line: 9, column: 3, scope: !27)
!42 = distinct !{!42, !29, !43, !44}
!43 = !DILocation(line: 10, column: 38, scope: !28)
!44 = !{!"llvm.loop.mustprogress"}
!45 = !DILocation(line: 11, column: 10, scope: !9)
!46 = !DILocation(line: 11, column: 3, scope: !9)
