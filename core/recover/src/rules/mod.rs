//! The rules by which the passes of recovery see through each other's conversions.
//!
//! They cannot be those of `instcombine`, which turns casts into masks and adds flags. These turn masks and pairs of
//! shifts *into* casts, and keep addresses as plain sums, which is the form that the passes look for.

mod casts;
mod conditions;
mod parts;

pub(crate) use parts::source_of_bits;

use liftlab_ir::{Builder, Editor, Global, Inst, Op, Value};
use liftlab_passes::rewrite::only_value_of_phi;
use liftlab_passes::rule_table;
use liftlab_passes::rules::{Aim, Rule, RuleSet};

use crate::shapes::in_order;

pub static RULES: RuleSet = RuleSet::new(Aim::NormalForm, &[TABLE]);

/// The same, for the steps that make pointers of addresses. They also take a pointer's address back to that pointer.
/// That is no refinement, since an integer may reach any object and a pointer only its own. It is what those steps
/// assume, and name in their certificates.
pub(crate) static ASSUMING_OBJECTS: RuleSet = RuleSet::new(Aim::NormalForm, &[TABLE, BACK_TO_POINTER]);

static BACK_TO_POINTER: &[Rule] = rule_table! {
    "pointer-and-back": "inttoptr of ptrtoint" => casts::there_and_back
        ["define ptr @f(ptr %p) { %x = ptrtoint ptr %p to i64  %r = inttoptr i64 %x to ptr  ret ptr %r }"],
};

/// Rewrites a whole function, and erases what is dead in it.
pub fn simplify(edit: &mut Editor, function: Global) {
    let order = in_order(edit, function);
    RULES.rewrite(edit, order);
}

/// The first rule that applies is taken. The language is that of `core/passes/src/rules/pattern.rs`.
static TABLE: &[Rule] = rule_table! {
    "fold-constants": "bitcast, any of constant" => Editor::fold_inst ["define i8 @f() { %r = mul i8 6, 7  ret i8 %r }"],
    "phi-of-one-value": "phi" => phi_of_one_value
        ["define i8 @f(i8 %x) { a: br label %b  b: %r = phi i8 [ %x, %a ]  ret i8 %r }"],
    "select-same": "select" => select_same
        ["define ptr @f(i1 %c, ptr %p) { %r = select i1 %c, ptr %p, ptr %p  ret ptr %r }"],
    // The rules below look for a constant only on the right.
    "constant-to-the-right": "add mul and or xor of constant" => constant_to_the_right
        ["define i8 @f(i8 %x) { %r = add i8 3, %x  ret i8 %r }"],

    // A conversion meets the one that undoes it.
    "trunc-twice":    "(trunc (trunc x)) => (zext x)",
    "trunc-zext":     "(trunc (zext x)) => (zext x)",
    "trunc-sext":     "(trunc (sext x)) => (sext x)",
    "zext-twice":     "(zext (zext x)) => (zext x)",
    "sext-twice":     "(sext (sext x)) => (sext x)",
    "sext-zext":      "(sext (zext x)) => (zext x)",
    "resize-lanes-twice": "trunc zext sext of trunc zext sext" => casts::resize_lanes_twice [
        "define <2 x i8> @f(<2 x i8> %x) {
           %w = zext <2 x i8> %x to <2 x i16>  %r = trunc <2 x i16> %w to <2 x i8>  ret <2 x i8> %r }",
        "define <2 x i32> @f(<2 x i8> %x) {
           %w = sext <2 x i8> %x to <2 x i16>  %r = sext <2 x i16> %w to <2 x i32>  ret <2 x i32> %r }"
    ],
    "address-and-back": "ptrtoint of inttoptr" => casts::there_and_back
        ["define i64 @f(i64 %x) { %p = inttoptr i64 %x to ptr  %r = ptrtoint ptr %p to i64  ret i64 %r }"],
    "bitcast-twice": "bitcast of bitcast" => casts::bitcast_twice
        ["define i32 @f(i32 %x) { %v = bitcast i32 %x to float  %r = bitcast float %v to i32  ret i32 %r }"],
    "vector-constant": "bitcast of constant" => casts::vector_constant [
        "define <2 x i8> @f() { %r = bitcast i16 258 to <2 x i8>  ret <2 x i8> %r }",
        "target datalayout = \"E\"  define <2 x i8> @f() { %r = bitcast i16 258 to <2 x i8>  ret <2 x i8> %r }"
    ],
    // A machine changes a float's sign by logic on its bits.
    "float-sign": "bitcast of and xor" => casts::float_sign [
        "define float @f(i32 %x) { %b = xor i32 %x, -2147483648  %r = bitcast i32 %b to float  ret float %r }",
        "define float @f(i32 %x) { %b = and i32 %x, 2147483647  %r = bitcast i32 %b to float  ret float %r }"
    ],

    // The sign and the overflow together say "less" as `sign ^ (less ^ sign)`.
    "xor-back":               "(xor (xor x y) y) => x",
    "xor-back-inner-swapped": "(xor (xor y x) y) => x",
    "xor-back-outer-swapped": "(xor y (xor x y)) => x",
    "xor-back-both-swapped":  "(xor y (xor y x)) => x",

    // What does nothing.
    "and-self":       "(and x x) => x",
    "or-self":        "(or x x) => x",
    "add-zero":       "(add x 0) => x",
    "or-zero":        "(or x 0) => x",
    "xor-zero":       "(xor x 0) => x",
    "shl-zero":       "(shl x 0) => x",
    "lshr-zero":      "(lshr x 0) => x",
    "ashr-zero":      "(ashr x 0) => x",
    "and-ones":       "(and x -1) => x",
    "and-zero":       "(and x 0) => 0",
    "or-ones":        "(or x -1) => -1",
    "shift-back": "lshr of shl" => parts::shift_back
        ["define i16 @f(i8 %x) { %w = zext i8 %x to i16  %s = shl i16 %w, 8  %r = lshr i16 %s, 8  ret i16 %r }"],

    // An address is a base plus one constant. What is wider than 64 bits is a vector, and no address.
    "sub-constant":   "(sub x A) => (add x (sub 0 A)) if (ule (width x) 64)",
    "add-constants":  "(add (add x A) B) => (add x (add A B)) if (ule (width x) 64)",
    "sub-back":       "(sub x (sub x y)) => y",
    "realign-frame": "and of add ptrtoint" => parts::realign_frame
        ["define i64 @f() {
            %s = alloca [64 x i8], align 16  %b = ptrtoint ptr %s to i64  %a = add i64 %b, 40  %r = and i64 %a, -16
            %offset = sub i64 %r, %b  ret i64 %offset }"],

    // A machine takes the low part of a register with a mask, or with a shift up and down. The second shift may scale
    // it too: `(x << 32) >> 30` is the low half, extended and shifted left by two.
    "mask-is-part":   "(and x A) => (zext (low x (log2 (add A 1)))) if (is-part (log2 (add A 1)) x)",
    "zext-and-raise": "(lshr (shl x A) B) => (shl (zext (low x (sub (width x) A))) (sub A B))
                       if (is-part (sub (width x) A) x) (ule B A)",
    "sext-and-raise": "(ashr (shl x A) B) => (shl (sext (low x (sub (width x) A))) (sub A B))
                       if (is-part (sub (width x) A) x) (ule B A)",
    "zext-and-lower": "(lshr (shl x A) B) => (lshr (zext (low x (sub (width x) A))) (sub B A))
                       if (is-part (sub (width x) A) x) (ugt B A) (ult B (width x))",
    "sext-and-lower": "(ashr (shl x A) B) => (ashr (sext (low x (sub (width x) A))) (sub B A))
                       if (is-part (sub (width x) A) x) (ugt B A) (ult B (width x))",

    // Logic on flags is a comparison.
    "compare-alike": "icmp" => conditions::compare_alike
        ["define i1 @f(i16 %x) {
            %a = trunc i16 %x to i8  %b = trunc i16 %x to i8  %r = icmp sle i8 %a, %b  ret i1 %r }"],
    "combine-flags": "and or xor" => conditions::combine [
        "define i1 @f(i8 %x, i8 %y) { %l = icmp slt i8 %x, %y  %z = icmp eq i8 %y, %x  %r = or i1 %l, %z  ret i1 %r }",
        "define i1 @f(i8 %x, i8 %y) { %a = icmp uge i8 %x, %y  %b = icmp ugt i8 %y, %x  %r = and i1 %a, %b  ret i1 %r }",
        "define i1 @f(i8 %x, i8 %y) { %l = icmp ult i8 %x, %y  %r = xor i1 %l, true  ret i1 %r }",
        "define i1 @f(float %x, float %y) {
           %l = fcmp olt float %x, %y  %u = fcmp uno float %x, %y  %r = or i1 %l, %u  ret i1 %r }"
    ],
    "combine-gated-flags": "and or xor" => conditions::combine_gated [
        "define i1 @f(i1 noundef %g, i1 %x, i1 %y) {
           %a = select i1 %g, i1 %x, i1 true  %b = select i1 %g, i1 %y, i1 false  %r = xor i1 %a, %b  ret i1 %r }",
        "define i1 @f(i1 %g, i1 %x) { %a = select i1 %g, i1 %x, i1 false  %r = xor i1 %a, true  ret i1 %r }"
    ],

    // Work on extended values is done before extending them. C shifts nothing narrower than an `int`.
    "lshr-zext":      "(lshr (zext x) A) => (zext (lshr x (trunc A)))
                       if (ult A (width x)) (uge (width x) 32) (ule (width A) 64)",
    "ashr-zext":      "(ashr (zext x) A) => (zext (lshr x (trunc A)))
                       if (ult A (width x)) (uge (width x) 32) (ule (width A) 64)",
    "ashr-sext":      "(ashr (sext x) A) => (sext (ashr x (trunc A)))
                       if (ult A (width x)) (uge (width x) 32) (ule (width A) 64)",
    "logic-zexts":    "(logic (zext x) (zext y)) => (zext (logic x y))",
    "logic-sexts":    "(logic (sext x) (sext y)) => (sext (logic x y))",
    "logic-zext":     "(logic (zext x) A) => (zext (logic x (trunc A))) if (eq A (zext (low A (width x))))",
    "logic-sext":     "(logic (sext x) A) => (sext (logic x (trunc A))) if (eq A (sext (low A (width x))))",
    "compare-zexts":  "(icmp (zext x) (zext y)) => (icmp-unsigned x y)",
    "compare-sexts":  "(icmp (sext x) (sext y)) => (icmp x y)",
    "compare-zext":   "(icmp (zext x) A) => (icmp-unsigned x (trunc A)) if (eq A (zext (low A (width x))))",
    "compare-sext":   "(icmp (sext x) A) => (icmp x (trunc A)) if (eq A (sext (low A (width x))))",
    "compare-to-zext": "(icmp A (zext x)) => (icmp-unsigned (trunc A) x) if (eq A (zext (low A (width x))))",
    "compare-to-sext": "(icmp A (sext x)) => (icmp (trunc A) x) if (eq A (sext (low A (width x))))",
    "divide-zexts": "udiv urem" => parts::divide_zexts [
        "define i64 @f(i8 %x, i8 %y) {
           %a = zext i8 %x to i64  %b = zext i8 %y to i64  %r = udiv i64 %a, %b  ret i64 %r }",
        "define i64 @f(i8 %x) { %a = zext i8 %x to i64  %r = urem i64 %a, 10  ret i64 %r }"
    ],

    // Reading the part of a register that was written gives what was written.
    "trunc-of-merge": "trunc of or and shl lshr zext" => parts::truncate_merge [
        "define i8 @f(i16 %old, i16 %new) {
           %k = and i16 %old, -256  %m = or i16 %k, %new  %r = trunc i16 %m to i8  ret i8 %r }",
        "define i8 @f(i16 %old, i8 %new) {
           %w = zext i8 %new to i16  %m = or i16 %old, %w  %s = lshr i16 %m, 8  %r = trunc i16 %s to i8  ret i8 %r }"
    ],
    "mask-of-merge": "and of or and shl zext" => parts::mask_merge
        ["define i16 @f(i16 %old, i8 %new) {
            %w = zext i8 %new to i16  %m = or i16 %old, %w  %r = and i16 %m, -256  ret i16 %r }"],
};

/// Makes what is to replace an instruction.
fn replacing(edit: &mut Editor, inst: Inst) -> Builder<'_> {
    let mut build = edit.before(inst);
    build.derived_from(inst);
    build
}

fn phi_of_one_value(edit: &mut Editor, inst: Inst) -> Option<Value> {
    only_value_of_phi(edit, inst)
}

fn select_same(edit: &mut Editor, inst: Inst) -> Option<Value> {
    match *edit.operands(inst) {
        [_, yes, no] if yes == no => Some(yes),
        _ => None,
    }
}

fn constant_to_the_right(edit: &mut Editor, inst: Inst) -> Option<Value> {
    match (edit.op(inst), edit.operands(inst)) {
        (Op::Binary(op), &[a, b]) if edit.as_int(a).is_some() => Some(replacing(edit, inst).binary(op, b, a)),
        _ => None,
    }
}
