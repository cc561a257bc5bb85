//! Peephole rewriting: applies small named rules to each instruction until none applies.
//!
//! ```text
//! %a = add i32 %x, 3             %b = add i32 %x, 7
//! %b = add i32 %a, 4      →      %c = shl i32 %b, 3
//! %c = mul i32 %b, 8
//! ```
//!
//! A rule is legal if its result refines the old one: it is the same, or the old one was poison.
//!
//! Most rules are patterns, in the table of [`algebra`]. Those about memory, phis and branches are functions, in
//! [`structure`]. Every rule makes the code smaller or brings it closer to one canonical form, so rewriting ends. The
//! control-flow graph stays as it is.

mod algebra;
mod instances;
mod matching;
mod pattern;
mod structure;

use std::sync::OnceLock;

use liftlab_ir::{DomTree, Editor, Inst, Map, OrderedMap, Value};

use self::pattern::Rewrite;
use crate::rewrite::is_dead;
use crate::{Context, Refusal};

/// A change can enable a rule further off than its neighbours, so the whole function is swept again this often at most.
const SWEEPS: usize = 8;

/// One rule of `instcombine`.
pub struct Rule {
    pub name: &'static str,
    action: Action,
}

enum Action {
    /// `pattern => replacement`, perhaps with `if condition`.
    Pattern(&'static str),
    /// A function of [`structure`].
    Function { example: &'static str },
}

/// Every rule, in the order in which they are tried.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    structure::RULES.iter().chain(algebra::RULES)
}

impl Rule {
    /// Small modules with a function `@f`, in each of which this rule is the first that applies.
    pub fn examples(&self) -> Vec<String> {
        let candidates = match self.action {
            Action::Pattern(text) => instances::of(&Rewrite::parse(text)),
            Action::Function { example } => vec![example.to_owned()],
        };
        candidates.into_iter().filter(|text| first_rule_in(text) == Some(self.name)).collect()
    }
}

fn first_rule_in(text: &str) -> Option<&'static str> {
    let mut edit = Editor::new(liftlab_ir::read(text).ok()?.module);
    let body: Vec<Inst> = edit.body(edit.find_global("f")?).collect();
    body.into_iter().rev().find_map(|inst| Some(apply_first_rule(&mut edit, inst)?.0))
}

/// The pattern rules, by the opcode at their root.
fn patterns() -> &'static Map<&'static str, Vec<(&'static str, Rewrite)>> {
    static PARSED: OnceLock<Map<&'static str, Vec<(&'static str, Rewrite)>>> = OnceLock::new();
    PARSED.get_or_init(|| {
        let mut by_opcode: Map<_, Vec<_>> = Map::default();
        for rule in algebra::RULES {
            if let Action::Pattern(text) = rule.action {
                let rewrite = Rewrite::parse(text);
                by_opcode.entry(rewrite.opcode()).or_default().push((rule.name, rewrite));
            }
        }
        by_opcode
    })
}

fn apply_first_rule(edit: &mut Editor, inst: Inst) -> Option<(&'static str, Value)> {
    if let Some(applied) = structure::apply_first(edit, inst) {
        return Some(applied);
    }
    edit.width_of(inst).filter(|_| edit.op(inst).is_pure())?;
    let (candidates, outline) = (patterns().get(edit.op(inst).keyword())?, matching::Outline::of(edit, inst)?);
    let mut candidates = candidates.iter().filter(|(_, rewrite)| outline.may_match(&rewrite.pattern));
    candidates.find_map(|(name, rewrite)| Some((*name, matching::apply(edit, rewrite, inst)?)))
}

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let dominators = DomTree::new(cx.edit, cx.function);
    let mut applied: OrderedMap<&str, usize> = OrderedMap::default();
    for _ in 0..SWEEPS {
        let before: usize = applied.values().sum();
        sweep(cx.edit, &dominators, &mut applied);
        if applied.values().sum::<usize>() == before {
            break;
        }
    }
    let uses =
        applied.iter().map(|(name, &count)| if count == 1 { (*name).to_owned() } else { format!("{name} ×{count}") });
    if !applied.is_empty() {
        cx.applied(None, format!("applied {}", uses.collect::<Vec<_>>().join(", ")));
    }
    Ok(())
}

fn sweep(edit: &mut Editor, dominators: &DomTree, applied: &mut OrderedMap<&str, usize>) {
    let mut pending: Vec<Inst> = Vec::with_capacity(8 * dominators.reverse_postorder().len());
    dominators.reverse_postorder().iter().for_each(|&block| pending.extend(edit.insts(block)));
    pending.reverse();
    let mut operands = Vec::new();
    while let Some(inst) = pending.pop() {
        // In code that is never reached an instruction may use itself, which no rule expects.
        if !edit.is_live(inst) || !dominators.is_reachable(edit.block_of(inst)) {
            continue;
        }
        operands.clear();
        operands.extend(edit.operands(inst).iter().filter_map(|operand| operand.as_inst()));
        if is_dead(edit, inst) {
            edit.erase(inst);
            pending.extend(&operands);
            continue;
        }
        let (checkpoint, previous) = (edit.save(), edit.previous_inst(inst));
        let Some((rule, value)) = apply_first_rule(edit, inst) else {
            edit.accept(checkpoint);
            continue;
        };
        *applied.entry(rule).or_default() += 1;
        if edit.is_live(inst) {
            pending.extend(edit.users(inst).chain([inst]));
            let made: Vec<Inst> = std::iter::successors(edit.previous_inst(inst), |&inst| edit.previous_inst(inst))
                .take_while(|&earlier| Some(earlier) != previous)
                .collect();
            if value != inst.into() {
                let name = edit.name_text(inst).to_owned();
                edit.replace(inst, value);
                if !name.is_empty() && made.first().copied() == value.as_inst() && !made.is_empty() {
                    edit.set_name(value, &name);
                }
            }
            pending.extend(made);
        }
        pending.extend(&operands);
        edit.accept_as(checkpoint, rule);
    }
}
