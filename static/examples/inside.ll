; ModuleID = 'inside.c'
source_filename = "inside.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: noinline nounwind optnone uwtable
define dso_local void @inside(i32 noundef %x, i32 noundef %y, ptr noundef %hits, ptr noundef %limit) #0 !dbg !9 {
entry:
  %x.addr = alloca i32, align 4
  %y.addr = alloca i32, align 4
  %hits.addr = alloca ptr, align 8
  %limit.addr = alloca ptr, align 8
  store i32 %x, ptr %x.addr, align 4
    #dbg_declare(ptr %x.addr, !17, !DIExpression(), !18)
  store i32 %y, ptr %y.addr, align 4
    #dbg_declare(ptr %y.addr, !19, !DIExpression(), !20)
  store ptr %hits, ptr %hits.addr, align 8
    #dbg_declare(ptr %hits.addr, !21, !DIExpression(), !22)
  store ptr %limit, ptr %limit.addr, align 8
    #dbg_declare(ptr %limit.addr, !23, !DIExpression(), !24)
  %0 = load i32, ptr %x.addr, align 4, !dbg !25
  %cmp = icmp sge i32 %0, 0, !dbg !27
  br i1 %cmp, label %land.lhs.true, label %if.end, !dbg !28

land.lhs.true:                                    ; preds = %entry
  %1 = load i32, ptr %x.addr, align 4, !dbg !29
  %cmp1 = icmp slt i32 %1, 640, !dbg !30
  br i1 %cmp1, label %land.lhs.true2, label %if.end, !dbg !31

land.lhs.true2:                                   ; preds = %land.lhs.true
  %2 = load i32, ptr %y.addr, align 4, !dbg !32
  %cmp3 = icmp sge i32 %2, 0, !dbg !33
  br i1 %cmp3, label %land.lhs.true4, label %if.end, !dbg !34

land.lhs.true4:                                   ; preds = %land.lhs.true2
  %3 = load i32, ptr %y.addr, align 4, !dbg !35
  %cmp5 = icmp slt i32 %3, 480, !dbg !36
  br i1 %cmp5, label %if.then, label %if.end, !dbg !34

if.then:                                          ; preds = %land.lhs.true4
  %4 = load ptr, ptr %hits.addr, align 8, !dbg !37
  %5 = load i32, ptr %4, align 4, !dbg !38
  %inc = add nsw i32 %5, 1, !dbg !38
  store i32 %inc, ptr %4, align 4, !dbg !38
  br label %if.end, !dbg !38

if.end:                                           ; preds = %if.then, %land.lhs.true4, %land.lhs.true2, %land.lhs.true, %entry
  %6 = load ptr, ptr %limit.addr, align 8, !dbg !39
  %tobool = icmp ne ptr %6, null, !dbg !39
  br i1 %tobool, label %land.lhs.true6, label %if.end9, !dbg !41

land.lhs.true6:                                   ; preds = %if.end
  %7 = load ptr, ptr %limit.addr, align 8, !dbg !42
  %8 = load i32, ptr %7, align 4, !dbg !43
  %9 = load i32, ptr %x.addr, align 4, !dbg !44
  %cmp7 = icmp slt i32 %8, %9, !dbg !45
  br i1 %cmp7, label %if.then8, label %if.end9, !dbg !41

if.then8:                                         ; preds = %land.lhs.true6
  %10 = load ptr, ptr %hits.addr, align 8, !dbg !46
  store i32 0, ptr %10, align 4, !dbg !47
  br label %if.end9, !dbg !48

if.end9:                                          ; preds = %if.then8, %land.lhs.true6, %if.end
  ret void, !dbg !49
}

attributes #0 = { noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "inside.c", directory: ".", checksumkind: CSK_MD5, checksum: "c0c7ebd7e2061b2e462fe9f4292fcbe5")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 7, !"frame-pointer", i32 2}
!9 = distinct !DISubprogram(name: "inside", scope: !1, file: !1, line: 1, type: !10, scopeLine: 1, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !16)
!10 = !DISubroutineType(types: !11)
!11 = !{null, !12, !12, !13, !14}
!12 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!13 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !12, size: 64)
!14 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !15, size: 64)
!15 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !12)
!16 = !{}
!17 = !DILocalVariable(name: "x", arg: 1, scope: !9, file: !1, line: 1, type: !12)
!18 = !DILocation(line: 1, column: 17, scope: !9)
!19 = !DILocalVariable(name: "y", arg: 2, scope: !9, file: !1, line: 1, type: !12)
!20 = !DILocation(line: 1, column: 24, scope: !9)
!21 = !DILocalVariable(name: "hits", arg: 3, scope: !9, file: !1, line: 1, type: !13)
!22 = !DILocation(line: 1, column: 32, scope: !9)
!23 = !DILocalVariable(name: "limit", arg: 4, scope: !9, file: !1, line: 1, type: !14)
!24 = !DILocation(line: 1, column: 49, scope: !9)
!25 = !DILocation(line: 2, column: 7, scope: !26)
!26 = distinct !DILexicalBlock(scope: !9, file: !1, line: 2, column: 7)
!27 = !DILocation(line: 2, column: 9, scope: !26)
!28 = !DILocation(line: 2, column: 14, scope: !26)
!29 = !DILocation(line: 2, column: 17, scope: !26)
!30 = !DILocation(line: 2, column: 19, scope: !26)
!31 = !DILocation(line: 2, column: 25, scope: !26)
!32 = !DILocation(line: 2, column: 28, scope: !26)
!33 = !DILocation(line: 2, column: 30, scope: !26)
!34 = !DILocation(line: 2, column: 35, scope: !26)
!35 = !DILocation(line: 2, column: 38, scope: !26)
!36 = !DILocation(line: 2, column: 40, scope: !26)
!37 = !DILocation(line: 2, column: 50, scope: !26)
!38 = !DILocation(line: 2, column: 47, scope: !26)
!39 = !DILocation(line: 3, column: 7, scope: !40)
!40 = distinct !DILexicalBlock(scope: !9, file: !1, line: 3, column: 7)
!41 = !DILocation(line: 3, column: 13, scope: !40)
!42 = !DILocation(line: 3, column: 17, scope: !40)
!43 = !DILocation(line: 3, column: 16, scope: !40)
!44 = !DILocation(line: 3, column: 25, scope: !40)
!45 = !DILocation(line: 3, column: 23, scope: !40)
!46 = !DILocation(line: 3, column: 29, scope: !40)
!47 = !DILocation(line: 3, column: 34, scope: !40)
!48 = !DILocation(line: 3, column: 28, scope: !40)
!49 = !DILocation(line: 4, column: 1, scope: !9)
