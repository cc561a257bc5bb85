use std::rc::Rc;

use liftlab::protocol::{Counterexample, Judgement, Outline, Verdict};
use yew::prelude::*;

use crate::components::widgets::{Glyph, Icon, Prose, VerdictBadge};
use crate::playground::use_playground;
use crate::verdicts::{Standing, Verdicts};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub outline: Rc<Outline>,
    pub verdicts: Rc<Verdicts>,
}

/// The weakest verdict within the step that is shown, in plain words.
#[component]
pub fn VerdictView(Props { outline, verdicts }: &Props) -> Html {
    let Some(entry) = outline.steps.iter().find(|entry| entry.step == outline.place.step) else {
        return Html::default();
    };
    let Some(all) = verdicts.on(entry, outline.place.part) else {
        return html! { <p class="remark verdict"><VerdictBadge standing={Some(Standing::Pending)} />{"Checking this step…"}</p> };
    };
    let Some(&(part, weakest)) = all.first() else { return Html::default() };
    let (mut subjects, mut judgement) = (Vec::new(), weakest.clone());
    if outline.comparison.base.is_some() || outline.play.at.is_some() {
        judgement.summary += &format!(" This is about the step `{}`, not about the two sides shown here.", entry.title);
    }
    if weakest.verdict != Verdict::Proved {
        let folded = entry.parts.iter().find(|inner| inner.part == part).filter(|_| outline.place.part.is_none());
        subjects.extend(folded.map(|inner| inner.title.clone()));
        if outline.function.is_none() && !weakest.name.is_empty() {
            subjects.push(format!("@{}", weakest.name));
        }
        if all.len() > 1 {
            judgement.summary += &format!(" This is the weakest of the step's {} verdicts.", all.len());
        }
    }
    html! { <JudgementView {judgement} {subjects} can_run={outline.function.is_some()} /> }
}

#[derive(Properties, PartialEq)]
pub struct JudgementProps {
    pub judgement: Judgement,
    /// The pass or the function that it is on, where that is not plain.
    pub subjects: Vec<String>,
    /// Whether it is on what the Run pane would run.
    pub can_run: bool,
}

#[component]
pub fn JudgementView(JudgementProps { judgement, subjects, can_run }: &JudgementProps) -> Html {
    let playground = use_playground();
    let run = judgement.counterexample.as_ref().filter(|_| *can_run).map(|found| found.run.clone());
    html! {
        <div class="remark verdict">
            <VerdictBadge standing={Some(Standing::Judged(judgement.verdict))} />
            <div class="verdict-text">
                <strong class="verdict-word">{format!("{}. ", judgement.verdict.word().replace('-', " "))}</strong>
                for subject in subjects {
                    <code class="remark-subject">{subject}</code>
                }
                <Prose text={judgement.summary.clone()} />
                if let Some(obstacle) = &judgement.obstacle {
                    {" "}<Prose text={obstacle.clone()} />
                }
                if let Some(input) = run {
                    <button class="button small" onclick={playground.callback(move |playground| playground.run_counterexample(input.clone()))}>
                        <Icon glyph={Glyph::Play} />{"Run the counterexample"}
                    </button>
                }
                {judgement.counterexample.as_ref().map(counterexample)}
            </div>
        </div>
    }
}

fn counterexample(found: &Counterexample) -> Html {
    html! {
        <dl class="counterexample">
            <dt>{"Input"}</dt>
            <dd>
                for line in &found.input {
                    <code>{line}</code>
                }
                if found.input.is_empty() {
                    {"any"}
                }
            </dd>
            <dt>{"Before"}</dt>
            <dd><code>{&found.source}</code></dd>
            <dt>{"After"}</dt>
            <dd><code>{&found.target}</code></dd>
        </dl>
    }
}
