//! Compiled programs behave in the interpreter as they do on this machine.

use std::path::{Path, PathBuf};

use liftlab_exec::{Host, Machine, Stream};
use liftlab_test_tools::{Tool, kernels, kernels_folder};

use crate::read;

const INPUT: &[u8] = b"12 -0x1f 2.5e1 word rest of the line\nsecond line\nlast";

struct Keyboard(&'static [u8]);

impl Host for Keyboard {
    /// A few bytes at a time, so that fields straddle reads.
    fn read(&mut self) -> Vec<u8> {
        self.0.split_off(..self.0.len().min(5)).unwrap().to_vec()
    }
}

fn interpreted(ir: &str, label: &str) -> (i32, String) {
    let module = read(ir);
    let mut machine = Machine::new(&module).unwrap();
    let status = machine.run_main(&["program"], &mut Keyboard(INPUT));
    let status = status.unwrap_or_else(|stop| panic!("{label}: {}", stop.describe(&module)));
    (status, String::from_utf8_lossy(machine.output(Stream::Output)).into_owned())
}

fn native(clang: &Tool, source: &Path, flags: &[&str]) -> (i32, String) {
    let name = flags.last().map_or(source, Path::new).file_name().unwrap();
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name).with_extension("native");
    let (program, source, include) =
        (program.to_str().unwrap(), source.to_str().unwrap(), format!("-I{}", kernels_folder().display()));
    let libraries: &[&str] = if source.ends_with(".cpp") { &["-lm", "-lstdc++"] } else { &["-lm"] };
    clang.bytes(&[&["-w", &include, "-o", program, source], flags, libraries].concat(), b"");
    let output = Tool::at(program).attempt(&[], INPUT);
    (output.status.code().unwrap(), String::from_utf8_lossy(&output.stdout).into_owned())
}

#[track_caller]
fn expect_same(expected: &(i32, String), found: &(i32, String), label: &str) {
    assert!(!expected.1.is_empty(), "{label} prints nothing");
    expected.1.lines().zip(found.1.lines()).for_each(|(expected, found)| assert_eq!(found, expected, "{label}"));
    assert_eq!(found, expected, "{label}");
}

fn program(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs").join(name)
}

/// Compiles a program with each set of flags, and compares with one native run.
fn compare(name: &str, variants: &[&[&str]]) {
    let Some(clang) = Tool::llvm("clang") else { return };
    let expected = native(&clang, &program(name), &[]);
    for flags in variants {
        let label = format!("{name} {flags:?}");
        expect_same(&expected, &interpreted(&clang.emit_ir(&program(name), flags), &label), &label);
    }
}

#[test]
fn the_kernels() {
    let Some(clang) = Tool::llvm("clang") else { return };
    let driver = kernels_folder().join("driver/driver.c");
    for (kernel, level) in kernels().iter().zip(["-O2", "-O1", "-O3"].into_iter().cycle()) {
        let flags = ["-DDISJOINT", "-include", kernel.path.to_str().unwrap()];
        let ir = clang.emit_ir(&driver, &[&[level], &flags[..]].concat());
        expect_same(&native(&clang, &driver, &flags), &interpreted(&ir, &kernel.name), &kernel.name);
    }
}

#[test]
fn the_c_library() {
    compare("library.c", &[&["-O0", "-fno-builtin"], &["-O2"], &["-O2", "-D_FORTIFY_SOURCE=2"]]);
}

#[test]
fn the_c_language_on_every_target() {
    let targets = [
        "x86_64-linux-gnu",
        "aarch64-linux-gnu",
        "riscv64-linux-gnu",
        "riscv32-linux-gnu",
        "mips-linux-gnu",
        "i686-linux-gnu",
    ];
    let targets = targets.into_iter().chain([
        "x86_64-windows-msvc",
        "arm64-apple-macos",
        "wasm32-wasi",
        "mips64-linux-gnuabi64",
        "armv7-linux-gnueabihf",
    ]);
    let variants: Vec<_> = targets.flat_map(|target| ["-O0", "-O3"].map(|level| ["-target", target, level])).collect();
    compare("language.c", &variants.iter().map(|flags| &flags[..]).collect::<Vec<_>>());
}

#[test]
fn classes_and_exceptions() {
    compare("classes.cpp", &[&["-O0"], &["-O2"]]);
}

#[test]
fn strings_streams_and_containers() {
    compare("containers.cpp", &[&["-O0"], &["-O2"], &["-O1", "-std=c++20"]]);
}

#[test]
fn rust() {
    let Some(rustc) = Tool::find("rustc") else { return };
    let (source, built) = (program("iterators.rs"), Path::new(env!("CARGO_TARGET_TMPDIR")).join("iterators.native"));
    let (fixed, built) = (["--edition=2024", "-Ccodegen-units=1", source.to_str().unwrap()], built.to_str().unwrap());
    rustc.text(&[&fixed[..], &["-o", built]].concat(), "");
    let expected = (0, Tool::at(built).text(&[], ""));
    for level in ["-Copt-level=2", "-Copt-level=3"] {
        let ir = rustc.text(&[&fixed[..], &[level, "--crate-type=lib", "--emit=llvm-ir=-"]].concat(), "");
        expect_same(&expected, &interpreted(&ir, level), level);
    }
}
