//! What stands for each value of the old loop in the vector loop: a vector, a scalar for each lane, or both.
//!
//! Whichever is missing is made from the other when it is asked for. What nothing has asked for in the end is erased.

use liftlab_analysis::Loop;
use liftlab_ir::{Block, Builder, ConstData, Editor, Map, Op, Type, TypeData, Value};

pub(super) struct Lanes<'a> {
    pub edit: &'a mut Editor,
    pub width: u32,
    the_loop: &'a Loop,
    /// Where values from outside the loop are spread over lanes. It has no terminator yet.
    preheader: Block,
    /// Where instructions go. It dominates all that is still to come.
    pub block: Block,
    pub vectors: Map<Value, Value>,
    pub scalars: Map<Value, Vec<Value>>,
}

impl<'a> Lanes<'a> {
    pub fn new(edit: &'a mut Editor, width: u32, the_loop: &'a Loop, preheader: Block, block: Block) -> Self {
        Lanes { edit, width, the_loop, preheader, block, vectors: Map::default(), scalars: Map::default() }
    }

    /// A builder whose first instruction is named after a value, and whose instructions derive from it.
    pub fn build(&mut self, value: impl Into<Value>, suffix: &str) -> Builder<'_> {
        let value = value.into();
        let name = self.edit.derived_name(value, suffix);
        let mut build = self.edit.at_end(self.block);
        if let Some(inst) = value.as_inst() {
            build.derived_from(inst);
        }
        build.named(name);
        build
    }

    pub fn vector_type(&mut self, element: Type) -> Type {
        self.edit.make_type(TypeData::Vector { element, length: self.width, scalable: false })
    }

    pub fn is_from_outside(&self, value: Value) -> bool {
        !self.the_loop.defines(self.edit, value)
    }

    /// Whether one scalar serves all lanes.
    pub fn is_uniform(&self, value: Value) -> bool {
        self.is_from_outside(value) || self.scalars.get(&value).is_some_and(|lanes| lanes[0] == lanes[1])
    }

    pub fn scalar(&mut self, value: Value, lane: u32) -> Value {
        if self.is_from_outside(value) {
            return value;
        }
        if !self.scalars.contains_key(&value) {
            let vector = self.vectors[&value];
            let lanes = (0..self.width).map(|lane| self.extract(value, vector, lane)).collect();
            self.scalars.insert(value, lanes);
        }
        self.scalars[&value][lane as usize]
    }

    pub fn vector(&mut self, value: Value) -> Value {
        if let Some(&known) = self.vectors.get(&value) {
            return known;
        }
        let vector = if self.is_from_outside(value) {
            self.in_preheader(|lanes| lanes.splat(value, value))
        } else if self.is_uniform(value) {
            self.splat(value, self.scalars[&value][0])
        } else {
            let ty = self.vector_type(self.edit.type_of(value));
            let mut vector = self.edit.poison(ty);
            for (lane, scalar) in (0..).zip(self.scalars[&value].clone()) {
                vector = self.insert(value, vector, scalar, lane);
            }
            vector
        };
        self.vectors.insert(value, vector);
        vector
    }

    pub fn in_preheader(&mut self, make: impl FnOnce(&mut Self) -> Value) -> Value {
        let block = std::mem::replace(&mut self.block, self.preheader);
        let value = make(self);
        self.block = block;
        value
    }

    /// In these four, `namesake` is the old loop's value that the new instructions are made for.
    pub fn splat(&mut self, namesake: Value, scalar: Value) -> Value {
        let ty = self.vector_type(self.edit.type_of(scalar));
        if self.edit.as_bits(scalar).is_some() {
            return self.constant(&vec![scalar; self.width as usize]);
        }
        let nothing = self.edit.poison(ty);
        let first = self.insert(namesake, nothing, scalar, 0);
        self.shuffle(namesake, "splat", [first, nothing], |_| 0)
    }

    pub fn extract(&mut self, namesake: Value, vector: Value, lane: u32) -> Value {
        let (ty, index) = (self.edit.types.scalar(self.edit.type_of(vector)), self.edit.int(Type::I32, lane.into()));
        self.build(namesake, &format!("lane{lane}")).value(Op::ExtractElement, ty, &[vector, index])
    }

    pub fn insert(&mut self, namesake: Value, vector: Value, scalar: Value, lane: u32) -> Value {
        let (ty, index) = (self.edit.type_of(vector), self.edit.int(Type::I32, lane.into()));
        self.build(namesake, &format!("with{lane}")).value(Op::InsertElement, ty, &[vector, scalar, index])
    }

    /// `source` says for each lane which of the two vectors' lanes it gets.
    pub fn shuffle(&mut self, namesake: Value, suffix: &str, [a, b]: [Value; 2], source: impl Fn(u32) -> u32) -> Value {
        let mask: Vec<Value> = (0..self.width).map(|lane| self.edit.int(Type::I32, source(lane).into())).collect();
        let (ty, mask) = (self.edit.type_of(a), self.constant(&mask));
        self.build(namesake, suffix).value(Op::ShuffleVector, ty, &[a, b, mask])
    }

    /// A vector of numbers, spelt as LLVM would.
    pub fn constant(&mut self, numbers: &[Value]) -> Value {
        let ty = self.vector_type(self.edit.type_of(numbers[0]));
        let data = match self.edit.as_bits(numbers[0]) {
            _ if numbers.iter().any(|&number| number != numbers[0]) => ConstData::Aggregate(numbers.into()),
            Some(bits) if bits.is_zero() => ConstData::Zero,
            _ => ConstData::Splat(numbers[0]),
        };
        self.edit.make_constant(ty, data)
    }
}
