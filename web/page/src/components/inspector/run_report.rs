use liftlab::protocol::{Agreement, Answer, Aspect, Difference, RunReport, Runs};
use yew::prelude::*;

use super::picture::PictureView;
use crate::components::widgets::{Glyph, Icon, Prose, Segments};
use crate::experiment::Experiment;
use crate::store::use_kept;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub experiment: Experiment,
}

/// What the two sides did, side by side. What is short comes first, so that the counts are in view.
#[component]
pub fn RunTable(Props { experiment }: &Props) -> Html {
    let colouring = use_kept::<usize>("colouring");
    if let Some(Answer::Problem(problem)) = experiment.answer.as_deref() {
        return html! {
            <p class="remark declined" role="alert"><Icon glyph={Glyph::Warning} /><span><Prose text={problem.message.clone()} /></span></p>
        };
    }
    let Some(runs) = experiment.runs() else { return Html::default() };
    let reports: Vec<&RunReport> = runs.before.iter().chain([&runs.after]).collect();
    let differences: &[Difference] = if let Some(Agreement::Differ(all)) = &runs.agreement { all } else { &[] };
    let cells = |cell: &dyn Fn(&RunReport) -> String| reports.iter().map(|report| cell(report)).collect::<Vec<_>>();
    // Where the sides differ, the row shows the place, which may lie past what a report has room for.
    let behaviour = |label: &str, aspect: Aspect, cell: &dyn Fn(&RunReport) -> String| match differences
        .iter()
        .find(|difference| difference.aspect == aspect)
    {
        Some(Difference { before, after, .. }) => {
            row(&format!("{label} ≠"), Some("differing"), vec![before.clone(), after.clone()])
        }
        None => row(label, None, cells(cell)),
    };
    let memory = |report: &RunReport| {
        report.memory.iter().map(|(name, change)| format!("{name}{change}")).collect::<Vec<_>>().join("\n")
    };
    let kinds = reports.iter().map(|report| &report.counts).find(|counts| !counts.is_empty());
    let count = |(index, (kind, _)): (usize, &(String, u64))| {
        let counts: Vec<Option<u64>> = reports.iter().map(|report| Some(report.counts.get(index)?.1)).collect();
        counts.iter().any(|&count| count != Some(0)).then(|| row_of_counts(kind, &counts))
    };
    let steps: Vec<Option<u64>> = reports.iter().map(|report| Some(report.steps)).collect();
    let effects = html! {
        <table class="run-table" aria-label="Effects">
            <tbody>
                {row("all registers returned", None, cells(&|report| report.all_results.clone().unwrap_or_default()))}
                {behaviour("output", Aspect::Output, &|report| report.output.clone())}
                {behaviour("calls made", Aspect::Calls, &|report| report.calls.join("\n"))}
                {behaviour("memory", Aspect::Memory, &memory)}
            </tbody>
        </table>
    };
    // If the sides differ, that matters more than what they cost.
    let (first, last) = if differences.is_empty() { (None, Some(effects)) } else { (Some(effects), None) };
    html! {
        <>
            <div class="run-counts">
                <p class="run-summary" role="status">{summary(runs)}</p>
                <table class="run-table" aria-label="Results">
                    <thead>
                        <tr>
                            <td />
                            {runs.before.as_ref().map(|_| html! { <th scope="col" class="caption">{"Before"}</th> })}
                            <th scope="col" class="caption">{"After"}</th>
                        </tr>
                    </thead>
                    <tbody>
                        {behaviour("result", Aspect::Result, &|report| report.ending.clone().unwrap_or_default())}
                        {row_of_counts("instructions", &steps)}
                        {for kinds.into_iter().flatten().enumerate().filter_map(count)}
                    </tbody>
                </table>
                {first}
                <p class="dialog-hint">{&runs.model}</p>
            </div>
            if let Some(answer) = experiment.answer.clone().filter(|_| !runs.pictures.is_empty()) {
                <PictureView {answer} index={*colouring}>
                    <Segments label="Colours" choices={&["Misses", "Time"][..]} chosen={*colouring}
                        onchange={colouring.choose(|colouring, index| *colouring = index)} />
                </PictureView>
            }
            {last}
            if !runs.sizes.is_empty() {
                <p class="dialog-hint">{sizes(runs)}</p>
            }
            if runs.input.script.is_none() && runs.input.script_after.is_none() && reports.iter().any(|it| it.choices > 0) {
                <p class="dialog-hint">{"Where undef, freeze or uninitialized memory left a choice, the run took zero."}</p>
            }
        </>
    }
}

/// The style sheet writes the change behind the last count.
fn row_of_counts(label: &str, counts: &[Option<u64>]) -> Html {
    let (class, change) = match *counts {
        [Some(before), Some(after)] if before > 0 && after != before => {
            let percent = (200 * after.abs_diff(before) / before).div_ceil(2);
            let (class, sign) = if after < before { ("fewer", '−') } else { ("more", '+') };
            (Some(class), (percent > 0).then(|| format!("{sign}{percent}%")))
        }
        _ => (None, None),
    };
    html! {
        <tr {class}>
            <th scope="row">{label}</th>
            for (index, count) in counts.iter().enumerate() {
                <td class="code" data-change={change.clone().filter(|_| index > 0)}>
                    {count.map_or("?".to_owned(), |count| count.to_string())}
                </td>
            }
        </tr>
    }
}

fn summary(runs: &Runs) -> &str {
    match &runs.agreement {
        None => "There is one run, since no function with these parameters comes before this step.",
        Some(Agreement::Same) => "On this input, the two sides agree.",
        Some(Agreement::Open(why)) => why,
        Some(_) => "On this input, the two sides differ.",
    }
}

fn sizes(runs: &Runs) -> String {
    let each: Vec<String> = runs.sizes.iter().map(|(name, size)| format!("{size} in {name}")).collect();
    format!("Elements, as far as the function reaches: {}.", each.join(", "))
}

fn row(label: &str, class: Option<&'static str>, cells: Vec<String>) -> Html {
    html! {
        if cells.iter().any(|cell| !cell.is_empty()) {
            <tr {class}>
                <th scope="row">{label}</th>
                for cell in cells {
                    <td class="code">{folded(cell)}</td>
                }
            </tr>
        }
    }
}

/// A long text shows its beginning, and the rest on request.
fn folded(text: String) -> Html {
    const SHOWN_BYTES: usize = 100;
    if text.len() <= 2 * SHOWN_BYTES {
        return html! { {if text.is_empty() { "none".to_owned() } else { text }} };
    }
    let cut = text.floor_char_boundary(SHOWN_BYTES);
    let (beginning, rest) = text.split_at(text[..cut].rfind([' ', '\n']).map_or(cut, |space| space + 1));
    html! { <>{beginning}<details class="rest"><summary class="link">{"more…"}</summary>{rest}</details></> }
}
