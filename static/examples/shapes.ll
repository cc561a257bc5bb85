; ModuleID = 'shapes.c'
source_filename = "shapes.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.class = type { i32, ptr, ptr, ptr }

@square = internal constant { i32, [4 x i8], ptr, ptr, ptr } { i32 4, [4 x i8] zeroinitializer, ptr @square_area, ptr @keep, ptr @polygon }, align 8, !dbg !0
@polygon = internal constant { i32, [4 x i8], ptr, ptr, ptr } { i32 3, [4 x i8] zeroinitializer, ptr null, ptr @keep, ptr null }, align 8, !dbg !5

; Function Attrs: noinline nounwind optnone uwtable
define dso_local i32 @measure(i32 noundef %size) #0 !dbg !29 {
entry:
  %size.addr = alloca i32, align 4
  %class = alloca ptr, align 8
  %total = alloca i32, align 4
  store i32 %size, ptr %size.addr, align 4
    #dbg_declare(ptr %size.addr, !31, !DIExpression(), !32)
    #dbg_declare(ptr %class, !33, !DIExpression(), !34)
  store ptr @square, ptr %class, align 8, !dbg !34
    #dbg_declare(ptr %total, !35, !DIExpression(), !36)
  %0 = load ptr, ptr %class, align 8, !dbg !37
  %area = getelementptr inbounds nuw %struct.class, ptr %0, i32 0, i32 1, !dbg !38
  %1 = load ptr, ptr %area, align 8, !dbg !37
  %2 = load i32, ptr %size.addr, align 4, !dbg !39
  %call = call i32 %1(i32 noundef %2), !dbg !37
  %3 = load ptr, ptr %class, align 8, !dbg !40
  %sides = getelementptr inbounds nuw %struct.class, ptr %3, i32 0, i32 0, !dbg !41
  %4 = load i32, ptr %sides, align 8, !dbg !41
  %add = add nsw i32 %call, %4, !dbg !42
  %5 = load ptr, ptr %class, align 8, !dbg !43
  %base = getelementptr inbounds nuw %struct.class, ptr %5, i32 0, i32 3, !dbg !44
  %6 = load ptr, ptr %base, align 8, !dbg !44
  %sides1 = getelementptr inbounds nuw %struct.class, ptr %6, i32 0, i32 0, !dbg !45
  %7 = load i32, ptr %sides1, align 8, !dbg !45
  %sub = sub nsw i32 %add, %7, !dbg !46
  store i32 %sub, ptr %total, align 4, !dbg !36
  %8 = load ptr, ptr %class, align 8, !dbg !47
  %base2 = getelementptr inbounds nuw %struct.class, ptr %8, i32 0, i32 3, !dbg !48
  %9 = load ptr, ptr %base2, align 8, !dbg !48
  %release = getelementptr inbounds nuw %struct.class, ptr %9, i32 0, i32 2, !dbg !49
  %10 = load ptr, ptr %release, align 8, !dbg !47
  %11 = load ptr, ptr %class, align 8, !dbg !50
  call void %10(ptr noundef %11), !dbg !47
  %12 = load i32, ptr %total, align 4, !dbg !51
  ret i32 %12, !dbg !52
}

; Function Attrs: noinline nounwind optnone uwtable
define internal i32 @square_area(i32 noundef %size) #0 !dbg !53 {
entry:
  %size.addr = alloca i32, align 4
  store i32 %size, ptr %size.addr, align 4
    #dbg_declare(ptr %size.addr, !54, !DIExpression(), !55)
  %0 = load i32, ptr %size.addr, align 4, !dbg !56
  %1 = load i32, ptr %size.addr, align 4, !dbg !57
  %mul = mul nsw i32 %0, %1, !dbg !58
  ret i32 %mul, !dbg !59
}

; Function Attrs: noinline nounwind optnone uwtable
define internal void @keep(ptr noundef %class) #0 !dbg !60 {
entry:
  %class.addr = alloca ptr, align 8
  store ptr %class, ptr %class.addr, align 8
    #dbg_declare(ptr %class.addr, !61, !DIExpression(), !62)
  ret void, !dbg !63
}

attributes #0 = { noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!22, !23, !24, !25, !26, !27, !28}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "square", scope: !2, file: !3, line: 12, type: !7, isLocal: true, isDefinition: true)
!2 = distinct !DICompileUnit(language: DW_LANG_C11, file: !3, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, globals: !4, splitDebugInlining: false, nameTableKind: None)
!3 = !DIFile(filename: "shapes.c", directory: ".", checksumkind: CSK_MD5, checksum: "e4a591d2cafd6403e5c53af69b8ca275")
!4 = !{!0, !5}
!5 = !DIGlobalVariableExpression(var: !6, expr: !DIExpression())
!6 = distinct !DIGlobalVariable(name: "polygon", scope: !2, file: !3, line: 11, type: !7, isLocal: true, isDefinition: true)
!7 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !8)
!8 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "class", file: !3, line: 1, size: 256, elements: !9)
!9 = !{!10, !12, !16, !21}
!10 = !DIDerivedType(tag: DW_TAG_member, name: "sides", scope: !8, file: !3, line: 2, baseType: !11, size: 32)
!11 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!12 = !DIDerivedType(tag: DW_TAG_member, name: "area", scope: !8, file: !3, line: 3, baseType: !13, size: 64, offset: 64)
!13 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !14, size: 64)
!14 = !DISubroutineType(types: !15)
!15 = !{!11, !11}
!16 = !DIDerivedType(tag: DW_TAG_member, name: "release", scope: !8, file: !3, line: 4, baseType: !17, size: 64, offset: 128)
!17 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !18, size: 64)
!18 = !DISubroutineType(types: !19)
!19 = !{null, !20}
!20 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !7, size: 64)
!21 = !DIDerivedType(tag: DW_TAG_member, name: "base", scope: !8, file: !3, line: 5, baseType: !20, size: 64, offset: 192)
!22 = !{i32 7, !"Dwarf Version", i32 5}
!23 = !{i32 2, !"Debug Info Version", i32 3}
!24 = !{i32 1, !"wchar_size", i32 4}
!25 = !{i32 8, !"PIC Level", i32 2}
!26 = !{i32 7, !"PIE Level", i32 2}
!27 = !{i32 7, !"uwtable", i32 2}
!28 = !{i32 7, !"frame-pointer", i32 2}
!29 = distinct !DISubprogram(name: "measure", scope: !3, file: !3, line: 14, type: !14, scopeLine: 14, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !2, retainedNodes: !30)
!30 = !{}
!31 = !DILocalVariable(name: "size", arg: 1, scope: !29, file: !3, line: 14, type: !11)
!32 = !DILocation(line: 14, column: 17, scope: !29)
!33 = !DILocalVariable(name: "class", scope: !29, file: !3, line: 15, type: !20)
!34 = !DILocation(line: 15, column: 23, scope: !29)
!35 = !DILocalVariable(name: "total", scope: !29, file: !3, line: 16, type: !11)
!36 = !DILocation(line: 16, column: 7, scope: !29)
!37 = !DILocation(line: 16, column: 15, scope: !29)
!38 = !DILocation(line: 16, column: 22, scope: !29)
!39 = !DILocation(line: 16, column: 27, scope: !29)
!40 = !DILocation(line: 16, column: 35, scope: !29)
!41 = !DILocation(line: 16, column: 42, scope: !29)
!42 = !DILocation(line: 16, column: 33, scope: !29)
!43 = !DILocation(line: 16, column: 50, scope: !29)
!44 = !DILocation(line: 16, column: 57, scope: !29)
!45 = !DILocation(line: 16, column: 63, scope: !29)
!46 = !DILocation(line: 16, column: 48, scope: !29)
!47 = !DILocation(line: 17, column: 3, scope: !29)
!48 = !DILocation(line: 17, column: 10, scope: !29)
!49 = !DILocation(line: 17, column: 16, scope: !29)
!50 = !DILocation(line: 17, column: 24, scope: !29)
!51 = !DILocation(line: 18, column: 10, scope: !29)
!52 = !DILocation(line: 18, column: 3, scope: !29)
!53 = distinct !DISubprogram(name: "square_area", scope: !3, file: !3, line: 8, type: !14, scopeLine: 8, flags: DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition, unit: !2, retainedNodes: !30)
!54 = !DILocalVariable(name: "size", arg: 1, scope: !53, file: !3, line: 8, type: !11)
!55 = !DILocation(line: 8, column: 28, scope: !53)
!56 = !DILocation(line: 8, column: 43, scope: !53)
!57 = !DILocation(line: 8, column: 50, scope: !53)
!58 = !DILocation(line: 8, column: 48, scope: !53)
!59 = !DILocation(line: 8, column: 36, scope: !53)
!60 = distinct !DISubprogram(name: "keep", scope: !3, file: !3, line: 9, type: !18, scopeLine: 9, flags: DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition, unit: !2, retainedNodes: !30)
!61 = !DILocalVariable(name: "class", arg: 1, scope: !60, file: !3, line: 9, type: !20)
!62 = !DILocation(line: 9, column: 38, scope: !60)
!63 = !DILocation(line: 9, column: 46, scope: !60)
