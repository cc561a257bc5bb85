; ModuleID = 'guard.cpp'
source_filename = "guard.cpp"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.Guard = type { i32 }

$_ZN5GuardD2Ev = comdat any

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
define internal noundef i32 @_ZL12checked_halfi(i32 noundef %x) #0 personality ptr @__gxx_personality_v0 !dbg !30 {
entry:
  %x.addr = alloca i32, align 4
  %guard = alloca %struct.Guard, align 4
  %exn.slot = alloca ptr, align 8
  %ehselector.slot = alloca i32, align 4
  store i32 %x, ptr %x.addr, align 4
    #dbg_declare(ptr %x.addr, !31, !DIExpression(), !32)
    #dbg_declare(ptr %guard, !33, !DIExpression(), !41)
  %id = getelementptr inbounds nuw %struct.Guard, ptr %guard, i32 0, i32 0, !dbg !42
  store i32 1, ptr %id, align 4, !dbg !42
  %0 = load i32, ptr %x.addr, align 4, !dbg !43
  %and = and i32 %0, 1, !dbg !45
  %tobool = icmp ne i32 %and, 0, !dbg !43
  br i1 %tobool, label %if.then, label %if.end, !dbg !43

if.then:                                          ; preds = %entry
  %exception = call ptr @__cxa_allocate_exception(i64 4) #5, !dbg !46
  %1 = load i32, ptr %x.addr, align 4, !dbg !47
  store i32 %1, ptr %exception, align 16, !dbg !46
  invoke void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null) #6
          to label %unreachable unwind label %lpad, !dbg !46

lpad:                                             ; preds = %if.then
  %2 = landingpad { ptr, i32 }
          cleanup, !dbg !48
  %3 = extractvalue { ptr, i32 } %2, 0, !dbg !48
  store ptr %3, ptr %exn.slot, align 8, !dbg !48
  %4 = extractvalue { ptr, i32 } %2, 1, !dbg !48
  store i32 %4, ptr %ehselector.slot, align 4, !dbg !48
  call void @_ZN5GuardD2Ev(ptr noundef nonnull align 4 dereferenceable(4) %guard) #5, !dbg !49
  br label %eh.resume, !dbg !49

if.end:                                           ; preds = %entry
  %5 = load i32, ptr %x.addr, align 4, !dbg !50
  %div = sdiv i32 %5, 2, !dbg !51
  call void @_ZN5GuardD2Ev(ptr noundef nonnull align 4 dereferenceable(4) %guard) #5, !dbg !49
  ret i32 %div, !dbg !49

eh.resume:                                        ; preds = %lpad
  %exn = load ptr, ptr %exn.slot, align 8, !dbg !49
  %sel = load i32, ptr %ehselector.slot, align 4, !dbg !49
  %lpad.val = insertvalue { ptr, i32 } poison, ptr %exn, 0, !dbg !49
  %lpad.val1 = insertvalue { ptr, i32 } %lpad.val, i32 %sel, 1, !dbg !49
  resume { ptr, i32 } %lpad.val1, !dbg !49

unreachable:                                      ; preds = %if.then
  unreachable
}

declare i32 @__gxx_personality_v0(...)

; Function Attrs: nounwind memory(none)
declare i32 @llvm.eh.typeid.for.p0(ptr) #1

declare ptr @__cxa_begin_catch(ptr)

declare void @__cxa_end_catch()

; Function Attrs: cold noreturn nounwind memory(inaccessiblemem: write)
declare void @llvm.trap() #2

declare ptr @__cxa_allocate_exception(i64)

declare void @__cxa_throw(ptr, ptr, ptr)

; Function Attrs: mustprogress noinline nounwind optnone uwtable
define linkonce_odr dso_local void @_ZN5GuardD2Ev(ptr noundef nonnull align 4 dereferenceable(4) %this) unnamed_addr #3 comdat align 2 !dbg !52 {
entry:
  %this.addr = alloca ptr, align 8
  store ptr %this, ptr %this.addr, align 8
    #dbg_declare(ptr %this.addr, !53, !DIExpression(), !55)
  %this1 = load ptr, ptr %this.addr, align 8
  %id = getelementptr inbounds nuw %struct.Guard, ptr %this1, i32 0, i32 0, !dbg !56
  %0 = load i32, ptr %id, align 4, !dbg !56
  call void @_Z4notei(i32 noundef %0) #5, !dbg !58
  ret void, !dbg !59
}

; Function Attrs: nounwind
declare void @_Z4notei(i32 noundef) #4

attributes #0 = { mustprogress noinline optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nounwind memory(none) }
attributes #2 = { cold noreturn nounwind memory(inaccessiblemem: write) }
attributes #3 = { mustprogress noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { nounwind }
attributes #6 = { noreturn }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "guard.cpp", directory: ".", checksumkind: CSK_MD5, checksum: "ef9ddf825717b2459b2b3b01ba9b690c")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 7, !"frame-pointer", i32 2}
!9 = distinct !DISubprogram(name: "half_or_negated", scope: !1, file: !1, line: 14, type: !10, scopeLine: 14, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !13)
!10 = !DISubroutineType(types: !11)
!11 = !{!12, !12}
!12 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!13 = !{}
!14 = !DILocalVariable(name: "x", arg: 1, scope: !9, file: !1, line: 14, type: !12)
!15 = !DILocation(line: 14, column: 36, scope: !9)
!16 = !DILocation(line: 16, column: 25, scope: !17)
!17 = distinct !DILexicalBlock(scope: !9, file: !1, line: 15, column: 7)
!18 = !DILocation(line: 16, column: 12, scope: !17)
!19 = !DILocation(line: 16, column: 5, scope: !17)
!20 = !DILocation(line: 20, column: 1, scope: !17)
!21 = !DILocation(line: 17, column: 3, scope: !17)
!22 = !DILocalVariable(name: "odd", scope: !9, file: !1, line: 17, type: !12)
!23 = !DILocation(line: 17, column: 16, scope: !9)
!24 = !DILocation(line: 18, column: 13, scope: !25)
!25 = distinct !DILexicalBlock(scope: !9, file: !1, line: 17, column: 21)
!26 = !DILocation(line: 18, column: 12, scope: !25)
!27 = !DILocation(line: 18, column: 5, scope: !25)
!28 = !DILocation(line: 19, column: 3, scope: !25)
!29 = !DILocation(line: 20, column: 1, scope: !9)
!30 = distinct !DISubprogram(name: "checked_half", linkageName: "_ZL12checked_halfi", scope: !1, file: !1, line: 8, type: !10, scopeLine: 8, flags: DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition, unit: !0, retainedNodes: !13)
!31 = !DILocalVariable(name: "x", arg: 1, scope: !30, file: !1, line: 8, type: !12)
!32 = !DILocation(line: 8, column: 29, scope: !30)
!33 = !DILocalVariable(name: "guard", scope: !30, file: !1, line: 9, type: !34)
!34 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Guard", file: !1, line: 3, size: 32, flags: DIFlagTypePassByReference | DIFlagNonTrivial, elements: !35, identifier: "_ZTS5Guard")
!35 = !{!36, !37}
!36 = !DIDerivedType(tag: DW_TAG_member, name: "id", scope: !34, file: !1, line: 4, baseType: !12, size: 32)
!37 = !DISubprogram(name: "~Guard", linkageName: "_ZN5GuardD4Ev", scope: !34, file: !1, line: 5, type: !38, scopeLine: 5, flags: DIFlagPrototyped, spFlags: 0)
!38 = !DISubroutineType(types: !39)
!39 = !{null, !40}
!40 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !34, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!41 = !DILocation(line: 9, column: 9, scope: !30)
!42 = !DILocation(line: 9, column: 14, scope: !30)
!43 = !DILocation(line: 10, column: 7, scope: !44)
!44 = distinct !DILexicalBlock(scope: !30, file: !1, line: 10, column: 7)
!45 = !DILocation(line: 10, column: 9, scope: !44)
!46 = !DILocation(line: 10, column: 14, scope: !44)
!47 = !DILocation(line: 10, column: 20, scope: !44)
!48 = !DILocation(line: 12, column: 1, scope: !44)
!49 = !DILocation(line: 12, column: 1, scope: !30)
!50 = !DILocation(line: 11, column: 10, scope: !30)
!51 = !DILocation(line: 11, column: 12, scope: !30)
!52 = distinct !DISubprogram(name: "~Guard", linkageName: "_ZN5GuardD2Ev", scope: !34, file: !1, line: 5, type: !38, scopeLine: 5, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0, declaration: !37, retainedNodes: !13)
!53 = !DILocalVariable(name: "this", arg: 1, scope: !52, type: !54, flags: DIFlagArtificial | DIFlagObjectPointer)
!54 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !34, size: 64)
!55 = !DILocation(line: 0, scope: !52)
!56 = !DILocation(line: 5, column: 19, scope: !57)
!57 = distinct !DILexicalBlock(scope: !52, file: !1, line: 5, column: 12)
!58 = !DILocation(line: 5, column: 14, scope: !57)
!59 = !DILocation(line: 5, column: 24, scope: !52)
