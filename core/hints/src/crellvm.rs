//! Writing a step as a Crellvm hint.

use liftlab_ir::{Block, Global, Inst, Module, Op};
use serde_json::{Value as Json, json};

use crate::{Certificate, name_of};

/// The version of the `liftlab` field.
const EXTENSION_VERSION: u32 = 1;

/// The hint for one function of a step, as JSON text.
///
/// The modules are the hint's own source and target files, read back, so that every value has a name. `function` is
/// spelt as they spell it, with its `@`, and `opt_name` begins with the name of the pass.
pub fn write_hint(
    source: &Module,
    target: &Module,
    function: &str,
    opt_name: &str,
    certificate: &Certificate,
) -> String {
    let outline = match (source.find_global(function), target.find_global(function)) {
        (Some(old), Some(new)) => outline((source, old), (target, new)),
        _ => Outline::admitted("the function is on one side only"),
    };
    let location = json!({"file_name": "", "line_number": 0});
    let hint = json!({
        "module_id": "liftlab",
        "function_id": function,
        "opt_name": opt_name,
        "description": outline.obstacle.unwrap_or_default(),
        "return_code": if outline.obstacle.is_some() { "ADMITTED" } else { "ACTUAL" },
        "auto_option": "AUTO_DEFAULT",
        "postprop_option": {"opt": "POSTPROP_NONE", "itrnum": 0},
        "nop_positions": outline.nops,
        "commands": outline.commands.into_iter().map(|command| json!([command, location])).collect::<Vec<_>>(),
        "liftlab": {"version": EXTENSION_VERSION, "status": "certified", "certificate": certificate},
    });
    format!("{hint:#}\n")
}

#[derive(Default)]
struct Outline {
    nops: Vec<Json>,
    commands: Vec<Json>,
    /// Why Crellvm's walk cannot follow the step.
    obstacle: Option<&'static str>,
}

impl Outline {
    fn admitted(obstacle: &'static str) -> Self {
        Self { obstacle: Some(obstacle), ..Self::default() }
    }

    fn may_differ(&mut self, module: &Module, inst: Inst) {
        for tag in ["Physical", "Previous"].into_iter().filter(|_| module.name(inst).is_some()) {
            let fact = json!(["Maydiff", {"name": name_of(module, inst), "tag": tag}]);
            self.commands.push(json!(["Propagate", {"propagate": fact, "propagate_range": "Global"}]));
        }
    }
}

fn outline((source, old): (&Module, Global), (target, new): (&Module, Global)) -> Outline {
    let graph = |module: &Module, function| -> Vec<Vec<String>> {
        let edges =
            |block: Block| [block].into_iter().chain(module.successors(block)).map(|b| name_of(module, b)).collect();
        module.blocks(function).map(edges).collect()
    };
    if graph(source, old) != graph(target, new) {
        return Outline::admitted("the control-flow graph changes");
    }
    let mut outline = Outline::default();
    for (before, after) in source.blocks(old).zip(target.blocks(new)) {
        let mut kept = target.insts(after).map(|inst| target.show_inst(inst)).peekable();
        let phis = source.phis(before).count();
        for (index, inst) in source.insts(before).enumerate() {
            if kept.next_if_eq(&source.show_inst(inst)).is_some() {
                continue;
            }
            outline.may_differ(source, inst);
            if !(source.op(inst).is_pure() || matches!(source.op(inst), Op::Phi | Op::Load(_))) {
                outline.obstacle = Some("the step does more than delete computations");
            }
            let position = match index.checked_sub(phis) {
                None => continue,
                Some(0) => json!(["Phinode", {"prev_block_name": ""}]),
                Some(slot) => json!(["Command", {"index": slot - 1, "register_name": ""}]),
            };
            outline
                .nops
                .push(json!({"scope": "Target", "block_name": name_of(source, before)[1..], "instr_index": position}));
        }
        if kept.next().is_some() {
            outline.obstacle = Some("the step does more than delete computations");
        }
    }
    outline
}
