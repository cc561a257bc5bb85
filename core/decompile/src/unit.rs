//! What the functions of one file agree on: the types of functions, of global variables, and of fields.

use std::rc::Rc;

use liftlab_ir::{ConstData, Global, GlobalKind, Linkage, Map, Module, Op, Set, THROUGH, Type, Value};

use crate::dialect::Dialect;
use crate::graph::{Graph, Kind, NodeId, Shape, Sort};
use crate::refusal::{Reason, Result};
use crate::syntax::{CType, Expr, Form, Signature};
use crate::variables::{Shared, Typing};

/// A function that is ready to be translated.
pub(crate) struct Prepared<'m> {
    pub graph: Graph<'m>,
    pub shape: Shape,
    pub typing: Typing,
}

pub(crate) struct Unit<'m> {
    pub module: &'m Module,
    pub dialect: Dialect<'m>,
    /// The functions that are defined and called under a name which compilers take for the C library's.
    pub impostors: Set<Global>,
    signatures: Map<Global, Rc<Signature>>,
    votes: Map<Shared, i32>,
    field_names: Map<(Type, u32), &'m str>,
}

impl<'m> Unit<'m> {
    pub fn new(module: &'m Module) -> Self {
        let dialect = Dialect::new(module);
        let is_called = |function: Global| {
            let mut insts = module.functions().flat_map(|caller| module.body(caller));
            insts.any(|inst| module.as_call(inst).is_some_and(|call| call.function() == Some(function)))
        };
        let is_impostor = |&function: &Global| {
            module.has_body(function) && crate::names::is_built_in(module.name_text(function)) && is_called(function)
        };
        let impostors = module.functions().filter(is_impostor).collect();
        Unit {
            module,
            dialect,
            impostors,
            signatures: Map::default(),
            votes: Map::default(),
            field_names: Map::default(),
        }
    }

    /// All functions are prepared before any is translated, since each has a say in the types that the others see.
    pub fn prepare(&mut self, function: Global) -> Result<Prepared<'m>> {
        let keeps_registers =
            self.module.args(function).iter().any(|&arg| self.module.name_text(arg).ends_with(THROUGH));
        if keeps_registers && self.signature(function).is_err() {
            return Err(Reason::Registers);
        }
        let mut graph = crate::import::import(&self.dialect, function)?;
        crate::simplify::simplify(&mut graph);
        let shape = graph.shape();
        let typing = Typing::new(&graph, &shape, &self.dialect);
        typing.share_votes(&graph, &self.dialect, &mut self.votes);
        let signature = self.infer_signature(&graph, &typing)?;
        self.signatures.insert(function, Rc::new(signature));
        self.learn_field_names(function);
        Ok(Prepared { graph, shape, typing })
    }

    /// How a narrow integer is extended is part of the convention. Any other sign, and a pointer's target, is free.
    fn infer_signature(&self, graph: &Graph, typing: &Typing) -> Result<Signature> {
        let module = self.module;
        let mut signature = (*self.signature(graph.function)?).clone();
        let is_main = module.name_text(graph.function) == "main";
        let is_free = |ty: &CType| match ty {
            CType::Int(integer) => !is_main && (integer.bits >= 64 || (integer.bits == 32 && !self.extends_words())),
            _ => ty.pointee().is_some(),
        };
        for (ty, &parameter) in signature.parameters.iter_mut().zip(&graph.parameters) {
            if is_main && ty.pointee().is_some() {
                *ty = CType::CHAR.pointer().pointer();
            } else if is_free(ty) {
                *ty = typing.variable_type(parameter, self.sort_of_variable(graph, parameter));
            }
        }
        if is_free(&signature.result) {
            signature.result = signature.result.with_sign(typing.is_result_signed());
        }
        Ok(signature)
    }

    /// Whether the convention extends 32 bits to a register by their type's sign. RISC-V and MIPS always copy the sign.
    fn extends_words(&self) -> bool {
        self.module
            .triple()
            .is_some_and(|triple| ["powerpc64", "s390x", "sparcv9"].iter().any(|start| triple.starts_with(start)))
    }

    pub fn sort_of_variable(&self, graph: &Graph, node: NodeId) -> Sort {
        match graph[node].kind {
            Kind::Local { ty, is_plain: true, .. } => self.dialect.sort(ty).expect("a plain local is a scalar"),
            _ => graph[node].sort,
        }
    }

    /// Compilers call the address of a field after the field, with a number if that name is taken.
    fn learn_field_names(&mut self, function: Global) {
        let module = self.module;
        for inst in module.body(function) {
            let (Op::Gep(ty), &[_, first, second]) = (module.op(inst), module.operands(inst)) else { continue };
            let is_first_zero = module.as_int(first).is_some_and(|first| first.is_zero());
            let name = module.name_text(inst);
            if let Some(index) = module.as_int(second).and_then(|index| index.to_u64())
                && is_first_zero
                && module.types.fields(ty).is_some()
                && crate::names::is_identifier(name)
                && crate::names::stem(name) != "arrayidx"
            {
                let known = self.field_names.entry((ty, index as u32)).or_insert(name);
                if name.len() < known.len() {
                    *known = name;
                }
            }
        }
    }

    pub fn field_name(&self, ty: Type, index: u32) -> Option<&'m str> {
        self.field_names.get(&(ty, index)).copied()
    }

    pub fn field_type(&self, ty: Type, index: u32) -> CType {
        let field = self.module.types.member(ty, index.into()).expect("the struct has the field");
        self.dialect.object_type(field, self.is_signed(Shared::Field(ty, index))).expect("the struct is plain")
    }

    fn is_signed(&self, shared: Shared) -> bool {
        self.votes.get(&shared).is_none_or(|&votes| votes >= 0)
    }

    pub fn signature(&self, function: Global) -> Result<Rc<Signature>> {
        if let Some(known) = self.signatures.get(&function) {
            return Ok(known.clone());
        }
        let data = self.module.global(function);
        let attributes = &self.module.function(function).attributes;
        Ok(Rc::new(self.dialect.signature(data.ty, attributes, data.linkage.is_local())?))
    }

    /// What C has no type for is declared as bytes, or as a function without parameters. Its address is the same.
    pub fn global_type(&self, global: Global) -> CType {
        let data = self.module.global(global);
        let nothing =
            || Signature { result: CType::Void, parameters: Vec::new(), is_variadic: false, returns_in_memory: false };
        match data.kind {
            GlobalKind::Function(_) => CType::Function(self.signature(global).unwrap_or_else(|_| Rc::new(nothing()))),
            _ if self.module.types.signature(data.ty).is_some() => CType::Function(Rc::new(nothing())),
            _ => {
                let bytes = || CType::CHAR.array(self.module.types.alloc_size(data.ty));
                self.dialect.object_type(data.ty, self.is_signed(Shared::Global(global))).unwrap_or_else(bytes)
            }
        }
    }

    pub fn address_of(&self, global: Global) -> Expr {
        Expr::new(Form::Global(global), Vec::new(), self.global_type(global)).address()
    }

    /// A global as the string that it was in the source, if it can have been one.
    pub fn as_string(&self, global: Global) -> Option<Expr> {
        let data = self.module.global(global);
        let Value::Const(contents) = data.constant_contents()? else { return None };
        let ConstData::Bytes(bytes) = self.module.constant(contents) else { return None };
        let (&0, text) = bytes.split_last()? else { return None };
        let is_anonymous = data.linkage == Linkage::Private && data.unnamed_addr == Some("unnamed_addr");
        let is_plain = data.properties.is_empty() && data.align.is_none_or(|align| align.bytes() == 1);
        // Elsewhere `char` is not the `signed char` that we take it for.
        let target = if self.dialect.is_char_signed { CType::CHAR } else { CType::Void };
        (is_anonymous && is_plain && !text.contains(&0))
            .then(|| Expr::new(Form::String(text.to_vec()), Vec::new(), target.pointer()))
    }
}
