use std::rc::Rc;

use liftlab::protocol::Outline;
use yew::prelude::*;

use super::icon::{Glyph, Icon};
use super::step::Step;
use crate::playground::use_playground;
use crate::state::DialogKind;
use crate::verdicts::Verdicts;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub outline: Rc<Outline>,
    pub verdicts: Rc<Verdicts>,
}

#[component]
pub fn StepList(props: &Props) -> Html {
    let playground = use_playground();
    let show = |dialog| playground.callback(move |playground| playground.show_dialog(Some(dialog)));
    let outline = &props.outline;
    let hint = if outline.can_transform { "Transform (T)" } else { "Passes work on IR: go to a later step" };
    html! {
        <nav class="steps" aria-label="Steps">
            <h2 class="caption">{"Steps"}</h2>
            <ol class="step-list">
                for entry in &outline.steps {
                    <Step key={entry.step} entry={entry.clone()} place={outline.place}
                        verdicts={props.verdicts.clone()} />
                }
            </ol>
            <button class="button add-step" title={hint} disabled={!outline.can_transform}
                onclick={show(DialogKind::Transform)}>
                <Icon glyph={Glyph::Plus} />{"Transform…"}<kbd aria-hidden="true">{"T"}</kbd>
            </button>
            <button class="paste-here" onclick={show(DialogKind::Open)}>
                <strong>{"Paste or drop your own"}</strong>
                {"LLVM IR, a RISC-V object file or its hex, anywhere on this page"}
            </button>
        </nav>
    }
}
