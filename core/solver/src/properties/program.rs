//! Random straight-line programs, built as terms and run by the reference side by side.

use fastrand::Rng;
use num_bigint::BigInt;

use super::reference::{BINARY, Binary, PREDICATES, UNARY, Unary, Value, power};
use crate::{Function, Model, Term, Terms};

/// Operands are indices of earlier steps.
enum Step {
    Input(usize),
    Const(Value),
    Unary(&'static Unary, usize),
    Binary(&'static Binary, usize, usize),
    /// Uninterpreted as a term. The reference takes it to mean `x*x + 1`.
    Apply(usize),
    Ite(usize, usize, usize),
    Extract(usize, u32),
    Concat(usize, usize),
    Zext(usize),
    Sext(usize),
}

pub struct Program {
    pub rng: Rng,
    pub terms: Terms,
    pub inputs: Vec<Term>,
    /// The term of each step.
    pub results: Vec<Term>,
    steps: Vec<(Step, u32)>,
    /// Whether to keep to what the integer procedure interprets.
    linear: bool,
    /// A function for each width that may use one.
    functions: Vec<(u32, Function)>,
}

/// A value near zero, a power of two or a mask, or else any.
fn corner(rng: &mut Rng, width: u32) -> Value {
    let value = match rng.u8(..6) {
        0 | 1 => rng.i32(-4..8).into(),
        2 => power(width - 1) + rng.i32(-2..2),
        3 => power(rng.u32(..width)) + rng.i32(-1..2),
        4 => power(rng.u32(..=width)) - power(rng.u32(..width)),
        _ => (BigInt::from(rng.u128(..)) << 128) + rng.u128(..),
    };
    Value::new(width, value)
}

impl Program {
    pub fn new(seed: u64, input_widths: &[u32], linear: bool) -> Self {
        let (rng, terms) = (Rng::with_seed(seed), Terms::new());
        let mut program = Self {
            rng,
            terms,
            inputs: Vec::new(),
            results: Vec::new(),
            steps: Vec::new(),
            linear,
            functions: Vec::new(),
        };
        for (index, &width) in input_widths.iter().enumerate() {
            program.inputs.push(program.terms.var(format!("x{index}"), width));
            program.push(Step::Input(index), width);
        }
        program
    }

    /// Lets later steps apply uninterpreted functions.
    pub fn allow_functions(&mut self) {
        for &input in &self.inputs {
            let width = self.terms.width(input);
            self.functions.push((width, self.terms.function("f", &[width], width)));
        }
    }

    fn push(&mut self, step: Step, width: u32) -> usize {
        let (t, x) = (&mut self.terms, &self.results);
        let term = match step {
            Step::Input(index) => self.inputs[index],
            Step::Const(ref value) => t.constant(value.to_bitvec()),
            Step::Unary(op, a) => op.1(t, x[a]),
            Step::Binary(op, a, b) => op.1(t, x[a], x[b]),
            Step::Apply(a) => t.apply(self.functions.iter().find(|entry| entry.0 == width).unwrap().1, &[x[a]]),
            Step::Ite(condition, a, b) => t.ite(x[condition], x[a], x[b]),
            Step::Extract(a, low) => t.extract(x[a], low, width),
            Step::Concat(a, b) => t.concat(x[a], x[b]),
            Step::Zext(a) => t.zext(x[a], width),
            Step::Sext(a) => t.sext(x[a], width),
        };
        self.results.push(term);
        self.steps.push((step, width));
        self.steps.len() - 1
    }

    /// The value of each step.
    pub fn run(&self, inputs: &[Value]) -> Vec<Value> {
        let mut x: Vec<Value> = Vec::new();
        for (step, width) in &self.steps {
            let value = match *step {
                Step::Input(index) => inputs[index].u.clone(),
                Step::Const(ref value) => value.u.clone(),
                Step::Unary(op, a) => op.2(&x[a]),
                Step::Binary(op, a, b) => op.2(&x[a], &x[b]),
                Step::Apply(a) => &x[a].u * &x[a].u + 1,
                Step::Ite(condition, a, b) => x[if x[condition].u.bit(0) { a } else { b }].u.clone(),
                Step::Extract(a, low) => &x[a].u >> low,
                Step::Concat(a, b) => &x[a].u * power(x[b].width) + &x[b].u,
                Step::Zext(a) => x[a].u.clone(),
                Step::Sext(a) => x[a].s(),
            };
            x.push(Value::new(*width, value));
        }
        x
    }

    /// A step, for the message of a failure.
    pub fn describe(&self, index: usize) -> String {
        let name = match self.steps[index].0 {
            Step::Unary(op, _) => op.0,
            Step::Binary(op, ..) => op.0,
            _ => "step",
        };
        format!("{name} {index}, built as {}", self.terms.display(self.results[index]))
    }

    pub fn model(&self, inputs: &[Value]) -> Model {
        let mut model = Model::new();
        self.inputs.iter().zip(inputs).for_each(|(&input, value)| model.set(input, value.to_bitvec()));
        model
    }

    pub fn corner_inputs(&mut self) -> Vec<Value> {
        self.inputs.iter().map(|&input| corner(&mut self.rng, self.terms.width(input))).collect()
    }

    pub fn all_inputs(&self) -> Vec<Vec<Value>> {
        self.inputs.iter().fold(vec![Vec::new()], |partial, &input| {
            let width = self.terms.width(input);
            let values = (0..1u32 << width).map(|value| Value::new(width, value.into()));
            values
                .flat_map(|value| partial.iter().map(move |start| [&start[..], &[value.clone()][..]].concat()))
                .collect()
        })
    }

    fn constant(&mut self, width: u32) -> usize {
        let value = corner(&mut self.rng, width);
        self.push(Step::Const(value), width)
    }

    fn operand(&mut self, width: u32, depth: u32) -> usize {
        if self.rng.u8(..4) == 0 { self.constant(width) } else { self.word(width, depth) }
    }

    /// An earlier step, made to fit. Using steps again is what makes most rewrites apply.
    fn earlier(&mut self, width: u32) -> usize {
        let usable = |&index: &usize| !matches!(self.steps[index].0, Step::Const(_));
        let mut steps: Vec<usize> = (0..self.steps.len()).filter(usable).collect();
        if self.rng.u8(..4) > 0 && steps.iter().any(|&index| self.steps[index].1 == width) {
            steps.retain(|&index| self.steps[index].1 == width);
        }
        let chosen = self.rng.choice(steps).unwrap();
        self.fit(chosen, width)
    }

    fn fit(&mut self, a: usize, width: u32) -> usize {
        let step = match self.steps[a].1.checked_sub(width) {
            Some(0) => return a,
            Some(spare) => Step::Extract(a, if self.rng.bool() { 0 } else { self.rng.u32(..=spare) }),
            None if self.rng.bool() => Step::Zext(a),
            None => Step::Sext(a),
        };
        self.push(step, width)
    }

    fn some_width(&mut self) -> u32 {
        let width = self.terms.width(*self.rng.choice(&self.inputs).unwrap());
        if self.rng.u8(..4) == 0 { self.rng.u32(1..=width + 2) } else { width }
    }

    pub fn word(&mut self, width: u32, depth: u32) -> usize {
        let Some(depth) = depth.checked_sub(1) else { return self.earlier(width) };
        let step = match self.rng.u8(..14) {
            0 | 3 | 7 | 10 | 11 if self.functions.iter().any(|entry| entry.0 == width) => {
                Step::Apply(self.word(width, depth))
            }
            0 => return self.earlier(width),
            1 | 2 => {
                let other = self.some_width();
                let a = self.word(other, depth);
                return self.fit(a, width);
            }
            3 => Step::Unary(&UNARY[self.rng.usize(..if self.linear { 3 } else { 6 })], self.word(width, depth)),
            4 => Step::Ite(self.condition(depth), self.operand(width, depth), self.operand(width, depth)),
            5 if width > 1 => {
                let low = self.rng.u32(1..width);
                Step::Concat(self.operand(width - low, depth), self.operand(low, depth))
            }
            6 if width > 1 => {
                let (low, a, b) = (self.rng.u32(1..width), self.word(width, depth), self.earlier(width));
                let b = if self.rng.bool() { a } else { b };
                Step::Concat(self.push(Step::Extract(a, low), width - low), self.push(Step::Extract(b, 0), low))
            }
            7..=9 => {
                let op = &BINARY[self.rng.usize(..if self.linear { 2 } else { 6 })];
                Step::Binary(op, self.operand(width, depth), self.word(width, depth))
            }
            _ => {
                let (op, a) = (self.rng.choice(&BINARY).unwrap(), self.operand(width, depth));
                Step::Binary(op, a, if self.linear { self.constant(width) } else { self.operand(width, depth) })
            }
        };
        self.push(step, width)
    }

    pub fn condition(&mut self, depth: u32) -> usize {
        let step = match self.rng.u8(..8) {
            0 => return self.word(1, depth),
            1 if depth > 0 => {
                Step::Binary(&BINARY[self.rng.usize(3..6)], self.condition(depth - 1), self.condition(depth - 1))
            }
            kind => {
                let (op, width) = (&PREDICATES[self.rng.usize(..if kind < 6 { 6 } else { 12 })], self.some_width());
                Step::Binary(op, self.operand(width, depth), self.operand(width, depth))
            }
        };
        self.push(step, 1)
    }
}
