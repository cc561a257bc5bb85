//! What AArch64 code recovers to, where that is more than running the same.

use crate::workshop::{Workshop, expect_recovered, expect_refused, recover_file};

const GUEST: &str = "aarch64";

#[test]
fn a_conditional_comparison_is_two_comparisons() {
    let body = "cmp x0, x1; ccmp x2, x3, 0, lt; cset x0, hi; ret";
    let Some(text) = expect_recovered(GUEST, body, &["i64 %x0, %x1", "i64 %x2, %x3"]) else { return };
    assert_eq!(text.matches("icmp").count(), 2, "{text}");
}

#[test]
fn the_sum_of_a_vector_is_no_vector_result() {
    let body = "ldr q0, [x0]; addv s0, v0.4s; fmov w0, s0; ret";
    let Some(text) = expect_recovered(GUEST, body, &["llvm.vector.reduce.add.v4i32"]) else { return };
    assert!(!text.contains("x double>"), "{text}");
}

#[test]
fn a_system_call_and_the_thread_pointer() {
    expect_recovered(GUEST, "mrs x1, tpidr_el0; mov x8, 64; svc 0; ret", &["\"svc #0\"", "@llvm.thread.pointer"]);
}

#[test]
fn a_table_of_bytes_ends_where_its_bounds_check_says() {
    // Its fifth byte would lead to where the stack pointer has moved.
    let body = "cmp w0, 3; b.hi 1f; adr x1, table; ldrb w0, [x1, w0, uxtw]; adr x1, 1f; add x1, x1, w0, sxtb 2; br x1; \
                1: mov x0, 5; ret; sub sp, sp, 16; add sp, sp, 16; mov x0, 7; ret; .section .rodata; table: .byte 0, 2, 0, 2, 3";
    expect_recovered(GUEST, body, &["switch i32"]);
}

#[test]
fn an_argument_that_is_reloaded_from_a_kept_base_has_its_value() {
    let body = "sub sp, sp, 96; stp x29, x30, [sp, 80]; add x29, sp, 80; sub x8, x29, 48; str x8, [sp, 8]; \
                str x0, [x8, 40]; ldr x8, [sp, 8]; ldr x0, [x8, 40]; add x0, x0, 1; ldp x29, x30, [sp, 80]; \
                add sp, sp, 96; ret";
    expect_recovered(GUEST, body, &["add i64 %x0, 1"]);
}

#[test]
fn an_unoptimized_leaf_with_an_array_gets_its_counter_back() {
    let Some(shop) = Workshop::new(GUEST) else { return };
    let source = "int f(long n) { int cells[9]; for (long i = 0; i < 9; i++) cells[i] = i; return cells[n]; }";
    let text = recover_file(&shop.compile(None, &shop.write("c", source), &["-O0"])).text;
    assert!(text.contains("phi i64") && !text.contains("store i64"), "{text}");
}

#[test]
fn what_has_no_meaning_is_named() {
    expect_refused(GUEST, "msr fpcr, x0; ret", "is not supported");
    expect_refused(GUEST, "mrs x0, fpcr; ret", "the value of fpcr");
    expect_refused(GUEST, "fcvt h0, s0; ret", "`fcvt h0, s0` is not supported");
    expect_refused(GUEST, ".inst 0x72400c23; ret", "are no aarch64 instruction");
    expect_refused(GUEST, "mrs x0, tpidr_el0; add x0, x0, :tprel_lo12_nc:counter; ret", "thread-local");
}

#[test]
fn a_signalling_nan_wins_in_fmaxnm() {
    let library = "typedef float four __attribute__((vector_size(16)));
        double one(double a, double b) { __asm__(\"fmaxnm %d0, %d0, %d1\" : \"+w\"(a) : \"w\"(b)); return a; }
        four all(four a, four b) { __asm__(\"fminnm %0.4s, %0.4s, %1.4s\" : \"+w\"(a) : \"w\"(b)); return a; }";
    let main = "typedef float four __attribute__((vector_size(16))); double one(double, double); four all(four, four);
        int printf(const char *, ...);
        int main(void) {
            four x = all((four){__builtin_nansf(\"\"), __builtin_nanf(\"\"), 1}, (four){2, 2, 2});
            printf(\"%g %g %g %g %g\", one(2, __builtin_nans(\"\")), one(2, __builtin_nan(\"\")), x[0], x[1], x[2]); }";
    crate::linked::relinked("aarch64", library, main, &["-O2"], "nan 2 nan 2 1");
}
