//! From a graph's roots to C's statements. They are still in blocks, which `structure` then arranges.
//!
//! An expression is translated with or without *trust*. It has trust if poison in it would be observed, so that C may
//! rely on what its flags promise.

mod calls;
mod counters;
mod edges;
mod pointers;
mod values;

use cranelift_entity::SecondaryMap;
use liftlab_ir::{Global, Inst, Map, Op, Value};

use crate::graph::{BlockId, Graph, Kind, NodeId, Shape, Sort};
use crate::names::{is_meaningful, variable_name};
use crate::structure::{Exit, Flow, Piece};
use crate::syntax::{
    CType, Expr, Form, Interval, Signature, Statement, StatementKind, Storage, Variable, VariableId, Variables, numbers,
};
use crate::unit::{Prepared, Unit};
use crate::variables::{Returning, Typing, observed};

/// A function as C.
pub(crate) struct Function {
    pub global: Global,
    pub parameters: Vec<VariableId>,
    pub variables: Variables,
    pub body: Vec<Statement>,
}

struct Translator<'a, 'm> {
    unit: &'a Unit<'m>,
    graph: &'a Graph<'m>,
    shape: &'a Shape,
    typing: &'a Typing,
    signature: &'a Signature,
    returning: &'a mut Returning,
    is_observed: SecondaryMap<NodeId, bool>,
    variables: Variables,
    /// By the node that a web is known by.
    variable_of: SecondaryMap<NodeId, Option<VariableId>>,
    is_read: SecondaryMap<NodeId, bool>,
    /// What a variable may be while it holds a node, and for a counter what it may be within its loop.
    ranges: SecondaryMap<NodeId, Option<Interval>>,
    counters: Map<NodeId, counters::Counter>,
    /// How many uses each global has, and whether they are all arguments.
    global_uses: Map<NodeId, (usize, bool)>,
    block: BlockId,
    /// Cleared while a statement is translated that may end the program halfway.
    may_trust: bool,
}

pub(crate) fn translate(unit: &Unit, prepared: &Prepared, returning: &mut Returning) -> Function {
    let Prepared { graph, shape, typing } = prepared;
    let signature = unit.signature(graph.function).expect("a prepared function has a signature");
    let mut translator = Translator {
        unit,
        graph,
        shape,
        typing,
        signature: &signature,
        is_observed: observed(graph, shape, returning),
        returning,
        variables: Variables::new(),
        variable_of: SecondaryMap::new(),
        is_read: SecondaryMap::new(),
        ranges: SecondaryMap::new(),
        counters: Map::default(),
        global_uses: Map::default(),
        block: BlockId::default(),
        may_trust: true,
    };
    let parameters = translator.make_parameters();
    translator.make_variables();
    let mut flow = Flow::new();
    for block in graph.blocks.values() {
        flow.push(Piece::empty(block.source));
    }
    for &block in &shape.order {
        translator.translate_block(block, &mut flow);
    }
    let mut variables = translator.variables;
    let body = crate::structure::structure(flow, &mut variables, &signature.result);
    Function { global: graph.function, parameters, variables, body }
}

impl Translator<'_, '_> {
    fn make_parameters(&mut self) -> Vec<VariableId> {
        let mut parameters = Vec::new();
        for (&node, ty) in self.graph.parameters.iter().zip(&self.signature.parameters) {
            let id = self.variable(node);
            self.variables[id].ty = ty.clone();
            self.variables[id].is_parameter = true;
            parameters.push(id);
        }
        parameters
    }

    /// A web is named after its parameter, or else after the first of its members whose name says something.
    fn make_variables(&mut self) {
        let graph = self.graph;
        let mut members = Vec::new();
        for &block in &self.shape.order {
            members.extend(graph[block].phis.iter().chain(&graph[block].body));
            for root in graph[block].phis.iter().copied().chain(graph[block].roots()) {
                graph.walk(root, &mut |operand, user| {
                    self.is_read[operand] = true;
                    if let Kind::Global(_) = graph[operand].kind {
                        let uses = self.global_uses.entry(operand).or_insert((0, true));
                        *uses = (uses.0 + 1, uses.1 && graph[user].kind == Kind::Call);
                    }
                });
            }
        }
        members.retain(|&node| self.is_read[node]);
        for wants_phi in [true, false] {
            for &node in &members {
                if (graph[node].kind == Kind::Phi) == wants_phi && is_meaningful(graph.name(node)) {
                    self.variable(node);
                }
            }
        }
    }

    /// The variable that holds a node, or that is the local which it points to.
    fn variable(&mut self, node: NodeId) -> VariableId {
        let graph = self.graph;
        let module = graph.module;
        let web = self.typing.webs.of(node);
        if let Some(known) = self.variable_of[web] {
            return known;
        }
        let sort = self.unit.sort_of_variable(graph, node);
        let (ty, storage) = match graph[node].kind {
            Kind::Local { is_plain: true, .. } => (self.typing.variable_type(node, sort), Storage::Plain),
            Kind::Local { value, ty, .. } => {
                let alignment = match value.as_inst().map(|inst| module.op(inst)) {
                    Some(Op::Alloca { align, .. }) => align.bytes(),
                    _ => 1,
                };
                (self.typing.object_type(&self.unit.dialect, node, ty), Storage::Addressed(alignment))
            }
            _ => (self.typing.variable_type(node, sort), Storage::Register),
        };
        let value = graph.value_of(node);
        let otherwise = match value {
            Some(Value::Arg(_)) => "arg",
            _ if ty.pointee().is_some() => "p",
            _ => "t",
        };
        let mut name = value.map_or_else(|| otherwise.to_owned(), |value| variable_name(module, value, otherwise));
        if let Some(lane) = graph[node].lane {
            name = format!("{name}_{lane}");
        }
        let id = self.variables.push(Variable { name, ty, value, storage, is_parameter: false });
        self.variable_of[web] = Some(id);
        id
    }

    /// The variable that holds a node, as something to assign.
    fn target(&mut self, node: NodeId) -> Expr {
        let id = self.variable(node);
        self.variables[id].read(id)
    }

    /// The instructions of a node's expression, its own first.
    fn insts(&self, node: NodeId) -> Vec<Inst> {
        let graph = self.graph;
        let mut insts: Vec<Inst> = graph[node].source.into_iter().collect();
        graph.walk(node, &mut |inner, _| {
            if graph[inner].is_inlined {
                insts.extend(graph[inner].source);
            }
        });
        insts
    }

    fn begin_statement(&mut self, root: NodeId) {
        let graph = self.graph;
        self.may_trust = true;
        graph.walk(root, &mut |inner, _| {
            self.may_trust &= !graph[inner].is_inlined || self.returning.returns(graph, inner)
        });
    }

    fn translate_block(&mut self, block: BlockId, flow: &mut Flow) {
        let graph = self.graph;
        self.block = block;
        if self.shape.is_header(block) {
            self.find_counters(block);
        }
        let mut statements: Vec<Statement> =
            graph[block].body.iter().filter_map(|&root| self.statement(root)).collect();
        let exit_node = graph[block].exit;
        self.begin_statement(exit_node);
        let insts = self.insts(exit_node);
        let operands = &graph[exit_node].operands;
        let exit = match graph[exit_node].kind {
            Kind::Jump => Exit::Jump,
            Kind::Branch => Exit::Branch(self.value(operands[0], true)),
            Kind::Switch => self.switch(exit_node),
            Kind::Return => {
                statements.push(Statement::new(StatementKind::Return(self.returned(operands)), insts.clone()));
                Exit::End
            }
            _ => {
                let is_implied = graph[block].body.last().is_some_and(|&last| self.never_returns(last));
                statements.push(Statement::new(StatementKind::Unreachable { is_implied }, insts.clone()));
                Exit::End
            }
        };
        let is_header = self.shape.is_header(block);
        flow[block] = Piece { statements, exit, successors: Vec::new(), insts, source: graph[block].source, is_header };
        self.may_trust = true;
        self.translate_edges(block, flow);
    }

    fn statement(&mut self, root: NodeId) -> Option<Statement> {
        let graph = self.graph;
        let node = &graph[root];
        self.begin_statement(root);
        let insts = self.insts(root);
        let statement = if let Kind::Store { .. } = node.kind {
            let value = self.value(node.operands[1], true);
            Statement::assign(self.accessed(root), value, insts)
        } else {
            let value = self.compute(root, self.is_observed[root]);
            if let Some(result) = self.result_object(root) {
                Statement::assign(result, value, insts)
            } else if node.sort == Sort::Void || !self.is_read[root] {
                let discarded =
                    if matches!(node.kind, Kind::Call | Kind::Library(_)) { value } else { value.cast(CType::Void) };
                Statement::new(StatementKind::Evaluate(discarded), insts)
            } else {
                let target = self.target(root);
                self.ranges[root] = target.ty.integer().map(|integer| integer.converted(value.range));
                if target == value {
                    return None;
                }
                Statement::assign(target, value, insts)
            }
        };
        Some(Statement { lane: node.lane, ..statement })
    }

    fn returned(&mut self, operands: &[NodeId]) -> Option<Expr> {
        if let Some(local) = self.graph.result {
            return Some(self.target(local));
        }
        let result = self.signature.result.clone();
        let CType::Struct(ty) = result else {
            return Some(self.value(*operands.first()?, true).assigned_to(&result));
        };
        let mut members = Vec::new();
        for (&operand, index) in operands.iter().zip(0..) {
            members.push(self.value(operand, true).assigned_to(&self.unit.field_type(ty, index)));
        }
        Some(Expr::new(Form::Compound, members, result))
    }

    fn switch(&mut self, node: NodeId) -> Exit {
        let graph = self.graph;
        let operand = graph[node].operands[0];
        let value = self.value(operand, true);
        let width = graph[operand].width().max(8);
        let is_signed = crate::syntax::Integer::new(width, true).holds(value.range);
        let reading = crate::syntax::Integer::new(width, is_signed);
        // C converts each case to the type of the value, where two must not become one.
        let mut value = numbers::exact(value, reading);
        let cases = graph.module.cases(graph[node].source.expect("a switch has its source"));
        let bits = cases.map(|(case, _)| graph.module.as_int(case).expect("a case is a constant").low_u128());
        let labels: Vec<Expr> = bits.map(|bits| numbers::constant(bits, reading)).collect();
        if !labels.iter().all(|label| value.integer().promoted().holds(label.range)) {
            value = numbers::cast(value, reading);
        }
        Exit::Switch(value, labels)
    }
}
