//! `liftlab run` on executables does what QEMU does with them.

use liftlab_test_tools::Tool;

const GUESTS: [&str; 4] = ["x86_64", "aarch64", "riscv64", "mips"];

fn compile(guest: &str, source: &str, flags: &[&str]) -> Option<tempfile::TempPath> {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let arguments = [&["-x", "c", "-", "-w", "-o", path.to_str().unwrap(), "-lm"], flags].concat();
    Tool::find(&format!("{guest}-linux-gnu-gcc"))?.bytes(&arguments, source.as_bytes());
    Some(path)
}

fn run(tool: &Tool, arguments: &[&str]) -> (Option<i32>, String, String) {
    let output = tool.attempt(arguments, b"hello 9\n");
    (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

fn liftlab() -> Tool {
    Tool::at(env!("CARGO_BIN_EXE_liftlab"))
}

#[test]
fn static_dynamic_and_stripped_programs_run_as_under_qemu() {
    for guest in GUESTS {
        let Some(qemu) = Tool::find(&format!("qemu-{guest}")) else { return };
        let root = if guest == std::env::consts::ARCH { "/".to_owned() } else { format!("/usr/{guest}-linux-gnu") };
        for flags in [
            &["-O2", "-D_FORTIFY_SOURCE=2"][..],
            &["-O0", "-s", "-no-pie", "-fstack-protector-all"],
            &["-O2", "-static", "-DSTATIC"],
        ] {
            let Some(program) = compile(guest, include_str!("process.c"), flags) else { return };
            let program = program.to_str().unwrap();
            let expected = run(&qemu, &["-L", &root, program, "3", "-1", "2"]);
            assert_eq!((expected.0, expected.1.lines().last()), (Some(4), Some("goodbye")));
            assert_eq!(run(&liftlab(), &["run", program, "--args", "3,-1,2"]), expected, "{guest} {flags:?}");
        }
    }
}

#[test]
fn a_function_that_tests_the_addresses_in_its_frame_runs() {
    let source = "long f(long i) { volatile long t[8]; for (int j = 0; j < 8; j++) t[j] = j * j; return t[i]; }";
    for guest in GUESTS {
        let Some(object) = compile(guest, source, &["-O2", "-c"]) else { return };
        let object = object.to_str().unwrap();
        assert!(run(&liftlab(), &["lift", object]).1.contains(" = select "), "{guest}");
        let (status, result, _) = run(&liftlab(), &["run", object, "-f", "f", "--args", "7"]);
        assert_eq!((status, &*result), (Some(0), "49\n"), "{guest}");
    }
}

#[test]
fn a_stop_names_its_cause_and_the_guests_function() {
    let cases = [
        (
            "int main(int n) { return *(int *)(long)(n - 1); }",
            "undefined behaviour: read of 4 bytes through a null pointer",
        ),
        (
            "int main(int n) { puts(\"hi\"); return n > 5 ? fork() : getpid(); }",
            "calls `getpid`, which the built-in C library lacks",
        ),
        (
            "int main(int n) { ((int (*)())(long)(n << 24))(); }",
            "trap: the program jumps to 0x1000000, where there is no code",
        ),
        ("int main(int n) { for (;;); }", "out of fuel"),
    ];
    for ((source, words), guest) in cases.into_iter().zip(GUESTS) {
        let Some(program) = compile(guest, source, &[]) else { return };
        let (status, _, message) = run(&liftlab(), &["run", program.to_str().unwrap(), "--fuel", "100000"]);
        assert!(status == Some(125) && message.contains(words) && message.contains(" in main"), "{message}");
    }
}

#[test]
fn an_object_file_runs_only_by_function() {
    let Some(object) = compile("aarch64", "long twice(long n) { return 2 * n; }", &["-c", "-O1"]) else { return };
    let object = object.to_str().unwrap();
    let (_, result, note) = run(&liftlab(), &["run", object, "-f", "twice", "--args", "21"]);
    assert!(result == "42\n" && note.contains("the registers {42, 0, "), "{result}{note}");
    let (status, _, message) = run(&liftlab(), &["run", object]);
    assert!(status == Some(2) && message.contains("name a function with -f"), "{message}");
}
