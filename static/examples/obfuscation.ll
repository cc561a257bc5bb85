; ModuleID = 'obfuscation.c'
source_filename = "obfuscation.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: noinline nounwind optnone uwtable
define dso_local zeroext i8 @normalize(i8 noundef zeroext %x) #0 !dbg !9 {
entry:
  %x.addr = alloca i8, align 1
  store i8 %x, ptr %x.addr, align 1
    #dbg_declare(ptr %x.addr, !14, !DIExpression(), !15)
  br label %while.cond, !dbg !16

while.cond:                                       ; preds = %while.body, %entry
  %0 = load i8, ptr %x.addr, align 1, !dbg !17
  %conv = zext i8 %0 to i32, !dbg !17
  %cmp = icmp ne i32 %conv, 0, !dbg !18
  br i1 %cmp, label %land.rhs, label %land.end, !dbg !19

land.rhs:                                         ; preds = %while.cond
  %1 = load i8, ptr %x.addr, align 1, !dbg !20
  %conv2 = zext i8 %1 to i32, !dbg !20
  %cmp3 = icmp slt i32 %conv2, 128, !dbg !21
  br label %land.end

land.end:                                         ; preds = %land.rhs, %while.cond
  %2 = phi i1 [ false, %while.cond ], [ %cmp3, %land.rhs ], !dbg !22
  br i1 %2, label %while.body, label %while.end, !dbg !16

while.body:                                       ; preds = %land.end
  %3 = load i8, ptr %x.addr, align 1, !dbg !23
  %conv5 = zext i8 %3 to i32, !dbg !23
  %shl = shl i32 %conv5, 1, !dbg !23
  %conv6 = trunc i32 %shl to i8, !dbg !23
  store i8 %conv6, ptr %x.addr, align 1, !dbg !23
  call void @tick(), !dbg !25
  br label %while.cond, !dbg !16, !llvm.loop !26

while.end:                                        ; preds = %land.end
  %4 = load i8, ptr %x.addr, align 1, !dbg !29
  ret i8 %4, !dbg !30
}

declare void @tick() #1

attributes #0 = { noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "obfuscation.c", directory: ".", checksumkind: CSK_MD5, checksum: "d232e41fdd2bc9208dc7cbe39e2d3429")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 7, !"frame-pointer", i32 2}
!9 = distinct !DISubprogram(name: "normalize", scope: !1, file: !1, line: 4, type: !10, scopeLine: 4, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !13)
!10 = !DISubroutineType(types: !11)
!11 = !{!12, !12}
!12 = !DIBasicType(name: "unsigned char", size: 8, encoding: DW_ATE_unsigned_char)
!13 = !{}
!14 = !DILocalVariable(name: "x", arg: 1, scope: !9, file: !1, line: 4, type: !12)
!15 = !DILocation(line: 4, column: 39, scope: !9)
!16 = !DILocation(line: 5, column: 3, scope: !9)
!17 = !DILocation(line: 5, column: 10, scope: !9)
!18 = !DILocation(line: 5, column: 12, scope: !9)
!19 = !DILocation(line: 5, column: 17, scope: !9)
!20 = !DILocation(line: 5, column: 20, scope: !9)
!21 = !DILocation(line: 5, column: 22, scope: !9)
!22 = !DILocation(line: 0, scope: !9)
!23 = !DILocation(line: 6, column: 7, scope: !24)
!24 = distinct !DILexicalBlock(scope: !9, file: !1, line: 5, column: 29)
!25 = !DILocation(line: 7, column: 5, scope: !24)
!26 = distinct !{!26, !16, !27, !28}
!27 = !DILocation(line: 8, column: 3, scope: !9)
!28 = !{!"llvm.loop.mustprogress"}
!29 = !DILocation(line: 9, column: 10, scope: !9)
!30 = !DILocation(line: 9, column: 3, scope: !9)
