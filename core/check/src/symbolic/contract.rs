//! What attributes and metadata promise of one value.

use liftlab_ir::meaning::{FloatClass, Scalar as Kind};
use liftlab_ir::{AttributeSet, AttributeValue, Inst, Int, Metadata, ModRef, Module, Type};
use liftlab_solver::Term;

use super::{Execution, Lanes, Result, Scalar, float, leaves, unmodelled};

/// What is promised of one value. Breaking `noundef` or `dereferenceable` is undefined; the rest make poison.
#[derive(Default)]
pub(super) struct Contract {
    pub is_noundef: bool,
    is_nonnull: bool,
    align: u64,
    /// Each list has half-open ranges, which may wrap, of which the value must be in one.
    ranges: Vec<Vec<(Int, Int)>>,
    excluded: Option<FloatClass>,
    dereferenceable: u64,
    dereferenceable_or_null: u64,
    /// An attribute that could not be read.
    unreadable: Option<&'static str>,
}

impl Contract {
    pub fn of_metadata(module: &Module, inst: Inst) -> Contract {
        let mut contract = Contract::default();
        for &(kind, node) in module.attachments(inst) {
            let as_int = |item: &Metadata| if let &Metadata::Value(value) = item { module.as_int(value) } else { None };
            let numbers: Vec<&Int> = module.node(node).items.iter().filter_map(as_int).collect();
            match module.text(kind) {
                "range" => contract
                    .ranges
                    .push(numbers.chunks_exact(2).map(|ends| (ends[0].clone(), ends[1].clone())).collect()),
                "nofpclass" => {
                    contract.exclude(numbers.first().map(|bits| FloatClass::from_bits_truncate(bits.low_u64() as u16)))
                }
                kind => contract.add(kind, numbers.first().map_or(0, |number| number.low_u64())),
            }
        }
        contract
    }

    pub fn with_attributes(mut self, module: &Module, set: AttributeSet) -> Contract {
        for attribute in module.attributes(set) {
            match (attribute.name, &attribute.value) {
                ("range", AttributeValue::Text(text)) => match parse_range(text) {
                    Some(range) => self.ranges.push(vec![range]),
                    None => self.unreadable = Some("range"),
                },
                ("nofpclass", AttributeValue::Text(text)) => self.exclude(FloatClass::parse(text)),
                ("byval", &AttributeValue::Type(ty)) => self.add("dereferenceable", module.types.store_size(ty)),
                (name, &AttributeValue::Number(number)) => self.add(name, number),
                (name, _) => self.add(name, 0),
            }
        }
        self
    }

    fn exclude(&mut self, classes: Option<FloatClass>) {
        match classes {
            Some(classes) => self.excluded = Some(classes | self.excluded.unwrap_or(classes)),
            None => self.unreadable = Some("nofpclass"),
        }
    }

    fn add(&mut self, name: &str, number: u64) {
        match name {
            "nonnull" => self.is_nonnull = true,
            "align" => self.align = self.align.max(number),
            "dereferenceable" => self.dereferenceable = self.dereferenceable.max(number),
            "dereferenceable_or_null" => self.dereferenceable_or_null = self.dereferenceable_or_null.max(number),
            _ => {}
        }
        self.is_noundef |= name == "noundef" || name.starts_with("dereferenceable");
    }
}

/// Reads `i32 0, 10`.
fn parse_range(text: &str) -> Option<(Int, Int)> {
    let (ty, ends) = text.trim().split_once(' ')?;
    let (width, (low, high)) = (ty.strip_prefix('i')?.parse().ok()?, ends.split_once(',')?);
    Int::parse(width, low.trim(), 10).zip(Int::parse(width, high.trim(), 10))
}

impl Execution<'_> {
    pub(super) fn hold_to(&mut self, contract: &Contract, ty: Type, value: &mut [Scalar]) -> Result<()> {
        if let Some(name) = contract.unreadable {
            return unmodelled(format_args!("this form of `{name}`"));
        }
        for (scalar, leaf) in value.iter_mut().zip(leaves(self.module, ty)?) {
            let world = &mut *self.world;
            let mut kept = vec![world.is_aligned(scalar.bits, contract.align.max(1))];
            for ranges in &contract.ranges {
                let contains = |(low, high): &(Int, Int)| {
                    let [low, high] = [low, high].map(|end| world.integer(&end.resize(leaf.width())));
                    let (offset, length) = (world.sub(scalar.bits, low), world.sub(high, low));
                    world.ult(offset, length)
                };
                let each: Vec<Term> = ranges.iter().map(contains).collect();
                kept.push(world.any(&each));
            }
            let kept = world.all(&kept);
            let mut broken = vec![scalar.poison, world.not(kept)];
            broken.extend(contract.is_nonnull.then(|| world.equals(scalar.bits, 0)));
            if let (Kind::Float(kind), Some(classes)) = (leaf.kind, contract.excluded) {
                broken.push(float::is_of_class(world, kind, scalar.bits, classes));
            }
            scalar.poison = world.any(&broken);
            if contract.is_noundef {
                self.undefined_if(scalar.poison);
                *scalar = Scalar { poison: self.world.no, ..self.determined(*scalar) };
            }
            for (size, may_be_null) in [(contract.dereferenceable, false), (contract.dereferenceable_or_null, true)] {
                if size > 0 && leaf.is_pointer {
                    let length = self.world.size_term(size)?;
                    let is_there = self.is_accessible(*scalar, length, 1, ModRef::empty());
                    let is_excused = if may_be_null { self.world.equals(scalar.bits, 0) } else { self.world.no };
                    let is_kept = self.world.or(is_there, is_excused);
                    self.undefined_unless(is_kept);
                }
            }
        }
        Ok(())
    }

    pub fn hold_arguments(&mut self, mut arguments: Vec<Lanes>, is_entry: bool) -> Result<Vec<Lanes>> {
        let (module, path) = (self.module, std::mem::take(&mut self.state.path));
        for (&arg, value) in module.args(self.program.function).iter().zip(&mut arguments) {
            let mut contract = Contract::default().with_attributes(module, module.arg_attributes(arg));
            if !is_entry && self.world.features.may_free {
                (contract.dereferenceable, contract.dereferenceable_or_null) = (0, 0);
            }
            value.iter_mut().for_each(|scalar| self.guide.receive(self.world, scalar));
            self.hold_to(&contract, module.type_of(arg), value)?;
        }
        self.state.path = path;
        Ok(arguments)
    }

    pub fn hand_back(&mut self, value: &mut [Scalar]) -> Result<()> {
        let (module, function) = (self.module, self.program.function);
        if self.program.has_attribute("noreturn") {
            self.undefined_if(self.world.yes);
        }
        let contract = Contract::default().with_attributes(module, module.function(function).attributes.result);
        self.hold_to(&contract, module.result_type(function), value)?;
        if !self.world.features.is_closed {
            self.demand_outliving(&contract, value);
            self.demand_returned(value)?;
            self.bury_dead_arguments();
        }
        Ok(())
    }

    /// A function's allocas end before its caller sees the result.
    fn demand_outliving(&mut self, contract: &Contract, value: &[Scalar]) {
        if contract.dereferenceable > 0 || contract.dereferenceable_or_null > 0 {
            for lane in value {
                let dangles = self.world.is_local(lane.provenance);
                self.undefined_if(dangles);
            }
        }
    }
}
