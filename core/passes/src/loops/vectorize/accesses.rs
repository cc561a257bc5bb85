//! How each load and store walks through memory, and whether all lanes may make it.

use liftlab_analysis::{Location, Progression, Progressions, is_never_poison};
use liftlab_ir::{Align, Inst, Module, Op, OrderedMap, OrderedSet, Type, Value};

use super::body::Body;

/// An address that moves by more bytes than this counts as unknown, so that no sum of strides overflows 32 bits.
const LONGEST_STRIDE: u64 = 1 << 22;

pub(super) struct Access {
    pub inst: Inst,
    pub is_store: bool,
    pub ty: Type,
    pub size: i64,
    pub align: Align,
    /// With the bytes that each trip adds to it, if that is a constant.
    pub address: Option<(Progression, i64)>,
    /// Whether each lane must first ask if its trip would have made it.
    pub is_masked: bool,
    /// Earlier stores to the same place, of which a trip makes one unless it makes this. One store serves for them all.
    pub alternatives: Vec<Inst>,
}

impl Access {
    pub fn stride(&self) -> Option<i64> {
        self.address.as_ref().map(|address| address.1)
    }

    /// Whether the lanes lie side by side, as in a vector, and then whether the first has the highest address.
    pub fn is_reversed(&self, module: &Module) -> Option<bool> {
        let has_no_padding = module.types.bit_size(self.ty) == Some(8 * module.types.alloc_size(self.ty));
        let stride = self.stride().filter(|stride| stride.abs() == self.size && has_no_padding && !self.is_masked)?;
        Some(stride < 0)
    }
}

/// The plain loads and stores, in the order in which the vector loop makes them.
pub(super) fn find(module: &Module, body: &Body, progressions: &Progressions) -> OrderedMap<Inst, Access> {
    let plain = body.insts.iter().copied().filter(|&inst| module.is_simple_access(inst));
    let mut accesses: OrderedMap<Inst, Access> =
        plain.map(|inst| (inst, describe(module, body, progressions, inst))).collect();
    let place = |access: &Access| {
        let location = Location::of(module, access.inst).expect("it is an access");
        let extensions = access.address.as_ref().map(|address| address.0.extensions.clone());
        (location.base(module), progressions.expr(location.pointer), extensions, access.ty)
    };
    let places: Vec<_> = accesses.values().map(place).collect();
    let mut merged = Vec::new();
    for index in 0..accesses.len() {
        let access = &accesses[index];
        if !access.is_masked || access.address.is_none() {
            continue;
        }
        // What every trip touches anyway, a lane can load. It can store there only if every trip does.
        let same_place =
            accesses.values().zip(&places).filter(|(_, place)| **place == places[index]).map(|entry| entry.0);
        let peers: Vec<&Access> = same_place.filter(|other| other.is_store || !access.is_store).collect();
        let align = peers.iter().map(|peer| peer.align).min().expect("it is its own peer");
        let mut peers: Vec<Inst> = peers.iter().map(|peer| peer.inst).collect();
        if !body.always_runs_one_of(module, &peers) || !has_defined_address(module, body, access.inst, &peers) {
            continue;
        }
        if access.is_store {
            if peers.pop() != Some(access.inst)
                || !peers.iter().all(|&store| can_wait(module, body, store, access.inst))
            {
                continue;
            }
            merged.extend(peers.iter().copied());
            accesses[index].alternatives = peers;
        }
        accesses[index].is_masked = false;
        accesses[index].align = align;
    }
    accesses.retain(|inst, _| !merged.contains(inst));
    accesses
}

fn describe(module: &Module, body: &Body, progressions: &Progressions, inst: Inst) -> Access {
    let is_store = matches!(module.op(inst), Op::Store(_));
    let ty = if is_store { module.type_of(module.operands(inst)[0]) } else { module.type_of(inst) };
    let pointer = module.accessed_pointer(inst).expect("it is an access");
    let address = progressions.progression(pointer).filter(|address| (32..=64).contains(&address.now.width()));
    let address = address.and_then(|address| {
        let stride = address.step.as_constant()?.to_i64()?;
        if stride.unsigned_abs() <= LONGEST_STRIDE { Some((address, stride)) } else { None }
    });
    Access {
        inst,
        is_store,
        ty,
        size: module.types.store_size(ty) as i64,
        align: module.op(inst).access().expect("it is an access").align,
        address,
        is_masked: body.is_conditional(module.block_of(inst)),
        alternatives: Vec::new(),
    }
}

/// Whether an access's address is no poison on a trip that makes one of its peers. What is computed under a condition
/// loses its flags, and the rest must go into each peer's address too.
fn has_defined_address(module: &Module, body: &Body, access: Inst, peers: &[Inst]) -> bool {
    let is_conditional = |inst: Inst| body.insts.contains(&inst) && body.is_conditional(module.block_of(inst));
    let of_peers: Vec<_> = peers.iter().map(|&peer| ingredients(module, peer, |_| true)).collect();
    ingredients(module, access, is_conditional).into_iter().all(|value| {
        value.as_inst().is_some_and(|inst| is_conditional(inst) && is_arithmetic(module, inst))
            || is_never_poison(module, value)
            || of_peers.iter().all(|used| used.contains(&value))
    })
}

/// An access's address, and what that is computed from by the instructions that pass a test.
fn ingredients(module: &Module, access: Inst, test: impl Fn(Inst) -> bool) -> OrderedSet<Value> {
    let (mut found, mut next) = (OrderedSet::from_iter(module.accessed_pointer(access)), 0);
    while let Some(&value) = found.get_index(next) {
        next += 1;
        if let Some(inst) = value.as_inst().filter(|&inst| is_arithmetic(module, inst) && test(inst)) {
            found.extend(module.operands(inst));
        }
    }
    found
}

/// These are poison if an operand is.
fn is_arithmetic(module: &Module, inst: Inst) -> bool {
    matches!(module.op(inst), Op::Gep(_) | Op::Binary(_) | Op::Cast(_))
}

/// Whether a trip that makes `store` uses no more memory up to the place of `last`, and does not make that.
fn can_wait(module: &Module, body: &Body, store: Inst, last: Inst) -> bool {
    let later_blocks = body.reached_from(module, module.block_of(store), &[]);
    let mut passed = body.insts[body.position(store) + 1..=body.position(last)].iter();
    passed.all(|&inst| module.memory_access(inst).is_empty() || !later_blocks.contains(&module.block_of(inst)))
}
