//! Dominator and post-dominator trees, by the Semi-NCA algorithm.

use smallvec::{SmallVec, smallvec};

use crate::{Block, Global, Module, Table};

/// Which way a tree follows the edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From the entry: dominators.
    Forward,
    /// From the blocks that leave the function: post-dominators.
    Backward,
}

/// Node 0 is a root above the entry or the exits. Other nodes are numbered in depth-first preorder.
const ROOT: u32 = 0;

/// The dominators of the blocks that a walk reaches. It describes the graph as it was when it was computed.
#[derive(Clone)]
pub struct DomTree {
    /// The root for a block that is not reached.
    node_of: Table<Block, u32>,
    nodes: Vec<TreeNode>,
    reverse_postorder: Vec<Block>,
    /// Those of each node lie together.
    children: Vec<Block>,
}

#[derive(Clone, Default)]
struct TreeNode {
    block: Option<Block>,
    idom: u32,
    depth: u32,
    /// The node's subtree is `first..first + size` in a preorder of the tree.
    first: u32,
    size: u32,
    first_child: u32,
    child_count: u32,
}

/// An edge that the search has followed, between two nodes.
struct Edge {
    to: u32,
    from: u32,
}

/// A bit for each node.
struct NodeSet(SmallVec<[u64; 4]>);

impl NodeSet {
    fn among(nodes: usize) -> NodeSet {
        NodeSet(smallvec![0; nodes.div_ceil(64)])
    }

    #[inline]
    fn contains(&self, node: u32) -> bool {
        self.0[node as usize / 64] >> (node % 64) & 1 == 1
    }

    /// Says whether it is new.
    #[inline]
    fn insert(&mut self, node: u32) -> bool {
        let (word, bit) = (&mut self.0[node as usize / 64], 1 << (node % 64));
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }
}

impl DomTree {
    pub fn new(module: &Module, function: Global) -> Self {
        Self::in_direction(module, function, Direction::Forward)
    }

    pub fn in_direction(module: &Module, function: Global, direction: Direction) -> Self {
        let node_of = Table::of_blocks(module, function);
        let count = node_of.expected_count() + 1;
        let mut tree = Self {
            node_of,
            nodes: Vec::with_capacity(count + 1),
            reverse_postorder: Vec::with_capacity(count),
            children: Vec::new(),
        };
        let mut roots = Vec::with_capacity(count);
        match direction {
            Direction::Forward => roots.push(module.entry(function)),
            Direction::Backward => {
                roots.extend(module.blocks(function).filter(|&block| module.successors(block).next().is_none()));
            }
        }
        let edges = tree.search(roots, |block, out| match direction {
            Direction::Forward => module.successors(block).for_each(|next| out.push(next)),
            Direction::Backward => out.extend(module.predecessors(block)),
        });
        tree.find_dominators(edges);
        tree.measure_subtrees();
        tree
    }

    /// Numbers the blocks, leaving each one's parent in the search in `idom`, and returns the other edges. The last
    /// successor is searched first, so that reverse postorder lists the first one first.
    fn search(&mut self, mut pending: Vec<Block>, successors: impl Fn(Block, &mut Vec<Block>)) -> Vec<Edge> {
        let mut path = Vec::with_capacity(self.nodes.capacity());
        let mut edges = Vec::with_capacity(self.nodes.capacity());
        path.push((ROOT, 0));
        self.nodes.push(TreeNode::default());
        while let Some(&(parent, floor)) = path.last() {
            if pending.len() == floor {
                self.reverse_postorder.extend(self.nodes[parent as usize].block);
                path.pop();
            } else if let Some(block) = pending.pop() {
                let node = self.node_of[block];
                if node == ROOT {
                    let node = self.nodes.len() as u32;
                    self.node_of[block] = node;
                    self.nodes.push(TreeNode { block: Some(block), idom: parent, ..TreeNode::default() });
                    path.push((node, pending.len()));
                    successors(block, &mut pending);
                } else {
                    edges.push(Edge { to: node, from: parent });
                }
            }
        }
        self.reverse_postorder.reverse();
        edges
    }

    fn find_dominators(&mut self, mut edges: Vec<Edge>) {
        edges.sort_unstable_by_key(|edge| edge.to);
        let count = self.nodes.len();
        // Where no paths meet, the tree of the search is that of the dominators.
        if edges.is_empty() {
            return;
        }
        let mut semi: Vec<u32> = (0..count as u32).collect();
        // A forest of the nodes seen so far, with the least semidominator on the way up from each.
        let mut ancestor: Vec<u32> = self.nodes.iter().map(|node| node.idom).collect();
        let mut least = semi.clone();
        let mut path: SmallVec<[usize; 32]> = SmallVec::new();
        for node in (1..count).rev() {
            semi[node] = self.nodes[node].idom;
            while let Some(edge) = edges.pop_if(|edge| edge.to as usize == node) {
                let mut top = edge.from as usize;
                while top > node && ancestor[top] as usize > node {
                    path.push(top);
                    top = ancestor[top] as usize;
                }
                while let Some(below) = path.pop() {
                    least[below] = least[below].min(least[top]);
                    ancestor[below] = ancestor[top];
                    top = below;
                }
                semi[node] = semi[node].min(least[top]);
            }
            least[node] = semi[node];
        }
        for (node, &semi) in semi.iter().enumerate().skip(1) {
            while self.nodes[node].idom > semi {
                self.nodes[node].idom = self.nodes[self.nodes[node].idom as usize].idom;
            }
        }
    }

    fn measure_subtrees(&mut self) {
        for node in (1..self.nodes.len()).rev() {
            self.nodes[node].size += 1;
            let TreeNode { idom, size, .. } = self.nodes[node];
            self.nodes[idom as usize].size += size;
            self.nodes[idom as usize].child_count += 1;
        }
        let mut first_child = 0;
        for node in &mut self.nodes {
            node.first_child = first_child;
            first_child += std::mem::take(&mut node.child_count);
        }
        self.children = self.reverse_postorder.clone();
        let mut taken = vec![1; self.nodes.len()];
        for &block in &self.reverse_postorder {
            let node = self.node_of[block] as usize;
            let parent = self.nodes[node].idom as usize;
            self.nodes[node].first = self.nodes[parent].first + taken[parent];
            self.nodes[node].depth = self.nodes[parent].depth + 1;
            taken[parent] += self.nodes[node].size;
            let TreeNode { first_child, child_count, .. } = &mut self.nodes[parent];
            self.children[(*first_child + *child_count) as usize] = block;
            *child_count += 1;
        }
    }

    #[inline]
    fn node(&self, block: Block) -> Option<&TreeNode> {
        let node = self.node_of[block];
        if node == ROOT { None } else { Some(&self.nodes[node as usize]) }
    }

    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.node_of[block] != ROOT
    }

    /// The reachable blocks, each before those that it reaches other than round a cycle.
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.reverse_postorder
    }

    /// A new table for the blocks of the same function.
    pub fn block_table<Value: Clone + Default>(&self) -> Table<Block, Value> {
        self.node_of.of_same_keys()
    }

    /// The nearest other block that dominates this one.
    #[inline]
    pub fn idom(&self, block: Block) -> Option<Block> {
        self.nodes[self.node(block)?.idom as usize].block
    }

    /// The blocks whose immediate dominator this is, in reverse postorder.
    #[inline]
    pub fn children(&self, block: Block) -> &[Block] {
        self.node(block).map_or(&[], |node| &self.children[node.first_child as usize..][..node.child_count as usize])
    }

    /// 1 for the entry, and 0 for a block that is not reached.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.node(block).map_or(0, |node| node.depth)
    }

    /// A block's place in a preorder of the tree, in which each subtree is contiguous.
    #[inline]
    pub fn preorder_index(&self, block: Block) -> Option<u32> {
        self.node(block).map(|node| node.first)
    }

    /// Whether every path to `b` passes `a`. So a block dominates itself, and any that is not reached.
    #[inline]
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        match (self.node(a), self.node(b)) {
            (_, None) => true,
            (None, _) => false,
            (Some(a), Some(b)) => (a.first..a.first + a.size).contains(&b.first),
        }
    }

    /// Whether every path to `block` takes the one edge from `from` to `to`.
    pub fn edge_dominates(&self, module: &Module, (from, to): (Block, Block), block: Block) -> bool {
        let mut entering = module.predecessors(to).filter(|&predecessor| !self.dominates(to, predecessor));
        self.dominates(to, block) && entering.next() == Some(from) && entering.next().is_none()
    }

    /// The blocks where paths from the `definitions` first meet others, then those where paths from these do, and so
    /// on: where a variable needs phis. `wanted` says whether the variable is live on entry to a block;
    /// other blocks need no phi, and are not searched. For forward trees only.
    pub fn iterated_frontier(
        &self,
        module: &Module,
        definitions: impl IntoIterator<Item = Block>,
        wanted: impl Fn(Block) -> bool,
    ) -> Vec<Block> {
        let key = |block: Block| self.node(block).map(|node| (node.depth, self.node_of[block]));
        let mut deepest_first: std::collections::BinaryHeap<_> = definitions.into_iter().filter_map(key).collect();
        let mut frontier = Vec::new();
        let mut found = NodeSet::among(self.nodes.len());
        let mut walked = NodeSet::among(self.nodes.len());
        let mut subtree = Vec::with_capacity(16);
        while let Some((depth, root)) = deepest_first.pop() {
            if walked.contains(root) {
                continue;
            }
            subtree.extend(self.nodes[root as usize].block);
            while let Some(block) = subtree.pop() {
                if !walked.insert(self.node_of[block]) {
                    continue;
                }
                for join in module.successors(block) {
                    if self.depth(join) <= depth && found.insert(self.node_of[join]) && wanted(join) {
                        frontier.push(join);
                        deepest_first.extend(key(join));
                    }
                }
                for &child in self.children(block) {
                    if wanted(child) {
                        subtree.push(child);
                    }
                }
            }
        }
        frontier.sort_by_key(|&block| self.preorder_index(block));
        frontier
    }
}
