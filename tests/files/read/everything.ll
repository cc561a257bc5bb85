; Each kind of instruction, constant and global survives reading and printing.
; same-as-llvm

source_filename = "all\5Cof it.c"
target datalayout = "E-p:32:32-i64:64-n32"
module asm "nop"

%pair = type { i8, <{ i16, ptr }> }
%"a b" = type opaque
%0 = type { [0 x %pair] }
$shared = comdat largest

@bytes = private unnamed_addr constant [4 x i8] c"\22\\\FF\00", section ".rodata", align 2, !kind !1
@shared = weak_odr hidden thread_local(localdynamic) global %pair { i8 -1, <{ i16, ptr }> <{ i16 u0xFFFE, ptr @bytes }> }, comdat
@0 = internal addrspace(3) externally_initialized global i100 633825300114114700748351602687
@numbers = global { half, bfloat, float, double, x86_fp80, fp128, ppc_fp128 } { half 1.5, bfloat 0xR4000, float 0x7FF4000000000000, double 0.1, x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000014000000000000000, ppc_fp128 0xM3FF00000000000000000000000000000 }
@gap = global i16 trunc (i32 sub (i32 ptrtoint (ptr @bytes to i32), i32 ptrtoint (ptr dso_local_equivalent @catcher to i32)) to i16)
@labels = constant [1 x ptr] [ptr blockaddress(@branches, %3)]
@unknown = extern_weak global %"a b"
@empty = global %0 zeroinitializer
@second = internal alias i8, getelementptr inbounds inrange(-1, 3) (i8, ptr @bytes, i32 1)
@chosen = ifunc void (), ptr @resolver

declare i32 @catcher(...) nounwind
declare preserve_mostcc zeroext i8 @takes(ptr byval(%pair) align 4, i32 range(i32 0, 8), ...)
declare void @llvm.experimental.noalias.scope.decl(metadata)

define internal ptr @resolver() align 16 gc "shadow-stack" prefix i32 7 {
  ret ptr null
}

define i8 @arithmetic(i8 %a, float %x, ptr %p) local_unnamed_addr #0 section "hot" !prof !2 {
  %1 = add nuw i8 %a, 1
  %2 = sub nuw nsw i8 %1, %a
  %3 = mul nsw i8 %2, 3
  %4 = udiv i8 %3, %a
  %5 = sdiv exact i8 %4, 2
  %6 = urem i8 %5, 3
  %7 = srem i8 %6, -3
  %8 = shl nuw i8 %7, 1
  %9 = lshr i8 %8, 2
  %10 = ashr exact i8 %9, 1
  %11 = and i8 %10, poison
  %12 = or disjoint i8 %11, undef
  %"1st value" = xor i8 %12, -128
  %f.1 = fadd nnan ninf float %x, 2.5e+00
  %f.2 = fsub fast float %f.1, -0.0
  %f.3 = fmul reassoc contract float %f.2, %x
  %f.4 = fdiv arcp afn float %f.3, %x
  %f.5 = frem nsz float %f.4, %x
  %f.6 = fneg float %f.5
  %c.1 = fcmp fast ord float %f.6, %x
  %c.2 = icmp samesign sge i8 %a, 0
  %w.1 = fpext float %x to double
  %w.2 = fptrunc double %w.1 to half
  %w.3 = fptosi half %w.2 to i32
  %w.4 = fptoui float %x to i1
  %w.5 = sitofp i32 %w.3 to float
  %w.6 = uitofp nneg i8 %a to float
  %w.7 = bitcast float %w.5 to <4 x i8>
  %w.8 = zext nneg i8 %a to i32
  %w.9 = sext i8 %a to i33
  %w.10 = trunc nsw i33 %w.9 to i2
  %p.1 = inttoptr i32 %w.8 to ptr
  %p.2 = ptrtoint ptr %p to i64
  %p.3 = ptrtoaddr ptr %p to i32
  %p.4 = addrspacecast ptr %p to ptr addrspace(3)
  %v.1 = insertelement <4 x i8> %w.7, i8 %a, i32 3
  %v.2 = shufflevector <4 x i8> %v.1, <4 x i8> splat (i8 9), <2 x i32> <i32 poison, i32 5>
  %v.3 = extractelement <2 x i8> %v.2, i8 1
  %v.4 = icmp eq <vscale x 1 x i8> zeroinitializer, undef
  %s.1 = insertvalue %pair poison, ptr %p, 1, 1
  %s.2 = extractvalue %pair %s.1, 0, !kind !1
  %frozen = freeze i8 %s.2
  %result = select i1 %c.1, i8 %frozen, i8 %"1st value"
  ret i8 %result
}

define void @memory(ptr noalias captures(none) %p, i16 %n, ...) {
  %slots = alloca [2 x %pair], i16 %n, align 8
  %field = getelementptr inbounds nuw [2 x %pair], ptr %slots, i32 0, i16 %n, i32 1, i32 0
  %many = getelementptr nusw i8, ptr %p, <2 x i32> <i32 0, i32 1>
  %old = load atomic volatile i16, ptr %field syncscope("agent") monotonic, align 2, !range !0
  store atomic i16 %old, ptr %p seq_cst, align 2
  store i16 %old, ptr %p
  %swapped = cmpxchg weak ptr %p, i16 0, i16 1 release acquire, align 4
  %sum = atomicrmw volatile uinc_wrap ptr %p, i32 5 acq_rel
  fence syncscope("singlethread") acquire
  %next = va_arg ptr %p, double
  %got = notail call preserve_mostcc zeroext i8 (ptr, i32, ...) @takes(ptr byval(%pair) align 4 %p, i32 1, half 0xH0001) #0 [ "tag"(i8 1, ptr %p), "empty"() ]
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  musttail call void (ptr, i16, ...) @memory(ptr %p, i16 %n, ...)
  ret void
}

define i32 @branches(i32 %0, ptr %target) personality ptr @catcher {
  switch i32 %0, label %2 [
    i32 -1, label %3
    i32 7, label %3
  ]
2:
  indirectbr ptr %target, [label %3, label %jumps]
3:
  %4 = phi i32 [ 1, %1 ], [ 1, %1 ], [ 2, %2 ]
  %5 = invoke i32 (...) @catcher(i32 %4) to label %6 unwind label %"the pad"
6:
  br i1 true, label %jumps, label %6, !llvm.loop !6
jumps:
  %out = callbr i32 asm sideeffect inteldialect "jmp ${1:l}", "=r,!i"() to label %last [label %never]
"the pad":
  %caught = landingpad { ptr, i32 } cleanup filter [0 x ptr] zeroinitializer catch ptr @bytes
  resume { ptr, i32 } %caught
never:
  unreachable
last:
  ret i32 %out
}

define void @windows() personality ptr @catcher {
  invoke void @chosen() to label %end unwind label %clean
clean:
  %cleanup = cleanuppad within none [i8 1]
  cleanupret from %cleanup unwind label %choose
choose:
  %choice = catchswitch within none [label %handle] unwind to caller
handle:
  %handler = catchpad within %choice [ptr null]
  call void @chosen() [ "funclet"(token %handler) ]
  catchret from %handler to label %end
end:
  ret void
}

attributes #0 = { cold alignstack=8 uwtable(sync) memory(read, argmem: readwrite) "key"="va\22lue" "bare" }
!list\20name = !{!1, !2}
!0 = !{i16 0, i16 4}
!1 = !{null, !{!"inner"}, ptr @bytes}
!2 = !{!"function_entry_count", i64 3}
!3 = !{!4}
!4 = distinct !{!4, !5}
!5 = distinct !{!5}
!6 = distinct !{!6, !1}
