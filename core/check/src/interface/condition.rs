//! What a proof takes for granted. Each variant is the exact meaning of one edit, and its words are made from its data.

use std::fmt;
use std::ops::Range;

/// No more names than this are spelt out in one list.
const MAX_NAMES: usize = 24;

/// Each has words that can follow "given that".
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// How the function itself is called.
    Entry(Passing),
    /// How a function is called whose body the proof does not see.
    Call(Passing),
    Preserved {
        callees: Vec<String>,
        registers: Vec<String>,
    },
    Preset(String, u64),
    ThreadPointer(String),
    Leftovers,
    Retyped {
        function: String,
        old: String,
        new: String,
    },
    BoxedSingles,
    Jumps,
    Marks,
    EvenAddresses,
    Unobserved(String),
    Excluded(String),
    Callees(Vec<String>),
    /// With the bytes that only constant offsets reach, unless no address of the frame is handed out at all.
    Frame {
        size: u64,
        slots: Option<Vec<Range<u64>>>,
    },
    NoPoison,
    PointersAreAddresses,
    /// The name, the address and the bytes of each, and whether they may all be moved by one distance.
    Placed {
        symbols: Vec<(String, u64, Vec<Range<u64>>)>,
        is_movable: bool,
    },
    Constant(Range<u64>),
    WithinTable {
        load: String,
        entries: u64,
    },
    Fits {
        comparison: String,
        value: String,
    },
    /// Each variable of the target, with its offset in the source's struct.
    Fields {
        whole: String,
        variables: Vec<(String, u64)>,
    },
}

/// The arguments and the results of a function, each as its type and its place in the source.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Passing {
    pub function: String,
    pub arguments: Vec<String>,
    pub results: Vec<String>,
}

impl fmt::Display for Passing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [arguments, results] = [&self.arguments, &self.results].map(|places| match places.is_empty() {
            true => "nothing".to_owned(),
            false => list(places.iter().cloned()),
        });
        write!(f, "takes {arguments}, and returns {results}")
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |names: &[String]| list(names.iter().map(|name| format!("`{name}`")));
        match self {
            Condition::Entry(passing) => write!(f, "to its callers, `{}` {passing}", passing.function),
            Condition::Call(passing) => write!(f, "where it is called, `{}` {passing}", passing.function),
            Condition::Preserved { callees, registers } => {
                write!(f, "a call of {} preserves {}", quoted(callees), quoted(registers))
            }
            Condition::Preset(register, number) => write!(f, "`{register}` holds {number:#x} on entry"),
            Condition::ThreadPointer(register) => write!(f, "`{register}` holds the thread pointer"),
            Condition::Leftovers => f.write_str(
                "nothing relies on what is left over in a register: its bits above a narrower argument or result, or all \
                 of one that held nothing on entry or that a callee may change",
            ),
            Condition::Retyped { function, old, new } => {
                write!(f, "`{function}` is called as `{new}` and not as `{old}`, with each value in the same register")
            }
            Condition::BoxedSingles => f.write_str("an argument that becomes a `float` was passed as one"),
            Condition::Jumps => f.write_str("a `musttail` call hands on the arguments that lie on the stack"),
            Condition::Marks => f.write_str("to add `\"thunk\"` or `nobuiltin` only keeps LLVM from changing calls"),
            Condition::EvenAddresses => f.write_str("a function that is called through a pointer has an even address"),
            Condition::Unobserved(function) => write!(f, "a call of `{function}` does nothing"),
            Condition::Excluded(function) => write!(f, "no run calls `{function}`"),
            Condition::Callees(names) => {
                write!(f, "the step is right about {} too, which is judged apart", quoted(names))
            }
            Condition::Frame { size, slots: None } => {
                write!(f, "no callee and no pointer from elsewhere reaches the {size} bytes of its frame")
            }
            Condition::Frame { size, slots: Some(slots) } => {
                write!(f, "its frame is {size} bytes of ordinary memory, which no address of it leaves")?;
                if !slots.is_empty() {
                    let ranges = slots.iter().map(|bytes| format!("{} to {}", bytes.start, bytes.end - 1));
                    write!(f, ", and only constant offsets reach its bytes {}", list(ranges))?;
                }
                Ok(())
            }
            Condition::NoPoison => f.write_str("no value of the source is poison or `undef`, as none of a machine's is"),
            Condition::PointersAreAddresses => {
                f.write_str("a pointer is used only within the object that it was made from")
            }
            Condition::Placed { symbols, is_movable } => {
                let bytes = |range: &Range<u64>| format!("the {} bytes at {:#x}", range.end - range.start, range.start);
                let place = |(name, address, ranges): &(String, u64, Vec<Range<u64>>)| match &ranges[..] {
                    [] => format!("`{name}` is at {address:#x}"),
                    [all] if all.start == *address => format!("`{name}` is {}", bytes(all)),
                    _ => format!("`{name}` is at {address:#x} (and used only for {})", list(ranges.iter().map(bytes))),
                };
                let origin = if *is_movable { "from wherever the file is loaded" } else { "as the file was linked" };
                write!(f, "{origin}, {}", list(symbols.iter().map(place)))
            }
            Condition::Constant(bytes) => {
                write!(f, "the {} bytes at {:#x} stay as the file has them", bytes.end - bytes.start, bytes.start)
            }
            Condition::WithinTable { load, entries } => {
                write!(f, "`{load}` reads one of the {entries} entries of its table")
            }
            Condition::Fields { whole, variables } => {
                let each = list(variables.iter().map(|(name, offset)| format!("`{name}` at {offset}")));
                write!(f, "no other module, thread or pointer reaches `{whole}`, whose fields are {each}")
            }
            Condition::Fits { comparison, value } => {
                write!(f, "`{value}` fits an `i32` wherever `{comparison}` holds a 32-bit counter against it")
            }
        }
    }
}

/// `a`, `a and b`, `a, b and c`.
fn list(items: impl Iterator<Item = String>) -> String {
    let mut items: Vec<String> = items.collect();
    if items.len() > MAX_NAMES {
        let more = format!("{} more", items.len() - MAX_NAMES);
        items.splice(MAX_NAMES.., [more]);
    }
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}
