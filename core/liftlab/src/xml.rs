//! Writing the elements of an SVG file. All that goes into them is escaped, so names stay text.

use std::fmt::{Display, Write};

pub(crate) type Attribute<'a> = (&'static str, &'a dyn Display);

#[derive(Default)]
pub(crate) struct Xml(String);

impl Xml {
    pub fn open(&mut self, name: &str, attributes: &[Attribute]) {
        _ = write!(self.0, "<{name}");
        for (key, value) in attributes {
            _ = write!(self.0, " {key}=\"{}\"", escaped(&value.to_string()));
        }
        self.0.push('>');
    }

    pub fn close(&mut self, name: &str) {
        _ = writeln!(self.0, "</{name}>");
    }

    pub fn leaf(&mut self, name: &str, attributes: &[Attribute], text: &str) {
        self.open(name, attributes);
        self.0 += &escaped(text);
        self.close(name);
    }

    pub fn append(&mut self, other: &Xml) {
        self.0 += &other.0;
    }

    pub fn into_text(self) -> String {
        self.0
    }
}

fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub(crate) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}
