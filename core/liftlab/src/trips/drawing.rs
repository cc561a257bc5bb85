//! A view of trips as a picture, and in words.
//!
//! Nothing rests on colour: the order is also numbered, each kind of arrow has its own dashes, and a reversed one a cross.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::space::{Arrow, Kind, Layout, MOST_NUMBERED, Space};
use super::views::Position;
use crate::picture::{Anchor, Ink, PAPER, Panel, RULE, SOFT, STRONG, WIDTH, compose, rectangle};
use crate::protocol::Picture;

const ORDER: Ink = Ink { class: "order", colour: "#b9c5fa" };
const VISITED: Ink = Ink { class: "visited", colour: "#3f56d6" };
const TILE: Ink = Ink { class: "tile", colour: "#0c6d6b" };
const REVERSED: Ink = Ink { class: "reversed", colour: "#c81e2d" };

/// The name, the ink, the dashes, and how far an arrow bends away from the path and from the other kinds.
const KINDS: [(&str, Ink, &str, f32); 3] = [
    ("flow", STRONG, "", 0.3),
    ("anti", Ink { class: "anti", colour: "#a2450b" }, "4 3", -0.3),
    ("output", Ink { class: "output", colour: "#7a2fb8" }, "0.5 3", 0.6),
];

const LARGEST_CELL: f32 = 46.0;
/// A smaller cell has no room for a number in its point.
const CELL_WITH_NUMBER: f32 = 22.0;
const MOST_FRAMES: usize = 64;
/// With more points, only the arrows round one of them are drawn.
const POINTS_WITH_ALL_ARROWS: usize = 150;
/// Room for the title and the columns' numbers.
const TOP: f32 = 40.0;

type Point = (f32, f32);

pub(super) fn picture(space: &Space, is_supposed: bool) -> Picture {
    let titles: &[&str] = match space.layouts.len() {
        1 => &["This step"],
        _ if is_supposed => &["As it is", "If it were done"],
        _ => &["Before", "After"],
    };
    let arrows = shown_arrows(space);
    let frames = space.layouts[0].positions.len().clamp(1, MOST_FRAMES);
    let mut panels = Vec::new();
    for (side, title) in titles.iter().enumerate() {
        panels.push(Frame::of(space, side).draw(title, &arrows, frames));
    }
    let across = panels.len();
    panels.push(legend(space, arrows.len() < space.arrows.len()));
    compose(&space.title, &panels, across, frames, words(space, titles))
}

fn shown_arrows(space: &Space) -> Vec<&Arrow> {
    let positions = &space.layouts[0].positions;
    if positions.len() <= POINTS_WITH_ALL_ARROWS {
        return space.arrows.iter().collect();
    }
    let reversed = space.arrows.iter().find(|arrow| arrow.is_reversed).map(|arrow| positions[arrow.from]);
    let (row, column) = space.corner().or(reversed).unwrap_or(positions[positions.len() / 2]);
    let is_near = |point: usize| positions[point].0.abs_diff(row) <= 1 && positions[point].1.abs_diff(column) <= 1;
    space.arrows.iter().filter(|arrow| is_near(arrow.from)).collect()
}

/// Where the points of one side are in its panel.
struct Frame<'a> {
    space: &'a Space,
    layout: &'a Layout,
    /// Before the step, an arrow that it reverses has its colour, and no cross yet.
    is_after: bool,
    /// The rows and the columns that have a point, in order.
    rows: Vec<i32>,
    columns: Vec<i32>,
    left: f32,
    cell: Point,
}

impl<'a> Frame<'a> {
    fn of(space: &'a Space, side: usize) -> Self {
        let layout = &space.layouts[side];
        let distinct =
            |part: fn(&Position) -> i32| Vec::from_iter(layout.positions.iter().map(part).collect::<BTreeSet<_>>());
        let (rows, columns) = (distinct(|position| position.0), distinct(|position| position.1));
        let left = if space.row_names.is_some() { 96.0 } else { 34.0 };
        let room = WIDTH - left - 2.0;
        let width = (room / columns.len() as f32).min(LARGEST_CELL);
        // The rows of the two sides are level, though a skew gives one side more columns.
        let height = (room / rows.len() as f32).min(if space.row_names.is_some() { 34.0 } else { LARGEST_CELL });
        Frame { space, layout, is_after: side > 0, rows, columns, left, cell: (width, height) }
    }

    fn at(&self, (row, column): Position) -> Point {
        let rank = |all: &[i32], value: i32| all.partition_point(|&other| other < value) as f32 + 0.5;
        (self.left + rank(&self.columns, column) * self.cell.0, TOP + rank(&self.rows, row) * self.cell.1)
    }

    fn point(&self, point: usize) -> Point {
        self.at(self.layout.positions[point])
    }

    fn smaller_side(&self) -> f32 {
        self.cell.0.min(self.cell.1)
    }

    fn has_numbers(&self) -> bool {
        self.smaller_side() >= CELL_WITH_NUMBER && self.layout.positions.len() <= MOST_NUMBERED
    }

    fn radius(&self) -> f32 {
        if self.has_numbers() { 8.0 } else { (self.smaller_side() * 0.3).round().max(2.0) / 2.0 }
    }

    fn draw(&self, title: &str, arrows: &[&Arrow], frames: usize) -> Panel {
        let mut panel = Panel { height: (TOP + self.rows.len() as f32 * self.cell.1 + 4.0).ceil(), ..Panel::default() };
        self.draw_axes(&mut panel, title);
        for tile in &self.layout.tiles {
            panel.stroke(TILE, 1.5, "", &self.box_round(tile));
        }
        let order = &self.layout.order;
        let of_frame = |frame: usize| frame * order.len() / frames..(frame + 1) * order.len() / frames;
        for frame in 0..frames {
            panel.begin_frame(frame);
            self.draw_path(&mut panel, &order[of_frame(frame).start.saturating_sub(1)..of_frame(frame).end]);
            panel.end();
        }
        self.draw_arrows(&mut panel, arrows);
        let all = self.discs(0..self.layout.positions.len());
        panel.fill(PAPER, &all);
        panel.stroke(RULE, 1.0, "", &all);
        for frame in 0..frames {
            panel.begin_frame(frame);
            panel.fill(VISITED, &self.discs(order[of_frame(frame)].iter().copied()));
            for turn in of_frame(frame).filter(|_| self.has_numbers()) {
                let (x, y) = self.point(order[turn]);
                panel.text(PAPER, 9.5, Anchor::Middle, (x, y + 3.4), &(turn + 1).to_string());
            }
            panel.end();
        }
        panel
    }

    fn draw_axes(&self, panel: &mut Panel, title: &str) {
        let [down, across] = &self.layout.axes;
        panel.text(STRONG, 13.0, Anchor::Start, (1.0, 13.0), title);
        let axes = if down.is_empty() { format!("{across} →") } else { format!("{down} ↓   {across} →") };
        let caption = [&[axes][..], &self.space.held].concat().join(", ");
        panel.text(SOFT, 11.0, Anchor::End, (WIDTH - 2.0, 13.0), &caption);
        // A number takes this many pixels.
        let every = |length: f32| (16.0 / length).ceil() as usize;
        for &column in self.columns.iter().step_by(every(self.cell.0)) {
            panel.text(SOFT, 10.0, Anchor::Middle, (self.at((0, column)).0, TOP - 7.0), &column.to_string());
        }
        for &row in self.rows.iter().step_by(every(self.cell.1)) {
            let name = self.space.row_names.as_ref().map_or(row.to_string(), |names| names[row as usize].clone());
            panel.text(SOFT, 10.0, Anchor::End, (self.left - 6.0, self.at((row, 0)).1 + 3.5), &name);
        }
    }

    fn box_round(&self, points: &[usize]) -> String {
        let (mut least, mut most) = ((f32::MAX, f32::MAX), (0.0f32, 0.0f32));
        for (x, y) in points.iter().map(|&point| self.point(point)) {
            (least, most) = ((least.0.min(x), least.1.min(y)), (most.0.max(x), most.1.max(y)));
        }
        let margin = (self.cell.0 * 0.4, self.cell.1 * 0.4);
        let size = (most.0 - least.0 + 2.0 * margin.0, most.1 - least.1 + 2.0 * margin.1);
        rectangle((least.0 - margin.0, least.1 - margin.1), size)
    }

    /// A step to a neighbour is a broad band. A jump back is a thin line, which would otherwise hide the rest.
    fn draw_path(&self, panel: &mut Panel, points: &[usize]) {
        let (mut steps, mut jumps) = (String::new(), String::new());
        for pair in points.windows(2) {
            let (from, to) = (self.point(pair[0]), self.point(pair[1]));
            let cells = (to.0 - from.0).abs() / self.cell.0 + (to.1 - from.1).abs() / self.cell.1;
            let path = if cells < 1.5 { &mut steps } else { &mut jumps };
            _ = write!(path, "M{:.1} {:.1}L{:.1} {:.1}", from.0, from.1, to.0, to.1);
        }
        for (path, width) in [(jumps, self.smaller_side() * 0.02 + 0.4), (steps, self.smaller_side() * 0.14 + 1.0)] {
            if !path.is_empty() {
                panel.stroke(ORDER, width, "", &path);
            }
        }
    }

    fn discs(&self, points: impl Iterator<Item = usize>) -> String {
        let (mut path, r) = (String::new(), self.radius());
        for (x, y) in points.map(|point| self.point(point)) {
            let d = 2.0 * r;
            _ = write!(path, "M{:.1} {y:.1}a{r:.1} {r:.1} 0 1 0 {d:.1} 0a{r:.1} {r:.1} 0 1 0 -{d:.1} 0", x - r);
        }
        path
    }

    fn draw_arrows(&self, panel: &mut Panel, arrows: &[&Arrow]) {
        let mut bundles: BTreeMap<(bool, Kind), Strokes> = BTreeMap::new();
        let head = (self.smaller_side() * 0.14).clamp(3.0, 6.0);
        for arrow in arrows {
            let (from, to) = (self.point(arrow.from), self.point(arrow.to));
            // A slanting arrow is clear of the path as it is, but not of one of another kind.
            let is_slanting = from.0 != to.0 && from.1 != to.1;
            let bend = KINDS[arrow.kind as usize].3 - if is_slanting { KINDS[0].3 } else { 0.0 };
            let strokes = bundles.entry((arrow.is_reversed, arrow.kind)).or_default();
            strokes.add(from, to, bend * self.smaller_side(), self.radius() + 1.0, head);
        }
        for ((is_reversed, kind), mut strokes) in bundles {
            if !self.is_after {
                strokes.crosses.clear();
            }
            strokes.draw(panel, kind, is_reversed);
        }
    }
}

/// The data of the paths of some arrows that look alike.
#[derive(Default)]
struct Strokes {
    lines: String,
    heads: String,
    crosses: String,
}

impl Strokes {
    /// A curve that is drawn towards a point `bend` off its middle, and keeps `gap` away from both ends.
    fn add(&mut self, from: Point, to: Point, bend: f32, gap: f32, head: f32) {
        let along = direction(from, to);
        let control = moved(((from.0 + to.0) / 2.0, (from.1 + to.1) / 2.0), (along.1, -along.0), bend);
        let (start, back) = (moved(from, direction(from, control), gap), direction(to, control));
        let tip = moved(to, back, gap);
        let base = moved(tip, back, head);
        let [left, right] = [0.45, -0.45].map(|side| moved(base, (back.1, -back.0), side * head));
        let text = |(x, y): Point| format!("{x:.1} {y:.1}");
        _ = write!(self.lines, "M{}Q{} {}", text(start), text(control), text(base));
        _ = write!(self.heads, "M{}L{}L{}z", text(tip), text(left), text(right));
        // The cross is two fifths along the curve, since a long one may pass under a point at its middle. It is turned with
        // the arrow, so that neither of its strokes lies along that.
        let along_curve = |start: f32, control: f32, end: f32| 0.36 * start + 0.48 * control + 0.16 * end;
        let middle = (along_curve(start.0, control.0, base.0), along_curve(start.1, control.1, base.1));
        for arm in [(along.0 - along.1, along.1 + along.0), (along.0 + along.1, along.1 - along.0)] {
            _ = write!(
                self.crosses,
                "M{}L{}",
                text(moved(middle, arm, -0.5 * head)),
                text(moved(middle, arm, 0.5 * head))
            );
        }
    }

    fn draw(&self, panel: &mut Panel, kind: Kind, is_reversed: bool) {
        let (_, ink, dashes, _) = KINDS[kind as usize];
        let (ink, width) = if is_reversed { (REVERSED, 1.7) } else { (ink, 1.2) };
        panel.stroke(ink, width, dashes, &self.lines);
        panel.fill(ink, &self.heads);
        if is_reversed && !self.crosses.is_empty() {
            panel.stroke(ink, width, "", &self.crosses);
        }
    }
}

/// Of length one.
fn direction(from: Point, to: Point) -> Point {
    let (x, y) = (to.0 - from.0, to.1 - from.1);
    let length = (x * x + y * y).sqrt().max(f32::EPSILON);
    (x / length, y / length)
}

fn moved(point: Point, direction: Point, distance: f32) -> Point {
    (point.0 + direction.0 * distance, point.1 + direction.1 * distance)
}

/// It has only what the picture has, three entries to a line.
fn legend(space: &Space, are_arrows_left_out: bool) -> Panel {
    const LINE: f32 = 18.0;
    let (mut panel, mut count) = (Panel::default(), 0);
    let mut entry = |panel: &mut Panel, text: &str| {
        let (x, y) = (2.0 + (count % 3) as f32 * WIDTH / 3.0, 9.0 + (count / 3) as f32 * LINE);
        count += 1;
        panel.text(SOFT, 11.0, Anchor::Start, (x + 34.0, y + 4.0), text);
        panel.height = y + LINE / 2.0;
        (x, y)
    };
    let (x, y) = entry(&mut panel, "order");
    panel.stroke(ORDER, 6.0, "", &format!("M{} {y}h22", x + 3.0));
    if space.layouts.iter().any(|layout| !layout.tiles.is_empty()) {
        let (x, y) = entry(&mut panel, "tile");
        panel.stroke(TILE, 1.5, "", &rectangle((x + 6.0, y - 6.0), (16.0, 12.0)));
    }
    if space.layouts.iter().any(|layout| layout.order.len() < layout.positions.len()) {
        let (x, y) = entry(&mut panel, "not found");
        panel.stroke(RULE, 1.0, "", &format!("M{} {y}a6 6 0 1 0 12 0a6 6 0 1 0 -12 0", x + 8.0));
    }
    let mut sample = |panel: &mut Panel, text: &str, kind: Kind, is_reversed: bool| {
        let ((x, y), mut strokes) = (entry(panel, text), Strokes::default());
        strokes.add((x, y), (x + 28.0, y), 0.0, 0.0, 6.0);
        strokes.draw(panel, kind, is_reversed);
    };
    for kind in [Kind::Flow, Kind::Anti, Kind::Output] {
        if space.arrows.iter().any(|arrow| arrow.kind == kind) {
            sample(&mut panel, KINDS[kind as usize].0, kind, false);
        }
    }
    if let Some(arrow) = space.arrows.iter().find(|arrow| arrow.is_reversed) {
        sample(&mut panel, "reversed", arrow.kind, true);
    }
    let note = match are_arrows_left_out {
        true => "Only the arrows from a few trips are drawn.",
        false if space.arrows.is_empty() => "No arrows: none of these depends on another.",
        false => return panel,
    };
    panel.text(SOFT, 11.0, Anchor::Start, (2.0, panel.height + 13.0), note);
    panel.height += LINE;
    panel
}

fn words(space: &Space, titles: &[&str]) -> Vec<String> {
    const OPENING: usize = 8;
    let first = &space.layouts[0];
    let held = if space.held.is_empty() { String::new() } else { format!(", at {}", space.held.join(", ")) };
    let mut words = vec![format!("{}: {} points{held}.", space.title, first.positions.len())];
    let name = |(row, column): Position| match &space.row_names {
        Some(names) => format!("{} at {column}", names[row as usize]),
        None => format!("({row}, {column})"),
    };
    for (layout, title) in space.layouts.iter().zip(titles) {
        let opening: Vec<String> =
            layout.order.iter().take(OPENING).map(|&point| name(layout.positions[point])).collect();
        let mut sentence = match opening.is_empty() {
            true => format!("{title}:"),
            false => format!("{title}: the order begins {}.", opening.join(", ")),
        };
        if layout.tiles.len() > 1 {
            _ = write!(sentence, " The points are in {} tiles.", layout.tiles.len());
        }
        if layout.order.len() < layout.positions.len() {
            _ = write!(sentence, " This run lacks {} of the points.", layout.positions.len() - layout.order.len());
        }
        words.push(sentence);
    }
    let mut sorts: BTreeMap<(Kind, String), (usize, usize)> = BTreeMap::new();
    for arrow in &space.arrows {
        let (from, to) = (first.positions[arrow.from], first.positions[arrow.to]);
        let across = to.1.wrapping_sub(from.1).wrapping_mul(space.directions[1]);
        let way = match &space.row_names {
            Some(names) => {
                format!("from {} to {} at the distance ({across})", names[from.0 as usize], names[to.0 as usize])
            }
            None => {
                format!("at the distance ({}, {across})", to.0.wrapping_sub(from.0).wrapping_mul(space.directions[0]))
            }
        };
        let (count, reversed) = sorts.entry((arrow.kind, way)).or_default();
        *count += 1;
        *reversed += usize::from(arrow.is_reversed);
    }
    for ((kind, way), (count, reversed)) in sorts {
        let fate = if reversed > 0 { format!(", {reversed} of them reversed") } else { String::new() };
        words.push(format!("Arrows of {} {way}: {count}{fate}.", KINDS[kind as usize].0));
    }
    words
}
