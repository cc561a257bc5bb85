//! The members of libstdc++'s `std::string`.
//!
//! An object is a pointer to its characters, their number, and 16 bytes that hold either a short text itself or the
//! capacity of a long one.

use super::errors::throw_standard;
use crate::library::heap::ALIGN;
use crate::library::stdio::check_length;
use crate::library::strings::search;
use crate::library::{Context, Plain, Reply, Routine, int, pointer, size, void};
use crate::{Pointer, Result};

const SHORT_CAPACITY: u64 = 15;

/// How the parameters of an overload spell a text.
#[derive(Clone, Copy)]
pub(crate) enum Form {
    Nothing,
    Character,
    Repeated,
    Terminated,
    Counted,
    /// As in `find`, where a position stands between the pointer and the count.
    CountedApart,
    String,
    Substring,
}

impl Form {
    fn mangled(parameters: &str) -> Option<Form> {
        Some(match parameters {
            "" | "v" => Form::Nothing,
            "c" => Form::Character,
            "mc" => Form::Repeated,
            "PKc" => Form::Terminated,
            "PKcm" => Form::Counted,
            "RKS4_" => Form::String,
            "RKS4_mm" => Form::Substring,
            _ => return None,
        })
    }

    /// The text that begins at an argument.
    fn read(self, c: &mut Context, first: usize) -> Result<Vec<u8>> {
        match self {
            Form::Nothing => Ok(Vec::new()),
            Form::Character => Ok(vec![c.size(first)? as u8]),
            Form::Repeated => {
                check_length(c.size(first)?).and_then(|()| Ok(vec![c.size(first + 1)? as u8; c.size(first)? as usize]))
            }
            Form::Terminated => c.string(first),
            Form::Counted => c.counted_bytes(first),
            Form::CountedApart => c.memory.read_data(c.pointer(first)?, c.size(first + 2)?).map(<[u8]>::to_vec),
            Form::String => Text::at(c, first)?.bytes(c),
            Form::Substring => {
                Ok(part(&Text::at(c, first)?.bytes(c)?, c.size(first + 1)?, c.size(first + 2)?).to_vec())
            }
        }
    }
}

fn part(text: &[u8], start: u64, most: u64) -> &[u8] {
    let clamp = |position: u64| position.min(text.len() as u64) as usize;
    &text[clamp(start)..clamp(start.saturating_add(most))]
}

pub(super) fn find(name: &str) -> Option<Routine> {
    let class = name.strip_prefix("_ZNK").or_else(|| name.strip_prefix("_ZN"))?;
    let (member, parameters) =
        class.strip_prefix("St7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE")?.split_once('E')?;
    // `size_t` is mangled as `j` where it has 32 bits. The allocator has no state.
    let (member, parameters) = (member.trim_start_matches(|c: char| c.is_ascii_digit()), parameters.replace('j', "m"));
    let parameters = parameters.strip_suffix("RKS3_").unwrap_or(&parameters);
    let plain =
        accessor(member, parameters).or_else(|| modifier(member, parameters)).or_else(|| internal(member, parameters));
    plain.map(Routine::Plain).or_else(|| overloaded(member, parameters)).or_else(|| searching(member, parameters))
}

fn accessor(member: &str, parameters: &str) -> Option<Plain> {
    Some(match (member, parameters) {
        ("data" | "c_str" | "begin" | "cbegin" | "front" | "_M_data", "v") => |c| pointer(Text::at(c, 0)?.data),
        ("end" | "cend", _) => |c| pointer(Text::at(c, 0)?.end()),
        ("back", _) => |c| pointer(Text::at(c, 0)?.end().plus(u64::MAX)),
        ("rbegin" | "crbegin", _) => {
            |c| Text::at(c, 1).and_then(|text| c.memory.store_pointer(c.pointer(0)?, text.end())).and_then(|()| void())
        }
        ("rend" | "crend", _) => {
            |c| Text::at(c, 1).and_then(|text| c.memory.store_pointer(c.pointer(0)?, text.data)).and_then(|()| void())
        }
        ("size" | "length", _) => |c| size(Text::at(c, 0)?.length),
        ("empty", _) => |c| size((Text::at(c, 0)?.length == 0).into()),
        ("capacity", _) => |c| size(Text::at(c, 0)?.capacity(c)?),
        ("ix", _) => |c| pointer(Text::at(c, 0)?.data.plus(c.size(1)?)),
        ("at", _) => |c| match (Text::at(c, 0)?, c.size(1)?) {
            (text, position) if position < text.length => pointer(text.data.plus(position)),
            (text, position) => {
                let message =
                    format!("basic_string::at: __n (which is {position}) >= this->size() (which is {})", text.length);
                throw_standard(c, "St12out_of_range", message.as_bytes())
            }
        },
        ("substr", _) => |c| match (Text::at(c, 1)?, c.size(2)?) {
            (text, start) if start > text.length => past_the_end(c, "substr", start, text.length),
            _ => Form::Substring.read(c, 1).and_then(|bytes| Text::new(c, c.pointer(0)?)?.assign(c, &bytes)),
        },
        ("cvSt17basic_string_viewIcS2_", _) => |c| {
            let text = Text::at(c, 0)?;
            Ok(Reply::Return([crate::word::Word::new(text.length), text.data.into()].into()))
        },
        _ => return None,
    })
}

fn modifier(member: &str, parameters: &str) -> Option<Plain> {
    Some(match (member, parameters) {
        ("D1" | "D2" | "_M_dispose", _) => |c| Text::at(c, 0)?.release(c).and_then(|()| void()),
        ("C1" | "C2", "OS4_") => |c| Text::new(c, c.pointer(0)?)?.take_over(c),
        ("aS" | "assign", "OS4_") => |c| Text::at(c, 0)?.take_over(c),
        ("swap", _) => swap,
        ("clear", _) => |c| Text::at(c, 0)?.assign(c, &[]),
        ("shrink_to_fit" | "get_allocator", _) | ("reserve", "v") => |_| void(),
        ("reserve", _) => |c| Text::at(c, 0)?.reserve(c, c.size(1)?).and_then(|_| void()),
        ("pop_back", _) => |c| Text::at(c, 0).and_then(|text| text.splice(c, text.length.saturating_sub(1), 1, &[])),
        ("resize", _) => |c| {
            let (text, length, filler) = (Text::at(c, 0)?, c.size(1)?, c.size(2).unwrap_or(0) as u8);
            check_length(length)?;
            text.splice(
                c,
                length.min(text.length),
                u64::MAX,
                &vec![filler; length.saturating_sub(text.length) as usize],
            )
        },
        ("erase" | "_M_erase", "mm") => |c| replace(c, "erase", c.size(2)?, &[]),
        ("erase", _) => |c| {
            let (text, first) = (Text::at(c, 0)?, c.pointer(1)?);
            let count = c.size(2).map_or(1, |last| last.wrapping_sub(first.address));
            text.splice(c, first.address.wrapping_sub(text.data.address).min(text.length), count, &[])
                .and_then(|_| pointer(first))
        },
        _ => return None,
    })
}

/// The private members that the library's headers build on.
fn internal(member: &str, parameters: &str) -> Option<Plain> {
    Some(match (member, parameters) {
        ("_M_local_data" | "_M_use_local_data", _) => |c| pointer(c.pointer(0)?.plus(2 * c.memory.pointer_bytes())),
        ("_M_is_local", _) => |c| size(Text::at(c, 0)?.is_short().into()),
        ("_M_data" | "_Alloc_hiderC1" | "_Alloc_hiderC2", _) => {
            |c| c.memory.store_pointer(c.pointer(0)?, c.pointer(1)?).and_then(|()| void())
        }
        ("_M_length", _) => |c| set_field(c, c.pointer(0)?, 1, c.size(1)?).and_then(|()| void()),
        ("_M_capacity", _) => |c| set_field(c, c.pointer(0)?, 2, c.size(1)?).and_then(|()| void()),
        ("_M_set_length", _) => |c| Text::at(c, 0)?.set_length(c, c.size(1)?).and_then(|()| void()),
        ("_M_construct", "mc") => |c| construct(c, Form::Repeated),
        ("_M_create", _) => |c| {
            let (place, word) = (c.pointer(1)?, c.memory.pointer_bytes());
            let capacity = grown(c.memory.load_int(place, word)?, c.size(2)?);
            c.memory.store_int(place, word, capacity)?;
            pointer(c.memory.allocate_heap(capacity.saturating_add(1), ALIGN)?)
        },
        ("_M_mutate", _) => |c| {
            let count = c.size(4)?;
            let bytes = if c.pointer(3)?.is_null() {
                check_length(count).map(|()| vec![0; count as usize])?
            } else {
                c.counted_bytes(3)?
            };
            replace(c, "replace", c.size(2)?, &bytes)
        },
        ("_S_copy_chars", _) => {
            |c| c.memory.copy(c.pointer(0)?, c.pointer(1)?, c.size(2)?.wrapping_sub(c.size(1)?)).and_then(|()| void())
        }
        ("_S_copy" | "_S_move", _) => |c| c.memory.copy(c.pointer(0)?, c.pointer(1)?, c.size(2)?).and_then(|()| void()),
        _ => return None,
    })
}

pub(crate) type Overload = fn(&mut Context, Form) -> Result<Reply>;

/// The members that take a text in any form, after some positions.
fn overloaded(member: &str, parameters: &str) -> Option<Routine> {
    let (positions, routine): (_, Overload) = match member {
        "C1" | "C2" => ("", construct),
        "aS" | "assign" | "_M_assign" => {
            ("", |c, form| form.read(c, 1).and_then(|bytes| Text::at(c, 0)?.assign(c, &bytes)))
        }
        "pL" | "append" | "_M_append" | "push_back" => ("", |c, form| {
            let (text, bytes) = (Text::at(c, 0)?, form.read(c, 1)?);
            text.splice(c, text.length, 0, &bytes)
        }),
        "insert" => ("m", |c, form| form.read(c, 2).and_then(|bytes| replace(c, "insert", 0, &bytes))),
        "replace" | "_M_replace" | "_M_replace_aux" => {
            ("mm", |c, form| form.read(c, 3).and_then(|bytes| replace(c, "replace", c.size(2)?, &bytes)))
        }
        "compare" if parameters.starts_with("mm") => {
            ("mm", |c, form| int(Form::Substring.read(c, 0)?.cmp(&form.read(c, 3)?) as i64))
        }
        "compare" => ("", |c, form| int(Form::String.read(c, 0)?.cmp(&form.read(c, 1)?) as i64)),
        _ => return None,
    };
    Some(Routine::OnText(routine, Form::mangled(parameters.strip_prefix(positions)?)?))
}

fn searching(member: &str, parameters: &str) -> Option<Routine> {
    let routine: Overload = match member {
        "find" => |c, form| locate(c, form, |text, wanted, from| Some(from + search(text.get(from..)?, wanted)?)),
        "rfind" => |c, form| {
            locate(c, form, |text, wanted, from| (0..=from.min(text.len())).rfind(|&at| text[at..].starts_with(wanted)))
        },
        "find_first_of" => {
            |c, form| locate(c, form, |text, set, from| (from..text.len()).find(|&at| set.contains(&text[at])))
        }
        "find_first_not_of" => {
            |c, form| locate(c, form, |text, set, from| (from..text.len()).find(|&at| !set.contains(&text[at])))
        }
        "find_last_of" => |c, form| {
            locate(c, form, |text, set, from| (0..text.len()).rfind(|&at| at <= from && set.contains(&text[at])))
        },
        "find_last_not_of" => |c, form| {
            locate(c, form, |text, set, from| (0..text.len()).rfind(|&at| at <= from && !set.contains(&text[at])))
        },
        _ => return None,
    };
    let form = if parameters == "PKcmm" { Form::CountedApart } else { Form::mangled(parameters.strip_suffix('m')?)? };
    Some(Routine::OnText(routine, form))
}

fn locate(c: &mut Context, form: Form, position: fn(&[u8], &[u8], usize) -> Option<usize>) -> Result<Reply> {
    let from = c.size(2)?.try_into().unwrap_or(usize::MAX);
    size(position(&Form::String.read(c, 0)?, &form.read(c, 1)?, from).map_or(u64::MAX, |found| found as u64))
}

fn construct(c: &mut Context, form: Form) -> Result<Reply> {
    let bytes = form.read(c, 1)?;
    Text::new(c, c.pointer(0)?)?.assign(c, &bytes)
}

/// Replaces characters from the position in the second argument on.
fn replace(c: &mut Context, member: &str, most: u64, bytes: &[u8]) -> Result<Reply> {
    let (text, start) = (Text::at(c, 0)?, c.size(1)?);
    if start > text.length { past_the_end(c, member, start, text.length) } else { text.splice(c, start, most, bytes) }
}

fn past_the_end(c: &mut Context, member: &str, start: u64, length: u64) -> Result<Reply> {
    let message = format!("basic_string::{member}: __pos (which is {start}) > this->size() (which is {length})");
    throw_standard(c, "St12out_of_range", message.as_bytes())
}

fn swap(c: &mut Context) -> Result<Reply> {
    let (first, second) = (c.pointer(0)?, c.pointer(1)?);
    let aside = c.memory.allocate_stack(2 * c.memory.pointer_bytes() + SHORT_CAPACITY + 1, ALIGN, c.inst)?;
    for (to, from) in [(aside, first), (first, second), (second, aside)].into_iter().filter(|_| first != second) {
        Text::load(c, from)?.move_to(c, to)?;
    }
    void()
}

fn set_field(c: &mut Context, object: Pointer, index: u64, value: u64) -> Result<()> {
    let word = c.memory.pointer_bytes();
    c.memory.store_int(object.plus(index * word), word, value)
}

/// A capacity at least doubles when it grows.
fn grown(wanted: u64, old: u64) -> u64 {
    if wanted > old { wanted.max(old.saturating_mul(2)) } else { wanted }
}

/// The fields of a string, as they were when it was loaded.
#[derive(Clone, Copy)]
pub(super) struct Text {
    object: Pointer,
    buffer: Pointer,
    data: Pointer,
    length: u64,
}

impl Text {
    pub fn at(c: &mut Context, argument: usize) -> Result<Text> {
        Text::load(c, c.pointer(argument)?)
    }

    fn load(c: &mut Context, object: Pointer) -> Result<Text> {
        let word = c.memory.pointer_bytes();
        let (data, length) = (c.memory.load_pointer(object)?, c.memory.load_int(object.plus(word), word)?);
        Ok(Text { object, buffer: object.plus(2 * word), data, length })
    }

    fn new(c: &mut Context, object: Pointer) -> Result<Text> {
        let buffer = object.plus(2 * c.memory.pointer_bytes());
        let text = Text { object, buffer, data: buffer, length: 0 };
        c.memory.store_pointer(object, buffer)?;
        text.set_length(c, 0).map(|()| text)
    }

    pub fn bytes(self, c: &mut Context) -> Result<Vec<u8>> {
        c.memory.read_data(self.data, self.length).map(<[u8]>::to_vec)
    }

    fn end(self) -> Pointer {
        self.data.plus(self.length)
    }

    fn is_short(self) -> bool {
        self.data.address == self.buffer.address
    }

    fn capacity(self, c: &mut Context) -> Result<u64> {
        if self.is_short() { Ok(SHORT_CAPACITY) } else { c.memory.load_int(self.buffer, c.memory.pointer_bytes()) }
    }

    fn set_length(self, c: &mut Context, length: u64) -> Result<()> {
        set_field(c, self.object, 1, length)?;
        c.memory.write_data(self.data.plus(length), &[0])
    }

    fn release(self, c: &mut Context) -> Result<()> {
        if self.is_short() { Ok(()) } else { c.memory.free(self.data) }
    }

    fn reserve(self, c: &mut Context, wanted: u64) -> Result<Text> {
        let old = self.capacity(c)?;
        if wanted <= old {
            return Ok(self);
        }
        let data = c.memory.allocate_heap(grown(wanted, old).saturating_add(1), ALIGN)?;
        c.memory.copy(data, self.data, self.length.saturating_add(1))?;
        self.release(c)?;
        c.memory.store_pointer(self.object, data)?;
        set_field(c, self.object, 2, grown(wanted, old)).map(|()| Text { data, ..self })
    }

    /// Replaces at most so many characters from a start that is within the text, and replies with the object.
    fn splice(self, c: &mut Context, start: u64, most: u64, bytes: &[u8]) -> Result<Reply> {
        let rest = (self.length - start).saturating_sub(most);
        let length = (start + rest).saturating_add(bytes.len() as u64);
        let text = self.reserve(c, length)?;
        c.memory.copy(text.data.plus(length - rest), text.data.plus(self.length - rest), rest)?;
        c.memory.write_data(text.data.plus(start), bytes)?;
        text.set_length(c, length).and_then(|()| pointer(self.object))
    }

    pub fn assign(self, c: &mut Context, bytes: &[u8]) -> Result<Reply> {
        self.splice(c, 0, u64::MAX, bytes)
    }

    /// Gives up its own characters for those of the second argument.
    fn take_over(self, c: &mut Context) -> Result<Reply> {
        if c.pointer(1)? != self.object {
            self.release(c)?;
            Text::at(c, 1)?.move_to(c, self.object)?;
        }
        pointer(self.object)
    }

    /// Makes a new string of its characters, and is left empty.
    fn move_to(self, c: &mut Context, object: Pointer) -> Result<()> {
        let word = c.memory.pointer_bytes();
        c.memory.copy(object, self.object, 2 * word + SHORT_CAPACITY + 1)?;
        if self.is_short() {
            c.memory.store_pointer(object, object.plus(2 * word))?;
        }
        Text::new(c, self.object).map(|_| ())
    }
}
