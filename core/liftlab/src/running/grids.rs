//! Each array of a run as a grid, coloured by its misses or by the time of its accesses.
//!
//! A run is cut into frames of equally many accesses. Each frame paints the cells that it changes over those before it, so
//! the page plays a run by hiding the later frames.

use std::fmt::Write;

use liftlab_exec::Geometry;
use liftlab_ir::OrderedMap;

use super::accesses::Accesses;
use super::costs;
use crate::picture::{Anchor, Ink, Panel, RULE, SOFT, STRONG, WIDTH, compose, label, rectangle};
use crate::protocol::Picture;

const FRAMES: usize = 64;
/// More rectangles than this take a browser too long to paint, and the picture gets fewer frames.
const MOST_RECTANGLES: usize = 12_000;
const MOST_ARRAYS: usize = 6;
/// A grid has at most so many cells along a side. Past that, a cell stands for several elements.
const MOST_CELLS: u64 = 64;
/// Anything smaller is a variable or a pair, and no array.
const FEWEST_ELEMENTS: u64 = 3;
/// Two grids fit a panel, side by side.
const SIDE: f32 = 150.0;
const LARGEST_CELL: f32 = 15.0;

const UNTOUCHED: Ink = Ink { class: "untouched", colour: "#f5f6f8" };
/// The least number of misses in a cell for each ink. They get darker, so the order shows without colour.
const MISSES: [(u32, Ink, &str); 4] = [
    (0, Ink { class: "hit", colour: "#cfe0ee" }, "only hits"),
    (1, Ink { class: "missed", colour: "#ee8a2c" }, "1 miss"),
    (2, Ink { class: "missed-again", colour: "#c0362c" }, "2 to 9"),
    (10, Ink { class: "missed-often", colour: "#4d0f24" }, "10 or more"),
];
/// From early to late, and from light to dark.
const TIMES: [[f32; 3]; 4] = [[250.0, 230.0, 110.0], [110.0, 200.0, 130.0], [40.0, 135.0, 160.0], [60.0, 55.0, 140.0]];

/// One run, with the name of each of its arrays.
pub(super) struct Side<'a> {
    pub title: &'static str,
    pub accesses: &'a Accesses,
    pub names: Vec<String>,
}

/// Where an array's bytes are drawn. It is the same on both sides.
struct Grid {
    name: String,
    element: u64,
    /// The elements in a row, and whether the code shows that length or the row was only wrapped there.
    width: u64,
    has_rows: bool,
    /// The rows that were accessed.
    first_row: u64,
    height: u64,
}

/// What one side did to one grid.
struct Marks {
    /// The frames in which each cell was accessed, as bits.
    frames: Vec<u64>,
    /// Each time that a cell got another ink for its misses: the frame, the index of the ink, and the cell.
    changes: Vec<(usize, usize, usize)>,
    missed: Vec<u32>,
    accesses: u64,
    misses: u64,
    /// The first few elements that were accessed.
    opening: Vec<u64>,
}

pub(super) fn pictures(sides: &[Side], geometry: Geometry) -> Vec<Picture> {
    let (grids, left_out) = grids(sides);
    if grids.is_empty() {
        return Vec::new();
    }
    let marks: Vec<Vec<Marks>> = sides.iter().map(|side| mark(side, &grids, geometry)).collect();
    let mut words = words(sides, &grids, &marks);
    if left_out > 0 {
        words.push(format!("{left_out} more arrays, with fewer accesses, are not drawn."));
    }
    let draw = |is_by_time: bool| {
        let mut merged = 1;
        loop {
            let mut painter = Painter { is_by_time, merged, rectangles: 0 };
            let mut panels: Vec<Panel> =
                (0..grids.len()).map(|index| painter.panel(sides, &grids, &marks, index)).collect();
            if painter.rectangles <= MOST_RECTANGLES || merged == FRAMES {
                panels.insert(0, if is_by_time { legend_of_times() } else { legend_of_misses() });
                let title = if is_by_time { "Arrays by time of access" } else { "Arrays by misses" };
                return compose(title, &panels, 1, FRAMES / merged, words.clone());
            }
            merged *= 4;
        }
    };
    vec![draw(false), draw(true)]
}

/// Those that are accessed most, in the order of their first accesses, and how many more there are.
fn grids(sides: &[Side]) -> (Vec<Grid>, usize) {
    struct Usage {
        count: u64,
        low: u64,
        high: u64,
        element: Option<u64>,
        row: Option<u64>,
    }
    let mut usages: OrderedMap<&str, Usage> = OrderedMap::default();
    for side in sides {
        let mut indices = Vec::new();
        for (name, array) in side.names.iter().zip(side.accesses.arrays()) {
            let entry = usages.entry(name);
            indices.push(entry.index());
            let usage = entry.or_insert(Usage { count: 0, low: u64::MAX, high: 0, element: None, row: None });
            usage.element = usage.element.or(array.element);
            usage.row = usage.row.or(array.row);
        }
        for &access in &side.accesses.all {
            let site = side.accesses.site(access);
            let usage = &mut usages[indices[site.array]];
            usage.count += 1;
            usage.low = usage.low.min(access.offset.into());
            usage.high = usage.high.max(u64::from(access.offset) + site.bytes);
        }
    }
    usages.retain(|_, usage| usage.high - usage.low >= FEWEST_ELEMENTS * usage.element.unwrap_or(1));
    let mut ranking: Vec<usize> = (0..usages.len()).collect();
    ranking.sort_by_key(|&index| std::cmp::Reverse(usages[index].count));
    ranking.truncate(MOST_ARRAYS);
    ranking.sort_unstable();

    let grid = |index: usize| {
        let (name, usage) = usages.get_index(index).expect("it was ranked");
        let element = usage.element.unwrap_or(1);
        let elements = (usage.high - usage.low).div_ceil(element);
        let wrapped = if elements <= 16 {
            usage.high.div_ceil(element).min(16)
        } else {
            elements.isqrt().next_power_of_two().max(16)
        };
        let width = usage.row.map_or(wrapped, |row| (row / element).max(1));
        let first_row = usage.low / element / width;
        let height = (usage.high - 1) / element / width + 1 - first_row;
        Grid { name: (*name).to_owned(), element, width, has_rows: usage.row.is_some(), first_row, height }
    };
    let left_out = usages.len() - ranking.len();
    (ranking.into_iter().map(grid).collect(), left_out)
}

impl Grid {
    /// How many elements a cell has, across and down.
    fn bin(&self) -> (u64, u64) {
        (self.width.div_ceil(MOST_CELLS), self.height.div_ceil(MOST_CELLS))
    }

    fn columns(&self) -> usize {
        self.width.div_ceil(self.bin().0) as usize
    }

    fn rows(&self) -> usize {
        self.height.div_ceil(self.bin().1) as usize
    }

    fn cell(&self, element: u64) -> usize {
        let (across, down) = self.bin();
        let row = (element / self.width - self.first_row) / down;
        row as usize * self.columns() + (element % self.width / across) as usize
    }

    fn shape(&self) -> String {
        let shape = match (self.has_rows, self.first_row) {
            (true, 0) => format!("{} × {}", self.height, self.width),
            (true, first) => format!("{} × {}, from row {first}", self.height, self.width),
            (false, _) if self.height == 1 => "one row".to_owned(),
            (false, _) => format!("wrapped at {}", self.width),
        };
        match self.bin() {
            (1, 1) => shape,
            (across, down) => format!("{shape}; a cell is {down} × {across}"),
        }
    }

    fn subscript(&self, element: u64) -> String {
        if self.has_rows {
            format!("[{}][{}]", element / self.width, element % self.width)
        } else {
            format!("[{element}]")
        }
    }
}

fn mark(side: &Side, grids: &[Grid], geometry: Geometry) -> Vec<Marks> {
    const OPENING: usize = 4;
    let blank = |grid: &Grid| {
        let cells = grid.rows() * grid.columns();
        let (frames, missed) = (vec![0; cells], vec![0; cells]);
        Marks { frames, changes: Vec::new(), missed, accesses: 0, misses: 0, opening: Vec::new() }
    };
    let mut all: Vec<Marks> = grids.iter().map(blank).collect();
    let grid_of: Vec<Option<usize>> =
        side.names.iter().map(|name| grids.iter().position(|grid| grid.name == *name)).collect();
    let ink_of = |missed: u32| MISSES.iter().rposition(|&(least, ..)| missed >= least).unwrap_or(0);
    let accesses = side.accesses;
    for (time, (&access, missed)) in accesses.all.iter().zip(costs::misses(accesses, geometry)).enumerate() {
        let site = accesses.site(access);
        let Some(index) = grid_of[site.array] else { continue };
        let (grid, marks) = (&grids[index], &mut all[index]);
        let frame = (time as u64 * FRAMES as u64 / accesses.all.len() as u64) as usize;
        let first = u64::from(access.offset) / grid.element;
        let last = (u64::from(access.offset) + site.bytes.max(1) - 1) / grid.element;
        marks.accesses += 1;
        marks.misses += missed;
        if marks.opening.len() < OPENING && !marks.opening.contains(&first) {
            marks.opening.push(first);
        }
        for element in first..=last {
            let cell = grid.cell(element);
            let old_ink = (marks.frames[cell] != 0).then(|| ink_of(marks.missed[cell]));
            // An access of several lines has each of its misses at the start of one.
            let starts_a_line = element == first || (element * grid.element).is_multiple_of(geometry.line());
            marks.missed[cell] += u32::from(missed > 0 && starts_a_line);
            marks.frames[cell] |= 1 << frame;
            if old_ink != Some(ink_of(marks.missed[cell])) {
                marks.changes.push((frame, ink_of(marks.missed[cell]), cell));
            }
        }
    }
    all
}

fn words(sides: &[Side], grids: &[Grid], marks: &[Vec<Marks>]) -> Vec<String> {
    let mut words = Vec::new();
    for (index, grid) in grids.iter().enumerate() {
        let mut sentence = format!("`{}` ({}).", grid.name, grid.shape());
        for (side, marks) in sides.iter().zip(marks) {
            let Marks { accesses, misses, opening, .. } = &marks[index];
            let opening: Vec<String> = opening.iter().map(|&element| grid.subscript(element)).collect();
            _ = write!(sentence, " {}: {misses} misses in {accesses} accesses", side.title);
            sentence +=
                &if opening.is_empty() { ".".to_owned() } else { format!(", first to {}.", opening.join(", ")) };
        }
        words.push(sentence);
    }
    words
}

struct Painter {
    is_by_time: bool,
    /// How many frames are painted as one.
    merged: usize,
    rectangles: usize,
}

impl Painter {
    fn panel(&mut self, sides: &[Side], grids: &[Grid], marks: &[Vec<Marks>], index: usize) -> Panel {
        const TOP: f32 = 36.0;
        let (grid, mut panel) = (&grids[index], Panel::default());
        let cell_width = (SIDE / grid.columns() as f32).min(LARGEST_CELL);
        let cell_height = (SIDE / grid.rows() as f32).min(cell_width);
        let size = (cell_width * grid.columns() as f32, cell_height * grid.rows() as f32);
        panel.text(STRONG, 13.0, Anchor::Start, (1.0, 13.0), &label(&grid.name, 16));
        panel.text(SOFT, 11.0, Anchor::End, (WIDTH - 1.0, 13.0), &grid.shape());
        for (column, (side, marks)) in sides.iter().zip(marks).enumerate() {
            let (left, marks) = (1.0 + column as f32 * (WIDTH - 2.0 - SIDE), &marks[index]);
            let noun = if marks.misses == 1 { "miss" } else { "misses" };
            panel.text(
                SOFT,
                11.0,
                Anchor::Start,
                (left, TOP - 6.0),
                &format!("{}: {} {noun}", side.title, marks.misses),
            );
            panel.fill(UNTOUCHED, &rectangle((left, TOP), size));
            let transform = format!("translate({left} {TOP}) scale({cell_width:.4} {cell_height:.4})");
            panel.xml.open("g", &[("transform", &transform), ("shape-rendering", &"crispEdges")]);
            for frame in 0..FRAMES / self.merged {
                self.paint(&mut panel, grid, marks, frame);
            }
            panel.xml.close("g");
            let mut lines = rectangle((left, TOP), size);
            if cell_height >= LARGEST_CELL / 2.0 {
                for column in 1..grid.columns() {
                    _ = write!(lines, "M{:.1} {TOP}v{:.1}", left + column as f32 * cell_width, size.1);
                }
                for row in 1..grid.rows() {
                    _ = write!(lines, "M{left} {:.1}h{:.1}", TOP + row as f32 * cell_height, size.0);
                }
            }
            panel.stroke(RULE, 1.0, "", &lines);
        }
        panel.height = (TOP + size.1 + 2.0).ceil();
        panel
    }

    fn paint(&mut self, panel: &mut Panel, grid: &Grid, marks: &Marks, frame: usize) {
        let frames = frame * self.merged..(frame + 1) * self.merged;
        panel.begin_frame(frame);
        if self.is_by_time {
            let mask = frames.fold(0u64, |mask, frame| mask | 1 << frame);
            let cells = (0..marks.frames.len()).filter(|&cell| marks.frames[cell] & mask != 0).collect();
            let colour = colour_of_time(frame as f32 / (FRAMES / self.merged - 1).max(1) as f32);
            if let Some(path) = self.path(grid, cells) {
                panel.xml.leaf("path", &[("d", &path), ("fill", &colour)], "");
            }
        } else {
            let [start, end] = [frames.start, frames.end].map(|edge| marks.changes.partition_point(|it| it.0 < edge));
            for (index, &(_, ink, _)) in MISSES.iter().enumerate() {
                let cells = marks.changes[start..end].iter().filter(|it| it.1 == index).map(|it| it.2).collect();
                if let Some(path) = self.path(grid, cells) {
                    panel.fill(ink, &path);
                }
            }
        }
        panel.end();
    }

    /// Few rectangles that cover some cells: runs along a row, joined with the same runs in the rows below.
    fn path(&mut self, grid: &Grid, mut cells: Vec<usize>) -> Option<String> {
        let columns = grid.columns();
        cells.sort_unstable();
        let runs = cells.chunk_by(|&a, &b| a + 1 == b && b % columns != 0);
        let mut runs: Vec<(usize, usize, usize)> =
            runs.map(|run| (run[0] % columns, run.len(), run[0] / columns)).collect();
        runs.sort_unstable();
        let mut path = String::new();
        for stack in runs.chunk_by(|above, below| *below == (above.0, above.1, above.2 + 1)) {
            let (x, width, y) = stack[0];
            _ = write!(path, "M{x} {y}h{width}v{}h-{width}z", stack.len());
            self.rectangles += 1;
        }
        if path.is_empty() { None } else { Some(path) }
    }
}

/// `time` is from 0 to 1.
fn colour_of_time(time: f32) -> String {
    let place = time * (TIMES.len() - 1) as f32;
    let below = (place as usize).min(TIMES.len() - 2);
    let mix = |part: usize| TIMES[below][part] + (TIMES[below + 1][part] - TIMES[below][part]) * (place - below as f32);
    format!("#{:02x}{:02x}{:02x}", mix(0) as u8, mix(1) as u8, mix(2) as u8)
}

fn legend_of_misses() -> Panel {
    let mut panel = Panel { height: 16.0, ..Panel::default() };
    for ((_, ink, text), left) in MISSES.into_iter().zip([1.0, 80.0, 148.0, 212.0]) {
        panel.fill(ink, &rectangle((left, 2.0), (12.0, 12.0)));
        panel.text(SOFT, 11.0, Anchor::Start, (left + 16.0, 12.0), text);
    }
    panel
}

fn legend_of_times() -> Panel {
    const SWATCHES: usize = 16;
    let mut panel = Panel { height: 16.0, ..Panel::default() };
    panel.text(SOFT, 11.0, Anchor::End, (112.0, 12.0), "last accessed early");
    for index in 0..SWATCHES {
        let swatch = rectangle((118.0 + 10.0 * index as f32, 2.0), (10.5, 12.0));
        panel.xml.leaf("path", &[("d", &swatch), ("fill", &colour_of_time(index as f32 / (SWATCHES - 1) as f32))], "");
    }
    panel.text(SOFT, 11.0, Anchor::Start, (284.0, 12.0), "late");
    panel
}
