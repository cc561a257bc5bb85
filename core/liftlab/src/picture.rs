//! Pictures in SVG that serve the page and a file alike. Lengths are pixels, and y grows downwards.

use crate::protocol::Picture;
use crate::xml::{Attribute, Xml};

/// That of every panel: what the inspector has at its narrowest.
pub(crate) const WIDTH: f32 = 312.0;

/// A colour for white paper, and the class by which `static/styles/pictures.css` gives it that of the page's theme.
#[derive(Clone, Copy)]
pub(crate) struct Ink {
    pub class: &'static str,
    pub colour: &'static str,
}

pub(crate) const STRONG: Ink = Ink { class: "strong", colour: "#1d2330" };
pub(crate) const SOFT: Ink = Ink { class: "soft", colour: "#535c70" };
pub(crate) const PAPER: Ink = Ink { class: "paper", colour: "#ffffff" };
pub(crate) const RULE: Ink = Ink { class: "rule", colour: "#c3c8d4" };

#[derive(Clone, Copy)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Default)]
pub(crate) struct Panel {
    pub height: f32,
    pub xml: Xml,
}

impl Panel {
    /// What is drawn until [`Panel::end`] appears with this frame.
    pub fn begin_frame(&mut self, frame: usize) {
        self.xml.open("g", &[("data-frame", &frame)]);
    }

    pub fn end(&mut self) {
        self.xml.close("g");
    }

    pub fn fill(&mut self, ink: Ink, path: &str) {
        self.inked("path", ink, &[("d", &path), ("fill", &"currentColor")], "");
    }

    /// `dashes` is empty for a solid line.
    pub fn stroke(&mut self, ink: Ink, width: f32, dashes: &str, path: &str) {
        let dashes = if dashes.is_empty() { "none" } else { dashes };
        let line: [Attribute; 6] = [
            ("d", &path),
            ("fill", &"none"),
            ("stroke", &"currentColor"),
            ("stroke-width", &width),
            ("stroke-dasharray", &dashes),
            ("stroke-linecap", &"round"),
        ];
        self.inked("path", ink, &line, "");
    }

    pub fn text(&mut self, ink: Ink, size: f32, anchor: Anchor, (x, y): (f32, f32), text: &str) {
        let anchor = match anchor {
            Anchor::Start => "start",
            Anchor::Middle => "middle",
            Anchor::End => "end",
        };
        let [x, y] = [x, y].map(|length| format!("{length:.1}"));
        let look: [Attribute; 5] =
            [("x", &x), ("y", &y), ("font-size", &size), ("text-anchor", &anchor), ("fill", &"currentColor")];
        self.inked("text", ink, &look, text);
    }

    fn inked(&mut self, name: &str, ink: Ink, attributes: &[Attribute], text: &str) {
        let colour: [Attribute; 2] = [("class", &ink.class), ("color", &ink.colour)];
        self.xml.leaf(name, &[&colour[..], attributes].concat(), text);
    }

    fn write(&self, (x, y): (f32, f32), out: &mut Xml) {
        let view = format!("0 0 {WIDTH} {}", self.height);
        out.open("svg", &[("x", &x), ("y", &y), ("width", &WIDTH), ("height", &self.height), ("viewBox", &view)]);
        out.append(&self.xml);
        out.close("svg");
    }
}

/// A rectangle, as the data of a path.
pub(crate) fn rectangle((x, y): (f32, f32), (width, height): (f32, f32)) -> String {
    format!("M{x:.1} {y:.1}h{width:.1}v{height:.1}h{:.1}z", -width)
}

/// A name that fits a label: without its sigil, and cut to so many characters.
pub(crate) fn label(name: &str, most: usize) -> String {
    let name = name.trim_start_matches(['%', '@']);
    match name.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name.to_owned(),
    }
}

/// In the file, the panels are in rows of `across`.
pub(crate) fn compose(title: &str, panels: &[Panel], across: usize, frames: usize, words: Vec<String>) -> Picture {
    const GAP: f32 = 16.0;
    let mut body = Xml::default();
    let mut top = GAP;
    for row in panels.chunks(across) {
        for (column, panel) in row.iter().enumerate() {
            panel.write((GAP + column as f32 * (WIDTH + GAP), top), &mut body);
        }
        top += row.iter().map(|panel| panel.height).fold(0.0, f32::max) + GAP;
    }
    let width = GAP + across as f32 * (WIDTH + GAP);
    let view = format!("0 0 {width} {top}");
    let mut file = Xml::default();
    let size: [Attribute; 3] = [("width", &width), ("height", &top), ("viewBox", &view)];
    file.open(
        "svg",
        &[&[("xmlns", &"http://www.w3.org/2000/svg" as _), ("font-family", &"sans-serif" as _)], &size[..]].concat(),
    );
    file.leaf("title", &[], title);
    file.leaf("desc", &[], &words.join(" "));
    file.leaf("path", &[("d", &rectangle((0.0, 0.0), (width, top))), ("fill", &PAPER.colour)], "");
    file.append(&body);
    file.close("svg");

    let alone = |panel: &Panel| {
        let mut xml = Xml::default();
        panel.write((0.0, 0.0), &mut xml);
        xml.into_text()
    };
    Picture {
        title: title.to_owned(),
        panels: panels.iter().map(alone).collect(),
        frames,
        file: file.into_text(),
        words,
    }
}
