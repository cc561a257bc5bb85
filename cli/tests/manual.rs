//! The manual's commands, typed into a shell by someone who has a fresh checkout and has installed `liftlab`.
//!
//! Each line of an `sh` block is a command. In a `console` block a command follows `$ `, and the lines under it are all
//! that it prints, where `…` stands for any text. A command must succeed, unless its comment says `# exits with N`.
//! A here-document ends with `END`. The commands of one page run in order, in a folder of their own.

use std::path::{Path, PathBuf};
use std::{env, fs, iter};

use liftlab_test_tools::Tool;
use tempfile::TempDir;
use walkdir::WalkDir;

/// What the manual's commands may read.
const CHECKED_OUT: [&str; 2] = ["static/examples", "core/liftlab/tests/samples"];

/// These build or install, which takes minutes. `./x test-packages` does that.
const NOT_RUN: [&str; 2] = ["cargo", "npm"];

struct Example {
    line: usize,
    command: String,
    output: Option<String>,
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// The name and the text of each page.
fn pages() -> Vec<(String, String)> {
    let docs = fs::read_dir(root().join("docs")).unwrap();
    let docs = docs.map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    let names = iter::once("README.md".to_owned()).chain(docs).filter(|name| name.ends_with(".md"));
    names.map(|name| (name.clone(), fs::read_to_string(root().join(name)).unwrap())).collect()
}

fn examples(page: &str) -> Vec<Example> {
    let (mut examples, mut language) = (Vec::<Example>::new(), None);
    for (line, text) in (1..).zip(page.lines()) {
        if let Some(label) = text.trim_start().strip_prefix("```") {
            language = language.is_none().then_some(label);
            continue;
        }
        let is_open = |command: &str| command.contains("<<'END'") && !command.ends_with("\nEND");
        if let Some(example) = examples.last_mut().filter(|example| is_open(&example.command)) {
            example.command.extend(["\n", text]);
            continue;
        }
        match (language, text.strip_prefix("$ ")) {
            (None, _) => {}
            (Some("sh"), _) => examples.push(Example { line, command: text.to_owned(), output: None }),
            (Some("console"), Some(command)) => {
                examples.push(Example { line, command: command.to_owned(), output: Some(String::new()) });
            }
            (Some("console"), None) => {
                let output = examples.last_mut().and_then(|example| example.output.as_mut());
                output.expect("output follows a command").extend([text, "\n"]);
            }
            (Some(_), prompted) => {
                assert!(
                    prompted.is_none() && !text.starts_with("liftlab "),
                    "label the block of `{text}` as a shell's"
                );
            }
        }
    }
    examples
}

fn checkout() -> TempDir {
    let (root, folder) = (root(), TempDir::new().unwrap());
    for entry in CHECKED_OUT.iter().flat_map(|part| WalkDir::new(root.join(part))).map(Result::unwrap) {
        let copy = folder.path().join(entry.path().strip_prefix(&root).unwrap());
        match entry.file_type().is_dir() {
            true => fs::create_dir_all(copy).unwrap(),
            false => _ = fs::copy(entry.path(), copy).unwrap(),
        }
    }
    folder
}

/// Whether `text` is `pattern` with some text in the place of each `…`.
fn fits(pattern: &str, text: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once('…') else { return pattern == text };
    let Some(text) = text.strip_prefix(start) else { return false };
    text.char_indices().map(|(at, _)| at).chain([text.len()]).any(|at| fits(pattern, &text[at..]))
}

/// What is wrong with the example, if anything. Without a tool that it needs, it is skipped.
fn fault(Example { command, output, .. }: &Example, folder: &Path) -> Option<String> {
    let words: Vec<&str> = command.split_whitespace().collect();
    match words[..] {
        ["./x", task, ..] => {
            let usage = Tool::at(root().join("x").to_str().unwrap()).text(&["help"], "");
            let is_listed = usage.lines().any(|line| line.split_whitespace().next() == Some(task));
            return (!is_listed).then(|| format!("./x has no command `{task}`"));
        }
        [program, ..] if NOT_RUN.contains(&program) => return None,
        _ => {}
    }
    let mut script = "exec 2>&1; set -o pipefail\n".to_owned();
    if words.contains(&"clang") {
        script +=
            &format!("clang() {{ command {} \"$@\"; }}\n", Tool::llvm("clang")?.command().get_program().display());
    }
    let installed = Path::new(env!("CARGO_BIN_EXE_liftlab")).parent().unwrap().to_owned();
    let path = env::join_paths(iter::once(installed).chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
    let mut shell = Tool::find("bash")?.command();
    let ran = shell.args(["-c", &(script + command)]).env("PATH", path).current_dir(folder).output().unwrap();

    let printed = String::from_utf8_lossy(&ran.stdout);
    let status = command
        .lines()
        .find_map(|line| line.split_once("# exits with "))
        .map_or(0, |(_, status)| status.parse().unwrap());
    let is_right = ran.status.code() == Some(status) && output.as_ref().is_none_or(|shown| fits(shown, &printed));
    (!is_right).then(|| format!("it ends with {}, and prints:\n{printed}", ran.status))
}

fn faults(name: &str, page: &str) -> Vec<String> {
    let folder = checkout();
    let report = |example: &Example| {
        fault(example, folder.path()).map(|fault| format!("{name}:{}: {}\n{fault}", example.line, example.command))
    };
    examples(page).iter().filter_map(report).collect()
}

#[test]
fn each_command_does_what_the_manual_shows() {
    let faults: Vec<String> = pages().iter().flat_map(|(name, page)| faults(name, page)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_stale_example_is_caught() {
    let Some(_) = Tool::find("bash") else { return };
    let sum = "$ liftlab run static/examples/sum.ll -f sum --args i32:1:2:3,3";
    assert_eq!(faults("page", &format!("```console\n{sum}\n6\n…\n```")), [""; 0]);
    for stale in [
        &format!("console\n{sum}\n7\n…"),
        &format!("console\n{sum}\n6"),
        "sh\nliftlab opt absent.ll",
        "sh\nliftlab passes --gone | cat",
        "sh\nliftlab passes # exits with 1",
        "sh\n./x gone",
    ] {
        assert_eq!(faults("page", &format!("```{stale}\n```")).len(), 1, "{stale}");
    }
}

#[test]
fn each_subcommand_has_an_example() {
    let commands: Vec<String> = pages().iter().flat_map(|(_, page)| examples(page)).map(|it| it.command).collect();
    let help = Tool::at(env!("CARGO_BIN_EXE_liftlab")).text(&["--help"], "");
    let listed = help.split_once("Commands:\n").unwrap().1.lines().take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    for name in names.filter(|&name| !matches!(name, "" | "help")) {
        assert!(commands.iter().any(|command| command.contains(&format!("liftlab {name}"))), "{name}");
    }
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for (name, page) in pages() {
        let links = page.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let path = if file.is_empty() { root().join(&name) } else { root().join(&name).with_file_name(file) };
            assert!(path.exists(), "{name}: {link}");
            if !heading.is_empty() {
                let target = fs::read_to_string(path).unwrap();
                assert!(target.lines().any(|line| line.starts_with('#') && anchor(line) == heading), "{name}: {link}");
            }
        }
    }
}
