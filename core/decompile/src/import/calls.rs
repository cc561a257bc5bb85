//! Parameters and calls.

use liftlab_ir::{Call, Global, Inst, Symbol, Type, Value};

use super::Importer;
use crate::graph::{Kind, Node, NodeId, Sort};
use crate::refusal::{Reason, Result};

impl Importer<'_, '_> {
    pub(super) fn parameters(&mut self, function: Global) -> Result<()> {
        let module = self.module;
        let data = module.function(function);
        if module.has_attribute(data.attributes.function, "naked") || data.prefix.or(data.prologue).is_some() {
            return Err(Reason::Feature("what stands in place of a function's prologue"));
        }
        if module.has_attribute(data.attributes.function, "strictfp") {
            return Err(Reason::Feature("that floats follow the rounding mode"));
        }
        let is_private = module.global(function).linkage.is_local();
        self.require_convention(data.convention, is_private)?;
        self.dialect.signature(module.global(function).ty, &data.attributes, is_private)?;
        for (&argument, &set) in data.args.iter().zip(&data.attributes.params) {
            let value = Value::Arg(argument);
            let result = self.dialect.passed_struct(set, "sret");
            let node = match result.or(self.dialect.passed_struct(set, "byval")) {
                Some(ty) => self.graph.leaf(Kind::Local { value, ty, is_plain: false }, Sort::Pointer),
                None => {
                    let sort = self.dialect.sort(module.type_of(value))?;
                    self.graph.nodes.push(Node::new(Kind::Argument(argument), sort, &[]))
                }
            };
            match result {
                Some(_) => self.graph.result = Some(node),
                None => self.graph.parameters.push(node),
            }
            let part = self.cleaned(node, module.type_of(value));
            self.parts.insert(value, vec![part]);
        }
        Ok(())
    }

    /// What C passes above an integer of an odd width is anything.
    fn cleaned(&mut self, node: NodeId, ty: Type) -> NodeId {
        match self.module.types.int_width(ty) {
            Some(width) => self.resize(node, self.graph[node].width(), width, false),
            None => node,
        }
    }

    /// Within one file, both sides of a call change to C's convention together.
    fn require_convention(&self, convention: Option<Symbol>, is_private: bool) -> Result<()> {
        match convention.map(|name| self.module.text(name)) {
            None | Some("ccc") => Ok(()),
            Some("fastcc" | "coldcc") if is_private => Ok(()),
            Some(_) => Err(Reason::Feature("a calling convention of its own")),
        }
    }

    pub(super) fn call(&mut self, inst: Inst) -> Result<Vec<NodeId>> {
        let module = self.module;
        let call = module.as_call(inst).expect("the instruction is a call");
        if let Some(name) = call.intrinsic() {
            return self.intrinsic(inst, &call, name);
        }
        let mut operands = vec![self.scalar(call.callee)?];
        self.require_plain_call(&call)?;
        for &argument in call.arguments {
            operands.push(self.scalar(argument)?);
        }
        let ty = module.type_of(inst);
        let Some(fields) = module.types.fields(ty) else {
            let result = self.emit(Kind::Call, self.dialect.sort(ty)?, &operands);
            return Ok(vec![self.cleaned(result, ty)]);
        };
        let record = self.emit(Kind::Call, Sort::Record(ty), &operands);
        let mut members = Vec::new();
        for (index, &field) in fields.iter().enumerate() {
            let width = module.types.int_width(field).map(|width| crate::dialect::container(width).max(8));
            let sort = width.map_or(self.dialect.sort(field)?, Sort::Int);
            let member = self.emit(Kind::Member(index as u32), sort, &[record]);
            members.push(self.cleaned(member, field));
        }
        Ok(members)
    }

    fn require_plain_call(&self, call: &Call) -> Result<()> {
        let module = self.module;
        if !call.site.bundles.is_empty() {
            return Err(Reason::Feature("an operand bundle"));
        }
        if call.has_attribute("returns_twice") {
            return Err(Reason::Feature("which values survive a second return"));
        }
        let callee = call.function();
        let is_private = callee.is_some_and(|callee| module.global(callee).linkage.is_local());
        self.require_convention(call.site.convention, is_private)?;
        let attributes = callee.map_or(&call.site.attributes, |callee| &module.function(callee).attributes);
        let signature = self.dialect.signature(call.site.signature, attributes, is_private)?;
        let named = signature.parameters.len() + usize::from(signature.returns_in_memory);
        for (&argument, &set) in call.arguments.iter().zip(&call.site.attributes.params).skip(named) {
            // C would widen it.
            if module.type_of(argument) == Type::FLOAT {
                return Err(Reason::Passing("float".to_owned()));
            }
            if let Some(ty) = self.dialect.passed_struct(set, "byval") {
                self.dialect.struct_in_memory(ty, false)?;
            }
        }
        Ok(())
    }
}
