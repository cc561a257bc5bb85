//! Loops as sets of integer points, and addresses as polynomials in those: the polyhedral model.
//!
//! ```text
//! for (i = 0; i < n; i++)           the body's domain:  i >= 0,  n - 1 - i >= 0,  j >= 0,  i - j >= 0
//!     for (j = 0; j <= i; j++)
//!         a[i * n + j] = 0;         the store's offset: 4·n·i + 4·j
//! ```
//!
//! Here `i` and `j` are *indices*, and `n` is a *symbol*: a value that the loops leave alone. The model is about true
//! integers, so it is right only while no counter wraps. What that takes is noted as [`Need`]s.
//!
//! | Module | Job |
//! |---|---|
//! | `polynomial` | Sums of products of indices and symbols |
//! | `system` | Whether some inequalities have a solution |
//! | `values`, `counting` | Reading a [`Nest`] from the IR: its arithmetic, and its loops |
//! | `tests` | What is to be tested before the nest, since only a run can tell |
//! | `dependences` | Which runs of two accesses touch one byte, and how many trips apart |

mod counting;
mod dependences;
mod polynomial;
mod system;
mod tests;
mod values;

use liftlab_ir::{Block, DomTree, Inst, Map, Module, OrderedSet, Set, Value};

pub use self::dependences::{Dependence, Doubt, Level};
pub use self::polynomial::{Polynomial, Variable};
pub use self::tests::{Examiner, Gap, Reason, Row, Tests};
use self::values::Reader;
use crate::{Interval, LoopForest};

/// What lies between the branch that ends one block and the phis of another.
pub struct Nest {
    pub entry: Block,
    pub exit: Block,
    /// The blocks between the two. Each comes after all that can run before it on one trip of the loops around both.
    pub blocks: OrderedSet<Block>,
    /// Each before those inside it. A loop's position here is the number of its index.
    pub loops: Vec<CountedLoop>,
    pub accesses: Vec<Access>,
    pub symbols: Vec<Symbol>,
    /// Values that change in the nest, and are no arithmetic on indices: a loaded subscript, or the lesser of two bounds.
    pub locals: Vec<Value>,
    /// What the branches before the nest say of the symbols. Like every constraint, each is `>= 0`.
    pub facts: Vec<Polynomial>,
    /// The instructions before the nest that polynomials look through, each after its operands.
    pub looked_through: OrderedSet<Inst>,
    /// The instructions in the nest that could be computed before it.
    pub invariant: OrderedSet<Inst>,
    /// The values that cannot be poison, since a branch before the nest depends on them.
    pub branched_on: Set<Value>,
    /// Symbols that a countdown starts from. Its count is right only if they are read without a sign.
    pub unsigned: Set<Value>,
    /// The bytes of each row that an array's type declares, as the 32 of `int a[][8]`.
    pub declared_rows: Set<i128>,
    /// For a block that ends in a test, what holds if that is true.
    pub comparisons: Map<Block, Comparison>,
    domains: Map<Block, Vec<Polynomial>>,
    innermost: Map<Block, usize>,
}

pub struct Symbol {
    pub value: Value,
    /// An integer is read with its sign.
    pub range: Interval,
    pub is_pointer: bool,
}

/// The index starts at `first`. While `divisor·index < end`, the loop goes round and the index goes up by one.
///
/// If the loop tests a counter that goes up by one, that is its index. Otherwise it is the number of trips so far.
pub struct CountedLoop {
    pub header: Block,
    pub entering: Block,
    pub latch: Block,
    pub exiting: Block,
    /// Where the test goes to stay in the loop, and to leave it.
    pub stay: Block,
    pub exit: Block,
    pub parent: Option<usize>,
    pub first: Polynomial,
    pub end: Polynomial,
    pub divisor: i128,
    pub counters: Vec<Counter>,
    pub needs: Vec<Need>,
}

/// A phi to which every trip adds the same.
pub struct Counter {
    pub phi: Inst,
    pub step: Polynomial,
    /// Whether it is poison where it would wrap.
    pub never_wraps: bool,
    pub form: Form,
}

/// Unless a value is poison or a need is not met, its bits are the lowest bits of the polynomial.
#[derive(Clone, Default)]
pub struct Form {
    pub polynomial: Polynomial,
    /// Whether the polynomial is then the very value.
    pub is_exact: bool,
    pub needs: Vec<Need>,
}

/// Whenever the block runs, the polynomial must be in the range.
#[derive(Clone, PartialEq)]
pub struct Need {
    pub polynomial: Polynomial,
    pub range: Interval,
    pub block: Block,
}

#[derive(Clone)]
pub struct Comparison {
    pub polynomial: Polynomial,
    pub relation: Relation,
    pub needs: Vec<Need>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    AtLeastZero,
    Zero,
    NotZero,
}

/// A plain load or store.
pub struct Access {
    pub inst: Inst,
    pub block: Block,
    pub is_store: bool,
    pub size: i128,
    /// The pointer that the address is an offset from: a symbol, or a local.
    pub base: Variable,
    pub offset: Form,
}

/// Why some loops are no nest.
#[derive(Clone, Copy, Debug)]
pub enum Obstacle {
    /// This branch leads in or out of the middle, or closes a cycle that is no loop.
    Tangled(Inst),
    /// This branch is not the only way out of its loop, or is not passed on every trip.
    EarlyExit(Inst),
    /// This branch does not compare a counter with a bound that its loop leaves alone.
    Uncounted(Inst),
    /// The loop's test reads this, which may change.
    LoadedBound(Inst),
    TooDeep,
}

/// Tiling doubles the depth of a nest, and the work on dependences grows threefold with each level.
pub const MAX_DEPTH: usize = 8;

impl Comparison {
    pub fn negated(&self) -> Comparison {
        let (polynomial, relation) = match self.relation {
            Relation::AtLeastZero => (self.polynomial.times(-1).offset(-1), Relation::AtLeastZero),
            Relation::Zero => (self.polynomial.clone(), Relation::NotZero),
            Relation::NotZero => (self.polynomial.clone(), Relation::Zero),
        };
        Comparison { polynomial, relation, needs: self.needs.clone() }
    }
}

impl CountedLoop {
    /// Whether its test comes after its body, which then runs at the last index too.
    pub fn tests_last(&self) -> bool {
        self.exiting == self.latch
    }
}

impl Nest {
    /// The loops must have one latch each.
    pub fn new(
        module: &Module,
        forest: &LoopForest,
        dominators: &DomTree,
        entry: Block,
        exit: Block,
    ) -> Result<Nest, Obstacle> {
        let nest = Nest {
            entry,
            exit,
            blocks: counting::blocks_in_order(module, forest, entry, exit)?,
            loops: Vec::new(),
            accesses: Vec::new(),
            symbols: Vec::new(),
            locals: Vec::new(),
            facts: Vec::new(),
            looked_through: OrderedSet::default(),
            invariant: OrderedSet::default(),
            branched_on: Set::default(),
            unsigned: Set::default(),
            declared_rows: Set::default(),
            comparisons: Map::default(),
            domains: Map::from_iter([(entry, Vec::new())]),
            innermost: Map::default(),
        };
        Reader::new(module, forest, dominators, nest).read()
    }

    pub fn insts<'a>(&'a self, module: &'a Module) -> impl Iterator<Item = Inst> + 'a {
        self.blocks.iter().flat_map(|&block| module.insts(block))
    }

    pub fn defines(&self, module: &Module, value: Value) -> bool {
        value.as_inst().is_some_and(|inst| self.blocks.contains(&module.block_of(inst)))
    }

    /// Constraints that hold whenever a block runs.
    pub fn domain(&self, block: Block) -> &[Polynomial] {
        &self.domains[&block]
    }

    pub fn loop_of(&self, block: Block) -> Option<usize> {
        self.innermost.get(&block).copied()
    }

    /// A loop with those around it, the outermost first.
    pub fn ancestry(&self, innermost: Option<usize>) -> Vec<usize> {
        let mut loops: Vec<usize> = std::iter::successors(innermost, |&number| self.loops[number].parent).collect();
        loops.reverse();
        loops
    }

    pub fn is_in_loop(&self, block: Block, number: usize) -> bool {
        self.ancestry(self.loop_of(block)).contains(&number)
    }

    /// How many trips a loop has made before the current one.
    pub fn trip(&self, number: usize) -> Polynomial {
        Polynomial::of(Variable::Index(number)).minus(&self.loops[number].first)
    }

    /// How often a loop goes round, if that is not negative, times its divisor.
    pub fn span(&self, number: usize) -> Polynomial {
        let CountedLoop { first, end, divisor, .. } = &self.loops[number];
        end.minus(&first.times(*divisor))
    }

    pub fn show(&self, module: &Module, polynomial: &Polynomial) -> String {
        polynomial.show(|variable| match variable {
            Variable::Symbol(number) => module.show(self.symbols[number].value),
            Variable::Local(number) => module.show(self.locals[number]),
            Variable::Index(number) => {
                let is_index = |counter: &&Counter| counter.form.polynomial == Polynomial::of(variable);
                match self.loops[number].counters.iter().find(is_index) {
                    Some(counter) => module.show(counter.phi),
                    None => format!("trip({})", module.show(self.loops[number].header)),
                }
            }
            _ => "?".to_owned(),
        })
    }
}
