//! A graph as a file: SVG as it is drawn, and DOT with every instruction. Names stay text in both.

use std::fmt::Write;

use super::Graph;
use crate::protocol::{Drawing, EdgeKind, Mark, Rect};
use crate::xml::{Attribute, Xml, printable};

const INK: &str = "#1d2330";
const SOFT_INK: &str = "#535c70";
const LOOP_FILL: &str = "#eef1fd";
const LOOP_INK: &str = "#3f56d6";
const BORDER: i32 = 12;

/// The colour of a kind of edge, and whether it is dashed.
fn stroke(kind: EdgeKind) -> (&'static str, bool) {
    match kind {
        EdgeKind::Plain => (SOFT_INK, false),
        EdgeKind::True => ("#17703a", false),
        EdgeKind::False => ("#b92a35", false),
        EdgeKind::Back => (LOOP_INK, true),
        EdgeKind::Control => (SOFT_INK, true),
        EdgeKind::Memory => ("#a2450b", false),
    }
}

impl Graph {
    pub(crate) fn to_dot(&self) -> String {
        let mut dot = format!("digraph \"{}\" {{\n  node [shape=box, fontname=monospace];\n", dot_text(&self.title));
        for (index, vertex) in self.vertices.iter().enumerate() {
            let heading = vertex.inst.is_none().then(|| format!("{}:", vertex.label));
            let label: String = heading.iter().chain(&vertex.lines).map(|line| dot_text(line) + "\\l").collect();
            _ = writeln!(dot, "  n{index} [label=\"{label}\"];");
        }
        // A subgraph may be opened any number of times, so each vertex of a loop spells out its own way in.
        for (index, vertex) in self.vertices.iter().enumerate().filter(|(_, vertex)| vertex.cluster.is_some()) {
            let around = std::iter::successors(vertex.cluster, |&cluster| self.loops[cluster].parent);
            let nested = around.fold(format!("n{index};"), |inner, id| format!("subgraph cluster_{id} {{ {inner} }}"));
            _ = writeln!(dot, "  {nested}");
        }
        for &(from, to, kind) in &self.edges {
            let (colour, is_dashed) = stroke(kind);
            let style = if is_dashed { "dashed" } else { "solid" };
            let label = if matches!(kind, EdgeKind::Plain | EdgeKind::Back) { "" } else { kind.word() };
            let is_ranked = from < to;
            let attributes = format!("color=\"{colour}\", style={style}, label=\"{label}\", constraint={is_ranked}");
            _ = writeln!(dot, "  n{from} -> n{to} [{attributes}];");
        }
        dot + "}\n"
    }
}

/// Graphviz reads entities even in plain labels.
fn dot_text(text: &str) -> String {
    printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

impl Drawing {
    pub(crate) fn to_svg(&self) -> String {
        let mut svg = Xml::default();
        let (width, height) = (self.width + 2 * BORDER, self.height + 2 * BORDER);
        let view = format!("{0} {0} {width} {height}", -BORDER);
        let space = "http://www.w3.org/2000/svg";
        svg.open("svg", &[("xmlns", &space), ("viewBox", &view), ("width", &width), ("height", &height)]);
        svg.leaf("title", &[], &self.title);
        svg.rect(Rect { x: -BORDER, y: -BORDER, width, height }, "white", "none");
        for frame in &self.loops {
            svg.rect(frame.rect, LOOP_FILL, LOOP_INK);
            svg.text((frame.rect.x + 20, frame.rect.y + 14), ("sans-serif", 10, LOOP_INK), "loop");
        }
        for edge in &self.edges {
            let (colour, is_dashed) = stroke(edge.kind);
            let dashes = if is_dashed { "5 3" } else { "none" };
            let line: [Attribute; 4] =
                [("d", &edge.path), ("fill", &"none"), ("stroke", &colour), ("stroke-dasharray", &dashes)];
            svg.leaf("path", &line, "");
            svg.leaf("path", &[("d", &edge.head), ("fill", &colour)], "");
        }
        for node in &self.nodes {
            let (middle, top) = (node.rect.x + node.rect.width / 2, node.rect.y);
            svg.rect(node.rect, if node.mark == Mark::Added { "#eaf8ee" } else { "white" }, SOFT_INK);
            svg.text((middle, top + 16), ("monospace", 12, INK), &node.label);
            svg.text((middle, top + 30), ("sans-serif", 10, SOFT_INK), &node.detail);
        }
        svg.close("svg");
        svg.into_text()
    }
}

impl Xml {
    fn rect(&mut self, Rect { x, y, width, height }: Rect, fill: &str, stroke: &str) {
        let place: [Attribute; 5] = [("x", &x), ("y", &y), ("width", &width), ("height", &height), ("rx", &6)];
        self.leaf("rect", &[&place[..], &[("fill", &fill), ("stroke", &stroke)]].concat(), "");
    }

    fn text(&mut self, (x, y): (i32, i32), (family, size, fill): (&str, i32, &str), text: &str) {
        let look: [Attribute; 3] = [("font-family", &family), ("font-size", &size), ("fill", &fill)];
        self.leaf(
            "text",
            &[&[("x", &x as _), ("y", &y as _), ("text-anchor", &"middle" as _)], &look[..]].concat(),
            text,
        );
    }
}
