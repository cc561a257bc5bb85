//! The steps of the branch that is shown.

mod step;

use std::rc::Rc;

use liftlab::protocol::{Command, Outline, Place, StepEntry, Verdict};
use yew::prelude::*;

use self::step::Step;
use super::widgets::{Glyph, Icon};
use crate::playground::use_playground;
use crate::state::DialogKind;
use crate::store::Summary;
use crate::verdicts::{Standing, Verdicts};

/// Of a long trace, three times this many steps are listed, around the one that is shown.
const STRIDE: usize = 20;
/// The verdicts of so many steps are seen at a glance.
const FEW_STEPS: usize = 8;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub outline: Rc<Outline>,
    pub verdicts: Rc<Verdicts>,
    /// The work that the user has last left.
    pub set_aside: Option<Summary>,
}

#[component]
pub fn StepList(Props { outline, verdicts, set_aside }: &Props) -> Html {
    let playground = use_playground();
    let step = |entry: &StepEntry| {
        let parts = [None].into_iter().chain(entry.parts.iter().map(|inner| Some(inner.part)));
        let is_near = |step| step == entry.step || entry.branches.iter().any(|branch| branch.step == step);
        html! {
            // A step is made after its ancestors, so along one branch the numbers rise.
            <Step key={entry.step} entry={entry.clone()} is_undone={entry.step > outline.place.step}
                current={Some(outline.place).filter(|place| place.step == entry.step)}
                base={outline.comparison.base.filter(|base| is_near(base.step))}
                standings={parts.map(|part| verdicts.standing(entry, part)).collect::<Vec<_>>()} />
        }
    };
    let current = outline.steps.partition_point(|entry| entry.step < outline.place.step);
    let first = (current / STRIDE).saturating_sub(1) * STRIDE;
    let end = outline.steps.len().min(first + 3 * STRIDE);
    let more = |index: usize, count: usize, word: &str| {
        let onclick = playground.command(Command::Show { place: Place::after(outline.steps[index].step) });
        html! { <li><button class="step-part link" {onclick}>{format!("{count} {word} steps")}</button></li> }
    };
    let way_back = |work: Summary| {
        let (text, title) = (format!("Back to {}", work.title), work.detail.clone());
        html! {
            <button class="button" {title} onclick={playground.callback(move |playground| playground.open_recent(work.clone()))}>
                <Icon glyph={Glyph::Undo} /><span class="clipped">{text}</span>
            </button>
        }
    };
    // An earlier step that is still being checked may turn out to be the first.
    let standings = outline.steps.iter().filter_map(|entry| Some((entry, verdicts.standing(entry, None)?)));
    let doubtful = standings
        .take_while(|&(_, standing)| standing != Standing::Pending && outline.steps.len() > FEW_STEPS)
        .find(|&(_, standing)| !matches!(standing, Standing::Judged(Verdict::Proved | Verdict::Conditional)))
        .map(|(entry, _)| entry);
    let hint = if outline.can_transform { "Transform (T)" } else { "Passes work on IR: go to a later step" };
    html! {
        <nav class="steps" aria-label="Steps">
            <h2 class="caption">{"Steps"}</h2>
            <ol class="step-list">
                {first.checked_sub(1).map(|index| more(index, first, "earlier"))}
                {for outline.steps[first..end].iter().map(step)}
                {(end < outline.steps.len()).then(|| more(end, outline.steps.len() - end, "later"))}
            </ol>
            if let Some(entry) = doubtful {
                <button class="button" onclick={playground.command(Command::Show { place: Place::after(entry.step) })}>
                    <Icon glyph={Glyph::Warning} /><span class="clipped">{"First step not proved"}</span>
                </button>
            }
            <button class="button add-step" title={hint} disabled={!outline.can_transform}
                onclick={playground.dialog(DialogKind::Transform)}>
                <Icon glyph={Glyph::Plus} />{"Transform…"}<kbd aria-hidden="true">{"T"}</kbd>
            </button>
            <span class="spacer" />
            {set_aside.clone().map(way_back)}
            <button class="paste-here" onclick={playground.dialog(DialogKind::Open)}>
                <strong>{"Paste or drop your own"}</strong>
                {"C, LLVM IR, a binary or its hex"}
            </button>
        </nav>
    }
}
