; ModuleID = 'wc.c'
source_filename = "wc.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: noinline nounwind optnone uwtable
define dso_local i32 @count_lines(ptr noundef %text, i64 noundef %length, ptr noundef %totals) #0 !dbg !9 {
entry:
  %text.addr = alloca ptr, align 8
  %length.addr = alloca i64, align 8
  %totals.addr = alloca ptr, align 8
  %lines = alloca i32, align 4
  %words = alloca i32, align 4
  %letters = alloca i32, align 4
  %inside = alloca i32, align 4
  %i = alloca i64, align 8
  store ptr %text, ptr %text.addr, align 8
    #dbg_declare(ptr %text.addr, !19, !DIExpression(), !20)
  store i64 %length, ptr %length.addr, align 8
    #dbg_declare(ptr %length.addr, !21, !DIExpression(), !22)
  store ptr %totals, ptr %totals.addr, align 8
    #dbg_declare(ptr %totals.addr, !23, !DIExpression(), !24)
    #dbg_declare(ptr %lines, !25, !DIExpression(), !26)
  store i32 0, ptr %lines, align 4, !dbg !26
    #dbg_declare(ptr %words, !27, !DIExpression(), !28)
  store i32 0, ptr %words, align 4, !dbg !28
    #dbg_declare(ptr %letters, !29, !DIExpression(), !30)
  store i32 0, ptr %letters, align 4, !dbg !30
    #dbg_declare(ptr %inside, !31, !DIExpression(), !32)
  store i32 0, ptr %inside, align 4, !dbg !32
    #dbg_declare(ptr %i, !33, !DIExpression(), !35)
  store i64 0, ptr %i, align 8, !dbg !35
  br label %for.cond, !dbg !36

for.cond:                                         ; preds = %for.inc, %entry
  %0 = load i64, ptr %i, align 8, !dbg !37
  %1 = load i64, ptr %length.addr, align 8, !dbg !39
  %cmp = icmp slt i64 %0, %1, !dbg !40
  br i1 %cmp, label %for.body, label %for.end, !dbg !41

for.body:                                         ; preds = %for.cond
  %2 = load ptr, ptr %text.addr, align 8, !dbg !42
  %3 = load i64, ptr %i, align 8, !dbg !45
  %arrayidx = getelementptr inbounds i8, ptr %2, i64 %3, !dbg !42
  %4 = load i8, ptr %arrayidx, align 1, !dbg !42
  %conv = zext i8 %4 to i32, !dbg !42
  %cmp1 = icmp eq i32 %conv, 10, !dbg !46
  br i1 %cmp1, label %if.then, label %if.end, !dbg !46

if.then:                                          ; preds = %for.body
  %5 = load i32, ptr %lines, align 4, !dbg !47
  %inc = add nsw i32 %5, 1, !dbg !47
  store i32 %inc, ptr %lines, align 4, !dbg !47
  br label %if.end, !dbg !48

if.end:                                           ; preds = %if.then, %for.body
  %6 = load ptr, ptr %text.addr, align 8, !dbg !49
  %7 = load i64, ptr %i, align 8, !dbg !51
  %arrayidx3 = getelementptr inbounds i8, ptr %6, i64 %7, !dbg !49
  %8 = load i8, ptr %arrayidx3, align 1, !dbg !49
  %conv4 = zext i8 %8 to i32, !dbg !49
  %cmp5 = icmp sle i32 %conv4, 32, !dbg !52
  br i1 %cmp5, label %if.then7, label %if.else, !dbg !52

if.then7:                                         ; preds = %if.end
  store i32 0, ptr %inside, align 4, !dbg !53
  br label %if.end9, !dbg !55

if.else:                                          ; preds = %if.end
  %9 = load i32, ptr %inside, align 4, !dbg !56
  %tobool = icmp ne i32 %9, 0, !dbg !58
  %lnot = xor i1 %tobool, true, !dbg !58
  %lnot.ext = zext i1 %lnot to i32, !dbg !58
  %10 = load i32, ptr %words, align 4, !dbg !59
  %add = add nsw i32 %10, %lnot.ext, !dbg !59
  store i32 %add, ptr %words, align 4, !dbg !59
  store i32 1, ptr %inside, align 4, !dbg !60
  %11 = load i32, ptr %letters, align 4, !dbg !61
  %inc8 = add nsw i32 %11, 1, !dbg !61
  store i32 %inc8, ptr %letters, align 4, !dbg !61
  br label %if.end9

if.end9:                                          ; preds = %if.else, %if.then7
  br label %for.inc, !dbg !62

for.inc:                                          ; preds = %if.end9
  %12 = load i64, ptr %i, align 8, !dbg !63
  %inc10 = add nsw i64 %12, 1, !dbg !63
  store i64 %inc10, ptr %i, align 8, !dbg !63
  br label %for.cond, !dbg !64, !llvm.loop !65

for.end:                                          ; preds = %for.cond
  %13 = load i32, ptr %words, align 4, !dbg !68
  %14 = load ptr, ptr %totals.addr, align 8, !dbg !69
  %arrayidx11 = getelementptr inbounds i32, ptr %14, i64 0, !dbg !69
  store i32 %13, ptr %arrayidx11, align 4, !dbg !70
  %15 = load i32, ptr %letters, align 4, !dbg !71
  %16 = load ptr, ptr %totals.addr, align 8, !dbg !72
  %arrayidx12 = getelementptr inbounds i32, ptr %16, i64 1, !dbg !72
  store i32 %15, ptr %arrayidx12, align 4, !dbg !73
  %17 = load i32, ptr %lines, align 4, !dbg !74
  ret i32 %17, !dbg !75
}

attributes #0 = { noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "wc.c", directory: ".", checksumkind: CSK_MD5, checksum: "7237e523b81e35d08992a0a53ba6d654")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 7, !"frame-pointer", i32 2}
!9 = distinct !DISubprogram(name: "count_lines", scope: !1, file: !1, line: 1, type: !10, scopeLine: 1, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !18)
!10 = !DISubroutineType(types: !11)
!11 = !{!12, !13, !16, !17}
!12 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!13 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !14, size: 64)
!14 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !15)
!15 = !DIBasicType(name: "unsigned char", size: 8, encoding: DW_ATE_unsigned_char)
!16 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!17 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !12, size: 64)
!18 = !{}
!19 = !DILocalVariable(name: "text", arg: 1, scope: !9, file: !1, line: 1, type: !13)
!20 = !DILocation(line: 1, column: 38, scope: !9)
!21 = !DILocalVariable(name: "length", arg: 2, scope: !9, file: !1, line: 1, type: !16)
!22 = !DILocation(line: 1, column: 49, scope: !9)
!23 = !DILocalVariable(name: "totals", arg: 3, scope: !9, file: !1, line: 1, type: !17)
!24 = !DILocation(line: 1, column: 62, scope: !9)
!25 = !DILocalVariable(name: "lines", scope: !9, file: !1, line: 2, type: !12)
!26 = !DILocation(line: 2, column: 7, scope: !9)
!27 = !DILocalVariable(name: "words", scope: !9, file: !1, line: 2, type: !12)
!28 = !DILocation(line: 2, column: 18, scope: !9)
!29 = !DILocalVariable(name: "letters", scope: !9, file: !1, line: 2, type: !12)
!30 = !DILocation(line: 2, column: 29, scope: !9)
!31 = !DILocalVariable(name: "inside", scope: !9, file: !1, line: 2, type: !12)
!32 = !DILocation(line: 2, column: 42, scope: !9)
!33 = !DILocalVariable(name: "i", scope: !34, file: !1, line: 3, type: !16)
!34 = distinct !DILexicalBlock(scope: !9, file: !1, line: 3, column: 3)
!35 = !DILocation(line: 3, column: 13, scope: !34)
!36 = !DILocation(line: 3, column: 8, scope: !34)
!37 = !DILocation(line: 3, column: 20, scope: !38)
!38 = distinct !DILexicalBlock(scope: !34, file: !1, line: 3, column: 3)
!39 = !DILocation(line: 3, column: 24, scope: !38)
!40 = !DILocation(line: 3, column: 22, scope: !38)
!41 = !DILocation(line: 3, column: 3, scope: !34)
!42 = !DILocation(line: 4, column: 9, scope: !43)
!43 = distinct !DILexicalBlock(scope: !44, file: !1, line: 4, column: 9)
!44 = distinct !DILexicalBlock(scope: !38, file: !1, line: 3, column: 37)
!45 = !DILocation(line: 4, column: 14, scope: !43)
!46 = !DILocation(line: 4, column: 17, scope: !43)
!47 = !DILocation(line: 4, column: 31, scope: !43)
!48 = !DILocation(line: 4, column: 26, scope: !43)
!49 = !DILocation(line: 5, column: 9, scope: !50)
!50 = distinct !DILexicalBlock(scope: !44, file: !1, line: 5, column: 9)
!51 = !DILocation(line: 5, column: 14, scope: !50)
!52 = !DILocation(line: 5, column: 17, scope: !50)
!53 = !DILocation(line: 6, column: 14, scope: !54)
!54 = distinct !DILexicalBlock(scope: !50, file: !1, line: 5, column: 25)
!55 = !DILocation(line: 7, column: 5, scope: !54)
!56 = !DILocation(line: 8, column: 17, scope: !57)
!57 = distinct !DILexicalBlock(scope: !50, file: !1, line: 7, column: 12)
!58 = !DILocation(line: 8, column: 16, scope: !57)
!59 = !DILocation(line: 8, column: 13, scope: !57)
!60 = !DILocation(line: 9, column: 14, scope: !57)
!61 = !DILocation(line: 10, column: 14, scope: !57)
!62 = !DILocation(line: 12, column: 3, scope: !44)
!63 = !DILocation(line: 3, column: 33, scope: !38)
!64 = !DILocation(line: 3, column: 3, scope: !38)
!65 = distinct !{!65, !41, !66, !67}
!66 = !DILocation(line: 12, column: 3, scope: !34)
!67 = !{!"llvm.loop.mustprogress"}
!68 = !DILocation(line: 13, column: 15, scope: !9)
!69 = !DILocation(line: 13, column: 3, scope: !9)
!70 = !DILocation(line: 13, column: 13, scope: !9)
!71 = !DILocation(line: 14, column: 15, scope: !9)
!72 = !DILocation(line: 14, column: 3, scope: !9)
!73 = !DILocation(line: 14, column: 13, scope: !9)
!74 = !DILocation(line: 15, column: 10, scope: !9)
!75 = !DILocation(line: 15, column: 3, scope: !9)
