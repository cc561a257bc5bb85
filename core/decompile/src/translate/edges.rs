//! Phis, as assignments on the edges that lead to them.

use liftlab_ir::Map;

use super::Translator;
use crate::graph::{BlockId, NodeId};
use crate::structure::{Exit, Flow, Piece};
use crate::syntax::{Expr, Statement, Variable, VariableId};

struct Copy {
    target: VariableId,
    value: Expr,
    phi: NodeId,
    operand: NodeId,
}

impl Translator<'_, '_> {
    pub(super) fn translate_edges(&mut self, block: BlockId, flow: &mut Flow) {
        let mut pieces: Map<BlockId, BlockId> = Map::default();
        for &successor in &self.graph[block].successors {
            let first = *pieces.entry(successor).or_insert_with(|| {
                let statements = self.assignments(block, successor);
                if statements.is_empty() || matches!(flow[block].exit, Exit::Jump) {
                    flow[block].statements.extend(statements);
                    return successor;
                }
                let on_edge = Piece { statements, exit: Exit::Jump, successors: vec![successor], ..Piece::empty(None) };
                flow.push(on_edge)
            });
            flow[block].successors.push(first);
        }
    }

    fn assignments(&mut self, from: BlockId, to: BlockId) -> Vec<Statement> {
        let graph = self.graph;
        if graph[to].phis.is_empty() {
            return Vec::new();
        }
        let edge = graph[to].edge_from(from);
        let mut phis = graph[to].phis.clone();
        // Counters come last, where a `for` can take them.
        phis.sort_by_cached_key(|&phi| self.rank_as_counter(to, phi));
        let mut copies = Vec::new();
        for phi in phis {
            let operand = graph[phi].operands[edge];
            let target = self.variable(phi);
            let value = self.value(operand, self.is_observed[phi]);
            if value.as_variable() != Some(target) {
                copies.push(Copy { target, value, phi, operand });
            }
        }
        // One that reads no other variable can wait for all the others.
        let reads_others =
            |copy: &Copy| copy.value.any(&mut |part| part.as_variable().is_some_and(|read| read != copy.target));
        let last = copies.split_off(copies.iter().rposition(reads_others).map_or(0, |index| index + 1));
        let mut statements = self.one_by_one(copies);
        statements.extend(self.one_by_one(last));
        statements
    }

    /// All phis take their values at once. So a variable is assigned only when no other assignment still reads it, and
    /// if each is still read, one value is set aside.
    fn one_by_one(&mut self, mut copies: Vec<Copy>) -> Vec<Statement> {
        let mut readers: Map<VariableId, i32> = Map::default();
        let count = |readers: &mut Map<VariableId, i32>, copy: &Copy, change: i32| {
            copy.value.each_variable(&mut |read| {
                if read != copy.target {
                    *readers.entry(read).or_default() += change;
                }
            });
        };
        for copy in &copies {
            count(&mut readers, copy, 1);
        }
        let mut statements = Vec::new();
        let mut postponed = Vec::new();
        while !copies.is_empty() {
            let free = copies.iter().position(|copy| readers.get(&copy.target).is_none_or(|&count| count == 0));
            let copy = copies.remove(free.unwrap_or(0));
            count(&mut readers, &copy, -1);
            let mut insts = if self.graph[copy.operand].is_inlined { self.insts(copy.operand) } else { Vec::new() };
            insts.extend(self.graph[copy.phi].source);
            let target = self.variables[copy.target].read(copy.target);
            if free.is_some() {
                statements.push(Statement::assign(target, copy.value, insts));
                continue;
            }
            let name = format!("next_{}", self.variables[copy.target].name);
            let aside = self.variables.push(Variable::temporary(&name, target.ty.clone()));
            let aside = self.variables[aside].read(aside);
            statements.push(Statement::assign(aside.clone(), copy.value, insts.clone()));
            postponed.push(Statement::assign(target, aside, insts));
        }
        statements.extend(postponed);
        statements
    }
}
