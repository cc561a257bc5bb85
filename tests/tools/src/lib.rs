//! Finds and runs the reference tools that tests compare liftlab with: LLVM, cross compilers and QEMU.
//!
//! A test whose tool is missing says so and passes, except in CI, where it fails.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// The oldest LLVM that reads everything liftlab prints.
const LLVM_VERSION: u32 = 22;

#[derive(Clone, Debug)]
pub struct Tool(String);

impl Tool {
    /// A program on `PATH`.
    pub fn find(name: &str) -> Option<Tool> {
        version_text(name).map(|_| Tool(name.to_owned())).or_else(|| missing(name))
    }

    /// A program that a test has built.
    pub fn at(path: &str) -> Tool {
        Tool(path.to_owned())
    }

    /// For a benchmark, the command `liftlab`, which `./x bench` builds beside the benchmark's folder.
    pub fn liftlab() -> Tool {
        let benchmark = std::env::current_exe().expect("a benchmark has a path");
        Tool::at(&benchmark.parent().expect("it is in a folder").with_file_name("liftlab").to_string_lossy())
    }

    /// One of LLVM's programs, such as `clang` or `opt`, with or without a version in its name.
    pub fn llvm(name: &str) -> Option<Tool> {
        let is_recent = |text: String| {
            let major = text.split_once("version ").and_then(|(_, rest)| rest.split('.').next()?.parse::<u32>().ok());
            major.is_none_or(|major| major >= LLVM_VERSION)
        };
        let mut names =
            (LLVM_VERSION..LLVM_VERSION + 8).map(|version| format!("{name}-{version}")).chain([name.into()]);
        let found = names.find(|name| version_text(name).is_some_and(is_recent));
        found.map(Tool).or_else(|| missing(&format!("{name} {LLVM_VERSION}")))
    }

    pub fn command(&self) -> Command {
        Command::new(&self.0)
    }

    /// Runs the tool with `input` as its standard input.
    pub fn attempt(&self, arguments: &[&str], input: &[u8]) -> Output {
        let mut command = self.command();
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().expect("the tool was found");
        let mut stdin = child.stdin.take().expect("its input is a pipe");
        std::thread::scope(|scope| {
            // A tool may end without reading all of its input.
            scope.spawn(move || drop(stdin.write_all(input)));
            child.wait_with_output().expect("the tool ends")
        })
    }

    /// What the tool prints. It must succeed.
    pub fn bytes(&self, arguments: &[&str], input: &[u8]) -> Vec<u8> {
        let output = self.attempt(arguments, input);
        assert!(output.status.success(), "{} {arguments:?}: {}", self.0, String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    pub fn text(&self, arguments: &[&str], input: &str) -> String {
        String::from_utf8_lossy(&self.bytes(arguments, input.as_bytes())).into_owned()
    }

    /// The IR that this clang makes of a source file, with the names of its values.
    pub fn emit_ir(&self, source: &Path, flags: &[&str]) -> String {
        let (source, include) = (source.to_string_lossy(), format!("-I{}", kernels_folder().display()));
        let fixed = ["-S", "-emit-llvm", "-w", "-fno-discard-value-names", &include, "-o", "-", &source];
        self.text(&[&fixed, flags].concat(), "")
    }
}

fn version_text(name: &str) -> Option<String> {
    let output = Command::new(name).arg("--version").output().ok()?;
    Some(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn missing(name: &str) -> Option<Tool> {
    assert!(std::env::var("CI").as_deref() != Ok("true"), "{name} is missing, and CI skips nothing");
    // The test harness would swallow `eprintln!`.
    writeln!(std::io::stderr(), "SKIPPED: {name} is not installed").ok();
    None
}

/// One of the C files in `tests/kernels`.
pub struct Kernel {
    pub name: String,
    pub path: PathBuf,
    pub source: String,
}

impl Kernel {
    /// Whether its `expects:` line says that a transform such as `runtime` must apply.
    pub fn expects(&self, transform: &str) -> bool {
        let line = self.source.lines().find_map(|line| line.strip_prefix("// expects:"));
        line.is_some_and(|line| line.split_whitespace().any(|word| word == transform))
    }
}

pub fn kernels_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../kernels")
}

/// Every kernel, by name.
pub fn kernels() -> Vec<Kernel> {
    let entries = std::fs::read_dir(kernels_folder()).expect("the kernels are in the repository").flatten();
    let mut paths: Vec<PathBuf> =
        entries.map(|entry| entry.path()).filter(|path| path.extension() == Some("c".as_ref())).collect();
    paths.sort();
    let read = |path: PathBuf| Kernel {
        name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        source: std::fs::read_to_string(&path).expect("a kernel is text"),
        path,
    };
    paths.into_iter().map(read).collect()
}
