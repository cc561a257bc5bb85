//! Without a guess, nothing that crosses a function's boundary is lost, and evidence narrows what is kept.

use crate::workshop::{Recovered, Workshop, program, recover_file_by};
use liftlab_recover::Policy;

/// The program prints the same with the recovered IR in the place of `source`, built in each of these ways.
pub fn check(guest: &str, source: &str, partner: Option<&str>, ways: &[&[&str]]) -> Option<()> {
    let shop = Workshop::new(guest)?;
    let gcc = shop.gcc()?;
    for compiler in [Some(&gcc), None] {
        let partner = partner.map(|partner| shop.compile(compiler, &program(partner), &["-O1"]));
        let run = |object: &str| {
            let executable = shop.path("elf");
            gcc.bytes(&[&["-static", "-o", &executable, object], partner.as_deref().as_slice()].concat(), b"");
            shop.run(&executable)
        };
        for flags in ways {
            let object = shop.compile(compiler, &program(source), flags);
            let expected = run(&object)?;
            for level in ["-O0", "-O2"] {
                let actual = run(&shop.recompile_by(&object, Policy::Exact, level))?;
                assert_eq!(actual, expected, "{guest} {compiler:?} {flags:?}, then {level}");
            }
        }
    }
    Some(())
}

fn check_boundaries(guest: &str, optimized: &[&str]) {
    // An older linker for RISC-V cannot read the relocations in clang's DWARF 5.
    let debug = if guest == "riscv64" { "-gdwarf-4" } else { "-g" };
    check(guest, "boundaries.c", Some("boundaries-caller.c"), &[&["-O0", debug], optimized, &["-O2", debug]]);
    check(guest, "stacks.c", None, &[&["-O0"], &["-O2"]]);
}

#[test]
fn boundaries_and_stacks_of_x86_64() {
    check_boundaries("x86-64", &["-O2"]);
}

#[test]
fn boundaries_and_stacks_of_aarch64() {
    check_boundaries("aarch64", &["-O2"]);
}

#[test]
fn boundaries_and_stacks_of_riscv64() {
    check_boundaries("riscv64", &["-O2"]);
}

#[test]
fn boundaries_and_stacks_of_mips() {
    check_boundaries("mips", &["-O2", "-DNO_JUMPS"]);
}

fn recovered(guest: &str, source: &str, flags: &[&str]) -> Option<Recovered> {
    let shop = Workshop::new(guest)?;
    let object = shop.compile(Some(&shop.gcc()?), &shop.write("c", source), flags);
    Some(recover_file_by(&object, Policy::Exact))
}

pub fn assert_has(guest: &str, source: &str, flags: &[&str], parts: &[&str]) {
    let Some(Recovered { text, warnings, .. }) = recovered(guest, source, flags) else { return };
    assert!(warnings.is_empty() && parts.iter().all(|part| text.contains(part)), "{parts:?} in {text}{warnings:?}");
}

#[test]
fn a_jump_that_cannot_be_forwarded_stays_at_state_ir() {
    let source = "int g(int); int f(int x) { return g(x + 1); }";
    assert_has("riscv64", source, &["-O2"], &["musttail call"]);
    assert_has("mips", source, &["-O2", "-g"], &["call i32 @g(i32 signext %add)"]);
    let Some(Recovered { warnings, .. }) = recovered("mips", source, &["-O2"]) else { return };
    assert!(warnings[0].contains("may read its stack arguments"), "{warnings:?}");
}

#[test]
fn a_jump_to_a_weak_import_can_be_compiled() {
    let Some(shop) = Workshop::new("aarch64") else { return };
    let object = shop.assemble(".weak g\n.globl f\n.type f, %function\nf: b g\n");
    assert!(recover_file_by(&object, Policy::Exact).text.contains("musttail"));
    shop.recompile_by(&object, Policy::Exact, "-O0");
}

#[test]
fn what_only_passes_through_is_named_so_and_debug_information_removes_it() {
    let source = "long first(long *values) { return *values; }";
    assert_has("x86-64", source, &["-O2"], &["(ptr noundef %rdi, i64 noundef %rsi.through, i64 noundef %rdx.through"]);
    for guest in ["x86-64", "aarch64", "riscv64"] {
        assert_has(guest, source, &["-O2", "-g"], &["define i64 @first(ptr noundef %values)"]);
    }
    // Line tables alone make every function look as if it took nothing.
    assert_has("x86-64", source, &["-O2", "-g1"], &["%rdx.through"]);
}

#[test]
fn a_counter_beside_an_array_that_escapes_is_a_value_only_with_debug_information() {
    let source = "void g(int *); void f(void) { int cells[8]; for (int i = 0; i < 8; i++) g(cells + i); }";
    for guest in ["x86-64", "aarch64", "riscv64", "mips"] {
        assert_has(guest, source, &["-O0", "-g"], &["%i = phi i32"]);
        let Some(Recovered { text, .. }) = recovered(guest, source, &["-O0"]) else { return };
        assert!(!text.contains("%i = phi"), "{text}");
    }
}

#[test]
fn a_frame_that_is_probed_page_by_page_is_recovered() {
    let source = "void g(char *); int f(int n) { char pad[90000]; g(pad); return pad[n]; }";
    assert_has(
        "x86-64",
        source,
        &["-O2", "-g", "-fstack-clash-protection"],
        &["define i32 @f(i32 signext noundef %n)"],
    );
}

#[test]
fn a_string_is_a_global_of_its_own_unless_its_section_is_reached_from_one_label() {
    let source = r#"int puts(const char *); int f(void) { return puts("one") + puts("two"); }"#;
    assert_has("x86-64", source, &["-O2", "-g"], &[r#"[4 x i8] c"one\00""#, r#"[4 x i8] c"two\00""#]);
    let ends =
        r#"void g(const char *, const char *); void f(void) { const char *s = "one"; g(s, s + 4); g("two", 0); }"#;
    assert_has("x86-64", ends, &["-O2", "-g", "-fno-pie"], &[r#"c"one\00two\00""#]);
}

#[test]
fn an_array_in_an_argument_on_the_stack_is_reached_where_the_caller_put_it() {
    let small = "struct b { long n, a[4]; }; long f(struct b q, int i) { return q.n + q.a[i]; }";
    let late = "struct n { short w, h; char name[9]; };
        int f(long a, long b, long c, long d, long e, long g, long h, long i, struct n n) { return n.w + n.name[a]; }";
    let cases = [
        ("x86-64", "-O2", small, "f((struct b){11, 22, 33, 44, 55}, 3) - 66"),
        ("aarch64", "-O0", late, r#"f(7, 2, 3, 4, 5, 6, 7, 8, (struct n){1, 2, "abcdefgh"}) - 105"#),
    ];
    for (guest, level, source, difference) in cases {
        let Some(shop) = Workshop::new(guest) else { return };
        let Some(gcc) = shop.gcc() else { return };
        let declaration = &source[..source.find("{ return").unwrap()];
        let main = format!(
            "int printf(const char *, ...); {declaration}; int main(void) {{ printf(\"%d\", (int)({difference})); }}"
        );
        let object = shop.compile(Some(&gcc), &shop.write("c", source), &[level]);
        let (lifted, executable) = (shop.recompile_by(&object, Policy::Exact, "-O0"), shop.path("elf"));
        gcc.bytes(&["-static", "-o", &executable, &shop.write("c", main), &lifted], b"");
        assert!(shop.run(&executable).is_none_or(|output| output == "0"), "{guest}");
    }
}

#[test]
fn an_address_that_may_be_a_local_arrays_or_an_arguments_stays_at_state_ir() {
    let biased = "int f(long i, int k) { char v[16]; for (int j = 0; j < 16; j++) v[j] = j * k; return v[i + 32]; }";
    let end = "struct s { int a[8]; }; int f(struct s s, int k) {
        int t[8]; for (int j = 0; j < 8; j++) t[j] = j * k; int *p = k > 2 ? t : s.a; return p[k] + p[7]; }";
    for (guest, source) in [("x86-64", biased), ("mips", biased), ("mips", end)] {
        let Some(Recovered { warnings, .. }) = recovered(guest, source, &["-O2"]) else { return };
        assert!(warnings.iter().any(|it| it.contains("an address in its caller's frame")), "{guest} {source}");
    }
}

#[test]
fn arguments_that_cannot_be_parted_from_the_frame_stay_at_state_ir() {
    // No register is left for the unnamed arguments, so nothing shows that the function is variadic.
    let cursor = "struct s { long a[2]; }; long f(long k, long b, long c, long d, struct s s, long e, long last, ...) {
        long sum = s.a[k & 1]; __builtin_va_list l; __builtin_va_start(l, last);
        for (int j = 0; j < 9; j++) sum = sum * 3 + __builtin_va_arg(l, long); return sum; }";
    // The double comes in the last two registers, and is read from where they were stored in one piece.
    let straddles = "double g(double, int *); double f(int k, double d, int last) { return g(d, &last); }";
    for (guest, level, source) in [("riscv64", "-O2", cursor), ("mips", "-O0", straddles)] {
        let Some(Recovered { warnings, .. }) = recovered(guest, source, &[level]) else { return };
        assert!(warnings.iter().any(|it| it.contains("an address in its caller's frame")), "{guest} {warnings:?}");
    }
}

#[test]
fn a_parameter_that_is_declared_as_an_int_stays_one() {
    let source = "void g(char *); int f(int n) { _Alignas(64) char b[64]; g(b); return b[n]; }";
    assert_has("mips", source, &["-O2", "-g"], &["@f(i32 signext noundef %n)"]);
}

#[test]
fn an_index_that_counts_from_below_its_argument_needs_a_declaration() {
    let alone = "struct s { long a[6]; }; long f(struct s s, long i) { return s.a[i - 7]; }";
    let beside = "struct s { long a[6]; }; long f(struct s s, long i) {
        volatile long t[9]; for (int j = 0; j < 9; j++) t[j] = j; return s.a[i - 7] + t[i & 7] - 2 + s.a[0] - 11; }";
    let main = "struct s { long a[6]; }; long f(struct s, long); int printf(const char *, ...);
        int main(void) { printf(\"%ld\", f((struct s){11, 22, 33, 44, 55, 66}, 10)); return 0; }";
    for source in [alone, beside] {
        let Some(Recovered { warnings, .. }) = recovered("x86-64", source, &["-O2"]) else { return };
        assert!(warnings[0].contains("an address in its caller's frame"), "{source}");
        for guest in ["x86-64", "mips"] {
            crate::linked::relinked(guest, source, main, &["-O2", "-g"], "44");
        }
    }
}

#[test]
fn a_variable_that_is_reached_from_a_base_stays_in_memory() {
    let source = "long id(long); long f(long k, long m) { long s = 0, cells[40];
        for (int j = 0; j < 40; j++) cells[j] = j * k; s += cells[id(3)]; s *= 7; return s + m; }";
    let main = "long f(long, long); long id(long x) { return x; } int printf(const char *, ...);
        int main(void) { printf(\"%ld\", f(2, 5)); return 0; }";
    crate::linked::relinked("aarch64", source, main, &["-O0", "-gdwarf-4"], "47");
}

#[test]
fn an_address_among_the_arguments_is_followed_however_it_is_made() {
    let start = "int printf(const char *, ...); struct s { long a[24]; }; long sum(const long *, const long *);";
    let sum = "long sum(const long *p, const long *end) { long s = 0; while (p != end) s = 2 * s + *p++; return s; }";
    let cases = [
        // A cursor that goes down, an address with an index, and one of two addresses.
        (
            "x86-64",
            "-O1",
            "long f(struct s s)",
            "long t = 0, *p = s.a + 24; do t = 2 * t + *--p; while (*p != 1); return t;",
            "f((struct s){1, 2, 3})",
            "17",
        ),
        (
            "x86-64",
            "-O2",
            "long f(struct s s, long i, long j)",
            "return sum(s.a + i, s.a + j) + 1;",
            "f((struct s){1, 2, 3}, 1, 3)",
            "8",
        ),
        (
            "x86-64",
            "-O2",
            "long f(struct s s, long *q, int i)",
            "long *p = i ? s.a : q; return sum(p, p + 2) + 1;",
            "f((struct s){1, 2, 3}, 0, 1)",
            "5",
        ),
        // The last store of a copy reaches into a word of its own.
        (
            "x86-64",
            "-O2",
            "struct odd { char a[19]; }; long last(struct odd); long f(struct odd *p)",
            "return last(*p) + 1;",
            "f(&(struct odd){.a[18] = 8})",
            "9",
        ),
        // A variable lies in the padding above the saved registers, and so ends where the arguments begin.
        ("aarch64", "-Os", "long f(long x)", "return sum(&x, &x + 1) + sum(&x, &x + 1);", "f(21)", "42"),
        // `va_arg` steps on by setting a bit.
        (
            "mips",
            "-O2",
            "long f(long a, long b, long c, long d, ...)",
            "__builtin_va_list l; __builtin_va_start(l, d); long t = __builtin_va_arg(l, long); return t + sum((long *)l, (long *)l + 2);",
            "f(0, 0, 0, 0, 1, 2, 3)",
            "8",
        ),
    ];
    for (guest, level, header, body, call, expected) in cases {
        let library = format!("{start} {header} {{ {body} }}");
        let last = if header.contains("odd") { "long last(struct odd o) { return o.a[18]; }" } else { "" };
        let main = format!("{start} {sum} {header}; {last} int main(void) {{ printf(\"%ld\", {call}); return 0; }}");
        crate::linked::relinked(guest, &library, &main, &[level], expected);
    }
}

#[test]
fn the_end_of_a_local_column_may_lie_above_the_frame() {
    let source = "int f(int k) { int m[8][8], s = 0;
        for (int i = 0; i < 8; i++) for (int j = 0; j < 8; j++) m[j][i] = i * k + j;
        for (int i = 0; i < 8; i++) for (int j = 0; j < 8; j++) s = s * 3 + m[j][i];
        return s; }";
    for guest in ["x86-64", "aarch64", "riscv64", "mips"] {
        assert_has(guest, source, &["-O1"], &["%frame = alloca"]);
    }
}

#[test]
fn a_function_that_reaches_its_arguments_by_address_cannot_jump_with_them() {
    let source = "struct s { long a[4]; }; long g(struct s, long);
        long f(struct s s, long i) { return g(s, s.a[i]); }";
    let Some(Recovered { warnings, .. }) = recovered("x86-64", source, &["-O2"]) else { return };
    assert!(warnings[0].contains("may read its stack arguments"), "{warnings:?}");
}

#[test]
fn the_end_of_an_argument_is_in_one_object_with_its_start() {
    let header = "struct s { long a[3]; }; long f(struct s s, struct s after)";
    let library = format!(
        "{header} {{ long t = 0; for (long *p = s.a + 3; p != s.a;) t = 10 * t + *--p; return t + after.a[0]; }}"
    );
    let call = r#"printf("%ld", f((struct s){1, 2, 3}, (struct s){4000}))"#;
    let main = format!("int printf(const char *, ...); {header}; int main(void) {{ {call}; }}");
    crate::linked::relinked("x86-64", &library, &main, &["-O0"], "4321");
}

#[test]
fn structs_are_passed_whose_copies_take_their_count_from_the_frame() {
    let start = "struct s { long a[24]; }; long g(struct s, struct s, struct s); long f(long k)";
    let library = format!("{start} {{ struct s s = {{{{0}}}}; s.a[23] = k; return g(s, s, s) + 1; }}");
    let main = format!(
        r#"{start}; int printf(const char *, ...); int main(void) {{ printf("%ld", f(7)); }}
        long g(struct s x, struct s y, struct s z) {{ return x.a[23] + y.a[23] + z.a[23]; }}"#
    );
    crate::linked::relinked("x86-64", &library, &main, &["-O0"], "22");
}

#[test]
fn a_local_array_that_ends_where_unnamed_arguments_begin_stays_at_state_ir() {
    let source = "void g(void); long f(long k, long b, long c, long d, long e, long h, long i, long last, ...) {
        long t[33], s = 0; for (int j = 0; j < 33; j++) t[j] = j * k; g();
        for (long *p = t + 33; p != t;) s = s * 3 + *--p;
        __builtin_va_list l; __builtin_va_start(l, last);
        for (int j = 0; j < 9; j++) s = s * 3 + __builtin_va_arg(l, long); return s; }";
    let Some(Recovered { warnings, .. }) = recovered("aarch64", source, &["-O2"]) else { return };
    assert!(warnings[0].contains("an address in its caller's frame"), "{warnings:?}");
}

#[test]
fn an_argument_at_the_top_of_a_local_array_is_not_parted_from_its_end() {
    let source = "struct s { long a[2]; }; void g(long *);
        long f(long k, long b, long c, long d, long e, long h, long i, struct s s, int after) {
            long t[2], x = 0; g(t); for (long *p = s.a + 2; p != s.a;) x = 3 * x + *--p; return x + after; }";
    let Some(Recovered { warnings, .. }) = recovered("aarch64", source, &["-O0"]) else { return };
    assert!(warnings[0].contains("an address in its caller's frame"), "{warnings:?}");
}

#[test]
fn unnamed_arguments_that_go_through_other_slots_are_not_taken_for_a_local_array() {
    let Some(shop) = Workshop::new("riscv64") else { return };
    let body = ".globl f; .type f, %function; f: addi sp, sp, -48; sd ra, 24(sp); sd s0, 16(sp); addi s0, sp, 32
        sd a6, 0(sp); sd a7, 8(sp); ld a3, 0(sp); ld a4, 8(sp); sd a3, 0(s0); sd a4, 8(s0); mv a0, s0; call g
        ld ra, 24(sp); ld s0, 16(sp); addi sp, sp, 48; ret\n";
    let warnings = recover_file_by(&shop.assemble(&body.replace(';', "\n")), Policy::Exact).warnings;
    assert!(warnings[0].contains("an address in its caller's frame"), "{warnings:?}");
}

#[test]
fn scratch_in_the_register_for_a_results_address_does_not_cost_the_result() {
    let Some(shop) = Workshop::new("aarch64") else { return };
    let function = |scratch: &str| {
        let body = format!(
            "sub sp, sp, 32; {scratch}; cbz x0, 1f; add sp, sp, 32; b g; 1: str x0, [x8]; mov x0, 7; add sp, sp, 32; ret"
        );
        shop.assemble(&format!(".globl f; .type f, %function; f: {body}\n").replace(';', "\n"))
    };
    let main = r#"int printf(const char *, ...); long f(long); long g(long x) { return x + 1; }
        int main(void) { printf("%ld %ld", f(0), f(1)); }"#;
    let output =
        crate::linked::output_of(&shop, &[&shop.write("c", main), &shop.recompile(&function("add x8, sp, 8"))]);
    assert!(output.as_ref().is_none_or(|output| output == "7 2"), "{output:?}");
    let warnings = recover_file_by(&function("add x8, x1, x2"), Policy::Exact).warnings;
    assert!(warnings[0].contains("may read its stack arguments"), "{warnings:?}");
}

#[test]
fn an_argument_that_is_copied_below_an_array_of_variable_length_is_passed() {
    let start = "struct b { char a[7]; }; void fill(long *, struct b *); long f(long n);
        long g(long, long, long, long, long, long, long, long, long, struct b);";
    let library = format!(
        "{start} long f(long n) {{ struct b s; long v[n]; fill(v, &s); return g(1, 2, 3, 4, 5, 6, 7, 8, v[0], s) + 1; }}"
    );
    let main = format!(
        r#"{start} int printf(const char *, ...); int main(void) {{ printf("%ld", f(3)); }}
        void fill(long *v, struct b *s) {{ *v = 30; *s = (struct b){{.a[6] = 4}}; }}
        long g(long a, long b, long c, long d, long e, long h, long i, long j, long k, struct b s) {{ return k + s.a[6]; }}"#
    );
    crate::linked::relinked("riscv64", &library, &main, &["-Os"], "35");
}

#[test]
fn a_leading_float_is_passed_beside_an_integer_that_is_left_unread() {
    let Some(shop) = Workshop::new("mips") else { return };
    let body = ".set noreorder; .globl f; .type f, %function; f: addiu $sp, $sp, -24; sw $ra, 20($sp); move $25, $4
        mtc1 $5, $f0; li $4, 1; cvt.d.w $f12, $f0; jalr $25; nop; addiu $2, $2, 1; lw $ra, 20($sp); jr $ra; addiu $sp, $sp, 24\n";
    let main = r#"int printf(const char *, ...), f(int (*)(double), int); int g(double x) { return 2 * x; }
        int main(void) { printf("%d", f(g, 20)); }"#;
    let object = shop.recompile(&shop.assemble(&body.replace(';', "\n")));
    let output = crate::linked::output_of(&shop, &[&shop.write("c", main), &object]);
    assert!(output.as_ref().is_none_or(|output| output == "41"), "{output:?}");
}

#[test]
fn a_frame_pointer_that_is_stored_may_begin_the_unnamed_arguments() {
    let Some(shop) = Workshop::new("riscv64") else { return };
    let body = ".globl f; .type f, %function; f: addi sp, sp, -32; sd ra, 24(sp); sd s0, 16(sp); addi s0, sp, 32
        sd s0, 8(sp); addi a0, sp, 8; call g; ld ra, 24(sp); ld s0, 16(sp); addi sp, sp, 32; ret\n";
    let warnings = recover_file_by(&shop.assemble(&body.replace(';', "\n")), Policy::Exact).warnings;
    assert!(warnings[0].contains("an address in its caller's frame"), "{warnings:?}");
}
