//! Which accesses become `volatile`.

use crate::targets::TARGETS;
use crate::workshop::{Workshop, recover_file, recover_file_by};
use liftlab_recover::Policy;

/// How many volatile loads and stores each guest's code for this source is recovered with.
fn check(source: &str, level: &str, is_expected: impl Fn(usize, usize) -> bool) {
    for target in TARGETS {
        let Some(shop) = Workshop::new(target.name) else { return };
        let text = recover_file(&shop.compile(None, &shop.write("c", source), &[level])).text;
        let [loads, stores] = ["load volatile", "store volatile"].map(|access| text.matches(access).count());
        assert!(is_expected(loads, stores), "{source} for {}: {text}", target.name);
    }
}

#[test]
fn a_load_that_a_loop_waits_on_is_volatile() {
    for (source, level) in [
        ("int f(volatile int *flag) { while (!*flag); return 7; }", "-O0"),
        ("volatile int flag; int n; void f(void) { while (!(flag & 4)) n++; }", "-O2"),
        ("int f(volatile int *flag) { for (int i = 0; i < 999; i++) if (*flag) return i; return -1; }", "-O1"),
        ("volatile int flag; void g(void); void f(void) { for (;;) if (flag) { flag = 0; g(); } }", "-O2"),
    ] {
        check(source, level, |loads, stores| loads > 0 && stores == 0);
    }
}

#[test]
fn a_bound_or_a_cursor_that_a_loop_loads_is_plain() {
    let source = "void f(int *a, int *n) { for (int i = 0; i < *n; i++) a[i] = i; }
                  int g(char *s) { int n = 0; while (*s++ != 'x') n += 3; return n; }
                  void pop(int *); void h(int *size) { while (*size) pop(size); }
                  void k(int *n, int *sum) { while (--*n) *sum += 2; }";
    check(source, "-O0", |loads, stores| loads + stores == 0);
    check(source, "-O1", |loads, stores| loads + stores == 0);
}

#[test]
fn every_access_at_an_absolute_address_is_kept() {
    let source = "#define PORT ((volatile int *)0x40021018)
                  int own; int f(long i) { PORT[0]; PORT[1] = 1; PORT[1] = 2; PORT[i] = 3; return PORT[2] + own; }";
    check(source, "-O1", |loads, stores| (loads, stores) == (2, 3));
    let typed = "float f(void) { return *(volatile float *)0x40021018 * 3 + **(float *volatile *)0x40021020; }";
    check(typed, "-O1", |loads, _| loads == 2);
}

/// The same without guesses, from each compiler.
fn check_exact(source: &str, flags: &[&str], expected: (usize, usize)) {
    for target in TARGETS {
        let Some(shop) = Workshop::new(target.name) else { return };
        for compiler in shop.compilers() {
            let object = shop.compile(compiler.as_ref(), &shop.write("c", source), flags);
            let text = recover_file_by(&object, Policy::Exact).text;
            let [loads, stores] = ["load volatile", "store volatile"].map(|access| text.matches(access).count());
            assert_eq!((loads, stores), expected, "{source} for {}: {text}", target.name);
        }
    }
}

#[test]
fn a_variable_that_debug_information_calls_volatile_keeps_its_accesses() {
    for storage in ["", "static"] {
        let source = format!("{storage} volatile int v; int n; int f(void) {{ v = 1; v = 2; n = 3; return v + v; }}");
        check_exact(&source, &["-O2", "-g"], (2, 2));
    }
    check_exact("int f(volatile int *p) { *p = 1; *p = 2; return *p + *p; }", &["-O2", "-g"], (2, 2));
    check_exact("int n; int f(int *p) { volatile int own = *p; n = own; return own; }", &["-O2", "-g"], (0, 0));
}

#[test]
fn data_that_a_flag_announces_is_loaded_again() {
    let acquiring = "_Atomic int flag; int data; int f(void) {
        int before = data; return before + __atomic_load_n((int *)&flag, __ATOMIC_ACQUIRE) + data; }";
    check_exact(acquiring, &["-O2", "-g"], (3, 0));
    let fenced = "int flag, data; void g(void); void f(void) {
        g(); data = 1; __atomic_thread_fence(__ATOMIC_SEQ_CST); flag = 1; }";
    check_exact(fenced, &["-O2"], (0, 2));
    let waiting = "int flag, data; int f(void) {
        int before = data; while (!__atomic_load_n(&flag, __ATOMIC_ACQUIRE)); return before + data; }";
    check_exact(waiting, &["-O1"], (3, 0));
    // Here the callee may well be what changes the flag.
    let calling = "int flag, data; void g(void); int f(void) { do g(); while (!flag); return data; }";
    check_exact(calling, &["-O1"], (1, 0));
}
