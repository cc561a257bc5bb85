//! `<string.h>` and `<strings.h>`.

use super::{Context, Plain, Reply, int, pointer, size, void};
use crate::{Byte, Pointer, Result, Stop};

const ALL: u64 = u64::MAX;

/// The `_chk` forms of fortified builds have one more argument, which our own checks make needless.
pub(super) fn find(name: &str) -> Option<Plain> {
    Some(match name.strip_prefix("__").and_then(|name| name.strip_suffix("_chk")).unwrap_or(name) {
        "memcpy" => |c| copy_apart(c).and_then(|_| pointer(c.pointer(0)?)),
        "mempcpy" => |c| copy_apart(c).and_then(|count| pointer(c.pointer(0)?.plus(count))),
        "memmove" => |c| c.memory.copy(c.pointer(0)?, c.pointer(1)?, c.size(2)?).and_then(|()| pointer(c.pointer(0)?)),
        "bcopy" => |c| c.memory.copy(c.pointer(1)?, c.pointer(0)?, c.size(2)?).and_then(|()| void()),
        "memset" => {
            |c| c.memory.fill(c.pointer(0)?, c.size(2)?, Byte::Value(byte(c, 1)?)).and_then(|()| pointer(c.pointer(0)?))
        }
        "bzero" | "explicit_bzero" => {
            |c| c.memory.fill(c.pointer(0)?, c.size(1)?, Byte::Value(0)).and_then(|()| void())
        }
        "memcmp" | "bcmp" => |c| int(difference(&bytes(c, 0)?, &bytes(c, 1)?)),
        "memchr" => memchr,
        "memrchr" => |c| {
            let wanted = byte(c, 1)?;
            let position = bytes(c, 0)?.iter().rposition(|&byte| byte == wanted);
            found(c, position)
        },
        "memmem" => |c| {
            let position = search(&c.counted_bytes(0)?, &c.counted_bytes(2)?);
            found(c, position)
        },
        "strlen" => |c| size(c.memory.read_until(c.pointer(0)?, 0, ALL)?.len() as u64),
        "strnlen" => |c| size(c.bounded_string(0, c.size(1)?)?.len() as u64),
        "strcpy" => |c| copy_string(c, 0, ALL).and_then(|_| pointer(c.pointer(0)?)),
        "stpcpy" => |c| pointer(copy_string(c, 0, ALL)?),
        "strcat" => |c| append(c, ALL),
        "strncat" => |c| append(c, c.size(2)?),
        "strncpy" => |c| copy_padded(c).and_then(|_| pointer(c.pointer(0)?)),
        "stpncpy" => |c| pointer(copy_padded(c)?),
        "strdup" => |c| duplicate(c, ALL),
        "strndup" => |c| duplicate(c, c.size(1)?),
        "strcmp" | "strcoll" => |c| int(difference(&c.string(0)?, &c.string(1)?)),
        "strncmp" => |c| compare(c, c.size(2)?, |byte| byte),
        "strcasecmp" => |c| compare(c, ALL, |byte| byte.to_ascii_lowercase()),
        "strncasecmp" => |c| compare(c, c.size(2)?, |byte| byte.to_ascii_lowercase()),
        "strchr" | "index" => |c| find_byte(c, |text, wanted| text.iter().position(|&byte| byte == wanted)),
        "strrchr" | "rindex" => |c| find_byte(c, |text, wanted| text.iter().rposition(|&byte| byte == wanted)),
        "strchrnul" => |c| find_byte(c, |text, wanted| text.iter().position(|&byte| byte == wanted || byte == 0)),
        "strstr" => |c| {
            let position = search(&c.string(0)?, &c.string(1)?);
            found(c, position)
        },
        "strspn" => |c| size(span(&c.string(0)?, &c.string(1)?, true) as u64),
        "strcspn" => |c| size(span(&c.string(0)?, &c.string(1)?, false) as u64),
        "strpbrk" => |c| {
            let text = c.string(0)?;
            let position = span(&text, &c.string(1)?, false);
            found(c, Some(position).filter(|&position| position < text.len()))
        },
        "strtok" => |c| {
            let token;
            (token, c.library.token) = next_token(c, c.library.token)?;
            pointer(token)
        },
        "strtok_r" => strtok_r,
        "strsep" => strsep,
        "strerror" => |c| pointer(c.static_string(error_text(c.size(0)?)?)?),
        _ => return None,
    })
}

fn byte(c: &Context, index: usize) -> Result<u8> {
    c.size(index).map(|value| value as u8)
}

/// As many bytes at an argument as the third argument says.
fn bytes(c: &mut Context, index: usize) -> Result<Vec<u8>> {
    c.memory.read_data(c.pointer(index)?, c.size(2)?).map(<[u8]>::to_vec)
}

/// A pointer into the first argument, or null.
fn found(c: &Context, position: Option<usize>) -> Result<Reply> {
    let start = c.pointer(0)?;
    pointer(position.map_or(Pointer::NULL, |position| start.plus(position as u64)))
}

fn copy_apart(c: &mut Context) -> Result<u64> {
    let (to, from, count) = (c.pointer(0)?, c.pointer(1)?, c.size(2)?);
    c.memory.copy(to, from, count)?;
    if (1..count).contains(&to.address.abs_diff(from.address)) {
        Err(Stop::undefined("`memcpy` of ranges that overlap"))
    } else {
        Ok(count)
    }
}

fn memchr(c: &mut Context) -> Result<Reply> {
    let (wanted, count) = (byte(c, 1)?, c.size(2)?);
    let before = c.memory.read_until(c.pointer(0)?, wanted, count)?.len();
    found(c, Some(before).filter(|&before| (before as u64) < count))
}

/// Copies the second argument to an offset from the first, and gives the new end.
fn copy_string(c: &mut Context, offset: u64, most: u64) -> Result<Pointer> {
    let (to, text) = (c.pointer(0)?.plus(offset), c.bounded_string(1, most)?);
    c.write_string(to, &text).map(|()| to.plus(text.len() as u64))
}

fn append(c: &mut Context, most: u64) -> Result<Reply> {
    let length = c.string(0)?.len() as u64;
    copy_string(c, length, most).and_then(|_| pointer(c.pointer(0)?))
}

fn copy_padded(c: &mut Context) -> Result<Pointer> {
    let (to, count) = (c.pointer(0)?, c.size(2)?);
    let text = c.bounded_string(1, count)?;
    c.memory.fill(to, count, Byte::Value(0))?;
    c.memory.write_data(to, &text).map(|()| to.plus(text.len() as u64))
}

fn duplicate(c: &mut Context, most: u64) -> Result<Reply> {
    let text = c.bounded_string(0, most)?;
    pointer(c.new_string(&text)?)
}

/// The difference of the first bytes that differ. The shorter text goes on with a zero.
fn difference(a: &[u8], b: &[u8]) -> i64 {
    let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let at = |text: &[u8]| i64::from(text.get(same).copied().unwrap_or(0));
    at(a) - at(b)
}

/// Reads no further than the first difference, since an array may end before the bound without a terminator.
fn compare(c: &mut Context, most: u64, fold: fn(u8) -> u8) -> Result<Reply> {
    let (left, right) = (c.pointer(0)?, c.pointer(1)?);
    for offset in 0..most {
        let a = fold(c.memory.read_data(left.plus(offset), 1)?[0]);
        let b = fold(c.memory.read_data(right.plus(offset), 1)?[0]);
        if a != b || a == 0 {
            return int(i64::from(a) - i64::from(b));
        }
    }
    int(0)
}

/// Searches a string with its terminator.
fn find_byte(c: &mut Context, position: fn(&[u8], u8) -> Option<usize>) -> Result<Reply> {
    let mut text = c.string(0)?;
    text.push(0);
    found(c, position(&text, byte(c, 1)?))
}

pub(super) fn search(text: &[u8], wanted: &[u8]) -> Option<usize> {
    if wanted.is_empty() { Some(0) } else { text.windows(wanted.len()).position(|window| window == wanted) }
}

/// How many bytes at the start are in the set, or are not.
fn span(text: &[u8], set: &[u8], inside: bool) -> usize {
    text.iter().take_while(|byte| set.contains(byte) == inside).count()
}

/// Ends the field that starts at a pointer, and gives what follows its separator if it has one.
fn cut(c: &mut Context, field: Pointer, separators: &[u8]) -> Result<(Pointer, bool)> {
    let mut end = field;
    loop {
        match c.memory.read_data(end, 1)?[0] {
            0 => return Ok((end, false)),
            byte if separators.contains(&byte) => return c.memory.write_data(end, &[0]).map(|()| (end.plus(1), true)),
            _ => end = end.plus(1),
        }
    }
}

/// The next token or null, and where to go on.
fn next_token(c: &mut Context, saved: Pointer) -> Result<(Pointer, Pointer)> {
    let (mut start, separators) = (Some(c.pointer(0)?).filter(|start| !start.is_null()).unwrap_or(saved), c.string(1)?);
    while separators.contains(&c.memory.read_data(start, 1)?[0]) {
        start = start.plus(1);
    }
    let (rest, _) = cut(c, start, &separators)?;
    Ok((if rest == start { Pointer::NULL } else { start }, rest))
}

fn strtok_r(c: &mut Context) -> Result<Reply> {
    let saved = if c.pointer(0)?.is_null() { c.memory.load_pointer(c.pointer(2)?)? } else { Pointer::NULL };
    let (token, rest) = next_token(c, saved)?;
    c.memory.store_pointer(c.pointer(2)?, rest).and_then(|()| pointer(token))
}

fn strsep(c: &mut Context) -> Result<Reply> {
    let (field, separators) = (c.memory.load_pointer(c.pointer(0)?)?, c.string(1)?);
    if !field.is_null() {
        let (rest, has_more) = cut(c, field, &separators)?;
        c.memory.store_pointer(c.pointer(0)?, if has_more { rest } else { Pointer::NULL })?;
    }
    pointer(field)
}

pub(super) fn error_text(number: u64) -> Result<&'static str> {
    Ok(match number {
        0 => "Success",
        1 => "Operation not permitted",
        2 => "No such file or directory",
        9 => "Bad file descriptor",
        12 => "Cannot allocate memory",
        13 => "Permission denied",
        22 => "Invalid argument",
        33 => "Numerical argument out of domain",
        34 => "Numerical result out of range",
        _ => return Err(Stop::unsupported(format!("the text of error {number} is not known"))),
    })
}
