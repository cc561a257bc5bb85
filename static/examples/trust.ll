; ModuleID = 'trust.cpp'
source_filename = "trust.cpp"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@_ZTIi = external constant ptr

; Function Attrs: mustprogress noinline optnone uwtable
define dso_local i32 @half_or_negated(i32 noundef %x) #0 personality ptr @__gxx_personality_v0 !dbg !9 {
entry:
  %retval = alloca i32, align 4
  %x.addr = alloca i32, align 4
  %exn.slot = alloca ptr, align 8
  %ehselector.slot = alloca i32, align 4
  %odd = alloca i32, align 4
  store i32 %x, ptr %x.addr, align 4
    #dbg_declare(ptr %x.addr, !14, !DIExpression(), !15)
  %0 = load i32, ptr %x.addr, align 4, !dbg !16
  %call = invoke noundef i32 @_ZL12checked_halfi(i32 noundef %0)
          to label %invoke.cont unwind label %lpad, !dbg !18

invoke.cont:                                      ; preds = %entry
  store i32 %call, ptr %retval, align 4, !dbg !19
  br label %return, !dbg !19

lpad:                                             ; preds = %entry
  %1 = landingpad { ptr, i32 }
          catch ptr @_ZTIi, !dbg !20
  %2 = extractvalue { ptr, i32 } %1, 0, !dbg !20
  store ptr %2, ptr %exn.slot, align 8, !dbg !20
  %3 = extractvalue { ptr, i32 } %1, 1, !dbg !20
  store i32 %3, ptr %ehselector.slot, align 4, !dbg !20
  br label %catch.dispatch, !dbg !20

catch.dispatch:                                   ; preds = %lpad
  %sel = load i32, ptr %ehselector.slot, align 4, !dbg !21
  %4 = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIi) #5, !dbg !21
  %matches = icmp eq i32 %sel, %4, !dbg !21
  br i1 %matches, label %catch, label %eh.resume, !dbg !21

catch:                                            ; preds = %catch.dispatch
    #dbg_declare(ptr %odd, !22, !DIExpression(), !23)
  %exn = load ptr, ptr %exn.slot, align 8, !dbg !21
  %5 = call ptr @__cxa_begin_catch(ptr %exn) #5, !dbg !21
  %6 = load i32, ptr %5, align 4, !dbg !21
  store i32 %6, ptr %odd, align 4, !dbg !21
  %7 = load i32, ptr %odd, align 4, !dbg !24
  %sub = sub nsw i32 0, %7, !dbg !26
  store i32 %sub, ptr %retval, align 4, !dbg !27
  call void @__cxa_end_catch() #5, !dbg !28
  br label %return

try.cont:                                         ; No predecessors!
  call void @llvm.trap(), !dbg !28
  unreachable, !dbg !28

return:                                           ; preds = %catch, %invoke.cont
  %8 = load i32, ptr %retval, align 4, !dbg !29
  ret i32 %8, !dbg !29

eh.resume:                                        ; preds = %catch.dispatch
  %exn1 = load ptr, ptr %exn.slot, align 8, !dbg !21
  %sel2 = load i32, ptr %ehselector.slot, align 4, !dbg !21
  %lpad.val = insertvalue { ptr, i32 } poison, ptr %exn1, 0, !dbg !21
  %lpad.val3 = insertvalue { ptr, i32 } %lpad.val, i32 %sel2, 1, !dbg !21
  resume { ptr, i32 } %lpad.val3, !dbg !21
}

; Function Attrs: mustprogress noinline optnone uwtable
define internal noundef i32 @_ZL12checked_halfi(i32 noundef %x) #0 !dbg !30 {
entry:
  %x.addr = alloca i32, align 4
  store i32 %x, ptr %x.addr, align 4
    #dbg_declare(ptr %x.addr, !31, !DIExpression(), !32)
  %0 = load i32, ptr %x.addr, align 4, !dbg !33
  %and = and i32 %0, 1, !dbg !35
  %tobool = icmp ne i32 %and, 0, !dbg !33
  br i1 %tobool, label %if.then, label %if.end, !dbg !33

if.then:                                          ; preds = %entry
  %exception = call ptr @__cxa_allocate_exception(i64 4) #5, !dbg !36
  %1 = load i32, ptr %x.addr, align 4, !dbg !37
  store i32 %1, ptr %exception, align 16, !dbg !36
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null) #6, !dbg !36
  unreachable, !dbg !36

if.end:                                           ; preds = %entry
  %2 = load i32, ptr %x.addr, align 4, !dbg !38
  %div = sdiv i32 %2, 2, !dbg !39
  ret i32 %div, !dbg !40
}

declare i32 @__gxx_personality_v0(...)

; Function Attrs: nounwind memory(none)
declare i32 @llvm.eh.typeid.for.p0(ptr) #1

declare ptr @__cxa_begin_catch(ptr)

declare void @__cxa_end_catch()

; Function Attrs: cold noreturn nounwind memory(inaccessiblemem: write)
declare void @llvm.trap() #2

; Function Attrs: mustprogress noinline nounwind optnone uwtable
define dso_local double @integrate(double noundef %scale) #3 !dbg !41 {
entry:
  %scale.addr = alloca double, align 8
  %area = alloca double, align 8
  %x = alloca double, align 8
  store double %scale, ptr %scale.addr, align 8
    #dbg_declare(ptr %scale.addr, !45, !DIExpression(), !46)
    #dbg_declare(ptr %area, !47, !DIExpression(), !48)
  store double 0.000000e+00, ptr %area, align 8, !dbg !48
    #dbg_declare(ptr %x, !49, !DIExpression(), !51)
  store double 0.000000e+00, ptr %x, align 8, !dbg !51
  br label %for.cond, !dbg !52

for.cond:                                         ; preds = %for.inc, %entry
  %0 = load double, ptr %x, align 8, !dbg !53
  %cmp = fcmp olt double %0, 1.000000e+02, !dbg !55
  br i1 %cmp, label %for.body, label %for.end, !dbg !56

for.body:                                         ; preds = %for.cond
  %1 = load double, ptr %scale.addr, align 8, !dbg !57
  %2 = load double, ptr %x, align 8, !dbg !58
  %mul = fmul double %1, %2, !dbg !59
  %3 = load double, ptr %x, align 8, !dbg !60
  %4 = load double, ptr %area, align 8, !dbg !61
  %5 = call double @llvm.fmuladd.f64(double %mul, double %3, double %4), !dbg !61
  store double %5, ptr %area, align 8, !dbg !61
  br label %for.inc, !dbg !62

for.inc:                                          ; preds = %for.body
  %6 = load double, ptr %x, align 8, !dbg !63
  %add = fadd double %6, 1.000000e+00, !dbg !63
  store double %add, ptr %x, align 8, !dbg !63
  br label %for.cond, !dbg !64, !llvm.loop !65

for.end:                                          ; preds = %for.cond
  %7 = load double, ptr %area, align 8, !dbg !68
  ret double %7, !dbg !69
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.fmuladd.f64(double, double, double) #4

; Function Attrs: mustprogress noinline nounwind optnone uwtable
define dso_local i32 @sum(ptr noundef %x, i64 noundef %n) #3 !dbg !70 {
entry:
  %x.addr = alloca ptr, align 8
  %n.addr = alloca i64, align 8
  %total = alloca i32, align 4
  %i = alloca i64, align 8
  store ptr %x, ptr %x.addr, align 8
    #dbg_declare(ptr %x.addr, !77, !DIExpression(), !78)
  store i64 %n, ptr %n.addr, align 8
    #dbg_declare(ptr %n.addr, !79, !DIExpression(), !80)
    #dbg_declare(ptr %total, !81, !DIExpression(), !82)
  store i32 0, ptr %total, align 4, !dbg !82
    #dbg_declare(ptr %i, !83, !DIExpression(), !85)
  store i64 0, ptr %i, align 8, !dbg !85
  br label %for.cond, !dbg !86

for.cond:                                         ; preds = %for.inc, %entry
  %0 = load i64, ptr %i, align 8, !dbg !87
  %1 = load i64, ptr %n.addr, align 8, !dbg !89
  %cmp = icmp slt i64 %0, %1, !dbg !90
  br i1 %cmp, label %for.body, label %for.end, !dbg !91

for.body:                                         ; preds = %for.cond
  %2 = load ptr, ptr %x.addr, align 8, !dbg !92
  %3 = load i64, ptr %i, align 8, !dbg !93
  %arrayidx = getelementptr inbounds i32, ptr %2, i64 %3, !dbg !92
  %4 = load i32, ptr %arrayidx, align 4, !dbg !92
  %5 = load i32, ptr %total, align 4, !dbg !94
  %add = add i32 %5, %4, !dbg !94
  store i32 %add, ptr %total, align 4, !dbg !94
  br label %for.inc, !dbg !95

for.inc:                                          ; preds = %for.body
  %6 = load i64, ptr %i, align 8, !dbg !96
  %inc = add nsw i64 %6, 1, !dbg !96
  store i64 %inc, ptr %i, align 8, !dbg !96
  br label %for.cond, !dbg !97, !llvm.loop !98

for.end:                                          ; preds = %for.cond
  %7 = load i32, ptr %total, align 4, !dbg !100
  ret i32 %7, !dbg !101
}

declare ptr @__cxa_allocate_exception(i64)

declare void @__cxa_throw(ptr, ptr, ptr)

attributes #0 = { mustprogress noinline optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nounwind memory(none) }
attributes #2 = { cold noreturn nounwind memory(inaccessiblemem: write) }
attributes #3 = { mustprogress noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #5 = { nounwind }
attributes #6 = { noreturn }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "trust.cpp", directory: ".", checksumkind: CSK_MD5, checksum: "1f1dd027889af94abe20548ac29aa348")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 7, !"frame-pointer", i32 2}
!9 = distinct !DISubprogram(name: "half_or_negated", scope: !1, file: !1, line: 6, type: !10, scopeLine: 6, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !13)
!10 = !DISubroutineType(types: !11)
!11 = !{!12, !12}
!12 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!13 = !{}
!14 = !DILocalVariable(name: "x", arg: 1, scope: !9, file: !1, line: 6, type: !12)
!15 = !DILocation(line: 6, column: 36, scope: !9)
!16 = !DILocation(line: 8, column: 25, scope: !17)
!17 = distinct !DILexicalBlock(scope: !9, file: !1, line: 7, column: 7)
!18 = !DILocation(line: 8, column: 12, scope: !17)
!19 = !DILocation(line: 8, column: 5, scope: !17)
!20 = !DILocation(line: 12, column: 1, scope: !17)
!21 = !DILocation(line: 9, column: 3, scope: !17)
!22 = !DILocalVariable(name: "odd", scope: !9, file: !1, line: 9, type: !12)
!23 = !DILocation(line: 9, column: 16, scope: !9)
!24 = !DILocation(line: 10, column: 13, scope: !25)
!25 = distinct !DILexicalBlock(scope: !9, file: !1, line: 9, column: 21)
!26 = !DILocation(line: 10, column: 12, scope: !25)
!27 = !DILocation(line: 10, column: 5, scope: !25)
!28 = !DILocation(line: 11, column: 3, scope: !25)
!29 = !DILocation(line: 12, column: 1, scope: !9)
!30 = distinct !DISubprogram(name: "checked_half", linkageName: "_ZL12checked_halfi", scope: !1, file: !1, line: 1, type: !10, scopeLine: 1, flags: DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition, unit: !0, retainedNodes: !13)
!31 = !DILocalVariable(name: "x", arg: 1, scope: !30, file: !1, line: 1, type: !12)
!32 = !DILocation(line: 1, column: 29, scope: !30)
!33 = !DILocation(line: 2, column: 7, scope: !34)
!34 = distinct !DILexicalBlock(scope: !30, file: !1, line: 2, column: 7)
!35 = !DILocation(line: 2, column: 9, scope: !34)
!36 = !DILocation(line: 2, column: 14, scope: !34)
!37 = !DILocation(line: 2, column: 20, scope: !34)
!38 = !DILocation(line: 3, column: 10, scope: !30)
!39 = !DILocation(line: 3, column: 12, scope: !30)
!40 = !DILocation(line: 3, column: 3, scope: !30)
!41 = distinct !DISubprogram(name: "integrate", scope: !1, file: !1, line: 14, type: !42, scopeLine: 14, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !13)
!42 = !DISubroutineType(types: !43)
!43 = !{!44, !44}
!44 = !DIBasicType(name: "double", size: 64, encoding: DW_ATE_float)
!45 = !DILocalVariable(name: "scale", arg: 1, scope: !41, file: !1, line: 14, type: !44)
!46 = !DILocation(line: 14, column: 36, scope: !41)
!47 = !DILocalVariable(name: "area", scope: !41, file: !1, line: 15, type: !44)
!48 = !DILocation(line: 15, column: 10, scope: !41)
!49 = !DILocalVariable(name: "x", scope: !50, file: !1, line: 16, type: !44)
!50 = distinct !DILexicalBlock(scope: !41, file: !1, line: 16, column: 3)
!51 = !DILocation(line: 16, column: 15, scope: !50)
!52 = !DILocation(line: 16, column: 8, scope: !50)
!53 = !DILocation(line: 16, column: 22, scope: !54)
!54 = distinct !DILexicalBlock(scope: !50, file: !1, line: 16, column: 3)
!55 = !DILocation(line: 16, column: 24, scope: !54)
!56 = !DILocation(line: 16, column: 3, scope: !50)
!57 = !DILocation(line: 17, column: 13, scope: !54)
!58 = !DILocation(line: 17, column: 21, scope: !54)
!59 = !DILocation(line: 17, column: 19, scope: !54)
!60 = !DILocation(line: 17, column: 25, scope: !54)
!61 = !DILocation(line: 17, column: 10, scope: !54)
!62 = !DILocation(line: 17, column: 5, scope: !54)
!63 = !DILocation(line: 16, column: 33, scope: !54)
!64 = !DILocation(line: 16, column: 3, scope: !54)
!65 = distinct !{!65, !56, !66, !67}
!66 = !DILocation(line: 17, column: 25, scope: !50)
!67 = !{!"llvm.loop.mustprogress"}
!68 = !DILocation(line: 18, column: 10, scope: !41)
!69 = !DILocation(line: 18, column: 3, scope: !41)
!70 = distinct !DISubprogram(name: "sum", scope: !1, file: !1, line: 21, type: !71, scopeLine: 21, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !13)
!71 = !DISubroutineType(types: !72)
!72 = !{!73, !74, !76}
!73 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!74 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !75, size: 64)
!75 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !73)
!76 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!77 = !DILocalVariable(name: "x", arg: 1, scope: !70, file: !1, line: 21, type: !74)
!78 = !DILocation(line: 21, column: 41, scope: !70)
!79 = !DILocalVariable(name: "n", arg: 2, scope: !70, file: !1, line: 21, type: !76)
!80 = !DILocation(line: 21, column: 49, scope: !70)
!81 = !DILocalVariable(name: "total", scope: !70, file: !1, line: 22, type: !73)
!82 = !DILocation(line: 22, column: 12, scope: !70)
!83 = !DILocalVariable(name: "i", scope: !84, file: !1, line: 23, type: !76)
!84 = distinct !DILexicalBlock(scope: !70, file: !1, line: 23, column: 3)
!85 = !DILocation(line: 23, column: 13, scope: !84)
!86 = !DILocation(line: 23, column: 8, scope: !84)
!87 = !DILocation(line: 23, column: 20, scope: !88)
!88 = distinct !DILexicalBlock(scope: !84, file: !1, line: 23, column: 3)
!89 = !DILocation(line: 23, column: 24, scope: !88)
!90 = !DILocation(line: 23, column: 22, scope: !88)
!91 = !DILocation(line: 23, column: 3, scope: !84)
!92 = !DILocation(line: 24, column: 14, scope: !88)
!93 = !DILocation(line: 24, column: 16, scope: !88)
!94 = !DILocation(line: 24, column: 11, scope: !88)
!95 = !DILocation(line: 24, column: 5, scope: !88)
!96 = !DILocation(line: 23, column: 28, scope: !88)
!97 = !DILocation(line: 23, column: 3, scope: !88)
!98 = distinct !{!98, !91, !99, !67}
!99 = !DILocation(line: 24, column: 17, scope: !84)
!100 = !DILocation(line: 25, column: 10, scope: !70)
!101 = !DILocation(line: 25, column: 3, scope: !70)
