//! In an executable at fixed addresses, a number that falls in the data is an address only on evidence.

use crate::linked::{link, open_file, output_of};
use crate::workshop::{Recovered, Workshop, recover_knowing};
use liftlab_machine::prototype::Prototypes;
use liftlab_recover::Policy;

/// The room is so large that `COLOUR` lies in it on each guest.
const START: &str = "int printf(const char *, ...), puts(const char *); char room[1 << 20]; void take(long);
    #define COLOUR 0x484848\n";
const END: &str = "int main(void) { return 0; } __attribute__((weak)) void take(long x) {}";

fn recovered(shop: &Workshop, source: &str, flags: &[&str], policy: Policy) -> Option<Recovered> {
    let source = shop.write("c", format!("{START} {source} {END}"));
    let place = if shop.target.name == "riscv64" { "-Wl,-Ttext-segment=0x400000" } else { "-O1" };
    let binary = open_file(&link(shop, &[&["-no-pie", "-fno-pic", place, &source], flags].concat())?);
    assert!(binary.looks_like_address(0x48_4848) || flags.contains(&"-pie"));
    Some(recover_knowing(&binary, &[binary.find_function("f").unwrap()], policy, &Prototypes::new()))
}

/// What `f(1)` gives when it is lifted alone and linked into another program.
fn result(guest: &str, source: &str, flags: &[&str]) -> Option<String> {
    let shop = Workshop::new(guest)?;
    let Recovered { text, warnings, .. } = recovered(&shop, source, flags, Policy::Exact)?;
    assert_eq!(warnings, [""; 0], "{guest} {source} {flags:?}");
    let main = "int printf(const char *, ...), f(long); int main(void) { printf(\"%x\", f(1)); }";
    output_of(&shop, &[&shop.write("c", main), &shop.compile(None, &shop.write("ll", text), &["-O1", "-fPIC"])])
}

fn assert_gives(guest: &str, source: &str, flags: &[&str], expected: &str) {
    let Some(actual) = result(guest, source, flags) else { return };
    assert_eq!(actual, expected, "{guest} {source} {flags:?}");
}

#[test]
fn a_use_shows_a_number() {
    for level in ["-O0", "-O2"] {
        for (source, expected) in [
            ("int f(long i) { return printf(\"%lx \", (long)COLOUR); }", "484848 7"),
            ("int f(long i) { int c = i ? COLOUR : i; return c + printf(\"\"); }", "484848"),
            ("int pair[2] __attribute__((aligned(8))) = {COLOUR, 0}; int f(long i) { return pair[0]; }", "484848"),
            ("long colour = COLOUR; int f(long i) { return colour * i >> 8; }", "4848"),
        ] {
            assert_gives("x86-64", source, &[level], expected);
        }
    }
    assert_gives("x86-64", "int f(long i) { return COLOUR; }", &["-g"], "484848");
}

#[test]
fn a_use_shows_an_address() {
    for (source, expected) in [
        ("int t[4] = {1, 2, 3, 4}; int f(long i) { puts(\"a\"); return t[i]; }", "a\n2"),
        ("int t[40] = {1, 2}; int f(long i) { for (int *p = t; p != t + 40; p++) i += *p * *p; return i; }", "6"),
        ("const char *const names[] = {\"a\", \"b\"}; int f(long i) { return *names[i]; }", "62"),
        (
            "struct { char *name; int n; } rows[] = {\"a\", 5, \"b\", 6}; int f(long i) { return *rows[i].name + rows[i].n; }",
            "68",
        ),
        ("char t[4] = {1, 2}; int f(unsigned long i) { return i < 3 ? t[i] : 0; }", "2"),
        ("int x = 7, *p = &x; int f(long i) { return *p; }", "7"),
    ] {
        for guest in ["x86-64", "riscv64", "mips"] {
            for level in ["-O0", "-O2"] {
                assert_gives(guest, source, &[level], expected);
            }
        }
    }
    let callee = "int x; __attribute__((noipa)) int get(int *p) { return *p; } int f(long i) { return get(&x) + 1; }";
    let Some(shop) = Workshop::new("x86-64") else { return };
    let Some(Recovered { text, warnings, .. }) = recovered(&shop, callee, &[], Policy::Exact) else { return };
    assert!(warnings.is_empty() && text.contains("@section.bss"), "{text}{warnings:?}");
}

#[test]
fn without_evidence_the_function_stays_at_state_ir() {
    let Some(shop) = Workshop::new("x86-64") else { return };
    for source in [
        "long f(long i) { return COLOUR; }",
        "char *f(long i) { return room; }",
        "void f(long i) { take(COLOUR); take(i); }",
        "void f(long *p) { *p = COLOUR; }",
        "int f(long i) { return i == COLOUR; }",
        "int f(char *p) { return p[COLOUR]; }",
        "long f(long i) { volatile long v = i ? COLOUR : (long)room; long w = v; take(0); return i ? w : *(char *)w; }",
        "__attribute__((noipa)) long g(long v, long tag) { return tag ? v : *(char *)v; } long f(long i) { return g(COLOUR, i) + 1; }",
        "long colour = COLOUR; long f(long i) { return colour; }",
        "long colours[] = {1, COLOUR}; long f(long i) { return colours[i]; }",
        "int colours[4] = {COLOUR, 0, 1, 2}; int f(long i) { return colours[i]; }",
        "struct { char *name; long n; } rows[] = {\"a\", COLOUR, \"b\", 0}; long f(long i) { return *rows[i].name + rows[i].n; }",
        "long colour = COLOUR, *p = &colour; long f(long i) { return *p; }",
    ] {
        for level in ["-O0", "-O2"] {
            let Some(exact) = recovered(&shop, source, &[level], Policy::Exact) else { return };
            let warnings = exact.warnings.join("\n");
            assert!(warnings.contains("is a number or an address"), "{source} {level}: {}{warnings}", exact.text);
        }
        assert_eq!(recovered(&shop, source, &[], Policy::Guess).unwrap().warnings, [""; 0]);
    }
}

#[test]
fn relocations_that_are_kept_leave_no_doubt() {
    let source = "long colours[] = {1, COLOUR}; char *names[] = {\"a\", \"b\"}; char *volatile kept;
        int f(long i) { kept = names[i]; kept = \"c\"; long volatile c = COLOUR; return colours[i] + c + *kept; }";
    for guest in ["x86-64", "riscv64", "mips"] {
        assert_gives(guest, source, &["-Wl,--emit-relocs"], "9090f3");
    }
}

#[test]
fn the_end_of_a_section_is_not_taken_for_the_start_of_the_next() {
    for qualifier in ["", "const"] {
        let source = format!(
            "{qualifier} int t[40] = {{1, 2}}; int f(long i) {{ for (const int *p = t; p != t + 40; p++) i += *p * *p; return i; }}"
        );
        for flags in [&["-O0"][..], &["-O1", "-pie", "-fPIE"]] {
            assert_gives("x86-64", &source, flags, "6");
            // The library's variable is then the first in `.bss`.
            assert_gives(
                "x86-64",
                &format!("extern void *stdout; void *g(void) {{ return stdout; }} {source}"),
                flags,
                "6",
            );
        }
    }
}

#[test]
fn an_index_may_count_from_outside_its_section() {
    let near = "int t[40] = {1}, counts[4]; int f(long i) { counts[1] = 9; return counts[(i ^ 20) - 20]; }";
    assert_gives("x86-64", near, &["-O2", "-Wl,--sort-section=name", "-fdata-sections"], "9");
    let far = "int t[4] = {1}; int f(long c) { return t[c - 'a']; }";
    let Some(shop) = Workshop::new("x86-64") else { return };
    let Some(Recovered { warnings, .. }) = recovered(&shop, far, &["-O2"], Policy::Exact) else { return };
    assert!(warnings[0].contains("an array that it does not lie in"), "{warnings:?}");
}

#[test]
fn a_word_that_is_reached_from_the_global_pointer_is_in_doubt_too() {
    let Some(shop) = Workshop::new("riscv64") else { return };
    let source = "long before[4] = {1}, first = 1, colour = COLOUR, last = 2; long f(long i) { return colour + i; }";
    let Some(Recovered { warnings, .. }) = recovered(&shop, source, &["-O2"], Policy::Exact) else { return };
    assert!(warnings[0].contains("the 0x484848 that it may read"), "{warnings:?}");
}

fn assert_refused(guest: &str, source: &str, flags: &[&str], reason: &str) {
    let Some(shop) = Workshop::new(guest) else { return };
    let Some(Recovered { text, warnings, .. }) = recovered(&shop, source, flags, Policy::Exact) else { return };
    assert!(warnings.iter().any(|warning| warning.contains(reason)), "{guest} {source} {flags:?}: {text}{warnings:?}");
}

#[test]
fn a_base_may_be_folded_far_out_of_the_data() {
    let read = "int t[40] = {1, 7}; int f(long i) { return t[(i ^ 100000) - 100000]; }";
    let walked = "int t[40] = {1, 7}; int f(long i) {
        int s = 0; for (long j = i ^ 100000; j < 100002 + i; j++) s = s * 3 + t[j - 100000]; return s; }";
    let handed_out = "int t[40] = {1, 7}; int *f(long c) { return &t[c - 'a']; }";
    let in_constant =
        "const int c[9000] = {9}; int t[40] = {1, 7}; int f(long i) { return t[(i ^ 5000) - 5000] + c[i]; }";
    for source in [read, walked, handed_out, in_constant] {
        assert_refused("x86-64", source, &["-O2"], "an array that it does not lie in");
    }
    assert_refused("aarch64", walked, &["-O2", "-Wl,-Ttext-segment=0x400000"], "an array that it does not lie in");

    // For RISC-V only clang folds it, into both parts of the address.
    let Some(shop) = Workshop::new("riscv64") else { return };
    let object = shop.compile(None, &shop.write("c", format!("{read} {END}")), &["-O2", "-fno-pic"]);
    let Some(executable) = link(&shop, &["-no-pie", &object]) else { return };
    let binary = open_file(&executable);
    let found = recover_knowing(&binary, &[binary.find_function("f").unwrap()], Policy::Exact, &Prototypes::new());
    assert!(found.warnings[0].contains("an array that it does not lie in"), "{:?}", found.warnings);
}

#[test]
fn a_distant_member_of_what_is_shown_to_be_an_object_is_no_such_base() {
    let source =
        "struct s { int first; char gap[100000]; int last; }; int f(struct s *p) { return p->first + p->last; }";
    for guest in ["x86-64", "riscv64", "mips"] {
        let Some(shop) = Workshop::new(guest) else { return };
        let Some(Recovered { warnings, .. }) = recovered(&shop, source, &["-O2"], Policy::Exact) else { return };
        assert_eq!(warnings, [""; 0], "{guest}");
    }
}

#[test]
fn a_number_in_a_union_is_no_pointer_because_its_neighbour_is() {
    for source in [
        "struct v t[] = {{0, {.p = \"a\"}}, {1, {COLOUR}}}; int f(long i) { return t[i].tag ? t[i].n >> 4 : *t[i].p; }",
        "struct v v = {1, {COLOUR}}; int f(long i) { return v.tag ? v.n >> 4 : *v.p; }",
        "struct v v = {1, {COLOUR}}; long f(long i) { return v.tag ? v.n + i : *v.p; }",
        "struct v v = {1, {COLOUR}}, *volatile q = &v; int f(long i) { return v.tag ? q->n >> 4 : *v.p; }",
    ] {
        let source = format!("struct v {{ long tag; union {{ long n; char *p; }}; }}; {source}");
        for level in ["-O0", "-O2"] {
            assert_refused("x86-64", &source, &[level], "is a number or an address");
        }
    }
}

#[test]
fn an_end_that_is_also_a_librarys_variable_has_to_show_which_it_is() {
    let start = "extern void *stdout; void *g(void) { return stdout; } int t[40] = {1, 2, [39] = 5};";
    for kind in [&["-O2"][..], &["-O2", "-pie", "-fPIE"]] {
        for source in [
            "int *volatile e; int f(long i) { e = t + 40; return e[-i]; }",
            "int f(long i) { return (t + 40)[-i]; }",
            "void f(long i) { take((long)&stdout); take(i); }",
        ] {
            assert_refused("x86-64", &format!("{start} {source}"), kind, "the address of stdout or the end");
        }
        let in_data = format!("{start} int *const e[] = {{t, t + 40}}; int f(long i) {{ return e[i][-1]; }}");
        assert_refused("x86-64", &in_data, kind, "at stdout or at the end");
        assert_gives("x86-64", &format!("{start} int f(long i) {{ return !stdout + t[i]; }}"), kind, "2");
    }
}

#[test]
fn the_end_of_a_walk_may_count_from_the_next_section() {
    let source = "int t[40] = {1, 7, 3, 4}; int f(long i) {
        int s = 0; for (long j = i ^ 1000; j < 1002 + i; j++) s = s * 3 + t[j - 1000]; return s; }";
    assert_gives("x86-64", source, &["-O2", "-pie", "-fPIE"], "18");
}

#[test]
fn what_the_global_offset_table_holds_is_no_folded_base() {
    let source = "int t[40] = {1, 7}; __thread int own __attribute__((tls_model(\"initial-exec\")));
        int f(long i) { return t[i] + own; }";
    for guest in ["aarch64", "riscv64", "mips"] {
        let Some(shop) = Workshop::new(guest) else { return };
        let Some(found) = recovered(&shop, source, &["-O2", "-fPIC"], Policy::Exact) else { return };
        assert!(!found.warnings.iter().any(|it| it.contains("indexes from")), "{guest} {:?}", found.warnings);
    }
}

/// `t` comes after `far` in the file, so that the distance between them can be folded into its address.
fn with_base_at(shop: &Workshop, target: &str, flags: &[&str]) -> Option<String> {
    let source = |distance: u64| {
        format!(
            "const int far[64] = {{9, 9}}; int t[40] = {{1, 7, 3, 4}}; extern void *stdout; void *g(void) {{ return stdout; }}
            int f(long i) {{ int s = 0; for (long j = i ^ {distance}; j < ({distance} ^ i) + 2 * i; j++) s = s * 3 + t[j - ({distance} ^ 1) + 1]; return s; }}"
        )
    };
    let program = shop.write("c", format!("{START} {} {END}", source(1000)));
    let binary = open_file(&link(shop, &[flags, &[&program]].concat())?);
    let address_of = |name: &str| binary.symbols.iter().find(|symbol| symbol.name == name).map(|it| it.address);
    let base = address_of(target).or(binary.sections.iter().find(|it| it.name == target).map(|it| it.address + 16))?;
    Some(source(((address_of("t")? - base) / 4) & !1))
}

#[test]
fn a_base_may_be_folded_into_any_other_data() {
    let Some(shop) = Workshop::new("x86-64") else { return };
    let (fixed, moving) = (["-O2", "-no-pie", "-fno-pic"], ["-O2", "-pie", "-fPIE"]);
    for (target, flags) in [("far", fixed), ("far", moving), (".eh_frame", moving), (".dynamic", moving)] {
        let Some(source) = with_base_at(&shop, target, &flags) else { return };
        assert_gives("x86-64", &source, &flags, "18");
    }
    let Some(in_code) = with_base_at(&shop, "main", &moving) else { return };
    assert_refused("x86-64", &in_code, &moving, "an array that it does not lie in");
}

#[test]
fn a_base_may_be_folded_into_a_librarys_variable() {
    let source = "extern void *stdout; void *g(void) { return stdout; } int t[4];
        int f(long i) { ((volatile int *)t)[1] = 7; return t[(i ^ 6) - 6]; }";
    assert_gives("x86-64", source, &["-O2"], "7");
}

#[test]
fn data_stays_apart_where_each_index_is_bounded() {
    let Some(shop) = Workshop::new("x86-64") else { return };
    let source = "const int c[8] = {1, 2}; int t[40] = {3};
        int f(long i) { int s = c[i & 7]; for (int j = 0; j < i; j++) s += s * t[j]; return s; }";
    for flags in [&["-O0"][..], &["-O1"], &["-O1", "-pie", "-fPIE"]] {
        let Some(Recovered { text, .. }) = recovered(&shop, source, flags, Policy::Exact) else { return };
        assert!(text.contains("@section.rodata = internal constant"), "{flags:?} {text}");
    }
    let tested = "const int c[8] = {1, 2}; int f(unsigned long i) { return i < 7 ? c[i] : 0; }";
    let Some(Recovered { text, .. }) = recovered(&shop, tested, &["-O1"], Policy::Exact) else { return };
    assert!(text.contains("@section.rodata = internal constant"), "{text}");
}

#[test]
fn a_base_near_zero_or_only_handed_out_is_in_doubt_too() {
    for source in [
        "int f(long i) { return *(int *)(4 * i + 64); }",
        "int t[40] = {1}; int *f(long i) { return &t[i - 500000]; }",
        "char t[40] = {1}; void f(long i) { take((long)&t[i - 500000]); take(0); }",
    ] {
        assert_refused("x86-64", source, &["-O2"], "an array that it does not lie in");
    }
    assert_gives("x86-64", "int f(long i) { return 4 * i + 500000; }", &["-O2"], "7a124");
}

#[test]
fn a_number_in_a_union_may_equal_the_address_of_a_symbol() {
    // The number has the same bits as the address, which is all that the file shows.
    for source in [
        "struct v t[] = {{0, {.p = \"a\"}}, {1, {.p = room}}}; long f(long i) { return t[i].tag ? t[i].n : *t[i].p; }",
        "struct v v = {1, {.p = room}}; int f(long i) { return v.tag ? v.n == i : *v.p; }",
        "struct v v = {1, {.p = room}}, *volatile q = &v; int f(long i) { return v.tag ? q->n >> 4 : *v.p; }",
        "struct v v = {1, {.p = room}}; __attribute__((noipa)) int g(struct v *q) { return q->n >> 4; }
         int f(long i) { return v.tag ? g(&v) + 1 : *v.p; }",
    ] {
        let source = format!("struct v {{ long tag; union {{ long n; char *p; }}; }}; {source}");
        for level in ["-O0", "-O2"] {
            assert_refused("x86-64", &source, &[level], "is a number or an address");
        }
    }
}
