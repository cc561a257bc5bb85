; ModuleID = 'tidy.c'
source_filename = "tidy.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: noinline nounwind optnone uwtable
define dso_local void @scale(ptr noalias noundef %out, ptr noundef %in, i32 noundef %n, i32 noundef %a, i32 noundef %b) #0 !dbg !9 {
entry:
  %out.addr = alloca ptr, align 8
  %in.addr = alloca ptr, align 8
  %n.addr = alloca i32, align 4
  %a.addr = alloca i32, align 4
  %b.addr = alloca i32, align 4
  %i = alloca i32, align 4
  %unused = alloca i32, align 4
  %v = alloca i32, align 4
  store ptr %out, ptr %out.addr, align 8
    #dbg_declare(ptr %out.addr, !18, !DIExpression(), !19)
  store ptr %in, ptr %in.addr, align 8
    #dbg_declare(ptr %in.addr, !20, !DIExpression(), !21)
  store i32 %n, ptr %n.addr, align 4
    #dbg_declare(ptr %n.addr, !22, !DIExpression(), !23)
  store i32 %a, ptr %a.addr, align 4
    #dbg_declare(ptr %a.addr, !24, !DIExpression(), !25)
  store i32 %b, ptr %b.addr, align 4
    #dbg_declare(ptr %b.addr, !26, !DIExpression(), !27)
    #dbg_declare(ptr %i, !28, !DIExpression(), !30)
  store i32 0, ptr %i, align 4, !dbg !30
  br label %for.cond, !dbg !31

for.cond:                                         ; preds = %for.inc, %entry
  %0 = load i32, ptr %i, align 4, !dbg !32
  %1 = load i32, ptr %n.addr, align 4, !dbg !34
  %cmp = icmp slt i32 %0, %1, !dbg !35
  br i1 %cmp, label %for.body, label %for.end, !dbg !36

for.body:                                         ; preds = %for.cond
    #dbg_declare(ptr %unused, !37, !DIExpression(), !39)
  %2 = load ptr, ptr %in.addr, align 8, !dbg !40
  %3 = load i32, ptr %i, align 4, !dbg !41
  %idxprom = sext i32 %3 to i64, !dbg !40
  %arrayidx = getelementptr inbounds i32, ptr %2, i64 %idxprom, !dbg !40
  %4 = load i32, ptr %arrayidx, align 4, !dbg !40
  %5 = load i32, ptr %a.addr, align 4, !dbg !42
  %sub = sub nsw i32 %4, %5, !dbg !43
  store i32 %sub, ptr %unused, align 4, !dbg !39
    #dbg_declare(ptr %v, !44, !DIExpression(), !45)
  %6 = load ptr, ptr %in.addr, align 8, !dbg !46
  %7 = load i32, ptr %i, align 4, !dbg !47
  %idxprom1 = sext i32 %7 to i64, !dbg !46
  %arrayidx2 = getelementptr inbounds i32, ptr %6, i64 %idxprom1, !dbg !46
  %8 = load i32, ptr %arrayidx2, align 4, !dbg !46
  %mul = mul nsw i32 %8, 8, !dbg !48
  %9 = load i32, ptr %a.addr, align 4, !dbg !49
  %10 = load i32, ptr %b.addr, align 4, !dbg !50
  %mul3 = mul nsw i32 %9, %10, !dbg !51
  %add = add nsw i32 %mul3, 0, !dbg !52
  %add4 = add nsw i32 %mul, %add, !dbg !53
  store i32 %add4, ptr %v, align 4, !dbg !45
  %11 = load i32, ptr %v, align 4, !dbg !54
  %cmp5 = icmp slt i32 %11, 0, !dbg !56
  br i1 %cmp5, label %if.then, label %if.end, !dbg !56

if.then:                                          ; preds = %for.body
  store i32 0, ptr %v, align 4, !dbg !57
  br label %if.end, !dbg !58

if.end:                                           ; preds = %if.then, %for.body
  %12 = load i32, ptr %v, align 4, !dbg !59
  %13 = load ptr, ptr %in.addr, align 8, !dbg !60
  %14 = load i32, ptr %i, align 4, !dbg !61
  %idxprom6 = sext i32 %14 to i64, !dbg !60
  %arrayidx7 = getelementptr inbounds i32, ptr %13, i64 %idxprom6, !dbg !60
  %15 = load i32, ptr %arrayidx7, align 4, !dbg !60
  %add8 = add nsw i32 %12, %15, !dbg !62
  %16 = load ptr, ptr %out.addr, align 8, !dbg !63
  %17 = load i32, ptr %i, align 4, !dbg !64
  %idxprom9 = sext i32 %17 to i64, !dbg !63
  %arrayidx10 = getelementptr inbounds i32, ptr %16, i64 %idxprom9, !dbg !63
  store i32 %add8, ptr %arrayidx10, align 4, !dbg !65
  br label %for.inc, !dbg !66

for.inc:                                          ; preds = %if.end
  %18 = load i32, ptr %i, align 4, !dbg !67
  %inc = add nsw i32 %18, 1, !dbg !67
  store i32 %inc, ptr %i, align 4, !dbg !67
  br label %for.cond, !dbg !68, !llvm.loop !69

for.end:                                          ; preds = %for.cond
  ret void, !dbg !72
}

attributes #0 = { noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "tidy.c", directory: ".", checksumkind: CSK_MD5, checksum: "425ec302c2a9372b9169600732f3288d")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 7, !"frame-pointer", i32 2}
!9 = distinct !DISubprogram(name: "scale", scope: !1, file: !1, line: 2, type: !10, scopeLine: 2, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !17)
!10 = !DISubroutineType(types: !11)
!11 = !{null, !12, !15, !14, !14, !14}
!12 = !DIDerivedType(tag: DW_TAG_restrict_type, baseType: !13)
!13 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !14, size: 64)
!14 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!15 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !16, size: 64)
!16 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !14)
!17 = !{}
!18 = !DILocalVariable(name: "out", arg: 1, scope: !9, file: !1, line: 2, type: !12)
!19 = !DILocation(line: 2, column: 26, scope: !9)
!20 = !DILocalVariable(name: "in", arg: 2, scope: !9, file: !1, line: 2, type: !15)
!21 = !DILocation(line: 2, column: 42, scope: !9)
!22 = !DILocalVariable(name: "n", arg: 3, scope: !9, file: !1, line: 2, type: !14)
!23 = !DILocation(line: 2, column: 50, scope: !9)
!24 = !DILocalVariable(name: "a", arg: 4, scope: !9, file: !1, line: 2, type: !14)
!25 = !DILocation(line: 2, column: 57, scope: !9)
!26 = !DILocalVariable(name: "b", arg: 5, scope: !9, file: !1, line: 2, type: !14)
!27 = !DILocation(line: 2, column: 64, scope: !9)
!28 = !DILocalVariable(name: "i", scope: !29, file: !1, line: 3, type: !14)
!29 = distinct !DILexicalBlock(scope: !9, file: !1, line: 3, column: 3)
!30 = !DILocation(line: 3, column: 12, scope: !29)
!31 = !DILocation(line: 3, column: 8, scope: !29)
!32 = !DILocation(line: 3, column: 19, scope: !33)
!33 = distinct !DILexicalBlock(scope: !29, file: !1, line: 3, column: 3)
!34 = !DILocation(line: 3, column: 23, scope: !33)
!35 = !DILocation(line: 3, column: 21, scope: !33)
!36 = !DILocation(line: 3, column: 3, scope: !29)
!37 = !DILocalVariable(name: "unused", scope: !38, file: !1, line: 4, type: !14)
!38 = distinct !DILexicalBlock(scope: !33, file: !1, line: 3, column: 31)
!39 = !DILocation(line: 4, column: 9, scope: !38)
!40 = !DILocation(line: 4, column: 18, scope: !38)
!41 = !DILocation(line: 4, column: 21, scope: !38)
!42 = !DILocation(line: 4, column: 26, scope: !38)
!43 = !DILocation(line: 4, column: 24, scope: !38)
!44 = !DILocalVariable(name: "v", scope: !38, file: !1, line: 5, type: !14)
!45 = !DILocation(line: 5, column: 9, scope: !38)
!46 = !DILocation(line: 5, column: 13, scope: !38)
!47 = !DILocation(line: 5, column: 16, scope: !38)
!48 = !DILocation(line: 5, column: 19, scope: !38)
!49 = !DILocation(line: 5, column: 26, scope: !38)
!50 = !DILocation(line: 5, column: 30, scope: !38)
!51 = !DILocation(line: 5, column: 28, scope: !38)
!52 = !DILocation(line: 5, column: 32, scope: !38)
!53 = !DILocation(line: 5, column: 23, scope: !38)
!54 = !DILocation(line: 6, column: 9, scope: !55)
!55 = distinct !DILexicalBlock(scope: !38, file: !1, line: 6, column: 9)
!56 = !DILocation(line: 6, column: 11, scope: !55)
!57 = !DILocation(line: 6, column: 18, scope: !55)
!58 = !DILocation(line: 6, column: 16, scope: !55)
!59 = !DILocation(line: 7, column: 14, scope: !38)
!60 = !DILocation(line: 7, column: 18, scope: !38)
!61 = !DILocation(line: 7, column: 21, scope: !38)
!62 = !DILocation(line: 7, column: 16, scope: !38)
!63 = !DILocation(line: 7, column: 5, scope: !38)
!64 = !DILocation(line: 7, column: 9, scope: !38)
!65 = !DILocation(line: 7, column: 12, scope: !38)
!66 = !DILocation(line: 8, column: 3, scope: !38)
!67 = !DILocation(line: 3, column: 27, scope: !33)
!68 = !DILocation(line: 3, column: 3, scope: !33)
!69 = distinct !{!69, !36, !70, !71}
!70 = !DILocation(line: 8, column: 3, scope: !29)
!71 = !{!"llvm.loop.mustprogress"}
!72 = !DILocation(line: 9, column: 1, scope: !9)
