//! Chooses signs for integers and targets for pointers, by a vote of their uses.
//!
//! Any choice is right, since the translation casts wherever it must. A good one needs few casts.

use cranelift_entity::SecondaryMap;
use liftlab_ir::{BinaryOp, CastOp, Flags, Global, Map, OrderedMap, Type};

use super::{Partition, Webs};
use crate::dialect::Dialect;
use crate::graph::{Graph, Kind, NodeId, Shape, Sort};
use crate::syntax::CType;

/// Votes for a sign are positive, and votes for none negative. A use that would need a cast has more of them.
const NEED: i32 = 4;
const WISH: i32 = 1;

/// Integers that all functions must see with one sign.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Shared {
    Global(Global),
    Field(Type, u32),
}

/// What has a sign.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Variable(NodeId),
    /// The integers of one width that a family of pointers reaches.
    Cells(NodeId, u32),
    Field(Type, u32),
    Result,
}

pub(crate) struct Typing {
    pub webs: Webs,
    /// Pointers that are computed from one another.
    families: Partition,
    /// Those of them that should have one type.
    classes: Partition,
    signs: OrderedMap<Holder, i32>,
    targets: Map<NodeId, OrderedMap<CType, u32>>,
    may_be_null: SecondaryMap<NodeId, bool>,
}

/// Calls `visit` with each root and phi, and each node that is inlined in one.
fn each_node(graph: &Graph, shape: &Shape, visit: &mut dyn FnMut(NodeId)) {
    for &block in &shape.order {
        for root in graph[block].phis.iter().copied().chain(graph[block].roots()) {
            graph.walk(root, &mut |node, _| {
                if graph[node].is_inlined {
                    visit(node);
                }
            });
            visit(root);
        }
    }
}

impl Typing {
    pub fn new(graph: &Graph, shape: &Shape, dialect: &Dialect) -> Self {
        let mut typing = Typing {
            webs: Webs::new(graph, shape),
            families: Partition::default(),
            classes: Partition::default(),
            signs: OrderedMap::default(),
            targets: Map::default(),
            may_be_null: SecondaryMap::new(),
        };
        each_node(graph, shape, &mut |node| typing.relate_pointers(graph, node));
        each_node(graph, shape, &mut |node| typing.vote_on_target(graph, dialect, node));
        // Uses first, so that a variable's own expression knows what is wanted of it.
        for &block in shape.order.iter().rev() {
            for root in graph[block].roots().rev() {
                let wish = typing.votes(Holder::Variable(typing.webs.of(root))).signum();
                typing.vote_on_operands(graph, root, wish);
            }
        }
        for &block in &shape.order {
            for root in graph[block].phis.iter().copied().chain(graph[block].roots()) {
                typing.vote_by_value(graph, root);
            }
        }
        typing
    }

    /// A plain local stands for the pointer that it holds, as its own address is never used.
    fn relate_pointers(&mut self, graph: &Graph, node: NodeId) {
        let operands = &graph[node].operands;
        let related = match (graph[node].kind, graph.plain_local(node)) {
            (Kind::Store { .. }, Some(local)) => return self.join_pointers(graph, local, operands[1]),
            (Kind::Load { .. }, Some(_)) | (Kind::Phi | Kind::Freeze, _) => &operands[..],
            (Kind::Select, _) => &operands[1..],
            (Kind::Offset(_), _) => &operands[..1],
            (Kind::Compare(_), _) => return self.join_pointers(graph, operands[0], operands[1]),
            (Kind::Element(_), _) => {
                self.families.join(node, operands[0]);
                return;
            }
            _ => &[],
        };
        for &other in related {
            self.join_pointers(graph, node, other);
        }
    }

    fn join_pointers(&mut self, graph: &Graph, a: NodeId, b: NodeId) {
        let is_pointer =
            |node: NodeId| graph[node].sort == Sort::Pointer && !matches!(graph[node].kind, Kind::Constant(_));
        if is_pointer(a) && is_pointer(b) {
            self.families.join(a, b);
            self.classes.join(a, b);
        }
    }

    fn vote_on_target(&mut self, graph: &Graph, dialect: &Dialect, node: NodeId) {
        let operands = &graph[node].operands;
        let is_null = |&operand: &NodeId| {
            graph[operand].sort == Sort::Pointer && matches!(graph[operand].kind, Kind::Constant(_))
        };
        if operands.iter().any(is_null) && matches!(graph[node].kind, Kind::Phi | Kind::Select | Kind::Compare(_)) {
            for &pointer in operands.iter().chain([&node]) {
                self.may_be_null[self.families.find(pointer)] = true;
            }
        }
        let (target, votes) = match graph[node].kind {
            _ if graph.plain_local(node).is_some() => return,
            Kind::Load { is_aligned } | Kind::Store { is_aligned } => {
                let cell = CType::of(graph[operands.get(1).copied().unwrap_or(node)].sort, true);
                (if is_aligned { cell } else { cell.unaligned() }, 2)
            }
            Kind::Element(ty) | Kind::Field(ty, _) => (dialect.object_type(ty, true).unwrap_or(CType::Void), 4),
            Kind::Offset(_) => (CType::CHAR, 0),
            _ => return,
        };
        *self.targets.entry(self.classes.find(operands[0])).or_default().entry(target).or_default() += votes;
    }

    fn votes(&self, holder: Holder) -> i32 {
        self.signs.get(&holder).copied().unwrap_or(0)
    }

    fn vote(&mut self, holder: Holder, votes: i32) {
        if votes != 0 {
            *self.signs.entry(holder).or_default() += votes;
        }
    }

    /// What a load or a store accesses.
    fn cell(&self, graph: &Graph, access: NodeId) -> Holder {
        if let Some(local) = graph.plain_local(access) {
            return Holder::Variable(local);
        }
        let operands = &graph[access].operands;
        let mut address = operands[0];
        while graph[address].is_inlined && matches!(graph[address].kind, Kind::Element(_)) {
            address = graph[address].operands[0];
        }
        match graph[address].kind {
            Kind::Field(ty, index) => Holder::Field(ty, index),
            _ => Holder::Cells(self.families.find(address), graph[operands.get(1).copied().unwrap_or(access)].width()),
        }
    }

    fn vote_on(&mut self, graph: &Graph, node: NodeId, votes: i32) {
        if graph[node].is_inlined {
            self.vote_on_operands(graph, node, votes);
        } else {
            self.vote(Holder::Variable(self.webs.of(node)), votes);
        }
    }

    /// `wish` is what is wanted of the node's own value.
    fn vote_on_operands(&mut self, graph: &Graph, node: NodeId, wish: i32) {
        use {BinaryOp::*, CastOp::*};
        let flags = graph[node].flags;
        let by_sign = |is_signed: bool| if is_signed { NEED } else { -NEED };
        let votes = match graph[node].kind {
            Kind::Load { .. } => {
                self.vote(self.cell(graph, node), wish);
                0
            }
            Kind::Binary(Add | Sub | Mul) if flags.contains(Flags::NSW) => WISH,
            // C computes with narrow types as `int`, where they do not overflow.
            Kind::Binary(Add | Sub | Mul | Shl) if graph[node].width() < 32 => wish,
            Kind::Binary(Add | Sub | Mul | Shl) => -WISH,
            Kind::Binary(And | Or | Xor) | Kind::Select | Kind::Freeze => wish,
            Kind::Binary(op) => by_sign(matches!(op, SDiv | SRem | AShr)),
            Kind::Compare(predicate) | Kind::Extreme(predicate) if !predicate.is_equality() => {
                by_sign(predicate.is_signed())
            }
            Kind::Cast(ZExt | UiToFp) if flags.contains(Flags::NNEG) => 0,
            Kind::Cast(op @ (SExt | ZExt | SiToFp | UiToFp)) => by_sign(matches!(op, SExt | SiToFp)),
            Kind::Offset(_) | Kind::Element(_) => 2 * WISH,
            _ => 0,
        };
        let is_shift = matches!(graph[node].kind, Kind::Binary(op) if op.is_shift());
        for (index, &operand) in graph[node].operands.iter().enumerate() {
            let has_sign = graph[operand].width() > 1 && !(is_shift && index == 1);
            self.vote_on(graph, operand, if has_sign { votes } else { 0 });
        }
    }

    /// What is assigned to something has a say too.
    fn vote_by_value(&mut self, graph: &Graph, root: NodeId) {
        let operands = &graph[root].operands;
        let own = Holder::Variable(self.webs.of(root));
        match graph[root].kind {
            Kind::Store { .. } => self.vote(self.cell(graph, root), self.leaning_of_operand(graph, operands[1])),
            Kind::Return if operands.len() == 1 => {
                self.vote(Holder::Result, self.leaning_of_operand(graph, operands[0]))
            }
            Kind::Phi => {
                let leanings = operands.iter().map(|&operand| self.leaning_of_operand(graph, operand));
                self.vote(own, leanings.sum::<i32>().signum());
            }
            _ => self.vote(own, 2 * self.leaning(graph, root)),
        }
    }

    fn leaning_of_operand(&self, graph: &Graph, node: NodeId) -> i32 {
        if graph[node].is_inlined {
            self.leaning(graph, node)
        } else {
            self.votes(Holder::Variable(self.webs.of(node))).signum()
        }
    }

    /// The sign that an expression has by itself, if it has one.
    fn leaning(&self, graph: &Graph, node: NodeId) -> i32 {
        use {BinaryOp::*, CastOp::*};
        let operands = graph[node].operands.iter().filter(|&&operand| graph[operand].width() > 1);
        let of_operands =
            || operands.clone().map(|&operand| self.leaning_of_operand(graph, operand)).sum::<i32>().signum();
        match graph[node].kind {
            Kind::Load { .. } => self.votes(self.cell(graph, node)).signum(),
            Kind::Binary(Add | Sub | Mul) if graph[node].flags.contains(Flags::NSW) => 1,
            Kind::Binary(Add | Sub | Mul | Shl) if graph[node].width() < 32 => of_operands(),
            Kind::Binary(SDiv | SRem | AShr) | Kind::Cast(SExt | FpToSi) => 1,
            Kind::Cast(ZExt)
                if graph[graph[node].operands[0]].width() == 1 || graph[node].flags.contains(Flags::NNEG) =>
            {
                0
            }
            Kind::Binary(Add | Sub | Mul | Shl | UDiv | URem | LShr) | Kind::Cast(ZExt | FpToUi | PtrToInt) => -1,
            Kind::Extreme(predicate) if predicate.is_signed() => 1,
            Kind::Extreme(_) => -1,
            Kind::Binary(And | Or | Xor) | Kind::Select | Kind::Freeze | Kind::Cast(Trunc) => of_operands(),
            _ => 0,
        }
    }

    /// The sign of the integers in an object, or behind a pointer.
    fn signed_like_cells(&self, pointer: NodeId, ty: &CType) -> CType {
        let bits = ty.innermost().integer().map_or(0, |integer| integer.bits);
        ty.with_sign(self.votes(Holder::Cells(self.families.find(pointer), bits)) >= 0)
    }

    /// The type of the variable that holds a node, or of a plain local.
    pub fn variable_type(&self, node: NodeId, sort: Sort) -> CType {
        if sort != Sort::Pointer {
            return CType::of(sort, self.votes(Holder::Variable(self.webs.of(node))) >= 0);
        }
        let Some(targets) = self.targets.get(&self.classes.find(node)) else { return CType::Void.pointer() };
        // Of equals, the first wins.
        let (target, _) = targets.iter().rev().max_by_key(|entry| entry.1).expect("there is a vote");
        let is_ever_unaligned = targets.contains_key(&target.clone().unaligned());
        let target = if is_ever_unaligned { target.clone().unaligned() } else { target.clone() };
        self.signed_like_cells(node, &target).pointer()
    }

    /// The type of an object that a node points to.
    pub fn object_type(&self, dialect: &Dialect, pointer: NodeId, ty: Type) -> CType {
        let bytes = || CType::CHAR.array(dialect.module.types.alloc_size(ty));
        self.signed_like_cells(pointer, &dialect.object_type(ty, true).unwrap_or_else(bytes))
    }

    pub fn is_cell_signed(&self, graph: &Graph, access: NodeId) -> bool {
        self.votes(self.cell(graph, access)) >= 0
    }

    pub fn is_result_signed(&self) -> bool {
        self.votes(Holder::Result) >= 0
    }

    pub fn may_be_null(&self, pointer: NodeId) -> bool {
        self.may_be_null[self.families.find(pointer)]
    }

    /// Adds this function's votes on what all functions share.
    pub fn share_votes(&self, graph: &Graph, dialect: &Dialect, votes: &mut Map<Shared, i32>) {
        for (&holder, &count) in &self.signs {
            if let Holder::Field(ty, index) = holder {
                *votes.entry(Shared::Field(ty, index)).or_default() += count;
            }
        }
        for (id, node) in &graph.nodes {
            let Kind::Global(global) = node.kind else { continue };
            let ty = dialect.object_type(graph.module.global(global).ty, true);
            if let Some(integer) = ty.and_then(|ty| ty.innermost().integer()) {
                *votes.entry(Shared::Global(global)).or_default() +=
                    self.votes(Holder::Cells(self.families.find(id), integer.bits));
            }
        }
    }
}
