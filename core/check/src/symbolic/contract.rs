//! Attributes and metadata: those that are modelled, those that mean nothing, and the rest.

use liftlab_ir::meaning::{FloatClass, Scalar as Kind};
use liftlab_ir::{
    AttributeSet, AttributeValue, Attributes, Global, Inst, Int, Map, Metadata, ModRef, Module, Node, Type,
};
use liftlab_solver::Term;

use super::{Execution, Lanes, Result, Scalar, leaves, unmodelled};

/// The attributes and metadata kinds that a [`Contract`] covers.
const MODELLED: &[&str] =
    &["noundef", "nonnull", "align", "range", "nofpclass", "dereferenceable", "dereferenceable_or_null", "noreturn"];

/// Attributes that change how a value is passed, or what a call is. Both sides must agree on them.
const CONVENTIONS: &[&str] = &[
    "byval",
    "byref",
    "sret",
    "inalloca",
    "preallocated",
    "inreg",
    "signext",
    "zeroext",
    "noext",
    "nest",
    "swiftself",
    "swiftasync",
    "swifterror",
    "elementtype",
    "alignstack",
    "convergent",
    "strictfp",
    "null_pointer_is_valid",
];

/// Attributes and metadata kinds that only advise a compiler.
const REMARKS: &[&str] = &[
    "",
    "immarg",
    "noinline",
    "optnone",
    "alwaysinline",
    "inlinehint",
    "cold",
    "hot",
    "minsize",
    "optsize",
    "optdebug",
    "builtin",
    "nobuiltin",
    "nomerge",
    "noduplicate",
    "nonlazybind",
    "noredzone",
    "noimplicitfloat",
    "nooutline",
    "noprofile",
    "skipprofile",
    "ssp",
    "sspreq",
    "sspstrong",
    "uwtable",
    "nocf_check",
    "vscale_range",
    "dbg",
    "prof",
    "unpredictable",
    "nontemporal",
    "annotation",
    "srcloc",
    "nosanitize",
    "llvm.loop",
    "heapallocsite",
    "DIAssignID",
];

pub(crate) fn is_remark(name: &str) -> bool {
    REMARKS.contains(&name)
}

pub(crate) fn is_modelled(name: &str) -> bool {
    MODELLED.contains(&name)
}

/// A function's attributes such as `"no-nans-fp-math"="true"`, which act as fast-math flags on all of its body.
pub(crate) fn float_licences(module: &Module, function: Global) -> Vec<&str> {
    let attributes = module.attributes(module.function(function).attributes.function).iter();
    let switched_on = attributes.filter_map(|attribute| match attribute.value {
        AttributeValue::Quoted { key, value: Some(value) } if module.text(value) == "true" => Some(module.text(key)),
        _ => None,
    });
    switched_on.filter(|key| key.ends_with("-fp-math") || *key == "less-precise-fpmad").collect()
}

/// The attributes of a function or a call that are not modelled, as text that can be compared across modules.
#[derive(Clone, Default)]
pub(crate) struct Unchecked {
    pub conventions: Vec<String>,
    /// Breaking one is undefined, so a target may make only those that its source makes.
    pub promises: Vec<String>,
}

impl Unchecked {
    pub fn add(&mut self, module: &Module, attributes: &Attributes) {
        let sets = [attributes.function, attributes.result].into_iter().chain(attributes.params.iter().copied());
        for (position, set) in sets.enumerate() {
            for attribute in
                module.attributes(set).iter().filter(|found| !is_remark(found.name) && !is_modelled(found.name))
            {
                let value = match &attribute.value {
                    AttributeValue::Number(number) => format!("({number})"),
                    &AttributeValue::Type(ty) => format!("({} bytes)", module.types.alloc_size(ty)),
                    AttributeValue::Text(text) => format!("({text})"),
                    _ => String::new(),
                };
                let owner = match position {
                    0 => String::new(),
                    1 => " on the result".to_owned(),
                    _ => format!(" on argument {}", position - 1),
                };
                let list =
                    if CONVENTIONS.contains(&attribute.name) { &mut self.conventions } else { &mut self.promises };
                list.push(format!("`{}{value}`{owner}", attribute.name));
                // Beside `byval`, `align` is more than a promise: it says where the copy is put.
                if let ("byval", Some(AttributeValue::Number(bytes))) = (attribute.name, module.attribute(set, "align"))
                {
                    list.push(format!("`align({bytes})`{owner}"));
                }
            }
        }
        self.conventions.sort();
        self.conventions.dedup();
    }
}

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
                broken.push(world.is_of_class(kind, scalar.bits, classes));
            }
            scalar.poison = world.any(&broken);
            if contract.is_noundef {
                self.undefined_if(std::mem::replace(&mut scalar.poison, self.world.no));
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
        self.hold_to(&contract, module.result_type(function), value)
    }

    /// Metadata such as `!tbaa` is an unknown condition on the access. The target can meet it only where the source
    /// has made the same access with the same metadata.
    pub(super) fn demand_unmodelled_metadata(&mut self, inst: Inst, operands: &[Term]) {
        if self.world.features.is_closed {
            return;
        }
        for promise in unmodelled_metadata(self.module, inst) {
            let is_kept = self.world.uninterpreted(&promise, operands, 1);
            let is_kept = self.world.summarize(is_kept);
            self.undefined_unless(is_kept);
        }
    }
}

pub(crate) fn unmodelled_metadata(module: &Module, inst: Inst) -> Vec<String> {
    let attachments = module.attachments(inst).iter().map(|&(kind, node)| (module.text(kind), node));
    let unknown = attachments.filter(|(kind, _)| !is_remark(kind) && !is_modelled(kind));
    unknown.map(|(kind, node)| format!("!{kind} {}", spell_node(module, node))).collect()
}

/// A tuple with all that it refers to. Distinct tuples are told apart by their numbers.
pub(crate) fn spell_node(module: &Module, root: Node) -> String {
    let (mut nodes, mut ranks, mut text) = (vec![root], Map::from_iter([(root, 0)]), String::new());
    let mut next = 0;
    while let Some(node) = nodes.get(next).map(|&node| module.node(node)) {
        next += 1;
        let mut spell_item = |item: &Metadata| match *item {
            Metadata::Null => "null".to_owned(),
            Metadata::Text(symbol) => format!("{:?}", module.text(symbol)),
            Metadata::Value(value) => module.show(value),
            Metadata::Node(inner) => {
                let rank = ranks.entry(inner).or_insert_with(|| {
                    nodes.push(inner);
                    nodes.len() - 1
                });
                format!("#{rank}")
            }
        };
        let items: Vec<String> = node.items.iter().map(&mut spell_item).collect();
        text += &format!("{:?}{{{}}}", node.number.filter(|_| node.distinct), items.join(", "));
    }
    text
}
