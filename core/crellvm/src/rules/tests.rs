//! Each peephole rule is true: on small integers, every instance of it is tried on every input.

use fastrand::Rng;
use liftlab_ir::meaning::{self, Scalar};
use liftlab_ir::{BinaryOp, CastOp, Flags, Int, IntPredicate, Map};

use super::matching::Knowledge;
use super::pattern::{Node, PEEPHOLES, Tree, names_a_constant};
use crate::syntax::{Atom, Code, Expr, Operation, Register, Tag, Type};

/// A random function that has the shape of a rule's left side.
struct Sample {
    rng: Rng,
    variables: Map<String, Atom>,
    definitions: Map<Atom, Operation>,
    inputs: Vec<(Atom, u32)>,
}

impl Sample {
    fn register(&mut self, definition: Operation) -> Atom {
        let atom = Atom::Register(Register::new(Tag::Physical, &format!("%{}", self.definitions.len())));
        self.definitions.insert(atom.clone(), definition);
        atom
    }

    fn input(&mut self, width: u32) -> Atom {
        let atom = Atom::Register(Register::new(Tag::Physical, &format!("%input{}", self.inputs.len())));
        self.inputs.push((atom.clone(), width));
        atom
    }

    fn constant(&mut self, width: u32) -> Atom {
        Atom::int(Int::new(width, self.rng.u64(..)))
    }

    /// An input, a constant, or something whose bits are partly known.
    fn any_operand(&mut self, width: u32) -> Atom {
        let first = match self.rng.u8(..6) {
            0 => return self.constant(width),
            1 | 2 => return self.input(width),
            3 => self.any_operand(width),
            _ => self.input(width),
        };
        let op = BinaryOp::ALL[self.rng.usize(..BinaryOp::ALL.len())];
        let operation = Operation::of_two(Code::Binary(op), Type::Int(width), first, self.constant(width));
        self.register(operation)
    }

    fn operand(&mut self, tree: &Tree, width: u32) -> Atom {
        let word = match tree {
            Tree::Word(word) => word,
            Tree::Node(node) => {
                let operation = self.operation(node, width);
                return self.register(operation);
            }
        };
        if let Ok(number) = word.parse() {
            return Atom::int(Int::signed(width, number));
        }
        if !self.variables.contains_key(word) {
            let atom = if names_a_constant(word) { self.constant(width) } else { self.any_operand(width) };
            self.variables.insert(word.clone(), atom);
        }
        self.variables[word].clone()
    }

    fn operation(&mut self, node: &Node, width: u32) -> Operation {
        let any_predicate = IntPredicate::ALL[self.rng.usize(..IntPredicate::ALL.len())];
        let other = self.rng.u32(1..=4);
        let (code, widths, result) = match node.head.as_str() {
            "select" => (Code::Select, vec![1, width, width], width),
            head if let Some(op) = BinaryOp::from_keyword(head) => (Code::Binary(op), vec![width, width], width),
            head if let Some(op) = CastOp::from_keyword(head) => (Code::Cast(op), vec![other], width),
            head => (Code::ICmp(IntPredicate::from_keyword(head).unwrap_or(any_predicate)), vec![other, other], 1),
        };
        let operands =
            node.parts.iter().zip(widths).map(|(part, bits)| (Type::Int(bits), self.operand(part, bits))).collect();
        Operation { code, flags: node.flags, operands, result: Type::Int(result) }
    }

    /// `None` is poison, which is also what comes of a wrong type.
    fn value(&self, expr: &Expr, inputs: &Map<Atom, Option<Int>>) -> Option<Int> {
        let Some(operation) = expr.as_operation() else {
            let atom = expr.as_atom()?;
            return match self.definitions.get(atom) {
                Some(definition) => self.value(&definition.expr(), inputs),
                None => atom.as_int().cloned().or_else(|| inputs[atom].clone()),
            };
        };
        let at = |index: usize| {
            let (ty, atom) = &operation.operands[index];
            self.value(&atom.expr(), inputs).filter(|value| *ty == Type::Int(value.width()))
        };
        let Type::Int(width) = operation.result else { return None };
        match operation.code {
            Code::Binary(op) => meaning::binary(op, operation.flags, &at(0)?, &at(1)?).ok(),
            Code::ICmp(predicate) => {
                meaning::icmp(predicate, operation.flags, &at(0)?, &at(1)?).ok().map(Int::from_bool)
            }
            Code::Select => at(if at(0)?.is_one() { 1 } else { 2 }),
            Code::Cast(op) => {
                let value = at(0)?;
                let is_valid = match op {
                    CastOp::Trunc => value.width() > width,
                    CastOp::BitCast => value.width() == width,
                    _ => value.width() < width,
                };
                meaning::cast(op, Flags::empty(), Scalar::Int(value.width()), Scalar::Int(width), &value)
                    .ok()
                    .filter(|_| is_valid)
            }
            _ => unreachable!("the rules are about integers"),
        }
    }

    /// Each way to give the inputs a number or poison.
    fn all_inputs(&self) -> Vec<Map<Atom, Option<Int>>> {
        let mut all = vec![Map::default()];
        for (atom, width) in &self.inputs {
            let values = (0..1 << width).map(|bits| Some(Int::new(*width, bits))).chain([None]);
            let with = |value: Option<Int>| {
                all.iter().cloned().map(move |mut inputs| {
                    inputs.insert(atom.clone(), value.clone());
                    inputs
                })
            };
            all = values.flat_map(with).collect();
        }
        all
    }
}

impl Knowledge for Sample {
    fn refinements(&mut self, atom: &Atom) -> Vec<Operation> {
        self.definition(atom).into_iter().collect()
    }

    fn definition(&mut self, atom: &Atom) -> Option<Operation> {
        self.definitions.get(atom).cloned()
    }

    fn stand_in(&mut self, _: &str, operation: &Operation) -> Option<Atom> {
        Some(self.register(operation.clone()))
    }
}

#[test]
fn each_right_side_refines_its_left_side() {
    const INSTANCES: usize = 25;
    for (row, peephole) in PEEPHOLES.iter().enumerate() {
        let mut defined_instances = 0;
        for seed in 0..4000 {
            let rng = Rng::with_seed(seed);
            let mut sample = Sample { rng, variables: Map::default(), definitions: Map::default(), inputs: Vec::new() };
            let width = sample.rng.u32(1..=4);
            let left = sample.operation(&peephole.left, width);
            let root = sample.register(left.clone());
            for (right, _) in peephole.apply(&root, &left, &mut sample) {
                let mut is_ever_defined = false;
                for inputs in sample.all_inputs() {
                    let Some(expected) = sample.value(&left.expr(), &inputs) else { continue };
                    assert_eq!(
                        sample.value(&right, &inputs),
                        Some(expected),
                        "{}: {left} => {right}, seed {seed}",
                        peephole.name
                    );
                    is_ever_defined = true;
                }
                defined_instances += usize::from(is_ever_defined);
            }
            if defined_instances >= INSTANCES {
                break;
            }
        }
        assert!(defined_instances >= INSTANCES, "row {row}, {}, applied only {defined_instances} times", peephole.name);
    }
}

#[test]
fn no_right_side_uses_a_variable_twice() {
    fn collect<'t>(tree: &'t Tree, variables: &mut Vec<&'t str>) {
        match tree {
            Tree::Node(node) if node.head == "width" => {}
            Tree::Node(node) => node.parts.iter().for_each(|part| collect(part, variables)),
            Tree::Word(word) if word.parse::<i64>().is_ok() || names_a_constant(word) => {}
            Tree::Word(word) => {
                assert!(!variables.contains(&word.as_str()), "`{word}` stands twice in a right side");
                variables.push(word);
            }
        }
    }
    PEEPHOLES.iter().for_each(|peephole| collect(&peephole.right, &mut Vec::new()));
}
