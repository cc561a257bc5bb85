//! How a proof went, in lines to read.

use liftlab_check::{CutReport, Dropped, Explanation, Reason};

pub(crate) fn lines(explanation: &Explanation) -> Vec<String> {
    let sentence = match explanation {
        Explanation::Nothing => "No simulation was run to its end.",
        Explanation::Shape => "The two differ only in phis that copy one value, and in blocks that pass control on.",
        Explanation::Unrolling => "Every run ends within a few trips, so both sides were written out in full.",
        Explanation::Simulation(cuts) if cuts.is_empty() => {
            "The target has no loop, so there is no cut: both sides run from their entries to their ends."
        }
        Explanation::Simulation(cuts) => return cuts.iter().flat_map(of_cut).collect(),
        Explanation::Reordering(claims) => {
            let heading = "The same instructions run in another order, and no dependence is reversed:".to_owned();
            return [heading].into_iter().chain(claims.iter().map(|claim| format!("  {claim}"))).collect();
        }
        Explanation::Stages(stages) if stages.len() == 1 => return lines(&stages[0]),
        Explanation::Stages(stages) => return stages.iter().zip(1..).flat_map(of_stage).collect(),
    };
    vec![sentence.to_owned()]
}

fn of_stage((stage, number): (&Explanation, usize)) -> Vec<String> {
    [format!("Stage {number}:")].into_iter().chain(lines(stage).iter().map(|line| format!("  {line}"))).collect()
}

fn of_cut(cut: &CutReport) -> Vec<String> {
    let mut heading = format!("Cut at {}, against the source's {}", cut.target, cut.source);
    if cut.source_trips != 1 {
        heading += &format!(", which makes {} trips for each", cut.source_trips);
    }
    if !cut.is_reached {
        return vec![heading + ": the two sides never stop here together."];
    }
    let mut lines = vec![heading + ":"];
    lines.extend(cut.kept.iter().map(|fact| format!("  kept     {}", fact.show(&str::to_owned))));
    lines.extend(cut.same_allocas.iter().map(|alloca| format!("  kept     {}", same_contents(alloca))));
    for (dropped, reason) in &cut.dropped {
        let candidate = match dropped {
            Dropped::Fact(fact) => fact.show(&str::to_owned),
            Dropped::Alloca(alloca) => same_contents(alloca),
            Dropped::CountRegister => "the count register is the same".to_owned(),
        };
        let why = match reason {
            Reason::Unresolved => "it has a name or an operator that is not known".to_owned(),
            Reason::Unavailable => "it has a value that is not yet defined here".to_owned(),
            Reason::NotFromEntry => "not proved on arrival from the entry".to_owned(),
            Reason::NotFromCut(block) if *block == cut.target => "not proved after another trip".to_owned(),
            Reason::NotFromCut(block) => format!("not proved on arrival from {block}"),
        };
        lines.push(format!("  dropped  {candidate}: {why}"));
    }
    lines
}

fn same_contents(alloca: &str) -> String {
    format!("{alloca} has the same contents")
}
