//! Finding the globals that an excerpt of a module needs.

use std::collections::VecDeque;

use crate::{Attachments, ConstData, Global, GlobalKind, Metadata, Module, Set, Value};

/// The roots with every global that they or the module's named metadata refer to, however indirectly, in order.
pub fn referenced_globals(module: &Module, roots: &[Global]) -> Vec<Global> {
    Reach::new(module, roots, |_, _| true).globals
}

/// The same, where some functions are only declared, and so refer to nothing.
pub struct Reach {
    pub globals: Vec<Global>,
    /// Those of them whose bodies are left out.
    pub declared: Set<Global>,
}

impl Reach {
    /// `keeps_body` is asked once about each defined function, with how many bodies lie on a way from a root to it.
    /// It is overruled where a module would be invalid without the body.
    pub fn new(module: &Module, roots: &[Global], mut keeps_body: impl FnMut(Global, usize) -> bool) -> Reach {
        let named = module.preamble.named_metadata.values().flatten().map(|&node| Metadata::Node(node));
        let starts = roots.iter().map(|&root| Metadata::Value(root.into())).chain(named);
        let mut pending: VecDeque<(Metadata, usize)> = starts.map(|start| (start, 0)).collect();
        let mut seen = Set::default();
        let mut declared = Set::default();
        let mut needed = Set::default();
        while let Some((item, depth)) = pending.pop_front() {
            if !seen.insert(item) {
                continue;
            }
            let mut depth_of_parts = depth;
            if let Metadata::Value(Value::Global(function)) = item
                && module.has_body(function)
            {
                if !needed.contains(&function) && !keeps_body(function, depth) {
                    declared.insert(function);
                    continue;
                }
                depth_of_parts += 1;
            }
            if let Some(function) = body_needed_by(module, item) {
                needed.insert(function);
                if declared.remove(&function) {
                    seen.remove(&Metadata::Value(function.into()));
                }
            }
            each_part(module, item, |part| pending.push_back((part, depth_of_parts)));
        }
        let is_seen = |&global: &Global| seen.contains(&Metadata::Value(global.into()));
        Reach { globals: module.globals().iter().copied().filter(is_seen).collect(), declared }
    }
}

/// An alias, a resolver and the address of a block must each be of a definition.
fn body_needed_by(module: &Module, item: Metadata) -> Option<Global> {
    match item {
        Metadata::Value(Value::Global(global)) => match module.global(global).kind {
            GlobalKind::Alias(mut target) | GlobalKind::IFunc(mut target) => {
                while let Some((_, _, &[base, ..])) = module.as_operation(target) {
                    target = base;
                }
                target.as_global()
            }
            _ => None,
        },
        Metadata::Value(Value::Const(constant)) => match *module.constant(constant) {
            ConstData::BlockAddress(function, _) => Some(function),
            _ => None,
        },
        _ => None,
    }
}

/// Visits what something refers to directly.
fn each_part(module: &Module, item: Metadata, mut visit: impl FnMut(Metadata)) {
    let attached = |list: Attachments| module.attachment_list(list).iter().map(|entry| Metadata::Node(entry.1));
    match item {
        Metadata::Node(node) => module.node(node).items.iter().copied().for_each(visit),
        Metadata::Value(Value::Global(global)) => {
            let data = module.global(global);
            data.constants().map(Metadata::Value).chain(attached(data.attachments)).for_each(&mut visit);
            for inst in module.body(global) {
                let may_refer = |operand: &Value| operand.is_constant() && module.as_bits(*operand).is_none();
                for &constant in module.operands(inst).iter().filter(|operand| may_refer(operand)) {
                    visit(Metadata::Value(constant));
                }
                let attachments = module.insts[inst].definition.attachments;
                if attachments != Attachments::NONE {
                    attached(attachments).for_each(&mut visit);
                }
            }
        }
        Metadata::Value(Value::Const(constant)) => match module.constant(constant) {
            &ConstData::BlockAddress(global, _) | &ConstData::Wrapped(_, global) => {
                visit(Metadata::Value(global.into()))
            }
            &ConstData::Metadata(inner) => visit(inner),
            other => other.parts().iter().copied().map(Metadata::Value).for_each(visit),
        },
        _ => {}
    }
}
