//! Laying out a graph loop by loop, from the inside out.
//!
//! The inside of a loop is laid out alone, and then counts as one large box among its siblings. So boxes never overlap,
//! and exits come below their loop. An edge that leaves a loop goes to a port at its bottom, and on from there. So does
//! a back edge, which then climbs the loop's right side.

use std::fmt::Write;

use liftlab_ir::{Map, OrderedSet};

use super::layers::{Anchor, Layers, Slot};
use super::{Graph, Vertex};
use crate::Error;
use crate::limits;
use crate::protocol::{Drawing, Edge, LoopBox, Mark, Node, Rect};

const NODE_HEIGHT: i32 = 38;
const LONGEST_LABEL: usize = 26;
/// Between a loop's box and what is in it. The top has room for a caption, and the right for back edges.
const MARGIN: i32 = 10;
const TOP_MARGIN: i32 = 22;
const RIGHT_MARGIN: i32 = 26;
/// An edge that goes against the flow keeps this far from one that goes with it.
const AGAINST: i32 = 14;

type Point = (i32, i32);

/// Something that is placed in a loop, or at the top level.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item {
    Vertex(usize),
    Loop(usize),
    /// Where the edges to this vertex leave.
    Port(usize),
}

/// The part of an edge that lies in one scope.
#[derive(Clone, Copy)]
struct Leg {
    scope: usize,
    from: Item,
    to: Item,
    /// The vertex at which the whole edge ends.
    goal: usize,
}

/// The inside of a loop. The last scope is the top level.
#[derive(Default)]
struct Scope {
    items: OrderedSet<Item>,
    legs: Vec<Leg>,
    layers: Layers,
    origin: Point,
}

struct Layout<'g> {
    graph: &'g Graph,
    scopes: Vec<Scope>,
}

impl Graph {
    /// `look` says of a vertex what the step did to it, and whether it is followed.
    pub(crate) fn draw(&self, look: impl Fn(&Vertex) -> (Mark, bool)) -> Result<Drawing, Error> {
        if self.vertices.len() > limits::DRAWN_NODES {
            let limit = limits::DRAWN_NODES;
            return Err(Error::limit(format!("the graph is past the limit of {limit} nodes; export it as DOT")));
        }
        let layout = Layout::new(self);
        let node = |(index, vertex): (usize, &Vertex)| {
            let ((mark, followed), rect) = (look(vertex), layout.rect(Item::Vertex(index)));
            let (block, detail) = (vertex.block.clone(), vertex.detail.clone());
            Node { block, label: shortened(&vertex.label), detail, rect, mark, followed }
        };
        let edge = |&(from, to, kind): &(usize, usize, _)| {
            let (path, head) = layout.arrow(from, to);
            Edge { from, to, kind, path, head }
        };
        let boxed = |index: usize| LoopBox {
            header: self.vertices[self.loops[index].header].block.clone(),
            rect: layout.rect(Item::Loop(index)),
        };
        let whole = &layout.scopes[self.loops.len()].layers;
        Ok(Drawing {
            title: self.title.clone(),
            width: whole.width + RIGHT_MARGIN,
            height: whole.height(),
            nodes: self.vertices.iter().enumerate().map(node).collect(),
            edges: self.edges.iter().map(edge).collect(),
            loops: (0..self.loops.len()).map(boxed).collect(),
        })
    }
}

fn shortened(label: &str) -> String {
    match label.char_indices().nth(LONGEST_LABEL) {
        Some((cut, _)) => format!("{}…", &label[..cut]),
        None => label.to_owned(),
    }
}

impl<'g> Layout<'g> {
    fn new(graph: &'g Graph) -> Self {
        let top = graph.loops.len();
        let mut layout = Layout { graph, scopes: (0..=top).map(|_| Scope::default()).collect() };
        let headed: Map<usize, usize> =
            graph.loops.iter().zip(0..).map(|(inner, index)| (inner.header, index)).collect();
        for vertex in 0..graph.vertices.len() {
            for item in [Item::Vertex(vertex)].into_iter().chain(headed.get(&vertex).copied().map(Item::Loop)) {
                let scope = layout.scope_of(item);
                layout.scopes[scope].items.insert(item);
            }
        }
        for &(from, to, _) in &graph.edges {
            layout.legs(from, to).into_iter().for_each(|leg| layout.scopes[leg.scope].legs.push(leg));
        }
        (0..top).rev().chain([top]).for_each(|scope| layout.arrange(scope));
        for scope in 0..top {
            let Rect { x, y, .. } = layout.rect(Item::Loop(scope));
            layout.scopes[scope].origin = (x + MARGIN, y + TOP_MARGIN);
        }
        layout
    }

    fn scope_of(&self, item: Item) -> usize {
        let cluster = match item {
            Item::Vertex(vertex) | Item::Port(vertex) => self.graph.vertices[vertex].cluster,
            Item::Loop(inner) => self.graph.loops[inner].parent,
        };
        cluster.unwrap_or(self.graph.loops.len())
    }

    /// A vertex and the loops around it, each with the scope that it is placed in.
    fn around(&self, vertex: usize) -> impl Iterator<Item = (Item, usize)> {
        let placed = |item| (item, self.scope_of(item));
        let outwards =
            move |&(_, scope): &(Item, usize)| (scope < self.graph.loops.len()).then(|| placed(Item::Loop(scope)));
        std::iter::successors(Some(placed(Item::Vertex(vertex))), outwards)
    }

    fn legs(&self, source: usize, goal: usize) -> Vec<Leg> {
        let mut legs = Vec::new();
        for (from, scope) in self.around(source) {
            let found = self.around(goal).find(|placed| placed.1 == scope).map(|placed| placed.0);
            let is_header = self.graph.loops.get(scope).is_some_and(|own| own.header == goal);
            legs.push(Leg { scope, from, to: found.filter(|_| !is_header).unwrap_or(Item::Port(goal)), goal });
            if found.is_some() {
                break;
            }
        }
        legs
    }

    fn size(&self, item: Item) -> Point {
        match item {
            Item::Vertex(vertex) => {
                let Vertex { label, detail, room, .. } = &self.graph.vertices[vertex];
                // Tenths of a pixel for each character, in the two typefaces.
                let text = (72 * shortened(label).chars().count()).max(54 * detail.chars().count().max(*room));
                (text as i32 / 10 + 20, NODE_HEIGHT)
            }
            Item::Loop(inner) => {
                let layers = &self.scopes[inner].layers;
                (MARGIN + layers.width + RIGHT_MARGIN, TOP_MARGIN + layers.height() + 2 * MARGIN)
            }
            Item::Port(_) => (0, 0),
        }
    }

    fn slot(&self, scope: usize, item: Item) -> (usize, Slot) {
        let index = self.scopes[scope].items.get_index_of(&item).expect("the item is in this scope");
        (index, self.scopes[scope].layers.slots.get(index).copied().unwrap_or_default())
    }

    /// Where a leg is fixed at its upper and at its lower end, and whether it goes upwards.
    fn anchors(&self, Leg { scope, from, to, goal }: Leg) -> (Anchor, Anchor, bool) {
        let anchor = |item, is_start| {
            let offset = match item {
                Item::Loop(inner) => {
                    let within = if is_start { Item::Port(goal) } else { Item::Vertex(self.graph.loops[inner].header) };
                    MARGIN + self.slot(inner, within).1.x + self.size(within).0 / 2
                }
                _ => self.size(item).0 / 2,
            };
            (self.slot(scope, item).0, offset)
        };
        let (start, end) = (anchor(from, true), anchor(to, false));
        if start.0 < end.0 {
            (start, end, false)
        } else {
            ((end.0, end.1 + AGAINST), (start.0, start.1 + AGAINST), true)
        }
    }

    fn arrange(&mut self, scope: usize) {
        let (first_port, legs) = (self.scopes[scope].items.len(), std::mem::take(&mut self.scopes[scope].legs));
        // Back edges come last, so that their port is on the right if nothing else decides.
        let is_back = |leg: &Leg| self.graph.loops.get(scope).is_some_and(|own| own.header == leg.goal);
        let (back, onward): (Vec<Leg>, Vec<Leg>) = legs.into_iter().filter(|leg| leg.from != leg.to).partition(is_back);
        self.scopes[scope].items.extend(onward.iter().chain(&back).map(|leg| leg.to));
        let links = onward.iter().chain(&back).map(|&leg| self.anchors(leg)).map(|(upper, lower, _)| (upper, lower));
        let sizes = self.scopes[scope].items.iter().map(|&item| self.size(item));
        let slots = sizes.map(|(width, height)| Slot { width, height, ..Slot::default() }).collect();
        self.scopes[scope].layers = Layers::new(slots, first_port, links.collect());
    }

    fn rect(&self, item: Item) -> Rect {
        let scope = self.scope_of(item);
        let (Scope { origin, layers, .. }, slot) = (&self.scopes[scope], self.slot(scope, item).1);
        Rect { x: origin.0 + slot.x, y: origin.1 + layers.bands[slot.layer].0, width: slot.width, height: slot.height }
    }

    /// The path data of an edge, and of its head.
    fn arrow(&self, source: usize, goal: usize) -> (String, String) {
        let (legs, target) = (self.legs(source, goal), self.rect(Item::Vertex(goal)));
        let (last, side) = (legs[legs.len() - 1], (target.x + target.width, target.y + target.height / 2));
        let from_the_right = format!("M{} {}l7-4v8z", side.0, side.1);
        if last.from == last.to {
            return (format!("M{} {}c24 0 24-12 6-12", side.0, side.1 + 12), from_the_right);
        }
        let (mut points, mut goes_up) = (Vec::new(), false);
        for &leg in &legs {
            let (Scope { origin, layers, .. }, (upper, lower, is_upward)) =
                (&self.scopes[leg.scope], self.anchors(leg));
            goes_up = is_upward;
            let mut way = layers.route(upper, lower);
            if goes_up {
                way.reverse();
            }
            points.extend(way.into_iter().map(|point| point.map(|(x, y)| (origin.0 + x, origin.1 + y))));
        }
        let (x, y) = points[points.len() - 1].expect("a way ends at a slot");
        match last.to {
            Item::Port(_) => {
                let frame = self.rect(Item::Loop(last.scope));
                let right = frame.x + frame.width - MARGIN;
                let climb = format!("q0 8 8 8H{}q8 0 8-8V{}q0-8-8-8H{}", right - 8, side.1 + 8, side.0 + 6);
                (curve(&points) + &climb, from_the_right)
            }
            _ if goes_up => (curve(&points), format!("M{x} {y}l-4 7h8z")),
            Item::Loop(_) => {
                let x = target.x + target.width / 2;
                points.push(Some((x, target.y)));
                (curve(&points), format!("M{x} {}l-4-7h8z", target.y))
            }
            Item::Vertex(_) => (curve(&points), format!("M{x} {y}l-4-7h8z")),
        }
    }
}

/// A line through the points, which breaks off at each `None`.
fn curve(points: &[Option<Point>]) -> String {
    points.split(Option::is_none).map(|run| stroke(&Vec::from_iter(run.iter().flatten().copied()))).collect()
}

/// A line through the points that is vertical at each of them.
fn stroke(points: &[Point]) -> String {
    let mut path = format!("M{} {}", points[0].0, points[0].1);
    for (index, pair) in points.windows(2).enumerate() {
        let [(x0, y0), (x, y)] = [pair[0], pair[1]];
        let goes_straight_on = points.get(index + 2).is_some_and(|next| next.0 == x);
        _ = match x == x0 {
            true if goes_straight_on => Ok(()),
            true => write!(path, "V{y}"),
            false => write!(path, "C{x0} {} {x} {} {x} {y}", (y0 + 2 * y) / 3, (5 * y0 + y) / 6),
        };
    }
    path
}
