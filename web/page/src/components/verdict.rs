use std::rc::Rc;

use liftlab::protocol::{Counterexample, Judgement, Outline, Verdict};
use yew::prelude::*;

use super::prose::Prose;
use super::verdict_badge::VerdictBadge;
use crate::verdicts::{Standing, Verdicts};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub outline: Rc<Outline>,
    pub verdicts: Rc<Verdicts>,
}

/// The weakest verdict within the step that is shown, in plain words.
#[component]
pub fn VerdictView(props: &Props) -> Html {
    let Props { outline, verdicts } = props;
    let Some(entry) = outline.steps.iter().find(|entry| entry.step == outline.place.step) else {
        return Html::default();
    };
    let Some(all) = verdicts.on(entry, outline.place.part) else {
        return line(Standing::Pending, html! { {"Checking this step…"} });
    };
    let Some(&(part, weakest)) = all.first() else { return Html::default() };
    let mut subjects = Vec::new();
    if weakest.verdict != Verdict::Proved {
        let folded = entry.parts.iter().find(|inner| inner.part == part).filter(|_| outline.place.part.is_none());
        subjects.extend(folded.map(|inner| inner.title.clone()));
        if outline.function.is_none() && !weakest.name.is_empty() {
            subjects.push(format!("@{}", weakest.name));
        }
    }
    let tally = (all.len() > 1 && weakest.verdict != Verdict::Proved)
        .then(|| format!(" This is the weakest of the step's {} verdicts.", all.len()));
    line(Standing::Judged(weakest.verdict), words(weakest, &subjects, tally))
}

fn line(standing: Standing, words: Html) -> Html {
    html! {
        <div class="remark verdict">
            <VerdictBadge standing={Some(standing)} />
            <div>{words}</div>
        </div>
    }
}

fn words(judgement: &Judgement, subjects: &[String], tally: Option<String>) -> Html {
    html! {
        <>
            <strong class="verdict-word">{format!("{}. ", judgement.verdict.word().replace('-', " "))}</strong>
            for subject in subjects {
                <code class="remark-subject">{subject}</code>
            }
            <Prose text={judgement.summary.clone()} />
            if let Some(obstacle) = &judgement.obstacle {
                {" "}<Prose text={obstacle.clone()} />
            }
            {tally}
            {judgement.counterexample.as_ref().map(counterexample)}
        </>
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
