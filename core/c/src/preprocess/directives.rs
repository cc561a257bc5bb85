//! The lines that begin with `#`.

use std::rc::Rc;

use super::macros::Macro;
use super::{Preprocessor, condition, stray};
use crate::fault::{Fault, Result};
use crate::literals;
use crate::sources::Span;
use crate::token::{Kind, Token};

const DIRECTIVES: [&str; 13] = [
    "define", "undef", "include", "if", "ifdef", "ifndef", "elif", "else", "endif", "line", "error", "warning",
    "pragma",
];

/// An `#if` whose `#endif` is still to come.
pub(super) struct Conditional {
    span: Span,
    /// Whether one of its branches has been chosen.
    is_decided: bool,
    has_else: bool,
}

impl Conditional {
    pub fn unclosed(&self) -> Fault {
        Fault::new(self.span, "this has no `#endif`")
    }
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn directive(&mut self, hash: Token<'a>) -> Result<()> {
        let Some(name) = self.file().lexer.next_in_line() else { return Ok(()) };
        let line = self.file().lexer.rest_of_line();
        let span = hash.span.to(line.last().unwrap_or(&name).span);
        if let Some(&comment) = line.last().filter(|last| last.text.starts_with("/*")) {
            return Err(super::stray(comment));
        }
        match name.text {
            "define" => {
                let name = macro_name(&line, span)?;
                // glibc erases attributes for every compiler but gcc and clang, which would unpack a user's packed struct.
                let erases_attributes = name.text == "__attribute__" && self.file().name == "cdefs.h";
                if !erases_attributes {
                    self.macros.insert(name.text, Rc::new(Macro::define(name, &line[1..])?));
                }
            }
            "undef" => {
                self.macros.remove(macro_name(&line, span)?.text);
            }
            "include" => self.include(&line, span)?,
            "if" | "ifdef" | "ifndef" => {
                self.file().conditionals.push(Conditional { span, is_decided: false, has_else: false });
                self.choose_branch(name, line)?;
            }
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => self.choose_branch(name, line)?,
            "line" => self.set_line(&line, span)?,
            // A preprocessor's own output says `# 12 "file.c"`.
            _ if name.kind == Kind::Number => self.set_line(&[&[name], &line[..]].concat(), span)?,
            "error" => return Err(Fault::new(span, format!("#error {}", spelling(&line)))),
            "warning" => self.findings.warn(span, format!("#warning {}", spelling(&line))),
            "pragma" => self.pragma(&line, span)?,
            "ident" | "sccs" => {}
            _ if name.kind == Kind::Stray => return Err(stray(name)),
            other => {
                let fault = Fault::new(name.span, format!("there is no directive `#{other}`"));
                return Err(fault.suggesting(other, DIRECTIVES));
            }
        }
        Ok(())
    }

    /// Obeys a directive of the innermost conditional, and skips on until a branch is chosen or the conditional ends.
    fn choose_branch(&mut self, mut name: Token<'a>, mut line: Vec<Token<'a>>) -> Result<()> {
        loop {
            let Some(mut conditional) = self.file().conditionals.pop() else {
                return Err(Fault::new(name.span, format!("this `#{}` has no `#if` before it", name.text)));
            };
            if name.text == "endif" {
                return Ok(());
            }
            if conditional.has_else {
                return Err(Fault::new(name.span, format!("`#{}` cannot follow an `#else`", name.text)));
            }
            let is_chosen = !conditional.is_decided && self.holds(name, &line)?;
            conditional.is_decided |= is_chosen;
            conditional.has_else = name.text == "else";
            if !is_chosen {
                name = self.skip_branch().ok_or_else(|| conditional.unclosed())?;
                line = self.file().lexer.rest_of_line();
            }
            self.file().conditionals.push(conditional);
            if is_chosen {
                return Ok(());
            }
        }
    }

    fn holds(&mut self, name: Token<'a>, line: &[Token<'a>]) -> Result<bool> {
        match name.text {
            "else" => Ok(true),
            "ifdef" | "elifdef" => Ok(self.macros.contains_key(macro_name(line, name.span)?.text)),
            "ifndef" | "elifndef" => Ok(!self.macros.contains_key(macro_name(line, name.span)?.text)),
            _ => {
                self.is_in_condition = true;
                let tokens = self.expand_alone(line, name.span)?;
                self.is_in_condition = false;
                condition::holds(&tokens, line.last().unwrap_or(&name).span.behind())
            }
        }
    }

    /// Skips to the directive that ends a branch, and gives its name. `None` if the file ends first.
    fn skip_branch(&mut self) -> Option<Token<'a>> {
        let lexer = &mut self.file().lexer;
        let mut depth = 0;
        loop {
            lexer.next_hash()?;
            if let Some(name) = lexer.next_in_line() {
                match name.text {
                    "if" | "ifdef" | "ifndef" => depth += 1,
                    "elif" | "elifdef" | "elifndef" | "else" | "endif" if depth == 0 => return Some(name),
                    "endif" => depth -= 1,
                    _ => {}
                }
            }
        }
    }

    /// This changes `__LINE__` and `__FILE__`. Messages go on pointing at the text that the user has.
    fn set_line(&mut self, line: &[Token<'a>], span: Span) -> Result<()> {
        let tokens = self.expand_alone(line, span)?;
        let Some(Ok(number)) = tokens.first().map(|first| first.text.parse::<u32>()) else {
            return Err(Fault::new(span, "`#line` needs a decimal number"));
        };
        let next_line = self.sources.file_of(span).line(span.end) + 1;
        self.file().line_shift = i64::from(number) - i64::from(next_line);
        if let Some(&name) = tokens.get(1) {
            if name.kind != Kind::String {
                return Err(Fault::new(name.span, "the name of a file in `#line` has double quotes"));
            }
            self.file().name = self.arena.alloc_str(&literals::text(name)?);
        }
        Ok(())
    }
}

fn macro_name<'a>(line: &[Token<'a>], span: Span) -> Result<Token<'a>> {
    match line.first() {
        Some(&name) if name.kind == Kind::Name && name.text != "defined" => Ok(name),
        Some(other) => Err(Fault::new(other.span, format!("{} cannot be the name of a macro", other.describe()))),
        None => Err(Fault::new(span, "the name of a macro is missing")),
    }
}

/// The text of some tokens, with one space wherever there were any.
pub(super) fn spelling(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.follows_space && !text.is_empty() {
            text.push(' ');
        }
        text += token.text;
    }
    text
}
