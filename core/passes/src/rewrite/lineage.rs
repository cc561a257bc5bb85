//! The certificate of a pass that copies blocks, after which each copy runs in step with its original.
//!
//! Each header of the target is paired with the block that it is a copy of. There, each value of the source is refined by
//! the nearest of its versions that dominates the header.

use liftlab_analysis::cycle_headers;
use liftlab_certificate::{Certificate, Fact, Pair, Term, name_of};
use liftlab_ir::{Block, DomTree, Global, Map, Module, Op, Set, Value};

use super::Copy;

pub struct Lineage {
    function: Global,
    /// Of the source.
    dominators: DomTree,
    /// For each block and instruction that was copied, and for its copies.
    originals: Map<Value, Original>,
}

#[derive(Clone)]
struct Original {
    name: String,
    block: Block,
    is_phi: bool,
}

impl Lineage {
    /// Must be made before the function is changed.
    pub fn new(module: &Module, function: Global) -> Self {
        Lineage { function, dominators: DomTree::new(module, function), originals: Map::default() }
    }

    /// Notes that `version` stands for `value`, which may itself be a version of another.
    pub fn note(&mut self, module: &Module, value: Value, version: Value) {
        let original = self.originals.entry(value).or_insert_with(|| Original {
            name: name_of(module, value),
            block: value.as_block().unwrap_or_else(|| module.block_of(value.as_inst().expect("it is no block"))),
            is_phi: value.as_inst().is_some_and(|inst| module.op(inst) == Op::Phi),
        });
        let original = original.clone();
        self.originals.insert(version, original);
    }

    pub fn note_copy<'a>(&mut self, module: &Module, blocks: impl IntoIterator<Item = &'a Block>, copy: &Copy) {
        for &block in blocks {
            self.note(module, block.into(), copy.block(block).into());
            for inst in module.insts(block).filter(|&inst| module.name(inst).is_some()) {
                self.note(module, inst.into(), copy.value(inst.into()));
            }
        }
    }

    pub fn certify(&self, module: &Module, certificate: &mut Certificate) {
        let dominators = DomTree::new(module, self.function);
        for header in cycle_headers(module, &dominators) {
            let original = self.originals.get(&header.into());
            let facts = self.facts(module, &dominators, header, original.map_or(header, |original| original.block));
            if original.is_some() || !facts.is_empty() {
                let source = original.map_or_else(|| name_of(module, header), |original| original.name.clone());
                certificate.pairs.push(Pair::new(source, name_of(module, header), facts));
            }
        }
    }

    fn facts(&self, module: &Module, dominators: &DomTree, header: Block, source: Block) -> Vec<Fact> {
        let mut facts = Vec::new();
        let mut seen = Set::default();
        for block in std::iter::successors(Some(header), |&block| dominators.idom(block)) {
            for inst in module.insts(block).filter(|&inst| block != header || module.op(inst) == Op::Phi) {
                let Some(original) = self.originals.get(&inst.into()) else { continue };
                if self.is_known_at(original, source) && seen.insert(&original.name) {
                    facts.push(Fact::Refines(Term::Source(original.name.clone()), Term::target(module, inst)));
                }
            }
        }
        facts
    }

    /// Whether the source has a value just after the phis of a block.
    fn is_known_at(&self, value: &Original, block: Block) -> bool {
        if value.block == block { value.is_phi } else { self.dominators.dominates(value.block, block) }
    }
}
