//! The decompiler's own copy of a function: SSA over scalars, which it is free to rearrange.
//!
//! At first each operation stands in a block, as in the IR. Simplification then *inlines* most of them: such a node
//! leaves its block, and is evaluated wherever it is an operand. A node that stays is a *root*. It becomes a statement,
//! and its value a variable. Constants and the addresses of objects are always inlined.

mod shape;

use std::ops::{Index, IndexMut};

use cranelift_entity::{PrimaryMap, entity_impl};
use liftlab_ir::{
    self as ir, BinaryOp, CastOp, Flags, FloatKind, FloatOp, FloatPredicate, Global, Inst, IntPredicate, Map, Module,
    Type, Value,
};

pub(crate) use self::shape::Shape;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct NodeId(u32);
entity_impl!(NodeId, "node");

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct BlockId(u32);
entity_impl!(BlockId, "block");

pub(crate) const ENTRY: BlockId = BlockId(0);

/// The type of a node. An integer has one of C's widths, or one bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sort {
    Void,
    Int(u32),
    Float(FloatKind),
    Pointer,
    /// A struct that a call returns.
    Record(Type),
}

pub(crate) const BOOL: Sort = Sort::Int(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// The bits of an integer, a float or the null pointer.
    Constant(u128),
    Global(Global),
    /// The address of an `alloca`, or of a parameter. A plain one is only loaded and stored, and as a whole.
    Local {
        value: Value,
        ty: Type,
        is_plain: bool,
    },
    Argument(ir::Arg),
    /// One operand for each predecessor of its block.
    Phi,

    Binary(BinaryOp),
    Compare(IntPredicate),
    Not,
    /// Only the chosen operand is evaluated, if it is inlined. `a && b` and `a || b` are selects too.
    Select,
    /// The operand that wins this comparison: a minimum or a maximum.
    Extreme(IntPredicate),
    Cast(CastOp),
    Freeze,
    FloatBinary(FloatOp),
    FloatNegate,
    FloatCompare(FloatPredicate),
    /// A pure function of the C compiler, named without `__builtin_` and without the suffix for a float's type.
    Builtin(&'static str),
    /// A member of a record.
    Member(u32),

    /// `pointer, index`, which counts in so many bytes.
    Offset(u64),
    /// `pointer, index`: an element of an array of this type.
    Element(Type),
    /// `pointer`: a field of a struct.
    Field(Type, u32),
    /// `pointer`
    Load {
        is_aligned: bool,
    },
    /// `pointer, value`
    Store {
        is_aligned: bool,
    },
    /// `callee, argument…`
    Call,
    /// A function of the C compiler that has an effect, by its whole name.
    Library(&'static str),

    Jump,
    /// `condition`. The first successor is taken if it holds.
    Branch,
    /// `value`. The first successor is the default, and the others are the cases of its source.
    Switch,
    /// Nothing, a value, or the members of a struct.
    Return,
    Unreachable,
}

#[derive(Clone)]
pub(crate) struct Node {
    pub kind: Kind,
    pub sort: Sort,
    pub operands: Vec<NodeId>,
    pub flags: Flags,
    /// The instruction that it does all or part of.
    pub source: Option<Inst>,
    /// The lane, if its source works on vectors.
    pub lane: Option<u32>,
    pub is_inlined: bool,
}

impl Node {
    pub fn new(kind: Kind, sort: Sort, operands: &[NodeId]) -> Self {
        let operands = operands.to_vec();
        Node { kind, sort, operands, flags: Flags::empty(), source: None, lane: None, is_inlined: false }
    }

    pub fn width(&self) -> u32 {
        if let Sort::Int(width) = self.sort { width } else { 0 }
    }

    pub fn has_effect(&self) -> bool {
        match self.kind {
            Kind::Store { .. } | Kind::Call | Kind::Library(_) => true,
            Kind::Load { .. } => self.flags.contains(Flags::VOLATILE),
            _ => false,
        }
    }

    pub fn is_access(&self) -> bool {
        matches!(self.kind, Kind::Load { .. } | Kind::Store { .. })
    }

    pub fn is_address(&self) -> bool {
        matches!(self.kind, Kind::Offset(_) | Kind::Element(_) | Kind::Field(..))
    }

    pub fn is_division(&self) -> bool {
        matches!(self.kind, Kind::Binary(op) if op.is_division())
    }
}

#[derive(Clone)]
pub(crate) struct Block {
    pub phis: Vec<NodeId>,
    pub body: Vec<NodeId>,
    pub exit: NodeId,
    pub successors: Vec<BlockId>,
    /// Each once, however many of a switch's cases lead here.
    pub predecessors: Vec<BlockId>,
    pub source: Option<ir::Block>,
}

impl Block {
    /// The roots that are evaluated in it, in order.
    pub fn roots(&self) -> impl DoubleEndedIterator<Item = NodeId> {
        self.body.iter().copied().chain([self.exit])
    }

    /// Which operand of its phis comes from a predecessor.
    pub fn edge_from(&self, predecessor: BlockId) -> usize {
        self.predecessors.iter().position(|&other| other == predecessor).expect("the block is a predecessor")
    }
}

pub(crate) struct Graph<'m> {
    pub module: &'m Module,
    pub function: Global,
    pub nodes: PrimaryMap<NodeId, Node>,
    pub blocks: PrimaryMap<BlockId, Block>,
    /// An `Argument` or a `Local` for each parameter that C has.
    pub parameters: Vec<NodeId>,
    /// The local in which the function builds a struct that it returns.
    pub result: Option<NodeId>,
    leaves: Map<(Kind, Sort), NodeId>,
}

macro_rules! indexed {
    ($($id:ty => $item:ty, $field:ident;)*) => {$(
        impl Index<$id> for Graph<'_> {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id]
            }
        }

        impl IndexMut<$id> for Graph<'_> {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id]
            }
        }
    )*};
}

indexed! {
    NodeId => Node, nodes;
    BlockId => Block, blocks;
}

/// The number whose lowest `width` bits are set.
pub(crate) fn mask(width: u32) -> u128 {
    u128::MAX >> (128 - width)
}

/// The lowest `width` bits, read as a signed number.
pub(crate) fn signed(bits: u128, width: u32) -> i128 {
    (bits << (128 - width)) as i128 >> (128 - width)
}

impl<'m> Graph<'m> {
    pub fn new(module: &'m Module, function: Global) -> Self {
        Graph {
            module,
            function,
            nodes: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            parameters: Vec::new(),
            result: None,
            leaves: Map::default(),
        }
    }

    pub fn shape(&self) -> Shape {
        Shape::new(self.blocks.len(), |block| &self[block].successors)
    }

    /// A constant or an address. Equal ones are one node.
    pub fn leaf(&mut self, kind: Kind, sort: Sort) -> NodeId {
        let make = || self.nodes.push(Node { is_inlined: true, ..Node::new(kind, sort, &[]) });
        *self.leaves.entry((kind, sort)).or_insert_with(make)
    }

    pub fn integer(&mut self, width: u32, value: i128) -> NodeId {
        self.leaf(Kind::Constant(value as u128 & mask(width)), Sort::Int(width))
    }

    pub fn zero(&mut self, sort: Sort) -> NodeId {
        self.leaf(Kind::Constant(0), sort)
    }

    /// The signed value of an integer constant. `true` is -1.
    pub fn as_integer(&self, node: NodeId) -> Option<i128> {
        match (self[node].kind, self[node].sort) {
            (Kind::Constant(bits), Sort::Int(width)) => Some(signed(bits, width)),
            _ => None,
        }
    }

    /// A change of an integer's width, which is made at once if the integer is a constant.
    pub fn folded_cast(&mut self, op: CastOp, operand: NodeId, width: u32) -> Option<NodeId> {
        let value = self.as_integer(operand)?;
        match op {
            CastOp::SExt | CastOp::Trunc => Some(self.integer(width, value)),
            CastOp::ZExt => Some(self.integer(width, (value as u128 & mask(self[operand].width())) as i128)),
            _ => None,
        }
    }

    /// What a node adds a constant to, and the constant. For a pointer it counts in strides.
    pub fn as_step(&self, node: NodeId) -> Option<(NodeId, i128)> {
        let operands = &self[node].operands;
        match self[node].kind {
            Kind::Binary(BinaryOp::Add) | Kind::Offset(_) => Some((operands[0], self.as_integer(operands[1])?)),
            Kind::Binary(BinaryOp::Sub) => Some((operands[0], self.as_integer(operands[1])?.checked_neg()?)),
            _ => None,
        }
    }

    /// The constant that a phi gains on the edge with this index, if that is all that happens to it.
    pub fn step_of(&self, phi: NodeId, edge: usize) -> Option<i128> {
        let (base, amount) = self.as_step(self[phi].operands[edge])?;
        (base == phi).then_some(amount)
    }

    /// The edge into a loop and its back edge, as indices for the header's phis, if it has no others.
    pub fn loop_edges(&self, shape: &Shape, header: BlockId) -> Option<(usize, usize)> {
        let [first, second] = self[header].predecessors[..] else { return None };
        match (shape.contains(header, first), shape.contains(header, second)) {
            (false, true) => Some((0, 1)),
            (true, false) => Some((1, 0)),
            _ => None,
        }
    }

    /// The plain local that a load or a store accesses.
    pub fn plain_local(&self, access: NodeId) -> Option<NodeId> {
        if !self[access].is_access() {
            return None;
        }
        let address = self[access].operands[0];
        matches!(self[address].kind, Kind::Local { is_plain: true, .. }).then_some(address)
    }

    /// Calls `visit` with each operand in a node's expression, and with the node that it is an operand of.
    pub fn walk(&self, node: NodeId, visit: &mut dyn FnMut(NodeId, NodeId)) {
        for &operand in &self[node].operands {
            visit(operand, node);
            if self[operand].is_inlined {
                self.walk(operand, visit);
            }
        }
    }

    /// Calls `visit` with each variable that is read when a node is used as an operand.
    pub fn variables_in(&self, operand: NodeId, visit: &mut dyn FnMut(NodeId)) {
        if !self[operand].is_inlined {
            return visit(operand);
        }
        for &inner in &self[operand].operands {
            self.variables_in(inner, visit);
        }
    }

    /// The operators and operands of a node's expression. `MIN` and `MAX` are macros, which repeat theirs.
    pub fn size(&self, node: NodeId) -> usize {
        let operands: usize = self[node].operands.iter().map(|&operand| self.size_as_operand(operand)).sum();
        1 + if matches!(self[node].kind, Kind::Extreme(_)) { 2 * operands } else { operands }
    }

    pub fn size_as_operand(&self, node: NodeId) -> usize {
        if self[node].is_inlined { self.size(node) } else { 1 }
    }

    /// The value of the IR that a node has, or has a part of.
    pub fn value_of(&self, node: NodeId) -> Option<Value> {
        match self[node].kind {
            Kind::Argument(argument) => Some(argument.into()),
            Kind::Local { value, .. } => Some(value),
            _ => self[node].source.map(Value::Inst),
        }
    }

    pub fn call(&self, node: NodeId) -> Option<ir::Call<'m>> {
        if self[node].kind == Kind::Call { self.module.as_call(self[node].source?) } else { None }
    }

    /// The name that a node has in the IR.
    pub fn name(&self, node: NodeId) -> &'m str {
        self.value_of(node).map_or("", |value| self.module.name_text(value))
    }

    pub fn add_block(&mut self, exit: Node, source: Option<ir::Block>) -> BlockId {
        let exit = self.nodes.push(exit);
        let block = Block {
            phis: Vec::new(),
            body: Vec::new(),
            exit,
            successors: Vec::new(),
            predecessors: Vec::new(),
            source,
        };
        self.blocks.push(block)
    }

    /// Takes a predecessor out of a block's list, and its operand out of each phi.
    pub fn forget_predecessor(&mut self, block: BlockId, predecessor: BlockId) {
        let edge = self[block].edge_from(predecessor);
        self[block].predecessors.remove(edge);
        for &phi in &self.blocks[block].phis {
            self.nodes[phi].operands.remove(edge);
        }
    }

    /// Gives one block the successors of another, which is left with none.
    pub fn move_successors(&mut self, from: BlockId, to: BlockId) {
        let successors = std::mem::take(&mut self[from].successors);
        for &successor in &successors {
            if let Some(entry) = self[successor].predecessors.iter_mut().find(|entry| **entry == from) {
                *entry = to;
            }
        }
        self[to].successors = successors;
    }

    /// Changes where a block leads. The lists of predecessors are left to the caller.
    pub fn redirect(&mut self, block: BlockId, old: BlockId, new: BlockId) {
        for successor in &mut self[block].successors {
            if *successor == old {
                *successor = new;
            }
        }
    }

    /// Makes a branch lead to one of its successors only. The lists of predecessors are left to the caller.
    pub fn make_jump(&mut self, block: BlockId, target: BlockId) {
        let exit = self[block].exit;
        self[exit].kind = Kind::Jump;
        self[exit].operands.clear();
        self[block].successors = vec![target];
    }

    /// The condition of a block's branch, where it leads if that holds, and where otherwise.
    pub fn branch(&self, block: BlockId) -> Option<(NodeId, BlockId, BlockId)> {
        let Block { exit, successors, .. } = &self[block];
        (self[*exit].kind == Kind::Branch).then(|| (self[*exit].operands[0], successors[0], successors[1]))
    }

    pub fn jump_target(&self, block: BlockId) -> Option<BlockId> {
        (self[self[block].exit].kind == Kind::Jump).then(|| self[block].successors[0])
    }
}
