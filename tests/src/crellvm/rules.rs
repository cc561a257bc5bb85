//! The inference rules that our hints use.

use liftlab_ir::{BinaryOp, Flags, Int, IntPredicate, meaning};
use serde_json::Value as Json;

use super::syntax::{Expr, Invariant, SOURCE, TARGET, int_of_json, keyword, text, type_of_json};

/// A rule about one side: wherever all premises hold, so do the conclusions. Each pair is `a ≥ b`.
pub struct Inference {
    pub side: usize,
    pub premises: Vec<(Expr, Expr)>,
    pub conclusions: Vec<(Expr, Expr)>,
}

/// A rule whose premises fail does nothing.
pub fn apply(rule: &Json, state: &mut Invariant) {
    if rule[0] == "IntroGhost" {
        let (shared, ghost) = (Expr::of_json(&rule[1]["x"]), Expr::of_json(&rule[1]["g"]));
        if state.is_shared(&shared) && !shared.mentions(&|atom| *atom == ghost) {
            [SOURCE, TARGET]
                .into_iter()
                .for_each(|side| state.drop_facts(side, |expr| expr.mentions(&|atom| *atom == ghost)));
            state.maydiff.remove(&ghost);
            state.lessdef[SOURCE].insert((shared.clone(), ghost.clone()));
            state.lessdef[TARGET].insert((ghost, shared));
        }
    } else if let Some(inference) = inference(rule)
        && inference.premises.iter().all(|(a, b)| state.has(inference.side, a, b))
    {
        state.lessdef[inference.side].extend(inference.conclusions);
    }
}

/// `None` for `IntroGhost`, and if a rule's side condition fails.
pub fn inference(rule: &Json) -> Option<Inference> {
    let (name, side) = text(&rule[0]).strip_suffix("Tgt").map_or((text(&rule[0]), SOURCE), |name| (name, TARGET));
    let (fields, get) = (&rule[1], |key: &str| Expr::of_json(&rule[1][key]));
    let bop = || BinaryOp::from_keyword(&keyword(&fields["bop"])).filter(|op| op.is_commutative());
    let binary = |a, b| Some(Expr::Apply(format!("{} i{}", bop()?.keyword(), fields["sz"][1]), vec![a, b]));
    let (premises, conclusions) = match name {
        "IntroGhost" => return None,
        "Transitivity" => (vec![(get("e1"), get("e2")), (get("e2"), get("e3"))], vec![(get("e1"), get("e3"))]),
        "Substitute" => {
            let replaced = get("e").map(&|atom| if *atom == get("x") { get("y") } else { atom.clone() });
            (vec![(get("x"), get("y"))], vec![(get("e"), replaced)])
        }
        "BopCommutative" => {
            (vec![(get("e"), binary(get("x"), get("y"))?)], vec![(get("e"), binary(get("y"), get("x"))?)])
        }
        "BopAssociative" => {
            let width = fields["sz"][1].as_u64()? as u32;
            let number = |key: &str| Int::parse(width, text(&fields[key]["int_value"]), 10);
            meaning::binary(bop()?, Flags::empty(), &number("c1")?, &number("c2")?)
                .ok()
                .filter(|sum| Some(sum) == number("c3").as_ref())?;
            let with = |register: &str, constant: &str| binary(get(register), int_of_json(&fields[constant]));
            (vec![(get("y"), with("x", "c1")?), (get("z"), with("y", "c2")?)], vec![(get("z"), with("x", "c3")?)])
        }
        "IcmpSwapOperands" => {
            let predicate = IntPredicate::from_keyword(&keyword(&fields["predicate"]))?;
            let compare = |p: IntPredicate, a, b| {
                Expr::Apply(format!("icmp {} {}", p.keyword(), type_of_json(&fields["ty"])), vec![get(a), get(b)])
            };
            (vec![(get("e"), compare(predicate, "x", "y"))], vec![(get("e"), compare(predicate.swapped(), "y", "x"))])
        }
        "Gepzero" | "GepInboundsRemove" => {
            let Expr::Apply(head, operands) = get("gepinst") else { return None };
            let source_type = head.strip_prefix("gep ")?.split_once(' ')?.1;
            let all_zero =
                operands[1..].iter().all(|index| matches!(index, Expr::Constant(text) if text.ends_with(" 0")));
            match name {
                "Gepzero" if all_zero && operands[0] == get("vprime") => {
                    (vec![], vec![(get("gepinst"), get("vprime")), (get("vprime"), get("gepinst"))])
                }
                "Gepzero" => return None,
                _ => (vec![], vec![(get("gepinst"), Expr::Apply(format!("gep false {source_type}"), operands))]),
            }
        }
        other => panic!("the walk does not know the rule `{other}`"),
    };
    Some(Inference { side, premises, conclusions })
}
