; ModuleID = 'modes.c'
source_filename = "modes.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: noinline nounwind optnone uwtable
define dso_local i32 @blend(i32 noundef %a, i32 noundef %b, i32 noundef %weight) #0 !dbg !16 {
entry:
  %a.addr = alloca i32, align 4
  %b.addr = alloca i32, align 4
  %weight.addr = alloca i32, align 4
  store i32 %a, ptr %a.addr, align 4
    #dbg_declare(ptr %a.addr, !21, !DIExpression(), !22)
  store i32 %b, ptr %b.addr, align 4
    #dbg_declare(ptr %b.addr, !23, !DIExpression(), !24)
  store i32 %weight, ptr %weight.addr, align 4
    #dbg_declare(ptr %weight.addr, !25, !DIExpression(), !26)
  %0 = load i32, ptr %a.addr, align 4, !dbg !27
  %1 = load i32, ptr %weight.addr, align 4, !dbg !28
  %call = call i32 @apply(i32 noundef 1, i32 noundef %0, i32 noundef %1), !dbg !29
  %2 = load i32, ptr %b.addr, align 4, !dbg !30
  %3 = load i32, ptr %weight.addr, align 4, !dbg !31
  %sub = sub nsw i32 256, %3, !dbg !32
  %call1 = call i32 @apply(i32 noundef 1, i32 noundef %2, i32 noundef %sub), !dbg !33
  %call2 = call i32 @apply(i32 noundef 0, i32 noundef %call, i32 noundef %call1), !dbg !34
  ret i32 %call2, !dbg !35
}

; Function Attrs: noinline nounwind optnone uwtable
define internal i32 @apply(i32 noundef %mode, i32 noundef %x, i32 noundef %y) #0 !dbg !36 {
entry:
  %retval = alloca i32, align 4
  %mode.addr = alloca i32, align 4
  %x.addr = alloca i32, align 4
  %y.addr = alloca i32, align 4
  store i32 %mode, ptr %mode.addr, align 4
    #dbg_declare(ptr %mode.addr, !39, !DIExpression(), !40)
  store i32 %x, ptr %x.addr, align 4
    #dbg_declare(ptr %x.addr, !41, !DIExpression(), !42)
  store i32 %y, ptr %y.addr, align 4
    #dbg_declare(ptr %y.addr, !43, !DIExpression(), !44)
  %0 = load i32, ptr %mode.addr, align 4, !dbg !45
  %cmp = icmp eq i32 %0, 0, !dbg !47
  br i1 %cmp, label %if.then, label %if.end, !dbg !47

if.then:                                          ; preds = %entry
  %1 = load i32, ptr %x.addr, align 4, !dbg !48
  %2 = load i32, ptr %y.addr, align 4, !dbg !49
  %add = add nsw i32 %1, %2, !dbg !50
  store i32 %add, ptr %retval, align 4, !dbg !51
  br label %return, !dbg !51

if.end:                                           ; preds = %entry
  %3 = load i32, ptr %mode.addr, align 4, !dbg !52
  %cmp1 = icmp eq i32 %3, 1, !dbg !54
  br i1 %cmp1, label %if.then2, label %if.end3, !dbg !54

if.then2:                                         ; preds = %if.end
  %4 = load i32, ptr %x.addr, align 4, !dbg !55
  %5 = load i32, ptr %y.addr, align 4, !dbg !56
  %mul = mul nsw i32 %4, %5, !dbg !57
  %div = sdiv i32 %mul, 256, !dbg !58
  store i32 %div, ptr %retval, align 4, !dbg !59
  br label %return, !dbg !59

if.end3:                                          ; preds = %if.end
  %6 = load i32, ptr %x.addr, align 4, !dbg !60
  %7 = load i32, ptr %y.addr, align 4, !dbg !61
  %cmp4 = icmp slt i32 %6, %7, !dbg !62
  br i1 %cmp4, label %cond.true, label %cond.false, !dbg !60

cond.true:                                        ; preds = %if.end3
  %8 = load i32, ptr %x.addr, align 4, !dbg !63
  br label %cond.end, !dbg !60

cond.false:                                       ; preds = %if.end3
  %9 = load i32, ptr %y.addr, align 4, !dbg !64
  br label %cond.end, !dbg !60

cond.end:                                         ; preds = %cond.false, %cond.true
  %cond = phi i32 [ %8, %cond.true ], [ %9, %cond.false ], !dbg !60
  store i32 %cond, ptr %retval, align 4, !dbg !65
  br label %return, !dbg !65

return:                                           ; preds = %cond.end, %if.then2, %if.then
  %10 = load i32, ptr %retval, align 4, !dbg !66
  ret i32 %10, !dbg !66
}

attributes #0 = { noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!9, !10, !11, !12, !13, !14, !15}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, enums: !2, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "modes.c", directory: ".", checksumkind: CSK_MD5, checksum: "4b9bd1716cad908a9c35a35522d93d2a")
!2 = !{!3}
!3 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "mode", file: !1, line: 1, baseType: !4, size: 32, elements: !5)
!4 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!5 = !{!6, !7, !8}
!6 = !DIEnumerator(name: "ADD", value: 0)
!7 = !DIEnumerator(name: "SCALE", value: 1)
!8 = !DIEnumerator(name: "CLAMP", value: 2)
!9 = !{i32 7, !"Dwarf Version", i32 5}
!10 = !{i32 2, !"Debug Info Version", i32 3}
!11 = !{i32 1, !"wchar_size", i32 4}
!12 = !{i32 8, !"PIC Level", i32 2}
!13 = !{i32 7, !"PIE Level", i32 2}
!14 = !{i32 7, !"uwtable", i32 2}
!15 = !{i32 7, !"frame-pointer", i32 2}
!16 = distinct !DISubprogram(name: "blend", scope: !1, file: !1, line: 9, type: !17, scopeLine: 9, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !20)
!17 = !DISubroutineType(types: !18)
!18 = !{!19, !19, !19, !19}
!19 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!20 = !{}
!21 = !DILocalVariable(name: "a", arg: 1, scope: !16, file: !1, line: 9, type: !19)
!22 = !DILocation(line: 9, column: 15, scope: !16)
!23 = !DILocalVariable(name: "b", arg: 2, scope: !16, file: !1, line: 9, type: !19)
!24 = !DILocation(line: 9, column: 22, scope: !16)
!25 = !DILocalVariable(name: "weight", arg: 3, scope: !16, file: !1, line: 9, type: !19)
!26 = !DILocation(line: 9, column: 29, scope: !16)
!27 = !DILocation(line: 10, column: 34, scope: !16)
!28 = !DILocation(line: 10, column: 37, scope: !16)
!29 = !DILocation(line: 10, column: 21, scope: !16)
!30 = !DILocation(line: 10, column: 59, scope: !16)
!31 = !DILocation(line: 10, column: 68, scope: !16)
!32 = !DILocation(line: 10, column: 66, scope: !16)
!33 = !DILocation(line: 10, column: 46, scope: !16)
!34 = !DILocation(line: 10, column: 10, scope: !16)
!35 = !DILocation(line: 10, column: 3, scope: !16)
!36 = distinct !DISubprogram(name: "apply", scope: !1, file: !1, line: 3, type: !37, scopeLine: 3, flags: DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition, unit: !0, retainedNodes: !20)
!37 = !DISubroutineType(types: !38)
!38 = !{!19, !3, !19, !19}
!39 = !DILocalVariable(name: "mode", arg: 1, scope: !36, file: !1, line: 3, type: !3)
!40 = !DILocation(line: 3, column: 28, scope: !36)
!41 = !DILocalVariable(name: "x", arg: 2, scope: !36, file: !1, line: 3, type: !19)
!42 = !DILocation(line: 3, column: 38, scope: !36)
!43 = !DILocalVariable(name: "y", arg: 3, scope: !36, file: !1, line: 3, type: !19)
!44 = !DILocation(line: 3, column: 45, scope: !36)
!45 = !DILocation(line: 4, column: 7, scope: !46)
!46 = distinct !DILexicalBlock(scope: !36, file: !1, line: 4, column: 7)
!47 = !DILocation(line: 4, column: 12, scope: !46)
!48 = !DILocation(line: 4, column: 27, scope: !46)
!49 = !DILocation(line: 4, column: 31, scope: !46)
!50 = !DILocation(line: 4, column: 29, scope: !46)
!51 = !DILocation(line: 4, column: 20, scope: !46)
!52 = !DILocation(line: 5, column: 7, scope: !53)
!53 = distinct !DILexicalBlock(scope: !36, file: !1, line: 5, column: 7)
!54 = !DILocation(line: 5, column: 12, scope: !53)
!55 = !DILocation(line: 5, column: 29, scope: !53)
!56 = !DILocation(line: 5, column: 33, scope: !53)
!57 = !DILocation(line: 5, column: 31, scope: !53)
!58 = !DILocation(line: 5, column: 35, scope: !53)
!59 = !DILocation(line: 5, column: 22, scope: !53)
!60 = !DILocation(line: 6, column: 10, scope: !36)
!61 = !DILocation(line: 6, column: 14, scope: !36)
!62 = !DILocation(line: 6, column: 12, scope: !36)
!63 = !DILocation(line: 6, column: 18, scope: !36)
!64 = !DILocation(line: 6, column: 22, scope: !36)
!65 = !DILocation(line: 6, column: 3, scope: !36)
!66 = !DILocation(line: 7, column: 1, scope: !36)
