; ModuleID = 'emulator.c'
source_filename = "emulator.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.cpu = type { i64, i8, [4 x i32] }

@cpu = dso_local global %struct.cpu zeroinitializer, align 8, !dbg !0

; Function Attrs: noinline nounwind optnone uwtable
define dso_local void @add_and_step() #0 !dbg !25 {
entry:
  %sum = alloca i32, align 4
    #dbg_declare(ptr %sum, !29, !DIExpression(), !30)
  %0 = load i32, ptr getelementptr inbounds nuw (%struct.cpu, ptr @cpu, i32 0, i32 2), align 4, !dbg !31
  %1 = load i32, ptr getelementptr inbounds ([4 x i32], ptr getelementptr inbounds nuw (%struct.cpu, ptr @cpu, i32 0, i32 2), i64 0, i64 1), align 4, !dbg !32
  %add = add i32 %0, %1, !dbg !33
  store i32 %add, ptr %sum, align 4, !dbg !30
  %2 = load i32, ptr %sum, align 4, !dbg !34
  %3 = load i32, ptr getelementptr inbounds nuw (%struct.cpu, ptr @cpu, i32 0, i32 2), align 4, !dbg !35
  %cmp = icmp ult i32 %2, %3, !dbg !36
  %conv = zext i1 %cmp to i32, !dbg !36
  %conv1 = trunc i32 %conv to i8, !dbg !34
  store i8 %conv1, ptr getelementptr inbounds nuw (%struct.cpu, ptr @cpu, i32 0, i32 1), align 8, !dbg !37
  %4 = load i32, ptr %sum, align 4, !dbg !38
  store i32 %4, ptr getelementptr inbounds nuw (%struct.cpu, ptr @cpu, i32 0, i32 2), align 4, !dbg !39
  %5 = load i8, ptr getelementptr inbounds nuw (%struct.cpu, ptr @cpu, i32 0, i32 1), align 8, !dbg !40
  store i8 %5, ptr getelementptr inbounds (i8, ptr getelementptr inbounds ([4 x i32], ptr getelementptr inbounds nuw (%struct.cpu, ptr @cpu, i32 0, i32 2), i64 0, i64 2), i64 1), align 1, !dbg !41
  %6 = load i64, ptr @cpu, align 8, !dbg !42
  %add2 = add i64 %6, 4, !dbg !42
  store i64 %add2, ptr @cpu, align 8, !dbg !42
  ret void, !dbg !43
}

attributes #0 = { noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!18, !19, !20, !21, !22, !23, !24}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "cpu", scope: !2, file: !3, line: 6, type: !8, isLocal: false, isDefinition: true)
!2 = distinct !DICompileUnit(language: DW_LANG_C11, file: !3, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, retainedTypes: !4, globals: !7, splitDebugInlining: false, nameTableKind: None)
!3 = !DIFile(filename: "emulator.c", directory: ".", checksumkind: CSK_MD5, checksum: "4d08bdc3deb6bddebfc1c6176f6b7015")
!4 = !{!5}
!5 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !6, size: 64)
!6 = !DIBasicType(name: "unsigned char", size: 8, encoding: DW_ATE_unsigned_char)
!7 = !{!0}
!8 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "cpu", file: !3, line: 2, size: 256, elements: !9)
!9 = !{!10, !12, !13}
!10 = !DIDerivedType(tag: DW_TAG_member, name: "pc", scope: !8, file: !3, line: 3, baseType: !11, size: 64)
!11 = !DIBasicType(name: "unsigned long", size: 64, encoding: DW_ATE_unsigned)
!12 = !DIDerivedType(tag: DW_TAG_member, name: "carry", scope: !8, file: !3, line: 4, baseType: !6, size: 8, offset: 64)
!13 = !DIDerivedType(tag: DW_TAG_member, name: "regs", scope: !8, file: !3, line: 5, baseType: !14, size: 128, offset: 96)
!14 = !DICompositeType(tag: DW_TAG_array_type, baseType: !15, size: 128, elements: !16)
!15 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!16 = !{!17}
!17 = !DISubrange(count: 4)
!18 = !{i32 7, !"Dwarf Version", i32 5}
!19 = !{i32 2, !"Debug Info Version", i32 3}
!20 = !{i32 1, !"wchar_size", i32 4}
!21 = !{i32 8, !"PIC Level", i32 2}
!22 = !{i32 7, !"PIE Level", i32 2}
!23 = !{i32 7, !"uwtable", i32 2}
!24 = !{i32 7, !"frame-pointer", i32 2}
!25 = distinct !DISubprogram(name: "add_and_step", scope: !3, file: !3, line: 8, type: !26, scopeLine: 8, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !2, retainedNodes: !28)
!26 = !DISubroutineType(types: !27)
!27 = !{null}
!28 = !{}
!29 = !DILocalVariable(name: "sum", scope: !25, file: !3, line: 9, type: !15)
!30 = !DILocation(line: 9, column: 12, scope: !25)
!31 = !DILocation(line: 9, column: 18, scope: !25)
!32 = !DILocation(line: 9, column: 32, scope: !25)
!33 = !DILocation(line: 9, column: 30, scope: !25)
!34 = !DILocation(line: 10, column: 15, scope: !25)
!35 = !DILocation(line: 10, column: 21, scope: !25)
!36 = !DILocation(line: 10, column: 19, scope: !25)
!37 = !DILocation(line: 10, column: 13, scope: !25)
!38 = !DILocation(line: 11, column: 17, scope: !25)
!39 = !DILocation(line: 11, column: 15, scope: !25)
!40 = !DILocation(line: 12, column: 44, scope: !25)
!41 = !DILocation(line: 12, column: 38, scope: !25)
!42 = !DILocation(line: 13, column: 10, scope: !25)
!43 = !DILocation(line: 14, column: 1, scope: !25)
