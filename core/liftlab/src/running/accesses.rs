//! A record of each access to memory that a run makes.

use liftlab_exec::{Extent, Touch};
use liftlab_ir::{BinaryOp, Inst, Map, Module, Op, OrderedMap, OrderedSet, Value};

/// How many instructions of an address are searched for the length of a row.
const LOOK_THROUGH: usize = 24;
/// With fewer elements it is a struct or a stride, and no row.
const SHORTEST_ROW: u64 = 4;

/// For some instructions, the values to read at each of their accesses.
pub(crate) type Probes = Map<Inst, Vec<Value>>;

/// A run has millions of these, so all that they share is in their site.
#[derive(Clone, Copy)]
pub(crate) struct Access {
    site: u32,
    /// From the start of its array. No allocation has 2^32 bytes.
    pub offset: u32,
}

/// One instruction's accesses to one array.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub inst: Inst,
    pub array: usize,
    pub bytes: u64,
    pub is_write: bool,
}

/// Any allocation that was accessed.
pub(crate) struct Array {
    pub extent: Extent,
    /// The bytes of the smallest thing that was loaded or stored, and of a row if an address shows that.
    pub element: Option<u64>,
    pub row: Option<u64>,
}

#[derive(Default)]
pub(crate) struct Accesses {
    /// In the order in which they were made.
    pub all: Vec<Access>,
    /// What the probes have read, in the same order.
    pub readings: Vec<i32>,
    sites: OrderedSet<Site>,
    /// By their address and size.
    arrays: OrderedMap<(u64, u64), Array>,
}

impl Accesses {
    pub(super) fn record(&mut self, module: &Module, probes: &Probes, touch: &Touch) {
        let Touch { inst, bytes, is_write, allocation, .. } = *touch;
        let entry = self.arrays.entry((allocation.start.address, allocation.size));
        let site = Site { inst, array: entry.index(), bytes, is_write };
        let array = entry.or_insert(Array { extent: allocation, element: None, row: None });
        let (site, is_new) = self.sites.insert_full(site);
        if is_new {
            array.learn_shape(module, touch);
        }
        self.all.push(Access { site: site as u32, offset: (touch.address - allocation.start.address) as u32 });
        for &value in probes.get(&inst).into_iter().flatten() {
            self.readings.push((touch.bits_of)(value).unwrap_or(0) as i32);
        }
    }

    pub fn site(&self, access: Access) -> Site {
        self.sites[access.site as usize]
    }

    pub fn address(&self, access: Access) -> u64 {
        self.arrays[self.site(access).array].extent.start.address + u64::from(access.offset)
    }

    pub fn arrays(&self) -> impl Iterator<Item = &Array> {
        self.arrays.values()
    }
}

/// The bytes of a load's or a store's scalar or lane.
pub(crate) fn element_bytes(module: &Module, inst: Inst) -> Option<u64> {
    let ty = match module.op(inst) {
        Op::Load(_) => module.type_of(inst),
        Op::Store(_) => module.type_of(module.operands(inst)[0]),
        _ => return None,
    };
    Some(module.types.alloc_size(module.types.scalar(ty)).max(1))
}

impl Array {
    fn learn_shape(&mut self, module: &Module, touch: &Touch) {
        let Some(element) = element_bytes(module, touch.inst) else { return };
        self.element = Some(self.element.map_or(element, |known| known.min(element)));
        let is_row = |&stride: &u64| stride >= SHORTEST_ROW * element && stride < self.extent.size;
        let rows = strides(module, touch).into_iter().filter(is_row).filter(|stride| stride.is_multiple_of(element));
        self.row = rows.chain(self.row).min();
    }
}

/// What the indices of an address are multiplied by: 4 and `4·n` for `a[i * n + j]`, and 4 and 256 for `int a[][64]`.
fn strides(module: &Module, touch: &Touch) -> Vec<u64> {
    let number = |value: Value| module.as_int(value).and_then(|int| int.to_u64()).or_else(|| (touch.bits_of)(value));
    let address = module.operands(touch.inst)[usize::from(touch.is_write)];
    // Each value comes with what it is multiplied by on its way into the address.
    let mut parts: Vec<(Value, u64)> = vec![(address, 1)];
    for next in 0..LOOK_THROUGH {
        let Some(&(value, scale)) = parts.get(next) else { break };
        match module.as_operation(value) {
            Some((Op::Gep(source), _, [base, indices @ ..])) => {
                parts.push((*base, scale));
                parts.extend(module.gep_offset(source, indices).into_iter().flat_map(|(_, scaled)| scaled));
            }
            // This is the site's first access, at which an index is as a rule less than a row's length.
            Some((Op::Binary(BinaryOp::Mul), _, &[a, b])) => {
                let (index, length) = if number(a) <= number(b) { (a, b) } else { (b, a) };
                parts.push((index, scale.saturating_mul(number(length).unwrap_or(1))));
            }
            Some((Op::Binary(BinaryOp::Shl), _, &[index, shift])) => {
                let factor = number(shift).and_then(|shift| 1u64.checked_shl(shift as u32));
                parts.push((index, scale.saturating_mul(factor.unwrap_or(1))));
            }
            Some((
                Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Or) | Op::Cast(_) | Op::Freeze,
                _,
                operands,
            )) => {
                parts.extend(operands.iter().map(|&operand| (operand, scale)));
            }
            _ => {}
        }
    }
    parts.into_iter().map(|(_, scale)| scale).collect()
}
