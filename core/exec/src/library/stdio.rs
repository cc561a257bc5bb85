//! The three standard streams. There are no other files.

use liftlab_ir::limits;

use super::strings::error_text;
use super::{Context, Plain, Reply, int, pointer, size, void};
use crate::{Memory, Owner, Pointer, Result, Stop, Stream};

pub(super) const EOF: i64 = -1;
const EBADF: u64 = 9;
/// A `FILE` is zeros, which glibc's macros take for an empty buffer, and at this offset its descriptor.
const DESCRIPTOR: u64 = 255;

pub(super) fn define_variable(memory: &mut Memory, name: &str, address: Pointer) -> Result<bool> {
    let descriptor = match name {
        "stdin" | "__stdinp" => 0,
        "stdout" | "__stdoutp" => 1,
        "stderr" | "__stderrp" => 2,
        _ => return Ok(false),
    };
    let file = memory.allocate_static(DESCRIPTOR + 1, 0, 16, Owner::Library)?;
    memory.write_data(file.plus(DESCRIPTOR), &[descriptor])?;
    Ok(memory.store_pointer(address, file).is_ok())
}

pub(super) fn find(name: &str) -> Option<Plain> {
    Some(match name.strip_suffix("_unlocked").unwrap_or(name) {
        "putchar" => |c| put_character(c, 1, c.size(0)?),
        "putc" | "fputc" | "_IO_putc" => |c| c.descriptor(1).and_then(|file| put_character(c, file, c.size(0)?)),
        "__overflow" => |c| c.descriptor(0).and_then(|file| put_character(c, file, c.size(1)?)),
        "puts" => |c| {
            let line = [c.string(0)?, b"\n".into()].concat();
            c.print(1, &line).and_then(int)
        },
        "fputs" => |c| {
            let (text, file) = (c.string(0)?, c.descriptor(1)?);
            int(if c.print(file, &text)? < 0 { EOF } else { 1 })
        },
        "fwrite" => fwrite,
        "write" => |c| write(c, 0),
        "perror" => perror,
        "fflush" | "setvbuf" | "setbuf" | "ferror" | "fclose" | "isatty" | "flockfile" | "funlockfile" => |_| int(0),
        "fileno" => |c| size(c.descriptor(0)?),
        "getchar" => |c| get_character(c, 0),
        "getc" | "fgetc" | "_IO_getc" | "__uflow" => |c| c.descriptor(0).and_then(|file| get_character(c, file)),
        "ungetc" => |c| {
            if c.int(0)? != EOF {
                c.library.input.push_front(c.size(0)? as u8);
                c.library.input_has_ended = false;
            }
            int(c.int(0)?)
        },
        "feof" => |c| int((c.descriptor(0)? == 0 && c.library.input_has_ended).into()),
        "clearerr" => |c| {
            c.library.input_has_ended = false;
            void()
        },
        "fgets" => fgets,
        "getline" => |c| get_delimited(c, b'\n', 2),
        "getdelim" | "__getdelim" => |c| get_delimited(c, c.size(2)? as u8, 3),
        "fread" => |c| {
            let (file, item) = (c.descriptor(3)?, c.size(1)?);
            let bytes = c.take_input(file, item.saturating_mul(c.size(2)?), None)?;
            c.memory.write_data(c.pointer(0)?, &bytes).and_then(|()| size(bytes.len() as u64 / item.max(1)))
        },
        "read" => |c| {
            let available =
                if c.size(0)? == 0 && c.peek_input(0)?.is_some() { c.library.input.len() as u64 } else { 0 };
            let bytes = c.take_input(0, c.size(2)?.min(available), None)?;
            c.memory.write_data(c.pointer(1)?, &bytes)?;
            if c.size(0)? == 0 { size(bytes.len() as u64) } else { c.set_errno(EBADF).and_then(|()| int(-1)) }
        },
        _ => return None,
    })
}

impl Context<'_> {
    /// The descriptor of the `FILE` that an argument points to.
    pub(super) fn descriptor(&mut self, index: usize) -> Result<u64> {
        let file = self.pointer(index)?;
        match self.memory.extent(file) {
            Some(extent) if extent.owner == Owner::Library => self.memory.load_int(file.plus(DESCRIPTOR), 1),
            _ => Err(Stop::undefined("a pointer that is no open `FILE` is used as one")),
        }
    }

    /// Writes to a descriptor, and gives the number of bytes, or -1 if it is not for output.
    pub(super) fn print(&mut self, descriptor: u64, bytes: &[u8]) -> Result<i64> {
        let stream = match descriptor {
            1 => Stream::Output,
            2 => Stream::Error,
            _ => return self.set_errno(EBADF).map(|()| -1),
        };
        if !self.host.write(stream, bytes) {
            let kept = &mut self.library.output[stream as usize];
            check_length((kept.len() + bytes.len()) as u64)?;
            kept.extend(bytes);
        }
        Ok(bytes.len() as i64)
    }

    /// A byte of the input that has not been taken, this far ahead.
    pub(super) fn peek_input(&mut self, ahead: usize) -> Result<Option<u8>> {
        let library = &mut *self.library;
        while library.input.len() <= ahead && !library.input_has_ended {
            let more = self.host.read();
            library.input_has_ended = more.is_empty();
            check_length((library.input.len() + more.len()) as u64)?;
            library.input.extend(more);
        }
        Ok(library.input.get(ahead).copied())
    }

    /// At most this many bytes of input, up to and including `last`.
    pub(super) fn take_input(&mut self, descriptor: u64, most: u64, last: Option<u8>) -> Result<Vec<u8>> {
        let mut count = 0;
        while descriptor == 0
            && (count as u64) < most
            && let Some(byte) = self.peek_input(count)?
        {
            count += 1;
            if Some(byte) == last {
                break;
            }
        }
        Ok(self.library.input.drain(..count).collect())
    }
}

pub(super) fn check_length(length: u64) -> Result<()> {
    if length > limits::RUN_BYTES {
        return Err(Stop::limit(format!("input or output is past the limit of {} MiB", limits::RUN_BYTES >> 20)));
    }
    Ok(())
}

fn put_character(c: &mut Context, file: u64, character: u64) -> Result<Reply> {
    if c.print(file, &[character as u8])? < 0 { int(EOF) } else { size(character & 0xff) }
}

fn get_character(c: &mut Context, file: u64) -> Result<Reply> {
    int(c.take_input(file, 1, None)?.first().map_or(EOF, |&byte| byte.into()))
}

/// `write`, whose descriptor is the argument `first`.
pub(super) fn write(c: &mut Context, first: usize) -> Result<Reply> {
    let bytes = c.counted_bytes(first + 1)?;
    int(c.print(c.size(first)?, &bytes)?)
}

fn fwrite(c: &mut Context) -> Result<Reply> {
    let (file, count) = (c.descriptor(3)?, c.size(2)?);
    let bytes = c.memory.read_data(c.pointer(0)?, c.size(1)?.saturating_mul(count))?.to_vec();
    size(if c.print(file, &bytes)? > 0 { count } else { 0 })
}

fn perror(c: &mut Context) -> Result<Reply> {
    let (label, errno) = (if c.pointer(0)?.is_null() { Vec::new() } else { c.string(0)? }, c.errno()?);
    let text = error_text(c.memory.load_int(errno, 4)?)?;
    let separator: &[u8] = if label.is_empty() { b"" } else { b": " };
    c.print(2, &[&label, separator, text.as_bytes(), b"\n"].concat()).and_then(|_| void())
}

fn fgets(c: &mut Context) -> Result<Reply> {
    let (buffer, room, file) = (c.pointer(0)?, c.int(1)?, c.descriptor(2)?);
    let line = c.take_input(file, room.max(1) as u64 - 1, Some(b'\n'))?;
    if line.is_empty() && room != 1 {
        return pointer(Pointer::NULL);
    }
    c.write_string(buffer, &line).and_then(|()| pointer(buffer))
}

fn get_delimited(c: &mut Context, last: u8, file: usize) -> Result<Reply> {
    let (place, room, file, word) = (c.pointer(0)?, c.pointer(1)?, c.descriptor(file)?, c.memory.pointer_bytes());
    let (line, mut buffer) = (c.take_input(file, u64::MAX, Some(last))?, c.memory.load_pointer(place)?);
    if buffer.is_null() || c.memory.load_int(room, word)? <= line.len() as u64 {
        if !buffer.is_null() {
            c.memory.free(buffer)?;
        }
        buffer = c.new_string(&line)?;
        c.memory.store_pointer(place, buffer)?;
        c.memory.store_int(room, word, line.len() as u64 + 1)?;
    }
    if line.is_empty() { int(EOF) } else { c.write_string(buffer, &line).and_then(|()| size(line.len() as u64)) }
}
