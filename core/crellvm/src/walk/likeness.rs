//! What must simply be the same on both sides: the graph, all that is outside the function's body, and all of an
//! instruction but its operands.

use liftlab_ir::annotations::{self, Meaning};
use liftlab_ir::{
    AttributeSet, AttributeValue, Block, Flags, Global, Inst, LineContent, Metadata, Module, Node, Numbering, Op,
    OrderedMap, Printer,
};

/// The function on each side, if the walk can go through the two in step.
pub(crate) fn comparable_functions(modules: [&Module; 2], name: &str) -> Result<[Global; 2], String> {
    let [Some(old), Some(new)] = modules.map(|module| module.find_global(name).filter(|&found| module.has_body(found)))
    else {
        return Err("the function is on one side only".into());
    };
    if graph(modules[0], old) != graph(modules[1], new) {
        return Err("the control-flow graph changes".into());
    }
    if surroundings_differ(modules, [old, new]) {
        return Err("something outside the function's body changes".into());
    }
    if let Some(attribute) = float_mode(modules[0], old) {
        return Err(format!("the walk does not know what `{attribute}` does to floats"));
    }
    for (module, function) in [(modules[0], old), (modules[1], new)] {
        for inst in module.body(function) {
            let op = module.op(inst);
            let is_plain_exit = matches!(op, Op::Br | Op::CondBr | Op::Switch | Op::Ret | Op::Unreachable);
            if (op.is_terminator() && !is_plain_exit) || op.is_pad() {
                return Err(format!("the walk does not know `{}`", op.keyword()));
            }
            let on_phi = module.attachments(inst).first().filter(|_| op == Op::Phi);
            let on_phi = on_phi.map(|&(kind, _)| format!("!{}", module.text(kind)));
            if let Some(kind) = on_phi.or_else(|| pinned_metadata(module, inst)) {
                return Err(format!("the walk does not know what `{kind}` means on `{}`", op.keyword()));
            }
        }
    }
    Ok([old, new])
}

/// Each block's name, the kind of its terminator, and its successors.
fn graph(module: &Module, function: Global) -> Vec<(&'static str, Vec<String>)> {
    let names =
        |block: Block| [block].into_iter().chain(module.successors(block)).map(|block| module.show(block)).collect();
    module.blocks(function).map(|block| (module.op(module.terminator(block)).keyword(), names(block))).collect()
}

/// Whether the modules differ in anything but the instructions of the function.
fn surroundings_differ(modules: [&Module; 2], functions: [Global; 2]) -> bool {
    let (old_lines, old_nodes) = surroundings(modules[0], functions[0]);
    let (new_lines, new_nodes) = surroundings(modules[1], functions[1]);
    // A node of metadata goes with the last instruction that has it.
    old_lines != new_lines
        || new_nodes.iter().any(|(number, node)| old_nodes.get(number).is_some_and(|old| old != node))
}

/// The module's other lines, and apart from them the text of each numbered node.
fn surroundings(module: &Module, function: Global) -> (Vec<String>, OrderedMap<String, String>) {
    let listing = Printer::new(module, Numbering::Stable).with_tokens().module();
    let mut lines = Vec::new();
    let mut nodes = OrderedMap::default();
    let mut is_in_body = false;
    for line in &listing.lines {
        let text = &listing.text[line.range.clone()];
        is_in_body &= line.subject != LineContent::End(function);
        match text.strip_prefix('!').and_then(|rest| rest.split_once(" = ")) {
            _ if is_in_body || text.is_empty() || text.starts_with("source_filename") => {}
            Some((number, node)) if number.parse::<u32>().is_ok() => {
                drop(nodes.insert(number.to_owned(), node.to_owned()))
            }
            _ => lines.push(text.to_owned()),
        }
        is_in_body |= line.subject == LineContent::Global(function);
    }
    (lines, nodes)
}

/// An attribute of the function that changes what its float operations mean, which the walk does not follow.
fn float_mode(module: &Module, function: Global) -> Option<String> {
    let keys = module.function_attributes(function).iter().map(|attribute| attribute.key(module));
    let mode = keys.into_iter().find(|key| key == "strictfp" || key.starts_with("\"denormal-fp-math"));
    let licence =
        annotations::LICENCES.iter().find(|(name, _)| module.quoted_attribute(function, name) == Some("true"));
    mode.map(|key| key.into_owned()).or(licence.map(|(name, _)| format!("\"{name}\"")))
}

/// Whether the target's instruction does what the source's does, given operands that match. It may promise less.
pub(crate) fn same_operation(source: &Module, old: Inst, target: &Module, new: Inst) -> bool {
    let may_be_dropped = Flags::POISONING | Flags::FAST;
    let (old_flags, new_flags) = (source.flags(old), target.flags(new));
    old_flags.contains(new_flags)
        && may_be_dropped.contains(old_flags - new_flags)
        && shape(source, old) == shape(target, new)
        && metadata_allows(&metadata(source, old), &metadata(target, new))
}

/// All of an instruction but its operands, flags and metadata. It has no handle, since each module has its own.
fn shape(module: &Module, inst: Inst) -> String {
    let op = module.op(inst);
    let detail = match (op, module.as_call(inst)) {
        (_, Some(call)) => {
            let all = &call.site.attributes;
            let sets = all.params.iter().chain([&all.result, &all.function]);
            let sets = Vec::from_iter(sets.map(|&set| attributes(module, set)));
            let bundles = Vec::from_iter(call.site.bundles.iter().map(|&(tag, count)| (module.bytes(tag), count)));
            let convention = call.site.convention.map(|word| module.text(word));
            format!("{} {convention:?} {sets:?} {bundles:?}", module.show_type(call.site.signature))
        }
        (Op::Gep(ty), _) => module.show_type(ty),
        (Op::Alloca { allocated, align }, _) => format!("{} {align:?}", module.show_type(allocated)),
        (
            Op::Load(access)
            | Op::Store(access)
            | Op::Fence(access)
            | Op::AtomicRmw(_, access)
            | Op::CmpXchg(access, _),
            _,
        ) => {
            format!("{op:?} {:?}", access.scope.map(|scope| module.bytes(scope)))
        }
        _ => format!("{op:?}"),
    };
    let types = module.operands(inst).iter().map(|&operand| module.type_of(operand)).chain([module.type_of(inst)]);
    format!("{} {detail} {:?}", op.keyword(), Vec::from_iter(types.map(|ty| module.show_type(ty))))
}

fn attributes(module: &Module, set: AttributeSet) -> Vec<String> {
    let mut texts = Vec::new();
    for attribute in module.attributes(set) {
        texts.push(match attribute.value {
            AttributeValue::Type(ty) => format!("{}({})", attribute.name, module.show_type(ty)),
            AttributeValue::Quoted { key, value } => {
                format!("{:?}={:?}", module.bytes(key), value.map(|value| module.bytes(value)))
            }
            _ => format!("{attribute:?}"),
        });
    }
    texts
}

/// The kinds and nodes of an instruction's metadata, but for what only advises a compiler.
fn metadata(module: &Module, inst: Inst) -> Vec<(String, String)> {
    let all = module
        .attachments(inst)
        .iter()
        .map(|&(kind, node)| (format!("!{}", module.text(kind)), node_text(module, node)));
    all.filter(|(kind, _)| annotations::treatment(kind).meaning != Meaning::Inert).collect()
}

/// A numbered node is the same in both modules, or their surroundings would differ.
fn node_text(module: &Module, node: Node) -> String {
    let data = module.node(node);
    if let Some(number) = data.number {
        return format!("!{number}");
    }
    let item = |item: &Metadata| match *item {
        Metadata::Null => "null".to_owned(),
        Metadata::Text(text) => format!("{:?}", module.bytes(text)),
        Metadata::Node(inner) => node_text(module, inner),
        Metadata::Value(value) => format!("{} {}", module.show_type(module.type_of(value)), module.show(value)),
    };
    format!("{} {:?}", data.distinct, Vec::from_iter(data.items.iter().map(item)))
}

/// The target gains none, and loses only promises. A list of loop properties may hold more than promises.
fn metadata_allows(old: &[(String, String)], new: &[(String, String)]) -> bool {
    let is_promise = |kind: &str| {
        kind != "!llvm.loop" && matches!(annotations::treatment(kind).meaning, Meaning::Promise | Meaning::Modelled)
    };
    new.iter().all(|entry| old.contains(entry)) && old.iter().all(|entry| new.contains(entry) || is_promise(&entry.0))
}

/// Whether its metadata may give an instruction another value than its operation has. To break a promise about aliasing
/// is undefined instead, and so is to load poison under `!noundef`.
pub(super) fn may_be_poisoned_by_metadata(module: &Module, inst: Inst) -> bool {
    let is_load = matches!(module.op(inst), Op::Load(_));
    let is_checked = module.attachment(inst, "noundef").is_some();
    metadata(module, inst).iter().any(|(kind, _)| match kind.as_str() {
        "!tbaa" | "!alias.scope" | "!noalias" | "!noundef" => !is_load,
        "!range" | "!nonnull" | "!align" | "!nofpclass" => !(is_load && is_checked),
        _ => true,
    })
}

/// A kind of metadata that an instruction may not lose. The walk would let the target leave out the instruction.
fn pinned_metadata(module: &Module, inst: Inst) -> Option<String> {
    let mut kinds = metadata(module, inst).into_iter().map(|(kind, _)| kind);
    kinds.find(|kind| !matches!(annotations::treatment(kind).meaning, Meaning::Promise | Meaning::Modelled))
}
