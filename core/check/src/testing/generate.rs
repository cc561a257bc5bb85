//! Inputs that are likely to tell two functions apart: small numbers, edges of ranges, and the functions' own constants.

use fastrand::Rng;
use liftlab_exec::Byte;
use liftlab_ir::meaning::{self, Scalar as Kind};
use liftlab_ir::{CastOp, FloatKind, Int, Module, Op, OrderedSet, Value, referenced_globals};

use super::input::{Callees, Input, Item, Region, SPACING};
use super::terms::Terms;
use crate::symbolic::{FunctionInModule, Leaf, Result, leaves};

const BUFFER_SIZES: [usize; 8] = [64, 1024, 16, 32768, 256, 4096, 32768, 8];
/// At most this many bytes of a global are made up.
const GLOBAL_BYTES: u64 = 4096;
const FLOATS: [f64; 13] =
    [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 3.0, 0.1, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, -f64::NAN, f64::MAX];

/// The kinds of input, which take turns.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// Separate, aligned buffers and small counts, so that most sources are defined.
    Tame,
    /// Edges of ranges, poison, null, and pointers that alias or are not aligned.
    Wild,
    /// Tame, but the pointers are a few elements apart in one buffer.
    Overlapping,
    /// Tame, but one pointer is the end of its buffer, and another the start of the next: they are equal.
    Adjacent,
}

pub(super) struct Generator {
    random: Rng,
    parameters: Vec<Parameter>,
    /// The name and size of each variable that can change.
    globals: Vec<(String, usize)>,
    constants: OrderedSet<Int>,
    /// Whether all inputs must be tame.
    is_narrowed: bool,
    loads_pointers: bool,
    /// Whether a function without a body may return a pointer.
    receives_pointers: bool,
    pointer_bytes: usize,
    /// Which parameters were addresses in the last input, and in the one that has made the longest run.
    roles: Vec<bool>,
    best_roles: (u64, Vec<bool>),
}

/// One scalar of an argument.
struct Parameter {
    leaf: Leaf,
    /// Whether it is an integer that may hold an address.
    may_be_address: bool,
    may_be_poison: bool,
    may_alias: bool,
}

impl Generator {
    pub fn new(subjects: [FunctionInModule; 2], terms: Terms) -> Result<Self> {
        let FunctionInModule { module, function } = subjects[0];
        let (is_lifted, mut parameters) = (uses_integers_as_addresses(subjects[0]), Vec::new());
        let word = Kind::Int(module.layout().pointer_bits(0));
        for &arg in module.args(function) {
            let has = |name| module.has_attribute(module.arg_attributes(arg), name);
            for leaf in leaves(module, module.type_of(arg))? {
                let may_be_address = is_lifted && leaf.kind == word;
                parameters.push(Parameter {
                    leaf,
                    may_be_address,
                    may_be_poison: !has("noundef"),
                    may_alias: !has("noalias"),
                });
            }
        }
        let sized = |(name, size): (String, u64)| (name, size.min(GLOBAL_BYTES) as usize);
        let globals = terms.variables(subjects).into_iter().map(sized).collect();
        let mut constants = OrderedSet::default();
        for FunctionInModule { module, function } in subjects {
            let operands = module.body(function).flat_map(|inst| module.operands(inst));
            constants.extend(operands.filter_map(|&operand| module.as_bits(operand).cloned()));
        }
        let loads_pointer = |inst| {
            matches!(module.op(inst), Op::Load(_))
                && module.types.is_ptr(module.type_of(inst))
                && !is_alloca(module, module.operands(inst)[0])
        };
        let (loads_pointers, pointer_bytes) =
            (module.body(function).any(loads_pointer), module.layout().pointer_bits(0).div_ceil(8) as usize);
        let (random, (roles, best_roles)) = (Rng::with_seed(1), Default::default());
        let is_narrowed = terms.is_narrowed;
        let receives_pointer = |inst| {
            let callee = module.as_call(inst).and_then(|call| call.function());
            module.types.is_ptr(module.type_of(inst)) && callee.is_some_and(|callee| !module.has_body(callee))
        };
        let receives_pointers = !is_narrowed && module.body(function).any(receives_pointer);
        Ok(Generator {
            random,
            parameters,
            globals,
            constants,
            is_narrowed,
            loads_pointers,
            receives_pointers,
            pointer_bytes,
            roles,
            best_roles,
        })
    }

    /// Takes note of how many steps the source made on the last input, if it was defined there.
    pub fn learn(&mut self, length: u64) {
        if length > self.best_roles.0 {
            self.best_roles = (length, self.roles.clone());
        }
    }

    /// Nothing says which integers are addresses. Mostly it is those that have taken the source furthest.
    fn choose_roles(&mut self) {
        let keeps_best =
            self.best_roles.0 > 0 && self.parameters.iter().any(|it| it.may_be_address) && self.random.bool();
        let role =
            |parameter: &Parameter| parameter.leaf.is_pointer || (parameter.may_be_address && self.random.bool());
        self.roles = if keeps_best { self.best_roles.1.clone() } else { self.parameters.iter().map(role).collect() };
    }

    pub fn input(&mut self, run: u32) -> Input {
        let run = if self.is_narrowed { 2 * run } else { run };
        let style = match run % 10 {
            _ if self.is_narrowed => Style::Tame,
            4 => Style::Overlapping,
            8 => Style::Adjacent,
            _ if run % 2 == 1 => Style::Wild,
            _ => Style::Tame,
        };
        let (is_wild, size) = (style == Style::Wild, BUFFER_SIZES[run as usize / 2 % BUFFER_SIZES.len()]);
        let mut input = Input { seed: run.into(), callees: Callees::in_run(run.into()), ..Input::default() };
        for index in 0..self.globals.len() {
            let (name, size) = self.globals[index].clone();
            let bytes = if run.is_multiple_of(4) { Vec::new() } else { self.bytes(size, is_wild) };
            input.regions.push(Region { global: Some(name), bytes, ..Region::default() });
        }
        let mut shared: Vec<usize> = (0..input.regions.len()).collect();
        self.choose_roles();
        for (index, is_address) in self.roles.clone().into_iter().enumerate() {
            let Parameter { leaf, may_be_poison, may_alias, .. } = self.parameters[index];
            let item = match self.random.u8(..12) {
                0 if is_wild && may_be_poison => Item::Poison,
                1 if is_wild && is_address => Item::Bits(Int::zero(leaf.width())),
                2..6 if is_wild && is_address && may_alias && !shared.is_empty() => {
                    Item::Within(shared[self.random.usize(..shared.len())], [0, 0, 4, 8][self.random.usize(..4)])
                }
                _ if is_address => {
                    let skew = if is_wild && self.random.bool() { 1 << self.random.u8(..5) } else { 0 };
                    let offset = if self.random.u8(..4) == 0 { size as u64 / 2 } else { 0 };
                    input.regions.push(Region { skew, bytes: self.bytes(size, is_wild), ..Region::default() });
                    shared.extend(may_alias.then_some(input.regions.len() - 1));
                    Item::Within(input.regions.len() - 1, offset)
                }
                _ => Item::Bits(number(&mut self.random, leaf.kind, is_wild, &self.constants)),
            };
            input.arguments.push(item);
        }
        match style {
            Style::Overlapping => self.overlap(&mut input),
            Style::Adjacent => self.make_adjacent(&mut input),
            Style::Tame | Style::Wild => {}
        }
        if self.receives_pointers {
            input.regions.push(Region { bytes: self.bytes(size, is_wild), ..Region::default() });
        }
        if self.loads_pointers && run % 8 < 6 {
            self.add_pointers(&mut input, shared);
        }
        input
    }

    /// The positions of the arguments that point into buffers, each with the index of its own.
    fn pointers(&self, input: &Input) -> Vec<(usize, usize)> {
        let each = input.arguments.iter().enumerate();
        each.filter_map(|(index, item)| if let Item::Within(region, _) = *item { Some((index, region)) } else { None })
            .collect()
    }

    fn overlap(&mut self, input: &mut Input) {
        let mut pointers = self.pointers(input);
        pointers.retain(|&(index, _)| self.parameters[index].may_alias);
        let element = [1, 2, 4, 4, 8, 8][self.random.usize(..6)];
        for &(index, _) in &pointers {
            input.arguments[index] = Item::Within(pointers[0].1, element * self.random.u64(..4));
        }
    }

    fn make_adjacent(&mut self, input: &mut Input) {
        let pointers = self.pointers(input);
        if pointers.len() < 2 {
            return;
        }
        // Their buffers are neighbours in the list, and so in memory. Either argument may get the first.
        let first = self.random.usize(..pointers.len() - 1);
        let [(mut at_end, lower), (mut at_start, upper)] = [pointers[first], pointers[first + 1]];
        if self.random.bool() {
            std::mem::swap(&mut at_end, &mut at_start);
        }
        let size = input.regions[lower].bytes.len() as u64;
        input.regions[lower].skew = SPACING - size;
        input.arguments[at_end] = Item::Within(lower, size);
        input.arguments[at_start] = Item::Within(upper, 0);
    }

    /// Stores pointers at the starts of the regions, to each other and to one more buffer.
    fn add_pointers(&mut self, input: &mut Input, mut targets: Vec<usize>) {
        targets.extend([input.regions.len(); 2]);
        input.regions.push(Region { bytes: self.bytes(256, false), ..Region::default() });
        for region in &mut input.regions {
            for at in (0..(region.bytes.len() / self.pointer_bytes).min(4)).map(|slot| slot * self.pointer_bytes) {
                match self.random.u8(..8) {
                    0 => region.bytes[at..][..self.pointer_bytes].fill(Byte::Value(0)),
                    1 | 2 => {}
                    _ => region.pointers.push((at as u64, targets[self.random.usize(..targets.len())], 0)),
                }
            }
        }
    }

    fn bytes(&mut self, size: usize, is_wild: bool) -> Vec<Byte> {
        let mut bytes = vec![0; size];
        self.random.fill(&mut bytes);
        match self.random.u8(..6) {
            0 => bytes.iter_mut().for_each(|byte| *byte %= 4),
            1 | 2 if is_wild => {
                let width = [1, 2, 4, 4, 8][self.random.usize(..5)];
                for word in bytes.chunks_exact_mut(width).take(64) {
                    word.copy_from_slice(
                        &number(&mut self.random, Kind::Int(8 * width as u32), true, &self.constants).to_le_bytes(),
                    );
                }
            }
            3 if is_wild => {
                let kind = if self.random.bool() { FloatKind::Float } else { FloatKind::Double };
                for word in bytes.chunks_exact_mut(kind.bits() as usize / 8).take(64) {
                    let float = number(&mut self.random, Kind::Float(kind), true, &self.constants);
                    word.copy_from_slice(&float.to_le_bytes());
                }
            }
            _ => {}
        }
        let mut bytes: Vec<Byte> = bytes.into_iter().map(Byte::Value).collect();
        if is_wild && size > 0 && self.random.u8(..8) == 0 {
            bytes[self.random.usize(..size.min(8))] = Byte::Poison;
        }
        bytes
    }
}

pub(super) fn number(random: &mut Rng, kind: Kind, is_wild: bool, constants: &OrderedSet<Int>) -> Int {
    let width = kind.width();
    let nudge = Int::signed(width, [0, 0, 1, -1][random.usize(..4)]);
    match (kind, if is_wild { random.u8(..8) } else { 8 }) {
        (_, 0 | 1) => Int::from_le_bytes(
            width,
            &std::iter::repeat_with(|| random.u8(..)).take(width.div_ceil(8) as usize).collect::<Vec<_>>(),
        ),
        (_, 2 | 3) if !constants.is_empty() => {
            constants[random.usize(..constants.len())].resize_signed(width).add(&nudge)
        }
        (Kind::Float(kind), roll) => {
            let value =
                if roll < 8 { FLOATS[random.usize(..FLOATS.len())] } else { f64::from(random.i32(-40..40)) / 4.0 };
            let bits = meaning::convert_float(FloatKind::Double, kind, &Int::new(64, value.to_bits())).0;
            // A conversion forgets the sign of a NaN.
            if value.is_nan() && value.is_sign_negative() { bits.or(&Int::signed_min(width)) } else { bits }
        }
        (_, 4) => Int::signed_min(width).add(&nudge),
        (_, 5) => Int::one(width).shl(random.u32(..width)).add(&nudge),
        (_, 8) if random.bool() => Int::signed(width, random.i64(0..70)),
        _ => Int::signed(width, random.i64(-2..10)),
    }
}

pub(super) fn is_alloca(module: &Module, value: Value) -> bool {
    value.as_inst().is_some_and(|inst| matches!(module.op(inst), Op::Alloca { .. }))
}

/// Whether any function in reach makes pointers from integers, as lifted code does.
fn uses_integers_as_addresses(FunctionInModule { module, function }: FunctionInModule) -> bool {
    let functions = referenced_globals(module, &[function]).into_iter().filter(|&global| module.has_body(global));
    functions.flat_map(|function| module.body(function)).any(|inst| module.op(inst) == Op::Cast(CastOp::IntToPtr))
}
