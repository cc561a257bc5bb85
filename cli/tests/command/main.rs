//! The command as a shell sees it: output, files, messages and exit statuses.

mod c;

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

const SUM: &str = include_str!("../../../static/examples/sum.ll");
const SUM_OBJECT: &[u8] = include_bytes!("../../../static/examples/sum-riscv64.o");
const ENDLESS: &str = "declare i32 @putchar(i32)
define i32 @main() {
  br label %loop
loop:
  call i32 @putchar(i32 10)
  br label %loop
}";

/// A folder that holds `sum.ll` and `sum.o`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Folder(TempDir::new().unwrap());
        folder.write("sum.ll", SUM);
        folder.write("sum.o", SUM_OBJECT);
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn list(&self, folder: impl AsRef<Path>) -> Vec<String> {
        let entries = fs::read_dir(self.0.path().join(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_liftlab"));
        command.args(line.split(' ')).current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    #[track_caller]
    fn succeeds(&self, line: &str) -> String {
        let output = self.run(line);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn refuses(&self, line: &str, mention: &str) {
        let output = self.run(line);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{line}: {message}");
        assert!(message.contains(mention) && output.stdout.is_empty(), "{line}: {message}");
    }
}

/// In both byte orders.
fn utf16(text: &str) -> [Vec<u8>; 2] {
    [u16::to_le_bytes, u16::to_be_bytes].map(|bytes_of| text.encode_utf16().flat_map(bytes_of).collect())
}

fn utf32(text: &str) -> [Vec<u8>; 2] {
    [u32::to_le_bytes, u32::to_be_bytes].map(|bytes_of| text.chars().map(u32::from).flat_map(bytes_of).collect())
}

#[test]
fn utf32_and_unmarked_utf16_are_refused_with_the_way_out() {
    let folder = Folder::new();
    let beyond_ascii = format!("; caf\u{e9} \u{1f600}\n{SUM}");
    for (text, line) in [(SUM, "opt saved"), (&beyond_ascii, "opt saved"), ("2e958280", "lift saved --arch riscv64")] {
        for bytes in [utf16(text), utf32(text), utf32(&format!("\u{feff}{text}"))].concat() {
            folder.write("saved", bytes);
            folder.refuses(line, "save it as UTF-8");
        }
    }
}

#[test]
fn wide_hex_is_text_and_code_with_many_zeros_is_code() {
    let folder = Folder::new();
    let lift = |bytes: &[u8]| {
        folder.write("code", bytes);
        folder.succeeds("lift code --arch riscv64 --stage state")
    };
    let expected = lift(b"2e 95 82 80\n");
    for bytes in utf16("\u{feff}2e958280") {
        assert_eq!(lift(&bytes), expected, "{bytes:?}");
    }
    // `ecall` alone, and three of them before a `ret`. Each word is a character of UTF-32.
    assert_eq!(lift(b"s\0\0\0"), lift(b"73 00 00 00"));
    assert_eq!(lift(b"s\0\0\0s\0\0\0s\0\0\0g\x80\0\0"), lift(b"73 00 00 00 73 00 00 00 73 00 00 00 67 80 00 00"));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let folder = Folder::new();
    let expected = folder.succeeds("opt sum.ll");
    let windows = format!("\u{feff}{}", SUM.replace('\n', "\r\n"));
    let narrow = [
        windows.clone().into_bytes(),
        [b"; caf\xe9\n", SUM.as_bytes()].concat(),
        format!("Here it is:\n```llvm\n{SUM}```\nWhy is it slow?").into_bytes(),
        format!("```\n{}```", SUM.trim_end()).into_bytes(),
    ];
    let beyond_ascii = format!("\u{feff}; caf\u{e9} \u{1f600}\n{SUM}");
    for bytes in narrow.into_iter().chain(utf16(&windows)).chain(utf16(&beyond_ascii)) {
        folder.write("saved.txt", bytes);
        assert_eq!(folder.succeeds("opt saved.txt"), expected);
    }
}

#[test]
fn a_trace_a_link_and_a_hint_read_the_same_when_copied_from_a_message() {
    let folder = Folder::new();
    folder.succeeds("opt sum.ll -p mem2reg --trace sum.json --hints .");
    let link = folder.succeeds("trace link sum.json");
    let with_hint = "check 001.mem2reg.sum.src.ll 001.mem2reg.sum.tgt.ll --hints saved";
    for (clean, lines) in [
        (folder.read("sum.json"), &["trace show saved", "check saved"][..]),
        (link.replace('#', "%23"), &["trace show saved", "check saved"]),
        (link, &["trace show saved", "check saved"]),
        (folder.read("001.mem2reg.sum.hint.json"), &[with_hint]),
    ] {
        for line in lines {
            folder.write("saved", &clean);
            let expected = folder.succeeds(line);
            for saved in [
                format!("Here's mine:\r\n```json\r\n{clean}```\r\nWhy?"),
                format!("```\n{clean}```\nIt says:\n```\nerror\n```\n"),
                format!("\u{feff}\u{feff}{clean}\x1a"),
            ] {
                folder.write("saved", saved);
                assert_eq!(folder.succeeds(line), expected, "{line}");
            }
        }
    }
    folder.write("saved", "Mine:\n```\n{\n  \"function_id\" 3\n}\n```\n");
    folder.refuses(with_hint, "saved:4:17");
}

#[test]
fn ir_stays_ir_with_a_link_or_a_control_character_in_a_comment() {
    let folder = Folder::new();
    let function = "define i8 @f() {\n  ret i8 7\n}\n";
    for text in [
        format!("; from https://example.org/#trace1.AA.00000000\n{function}"),
        format!("{function}; \0\n"),
        format!("; \x1b[32mgreen\x1b[0m\n{function}"),
    ] {
        folder.write("f.ll", text);
        assert_eq!(folder.succeeds("run f.ll -f f"), "7\n");
    }
}

#[test]
fn a_dash_is_standard_input() {
    let folder = Folder::new();
    let mut child = folder.command("opt - -p mem2reg -o -").spawn().unwrap();
    child.stdin.take().unwrap().write_all(SUM.as_bytes()).unwrap();
    assert_eq!(child.wait_with_output().unwrap().stdout, folder.succeeds("opt sum.ll -p mem2reg").as_bytes());
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let folder = Folder::new();
    folder.succeeds("opt sum.ll -p mem2reg --trace sum.json");
    folder.write("lab.json", include_str!("../../../core/liftlab/tests/samples/lab-1.json"));
    folder.write("endless.ll", ENDLESS);
    for (line, status) in [
        ("opt sum.ll", 0),
        ("lift sum.o", 0),
        ("run sum.ll -f sum --args null,0", 0),
        ("run endless.ll", 141),
        ("check sum.json", 0),
        ("explore sum.ll --unwind 2", 0),
        ("trace show sum.json", 0),
        ("trace link sum.json", 0),
        ("lab check lab.json lab.json", 0),
        ("passes", 0),
        ("completions bash", 0),
        ("--help", 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.command(line).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(status), ""), "{line}");
    }
}

#[cfg(unix)]
#[test]
fn a_device_is_written_like_standard_output() {
    let folder = Folder::new();
    for device in ["/dev/stdout", "/dev/fd/1"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.command(&format!("opt sum.ll -o {device}")).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""), "{device}");
    }

    folder.write("log", "kept\n");
    let log = fs::File::options().append(true).open(folder.0.path().join("log")).unwrap();
    assert!(folder.command("opt sum.ll -o /dev/stdout").stdout(log).status().unwrap().success());
    assert_eq!(folder.read("log"), format!("kept\n{}", folder.succeeds("opt sum.ll")));
}

#[test]
fn bad_input_is_named() {
    let folder = Folder::new();
    folder.write("bad.ll", "define i32 @f() {\n  ret i32 %x\n}\n");
    folder.write("odd.hex", "2e 95 82 8");
    folder.write("empty", "");
    folder.write("other.json", r#"{"a": 1}"#);
    folder.refuses("opt bad.ll", "bad.ll:2:11");
    folder.refuses("opt other.json", "other.json:1:1");
    folder.refuses("opt absent.ll", "cannot read absent.ll");
    folder.refuses("opt sum.ll -p loop-unrol", "loop-unroll");
    folder.refuses("opt sum.ll -f sun", "did you mean @sum");
    folder.refuses("opt sum.o", "liftlab lift");
    folder.refuses("lift sum.ll", "liftlab opt");
    folder.refuses("lift sum.o -f sun", "did you mean @sum");
    folder.refuses("lift sum.o --arch riscv46", "riscv64");
    folder.write("nobodys.hex", "ff ff ff ff ff ff ff ff");
    folder.refuses("lift nobodys.hex", "name one with --arch");
    folder.refuses("lift odd.hex --arch riscv64", "odd.hex:1:");
    folder.refuses("lift empty", "empty");
    folder.refuses("trace show sum.ll", "not a trace");
    folder.refuses("trace show empty", "empty is empty");
    folder.refuses("trace show other.json", "other.json is not a trace");
    folder.refuses("trace show https://example.org/", "damaged");
}

#[test]
fn a_failure_overwrites_nothing() {
    let folder = Folder::new();
    folder.write("kept", "mine");
    folder.refuses("opt sum.ll -p nonsense -o kept", "nonsense");
    folder.refuses("opt sum.ll --trace kept -o absent/out.ll", "cannot write absent/out.ll");
    folder.refuses("opt sum.ll --trace kept -o kept", "two outputs");
    assert_eq!(folder.read("kept"), "mine");
    assert_eq!(folder.list("."), ["kept", "sum.ll", "sum.o"]);
}

#[test]
fn two_spellings_of_one_file_are_one_output() {
    let folder = Folder::new();
    fs::create_dir(folder.0.path().join("sub")).unwrap();
    folder.refuses("opt sum.ll -o out --trace ./sub/../out", "two outputs");
    assert_eq!(folder.list("."), ["sub", "sum.ll", "sum.o"]);
}

#[test]
fn only_ir_replaces_the_input_and_only_if_that_is_ir() {
    let folder = Folder::new();
    for line in ["lift sum.o -o sum.o", "opt sum.ll --trace ./sum.ll", "opt sum.ll --remarks sum.ll"] {
        folder.refuses(line, "is the input");
    }
    assert_eq!((fs::read(folder.0.path().join("sum.o")).unwrap(), &*folder.read("sum.ll")), (SUM_OBJECT.to_vec(), SUM));

    let promoted = folder.succeeds("opt sum.ll -p mem2reg");
    folder.succeeds("opt sum.ll -p mem2reg -o sum.ll");
    assert_eq!(folder.read("sum.ll"), promoted);
}

#[test]
fn a_read_only_file_is_left_alone() {
    let folder = Folder::new();
    folder.write("kept", "mine");
    let mut permissions = fs::metadata(folder.0.path().join("kept")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.0.path().join("kept"), permissions).unwrap();
    folder.refuses("opt sum.ll -o kept", "read-only");
    assert_eq!(folder.read("kept"), "mine");
}

#[cfg(unix)]
#[test]
fn a_link_is_written_through_even_if_it_dangles() {
    let folder = Folder::new();
    std::os::unix::fs::symlink("made.ll", folder.0.path().join("link")).unwrap();
    folder.succeeds("opt sum.ll -o link");
    assert!(folder.0.path().join("link").is_symlink());
    assert_eq!(folder.read("made.ll"), folder.succeeds("opt sum.ll"));

    std::os::unix::fs::symlink("/dev/stdout", folder.0.path().join("printer")).unwrap();
    folder.write("log", "kept\n");
    let log = fs::File::options().append(true).open(folder.0.path().join("log")).unwrap();
    assert!(folder.command("opt sum.ll -o printer").stdout(log).status().unwrap().success());
    assert_eq!(folder.read("log"), format!("kept\n{}", folder.read("made.ll")));
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_no_hidden_file() {
    let folder = Folder::new();
    let function = |number| format!("define void @f{number}() {{\n  %dead = alloca i8\n  ret void\n}}\n");
    folder.write("many.ll", (0..1000).map(function).collect::<String>());
    fs::create_dir(folder.0.path().join("hints")).unwrap();
    let mut child = folder.command("opt many.ll -p mem2reg --hints hints -o out.ll").spawn().unwrap();
    while folder.list("hints").is_empty() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    child.wait().unwrap();
    let names = [folder.list("."), folder.list("hints")].concat();
    assert_eq!(names.iter().find(|name| name.starts_with('.')), None);
}

#[test]
fn an_output_is_replaced_and_never_rewritten_in_place() {
    let folder = Folder::new();
    folder.write("out.ll", "old");
    fs::hard_link(folder.0.path().join("out.ll"), folder.0.path().join("held")).unwrap();
    folder.succeeds("opt sum.ll -o out.ll");
    assert_eq!((folder.read("out.ll"), folder.read("held")), (folder.succeeds("opt sum.ll"), "old".to_owned()));
}

#[test]
fn a_pass_that_declines_says_why_and_succeeds() {
    let folder = Folder::new();
    let output = folder.run("opt sum.ll -p loop-unroll<full> --remarks remarks.json");
    assert_eq!((output.status.code(), output.stdout), (Some(0), folder.succeeds("opt sum.ll").into_bytes()));
    let remarks: serde_json::Value = serde_json::from_str(&folder.read("remarks.json")).unwrap();
    assert_eq!((&remarks[0]["function"], &remarks[0]["outcome"]), (&"sum".into(), &"declined".into()));
    assert!(String::from_utf8(output.stderr).unwrap().contains(remarks[0]["message"].as_str().unwrap()));
}

#[test]
fn a_trace_and_its_link_give_back_every_step() {
    let folder = Folder::new();
    let passes = ["dce", "mem2reg", "loop-unroll<count=4>", "dce"];
    let last = folder.succeeds(&format!("opt sum.ll -p {} --trace sum.json", passes.join(",")));
    let link = folder.succeeds("trace link sum.json --site https://example.org/lab/");
    assert!(link.starts_with("https://example.org/lab/#trace1."));
    for source in ["sum.json", link.trim()] {
        assert_eq!(folder.succeeds(&format!("trace show {source}")), last);
        for step in 0..=passes.len() {
            let direct = folder.succeeds(&format!("opt sum.ll --passes={}", passes[..step].join(",")));
            assert_eq!(folder.succeeds(&format!("trace show {source} --step {step}")), direct, "step {step}");
        }
        folder.refuses(&format!("trace show {source} --step 5"), "0 to 4");
    }
}

#[test]
fn lifting_gives_the_same_with_and_without_a_trace() {
    let folder = Folder::new();
    let unrolled = folder.succeeds("lift sum.o -p loop-unroll<count=2> --trace sum.json");
    assert_eq!(unrolled, folder.succeeds("lift sum.o -p loop-unroll<count=2>"));
    assert_eq!(folder.run("lift sum.o --trace other.json").stderr, b"");
    assert_eq!(folder.succeeds("trace show sum.json --step 3"), folder.succeeds("lift sum.o --stage state"));
    assert_eq!(folder.succeeds("trace show sum.json --step 4"), folder.succeeds("lift sum.o"));
    assert!(folder.succeeds("trace show sum.json --step 1").contains("lw"));
}

#[test]
fn hints_stay_in_their_folder_whatever_a_function_is_called() {
    let folder = Folder::new();
    let function = |name: &str| format!("define void @\"{name}\"() {{\n  %a = alloca i8\n  ret void\n}}\n");
    folder.write("names.ll", function("../up") + &function(&"x".repeat(300)));
    folder.succeeds("opt names.ll -p mem2reg --hints hints");
    let names = folder.list("hints");
    assert_eq!(names.len(), 6);
    assert_eq!(names[..3], ["hint.json", "src.ll", "tgt.ll"].map(|end| format!("001.mem2reg..._up.{end}")));
}

#[test]
fn lists_passes_and_completions() {
    let folder = Folder::new();
    assert!(folder.succeeds("passes").contains("count=N"));
    assert!(folder.succeeds("completions bash").contains("--remarks"));
}

#[test]
fn check_takes_pairs_folders_and_traces_and_sets_its_status() {
    let folder = Folder::new();
    folder.succeeds("opt sum.ll -p loop-unroll<count=4> --hints hints --trace sum.json -o out.ll");
    for line in ["check hints", "check sum.json"] {
        assert!(folder.succeeds(line).lines().all(|line| line.ends_with(": proved")), "{line}");
    }
    folder.succeeds("opt sum.ll -p loop-unroll<count=2;remainder=none> -o out.ll");
    assert_eq!(folder.succeeds("check sum.ll out.ll"), "@sum: proved\n");
    folder.write(
        "up.c",
        "unsigned f(unsigned *a, long n) { unsigned s = 0; for (long i = 0; i < n; i++) s += a[i]; return s; }",
    );
    folder.write("down.c", "unsigned f(unsigned *a, long n) { unsigned s = 0; while (n > 0) s += a[--n]; return s; }");
    let without_hint = folder.run("check up.c down.c --json");
    assert_eq!(without_hint.status.code(), Some(3));
    assert!(String::from_utf8_lossy(&without_hint.stdout).contains("\"verdict\": \"bounded\""));

    folder.write("pair.ll", "define i8 @src(i8 %x) {\n  ret i8 %x\n}\ndefine i8 @tgt(i8 %x) {\n  ret i8 0\n}\n");
    let refuted = folder.run("check pair.ll");
    assert_eq!(refuted.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&refuted.stdout).contains("i8 %x = 1\n  The source returns 1.\n"));

    folder.write("bad.json", "{\"function_id\": 3}");
    folder.refuses("check sum.ll out.ll --hints bad.json", "$.function_id");
    folder.refuses("check sum.ll", "does not define @src");
    folder.refuses("check hints out.ll", "is a folder");
}

#[test]
fn check_takes_a_link_as_its_argument() {
    let folder = Folder::new();
    folder.succeeds("opt sum.ll -p mem2reg --trace sum.json");
    let link = folder.succeeds("trace link sum.json");
    let link = link.trim();
    assert_eq!(folder.succeeds(&format!("check {link}")), "mem2reg @sum: proved\n");
    folder.refuses(&format!("check {link} sum.ll"), "the link is a trace");
    folder.refuses(&format!("check {}", &link[..link.len() / 2]), "this link is damaged");
}

#[test]
fn a_folder_reads_the_same_after_macos_has_copied_it() {
    let folder = Folder::new();
    folder.succeeds("opt sum.ll -p mem2reg --hints hints");
    for name in folder.list("hints") {
        folder.write(&format!("hints/._{name}"), b"\0\x05\x16\x07\0\x02\0\0Mac OS X");
    }
    assert_eq!(folder.succeeds("check hints"), "001.mem2reg.sum @sum: proved\n");
}

#[test]
fn a_class_is_graded_past_a_bad_link_and_names_stay_text() {
    let link = include_str!("../../../core/liftlab/tests/samples/submission-1.link");
    let folder = Folder::new();
    folder.write("lab.json", include_str!("../../../core/liftlab/tests/samples/lab-1.json"));
    fs::create_dir(folder.0.path().join("class")).unwrap();
    folder.write("class/a.txt", format!("Dear teacher, here it is:\r\n<{}>.\r\n", link.trim()));
    folder.write("class/b.txt", &link[..link.len() / 2]);
    let named = liftlab::Document::from_link(link).unwrap().to_json().replace("A student", "=1+1;\\\"\\u001b[2J\\n");
    folder.write("class/c.json", named);

    let csv = folder.succeeds("lab check lab.json class --csv");
    let rows: Vec<&str> = csv.lines().collect();
    assert_eq!(rows[1], r#""class/a.txt","A student",1,1,1,0,3,"""#);
    assert!(rows[2].starts_with(r#""class/b.txt","","","","","","","this link is damaged"#), "{csv}");
    assert_eq!(rows[3..], [r#""class/c.json","'=1+1;"" [2J ",1,1,1,0,3,"""#]);

    let json: serde_json::Value =
        serde_json::from_str(&folder.succeeds(&format!("lab check lab.json {} --json", link.trim()))).unwrap();
    assert_eq!((&json["submissions"][0]["submission"], &json["submissions"][0]["done"]), (&"link 1".into(), &3.into()));
    assert!(folder.succeeds("lab check lab.json class/a.txt").starts_with("submission   name       task 1"));
}

#[test]
fn a_task_about_a_missing_function_is_named_and_the_others_are_graded() {
    let folder = Folder::new();
    folder.write("work", include_str!("../../../core/liftlab/tests/samples/submission-1.link"));
    let mut lab: serde_json::Value =
        serde_json::from_str(include_str!("../../../core/liftlab/tests/samples/lab-1.json")).unwrap();
    let mut grade = |function: &str| {
        lab["lab"]["tasks"][1]["function"] = function.into();
        folder.write("lab.json", lab.to_string());
        let output = folder.run("lab check lab.json work --json");
        assert!(output.status.success());
        let marks: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        (marks["submissions"][0].clone(), String::from_utf8(output.stderr).unwrap())
    };
    let (marks, warning) = grade("SUM");
    assert_eq!(warning, "warning: task 2: no function @SUM is defined; did you mean @sum?\n");
    assert_eq!(marks["tasks"][1]["comment"], "The task is at fault: no function @SUM is defined; did you mean @sum?");
    assert_eq!(marks["done"], 2);

    let (marks, warning) = grade("sum");
    assert_eq!((&marks["done"], &*warning), (&3.into(), ""));
}
