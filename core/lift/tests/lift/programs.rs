//! Recovered IR takes its object file's place in a program, which must print the same.

use crate::workshop::{Workshop, program, recover_file};
use liftlab_test_tools::{Tool, kernels, kernels_folder};

const GCC: &str = "riscv64-linux-gnu-gcc";

/// Each kernel is built in one of the ways, in turn.
fn check_kernels(guest: &'static str, ways: &[(Option<&Tool>, &[&str])]) -> Option<()> {
    let shop = Workshop::new(guest)?;
    let (runtime, source) = (shop.runtime(), kernels_folder().join("driver/driver.c"));
    let driver = shop.compile(None, &source.to_string_lossy(), &["-O1", "-ffreestanding", "-DDISJOINT"]);
    for (kernel, (gcc, flags)) in kernels().iter().zip(ways.iter().cycle()) {
        let object = shop.compile(*gcc, &kernel.path.to_string_lossy(), flags);
        let expected = shop.run_bare(&[&runtime, &driver, &object])?;
        assert_eq!(
            shop.run_bare(&[&runtime, &driver, &shop.recompile(&object)])?,
            expected,
            "{} {flags:?}",
            kernel.name
        );
    }
    Some(())
}

#[test]
fn kernels_from_gcc() {
    let Some(gcc) = Tool::find(GCC) else { return };
    let gcc = Some(&gcc);
    check_kernels("riscv64", &[(gcc, &["-O0"]), (gcc, &["-O2"]), (gcc, &["-Os", "-fno-pie", "-march=rv64gc_zba_zbb"])]);
}

#[test]
fn kernels_from_clang() {
    check_kernels(
        "riscv64",
        &[(None, &["-O2"]), (None, &["-O1", "-fno-pic", "-mno-relax"]), (None, &["-O0", "-fPIC"])],
    );
}

#[test]
fn kernels_for_riscv32() {
    check_kernels("riscv32", &[(None, &["-O0"]), (None, &["-O2"])]);
}

fn check_with_libc(source: &str, partner: Option<&str>) -> Option<()> {
    let (shop, gcc) = (Workshop::new("riscv64")?, Tool::find(GCC)?);
    let partner = partner.map(|partner| shop.compile(Some(&gcc), &program(partner), &["-O1"]));
    let run = |object: &str| {
        let executable = shop.path("elf");
        gcc.bytes(&[&["-static", "-o", &executable, object], partner.as_deref().as_slice()].concat(), b"");
        shop.run(&executable)
    };
    for compiler in [Some(&gcc), None] {
        for flags in [["-O0", "-fPIE"], ["-O1", "-fno-pic"], ["-O2", "-fPIC"]] {
            let object = shop.compile(compiler, &program(source), &flags);
            assert_eq!(run(&shop.recompile(&object))?, run(&object)?, "{compiler:?} {flags:?}");
        }
    }
    Some(())
}

#[test]
fn calling_conventions() {
    check_with_libc("conventions.c", Some("conventions-caller.c"));
}

#[test]
fn frames_data_and_tables() {
    check_with_libc("memory.c", None);
}

#[test]
fn a_shared_library_is_recovered_through_its_stubs_and_its_offset_table() {
    let Some((shop, gcc)) = Workshop::new("riscv64").zip(Tool::find(GCC)) else { return };
    let source = shop.write("c", "int puts(const char *); extern int n; int f(void) { return puts(\"hi\") + n; }");
    let library = shop.path("so");
    gcc.bytes(&["-O1", "-fPIC", "-shared", "-nostdlib", &source, "-o", &library], b"");
    let text = recover_file(&library).text;
    for expected in ["c\"hi\\00\"", "call i32 @puts(ptr @section.rodata)", "load i32, ptr @n"] {
        assert!(text.contains(expected), "{expected} in {text}");
    }
}
