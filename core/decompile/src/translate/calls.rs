//! Calls.

use std::rc::Rc;

use super::Translator;
use crate::dialect::Dialect;
use crate::graph::{Kind, NodeId, Sort};
use crate::syntax::{CType, Expr, Form, Integer, Signature, numbers};

impl Translator<'_, '_> {
    /// A callee of another type than the call's is called through a cast.
    fn callee(&mut self, node: NodeId) -> (Expr, Rc<Signature>) {
        let call = self.graph.call(node).expect("the node is a call");
        let checked = "the signature was checked on import";
        if let Some(function) = call.function() {
            return (self.unit.address_of(function).dereferenced(), self.unit.signature(function).expect(checked));
        }
        let signature = self.unit.dialect.signature(call.site.signature, &call.site.attributes, false).expect(checked);
        let pointer = self.value(self.graph[node].operands[0], true);
        (pointer.cast(Dialect::function_pointer(signature.clone())), Rc::new(signature))
    }

    pub(super) fn call(&mut self, node: NodeId) -> Expr {
        let graph = self.graph;
        let call = graph.call(node).expect("the node is a call");
        // Its operands are evaluated before it can end the program.
        let outer_trust = self.may_trust;
        self.begin_statement(node);
        let (callee, signature) = self.callee(node);
        let hidden = usize::from(signature.returns_in_memory);
        let mut parts = vec![callee];
        for (index, &argument) in graph[node].operands[1..].iter().enumerate().skip(hidden) {
            let by_value =
                self.unit.dialect.passed_struct(call.site.attributes.params[index], "byval").map(CType::Struct);
            parts.push(match (signature.parameters.get(index - hidden), &by_value) {
                (Some(ty @ CType::Struct(_)), _) | (None, Some(ty)) => self.object_at(argument, ty, true),
                (Some(ty), _) => self.value(argument, true).assigned_to(ty),
                (None, None) => self.extra_argument(argument),
            });
        }
        self.may_trust = outer_trust;
        Expr::new(Form::Call, parts, signature.result.clone())
    }

    /// After `...`, nothing converts an argument to the width that it has in the IR.
    fn extra_argument(&mut self, node: NodeId) -> Expr {
        let value = self.value(node, true);
        match self.graph[node].sort {
            Sort::Int(width) if value.integer().promoted().bits != width.max(32) => {
                let is_signed = value.integer().promoted().is_signed;
                numbers::cast(value, Integer::new(width.max(8), is_signed))
            }
            Sort::Pointer if value.form == Form::Null => value.cast(CType::Void.pointer()),
            Sort::Pointer => value.assigned_to(&CType::Void.pointer()),
            _ => value,
        }
    }

    /// Where the struct goes that a call returns in memory.
    pub(super) fn result_object(&mut self, node: NodeId) -> Option<Expr> {
        self.graph.call(node)?;
        let (_, signature) = self.callee(node);
        signature.returns_in_memory.then(|| self.object_at(self.graph[node].operands[1], &signature.result, true))
    }

    /// Whether the C declares that a call does not return.
    pub(super) fn never_returns(&self, node: NodeId) -> bool {
        let module = self.graph.module;
        match self.graph.call(node).and_then(|call| call.function()) {
            Some(callee) => module.has_attribute(module.function(callee).attributes.function, "noreturn"),
            None => self.graph[node].kind == Kind::Library("__builtin_trap"),
        }
    }

    pub(super) fn library(&mut self, name: &str, node: NodeId) -> Expr {
        let graph = self.graph;
        let mut arguments = Vec::new();
        for &operand in &graph[node].operands {
            let value = self.value(operand, true);
            arguments.push(match graph[operand].sort {
                Sort::Pointer if name.starts_with("__builtin_va_") => {
                    value.pointing_to(&CType::ArgumentList).dereferenced()
                }
                sort => value.assigned_to(&CType::of(sort, false)),
            });
        }
        if name == "__builtin_va_start" {
            arguments.extend(graph.parameters.last().map(|&last| self.target(last)));
        }
        Expr::new(
            Form::Helper { name: name.to_owned(), has_effect: true },
            arguments,
            CType::of(graph[node].sort, true),
        )
    }
}
