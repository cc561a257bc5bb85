//! The order in which blocks are run: Bourdoncle's weak topological order.
//!
//! Every cycle, reducible or not, lies in a component, whose blocks are consecutive and whose header comes first. An
//! edge goes backwards only to the header of a component that it is in.

use std::ops::Range;

use liftlab_ir::{Block, DomTree, Global, Map, Module, Set};

use super::{Result, World};

pub(crate) struct Flow {
    pub dominators: DomTree,
    /// The reachable blocks.
    pub order: Vec<Block>,
    positions: Map<Block, usize>,
    /// The positions of each component, by its header.
    components: Map<Block, Range<usize>>,
}

impl Flow {
    pub fn new(world: &mut World, module: &Module, function: Global) -> Result<Flow> {
        let dominators = DomTree::new(module, function);
        let (mut order, mut components) = (Vec::new(), Map::default());
        let mut pending = strong_components(module, dominators.reverse_postorder());
        while let Some(blocks) = pending.pop() {
            world.spend(blocks.len())?;
            let header = blocks[0];
            if blocks.len() > 1 || module.successors(header).any(|next| next == header) {
                components.insert(header, order.len()..order.len() + blocks.len());
            }
            order.push(header);
            pending.extend(strong_components(module, &blocks[1..]));
        }
        let positions = order.iter().copied().zip(0..).collect();
        Ok(Flow { dominators, order, positions, components })
    }

    pub fn position(&self, block: Block) -> usize {
        self.positions[&block]
    }

    pub fn component(&self, header: Block) -> Option<Range<usize>> {
        self.components.get(&header).cloned()
    }

    /// Blocks that cut every cycle, outer ones first.
    pub fn headers(&self) -> impl Iterator<Item = Block> {
        self.order.iter().copied().filter(|block| self.components.contains_key(block))
    }

    /// The headers of the components that a block is in, the outermost first.
    pub fn headers_around(&self, block: Block) -> impl Iterator<Item = Block> {
        self.headers().filter(move |header| self.components[header].contains(&self.position(block)))
    }

    /// Whether a block is in the component of a header.
    pub fn is_within(&self, block: Block, header: Block) -> bool {
        self.component(header).is_some_and(|component| component.contains(&self.position(block)))
    }

    /// The blocks that go back to a header.
    pub fn latches<'a>(&'a self, module: &'a Module, header: Block) -> impl Iterator<Item = Block> + 'a {
        let is_later = move |from: &Block| self.positions.get(from).is_some_and(|&at| at >= self.position(header));
        module.predecessors(header).filter(is_later)
    }

    /// The blocks that dominate one, from the entry to itself.
    pub fn dominators_of(&self, block: Block) -> Vec<Block> {
        let mut chain: Vec<Block> = std::iter::successors(Some(block), |&block| self.dominators.idom(block)).collect();
        chain.reverse();
        chain
    }
}

/// The strongly connected components among some blocks, the last to run first, by Kosaraju's algorithm. The blocks are
/// in reverse postorder, and so are those of each component.
fn strong_components(module: &Module, blocks: &[Block]) -> Vec<Vec<Block>> {
    let ranks: Map<Block, usize> = blocks.iter().copied().zip(0..).collect();
    let (mut seen, mut components) = (Set::default(), Vec::new());
    for &first in blocks {
        let (mut component, mut stack) = (Vec::new(), vec![first]);
        while let Some(block) = stack.pop() {
            if ranks.contains_key(&block) && seen.insert(block) {
                component.push(block);
                stack.extend(module.predecessors(block));
            }
        }
        component.sort_by_key(|block| ranks[block]);
        components.extend((!component.is_empty()).then_some(component));
    }
    components.reverse();
    components
}
