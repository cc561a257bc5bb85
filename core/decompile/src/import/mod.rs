//! From a function of the IR to a [`Graph`].
//!
//! A vector, or a struct in a register, becomes one node for each of its scalars, which are its *parts*. `undef` and
//! `poison` become zero. Whatever has no meaning in C is refused here, so that no later stage can fail.

mod calls;
mod integers;
mod intrinsics;
mod lanes;
mod memory;
mod wide;

use liftlab_ir::{
    self as ir, CastOp, ConstData, DomTree, Flags, FloatOp, FloatPredicate, Global, Inst, Map, Module, Op, OrderedSet,
    Type, Value,
};

use crate::dialect::Dialect;
use crate::graph::{BOOL, BlockId, Graph, Kind, Node, NodeId, Sort};
use crate::refusal::{Reason, Result};

struct Importer<'d, 'm> {
    module: &'m Module,
    dialect: &'d Dialect<'m>,
    graph: Graph<'m>,
    parts: Map<Value, Vec<NodeId>>,
    blocks: Map<ir::Block, BlockId>,
    /// Where new nodes go, and what they are part of.
    block: BlockId,
    source: Option<Inst>,
    lane: Option<u32>,
    frees_stack: bool,
    /// The blocks that take memory from the stack as they run.
    allocating: Vec<BlockId>,
}

pub(crate) fn import<'m>(dialect: &Dialect<'m>, function: Global) -> Result<Graph<'m>> {
    let module = dialect.module;
    let mut importer = Importer {
        module,
        dialect,
        graph: Graph::new(module, function),
        parts: Map::default(),
        blocks: Map::default(),
        block: BlockId::default(),
        source: None,
        lane: None,
        frees_stack: false,
        allocating: Vec::new(),
    };
    let dominators = DomTree::new(module, function);
    let order = dominators.reverse_postorder();
    importer.make_blocks(order);
    importer.parameters(function)?;
    // In this order, each operand but a phi's has been imported before it is used.
    for &block in order {
        importer.block = importer.blocks[&block];
        for inst in module.insts(block) {
            importer.source = Some(inst);
            importer.lane = None;
            importer.instruction(inst)?;
        }
    }
    for &block in order {
        for phi in module.phis(block) {
            importer.fill_phi(phi)?;
        }
    }
    let shape = importer.graph.shape();
    if shape.deepest > crate::limits::LOOP_DEPTH {
        return Err(Reason::TooDeep);
    }
    if importer.frees_stack && importer.allocating.iter().any(|&block| shape.loop_of(block).is_some()) {
        return Err(Reason::Feature("that a loop gives stack memory back"));
    }
    Ok(importer.graph)
}

impl Importer<'_, '_> {
    fn make_blocks(&mut self, order: &[ir::Block]) {
        for &block in order {
            let id = self.graph.add_block(Node::new(Kind::Unreachable, Sort::Void, &[]), Some(block));
            self.blocks.insert(block, id);
        }
        for &block in order {
            let id = self.blocks[&block];
            let successors: Vec<BlockId> = self.module.successors(block).map(|next| self.blocks[&next]).collect();
            for &successor in &successors.iter().copied().collect::<OrderedSet<BlockId>>() {
                self.graph[successor].predecessors.push(id);
            }
            self.graph[id].successors = successors;
        }
    }

    fn emit(&mut self, kind: Kind, sort: Sort, operands: &[NodeId]) -> NodeId {
        self.emit_with(kind, sort, operands, Flags::empty())
    }

    fn emit_with(&mut self, kind: Kind, sort: Sort, operands: &[NodeId], flags: Flags) -> NodeId {
        let node = Node { flags, source: self.source, lane: self.lane, ..Node::new(kind, sort, operands) };
        let id = self.graph.nodes.push(node);
        let block = &mut self.graph[self.block];
        if kind == Kind::Phi { &mut block.phis } else { &mut block.body }.push(id);
        id
    }

    fn end_block(&mut self, kind: Kind, operands: &[NodeId]) {
        let exit = self.graph[self.block].exit;
        self.graph[exit] = Node { source: self.source, ..Node::new(kind, Sort::Void, operands) };
    }

    fn instruction(&mut self, inst: Inst) -> Result<()> {
        let module = self.module;
        let operands = module.operands(inst);
        let ty = module.type_of(inst);
        let parts = match module.op(inst) {
            Op::Phi => self.phi(ty)?,
            Op::Alloca { allocated, align } => self.alloca(inst, allocated, align.bytes())?,
            Op::Load(access) if access.ordering.is_none() => self.load(inst, access.align)?,
            Op::Store(access) if access.ordering.is_none() => self.store(inst, access.align)?,
            Op::Load(_) | Op::Store(_) => return Err(Reason::Feature("an atomic access")),
            Op::Call(_) => self.call(inst)?,
            op if op.is_terminator() => return self.terminator(op, operands),
            op => self.operation(op, module.flags(inst), ty, operands)?,
        };
        self.parts.insert(inst.into(), parts);
        Ok(())
    }

    fn terminator(&mut self, op: Op, operands: &[Value]) -> Result<()> {
        let successors = &self.graph[self.block].successors;
        match op {
            Op::Br | Op::CondBr | Op::Switch if successors.iter().all(|&other| other == successors[0]) => {
                self.graph[self.block].successors.truncate(1);
                self.end_block(Kind::Jump, &[]);
            }
            Op::CondBr | Op::Switch => {
                let value = self.scalar(operands[0])?;
                self.end_block(if op == Op::CondBr { Kind::Branch } else { Kind::Switch }, &[value]);
            }
            Op::Ret => {
                let parts = match operands.first() {
                    Some(&value) => self.parts_of(value)?,
                    None => Vec::new(),
                };
                self.end_block(Kind::Return, &parts);
            }
            Op::Unreachable => self.end_block(Kind::Unreachable, &[]),
            _ => return Err(Reason::Instruction(op.keyword())),
        }
        Ok(())
    }

    fn phi(&mut self, ty: Type) -> Result<Vec<NodeId>> {
        let mut phis = Vec::new();
        for (index, (part, _)) in self.layout(ty)?.into_iter().enumerate() {
            self.lane = self.module.types.lanes(ty).map(|_| index as u32);
            phis.push(self.emit(Kind::Phi, self.dialect.sort(part)?, &[]));
        }
        Ok(phis)
    }

    fn fill_phi(&mut self, phi: Inst) -> Result<()> {
        let incoming: Map<ir::Block, Value> = self.module.incoming(phi).map(|(value, from)| (from, value)).collect();
        let nodes = self.parts_of(phi.into())?;
        self.source = Some(phi);
        for predecessor in self.graph[self.blocks[&self.module.block_of(phi)]].predecessors.clone() {
            // A constant expression is computed on the way.
            self.block = predecessor;
            let from = self.graph[predecessor].source.expect("each block has its source until it is simplified");
            for (&node, part) in nodes.iter().zip(self.parts_of(incoming[&from])?) {
                self.graph[node].operands.push(part);
            }
        }
        Ok(())
    }

    fn scalar(&mut self, value: Value) -> Result<NodeId> {
        let ty = self.module.type_of(value);
        self.dialect.sort(ty)?;
        Ok(self.parts_of(value)?[0])
    }

    fn parts_of(&mut self, value: Value) -> Result<Vec<NodeId>> {
        let module = self.module;
        let ty = module.type_of(value);
        let constant = match value {
            Value::Const(constant) => module.constant(constant),
            Value::Global(global) => return Ok(vec![self.global(global)?]),
            _ => return self.local_parts(value),
        };
        let layout = self.layout(ty)?;
        let mut parts = Vec::new();
        match constant {
            ConstData::Int(bits) if bits.width() > 128 => parts = self.wide_constant(bits),
            ConstData::Int(bits) | ConstData::Float(bits) => {
                parts = vec![
                    self.graph.leaf(Kind::Constant(bits.low_u128()), self.dialect.sort(layout[0].0)?);
                    layout.len()
                ];
            }
            ConstData::Zero | ConstData::Undef | ConstData::Poison => {
                for (part, _) in layout {
                    parts.push(self.graph.zero(self.dialect.sort(part)?));
                }
            }
            ConstData::Bytes(bytes) => parts.extend(bytes.iter().map(|&byte| self.graph.integer(8, byte.into()))),
            ConstData::Aggregate(members) => {
                for &member in members {
                    parts.extend(self.parts_of(member)?);
                }
            }
            ConstData::Splat(lane) => parts = vec![self.scalar(*lane)?; layout.len()],
            ConstData::Expr(expr) => {
                let lane = self.lane;
                parts = self.operation(expr.op, expr.flags, ty, &expr.operands)?;
                self.lane = lane;
            }
            ConstData::Asm { .. } => return Err(Reason::Feature("inline assembly")),
            ConstData::BlockAddress(..) => return Err(Reason::Feature("the address of a block")),
            _ => return Err(Reason::Constant(module.show(value))),
        }
        Ok(parts)
    }

    /// An operation without an effect.
    fn operation(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Result<Vec<NodeId>> {
        let types = &self.module.types;
        let from = operands.first().map_or(ty, |&first| types.scalar(self.module.type_of(first)));
        let to = types.scalar(ty);
        if let Some(wide) = self.first_wide(ty, operands).filter(|_| !matches!(op, Op::Select | Op::Freeze)) {
            return self.wide_operation(op, ty, operands, wide);
        }
        match op {
            Op::ExtractElement | Op::InsertElement => self.choose_lane(operands),
            Op::ShuffleVector => self.shuffle(ty, operands),
            Op::ExtractValue | Op::InsertValue => self.member(op, operands),
            Op::Cast(CastOp::BitCast) => self.bitcast(operands[0], ty),
            Op::Binary(op) => self.each_lane(ty, operands, &mut |this, lane| {
                Ok(this.flagged(op, this.width(from), lane[0], lane[1], flags))
            }),
            Op::ICmp(predicate) => {
                self.each_lane(ty, operands, &mut |this, lane| Ok(this.compare_any(predicate, from, lane[0], lane[1])))
            }
            Op::FCmp(predicate) => {
                self.each_lane(ty, operands, &mut |this, lane| Ok(this.compare_floats(predicate, lane[0], lane[1])))
            }
            Op::Cast(op) => self.each_lane(ty, operands, &mut |this, lane| this.cast(op, flags, lane[0], from, to)),
            Op::Gep(indexed) => {
                self.each_lane(ty, operands, &mut |this, lane| this.address(indexed, flags, operands, lane))
            }
            Op::Select => self.each_lane(ty, operands, &mut |this, lane| Ok(this.select(lane[0], lane[1], lane[2]))),
            Op::Float(FloatOp::Rem) => self.alike(Kind::Builtin("fmod"), ty, operands),
            Op::Float(op) => self.alike(Kind::FloatBinary(op), ty, operands),
            Op::FNeg => self.alike(Kind::FloatNegate, ty, operands),
            Op::Freeze => self.alike(Kind::Freeze, ty, operands),
            _ => Err(Reason::Instruction(op.keyword())),
        }
    }

    /// An operation whose result has the type of its first operand.
    fn alike(&mut self, kind: Kind, ty: Type, operands: &[Value]) -> Result<Vec<NodeId>> {
        self.each_lane(ty, operands, &mut |this, lane| Ok(this.emit(kind, this.graph[lane[0]].sort, lane)))
    }

    /// Of C's comparisons only `!=` holds of a NaN, so the other unordered ones are negations.
    fn compare_floats(&mut self, predicate: FloatPredicate, a: NodeId, b: NodeId) -> NodeId {
        use FloatPredicate::*;
        match predicate {
            False | True => self.graph.integer(1, (predicate == True).into()),
            Oeq | Ogt | Oge | Olt | Ole | Une => self.emit(Kind::FloatCompare(predicate), BOOL, &[a, b]),
            One => {
                let is_less = self.compare_floats(Olt, a, b);
                let is_greater = self.compare_floats(Ogt, a, b);
                self.either(is_less, is_greater)
            }
            Uno => {
                let is_first_nan = self.compare_floats(Une, a, a);
                let is_second_nan = self.compare_floats(Une, b, b);
                self.either(is_first_nan, is_second_nan)
            }
            Ord | Ueq | Ugt | Uge | Ult | Ule => {
                let opposite = self.compare_floats(predicate.negated(), a, b);
                self.emit(Kind::Not, BOOL, &[opposite])
            }
        }
    }
}
