use std::rc::Rc;

use liftlab::protocol::{Export, Invariant, Outline, ProofView};
use yew::prelude::*;

use super::hint::HintView;
use crate::components::footer::{JudgementView, place_of};
use crate::components::widgets::{Glyph, Icon};
use crate::playground::use_playground;
use crate::verdicts::Verdicts;

/// A hint on a large function runs to megabytes. The download has all of it.
const SHOWN_HINT_BYTES: usize = 40_000;
const SHOWN_VERDICTS: usize = 50;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub outline: Rc<Outline>,
    pub verdicts: Rc<Verdicts>,
    pub proof: Option<ProofView>,
}

/// Every verdict on the step, and the certificate that the pass gave the checker.
#[component]
pub fn ProofPane(Props { outline, verdicts, proof }: &Props) -> Html {
    let playground = use_playground();
    let entry = outline.steps.iter().find(|entry| entry.step == outline.place.step);
    let judged = entry.map(|entry| (entry, verdicts.on(entry, outline.place.part)));
    let verdicts = match judged {
        Some((_, None)) => html! { <p class="faint">{"Checking this step…"}</p> },
        Some((entry, Some(all))) if !all.is_empty() => {
            let view = |&(part, judgement): &(usize, &liftlab::protocol::Judgement)| {
                let pass =
                    entry.parts.iter().find(|inner| inner.part == part).map_or(&entry.title, |inner| &inner.title);
                let is_named = outline.function.as_ref() != Some(&judgement.name) && !judgement.name.is_empty();
                let function = is_named.then(|| format!("@{}", judgement.name));
                let subjects: Vec<String> = [pass.clone()].into_iter().chain(function).collect();
                html! { <JudgementView judgement={judgement.clone()} {subjects} place={place_of(entry, part)} /> }
            };
            all.iter().take(SHOWN_VERDICTS).map(view).collect()
        }
        _ => {
            html! { <p class="faint">{"This step makes no claim: it does not turn this function's IR into other IR."}</p> }
        }
    };
    let invariant = |invariant: &Invariant| {
        let block = invariant.after.clone();
        html! {
            <li>
                <button class="link code" title="Show this block"
                    onclick={playground.callback(move |playground| playground.select_block(block.clone()))}>{&invariant.after}</button>
                <span class="dialog-hint">
                    {format!(" faces the old {}", invariant.before)}
                    {(invariant.trips > 1).then(|| format!(", one trip for {}", invariant.trips))}
                </span>
                {facts(&invariant.facts)}
            </li>
        }
    };
    let download = |label: &'static str, is_there: bool, what: Export| {
        let onclick = playground.callback(move |playground| playground.download(what.clone()));
        html! { <button class="button" disabled={!is_there} {onclick}><Icon glyph={Glyph::Download} />{label}</button> }
    };
    html! {
        <div class="sheet" tabindex="0" data-scrolls="">
            {verdicts}
            if let Some(proof) = proof {
                if !proof.order.is_empty() {
                    <h3 class="caption">{"The order of trips"}</h3>
                    <p class="dialog-hint">{"The pass says how each loop counts, and which old trip each new one stands for. The checker proves that, and that no two trips which have changed places touch one byte, unless both read it."}</p>
                    {facts(&proof.order)}
                }
                if !proof.invariants.is_empty() {
                    <h3 class="caption">{"Invariants"}</h3>
                    <p class="dialog-hint">{"The pass says that these hold each time both versions reach the block. The checker trusts none of them."}</p>
                    <ul class="invariants">{for proof.invariants.iter().map(invariant)}</ul>
                }
                <HintView sheet={proof.sheet.clone()} />
                if !proof.facts.is_empty() {
                    <h3 class="caption">{"What stands for what"}</h3>
                    {facts(&proof.facts)}
                }
                <details class="premises">
                    <summary><Icon glyph={Glyph::Chevron} />{"The hint as JSON"}</summary>
                    <pre class="listing" tabindex="0">
                        {&proof.hint[..proof.hint.floor_char_boundary(SHOWN_HINT_BYTES)]}
                        {(proof.hint.len() > SHOWN_HINT_BYTES).then_some("\n… (the download has all of it)")}
                    </pre>
                </details>
            }
            <div class="toolbar wrapping">
                {download("This step's hints", outline.has_step_hints, Export::StepHints)}
                {download("All hints", outline.has_hints, Export::AllHints)}
            </div>
        </div>
    }
}

fn facts(facts: &[String]) -> Html {
    html! {
        <ul class="facts">
            for fact in facts {
                <li class="code">{fact}</li>
            }
        </ul>
    }
}
