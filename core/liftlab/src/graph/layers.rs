//! Sugiyama's method, for a graph without cycles: layers by longest path, order and place by the mean of neighbours.

use liftlab_ir::Map;

const LAYER_GAP: i32 = 26;
const SLOT_GAP: i32 = 14;
const SWEEPS: usize = 4;
/// A long edge insists this much more on its place than a box does, which keeps it straight.
const LANE_WEIGHT: i64 = 4;

/// An edge that would follow another's lane for more layers than this is drawn only until they meet.
const SHARED_LAYERS: usize = 32;

/// A box, or without a size a place that edges pass through.
#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    pub width: i32,
    pub height: i32,
    pub layer: usize,
    pub x: i32,
}

/// The end of a link: a slot, and how far from its left side.
pub(super) type Anchor = (usize, i32);

#[derive(Default)]
pub(super) struct Layers {
    pub slots: Vec<Slot>,
    /// The top and the bottom of each layer.
    pub bands: Vec<(i32, i32)>,
    pub width: i32,
    /// For each slot, its own offset on a link and the link's other end.
    above: Vec<Vec<(i32, Anchor)>>,
    below: Vec<Vec<(i32, Anchor)>>,
    /// Long edges to one goal share a slot in each layer that they cross. It comes with the start of the first of them.
    lanes: Map<(Anchor, usize), (usize, Anchor)>,
}

impl Layers {
    /// Links lead from earlier slots to later ones. The slots from `first_sink` on go into a last layer of their own.
    pub fn new(slots: Vec<Slot>, first_sink: usize, mut links: Vec<(Anchor, Anchor)>) -> Layers {
        let mut layers = Layers { slots, ..Layers::default() };
        links.sort_by_key(|link| link.0.0);
        for &((from, _), (to, _)) in &links {
            layers.slots[to].layer = layers.slots[to].layer.max(layers.slots[from].layer + 1);
        }
        let depth = layers.slots[..first_sink].iter().map(|slot| slot.layer + 1).max().unwrap_or(0);
        layers.slots[first_sink..].iter_mut().for_each(|sink| sink.layer = depth);
        (layers.above, layers.below) = (vec![Vec::new(); layers.slots.len()], vec![Vec::new(); layers.slots.len()]);
        links.into_iter().for_each(|(from, to)| layers.link(from, to));
        layers.place();
        layers
    }

    pub fn height(&self) -> i32 {
        self.bands.last().map_or(0, |band| band.1)
    }

    /// The corners of a link's way, from the bottom of one slot to the top of the other. `None` stands for a stretch that
    /// another link draws.
    pub fn route(&self, from: Anchor, to: Anchor) -> Vec<Option<(i32, i32)>> {
        let (start, end) = (self.slots[from.0], self.slots[to.0]);
        let (top, bottom) = self.bands[start.layer];
        let mut points = vec![Some((start.x + from.1, top + start.height)), Some((start.x + from.1, bottom))];
        for layer in start.layer + 1..end.layer {
            let ((lane, first), (top, bottom)) = (self.lanes[&(to, layer)], self.bands[layer]);
            points.extend([top, bottom].map(|y| Some((self.slots[lane].x, y))));
            if first != from && end.layer - layer > SHARED_LAYERS {
                points.push(None);
                break;
            }
        }
        points.push(Some((end.x + to.1, self.bands[end.layer].0)));
        points
    }

    fn link(&mut self, start: Anchor, to: Anchor) {
        let mut from = start;
        for layer in self.slots[from.0].layer + 1..self.slots[to.0].layer {
            if let Some(&(lane, _)) = self.lanes.get(&(to, layer)) {
                return self.join(from, (lane, 0));
            }
            let lane = self.slots.len();
            self.lanes.insert((to, layer), (lane, start));
            self.slots.push(Slot { layer, ..Slot::default() });
            self.above.push(Vec::new());
            self.below.push(Vec::new());
            self.join(from, (lane, 0));
            from = (lane, 0);
        }
        self.join(from, to);
    }

    fn join(&mut self, from: Anchor, to: Anchor) {
        self.below[from.0].push((from.1, to));
        self.above[to.0].push((to.1, from));
    }

    fn place(&mut self) {
        let mut rows = vec![Vec::new(); self.slots.iter().map(|slot| slot.layer + 1).max().unwrap_or(0)];
        self.slots.iter().enumerate().for_each(|(index, slot)| rows[slot.layer].push(index));
        rows.iter_mut().for_each(|row| self.settle(row, true));
        for _ in 0..SWEEPS {
            rows.iter_mut().rev().for_each(|row| self.settle(row, false));
            rows.iter_mut().for_each(|row| self.settle(row, true));
        }
        let left = self.slots.iter().map(|slot| slot.x).min().unwrap_or(0);
        self.slots.iter_mut().for_each(|slot| slot.x -= left);
        self.width = self.slots.iter().map(|slot| slot.x + slot.width).max().unwrap_or(0);
        for row in rows {
            let height = row.iter().map(|&slot| self.slots[slot].height).max().unwrap_or(0);
            let gap = if height == 0 { LAYER_GAP / 2 } else { LAYER_GAP };
            let top = self.bands.last().map_or(0, |band| band.1 + gap);
            self.bands.push((top, top + height));
        }
    }

    /// Sorts a row by where its slots would like to be, and puts them as near to that as they fit.
    fn settle(&mut self, row: &mut [usize], look_up: bool) {
        let wish = |slot: usize| {
            let links = if look_up { &self.above[slot] } else { &self.below[slot] };
            let sum: i64 =
                links.iter().map(|&(own, (other, offset))| i64::from(self.slots[other].x + offset - own)).sum();
            sum.checked_div(links.len() as i64).unwrap_or(self.slots[slot].x.into())
        };
        row.sort_by_cached_key(|&slot| wish(slot) + i64::from(self.slots[slot].width / 2));

        // Neighbours that would overlap are pooled, and a pool moves to the weighted mean of its members' wishes.
        struct Pool {
            members: usize,
            weight: i64,
            sum: i64,
        }
        let (mut pools, mut packed) = (Vec::<Pool>::new(), 0);
        for &slot in row.iter() {
            let weight = if self.slots[slot].width == 0 { LANE_WEIGHT } else { 1 };
            let mut pool = Pool { members: 1, weight, sum: weight * (wish(slot) - packed) };
            while let Some(left) = pools.pop_if(|left| left.sum / left.weight > pool.sum / pool.weight) {
                let (members, weight) = (left.members + pool.members, left.weight + pool.weight);
                pool = Pool { members, weight, sum: left.sum + pool.sum };
            }
            pools.push(pool);
            packed += i64::from(self.slots[slot].width + SLOT_GAP);
        }
        let shifts = pools.iter().flat_map(|pool| std::iter::repeat_n((pool.sum / pool.weight) as i32, pool.members));
        let mut packed = 0;
        for (&slot, shift) in row.iter().zip(shifts) {
            self.slots[slot].x = packed + shift;
            packed += self.slots[slot].width + SLOT_GAP;
        }
    }
}
