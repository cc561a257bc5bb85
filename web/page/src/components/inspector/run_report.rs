use liftlab::protocol::{Answer, RunReport, Side};
use yew::prelude::*;

use crate::components::widgets::{Glyph, Icon, Prose};
use crate::experiment::Experiment;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub experiment: Experiment,
}

/// What the two sides did, side by side.
#[component]
pub fn RunTable(Props { experiment }: &Props) -> Html {
    if let Some(Answer::Problem(problem)) = experiment.after.as_deref().or(experiment.before.as_deref()) {
        return html! {
            <p class="remark declined" role="alert"><Icon glyph={Glyph::Warning} /><span><Prose text={problem.message.clone()} /></span></p>
        };
    }
    let Some(after) = experiment.report(Side::After) else { return Html::default() };
    let before = experiment.report(Side::Before);
    let reports: Vec<&RunReport> = before.into_iter().chain([after]).collect();
    let row = |label: &str, is_behaviour: bool, cell: &dyn Fn(&RunReport) -> String| {
        let cells: Vec<String> = reports.iter().map(|report| cell(report)).collect();
        let differs = is_behaviour && cells.iter().any(|cell| *cell != cells[0]);
        html! {
            if cells.iter().any(|cell| !cell.is_empty() && (is_behaviour || cell != "0")) {
                <tr class={classes!(differs.then_some("differing"))}>
                    <th scope="row">{label}{differs.then_some(" ≠")}</th>
                    for cell in cells {
                        <td class="code">{if cell.is_empty() { "none".to_owned() } else { cell }}</td>
                    }
                </tr>
            }
        }
    };
    let memory = |report: &RunReport| {
        report.memory.iter().map(|(name, change)| format!("{name}{change}")).collect::<Vec<_>>().join("\n")
    };
    let kinds = reports.iter().map(|report| &report.counts).find(|counts| !counts.is_empty());
    let count = |report: &RunReport, index: usize| {
        report.counts.get(index).map_or("?".to_owned(), |(_, count)| count.to_string())
    };
    html! {
        <>
            <table class="run-table" aria-label="Results">
                <thead>
                    <tr>
                        <td />
                        {before.map(|_| html! { <th scope="col" class="caption">{"Before"}</th> })}
                        <th scope="col" class="caption">{"After"}</th>
                    </tr>
                </thead>
                <tbody>
                    {row("result", true, &|report| report.ending.clone().unwrap_or_default())}
                    {row("output", true, &|report| report.output.clone())}
                    {row("calls made", true, &|report| report.calls.join("\n"))}
                    {row("memory", true, &memory)}
                    {row("instructions", false, &|report| report.steps.to_string())}
                    for (index, (kind, _)) in kinds.into_iter().flatten().enumerate() {
                        {row(kind, false, &|report| count(report, index))}
                    }
                </tbody>
            </table>
            if experiment.subjects().is_some_and(|subjects| subjects.before.is_none()) {
                <p class="dialog-hint">{"Before this step there is no function with these parameters to run."}</p>
            }
            if reports.iter().any(|report| report.choices > 0) {
                <p class="dialog-hint">{"Where undef, freeze or uninitialized memory left a choice, the run took zero."}</p>
            }
        </>
    }
}
