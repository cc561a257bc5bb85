//! An index from an address in the frame may lead to an argument on the stack.

use crate::linked::relinked;
use crate::workshop::{Recovered, Workshop, recover_file_by};
use liftlab_recover::Policy;

const START: &str = "int printf(const char *, ...); struct s { long a[6]; }; void fill(long *); long first(long *);";
const CALLEES: &str = "void fill(long *t) { t[0] = t[1] = t[2] = t[3] = 100; } long first(long *p) { return *p; }";

fn recovered(guest: &str, source: &str) -> Option<Recovered> {
    let shop = Workshop::new(guest)?;
    let object = shop.compile(Some(&shop.gcc()?), &shop.write("c", format!("{START} {source}")), &["-O2"]);
    Some(recover_file_by(&object, Policy::Exact))
}

#[test]
fn a_struct_is_read_from_an_address_that_looks_like_a_local_arrays() {
    // With one of these constants, the code counts from just where `t` begins.
    let mut library = START.to_owned();
    let mut main = format!("{START} {CALLEES} struct s s = {{11, 22, 33, 44, 55, 66}}; int main(void) {{");
    for bias in 4..8 {
        let header = format!("long f{bias}(long i, long b, long c, long d, struct s s)");
        library += &format!("{header} {{ long t[4]; fill(t); return s.a[i - {bias}] + t[i & 3]; }}");
        main += &format!("{header}; printf(\"%ld \", f{bias}({bias} + 2, 0, 0, 0, s));");
    }
    relinked("x86-64", &library, &(main + "}"), &["-O2"], "133 133 133 133 ");
}

#[test]
fn a_struct_is_reached_however_that_address_is_used() {
    for (body, expected) in [
        ("long x = 0; for (long j = 0; j < i; j++) { x *= 2; if (j >= 5) x += s.a[j - 5]; } return x + t[0];", "144"),
        ("return first(&s.a[i - 5]) + t[0];", "133"),
        ("s.a[i - 5] = 1; return s.a[k - 5] + t[0];", "101"),
        ("return *(k > 9 ? p : &s.a[i - 5]) + t[0];", "133"),
    ] {
        let header = "long f(struct s s, long i, long k, long *p)";
        let library = format!("{START} {header} {{ long t[4]; fill(t); {body} }}");
        let call = "f((struct s){11, 22, 33, 44, 55, 66}, 7, 7, 0)";
        let main = format!("{START} {CALLEES} {header}; int main(void) {{ printf(\"%ld\", {call}); }}");
        relinked("x86-64", &library, &main, &["-O1"], expected);
    }
}

#[test]
fn a_large_struct_is_told_from_other_objects_at_any_distance() {
    let header = "struct big { long a[1000]; }; long f(struct big s, long i, long k, long *p)";
    let main = format!(
        "{START} {CALLEES} {header}; int main(void) {{ struct big s; long other[2000];
        for (int i = 0; i < 2000; i++) s.a[i / 2] = i / 2, other[i] = -i;
        printf(\"%ld %ld %ld\", f(s, 905, 0, other), f(s, 7, 0, other), f(s, 905, 10, other)); }}"
    );
    for (body, expected) in [
        ("return *(k > 9 ? p : &s.a[i - 5]) + t[0];", "1000 102 100"),
        ("long *q = k > 9 ? p : &s.a[i - 5]; for (; k; k--) q += t[1] / 50; return *q + t[0];", "1000 102 80"),
        // No register outlasts the assembly, so the pointer goes through a slot.
        (
            r#"long *q = k > 9 ? p : &s.a[i - 5]; asm volatile("" : "+r"(q));
            asm volatile("" ::: "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "rbp", "r8", "r9", "r10", "r11", "r12",
                "r13", "r14", "r15");
            fill(t); return *q + t[0];"#,
            "1000 102 100",
        ),
    ] {
        let library = format!("{START} {header} {{ long t[4]; fill(t); {body} }}");
        relinked("x86-64", &library, &main, &["-O1"], expected);
    }
}

#[test]
fn each_guest_finds_its_arguments_from_the_frame() {
    // Each reads a local word at index 0, and its tenth argument at index 5.
    let header = "long f(long i, long b, long c, long d, long e, long g, long h, long j, long k, long wanted)";
    let main = format!(
        "{START} {CALLEES} {header}; int main(void) {{ for (long i = 0; i < 6; i += 5) printf(\"%ld \", f(i, 0, 0, 0, 0, 0, 0, 0, 0, 77)); }}"
    );
    for (guest, body) in [
        (
            "aarch64",
            "sub sp, sp, 32; str x19, [sp, 24]; mov x1, 5; str x1, [sp]; ldr x0, [sp, x0, lsl 3]; ldr x19, [sp, 24]; add sp, sp, 32; ret",
        ),
        (
            "riscv64",
            "addi sp, sp, -32; li a1, 5; sd a1, 0(sp); slli a0, a0, 3; add a0, a0, sp; ld a0, 0(a0); addi sp, sp, 32; ret",
        ),
        (
            "mips",
            "addiu $sp, $sp, -24; li $2, 5; sw $2, 0($sp); sll $2, $4, 3; sll $4, $4, 2; addu $4, $4, $2; addu $4, $4, $sp; lw $2, 0($4); addiu $sp, $sp, 24; jr $ra",
        ),
    ] {
        let Some(shop) = Workshop::new(guest) else { return };
        let object = shop.assemble(&format!(".globl f; .type f, %function; f: {body}\n").replace(';', "\n"));
        let output = crate::linked::output_of(&shop, &[&shop.write("c", &main), &shop.recompile(&object)]);
        assert!(output.as_ref().is_none_or(|output| output == "5 77 "), "{guest} {output:?}");
    }
}

#[test]
fn a_caller_shows_how_many_arguments_there_are() {
    let library = format!(
        "{START} __attribute__((noinline)) long f(struct s s, long i) {{ long t[4]; fill(t); return s.a[i - 5] + t[0]; }}
        long g(struct s *s, long i) {{ return f(*s, i) + 1; }}"
    );
    let call = "g(&(struct s){11, 22, 33, 44, 55, 66}, 7)";
    let main = format!("{START} {CALLEES} long g(struct s *, long); int main(void) {{ printf(\"%ld\", {call}); }}");
    relinked("x86-64", &library, &main, &["-O2"], "134");
}

#[test]
fn a_local_array_is_plain_where_something_shows_that_it_is_one() {
    let open = "__attribute__((noinline)) long f(long i) { long t[4]; fill(t); return t[i]; }";
    let called = format!("{open} long g(long i) {{ return f(i) + 1; }}");
    let masked = "long f(long i) { long t[4]; fill(t); return t[i & 3]; }";
    let counted =
        "long f(long n) { long t[40], s = 0; fill(t); for (long i = 0; i < n; i++) s = 3 * s + t[i]; return s; }";
    for guest in ["x86-64", "aarch64", "riscv64", "mips"] {
        for (source, is_tested) in [(open, true), (&called, false), (masked, false), (counted, false)] {
            let Some(Recovered { text, warnings, .. }) = recovered(guest, source) else { return };
            assert_eq!(warnings, [""; 0], "{guest} {source}");
            assert_eq!(text.contains(" = select "), is_tested, "{guest} {source} {text}");
        }
    }
}

#[test]
fn an_address_that_may_cut_a_struct_in_two_stays_at_state_ir() {
    let source = "long f(long i, long b, long c, long d, long e, long g, long on_stack) {
        long t[4]; fill(t); return first(t + i) + on_stack; }";
    let Some(Recovered { warnings, .. }) = recovered("x86-64", source) else { return };
    assert!(warnings[0].contains("into a local array or into an argument on the stack"), "{warnings:?}");
}

#[test]
fn unoptimized_code_folds_the_constant_too() {
    let header = "long id(long); long f(struct s s, unsigned char c)";
    let library = format!("{START} {header} {{ long x = first(s.a); x += s.a[id(10) - 8]; return x + c; }}");
    let call = "f((struct s){1, 2, 30}, 4)";
    let main = format!(
        "{START} {CALLEES} {header}; long id(long x) {{ return x; }} int main(void) {{ printf(\"%ld\", {call}); }}"
    );
    relinked("x86-64", &library, &main, &["-O0"], "35");

    let header = "struct b { char a[19]; }; long f(long i, long b, long c, long d, struct b s)";
    let library = format!("{header} {{ long x = i; return s.a[x - 40] + x; }}");
    let main =
        format!("{START} {header}; int main(void) {{ printf(\"%ld\", f(43, 0, 0, 0, (struct b){{1, 2, 3, 4}})); }}");
    for guest in ["x86-64", "mips"] {
        relinked(guest, &library, &main, &["-O0"], "47");
    }
}
