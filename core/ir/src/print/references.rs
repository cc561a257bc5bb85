//! Finding the globals that an excerpt of a module needs.

use crate::{Attachments, ConstData, Global, Metadata, Module, Set, Value};

/// The roots with every global that they or the module's named metadata refer to, however indirectly, in order.
pub fn referenced_globals(module: &Module, roots: &[Global]) -> Vec<Global> {
    let attached = |list: Attachments| module.attachment_list(list).iter().map(|entry| Metadata::Node(entry.1));
    let named = module.preamble.named_metadata.values().flatten().map(|&node| Metadata::Node(node));
    let mut pending: Vec<Metadata> = roots.iter().map(|&root| Metadata::Value(root.into())).chain(named).collect();
    let mut seen = Set::default();
    while let Some(item) = pending.pop() {
        if !seen.insert(item) {
            continue;
        }
        match item {
            Metadata::Node(node) => pending.extend(&module.node(node).items),
            Metadata::Value(Value::Global(global)) => {
                let data = module.global(global);
                pending.extend(data.constants().map(Metadata::Value).chain(attached(data.attachments)));
                for inst in module.body(global) {
                    let may_refer = |operand: &Value| operand.is_constant() && module.as_bits(*operand).is_none();
                    for &constant in module.operands(inst).iter().filter(|operand| may_refer(operand)) {
                        pending.push(Metadata::Value(constant));
                    }
                    let attachments = module.insts[inst].definition.attachments;
                    if attachments != Attachments::NONE {
                        pending.extend(attached(attachments));
                    }
                }
            }
            Metadata::Value(Value::Const(constant)) => match module.constant(constant) {
                &ConstData::BlockAddress(global, _) | &ConstData::Wrapped(_, global) => {
                    pending.push(Metadata::Value(global.into()));
                }
                &ConstData::Metadata(inner) => pending.push(inner),
                other => pending.extend(other.parts().iter().copied().map(Metadata::Value)),
            },
            _ => {}
        }
    }
    module.globals().iter().copied().filter(|&global| seen.contains(&Metadata::Value(global.into()))).collect()
}
