//! Styles for lines that exist only as text: disassembly, micro-ops, and the record of a step. They go by the look of
//! each word. Live IR gets its styles from the printer.

use super::Language;
use crate::protocol::Style;

/// Splits a line into words and what is between them.
pub(super) fn colour(line: &str, language: Language) -> Vec<(Style, &str)> {
    let mut spans = Vec::new();
    let mut rest = line;
    // Statements are indented, and their first bare word that is no result is their operation.
    let mut wants_opcode = line.starts_with(' ') && language != Language::Bytes;
    while !rest.is_empty() {
        let (word, after) = rest.split_at(word_length(rest));
        let style = match word.as_bytes()[0] {
            b';' => Style::Aside,
            _ if after.starts_with(':') && spans.is_empty() => Style::Label,
            _ if after.starts_with(':') && spans.len() == 1 && language != Language::Ir => Style::Aside,
            b'!' | b'#' => Style::Aside,
            b'%' => Style::Value,
            b'@' => Style::Global,
            _ if language == Language::Bytes || !word.starts_with(is_word_character) => Style::Plain,
            b'0'..=b'9' | b'-' | b'"' => Style::Literal,
            _ if after.starts_with(" = ") => Style::Value,
            _ if std::mem::take(&mut wants_opcode) => Style::Opcode,
            _ if language != Language::Ir => Style::Value,
            _ if is_type(word) => Style::Type,
            _ => Style::Keyword,
        };
        spans.push((style, word));
        rest = after;
    }
    spans
}

fn word_length(text: &str) -> usize {
    if text.starts_with(';') {
        return text.len();
    }
    let body = text.strip_prefix(['%', '@', '!', '#']).unwrap_or(text);
    let sigil = text.len() - body.len();
    if let Some(quoted) = body.strip_prefix('"') {
        return quoted.find('"').map_or(text.len(), |end| sigil + end + 2);
    }
    let is_word = sigil > 0 || body.starts_with(is_word_character);
    let ends =
        |c: char| if is_word { !is_word_character(c) || c == '"' } else { is_word_character(c) || "%@!#;".contains(c) };
    sigil + body.find(ends).unwrap_or(body.len())
}

fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.$-\"".contains(c)
}

fn is_type(word: &str) -> bool {
    matches!(word, "ptr" | "void" | "label" | "half" | "float" | "double")
        || word.strip_prefix('i').is_some_and(|width| width.parse::<u32>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn styled(line: &str, language: Language) -> Vec<(Style, &str)> {
        colour(line, language).into_iter().filter(|&(style, _)| style != Style::Plain).collect()
    }

    #[test]
    fn knows_the_parts_of_an_instruction() {
        use Style::*;
        assert_eq!(
            styled(r#"  %"a b" = add nsw i32 %x, -1 ; why"#, Language::Ir),
            [
                (Value, r#"%"a b""#),
                (Opcode, "add"),
                (Keyword, "nsw"),
                (Type, "i32"),
                (Value, "%x"),
                (Literal, "-1"),
                (Aside, "; why")
            ]
        );
        assert_eq!(
            styled("  1c:  lw a4, 0(a5)", Language::Instructions),
            [(Aside, "1c"), (Opcode, "lw"), (Value, "a4"), (Literal, "0"), (Value, "a5")]
        );
    }

    #[test]
    fn keeps_every_character() {
        let mut random = fastrand::Rng::with_seed(3);
        let alphabet: Vec<char> = "%@!#;\": =a1-é(".chars().collect();
        for _ in 0..5000 {
            let line: String = (0..random.usize(..10)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
            assert_eq!(colour(&line, Language::Ir).into_iter().map(|(_, text)| text).collect::<String>(), line);
        }
    }
}
