//! What the vertices and edges of each kind of graph are.

use liftlab_analysis::{LoopForest, LoopId};
use liftlab_ir::{Block, DomTree, Global, Inst, Map, Module, OrderedSet, Set};
use liftlab_lift::Function;
use liftlab_load::Binary;
use liftlab_passes::{Bond, LoopDependences};

use super::{Cluster, Graph, Vertex};
use crate::Error;
use crate::picture::label;
use crate::protocol::{EdgeKind, Fact, GraphKind};

impl Graph {
    /// Only DOT needs it `with_text`.
    pub(crate) fn of_function(
        module: &Module,
        function: Global,
        kind: &GraphKind,
        with_text: bool,
    ) -> Result<Graph, Error> {
        let dominators = DomTree::new(module, function);
        match kind {
            GraphKind::Flow | GraphKind::Facts(..) => Ok(flow(module, function, &dominators, with_text)),
            GraphKind::Dominators => Ok(dominator_tree(module, function, &dominators, with_text)),
            GraphKind::Dependences(header) => {
                let forest = LoopForest::new(module, &dominators);
                let named = header.as_ref().and_then(|name| module.find_local(function, name)?.as_block());
                let innermost = || forest.ids().find(|&id| forest[id].children.is_empty());
                let id = named.and_then(|block| forest.with_header(block)).or_else(innermost);
                let id = id.ok_or_else(|| Error::request("this function has no loop"))?;
                dependences(module, function, forest[id].header)
            }
        }
    }

    /// Says in each block what is known of it and of its values. A block keeps the room that it has with the `last` facts,
    /// so that the graph stands still from round to round.
    pub(crate) fn show_facts(&mut self, facts: &[Fact], last: &[Fact]) {
        let (texts, last_texts) = (facts_by_block(facts), facts_by_block(last));
        let marked: Set<&str> = facts.iter().filter(|fact| fact.is_marked).map(|fact| &*fact.block).collect();
        for vertex in &mut self.vertices {
            vertex.detail = texts.get(&*vertex.block).cloned().unwrap_or_default();
            vertex.room = last_texts.get(&*vertex.block).map_or(0, |text| text.chars().count());
            vertex.is_marked = marked.contains(&*vertex.block);
        }
    }

    /// Machine code, in the order of its addresses. Its loops are not known yet.
    pub(crate) fn of_code(binary: &Binary, function: &Function) -> Graph {
        let starts: OrderedSet<u64> = function.blocks.iter().map(liftlab_lift::Block::address).collect();
        let (mut vertices, mut edges) = (Vec::new(), Vec::new());
        for (from, block) in function.blocks.iter().enumerate() {
            let lines = block.instructions.iter().map(|instruction| instruction.text(binary)).collect();
            let name = format!("{:#x}", block.address());
            vertices.push(Vertex { lines, ..Vertex::block(name, block.instructions.len()) });
            let successors = block.successors.iter().filter_map(|address| starts.get_index_of(address));
            edges.extend(successors.map(|to| (from, to, if to <= from { EdgeKind::Back } else { EdgeKind::Plain })));
        }
        Graph { title: format!("Control flow of {}", function.symbol.name), vertices, edges, loops: Vec::new() }
    }
}

impl Vertex {
    fn block(name: String, size: usize) -> Vertex {
        let detail = if size == 1 { "1 instruction".to_owned() } else { format!("{size} instructions") };
        let label = name.trim_start_matches('%').to_owned();
        Vertex { label, block: name, inst: None, detail, lines: Vec::new(), cluster: None, room: 0, is_marked: false }
    }

    fn of_block(module: &Module, block: Block, with_text: bool) -> Vertex {
        let lines = module.insts(block).filter(|_| with_text).map(|inst| module.show_inst(inst)).collect();
        Vertex { lines, ..Vertex::block(module.show(block), module.insts(block).count()) }
    }
}

fn flow(module: &Module, function: Global, dominators: &DomTree, with_text: bool) -> Graph {
    let forest = LoopForest::new(module, dominators);
    let loops: OrderedSet<LoopId> = forest.ids().collect();
    let cluster = |id: Option<LoopId>| loops.get_index_of(&id?);
    let blocks: OrderedSet<Block> =
        dominators.reverse_postorder().iter().copied().chain(module.blocks(function)).collect();
    let index = |block| blocks.get_index_of(&block).expect("every block is listed");

    let mut edges = Vec::new();
    for (from, &block) in blocks.iter().enumerate() {
        for successor in module.successors(block).collect::<OrderedSet<_>>() {
            let kind = match module.conditional_branch(block) {
                _ if forest.with_header(successor).is_some_and(|id| forest[id].contains(block)) => EdgeKind::Back,
                Some((_, yes, no)) if yes != no && successor == yes => EdgeKind::True,
                Some((_, yes, no)) if yes != no => EdgeKind::False,
                _ => EdgeKind::Plain,
            };
            edges.push((from, index(successor), kind));
        }
    }
    let vertex =
        |&block| Vertex { cluster: cluster(forest.loop_of(block)), ..Vertex::of_block(module, block, with_text) };
    let boxed = |&id: &LoopId| Cluster { header: index(forest[id].header), parent: cluster(forest[id].parent) };
    Graph {
        title: format!("Control flow of {}", module.show(function)),
        vertices: blocks.iter().map(vertex).collect(),
        edges,
        loops: loops.iter().map(boxed).collect(),
    }
}

fn dominator_tree(module: &Module, function: Global, dominators: &DomTree, with_text: bool) -> Graph {
    let blocks: OrderedSet<Block> = dominators.reverse_postorder().iter().copied().collect();
    let edge = |(to, &block)| Some((blocks.get_index_of(&dominators.idom(block)?)?, to, EdgeKind::Plain));
    Graph {
        title: format!("Dominators of {}", module.show(function)),
        vertices: blocks.iter().map(|&block| Vertex::of_block(module, block, with_text)).collect(),
        edges: blocks.iter().enumerate().filter_map(edge).collect(),
        loops: Vec::new(),
    }
}

fn dependences(module: &Module, function: Global, header: Block) -> Result<Graph, Error> {
    let found = LoopDependences::of(module, function, header).map_err(|refusal| Error::request(refusal.message))?;
    let insts: OrderedSet<Inst> = found.nodes.iter().map(|node| node.0).collect();
    let vertex = |&(inst, stage): &(Inst, Option<u32>)| {
        let keyword = module.op(inst).keyword().replace("getelementptr", "gep");
        let label = match (module.name(inst), module.accessed_pointer(inst), module.operands(inst).first()) {
            (None, Some(pointer), _) => format!("to {}", module.show(pointer)),
            (None, _, Some(&first)) if module.op(inst).is_terminator() => format!("on {}", module.show(first)),
            (None, _, first) => first.map(|&callee| module.show(callee)).unwrap_or_default(),
            _ => module.show(inst),
        };
        let detail = stage.map_or(keyword.clone(), |stage| format!("{keyword} · stage {}", stage + 1));
        let (block, lines) = (module.show(module.block_of(inst)), vec![module.show_inst(inst)]);
        Vertex { block, inst: Some(inst), label, detail, lines, cluster: None, room: 0, is_marked: false }
    };
    let edge = |&(from, to, bond): &(Inst, Inst, Bond)| {
        let (from, to) = (insts.get_index_of(&from)?, insts.get_index_of(&to)?);
        let kind = match bond {
            Bond::Memory => EdgeKind::Memory,
            Bond::Control => EdgeKind::Control,
            _ if to <= from => EdgeKind::Back,
            _ => EdgeKind::Plain,
        };
        Some((from, to, kind))
    };
    Ok(Graph {
        title: format!("Dependences in loop {}", module.show(header)),
        vertices: found.nodes.iter().map(vertex).collect(),
        edges: found.edges.iter().filter_map(edge).collect(),
        loops: Vec::new(),
    })
}

/// A block's own fact and then its constants, as far as they fit a node.
fn facts_by_block(facts: &[Fact]) -> Map<&str, String> {
    const LONGEST: usize = 56;
    let mut texts = Map::default();
    for own in facts.chunk_by(|one, next| one.block == next.block) {
        let mut parts = Vec::new();
        for fact in own {
            match fact.instruction {
                // What is live out of a block shows in its successors.
                None => parts.extend(fact.text.split(", out {").next().map(str::to_owned)),
                Some(_) if fact.text.starts_with('=') => parts.push(format!("{} {}", fact.subject, fact.text)),
                Some(_) => {}
            }
        }
        texts.insert(&*own[0].block, label(&parts.join(", ").replace('%', ""), LONGEST));
    }
    texts
}
