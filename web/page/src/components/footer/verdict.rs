use std::rc::Rc;

use liftlab::protocol::{Counterexample, Judgement, Outline, Place, StepEntry, Verdict};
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
    let is_conditional = weakest.verdict == Verdict::Conditional;
    if is_conditional {
        // The whole step holds of this function only if the conditions of all its parts do.
        let mut conditions: Vec<String> = Vec::new();
        for (_, other) in all.iter().rev().filter(|(_, other)| other.name == weakest.name) {
            conditions.extend(Vec::from_iter(other.rests_on.iter().filter(|it| !conditions.contains(it)).cloned()));
        }
        judgement = Judgement::conditional(&weakest.name, conditions);
    }
    if outline.comparison.base.is_some() || outline.play.at.is_some() {
        judgement.summary += &format!(" This is about the step `{}`, not about the two sides shown here.", entry.title);
    }
    let is_of_another = outline.function.as_ref().is_some_and(|chosen| *chosen != weakest.name);
    if weakest.verdict != Verdict::Proved && !is_conditional {
        let folded = entry.parts.iter().find(|inner| inner.part == part).filter(|_| outline.place.part.is_none());
        subjects.extend(folded.map(|inner| inner.title.clone()));
        if all.len() > 1 {
            judgement.summary += &format!(" This is the weakest of the step's {} verdicts.", all.len());
        }
    }
    let is_one_of_many = outline.function.is_none() && weakest.verdict != Verdict::Proved;
    if (is_of_another || is_one_of_many) && !weakest.name.is_empty() {
        subjects.push(format!("@{}", weakest.name));
    }
    html! { <JudgementView {judgement} {subjects} place={place_of(entry, part)} /> }
}

/// Where a part is shown against what it was given.
pub fn place_of(entry: &StepEntry, part: usize) -> Place {
    Place { step: entry.step, part: entry.parts.iter().any(|inner| inner.part == part).then_some(part) }
}

#[derive(Properties, PartialEq)]
pub struct JudgementProps {
    pub judgement: Judgement,
    /// The pass or the function that it is on, where that is not plain.
    pub subjects: Vec<String>,
    /// The place in the trace that it is on, if any. A counterexample can be run there.
    pub place: Option<Place>,
}

#[component]
pub fn JudgementView(JudgementProps { judgement, subjects, place }: &JudgementProps) -> Html {
    let playground = use_playground();
    let run = judgement.counterexample.as_ref().zip(*place).map(|(found, place)| {
        let (function, input) = (judgement.name.clone(), found.run.clone());
        playground.callback(move |playground| playground.run_counterexample(place, &function, input.clone()))
    });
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
                if let Some(onclick) = run {
                    <button class="button small" {onclick}>
                        <Icon glyph={Glyph::Play} />{"Run the counterexample"}
                    </button>
                }
                if judgement.verdict == Verdict::Conditional {
                    <details class="conditions">
                        <summary>{"Given that…"}</summary>
                        <ul>
                            for condition in &judgement.rests_on {
                                <li><Prose text={condition.clone()} /></li>
                            }
                        </ul>
                    </details>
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
