//! The log that LLVM writes with `-print-changed`, `-print-after-all` or `-print-before-all`, cut into its dumps.
//!
//! ```text
//! ; *** IR Dump After SROAPass on f ***        a heading, with or without the semicolon
//! ; ModuleID = 'f.ll'                          and what it heads, up to the next heading
//! ```

use std::ops::Range;

const OPENING: &str = "*** IR ";
const MODULE: &str = "; ModuleID = ";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Start,
    Before,
    After,
}

/// How much of the module a dump has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Module,
    Functions,
    Loop,
    /// The changed lines of a function, from `-print-changed=diff`.
    Diff,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dump<'a> {
    pub moment: Moment,
    /// The pass and what it ran on: `SROAPass on f`.
    pub heading: &'a str,
    pub scope: Scope,
    /// The name of the latest module that the log has shown whole.
    pub module: &'a str,
    /// Where its IR is in the log.
    pub body: Range<usize>,
}

/// One dump by itself is only IR under a heading.
pub fn is_log(text: &str) -> bool {
    text.contains(OPENING) && dumps(text).len() > 1
}

/// Those that have IR. A module's end where the compiler has turned it to machine code.
pub fn dumps(text: &str) -> Vec<Dump<'_>> {
    let mut headings = Vec::new();
    for (at, _) in text.match_indices(OPENING) {
        let start = text[..at].rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let end = text[at..].find(['\n', '\r']).map_or(text.len(), |length| at + length);
        if ["", "; ", "# "].contains(&&text[start..at]) {
            headings.push((start..end, &text[at + OPENING.len()..end]));
        }
    }
    let mut dumps = Vec::new();
    let mut module = "";
    let mut finished = Vec::new();
    for (index, (line, words)) in headings.iter().enumerate() {
        let end = headings.get(index + 1).map_or(text.len(), |(next, _)| next.start);
        let body = text[line.end..end].trim_start();
        if let Some(rest) = body.strip_prefix(MODULE) {
            module = rest.split(['\n', '\r']).next().unwrap_or_default().trim_matches('\'');
        }
        if body.starts_with("# Machine code") && !finished.contains(&module) {
            finished.push(module);
        }
        if finished.contains(&module) {
            continue;
        }
        let Some((moment, heading)) = read_heading(words).filter(|_| !body.is_empty()) else { continue };
        let scope = match body {
            _ if body.starts_with(MODULE) || body.starts_with("source_filename") => Scope::Module,
            _ if body.starts_with("; Preheader:") || body.starts_with("; Loop:") => Scope::Loop,
            _ if body.lines().any(|line| line.starts_with("+  ") || line.starts_with("-  ")) => Scope::Diff,
            _ => Scope::Functions,
        };
        // What `opt -S` prints in the end may have gone to the same file.
        let skipped = usize::from(body.starts_with(MODULE));
        let length = body.match_indices(MODULE).nth(skipped).map_or(body.len(), |(at, _)| at);
        let start = end - body.len();
        dumps.push(Dump { moment, heading, scope, module, body: start..start + length });
    }
    dumps
}

/// `None` for one that only says why there is no dump.
fn read_heading(words: &str) -> Option<(Moment, &str)> {
    let (words, _) = words.strip_prefix("Dump ")?.rsplit_once(" ***")?;
    if ["omitted because no change", "filtered out", "(invalidated)"].iter().any(|end| words.ends_with(end)) {
        return None;
    }
    match words.split_once(' ')? {
        ("At", "Start") => Some((Moment::Start, "")),
        ("Before", heading) => Some((Moment::Before, heading)),
        ("After", heading) => Some((Moment::After, heading)),
        _ => None,
    }
}

/// The name of the pass in a heading.
pub fn pass_of(heading: &str) -> &str {
    heading.split_once(" on ").map_or(heading, |(pass, _)| pass)
}

/// Whether the pass of a heading ran on a module or on functions that call each other, and so may have looked at callers.
pub fn is_across_functions(heading: &str) -> bool {
    heading.split_once(" on ").is_none_or(|(_, subject)| subject.starts_with(['[', '(']))
}

/// A module's text with the functions of a dump in the place of its own.
///
/// `None` if that cannot be done faithfully: a dump numbers metadata and attributes as it pleases, and does not define them.
pub fn with_functions(module: &str, dump: &str) -> Option<String> {
    let mut module = module.to_owned();
    let (mut lines, mut attributes, mut count) = (dump.lines(), "", 0);
    while let Some(line) = lines.next() {
        if let Some(listed) = line.strip_prefix("; Function Attrs: ") {
            attributes = listed;
        } else if line.starts_with("define ") {
            let body: Vec<&str> = lines.by_ref().take_while(|&line| line != "}").collect();
            if body.iter().any(|line| has_number(line, '#') || has_number(line, '!')) || has_number(line, '!') {
                return None;
            }
            let old = definition(&module, name_in(line)?)?;
            // The comment lists all attributes but those in quotes, which passes leave alone.
            let quoted = quoted_attributes(&module, module[old.clone()].lines().next()?);
            let head = match group_in(line) {
                Some(group) => format!("{}{attributes} {quoted}{}", &line[..group.start], &line[group.end..]),
                None => line.to_owned(),
            };
            module.replace_range(old, &format!("{head}\n{}\n}}\n", body.join("\n")));
            (attributes, count) = ("", count + 1);
        }
    }
    if count > 0 { Some(module) } else { None }
}

fn has_number(line: &str, sigil: char) -> bool {
    line.split(sigil).skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// `@f(`
fn name_in(head: &str) -> Option<&str> {
    let name = &head[head.find('@')?..];
    let quoted = name.strip_prefix("@\"").and_then(|rest| rest.find('"')).unwrap_or(0);
    Some(&name[..=quoted + name[quoted..].find('(')?])
}

fn definition(module: &str, name: &str) -> Option<Range<usize>> {
    let mut starts = module.match_indices("define ").map(|(at, _)| at);
    let start = starts.find(|&at| (at == 0 || module[..at].ends_with('\n')) && name_in(&module[at..]) == Some(name))?;
    const END: &str = "\n}\n";
    Some(start..start + module[start..].find(END)? + END.len())
}

/// Where the `#0` is in the first line of a function.
fn group_in(head: &str) -> Option<Range<usize>> {
    let start = head.rfind(" #")? + 1;
    let digits = head[start + 1..].bytes().take_while(u8::is_ascii_digit).count();
    if digits > 0 { Some(start..start + 1 + digits) } else { None }
}

fn quoted_attributes<'a>(module: &'a str, head: &str) -> &'a str {
    let Some(group) = group_in(head) else { return "" };
    let opening = format!("attributes {} = ", &head[group]);
    let line = module.lines().find(|line| line.starts_with(&opening)).unwrap_or_default();
    line.find('"').map_or("", |start| line[start..].trim_end_matches('}'))
}
