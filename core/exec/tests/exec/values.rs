//! What instructions compute.

use crate::expect_values;

#[test]
fn broken_promises_give_poison() {
    expect_values(
        "@g = global [4 x i32] zeroinitializer",
        &[
            ("i8", "%r = add i8 127, 1", "-128"),
            ("i8", "%r = add nsw i8 127, 1", "poison"),
            ("i8", "%r = shl i8 1, 8", "poison"),
            ("i8", "%r = trunc nuw i16 256 to i8", "poison"),
            ("i8", "%r = fptosi float 200.0 to i8", "poison"),
            ("i1", "%x = fdiv nnan double 0.0, 0.0; %r = fcmp uno double %x, %x", "poison"),
            ("i8", "%r = select i1 true, i8 1, i8 poison", "1"),
            ("i8", "%r = select i1 poison, i8 1, i8 1", "poison"),
            ("i8", "%r = udiv i8 poison, 2", "poison"),
            ("i8", "%r = call i8 @llvm.ctlz.i8(i8 0, i1 true)", "poison"),
            ("i8", "%r = call range(i8 0, 3) i8 @llvm.ctpop.i8(i8 7)", "poison"),
            ("i1", "%p = getelementptr inbounds i32, ptr @g, i64 4; %r = icmp ugt ptr %p, @g", "true"),
            ("i1", "%p = getelementptr inbounds i32, ptr @g, i64 5; %r = icmp ugt ptr %p, @g", "poison"),
            ("i1", "%p = getelementptr i32, ptr @g, i64 5; %r = icmp ugt ptr %p, @g", "true"),
            ("ptr", "%r = getelementptr inbounds [2 x i32], ptr @g, i64 3, i64 -6", "poison"),
            ("ptr", "%r = getelementptr nuw i8, ptr @g, i64 -1", "poison"),
            ("ptr", "%r = getelementptr inbounds i8, ptr null, i64 1", "poison"),
            ("i32", "%r = load i32, ptr @g, !range !{i32 1, i32 5}", "poison"),
            ("i32", "%r = load i32, ptr @g, !range !{i32 -1, i32 1}", "0"),
            ("ptr", "%r = load ptr, ptr @g, !nonnull !{}", "poison"),
        ],
    );
}

#[test]
fn poison_stays_in_its_lane_and_its_byte() {
    expect_values(
        "",
        &[
            ("<2 x i8>", "%r = add nuw <2 x i8> <i8 255, i8 1>, splat (i8 1)", "{poison, 2}"),
            ("<2 x i16>", "%r = bitcast <4 x i8> <i8 1, i8 2, i8 poison, i8 4> to <2 x i16>", "{513, poison}"),
            (
                "<3 x i8>",
                "%r = shufflevector <2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>, <3 x i32> <i32 3, i32 poison, i32 0>",
                "{4, poison, 1}",
            ),
            ("i8", "%r = extractelement <2 x i8> <i8 1, i8 2>, i32 2", "poison"),
            ("{i8, {i8, i128}}", "%r = insertvalue {i8, {i8, i128}} poison, i128 -2, 1, 1", "{poison, {poison, -2}}"),
            (
                "<2 x i8>",
                "%p = alloca i16; store i16 258, ptr %p; store i8 poison, ptr %p; %r = load <2 x i8>, ptr %p",
                "{poison, 1}",
            ),
            ("i16", "%p = alloca i16; store i16 258, ptr %p; store i8 poison, ptr %p; %r = load i16, ptr %p", "poison"),
            ("<2 x i8>", "%r = freeze <2 x i8> <i8 poison, i8 7>", "{0, 7}"),
        ],
    );
}

#[test]
fn memory_follows_the_data_layout() {
    let first_byte = "%p = alloca i32; store i32 16909060, ptr %p; %r = load i8, ptr %p";
    let wide = "%p = alloca i128; store i128 258, ptr %p; %q = getelementptr i8, ptr %p, i32 14; %r = load i16, ptr %q";
    let mask = "%p = alloca i8; store <4 x i1> <i1 1, i1 1, i1 0, i1 0>, ptr %p; %r = load i4, ptr %p";
    let size = "%p = getelementptr {i8, ptr}, ptr null, i32 1; %r = ptrtoint ptr %p to i8";
    let lanes = "%r = bitcast i16 258 to <2 x i8>";
    let cases = |values: [&'static str; 5]| {
        let bodies = [("i8", first_byte), ("i16", wide), ("i4", mask), ("i8", size), ("<2 x i8>", lanes)];
        bodies.into_iter().zip(values).map(|((ty, body), value)| (ty, body, value)).collect::<Vec<_>>()
    };
    expect_values("", &cases(["4", "0", "3", "16", "{2, 1}"]));
    expect_values("target datalayout = \"E-p:32:32\"", &cases(["1", "258", "-4", "8", "{1, 2}"]));
}

#[test]
fn pointers_survive_copies_and_exposure() {
    let start =
        "%x = alloca i8; store i8 9, ptr %x; %a = alloca [3 x ptr]; %b = alloca [3 x ptr]; store ptr %x, ptr %a";
    let copies = [
        "%i = ptrtoint ptr %x to i64; %p = inttoptr i64 %i to ptr",
        "%i = load i64, ptr %a; store i64 %i, ptr %b; %p = load ptr, ptr %b",
        "%c = getelementptr i8, ptr %b, i64 3; call void @llvm.memcpy(ptr %c, ptr %a, i64 16, i1 0); %p = load ptr, ptr %c, align 1",
        "call void @llvm.memcpy(ptr %b, ptr %a, i64 3, i1 0); %c = getelementptr i8, ptr %a, i64 3;
         %d = getelementptr i8, ptr %b, i64 3; call void @llvm.memcpy(ptr %d, ptr %c, i64 5, i1 0); %p = load ptr, ptr %b",
    ];
    for copy in copies {
        expect_values("", &[("i8", &format!("{start}; {copy}; %r = load i8, ptr %p"), "9")]);
    }
}

#[test]
fn phis_act_at_once() {
    let swaps = |first: &str| {
        format!(
            "br label %loop; loop:; %a = phi i8 [{first}, %entry], [%b, %loop]; %b = phi i8 [2, %entry], [%a, %loop];
             %n = phi i8 [0, %entry], [%m, %loop]; %m = add i8 %n, 1; %c = icmp ult i8 %m, 4;
             br i1 %c, label %loop, label %end; end:; %t = mul i8 %a, 10; %r = add i8 %t, %b"
        )
    };
    expect_values("", &[("i8", &swaps("1"), "21"), ("i8", &swaps("undef"), "20")]);
}

#[test]
fn intrinsics_and_atomics() {
    expect_values(
        "@g = global [2 x i8] c\"\\05\\06\"",
        &[
            ("{i8, i1}", "%r = call {i8, i1} @llvm.umul.with.overflow.i8(i8 16, i8 17)", "{16, true}"),
            ("i8", "%r = call i8 @llvm.vector.reduce.smin.v3i8(<3 x i8> <i8 1, i8 -4, i8 3>)", "-4"),
            ("i8", "%r = call i8 @llvm.vector.reduce.add.v2i8(<2 x i8> <i8 1, i8 poison>)", "poison"),
            ("<2 x i8>", "%r = call <2 x i8> @llvm.abs.v2i8(<2 x i8> <i8 -128, i8 -3>, i1 true)", "{poison, 3}"),
            (
                "<3 x i8>",
                "%r = call <3 x i8> @llvm.masked.load.v3i8.p0(ptr @g, <3 x i1> <i1 0, i1 1, i1 0>, <3 x i8> splat (i8 9))",
                "{9, 6, 9}",
            ),
            ("i1", "%r = call i1 @llvm.is.fpclass.f32(float -0.0, i32 32)", "true"),
            ("i8", "%x = call double @llvm.powi.f64.i32(double 3.0, i32 4); %r = fptosi double %x to i8", "81"),
            ("i8", "%o = atomicrmw nand ptr @g, i8 4 seq_cst; %n = load i8, ptr @g; %r = mul i8 %o, %n", "-25"),
            ("{i8, i1}", "%r = cmpxchg weak ptr @g, i8 4, i8 1 seq_cst seq_cst", "{5, false}"),
            ("i8", "%x = cmpxchg ptr @g, i8 5, i8 1 seq_cst seq_cst; %r = load i8, ptr @g", "1"),
            ("i32", "%r = call i32 asm \"\", \"=r,r,0\"(i32 1, i32 2)", "2"),
        ],
    );
}

#[test]
fn a_hardware_loop_counts_until_a_call_clobbers_it() {
    let counting = |call: &str| {
        format!(
            "call void @llvm.set.loop.iterations.i64(i64 5); br label %loop; loop:; %n = phi i8 [0, %entry], [%r, %loop];
             %r = add i8 %n, 1; {call}; %c = call i1 @llvm.loop.decrement.i64(i64 1); br i1 %c, label %loop, label %end; end:"
        )
    };
    let clobbered = "undefined behaviour: branch on poison";
    expect_values(
        "declare i32 @rand()",
        &[("i8", &counting(""), "5"), ("i8", &counting("call i32 @rand()"), clobbered)],
    );
}
